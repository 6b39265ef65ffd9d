package e2e_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capz-sluice/sluice/e2e/framework"
	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/test/aks"
	"github.com/capz-sluice/sluice/test/promises"
)

func havePermit(reason api.Reason, parts ...string) OmegaMatcher {
	return ContainElement(framework.HaveReason(reason, parts...))
}

var _ = Describe("Every node counts", Label("nodes"), func() {
	It("so a step waits for a portal's pool, a quarantined node and auto-provisioned ones, and not for deallocated or virtual ones", func(ctx SpecContext) {
		f := framework.NewFleet()
		f.Create(shaped("dev", "v1.33.8", `{workers: {machinePools: [{class: system, name: system, replicas: 1, variables: {overrides: [{name: undrainableNodeBehavior, value: Cordon}]}},
			{class: user, name: user, replicas: 1}]}}`))
		permits := permitsOf(f, "dev")
		Expect(framework.Azure.AddPool(ctx, f.Named("dev"), aks.ExistingPool{Name: "portal", Count: 1})).To(Succeed())
		changeNodes(ctx, f, "dev", "user", aks.DeallocateNodes)
		changeNodes(ctx, f, "dev", "", aks.ProvisionNodes)
		changeNodes(ctx, f, "dev", "", aks.AddVirtualNode)
		f.Govern(byRun("dev"))

		By("naming the pool before the step")
		run := f.StartRun("up", framework.To("1.35"))
		Eventually(run).Should(holdClusterFor(api.ReasonBlockingFinding, `UnmanagedPool: Pool "portal" is at v1.33.8`))
		Expect(framework.Admin.TrySluice("preflight", f.Name, "--to", "1.35")).To(And(
			HaveField("ExitCode", 1), HaveField("Stdout", And(ContainSubstring("UnmanagedPool"), ContainSubstring("OSChanges"), ContainSubstring("0 clear")))))
		Expect(permits()).To(BeEmpty())

		By("naming the node for which CAPI does not go on to the next pool")
		f.Inject("dev/system", aks.DrainFailure)
		f.Inject("dev", aks.DriftStall)
		Expect(framework.Azure.DeletePool(ctx, f.Named("dev"), "portal")).To(Succeed())
		Eventually(permits).Should(havePermit(api.ReasonWaitingForNodes, "quarantined them: aks-system-"))
		f.Cure("dev/system", aks.DrainFailure)
		changeNodes(ctx, f, "dev", "system", aks.RemoveStranded)

		By("waiting for the auto-provisioned node")
		Eventually(permits).Should(havePermit(api.ReasonWaitingForNodes, "yet to follow the control plane to v1.34.6"))
		f.Cure("dev", aks.DriftStall)

		By("taking the next step, although Azure never upgrades or removes the deallocated node")
		Eventually(run).Should(framework.HaveReason(api.ReasonCompleted))
		f.AwaitRest("dev")
		Expect(promises.Check(f.Log().Where(func(e aks.Event) bool { return e.Pool != "portal" }), append(truthOf(ctx, f, "dev"), promises.Reached("v1.35.2", "dev"))...)).To(Succeed())
	})

	It("so a pool that appears during a soak holds its cluster, and is adopted without skipping a minor", func(ctx SpecContext) {
		f := framework.NewFleet()
		f.Create(framework.Member("dev", "v1.34.5"))
		strategy := byRun("dev")
		strategy.Stages[0].AfterGates = []api.Gate{{Name: "bake", Soak: api.DurationOf(time.Hour)}}
		f.Govern(strategy)
		run := f.StartRun("up", framework.To("v1.34.6"))
		Eventually(run).Should(framework.HaveReason(api.ReasonSoaking))
		why := func() string { return framework.Admin.Sluice("why", f.Named("dev")) }
		Expect(why()).To(ContainSubstring("gate bake"))

		Expect(framework.Azure.AddPool(ctx, f.Named("dev"), aks.ExistingPool{
			Name: "portal", Count: 1, Version: "1.32.11", Properties: &map[string]any{"scaleSetPriority": "Spot"},
		})).To(Succeed())
		Eventually(run).Should(holdClusterFor(api.ReasonBlockingFinding, "UnmanagedPool"))
		Expect(why()).To(And(ContainSubstring("UnmanagedPool"), Not(ContainSubstring("✓"))))
		adopt := func() error {
			return f.TryEdit("dev", func(cluster *clusterv1.Cluster) {
				pool := clusterv1.MachinePoolTopology{Class: "user", Name: "portal", Replicas: new(int32(1))}
				pool.Variables.Overrides = []clusterv1.ClusterVariable{poolVariable("priority", `"Spot"`)}
				cluster.Spec.Topology.Workers.MachinePools = append(cluster.Spec.Topology.Workers.MachinePools, pool)
			})
		}
		Expect(adopt()).To(MatchError(ContainSubstring("skips a minor")))

		Expect(framework.Azure.UpgradeByHand(ctx, f.Named("dev"), "portal", "1.33.8")).To(Succeed())
		Expect(adopt()).To(Succeed())
		Eventually(func() string { return f.InAzure("dev").Pools["portal"].Version }).Should(Equal("1.34.6"))
		Eventually(run).Should(framework.HaveReason(api.ReasonSoaking))
		f.AwaitRest("dev")
		f.ExpectPromises(promises.Reached("v1.34.6", "dev"))
	})

	It("also in an Entra-only cluster whose upgrade outlasts CAPZ's token", func(ctx SpecContext) {
		f := framework.NewFleet()
		f.Create(shaped("dev", "v1.34.5", `{variables: [`+entraOnly+`]}`))
		f.Govern(byRun("dev"))
		f.Inject("dev", aks.Stall)
		run := f.StartRun("up", framework.To("v1.34.6"))
		awaitOperation(f, "dev", "", aks.Upgrade, 1)

		Expect(framework.Azure.ExpireTokens(ctx, f.Named("dev"))).To(Succeed())
		asCAPZ := f.WorkloadAsCAPZ("dev")
		Eventually(func() string { return asCAPZ.TryKubectl("", "get", "nodes").Stderr }).Should(ContainSubstring("logged in"))
		Expect(framework.Admin.TrySluice("preflight", f.Name).Stdout).To(And(ContainSubstring("Upgrading"), Not(ContainSubstring("unchecked"))))

		f.Cure("dev", aks.Stall)
		Eventually(run).Should(framework.HaveReason(api.ReasonCompleted))
		f.ExpectPromises(promises.Reached("v1.34.6", "dev"))
	})

	It("and a kubelet version with a suffix, which hangs CAPI, is named", func() {
		f := framework.NewFleet()
		f.Create(framework.Member("dev", "v1.33.8"))
		f.Govern(byRun("dev"))
		f.Inject("dev/system", aks.Stall)
		run := f.StartRun("up", framework.To("1.35"))
		awaitOperation(f, "dev", "system", aks.Upgrade, 1)
		f.Inject("dev", aks.LTSSuffix)
		f.Cure("dev/system", aks.Stall)
		Eventually(run).Should(framework.HaveReason(api.ReasonBlockingFinding, "v1.34.6-akslts", "upgrade-concurrency=3"))
		Consistently(func() aks.Log { return f.Upgrades().Pool("user") }, quiet).Should(BeEmpty())

		By("finishing the step as the message advises, and starting no other")
		Expect(f.TryEdit("dev", func(cluster *clusterv1.Cluster) {
			cluster.Annotations[clusterv1.ClusterTopologyUpgradeConcurrencyAnnotation] = "3"
		})).To(Succeed())
		Eventually(permitsOf(f, "dev")).Should(ConsistOf(framework.HavePhase(api.PermitSucceeded)))
		Eventually(run).Should(holdClusterFor(api.ReasonBlockingFinding, "KubeletVersionSuffix"))
		Consistently(permitsOf(f, "dev"), 2*time.Second).Should(HaveLen(1))
		f.ExpectPromises(promises.Reached("v1.34.6", "dev"))
	})
})
