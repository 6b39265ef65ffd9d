package simulation

import (
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

const nodesInPool = 10

// detours are what a person has done to a cluster beside its topology. Each is zero, or the time since when it has been so.
type detours struct {
	// portalPool is a pool made in Azure, at portalVersion, and deferred an annotation that keeps CAPI from the pools.
	portalPool, deferred time.Time
	portalVersion        version.Version
	accepted             bool
	// acceptanceChanged is when the portal's pool was last accepted, or that was taken back.
	acceptanceChanged time.Time
}

// runWeather is the ordinary week, which goes on when the storm is over: ASO's resyncs, and single nodes that fail and are repaired.
func (w *world) runWeather() {
	for _, c := range w.clusters {
		for i, p := range c.parts {
			switch {
			case p.resyncing && !w.now.Before(p.resyncEnd):
				p.resyncing = false
			case p.settled() && w.chance(200):
				p.resyncing, p.resyncEnd = true, w.now.Add(2*time.Minute)
			case !p.nodeDown.IsZero() && !w.now.Before(p.nodeRepaired):
				p.nodeDown = time.Time{}
			case i > 0 && p.nodeDown.IsZero() && w.chance(400):
				p.nodeDown, p.nodeRepaired = w.now, w.now.Add(6*time.Minute+w.upTo(10*time.Minute))
				w.logf("a node of %s/%s is down", c.identity.Key.Name, p.name)
			default:
				continue
			}
			c.publish(w.now)
		}
	}
}

// takeDetour makes or undoes one detour.
func (w *world) takeDetour(c *cluster) {
	toggle := func(since *time.Time) {
		if since.IsZero() {
			*since = w.now
		} else {
			*since = time.Time{}
		}
	}
	switch w.random.IntN(3) {
	case 0:
		toggle(&c.portalPool)
		c.portalVersion = c.parts[0].actual
	case 1:
		toggle(&c.deferred)
	default:
		c.accepted, c.acceptanceChanged = !c.accepted, w.now
	}
	w.logf("%s has a portal pool: %t, accepted: %t; deferred: %t", c.identity.Key.Name, !c.portalPool.IsZero(), c.accepted, !c.deferred.IsZero())
	c.publish(w.now)
}

// endDetours does what the findings advise.
func (w *world) endDetours(c *cluster) {
	if c.deferred.IsZero() && (c.portalPool.IsZero() || c.accepted) {
		return
	}
	c.deferred = time.Time{}
	if w.chance(2) {
		c.accepted, c.acceptanceChanged = true, w.now
	} else {
		c.portalPool = time.Time{}
	}
	c.publish(w.now)
}

func (d *detours) describe(view *fleet.Cluster) {
	if d.accepted {
		view.Accepted = fleet.Accepted{fleet.UnmanagedPool}
	}
	if !d.deferred.IsZero() {
		view.Holds = []fleet.Finding{{Name: fleet.PoolUpgradeDeferred, Verdict: fleet.Refused, Message: "A pool is deferred"}}
	}
}

// hasHadPortalPool reports whether a pool outside the topology has stood, not accepted, for some time.
func (w *world) hasHadPortalPool(c *cluster, long time.Duration) bool {
	return !c.portalPool.IsZero() && !c.accepted && w.now.Sub(c.portalPool) > long && w.now.Sub(c.acceptanceChanged) > long
}

// checkDetours judges the start of a step. A permit may rest on a look that is two minutes old, and then wait to start.
func (w *world) checkDetours(c *cluster) {
	if w.hasHadPortalPool(c, 2*time.Minute+api.StartWithin+maxLag) {
		w.breachf("cannot finish: %s starts beside a pool that nothing upgrades", c.identity.Key.Name)
	}
	if !c.deferred.IsZero() && w.now.Sub(c.deferred) > 2*maxLag {
		w.breachf("cannot finish: %s starts with a deferred pool", c.identity.Key.Name)
	}
}
