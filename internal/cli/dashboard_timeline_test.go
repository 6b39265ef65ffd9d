package cli_test

import (
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/cli/view"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// suspend does what the command and admission would.
func (w *world) suspend(suspend bool) {
	r := w.run(run)
	r.Spec.Suspend = suspend
	w.audit(r, map[bool]api.AuditAction{true: api.AuditSuspend, false: api.AuditResume}[suspend], "")
	w.check(w.Update(w.t.Context(), r))
	w.reconcile()
}

// lengths returns what the timeline says of each lane's time.
func (b *tab) lengths() []string {
	b.script(`document.querySelectorAll(".lengths").forEach(e => e.open = true)`)
	return b.texts(".lengths dl > div")
}

// eventful has had a failure, a halt, a retry, a soak, a suspension, an approval and a closed window, and is at the end of its first wave.
func eventful(t *testing.T) *world {
	w := newWorld(t, shopStrategy, aks{name: "dev-1", version: "v1.33.8"}, aks{name: "staging-1", version: "v1.33.8"}, aks{name: "eu-1", version: "v1.33.8"})
	w.do("run shop --to 1.35")
	w.after(20 * time.Minute)
	w.fail("dev-1", run, drainErr)
	w.after(3 * time.Hour)
	w.do("retry " + run)
	w.after(40*time.Minute, "dev-1")
	w.after(2 * time.Hour)
	w.after(30*time.Minute, "staging-1")
	w.after(time.Hour)
	w.suspend(true)
	w.after(90 * time.Minute)
	w.suspend(false)
	w.after(3 * time.Hour)
	w.approve("v1.34.6") // at 21:00, after the window has closed
	w.after(11 * time.Hour)
	w.after(10 * time.Minute)
	return w
}

func TestDashboardPageTimelineAgreesWithTheReport(t *testing.T) {
	b, w := newTab(t), eventful(t)
	b.open(w.dashboard(b.WithT), "")
	dev, staging := "v1.34.6 dev gates 2h halted 3h steps done 40m failed steps 20m", "v1.34.6 staging steps done 30m"
	prod := "v1.34.6 prod windows and other waits 11h gates 4h suspended 1h30m "
	b.Expect(b.lengths()).To(Equal([]string{dev, staging, prod + "steps under way 10m"}))

	// The run's status forgets a wave's gates when the next begins.
	w.after(15*time.Minute, "eu-1")
	w.after(5 * time.Minute)
	b.Eventually(b.lengths).Should(Equal([]string{dev, staging, prod + "steps done 25m", "v1.35.2 dev steps under way 5m"}))

	w.do("break-glass shop/staging-1 --to v1.35.2 --reason urgent")
	w.setStep("staging-1", api.PermitUpdating, api.Causef(api.ReasonUpgradingPools, "Azure is upgrading"), "")
	w.after(35*time.Minute, "staging-1", "dev-1")
	w.approve("v1.35.2")
	w.finish(run)
	var reported []string
	for _, step := range asData[view.Report](w, "report "+run).Steps {
		kind := map[api.PermitPhase]string{api.PermitSucceeded: "steps done", api.PermitFailed: "failed steps"}[step.Phase]
		reported = append(reported, step.To+"/"+string(step.Stage)+" "+kind+": "+fleet.Moment(step.StartTime)+" to "+fleet.Moment(step.CompletionTime))
	}
	b.Expect(reported).To(HaveLen(7))
	b.Eventually(func() []string {
		return evaluate[[]string](b, `[...document.querySelectorAll(".lane rect:is(.done, .failed, .updating)")].map(e => e.closest(".lane").dataset.key + " " + e.textContent)`)
	}).Should(ConsistOf(reported))
	b.Expect(b.texts(".failures li")).To(ConsistOf(And(HavePrefix("shop/dev-1 to v1.34.6 · attempt 1"), ContainSubstring(drainErr))))
}

func TestDashboardPageNamesThePatchThatARetryHasReplaced(t *testing.T) {
	b, w := newTab(t), newWorld(t, shopStrategy, aks{name: "dev-1", version: "v1.33.8"}, aks{name: "staging-1", version: "v1.33.8"})
	w.do("run shop --to 1.35")
	w.after(20*time.Minute, "dev-1")
	w.do("block v1.34.6 --strategy shop --reason DNS")
	w.do("retry " + run)
	b.open(w.dashboard(b.WithT), "")
	b.Expect(b.texts(".patches")).To(ConsistOf(ContainSubstring("steps to v1.34.6")))
}

func TestDashboardPageCountsNoHiddenStepAsAWait(t *testing.T) {
	b, w := newTab(t), eventful(t)
	w.after(15*time.Minute, "eu-1")
	w.deny("ClusterUpdateList", forbidden("clusterupdates"))
	b.open(w.dashboard(b.WithT), "")
	b.Expect(b.lengths()).To(Equal([]string{"v1.34.6 dev halted 3h", "v1.34.6 prod gates 4h suspended 1h30m"}))
	b.sees("The steps are not shown")
}

func TestDashboardPageShowsWhatIsAhead(t *testing.T) {
	b := newTab(t)
	strategy := strings.Replace(shopStrategy, "- name: staging", "- {name: staging, afterGates: [{name: images-only, appliesTo: [NodeImage], soak: 1h}]}", 1)
	w := newWorld(t, strategy, aks{name: "dev-1", version: "v1.33.8"}, aks{name: "staging-1", version: "v1.33.8"}, aks{name: "eu-1", version: "v1.33.8"})
	w.do("run shop --to 1.35")
	b.open(w.dashboard(b.WithT), "")
	b.Expect(b.texts(".grid a")).To(ContainElement("dev-1 → v1.34.6"))
	bake, board := "gate bake: soak 2h", "gate change-board: 2 approvals"
	gates := func() []string { return b.texts(".gates li") }
	b.Expect(gates()).To(Equal([]string{bake, board, bake, board}))

	w.after(30*time.Minute, "dev-1")
	b.Eventually(gates).Should(Equal([]string{bake + ", until Mon 2027-03-01 11:30 UTC", board, bake, board}))
	w.after(2 * time.Hour)
	b.Eventually(gates).Should(Equal([]string{board, bake, board}))
	w.do("cancel " + run + " --reason enough")
	b.Eventually(gates).Should(BeEmpty())

	b.open(inANodeImageStep(t).dashboard(b.WithT), "")
	b.Expect(gates()).To(Equal([]string{bake}), "the change board is only for minors")
}

func TestDashboardPageTellsOfEachFailureOnce(t *testing.T) {
	b := newTab(t)
	_, w := oneCluster(t, aks{name: "dev-2", version: "v1.34.6"}, aks{name: "dev-3", version: "v1.34.6"})
	b.open(w.dashboard(b.WithT), "")
	tellsOnce := func(when string, failures ...string) {
		t.Helper()
		b.sees(when)
		for _, failure := range failures {
			b.Eventually(func() int { return strings.Count(b.text(), failure) }).Should(Equal(1), "%s: %s", when, failure)
		}
	}
	w.after(10*time.Minute, "dev-3")
	w.fail("dev-1", run, "first fault")
	w.fail("dev-2", run, "second fault")
	tellsOnce("Halted", "first fault", "second fault")

	w.after(10 * time.Minute)
	w.do("skip shop-1-35 --cluster shop/dev-2 --reason later")
	w.do("retry " + run)
	w.after(10 * time.Minute)
	w.fail("dev-1", run, "third fault")
	tellsOnce("third fault", "first fault", "second fault", "third fault")

	w.do("retry " + run)
	w.finish(run)
	tellsOnce("Completed", "first fault", "second fault", "third fault")

	rejected := atTheGate(t)
	rejected.do("reject shop-1-35 change-board --comment", "not this week")
	b.open(rejected.dashboard(b.WithT), "")
	tellsOnce("Halted", "not this week")
}

func TestDashboardPageFollowsTheStepsOfACancelledRun(t *testing.T) {
	b := newTab(t)
	_, w := oneCluster(t, aks{name: "dev-2", version: "v1.34.6"}, aks{name: "dev-3", version: "v1.34.6"})
	w.after(10*time.Minute, "dev-3")
	w.do("cancel " + run + " --reason enough")
	w.reconcile()
	b.open(w.dashboard(b.WithT), "")
	stage := func() string {
		return evaluate[string](b, `document.querySelector(".lane .name .dot").title + " " + document.querySelector(".lane .figure").innerText`)
	}
	b.Expect(stage()).To(Equal("updating 1/3"))
	w.after(10*time.Minute, "dev-2")
	b.Eventually(stage).Should(Equal("updating 2/3"))
	w.fail("dev-1", run, drainErr)
	b.Eventually(stage).Should(Equal("failed 2/3"))
	b.Expect(w.do("get " + run)).To(And(MatchRegexp(`wave v1.35.2 .* 2/3 .* 1 failed`), ContainSubstring("✗ shop/dev-1")))
}
