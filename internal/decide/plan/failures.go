package plan

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
)

// recordFailures adds the steps that have failed since the last plan to the history.
func (r *runPlan) recordFailures() {
	var failed []*api.ClusterUpdate
	for _, member := range r.Members {
		for _, permit := range member.Permits {
			if permit.Status.Phase == api.PermitFailed && permit.IssuedBy(r.run) {
				failed = append(failed, permit)
			}
		}
	}
	slices.SortStableFunc(failed, func(a, b *api.ClusterUpdate) int { return failedAt(a).Compare(failedAt(b)) })
	for _, permit := range failed[min(int(r.status.FailedSteps), len(failed)):] {
		r.record(api.EventClusterFailed, permit.Spec.StageName, api.Messagef("%s/%s: %s", permit.Namespace, permit.Spec.ClusterName, failureCause(permit).Message))
	}
	r.status.FailedSteps = int32(len(failed))
}

// enforceFailureLimits halts the run when a limit that is set is exceeded, or on a failure that no limit covers.
func (r *runPlan) enforceFailureLimits() {
	inRun := 0
	for _, stage := range r.wave.stages {
		inRun += stage.failed
	}
	for _, stage := range r.wave.stages {
		for _, g := range stage.groups {
			if g.failed == 0 {
				continue
			}
			halts, why := budgets{
				{fmt.Sprintf("group %q", g.spec.Name), g.spec.MaxAllowedFailures, g.failed, len(g.members)},
				{fmt.Sprintf("stage %q", stage.planned.Name), stage.live.spec.MaxAllowedFailures, stage.failed, stage.live.size},
				{"the run", r.Strategy.Spec.MaxAllowedFailures, inRun, r.census.placed},
			}.exceeded()
			if halts {
				first := &g.standings[slices.IndexFunc(g.standings, func(s standing) bool { return s.progress == Failed })]
				r.halt(api.Causef(api.ReasonClusterFailed, "%s%s: %s", why, first.member.Key, first.message))
				return
			}
		}
	}
}

type budgets []struct {
	scope        string
	limit        *intstr.IntOrString
	failed, size int
}

func (all budgets) exceeded() (halts bool, why string) {
	covered := false
	for _, budget := range all {
		if budget.limit == nil {
			continue
		}
		covered = true
		if allowed := allowedFailures(budget.limit, budget.size); budget.failed > allowed {
			return true, fmt.Sprintf("%s failed in %s, which allows %d. ", clusters(budget.failed), budget.scope, allowed)
		}
	}
	return !covered, ""
}
