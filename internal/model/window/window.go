// Package window says when steps may start: weekly windows, AKS maintenance windows and freezes.
package window

import "time"

const (
	day  = 24 * time.Hour
	week = 7 * day

	// searchSpan covers every daylight-saving change, after which weekly patterns only repeat.
	searchSpan = 53 * week
	// searchLeaps lets monthly windows be followed for years, and is more than a strategy can have freezes.
	searchLeaps = 128
)

// Forever is the End of an interval that never closes.
var Forever = time.Date(9999, time.January, 1, 0, 0, 0, 0, time.UTC)

// Interval is the time from Start up to, but not including, End.
type Interval struct {
	Start, End time.Time
}

// Contains reports whether t is in the interval.
func (i Interval) Contains(t time.Time) bool { return !t.Before(i.Start) && t.Before(i.End) }

// Schedule is a series of intervals in which steps may start. No two of them touch.
type Schedule interface {
	// Next returns the first interval that ends after t. If it has begun already, its Start is t. It is false if there is none.
	Next(t time.Time) (Interval, bool)
}

// Opening returns the first interval from now on in which all the schedules are open. A nil schedule is always open.
// It is false if they do not overlap within a year, nor at any of their next 128 openings.
func Opening(now time.Time, schedules ...Schedule) (Interval, bool) {
	from, giveUp := now, Forever
	for leaps := 0; leaps < searchLeaps || from.Before(giveUp); leaps++ {
		common := Interval{Start: from, End: Forever}
		for _, schedule := range schedules {
			if schedule == nil {
				continue
			}
			next, ok := schedule.Next(common.Start)
			if !ok {
				return Interval{}, false
			}
			common = Interval{Start: next.Start, End: earlier(common.End, next.End)}
		}
		if common.Start.Before(common.End) {
			return common, true
		}
		from = common.Start
		if leaps == 0 {
			// The year counts from here, since a start date or a freeze may put the first opening far off.
			giveUp = from.Add(searchSpan)
		}
	}
	return Interval{}, false
}

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
