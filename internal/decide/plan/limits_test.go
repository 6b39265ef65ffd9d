package plan

import (
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/window"
)

func TestGroupsShareAStagesSlots(t *testing.T) {
	s := newScene(t, `stages: [{name: prod, maxConcurrency: 25%, groups: [{name: eu, maxConcurrency: 50%}, {name: us, maxConcurrency: 25%}]}]`)
	s.addMany("v1.34.6", "eu", 8)
	s.addMany("v1.34.6", "us", 12)
	s.runTo("1.35")
	s.Expect(s.plan()).To(ConsistOf("eu-00", "eu-01", "eu-02", "us-00", "us-01"))
	s.Expect(s.finish("us-00")).To(ConsistOf("us-02"))
}

func TestAMemberThatMustWaitDoesNotBlockTheNext(t *testing.T) {
	s := newScene(t, `stages: [{name: prod, groups: [{name: eu}]}]`)
	s.add("v1.34.6", "eu-1", "eu-2", "eu-3", "eu-4", "eu-5", "eu-6", "eu-7")
	s.member("eu-1").Paused = true
	s.breakNodes("eu-2", "node-0", "node-1")
	s.member("eu-3").Migration = "bigger"
	s.member("eu-4").Settings.UpgradeChannel = "stable"
	s.member("eu-5").ControlPlane.Reported.Patch++
	run := s.runTo("1.35")
	s.Expect(s.plan()).To(ConsistOf("eu-6"))
	s.Expect(s.reasons()).To(Equal(map[string]api.Reason{
		"eu-1": api.ReasonPaused, "eu-2": api.ReasonUnhealthy, "eu-3": api.ReasonBusy, "eu-4": api.ReasonBlockingFinding,
		"eu-5": api.ReasonDrifted, "eu-6": api.ReasonUpdating, "eu-7": api.ReasonWaitingForSlot,
	}))
	s.finish("eu-6")
	s.finish("eu-7")
	s.expectCause(run, api.ReasonPaused, "ns/eu-1")
}

func TestFailureLimits(t *testing.T) {
	for _, test := range []struct {
		name, strategy, stage, group string
		tolerated                    int
	}{
		{"none is set", "", "", "", 0},
		{"on the group", "", "", "maxAllowedFailures: 1", 1},
		{"on the stage, rounded up", "", "maxAllowedFailures: 30%,", "", 2},
		{"on the strategy", "maxAllowedFailures: 3", "", "", 3},
		{"the tightest holds", "maxAllowedFailures: 1", "", "maxAllowedFailures: 3", 1},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := newScene(t, test.strategy+"\nstages: [{name: prod, "+test.stage+" groups: [{name: eu, "+test.group+"}]}]")
			names := s.addMany("v1.34.6", "eu", 5)
			run := s.runTo("1.35")
			for _, name := range names[:test.tolerated+1] {
				s.Expect(s.plan()).To(ConsistOf(name))
				s.end(api.PermitFailed, name)
			}
			s.Expect(s.plan()).To(BeEmpty())
			s.Expect(run.Status.Phase).To(Equal(api.RunHalted))
			s.Expect(run.Status.FailedSteps).To(BeEquivalentTo(test.tolerated + 1))
		})
	}
}

func TestARetryResumesAFailureThatABudgetExcused(t *testing.T) {
	s := newScene(t, `{maxAllowedFailures: 1, stages: [{name: dev}, {name: prod}]}`)
	s.add("v1.34.6", "dev-1", "dev-2", "prod")
	run := s.runTo("1.35")
	s.plan()
	s.end(api.PermitFailed, "dev-1")
	s.Expect(s.finish("dev-2")).To(ConsistOf("prod"))
	run.Spec.Attempt++
	s.Expect(s.after(time.Second)).To(ConsistOf("dev-1"))
	s.Expect(s.member("dev-1").Permits.Latest().Spec.Resumes).To(BeTrue())
}

func TestAStepThatFailsAfterARetryHaltsAgain(t *testing.T) {
	s := newScene(t, `stages: [{name: dev}]`)
	s.add("v1.34.6", "dev-1", "dev-2")
	run := s.runTo("1.35")
	s.plan()
	s.end(api.PermitFailed, "dev-1")
	s.plan()
	run.Spec.Attempt++
	s.Expect(s.plan()).To(ConsistOf("dev-1"))
	s.end(api.PermitFailed, "dev-2")
	s.Expect(s.plan()).To(BeEmpty())
	s.expectCause(run, api.ReasonClusterFailed, "ns/dev-2")
}

func TestAnExpiredPermitKeepsItsSlot(t *testing.T) {
	setup := func() *scene {
		s := newScene(t, `stages: [{name: dev, maxConcurrency: 1}]`)
		s.add("v1.34.6", "dev-1", "dev-2")
		s.runTo("1.35")
		s.plan()
		s.end(api.PermitExpired, "dev-1")
		s.member("dev-1").Paused = true
		return s
	}
	s := setup()
	s.Expect(s.plan()).To(BeEmpty())
	s.Expect(s.result.WakeAt).To(Equal(s.now.Add(api.ExpiryGrace)))
	s.Expect(s.published()["dev-1"]).To(And(HaveField("State", api.MemberWaiting), HaveField("Cause.Message", ContainSubstring("has expired"))))
	s.Expect(s.after(api.ExpiryGrace)).To(ConsistOf("dev-2"))

	s = setup()
	s.member("dev-1").ControlPlane.Requested.Minor++
	s.Expect(s.after(time.Hour)).To(BeEmpty(), "CAPI began the step after all")
}

func TestPriorityAndHalts(t *testing.T) {
	s := newScene(t, `stages: [{name: dev, maxConcurrency: 1}]`)
	s.add("v1.34.5", "dev-1", "dev-2", "dev-3")
	long := s.runTo("1.35")
	s.plan()
	s.end(api.PermitFailed, "dev-1")
	equal := s.run("equal", `upgrade: {type: Patch, kubernetesVersion: "1.34"}`)
	s.Expect(s.plan()).To(BeEmpty())
	s.expectCause(equal, api.ReasonBlockedByHaltedRun, long.Name)

	s.run("urgent", `{priority: 1, upgrade: {type: Patch, kubernetesVersion: "1.34"}}`)
	s.Expect(s.plan()).To(ConsistOf("dev-2"))
	long.Spec.Attempt++
	s.Expect(s.plan()).To(BeEmpty(), "limits count every run's permits")
	s.Expect(s.finish("dev-2")).To(ConsistOf("dev-3"))
	s.Expect(s.member("dev-3").Permits.Latest().Spec.RunRef.Name).To(Equal("urgent"))
}

func TestTheManagementClusterGoesAlone(t *testing.T) {
	s := newScene(t, `stages: [{name: dev}]`)
	s.add("v1.34.6", "dev-1", "dev-hub", "dev-z")
	s.member("dev-hub").Labels[api.ManagementClusterLabel] = "true"
	s.runTo("1.35")
	s.Expect(s.plan()).To(ConsistOf("dev-1", "dev-z"))
	s.Expect(s.finish("dev-1")).To(BeEmpty())
	s.Expect(s.finish("dev-z")).To(ConsistOf("dev-hub"))
	s.add("v1.34.6", "dev-new")
	s.Expect(s.plan()).To(BeEmpty())
	s.Expect(s.finish("dev-hub")).To(ConsistOf("dev-new"))
}

func TestWindowsAndFreezes(t *testing.T) {
	s := newScene(t, `
freezes: [{name: sale, startTime: "2026-03-03T21:02:00Z", endTime: "2026-03-03T22:00:00Z"}]
stages: [{name: dev, maxConcurrency: 1, windows: [{days: [Tuesday], start: "22:00", duration: 3h, timeZone: Europe/Amsterdam, minimumRemaining: 1h}]}]`)
	s.add("v1.34.6", "dev-1", "dev-2", "dev-3")
	sunday, err := window.Weekly([]api.Window{{Schedule: api.Schedule{Days: []api.Weekday{"Sunday"}, Start: "01:00"}, Duration: "4h"}})
	s.Expect(err).NotTo(HaveOccurred())
	s.member("dev-3").Windows = fleet.MaintenanceWindows{Version: sunday}
	run := s.runTo("1.35")
	opens := time.Date(2026, time.March, 3, 21, 0, 0, 0, time.UTC)

	s.Expect(s.plan()).To(BeEmpty())
	s.expectCause(run, api.ReasonWindowClosed, "Tue 2026-03-03 21:00 UTC")
	s.Expect(s.result.WakeAt).To(BeTemporally("==", opens))
	s.Expect(s.result.Requests.Observations).To(BeEmpty(), "nothing is polled while the window is closed")

	s.Expect(s.after(opens.Sub(s.now))).To(ConsistOf("dev-1"))
	s.Expect(s.member("dev-1").Permits.Latest().Spec.StartBefore.Time).To(BeTemporally("==", opens.Add(2*time.Minute)))
	s.now = opens.Add(10 * time.Minute)
	s.Expect(s.finish("dev-1")).To(BeEmpty())
	s.expectCause(run, api.ReasonFrozen, `"sale"`)
	s.Expect(s.after(s.result.WakeAt.Sub(s.now))).To(ConsistOf("dev-2"))
	s.finish("dev-2")
	s.expectCause(run, api.ReasonWindowsNeverOverlap, "ns/dev-3")
}

func TestValidate(t *testing.T) {
	for spec, want := range map[string]string{
		`stages: [{name: a, groups: [{name: g}]}, {name: b, groups: [{name: g}]}]`:                   `spec.stages[1].groups[0].name: Duplicate value`,
		`stages: [{name: a, beforeGates: [{name: g, soak: 1h}], afterGates: [{name: g, soak: 1h}]}]`: `spec.stages[0].afterGates[0].name: Duplicate value`,
		`stages: [{name: a, afterGates: [{name: g, soak: 0s}]}]`:                                     `soak: Invalid value`,
		`stages: [{name: a, maxConcurrency: 0}]`:                                                     `maxConcurrency: Invalid value: 0: must be at least 1`,
		`stages: [{name: a, windows: [{start: "01:00", duration: 1h, timeZone: Mars/Olympus}]}]`:     `Mars/Olympus`,
		`stages: [{name: a, clusterSelector: {matchExpressions: [{key: k, operator: Like}]}}]`:       `clusterSelector.matchExpressions[0].operator`,
	} {
		s := newScene(t, spec)
		s.Expect(Validate(s.Strategy).ToAggregate()).To(MatchError(ContainSubstring(want)))
		s.add("v1.34.6", "a", "g")
		run := s.runTo("1.35")
		s.Expect(s.plan()).To(BeEmpty())
		s.expectCause(run, api.ReasonInvalidStrategy, strings.Split(want, ":")[0])
	}
}

func TestTooManyClustersStartNothing(t *testing.T) {
	s := newScene(t, `stages: [{name: dev}]`)
	s.add("v1.34.6", "dev")
	for range api.MaxClusters {
		s.Members = append(s.Members, s.Members[0])
	}
	run := s.runTo("1.35")
	s.Expect(s.plan()).To(BeEmpty())
	s.expectCause(run, api.ReasonTooManyClusters, "10000")
}
