package step

import (
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// HoldReboots keeps kured from draining a node while Azure does. It says why the step must wait for that, and is zero once it need not.
// Asking is the cause to show while the first answer is awaited.
func (p *Progress) HoldReboots(asking api.Cause) api.Cause {
	if p.Outcomes == nil || p.Is(api.RebootsHeldCondition) {
		return api.Cause{}
	}
	regardless := p.Permit.IsBreakGlass() || p.Member.Accepts(fleet.RebootInProgress, p.Strategy)
	outcome := p.Perform(Write{Task: HoldReboots, Until: p.lockExpiry()}, func(o Outcome) bool { return regardless || o.Error == nil && len(o.Rebooting) == 0 })
	switch {
	case outcome.Time.IsZero():
		return asking
	case outcome.Held:
		p.Set(api.RebootsHeldCondition, api.Causef(api.ReasonConfirmed, "Sluice holds kured's lock, so that no node reboots during the step"))
	case regardless:
	case outcome.Error != nil:
		return api.Causef(api.ReasonCouldNotCheck, "kured's lock could not be taken: %s. Fix that, or add %s to the strategy's ignoredFindings", outcome.Error.Message, fleet.RebootInProgress)
	case len(outcome.Rebooting) > 0:
		return api.Causef(api.ReasonBusy, "kured is rebooting %s. Sluice waits for that to end", fleet.Names(outcome.Rebooting))
	}
	return api.Cause{}
}

// lockExpiry is the latest that the step can time out. kured ignores the lock from then on, whatever becomes of Sluice.
func (p *Progress) lockExpiry() time.Time { return p.StartBefore().Add(p.timeout()) }

// ReleaseReboots drops the lock of a permit that has ended.
func (p *Progress) ReleaseReboots() {
	if !p.Is(api.RebootsHeldCondition) || p.Member.Cluster == nil {
		return
	}
	switch p.Status.Phase {
	case api.PermitSucceeded, api.PermitExpired:
	case api.PermitFailed:
		if p.mayStillDrain() && p.Now.Before(p.lockExpiry()) {
			p.WakeBy(p.lockExpiry())
			return
		}
	default:
		return
	}
	released := func(o Outcome) bool { return o.Error == nil }
	if p.Now.Before(p.lockExpiry()) {
		if outcome := p.Perform(Write{Task: ReleaseReboots}, released); !outcome.Ended() || !released(outcome) {
			return
		}
	}
	cause := api.Causef(api.ReasonReleased, "This step no longer holds kured's lock")
	meta.SetStatusCondition(&p.Status.Conditions, cause.Condition(api.RebootsHeldCondition, metav1.ConditionFalse, p.Permit.Generation, p.Now))
}

// mayStillDrain reports whether Azure may be at work on a failed step: it knows no time-out, and ASO retries a failed upgrade by itself.
// A retry's permit takes the lock over.
func (p *Progress) mayStillDrain() bool {
	if p.Status.Failure == nil || p.Is(api.HealedCondition) {
		return false
	}
	reason := p.Status.Failure.Reason
	return reason == api.ReasonTimedOut || reason == api.ReasonAzureError && p.Permit.ChangesVersion()
}
