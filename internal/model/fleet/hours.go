package fleet

import (
	"cmp"
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/window"
)

// leastTimeToStart is how long a window must still be open for a start to be of use.
const leastTimeToStart = time.Second

// Hours say when work may start on a cluster. They are the one rule for windows and freezes: plans, hooks and migrations all ask it.
type Hours struct {
	strategies []*api.UpdateStrategy
	schedules  []window.Schedule
	// window names the schedule that was added last, at the start of a sentence.
	window  string
	invalid api.Cause
}

// HoursOf returns the strategies' freezes, and the windows of their stage of that name.
func HoursOf(stage api.Name, strategies ...*api.UpdateStrategy) Hours {
	hours := Hours{strategies: strategies, window: "The stage's window"}
	for _, strategy := range strategies {
		hours.schedules = append(hours.schedules, window.Thaw(strategy.Spec.Freezes))
		for i := range strategy.Spec.Stages {
			if spec := &strategy.Spec.Stages[i]; spec.Name == stage {
				weekly, err := window.Weekly(spec.Windows)
				if err != nil {
					hours.invalid = api.Causef(api.ReasonInvalidStrategy, "Stage %q has a window that is not valid: %v", stage, err)
				}
				hours.schedules = append(hours.schedules, weekly)
			}
		}
	}
	return hours
}

// With adds a cluster's own AKS maintenance window. A nil one is always open.
func (h Hours) With(maintenance window.Schedule) Hours {
	if maintenance != nil {
		h.schedules = append([]window.Schedule{maintenance}, h.schedules...)
		h.window = "The cluster's AKS maintenance window"
	}
	return h
}

// Opening returns the period in which work may start, now or next. The cause is zero if that is now.
// The period is zero if there never is one.
func (h Hours) Opening(now time.Time) (window.Interval, api.Cause) {
	if !h.invalid.IsZero() {
		return window.Interval{}, h.invalid
	}
	opening, opens := window.Opening(now, h.schedules...)
	if closesAtOnce := opening.Contains(now) && !opening.Contains(now.Add(leastTimeToStart)); closesAtOnce {
		opening, opens = window.Opening(opening.End, h.schedules...)
	}
	switch {
	case !opens:
		return window.Interval{}, api.Causef(api.ReasonWindowsNeverOverlap, "%s is never open at the same time as the strategy's other windows. Change one of them", h.window)
	case opening.Contains(now):
		return opening, api.Cause{}
	}
	return opening, cmp.Or(h.frozen(now), api.Causef(api.ReasonWindowClosed, "%s is closed. The next opening is %s", h.window, Moment(opening.Start)))
}

// NextChange returns when the answer of Opening changes while work may not start, or zero if it never does.
func (h Hours) NextChange(now time.Time) time.Time {
	if _, freeze := h.freezeAt(now); freeze != nil {
		return freeze.EndTime.Time
	}
	opening, _ := h.Opening(now)
	return opening.Start
}

func (h Hours) frozen(now time.Time) api.Cause {
	strategy, freeze := h.freezeAt(now)
	if freeze == nil {
		return api.Cause{}
	}
	return api.Causef(api.ReasonFrozen, "Freeze %q holds until %s. To go sooner, shorten it in strategy %q", freeze.Name, Moment(freeze.EndTime.Time), strategy.Name)
}

func (h Hours) freezeAt(now time.Time) (*api.UpdateStrategy, *api.Freeze) {
	for _, strategy := range h.strategies {
		for i := range strategy.Spec.Freezes {
			if freeze := &strategy.Spec.Freezes[i]; (window.Interval{Start: freeze.StartTime.Time, End: freeze.EndTime.Time}).Contains(now) {
				return strategy, freeze
			}
		}
	}
	return nil, nil
}

// Or fills in the windows that the cluster's ASO objects do not set from those that Azure has. ASO's win, since ASO overwrites Azure's.
func (w MaintenanceWindows) Or(inAzure MaintenanceWindows) MaintenanceWindows {
	if w.Version == nil {
		w.Version = inAzure.Version
	}
	if w.NodeOS == nil {
		w.NodeOS = inAzure.NodeOS
	}
	return w
}

// MaintenanceWindows returns the member's AKS maintenance windows, as far as they are known.
func (m *Member) MaintenanceWindows() MaintenanceWindows {
	if m.Preflight == nil {
		return m.Windows
	}
	return m.Windows.Or(m.Preflight.Windows)
}

// Moment writes a time for a message.
func Moment(t time.Time) string { return t.UTC().Format("Mon 2006-01-02 15:04 UTC") }
