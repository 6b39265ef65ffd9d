// Package monitor turns repeated observations of clusters into the series that soaks count.
package monitor

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/time/rate"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/observe/probe"
)

// An observation waits about half a second for Azure and the cluster, so these workers see 3,000 clusters every 30 seconds.
// More would have more lists of nodes in memory at once.
var poolOptions = probe.Options{Workers: 64, PerSecond: 200, Keep: true}

// warnEvery is how often the log says that observations are late.
const warnEvery = 10 * time.Minute

// HealthReader observes a cluster once. It reports what it could not read instead of failing.
type HealthReader interface {
	Health(context.Context, *fleet.Cluster) *fleet.Health
}

// HealthResult is a cluster's latest observation, and the record of those before it.
type HealthResult struct {
	Health *fleet.Health
	Record fleet.HealthRecord
	// verdict is a hash of what decisions depend on. A change of it wakes the owners.
	verdict string
	// every is the interval at which it was wanted.
	every time.Duration
}

// Health is the pool that observes the health of clusters. Its owners are strategies and permits.
type Health struct {
	*probe.Pool[fleet.Key, fleet.Key, HealthResult]
	reader   HealthReader
	interval time.Duration
	warning  rate.Sometimes
}

// NewHealth returns a pool that reads nothing until it is started. The interval is the manager's --probe-interval.
func NewHealth(reader HealthReader, interval time.Duration, report func(cluster fleet.Key, wake []fleet.Key)) *Health {
	return &Health{
		Pool:   probe.NewPool[fleet.Key, fleet.Key, HealthResult](poolOptions, report),
		reader: reader, interval: interval, warning: rate.Sometimes{Interval: warnEvery},
	}
}

// Job returns the job that serves a request.
func (h *Health) Job(request fleet.ObservationRequest, every time.Duration) probe.Job[fleet.Key, HealthResult] {
	return probe.Job[fleet.Key, HealthResult]{
		Key: request.Cluster.Key, Every: every, After: request.After, Hurry: true,
		Read: func(ctx context.Context, last HealthResult, continued bool) (HealthResult, bool) {
			result := HealthResult{Health: h.reader.Health(ctx, request.Cluster), every: every}
			var before fleet.HealthRecord
			if continued || h.isHandedOver(last, result.Health.Time) {
				before = last.Record
			}
			result.Record = before.Add(result.Health, request.Cluster, request.Strategy)
			expectedGap := max(every, last.every)
			result.Record.Series = DiscountGap(before.Series, result.Record.Series, expectedGap)
			if continued {
				h.warnIfLate(ctx, result.Health.Time.Sub(last.Health.Time), expectedGap)
			}
			outcome := result.Record.Series.Last.Outcome
			result.verdict = fleet.Hash(fmt.Sprint(result.Health.Azure, result.Health.Nodes, outcome, result.Record.Series.MissedOne()))
			// Each bad observation counts toward a limit.
			return result, result.verdict != last.verdict || outcome == fleet.Bad
		},
	}
}

// isHandedOver is true in the short gap between the end of a step and its stage's soak, which must not restart the series.
func (h *Health) isHandedOver(last HealthResult, now time.Time) bool {
	return last.Record.Series.Passing() && now.Sub(last.Health.Time) <= 2*h.interval
}

func (h *Health) warnIfLate(ctx context.Context, gap, expected time.Duration) {
	if gap > 2*expected {
		h.warning.Do(func() {
			log.FromContext(ctx).Info("Clusters are observed less often than --probe-interval asks. "+whyLate, "gap", gap.Round(time.Second))
		})
	}
}
