package window_test

import (
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/window"
)

const minuteLayout = "2006-01-02 15:04"

// at reads a time in UTC.
func at(text string) time.Time {
	parsed, err := time.Parse(minuteLayout, text)
	if err != nil {
		panic(err)
	}
	return parsed
}

func show(interval window.Interval, ok bool) string {
	switch {
	case !ok:
		return "never"
	case interval.End.Equal(window.Forever):
		return interval.Start.UTC().Format(minuteLayout) + " on"
	}
	return interval.Start.UTC().Format(minuteLayout) + " to " + interval.End.UTC().Format(minuteLayout)
}

// expectOpenings checks the schedule's first intervals from a time on.
func expectOpenings(t *testing.T, schedule window.Schedule, from string, want ...string) {
	t.Helper()
	now := at(from)
	for i := range want {
		interval, ok := schedule.Next(now)
		if got := show(interval, ok); got != want[i] {
			t.Fatalf("opening %d is %s, want %s", i+1, got, want[i])
		}
		now = interval.End
	}
}

func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want one with %q", err, want)
	}
}

func must(schedule window.Schedule, err error) window.Schedule {
	if err != nil {
		panic(err)
	}
	return schedule
}

func weekly(windows ...api.Window) window.Schedule { return must(window.Weekly(windows)) }

func freeze(start, end string) api.Freeze {
	return api.Freeze{StartTime: metav1.NewTime(at(start)), EndTime: metav1.NewTime(at(end))}
}

func thaw(freezes ...api.Freeze) window.Schedule { return window.Thaw(freezes) }

func TestThaw(t *testing.T) {
	if schedule := thaw(); schedule != nil {
		t.Errorf("no freezes gave %v, want nil", schedule)
	}
	schedule := thaw(
		freeze("2027-03-01 00:00", "2027-03-02 00:00"),
		freeze("2027-01-10 00:00", "2027-01-20 00:00"),
		freeze("2027-01-12 00:00", "2027-01-13 00:00"),
		freeze("2027-01-20 00:00", "2027-01-25 00:00"),
	)
	expectOpenings(t, schedule, "2027-01-01 00:00",
		"2027-01-01 00:00 to 2027-01-10 00:00", "2027-01-25 00:00 to 2027-03-01 00:00", "2027-03-02 00:00 on")
	expectOpenings(t, thaw(freeze("2027-01-01 00:00", "9999-12-31 00:00")), "2027-01-01 00:00", "never")
}

func TestOpening(t *testing.T) {
	tuesdayNight := weekly(stageWindow("22:00", "6h", "", "Tuesday"))
	mondays := weekly(stageWindow("00:00", "1d", "", "Monday"))
	nightly := func(start string) window.Schedule {
		return must(window.Maintenance(maintenance(daily(1), func(s *window.MaintenanceSpec) { s.StartTime = start })))
	}
	var frozenTuesdays []api.Freeze
	for i := range 100 {
		tuesday := at("2027-01-05 00:00").AddDate(0, 0, 7*i)
		frozenTuesdays = append(frozenTuesdays, freeze(tuesday.Format(minuteLayout), tuesday.AddDate(0, 0, 2).Format(minuteLayout)))
	}
	for name, test := range map[string]struct {
		schedules []window.Schedule
		want      string
	}{
		"no schedules":                  {nil, "2027-01-01 12:00 on"},
		"nil schedules":                 {[]window.Schedule{nil, nil}, "2027-01-01 12:00 on"},
		"open until a freeze":           {[]window.Schedule{nil, thaw(freeze("2027-01-01 12:01", "2027-02-01 00:00"))}, "2027-01-01 12:00 to 2027-01-01 12:01"},
		"the part that both share":      {[]window.Schedule{tuesdayNight, nightly("02:00")}, "2027-01-06 02:00 to 2027-01-06 04:00"},
		"in either order":               {[]window.Schedule{nightly("02:00"), tuesdayNight}, "2027-01-06 02:00 to 2027-01-06 04:00"},
		"touching is not overlapping":   {[]window.Schedule{tuesdayNight, nightly("04:00")}, "never"},
		"different days":                {[]window.Schedule{tuesdayNight, mondays}, "never"},
		"a freeze that ends mid-window": {[]window.Schedule{tuesdayNight, thaw(freeze("2026-12-20 00:00", "2027-01-13 01:00"))}, "2027-01-13 01:00 to 2027-01-13 04:00"},
		"a freeze of years":             {[]window.Schedule{tuesdayNight, thaw(freeze("2026-12-20 00:00", "2037-01-01 00:00"))}, "2037-01-06 22:00 to 2037-01-07 04:00"},
		"as many freezes as allowed":    {[]window.Schedule{tuesdayNight, thaw(frozenTuesdays...)}, "2028-12-05 22:00 to 2028-12-06 04:00"},
		"only in summer time": {
			[]window.Schedule{weekly(stageWindow("05:00", "1h", "Europe/Amsterdam")), nightly("00:00")}, "2027-03-28 03:00 to 2027-03-28 04:00",
		},
		"years away": {
			[]window.Schedule{weekly(stageWindow("00:00", "1d", "", "Sunday")), must(window.Maintenance(maintenance(absoluteMonthly(6, 1))))},
			"2029-07-01 00:00 to 2029-07-01 04:00",
		},
	} {
		t.Run(name, func(t *testing.T) {
			if got := show(window.Opening(at("2027-01-01 12:00"), test.schedules...)); got != test.want {
				t.Errorf("got %s, want %s", got, test.want)
			}
		})
	}
}

type counted struct {
	window.Schedule
	calls int
}

func (c *counted) Next(t time.Time) (window.Interval, bool) {
	c.calls++
	return c.Schedule.Next(t)
}

func TestOpeningGivesUpOnWindowsThatNeverOverlap(t *testing.T) {
	noon := &counted{Schedule: weekly(stageWindow("12:00", "1h", ""))}
	_, ok := window.Opening(at("2027-01-01 00:00"), noon, must(window.Maintenance(maintenance(daily(1)))))
	if ok || noon.calls < 366 || noon.calls > 380 {
		t.Errorf("found an opening: %t, after looking at %d days; want none, after about a year", ok, noon.calls)
	}
}

func BenchmarkOpening(b *testing.B) {
	stage := weekly(stageWindow("22:00", "6h", "Europe/Amsterdam", "Tuesday", "Wednesday", "Thursday"))
	holidays := thaw(freeze("2026-12-20 00:00", "2027-01-04 00:00"))
	now := at("2027-01-01 12:00")
	for name, day := range map[string]string{"overlap": "Thursday", "never": "Sunday"} {
		own := must(window.Maintenance(maintenance(everyWeeks(1, day))))
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				window.Opening(now, stage, holidays, own)
			}
		})
	}
}
