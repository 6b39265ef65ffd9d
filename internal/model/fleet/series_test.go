package fleet_test

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

func TestSeriesCountsBadResultsAndErrorsApart(t *testing.T) {
	check := &api.Check{FailureLimit: 2, ErrorLimit: new(int32(3))}
	var series fleet.Series
	for i, step := range []struct {
		outcome      fleet.Outcome
		message      string
		news, failed bool
	}{
		{fleet.Passed, "", true, false},
		{fleet.Passed, "", false, false},
		{fleet.Errored, "no answer", true, false},
		{fleet.Errored, "no answer", false, false},
		{fleet.Errored, "no data", true, false},
		{fleet.Errored, "no data", true, true},
		{fleet.Bad, "0.6", true, false},
		{fleet.Bad, "0.7", false, false},
		{fleet.Bad, "0.8", true, true},
		{fleet.Passed, "", true, true},
	} {
		before := series
		series = series.Add(fleet.Measurement{Outcome: step.outcome, Message: step.message})
		if news, failed := series.IsNews(before, check), series.Failed(check); news != step.news || failed != step.failed {
			t.Errorf("measurement %d: news %t and failed %t, want %t and %t", i+1, news, failed, step.news, step.failed)
		}
	}
}

func TestASeriesCountsOnlyTheTimeBetweenGoodMeasurements(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		passed := rapid.SliceOfN(rapid.Bool(), 1, 200).Draw(t, "passed")
		from := rapid.IntRange(0, len(passed)-1).Draw(t, "from")
		minute := func(i int) time.Time { return noon.Add(time.Duration(i) * time.Minute) }
		var series fleet.Series
		var all, late time.Duration
		for i, pass := range passed {
			series = series.Add(fleet.Measurement{Time: minute(i), Outcome: map[bool]fleet.Outcome{true: fleet.Passed, false: fleet.Errored}[pass]})
			if i > 0 && pass && passed[i-1] {
				if all += time.Minute; i > from {
					late += time.Minute
				}
			}
		}
		if got := series.PassedBetween(noon, minute(len(passed))); got != all {
			t.Errorf("in all: got %s, want %s", got, all)
		}
		if got := series.PassedBetween(minute(from), minute(len(passed))); got > late {
			t.Errorf("from minute %d: got %s, which is more than %s", from, got, late)
		}
	})
}
