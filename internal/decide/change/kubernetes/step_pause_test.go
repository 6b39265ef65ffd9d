package kubernetes_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/step"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// upgradingControlPlane is a step that has just begun, and may take an hour.
func upgradingControlPlane(t *testing.T) *permitted {
	p := newPermitted(t)
	p.Strategy.Spec.ClusterTimeout = "1h"
	p.Member.Desired, p.Member.ControlPlane = v34, fleet.Part{Requested: v34, State: "Upgrading"}
	p.expect(api.PermitUpdating, api.ReasonUpgradingControlPlane)
	return p
}

// pass lets time go by, and ends with a fresh observation, which a time-out needs.
func (p *permitted) pass(duration time.Duration) {
	p.Now = p.Now.Add(duration)
	p.seeNodes(fleet.PoolNodes{})
}

func TestPausedTimeDoesNotCountTowardsTheTimeout(t *testing.T) {
	type pause struct {
		set    func(*fleet.Cluster)
		reason api.Reason
	}
	pauses := map[api.FindingName]pause{"spec.paused": {func(c *fleet.Cluster) { c.Paused = true }, api.ReasonPaused}}
	for _, name := range fleet.HoldsInStep() {
		pauses[name] = pause{func(c *fleet.Cluster) { c.Holds = []fleet.Finding{{Name: name, Verdict: fleet.Refused}} }, api.ReasonBlockingFinding}
	}
	for name, pause := range pauses {
		t.Run(string(name), func(t *testing.T) {
			p := upgradingControlPlane(t)
			for range 2 {
				p.pass(20 * time.Minute)
				pause.set(p.Member.Cluster)
				paused := p.expect(api.PermitUpdating, pause.reason).Status
				p.pass(48 * time.Hour)
				p.Expect(p.expect(api.PermitUpdating, pause.reason).Status).To(Equal(paused), "a pause costs no writes")
				p.Member.Paused, p.Member.Holds = false, nil
				p.expect(api.PermitUpdating, api.ReasonUpgradingControlPlane)
			}
			p.pass(20*time.Minute - time.Second)
			p.expect(api.PermitUpdating, api.ReasonUpgradingControlPlane)
			p.pass(time.Second)
			p.expect(api.PermitFailed, api.ReasonTimedOut)
		})
	}
}

func TestAPauseThatBeganWhileSluiceWasDownCostsNoTimeOut(t *testing.T) {
	p := upgradingControlPlane(t)
	p.pass(5 * time.Hour)
	p.Member.Paused = true
	p.expect(api.PermitUpdating, api.ReasonPaused)
	p.Member.Paused = false
	p.pass(time.Hour)
	p.expect(api.PermitUpdating, api.ReasonUpgradingControlPlane)
}

func TestAPauseBeforeTheStartGivesNoExtraTime(t *testing.T) {
	p := newPermitted(t)
	p.Strategy.Spec.ClusterTimeout, p.Member.Paused = "1h", true
	p.expect(api.PermitPending, api.ReasonPaused)
	p.pass(4 * time.Minute)
	p.Member.Paused, p.Member.ControlPlane = false, fleet.Part{Requested: v34}
	p.expect(api.PermitUpdating, api.ReasonUpgradingControlPlane)
	p.pass(time.Hour)
	p.expect(api.PermitFailed, api.ReasonTimedOut)
}

func TestAPausedStepSaysSoWhateverElseItWaitsFor(t *testing.T) {
	for _, point := range []api.CheckPoint{api.AfterControlPlane, api.AfterCluster, "the nodes"} {
		p := afterFirstPool(t, false)
		p.Strategy.Spec.Checks = []api.ClusterCheck{{Name: "errors", At: []api.CheckPoint{point}}}
		if point == api.AfterCluster {
			p.seeNodes(fleet.PoolNodes{Ready: 1})
		}
		p.Member.Paused = true
		p.expect(api.PermitUpdating, api.ReasonPaused)
	}
}

func TestKuredsLockOutlastsAPause(t *testing.T) {
	p := upgradingControlPlane(t)
	p.Outcomes, p.Member.ControlPlane, p.Member.Paused = map[step.OutcomeKey]step.Outcome{}, settledAt(v34), true
	var expiry time.Time
	for end := p.Now.Add(24 * time.Hour); p.Now.Before(end); {
		decision := p.expect(api.PermitUpdating, api.ReasonPaused)
		for _, write := range decision.Writes {
			expiry, p.Outcomes[write.Key()] = write.Until, step.Outcome{Time: p.Now, Held: true}
		}
		if len(decision.Writes) == 0 {
			p.Expect(decision.WakeAt).To(BeTemporally(">", p.Now))
			p.Now = decision.WakeAt
			p.Expect(expiry).To(BeTemporally(">=", p.Now.Add(59*time.Minute)), "CAPI goes on as soon as the pause ends, and the step has an hour left")
		}
	}
	p.Expect(len(p.Outcomes)).To(BeNumerically("<=", 26), "the lock is renewed about once an hour")
}
