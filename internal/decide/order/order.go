// Package order is the planner's step that takes a wave through its stages: a stage begins only when every earlier one has proven the change.
package order

import (
	"cmp"
	"slices"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/gate"
	"github.com/capz-sluice/sluice/internal/decide/proof"
	"github.com/capz-sluice/sluice/internal/decide/wave"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/remedy"
)

// Input is one wave of one run. The steps of this package change its stages' progress, the proofs and the agenda.
type Input struct {
	*wave.Input
	Wave   *wave.Wave
	Gates  *gate.Keeper
	Proofs *proof.Ledger
	Agenda *fleet.Agenda
}

// Event is something for the run's history.
type Event struct {
	gate.Event
	Stage api.Name
}

// Outcome is how far a wave has come.
type Outcome struct {
	// Current is the stage that it has reached, or nil if it has passed them all.
	Current *wave.Stage
	// Cause is why the whole stage waits. It is zero while the stage's groups are at work.
	Cause api.Cause
	// Open are the groups whose members may start. Closed has the gate that each of the others waits at, if any.
	Open   []*wave.Group
	Closed map[*wave.Group]api.Cause
	// CatchUps are those of the current stage and of the ones before it.
	CatchUps []CatchUp
	// Failure is that of a gate. It must halt the run.
	Failure api.Cause
	Events  []Event
}

// walk is one call of Walk.
type walk struct {
	*Input
	Outcome
}

// Walk takes the wave as far as it can go without starting a step.
func Walk(in *Input) Outcome {
	w := &walk{Input: in, Outcome: Outcome{Closed: map[*wave.Group]api.Cause{}}}
	for i, stage := range in.Wave.Stages {
		// A proof only matters to those who wait for it.
		awaited := slices.ContainsFunc(in.Wave.Stages[i+1:], mayNeedSteps)
		passed := w.pass(stage, awaited)
		w.catchUp(stage)
		if !passed {
			w.Current = stage
			break
		}
	}
	return w.Outcome
}

func mayNeedSteps(stage *wave.Stage) bool {
	if stage.Counts.Work() > 0 || stage.HasStragglers() {
		return true
	}
	for _, member := range stage.Members() {
		if member.State == wave.Unconfirmed && !member.HasChange {
			return true
		}
	}
	return false
}

// pass reports whether the wave may go on to the next stage.
func (w *walk) pass(stage *wave.Stage, awaited bool) bool {
	_, skipped := w.Skips.Stage(stage.Name())
	emptyAndOptional := stage.IsEmpty() && stage.Planned.Optional
	hasNoBumps := w.Change.FollowsBumps() && stage.Progress.StartTime == nil && !mayNeedSteps(stage)
	switch {
	case stage.IsCompleted():
		if stage.Counts[wave.Deferred] > 0 {
			leaveBehind(stage, stage.Select(wave.IsDeferred))
		}
		return w.stayCompleted(stage)
	case skipped, emptyAndOptional, hasNoBumps && !awaited:
		return passOver(stage)
	case stage.IsEmpty():
		return w.wait(stage, api.Causef(api.ReasonEmptyStage, "Stage %q matches no cluster, so it can prove nothing", stage.Name()).
			Advise("Fix its selector or the clusters' labels, or", remedy.SkipStage(w.Run.Name, stage.Name())))
	}
	stage.Progress.StartTime = cmp.Or(stage.Progress.StartTime, fleet.Stamp(w.Now))
	w.ObserveUndecided(stage, w.Agenda)
	if cause := w.passBeforeGates(stage, nil); !cause.IsZero() {
		stage.Progress.Phase = api.StageBeforeGates
		return w.wait(stage, cause)
	}
	stage.Progress.Phase = api.StageUpdating
	proven := !stage.Counts.Busy() && !w.passedOwnGates(stage) && w.Proofs.Covers(w.claim(stage))
	if !w.passGroups(stage, proven) {
		return false
	}
	if cause := w.cannotProve(stage); !cause.IsZero() {
		if !awaited {
			return passOver(stage)
		}
		return w.wait(stage, cause)
	}
	return w.prove(stage, proven, awaited)
}

// passOver goes on without a proof. It is decided afresh in every plan, so it lasts only while its grounds do.
func passOver(stage *wave.Stage) bool {
	stage.Progress.Phase = api.StageSkipped
	return true
}

func (w *walk) wait(stage *wave.Stage, cause api.Cause) bool {
	facts := cause.Facts()
	facts.RunName, facts.StageName = w.Run.Name, stage.Name()
	w.Cause = cause.About(facts)
	return false
}

// stayCompleted holds the wave while a member of a completed stage is in a step, or is not known to have the change and be well with it.
// How that ends decides whether the proof stands.
func (w *walk) stayCompleted(stage *wave.Stage) bool {
	if !stage.Counts.Busy() {
		return true
	}
	w.ObserveUndecided(stage, w.Agenda)
	for _, member := range stage.Members() {
		switch member.State {
		case wave.Unconfirmed:
			return w.wait(stage, member.Blame(member.Cause))
		case wave.Updating:
			cause := api.Causef(api.ReasonUpdating, "It has a permit, and stage %q had proven %s without it", stage.Name(), w.Change)
			return w.wait(stage, member.Blame(cause.Advise("See", remedy.ShowCluster(member.Key))))
		}
	}
	return false
}

// passGroups takes the groups through their own gates, side by side, and reports whether all have finished.
func (w *walk) passGroups(stage *wave.Stage, proven bool) bool {
	finished := true
	for _, group := range stage.Groups {
		var closed api.Cause
		isAtAfterGates := !group.Counts.Busy() && group.Counts[wave.Done] > 0 && group.Counts[wave.NotRequested] == 0
		if group.Counts.Work() > 0 {
			if closed = w.passBeforeGates(stage, group); closed.IsZero() {
				w.Open = append(w.Open, group)
			}
		} else if isAtAfterGates {
			closed = w.passAfterGates(stage, group, proven)
		}
		if !closed.IsZero() {
			w.Closed[group] = closed
		}
		finished = finished && !group.Counts.Busy() && closed.IsZero()
	}
	return finished
}

// cannotProve says why a stage whose work is over has nothing to show.
func (w *walk) cannotProve(stage *wave.Stage) api.Cause {
	skip := remedy.SkipStage(w.Run.Name, stage.Name())
	switch block := fleet.Blocks(w.Strategy.Spec.BlockedVersions).OfVersion(w.Change.Version()); {
	case stage.Counts[wave.NotRequested] > 0 && block != nil:
		return fleet.Blocked(w.Strategy.Name, block).
			Advise("Bump the clusters that wait for it to a later version, take their bumps back, or lift the block", remedy.Unblock(w.Strategy.Name, block.Subject()))
	case stage.Counts[wave.NotRequested] > 0:
		var names []string
		for _, member := range stage.Select(func(member *wave.Member) bool { return member.State == wave.NotRequested }) {
			name := member.Key.String()
			if pool := member.NextPool(w.Change.Version()); pool != nil && member.Goal().AtLeast(w.Change.Version()) {
				name += " (MachinePool " + pool.TopologyName + ")"
			}
			names = append(names, name)
		}
		return api.Causef(api.ReasonWaitingForBump, "Waiting for stage %q to prove %s. %s: %s", stage.Name(), w.Change, w.Change.HowToRequest(), fleet.Names(names))
	case hasWitness(stage):
		return api.Cause{}
	case stage.Counts[wave.Deferred] > 0:
		return w.allDeferred(stage)
	case stage.Counts[wave.Done] > 0:
		return api.Causef(api.ReasonNothingProven, "Stage %q is at a later patch, which is blocked, so it cannot prove %s", stage.Name(), w.Change).
			Advise("To go on without that proof", skip).Advise("To wait for the next patch instead", remedy.Cancel(w.Run.Name))
	case len(stage.Select(wave.HasChange)) > 0:
		return w.allStopped(stage)
	}
	cause := api.Causef(api.ReasonNothingProven, "No cluster of stage %q has %s, so the stage proves nothing", stage.Name(), w.Change)
	if stage.Counts[wave.Failed] > 0 {
		return cause.Advise("Fix the failed step, then", remedy.Retry(w.Run.Name)).Advise("To go on without the stage", skip)
	}
	return cause.Advise("Bring one back, or", skip)
}

// hasWitness reports whether some member that is done can vouch for the change.
func hasWitness(stage *wave.Stage) bool {
	for _, member := range stage.Members() {
		if member.State == wave.Done && !member.ProvesNothing {
			return true
		}
	}
	return false
}

func (w *walk) allStopped(stage *wave.Stage) api.Cause {
	return api.Causef(api.ReasonNothingProven, "Every cluster of stage %q that has %s is stopped in Azure, so none can be seen to be well with it", stage.Name(), w.Change).
		Advise("Start one, or", remedy.SkipStage(w.Run.Name, stage.Name()))
}

// prove takes a stage whose work is over through its after-gates, and completes it once its members have been seen well since.
func (w *walk) prove(stage *wave.Stage, proven, awaited bool) bool {
	if len(stage.Planned.AfterGates) > 0 {
		stage.Progress.Phase = api.StageAfterGates
	}
	if cause := w.passAfterGates(stage, nil, proven); !cause.IsZero() {
		return w.wait(stage, cause)
	}
	sighting := w.SeeAgain(stage, w.LastActivity(stage), w.Agenda)
	for group, member := range stage.Members() {
		if cause, unwell := sighting.Unwell[member]; unwell {
			group.Move(member, wave.Unconfirmed, cause)
		}
	}
	switch {
	case len(sighting.Unwell) > 0, sighting.Awaited > 0:
		return false
	case sighting.Healthy > 0:
		w.complete(stage, proven)
		return true
	case awaited:
		return w.wait(stage, w.allStopped(stage))
	}
	return passOver(stage)
}

func (w *walk) complete(stage *wave.Stage, proven bool) {
	progress := stage.Progress
	countMembers(stage, stage.Select(wave.HasChange))
	leaveBehind(stage, stage.Select(wave.IsDeferred))
	progress.Phase, progress.CompletionTime, progress.SkippedMembers = api.StageCompleted, fleet.Stamp(w.Now), w.skippedMembers(stage)
	w.Events = append(w.Events, Event{gate.Event{Kind: api.EventStageCompleted, Message: api.Messagef("Stage %q has proven %s", stage.Name(), w.Change)}, stage.Name()})
	if !proven && w.Change.ProofName() != "" {
		made := w.proofOf(stage)
		made.Time = progress.CompletionTime
		w.Proofs.Add(made)
	}
}
