package plan

import (
	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// skips has the reason given for each thing that a run skips.
type skips struct {
	clusters              map[fleet.Key]string
	groups, stages, gates map[api.Name]string
}

func skipsOf(run *api.UpdateRun) skips {
	if len(run.Spec.Skip) == 0 {
		return skips{}
	}
	s := skips{clusters: map[fleet.Key]string{}, groups: map[api.Name]string{}, stages: map[api.Name]string{}, gates: map[api.Name]string{}}
	for _, skip := range run.Spec.Skip {
		switch {
		case skip.ClusterRef != nil:
			s.clusters[fleet.Key{Namespace: skip.ClusterRef.Namespace, Name: skip.ClusterRef.Name}] = skip.Reason
		case skip.GroupName != "":
			s.groups[skip.GroupName] = skip.Reason
		case skip.StageName != "":
			s.stages[skip.StageName] = skip.Reason
		default:
			s.gates[skip.GateName] = skip.Reason
		}
	}
	return s
}

func (s skips) covers(g *group, member *fleet.Member) bool {
	_, covered := s.reasonFor(g, member)
	return covered
}

func (s skips) reasonFor(g *group, member *fleet.Member) (reason string, covered bool) {
	if s.clusters == nil {
		return "", false
	}
	if reason, covered = s.clusters[member.Key]; !covered {
		if reason, covered = s.groups[g.spec.Name]; !covered {
			reason, covered = s.stages[g.stage.spec.Name]
		}
	}
	return reason, covered
}
