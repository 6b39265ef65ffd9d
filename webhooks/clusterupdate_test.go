package webhooks

import (
	"context"
	"fmt"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/driver/capz"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// permit returns a permit of the run that has the cluster's name, as the planner makes it.
func (g governed) permit(upgrade api.Step) *api.ClusterUpdate {
	return &api.ClusterUpdate{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: "default", Name: g.name, Labels: map[string]string{api.StrategyLabel: g.name, api.RunLabel: g.name},
			OwnerReferences: []metav1.OwnerReference{capz.OwnerReference(&fleet.Identity{Key: client.ObjectKeyFromObject(g.cluster), UID: g.cluster.GetUID()})},
		},
		Spec: api.ClusterUpdateSpec{
			ClusterName: g.name, Upgrade: upgrade, Sequence: 1, StageName: "prod", GroupName: "eu",
			RunRef: &api.RunReference{Name: g.name, UID: "run"}, StartBefore: new(metav1.NewTime(time.Now().Add(api.StartWithin))),
		},
	}
}

func setPhase(ctx context.Context, permit *api.ClusterUpdate, phase api.PermitPhase) {
	GinkgoHelper()
	permit.Status.Phase, permit.Status.CompletionTime = phase, new(metav1.Now())
	Expect(sluice.Status().Update(ctx, permit)).To(Succeed())
}

var images = api.Step{Type: api.UpgradeNodeImageOnly}

var _ = Describe("A permit", func() {
	It("that carries a failure loses neither that nor its strategy nor its cluster", func(ctx SpecContext) {
		g := newGoverned(ctx, "UpdateRun", current)
		permit := g.permit(images)
		Expect(sluice.Create(ctx, permit)).To(Succeed())
		setPhase(ctx, permit, api.PermitFailed)
		Expect(sluice.Patch(ctx, permit, merge(`{"metadata": {"annotations": {"sluice.dev/failure": "{}"}}}`))).To(Succeed())

		Expect(ann.Delete(ctx, permit)).To(MatchError(ContainSubstring("the record of the cluster's failure")))
		replaced := permit.DeepCopy()
		replaced.Annotations = nil
		Expect(ann.Update(ctx, replaced)).To(MatchError(ContainSubstring("sluice.dev/failure")))
		Expect(ann.Patch(ctx, permit, merge(`{"metadata": {"labels": null}}`))).To(MatchError(ContainSubstring(api.StrategyLabel)))
		Expect(ann.Patch(ctx, permit, merge(`{"metadata": {"ownerReferences": [{"apiVersion": "v1", "kind": "ConfigMap", "name": "x", "uid": "x"}]}}`))).To(MatchError(ContainSubstring("stays with the Cluster")))

		By("counting all the same without an owner")
		Expect(ann.Patch(ctx, permit, merge(`{"metadata": {"ownerReferences": null, "annotations": {"note": "mine"}}}`))).To(Succeed())
		Expect(ann.Delete(ctx, permit)).To(MatchError(ContainSubstring("the record of the cluster's failure")))

		By("going once no strategy holds the cluster")
		Expect(ann.Delete(ctx, g.strategy)).To(Succeed())
		Expect(ann.Delete(ctx, permit)).To(Succeed())
	})

	It("that is restored belongs to the restored Cluster, and can be deleted once it has expired", func(ctx SpecContext) {
		g := newGoverned(ctx, "Cluster", next)
		permit := g.permit(api.Step{KubernetesVersion: next})
		permit.OwnerReferences[0].UID = "the original"
		Expect(ann.Create(ctx, permit)).To(Succeed())
		Expect(permit.OwnerReferences).To(ConsistOf(HaveField("UID", g.cluster.GetUID())))
		Expect(ann.Patch(ctx, permit, merge(`{"metadata": {"annotations": null}}`))).To(MatchError(ContainSubstring(api.RestoredByAnnotation)))
		setPhase(ctx, permit, api.PermitExpired)
		Expect(ann.Delete(ctx, permit)).To(Succeed())

		By("having no owner while its Cluster is yet to come")
		early := g.permit(images)
		early.Spec.ClusterName = "later"
		Expect(ann.Create(ctx, early)).To(Succeed())
		Expect(early.OwnerReferences).To(BeEmpty())
	})

	It("that a person made can be deleted until the Cluster is bumped", func(ctx SpecContext) {
		g := newGoverned(ctx, "Cluster", current)
		breakGlass := func() client.Object {
			permit := object("ClusterUpdate", g.name, fmt.Sprintf("{clusterName: %s, upgrade: {kubernetesVersion: %s}, reason: r}", g.name, next))
			Expect(ann.Create(ctx, permit)).To(Succeed())
			return permit
		}
		Expect(ann.Delete(ctx, breakGlass())).To(Succeed())
		second := breakGlass()
		Expect(g.editTopology(ctx, `"version": "`+next+`"`)).To(Succeed())
		Expect(ann.Delete(ctx, second)).To(MatchError(ContainSubstring("Pause the Cluster")))
	})

	It("whose step has begun is named to whoever skips it", func(ctx SpecContext) {
		g := newGoverned(ctx, "UpdateRun", current)
		run, permit := object("UpdateRun", g.name, "{strategyName: "+g.name+", upgrade: {type: NodeImageOnly}}"), g.permit(images)
		Expect(ann.Create(ctx, run)).To(Succeed())
		Expect(sluice.Create(ctx, permit)).To(Succeed())
		skip := func(subject string) []string {
			warnings = nil
			Expect(ann.Patch(ctx, run, merge(`{"spec": {"skip": [{"reason": "r", `+subject+`}]}}`))).To(Succeed())
			return warnings
		}
		tooLate := warnOf("these clusters finish theirs: default/" + g.name)
		setPhase(ctx, permit, api.PermitPending)
		Expect(skip(`"stageName": "prod"`)).To(BeEmpty())
		setPhase(ctx, permit, api.PermitUpdating)
		Expect(skip(`"clusterRef": {"namespace": "default", "name": "` + g.name + `"}`)).To(tooLate)
		Expect(skip(`"groupName": "eu"`)).To(tooLate)
		Expect(skip(`"groupName": "us"`)).To(BeEmpty())
		Expect(skip(`"stageName": "prod"`)).To(tooLate)
	})
})
