package plan

import (
	"slices"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/admit"
	"github.com/capz-sluice/sluice/internal/decide/change"
	"github.com/capz-sluice/sluice/internal/decide/gate"
	"github.com/capz-sluice/sluice/internal/decide/membership"
	"github.com/capz-sluice/sluice/internal/decide/order"
	"github.com/capz-sluice/sluice/internal/decide/wave"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// rollout hands one run from each step of the planner to the next.
type rollout struct {
	*run
	facts *strategyFacts
	skips membership.Skips
	// waves are the current one and those after it. There are none until the run's plan is pinned, or once it has completed.
	waves []change.Change
	// unprepared is what the change must wait for before any stage goes on.
	unprepared api.Cause
	// current is the first of those, assessed, and outcome how far it has come.
	current *order.Input
	outcome order.Outcome
}

func newRollout(r *run, facts *strategyFacts) *rollout { return &rollout{run: r, facts: facts} }

// review finds where the run stands, and takes back whatever has lost its grounds.
func (r *rollout) review() {
	retried := r.retry(slices.ContainsFunc(r.facts.failed, func(m *fleet.Member) bool { return m.Permits.Failure().IssuedBy(r.stored) }))
	if r.ended() {
		return
	}
	r.skips = membership.SkipsOf(r.stored)
	r.haltIfBlockerIsGone(r.facts.Runs)
	if cause := r.pin(retried); !cause.IsZero() {
		r.cause, r.stalled = cause, cause.Reason != api.ReasonWaitingForCatalog
		return
	}
	r.start()
	recordFailures(r.run, r.facts.Members)
	r.applyRejections()
	if r.started() && !r.halted() {
		r.unprepared = r.waves[0].Prepare(r.facts.agenda)
	}
	r.assess()
	r.recordAll(order.CloseGates(r.current))
}

func (r *rollout) target() change.Change { return r.waves[len(r.waves)-1] }

// applyRejections halts the run on one of its own, and revokes the proofs that any new one speaks against.
func (r *rollout) applyRejections() {
	rejections := gate.Rejections{Run: r.stored, Status: &r.status, Strategy: r.facts.Strategy, Runs: r.facts.Runs, Decisions: r.facts.Approvals}
	for _, next := range r.waves {
		rejections.Waves = append(rejections.Waves, next.Version().API())
	}
	added, halt := rejections.Record()
	for _, rejection := range added {
		r.facts.proofs.Revoke(rejection.GateName, r.waves[slices.Index(rejections.Waves, rejection.Wave)])
	}
	if r.started() { // one that is pending halts as it starts
		r.halt(halt)
	}
}

func (r *rollout) assess() {
	facts := r.facts
	in := &wave.Input{
		Change: r.waves[0], Target: r.target().Version(), Run: r.stored, Status: &r.status,
		Strategy: facts.Strategy, Membership: facts.membership, Skips: r.skips, Now: r.now,
	}
	gates := &gate.Keeper{
		Run: r.stored, Attempt: r.status.ObservedAttempt, RepinnedAttempt: r.status.RepinnedAttempt, Change: in.Change, Skips: r.skips,
		Approvals: facts.Approvals, Rejections: r.status.Rejections, Checks: facts.Strategy.Spec.Checks, Measurements: facts.Measurements,
	}
	r.current, r.outcome = &order.Input{Input: in, Wave: wave.Assess(in), Gates: gates, Proofs: facts.proofs, Agenda: facts.agenda}, order.Outcome{}
}

// advance takes the run through its stages and waves, as far as it can go without starting a step.
func (r *rollout) advance() {
	for r.current != nil && !r.ended() {
		r.facts.agenda.Wake(r.current.Wave.NextDate)
		r.recordAll(order.ReviewStages(r.current))
		order.MarkMissed(r.current, len(r.waves) == 1)
		if !r.started() {
			return
		}
		r.halt(r.current.Wave.ExceededBudget(r.facts.Strategy, len(r.facts.membership.Placed)))
		if r.halted() || !r.walk() {
			return
		}
		if len(r.waves) == 1 {
			if r.cause = stragglersCause(r.current); r.cause.IsZero() {
				r.complete()
			}
			r.status.CurrentStage = ""
			return
		}
		r.waves = r.waves[1:]
		r.beginWave(r.waves[0].Version().API())
		r.record(api.EventWaveStarted, "", api.Messagef("Wave %s has started", r.waves[0]))
		r.assess()
	}
}

// walk reports whether the current wave has passed every stage.
func (r *rollout) walk() bool {
	if r.cause = r.unprepared; !r.cause.IsZero() {
		return false
	}
	r.outcome = order.Walk(r.current)
	r.recordAll(r.outcome.Events)
	if r.outcome.Current == nil {
		return true
	}
	r.status.CurrentStage, r.cause = r.outcome.Current.Name(), r.outcome.Cause
	r.stalled = r.cause.Reason == api.ReasonEmptyStage || r.cause.Reason == api.ReasonNothingProven
	r.halt(r.outcome.Failure)
	return false
}

func (r *rollout) recordAll(events []order.Event) {
	for _, event := range events {
		r.record(event.Kind, event.Stage, event.Message)
	}
}

// admit fills the current stage's free slots, unless something holds the whole run.
func (r *rollout) admit(runs []*run, slots *admit.Slots) (permits []*api.ClusterUpdate) {
	if r.current == nil || !r.started() || r.ended() || r.halted() {
		return nil
	}
	blocked := r.blockedBy(runs)
	switch {
	case r.pause():
		return nil
	case !blocked.IsZero():
		r.cause, r.stalled = blocked, false
		return nil
	}
	for _, late := range r.outcome.CatchUps {
		permits = append(permits, r.admitGroups(late.Stage, late.Open, slots)...)
	}
	switch stage := r.outcome.Current; {
	case stage == nil && len(r.outcome.CatchUps) > 0:
		r.cause = stragglersCause(r.current)
	case stage != nil && r.cause.IsZero():
		permits = append(permits, r.admitGroups(stage, r.outcome.Open, slots)...)
		r.cause = stageCause(r.current, r.outcome)
	}
	return permits
}

func (r *rollout) admitGroups(stage *wave.Stage, groups []*wave.Group, slots *admit.Slots) []*api.ClusterUpdate {
	if len(groups) == 0 {
		return nil
	}
	facts := r.facts
	return admit.Steps(&admit.Input{
		Run: r.stored, Attempt: r.status.ObservedAttempt, Strategy: facts.Strategy, Change: r.current.Change,
		Stage: stage, Groups: groups, CatchesUp: stage != r.outcome.Current, Doubt: order.Doubt(r.current, stage),
		Catalogs: facts.Catalogs, Measurements: facts.Measurements, Refusals: facts.Refusals,
		MaxObservationAge: facts.MaxObservationAge, HasNodeImageProfile: facts.HasNodeImageProfile,
	}, slots, facts.agenda)
}
