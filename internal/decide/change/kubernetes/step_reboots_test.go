package kubernetes_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/step"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// takeLock is the write that holds kured until the latest time at which the step can time out.
func (p *permitted) takeLock() step.Write {
	return step.Write{Task: step.HoldReboots, Until: p.Permit.Spec.StartBefore.Add(api.DefaultClusterTimeout)}
}

// beforeThePools is a version step whose control plane is done, in a cluster where kured is rebooting a node.
func beforeThePools(t *testing.T) *permitted {
	p := newPermitted(t)
	p.Member.Desired, p.Member.ControlPlane = v34, settledAt(v34)
	p.Outcomes = map[step.OutcomeKey]step.Outcome{p.takeLock().Key(): {Time: p.Now, Rebooting: []string{"node-0"}}}
	return p
}

func TestPoolsWaitForKuredsLockAndAFailureKeepsItWhileASORetries(t *testing.T) {
	p := beforeThePools(t)
	p.Now = p.expect(api.PermitUpdating, api.ReasonBusy).WakeAt
	p.Expect(p.expect(api.PermitUpdating, api.ReasonBusy).Writes).To(ConsistOf(p.takeLock()))
	p.Expect(p.BeforeWorkersUpgrade(v33, v34, p.Now).Passes()).To(BeFalse())

	p.Outcomes[p.takeLock().Key()] = step.Outcome{Time: p.Now, Error: &fleet.AzureError{Message: "forbidden"}}
	p.expect(api.PermitUpdating, api.ReasonCouldNotCheck)
	p.Expect(p.BeforeWorkersUpgrade(v33, v34, p.Now).Passes()).To(BeFalse())

	p.Outcomes[p.takeLock().Key()] = step.Outcome{Time: p.Now, Held: true}
	p.expect(api.PermitUpdating, api.ReasonUpgradingPools)
	p.Expect(p.BeforeWorkersUpgrade(v33, v34, p.Now).Passes()).To(BeTrue())

	p.Member.Pools[0].Part = fleet.Part{Requested: v34, State: fleet.Failed, Error: &fleet.AzureError{Code: "UpgradeFailed", Lasting: true}}
	p.Expect(p.expect(api.PermitFailed, api.ReasonAzureError).Writes).To(BeEmpty())
	p.Now, p.Member.Pools[0].Part = p.Now.Add(time.Minute), settledAt(v34)
	p.seeNodes(fleet.PoolNodes{Ready: 1})
	p.Expect(p.expect(api.PermitFailed, api.ReasonHealed).Writes).To(ConsistOf(step.Write{Task: step.ReleaseReboots}))
}

func TestAPersonMaySetKuredAside(t *testing.T) {
	p := beforeThePools(t)
	p.Strategy.Spec.IgnoredFindings = []api.FindingName{fleet.RebootInProgress}
	p.expect(api.PermitUpdating, api.ReasonUpgradingPools)

	p = beforeThePools(t)
	p.Permit.Spec.RunRef = nil
	p.expect(api.PermitUpdating, api.ReasonUpgradingPools)
}
