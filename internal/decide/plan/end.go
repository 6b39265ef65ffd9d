package plan

import (
	"slices"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/remedy"
)

// complete ends a run that has passed every stage of its last wave, and says what it has achieved.
func (r *rollout) complete() {
	status, goal := &r.status, r.target()
	status.Phase, status.CompletionTime, status.CurrentStage = api.RunCompleted, fleet.Stamp(r.now), ""
	summarize(status, r.current.Wave, nil)
	anyDone := slices.ContainsFunc(status.Stages, func(stage api.StageProgress) bool { return stage.Done > 0 })
	tookStep := slices.ContainsFunc(r.facts.Members, func(member *fleet.Member) bool {
		return slices.ContainsFunc(member.Permits, func(permit *api.ClusterUpdate) bool {
			return !fleet.EndOf(permit).Before(r.stored.CreationTimestamp.Time)
		})
	})
	status.Exceptions = withNotBumped(status.Exceptions, r.current.Wave, anyDone)
	switch {
	case len(status.Exceptions) > 0:
		r.cause = api.Causef(api.ReasonCompletedWithExceptions, "The rollout of %s is complete, except for: %s", goal, describe(status.Exceptions))
	case goal.FollowsBumps() && !anyDone && r.hasMovedAny():
		r.cause = api.Causef(api.ReasonCompleted, "No cluster asks for %s any longer", goal)
	case goal.FollowsBumps() && !anyDone:
		r.cause = api.Causef(api.ReasonCompleted, "No cluster has reached %s in this run, and none waits for it any longer", goal)
	case !tookStep && len(status.ChangeTypes) == 0 && r.stored.Spec.Attempt == 1:
		r.cause = api.Causef(api.ReasonCompleted, "There was nothing to do: no cluster needed a step to %s", goal)
	default:
		r.cause = api.Causef(api.ReasonCompleted, "The rollout of %s is complete", goal)
	}
	r.record(api.EventCompleted, "", r.cause.Message)
}

// hasMovedAny reports whether a step of the run has brought some cluster its target.
func (r *rollout) hasMovedAny() bool {
	return slices.ContainsFunc(r.facts.Members, func(member *fleet.Member) bool {
		return slices.ContainsFunc(member.Permits, func(permit *api.ClusterUpdate) bool {
			return permit.IssuedBy(r.stored) && permit.Status.Phase == api.PermitSucceeded && fleet.VersionOf(permit) == r.target().Version()
		})
	})
}

// cancel ends a run that a person has given up. Its exceptions stay as they stood, but no longer advise a retry.
func (r *rollout) cancel() {
	if r.stored.Spec.Cancel == nil || r.ended() {
		return
	}
	r.run.cancel()
	for _, member := range r.facts.failed {
		failure := member.Permits.Failure().Status.Failure
		for _, summary := range r.status.Exceptions {
			i := slices.IndexFunc(summary.Clusters, func(note api.ClusterNote) bool { return note.ClusterReference == member.Reference() })
			if summary.Reason == api.ReasonClusterFailed && i >= 0 && failure != nil {
				summary.Clusters[i].Message = api.Cause{Message: failure.Message}.Advise("For the way on", remedy.ShowCluster(member.Key)).Message
			}
		}
	}
}
