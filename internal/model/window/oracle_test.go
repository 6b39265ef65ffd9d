package window_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/window"
)

// The oracle watches a clock tick by tick and a calendar day by day. It shares no arithmetic with the package.
const (
	tick         = 30 * time.Minute
	ticksPerDay  = 48
	ticksWatched = 130 * ticksPerDay
	// margin is watched on either side of what is compared, since a window lasts up to a week.
	margin = 16 * ticksPerDay
)

var (
	weekdays = []api.Weekday{"Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"}
	offsets  = map[string]int{"+00:00": 0, "+05:30": 330, "-08:00": -480, "+14:00": 840, "-12:00": -720}
	// Clocks change by half an hour on Lord Howe Island, at midnight in Santiago, and just before it in Nuuk.
	zoneNames = []string{"", "+05:30", "-08:00", "Europe/Amsterdam", "America/New_York", "Australia/Lord_Howe", "America/Santiago", "America/Nuuk"}
)

// timeline says for each tick since its origin whether steps may start.
type timeline struct {
	origin time.Time
	open   [ticksWatched]bool
}

func (l *timeline) time(i int) time.Time { return l.origin.Add(time.Duration(i) * tick) }

func (l *timeline) openFor(first, ticks int) {
	for i := first; i < min(first+ticks, ticksWatched); i++ {
		l.open[i] = true
	}
}

// skip returns the first tick from i on that is not in the state, or last.
func (l *timeline) skip(i, last int, open bool) int {
	for i < last && l.open[i] == open {
		i++
	}
	return i
}

func zoneNamed(t *rapid.T, name string) *time.Location {
	if minutes, fixed := offsets[name]; fixed {
		return time.FixedZone(name, minutes*60)
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		t.Fatal(err)
	}
	return zone
}

func drawTimeOfDay(t *rapid.T) string {
	// Most clocks change in the small hours.
	ticks := rapid.OneOf(rapid.IntRange(0, ticksPerDay-1), rapid.IntRange(0, 6), rapid.IntRange(46, 47)).Draw(t, "time of day")
	return fmt.Sprintf("%02d:%02d", ticks/2, ticks%2*30)
}

func durationOf(ticks int) api.Duration { return api.DurationOf(time.Duration(ticks) * tick) }

// watchWindow opens the window whenever the clock first reaches or passes its start.
func watchWindow(w api.Window, zone *time.Location, origin time.Time) *timeline {
	line := &timeline{origin: origin}
	wall := func(i int) time.Time {
		local := line.time(i).In(zone)
		return time.Date(local.Year(), local.Month(), local.Day(), local.Hour(), local.Minute(), 0, 0, time.UTC)
	}
	start, _ := time.Parse("15:04", w.Start)
	reached := wall(-1)
	for i := range ticksWatched {
		for skipped := 0; reached.Before(wall(i)); skipped++ {
			reached = reached.Add(tick)
			onTheDay := len(w.Days) == 0 || slices.Contains(w.Days, weekdays[reached.Weekday()])
			if onTheDay && reached.Hour() == start.Hour() && reached.Minute() == start.Minute() {
				late := skipped
				if reached.Equal(wall(i)) {
					late = 0
				}
				line.openFor(i+late, int(w.Duration.Or(0)/tick))
			}
		}
	}
	return line
}

func drawWeekly(t *rapid.T, origin time.Time) (window.Schedule, *timeline) {
	var windows []api.Window
	var lines []*timeline
	for range rapid.IntRange(1, 3).Draw(t, "windows") {
		ticks := rapid.OneOf(rapid.IntRange(1, 24), rapid.Just(ticksPerDay), rapid.IntRange(1, 7*ticksPerDay)).Draw(t, "duration")
		days := rapid.SliceOfNDistinct(rapid.SampledFrom(weekdays), 0, 7, rapid.ID).Draw(t, "days")
		w := stageWindow(drawTimeOfDay(t), durationOf(ticks), rapid.SampledFrom(zoneNames).Draw(t, "zone"), days...)
		w.MinimumRemaining = durationOf(rapid.IntRange(0, ticks-1).Draw(t, "minimumRemaining"))
		windows, lines = append(windows, w), append(lines, watchWindow(w, zoneNamed(t, w.TimeZone), origin))
	}
	union, remaining := &timeline{origin: origin}, time.Duration(0)
	for i := ticksWatched - 1; i >= 0; i-- {
		if remaining += tick; !slices.ContainsFunc(lines, func(l *timeline) bool { return l.open[i] }) {
			remaining = 0
		}
		for n, line := range lines {
			union.open[i] = union.open[i] || line.open[i] && remaining > windows[n].MinimumRemaining.Or(0)
		}
	}
	return weekly(windows...), union
}

// drawRecurrence also returns the dates that it would have with an interval of 1.
func drawRecurrence(t *rapid.T) (r window.Recurrence, interval int, monthly bool, matches func(time.Time) bool) {
	weekday := rapid.SampledFrom(weekdays).Draw(t, "weekday")
	onWeekday := func(date time.Time) bool { return weekdays[date.Weekday()] == weekday }
	interval = rapid.IntRange(1, 4).Draw(t, "interval")
	switch rapid.IntRange(0, 3).Draw(t, "type") {
	case 0:
		return daily(interval), interval, false, func(time.Time) bool { return true }
	case 1:
		return everyWeeks(interval, string(weekday)), interval, false, onWeekday
	case 2:
		day := rapid.IntRange(1, 31).Draw(t, "dayOfMonth")
		return absoluteMonthly(interval, day), interval, true, func(date time.Time) bool { return date.Day() == day }
	}
	index := rapid.IntRange(0, 4).Draw(t, "weekIndex")
	r = relativeMonthly(interval, []string{"First", "Second", "Third", "Fourth", "Last"}[index], string(weekday))
	return r, interval, true, func(date time.Time) bool {
		isLast := date.AddDate(0, 0, 7).Month() != date.Month()
		return onWeekday(date) && (index == 4 && isLast || index == (date.Day()-1)/7)
	}
}

func drawMaintenance(t *rapid.T, origin time.Time) (window.Schedule, *timeline) {
	drawDate := func(earliest int) time.Time {
		return origin.AddDate(0, 0, rapid.IntRange(earliest, 100).Draw(t, "date"))
	}
	recurrence, interval, monthly, matches := drawRecurrence(t)
	startDate, barredFrom := drawDate(-400), drawDate(0)
	barredTo := barredFrom.AddDate(0, 0, rapid.IntRange(0, 20).Draw(t, "days barred"))
	spec := maintenance(recurrence, startingOn(startDate.Format(time.DateOnly)), notAllowed(barredFrom.Format(time.DateOnly), barredTo.Format(time.DateOnly)))
	spec.StartTime, spec.DurationHours = drawTimeOfDay(t), rapid.IntRange(4, 24).Draw(t, "hours")
	spec.UTCOffset = rapid.SampledFrom([]string{"+00:00", "+05:30", "-08:00", "+14:00", "-12:00"}).Draw(t, "offset")

	starts, periods := map[string]bool{}, 0
	for date := startDate; date.Before(origin.AddDate(0, 5, 0)); date = date.AddDate(0, 0, 1) {
		if len(starts) > 0 && (monthly && date.Day() == 1 || !monthly && matches(date)) {
			periods++
		}
		if matches(date) && periods%interval == 0 {
			starts[date.Format(time.DateOnly)+" "+spec.StartTime] = true
		}
	}
	line, zone := &timeline{origin: origin}, zoneNamed(t, spec.UTCOffset)
	for i := range ticksWatched {
		local := line.time(i).In(zone).Format(minuteLayout)
		if starts[local] {
			line.openFor(i, 2*spec.DurationHours)
		}
		if date := local[:len(time.DateOnly)]; date >= spec.NotAllowedDates[0].Start && date <= spec.NotAllowedDates[0].End {
			line.open[i] = false
		}
	}
	return must(window.Maintenance(spec)), line
}

func drawThaw(t *rapid.T, origin time.Time) (window.Schedule, *timeline) {
	line := &timeline{origin: origin}
	line.openFor(0, ticksWatched)
	var freezes []api.Freeze
	for range rapid.IntRange(1, 4).Draw(t, "freezes") {
		first := rapid.IntRange(0, ticksWatched-1).Draw(t, "freeze start")
		end := min(first+rapid.IntRange(1, 10*ticksPerDay).Draw(t, "freeze length"), ticksWatched)
		freezes = append(freezes, freeze(line.time(first).Format(minuteLayout), line.time(end).Format(minuteLayout)))
		clear(line.open[first:end])
	}
	return thaw(freezes...), line
}

func TestOpeningAgreesWithWatchingTheClock(t *testing.T) {
	kinds := []func(*rapid.T, time.Time) (window.Schedule, *timeline){drawWeekly, drawMaintenance, drawThaw}
	rapid.Check(t, func(t *rapid.T) {
		origin := at("2027-01-01 00:00").AddDate(0, 0, rapid.IntRange(0, 800).Draw(t, "origin"))
		want := &timeline{origin: origin}
		want.openFor(0, ticksWatched)
		var schedules []window.Schedule
		for _, kind := range rapid.SliceOfN(rapid.IntRange(0, len(kinds)-1), 1, 3).Draw(t, "kinds") {
			schedule, line := kinds[kind](t, origin)
			schedules = append(schedules, schedule)
			for i := range ticksWatched {
				want.open[i] = want.open[i] && line.open[i]
			}
		}
		const last = ticksWatched - margin
		for now := margin; now < last; {
			start := want.skip(now, last, false)
			end := want.skip(start, last, true)
			got, ok := window.Opening(want.time(now), schedules...)
			agrees := func(got time.Time, i int) bool {
				return got.Equal(want.time(i)) || i == last && got.After(want.time(i))
			}
			if !ok && start < last || ok && (!agrees(got.Start, start) || !agrees(got.End, end)) {
				t.Fatalf("at %s: got %s, want %s to %s", want.time(now), show(got, ok), want.time(start), want.time(end))
			}
			now = end
		}
	})
}
