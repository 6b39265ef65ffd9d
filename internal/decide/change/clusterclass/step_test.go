package clusterclass_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/change/clusterclass"
	"github.com/capz-sluice/sluice/internal/decide/step"
	"github.com/capz-sluice/sluice/internal/decide/step/steptest"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// permitted is a cluster of class aks with a permit for v2.
type permitted struct {
	*WithT
	*steptest.World
}

func newPermitted(t *testing.T) permitted {
	p := permitted{NewWithT(t), steptest.NewWorld()}
	p.Permit.Spec.Upgrade = api.Step{Type: api.UpgradeClusterClass, ClusterClass: api.ClassStep{Name: "v2", Namespace: "ns", From: "aks", Revision: pinned}}
	p.Member.ClassRef.Current = aks
	return p
}

func (p permitted) expect(phase api.PermitPhase, reason api.Reason, says string) step.Decision {
	decision := clusterclass.Kind{}.Follow(p.Permit, p.Observed(), p.Now)
	p.Permit.Status = decision.Status
	cause := p.Permit.Cause()
	p.ExpectWithOffset(1, string(decision.Status.Phase)+" "+string(cause.Reason)).To(Equal(string(phase)+" "+string(reason)), string(cause.Message))
	p.ExpectWithOffset(1, string(cause.Message)).To(ContainSubstring(says))
	return decision
}

// begin has the class written to the Cluster.
func (p permitted) begin() {
	p.Member.ClassRef = fleet.ClassRef{Current: v2, Permit: p.Permit.Name}
	p.expect(api.PermitUpdating, api.ReasonApplyingClass, "Waiting for CAPI")
}

// see lets some time pass, and has the rebase observed.
func (p permitted) see(after time.Duration, progress fleet.RebaseProgress) {
	p.Now = p.Now.Add(after)
	progress.Time, p.Member.Rebase = p.Now, &progress
}

func (p permitted) seeNodes(nodes fleet.PoolNodes) {
	nodes.Kubelets = steptest.Kubelets(steptest.V33)
	p.Member.Health = &fleet.Health{Time: p.Now, Nodes: &fleet.NodeState{Pools: map[string]fleet.PoolNodes{"user": nodes}}}
}

func (p permitted) refusePool() {
	p.Member.Pools[0].Synced, p.Member.Pools[0].Error = false, &fleet.AzureError{Code: "PropertyChangeNotAllowed", Message: "osDiskType is fixed", Lasting: true, Time: p.Now}
}

func TestAClassStepGoesThroughCAPIAndASOToTheNodes(t *testing.T) {
	p := newPermitted(t)
	p.Member.Rebase = &fleet.RebaseProgress{Time: p.Now.Add(-time.Second)} // an earlier step's
	p.Expect(p.expect(api.PermitPending, api.ReasonApplyingClass, "").WriteClass).To(BeTrue())
	p.begin()
	p.see(time.Second, fleet.RebaseProgress{Error: "timeout"})
	p.expect(api.PermitUpdating, api.ReasonCouldNotCheck, "timeout")
	p.see(time.Second, fleet.RebaseProgress{Unreconciled: "CAPI is slow"})
	p.expect(api.PermitUpdating, api.ReasonApplyingClass, "CAPI is slow")
	p.see(time.Second, fleet.RebaseProgress{Unapplied: "Waiting for CAPZ"})
	p.expect(api.PermitUpdating, api.ReasonApplyingClass, "Waiting for CAPZ")
	p.see(time.Second, fleet.RebaseProgress{Unsent: "Waiting for ASO"})
	p.expect(api.PermitUpdating, api.ReasonApplyingClass, "Waiting for ASO")

	p.Member.Pools[0].State = fleet.Updating
	p.see(time.Second, fleet.RebaseProgress{Unreconciled: "CAPI stumbles over a node, after it has applied the class"})
	p.expect(api.PermitUpdating, api.ReasonApplyingClass, "has not settled")

	p.Member.Pools[0].State = fleet.Succeeded
	p.seeNodes(fleet.PoolNodes{Ready: 1})
	p.see(time.Second, fleet.RebaseProgress{})
	p.expect(api.PermitUpdating, api.ReasonWaitingForNodes, "Looking at the nodes")
	p.seeNodes(fleet.PoolNodes{Unready: []fleet.UnreadyNode{{Name: "node-0", Since: p.Now}}})
	p.expect(api.PermitUpdating, api.ReasonWaitingForNodes, "node-0")
	p.seeNodes(fleet.PoolNodes{Ready: 1})
	p.expect(api.PermitSucceeded, api.ReasonSucceeded, "class v2")
}

func TestWhatKeepsAClassFromBeingWritten(t *testing.T) {
	for name, test := range map[string]struct {
		arrange func(permitted)
		phase   api.PermitPhase
		reason  api.Reason
		writes  bool
	}{
		"its run is suspended":                           {func(p permitted) { p.Runs[0].Spec.Suspend = true }, api.PermitPending, api.ReasonSuspended, false},
		"the Cluster is paused":                          {func(p permitted) { p.Member.Paused = true }, api.PermitPending, api.ReasonPaused, false},
		"it has been bumped":                             {func(p permitted) { p.Member.Desired = steptest.V34 }, api.PermitPending, api.ReasonBumpPending, false},
		"Git has taken it back":                          {func(p permitted) { p.Member.Placement.TakesRequests = true }, api.PermitExpired, api.ReasonRequestWithdrawn, false},
		"the class is edited":                            {func(p permitted) { p.Member.Trials = []fleet.RebaseTrial{{Time: p.Now, Class: v2, Revision: edited}} }, api.PermitExpired, api.ReasonExpired, false},
		"its time is over":                               {func(p permitted) { p.Now = p.Now.Add(api.StartWithin) }, api.PermitExpired, api.ReasonExpired, false},
		"the write is refused, and tried again":          {func(p permitted) { p.VersionWriteError = "denied" }, api.PermitPending, api.ReasonRebaseRefused, true},
		"a person's rebase does not stand for the write": {func(p permitted) { p.Member.ClassRef.Current = v2 }, api.PermitPending, api.ReasonApplyingClass, true},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPermitted(t)
			test.arrange(p)
			p.Expect(p.expect(test.phase, test.reason, "").WriteClass).To(Equal(test.writes))
		})
	}
}

func TestWhatFailsAClassStep(t *testing.T) {
	for name, test := range map[string]func(permitted){
		"Azure refuses a setting of a pool": func(p permitted) {
			p.refusePool()
			p.expect(api.PermitFailed, api.ReasonAzureError, "(PropertyChangeNotAllowed): osDiskType is fixed")
			p.Expect(p.Permit.Status.Remedies).To(HaveExactElements(
				HaveField("Command", "kubectl sluice retry up"), HaveField("Command", "kubectl sluice run shop --class aks --from-class v2"), HaveField("Action", api.RemedyMigratePool)))
		},
		"where Git asks, the way back is a commit": func(p permitted) {
			p.Member.Placement.TakesRequests = true
			p.refusePool()
			p.expect(api.PermitFailed, api.ReasonAzureError, "To go back, commit class aks again")
		},
		"after a retry, nothing is left to advise": func(p permitted) {
			p.refusePool()
			p.expect(api.PermitFailed, api.ReasonAzureError, "To go back")
			p.Runs[0].Status.ObservedAttempt, p.Runs[0].Status.RetryTime = 2, fleet.Stamp(p.Now)
			p.expect(api.PermitFailed, api.ReasonAzureError, "has been retried since")
			p.Expect(p.Permit.Status.Remedies).To(BeEmpty())
		},
		"another run to the class can take it up": func(p permitted) {
			p.Runs[0].Name, p.Runs[0].UID, p.Runs[0].Spec.Upgrade.ClusterClass.Name = "again", "again", "v2"
			p.refusePool()
			p.expect(api.PermitFailed, api.ReasonAzureError, "kubectl sluice retry again")
		},
		"the error of the step before does not count": func(p permitted) {
			p.Permit.Spec.Resumes = true
			p.refusePool()
			p.see(time.Second, fleet.RebaseProgress{Unsent: "Waiting for ASO"})
			p.Expect(p.expect(api.PermitUpdating, api.ReasonApplyingClass, "").Resend.Parts).To(BeEmpty())
			p.see(time.Second, fleet.RebaseProgress{Unsent: "Waiting for ASO"})
			p.Expect(p.expect(api.PermitUpdating, api.ReasonApplyingClass, "").Resend.Parts).To(ConsistOf("user"))
			p.refusePool()
			p.expect(api.PermitFailed, api.ReasonAzureError, "")
		},
		"Azure refuses another of its objects": func(p permitted) {
			p.see(time.Second, fleet.RebaseProgress{Resources: []fleet.Resource{{Name: `ResourceGroup "shop"`, Error: &fleet.AzureError{Code: "InvalidTag", Lasting: true}}}})
			p.expect(api.PermitFailed, api.ReasonAzureError, `ResourceGroup "shop" failed in Azure (InvalidTag)`)
		},
		"CAPI fails for a minute": func(p permitted) {
			failing := fleet.RebaseProgress{Unreconciled: "a patch fails", FailingSince: p.Now.Add(-time.Hour)}
			p.see(59*time.Second, failing)
			p.expect(api.PermitUpdating, api.ReasonApplyingClass, "a patch fails")
			p.see(time.Second, failing)
			p.expect(api.PermitFailed, api.ReasonClassNotApplied, "a patch fails")
		},
		"a pool is made anew, and not just added": func(p permitted) {
			pool := fleet.Resource{Name: "pool", IsPart: true, Created: p.Now, OwnerCreated: p.Now}
			p.see(time.Second, fleet.RebaseProgress{Unsent: "Waiting for ASO", Resources: []fleet.Resource{pool}})
			p.expect(api.PermitUpdating, api.ReasonApplyingClass, "")
			p.Member.Rebase.Resources[0].OwnerCreated = p.Now.Add(-time.Hour)
			p.expect(api.PermitFailed, api.ReasonResourceReplaced, "made anew once more")
		},
		"a person gives it another class": func(p permitted) {
			p.Member.ClassRef.Current = other
			p.expect(api.PermitFailed, api.ReasonClassChanged, "class other")
		},
		"it is aborted in Azure": func(p permitted) {
			p.Member.ControlPlane.State = fleet.Canceled
			p.expect(api.PermitFailed, api.ReasonAbortedInAzure, "")
		},
		"CAPZ never hands it over": func(p permitted) {
			p.see(api.DefaultClusterTimeout, fleet.RebaseProgress{Unapplied: "Waiting for CAPZ"})
			p.seeNodes(fleet.PoolNodes{Ready: 1})
			p.expect(api.PermitFailed, api.ReasonTimedOut, "Waiting for CAPZ")
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPermitted(t)
			p.begin()
			test(p)
		})
	}
}
