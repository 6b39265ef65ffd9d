package e2e_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capz-sluice/sluice/e2e/framework"
	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
)

// These are edits of the shipped class, each as the text to find and what replaces it.
var (
	standardTier  = []string{"with .pricing", `with default (dict "tier" "Standard") .pricing`}
	largerNodes   = []string{"vmSize: {{ quote .vmSize }}", "vmSize: Standard_D4s_v5"}
	requiredOwner = []string{"  variables:\n", "  variables:\n  - {name: owner, required: true, schema: {openAPIV3Schema: {type: string}}}\n"}
	// defaultedZone is a variable that CAPI writes into each Cluster, and that the shipped class would refuse.
	defaultedZone = []string{"  variables:\n", "  variables:\n  - {name: zone, required: false, schema: {openAPIV3Schema: {type: string, default: a}}}\n"}
	ownerAsTag    = []string{"type: VirtualMachineScaleSets\n", "type: VirtualMachineScaleSets\n                tags: {owner: {{ quote .owner }}}\n"}
)

// applyClass applies an edited copy of the shipped class and its templates, in the fleet's own namespace.
func applyClass(f *framework.Fleet, name string, edits ...[]string) {
	GinkgoHelper()
	shipped, err := os.ReadFile(filepath.Join(framework.Root, "templates", "clusterclass-aks.yaml"))
	Expect(err).NotTo(HaveOccurred())
	text := strings.ReplaceAll(string(shipped), "name: aks\n", "name: "+name+"\n")
	for _, edit := range edits {
		Expect(text).To(ContainSubstring(edit[0]))
		text = strings.Replace(text, edit[0], edit[1], 1)
	}
	Expect(framework.Admin.TryKubectl(text, "apply", "--namespace", f.Name, "--filename=-")).To(HaveField("ExitCode", 0))
	framework.Admin.Kubectl("wait", "clusterclass/"+name, "--namespace", f.Name, "--for=condition=VariablesReady", "--timeout", framework.Timeout.String())
}

func classOf(f *framework.Fleet, cluster string) string {
	return f.Cluster(cluster).Spec.Topology.ClassRef.Name
}

// stagesWithSignOff has prod wait for a person before it gets a class.
func stagesWithSignOff() []api.Stage {
	stages := framework.Stages("dev", "prod")
	stages[1].BeforeGates = []api.Gate{{Name: "sign-off", AppliesTo: []api.ChangeType{api.ChangeClusterClass}, Approval: &api.ApprovalGate{}}}
	return stages
}

var _ = Describe("A run to a ClusterClass", Ordered, Label("core", "classes"), func() {
	var f *framework.Fleet
	start := func(name string, class api.ClassChange) func() *api.UpdateRun {
		return f.StartRun(name, api.UpdateRunSpec{Upgrade: api.Upgrade{Type: api.UpgradeClusterClass, ClusterClass: class}})
	}
	changes := func(cluster string) []string { return f.InAzure(cluster).Changes }

	BeforeAll(func(ctx context.Context) {
		f = framework.NewFleet()
		Expect(framework.Sandbox().CreateCredential(ctx, f.Name)).To(Succeed())
		applyClass(f, "aks")
		dev, prod := framework.Member("dev", "v1.34.6"), framework.Member("prod", "v1.34.6")
		dev.Namespace, prod.Namespace = f.Name, f.Name
		f.Create(dev, prod)
		f.Govern(api.UpdateStrategySpec{VersionSource: api.VersionSourceUpdateRun, Stages: stagesWithSignOff()})
	})

	It("starts nothing while a dry run is refused, fails in dev on what Azure refuses, and goes back", func() {
		run := start("large", api.ClassChange{Name: "aks-large"})
		Eventually(run).Should(framework.HaveReason(api.ReasonClassNotReady, `no ClusterClass "aks-large"`))
		applyClass(f, "aks-large", requiredOwner)
		Eventually(run).Should(framework.HaveReason(api.ReasonRebaseRefused, "2 clusters", "owner"))
		Expect(f.Permits("dev")).To(BeEmpty())

		applyClass(f, "aks-large", largerNodes, defaultedZone)
		goBack := fmt.Sprintf("kubectl sluice run %s --class aks --from-class aks-large", f.Name)
		Eventually(run).Should(And(framework.HavePhase(api.RunHalted), framework.HaveReason(api.ReasonClusterFailed, "PropertyChangeNotAllowed", "vmSize", "migrate-pool", goBack)))
		Expect(classOf(f, "prod")).To(Equal("aks"))

		By("going back, beside the halted run")
		Eventually(start("back", api.ClassChange{Name: "aks", From: "aks-large"})).Should(framework.HavePhase(api.RunCompleted))
		Expect(classOf(f, "dev")).To(Equal("aks"))
		Expect(f.Permits("prod")).To(BeEmpty())
		Expect(append(changes("dev"), changes("prod")...)).To(BeEmpty())
		framework.Admin.Sluice("cancel", f.Named("large"), "--reason", "the nodes cannot grow in place")
	})

	It("finishes a class that changes nothing, and has dev prove it again after an edit", func() {
		applyClass(f, "aks-v2")
		run := start("v2", api.ClassChange{Name: "aks-v2", From: "aks"})
		Eventually(run).Should(framework.HaveReason(api.ReasonWaitingForApproval, "class aks-v2"))
		Expect(changes("dev")).To(BeEmpty())
		steps := len(f.Permits("dev"))

		By("editing it after prod's approval, before prod has started")
		framework.Admin.Sluice("suspend", f.Named("v2"))
		framework.Admin.Sluice("approve", f.Named("v2"), "sign-off")
		applyClass(f, "aks-v2", standardTier)
		framework.Admin.Sluice("resume", f.Named("v2"))
		Eventually(f.Permits).WithArguments("dev").Should(HaveLen(steps + 1))
		Eventually(run).Should(framework.HaveReason(api.ReasonWaitingForApproval))
		Expect(f.InAzure("dev").Tier).To(Equal("Standard"))
		Expect(changes("prod")).To(BeEmpty())

		framework.Admin.Sluice("approve", f.Named("v2"), "sign-off")
		Eventually(run).Should(framework.HavePhase(api.RunCompleted))
		Expect(f.InAzure("prod")).To(And(HaveField("Tier", "Standard"), HaveField("State", "Succeeded")))
		Expect(f.Upgrades()).To(BeEmpty())
	})
})

var _ = Describe("Classes in Git", Ordered, Label("core", "classes", "gitops"), func() {
	var (
		f        *framework.Fleet
		tools    = map[string]gitTool{"dev": flux(true), "prod": kubectlApply}
		clusters = []string{"dev", "prod"}
		// What Git has.
		class, version, owner = "aks", "v1.34.6", ""
		uids                  = map[string]string{}
	)
	apply := func(ctx context.Context, name string) (bool, error) {
		return tools[name](ctx, fmt.Sprintf(`{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster,
  metadata: {name: %s, namespace: %s, labels: {fleet: %[2]s, sluice.dev/group: %s}},
  spec: {topology: {classRef: {name: %s}, version: %s, variables: [{name: location, value: %[2]s}%[6]s],
    workers: {machinePools: [{class: system, name: system, replicas: 1}]}}}}`, f.Named(name), f.Name, name, class, version, owner))
	}
	commit := func(ctx context.Context) {
		GinkgoHelper()
		for _, name := range clusters {
			Expect(apply(ctx, name)).Error().NotTo(HaveOccurred())
		}
	}
	expectNoDrift := func(ctx context.Context) {
		GinkgoHelper()
		for _, name := range clusters {
			before := f.Cluster(name)
			Expect(apply(ctx, name)).To(BeFalse(), "%s has drift", name)
			Expect(f.Cluster(name)).To(And(HaveField("Generation", before.Generation), HaveField("UID", BeEquivalentTo(uids[name]))))
		}
	}
	unfinishedRuns := func() (runs []api.UpdateRun) {
		for _, run := range f.Runs() {
			if !run.Ended() {
				runs = append(runs, run)
			}
		}
		return runs
	}
	variablesOf := func(name string) []clusterv1.ClusterVariable { return f.Cluster(name).Spec.Topology.Variables }
	hasOwner := ContainElement(HaveField("Name", "owner"))

	BeforeAll(func(ctx context.Context) {
		f = framework.NewFleet()
		Expect(framework.Sandbox().CreateCredential(ctx, f.Name)).To(Succeed())
		applyClass(f, "aks")
		applyClass(f, "aks-v2", requiredOwner, ownerAsTag)
		for _, name := range clusters {
			f.Add(name, f.Name)
		}
		commit(ctx)
		f.AwaitRest(clusters...)
		for _, name := range clusters {
			uids[name] = string(f.Cluster(name).UID)
		}
		stages := stagesWithSignOff()
		stages[0].BeforeGates = []api.Gate{{Name: "go", AppliesTo: []api.ChangeType{api.ChangeClusterClass}, Approval: &api.ApprovalGate{}}}
		f.Govern(api.UpdateStrategySpec{VersionSource: api.VersionSourceGit, Stages: stages})
		awaitCatalog(f.Name)
	})

	It("holds a commit's class with the variable that needs it, and lets a revert take both back", func(ctx context.Context) {
		class, owner = "aks-v2", ", {name: owner, value: shop}"
		commit(ctx)
		Eventually(unfinishedRuns).Should(ConsistOf(framework.HaveReason(api.ReasonWaitingForApproval, "class aks-v2")))
		for _, name := range clusters {
			Expect(classOf(f, name)).To(Equal("aks"))
			Expect(variablesOf(name)).NotTo(hasOwner)
			member := framework.Reader(&api.UpdateMember{ObjectMeta: metav1.ObjectMeta{Namespace: f.Name, Name: f.Named(name)}})
			Eventually(member).Should(HaveField("Status.ClusterClass", api.MemberClass{Current: "aks", Requested: "aks-v2"}))
		}
		f.AwaitRest(clusters...)
		expectNoDrift(ctx)

		class, owner = "aks", ""
		commit(ctx)
		Eventually(unfinishedRuns).Should(BeEmpty())
		Expect(f.Cluster("dev").Annotations).NotTo(HaveKey(api.RequestedClassAnnotation))
		Expect(append(f.Permits("dev"), f.Permits("prod")...)).To(BeEmpty())
	})

	It("stages a class and a version from one commit, one after the other", func(ctx context.Context) {
		class, version, owner = "aks-v2", "v1.35.2", ", {name: owner, value: shop}"
		commit(ctx)
		var run api.UpdateRun
		Eventually(unfinishedRuns).Should(ContainElement(framework.HaveReason(api.ReasonWaitingForApproval), &run))
		framework.Admin.Sluice("approve", run.Name, "go")
		Eventually(unfinishedRuns).Should(ContainElement(framework.HaveReason(api.ReasonWaitingForApproval, "sign-off")))
		Expect(f.InAzure("dev").Changes).To(ContainElement("system.tags"))
		Expect(f.InAzure("prod").Changes).NotTo(ContainElement("system.tags"))
		commit(ctx)

		framework.Admin.Sluice("approve", run.Name, "sign-off")
		Eventually(unfinishedRuns).Should(BeEmpty())
		f.AwaitVersion(version, clusters...)
		for _, name := range clusters {
			Expect(variablesOf(name)).To(hasOwner)
			Expect(f.InAzure(name).Changes).To(ContainElement("system.tags"))
			permits := f.Permits(name)
			Expect(permits).To(ConsistOf(framework.HavePhase(api.PermitSucceeded), framework.HavePhase(api.PermitSucceeded)))
			a, b := permits[0].Status, permits[1].Status
			Expect(a.StartTime.Before(b.CompletionTime) && b.StartTime.Before(a.CompletionTime)).To(BeFalse(), "the steps of %s overlap", name)
			Eventually(func() string { return f.Cluster(name).Annotations[clusterv1.ClusterTopologyUpgradeStepAnnotation] }).Should(BeEmpty())
		}
		expectNoDrift(ctx)
	})

	It("stages the revert too, and keeps the variable until each cluster's turn", func(ctx context.Context) {
		class, owner = "aks", ""
		commit(ctx)
		var run api.UpdateRun
		Eventually(unfinishedRuns).Should(ContainElement(framework.HaveReason(api.ReasonWaitingForApproval), &run))
		Expect(variablesOf("dev")).To(hasOwner)
		expectNoDrift(ctx)

		framework.Admin.Sluice("approve", run.Name, "go")
		framework.Admin.Sluice("approve", run.Name, "sign-off")
		Eventually(unfinishedRuns).Should(BeEmpty())
		for _, name := range clusters {
			Expect(classOf(f, name)).To(Equal("aks"))
			Expect(variablesOf(name)).NotTo(hasOwner)
		}
		expectNoDrift(ctx)
	})
})
