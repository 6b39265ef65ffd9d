package plan

import (
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

const devThenProd = `stages: [{name: dev}, {name: prod}]`

func TestWavesTakeTheNewestPatchThatAllAllow(t *testing.T) {
	s := newScene(t, devThenProd)
	s.add("v1.32.9", "dev", "prod-1", "prod-2")
	s.Catalogs["east"] = catalog("v1.32.9", "v1.33.7", "v1.34.5", "v1.34.6")
	s.member("prod-1").Azure.Region = "east"
	s.member("prod-2").Class = fleet.Class{Name: "listed", Versions: []version.Version{version.Of("v1.33.7"), version.Of("v1.33.8"), version.Of("v1.34.5"), version.Of("v1.35.2")}}
	run := s.runTo("1.35")
	s.plan()
	s.Expect(run.Status.Waves).To(Equal([]api.Version{"v1.33.7", "v1.34.5", "v1.35.2"}))
}

func TestMembersThatAreExcused(t *testing.T) {
	s := newScene(t, `stages: [{name: dev}]`)
	s.add("v1.34.6", "dev-1", "dev-skipped", "dev-stopped", "dev-unsupported", "stray")
	s.add("v1.29.1", "dev-ancient")
	s.member("dev-stopped").Settings.Stopped = true
	s.member("dev-unsupported").Unsupported = "It has no ClusterClass"
	run := s.run("up", `{upgrade: {kubernetesVersion: "1.35"}, skip: [{clusterRef: {namespace: ns, name: dev-skipped}, reason: old}]}`)
	s.Expect(s.plan()).To(ConsistOf("dev-1"))
	s.Expect(run.Status.Waves).To(HaveLen(1), "a member with no path adds no wave")
	s.Expect(run.Status.Exceptions).NotTo(ContainElement(HaveField("Reason", api.ReasonClusterStopped)), "it may yet be started")
	s.finish("dev-1")
	s.expectCause(run, api.ReasonCompletedWithExceptions,
		"ClusterStopped (ns/dev-stopped); NoUpgradePath (ns/dev-ancient); Skipped (ns/dev-skipped); Unassigned (ns/stray); Unsupported (ns/dev-unsupported)")
}

func TestAClusterInTwoStrategiesIsExcusedAndHeld(t *testing.T) {
	s := newScene(t, devThenProd)
	s.add("v1.34.6", "dev")
	other := *s.Strategy
	other.Name, other.Spec.Enforcement = "other", api.Observe
	placement := fleet.NewPlacer([]api.UpdateStrategy{*s.Strategy, other}).Place(&s.member("dev").Identity)
	s.Expect(placement).To(And(HaveField("Enforced", true), HaveField("Stage", BeEmpty()), HaveField("Problem.Reason", api.ReasonConflict)))
}

func TestAStageMustProveSomething(t *testing.T) {
	s := newScene(t, `stages: [{name: canary, optional: true}, {name: dev}, {name: prod}]`)
	s.add("v1.34.6", "dev", "prod")
	s.member("dev").Settings.Stopped = true
	run := s.runTo("1.35")
	s.Expect(s.plan()).To(BeEmpty())
	s.expectCause(run, api.ReasonNothingProven, "--stage dev")
	run.Spec.Skip = []api.Skip{{StageName: "dev", Reason: "stopped for the holidays"}}
	s.Expect(s.plan()).To(ConsistOf("prod"))
	s.Expect(s.Strategy.Status.Stages[1].ProvenVersion).To(BeEmpty())
}

func TestAClusterAtTheVersionIsDoneOnlyOnEvidence(t *testing.T) {
	s := newScene(t, devThenProd)
	s.add("v1.35.2", "dev")
	s.add("v1.34.6", "prod")
	s.breakNodes("dev", "node-0", "node-1")
	run := s.runTo("1.35")
	s.Expect(s.plan()).To(BeEmpty())
	s.expectCause(run, api.ReasonUnhealthy, "ns/dev", "node-0")
	s.breakNodes("dev")
	s.Expect(s.after(time.Minute)).To(ConsistOf("prod"))
}

func TestAProofLastsWhileItsSelectorsDo(t *testing.T) {
	s := newScene(t, `stages: [{name: dev, afterGates: [{name: bake, soak: 1h}]}, {name: prod, maxConcurrency: 1}]`)
	s.add("v1.35.2", "dev")
	s.add("v1.34.6", "prod-1", "prod-2")
	s.runTo("1.35")
	s.Expect(s.plan()).To(BeEmpty(), "a stage with no work still soaks")
	s.Expect(s.after(time.Hour)).To(ConsistOf("prod-1"))

	s.Runs = nil
	s.run("again", `upgrade: {kubernetesVersion: "1.35"}`)
	s.Strategy.Spec.Stages[1].MaxConcurrency = nil
	s.Expect(s.plan()).To(ConsistOf("prod-2"), "a proven stage passes at once")

	s.add("v1.34.6", "prod-3")
	s.Strategy.Spec.Stages[0].ClusterSelector = &metav1.LabelSelector{MatchLabels: map[string]string{api.GroupLabel: "dev"}}
	s.Expect(s.after(time.Second)).To(BeEmpty())
	s.Expect(s.Strategy.Status.Stages[0].ProvenVersion).To(BeEmpty())
}

func TestAClusterThatJoinsAFinishedStageCatchesUpOrIsMissed(t *testing.T) {
	s := newScene(t, devThenProd)
	s.add("v1.33.8", "dev", "prod")
	run := s.runTo("1.35")
	s.plan()
	s.finish("dev")
	s.add("v1.32.9", "dev-late")
	s.Expect(s.plan()).To(BeEmpty())
	s.Expect(s.finish("prod")).To(ConsistOf("dev", "dev-late"))
	s.finish("dev", "dev-late")
	s.finish("dev-late")
	s.Expect(s.finish("dev-late")).To(ConsistOf("prod"))
	var steps []api.Version
	for _, permit := range s.member("dev-late").Permits {
		steps = append(steps, permit.Spec.Upgrade.KubernetesVersion)
	}
	s.Expect(steps).To(Equal([]api.Version{"v1.33.8", "v1.34.6", "v1.35.2"}))

	s.add("v1.34.6", "dev-later")
	s.finish("prod")
	s.expectCause(run, api.ReasonCompletedWithExceptions, "Missed (ns/dev-later)")
}

func TestARetryRepinsAWithdrawnPatchAndProvesItAgain(t *testing.T) {
	s := newScene(t, devThenProd)
	s.add("v1.34.6", "dev", "prod")
	run := s.runTo("1.35")
	s.plan()
	s.Catalogs["west"] = catalog("v1.34.6", "v1.35.3")
	s.Expect(s.finish("dev")).To(BeEmpty())
	s.expectCause(run, api.ReasonVersionNotOffered, "kubectl sluice retry up")
	run.Spec.Attempt++
	s.Expect(s.plan()).To(ConsistOf("dev"))
	s.Expect(run.Status.Waves).To(Equal([]api.Version{"v1.35.3"}))
}

func TestAReplacedWaveNeedsItsApprovalAgain(t *testing.T) {
	s := newScene(t, `stages: [{name: dev}, {name: prod, beforeGates: [{name: board, approval: {}}]}]`)
	s.add("v1.34.6", "dev", "prod")
	run := s.runTo("1.35")
	s.plan()
	s.decide(run, "board", api.Approve, "ann")
	s.Catalogs["west"] = catalog("v1.34.6", "v1.35.3")
	s.Expect(s.finish("dev")).To(BeEmpty())
	run.Spec.Attempt++
	s.Expect(s.plan()).To(ConsistOf("dev"))
	s.Expect(s.finish("dev")).To(BeEmpty())
	s.expectCause(run, api.ReasonWaitingForApproval, "v1.35.3")

	s.decide(run, "board", api.Approve, "ann")
	run.Spec.Attempt++
	s.Expect(s.plan()).To(ConsistOf("prod"), "a retry that replaces nothing keeps it")
}

func TestABlockedPatchProvesNoEarlierOne(t *testing.T) {
	s := newScene(t, "blockedVersions: [{version: v1.35.2, reason: DNS}]\n"+devThenProd)
	s.Catalogs["west"] = catalog("v1.34.6", "v1.35.1", "v1.35.2")
	s.add("v1.35.2", "dev")
	s.add("v1.34.6", "prod")
	run := s.runTo("1.35")
	s.Expect(s.plan()).To(BeEmpty())
	s.expectCause(run, api.ReasonNothingProven, "v1.35.1", "--stage dev")

	s.add("v1.34.6", "dev-2")
	s.Expect(s.plan()).To(ConsistOf("dev-2"))
	s.Expect(s.finish("dev-2")).To(ConsistOf("prod"))
}

func TestAStepThatHasBegunRehearsesForLaterStages(t *testing.T) {
	s := newScene(t, devThenProd)
	s.add("v1.34.6", "dev", "prod")
	first := s.runTo("1.35")
	s.plan()
	s.moveTo("dev", "v1.35.2")
	s.end(api.PermitFailed, "dev")
	first.Spec.Cancel = &api.Cancellation{Reason: "start again"}
	s.plan()
	second := s.run("again", `upgrade: {kubernetesVersion: "1.35"}`)
	s.plan()
	s.Expect(second.Status.Waves).To(HaveLen(1))
	s.Expect(second.Status.Unrehearsed).To(BeEmpty())
}

func TestARunThatLostItsStatusHalts(t *testing.T) {
	s := newScene(t, devThenProd)
	s.add("v1.34.6", "dev", "prod")
	run := s.runTo("1.35")
	s.plan()
	run.Status, s.Strategy.Status = api.UpdateRunStatus{}, api.UpdateStrategyStatus{}
	s.Expect(s.finish("dev")).To(BeEmpty())
	s.expectCause(run, api.ReasonRestored)
	run.Spec.Attempt++
	s.Expect(s.plan()).To(ConsistOf("prod"))
	s.finish("prod")

	run.Status = api.UpdateRunStatus{}
	s.add("v1.34.6", "dev-new")
	s.Expect(s.plan()).To(BeEmpty())
	s.Expect(run.Status.Phase).To(Equal(api.RunCompleted))
}

func TestAStagesProofDoesNotVouchForAClusterInMidStep(t *testing.T) {
	s := newScene(t, `{maxAllowedFailures: 1, stages: [{name: dev}]}`)
	s.add("v1.34.5", "dev-1", "dev-2")
	s.runTo("1.35")
	s.plan()
	patch := s.run("patch", `upgrade: {kubernetesVersion: "1.34.6"}`)
	s.plan()

	s.moveTo("dev-2", "v1.35.2")
	s.member("dev-2").Pools[0].State = fleet.Failed
	s.breakNodes("dev-2", "node-0", "node-1")
	s.end(api.PermitFailed, "dev-2")
	s.finish("dev-1")
	s.Expect(s.Strategy.Status.Stages[0].ProvenVersion).To(BeEquivalentTo("v1.35.2"))
	s.Expect(patch.Status.Phase).To(Equal(api.RunRunning))

	s.moveTo("dev-2", "v1.35.2")
	s.after(time.Minute)
	s.expectCause(patch, api.ReasonUnhealthy, "dev-2")
	s.breakNodes("dev-2")
	s.after(time.Minute)
	s.expectCause(patch, api.ReasonCompleted)
}

func TestACompletedRunThatLostItsStatusCanStillBeRetried(t *testing.T) {
	s := newScene(t, `{maxAllowedFailures: 1, stages: [{name: dev}]}`)
	s.add("v1.34.6", "dev-1", "dev-2")
	run := s.runTo("1.35")
	s.plan()
	s.end(api.PermitFailed, "dev-2")
	s.finish("dev-1")
	s.expectCause(run, api.ReasonCompletedWithExceptions)

	run.Status = api.UpdateRunStatus{}
	s.Expect(s.plan()).To(BeEmpty())
	run.Spec.Attempt++
	s.Expect(s.after(time.Minute)).To(ConsistOf("dev-2"))
	s.finish("dev-2")
	s.expectCause(run, api.ReasonCompleted, "is complete")
}

func bumpScene(t *testing.T, spec string) *scene {
	return newScene(t, "versionSource: Cluster\n"+spec)
}

func (s *scene) bump(to string, names ...string) {
	for _, name := range names {
		s.member(name).Desired = version.Of(to)
	}
}

func TestBumpsMakeOneRunForEachVersion(t *testing.T) {
	s := bumpScene(t, devThenProd)
	s.add("v1.34.5", "dev-1", "dev-2", "prod")
	s.bump("v1.34.6", "dev-1", "prod")
	s.Expect(s.plan()).To(ConsistOf("dev-1"))
	s.Expect(s.finish("dev-1")).To(BeEmpty())
	s.expectCause(s.Runs[0], api.ReasonWaitingForBump, "ns/dev-2")

	s.bump("v1.35.2", "dev-2")
	s.Expect(s.plan()).To(ConsistOf("dev-2"))
	s.Expect(s.finish("dev-2")).To(ConsistOf("prod"))
	s.finish("prod")
	s.Expect(s.Runs).To(HaveExactElements(HaveField("Name", "shop-v1-34-6"), HaveField("Name", "shop-v1-35-2")))
	s.Expect(s.Runs).To(HaveEach(HaveField("Status.Phase", api.RunCompleted)))
}

func TestARunWhoseBumpIsTakenBackClaimsNoRollout(t *testing.T) {
	s := bumpScene(t, "stages: [{name: dev, beforeGates: [{name: board, approval: {}}]}]")
	s.add("v1.34.5", "dev")
	s.bump("v1.34.6", "dev")
	s.Expect(s.plan()).To(BeEmpty())
	s.bump("v1.34.5", "dev")
	s.Expect(s.after(time.Minute)).To(BeEmpty())
	s.expectCause(s.Runs[0], api.ReasonCompleted, "No cluster has reached v1.34.6")
}

func TestASkippedBumpStaysSkipped(t *testing.T) {
	s := bumpScene(t, "historyLimit: 0\nstages: [{name: dev, maxConcurrency: 1}]")
	s.add("v1.34.5", "dev-1", "dev-2", "dev-3")
	s.bump("v1.34.6", "dev-1", "dev-2")
	s.plan()
	s.Runs[0].Spec.Skip = []api.Skip{{ClusterRef: &api.ClusterReference{Namespace: "ns", Name: "dev-2"}, Reason: "not today"}}
	s.Expect(s.finish("dev-1")).To(BeEmpty())
	s.Expect(s.Runs).To(HaveLen(1))
	s.Expect(s.result.Prune).To(BeEmpty())

	s.bump("v1.34.6", "dev-3")
	s.Expect(s.after(time.Minute)).To(ConsistOf("dev-3"))
	s.Expect(s.finish("dev-3")).To(BeEmpty())
}

func TestHistoryIsPrunedExceptWhatIsStillNeeded(t *testing.T) {
	s := bumpScene(t, "historyLimit: 1\nstages: [{name: dev}]")
	s.add("v1.33.7", "dev")
	byHand := s.run("by-hand", `upgrade: {type: NodeImageOnly}`)
	byHand.Annotations = map[string]string{api.StateAnnotation: string(api.StateCompleted)}
	for _, to := range []string{"v1.33.8", "v1.34.5", "v1.34.6"} {
		s.bump(to, "dev")
		s.after(time.Hour)
		s.finish("dev")
	}
	s.Expect(s.result.Prune).To(HaveExactElements(HaveField("Name", "shop-v1-33-8"), HaveField("Name", "shop-v1-34-5")))

	s.AwaitedRuns = sets.New("shop-v1-34-5")
	s.plan()
	s.Expect(s.result.Prune).To(HaveExactElements(HaveField("Name", "shop-v1-33-8")), "a profile has yet to see the other complete")
	s.AwaitedRuns = nil
	s.plan()
	s.Runs = slices.DeleteFunc(s.Runs, func(run *api.UpdateRun) bool { return slices.Contains(s.result.Prune, run) })
	s.Strategy.Spec.HistoryLimit, s.member("dev").UpgradeOpen = new(int32(0)), true
	s.plan()
	s.Expect(s.result.Prune).To(BeEmpty(), "AfterClusterUpgrade still needs the last permit")
}

func TestNothingStartsWithoutTheHooks(t *testing.T) {
	s := newScene(t, devThenProd)
	s.add("v1.34.6", "dev", "prod")
	s.ExtensionProblem = "no hooks in ns"
	run := s.runTo("1.35")
	s.Expect(s.plan()).To(BeEmpty())
	s.expectCause(run, api.ReasonExtensionNotReady, "no hooks in ns")
	s.Expect(run.Status.Conditions).To(ContainElement(HaveField("Type", api.StalledCondition)))
}

func TestSkippingAGroupExcusesOnlyItsClusters(t *testing.T) {
	s := newScene(t, `stages: [{name: prod, groups: [{name: eu}, {name: us}]}]`)
	s.add("v1.34.6", "eu-1", "us-1")
	run := s.run("up", `{upgrade: {kubernetesVersion: "1.35"}, skip: [{groupName: eu, reason: strike}]}`)
	s.Expect(s.plan()).To(ConsistOf("us-1"))
	s.Expect(s.finish("us-1")).To(BeEmpty())
	s.expectCause(run, api.ReasonCompletedWithExceptions, "ns/eu-1")
}

func TestARetryLooksAgainAtAClusterThatWasStopped(t *testing.T) {
	s := newScene(t, `stages: [{name: dev}]`)
	s.add("v1.34.6", "dev-1", "dev-2")
	run := s.runTo("1.35")
	s.member("dev-2").Health = &fleet.Health{Time: s.now, Azure: &fleet.AzureState{Settings: fleet.Settings{Stopped: true}}}
	s.plan()
	s.end(api.PermitSucceeded, "dev-1")
	s.member("dev-2").Health.Time = s.now
	s.plan()
	s.expectCause(run, api.ReasonCompletedWithExceptions, "ClusterStopped")
	run.Spec.Attempt++
	s.Expect(s.after(time.Hour)).To(ConsistOf("dev-2"))
}

func TestAWithdrawnPatchThatWasWrittenMustBeTakenBack(t *testing.T) {
	s := newScene(t, `stages: [{name: dev}]`)
	s.add("v1.34.6", "dev")
	run := s.runTo("1.35")
	s.plan()
	s.bump("v1.35.2", "dev")
	s.end(api.PermitExpired, "dev")
	s.Catalogs["west"] = catalog("v1.34.6", "v1.35.3")
	run.Spec.Attempt++
	s.Expect(s.after(time.Hour)).To(BeEmpty())
	s.expectCause(run, api.ReasonBumpPending, "kubectl sluice unbump ns/dev")
	s.bump("v1.34.6", "dev")
	s.Expect(s.plan()).To(ConsistOf("dev"))
}

func TestARefusedPermitIsExplainedAndBlocksNoOther(t *testing.T) {
	s := newScene(t, `stages: [{name: dev, maxConcurrency: 1}]`)
	s.add("v1.34.6", "dev-1", "dev-2")
	run := s.runTo("1.35")
	s.Refusals = map[fleet.Key]Refusal{s.member("dev-1").Key: {Message: "exceeded quota", Until: monday.Add(time.Minute)}}
	s.Expect(s.plan()).To(ConsistOf("dev-2"))
	s.Expect(s.finish("dev-2")).To(BeEmpty())
	s.expectCause(run, api.ReasonPermitRefused, "exceeded quota")
	s.Expect(s.result.WakeAt).To(Equal(monday.Add(time.Minute)))
	s.Expect(s.after(time.Minute)).To(ConsistOf("dev-1"))
}

func TestRelabellingAClusterInFlightFreesNoSlot(t *testing.T) {
	for _, label := range []string{"typo", "us"} {
		s := newScene(t, `stages: [{name: prod, groups: [{name: eu}, {name: us}]}]`)
		s.add("v1.34.6", "eu-1", "eu-2")
		s.runTo("1.35")
		s.Expect(s.plan()).To(ConsistOf("eu-1"))
		s.member("eu-1").Labels[api.GroupLabel] = label
		s.Expect(s.plan()).To(BeEmpty(), label)
		s.Expect(s.finish("eu-1")).To(ConsistOf("eu-2"), label)
	}
}

func TestAStepKeepsItsStrategyInAConflict(t *testing.T) {
	s := newScene(t, devThenProd)
	s.add("v1.34.6", "dev", "prod")
	s.runTo("1.35")
	s.plan()
	trial, rival := *s.Strategy, *s.Strategy
	trial.Name, trial.Spec.Enforcement, rival.Name = "a-trial", api.Observe, "b-rival"
	placer := fleet.NewPlacer([]api.UpdateStrategy{*s.Strategy, trial, rival})
	for name, want := range map[string]string{"dev": "shop", "prod": "b-rival"} {
		member := s.member(name)
		member.Placement = placer.Place(&member.Identity)
		s.Expect(placer.Answerable(member).Name).To(Equal(want))
	}
}
