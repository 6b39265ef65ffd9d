package window_test

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"reflect"
	"testing"

	"github.com/capz-sluice/sluice/internal/model/window"
)

type edit = func(*window.MaintenanceSpec)

// maintenance is four hours from midnight in UTC, from Friday 2027-01-01 on.
func maintenance(recurrence window.Recurrence, edits ...edit) window.MaintenanceSpec {
	spec := window.MaintenanceSpec{Schedule: recurrence, DurationHours: 4, StartTime: "00:00", StartDate: "2027-01-01"}
	for _, edit := range edits {
		edit(&spec)
	}
	return spec
}

func daily(interval int) window.Recurrence {
	return window.Recurrence{Daily: window.DailyRecurrence{IntervalDays: interval}}
}

func everyWeeks(interval int, day string) window.Recurrence {
	return window.Recurrence{Weekly: window.WeeklyRecurrence{IntervalWeeks: interval, DayOfWeek: day}}
}

func absoluteMonthly(interval, day int) window.Recurrence {
	return window.Recurrence{AbsoluteMonthly: window.AbsoluteMonthlyRecurrence{IntervalMonths: interval, DayOfMonth: day}}
}

func relativeMonthly(interval int, index, day string) window.Recurrence {
	return window.Recurrence{RelativeMonthly: window.RelativeMonthlyRecurrence{IntervalMonths: interval, WeekIndex: index, DayOfWeek: day}}
}

func startingOn(date string) edit { return func(s *window.MaintenanceSpec) { s.StartDate = date } }

func notAllowed(start, end string) edit {
	return func(s *window.MaintenanceSpec) {
		s.NotAllowedDates = append(s.NotAllowedDates, window.DateSpan{Start: start, End: end})
	}
}

func TestMaintenanceDates(t *testing.T) {
	for name, test := range map[string]struct {
		spec window.MaintenanceSpec
		want []string
	}{
		"every third day":            {maintenance(daily(3)), []string{"2027-01-01", "2027-01-04", "2027-01-07"}},
		"counted from long ago":      {maintenance(daily(7), startingOn("1600-01-01")), []string{"2026-12-26", "2027-01-02"}},
		"no start date":              {maintenance(everyWeeks(1, "Monday"), startingOn("")), []string{"2026-12-28", "2027-01-04"}},
		"every other Monday":         {maintenance(everyWeeks(2, "Monday")), []string{"2027-01-04", "2027-01-18"}},
		"on the start date itself":   {maintenance(everyWeeks(4, "Friday")), []string{"2027-01-01", "2027-01-29"}},
		"months without a 31st":      {maintenance(absoluteMonthly(1, 31)), []string{"2027-01-31", "2027-03-31", "2027-05-31"}},
		"the 29th in a leap year":    {maintenance(absoluteMonthly(6, 29), startingOn("2027-08-01")), []string{"2027-08-29", "2028-02-29", "2028-08-29", "2029-08-29"}},
		"from the first that is due": {maintenance(absoluteMonthly(3, 10), startingOn("2027-01-11")), []string{"2027-02-10", "2027-05-10"}},
		"the first Friday":           {maintenance(relativeMonthly(1, "First", "Friday")), []string{"2027-01-01", "2027-02-05"}},
		"the fourth Sunday":          {maintenance(relativeMonthly(1, "Fourth", "Sunday")), []string{"2027-01-24", "2027-02-28"}},
		"the last Sunday":            {maintenance(relativeMonthly(1, "Last", "Sunday")), []string{"2027-01-31", "2027-02-28"}},
		"across the new year":        {maintenance(relativeMonthly(6, "Second", "Tuesday"), startingOn("2027-07-14")), []string{"2027-08-10", "2028-02-08"}},
		"dates that are not allowed": {maintenance(daily(1), notAllowed("2027-01-03", "2027-01-03"), notAllowed("2027-01-01", "2027-01-02")), []string{"2027-01-04"}},
	} {
		t.Run(name, func(t *testing.T) {
			var want []string
			for _, date := range test.want {
				want = append(want, date+" 00:00 to "+date+" 04:00")
			}
			expectOpenings(t, must(window.Maintenance(test.spec)), "2026-12-25 00:00", want...)
		})
	}
}

func TestNotAllowedDatesAreLocalAndIncludeBothEnds(t *testing.T) {
	spec := maintenance(daily(1), startingOn("2022-01-01"), notAllowed("2022-12-23", "2023-01-03"))
	spec.UTCOffset, spec.DurationHours = "+02:00", 24
	expectOpenings(t, must(window.Maintenance(spec)), "2022-12-01 00:00", "2022-12-01 00:00 to 2022-12-22 22:00", "2023-01-03 22:00 on")

	spec.StartTime, spec.DurationHours = "22:00", 4
	expectOpenings(t, must(window.Maintenance(spec)), "2022-12-22 12:00", "2022-12-22 20:00 to 2022-12-22 22:00", "2023-01-03 22:00 to 2023-01-04 00:00")

	expectOpenings(t, must(window.Maintenance(maintenance(daily(1), notAllowed("2027-01-01", "9999-12-31")))), "2027-01-01 00:00", "never")
}

func TestEqualSpecsGiveEqualSchedules(t *testing.T) {
	build := func(day string) window.Schedule {
		return must(window.Maintenance(maintenance(relativeMonthly(2, "Last", day), notAllowed("2027-02-01", "2027-02-02"))))
	}
	if !reflect.DeepEqual(build("Monday"), build("Monday")) || reflect.DeepEqual(build("Monday"), build("Friday")) {
		t.Error("reflect.DeepEqual does not tell equal schedules from different ones")
	}
}

func TestMaintenanceRefuses(t *testing.T) {
	both := daily(1)
	both.Weekly = everyWeeks(1, "Monday").Weekly
	for want, spec := range map[string]window.MaintenanceSpec{
		"exactly one of daily":   maintenance(window.Recurrence{}),
		"must be exactly one":    maintenance(both),
		"intervalDays -1":        maintenance(daily(-1)),
		"intervalWeeks 0":        maintenance(everyWeeks(0, "Monday")),
		"intervalMonths 7":       maintenance(absoluteMonthly(7, 1)),
		"intervalMonths 0":       maintenance(relativeMonthly(0, "Last", "Monday")),
		"dayOfMonth 32":          maintenance(absoluteMonthly(1, 32)),
		`"Someday" is not a day`: maintenance(everyWeeks(1, "Someday")),
		`"Noday" is not a day`:   maintenance(relativeMonthly(1, "Last", "Noday")),
		`weekIndex "Fifth"`:      maintenance(relativeMonthly(1, "Fifth", "Monday")),
		"needs a startDate":      maintenance(everyWeeks(2, "Monday"), startingOn("")),
		`startDate "2027-02-30"`: maintenance(daily(1), startingOn("2027-02-30")),
		`"soon" is not a date`:   maintenance(daily(1), notAllowed("soon", "2027-01-01")),
		`"" is not a date`:       maintenance(daily(1), notAllowed("2027-01-01", "")),
		"is before the start":    maintenance(daily(1), notAllowed("2027-01-02", "2027-01-01")),
		"durationHours 0":        maintenance(daily(1), func(s *window.MaintenanceSpec) { s.DurationHours = 0 }),
		`startTime "25:00"`:      maintenance(daily(1), func(s *window.MaintenanceSpec) { s.StartTime = "25:00" }),
		`utcOffset "CET"`:        maintenance(daily(1), func(s *window.MaintenanceSpec) { s.UTCOffset = "CET" }),
	} {
		_, err := window.Maintenance(spec)
		expectError(t, err, want)
	}
}

func TestWindowsRecordedFromAzure(t *testing.T) {
	const path = "../../../../shared/data/arm/maintenance-list-weekly-relativeMonthly.json"
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		t.Skipf("%s is absent", path)
	}
	var list struct {
		Value []struct {
			Properties struct{ MaintenanceWindow window.MaintenanceSpec }
		}
	}
	if err := errors.Join(err, json.Unmarshal(data, &list)); err != nil || len(list.Value) != 2 {
		t.Fatalf("read %d windows, want 2: %v", len(list.Value), err)
	}
	everyThirdFriday, lastTuesday := list.Value[0].Properties.MaintenanceWindow, list.Value[1].Properties.MaintenanceWindow
	expectOpenings(t, must(window.Maintenance(everyThirdFriday)), "2027-01-01 00:00",
		"2122-12-31 18:30 to 2123-01-01 02:30", "2123-01-21 18:30 to 2123-01-22 02:30")
	expectOpenings(t, must(window.Maintenance(lastTuesday)), "2027-01-01 00:00",
		"2123-01-26 17:00 to 2123-01-27 05:00", "2123-02-23 17:00 to 2123-02-24 05:00")

	got := show(window.Opening(at("2027-01-01 00:00"), weekly(stageWindow("22:00", "6h", "", "Tuesday")), must(window.Maintenance(lastTuesday))))
	if want := "2123-01-26 22:00 to 2123-01-27 04:00"; got != want {
		t.Errorf("with a stage window: got %s, want %s", got, want)
	}
}
