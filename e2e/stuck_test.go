package e2e_test

import (
	"context"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capz-sluice/sluice/e2e/framework"
	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/test/aks"
	"github.com/capz-sluice/sluice/test/promises"
	"github.com/capz-sluice/sluice/test/sandbox"
)

// stuckPage runs the commands of docs/stuck.md on a fleet whose cluster "dev" stands for the page's own.
type stuckPage struct {
	*framework.Fleet
	user framework.User
	run  func() *api.UpdateRun
}

// newStuckPage has a person with only the roles that the page names.
func newStuckPage(f *framework.Fleet, roles ...string) *stuckPage {
	return &stuckPage{Fleet: f, user: f.User("olga", nil, append(roles, "sluice-operator", "sluice-on-call")...)}
}

// follow runs the n-th block of commands in a section.
func (p *stuckPage) follow(heading string, n int) framework.Result {
	GinkgoHelper()
	names := strings.NewReplacer("team-a/checkout", p.Key("dev").String(), " shop-1-35", " "+p.run().Name, " shop", " "+p.Name)
	return p.user.Shell(framework.Root, names.Replace(framework.Manual("stuck.md", heading).Fenced("sh")[n]))
}

// requests are those that would upgrade something.
func (p *stuckPage) requests() aks.Log {
	return p.Upgrades().Only(aks.Upgrade, aks.Started, aks.Refused)
}

// expectHold gives ASO every cause to send the cluster again, and expects it not to.
func (p *stuckPage) expectHold() {
	GinkgoHelper()
	before := p.requests()
	framework.Restart(sandbox.Sluice)
	framework.Restart(sandbox.ASO)
	Consistently(p.requests, 3*quiet).Should(Equal(before))
}

// asoObjects returns the kinds, labels and annotations of the cluster's ASO objects.
func (p *stuckPage) asoObjects() string {
	all := framework.Admin.Kubectl("get", "managedclusters,managedclustersagentpools", "-n", p.Key("dev").Namespace,
		"-o", `jsonpath={range .items[*]}{.metadata.name} {.kind} {.metadata.labels} {.metadata.annotations}{"\n"}{end}`)
	return strings.Join(slices.DeleteFunc(strings.Split(all, "\n"), func(line string) bool { return !strings.HasPrefix(line, p.Named("dev")) }), "\n")
}

var haveNoMarks = And(ContainSubstring("ManagedClustersAgentPool"), Not(ContainSubstring("sluice.dev")))

var _ = Describe("The page for a stuck upgrade", Label("stuck"), func() {
	It("aborts a step, holds it against ASO, rolls the pool back, and leaves a cluster that can be upgraded and deleted", Serial, Label("core"), func() {
		f := framework.NewFleet()
		dev := framework.Member("dev", "v1.34.6")
		dev.Edit = func(c *clusterv1.Cluster) { c.Spec.Topology.Workers.MachinePools[1].Replicas = new(int32(2)) }
		f.Create(dev, framework.Member("prod", "v1.34.6"))
		spec := byRun("dev", "prod")
		spec.Stages[1].BeforeGates = []api.Gate{{Name: "board", Approval: &api.ApprovalGate{}}}
		f.Govern(spec)
		page := newStuckPage(f)
		f.Inject("dev/user", aks.MidStall)
		page.run = f.StartRun("up", framework.To("1.35"))
		Eventually(func() []aks.Node { return f.InAzure("dev").Pools["user"].Nodes }).Should(ContainElement(HaveField("KubeletVersion", "v1.35.2")))
		Expect(page.follow("", 0).Stdout).To(ContainSubstring("pool user"))

		By("suspending the strategy, without the right to edit it")
		page.follow("Stop the spread", 0)
		Expect(f.Strategy().Spec.Suspend).To(BeTrue())
		Expect(page.user.TryKubectl("", "patch", "updatestrategy", f.Name, "--type=merge", "-p", `{"spec":{"clusterTimeout":"1h"}}`).Stderr).To(ContainSubstring("may suspend and resume"))
		page.follow("Stop the spread", 1)

		By("aborting")
		aborted := page.follow("A step does not move", 0)
		Expect(aborted.Stderr).To(ContainSubstring("It undoes nothing"))
		Expect(aborted.Stdout).To(And(ContainSubstring(`Pool "user" has 1 node at v1.34.6`), ContainSubstring(`Pool "user" has 1 node at v1.35.2`)))
		Expect(f.InAzure("dev").Pools["user"].State).To(Equal("Canceled"))
		Eventually(page.run).Should(And(framework.HavePhase(api.RunHalted), framework.HaveReason(api.ReasonClusterFailed, "aborted the step")))
		f.Cure("dev/user", aks.MidStall)
		page.expectHold()
		page.follow("A step does not move", 1)
		Eventually(page.run).Should(framework.HaveReason(api.ReasonWaitingForApproval))
		Eventually(page.asoObjects).Should(haveNoMarks)

		By("rolling back, blocking and cancelling")
		page.user = f.User("ada", nil, "cluster-admin")
		Expect(page.follow("The new version is bad", 0).Stdout).To(ContainSubstring(`Pool "user" is back at v1.34.6`))
		Eventually(page.user.Sluice).WithArguments("versions", f.Name).Should(MatchRegexp(`BLOCKED.*\nv1.35.2 .*` + f.Named("dev")))
		Eventually(f.Strategy).Should(HaveField("Status.Proofs", BeEmpty()))
		page.expectHold()
		Expect(f.InAzure("dev").Pools["user"].Version).To(Equal("1.34.6"))
		page.follow("The new version is bad", 1)
		Eventually(page.run).Should(framework.HavePhase(api.RunCancelled))
		Expect(page.user.Sluice("report", page.run().Name)).To(And(
			MatchRegexp(`olga \| Abort .* the drain of pool user hangs`), MatchRegexp(`ada \| Rollback .* DNS fails`), MatchRegexp(`ada \| ChangeRule \| blocked versions`),
			MatchRegexp(`olga \| ChangeRule \| suspension`), MatchRegexp(`ada \| Cancel .* waiting for the next patch`), ContainSubstring("gates of stage prod")))
		Expect(f.Upgrades().Of("prod")).To(BeEmpty())
		f.ExpectPromises()

		By("deleting the cluster while its pool is held")
		Expect(framework.Client.Delete(context.Background(), f.Cluster("dev"))).To(Succeed())
		Eventually(func() aks.Log { return f.Log().Of("dev").Pool("").Only(aks.Delete, aks.Succeeded) }).Should(HaveLen(1))
		Eventually(page.asoObjects).Should(BeEmpty())
		Eventually(page.user.Sluice).WithArguments("report", page.run().Name).Should(MatchRegexp(`DeleteStep \| .* from v1.34.6 to v1.35.2 \| Succeeded`))
	})

	It("sends a refused request again on a retry or a break-glass, and forces one through", Label("core"), func() {
		f := framework.NewFleet()
		f.Create(framework.Member("dev", "v1.34.6"))
		f.Govern(byRun("dev"))
		page := newStuckPage(f)
		refusedWith := func(code string, count int) {
			GinkgoHelper()
			// ASO by itself would wait an hour, which is far beyond the timeout.
			Eventually(func() aks.Log { return page.requests().Where(func(e aks.Event) bool { return e.Code == code }) }).Should(HaveLen(count))
			Eventually(page.run).Should(And(framework.HavePhase(api.RunHalted), framework.HaveReason(api.ReasonClusterFailed, code), HaveField("Status.ObservedAttempt", page.run().Spec.Attempt)))
		}
		f.Inject("dev", aks.DeprecatedAPI)
		f.Inject("dev/system", aks.UnsatisfiableBudget)
		f.Inject("dev/user", aks.UnsatisfiableBudget)
		page.run = f.StartRun("up", framework.To("1.35"))
		refusedWith("ValidationError", 1)

		By("retrying too soon, and again once the cause is gone")
		page.follow("Azure has refused", 0)
		refusedWith("ValidationError", 2)
		f.Cure("dev", aks.DeprecatedAPI)
		page.follow("Azure has refused", 0)
		refusedWith("UnsatisfiablePDB", 1)

		By("breaking the glass")
		f.Cure("dev/system", aks.UnsatisfiableBudget)
		framework.Admin.Sluice("break-glass", f.Key("dev").String(), "--to", "v1.35.2", "--reason", "it cannot wait")
		Eventually(permitsOf(f, "dev")).Should(ContainElement(And(HaveField("Spec.Reason", "it cannot wait"), framework.HaveReason(api.ReasonAzureError, `Pool "user"`))))

		By("forcing")
		Expect(page.follow("It must go through", 0).Stderr).To(ContainSubstring("PodDisruptionBudgets too"))
		Eventually(page.run).Should(framework.HaveReason(api.ReasonCompleted))
		f.ExpectPromises(promises.Reached("v1.35.2", "dev"))
		Expect(f.InAzure("dev").Forced).To(BeTrue())
		page.user.Kubectl("delete", "interventions", "-n", f.Key("dev").Namespace, "--field-selector", "spec.clusterName="+f.Named("dev"))
		Expect(f.InAzure("dev").Forced).To(BeFalse())
		Expect(page.asoObjects()).To(haveNoMarks)
	})

	It("reports an abort and a rollback that were made in Azure", func(ctx context.Context) {
		f := framework.NewFleet()
		f.Create(framework.Member("dev", "v1.34.6"))
		f.Govern(byRun("dev"))
		f.Inject("dev/user", aks.Stall)
		run := f.StartRun("up", framework.To("1.35"))
		awaitOperation(f, "dev", "user", aks.Upgrade, 1)
		Expect(framework.Azure.AbortByHand(ctx, f.Named("dev"), "user")).To(Succeed())
		Eventually(permitsOf(f, "dev")).Should(ConsistOf(framework.HaveReason(api.ReasonAbortedInAzure, "ASO sends it again", "kubectl sluice abort")))
		f.Cure("dev/user", aks.Stall)
		framework.Admin.Sluice("retry", run().Name)
		Eventually(run).Should(framework.HaveReason(api.ReasonCompleted))

		Expect(framework.Azure.RollBackByHand(ctx, f.Named("dev"), "user")).To(Succeed())
		Eventually(framework.Admin.Sluice).WithArguments("why", f.Key("dev").String()).Should(ContainSubstring("kubectl sluice rollback"))
		Eventually(f.Strategy).Should(And(HaveField("Status.Proofs", BeEmpty()), framework.HaveReason(api.ReasonGoverning, "A pool is rolled back")))

		By("keeping it there, and changing one's mind")
		framework.Admin.Sluice("rollback", f.Key("dev").String(), "--pool", "user", "--reason", "it stays")
		framework.Admin.Sluice("break-glass", f.Key("dev").String(), "--to", "1.35", "--reason", "it may go on")
		Eventually(func() string { return f.InAzure("dev").Pools["user"].Version }).Should(Equal("1.35.2"))
		Expect(permitsOf(f, "dev")()).To(ContainElement(HaveField("Spec", And(HaveField("Reason", "it may go on"), HaveField("FromVersion", api.Version("v1.34.6"))))))
	})

	It("does not say that an aborted control plane has its version", func() {
		f := framework.NewFleet()
		f.Create(framework.Member("dev", "v1.34.6"))
		f.Govern(byRun("dev"))
		f.Inject("dev", aks.Stall)
		f.StartRun("up", framework.To("1.35"))
		awaitOperation(f, "dev", "", aks.Upgrade, 1)
		Expect(framework.Admin.Sluice("abort", f.Key("dev").String(), "--reason", "it hangs")).To(And(
			ContainSubstring("The control plane is Canceled in Azure"), Not(ContainSubstring("The control plane is at"))))
		f.Cure("dev", aks.Stall)
	})
})

var _ = Describe("A team with rights in its own namespace", Label("stuck"), func() {
	It("defers its cluster within the limit, which then catches up in the same run", func(ctx context.Context) {
		f := framework.NewFleet()
		late := framework.Member("dev-2", "v1.33.8")
		late.Namespace = f.Named("team")
		Expect(framework.Env.PrepareNamespace(ctx, late.Namespace)).To(Succeed())
		f.Create(framework.Member("dev", "v1.33.8"), late)
		spec := byRun("dev")
		spec.MaxDeferral = "1w"
		f.Govern(spec)
		team := teamMember(ctx, f, late.Namespace, "sluice-team")
		Expect(team.TrySluice("defer", f.Named("dev-2"), "--until", "8d", "--reason", "launch").Stderr).To(ContainSubstring("The latest date is"))
		Expect(team.TrySluice("defer", f.Key("dev").String(), "--until", "1d", "--reason", "launch").Stderr).To(ContainSubstring("forbidden"))
		team.Sluice("defer", f.Named("dev-2"), "--until", "3d", "--reason", "launch week")

		run := f.StartRun("up", framework.To("1.35"))
		Eventually(run).Should(framework.HaveReason(api.ReasonDeferred, "All is done but for 1 cluster"))
		Expect(team.Sluice("why", f.Named("dev-2"))).To(ContainSubstring("launch week"))
		released := time.Now()
		team.Sluice("expedite", f.Named("dev-2"), "--reason", "the launch is off")
		Eventually(run).Should(framework.HaveReason(api.ReasonCompleted))
		f.ExpectPromises(promises.NotBefore(released, "", "dev-2"), promises.Reached("v1.35.2", "dev", "dev-2"))
		Expect(framework.Admin.Sluice("report", run().Name)).To(And(MatchRegexp(`tess \| Defer .* launch week`), MatchRegexp(`tess \| Expedite .* the launch is off`)))
	})
})
