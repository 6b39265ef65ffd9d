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
	// VersionWriteError is why the write that Decision.WriteVersion asked for has failed, if it has.
	VersionWriteError string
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

// Progress is one evaluation of a permit. Each kind of change builds its Decision with it.
type Progress struct {
	*Situation
	Decision
	Permit *api.ClusterUpdate
	Now    time.Time
}

func NewProgress(permit *api.ClusterUpdate, situation *Situation, now time.Time) *Progress {
	p := &Progress{Situation: situation, Permit: permit, Now: now, Decision: Decision{Status: *permit.Status.DeepCopy()}}
	p.Status.ObservedGeneration = permit.Generation
	return p
}

// IsOver ends a permit whose cluster has gone or has moved on, and reports whether nothing is left to decide.
func (p *Progress) IsOver() bool {
	latest := p.Member.Permits.Latest()
	superseded := latest != nil && latest.Spec.Sequence > p.Permit.Spec.Sequence
	gone := p.Member.Cluster == nil || p.Member.Deleting
	switch {
	case !p.Permit.Unfinished():
		return gone || superseded || p.Status.Phase == api.PermitSucceeded
	case gone:
		p.End(api.PermitExpired, api.Causef(api.ReasonExpired, "The Cluster has been deleted"))
	case superseded && p.Status.Phase == "":
		p.End(api.PermitExpired, api.Causef(api.ReasonExpired, "The record was lost in a move or a restore, and a later permit has taken over"))
	default:
		return false
	}
	return true
}

// StartBefore is when a permit expires unless it has started. A break-glass has as long as a step may take.
func (p *Progress) StartBefore() time.Time {
	if deadline := p.Permit.Spec.StartBefore; deadline != nil {
		return deadline.Time
	}
	return p.Permit.CreationTimestamp.Add(p.timeout())
}

func (p *Progress) timeout() time.Duration {
	if p.Strategy == nil {
		return api.DefaultClusterTimeout
	}
	return p.Strategy.Spec.ClusterTimeout.Or(api.DefaultClusterTimeout)
}

// StayPending keeps a permit pending for the cause, or expires it when its time is up. It reports whether it is still pending.
func (p *Progress) StayPending(cause api.Cause) bool {
	if p.Status.Phase == api.PermitExpired {
		return false
	}
	if !p.Now.Before(p.StartBefore()) {
		if cause.Reason != api.ReasonHookNotCalled && cause.Reason != api.ReasonVersionWriteRefused {
			cause = api.Causef(api.ReasonExpired, "The step did not start in time. %s", cause.Message)
		}
		p.End(api.PermitExpired, cause)
		return false
	}
	p.Status.Phase = api.PermitPending
	p.Summarize(api.ReconcilingCondition, cause)
	p.WakeBy(p.StartBefore())
	return true
}

func (p *Progress) Begin() {
	p.Status.Phase, p.Status.CompletionTime = api.PermitUpdating, nil
	p.Status.StartTime = cmp.Or(p.Status.StartTime, p.Timestamp())
}

func (p *Progress) Deadline() time.Time { return p.Status.StartTime.Add(p.timeout()) }

// WaitFor reports what a started step waits for, and fails it once a look taken after its deadline changes nothing.
func (p *Progress) WaitFor(cause api.Cause) {
	deadline := p.Deadline()
	if !p.Now.Before(deadline) && p.ObserveHealth(deadline) && !p.awaitsFirstMeasurement() {
		p.Fail(api.Failure{Reason: api.ReasonTimedOut, Message: api.Messagef("The step has not finished within %s. %s", api.DurationOf(p.timeout()), cause.Message)})
		return
	}
	p.WakeBy(deadline)
	p.Summarize(api.ReconcilingCondition, cause)
}

func (p *Progress) awaitsFirstMeasurement() bool {
	return slices.ContainsFunc(p.Requests.Checks, func(request fleet.CheckRequest) bool { return p.Series(request.ID).Last.Outcome == "" })
}

// ObserveHealth asks for looks at the cluster, and reports whether one has begun since the given time.
func (p *Progress) ObserveHealth(since time.Time) bool {
	p.Requests.Observations = slices.DeleteFunc(p.Requests.Observations, func(request fleet.ObservationRequest) bool {
		return request.Kind == fleet.ObserveHealth && request.After.Before(since)
	})
	if !slices.ContainsFunc(p.Requests.Observations, func(request fleet.ObservationRequest) bool { return request.Kind == fleet.ObserveHealth }) {
		p.Requests.Observations = append(p.Requests.Observations, fleet.ObservationRequest{Kind: fleet.ObserveHealth, Cluster: p.Member.Cluster, Strategy: p.Strategy, After: since})
	}
	return p.Member.Health != nil && !p.Member.Health.Time.Before(since)
}

// PassChecks reports whether every check of a point has passed. If not, it has said what the step waits for, or failed it.
func (p *Progress) PassChecks(point api.CheckPoint) bool {
	if p.Strategy == nil || p.Permit.IsBreakGlass() {
		return true
	}
	var waiting api.Cause
	for i := range p.Strategy.Spec.Checks {
		check := &p.Strategy.Spec.Checks[i]
		if !slices.Contains(check.At, point) {
			continue
		}
		spec := &p.Permit.Spec
		request := fleet.CheckRequest{
			ID:    fleet.CheckID{Occasion: string(p.Permit.UID) + "/" + string(point), Name: check.Name, Cluster: p.Member.Key},
			Check: &check.Check,
			Subject: fleet.Subject{
				Cluster: p.Member.Cluster, Version: cmp.Or(spec.Upgrade.KubernetesVersion, p.Member.Version().API()),
				Run: spec.RunRef.Name, Stage: spec.StageName, Group: spec.GroupName,
			},
		}
		p.Requests.Checks = append(p.Requests.Checks, request)
		switch series := p.Series(request.ID); {
		case series.Failed(&check.Check):
			p.Fail(api.Failure{Reason: api.ReasonCheckFailed, Message: api.Messagef("Check %q has failed %s: %s", check.Name, point, series.Problem)})
			return false
		case series.Passing():
		case series.Problem != "":
			waiting = api.Causef(api.ReasonWaitingForCheck, "Check %q has not passed yet: %s", check.Name, series.Problem)
		default:
			waiting = cmp.Or(waiting, api.Causef(api.ReasonWaitingForCheck, "Waiting for check %q", check.Name))
		}
	}
	if !waiting.IsZero() {
		p.WaitFor(waiting)
	}
	return waiting.IsZero()
}

func (p *Progress) Fail(failure api.Failure) {
	p.Status.Failure = &failure
	p.End(api.PermitFailed, api.Causef(failure.Reason, "%s. Fix it, then: %s", failure.Message, p.retryCommand()))
}

func (p *Progress) retryCommand() string {
	if p.Permit.IsBreakGlass() {
		return fmt.Sprintf("kubectl sluice break-glass %s --to %s --reason ...", p.Member.Key, p.Permit.Spec.Upgrade.KubernetesVersion)
	}
	return "kubectl sluice retry " + p.Permit.Spec.RunRef.Name
}

// WatchHealing notes when the cluster of a failed step is well again, as ASO's own retries can make it. The step stays failed.
func (p *Progress) WatchHealing() {
	// Only a new permit's measurements can say that a failed check is well.
	if p.Is(api.HealedCondition) || p.Status.Failure == nil || p.Status.Failure.Reason == api.ReasonCheckFailed {
		return
	}
	for _, part := range p.Member.Parts() {
		if !part.Confirms(part.Requested) {
			return
		}
	}
	// The failed permit holds pools back only until they have been released. After that, one that is behind is still the failure.
	if p.Is(api.ControlPlaneUpgradedCondition) && !p.Member.Confirms(VersionOf(p.Permit)) {
		return
	}
	if p.ObserveHealth(p.SettledSince(p.Status.CompletionTime)) && p.looksWell() {
		cause := api.Causef(api.ReasonHealed, "%s. The cluster has healed since. To go on: %s", p.Status.Failure.Message, p.retryCommand())
		p.Set(api.HealedCondition, api.Causef(api.ReasonHealed, "Azure and the nodes are healthy again"))
		p.Summarize(api.StalledCondition, cause)
		p.Requests = fleet.Requests{}
	}
}

func (p *Progress) looksWell() bool {
	member, health := &p.Member, p.Member.Health
	return cmp.Or(
		health.Busy(),
		health.Trouble(member.Cluster, p.Strategy, member.Version()),
		health.AwaitedRepair(member.Cluster, p.Strategy, p.Status.CompletionTime.Time),
		health.LeftBehind(member.Cluster, p.Strategy, member.Version()),
	).IsZero()
}

// SettledSince is the time from which a look shows the cluster as it now is.
func (p *Progress) SettledSince(earliest *metav1.Time) time.Time {
	if earliest != nil && earliest.After(p.Member.Changed) {
		return earliest.Time
	}
	return p.Member.Changed
}

func (p *Progress) End(phase api.PermitPhase, cause api.Cause) {
	p.Status.Phase, p.Status.CompletionTime = phase, cmp.Or(p.Status.CompletionTime, p.Timestamp())
	p.Requests, p.WakeAt = fleet.Requests{}, time.Time{}
	if phase == api.PermitSucceeded {
		p.Summarize(api.ReadyCondition, cause)
	} else {
		p.Summarize(api.StalledCondition, cause)
	}
}

func (p *Progress) Summarize(trueType string, cause api.Cause) {
	api.Summarize(&p.Status.Conditions, trueType, cause, p.Permit.Generation, p.Now)
}

func (p *Progress) Is(conditionType string) bool {
	return meta.IsStatusConditionTrue(p.Status.Conditions, conditionType)
}

func (p *Progress) Set(conditionType string, cause api.Cause) {
	meta.SetStatusCondition(&p.Status.Conditions, cause.Condition(conditionType, metav1.ConditionTrue, p.Permit.Generation, p.Now))
}

func (p *Progress) WakeBy(t time.Time) {
	if t.After(p.Now) && (p.WakeAt.IsZero() || t.Before(p.WakeAt)) {
		p.WakeAt = t
	}
}

func (p *Progress) Timestamp() *metav1.Time { return &metav1.Time{Time: p.Now.Truncate(time.Second)} }

func VersionOf(permit *api.ClusterUpdate) version.Version {
	return version.Of(permit.Spec.Upgrade.KubernetesVersion)
}

func (p *Progress) WakeAtThaw() {
	if p.Strategy != nil && p.Status.Phase == api.PermitPending {
		for _, freeze := range p.Strategy.Spec.Freezes {
			p.WakeBy(freeze.EndTime.Time)
		}
	}
}

func AzureFailure(name string, err *fleet.AzureError) *api.Failure {
	const maxCodeLength = 256
	code := err.Code[:min(len(err.Code), maxCodeLength)]
	return &api.Failure{Reason: api.ReasonAzureError, Code: code, Message: api.Messagef("%s failed in Azure (%s): %s", name, code, err.Message)}
}

func Later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

func Earlier(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}
