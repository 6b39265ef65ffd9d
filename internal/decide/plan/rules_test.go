package plan

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// These go through all of the planner's steps, and several runs.

func TestAPatchsProofDoesNotVouchForAMinor(t *testing.T) {
	s := newScene(t, `stages: [{name: dev, afterGates: [{name: bake, appliesTo: [Minor], soak: 7d}]}, {name: prod}]`)
	s.add("v1.33.8", "dev", "prod")
	s.runTo("1.34.5")
	s.plan()
	s.finish("dev")
	s.run("patch", `{priority: 1, upgrade: {type: Patch, kubernetesVersion: "1.34.6"}}`)
	s.Expect(s.after(time.Hour)).To(ConsistOf("dev"))
	s.Expect(s.finish("dev")).To(BeEmpty())

	full := s.run("full", `upgrade: {kubernetesVersion: "1.34.6"}`)
	s.Expect(s.after(time.Hour)).To(BeEmpty())
	s.expectCause(full, api.ReasonSoaking)
}

// provenScene has dev proven by an approval, and prod held by a suspension.
func provenScene(t *testing.T) (*scene, *api.UpdateRun) {
	s := newScene(t, `stages: [{name: dev, afterGates: [{name: board, approval: {}}]}, {name: prod}]`)
	s.add("v1.34.6", "dev", "prod")
	run := s.runTo("1.35")
	s.plan()
	run.Spec.Suspend = true
	s.decide(run, "board", api.Approve, "ann")
	s.finish("dev")
	s.Expect(s.Strategy.Status.Stages[0].ProvenVersion).To(BeEquivalentTo("v1.35.2"))
	s.now = s.now.Add(time.Minute)
	return s, run
}

func TestARejectionTakesAProofBack(t *testing.T) {
	for name, then := range map[string]func(*scene, *api.UpdateRun) *api.UpdateRun{
		"a retry": func(_ *scene, run *api.UpdateRun) *api.UpdateRun { return run },
		"deleting the rejection": func(s *scene, run *api.UpdateRun) *api.UpdateRun {
			s.Approvals = s.Approvals[:1]
			return run
		},
		"another run": func(s *scene, _ *api.UpdateRun) *api.UpdateRun {
			s.Runs = nil
			return s.run("again", `upgrade: {kubernetesVersion: "1.35"}`)
		},
	} {
		t.Run(name, func(t *testing.T) {
			s, run := provenScene(t)
			s.decide(run, "board", api.Reject, "bob")
			s.plan()
			s.Expect(s.Strategy.Status.Stages[0].ProvenVersion).To(BeEmpty())

			run.Spec.Suspend, run.Spec.Attempt = false, 2
			run = then(s, run)
			s.Expect(s.after(time.Minute)).To(BeEmpty())
			s.expectCause(run, api.ReasonWaitingForApproval)
			s.decide(run, "board", api.Approve, "ann")
			s.Expect(s.plan()).To(ConsistOf("prod"))
		})
	}
}

func TestARejectionHoldsForEveryRunOfTheVersion(t *testing.T) {
	s, first := provenScene(t)
	second := s.run("second", `{suspend: true, upgrade: {kubernetesVersion: "1.35"}}`)
	s.plan()
	s.decide(second, "board", api.Reject, "bob")
	s.plan()
	s.Runs, s.Approvals, first.Spec.Suspend = s.Runs[:1], s.Approvals[:1], false
	s.Expect(s.after(time.Minute)).To(BeEmpty())
	s.expectCause(first, api.ReasonWaitingForApproval)
}

func TestAnUndoneSkipRestoresItsGate(t *testing.T) {
	s, run := soakingScene(t, "")
	run.Spec.Suspend, run.Spec.Skip = true, []api.Skip{{GateName: "bake", Reason: "hurry"}}
	s.after(time.Minute)
	run.Spec.Suspend, run.Spec.Skip = false, nil
	s.Expect(s.after(time.Minute)).To(BeEmpty())
	s.expectCause(run, api.ReasonSoaking)
	s.Expect(s.after(3*time.Hour + time.Second)).To(ConsistOf("prod"))
}

func TestAClusterThatJoinsWithTheVersionIsSeenAndSoaked(t *testing.T) {
	s := newScene(t, `stages: [{name: dev, afterGates: [{name: bake, soak: 1h}, {name: board, approval: {}}]}, {name: prod}]`)
	s.add("v1.35.2", "dev-1")
	s.add("v1.34.6", "prod")
	run := s.runTo("1.35")
	s.plan()
	s.after(time.Hour)
	s.expectCause(run, api.ReasonWaitingForApproval)

	s.add("v1.35.2", "dev-2")
	s.breakNodes("dev-2", "node-0", "node-1")
	s.decide(run, "board", api.Approve, "ann")
	s.Expect(s.after(time.Minute)).To(BeEmpty())
	s.expectCause(run, api.ReasonUnhealthy, "ns/dev-2")
	s.Expect(run.Status.Stages[0].Gates).To(BeEmpty())

	s.breakNodes("dev-2")
	s.Expect(s.after(time.Minute)).To(BeEmpty())
	s.Expect(s.after(time.Hour)).To(ConsistOf("prod"))
}

func TestAStageIsSeenAgainBeforeTheNextOnesFirstStep(t *testing.T) {
	s := newScene(t, `stages: [{name: dev}, {name: prod, maxConcurrency: 1, beforeGates: [{name: board, approval: {}}]}]`)
	s.add("v1.34.6", "dev", "prod-1", "prod-2")
	run := s.runTo("1.35")
	s.plan()
	s.finish("dev")
	s.breakNodes("dev", "node-0", "node-1")
	s.decide(run, "board", api.Approve, "ann")
	s.Expect(s.after(time.Second)).To(BeEmpty())
	s.expectCause(run, api.ReasonWaitingForStage, "ns/dev", "node-0", "kubectl sluice skip up --cluster ns/dev")

	s.breakNodes("dev")
	s.Expect(s.after(time.Minute)).To(ConsistOf("prod-1"))
}

func TestEveryRunCountsAClustersFailure(t *testing.T) {
	for name, failsFirst := range map[string]bool{"it fails after the new run is made": false, "it had failed before": true} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, `stages: [{name: dev, maxConcurrency: 1}]`)
			s.add("v1.34.6", "dev-1", "dev-2")
			s.runTo("1.35")
			s.plan()
			if failsFirst {
				s.end(api.PermitFailed, "dev-1")
			}
			s.Runs, s.now = nil, s.now.Add(time.Minute)
			run := s.run("again", `upgrade: {kubernetesVersion: "1.35"}`)
			if s.Expect(s.plan()).To(BeEmpty()); !failsFirst {
				s.end(api.PermitFailed, "dev-1")
			}
			s.Expect(s.plan()).To(BeEmpty())
			s.expectCause(run, api.ReasonClusterFailed, "ns/dev-1", "kubectl sluice retry again")

			run.Spec.Attempt++
			s.Expect(s.after(time.Minute)).To(ConsistOf("dev-1"))
		})
	}
}

func TestDeletingAHaltedRunReleasesNoOther(t *testing.T) {
	s := newScene(t, `stages: [{name: dev, beforeGates: [{name: board, appliesTo: [Minor], approval: {}}]}]`)
	s.add("v1.34.5", "dev")
	s.decide(s.runTo("1.35"), "board", api.Reject, "bob")
	patch := s.run("patch", `upgrade: {type: Patch, kubernetesVersion: "1.34"}`)
	s.Expect(s.plan()).To(BeEmpty())
	s.Runs = s.Runs[1:]
	s.Expect(s.plan()).To(BeEmpty())
	s.expectCause(patch, api.ReasonRunDeleted, `"up"`)
	patch.Spec.Attempt++
	s.Expect(s.plan()).To(ConsistOf("dev"))
}

func TestADeletedRunForABumpComesBackSuspended(t *testing.T) {
	deleted := func() *scene {
		s := bumpScene(t, `stages: [{name: dev}]`)
		s.add("v1.34.5", "dev")
		s.bump("v1.34.6", "dev")
		s.member("dev").Paused = true
		s.plan()
		s.Runs, s.member("dev").Paused = nil, false
		s.Expect(s.after(time.Minute)).To(BeEmpty())
		s.expectCause(s.Runs[0], api.ReasonSuspended, `"shop-v1-34-6" was deleted`, "kubectl sluice resume shop-v1-34-6-2")
		return s
	}
	s := deleted()
	s.Runs[0].Spec.Suspend = false
	s.Expect(s.plan()).To(ConsistOf("dev"))

	s = deleted()
	s.bump("v1.34.5", "dev")
	s.plan()
	s.expectCause(s.Runs[0], api.ReasonCompleted, "none waits for it")
	s.bump("v1.34.6", "dev")
	s.Expect(s.after(time.Minute)).To(ConsistOf("dev"))
}

func TestARefusedRunShowsOnTheStrategyAndTheMember(t *testing.T) {
	s := bumpScene(t, `stages: [{name: dev}]`)
	s.add("v1.34.5", "dev")
	s.plan()
	s.bump("v1.34.6", "dev")
	s.RunRefusal = "denied by policy"
	result := Plan(s.Snapshot, s.now)
	s.Expect(api.Summary(result.StrategyStatus.Conditions).Message).To(ContainSubstring("denied by policy"))
	s.Expect(ReportMembers(&s.Snapshot, &result)[0].Status().Cause.Reason).To(Equal(api.ReasonRunRefused))
}

func TestAHaltedRunWithoutItsStrategyAdvisesNoRetry(t *testing.T) {
	s := newScene(t, devThenProd)
	s.add("v1.34.6", "dev", "prod")
	run := s.runTo("1.35")
	s.plan()
	s.end(api.PermitFailed, "dev")
	s.plan()

	orphaned := s.Snapshot
	orphaned.Strategy = nil
	run.Status = Plan(orphaned, s.now).Runs[0].Status
	s.expectCause(run, api.ReasonStrategyNotFound)
	s.Expect(run.Status).To(And(HaveField("Phase", api.RunHalted), HaveField("Remedies", ConsistOf(HaveField("Action", api.RemedyCancel)))))

	s.plan()
	s.expectCause(run, api.ReasonClusterFailed, "ns/dev")
	s.Expect(run.Status.Remedies).To(ConsistOf(HaveField("Action", api.RemedyRetry)))
}

func TestAStepWhoseCheckCannotBeMadeDoesNotStart(t *testing.T) {
	s := newScene(t, `{checks: [{name: smoke, at: [AfterCluster], http: {url: "http://x", pass: "true"}}], stages: [{name: dev}]}`)
	s.add("v1.34.6", "dev")
	run := s.runTo("1.35")
	s.measure("smoke", fleet.Errored)
	s.Expect(s.plan()).To(BeEmpty())
	s.expectCause(run, api.ReasonWaitingForCheck, `"smoke" could not be made`)
	s.Expect(s.result.Requests.Checks).To(ConsistOf(HaveField("Subject.DryRun", true)))
	s.measure("smoke", fleet.Passed)
	s.Expect(s.plan()).To(ConsistOf("dev"))
}

func TestALaterStageAsksForNoApprovalOnceAProofHasFallen(t *testing.T) {
	s := newScene(t, `stages: [{name: dev, afterGates: [{name: qa, approval: {}}]}, {name: prod, beforeGates: [{name: board, approval: {}}]}]`)
	s.add("v1.35.2", "dev")
	s.add("v1.34.6", "prod")
	run := s.runTo("1.35")
	s.decide(run, "qa", api.Approve, "ann")
	s.plan()
	s.expectCause(run, api.ReasonWaitingForApproval, "board")
	s.decide(run, "qa", api.Reject, "bob")
	s.plan()
	s.Expect(run.Status).To(And(HaveField("CurrentStage", BeEquivalentTo("dev")), HaveField("Stages", HaveEach(HaveField("Gates", BeEmpty())))))
}
