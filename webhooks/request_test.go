package webhooks

import (
	"context"
	"fmt"

	fluxerrors "github.com/fluxcd/pkg/ssa/errors"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/test/manifest"
)

// commit applies the version on the server, as a GitOps tool.
func (g governed) commit(ctx context.Context, version string) error {
	warnings = nil
	object := must(manifest.Parse(fmt.Appendf(nil, `{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, metadata: {name: %s, namespace: default}, spec: {topology: {version: %s}}}`, g.name, version)))[0]
	return ann.Apply(ctx, client.ApplyConfigurationFromUnstructured(object), client.FieldOwner("git"), client.ForceOwnership)
}

func (g governed) stored(ctx context.Context) *clusterv1.Cluster {
	cluster := &clusterv1.Cluster{}
	Expect(ann.Get(ctx, client.ObjectKeyFromObject(g.cluster), cluster)).To(Succeed())
	return cluster
}

// versions returns the Cluster's own version, and its request.
func (g governed) versions(ctx context.Context) []string {
	cluster := g.stored(ctx)
	return []string{cluster.Spec.Topology.Version, cluster.Annotations[api.RequestedVersionAnnotation]}
}

var _ = Describe("With versionSource Git, a cluster", func() {
	var g governed
	waiting, idle := HaveExactElements(current, next), HaveExactElements(current, "")
	BeforeEach(func(ctx SpecContext) {
		g = newGoverned(ctx, "Git", current)
		Expect(g.commit(ctx, next)).To(Succeed())
		Expect(warnings).To(warnOf("at its turn"))
		Expect(g.versions(ctx)).To(waiting)
	})

	It("is not written when the same commit is applied again", func(ctx SpecContext) {
		before := g.stored(ctx).ResourceVersion
		Expect(g.commit(ctx, next)).To(Succeed())
		Expect(warnings).To(BeEmpty())
		Expect(g.stored(ctx).ResourceVersion).To(Equal(before))
	})

	It("keeps its request through others' writes, and loses it to a revert", func(ctx SpecContext) {
		Expect(g.editTopology(ctx, pools("system", "renamed"))).To(Succeed())
		whole := g.stored(ctx)
		whole.Labels["team"] = "a"
		Expect(ann.Update(ctx, whole, client.FieldOwner("editor"))).To(Succeed())
		Expect(g.versions(ctx)).To(waiting)

		Expect(g.commit(ctx, current)).To(Succeed())
		Expect(warnings).To(warnOf("taken back"))
		Expect(g.versions(ctx)).To(idle)
	})

	It("takes a version below its own as a request that cannot be met", func(ctx SpecContext) {
		Expect(g.commit(ctx, "v1.33.8")).To(Succeed())
		Expect(warnings).To(warnOf("never goes back"))
		Expect(g.versions(ctx)).To(HaveExactElements(current, "v1.33.8"))
	})

	It("refuses a request with no path, and keeps the last one", func(ctx SpecContext) {
		Expect(g.commit(ctx, "v1.36.1")).To(beForbidden("no path"))
		Expect(g.commit(ctx, "latest")).To(beForbidden("exact version"))
		Expect(g.versions(ctx)).To(waiting)
	})

	It("keeps its stage and its strategy until the request is taken back", func(ctx SpecContext) {
		Expect(g.label(ctx, `{"sluice.dev/group": "dev"}`)).To(beForbidden("earlier stage"))
		Expect(g.label(ctx, `{"fleet": null}`)).To(beForbidden("out of strategy"))
		Expect(g.commit(ctx, current)).To(Succeed())
		Expect(g.label(ctx, `{"fleet": null}`)).To(Succeed())
	})

	It("stays held when its strategy has gone, until a person removes the request", func(ctx SpecContext) {
		Expect(ann.Delete(ctx, g.strategy)).To(Succeed()) // this suite's inventory does not have the cluster
		Expect(g.commit(ctx, next)).To(Succeed())
		Expect(warnings).To(warnOf("No strategy selects"))
		Expect(g.versions(ctx)).To(waiting)

		Expect(ann.Patch(ctx, g.cluster, merge(`{"metadata": {"annotations": {"`+api.RequestedVersionAnnotation+`": null}}}`))).To(Succeed())
		Expect(g.commit(ctx, next)).To(Succeed())
		Expect(g.versions(ctx)).To(HaveExactElements(next, ""))
	})

	It("is told to commit its own version, not to remove the request, when Git is behind and its strategy has gone", func(ctx SpecContext) {
		Expect(g.commit(ctx, "v1.33.8")).To(Succeed())
		Expect(ann.Delete(ctx, g.strategy)).To(Succeed())
		Expect(g.commit(ctx, "v1.33.8")).To(Succeed())
		Expect(warnings).To(ConsistOf(HaveSuffix("Commit " + current + ".")))

		Expect(g.commit(ctx, current)).To(Succeed())
		Expect(warnings).To(BeEmpty())
		Expect(g.versions(ctx)).To(idle)
	})

	It("checks a request that is written into the annotation like any other", func(ctx SpecContext) {
		annotate := func(value string) error {
			return ann.Patch(ctx, g.cluster, merge(fmt.Sprintf(`{"metadata": {"annotations": {%q: %q}}}`, api.RequestedVersionAnnotation, value)))
		}
		Expect(annotate("v1.44.0")).To(beForbidden("no path"))
		Expect(annotate("banana")).To(beForbidden("exact version"))
		Expect(g.versions(ctx)).To(waiting)
		Expect(annotate(current)).To(Succeed())
		Expect(g.versions(ctx)).To(idle)
		Expect(annotate(next)).To(Succeed())
		Expect(g.versions(ctx)).To(waiting)
	})

	It("warns when its strategy stops taking requests", func(ctx SpecContext) {
		Expect(ann.Patch(ctx, g.strategy, merge(`{"spec": {"versionSource": "Cluster"}}`))).To(Succeed())
		Expect(warnings).To(warnOf("no longer count"))
	})

	It("gets the version with the next apply once its strategy only observes", func(ctx SpecContext) {
		Expect(ann.Patch(ctx, g.strategy, merge(`{"spec": {"enforcement": "Observe"}}`))).To(Succeed())
		Expect(g.commit(ctx, next)).To(Succeed())
		Expect(g.versions(ctx)).To(HaveExactElements(next, ""))
	})
})

var _ = DescribeTable("Flux's force deletes nothing for a dry run that is refused",
	func(ctx SpecContext, kind, name, spec, patch string) {
		stored := object(kind, name, spec)
		Expect(ann.Create(ctx, stored)).To(Succeed())
		DeferCleanup(func(ctx SpecContext) error { return ann.Delete(ctx, stored) })
		err := ann.Patch(ctx, stored.DeepCopy(), merge(`{"spec": `+patch+`}`), client.DryRunAll)
		Expect(err).To(HaveOccurred())
		Expect(fluxerrors.IsImmutableError(err)).To(BeFalse(), "%v", err)
	},
	Entry("a strategy that breaks its schema", "UpdateStrategy", "forced", `{versionSource: Git, clusterSelector: {matchLabels: {a: b}}, stages: [{name: a}]}`, `{"versionSource": "Nobody"}`),
	Entry("a strategy that breaks a rule", "UpdateStrategy", "forced", `{versionSource: Git, clusterSelector: {matchLabels: {a: b}}, stages: [{name: a}]}`, `{"stages": [{"name": "a", "maxConcurrency": "120%"}]}`),
	Entry("a run's target", "UpdateRun", "forced", `{strategyName: shop, upgrade: {kubernetesVersion: "1.35"}}`, `{"upgrade": {"kubernetesVersion": "1.36"}}`),
	Entry("a run's misspelt skip", "UpdateRun", "forced", `{strategyName: shop, upgrade: {kubernetesVersion: "1.35"}}`, `{"skip": [{"stageName": "deb", "reason": "r"}]}`),
	Entry("a profile's channel", "AutoUpgradeProfile", "forced", `{strategyName: shop, channel: Stable}`, `{"channel": "Slow"}`),
	Entry("a catalog's version", "VersionCatalog", "forced", `{}`, `{"versions": [{"version": "new"}]}`),
	Entry("a migration's pool", "NodePoolMigration", "forced", `{clusterName: c, poolName: a, to: {name: b}}`, `{"poolName": "c"}`),
)
