package plan

import (
	"cmp"
	"slices"
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// bumpSettleTime lets one kubectl apply finish before its run looks at who has been bumped.
const bumpSettleTime = 3 * time.Second

// runPlan is the planner's work on one run.
type runPlan struct {
	*planner
	run    *api.UpdateRun
	status api.UpdateRunStatus
	skips  skips

	// waves has one zero version for a NodeImageOnly run.
	waves []version.Version
	wave  *wave
	// current is the stage that the wave has reached.
	current *waveStage

	// cause is what the run waits for. It is stalled if waiting will not help.
	cause   api.Cause
	stalled bool
}

func (p *planner) newRunPlan(run *api.UpdateRun) *runPlan {
	r := &runPlan{planner: p, run: run, status: run.Status}
	if r.status.Phase != api.RunCompleted || r.status.ObservedGeneration != run.Generation {
		// The pinned plan is large and never edited, so only the rest is copied.
		r.status.Plan = nil
		r.status = *r.status.DeepCopy()
		r.status.Plan = run.Status.Plan
		r.skips = skipsOf(run)
	}
	return r
}

func (r *runPlan) imagesOnly() bool { return r.run.Spec.Upgrade.Type == api.UpgradeNodeImageOnly }
func (r *runPlan) completed() bool  { return r.status.Phase == api.RunCompleted }
func (r *runPlan) halted() bool     { return r.status.Halt != nil }
func (r *runPlan) started() bool    { return r.status.StartTime != nil }

// bumpDriven reports whether the run's work is the clusters that somebody has bumped to its target.
func (r *runPlan) bumpDriven() bool { return r.followsBumps() && !r.imagesOnly() }

func (r *runPlan) target() version.Version { return r.waves[len(r.waves)-1] }

// attemptBegan is the time before which a look at a cluster says nothing to this attempt.
func (r *runPlan) attemptBegan() time.Time {
	return cmp.Or(r.status.RetryTime, &r.run.CreationTimestamp).Time
}

// advance takes the run as far as it can go without starting a cluster.
func (r *runPlan) advance() {
	if r.status.Phase == "" {
		r.recoverLostStatus()
	}
	if r.Strategy == nil {
		r.stall(api.Causef(api.ReasonStrategyNotFound, "spec.strategyName: there is no UpdateStrategy %q. Create it, or delete the run", r.StrategyName))
		return
	}
	if r.run.Spec.Attempt > r.status.ObservedAttempt {
		r.retry()
	}
	if r.completed() || !r.pin() {
		return
	}
	r.survey()
	if !r.started() && !r.start() {
		return
	}
	r.recordFailures()
	for !r.halted() && !r.completed() {
		r.enforceFailureLimits()
		r.haltIfRejected()
		if r.halted() || !r.walkStages() {
			break
		}
		r.nextWave()
	}
}

// recoverLostStatus tells a new run from one whose status a move or a restore has dropped.
func (r *runPlan) recoverLostStatus() {
	r.status.Phase, r.status.ObservedAttempt = api.RunPending, r.run.Spec.Attempt
	switch r.run.State() {
	case api.StateCompleted:
		r.status.Phase = api.RunCompleted
		r.cause = api.Causef(api.ReasonCompleted, "The run had completed before it was moved or restored. Any exceptions were lost with its status, and a retry takes them up")
	case api.StateStarted, api.StateHalted:
		r.status.StartTime = stamp(r.now)
		r.halt(api.Causef(api.ReasonRestored, "The run has lost its status in a move or a restore. Its gates will be repeated. Check the fleet, then: kubectl sluice retry %s", r.run.Name))
	}
}

func (r *runPlan) retry() {
	for i := range r.status.Stages {
		stage := &r.status.Stages[i]
		stage.Gates = slices.DeleteFunc(stage.Gates, func(gate api.GateProgress) bool {
			return gate.Phase == api.GateFailed || r.rejectedThisAttempt(gate.Name)
		})
	}
	r.status.ObservedAttempt, r.status.RetryTime, r.status.Halt = r.run.Spec.Attempt, stamp(r.now), nil
	if r.completed() {
		if !r.status.MayHaveExceptions() {
			return
		}
		// Go through the fleet again. Stages that have proven a wave and have no work pass at once.
		r.status.Phase, r.status.CompletionTime, r.status.Stages = api.RunRunning, nil, nil
		r.status.CurrentWave, r.status.NodeImages, r.status.Exceptions = "", nil, nil
	}
	for i := range r.status.Stages {
		if stage := &r.status.Stages[i]; stage.Phase == api.StageCompleted && stage.Failed > 0 {
			stage.Phase, stage.CompletionTime = api.StageUpdating, nil // a failure that its budget excused is retried too
		}
	}
	r.repin()
	r.record(api.EventRetried, "", api.Messagef("Attempt %d has begun", r.run.Spec.Attempt))
}

func (r *runPlan) start() bool {
	if r.cause = r.pause(); !r.cause.IsZero() {
		return false
	}
	if settled := r.run.CreationTimestamp.Add(bumpSettleTime); r.bumpDriven() && r.now.Before(settled) {
		r.cause = api.Causef(api.ReasonPlanning, "Waiting a moment for more bumps to %s", r.target())
		r.wakeAt(settled)
		return false
	}
	r.status.StartTime = stamp(r.now)
	r.record(api.EventStarted, "", api.Messagef("Run %q has started: %s across %s", r.run.Name, r.goal(), clusters(r.census.placed)))
	return true
}

func (r *runPlan) goal() string {
	if r.imagesOnly() {
		return "new node images"
	}
	return r.target().String()
}

// pause says why a person or the installation keeps the run from starting anything.
func (r *runPlan) pause() api.Cause {
	switch {
	case r.run.Spec.Suspend:
		return api.Causef(api.ReasonSuspended, "The run is suspended. To go on: kubectl sluice resume %s", r.run.Name)
	case r.Strategy.Spec.Suspend:
		return api.Causef(api.ReasonSuspended, "Strategy %q is suspended. To go on: kubectl sluice resume --strategy %s", r.StrategyName, r.StrategyName)
	case r.Strategy.Spec.Enforcement == api.Observe:
		return api.Causef(api.ReasonObserving, "Strategy %q only observes, so nothing starts. To go on, set its enforcement to Enforce", r.StrategyName)
	}
	return r.unfit
}

func (r *runPlan) nextWave() {
	if r.wave.index == len(r.waves)-1 {
		r.complete()
		return
	}
	r.status.CurrentWave, r.status.Stages = r.waves[r.wave.index+1].API(), nil
	r.record(api.EventWaveStarted, "", api.Messagef("Wave %s has started", r.status.CurrentWave))
	r.survey()
}

func (r *runPlan) complete() {
	r.status.Phase, r.status.CompletionTime, r.status.CurrentStage = api.RunCompleted, stamp(r.now), ""
	r.summarize()
	r.cause = api.Causef(api.ReasonCompleted, "The rollout of %s is complete", r.goal())
	switch {
	case len(r.status.Exceptions) > 0:
		r.cause = api.Causef(api.ReasonCompletedWithExceptions, "The rollout of %s is complete, except for: %s", r.goal(), describe(r.status.Exceptions))
	case r.bumpDriven() && !slices.ContainsFunc(r.wave.stages, func(stage *waveStage) bool { return stage.progress.Done > 0 }):
		r.cause = api.Causef(api.ReasonCompleted, "No cluster has reached %s, and none is bumped to it any longer", r.goal())
	}
	r.record(api.EventCompleted, "", r.cause.Message)
}

func (r *runPlan) stall(cause api.Cause) {
	if !r.completed() {
		r.cause, r.stalled = cause, true
	}
}

func (r *runPlan) halt(cause api.Cause) {
	if !r.halted() {
		r.status.Halt = &api.Halt{Reason: cause.Reason, Message: cause.Message, Time: *stamp(r.now)}
		r.record(api.EventHalted, r.status.CurrentStage, cause.Message)
	}
}

func (r *runPlan) record(event api.RunEvent, stage api.Name, message api.Message) {
	history := r.status.History
	entry := api.HistoryEntry{Sequence: 1, Time: *stamp(r.now), Event: event, Wave: r.status.CurrentWave, StageName: stage, Message: message}
	if len(history) > 0 {
		entry.Sequence = history[len(history)-1].Sequence + 1
	}
	history = append(history, entry)
	r.status.History = history[max(0, len(history)-api.MaxHistory):]
}

// finish sets the phase and the conditions.
func (r *runPlan) finish() RunResult {
	if r.completed() && r.cause.IsZero() {
		if r.status.ObservedGeneration == r.run.Generation {
			return RunResult{Run: r.run, State: api.StateCompleted, Status: r.status}
		}
		r.cause = api.Summary(r.status.Conditions)
	}
	if r.wave != nil && !r.completed() {
		r.summarize()
	}
	condition, state := api.ReconcilingCondition, api.StateStarted
	switch {
	case r.completed():
		condition, state = api.ReadyCondition, api.StateCompleted
	case r.halted():
		r.status.Phase, state = api.RunHalted, api.StateHalted
		r.cause, r.stalled = api.Cause{Reason: r.status.Halt.Reason, Message: r.status.Halt.Message}, true
	case !r.started():
		r.status.Phase, state = api.RunPending, ""
	case r.cause.Reason == api.ReasonSuspended || r.cause.Reason == api.ReasonObserving:
		r.status.Phase = api.RunSuspended
	default:
		r.status.Phase = api.RunRunning
	}
	if !r.completed() && (r.stalled || r.cause == r.unfit) {
		condition = api.StalledCondition
	}
	r.status.ObservedGeneration = r.run.Generation
	api.Summarize(&r.status.Conditions, condition, r.cause, r.run.Generation, r.now)
	return RunResult{Run: r.run, State: state, Status: r.status, Members: r.standings()}
}
