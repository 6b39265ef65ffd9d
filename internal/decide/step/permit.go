// Package step decides what happens within one cluster's step: how its permit goes, and what each hook answers. It is pure.
package step

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// Situation is what is known around one cluster.
type Situation struct {
	// Member has a nil Cluster if the Cluster is gone.
	Member fleet.Member
	// Strategy is nil if no strategy selects the cluster. Runs are the strategy's.
	Strategy *api.UpdateStrategy
	Runs     []api.UpdateRun
	// Series returns a check's measurements so far.
	Series func(fleet.CheckID) fleet.Series
	// Outcomes are those of the errands of the permit that is being decided. Where it is nil, kured is left alone.
	Outcomes map[OutcomeKey]Outcome
}

// Decision is what to do for one permit.
type Decision struct {
	Status api.ClusterUpdateStatus
	// WriteVersion asks for the permit's version to be written to the Cluster.
	WriteVersion bool
	Requests     fleet.Requests
	// Writes are to be started once the status is stored, and not if that fails.
	Writes []Write
	// WakeAt is zero if only an event can change the decision.
	WakeAt time.Time
}

// progress is one evaluation of a permit.
type progress struct {
	*Situation
	Decision
	permit *api.ClusterUpdate
	now    time.Time
}

func newProgress(permit *api.ClusterUpdate, situation *Situation, now time.Time) *progress {
	p := &progress{Situation: situation, permit: permit, now: now, Decision: Decision{Status: *permit.Status.DeepCopy()}}
	p.Status.ObservedGeneration = permit.Generation
	return p
}

// isOver ends a permit whose cluster has gone or has moved on, and reports whether nothing is left to decide.
func (p *progress) isOver() bool {
	latest := p.Member.Permits.Latest()
	superseded := latest != nil && latest.Spec.Sequence > p.permit.Spec.Sequence
	gone := p.Member.Cluster == nil || p.Member.Deleting
	switch {
	case !p.permit.Unfinished():
		return gone || superseded || p.Status.Phase == api.PermitSucceeded
	case gone:
		p.end(api.PermitExpired, api.Causef(api.ReasonExpired, "The Cluster has been deleted"))
	case superseded && p.Status.Phase == "":
		p.end(api.PermitExpired, api.Causef(api.ReasonExpired, "The record was lost in a move or a restore, and a later permit has taken over"))
	default:
		return false
	}
	return true
}

// startBefore is when a permit expires unless it has started. A break-glass has as long as a step may take.
func (p *progress) startBefore() time.Time {
	if deadline := p.permit.Spec.StartBefore; deadline != nil {
		return deadline.Time
	}
	return p.permit.CreationTimestamp.Add(p.timeout())
}

func (p *progress) timeout() time.Duration {
	if p.Strategy == nil {
		return api.DefaultClusterTimeout
	}
	return p.Strategy.Spec.ClusterTimeout.Or(api.DefaultClusterTimeout)
}

// await keeps a permit pending for the cause, or expires it when its time is up. It reports whether it is still pending.
func (p *progress) await(cause api.Cause) bool {
	if p.Status.Phase == api.PermitExpired {
		return false
	}
	if !p.now.Before(p.startBefore()) {
		if cause.Reason != api.ReasonHookNotCalled && cause.Reason != api.ReasonVersionWriteRefused {
			cause = api.Causef(api.ReasonExpired, "The step did not start in time. %s", cause.Message)
		}
		p.end(api.PermitExpired, cause)
		return false
	}
	p.Status.Phase = api.PermitPending
	p.summarize(api.ReconcilingCondition, cause)
	p.wakeAt(p.startBefore())
	return true
}

func (p *progress) begin() {
	p.Status.Phase, p.Status.CompletionTime = api.PermitUpdating, nil
	p.Status.StartTime = cmp.Or(p.Status.StartTime, p.stamp())
}

func (p *progress) deadline() time.Time { return p.Status.StartTime.Add(p.timeout()) }

// carryOn reports what a started step waits for, and fails it once a look taken after its deadline changes nothing.
func (p *progress) carryOn(cause api.Cause) {
	deadline := p.deadline()
	if !p.now.Before(deadline) && p.lookAtHealth(deadline) && !p.awaitsFirstMeasurement() {
		p.fail(api.Failure{Reason: api.ReasonTimedOut, Message: api.Messagef("The step has not finished within %s. %s", api.DurationOf(p.timeout()), cause.Message)})
		return
	}
	p.wakeAt(deadline)
	p.summarize(api.ReconcilingCondition, cause)
}

func (p *progress) awaitsFirstMeasurement() bool {
	return slices.ContainsFunc(p.Requests.Checks, func(request fleet.CheckRequest) bool { return p.Series(request.ID).Last.Outcome == "" })
}

// lookAtHealth asks for looks at the cluster, and reports whether one has begun since the given time.
func (p *progress) lookAtHealth(since time.Time) bool {
	p.Requests.Observations = slices.DeleteFunc(p.Requests.Observations, func(request fleet.ObservationRequest) bool {
		return request.Kind == fleet.ObserveHealth && request.After.Before(since)
	})
	if !slices.ContainsFunc(p.Requests.Observations, func(request fleet.ObservationRequest) bool { return request.Kind == fleet.ObserveHealth }) {
		p.Requests.Observations = append(p.Requests.Observations, fleet.ObservationRequest{Kind: fleet.ObserveHealth, Cluster: p.Member.Cluster, Strategy: p.Strategy, After: since})
	}
	return p.Member.Health != nil && !p.Member.Health.Time.Before(since)
}

// passChecks reports whether every check of a point has passed. If not, it has said what the step waits for, or failed it.
func (p *progress) passChecks(point api.CheckPoint) bool {
	if p.Strategy == nil || p.permit.IsBreakGlass() {
		return true
	}
	var waiting api.Cause
	for i := range p.Strategy.Spec.Checks {
		check := &p.Strategy.Spec.Checks[i]
		if !slices.Contains(check.At, point) {
			continue
		}
		spec := &p.permit.Spec
		request := fleet.CheckRequest{
			ID:    fleet.CheckID{Occasion: string(p.permit.UID) + "/" + string(point), Name: check.Name, Cluster: p.Member.Key},
			Check: &check.Check,
			Subject: fleet.Subject{
				Cluster: p.Member.Cluster, Version: cmp.Or(spec.Upgrade.KubernetesVersion, p.Member.Version().API()),
				Run: spec.RunRef.Name, Stage: spec.StageName, Group: spec.GroupName,
			},
		}
		p.Requests.Checks = append(p.Requests.Checks, request)
		switch series := p.Series(request.ID); {
		case series.Failed(&check.Check):
			p.fail(api.Failure{Reason: api.ReasonCheckFailed, Message: api.Messagef("Check %q has failed %s: %s", check.Name, point, series.Problem)})
			return false
		case series.Passing():
		case series.Problem != "":
			waiting = api.Causef(api.ReasonWaitingForCheck, "Check %q has not passed yet: %s", check.Name, series.Problem)
		default:
			waiting = cmp.Or(waiting, api.Causef(api.ReasonWaitingForCheck, "Waiting for check %q", check.Name))
		}
	}
	if !waiting.IsZero() {
		p.carryOn(waiting)
	}
	return waiting.IsZero()
}

func (p *progress) fail(failure api.Failure) {
	p.Status.Failure = &failure
	p.end(api.PermitFailed, api.Causef(failure.Reason, "%s. Fix it, then: %s", failure.Message, p.retryCommand()))
}

func (p *progress) retryCommand() string {
	if p.permit.IsBreakGlass() {
		return fmt.Sprintf("kubectl sluice break-glass %s --to %s --reason ...", p.Member.Key, p.permit.Spec.Upgrade.KubernetesVersion)
	}
	return "kubectl sluice retry " + p.permit.Spec.RunRef.Name
}

// watchHealing notes when the cluster of a failed step is well again, as ASO's own retries can make it. The step stays failed.
func (p *progress) watchHealing() {
	// Only a new permit's measurements can say that a failed check is well.
	if p.is(api.HealedCondition) || p.Status.Failure == nil || p.Status.Failure.Reason == api.ReasonCheckFailed {
		return
	}
	for _, part := range p.Member.Parts() {
		if !part.Confirms(part.Requested) {
			return
		}
	}
	// The failed permit holds pools back only until they have been released. After that, one that is behind is still the failure.
	if p.is(api.ControlPlaneUpgradedCondition) && !p.Member.Confirms(versionOf(p.permit)) {
		return
	}
	if p.lookAtHealth(p.settledSince(p.Status.CompletionTime)) && p.looksWell() {
		cause := api.Causef(api.ReasonHealed, "%s. The cluster has healed since. To go on: %s", p.Status.Failure.Message, p.retryCommand())
		p.set(api.HealedCondition, api.Causef(api.ReasonHealed, "Azure and the nodes are healthy again"))
		p.summarize(api.StalledCondition, cause)
		p.Requests = fleet.Requests{}
	}
}

func (p *progress) looksWell() bool {
	member, health := &p.Member, p.Member.Health
	return cmp.Or(
		health.Busy(),
		health.Trouble(member.Cluster, p.Strategy, member.Version()),
		health.AwaitedRepair(member.Cluster, p.Strategy, p.Status.CompletionTime.Time),
		health.LeftBehind(member.Cluster, p.Strategy, member.Version()),
	).IsZero()
}

// settledSince is the time from which a look shows the cluster as it now is.
func (p *progress) settledSince(earliest *metav1.Time) time.Time {
	if earliest != nil && earliest.After(p.Member.Changed) {
		return earliest.Time
	}
	return p.Member.Changed
}

func (p *progress) end(phase api.PermitPhase, cause api.Cause) {
	p.Status.Phase, p.Status.CompletionTime = phase, cmp.Or(p.Status.CompletionTime, p.stamp())
	p.Requests, p.WakeAt = fleet.Requests{}, time.Time{}
	if phase == api.PermitSucceeded {
		p.summarize(api.ReadyCondition, cause)
	} else {
		p.summarize(api.StalledCondition, cause)
	}
}

func (p *progress) summarize(trueType string, cause api.Cause) {
	api.Summarize(&p.Status.Conditions, trueType, cause, p.permit.Generation, p.now)
}

func (p *progress) is(conditionType string) bool {
	return meta.IsStatusConditionTrue(p.Status.Conditions, conditionType)
}

func (p *progress) set(conditionType string, cause api.Cause) {
	meta.SetStatusCondition(&p.Status.Conditions, cause.Condition(conditionType, metav1.ConditionTrue, p.permit.Generation, p.now))
}

func (p *progress) wakeAt(t time.Time) {
	if t.After(p.now) && (p.WakeAt.IsZero() || t.Before(p.WakeAt)) {
		p.WakeAt = t
	}
}

func (p *progress) stamp() *metav1.Time { return &metav1.Time{Time: p.now.Truncate(time.Second)} }

func versionOf(permit *api.ClusterUpdate) version.Version {
	return version.Of(permit.Spec.Upgrade.KubernetesVersion)
}
