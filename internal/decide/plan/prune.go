package plan

import (
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// prunable returns the completed automatic runs past the history limit that nothing still rests on.
func (p *planner) prunable(runs []*runPlan) []*api.UpdateRun {
	var history []*api.UpdateRun
	for _, r := range runs {
		// One that completes in this plan is stored first.
		if r.completed() && r.run.Status.Phase == api.RunCompleted && r.run.Labels[api.AutomaticLabel] != "" {
			history = append(history, r.run)
		}
	}
	excess := len(history) - int(ptr.Deref(p.Strategy.Spec.HistoryLimit, api.DefaultHistoryLimit))
	if excess <= 0 {
		return nil
	}
	slices.SortStableFunc(history, func(a, b *api.UpdateRun) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })

	needed, forBumps := map[types.UID]bool{}, bumpRuns(runs)
	for _, member := range p.Members {
		if r := forBumps[member.Desired]; r != nil && member.Bumped() {
			needed[r.run.UID] = true // it remembers why the bump was left
		}
		for i, permit := range member.Permits {
			if permit.Spec.RunRef != nil && p.stillNeeded(member, i) {
				needed[permit.Spec.RunRef.UID] = true
			}
		}
	}
	return slices.DeleteFunc(history[:excess], func(run *api.UpdateRun) bool { return needed[run.UID] })
}

// stillNeeded reports whether a hook or a plan would go wrong without a member's i-th permit.
func (p *planner) stillNeeded(member *fleet.Member, i int) bool {
	permit := member.Permits[i]
	if permit.HoldsSlot(p.now) || permit == member.Permits.Failure() || permit == member.Permits.Latest() && member.MidUpgrade() {
		return true
	}
	// Without it, the failure that it cured would stand again.
	cured := member.Permits[:i].Failure()
	return cured != nil && (cured.IsBreakGlass() || cured.Spec.RunRef.UID != permit.Spec.RunRef.UID)
}
