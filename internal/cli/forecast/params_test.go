package forecast

import (
	"slices"
	"strings"
	"testing"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
)

func TestAGateThatNeedsAParamDoesNotEndTheForecast(t *testing.T) {
	gate := api.Gate{Name: "ticket", Check: &api.Check{HTTP: &api.HTTPCheck{URL: "http://x/$(params.ticket)"}}}
	b := newBuilder(api.UpdateStrategySpec{VersionSource: api.VersionSourceUpdateRun, Stages: []api.Stage{{Name: "dev", Gates: api.Gates{BeforeGates: []api.Gate{gate}}}}})
	b.add("dev", "v1.34.6")
	forecast := Of(b.ask(api.UpgradeFull))
	if forecast.Finish.IsZero() || !slices.ContainsFunc(forecast.Assumptions, func(text string) bool { return strings.HasSuffix(text, ": ticket") }) {
		t.Errorf("the forecast is %+v", forecast)
	}
}
