package e2e_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/intstr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capz-sluice/sluice/e2e/framework"
	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/test/aks"
	"github.com/capz-sluice/sluice/test/promises"
)

func byRun(stages ...api.Name) api.UpdateStrategySpec {
	return api.UpdateStrategySpec{VersionSource: api.VersionSourceUpdateRun, Stages: framework.Stages(stages...)}
}

func permitsOf(f *framework.Fleet, cluster string) func() []api.ClusterUpdate {
	return func() []api.ClusterUpdate { return f.Permits(cluster) }
}

// summarized matches a list of a run's waits or exceptions that names the cluster for the reason.
func summarized(reason api.Reason, cluster string, message OmegaMatcher) OmegaMatcher {
	return ContainElement(And(HaveField("Reason", reason), HaveField("Clusters", ContainElement(And(HaveField("Name", cluster), HaveField("Message", message))))))
}

var _ = Describe("A step that goes wrong", func() {
	It("halts the run with Azure's own error when a drain fails, and completes after the cure and a retry", Label("core"), func() {
		f := framework.NewFleet()
		f.Create(framework.Member("dev", "v1.34.6"), framework.Member("prod", "v1.34.6"))
		f.Govern(byRun("dev", "prod"))
		f.Inject("dev/user", aks.DrainFailure)

		run := f.StartRun("up", framework.To("1.35"))
		Eventually(run).Should(framework.HavePhase(api.RunHalted))
		Expect(run()).To(framework.HaveReason(api.ReasonClusterFailed, `Pool "user" failed in Azure (UpgradeFailed)`, "Too Many Requests", "kubectl sluice retry "+run().Name))
		Expect(f.Permits("dev")).To(ConsistOf(HaveField("Status.Failure.Code", "UpgradeFailed")))

		By("staying halted although ASO's own retries heal the cluster")
		f.Cure("dev/user", aks.DrainFailure)
		Eventually(permitsOf(f, "dev")).Should(ConsistOf(And(framework.HavePhase(api.PermitFailed), framework.HaveReason(api.ReasonHealed))))
		Consistently(run, quiet).Should(framework.HavePhase(api.RunHalted))

		retried := time.Now()
		framework.Admin.Sluice("retry", run().Name)
		Eventually(run).Should(framework.HaveReason(api.ReasonCompleted))
		f.ExpectPromises(promises.Order([]string{"dev"}, []string{"prod"}), promises.NotBefore(retried, "", "prod"), promises.Reached("v1.35.2", "dev", "prod"))
		Expect(run().Audit()).To(ContainElement(HaveField("Action", api.AuditRetry)))
	})

	It("is not done while Azure only shows the version, a pool with no nodes is upgrading, or nodes are not Ready", Label("core"), func() {
		f := framework.NewFleet()
		dev := framework.Member("dev", "v1.34.6")
		dev.Edit = func(c *clusterv1.Cluster) { c.Spec.Topology.Workers.MachinePools[1].Replicas = new(int32(0)) }
		f.Create(dev)
		f.Govern(byRun("dev"))
		permits := permitsOf(f, "dev")
		started := func(pool string) func() aks.Log {
			return func() aks.Log { return f.Upgrades().Pool(pool).Only(aks.Upgrade, aks.Started) }
		}

		By("not starting the pools while the control plane is Failed at the target version")
		f.Inject("dev", aks.ControlPlaneFailure)
		run := f.StartRun("up", framework.To("1.35"))
		Eventually(run).Should(framework.HaveReason(api.ReasonClusterFailed, "The control plane failed in Azure"))
		Expect(started("system")()).To(BeEmpty())
		f.Inject("dev/user", aks.Stall)
		f.Inject("dev/system", aks.NotReadyAfterUpgrade)
		f.Cure("dev", aks.ControlPlaneFailure)
		Eventually(permits).Should(ConsistOf(framework.HaveReason(api.ReasonHealed)))
		Expect(started("system")()).To(BeEmpty(), "a failed permit opens no further hook")
		framework.Admin.Sluice("retry", run().Name)

		By("waiting for Azure, although CAPI calls the empty pool finished")
		Eventually(started("user")).ShouldNot(BeEmpty())
		Eventually(func() *clusterv1.Cluster { return f.Cluster("dev") }).Should(heldBy("AfterWorkersUpgrade"))
		Consistently(permits, quiet).Should(ContainElement(framework.HaveReason(api.ReasonUpgradingPools)))

		By("waiting for the nodes, although Azure has finished")
		f.Cure("dev/user", aks.Stall)
		Eventually(permits).Should(ContainElement(framework.HaveReason(api.ReasonWaitingForNodes, `Pool "system"`, "Ready")))
		Expect(run()).To(framework.HavePhase(api.RunRunning))
		f.Cure("dev/system", aks.NotReadyAfterUpgrade)
		Eventually(run).Should(framework.HaveReason(api.ReasonCompleted))
		f.ExpectPromises(promises.Reached("v1.35.2", "dev"))
	})

	It("says that a policy refuses its permit or its version, does not start once it is skipped, and goes on when all that is undone", Label("core"), func() {
		f := framework.NewFleet()
		f.Create(framework.Member("dev", "v1.34.5"), framework.Member("dev-2", "v1.34.5"))
		spec := byRun("dev")
		spec.Stages[0].MaxConcurrency = new(intstr.FromInt32(2))
		f.Govern(spec)
		f.Apply(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: $FLEET-version}, spec: {
			matchConstraints: {resourceRules: [{apiGroups: [cluster.x-k8s.io], apiVersions: [v1beta2], operations: [UPDATE], resources: [clusters]}]},
			validations: [{expression: "object.metadata.name != '$FLEET-dev-2' || object.spec.topology.version == 'v1.34.5'", message: not this version}]}}`)
		f.Apply(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: $FLEET-version}, spec: {policyName: $FLEET-version, validationActions: [Deny]}}`)
		f.Apply(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: $FLEET}, spec: {
			matchConstraints: {resourceRules: [{apiGroups: [sluice.dev], apiVersions: ["*"], operations: [CREATE], resources: [clusterupdates]}]},
			validations: [{expression: "object.spec.clusterName != '$FLEET-dev'", message: not this team}]}}`)
		f.Apply(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: $FLEET}, spec: {policyName: $FLEET, validationActions: [Deny]}}`)
		Eventually(func() string {
			probe := "apiVersion: sluice.dev/v1alpha1\nkind: ClusterUpdate\nmetadata: {name: probe}\nspec: {clusterName: " + f.Named("dev") + ", reason: probe, upgrade: {kubernetesVersion: v1.34.6}}"
			return framework.Admin.TryKubectl(probe, "create", "--dry-run=server", "-f", "-").Stderr
		}).Should(ContainSubstring("not this team"), "the API server loads a policy in the background")
		Eventually(f.TryBump).WithArguments("dev-2", "v1.34.6").Should(MatchError(ContainSubstring("not this version")))

		run := f.StartRun("up", framework.To("1.34"))
		Eventually(permitsOf(f, "dev-2")).Should(ConsistOf(framework.HaveReason(api.ReasonVersionWriteRefused, "not this version")))

		By("holding a cluster that is skipped while its permit is pending, even once it has the version")
		framework.Admin.Sluice("skip", run().Name, "--cluster", f.Named("dev-2"), "--reason", "not today")
		Eventually(permitsOf(f, "dev-2")).Should(ConsistOf(framework.HaveReason(api.ReasonSkipped)))
		Eventually(run).Should(framework.HaveReason(api.ReasonPermitRefused, "not this team"))
		framework.Admin.Kubectl("delete", "validatingadmissionpolicybinding,validatingadmissionpolicy", f.Named("version"))
		Eventually(f.TryBump).WithArguments("dev-2", "v1.34.6").Should(Succeed())
		Eventually(func() *clusterv1.Cluster { return f.Cluster("dev-2") }).Should(heldBy("skips cluster"))
		Expect(f.Upgrades()).To(BeEmpty())

		framework.Edit(run(), func(r *api.UpdateRun) { r.Spec.Skip = nil })
		framework.Admin.Kubectl("delete", "validatingadmissionpolicybinding,validatingadmissionpolicy", f.Name)
		Eventually(run).Should(framework.HaveReason(api.ReasonCompleted))
		f.ExpectPromises(promises.Reached("v1.34.6", "dev", "dev-2"))
	})

	It("times out quoting ASO but not while it is paused, and keeps its spread slot while the budget lets the run go on", func() {
		f := framework.NewFleet()
		first, second := framework.Member("prod-1", "v1.34.5"), framework.Member("prod-2", "v1.34.5")
		first.Labels["pair"], second.Labels["pair"] = "a", "a"
		f.Create(first, second)
		spec := byRun("prod")
		spec.ClusterTimeout, spec.MaxAllowedFailures = "1h", new(intstr.FromInt32(1))
		spec.Spread = []api.Spread{{Label: "pair", MaxConcurrency: 1}}
		f.Govern(spec)
		f.Inject("prod-1", aks.Stall)

		run := f.StartRun("up", framework.To("1.34"))
		Eventually(f.Upgrades).ShouldNot(BeEmpty())
		Expect(f.TryEdit("prod-1", func(c *clusterv1.Cluster) { c.Spec.Paused = new(true) })).To(Succeed())
		paused := ConsistOf(And(framework.HavePhase(api.PermitUpdating), framework.HaveReason(api.ReasonPaused)))
		Eventually(permitsOf(f, "prod-1")).Should(paused)
		framework.Edit(f.Strategy(), func(s *api.UpdateStrategy) { s.Spec.ClusterTimeout = "1s" })
		Consistently(permitsOf(f, "prod-1"), quiet).Should(paused)
		framework.Edit(f.Strategy(), func(s *api.UpdateStrategy) { s.Spec.ClusterTimeout = "8s" })
		Expect(f.TryEdit("prod-1", func(c *clusterv1.Cluster) { c.Spec.Paused = nil })).To(Succeed())
		Eventually(permitsOf(f, "prod-1")).Should(ConsistOf(And(
			framework.HaveReason(api.ReasonTimedOut, "within 8s", "The control plane is not at v1.34.6 yet", "ASO"), HaveField("Annotations", HaveKey(api.FailureAnnotation)))))
		status := f.Permits("prod-1")[0].Status
		Expect(status.CompletionTime.Sub(status.StartTime.Time)).To(BeNumerically(">=", 8*time.Second+quiet-time.Second))
		Eventually(run).Should(And(framework.HavePhase(api.RunRunning), framework.HaveReason(api.ReasonWaitingForSpread, "pair=a")))
		framework.Edit(f.Strategy(), func(s *api.UpdateStrategy) { s.Spec.ClusterTimeout = "1h" })

		cured := time.Now()
		f.Cure("prod-1", aks.Stall)
		Eventually(run).Should(framework.HaveReason(api.ReasonCompletedWithExceptions, "ClusterFailed", f.Named("prod-1")))
		f.ExpectPromises(promises.NotBefore(cured, "", "prod-2"), promises.Reached("v1.34.6", "prod-2"))

		By("taking the failed step up again when the completed run is retried")
		Expect(f.Upgrades().Of("prod-1").Pool("system")).To(BeEmpty())
		framework.Edit(run(), func(r *api.UpdateRun) { r.Spec.Attempt++ })
		Eventually(run).Should(framework.HaveReason(api.ReasonCompleted))
		f.ExpectPromises(promises.Reached("v1.34.6", "prod-1"))
	})
})
