package e2e_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/capz-sluice/sluice/e2e/framework"
	sluicev1 "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/test/aks"
	"github.com/capz-sluice/sluice/test/promises"
)

var _ = Describe("An AutoUpgradeProfile", Label("current"), func() {
	It("catches a fleet up with no new release, makes one run although it is pruned, and follows the catalog", func(ctx SpecContext) {
		fleet := framework.NewFleet()
		fleet.Create(framework.Member("dev", "v1.32.11"), framework.Member("prod", "v1.34.5"))
		fleet.Govern(sluicev1.UpdateStrategySpec{VersionSource: sluicev1.VersionSourceUpdateRun, HistoryLimit: new(int32(0)), Stages: framework.Stages("dev", "prod")})
		fleet.Apply(`{apiVersion: sluice.dev/v1alpha1, kind: AutoUpgradeProfile, metadata: {name: $FLEET}, spec: {strategyName: $FLEET, channel: Stable}}`)
		profile := framework.Reader(&sluicev1.AutoUpgradeProfile{ObjectMeta: metav1.ObjectMeta{Name: fleet.Name}})
		catalog := framework.Reader(&sluicev1.VersionCatalog{ObjectMeta: metav1.ObjectMeta{Name: fleet.Name}})

		Eventually(profile).Should(HaveField("Status.ActiveRun", fleet.Named("1-34-6")))
		listed := catalog()
		Eventually(profile).Should(framework.HaveReason(sluicev1.ReasonUpToDate))
		fleet.ExpectPromises(promises.Order([]string{"dev"}, []string{"prod"}), promises.Reached("v1.34.6", "dev", "prod"))
		Eventually(fleet.Runs).Should(BeEmpty())
		Expect(catalog().ResourceVersion).To(Equal(listed.ResourceVersion), "the catalog was written although Azure's list stayed the same")

		By("waiting for a new release to age, and never for a preview")
		framework.Edit(profile(), func(p *sluicev1.AutoUpgradeProfile) { p.Spec.MinimumAge = "3d" })
		Expect(framework.Azure.PublishPreview(ctx, fleet.Name, "1.36.0")).To(Succeed())
		Expect(framework.Azure.PublishVersion(ctx, fleet.Name, "1.34.7")).To(Succeed())
		Eventually(profile).Should(framework.HaveReason(sluicev1.ReasonWaitingForAge, "v1.34.7"))
		Expect(profile().Status.Next).To(And(HaveField("Clusters", int32(2)), HaveField("NotBefore", Not(BeNil()))))
		Expect(catalog().Status.Newest).To(BeEquivalentTo("v1.35.2"))

		By("keeping the last list while Azure fails, and taking a person's list over Azure's")
		listed = catalog()
		fleet.Inject("", aks.ServerError)
		Eventually(catalog).Should(framework.HaveReason(sluicev1.ReasonCouldNotCheck, "InternalServerError"))
		Expect(catalog().Status.Versions).To(Equal(listed.Status.Versions))
		framework.Edit(catalog(), func(c *sluicev1.VersionCatalog) {
			c.Spec.Versions = []sluicev1.OfferedVersion{{Version: "1.35.2"}, {Version: "1.34.6"}}
		})
		Eventually(catalog).Should(And(framework.HaveReason(sluicev1.ReasonListedInSpec), HaveField("Status.Versions", HaveLen(2))))
		Eventually(profile).Should(framework.HaveReason(sluicev1.ReasonUpToDate))
		Expect(fleet.Runs()).To(BeEmpty())
	})

	It("brings a deleted run back suspended", func(ctx SpecContext) {
		fleet := framework.NewFleet()
		fleet.Create(framework.Member("dev", "v1.34.5"))
		now := time.Now()
		fleet.Govern(sluicev1.UpdateStrategySpec{
			VersionSource: sluicev1.VersionSourceUpdateRun, Stages: framework.Stages("dev"),
			Freezes: []sluicev1.Freeze{{Name: "sale", StartTime: metav1.NewTime(now.Add(-time.Hour)), EndTime: metav1.NewTime(now.Add(time.Hour))}},
		})
		fleet.Apply(`{apiVersion: sluice.dev/v1alpha1, kind: AutoUpgradeProfile, metadata: {name: $FLEET}, spec: {strategyName: $FLEET, channel: Stable}}`)
		profile := framework.Reader(&sluicev1.AutoUpgradeProfile{ObjectMeta: metav1.ObjectMeta{Name: fleet.Name}})
		Eventually(profile).Should(And(HaveField("Status.ActiveRun", fleet.Named("1-34-6")), HaveField("Annotations", HaveKey(sluicev1.ProfileRecordAnnotation))))

		Expect(framework.Client.Delete(ctx, &fleet.Runs()[0])).To(Succeed())
		Eventually(profile).Should(framework.HaveReason(sluicev1.ReasonSuspended, "was deleted", "kubectl sluice resume "+fleet.Named("1-34-6")))
		framework.Edit(fleet.Strategy(), func(s *sluicev1.UpdateStrategy) { s.Spec.Freezes = nil })
		Eventually(fleet.Runs).Should(ConsistOf(framework.HaveReason(sluicev1.ReasonSuspended)))
		Expect(fleet.Upgrades()).To(BeEmpty())

		framework.Admin.Sluice("resume", fleet.Named("1-34-6"))
		Eventually(profile).Should(framework.HaveReason(sluicev1.ReasonUpToDate))
		fleet.ExpectPromises(promises.Reached("v1.34.6", "dev"))
	})

	DescribeTable("is refused", func(spec, cause string) {
		Expect(framework.NewFleet().TryApply(
			`{apiVersion: sluice.dev/v1alpha1, kind: AutoUpgradeProfile, metadata: {name: $FLEET}, spec: {strategyName: $FLEET, ` + spec + `}}`,
		)).To(MatchError(ContainSubstring(cause)))
	},
		Entry("without its target", `channel: TargetKubernetesVersion`, "targetKubernetesVersion is required"),
		Entry("with an exact target", `channel: TargetKubernetesVersion, targetKubernetesVersion: 1.34.6`, "must be a minor"),
		Entry("with an unquoted target", `channel: TargetKubernetesVersion, targetKubernetesVersion: 1.30`, "expected string"),
		Entry("with LTS on a channel that never needs it", `channel: Rapid, longTermSupport: true`, "longTermSupport applies only"),
	)
})
