package webhooks

import (
	"context"
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/rand"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capz-sluice/sluice/test/gitops"
	"github.com/capz-sluice/sluice/test/manifest"
)

const (
	labelControlPlane = `{"spec": {"controlPlane": {"metadata": {"labels": {"edited": "yes"}}}}}`
	// The API server of these specs does not serve AzureMachineTemplate, which the webhook's rule names too.
	capzV1beta1, bootstrapV1beta2 = "infrastructure.cluster.x-k8s.io/v1beta1", "bootstrap.cluster.x-k8s.io/v1beta2"
)

// managerCache is where the webhook finds the Clusters.
var managerCache client.Reader

var beRefused = And(MatchError(ContainSubstring("classEdits is Refuse")), Satisfy(apierrors.IsForbidden))

// classFleet is a strategy with the stages dev and prod, and a namespace for its classes. Its clusters are in another.
type classFleet struct {
	name     string
	strategy *unstructured.Unstructured
	// family begins the kinds of its templates.
	family string
}

func newClassFleet(ctx context.Context, family, classEdits string) classFleet {
	GinkgoHelper()
	f := classFleet{name: "e" + rand.String(6), family: family}
	f.strategy = object("UpdateStrategy", f.name, fmt.Sprintf(`{versionSource: UpdateRun, classEdits: %s, clusterSelector: {matchLabels: {fleet: %s}}, stages: [{name: dev}, {name: prod}]}`, classEdits, f.name))
	Expect(ann.Create(ctx, f.strategy)).To(Succeed())
	apply(ctx, ann, `{apiVersion: v1, kind: Namespace, metadata: {name: %s}}`, f.name)
	return f
}

// class makes one with the pool classes "user" and "gpu". Its templates are named "shared", but for that of the latter's machines.
func (f classFleet) class(ctx context.Context, name string) *unstructured.Unstructured {
	GinkgoHelper()
	ref := func(kind, name string) string {
		return fmt.Sprintf("{templateRef: {apiVersion: %s, kind: %s%sTemplate, name: %s}}", capzV1beta1, f.family, kind, name)
	}
	bootstrap := "{templateRef: {apiVersion: " + bootstrapV1beta2 + ", kind: KubeadmConfigTemplate, name: shared}}"
	return apply(ctx, ann, `{apiVersion: cluster.x-k8s.io/v1beta2, kind: ClusterClass, metadata: {name: %s, namespace: %s}, spec: {infrastructure: %s, controlPlane: %s,
		workers: {machinePools: [{class: user, bootstrap: %s, infrastructure: %s}, {class: gpu, bootstrap: %[5]s, infrastructure: %[7]s}]}}}`,
		name, f.name, ref("Cluster", "shared"), ref("ControlPlane", "shared"), bootstrap, ref("MachinePool", "shared"), ref("MachinePool", "gpu"))
}

func (f classFleet) template(kind, name, content string) *unstructured.Unstructured {
	GinkgoHelper()
	apiVersion := capzV1beta1
	if strings.HasPrefix(kind, "Kubeadm") {
		apiVersion = bootstrapV1beta2
	}
	return must(manifest.Parse(fmt.Appendf(nil, `{apiVersion: %s, kind: %s, metadata: {name: %s, namespace: %s}, spec: {template: %s}}`, apiVersion, kind, name, f.name, content)))[0]
}

// cluster returns once the manager's cache has it.
func (f classFleet) cluster(ctx context.Context, stage, class string, poolClasses ...string) {
	GinkgoHelper()
	cluster := apply(ctx, ann, `{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, metadata: {generateName: %s-, namespace: default, labels: {fleet: %[1]s, sluice.dev/group: %s}},
		spec: {topology: {classRef: {name: %s, namespace: %[1]s}, version: v1.34.6, %[4]s}}}`, f.name, stage, class, pools(append(poolClasses, "user")...))
	Eventually(managerCache.Get).WithArguments(ctx, client.ObjectKeyFromObject(cluster), &clusterv1.Cluster{}).WithTimeout(startTimeout).Should(Succeed())
}

func (f classFleet) set(ctx context.Context, fields string) {
	GinkgoHelper()
	Expect(ann.Patch(ctx, f.strategy, merge(`{"spec": {`+fields+`}}`))).To(Succeed())
	warnings = nil
}

var _ = Describe("An edit of a class in place", func() {
	It("passes while one stage has the class, and then gets what the strategy says, in a dry run too", func(ctx SpecContext) {
		f := newClassFleet(ctx, "AzureASOManaged", "Refuse")
		class := f.class(ctx, "aks")
		try := func(options ...client.PatchOption) error {
			return ann.Patch(ctx, class.DeepCopy(), merge(labelControlPlane), options...)
		}
		f.cluster(ctx, "dev", "aks")
		f.cluster(ctx, "prod", "aks-old")
		Expect(try(client.DryRunAll)).To(Succeed())
		Expect(warnings).To(BeEmpty())

		f.cluster(ctx, "prod", "aks")
		Expect(try(client.DryRunAll)).To(beRefused)
		Expect(try()).To(And(beRefused, MatchError(ContainSubstring("kubectl sluice run "+f.name+" --class NEW --from-class aks"))))

		By("leaving a class of that name in the clusters' own namespace alone")
		namesake := classFleet{name: "default", family: f.family}.class(ctx, "namesake")
		f.cluster(ctx, "dev", "namesake")
		f.cluster(ctx, "prod", "namesake")
		Expect(ann.Patch(ctx, namesake, merge(labelControlPlane))).To(Succeed())
		Expect(warnings).To(BeEmpty())

		f.set(ctx, `"enforcement": "Observe"`)
		Expect(try(client.DryRunAll)).To(Succeed())
		Expect(warnings).To(warnOf("in the stages dev, prod"))

		f.set(ctx, `"enforcement": "Enforce", "classEdits": null`)
		Expect(try()).To(Succeed())
		Expect(warnings).To(And(warnOf("reaches 2 clusters"), warnOf("--from-class aks")))
	})

	It("passes in silence if it changes no cluster", func(ctx SpecContext) {
		f := newClassFleet(ctx, "AzureASOManaged", "Refuse")
		class := f.class(ctx, "aks")
		f.cluster(ctx, "dev", "aks")
		f.cluster(ctx, "prod", "aks")
		Expect(ann.Patch(ctx, class, merge(labelControlPlane))).To(beRefused)
		Expect(ann.Update(ctx, class)).To(Succeed())
		Expect(ann.Status().Patch(ctx, class, merge(`{"status": {"observedGeneration": 1}}`))).To(Succeed())
		for _, patch := range []string{
			`{"metadata": {"annotations": {"cluster.x-k8s.io/paused": "true"}}}`,
			`{"spec": {"kubernetesVersions": ["v1.34.6", "v1.35.2"]}}`,
			`{"spec": {"upgrade": {"external": {"generateUpgradePlanExtension": "generate-upgrade-plan.sluice"}}}}`,
			`{"spec": {"controlPlane": {"templateRef": {"apiVersion": "infrastructure.cluster.x-k8s.io/v1beta2"}}}}`,
		} {
			Expect(ann.Patch(ctx, class, merge(patch))).To(Succeed(), patch)
		}
		Expect(warnings).To(BeEmpty())
	})
})

var _ = DescribeTable("A template that two stages use is neither edited nor deleted",
	func(ctx SpecContext, family, kind, content, edited string) {
		f := newClassFleet(ctx, family, "Refuse")
		f.class(ctx, "aks")
		f.class(ctx, "aks-v2")
		f.cluster(ctx, "dev", "aks-v2")
		f.cluster(ctx, "prod", "aks")

		By("restoring it after its clusters, and giving it an owner as CAPI does")
		template, unused := f.template(kind, "shared", content), f.template(kind, "unused", content)
		Expect(ann.Create(ctx, template)).To(Succeed())
		Expect(ann.Patch(ctx, template, merge(`{"metadata": {"ownerReferences": [{"apiVersion": "cluster.x-k8s.io/v1beta2", "kind": "ClusterClass", "name": "aks", "uid": "1"}]}}`))).To(Succeed())
		edit := merge(`{"spec": {"template": ` + edited + `}}`)
		Expect(ann.Create(ctx, unused)).To(Succeed())
		Expect(ann.Patch(ctx, unused, edit)).To(Succeed())
		Expect(ann.Delete(ctx, unused)).To(Succeed())
		Expect(warnings).NotTo(warnOf("stages"))

		Expect(ann.Patch(ctx, template, edit)).To(beRefused)
		Expect(ann.Delete(ctx, template)).To(beRefused)
		Expect(ann.DeleteAllOf(ctx, template, client.InNamespace(f.name))).To(beRefused)
		f.set(ctx, `"classEdits": "Warn"`)
		Expect(ann.Delete(ctx, template)).To(Succeed())
		Expect(warnings).To(warnOf("Deleting " + kind))
	},
	Entry(nil, "AzureASOManaged", "AzureASOManagedClusterTemplate", `{spec: {}}`, `{"spec": {"resources": [{"kind": "ResourceGroup"}]}}`),
	Entry(nil, "AzureASOManaged", "AzureASOManagedControlPlaneTemplate", `{spec: {}}`, `{"spec": {"resources": [{"kind": "ManagedCluster"}]}}`),
	Entry(nil, "AzureASOManaged", "AzureASOManagedMachinePoolTemplate", `{spec: {}}`, `{"spec": {"resources": [{"kind": "ManagedClustersAgentPool"}]}}`),
	Entry(nil, "AzureASOManaged", "KubeadmConfigTemplate", `{spec: {format: cloud-config}}`, `{"spec": {"format": "ignition"}}`),
	Entry(nil, "AzureManaged", "AzureManagedControlPlaneTemplate",
		`{spec: {version: v1.34.6, location: a, resourceGroupName: a, identityRef: {name: a}}}`, `{"spec": {"sku": {"tier": "Standard"}}}`),
	Entry(nil, "AzureManaged", "AzureManagedMachinePoolTemplate", `{spec: {mode: User, sku: a}}`, `{"spec": {"sku": "b"}}`),
)

var _ = Describe("A template", func() {
	const kind, empty, filled = "AzureASOManagedMachinePoolTemplate", `{spec: {}}`, `{spec: {resources: [{kind: ManagedClustersAgentPool}]}}`
	var f classFleet
	BeforeEach(func(ctx SpecContext) {
		f = newClassFleet(ctx, "AzureASOManaged", "Refuse")
		f.class(ctx, "aks")
		f.cluster(ctx, "dev", "aks", "gpu")
		f.cluster(ctx, "prod", "aks")
	})

	It("of a pool class may be edited until a second stage has such a pool", func(ctx SpecContext) {
		template := f.template(kind, "gpu", empty)
		Expect(ann.Create(ctx, template)).To(Succeed())
		Expect(ann.Delete(ctx, template, client.DryRunAll)).To(Succeed())
		Expect(warnings).To(BeEmpty())
		f.cluster(ctx, "prod", "aks", "gpu")
		Expect(ann.Delete(ctx, template)).To(And(beRefused, MatchError(ContainSubstring("2 clusters"))))
	})

	It("is not deleted by Flux's force", func(ctx SpecContext) {
		flux, stored := gitops.Flux{Client: ann, Force: true}, f.template(kind, "shared", empty)
		Expect(ann.Create(ctx, stored)).To(Succeed())
		Expect(flux.Apply(ctx, manifest.Objects{f.template(kind, "shared", empty)})).Error().NotTo(HaveOccurred())
		Expect(flux.Apply(ctx, manifest.Objects{f.template(kind, "shared", filled)})).Error().To(MatchError(ContainSubstring("This edit of " + kind)))

		By("also refusing the deletion that follows another's 422")
		invalid := f.template(kind, "shared", empty)
		invalid.SetLabels(map[string]string{"not a key": ""})
		Expect(flux.Apply(ctx, manifest.Objects{invalid})).Error().To(MatchError(ContainSubstring("Deleting " + kind)))
		kept := stored.DeepCopy()
		Expect(ann.Get(ctx, client.ObjectKeyFromObject(stored), kept)).To(Succeed())
		Expect(kept).To(And(HaveField("GetUID()", stored.GetUID()), HaveField("GetGeneration()", int64(1))))
	})

	DescribeTable("may go in silence", func(ctx SpecContext, clearAway func(context.Context, client.Object) error) {
		template := f.template(kind, "shared", empty)
		Expect(ann.Create(ctx, template)).To(Succeed())
		Expect(ann.Delete(ctx, template)).To(beRefused)
		Expect(clearAway(ctx, template)).To(Succeed())
		// The API server first tries a deletion on its cache's copy. This read waits for the cache.
		Expect(ann.Get(ctx, client.ObjectKeyFromObject(template), template, &client.GetOptions{Raw: &metav1.GetOptions{ResourceVersion: template.GetResourceVersion()}})).To(Succeed())
		Expect(ann.Delete(ctx, template)).To(Succeed())
		Expect(warnings).To(BeEmpty())
	},
		Entry("in a move", func(ctx context.Context, template client.Object) error {
			return ann.Patch(ctx, template, merge(`{"metadata": {"annotations": {"clusterctl.cluster.x-k8s.io/delete-for-move": ""}}}`))
		}),
		Entry("with its namespace", func(ctx context.Context, template client.Object) error {
			return ann.Delete(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: template.GetNamespace()}})
		}),
	)
})
