// Package gate is the planner's step that opens gates, and closes them again when what opened them is taken back.
package gate

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/change"
	"github.com/capz-sluice/sluice/internal/decide/membership"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/remedy"
	"github.com/capz-sluice/sluice/internal/model/window"
)

// Keeper decides on the gates of one wave of one run. It changes nothing but the progress and the agenda that it is handed.
type Keeper struct {
	Run     *api.UpdateRun
	Attempt int32
	// RepinnedAttempt is as in the run's status.
	RepinnedAttempt int32
	Change          change.Subject
	// Types are the kinds of step that the wave has. A gate applies if it lists one of them, or lists none.
	Types []api.ChangeType
	Skips membership.Skips
	// Approvals may be those of any run. Rejections are those that this run has recorded.
	Approvals  []*api.UpdateApproval
	Rejections []api.Rejection
	// Checks are the strategy's, of which a soak runs some.
	Checks       []api.ClusterCheck
	Measurements fleet.Measurements
}

// Place is the stage or group that some gates stand before or after.
type Place struct {
	Stage *api.StageProgress
	// Group is empty for the gates of the stage itself.
	Group api.Name
	// Done are its clusters that have the change. A soak watches them.
	Done []*fleet.Member
	// HasWork is true if some of its clusters have yet to take a step.
	HasWork bool
}

// Result is how far the wave has come through the gates of one place.
type Result struct {
	// Closed is the cause of the first gate that stays closed, and zero if all are open.
	Closed api.Cause
	// Events are for the run's history.
	Events []Event
}

// Failed reports whether the closed gate will stay closed until the run is retried.
func (r Result) Failed() bool { return r.Closed.Reason == api.ReasonGateFailed }

// Event is something that has just happened at a gate.
type Event struct {
	Kind    api.RunEvent
	Message api.Message
}

// Applies reports whether the wave must pass the gate.
func (k *Keeper) Applies(gate *api.Gate) bool {
	return len(gate.AppliesTo) == 0 || slices.ContainsFunc(k.Types, func(t api.ChangeType) bool { return slices.Contains(gate.AppliesTo, t) })
}

// AllPassed reports whether every one of the gates that applies has opened or been skipped.
func (k *Keeper) AllPassed(gates []api.Gate, stage *api.StageProgress) bool {
	return !slices.ContainsFunc(gates, func(gate api.Gate) bool { return k.Applies(&gate) && !IsPassed(ProgressOf(stage, gate.Name)) })
}

// Pass opens the gates of one place in order, as far as they will open.
func (k *Keeper) Pass(gates []api.Gate, place Place, agenda *fleet.Agenda) (result Result) {
	for i := range gates {
		gate := &gates[i]
		progress := ProgressOf(place.Stage, gate.Name)
		if !k.Applies(gate) || IsPassed(progress) {
			continue
		}
		if progress == nil {
			place.Stage.Gates = append(place.Stage.Gates, api.GateProgress{Name: gate.Name, Phase: api.GateWaiting, StartTime: *fleet.Stamp(agenda.Now)})
			progress = ProgressOf(place.Stage, gate.Name)
		}
		v := visit{Keeper: k, gate: gate, progress: progress, place: place, agenda: agenda}
		verdict := v.try()
		result.Events = append(result.Events, v.record(verdict)...)
		if verdict.phase == api.GateWaiting || verdict.phase == api.GateFailed {
			result.Closed = verdict.cause.About(api.Facts{RunName: k.Run.Name, StageName: place.Stage.Name, GateName: gate.Name})
			break
		}
	}
	return result
}

// CloseUngrounded closes the first of the gates whose skip has been undone, whose approvals no longer count or whose params have changed, and those after it.
// It returns that gate's name, or "" if all stand.
func (k *Keeper) CloseUngrounded(gates []api.Gate, stage *api.StageProgress) api.Name {
	for i := range gates {
		if progress := ProgressOf(stage, gates[i].Name); IsPassed(progress) && !k.stillGrounded(&gates[i], progress) {
			Reset(stage, gates[i:])
			return gates[i].Name
		}
	}
	return ""
}

func (k *Keeper) stillGrounded(gate *api.Gate, progress *api.GateProgress) bool {
	switch {
	case progress.Phase == api.GateSkipped:
		_, skipped := k.Skips.Gate(gate.Name)
		return skipped
	case gate.Approval != nil:
		// An approval only had to be valid when the gate opened.
		approvers, _ := k.approvers(gate, cmp.Or(progress.OpenTime, &progress.StartTime).Time)
		return len(approvers) >= approvalsNeeded(gate)
	}
	return !fleet.HaveChanged(progress.ParamHashes, k.Run.Spec.Params)
}

// visit is one closed gate that the wave has reached.
type visit struct {
	*Keeper
	gate     *api.Gate
	progress *api.GateProgress
	place    Place
	agenda   *fleet.Agenda
}

// verdict is the phase that a gate is in now, and why.
type verdict struct {
	phase api.GatePhase
	cause api.Cause
}

func open(format string, args ...any) verdict {
	return verdict{api.GateOpen, api.Cause{Message: api.Messagef(format, args...)}}
}

func wait(cause api.Cause) verdict { return verdict{api.GateWaiting, cause} }

func (v visit) fail(problem string) verdict {
	cause := api.Causef(api.ReasonGateFailed, "Gate %q has failed: %s", v.gate.Name, problem)
	return verdict{api.GateFailed, cause.Advise("Fix it, then", remedy.Retry(v.Run.Name))}
}

func (v visit) try() verdict {
	switch reason, skipped := v.Skips.Gate(v.gate.Name); {
	case v.gate.Approval != nil: // nobody can skip an approval
		return v.approval()
	case skipped:
		return verdict{api.GateSkipped, api.Cause{Message: api.Messagef("Gate %q was skipped: %s", v.gate.Name, reason)}}
	case v.gate.Schedule != nil:
		return v.schedule()
	}
	v.noteParams()
	if missing := v.MissingParams(v.gate); !missing.IsZero() {
		return wait(missing)
	}
	if v.gate.Check != nil {
		return v.check()
	}
	return v.soak()
}

// record stores a verdict in the gate's progress, and returns what is news about it.
func (v visit) record(verdict verdict) []Event {
	progress, cause := v.progress, verdict.cause
	isFirstWait := progress.Reason == ""
	progress.Phase, progress.Reason, progress.Message = verdict.phase, cause.Reason, cause.Message
	switch {
	case IsPassed(progress):
		progress.OpenTime, progress.Soaked, progress.SoakingSince = fleet.Stamp(v.agenda.Now), "", nil
		return []Event{{api.EventGateOpened, cause.Message}}
	case verdict.phase == api.GateFailed:
		progress.OpenTime, progress.SoakingSince = nil, nil
	case cause.Reason == api.ReasonWaitingForApproval && isFirstWait:
		return []Event{{api.EventApprovalNeeded, cause.Message}}
	}
	return nil
}

func (v visit) schedule() verdict {
	opens, err := window.NextStart(*v.gate.Schedule, v.progress.StartTime.Time)
	if err != nil {
		return v.fail(err.Error())
	}
	if !v.agenda.Now.Before(opens) {
		return open("Gate %q has opened on schedule", v.gate.Name)
	}
	v.agenda.Wake(opens)
	v.progress.OpenTime = fleet.Stamp(opens)
	return wait(api.Causef(api.ReasonWaitingForSchedule, "Gate %q opens on %s", v.gate.Name, fleet.Moment(opens)).
		Advise("To go now", remedy.SkipGate(v.Run.Name, v.gate.Name)))
}

func (v visit) check() verdict {
	id := fleet.CheckID{Occasion: v.occasion(), Name: v.gate.Name, Variant: fleet.VariantOf(v.gate.Check, v.Run.Spec.Params)}
	request := fleet.CheckRequest{ID: id, Check: v.gate.Check, Subject: v.subject(nil)}
	v.agenda.Measure(request)
	switch series := v.Measurements[request.ID]; {
	case series.Failed(v.gate.Check):
		return v.fail(series.Problem)
	case series.Passing():
		return open("The check of gate %q has passed%s", v.gate.Name, measured(series))
	case series.Problem != "":
		return wait(api.Causef(api.ReasonWaitingForCheck, "The check of gate %q has not passed yet: %s", v.gate.Name, series.Problem))
	}
	return wait(api.Causef(api.ReasonWaitingForCheck, "Waiting for the check of gate %q", v.gate.Name))
}

// occasion differs for every run, attempt, wave and visit, so that no measurement carries over.
func (v visit) occasion() string {
	return fmt.Sprintf("%s/%d/%s/%s/%s", v.Run.UID, v.Attempt, v.wave(), v.gate.Name, v.progress.StartTime.UTC().Format(time.RFC3339))
}

func (k *Keeper) wave() api.Version { return k.Change.Version().API() }

// subject is what a check's placeholders stand for. The member is nil for a gate's own check.
func (v visit) subject(member *fleet.Member) fleet.Subject {
	subject := fleet.SubjectOf(v.Run)
	subject.Version, subject.Stage, subject.Group = v.wave(), v.place.Stage.Name, v.place.Group
	if member != nil {
		subject.Group = member.Placement.Group
		return subject.On(member.Cluster)
	}
	return subject
}

// measured is for the record, and ends a sentence.
func measured(series fleet.Series) string {
	if series.Last.Value == "" {
		return ""
	}
	return " (" + series.Last.Value + ")"
}
