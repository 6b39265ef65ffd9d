package plan

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/gate"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

func TestApprovals(t *testing.T) {
	s := newScene(t, `stages: [{name: prod, beforeGates: [{name: board, approval: {minApprovals: 2, userGroups: [sre], expiresAfter: 1d}}]}]`)
	s.add("v1.33.8", "prod")
	run := s.run("up", `{suspend: true, upgrade: {kubernetesVersion: "1.35"}, skip: [{gateName: board, reason: hurry}]}`)
	s.decide(run, "board", api.Approve, "ann", "sre")
	s.decide(run, "board", api.Approve, "ann", "sre")
	s.decide(run, "board", api.Approve, "dan", "dev")
	s.decide(run, "board", api.Approve, "eve", "sre").Spec.RunRef.UID = "an earlier run"
	s.decide(run, "board", api.Approve, "fay", "sre").Spec.Waves = []api.Version{"1.35.2"}
	s.plan()
	s.Expect(run.Status.Phase).To(Equal(api.RunPending))
	s.Expect(run.Status.Waves).To(HaveLen(2), "a suspended run shows its plan")

	run.Spec.Suspend = false
	s.Expect(s.plan()).To(BeEmpty())
	s.expectCause(run, api.ReasonWaitingForApproval, "1 of 2")
	s.Expect(s.result.WakeAt).To(Equal(monday.Add(24 * time.Hour)))
	s.now = s.now.Add(time.Hour)
	s.decide(run, "board", api.Approve, "bob", "sre")
	s.Expect(s.plan()).To(ConsistOf("prod"))

	s.now = s.now.Add(23 * time.Hour)
	s.Expect(s.finish("prod")).To(BeEmpty())
	s.expectCause(run, api.ReasonWaitingForApproval, "1 of 2", "v1.35.2")
	s.decide(run, "board", api.Approve, "fay", "sre")
	s.Expect(s.plan()).To(ConsistOf("prod"))
}

func TestARejectionHaltsOneAttemptAtOnce(t *testing.T) {
	s := newScene(t, `stages: [{name: dev}, {name: prod, beforeGates: [{name: board, approval: {}}]}]`)
	s.add("v1.34.6", "dev", "prod")
	run := s.runTo("1.35")
	s.decide(run, "board", api.Approve, "ann")
	s.decide(run, "board", api.Reject, "ann")
	s.Expect(s.plan()).To(BeEmpty())
	s.expectCause(run, api.ReasonRejected, "ann")
	run.Spec.Attempt++
	s.Expect(s.plan()).To(ConsistOf("dev"))
	s.Expect(s.finish("dev")).To(BeEmpty(), "her earlier approval does not come back")
}

func TestARejectionClosesAGateThatHadOpened(t *testing.T) {
	s := newScene(t, `stages: [{name: prod, maxConcurrency: 1, beforeGates: [{name: board, approval: {}}]}]`)
	s.add("v1.34.6", "prod-1", "prod-2")
	run := s.runTo("1.35")
	s.decide(run, "board", api.Approve, "ann")
	s.Expect(s.plan()).To(ConsistOf("prod-1"))
	s.decide(run, "board", api.Reject, "bob")
	s.Expect(s.finish("prod-1")).To(BeEmpty())
	run.Spec.Attempt++
	s.Expect(s.plan()).To(BeEmpty())
	s.expectCause(run, api.ReasonWaitingForApproval)
	s.decide(run, "board", api.Approve, "ann")
	s.Expect(s.plan()).To(ConsistOf("prod-2"))
}

func TestAGateForMinorsOutlastsAnImageStep(t *testing.T) {
	s := newScene(t, `stages: [{name: dev, afterGates: [{name: board, appliesTo: [Minor], approval: {}}]}, {name: prod}]`)
	s.add("v1.33.8", "dev")
	s.add("v1.34.5", "prod")
	run := s.runTo("1.34")
	s.plan()
	s.finish("dev")
	s.images = map[string]version.Image{"west": pinnedImage}
	s.run("images", `upgrade: {type: NodeImageOnly}`)
	s.Expect(s.plan()).To(ConsistOf("dev"))
	s.expectCause(run, api.ReasonWaitingForApproval)
}

func TestAClusterThatIsMadeAgainAtAGateProvesNothingUntilAzureHasIt(t *testing.T) {
	s := newScene(t, `stages: [{name: dev, afterGates: [{name: board, approval: {}}]}, {name: prod}]`)
	s.add("v1.34.6", "dev", "prod")
	run := s.runTo("1.35")
	s.plan()
	s.finish("dev")
	s.member("dev").Permits, s.member("dev").ControlPlane.State = nil, fleet.Failed
	s.decide(run, "board", api.Approve, "ann")
	s.Expect(s.plan()).To(BeEmpty())
	s.expectCause(run, api.ReasonUnhealthy, "ns/dev")
}

func soakingScene(t *testing.T, checks string) (*scene, *api.UpdateRun) {
	s := newScene(t, checks+"\nstages: [{name: dev, afterGates: [{name: bake, soak: 3h}]}, {name: prod}]")
	s.add("v1.34.6", "dev", "prod")
	run := s.runTo("1.35")
	s.plan()
	s.finish("dev")
	return s, run
}

func TestASoakWritesOnlyItsCheckpoints(t *testing.T) {
	s, run := soakingScene(t, "")
	before := run.Status.DeepCopy()
	s.Expect(s.after(59 * time.Minute)).To(BeEmpty())
	s.Expect(&run.Status).To(Equal(before))
	s.Expect(s.after(2 * time.Hour)).To(BeEmpty())
	s.Expect(s.after(time.Minute)).To(ConsistOf("prod"))
}

func TestTimeInWhichSluiceWasDownDoesNotSoak(t *testing.T) {
	s, _ := soakingScene(t, "")
	s.after(time.Hour)
	s.after(30 * time.Minute)
	s.member("dev").Observations = fleet.Observations{}
	s.Expect(s.after(24 * time.Hour)).To(BeEmpty())
	s.Expect(s.after(2*time.Hour - time.Second)).To(BeEmpty())
	s.Expect(s.after(time.Second)).To(ConsistOf("prod"))
}

const soakCheck = `checks: [{name: errors, at: [DuringSoak], failureLimit: 1, http: {url: "http://x", pass: "true"}}]`

func TestTimeInWhichACheckCouldNotRunDoesNotSoak(t *testing.T) {
	s, run := soakingScene(t, soakCheck)
	step := func(passed time.Duration, outcome fleet.Outcome) []string {
		s.now = s.now.Add(passed)
		s.measure("errors", outcome)
		return s.plan()
	}
	step(0, fleet.Passed)
	step(30*time.Minute, fleet.Passed)
	for range 10 {
		step(time.Hour, fleet.Errored)
	}
	s.expectCause(run, api.ReasonSoakPaused, `check "errors" on ns/dev`)
	step(time.Hour, fleet.Passed)
	s.Expect(step(149*time.Minute, fleet.Passed)).To(BeEmpty())
	s.Expect(step(time.Minute, fleet.Passed)).To(ConsistOf("prod"))
}

func TestAStoppedClusterThatHasTheVersionDoesNotPauseASoakBeforeTheOthers(t *testing.T) {
	s := newScene(t, "stages: [{name: dev, beforeGates: [{name: wait, soak: 1h}]}]")
	s.add("v1.34.6", "dev-1")
	s.add("v1.35.2", "dev-2")
	s.member("dev-2").Settings.Stopped = true
	s.member("dev-2").Permits = fleet.Permits{{
		Spec: api.ClusterUpdateSpec{Upgrade: api.Step{KubernetesVersion: "v1.35.2"}}, Status: api.ClusterUpdateStatus{Phase: api.PermitSucceeded},
	}}
	run := s.runTo("1.35")
	s.Expect(s.plan()).To(BeEmpty())
	s.expectCause(run, api.ReasonSoaking)
	s.Expect(s.after(time.Hour)).To(ConsistOf("dev-1"))
}

func TestASoakFails(t *testing.T) {
	s, run := soakingScene(t, soakCheck)
	s.measure("errors", fleet.Bad)
	s.plan()
	s.expectCause(run, api.ReasonSoakPaused)
	s.measure("errors", fleet.Bad)
	s.plan()
	s.expectCause(run, api.ReasonGateFailed, `"bake"`, "it is Bad")

	s, run = soakingScene(t, "")
	s.breakNodes("dev", "node-0", "node-1")
	for range gate.UnhealthyInARow {
		s.Expect(run.Status.Phase).To(Equal(api.RunRunning))
		s.after(time.Minute)
	}
	s.expectCause(run, api.ReasonGateFailed, "node-0")
}

func TestAClusterThatJoinsASoakingStageRestartsTheSoak(t *testing.T) {
	s, _ := soakingScene(t, "")
	s.after(2 * time.Hour)
	s.add("v1.34.6", "dev-new")
	s.Expect(s.plan()).To(ConsistOf("dev-new"))
	s.finish("dev-new")
	s.Expect(s.after(2 * time.Hour)).To(BeEmpty())
	s.Expect(s.after(time.Hour)).To(ConsistOf("prod"))
}

func TestGatesOpenInOrderAndOnlyForTheirChanges(t *testing.T) {
	s := newScene(t, `
checks: [{name: calm, at: [BeforeCluster], http: {url: "http://x", pass: "true"}}]
stages:
- name: prod
  groups:
  - name: eu
    beforeGates:
    - {name: images, appliesTo: [NodeImage, Patch], approval: {}}
    - {name: tuesday, schedule: {days: [Tuesday], start: "09:00"}}
    - {name: smoke, check: {errorLimit: 1, http: {url: "http://x", pass: "true"}}}
  - name: us`)
	s.add("v1.34.6", "eu", "us")
	run := s.runTo("1.35")
	s.measure("calm", fleet.Bad)
	s.Expect(s.plan()).To(BeEmpty())
	s.Expect(s.reasons()).To(Equal(map[string]api.Reason{"eu": api.ReasonWaitingForSchedule, "us": api.ReasonWaitingForCheck}))
	s.measure("calm", fleet.Passed)
	s.Expect(s.plan()).To(ConsistOf("us"))
	s.finish("us")
	s.Expect(s.result.WakeAt).To(BeTemporally("==", monday.Add(24*time.Hour)))
	s.Expect(s.result.Requests.Checks).To(BeEmpty())

	s.measure("smoke", fleet.Errored)
	s.Expect(s.after(24 * time.Hour)).To(BeEmpty())
	s.expectCause(run, api.ReasonWaitingForCheck, "smoke")
	s.measure("smoke", fleet.Errored)
	s.plan()
	s.expectCause(run, api.ReasonGateFailed, "smoke")

	s.measure("smoke", fleet.Passed)
	run.Spec.Attempt++
	s.Expect(s.plan()).To(ConsistOf("eu"))
}
