package view

import (
	"slices"
	"strings"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/remedy"
)

// Overview has every strategy and run at a glance.
type Overview struct {
	Strategies []Strategy `json:"strategies"`
	Runs       []Summary  `json:"runs"`
	// Clusters stand in for the runs, for a person who may not read those.
	Clusters []Member `json:"clusters,omitempty"`
	Unread   []string `json:"unread,omitempty"`
}

// Strategy is a strategy at a glance.
type Strategy struct {
	Name          string            `json:"name"`
	VersionSource api.VersionSource `json:"versionSource"`
	Clusters      int32             `json:"clusters"`
	api.Cause
	Stages []api.StageProof `json:"stages,omitempty"`
}

// Member is a cluster at a glance.
type Member struct {
	Cluster
	Strategy     string          `json:"strategy"`
	Stage        api.Name        `json:"stage,omitempty"`
	ClusterClass api.MemberClass `json:"clusterClass,omitzero"`
	// Runs are the unfinished ones that have a place for it.
	Runs []string `json:"runs,omitempty"`
}

// Overview reads the status of every strategy and run.
func (s *State) Overview() *Overview {
	overview := &Overview{Strategies: []Strategy{}, Runs: s.Summaries(), Unread: s.Unread()}
	for i := range s.strategies.Items {
		overview.Strategies = append(overview.Strategies, summarizeStrategy(&s.strategies.Items[i]))
	}
	if !s.SeesRuns() {
		overview.Clusters = []Member{}
		for i := range s.members.Items {
			overview.Clusters = append(overview.Clusters, s.summarizeMember(&s.members.Items[i]))
		}
	}
	return overview
}

func (s *State) summarizeMember(member *api.UpdateMember) Member {
	summary := Member{Cluster: s.Describe(member), Strategy: strings.Join(member.Status.Strategies, ", "), Stage: member.Status.StageName, ClusterClass: member.Status.ClusterClass}
	for _, entry := range member.Status.Runs {
		summary.Runs = append(summary.Runs, entry.Name)
	}
	return summary
}

// StrategyNames returns the strategies that the members name, for a person who may not read the strategies themselves.
func (s *State) StrategyNames() []string {
	var names []string
	for i := range s.members.Items {
		names = append(names, s.members.Items[i].Status.Strategies...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func summarizeStrategy(strategy *api.UpdateStrategy) Strategy {
	status := &strategy.Status
	summary := Strategy{Name: strategy.Name, VersionSource: strategy.Spec.VersionSource, Clusters: status.Clusters, Cause: api.Summary(status.Conditions), Stages: status.Stages}
	switch summary.Reason {
	case "":
		summary.Cause = api.Causef(api.ReasonPlanning, "Sluice has not looked at the strategy yet").Advise("If that lasts", remedy.Doctor())
	case api.ReasonSuspended:
		summary.Cause = summary.WithRemedies(remedy.ResumeStrategy(strategy.Name))
	}
	return summary
}
