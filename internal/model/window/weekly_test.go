package window_test

import (
	"testing"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/window"
)

func stageWindow(start string, duration api.Duration, zone string, days ...api.Weekday) api.Window {
	return api.Window{Schedule: api.Schedule{Days: days, Start: start, TimeZone: zone}, Duration: duration}
}

func leaving(minimum api.Duration, w api.Window) api.Window {
	w.MinimumRemaining = minimum
	return w
}

func TestWeekly(t *testing.T) {
	const amsterdam = "Europe/Amsterdam"
	for name, test := range map[string]struct {
		windows []api.Window
		from    string
		want    []string
	}{
		"local days, past midnight": {
			[]api.Window{stageWindow("22:00", "6h", amsterdam, "Tuesday", "Thursday")}, "2027-01-01 12:00",
			[]string{"2027-01-05 21:00 to 2027-01-06 03:00", "2027-01-07 21:00 to 2027-01-08 03:00", "2027-01-12 21:00 to 2027-01-13 03:00"},
		},
		"begun already": {
			[]api.Window{stageWindow("22:00", "6h", "", "Tuesday")}, "2027-01-06 03:59", []string{"2027-01-06 03:59 to 2027-01-06 04:00"},
		},
		"an offset that changes the day": {
			[]api.Window{stageWindow("01:00", "1h", "+05:30", "Monday")}, "2027-01-01 00:00", []string{"2027-01-03 19:30 to 2027-01-03 20:30"},
		},
		"into summer time": {
			[]api.Window{stageWindow("22:00", "6h", amsterdam)}, "2027-03-27 12:00",
			[]string{"2027-03-27 21:00 to 2027-03-28 03:00", "2027-03-28 20:00 to 2027-03-29 02:00"},
		},
		"a start that the clocks skip": {
			[]api.Window{stageWindow("02:30", "1h", amsterdam)}, "2027-03-27 12:00",
			[]string{"2027-03-28 01:30 to 2027-03-28 02:30", "2027-03-29 00:30 to 2027-03-29 01:30"},
		},
		"a start that the clocks skip, west of Greenwich": {
			[]api.Window{stageWindow("02:30", "1h", "America/New_York")}, "2027-03-13 12:00", []string{"2027-03-14 07:30 to 2027-03-14 08:30"},
		},
		"a start that occurs twice opens once": {
			[]api.Window{stageWindow("02:30", "20m", amsterdam)}, "2027-10-30 12:00",
			[]string{"2027-10-31 00:30 to 2027-10-31 00:50", "2027-11-01 01:30 to 2027-11-01 01:50"},
		},
		"a day of 25 hours leaves a gap": {
			[]api.Window{stageWindow("00:00", "1d", amsterdam)}, "2027-06-01 00:00",
			[]string{"2027-06-01 00:00 to 2027-10-31 22:00", "2027-10-31 23:00 to 2028-10-29 22:00"},
		},
		"adjacent days merge": {
			[]api.Window{stageWindow("00:00", "1d", "", "Saturday", "Sunday")}, "2027-01-01 00:00", []string{"2027-01-02 00:00 to 2027-01-04 00:00"},
		},
		"overlapping windows in two zones merge": {
			[]api.Window{stageWindow("10:00", "2h", "-02:00", "Monday"), stageWindow("10:00", "3h", "", "Monday")}, "2027-01-01 00:00",
			[]string{"2027-01-04 10:00 to 2027-01-04 14:00"},
		},
		"minimumRemaining": {
			[]api.Window{leaving("2h", stageWindow("22:00", "6h", "", "Tuesday"))}, "2027-01-06 01:00",
			[]string{"2027-01-06 01:00 to 2027-01-06 02:00", "2027-01-12 22:00 to 2027-01-13 02:00"},
		},
		"minimumRemaining counts to the end of the merged window": {
			[]api.Window{leaving("3h", stageWindow("00:00", "1d", "", "Saturday", "Sunday"))}, "2027-01-01 00:00",
			[]string{"2027-01-02 00:00 to 2027-01-03 21:00"},
		},
		"each window keeps its own minimumRemaining": {
			[]api.Window{leaving("3h", stageWindow("00:00", "4h", "", "Monday")), stageWindow("04:00", "1h", "", "Monday")}, "2027-01-01 00:00",
			[]string{"2027-01-04 00:00 to 2027-01-04 02:00", "2027-01-04 04:00 to 2027-01-04 05:00"},
		},
		"always open": {
			[]api.Window{leaving("2h", stageWindow("09:00", "7d", "", "Monday"))}, "2027-01-01 00:00", []string{"2027-01-01 00:00 on"},
		},
	} {
		t.Run(name, func(t *testing.T) { expectOpenings(t, weekly(test.windows...), test.from, test.want...) })
	}
}

func TestWeeklyWithoutWindowsIsNil(t *testing.T) {
	if schedule, err := window.Weekly(nil); schedule != nil || err != nil {
		t.Errorf("got %v and %v, want nil and no error", schedule, err)
	}
}

func TestWeeklyRefuses(t *testing.T) {
	for want, w := range map[string]api.Window{
		`timeZone "Europe/Amsterdm"`:       stageWindow("22:00", "6h", "Europe/Amsterdm"),
		`timeZone "Local"`:                 stageWindow("22:00", "6h", "Local"),
		`timeZone "+15:00"`:                stageWindow("22:00", "6h", "+15:00"),
		`timeZone "05:30"`:                 stageWindow("22:00", "6h", "05:30"),
		`timeZone "+"`:                     stageWindow("22:00", "6h", "+"),
		`start "24:00"`:                    stageWindow("24:00", "6h", ""),
		`start "9:00"`:                     stageWindow("9:00", "6h", ""),
		`"Tue" is not a day`:               stageWindow("22:00", "6h", "", "Tue"),
		`duration "" is not`:               stageWindow("22:00", "", ""),
		"0s is not between 1m and 7d":      stageWindow("22:00", "0s", ""),
		"7d1s is not between 1m and 7d":    stageWindow("22:00", "7d1s", ""),
		`minimumRemaining "soon"`:          leaving("soon", stageWindow("22:00", "6h", "")),
		"minimumRemaining 6h leaves no ti": leaving("6h", stageWindow("22:00", "6h", "")),
	} {
		_, err := window.Weekly([]api.Window{stageWindow("00:00", "1h", ""), w})
		expectError(t, err, want)
	}
}

func TestNextStart(t *testing.T) {
	tuesday := api.Schedule{Days: []api.Weekday{"Tuesday"}, Start: "09:00", TimeZone: "Europe/Amsterdam"}
	for after, want := range map[string]string{
		"2027-01-05 07:59": "2027-01-05 08:00",
		"2027-01-05 08:00": "2027-01-05 08:00",
		"2027-01-05 08:01": "2027-01-12 08:00",
		"2027-03-24 00:00": "2027-03-30 07:00",
	} {
		if got, err := window.NextStart(tuesday, at(after)); err != nil || !got.Equal(at(want)) {
			t.Errorf("after %s: got %s and %v, want %s", after, got, err, want)
		}
	}
	_, err := window.NextStart(api.Schedule{Start: "09:00", TimeZone: "Mars/Olympus"}, at("2027-01-01 00:00"))
	expectError(t, err, "Mars/Olympus")
}
