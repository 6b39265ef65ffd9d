package step_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/step"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

var v33, v34, v35 = version.Of("v1.33.8"), version.Of("v1.34.6"), version.Of("v1.35.2")

// permitted is a governed cluster at v33, with a running run's permit for v34.
type permitted struct {
	*WithT
	step.Situation
	permit *api.ClusterUpdate
	now    time.Time
	series fleet.Series
}

func settledAt(v version.Version) fleet.Part {
	return fleet.Part{Requested: v, Reported: v, State: fleet.Succeeded, Synced: true}
}

func newPermitted(t *testing.T) *permitted {
	p := &permitted{WithT: NewWithT(t), now: time.Date(2026, time.March, 2, 9, 0, 0, 0, time.UTC)}
	p.permit = &api.ClusterUpdate{ObjectMeta: metav1.ObjectMeta{Name: "permit", CreationTimestamp: metav1.NewTime(p.now)}, Spec: api.ClusterUpdateSpec{
		Upgrade: api.Step{KubernetesVersion: v34.API()}, Sequence: 1, StageName: "prod",
		RunRef: &api.RunReference{Name: "up", UID: "uid"}, StartBefore: new(metav1.NewTime(p.now.Add(api.StartWithin))),
	}}
	p.Strategy = &api.UpdateStrategy{ObjectMeta: metav1.ObjectMeta{Name: "shop"}, Spec: api.UpdateStrategySpec{VersionSource: api.VersionSourceUpdateRun}}
	p.Runs = []api.UpdateRun{{ObjectMeta: metav1.ObjectMeta{Name: "up", UID: "uid"}, Status: api.UpdateRunStatus{Phase: api.RunRunning}}}
	p.Member = fleet.Member{
		Cluster:   &fleet.Cluster{Desired: v33, Changed: p.now, ControlPlane: settledAt(v33), Pools: []fleet.Pool{{Name: "user", Machines: fleet.Machines{Count: 1}, Part: settledAt(v33)}}},
		Placement: fleet.Placement{Strategies: []string{"shop"}, Stage: "prod", Enforced: true},
		Permits:   fleet.Permits{p.permit},
	}
	p.Series = func(fleet.CheckID) fleet.Series { return p.series }
	return p
}

func (p *permitted) expect(phase api.PermitPhase, reason api.Reason) step.Decision {
	decision := step.Upgrade(p.permit, &p.Situation, "", p.now)
	p.permit.Status = decision.Status
	cause := api.Summary(decision.Status.Conditions)
	p.ExpectWithOffset(1, string(decision.Status.Phase)+" "+string(cause.Reason)).To(Equal(string(phase)+" "+string(reason)), string(cause.Message))
	return decision
}

// kubelets returns one node at each version, named after it.
func kubelets(versions ...version.Version) (all []fleet.Kubelet) {
	for _, v := range versions {
		all = append(all, fleet.Kubelet{Version: v, Nodes: fleet.NodeNames{First: []string{"node-" + v.String()}, Count: 1}})
	}
	return all
}

func (p *permitted) seeNodes(nodes fleet.PoolNodes) {
	p.Member.Health = &fleet.Health{Time: p.now, Nodes: &fleet.NodeState{Pools: map[string]fleet.PoolNodes{"user": nodes}}}
}

func TestOnlyAzureAndTheNodesEndAStep(t *testing.T) {
	p := newPermitted(t)
	p.Expect(p.expect(api.PermitPending, api.ReasonWaitingForClusterAPI).WriteVersion).To(BeTrue())

	p.Member.Desired, p.Member.ControlPlane = v34, fleet.Part{Requested: v34, Reported: v34, State: "Upgrading", Synced: true}
	p.expect(api.PermitUpdating, api.ReasonUpgradingControlPlane)
	p.Member.ControlPlane = fleet.Part{Requested: v34, Reported: v34, State: fleet.Succeeded}
	p.expect(api.PermitUpdating, api.ReasonUpgradingControlPlane)
	p.Expect(p.AfterControlPlaneUpgrade(v34, p.now).Passes()).To(BeFalse())
	p.Expect(p.BeforeWorkersUpgrade(v33, v34, p.now).Passes()).To(BeFalse())

	p.Member.ControlPlane = settledAt(v34)
	p.expect(api.PermitUpdating, api.ReasonUpgradingPools)
	p.Expect(p.BeforeWorkersUpgrade(v33, v34, p.now).Passes()).To(BeTrue())

	p.Member.Pools[0].Part = settledAt(v34)
	for _, nodes := range []fleet.PoolNodes{{}, {Ready: 1, Kubelets: kubelets(v33, v34)}, {Ready: 1, Unready: []fleet.UnreadyNode{{Name: "node", Since: p.now}}}} {
		p.seeNodes(nodes)
		p.expect(api.PermitUpdating, api.ReasonWaitingForNodes)
	}
	p.seeNodes(fleet.PoolNodes{Ready: 1, Kubelets: kubelets(v34)})
	p.Member.Changed = p.now.Add(time.Millisecond)
	p.expect(api.PermitUpdating, api.ReasonWaitingForNodes)
	p.Expect(p.AfterWorkersUpgrade(v34, p.now).Passes()).To(BeFalse(), "the look is older than ASO's last word")

	p.Member.Health.Time = p.Member.Changed
	p.expect(api.PermitSucceeded, api.ReasonSucceeded)
	p.Expect(p.AfterWorkersUpgrade(v34, p.now).Passes() && p.AfterClusterUpgrade(v34, p.now).Passes()).To(BeTrue())
}

func TestAPermitThatCAPIDoesNotActOn(t *testing.T) {
	p := newPermitted(t)
	p.Member.Desired = v34
	p.now = p.expect(api.PermitPending, api.ReasonWaitingForClusterAPI).WakeAt
	p.now = p.expect(api.PermitPending, api.ReasonHookNotCalled).WakeAt
	p.expect(api.PermitExpired, api.ReasonHookNotCalled)

	p.Member.ControlPlane = fleet.Part{Requested: v34}
	p.Expect(p.AfterControlPlaneUpgrade(v34, p.now).Passes()).To(BeFalse(), "the step began after all, and is not unwatched")
	p.expect(api.PermitUpdating, api.ReasonUpgradingControlPlane)
}

func TestPoolsThatCAPIDoesNotAskFor(t *testing.T) {
	p := newPermitted(t)
	// The control plane's checks took long, and CAPI was held until now.
	p.now = p.now.Add(10 * time.Minute)
	p.Member.Desired, p.Member.ControlPlane = v34, settledAt(v34)
	p.Member.Pools = append(p.Member.Pools, fleet.Pool{Name: "batch", Part: settledAt(v33)})
	p.now = p.expect(api.PermitUpdating, api.ReasonUpgradingPools).WakeAt
	stuck := p.expect(api.PermitUpdating, api.ReasonHookNotCalled)
	p.Expect(api.Summary(stuck.Status.Conditions).Message).To(And(ContainSubstring(`Pool "user"`), ContainSubstring("TopologyReconciled")))

	p.Member.Pools[1].Part = fleet.Part{Requested: v34, State: "Upgrading"}
	p.now = p.now.Add(time.Hour)
	p.expect(api.PermitUpdating, api.ReasonUpgradingPools)

	p.Member.Pools[1].Part, p.Member.Changed = settledAt(v34), p.now
	p.now = p.expect(api.PermitUpdating, api.ReasonUpgradingPools).WakeAt
	p.expect(api.PermitUpdating, api.ReasonHookNotCalled)
}

func TestAzureErrors(t *testing.T) {
	failing := func(resumes bool, err *fleet.AzureError) *permitted {
		p := newPermitted(t)
		p.permit.Spec.Resumes = resumes
		p.Member.ControlPlane, p.Member.Pools[0].Part = settledAt(v34), fleet.Part{Requested: v34, Reported: v34, State: fleet.Failed, Error: err}
		return p
	}
	quota := &fleet.AzureError{Code: "QuotaExceeded", Message: "no cores", Lasting: true}

	p := failing(false, quota)
	p.Expect(p.expect(api.PermitFailed, api.ReasonAzureError).Status.Failure).To(Equal(&api.Failure{
		Reason: api.ReasonAzureError, Code: "QuotaExceeded", Message: `Pool "user" failed in Azure (QuotaExceeded): no cores`,
	}))

	p = failing(false, nil)
	p.now = p.expect(api.PermitUpdating, api.ReasonUpgradingPools).WakeAt
	p.expect(api.PermitFailed, api.ReasonAzureError)
	p.Member.Pools[0].Error = quota
	p.Expect(p.expect(api.PermitFailed, api.ReasonAzureError).Status.Failure.Code).To(Equal("QuotaExceeded"), "the code that was missed comes round again")

	p = failing(true, quota)
	p.expect(api.PermitUpdating, api.ReasonUpgradingPools)
	p.Member.Pools[0].Error = &fleet.AzureError{Code: "QuotaExceeded", Lasting: true, Time: p.now.Add(time.Minute)}
	p.expect(api.PermitFailed, api.ReasonAzureError)
}

func TestATimeOutTakesOneFreshLookFirst(t *testing.T) {
	p := newPermitted(t)
	p.Member.ControlPlane = fleet.Part{Requested: v34, Condition: "ASO reports ReconciliationBlocked: another operation"}
	p.seeNodes(fleet.PoolNodes{})
	p.now = p.expect(api.PermitUpdating, api.ReasonUpgradingControlPlane).WakeAt
	p.Expect(p.now.Sub(p.permit.Status.StartTime.Time)).To(Equal(api.DefaultClusterTimeout))
	p.Expect(p.expect(api.PermitUpdating, api.ReasonUpgradingControlPlane).Requests.Observations).To(ConsistOf(HaveField("After", p.now)))
	p.seeNodes(fleet.PoolNodes{})
	p.Expect(p.expect(api.PermitFailed, api.ReasonTimedOut).Status.Failure.Message).To(ContainSubstring("ReconciliationBlocked"))
}

func TestChecksHoldAndFailAStepButNotABreakGlass(t *testing.T) {
	for _, point := range []api.CheckPoint{api.AfterControlPlane, api.AfterCluster} {
		p := newPermitted(t)
		p.Strategy.Spec.Checks = []api.ClusterCheck{{Name: "errors", At: []api.CheckPoint{point}, Check: api.Check{FailureLimit: 1}}}
		p.Member.ControlPlane, p.Member.Pools[0].Part = settledAt(v34), settledAt(v34)
		p.seeNodes(fleet.PoolNodes{Ready: 1})
		for _, outcome := range []fleet.Outcome{fleet.Errored, fleet.Bad} {
			p.series = p.series.Add(fleet.Measurement{Outcome: outcome, Message: "no"})
			p.expect(api.PermitUpdating, api.ReasonWaitingForCheck)
		}
		p.Expect(p.AfterControlPlaneUpgrade(v34, p.now).Passes()).To(Equal(point == api.AfterCluster))
		p.series = p.series.Add(fleet.Measurement{Outcome: fleet.Bad, Message: "no"})
		p.expect(api.PermitFailed, api.ReasonCheckFailed)
		p.Expect(p.AfterControlPlaneUpgrade(v34, p.now).Passes() || p.AfterClusterUpgrade(v34, p.now).Passes()).To(BeFalse())

		p.permit.Spec.RunRef, p.permit.Status = nil, api.ClusterUpdateStatus{}
		p.expect(api.PermitSucceeded, api.ReasonSucceeded)
	}
}

func TestARefusedVersionIsReportedAndWrittenAgain(t *testing.T) {
	p := newPermitted(t)
	decision := step.Upgrade(p.permit, &p.Situation, "the cluster is unreachable", p.now)
	cause := api.Summary(decision.Status.Conditions)
	p.Expect(cause.Reason).To(Equal(api.ReasonVersionWriteRefused))
	p.Expect(cause.Message).To(ContainSubstring("the cluster is unreachable"))
	p.Expect(decision.WriteVersion).To(BeTrue())
}
