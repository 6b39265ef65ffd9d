package plan

import (
	"slices"
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/window"
)

// leastTimeToStart is how long a window must still be open for a permit to be of use.
const leastTimeToStart = time.Second

// stageHours returns the schedules that hold for all of a stage, and a cause while they are closed.
func (r *runPlan) stageHours(stage *waveStage) ([]window.Schedule, api.Cause) {
	weekly, err := window.Weekly(stage.live.spec.Windows)
	if err != nil {
		return nil, api.Causef(api.ReasonInvalidStrategy, "Stage %q has a window that is not valid: %v", stage.planned.Name, err)
	}
	for _, freeze := range r.Strategy.Spec.Freezes {
		if (window.Interval{Start: freeze.StartTime.Time, End: freeze.EndTime.Time}).Contains(r.now) {
			r.wakeAt(freeze.EndTime.Time)
			return nil, api.Causef(api.ReasonFrozen, "Freeze %q holds until %s. To go sooner, shorten it in strategy %q", freeze.Name, moment(freeze.EndTime.Time), r.StrategyName)
		}
	}
	hours := []window.Schedule{weekly, window.Thaw(r.Strategy.Spec.Freezes)}
	_, closed := r.openUntil("The stage's window", hours)
	return hours, closed
}

// memberHours adds the cluster's own maintenance window: as ASO asks for it, or else as Azure last had it.
func (r *runPlan) memberHours(member *fleet.Member, hours []window.Schedule) (time.Time, api.Cause) {
	pick := func(windows fleet.MaintenanceWindows) window.Schedule {
		if r.imagesOnly() {
			return windows.NodeOS
		}
		return windows.Version
	}
	own := pick(member.Windows)
	if own == nil && member.Preflight != nil {
		own = pick(member.Preflight.Windows)
	}
	return r.openUntil("The cluster's AKS maintenance window", append(slices.Clip(hours), own))
}

// openUntil returns the latest time at which a step may start, or a cause while the schedules are not all open.
func (r *runPlan) openUntil(what string, schedules []window.Schedule) (time.Time, api.Cause) {
	opening, opens := window.Opening(r.now, schedules...)
	if opens && opening.Contains(r.now) && !opening.Contains(r.now.Add(leastTimeToStart)) {
		opening, opens = window.Opening(opening.End, schedules...)
	}
	switch {
	case !opens:
		return time.Time{}, api.Causef(api.ReasonWindowsNeverOverlap, "%s is never open at the same time as the strategy's other windows. Change one of them", what)
	case opening.Start.After(r.now):
		r.wakeAt(opening.Start)
		return time.Time{}, api.Causef(api.ReasonWindowClosed, "%s is closed. The next opening is %s", what, moment(opening.Start))
	}
	if latest := r.now.Add(api.StartWithin); latest.Before(opening.End) {
		return latest, api.Cause{}
	}
	return opening.End, api.Cause{}
}
