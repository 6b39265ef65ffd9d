package plan

import (
	"k8s.io/apimachinery/pkg/api/meta"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// slots counts what is in flight against the limits that span stages. Every permit counts, whoever made it.
type slots struct {
	rules  []api.Spread
	spread map[spreadValue]int
	// clusters are all that are in flight, in this strategy or another.
	clusters []*fleet.Cluster
	// alone is the management cluster, while it is in flight.
	alone *fleet.Member
	// taken are the members that this plan has given a slot.
	taken map[*fleet.Member]bool
}

type spreadValue struct{ label, value string }

func (p *planner) countSlots() *slots {
	s := &slots{rules: p.Strategy.Spec.Spread, spread: map[spreadValue]int{}, taken: map[*fleet.Member]bool{}}
	count := func(g *group, member *fleet.Member) {
		latest := member.Permits.Latest()
		switch {
		case latest == nil || latest.Status.Phase == api.PermitSucceeded:
		case member.Slot(p.now) != nil:
			s.occupy(g, member, latest.Spec.Alone)
			p.keepOriginalSlot(latest, g)
			if latest.Status.Phase == api.PermitExpired {
				p.wakeAt(latest.Status.CompletionTime.Add(api.ExpiryGrace))
			}
		case isBroken(member):
			s.countSpread(member)
		}
	}
	p.eachPlaced(count)
	for _, member := range p.census.unplaced {
		count(nil, member)
	}
	for _, member := range p.Elsewhere {
		count(nil, member)
	}
	return s
}

// keepOriginalSlot counts a step where it began too, so that relabelling its cluster frees nothing.
func (p *planner) keepOriginalSlot(permit *api.ClusterUpdate, now *group) {
	began := p.census.group(permit.Spec.StageName, permit.Spec.GroupName)
	if began == nil || began == now || permit.Labels[api.StrategyLabel] != p.StrategyName {
		return
	}
	began.inFlight++
	if now == nil || now.stage != began.stage {
		began.stage.inFlight++
	}
}

// isBroken reports whether a failed step still keeps its spread slot.
func isBroken(member *fleet.Member) bool {
	failure := member.Permits.Failure()
	return failure != nil && !meta.IsStatusConditionTrue(failure.Status.Conditions, api.HealedCondition)
}

func (s *slots) occupy(g *group, member *fleet.Member, alone bool) {
	if g != nil {
		g.inFlight++
		g.stage.inFlight++
	}
	s.clusters = append(s.clusters, member.Cluster)
	s.countSpread(member)
	if alone {
		s.alone = member
	}
}

func (s *slots) take(g *group, member *fleet.Member) {
	s.taken[member] = true
	if isBroken(member) {
		s.addSpread(member, -1) // it keeps the one it has
	}
	s.occupy(g, member, member.IsManagementCluster())
}

func (s *slots) countSpread(member *fleet.Member) { s.addSpread(member, 1) }

func (s *slots) addSpread(member *fleet.Member, n int) {
	for _, rule := range s.rules {
		if value, ok := member.Labels[rule.Label]; ok {
			s.spread[spreadValue{rule.Label, value}] += n
		}
	}
}

func (g *group) hasRoom() bool {
	return g.inFlight < g.concurrency() && g.stage.inFlight < g.stage.concurrency()
}

// obstacle says why the member cannot have a slot although its group and stage have room.
func (s *slots) obstacle(member *fleet.Member) api.Cause {
	switch {
	case s.taken[member]:
		return api.Causef(api.ReasonBusy, "A run of higher rank goes first")
	case s.alone != nil:
		return api.Causef(api.ReasonManagementCluster, "Nothing starts while the management cluster %s is upgraded", s.alone.Key)
	case member.IsManagementCluster() && len(s.clusters) > 0:
		return api.Causef(api.ReasonManagementCluster, "The management cluster goes when nothing else is in flight")
	case isBroken(member):
		return api.Cause{}
	}
	for _, rule := range s.rules {
		if value, ok := member.Labels[rule.Label]; ok && s.spread[spreadValue{rule.Label, value}] >= int(rule.MaxConcurrency) {
			return api.Causef(api.ReasonWaitingForSpread, "At most %d of the clusters labelled %s=%s may be upgrading or broken at a time", rule.MaxConcurrency, rule.Label, value)
		}
	}
	return api.Cause{}
}
