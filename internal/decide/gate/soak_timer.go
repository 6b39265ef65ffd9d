package gate

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// soakCheckpoint is how often a soak stores the time it has counted.
const soakCheckpoint = time.Hour

// soakTimer reads a soak's series. Their measurements are in memory only, so the gate's status keeps what the slowest had at the last checkpoint.
type soakTimer struct {
	*api.GateProgress
	length time.Duration
}

// soakOrigin is a time from which a series may be counted, and what it had by then.
type soakOrigin struct {
	time   time.Time
	credit time.Duration
}

// origins are the gate's start, which loses nothing to other clusters' pauses, and the checkpoint, which loses little to a restart.
// The better of the two counts.
func (t soakTimer) origins(c *soakSeries) [2]soakOrigin {
	// The start was rounded down when it was stored.
	start, checkpoint := soakOrigin{time: t.StartTime.Add(time.Second)}, soakOrigin{time: c.LastPass, credit: t.Soaked.Or(0)}
	if t.SoakingSince != nil {
		checkpoint.time = t.SoakingSince.Time
	}
	return [2]soakOrigin{start, checkpoint}
}

func (t soakTimer) soaked(c *soakSeries, until time.Time) (best time.Duration) {
	for _, origin := range t.origins(c) {
		best = max(best, origin.credit+c.PassedBetween(origin.time, until))
	}
	return best
}

// finished lets a series that has had its time keep it through an error: among thousands, one is always missing a measurement.
func (t soakTimer) finished(c soakSeries) bool {
	isAgainst := c.Last.Outcome == fleet.Bad || c.Last.Outcome == fleet.Pending
	return !c.LastPass.IsZero() && !isAgainst && t.soaked(&c, c.ProvenUntil) >= t.length
}

// run starts the timer, or stores a checkpoint if one is due.
func (t soakTimer) run(series []soakSeries, now time.Time) {
	if t.SoakingSince == nil {
		t.SoakingSince = roundUp(now)
		return
	}
	proven := fleet.Stamp(now)
	for i := range series {
		if series[i].ProvenUntil.Before(proven.Time) {
			proven = fleet.Stamp(series[i].ProvenUntil)
		}
	}
	if proven.Sub(t.SoakingSince.Time) < soakCheckpoint {
		return
	}
	least := t.length
	for i := range series {
		least = min(least, t.soaked(&series[i], proven.Time))
	}
	t.Soaked, t.SoakingSince = api.DurationOf(least), proven
}

// stop stores what has been counted, when time counts for no cluster.
func (t soakTimer) stop(series []soakSeries) {
	if t.SoakingSince != nil && len(series) > 0 {
		least := t.length
		for i := range series {
			least = min(least, t.soaked(&series[i], series[i].ProvenUntil))
		}
		t.Soaked = api.DurationOf(least)
	}
	t.SoakingSince = nil
}

// expectedEnd is when the slowest series will have had its time. It is nil while one of them does not run.
func (t soakTimer) expectedEnd(series []soakSeries) *metav1.Time {
	if t.SoakingSince == nil {
		return nil
	}
	var last time.Time
	for i := range series {
		if !series[i].isRunning() {
			return nil
		}
		if end := t.endOf(&series[i]); end.After(last) {
			last = end
		}
	}
	return roundUp(last)
}

func (t soakTimer) endOf(c *soakSeries) (first time.Time) {
	for _, origin := range t.origins(c) {
		left := t.length - origin.credit - c.PassedBetween(origin.time, c.LastPass)
		end := c.LastPass.Add(left)
		if c.LastPass.Before(origin.time) {
			end = origin.time.Add(left)
		}
		if first.IsZero() || end.Before(first) {
			first = end
		}
	}
	return first
}

// nextMeasurement is when fresh measurements are needed: to begin, for a checkpoint, or to end.
func (t soakTimer) nextMeasurement() time.Time {
	if t.SoakingSince == nil {
		return t.StartTime.Time
	}
	checkpoint := t.SoakingSince.Add(soakCheckpoint)
	if t.OpenTime != nil && t.OpenTime.Time.Before(checkpoint) {
		return t.OpenTime.Time
	}
	return checkpoint
}

func roundUp(t time.Time) *metav1.Time { return fleet.Stamp(t.Add(time.Second - 1)) }
