package fleet

import (
	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
)

// Overlaps reports whether the permit was unfinished at some time in the run's life.
func Overlaps(permit *api.ClusterUpdate, run *api.UpdateRun) bool {
	endedBefore := permit.Status.CompletionTime != nil && !run.CreationTimestamp.Before(permit.Status.CompletionTime)
	beganAfter := run.Status.CompletionTime.Before(&permit.CreationTimestamp)
	return !endedBefore && !beganAfter
}

// BrokeGlassDuring reports whether the permit is a break-glass for a cluster of the run's strategy, while the run was unfinished.
func BrokeGlassDuring(permit *api.ClusterUpdate, run *api.UpdateRun) bool {
	return permit.IsBreakGlass() && permit.Labels[api.StrategyLabel] == run.Spec.StrategyName && Overlaps(permit, run)
}
