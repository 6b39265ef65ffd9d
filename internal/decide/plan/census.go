package plan

import (
	"k8s.io/apimachinery/pkg/util/intstr"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// census is the strategy's stages and groups as they are now, with their members.
type census struct {
	stages map[api.Name]*stage
	// unplaced are the members that are in no stage.
	unplaced []*fleet.Member
	placed   int
}

type stage struct {
	spec *api.Stage
	hash string
	// groups has one unnamed group where the stage has none.
	groups []*group
	size   int
	// inFlight counts the slots in use, by any run or person.
	inFlight int
}

type group struct {
	spec     *api.Group
	stage    *stage
	members  []*fleet.Member
	inFlight int
}

func takeCensus(strategy *api.UpdateStrategy, members []*fleet.Member) *census {
	type place struct{ stage, group api.Name }
	c := &census{stages: map[api.Name]*stage{}}
	groups := map[place]*group{}
	for i := range strategy.Spec.Stages {
		s := &stage{spec: &strategy.Spec.Stages[i], hash: fleet.SelectorHash(strategy, &strategy.Spec.Stages[i])}
		specs := s.spec.Groups
		if len(specs) == 0 {
			specs = []api.Group{{}}
		}
		for j := range specs {
			s.groups = append(s.groups, &group{spec: &specs[j], stage: s})
			groups[place{s.spec.Name, specs[j].Name}] = s.groups[j]
		}
		c.stages[s.spec.Name] = s
	}
	var last place
	var g *group
	for _, member := range members {
		if here := (place{member.Placement.Stage, member.Placement.Group}); here != last {
			last, g = here, groups[here] // neighbours mostly share a group
		}
		switch {
		case member.Deleting:
		case g == nil:
			c.unplaced = append(c.unplaced, member)
		default:
			g.members = append(g.members, member)
			g.stage.size++
			c.placed++
		}
	}
	return c
}

// group returns nil if the strategy has no such group.
func (c *census) group(stage, name api.Name) *group {
	if s := c.stages[stage]; s != nil {
		for _, g := range s.groups {
			if g.spec.Name == name {
				return g
			}
		}
	}
	return nil
}

// eachPlaced visits the members that are in a stage, in the strategy's order.
func (p *planner) eachPlaced(visit func(*group, *fleet.Member)) {
	for i := range p.Strategy.Spec.Stages {
		for _, g := range p.census.stages[p.Strategy.Spec.Stages[i].Name].groups {
			for _, member := range g.members {
				visit(g, member)
			}
		}
	}
}

func (s *stage) memberHash() string {
	uids := make([]string, 0, s.size)
	for _, g := range s.groups {
		for _, member := range g.members {
			uids = append(uids, string(member.UID))
		}
	}
	return fleet.Hash(uids...)
}

func (s *stage) concurrency() int {
	return concurrency(s.spec.MaxConcurrency, s.size, api.DefaultStageConcurrency)
}

func (g *group) concurrency() int {
	if g.spec.Name == "" {
		return g.stage.concurrency()
	}
	return concurrency(g.spec.MaxConcurrency, len(g.members), api.DefaultGroupConcurrency)
}

// concurrency rounds a percentage down, to at least 1.
func concurrency(limit *intstr.IntOrString, size, fallback int) int {
	if limit == nil {
		return fallback
	}
	n, _ := intstr.GetScaledValueFromIntOrPercent(limit, size, false) // a malformed limit gives the least
	return max(n, 1)
}

// allowedFailures rounds a percentage up.
func allowedFailures(limit *intstr.IntOrString, size int) int {
	n, _ := intstr.GetScaledValueFromIntOrPercent(limit, size, true) // a malformed limit allows none
	return n
}
