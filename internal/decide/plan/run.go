package plan

import (
	"fmt"
	"slices"
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/gate"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/remedy"
)

// run is the life of one UpdateRun: its phase, its halts and retries, and its history. It knows nothing of clusters.
type run struct {
	stored *api.UpdateRun
	// status is what this plan will store.
	status api.UpdateRunStatus
	now    time.Time
	// cause is what the run waits for. It is stalled if waiting will not help.
	cause   api.Cause
	stalled bool
}

func newRun(stored *api.UpdateRun, now time.Time) *run {
	r := &run{stored: stored, status: stored.Status, now: now}
	if isAtRest := r.ended() && r.status.ObservedGeneration == stored.Generation; !isAtRest {
		// The pinned plan is large and never edited, so only the rest is copied.
		r.status.Plan = nil
		r.status = *r.status.DeepCopy()
		r.status.Plan = stored.Status.Plan
	}
	if r.status.Phase == "" {
		r.recoverLostStatus()
	}
	return r
}

func (r *run) started() bool { return r.status.StartTime != nil }
func (r *run) halted() bool  { return r.status.Halt != nil }
func (r *run) ended() bool   { return r.status.Phase.Ended() }

// recoverLostStatus tells a new run from one whose status a move or a restore has dropped.
func (r *run) recoverLostStatus() {
	r.status.Phase, r.status.ObservedAttempt = api.RunPending, r.stored.Spec.Attempt
	switch r.stored.State() {
	case api.StateCompleted:
		r.status.Phase = api.RunCompleted
		r.cause = api.Causef(api.ReasonCompleted, "The run had completed before it was moved or restored. Any exceptions were lost with its status, and a retry takes them up")
	case api.StateCancelled:
		r.status.Phase, r.cause = api.RunCancelled, api.Causef(api.ReasonCancelled, "The run had been cancelled before it was moved or restored")
	case api.StateStarted, api.StateHalted:
		r.status.StartTime = fleet.Stamp(r.now)
		r.halt(api.Causef(api.ReasonRestored, "The run has lost its status in a move or a restore. Its gates will be repeated").
			Advise("Check the fleet, then", remedy.Retry(r.stored.Name)))
	}
}

// retry begins a new attempt if a person has asked for one, and reports whether the run goes on with it.
// hasFailure is true if one of the run's steps stands as failed, as after a rollback.
func (r *run) retry(hasFailure bool) bool {
	status := &r.status
	if r.stored.Spec.Attempt <= status.ObservedAttempt {
		return false
	}
	status.ObservedAttempt, status.RetryTime, status.Halt, status.BlockedBy = r.stored.Spec.Attempt, fleet.Stamp(r.now), nil, nil
	if r.ended() {
		if hasWork := status.MayHaveExceptions() || hasFailure; !hasWork || r.stored.Spec.Cancel != nil {
			return false
		}
		// It goes through the fleet again. A stage with no work needs no gate that it has a proof for.
		status.Phase, status.CompletionTime, status.NodeImages, status.Exceptions = api.RunRunning, nil, nil, nil
		r.beginWave("")
	}
	for i := range status.Stages {
		stage := &status.Stages[i]
		stage.Gates = slices.DeleteFunc(stage.Gates, func(gate api.GateProgress) bool {
			// Each begins again, so one that was rejected asks for approval anew.
			wasRejected := slices.ContainsFunc(status.Rejections, func(rejection api.Rejection) bool { return rejection.GateName == gate.Name })
			if gate.Phase == api.GateWaiting {
				return wasRejected
			}
			return gate.Phase == api.GateFailed
		})
	}
	r.record(api.EventRetried, "", api.Messagef("Attempt %d has begun", r.stored.Spec.Attempt))
	return true
}

// cancel ends the run if a person has given it up. Its gates and counts stay as they stood.
func (r *run) cancel() {
	status, cancellation := &r.status, r.stored.Spec.Cancel
	if cancellation == nil || r.ended() {
		return
	}
	where := "before it started"
	if status.CurrentStage != "" {
		where = fmt.Sprintf("at stage %q", status.CurrentStage)
	} else if r.started() {
		where = "before it completed"
	}
	r.cause, r.stalled = api.Causef(api.ReasonCancelled, "The run was cancelled %s: %s", where, cancellation.Reason), false
	for i := range status.Stages {
		for j := range status.Stages[i].Gates {
			if gate := &status.Stages[i].Gates[j]; gate.Phase == api.GateWaiting {
				gate.Reason, gate.Message = api.ReasonCancelled, "The run was cancelled before the gate had opened"
			}
		}
	}
	r.record(api.EventCancelled, status.CurrentStage, r.cause.Message)
	status.Phase, status.CompletionTime, status.Halt, status.BlockedBy, status.Waiting = api.RunCancelled, fleet.Stamp(r.now), nil, nil, nil
}

func (r *run) beginWave(wave api.Version) {
	r.status.CurrentWave, r.status.Stages, r.status.ChangeTypes = wave, nil, nil
}

// stall says why the run cannot go on until a person acts.
func (r *run) stall(cause api.Cause) {
	if !r.ended() {
		r.cause, r.stalled = cause, true
	}
}

// halt stops the run until it is retried. The first cause stands, and a zero one is none.
func (r *run) halt(cause api.Cause) {
	if !r.halted() && !cause.IsZero() {
		r.status.Halt, r.status.Facts = &api.Halt{Reason: cause.Reason, Message: cause.Message, Time: *fleet.Stamp(r.now)}, cause.Facts()
		r.record(api.EventHalted, r.status.CurrentStage, cause.Message)
	}
}

// blockedBy says which halted run keeps this one from starting steps, and remembers it.
func (r *run) blockedBy(runs []*run) api.Cause {
	i := slices.IndexFunc(runs, func(other *run) bool {
		return other.halted() && !other.status.IsSuperseded() && r.stored.Spec.Priority <= other.stored.Spec.Priority && !r.overrules(other)
	})
	if i < 0 {
		return api.Cause{}
	}
	other := runs[i].stored
	if !r.stored.Spec.Suspend { // a suspended run waits for a person anyway
		r.status.BlockedBy = &api.RunReference{Name: other.Name, UID: other.UID}
	}
	return api.Causef(api.ReasonBlockedByHaltedRun, "Run %q has halted, and this one has no higher priority", other.Name).About(api.Facts{RunName: other.Name}).
		Advise("See why", remedy.ShowRun(other.Name)).Advise("To go on", remedy.Retry(other.Name))
}

// keepRejections records them for a run whose strategy is missing, since they may be deleted before it is back.
func (r *run) keepRejections(snapshot *Snapshot) {
	if !r.started() || r.ended() {
		return
	}
	waves := []api.Version{r.status.CurrentWave}
	if i := slices.Index(r.status.Waves, r.status.CurrentWave); i >= 0 {
		waves = r.status.Waves[i:]
	}
	_, halt := gate.Rejections{Run: r.stored, Status: &r.status, Waves: waves, Runs: snapshot.Runs, Decisions: snapshot.Approvals}.Record()
	r.halt(halt)
}

// haltIfBlockerIsGone keeps the deletion or the cancellation of a halted run from releasing those that it blocked.
func (r *run) haltIfBlockerIsGone(runs []*api.UpdateRun) {
	blocker := r.status.BlockedBy
	r.status.BlockedBy = nil
	if blocker != nil && !slices.ContainsFunc(runs, func(other *api.UpdateRun) bool { return other.UID == blocker.UID && other.Spec.Cancel == nil }) {
		r.halt(api.Causef(api.ReasonRunDeleted, "Run %q had halted and blocked this one, and has been deleted or cancelled", blocker.Name).
			Advise("If what halted it is no cause for concern", remedy.Retry(r.stored.Name)))
	}
}

func (r *run) record(event api.RunEvent, stage api.Name, message api.Message) {
	r.status.Record(event, stage, message, *fleet.Stamp(r.now))
}

// waysOutOfHalt puts a cancellation first where a retry would only halt another run.
func (r *run) waysOutOfHalt() []api.Remedy {
	if r.status.IsSuperseded() {
		return []api.Remedy{remedy.Cancel(r.stored.Name), remedy.Retry(r.stored.Name)}
	}
	return []api.Remedy{remedy.Retry(r.stored.Name)}
}

// result sets the phase and the conditions.
func (r *run) result() RunResult {
	status := &r.status
	if r.ended() && r.cause.IsZero() {
		if status.ObservedGeneration == r.stored.Generation {
			return RunResult{Run: r.stored, State: api.RunState(status.Phase), Status: r.status}
		}
		r.cause = status.Cause()
	}
	condition, state := api.ReconcilingCondition, api.StateStarted
	switch {
	case r.ended():
		// Whatever waits for the run to be ready must not take a cancellation for success.
		condition, state, r.stalled = api.ReadyCondition, api.RunState(status.Phase), status.Phase == api.RunCancelled
	case r.halted():
		status.Phase, state, r.stalled = api.RunHalted, api.StateHalted, true
		if r.cause.Reason != api.ReasonStrategyNotFound { // without its strategy, a retry would do nothing
			r.cause = api.Cause{Reason: status.Halt.Reason, Message: status.Halt.Message}.About(status.Facts).WithRemedies(r.waysOutOfHalt()...)
		}
	case !r.started():
		status.Phase, state = api.RunPending, ""
	case r.cause.Reason == api.ReasonSuspended || r.cause.Reason == api.ReasonObserving:
		status.Phase = api.RunSuspended
	default:
		status.Phase = api.RunRunning
	}
	if r.stalled {
		condition = api.StalledCondition
	}
	status.ObservedGeneration, status.Facts, status.Remedies = r.stored.Generation, r.cause.Facts(), r.cause.Remedies()
	api.Summarize(&status.Conditions, condition, r.cause, r.stored.Generation, r.now)
	return RunResult{Run: r.stored, State: state, Status: r.status}
}
