package e2e_test

import (
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimev1 "sigs.k8s.io/cluster-api/api/runtime/v1beta2"

	"github.com/capz-sluice/sluice/e2e/framework"
	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/test/promises"
	"github.com/capz-sluice/sluice/test/sandbox"
)

// quiet is long enough for CAPI to have asked again, and for a step that was let through to reach Azure.
const quiet = 4 * time.Second

// heldBy matches a Cluster whose own condition quotes a hook's hold.
func heldBy(parts ...string) OmegaMatcher {
	return framework.HaveReason(clusterv1.ClusterTopologyReconciledClusterUpgradingReason, parts...)
}

// awaitCatalog waits for what admission needs to judge a bump over several minors.
func awaitCatalog(region string) {
	GinkgoHelper()
	Eventually(func() string {
		return framework.Admin.TryKubectl("", "get", "versioncatalog", region, "-o=jsonpath={.status.newest}").Stdout
	}).ShouldNot(BeEmpty())
}

var _ = Describe("Bumped clusters", Label("core"), func() {
	It("are held while only prod is bumped, and roll out in order after one apply", func(ctx SpecContext) {
		f := framework.NewFleet()
		f.Create(framework.Member("dev", "v1.33.8"), framework.Member("prod", "v1.33.8"))
		f.Govern(api.UpdateStrategySpec{VersionSource: api.VersionSourceCluster, Stages: framework.Stages("dev", "prod")})
		awaitCatalog(f.Name)

		By("holding prod, and saying on the Cluster which stage it waits for")
		f.Bump("v1.35.2", "prod")
		prod := func() *clusterv1.Cluster { return f.Cluster("prod") }
		Eventually(prod).Should(heldBy("BeforeClusterUpgrade", `Waiting for stage "dev" to prove v1.34.6`))
		Expect(f.Runs()).To(ConsistOf(framework.HaveReason(api.ReasonWaitingForBump, f.Named("dev"))))

		By("still holding it when pending-hooks says that the upgrade has begun")
		Expect(f.TryEdit("prod", func(c *clusterv1.Cluster) {
			metav1.SetMetaDataAnnotation(&c.ObjectMeta, runtimev1.PendingHooksAnnotation, "AfterClusterUpgrade")
		})).To(Succeed())
		Eventually(prod).Should(heldBy("BeforeControlPlaneUpgrade", `Waiting for stage "dev"`))

		By("refusing what would release it unnoticed")
		Expect(f.TryEdit("prod", func(c *clusterv1.Cluster) { delete(c.Labels, framework.FleetLabel) })).To(MatchError(ContainSubstring("out of strategy")))
		Expect(f.TryEdit("prod", func(c *clusterv1.Cluster) { c.Spec.Topology.ClassRef.Name = sandbox.PlainClass })).To(MatchError(ContainSubstring("a rebase calls no hook")))
		Expect(framework.Client.Delete(ctx, f.Strategy())).To(MatchError(ContainSubstring("would release clusters")))
		reselected := f.Strategy()
		reselected.Spec.ClusterSelector.MatchLabels["other"] = "label"
		Expect(framework.Client.Update(ctx, reselected)).To(MatchError(ContainSubstring("would release clusters")))
		Expect(f.TryEdit("prod", func(c *clusterv1.Cluster) { c.Labels[api.GroupLabel] = "dev" })).To(MatchError(ContainSubstring("earlier stage")))
		Expect(f.TryEdit("prod", func(c *clusterv1.Cluster) { topologyPool(c, "user").Name = "bigger" })).To(MatchError(ContainSubstring("make bigger only later")))

		By("scaling a pool as the warnings advise")
		nodes := func() int { return len(f.InAzure("prod").Pools["user"].Nodes) }
		wanted := nodes() + 1
		scale := fmt.Sprintf(`[{"op": "add", "path": "/spec/topology/workers/machinePools/1/replicas", "value": %d}]`, wanted)
		Expect(framework.Admin.TryKubectl("", "patch", "cluster", f.Named("prod"), "--type=json", "--patch", scale).Stderr).To(ContainSubstring("This edit waits"))
		Consistently(func() []int { return []int{len(f.Upgrades()), nodes()} }, quiet).Should(Equal([]int{0, wanted - 1}))
		userPool := clusterv1.ClusterNameLabel + "=" + f.Named("prod") + "," + clusterv1.ClusterTopologyMachinePoolNameLabel + "=user"
		framework.Admin.Kubectl("scale", "machinepools", "--selector", userPool, fmt.Sprint("--replicas=", wanted))
		Eventually(nodes).Should(Equal(wanted))

		By("rolling out in stage order once one apply has bumped all")
		bumps := ""
		for _, name := range []string{"prod", "dev"} {
			bumps += fmt.Sprintf("---\n{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, metadata: {name: %s, namespace: default}, spec: {topology: {version: v1.35.2}}}\n", f.Named(name))
		}
		applied := framework.Admin.TryKubectl(bumps, "apply", "--server-side", "--force-conflicts", "--field-manager=git", "-f", "-")
		Expect(applied.Stderr).To(ContainSubstring("kubectl scale machinepool and set the same replicas in the topology"))
		Eventually(f.Runs).Should(ConsistOf(framework.HaveReason(api.ReasonCompleted)))
		f.AwaitRest("dev", "prod")
		f.ExpectPromises(promises.Order([]string{"dev"}, []string{"prod"}), promises.Reached("v1.35.2", "dev", "prod"))
		Expect(nodes()).To(Equal(wanted))

		By("pruning the run with its permits")
		Expect(f.Permits("prod")).To(HaveLen(2))
		framework.Edit(f.Strategy(), func(s *api.UpdateStrategy) { s.Spec.HistoryLimit = new(int32(0)) })
		Eventually(f.Runs).Should(BeEmpty())
		Expect(f.Permits("prod")).To(BeEmpty())
	})

	It("go early by a break-glass, come back by an unbump, and are released by Observe", func() {
		f := framework.NewFleet()
		f.Create(framework.Member("prod-1", "v1.34.5"), framework.Member("prod-2", "v1.34.5"))
		f.Govern(api.UpdateStrategySpec{VersionSource: api.VersionSourceCluster, Stages: framework.Stages("dev", "prod")})
		awaitCatalog(f.Name)
		f.Bump("v1.34.6", "prod-1", "prod-2")
		Eventually(f.Runs).Should(ConsistOf(framework.HaveReason(api.ReasonEmptyStage)))

		By("letting only the holder of the role break the glass, and never over a minor")
		breakGlass := []string{"break-glass", f.Named("prod-1"), "--to", "v1.34.6", "--reason", "urgent patch"}
		Expect(f.User("olga", nil, "sluice-operator").TrySluice(breakGlass...).Stderr).To(ContainSubstring("forbidden"))
		bea := f.User("bea", nil, "sluice-break-glass")
		Expect(bea.TrySluice("break-glass", f.Named("prod-1"), "--to", "v1.36.0", "--reason", "hurry").Stderr).To(ContainSubstring("minor"))
		bea.Sluice(breakGlass...)
		Eventually(func() []api.ClusterUpdate { return f.Permits("prod-1") }).Should(ConsistOf(framework.HavePhase(api.PermitSucceeded)))
		Expect(f.Permits("prod-1")[0].Spec.RequestedBy).To(ContainSubstring("bea"))

		framework.Admin.Sluice("unbump", f.Named("prod-2"))
		f.AwaitRest("prod-2")
		Expect(f.Upgrades().Of("prod-2")).To(BeEmpty())

		framework.Edit(f.Strategy(), func(s *api.UpdateStrategy) { s.Spec.Enforcement = api.Observe })
		f.Bump("v1.34.6", "prod-2")
		f.AwaitVersion("v1.34.6", "prod-1", "prod-2")
		Expect(f.Permits("prod-2")).To(BeEmpty())
		Expect(f.Strategy()).To(framework.HaveReason(api.ReasonObserving))
	})
})
