package plan

import (
	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// standingProofs are the stored proofs whose stages still have the same selectors.
func (p *planner) standingProofs() map[api.Name]version.Version {
	proven := map[api.Name]version.Version{}
	for _, proof := range p.Strategy.Status.Stages {
		if s := p.census.stages[proof.Name]; s != nil && s.hash == proof.SelectorHash {
			proven[proof.Name] = version.Of(proof.ProvenVersion)
		}
	}
	return proven
}

func (p *planner) strategyProblem() api.Cause {
	if errs := Validate(p.Strategy); len(errs) > 0 {
		return api.Causef(api.ReasonInvalidStrategy, "Strategy %q is not valid, so nothing starts: %v", p.StrategyName, errs.ToAggregate())
	}
	if len(p.Members) > api.MaxClusters {
		return api.Causef(api.ReasonTooManyClusters, "Strategy %q selects %d clusters, and the limit is %d. Split it", p.StrategyName, len(p.Members), api.MaxClusters)
	}
	namespace := ""
	for _, member := range p.Members {
		if member.Key.Namespace == namespace || member.Unsupported != "" {
			continue
		}
		namespace = member.Key.Namespace
		if problem := p.Extension(namespace); problem != "" {
			return api.Causef(api.ReasonExtensionNotReady, "Nothing starts, and bumps may not be held: %s", problem)
		}
	}
	return api.Cause{}
}

func (p *planner) strategyStatus() api.UpdateStrategyStatus {
	strategy := p.Strategy
	status := api.UpdateStrategyStatus{
		ObservedGeneration: strategy.Generation,
		Conditions:         strategy.Status.DeepCopy().Conditions,
		Clusters:           int32(p.census.placed + len(p.census.unplaced)),
	}
	for i := range strategy.Spec.Stages {
		s := p.census.stages[strategy.Spec.Stages[i].Name]
		status.Stages = append(status.Stages, api.StageProof{Name: s.spec.Name, Clusters: int32(s.size), ProvenVersion: p.proven[s.spec.Name].API(), SelectorHash: s.hash})
	}
	var exceptions summaries
	for _, member := range p.census.unplaced {
		exceptions.add(member, member.Placement.Problem.Reason, func() api.Message { return member.Placement.Problem.Message })
	}
	status.Exceptions = exceptions.sorted()

	condition, cause := api.ReadyCondition, api.Causef(api.ReasonGoverning, "Governing %s", clusters(p.census.placed))
	switch {
	case !p.unfit.IsZero():
		condition, cause = api.StalledCondition, p.unfit
	case strategy.Spec.Enforcement == api.Observe:
		cause = api.Causef(api.ReasonObserving, "Observing %s: nothing is held or started", clusters(p.census.placed))
	case strategy.Spec.Suspend:
		cause = api.Causef(api.ReasonSuspended, "Suspended: bumps are held and nothing starts. To go on: kubectl sluice resume --strategy %s", strategy.Name)
	}
	if len(status.Exceptions) > 0 && condition == api.ReadyCondition {
		cause.Message = api.Messagef("%s. Left out: %s", cause.Message, describe(status.Exceptions))
	}
	api.Summarize(&status.Conditions, condition, cause, strategy.Generation, p.now)
	return status
}
