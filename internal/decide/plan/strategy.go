package plan

import (
	"slices"
	"strings"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/remedy"
)

// strategyProblem says why the strategy can start nothing, whatever its runs want.
func strategyProblem(snapshot *Snapshot) api.Cause {
	switch errs := Validate(snapshot.Strategy); {
	case len(errs) > 0:
		return api.Causef(api.ReasonInvalidStrategy, "Strategy %q is not valid, so nothing starts: %v", snapshot.StrategyName, errs.ToAggregate())
	case len(snapshot.Members) > api.MaxClusters:
		return api.Causef(api.ReasonTooManyClusters, "Strategy %q selects %d clusters, and the limit is %d. Split it", snapshot.StrategyName, len(snapshot.Members), api.MaxClusters)
	case snapshot.ExtensionProblem != "":
		return api.Causef(api.ReasonExtensionNotReady, "Nothing starts, and bumps may not be held: %s", snapshot.ExtensionProblem).WithRemedies(remedy.Doctor())
	case len(snapshot.MissingKinds) > 0:
		return api.Causef(api.ReasonKindsMissing, "Nothing starts, and bumps are held, until CAPZ and ASO have installed their CRDs. Missing: %s", strings.Join(snapshot.MissingKinds, ", ")).WithRemedies(remedy.Doctor())
	}
	return api.Cause{}
}

func strategyStatus(facts *strategyFacts, needsRun bool) api.UpdateStrategyStatus {
	strategy, members := facts.Strategy, facts.membership
	status := api.UpdateStrategyStatus{
		ObservedGeneration: strategy.Generation,
		Conditions:         slices.Clone(strategy.Status.Conditions),
		Clusters:           int32(len(members.Placed) + len(members.Unplaced)),
		Proofs:             facts.proofs.Proofs(),
	}
	for _, stage := range members.Stages {
		name := stage.Spec.Name
		status.Stages = append(status.Stages, api.StageProof{Name: name, Clusters: int32(stage.Size), ProvenVersion: facts.proofs.NewestVersion(name).API(), SelectorHash: stage.SelectorHash})
	}
	var exceptions summaries
	for _, member := range members.Unplaced {
		exceptions.add(member, member.Placement.Problem)
	}
	status.Exceptions = exceptions.sorted()

	condition, cause := api.ReadyCondition, api.Causef(api.ReasonGoverning, "Governing %s", fleet.Clusters(len(members.Placed)))
	switch {
	case !facts.problem.IsZero():
		condition, cause = api.StalledCondition, facts.problem
	case needsRun && facts.RunRefusal != "":
		condition, cause = api.StalledCondition, api.Causef(api.ReasonRunRefused, "A bump is held, and the API server refused its run. Sluice keeps trying: %s", facts.RunRefusal)
	case strategy.Spec.Enforcement == api.Observe:
		cause = api.Causef(api.ReasonObserving, "Observing %s: nothing is held or started", fleet.Clusters(len(members.Placed)))
	case strategy.Spec.Suspend:
		cause = api.Causef(api.ReasonSuspended, "Suspended: bumps are held and nothing starts").Advise("To go on", remedy.ResumeStrategy(strategy.Name))
	}
	if len(status.Exceptions) > 0 && condition == api.ReadyCondition {
		cause.Message = api.Messagef("%s. Left out: %s", cause.Message, describe(status.Exceptions))
	}
	// Their runs may have completed, and then say nothing of it.
	if len(facts.rolledBack) > 0 && condition == api.ReadyCondition {
		var names []string
		for _, member := range facts.rolledBack {
			names = append(names, member.Key.String())
		}
		cause.Message = api.Messagef("%s. A pool is rolled back in: %s", cause.Message, fleet.Names(names))
	}
	api.Summarize(&status.Conditions, condition, cause, strategy.Generation, facts.agenda.Now)
	return status
}
