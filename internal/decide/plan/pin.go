package plan

import (
	"slices"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/change"
	"github.com/capz-sluice/sluice/internal/decide/change/kinds"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// pin fixes the run's stages, gates and waves the first time that it can, or says why it cannot.
func (r *rollout) pin(retried bool) api.Cause {
	kind, strategy := kinds.Of(r.stored.Spec.Upgrade.Type), r.facts.Strategy
	if cause := kind.Unsuited(r.stored, strategy); !cause.IsZero() {
		return cause
	}
	members := r.facts.membership.Placed
	if len(r.stored.Spec.Skip) > 0 {
		members = slices.DeleteFunc(slices.Clone(members), func(member *fleet.Member) bool {
			_, skipped := r.skips.Member(member)
			return skipped
		})
	}
	in := change.Rollout{Run: r.stored, Status: &r.status, Strategy: strategy, Members: members, Catalogs: r.facts.Catalogs}
	switch isPinned := len(r.status.Plan) > 0; {
	case isPinned && retried:
		r.repin(kind, in)
	case isPinned:
	case r.facts.problem.Reason == api.ReasonInvalidStrategy, r.facts.problem.Reason == api.ReasonKindsMissing:
		return r.facts.problem
	default:
		if cause := kind.Pin(in); !cause.IsZero() {
			return cause
		}
		r.status.Plan = pinStages(strategy)
	}
	r.waves = kind.Waves(in)
	r.waves = r.waves[max(0, slices.IndexFunc(r.waves, func(c change.Change) bool { return c.Version().API() == r.status.CurrentWave })):]
	r.status.CurrentWave = r.waves[0].Version().API()
	return api.Cause{}
}

func (r *rollout) repin(kind change.Kind, in change.Rollout) {
	before := slices.Clone(r.status.Waves)
	kind.Repin(in)
	for i, wave := range r.status.Waves {
		if wave != before[i] {
			r.status.RepinnedAttempt = r.status.ObservedAttempt
			r.record(api.EventRetried, "", api.Messagef("Wave %s takes the place of %s, which is blocked or withdrawn", wave, before[i]))
		}
	}
}

func pinStages(strategy *api.UpdateStrategy) (pinned []api.PlannedStage) {
	for _, stage := range strategy.Spec.Stages {
		planned := api.PlannedStage{Name: stage.Name, Optional: stage.Optional, Gates: stage.Gates}
		for _, group := range stage.Groups {
			planned.Groups = append(planned.Groups, api.PlannedGroup{Name: group.Name, Gates: group.Gates})
		}
		pinned = append(pinned, *planned.DeepCopy())
	}
	return pinned
}
