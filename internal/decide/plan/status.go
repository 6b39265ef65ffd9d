package plan

import (
	"cmp"
	"slices"
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/order"
	"github.com/capz-sluice/sluice/internal/decide/wave"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/remedy"
)

// stateOf is a member's state as people see it. A stopped member waits for as long as its stage has anything else to do, since it may yet be started.
func stateOf(stage *wave.Stage, member *wave.Member) (state api.MemberState, isException bool) {
	switch member.State {
	case wave.Done:
		return api.MemberDone, false
	case wave.Updating:
		if hasExpired := !member.Cause.IsZero(); hasExpired {
			return api.MemberWaiting, false
		}
		return api.MemberUpdating, false
	case wave.Failed:
		return api.MemberFailed, true
	case wave.Excused:
		return api.MemberExcused, true
	case wave.Deferred:
		return api.MemberWaiting, false
	case wave.NotRequested, wave.NotConcerned:
		return api.MemberExcused, false
	}
	hasBegun := stage.Progress.Phase != api.StagePending && stage.Progress.Phase != api.StageBeforeGates
	isOver := stage.Progress.Phase.Finished() || !stage.Counts.Busy()
	switch {
	case !hasBegun:
		return api.MemberPending, false
	case member.State == wave.Stopped && isOver:
		return api.MemberExcused, true
	}
	return api.MemberWaiting, false
}

// summarize writes the counts, the waits and the exceptions of a wave into the status. The current stage may be nil.
func summarize(status *api.UpdateRunStatus, w *wave.Wave, current *wave.Stage) {
	var waiting, exceptions summaries
	for _, stage := range w.Stages {
		counts := api.Counts{}
		for group, member := range stage.AllMembers() {
			counts.Clusters++
			state, isException := stateOf(stage, member)
			switch state {
			case api.MemberDone:
				counts.Done++
			case api.MemberUpdating:
				counts.Updating++
			case api.MemberFailed:
				counts.Failed++
			case api.MemberExcused:
				counts.Excused++
			default:
				counts.Waiting++
				isStraggler := member.State == wave.Deferred || group.Stage() != stage
				holdsRun := stage == current || isStraggler
				if holdsRun && !member.Cause.IsZero() {
					waiting.add(member.Member, member.Cause)
				}
			}
			if isException {
				exceptions.add(member.Member, member.Cause)
			}
		}
		stage.Progress.Counts = counts
	}
	for i := range w.Outside {
		exceptions.add(w.Outside[i].Member, w.Outside[i].Cause)
	}
	status.Waiting, status.Exceptions = waiting.sorted(), exceptions.sorted()
}

// stageCause picks what a person should hear first about a stage whose groups are at work.
func stageCause(in *order.Input, outcome order.Outcome) api.Cause {
	stage := outcome.Current
	var stuck, gate, waiting api.Cause
	updating, observing := 0, false
	for group, member := range stage.Members() {
		if gate.IsZero() {
			gate = outcome.Closed[group]
		}
		switch why := member.Cause.Reason; {
		case member.State == wave.Updating && why != "": // its permit has expired
			waiting = cmp.Or(waiting, member.Blame(member.Cause))
		case member.State == wave.Updating:
			updating++
			stuck = cmp.Or(stuck, stuckCause(member, in.Now))
		case member.State != wave.NeedsStep && member.State != wave.Unconfirmed, why == "", why == api.ReasonClusterStopped:
		case why == api.ReasonInspecting:
			observing = true
		case why == api.ReasonWaitingForStage: // it is about an earlier stage, not about this member
			waiting = member.Cause
		case waiting.IsZero(), waiting.Reason == api.ReasonWaitingForSlot && why != waiting.Reason:
			waiting = member.Blame(member.Cause)
		}
	}
	progress := api.Causef(api.ReasonUpdating, "Stage %q is taking %s: %d of %d done, %d updating",
		stage.Name(), in.Change, stage.Counts[wave.Done], stage.Live.Size, updating)
	if updating > 0 || observing {
		return cmp.Or(stuck, progress)
	}
	return cmp.Or(gate, waiting, progress)
}

// stuckCause is zero unless the member's step may need a person.
func stuckCause(member *wave.Member, now time.Time) api.Cause {
	if permit := member.Slot(now); permit != nil && !fleet.NeedsPerson(permit).IsZero() {
		return member.Blame(permit.Cause())
	}
	return api.Cause{}
}

// stragglersCause says whom a wave that has passed every stage still waits for. It is zero if nobody.
func stragglersCause(in *order.Input) api.Cause {
	var stuck, late, deferred api.Cause
	count := 0
	for _, stage := range in.Wave.Stages {
		for group, member := range stage.AllMembers() {
			switch {
			case member.State == wave.Deferred:
				deferred, count = cmp.Or(deferred, member.Blame(member.Cause)), count+1
			case group.Stage() == stage || member.State == wave.Done:
			case member.Cause.IsZero() || member.Cause.Reason == api.ReasonInspecting:
				stuck = cmp.Or(stuck, stuckCause(member, in.Now))
				late = api.Causef(api.ReasonUpdating, "Clusters that were deferred are catching up to %s", in.Change)
			default:
				late = cmp.Or(late, member.Blame(member.Cause))
			}
		}
	}
	if count > 0 {
		deferred = deferred.Wrapf(api.ReasonDeferred, "All is done but for %s whose date has not come. ", fleet.Clusters(count))
	}
	return cmp.Or(stuck, late, deferred)
}

// withNotBumped adds the clusters that a run for bumps has left below its version, because nobody had bumped them, or a pool of theirs.
// If no cluster is done, the bumps were taken back, and only a control plane that is left ahead of its pools is worth a word.
func withNotBumped(exceptions summaries, w *wave.Wave, anyDone bool) []api.ClusterSummary {
	notBumped := api.Causef(api.ReasonNotBumped, "It was not bumped to %s", w.Change)
	for _, stage := range w.Stages {
		for _, member := range stage.Members() {
			isHalfway := member.ControlPlane.Requested == w.Change.Version()
			if member.State != wave.NotRequested || !anyDone && !isHalfway {
				continue
			}
			if member.Goal().Less(w.Change.Version()) || !member.IsBelowGoal() {
				exceptions.add(member.Member, notBumped)
			}
		}
	}
	return exceptions.sorted()
}

// positions gives every member a cause that can be read without the run's. None has a count in it, since each change of one is a write.
func positions(in *order.Input, outcome order.Outcome, runCause api.Cause) []Position {
	forStage := runCause
	if current := outcome.Current; current != nil {
		forStage = api.Causef(api.ReasonWaitingForStage, "Waiting for stage %q to prove %s", current.Name(), in.Change).
			About(api.Facts{RunName: in.Run.Name, StageName: current.Name()}).Advise("See", remedy.ShowRun(in.Run.Name))
	}
	all := make([]Position, 0, len(in.Membership.Placed)+len(in.Membership.Unplaced))
	for _, stage := range in.Wave.Stages {
		for group, member := range stage.AllMembers() {
			isLate := group.Stage() != stage
			position := Position{Member: member.Member, Next: member.Next, Cause: member.Cause}
			position.State, position.IsException = stateOf(stage, member)
			// Only the current stage's members are observed, so another's is not about to be.
			isUnobserved := stage != outcome.Current && !isLate && member.Cause.Reason == api.ReasonInspecting
			hasOwnCause := !member.Cause.IsZero() && !isUnobserved
			switch {
			case position.State == api.MemberUpdating:
				position.Cause = takingStep
			case !position.Waits() || hasOwnCause:
			case stage != outcome.Current && !isLate:
				position.Cause = forStage
			default:
				position.Cause = cmp.Or(outcome.Closed[group], runCause)
			}
			all = append(all, position)
		}
	}
	for _, member := range in.Wave.Outside {
		all = append(all, Position{Member: member.Member, State: api.MemberExcused, IsException: true, Cause: member.Cause})
	}
	return all
}

var takingStep = api.Causef(api.ReasonUpdating, "The cluster is taking its step")

// recordFailures adds the run's own steps that have failed since the last plan to its history.
func recordFailures(r *run, members []*fleet.Member) {
	var failed []*api.ClusterUpdate
	for _, member := range members {
		for _, permit := range member.Permits {
			if permit.Status.Phase == api.PermitFailed && permit.IssuedBy(r.stored) && permit.Spec.Intervention == nil {
				failed = append(failed, permit)
			}
		}
	}
	slices.SortStableFunc(failed, func(a, b *api.ClusterUpdate) int { return fleet.EndOf(a).Compare(fleet.EndOf(b)) })
	for _, permit := range failed[min(int(r.status.FailedSteps), len(failed)):] {
		r.record(api.EventClusterFailed, permit.Spec.StageName, api.Messagef("%s/%s: %s", permit.Namespace, permit.Spec.ClusterName, permit.Cause().Message))
	}
	r.status.FailedSteps = int32(len(failed))
}
