// Package membership is the planner's first step: it sorts a strategy's clusters into its stages and groups.
package membership

import (
	"k8s.io/apimachinery/pkg/util/intstr"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// Membership is a strategy's stages and groups as they are now, with their members. Clusters that are being deleted are left out.
type Membership struct {
	Stages []*Stage
	// Placed are the members that are in a stage, in the strategy's order. Unplaced are the others.
	Placed, Unplaced []*fleet.Member
}

// Stage is one stage with its members.
type Stage struct {
	Spec         *api.Stage
	SelectorHash string
	// Groups has one group without a name where the stage has none.
	Groups []*Group
	Size   int
}

// Group is one group with its members.
type Group struct {
	Spec    *api.Group
	Stage   *Stage
	Members []*fleet.Member
}

type place struct{ stage, group api.Name }

// Of sorts members by their placement.
func Of(strategy *api.UpdateStrategy, members []*fleet.Member) *Membership {
	m, groups := &Membership{Placed: make([]*fleet.Member, 0, len(members))}, map[place]*Group{}
	for i := range strategy.Spec.Stages {
		stage := newStage(strategy, &strategy.Spec.Stages[i])
		for _, group := range stage.Groups {
			groups[place{stage.Spec.Name, group.Spec.Name}] = group
		}
		m.Stages = append(m.Stages, stage)
	}
	for _, member := range members {
		switch group := groups[place{member.Placement.Stage, member.Placement.Group}]; {
		case member.Deleting:
		case group == nil:
			m.Unplaced = append(m.Unplaced, member)
		default:
			group.Members = append(group.Members, member)
			group.Stage.Size++
		}
	}
	for _, stage := range m.Stages {
		for _, group := range stage.Groups {
			m.Placed = append(m.Placed, group.Members...)
		}
	}
	return m
}

func newStage(strategy *api.UpdateStrategy, spec *api.Stage) *Stage {
	stage, groups := &Stage{Spec: spec, SelectorHash: fleet.SelectorHash(strategy, spec)}, spec.Groups
	if len(groups) == 0 {
		groups = []api.Group{{}}
	}
	for i := range groups {
		stage.Groups = append(stage.Groups, &Group{Spec: &groups[i], Stage: stage})
	}
	return stage
}

// Stage returns the stage of that name, or nil.
func (m *Membership) Stage(name api.Name) *Stage {
	for _, stage := range m.Stages {
		if stage.Spec.Name == name {
			return stage
		}
	}
	return nil
}

// Group returns a stage's group of that name, or nil.
func (m *Membership) Group(stage, name api.Name) *Group {
	if s := m.Stage(stage); s != nil {
		for _, group := range s.Groups {
			if group.Spec.Name == name {
				return group
			}
		}
	}
	return nil
}

// Concurrency is how many of the stage's clusters may be in a step at once.
func (s *Stage) Concurrency() int {
	return concurrency(s.Spec.MaxConcurrency, s.Size, api.DefaultStageConcurrency)
}

// Concurrency is how many of the group's clusters may be in a step at once.
func (g *Group) Concurrency() int {
	if g.Spec.Name == "" {
		return g.Stage.Concurrency()
	}
	return concurrency(g.Spec.MaxConcurrency, len(g.Members), api.DefaultGroupConcurrency)
}

// concurrency rounds a percentage down, to at least 1.
func concurrency(limit *intstr.IntOrString, size, fallback int) int {
	if limit == nil {
		return fallback
	}
	n, _ := intstr.GetScaledValueFromIntOrPercent(limit, size, false) // a malformed limit gives the least
	return max(n, 1)
}
