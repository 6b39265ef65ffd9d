package e2e_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/capz-sluice/sluice/e2e/framework"
	sluicev1 "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/test/aks"
	"github.com/capz-sluice/sluice/test/promises"
	"github.com/capz-sluice/sluice/test/sandbox"
)

var _ = Describe("Node images", Label("current"), func() {
	const (
		first  = "202602.06.0"
		second = "202602.13.0"
		third  = "202602.20.0"
	)
	var fleet *framework.Fleet
	publish := func(ctx SpecContext, build string) {
		GinkgoHelper()
		Expect(framework.Azure.PublishImage(ctx, fleet.Name, aks.UbuntuImages+"-"+build)).To(Succeed())
	}
	// operations returns every request that reached Azure, and how it ended.
	operations := func() (lines []string) {
		for _, e := range fleet.Upgrades() {
			if e.Outcome != aks.Started {
				lines = append(lines, e.Cluster+"/"+e.Pool+" "+strings.TrimPrefix(e.To, aks.UbuntuImages+"-")+" "+string(e.Outcome))
			}
		}
		return lines
	}
	BeforeEach(func() {
		fleet = framework.NewFleet()
		fleet.Create(framework.Member("dev", "v1.34.6"), framework.Member("prod", "v1.34.6"))
		fleet.Govern(sluicev1.UpdateStrategySpec{VersionSource: sluicev1.VersionSourceCluster, Stages: framework.Stages("dev", "prod")})
	})

	It("survive a kill in the middle of a step, and under Consistent miss a stage whose region has moved on", Serial, func(ctx SpecContext) {
		publish(ctx, first)
		fleet.Inject("dev/system", aks.Stall)
		fleet.Inject("dev/user", aks.Stall)
		run := fleet.StartRun("r", sluicev1.UpdateRunSpec{Upgrade: sluicev1.Upgrade{Type: sluicev1.UpgradeNodeImageOnly, NodeImageSelection: sluicev1.NodeImageConsistent}})
		awaitOperation(fleet, "dev", "system", aks.NodeImage, 1)

		framework.Kill(sandbox.Sluice)
		fleet.Cure("dev/system", aks.Stall)
		Eventually(operations).Should(HaveLen(1))
		framework.Start(sandbox.Sluice)
		awaitOperation(fleet, "dev", "user", aks.NodeImage, 1)

		publish(ctx, second)
		fleet.Cure("dev/user", aks.Stall)
		Eventually(run).Should(framework.HaveReason(sluicev1.ReasonCompletedWithExceptions))
		Expect(run().Status.Exceptions).To(haveNote(sluicev1.ReasonImageSuperseded, second))
		Expect(operations()).To(Equal([]string{"dev/system " + first + " succeeded", "dev/user " + first + " succeeded"}))

		By("starting a new run, as that note advises")
		framework.Admin.Sluice("run", fleet.Name, "--type", string(sluicev1.UpgradeNodeImageOnly))
		Eventually(operations).Should(ContainElements("prod/system "+second+" succeeded", "prod/user "+second+" succeeded"))
	})

	It("are kept current by a profile, through a failed drain and an image that is published between two stages", func(ctx SpecContext) {
		profile := &sluicev1.AutoUpgradeProfile{
			ObjectMeta: metav1.ObjectMeta{Name: fleet.Named("images")}, Spec: sluicev1.AutoUpgradeProfileSpec{StrategyName: fleet.Name, Channel: sluicev1.ChannelNodeImage},
		}
		Expect(framework.Client.Create(ctx, profile)).To(Succeed())
		Eventually(framework.Reader(profile)).Should(framework.HaveReason(sluicev1.ReasonUpToDate))
		Expect(fleet.Runs()).To(BeEmpty())

		fleet.Inject("dev/user", aks.DrainFailure)
		publish(ctx, second)
		Eventually(framework.Reader(profile)).Should(framework.HaveReason(sluicev1.ReasonRunHalted))
		Expect(fleet.Runs()).To(ConsistOf(framework.HaveReason(sluicev1.ReasonClusterFailed, "UpgradeFailed", "shop/cart")))

		fleet.Cure("dev/user", aks.DrainFailure)
		fleet.Inject("dev/user", aks.Stall)
		framework.Admin.Sluice("retry", fleet.Runs()[0].Name)
		awaitOperation(fleet, "dev", "user", aks.NodeImage, 2)
		publish(ctx, third)
		fleet.Cure("dev/user", aks.Stall)

		Eventually(operations).Should(Equal([]string{
			"dev/system " + second + " succeeded", "dev/user " + second + " failed", "dev/user " + second + " succeeded",
			"prod/system " + third + " succeeded", "prod/user " + third + " succeeded",
			"dev/system " + third + " succeeded", "dev/user " + third + " succeeded",
		}))
		Eventually(framework.Reader(profile)).Should(framework.HaveReason(sluicev1.ReasonUpToDate))
		Expect(fleet.Runs()).To(HaveLen(2))
		fleet.ExpectPromises(promises.ImageOrder([]string{"dev"}, []string{"prod"}))
	})
})
