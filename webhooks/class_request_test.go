package webhooks

import (
	"context"
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/driver/capz"
	"github.com/capz-sluice/sluice/test/manifest"
)

// commitTopology applies some fields of the topology on the server, as a GitOps tool.
func (g governed) commitTopology(ctx context.Context, fields string) error {
	warnings = nil
	object := must(manifest.Parse(fmt.Appendf(nil, `{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, metadata: {name: %s, namespace: default}, spec: {topology: {%s}}}`, g.name, fields)))[0]
	return ann.Apply(ctx, client.ApplyConfigurationFromUnstructured(object), client.FieldOwner("git"), client.ForceOwnership)
}

// classes returns the Cluster's own class, and its request.
func (g governed) classes(ctx context.Context) []string {
	cluster := g.stored(ctx)
	return []string{cluster.Spec.Topology.ClassRef.Name, cluster.Annotations[api.RequestedClassAnnotation]}
}

var _ = Describe("With versionSource Git, a cluster that is asked for a class", func() {
	const toNew, toOld = "classRef: {name: aks-v2}", "classRef: {name: aks}"
	var g governed
	waiting, idle, moved := HaveExactElements("aks", "aks-v2"), HaveExactElements("aks", ""), HaveExactElements("aks-v2", "")
	annotate := func(ctx context.Context, key, value string) error {
		return ann.Patch(ctx, g.cluster, merge(fmt.Sprintf(`{"metadata": {"annotations": {%q: %s}}}`, key, value)))
	}
	BeforeEach(func(ctx SpecContext) {
		g = newGoverned(ctx, "Git", current)
		Expect(g.commitTopology(ctx, toNew)).To(Succeed())
		Expect(warnings).To(And(warnOf("at its turn"), warnOf(`no ClusterClass "aks-v2"`)))
		Expect(g.classes(ctx)).To(waiting)
	})

	It("is not written when the same commit is applied again, with a version or without", func(ctx SpecContext) {
		for _, fields := range []string{toNew, toNew + ", version: " + next} {
			Expect(g.commitTopology(ctx, fields)).To(Succeed())
			before := g.stored(ctx).ResourceVersion
			Expect(g.commitTopology(ctx, fields)).To(Succeed())
			Expect(warnings).To(BeEmpty())
			Expect(g.stored(ctx).ResourceVersion).To(Equal(before))
		}
		Expect(g.versions(ctx)).To(HaveExactElements(current, next))
		Expect(g.classes(ctx)).To(waiting)
	})

	It("keeps its request through others' writes, and loses it to a revert", func(ctx SpecContext) {
		Expect(g.editTopology(ctx, pools("system", "renamed"))).To(Succeed())
		Expect(g.classes(ctx)).To(waiting)
		Expect(g.commitTopology(ctx, toOld)).To(Succeed())
		Expect(warnings).To(warnOf("taken back"))
		Expect(g.classes(ctx)).To(idle)
		Expect(g.stored(ctx).Annotations).NotTo(HaveKey(api.ClassRequestAnnotation))
	})

	It("takes a request that is written into the annotation, but not its author", func(ctx SpecContext) {
		Expect(annotate(ctx, api.ClassRequestAnnotation, `"{\"author\": {\"user\": \"bo\"}}"`)).To(Succeed())
		Expect(capz.ClassRequestOf(g.stored(ctx)).Author.User).To(Equal("ann"))
		Expect(annotate(ctx, api.RequestedClassAnnotation, `"Not A Name"`)).To(beForbidden("not the name of a ClusterClass"))
		Expect(annotate(ctx, api.RequestedClassAnnotation, `"aks"`)).To(Succeed())
		Expect(g.classes(ctx)).To(idle)
	})

	It("holds the same class in another namespace too", func(ctx SpecContext) {
		Expect(g.commitTopology(ctx, "classRef: {name: aks, namespace: shared}")).To(Succeed())
		Expect(g.classes(ctx)).To(HaveExactElements("aks", "shared/aks"))
		Expect(g.stored(ctx).Spec.Topology.ClassRef.Namespace).To(BeEmpty())
	})

	It("keeps its stage until the request is taken back", func(ctx SpecContext) {
		Expect(g.label(ctx, `{"sluice.dev/group": "dev"}`)).To(beForbidden("earlier stage"))
		Expect(g.commitTopology(ctx, toOld)).To(Succeed())
		Expect(g.label(ctx, `{"sluice.dev/group": "dev"}`)).To(Succeed())
	})

	It("stays held when its strategy changes its versionSource or goes, until a person removes the request", func(ctx SpecContext) {
		Expect(ann.Patch(ctx, g.strategy, merge(`{"spec": {"versionSource": "UpdateRun"}}`))).To(Succeed())
		Expect(g.commitTopology(ctx, toNew)).To(Succeed())
		Expect(g.classes(ctx)).To(waiting)
		Expect(ann.Delete(ctx, g.strategy)).To(Succeed()) // this suite's inventory does not have the cluster
		Expect(g.commitTopology(ctx, toNew)).To(Succeed())
		Expect(g.classes(ctx)).To(waiting)
		Expect(annotate(ctx, api.RequestedClassAnnotation, "null")).To(Succeed())
		Expect(g.commitTopology(ctx, toNew)).To(Succeed())
		Expect(g.classes(ctx)).To(moved)
		Expect(warnings).To(BeEmpty())
	})

	It("gets the class with the next apply once its strategy only observes", func(ctx SpecContext) {
		Expect(ann.Patch(ctx, g.strategy, merge(`{"spec": {"enforcement": "Observe"}}`))).To(Succeed())
		Expect(g.commitTopology(ctx, toNew)).To(Succeed())
		Expect(g.classes(ctx)).To(moved)
	})

	It("is tried with the class itself in the dry run of a person's plan", func(ctx SpecContext) {
		tried := g.stored(ctx)
		Expect(ann.Patch(ctx, tried, merge(`{"spec": {"topology": {"classRef": {"name": "aks-v3"}}}}`), client.DryRunAll, client.FieldOwner(capz.TrialManager))).To(Succeed())
		Expect(tried.Spec.Topology.ClassRef.Name).To(Equal("aks-v3"))
		Expect(ann.Patch(ctx, tried, merge(`{"spec": {"topology": {"classRef": {"name": "aks-v3"}}}}`), client.FieldOwner(capz.TrialManager))).To(Succeed())
		Expect(g.classes(ctx)).To(HaveExactElements("aks", "aks-v3"), "only a dry run is let through")
	})

	It("has no run from a person", func(ctx SpecContext) {
		run := object("UpdateRun", g.name, `{strategyName: `+g.name+`, upgrade: {type: ClusterClass, clusterClass: {name: aks-v2}}}`)
		Expect(ann.Create(ctx, run)).To(MatchError(ContainSubstring("Commit the Clusters' spec.topology.classRef")))
	})
})

var _ = Describe("Where Git does not ask for classes, a cluster", func() {
	It("is rebased by hand at once, with a warning that names the staged way", func(ctx SpecContext) {
		g := newGoverned(ctx, "UpdateRun", current)
		Expect(g.editTopology(ctx, `"classRef": {"name": "aks-v2"}`)).To(Succeed())
		Expect(warnings).To(And(warnOf("not staged"), warnOf("kubectl sluice run "+g.name+" --class aks-v2 --from-class aks")))
		Expect(g.classes(ctx)).To(HaveExactElements("aks-v2", ""))
	})

	It("is not bumped in the middle of a class step", func(ctx SpecContext) {
		g := newGoverned(ctx, "Cluster", current)
		Expect(sluice.Create(ctx, object("ClusterUpdate", g.name, `{clusterName: `+g.name+`, sequence: 1, runRef: {name: r, uid: x}, startBefore: "2099-01-01T00:00:00Z",
			upgrade: {type: ClusterClass, clusterClass: {name: aks-v2, namespace: default, revision: abc}}}`))).To(Succeed())
		Expect(g.editTopology(ctx, `"version": "`+next+`"`)).To(beForbidden("one step at a time"))
	})
})

var _ = DescribeTable("A run to a class is refused with the cause",
	func(ctx SpecContext, upgrade, refusal string) {
		Expect(ann.Create(ctx, object("UpdateRun", "refused", "{strategyName: shop, upgrade: "+upgrade+"}"))).To(MatchError(ContainSubstring(refusal)))
	},
	Entry("with no class", "{type: ClusterClass}", "clusterClass is required"),
	Entry("with no type", "{clusterClass: {name: aks-v2}}", "clusterClass is required for the type ClusterClass"),
	Entry("with a version", `{type: ClusterClass, clusterClass: {name: aks-v2}, kubernetesVersion: "1.35"}`, "not allowed for NodeImageOnly and ClusterClass"),
	Entry("from itself", "{type: ClusterClass, clusterClass: {name: aks, from: aks}}", "make it in a copy"),
)
