package autorun

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// Prunable returns the completed automatic runs past the history limit that nothing still rests on.
func Prunable(in *Input, now time.Time) []*api.UpdateRun {
	var history []*api.UpdateRun
	for _, run := range in.Runs {
		// One that completes in this plan is stored first.
		if run.Completed && run.Status.Phase.Ended() && run.Labels[api.AutomaticLabel] != "" {
			history = append(history, run.UpdateRun)
		}
	}
	excess := len(history) - int(ptr.Deref(in.Strategy.Spec.HistoryLimit, api.DefaultHistoryLimit))
	if excess <= 0 {
		return nil
	}
	slices.SortStableFunc(history, func(a, b *api.UpdateRun) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })

	needed, latest := map[types.UID]bool{}, in.latestRuns()
	for pending := range in.pendingGoals() {
		if run := latest[pending]; run != nil {
			needed[run.UID] = true // it remembers why the bump was left
		}
	}
	for _, member := range in.Members {
		for i, permit := range member.Permits {
			if permit.Spec.RunRef != nil && stillNeeded(member, i, now) {
				needed[permit.Spec.RunRef.UID] = true
			}
		}
	}
	return slices.DeleteFunc(history[:excess], func(run *api.UpdateRun) bool { return needed[run.UID] || in.AwaitedRuns.Has(run.Name) })
}

// stillNeeded reports whether a hook or a plan would go wrong without a member's i-th permit.
func stillNeeded(member *fleet.Member, i int, now time.Time) bool {
	permit := member.Permits[i]
	isAwaitedByHooks := permit == member.Permits.Latest() && member.MidUpgrade()
	if isAwaitedByHooks || permit.HoldsSlot(now) || permit == member.Permits.Failure() {
		return true
	}
	// Without it, the failure that it cured would stand again, unless that goes with the same run.
	cured := member.Permits[:i].Failure()
	if cured == nil {
		return false
	}
	return cured.IsBreakGlass() || cured.Spec.RunRef.UID != permit.Spec.RunRef.UID
}
