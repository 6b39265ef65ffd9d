package fleet

import (
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// HealthRecord sums up an unbroken series of observations of one cluster. The zero value has none.
type HealthRecord struct {
	Series Series
	// unreadySince is kept here because each reboot during a repair resets the time of a node's Ready condition.
	unreadySince map[string]time.Time
}

// Add returns the record with one more observation. It also sets the Since of its unready nodes to when they were first seen unready.
func (r HealthRecord) Add(health *Health, c *Cluster, strategy *api.UpdateStrategy) HealthRecord {
	if health.Nodes != nil {
		before := r.unreadySince
		r.unreadySince = nil
		for _, nodes := range health.Nodes.Pools {
			r.carryOver(nodes.Unready, before, health.Time)
		}
		r.carryOver(health.Nodes.AutoProvisioned.Unready, before, health.Time)
	}
	r.Series = r.Series.Add(health.measurement(c, strategy))
	return r
}

func (r *HealthRecord) carryOver(nodes []UnreadyNode, before map[string]time.Time, now time.Time) {
	for i := range nodes {
		node := &nodes[i]
		if node.Since.After(now) { // its clock is ahead
			node.Since = now.Truncate(time.Second)
		}
		if since, known := before[node.Name]; known && since.Before(node.Since) {
			node.Since = since
		}
		if r.unreadySince == nil {
			r.unreadySince = map[string]time.Time{}
		}
		r.unreadySince[node.Name] = node.Since
	}
}

// measurement is the observation as a soak counts it. Only what the version may have broken is a bad result.
func (h *Health) measurement(c *Cluster, strategy *api.UpdateStrategy) Measurement {
	if trouble := h.Trouble(c, strategy, version.Version{}); trouble.Reason == api.ReasonUnhealthy {
		return Measurement{Time: h.Time, Outcome: Bad, Message: string(trouble.Message)}
	}
	if trouble := h.Trouble(c, strategy, c.Version()); !trouble.IsZero() {
		return Measurement{Time: h.Time, Outcome: Errored, Message: string(trouble.Message)}
	}
	measurement := Measurement{Time: h.Time, Outcome: Passed}
	if names, first := h.UnreadySince(c, strategy, h.Time); len(names) > 0 {
		measurement.InDoubtSince, measurement.Message = first, string(h.AwaitedRepair(c, strategy, h.Time).Message)
	}
	return measurement
}
