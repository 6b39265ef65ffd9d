package kubernetes_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/step"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// afterFirstPool is a step whose control plane and pool "user" Azure has finished. Pool "batch" is next, if it is asked for.
func afterFirstPool(t *testing.T, nextPool bool) *permitted {
	p := newPermitted(t)
	p.Member.Desired, p.Member.ControlPlane, p.Member.Pools[0].Part = v34, settledAt(v34), settledAt(v34)
	if nextPool {
		p.Member.Pools = append(p.Member.Pools, fleet.Pool{Name: "batch", Part: settledAt(v33)})
	}
	return p
}

func (p *permitted) expectMessage(part string) {
	p.ExpectWithOffset(1, api.Summary(p.Permit.Status.Conditions).Message).To(ContainSubstring(part))
}

func TestAStepWaitsForTheNodesThatItLeftNotReadyAndForNoOthers(t *testing.T) {
	p := afterFirstPool(t, false)
	left := fleet.UnreadyNode{Name: "left", Since: p.Now.Add(-time.Minute)}
	p.seeNodes(fleet.PoolNodes{Ready: 39, Unready: []fleet.UnreadyNode{left}})
	p.expect(api.PermitUpdating, api.ReasonWaitingForNodes)
	p.expectMessage("left")

	p.Now = p.Now.Add(20 * time.Minute)
	later := fleet.UnreadyNode{Name: "later", Since: p.Now.Add(-time.Minute)}
	p.seeNodes(fleet.PoolNodes{Ready: 38, Unready: []fleet.UnreadyNode{later, left}})
	p.expect(api.PermitUpdating, api.ReasonWaitingForNodes)
	p.seeNodes(fleet.PoolNodes{Ready: 39, Unready: []fleet.UnreadyNode{later}})
	p.expect(api.PermitSucceeded, api.ReasonSucceeded)
}

func TestEveryNodeCountsAtTheEndOfAStep(t *testing.T) {
	p := afterFirstPool(t, false)
	p.seeNodes(fleet.PoolNodes{Ready: 1})
	p.Member.Health.Nodes.AutoProvisioned = fleet.PoolNodes{Ready: 1, Kubelets: kubelets(v33)}
	p.expect(api.PermitUpdating, api.ReasonWaitingForNodes)
	p.expectMessage("node-v1.33.8")

	p.seeNodes(fleet.PoolNodes{Ready: 1})
	p.Member.Health.Nodes.Pools["portal"] = fleet.PoolNodes{Ready: 1, Kubelets: kubelets(v33)}
	p.expect(api.PermitUpdating, api.ReasonBlockingFinding)
	p.Member.Accepted = fleet.Accepted{fleet.UnmanagedPool}
	p.expect(api.PermitSucceeded, api.ReasonSucceeded)
	p.expectMessage("left as it is: portal")
}

func TestAStepDoesNotEndInTheMiddleOfAResync(t *testing.T) {
	p := afterFirstPool(t, false)
	p.Member.Pools[0].Synced = false
	p.seeNodes(fleet.PoolNodes{Ready: 1})
	p.expect(api.PermitUpdating, api.ReasonWaitingForNodes)
	p.Member.Pools[0].Synced, p.Member.Health.Azure = true, &fleet.AzureState{State: fleet.Updating, Version: v34}
	p.expect(api.PermitUpdating, api.ReasonWaitingForNodes)
	p.Member.Health.Azure.State = fleet.Succeeded
	p.expect(api.PermitSucceeded, api.ReasonSucceeded)
}

func TestPoolsThatStallNameTheNodeThatIsBehind(t *testing.T) {
	p := afterFirstPool(t, true)
	p.seeNodes(fleet.PoolNodes{Ready: 2, Kubelets: kubelets(v33, v34)})
	p.expect(api.PermitUpdating, api.ReasonWaitingForNodes)
	p.expectMessage(`Pool "user" has nodes at v1.33.8, not v1.34.6: node-v1.33.8`)

	suffixed := kubelets(v34)
	suffixed[0].Suffix = "-akslts"
	p.seeNodes(fleet.PoolNodes{Ready: 1, Kubelets: suffixed})
	p.expect(api.PermitUpdating, api.ReasonBlockingFinding)
	p.expectMessage("upgrade-concurrency=3")

	p.Member.Pools[0].Part = fleet.Part{Requested: v34, State: "Upgrading"}
	p.seeNodes(fleet.PoolNodes{Ready: 2, Kubelets: kubelets(v33, v34), Changed: p.Now.Add(time.Minute)})
	p.Now = p.expect(api.PermitUpdating, api.ReasonUpgradingPools).WakeAt
	p.Now = p.expect(api.PermitUpdating, api.ReasonUpgradingPools).WakeAt
	p.Expect(api.Summary(p.Permit.Status.Conditions).Message).NotTo(ContainSubstring("node-"), "a node has changed lately")
	p.expect(api.PermitUpdating, api.ReasonUpgradingPools)
	p.expectMessage("still has nodes at v1.33.8: node-v1.33.8")
}

func TestDeallocatedNodesAreUnregisteredOnceAzureHasLeftThemBehind(t *testing.T) {
	unregister := step.Write{Task: step.UnregisterDeallocated, Pool: "user", Version: v34}
	p := afterFirstPool(t, false)
	p.Outcomes = map[step.OutcomeKey]step.Outcome{p.takeLock().Key(): {Time: p.Now}}
	p.seeNodes(fleet.PoolNodes{Ready: 1, Deallocated: kubelets(v33)})
	p.Member.Pools[0].Part = fleet.Part{Requested: v34, Reported: v34, State: "Upgrading"}
	p.Expect(p.expect(api.PermitUpdating, api.ReasonUpgradingPools).Writes).To(BeEmpty(), "Azure may yet upgrade them")

	p.Member.Pools[0].Part = settledAt(v34)
	p.Expect(p.expect(api.PermitUpdating, api.ReasonWaitingForNodes).Writes).To(ConsistOf(unregister))
	p.Outcomes[unregister.Key()] = step.Outcome{Time: p.Now.Add(time.Second), Error: &fleet.AzureError{Message: "forbidden"}}
	p.expect(api.PermitUpdating, api.ReasonWaitingForNodes)
	p.expectMessage("forbidden. Delete these Nodes: node-v1.33.8")
	p.Outcomes[unregister.Key()] = step.Outcome{Time: p.Now.Add(time.Second)}
	p.expect(api.PermitSucceeded, api.ReasonSucceeded)

	// One from an earlier upgrade would make CAPI refuse the version.
	p = newPermitted(t)
	p.Outcomes = map[step.OutcomeKey]step.Outcome{}
	p.seeNodes(fleet.PoolNodes{Ready: 1, Deallocated: kubelets(version.Of("v1.32.9"))})
	p.Expect(p.expect(api.PermitPending, api.ReasonWaitingForClusterAPI).Writes).To(ConsistOf(HaveField("Version", v33)))
}

func TestAHoldStopsAPermitAndExplainsAStep(t *testing.T) {
	skipped := []fleet.Finding{{Name: fleet.ReconcileSkipped, Verdict: fleet.Refused, Message: "ASO sends nothing"}}
	p := newPermitted(t)
	p.Member.Holds = skipped
	p.Expect(p.expect(api.PermitPending, api.ReasonBlockingFinding).WriteVersion).To(BeFalse())
	p.Expect(p.BeforeControlPlaneUpgrade(step.Plan{From: v33, ControlPlane: []version.Version{v34}}, p.Now).Hold).To(ContainSubstring("ASO sends nothing"))

	p.Member.ControlPlane.Requested = v34
	p.expect(api.PermitUpdating, api.ReasonBlockingFinding)
	p.Member.Holds = []fleet.Finding{{Name: fleet.BeforeUpgradeAnnotation, Verdict: fleet.Refused}}
	p.expect(api.PermitUpdating, api.ReasonUpgradingControlPlane)
}

func TestAStepWithAPoolThatWasNeverAskedHasNotHealed(t *testing.T) {
	p := afterFirstPool(t, true)
	p.expect(api.PermitUpdating, api.ReasonUpgradingPools)
	p.Now = p.Now.Add(api.DefaultClusterTimeout)
	p.seeNodes(fleet.PoolNodes{Ready: 1})
	p.expect(api.PermitFailed, api.ReasonTimedOut)
	p.expect(api.PermitFailed, api.ReasonTimedOut)
	p.Member.Pools[1].Part = settledAt(v34)
	p.expect(api.PermitFailed, api.ReasonHealed)
}
