package fleet_test

import (
	"testing"
	"time"

	"github.com/capz-sluice/sluice/internal/model/fleet"
)

func TestTheUseOfARemovedAPIEndsWhenItsCountStopsRising(t *testing.T) {
	type reading struct {
		hour   int
		server int64
		count  float64
		failed bool
	}
	for name, test := range map[string]struct {
		readings []reading
		disused  bool
	}{
		"first seen":                          {[]reading{{0, 1, 5, false}}, false},
		"unchanged for less than the memory":  {[]reading{{0, 1, 5, false}, {11, 1, 5, false}}, false},
		"unchanged for the memory":            {[]reading{{0, 1, 5, false}, {6, 1, 5, false}, {12, 1, 5, false}}, true},
		"used again":                          {[]reading{{0, 1, 5, false}, {6, 1, 6, false}, {12, 1, 6, false}}, false},
		"two servers that answer by turns":    {[]reading{{0, 1, 5, false}, {0, 2, 9, false}, {6, 1, 5, false}, {12, 2, 9, false}}, true},
		"a server that was never seen before": {[]reading{{0, 1, 5, false}, {12, 2, 1, false}}, false},
		"a read that fails in between":        {[]reading{{0, 1, 5, false}, {6, 0, 0, true}, {12, 1, 5, false}}, true},
	} {
		var last *fleet.Preflight
		for _, r := range test.readings {
			next := &fleet.Preflight{Time: time.Unix(0, 0).Add(time.Duration(r.hour) * time.Hour)}
			if r.failed {
				next.DeprecatedAPIs.Error = "no route"
			} else {
				next.DeprecatedAPIs.Value = []fleet.DeprecatedAPI{{Name: "batch/v1beta1 cronjobs", Requests: map[int64]float64{r.server: r.count}}}
			}
			next.DateDeprecatedAPIs(last, fleet.DefaultDeprecatedAPIMemory)
			last = next
		}
		if got := last.DeprecatedAPIs.Value[0].Disused; got != test.disused {
			t.Errorf("%s: disused is %t", name, got)
		}
	}
}
