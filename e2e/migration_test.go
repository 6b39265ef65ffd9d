package e2e_test

import (
	"context"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capz-sluice/sluice/e2e/framework"
	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/test/aks"
	"github.com/capz-sluice/sluice/test/sandbox"
)

var _ = Describe("A node pool migration", Label("migrate"), func() {
	It("replaces the only System pool within a service's budget, with the manager killed in every phase", Serial, func(ctx context.Context) {
		shop := newShop(func(cluster *clusterv1.Cluster) {
			pool := topologyPool(cluster, "system")
			pool.Replicas = new(int32(2))
			pool.Variables.Overrides = []clusterv1.ClusterVariable{
				poolVariable("zones", `["1","2"]`), poolVariable("maxPods", "50"), poolVariable("nodeLabels", `{"runs":"cart"}`),
			}
		})
		shop.runService(ctx)
		// Its finalizer keeps the drain going until the manager has been killed in it.
		lingering := &shop.podsOn(ctx, "system")[0]
		setFinalizers := func(list string) {
			Expect(shop.inside.Patch(ctx, lingering, client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"finalizers":`+list+`}}`)))).To(Succeed())
		}
		setFinalizers(`["example.com/linger"]`)
		agent := shop.runPod(ctx, "agent", shop.nodes(ctx, "system")[0].Name, "DaemonSet")
		fewestReady := shop.watchService()
		oldPool := *topologyPool(shop.Cluster("shop"), "system")
		killAt := func(migration func() *api.NodePoolMigration, reason api.Reason, phase api.MigrationPhase) {
			GinkgoHelper()
			Eventually(migration).Should(And(framework.HavePhase(phase), framework.HaveReason(reason)))
			framework.Kill(sandbox.Sluice)
			framework.Start(sandbox.Sluice)
		}

		By("waiting for the cluster to answer")
		shop.Inject("shop", aks.Unreachable)
		shop.Inject("shop/system2", aks.Stall)
		shop.Inject("shop/system", aks.Stall)
		start := []string{"migrate-pool", shop.Named("shop"), "system", "--to", "system2", "--set", "vmSize=Standard_D4s_v5"}
		framework.Admin.Sluice(append(start, "--soak", "1h", "--wait=false")...)
		migration := shop.migrationOf(ctx, "system")
		killAt(migration, api.ReasonCouldNotCheck, api.MigrationPending)
		shop.Cure("shop", aks.Unreachable)

		By("adding a copy of the pool, and cordoning nothing until Azure confirms it")
		Eventually(func() aks.Log { return shop.Log().Pool("system2") }).ShouldNot(BeEmpty())
		killAt(migration, api.ReasonProvisioning, api.MigrationProvisioning)
		Expect(shop.cordoned(ctx)).To(BeEmpty())
		newPool := topologyPool(shop.Cluster("shop"), "system2")
		Expect(newPool.Class).To(Equal(oldPool.Class))
		Expect(newPool.Replicas).To(Equal(oldPool.Replicas))
		Expect(newPool.Variables.Overrides).To(ConsistOf(append(oldPool.Variables.Overrides, poolVariable("vmSize", `"Standard_D4s_v5"`))))

		By("refusing a version change, and the removal of either pool")
		Expect(shop.TryBump("shop", "v1.35.2")).To(MatchError(ContainSubstring(migration().Name)))
		for _, pool := range []string{"system", "system2"} {
			Expect(shop.removePool(pool)).To(MatchError(ContainSubstring(migration().Name)))
		}
		shop.Cure("shop/system2", aks.Stall)

		By("draining")
		Eventually(migration).Should(framework.HaveReason(api.ReasonDraining, lingering.Name+" is terminating"))
		killAt(migration, api.ReasonDraining, api.MigrationDraining)
		setFinalizers("null")

		By("soaking, with the DaemonSet's pod left alone")
		killAt(migration, api.ReasonSoaking, api.MigrationDrained)
		Expect(shop.podsOn(ctx, "system")).To(ConsistOf(HaveField("UID", agent.UID)))
		Expect(shop.Log().Only(aks.Delete)).To(BeEmpty())
		framework.Edit(migration(), func(m *api.NodePoolMigration) { m.Spec.Soak = "1s" })

		By("removing the old pool")
		Eventually(func() aks.Log { return shop.Log().Only(aks.Delete) }).ShouldNot(BeEmpty())
		killAt(migration, api.ReasonRemovingPool, api.MigrationDrained)
		shop.Cure("shop/system", aks.Stall)
		Expect(framework.Admin.Sluice(start...)).To(And(ContainSubstring("exists already"), ContainSubstring(`Pool "system2" has replaced pool "system"`)))

		pools := shop.InAzure("shop").Pools
		Expect(pools).To(And(HaveLen(2), HaveKey("user")))
		Expect(pools["system2"]).To(And(HaveField("Mode", "System"), HaveField("VMSize", "Standard_D4s_v5"), HaveField("Nodes", HaveLen(2))))
		Expect(shop.Log().Pool("system2").Only(aks.Create, aks.Started)).To(HaveLen(1))
		Expect(shop.Log().Only(aks.Delete)).To(HaveExactElements(HaveField("Outcome", aks.Started), HaveField("Outcome", aks.Succeeded)))
		Expect(shop.podsOn(ctx, "system2")).To(HaveLen(3))
		Expect(fewestReady()).To(Equal(2))
		Eventually(migration).Should(HaveField("Finalizers", BeEmpty()))
	})

	Context("on a governed cluster", Ordered, func() {
		var shop *shopCluster
		var migration func() *api.NodePoolMigration
		migratePool := func(args ...string) framework.Result {
			return framework.Admin.TrySluice(append([]string{"migrate-pool", shop.Named("shop")}, args...)...)
		}
		exits := func(code int, words ...string) OmegaMatcher {
			matchers := []OmegaMatcher{HaveField("ExitCode", code)}
			for _, word := range words {
				matchers = append(matchers, HaveField("Stdout", ContainSubstring(word)))
			}
			return And(matchers...)
		}

		BeforeAll(func(ctx context.Context) {
			shop = newShop(func(cluster *clusterv1.Cluster) {
				pool := topologyPool(cluster, "user")
				pool.Replicas = nil
				pool.Variables.Overrides = []clusterv1.ClusterVariable{poolVariable("autoscaling", `{"minCount":2,"maxCount":5}`), poolVariable("nodeLabels", `{"runs":"cart"}`)}
			})
			shop.Govern(api.UpdateStrategySpec{VersionSource: api.VersionSourceCluster, Suspend: true, Stages: framework.Stages("shop")})
			shop.runService(ctx)
		})

		It("is refused for what would be lost, and changes nothing", func(ctx context.Context) {
			dryRun := []string{"user", "--to", "blue", "--dry-run"}
			Expect(migratePool(dryRun...)).To(exits(0, "nodes: 2, pods to move: 3", "would start now"))
			Expect(migratePool(append(dryRun, "--set", "maxPods=999")...)).To(exits(1, "TopologyRefused", "250"))
			Expect(migratePool(append(dryRun, "--set", "nodeLabels=runs=other")...)).To(exits(1, "UnschedulablePods", "default/cart-"))
			later := time.Now().UTC().Add(6 * time.Hour).Format("15:04")
			Expect(framework.Azure.SetMaintenance(ctx, shop.Named("shop"), aks.UpgradeSchedule,
				`{"maintenanceWindow": {"schedule": {"daily": {"intervalDays": 1}}, "durationHours": 4, "startTime": "`+later+`"}}`)).To(Succeed())
			Expect(migratePool(dryRun...)).To(exits(0, "would wait", "maintenance window is closed"))
			Expect(framework.Azure.SetMaintenance(ctx, shop.Named("shop"), aks.UpgradeSchedule, "")).To(Succeed())
			Expect(migratePool("user", "--to", "Blue_1")).To(And(exits(1), HaveField("Stderr", ContainSubstring("lower-case letters and digits"))))
			Expect(migratePool("user", "--to", "user")).To(And(exits(1), HaveField("Stderr", ContainSubstring("migrate twice"))))
			Expect(shop.migrations(ctx)).To(BeEmpty())

			debug := shop.runPod(ctx, "debug", shop.nodes(ctx, "user")[0].Name, "")
			Expect(framework.Azure.SetQuota(ctx, shop.Name, aks.Quota{Name: "standardESv5Family", Limit: 15})).To(Succeed())
			Expect(migratePool("user", "--to", "blue", "--set", "vmSize=Standard_E8s_v5")).To(exits(4, "needs 16 vCPUs", "has 15 left", "default/debug would not be recreated"))
			Expect(shop.inside.Delete(ctx, debug, client.GracePeriodSeconds(0))).To(Succeed())
			Expect(migratePool("user", "--to", "blue", "--set", "maxPods=999")).To(exits(4, "topology was refused", "250"))

			for _, refused := range shop.migrations(ctx) {
				Eventually(framework.Reader(&refused)).Should(HaveField("Finalizers", BeEmpty()))
				Expect(framework.Client.Delete(ctx, &refused)).To(Succeed())
			}
			Expect(shop.Cluster("shop").Spec.Topology.Workers.MachinePools).To(HaveLen(2))
		})

		It("waits for a pending bump, and then for a freeze", func(ctx context.Context) {
			shop.Bump("v1.35.2", "shop")
			shop.Apply(`
				apiVersion: sluice.dev/v1alpha1
				kind: NodePoolMigration
				metadata: {name: $FLEET-blue, namespace: default}
				spec:
				  clusterName: $FLEET-shop
				  poolName: user
				  to:
				    name: blue
				    variables:
				    - {name: osDiskSizeGB, value: 256}
				  drain: {timeout: 5s}`)
			migration = shop.migrationOf(ctx, "user")
			Eventually(migration).Should(And(framework.HaveReason(api.ReasonBumpPending), HaveField("Finalizers", BeEmpty())))
			change := client.RawPatch(types.MergePatchType, []byte(`{"spec":{"to":{"variables":[{"name":"osDiskSizeGB","value":512}]}}}`))
			Expect(framework.Client.Patch(ctx, migration(), change)).To(MatchError(ContainSubstring("only drain, soak and attempt can change")))

			framework.Edit(shop.Strategy(), func(s *api.UpdateStrategy) {
				s.Spec.Freezes = []api.Freeze{{Name: "sale", StartTime: metav1.NewTime(time.Now().Add(-time.Hour)), EndTime: metav1.NewTime(time.Now().Add(time.Hour))}}
			})
			framework.Admin.Sluice("unbump", shop.Named("shop"))
			Eventually(migration).Should(And(framework.HaveReason(api.ReasonFrozen, `"sale"`), HaveField("Finalizers", BeEmpty())))
			Expect(shop.Cluster("shop").Spec.Topology.Workers.MachinePools).To(HaveLen(2))
		})

		It("fails a blocked drain with the pod and the budget, and cordons a node that comes later", func(ctx context.Context) {
			shop.Inject("shop/blue", aks.Stall)
			framework.Edit(shop.Strategy(), func(s *api.UpdateStrategy) { s.Spec.Freezes = nil })
			Eventually(migration).Should(framework.HavePhase(api.MigrationProvisioning))
			Expect(topologyPool(shop.Cluster("shop"), "blue").Replicas).To(BeNil(), "an autoscaled pool's count is not CAPI's")
			shop.setBudget(ctx, 3)
			byHand := shop.nodes(ctx, "user")[1]
			Expect(shop.inside.Patch(ctx, &byHand, client.RawPatch(types.MergePatchType, []byte(`{"spec":{"unschedulable":true}}`)))).To(Succeed())
			shop.Cure("shop/blue", aks.Stall)

			Eventually(migration).Should(And(framework.HavePhase(api.MigrationFailed), framework.HaveReason(api.ReasonDrainTimedOut, "default/cart-", "PodDisruptionBudget default/cart")))
			Expect(shop.podsOn(ctx, "user")).To(HaveLen(3))
			Expect(shop.TryBump("shop", "v1.35.2")).To(MatchError(ContainSubstring(migration().Name)))
			Expect(framework.Azure.Autoscale(ctx, shop.Named("shop"), "user", 1)).To(Succeed())
			Eventually(shop.cordoned).WithArguments(ctx).Should(HaveLen(3))
		})

		It("uncordons exactly its own nodes when it is deleted, deletes no pool, and does not go on when it is restored", func(ctx context.Context) {
			backup := migration()
			Expect(framework.Client.Delete(ctx, migration())).To(Succeed())
			Eventually(shop.migrations).WithArguments(ctx).Should(BeEmpty())
			nodes := shop.nodes(ctx, "user")
			Expect(shop.cordoned(ctx)).To(ConsistOf(nodes[1].Name))
			Expect(nodes).To(HaveEach(HaveField("Annotations", Not(HaveKey(api.CordonedByAnnotation)))))
			Expect(shop.InAzure("shop").Pools).To(And(HaveKey("user"), HaveKey("blue")))
			Expect(shop.Cluster("shop").Spec.Topology.Workers.MachinePools).To(HaveLen(3))

			backup.ResourceVersion, backup.UID, backup.ManagedFields = "", "", nil
			backup.Spec.Attempt++ // so that only the restore stops it, and not the failure
			Expect(framework.Client.Create(ctx, backup)).To(Succeed())
			Eventually(migration).Should(And(framework.HaveReason(api.ReasonRestored), HaveField("Status.Remedies", ConsistOf(HaveField("Action", api.RemedyMigratePool)))))
			Expect(shop.cordoned(ctx)).To(ConsistOf(nodes[1].Name))
			Expect(framework.Client.Delete(ctx, migration())).To(Succeed())
			Eventually(shop.migrations).WithArguments(ctx).Should(BeEmpty())
		})

		It("edits nothing when Manual, and resumes a blocked drain once it is cured", func(ctx context.Context) {
			shop.setBudget(ctx, 2)
			shop.Inject("shop/blue", aks.NotReady)
			generation := shop.Cluster("shop").Generation
			fewestReady := shop.watchService()
			manual := []string{"user", "--to", "blue", "--manual", "--soak", "0s", "--drain-timeout", "5s"}
			Expect(migratePool(append(manual, "--wait=false")...)).To(exits(0))
			migration = shop.migrationOf(ctx, "user")
			Eventually(migration).Should(framework.HaveReason(api.ReasonWaitingForNodes, "0 of 2"))
			shop.setBudget(ctx, 3)
			shop.Cure("shop/blue", aks.NotReady)
			Expect(migratePool(manual...)).To(exits(4, "PodDisruptionBudget default/cart", "--retry"))

			shop.setBudget(ctx, 2)
			Expect(migratePool("user", "--retry", "--drain-timeout", "10m")).To(exits(0, "attempt 2", `Pool "user" is empty. Remove it`))
			Expect(migration()).To(framework.HavePhase(api.MigrationDrained))
			Expect(shop.podsOn(ctx, "blue")).To(HaveLen(3))
			Expect(shop.Cluster("shop").Generation).To(Equal(generation))

			Expect(shop.removePool("user")).To(Succeed())
			Eventually(migration).Should(framework.HavePhase(api.MigrationCompleted))
			Expect(shop.InAzure("shop").Pools).NotTo(HaveKey("user"))
			Expect(fewestReady()).To(Equal(2))
			Expect(shop.Upgrades()).To(BeEmpty())
		})
	})
})
