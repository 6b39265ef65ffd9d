package window

import (
	"slices"
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
)

// Thaw returns the times outside all the freezes, or nil if there are none.
func Thaw(freezes []api.Freeze) Schedule {
	if len(freezes) == 0 {
		return nil
	}
	closed := make([]Interval, len(freezes))
	for i, freeze := range freezes {
		closed[i] = Interval{Start: freeze.StartTime.UTC(), End: freeze.EndTime.UTC()}
	}
	return newClosures(closed)
}

// closures is open except in its intervals, which are sorted by their start and may overlap.
type closures []Interval

func newClosures(closed []Interval) closures {
	closed = slices.DeleteFunc(closed, func(i Interval) bool { return !i.Start.Before(i.End) })
	slices.SortFunc(closed, func(a, b Interval) int { return a.Start.Compare(b.Start) })
	return closed
}

func (c closures) Next(t time.Time) (Interval, bool) {
	for _, closed := range c {
		if closed.Start.After(t) {
			return Interval{Start: t, End: closed.Start}, true
		}
		t = later(t, closed.End)
	}
	return Interval{Start: t, End: Forever}, t.Before(Forever)
}
