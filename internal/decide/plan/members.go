package plan

import (
	"slices"
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/remedy"
)

// DescribeMembers returns the status of each member's UpdateMember, in the order of the snapshot's members.
// The result must be that of the snapshot, planned with Explain.
func DescribeMembers(snapshot *Snapshot, result *Result) []api.UpdateMemberStatus {
	statuses, index := make([]api.UpdateMemberStatus, len(snapshot.Members)), make(map[*fleet.Member]int, len(snapshot.Members))
	for i, member := range snapshot.Members {
		statuses[i], index[member] = member.Describe(snapshot.Catalogs[member.Azure.Region]), i
	}
	for _, permit := range result.Permits {
		key := fleet.Key{Namespace: permit.Namespace, Name: permit.Spec.ClusterName}
		i, _ := slices.BinarySearchFunc(snapshot.Members, key, func(member *fleet.Member, key fleet.Key) int { return fleet.CompareKeys(member.Key, key) })
		statuses[i].PermitName, statuses[i].State = permit.Name, api.MemberUpdating
	}
	unfinished := slices.DeleteFunc(slices.Clone(result.Runs), func(run RunResult) bool { return run.State == api.StateCompleted })
	for _, run := range unfinished[:min(len(unfinished), api.MaxMemberRuns)] {
		for _, position := range positionsIn(&run, snapshot.Members) {
			status := &statuses[index[position.Member]]
			status.Runs = append(status.Runs, api.MemberRun{
				RunReference: api.RunReference{Name: run.Run.Name, UID: run.Run.UID},
				Wave:         run.Status.CurrentWave, State: position.State, NextVersion: position.Next.API(), Cause: position.Cause.Explanation(),
			})
		}
	}
	for i, member := range snapshot.Members {
		statuses[i].State, statuses[i].Cause = overallState(member, &statuses[i], &result.StrategyStatus)
	}
	return statuses
}

// positionsIn has every member wait with a run that has no plan yet.
func positionsIn(run *RunResult, members []*fleet.Member) []Position {
	if run.Members != nil {
		return run.Members
	}
	positions, cause := make([]Position, len(members)), run.Status.Cause()
	for i, member := range members {
		positions[i] = Position{Member: member, State: api.MemberPending, Cause: cause}
	}
	return positions
}

var byUrgency = []api.MemberState{api.MemberFailed, api.MemberUpdating, api.MemberWaiting, api.MemberPending, api.MemberDone, api.MemberExcused}

// overallState is that of the member's step, or else of the run in which it most needs attention.
func overallState(member *fleet.Member, status *api.UpdateMemberStatus, strategy *api.UpdateStrategyStatus) (api.MemberState, api.Explanation) {
	var first *api.MemberRun
	runs := status.Runs
	for i := range runs {
		if first == nil || slices.Index(byUrgency, runs[i].State) < slices.Index(byUrgency, first.State) {
			first = &runs[i]
		}
	}
	failure := member.Permits.Failure()
	switch {
	case status.State == api.MemberUpdating, member.Permits.Unfinished() != nil:
		return api.MemberUpdating, takingStep.Explanation()
	case first != nil && first.State == api.MemberFailed:
		return first.State, first.Cause
	case failure != nil:
		return api.MemberFailed, failure.Cause().Wrapf(api.ReasonClusterFailed, "").Explanation()
	case !member.Placement.Problem.IsZero():
		return api.MemberExcused, member.Placement.Problem.Explanation()
	case first != nil:
		return first.State, first.Cause
	case member.Bumped() && member.Placement.Enforced:
		return api.MemberWaiting, heldBump(member, strategy).Explanation()
	}
	return api.MemberIdle, api.Explanation{}
}

func heldBump(member *fleet.Member, strategy *api.UpdateStrategyStatus) api.Cause {
	if cause := api.Summary(strategy.Conditions); cause.Reason == api.ReasonRunRefused {
		return cause
	}
	return api.Causef(api.ReasonBumpPending, "The bump to %s is held, and no run is taking it. If its run skipped the cluster, undoing that skip has it upgraded", member.Desired).Advise("To take it back", remedy.Unbump(member.Key))
}

// NextMemberStatus returns what to store in place of a member's status: the wanted one, with the times since when its causes have stood.
// The versions stay as they were while a step is under way, so that a step costs few writes. Its ClusterUpdate has the progress.
func NextMemberStatus(stored, wanted *api.UpdateMemberStatus, now time.Time) api.UpdateMemberStatus {
	next := *wanted.DeepCopy()
	if next.State == api.MemberUpdating && stored.State == api.MemberUpdating && stored.PermitName == next.PermitName {
		next.Versions, next.Support = stored.Versions, stored.Support
	}
	date := func(cause *api.Explanation, before *api.Explanation) {
		switch {
		case cause.Reason == "":
		case cause.Reason == before.Reason && before.Since != nil:
			cause.Since = before.Since
		default:
			cause.Since = fleet.Stamp(now)
		}
	}
	date(&next.Cause, &stored.Cause)
	for i := range next.Runs {
		var before api.Explanation
		if j := slices.IndexFunc(stored.Runs, func(run api.MemberRun) bool { return run.UID == next.Runs[i].UID }); j >= 0 {
			before = stored.Runs[j].Cause
		}
		date(&next.Runs[i].Cause, &before)
	}
	return next
}
