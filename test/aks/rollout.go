package aks

import (
	"context"
	"fmt"
	"time"
)

// From this minor on, a pool that lacks the quota for its surge tries one node.
const smallSurgeMinor = 35

// drainsFor reports whether the pool's nodes must be drained to get a version and an image.
func (p *pool) drainsFor(target version, image string) bool {
	exists, differs := p.version != (version{}), p.version != target || p.image != image
	return exists && differs
}

// surges lists how many extra nodes an upgrade tries for, in order.
func (p *pool) surges() []int {
	surges := []int{p.settings.maxSurge(p.count)}
	if surges[0] > 1 && p.shown.minor >= smallSurgeMinor {
		surges = append(surges, 1)
	}
	if p.settings.maxUnavailable(p.count) > 0 {
		surges = append(surges, 0)
	}
	return surges
}

// startRollout begins to bring a pool's nodes to its desired state.
func (s *Simulator) startRollout(c *cluster, p *pool, event Event, state string, status int) reply {
	p.state = state
	drains, surges := p.drainsFor(p.shown, p.shownImage), []int{0}
	if drains {
		surges = p.surges()
	}
	if drains && event.Operation != Rollback {
		p.previous = &usedVersion{p.version, p.image, time.Now().UTC()}
	}
	// An upgrade that begins under the override stays forced.
	forced := c.forced()
	added := max(0, p.count-len(p.nodes))
	var noQuota *armError
	for _, surge := range surges {
		if noQuota = s.reserve(c, p, added+surge); noQuota == nil {
			break
		}
	}
	needsNode := added+surges[len(surges)-1] > 0
	started := s.begin(c, event, &p.state, func(ctx context.Context) *armError {
		defer s.locked(func() { p.reserved = 0 })
		if failure := s.spendTime(ctx, c.target(p.name)); failure != nil {
			return failure
		}
		s.locked(func() {
			if size := p.settings.sizeOf(0); needsNode && s.hasFault(NoQuota, c.target(p.name)) {
				noQuota = quotaError(c, fmt.Sprintf("no %s is left under %s", size.name, size.family))
			}
		})
		if noQuota != nil {
			return noQuota
		}
		return s.rollOut(ctx, c, p, drains, forced)
	})
	return reply{status: status, body: s.renderPool(c, p), operation: started}
}

func (s *Simulator) rollOut(ctx context.Context, c *cluster, p *pool, drains, forced bool) *armError {
	target := c.target(p.name)
	var stallsMidway bool
	if s.locked(func() { stallsMidway = drains && len(p.nodes) > 0 && s.hasFault(MidStall, target) }); stallsMidway {
		s.changeAndSync(c, func() { p.nodes[0].version, p.nodes[0].image = p.shown, p.shownImage })
		if !s.waitOut(ctx, MidStall, target) {
			return canceled()
		}
	}
	if drains && !forced {
		if failure := s.drainPool(ctx, c, p); failure != nil {
			return failure
		}
	}
	s.locked(func() {
		p.replaceNodes(drains && s.hasFault(NotReadyAfterUpgrade, target))
		p.reserved = 0
	})
	// CAPZ does not watch nodes, so they must be right before the operation ends.
	if err := s.syncWorkload(ctx, c); err != nil {
		return internalError(err)
	}
	if !s.waitOut(ctx, LateStall, target) {
		return canceled()
	}
	return nil
}
