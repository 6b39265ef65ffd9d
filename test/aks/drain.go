package aks

import (
	"context"
	"slices"
	"time"
)

const drainPollPeriod = 200 * time.Millisecond

// drainPool takes the nodes one by one. It evicts nothing: it only waits for a node to have no pod that could not be evicted.
func (s *Simulator) drainPool(ctx context.Context, c *cluster, p *pool) *armError {
	var nodes []*node
	var settings poolSettings
	var faulty bool
	s.locked(func() {
		nodes, settings, faulty = slices.Clone(p.nodes), p.settings, s.hasFault(DrainFailure, c.target(p.name))
	})
	quarantines := settings.child("upgradeSettings").text("undrainableNodeBehavior") == "Cordon"
	switch {
	case faulty && !quarantines:
		return drainError(p, Obstacle{Pod: "shop/cart-0", Budgets: []string{"shop/cart"}})
	case faulty && len(nodes) > 0:
		s.locked(func() { p.quarantine(nodes[0]) })
		return nil
	case settings.spot():
		return nil // Its nodes get an eviction notice, and no drain.
	}
	obstacles := s.obstacles(ctx, c, p)
	for _, n := range nodes {
		var name string
		s.locked(func() { name, _ = nodeName(c, p, n) })
		if _, blocked := obstacles[name]; !blocked {
			continue
		}
		s.changeAndSync(c, func() { n.draining = true })
		obstacles = s.awaitDrain(ctx, c, p, name, settings)
		obstacle, blocked := obstacles[name]
		s.changeAndSync(c, func() {
			n.draining = false
			if blocked && quarantines {
				p.quarantine(n)
			}
		})
		if blocked && !quarantines {
			return drainError(p, obstacle)
		}
	}
	return nil
}

// awaitDrain returns the cluster's obstacles once a node has none, or the drain has timed out.
func (s *Simulator) awaitDrain(ctx context.Context, c *cluster, p *pool, node string, settings poolSettings) map[string]Obstacle {
	timeout, isSet := settings.child("upgradeSettings").number("drainTimeoutInMinutes")
	if !isSet {
		timeout = drainTimeoutMinutes
	}
	deadline := time.Now().Add(s.minutes(timeout))
	for {
		var timedOut bool
		s.locked(func() { timedOut = !time.Now().Before(deadline) && !s.hasFault(EndlessDrain, c.target(p.name)) })
		obstacles := s.obstacles(ctx, c, p)
		if _, blocked := obstacles[node]; !blocked || timedOut || !s.pause(ctx, drainPollPeriod) {
			return obstacles
		}
	}
}

// drainError says "Too Many Requests", as AKS's does, although nothing was throttled.
func drainError(p *pool, obstacle Obstacle) *armError {
	if len(obstacle.Budgets) > 1 {
		return badRequest("UpgradeFailed",
			"Draining a node of pool %s failed: pod %s cannot be evicted, because it has more than one PodDisruptionBudget: %v.", p.name, obstacle.Pod, obstacle.Budgets)
	}
	return badRequest("UpgradeFailed",
		"Draining a node of pool %s failed: an eviction was answered with Too Many Requests, because PodDisruptionBudget %s allows no disruption.", p.name, obstacle.Budgets[0])
}
