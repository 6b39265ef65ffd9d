package step

import (
	"slices"
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/window"
)

// Restraint says why a permit's step may not start now, and is zero if it may. Its message has no counts or clocks in it.
func (s *Situation) Restraint(permit *api.ClusterUpdate, now time.Time) api.Cause {
	switch hold := s.Member.Hold(s.Strategy); {
	case permit.Annotations[api.RestoredByAnnotation] != "":
		return api.Causef(api.ReasonRestored, "ClusterUpdate %q is a moved or restored copy, which starts nothing", permit.Name)
	case s.Member.Migration != "":
		return api.Causef(api.ReasonBusy, "NodePoolMigration %q is not finished", s.Member.Migration)
	case !hold.IsZero() && permit.ChangesVersion():
		return hold
	case permit.IsBreakGlass():
		return api.Cause{}
	case !now.Before(permit.Spec.StartBefore.Time):
		return api.Causef(api.ReasonExpired, "The cluster waits for a new permit. See: kubectl sluice why %s", s.Member.Key)
	}
	i := slices.IndexFunc(s.Runs, func(run api.UpdateRun) bool { return permit.IssuedBy(&run) })
	if i < 0 || s.Strategy == nil {
		return api.Causef(api.ReasonStrategyNotFound, "Run %q, or its strategy, no longer has the cluster", permit.Spec.RunRef.Name)
	}
	if placement := s.Member.Placement; placement.Stage != permit.Spec.StageName || placement.Group != permit.Spec.GroupName {
		return api.Causef(api.ReasonWaitingForStage, "The cluster has left the stage or group that its permit is for")
	}
	return s.runRestraint(&s.Runs[i], now)
}

// runRestraint says why a run may not go on.
func (s *Situation) runRestraint(run *api.UpdateRun, now time.Time) api.Cause {
	for i := range s.Runs {
		if other := &s.Runs[i]; isHalted(other) && other.Spec.Priority >= run.Spec.Priority {
			return api.Causef(api.ReasonBlockedByHaltedRun, "Run %q has halted. See: kubectl sluice get %s", other.Name, other.Name)
		}
	}
	switch {
	case run.Spec.Suspend:
		return api.Causef(api.ReasonSuspended, "Run %q is suspended. To go on: kubectl sluice resume %s", run.Name, run.Name)
	case s.Strategy.Spec.Suspend:
		return api.Causef(api.ReasonSuspended, "Strategy %q is suspended. To go on: kubectl sluice resume --strategy %s", s.Strategy.Name, s.Strategy.Name)
	case s.Strategy.Spec.Enforcement == api.Observe:
		return api.Causef(api.ReasonObserving, "Strategy %q only observes", s.Strategy.Name)
	case run.Status.Phase != api.RunRunning || !run.DeletionTimestamp.IsZero():
		return api.Causef(api.ReasonPlanning, "Run %q is not running. See: kubectl sluice get %s", run.Name, run.Name)
	}
	for _, freeze := range s.Strategy.Spec.Freezes {
		if (window.Interval{Start: freeze.StartTime.Time, End: freeze.EndTime.Time}).Contains(now) {
			return api.Causef(api.ReasonFrozen, "Freeze %q of strategy %q holds. See: kubectl sluice get %s", freeze.Name, s.Strategy.Name, run.Name)
		}
	}
	return api.Cause{}
}

// isHalted also counts a run that has lost its status and is about to halt for it.
func isHalted(run *api.UpdateRun) bool {
	return run.Status.Phase == api.RunHalted || run.Status.Phase == "" && (run.State() == api.StateStarted || run.State() == api.StateHalted)
}
