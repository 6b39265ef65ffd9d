// Package plan decides who may go. It is a pure function from a snapshot and a time to permits, status and the next wake-up.
//
// It runs these steps, each a package of its own:
//
//	membership  which clusters each stage and group has
//	wave        where each of them stands with a run's current change
//	gate        which gates open, and which close again
//	proof       what each stage has proven, and what has fallen
//	order       how far the wave has come through the stages
//	admit       who gets a permit
//	audit       what people have done to other objects, for each run's record
//	schedule    since when each cluster has been deferred
//	autorun     which runs are made for bumps, and which are pruned
//
// What is left here is a run's life from Pending to Completed, and the status that says all of the above.
package plan

import (
	"cmp"
	"slices"
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/admit"
	"github.com/capz-sluice/sluice/internal/decide/autorun"
	"github.com/capz-sluice/sluice/internal/decide/membership"
	"github.com/capz-sluice/sluice/internal/decide/proof"
	"github.com/capz-sluice/sluice/internal/decide/schedule"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/remedy"
)

const defaultMaxObservationAge = 2 * time.Minute

// strategyFacts are what all runs of one plan share.
type strategyFacts struct {
	*Snapshot
	membership *membership.Membership
	proofs     *proof.Ledger
	// problem says why the strategy can start nothing, whatever its runs want.
	problem api.Cause
	agenda  *fleet.Agenda
	// failed are the members whose last step has failed, and rolledBack those with a pool that has been taken back.
	failed, rolledBack []*fleet.Member
}

// Plan decides what all of a strategy's runs do next.
func Plan(snapshot Snapshot, now time.Time) (result Result) {
	snapshot.MaxObservationAge = cmp.Or(snapshot.MaxObservationAge, defaultMaxObservationAge)
	var runs []*run
	for _, stored := range slices.SortedFunc(slices.Values(snapshot.Runs), byRank) {
		runs = append(runs, newRun(stored, now))
	}
	if snapshot.Strategy == nil {
		for _, r := range runs {
			r.keepRejections(&snapshot)
			r.stall(api.Causef(api.ReasonStrategyNotFound, "spec.strategyName: there is no UpdateStrategy %q", snapshot.StrategyName).
				Advise("Create it, or give the run up", remedy.Cancel(r.stored.Name)))
			r.cancel()
			result.Runs = append(result.Runs, r.result())
		}
		return result
	}

	snapshot.Catalogs = fleet.Blocks(snapshot.Strategy.Spec.BlockedVersions).Withdraw(snapshot.Catalogs)
	facts := &strategyFacts{Snapshot: &snapshot, membership: membership.Of(snapshot.Strategy, snapshot.Members), problem: strategyProblem(&snapshot), agenda: &fleet.Agenda{Now: now}}
	facts.proofs = proof.Load(snapshot.Strategy, facts.membership, snapshot.Runs)
	facts.proofs.RevokeRolledBack(facts.membership.Placed)
	for _, member := range snapshot.Members {
		if member.Permits.Failure() != nil {
			facts.failed = append(facts.failed, member)
		}
		if member.RollbackPermit() != nil {
			facts.rolledBack = append(facts.rolledBack, member)
		}
	}
	slots := admit.CountSlots(snapshot.Strategy, facts.membership, snapshot.Elsewhere, facts.agenda)

	// Each loop ends before the next begins: no run may rely on a proof that another's review takes away, or start a step that another's halt blocks.
	rollouts := make([]*rollout, len(runs))
	for i, r := range runs {
		rollouts[i] = newRollout(r, facts)
		rollouts[i].review()
		rollouts[i].cancel()
	}
	for _, r := range rollouts {
		r.haltIfOverruled(rollouts)
	}
	for _, r := range rollouts {
		r.advance()
	}
	automatic := &autorun.Input{
		Strategy: snapshot.Strategy, Members: snapshot.Members, Placed: facts.membership.Placed,
		TakenNames: snapshot.TakenNames, AwaitedRuns: snapshot.AwaitedRuns, Catalogs: snapshot.Catalogs,
	}
	for _, r := range rollouts {
		result.Permits = append(result.Permits, r.admit(runs, slots)...)
		result.Runs = append(result.Runs, r.report())
		automatic.Runs = append(automatic.Runs, autorun.Run{UpdateRun: r.stored, Completed: r.ended()})
	}
	result.NewRuns, result.BumpRuns = autorun.ForBumps(automatic, facts.agenda)
	result.Prune = autorun.Prunable(automatic, now)
	result.StrategyStatus = strategyStatus(facts, len(result.NewRuns) > 0)

	unfinished := slices.DeleteFunc(slices.Clone(snapshot.Runs), (*api.UpdateRun).Ended)
	result.StrategyStatus.Deferrals = schedule.Remember(snapshot.Strategy, snapshot.Members, unfinished, facts.agenda)
	result.Requests, result.WakeAt = facts.agenda.Requests, facts.agenda.WakeAt
	for i := range result.Requests.Observations {
		result.Requests.Observations[i].Strategy = snapshot.Strategy
	}
	return result
}

// byRank puts higher priority first, then age.
func byRank(a, b *api.UpdateRun) int {
	return cmp.Or(cmp.Compare(b.Spec.Priority, a.Spec.Priority), a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
}
