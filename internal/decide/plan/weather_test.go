package plan

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// pass plans once a minute, and returns the clusters that got a permit.
func (s *scene) pass(length time.Duration) (permitted []string) {
	for range length / time.Minute {
		permitted = append(permitted, s.after(time.Minute)...)
	}
	return permitted
}

func TestThePausesOfASoaksClustersDoNotAddUp(t *testing.T) {
	s := newScene(t, `stages: [{name: dev, afterGates: [{name: bake, soak: 4h}]}, {name: prod}]`)
	devs := s.addMany("v1.34.6", "dev", 4)
	s.add("v1.34.6", "prod")
	run := s.runTo("1.35")
	s.plan()
	s.finish(devs...)
	for _, name := range devs {
		s.pass(31 * time.Minute)
		s.azure[name] = func(azure *fleet.AzureState) { azure.State = "Starting" }
		s.pass(29 * time.Minute)
		s.expectCause(run, api.ReasonSoakPaused, name)
		delete(s.azure, name)
	}
	s.Expect(s.pass(29 * time.Minute)).To(BeEmpty())
	s.Expect(s.pass(2*time.Minute)).To(ConsistOf("prod"), "each has lost half an hour")
}

func TestOneLostLookCostsASoakItsTimeButDoesNotPauseIt(t *testing.T) {
	s, run := soakingScene(t, "")
	s.pass(10 * time.Minute)
	before, starting := run.Status.DeepCopy(), func(azure *fleet.AzureState) { azure.State = "Starting" }
	s.azure["dev"] = starting
	s.pass(time.Minute)
	s.Expect(&run.Status).To(Equal(before))
	delete(s.azure, "dev")
	s.pass(time.Minute)
	s.expectCause(run, api.ReasonSoaking)

	s.azure["dev"] = starting
	s.pass(2 * time.Minute)
	s.expectCause(run, api.ReasonSoakPaused, "ns/dev")
	delete(s.azure, "dev")
	s.Expect(s.pass(170*time.Minute)).To(BeEmpty(), "the five minutes between passes are lost")
	s.Expect(s.pass(time.Minute)).To(ConsistOf("prod"))
}

func TestResyncsDoNotHoldUpAStageThatHadTheVersion(t *testing.T) {
	s := newScene(t, `stages: [{name: dev, afterGates: [{name: bake, soak: 1h}]}, {name: prod}]`)
	s.add("v1.35.2", "dev")
	s.add("v1.34.6", "prod")
	s.member("dev").ControlPlane.Synced = false
	s.azure["dev"] = func(azure *fleet.AzureState) { azure.State = fleet.Updating }
	s.runTo("1.35")
	s.plan()
	s.Expect(s.pass(59 * time.Minute)).To(BeEmpty())
	s.Expect(s.pass(time.Minute)).To(ConsistOf("prod"))
}

func TestARepairCostsASoakNothingOnceItHasWorked(t *testing.T) {
	s, run := soakingScene(t, "")
	s.pass(30 * time.Minute)
	s.breakNodes("dev", "node-0")
	s.pass(fleet.RepairTime)
	s.expectCause(run, api.ReasonSoaking)
	s.breakNodes("dev")
	s.Expect(s.pass(79 * time.Minute)).To(BeEmpty())
	s.Expect(s.pass(time.Minute)).To(ConsistOf("prod"))
}

func TestASoakDoesNotEndBeforeARepair(t *testing.T) {
	nearTheEnd := func() (*scene, *api.UpdateRun) {
		s, run := soakingScene(t, "")
		s.pass(170 * time.Minute)
		s.breakNodes("dev", "node-0")
		s.Expect(s.pass(20 * time.Minute)).To(BeEmpty())
		s.expectCause(run, api.ReasonSoaking, "has soaked for 3h", "node-0")
		return s, run
	}
	s, _ := nearTheEnd()
	s.breakNodes("dev", "node-1")
	s.Expect(s.pass(time.Minute)).To(ConsistOf("prod"), "the node that went down after the end is not waited for")

	s, run := nearTheEnd()
	s.Expect(s.pass(time.Hour)).To(BeEmpty())
	s.expectCause(run, api.ReasonGateFailed, "node-0")
}

func TestARestartStoresNoTimeThatIsInDoubt(t *testing.T) {
	s, run := soakingScene(t, "")
	s.pass(50 * time.Minute)
	s.breakNodes("dev", "node-0")
	s.pass(time.Hour)
	s.Expect(run.Status.Stages[0].Gates[0].Soaked).To(BeEmpty())
	s.breakNodes("dev")
	s.pass(time.Minute)
	s.Expect(run.Status.Stages[0].Gates[0].Soaked).To(Equal(api.Duration("1h51m")))
}

func TestANodeUnderRepairHoldsNoPermitButDoesHoldAProof(t *testing.T) {
	s := newScene(t, devThenProd)
	s.add("v1.35.2", "dev")
	s.add("v1.34.6", "prod")
	s.breakNodes("dev", "node-0")
	s.breakNodes("prod", "node-0")
	run := s.runTo("1.35")
	s.Expect(s.plan()).To(BeEmpty())
	s.expectCause(run, api.ReasonBusy, "ns/dev", "node-0")
	s.breakNodes("dev")
	s.Expect(s.pass(time.Minute)).To(ConsistOf("prod"))
}

func withPortalPool(azure *fleet.AzureState) {
	azure.Pools = append(azure.Pools, fleet.AzurePool{Name: "portal", State: fleet.Succeeded, Version: version.Of("v1.33.8")})
}

func TestAPoolOutsideTheTopologyKeepsItsStageFromProving(t *testing.T) {
	for _, at := range []string{"v1.34.6", "v1.35.2"} {
		s := newScene(t, devThenProd)
		s.add(at, "dev")
		s.add("v1.34.6", "prod")
		s.azure["dev"] = withPortalPool
		run := s.runTo("1.35")
		s.Expect(s.plan()).To(BeEmpty())
		s.expectCause(run, api.ReasonBlockingFinding, `Pool "portal" is at v1.33.8`)
		s.member("dev").Accepted = fleet.Accepted{fleet.UnmanagedPool}
		s.Expect(s.plan()).To(HaveLen(1))
	}

	s, run := soakingScene(t, "")
	s.azure["dev"] = withPortalPool
	s.Expect(s.pass(4 * time.Hour)).To(BeEmpty())
	s.expectCause(run, api.ReasonBlockingFinding, `Pool "portal"`)
}

func TestAHeldClusterGetsNoPermitAndNoRetry(t *testing.T) {
	deferred := []fleet.Finding{{Name: fleet.PoolUpgradeDeferred, Verdict: fleet.Refused}}
	s := newScene(t, `stages: [{name: dev, maxConcurrency: 1}]`)
	s.add("v1.34.6", "dev-1", "dev-2")
	s.member("dev-1").Holds = deferred
	run := s.runTo("1.35")
	s.Expect(s.plan()).To(ConsistOf("dev-2"))
	s.member("dev-2").Holds = deferred
	s.end(api.PermitFailed, "dev-2")
	s.plan()
	run.Spec.Attempt++
	s.Expect(s.after(time.Minute)).To(BeEmpty())
	s.Expect(s.reasons()).To(HaveEach(api.ReasonBlockingFinding))
}

func TestAfterAnExpiryTheOthersGoFirst(t *testing.T) {
	s := newScene(t, `stages: [{name: prod, maxConcurrency: 1, groups: [{name: eu}, {name: us}]}]`)
	s.add("v1.34.6", "eu-1", "eu-2", "us-1")
	s.runTo("1.35")
	expire := func(name string) []string {
		s.end(api.PermitExpired, name)
		return s.after(api.ExpiryGrace)
	}
	s.Expect(s.plan()).To(ConsistOf("eu-1"))
	s.Expect(expire("eu-1")).To(ConsistOf("eu-2"))
	s.Expect(expire("eu-2")).To(ConsistOf("us-1"))
	s.Expect(s.finish("us-1")).To(ConsistOf("eu-1"))
	s.Expect(expire("eu-1")).To(ConsistOf("eu-2"))
}
