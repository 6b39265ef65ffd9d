package window

import (
	"fmt"
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
)

// NextStart returns the schedule's first start that is not before the given time.
func NextStart(schedule api.Schedule, after time.Time) (time.Time, error) {
	starts, err := parseStarts(schedule)
	if err != nil {
		return time.Time{}, err
	}
	return starts.after(after.Add(-time.Nanosecond)), nil
}

// Weekly returns the times at which a step may start in one of the windows, or nil if there are none.
// Windows that touch or overlap count as one, so minimumRemaining is measured to where the last of them closes.
func Weekly(windows []api.Window) (Schedule, error) {
	if len(windows) == 0 {
		return nil, nil
	}
	all := make(weekly, len(windows))
	for i := range windows {
		var err error
		if all[i], err = parseWindow(windows[i]); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// starts is a time of day on some days of the week.
type starts struct {
	days      [7]bool
	timeOfDay time.Duration
	zone      *time.Location
}

func parseStarts(schedule api.Schedule) (s starts, err error) {
	for weekday := range s.days {
		s.days[weekday] = len(schedule.Days) == 0
	}
	for _, name := range schedule.Days {
		weekday, err := parseWeekday(string(name))
		if err != nil {
			return s, err
		}
		s.days[weekday] = true
	}
	if s.timeOfDay, err = parseTimeOfDay(schedule.Start); err != nil {
		return s, fmt.Errorf("start %w", err)
	}
	s.zone, err = parseZone(schedule.TimeZone)
	return s, err
}

// after returns the first start later than t.
func (s *starts) after(t time.Time) time.Time {
	// Clocks that skip the end of a day push its start into the next.
	for date := dateOf(t, offsetAt(t, s.zone)).Add(-day); ; date = date.Add(day) {
		if s.days[date.Weekday()] {
			if start := instantOf(date.Add(s.timeOfDay), s.zone); start.After(t) {
				return start
			}
		}
	}
}

type weeklyWindow struct {
	starts
	duration, minimumRemaining time.Duration
}

func parseWindow(window api.Window) (w weeklyWindow, err error) {
	if w.starts, err = parseStarts(window.Schedule); err != nil {
		return w, err
	}
	if w.duration, err = window.Duration.Parse(); err != nil {
		return w, fmt.Errorf("duration %w", err)
	}
	if w.duration < time.Minute || w.duration > week {
		return w, fmt.Errorf("duration %s is not between 1m and 7d", window.Duration)
	}
	if window.MinimumRemaining != "" {
		if w.minimumRemaining, err = window.MinimumRemaining.Parse(); err != nil {
			return w, fmt.Errorf("minimumRemaining %w", err)
		}
	}
	if w.minimumRemaining >= w.duration {
		return w, fmt.Errorf("minimumRemaining %s leaves no time to start in a window of %s", window.MinimumRemaining, window.Duration)
	}
	return w, nil
}

// occurrence returns the first one that ends after t.
func (w *weeklyWindow) occurrence(t time.Time) Interval {
	start := w.after(t.Add(-w.duration))
	return Interval{Start: start, End: start.Add(w.duration)}
}

type weekly []weeklyWindow

func (all weekly) Next(t time.Time) (Interval, bool) {
	start := Forever
	for i := range all {
		start = earlier(start, later(t, all.usable(&all[i], t).Start))
	}
	limit := start.Add(searchSpan)
	end := all.unbroken(start, limit, all.usable)
	if !end.Before(limit) {
		end = Forever
	}
	return Interval{Start: start, End: end}, start.Before(Forever)
}

// usable returns the first occurrence of w in which a step may still start after t, less its minimumRemaining.
func (all weekly) usable(w *weeklyWindow, t time.Time) Interval {
	for open := w.occurrence(t); ; open = w.occurrence(open.End) {
		closes := all.unbroken(open.End, open.End.Add(w.minimumRemaining), (*weeklyWindow).occurrence)
		if lastStart := earlier(open.End, closes.Add(-w.minimumRemaining)); lastStart.After(t) {
			return Interval{Start: open.Start, End: lastStart}
		}
	}
}

// unbroken follows the windows' intervals from t, and returns where they first leave a gap. It stops at or past the limit.
func (all weekly) unbroken(t, limit time.Time, next func(*weeklyWindow, time.Time) Interval) time.Time {
	for t.Before(limit) {
		from := t
		for i := range all {
			if interval := next(&all[i], t); interval.Contains(t) {
				t = interval.End
			}
		}
		if t.Equal(from) {
			break
		}
	}
	return t
}
