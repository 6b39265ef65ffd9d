package e2e_test

import (
	"path/filepath"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/capz-sluice/sluice/e2e/framework"
	sluicev1 "github.com/capz-sluice/sluice/exp/api/v1alpha1"
)

var _ = Describe("An edit of a class in place", Label("templates"), func() {
	It("is refused before it reaches Azure, and after the way out gets a warning", func(ctx SpecContext) {
		fleet, shipped := framework.NewFleet(), filepath.Join(framework.Root, "templates", "clusterclass-aks.yaml")
		kubectl := func(args ...string) framework.Result {
			return framework.Admin.TryKubectl("", append(args, "--namespace", fleet.Name)...)
		}
		passInSilence := And(HaveField("ExitCode", 0), HaveField("Stderr", BeEmpty()))
		Expect(framework.Sandbox().CreateCredential(ctx, fleet.Name)).To(Succeed())
		Expect(kubectl("apply", "--filename", shipped)).To(passInSilence)
		Expect(kubectl("wait", "clusterclass/aks", "--for=condition=VariablesReady", "--timeout", framework.Timeout.String())).To(passInSilence)
		fleet.Govern(sluicev1.UpdateStrategySpec{VersionSource: "UpdateRun", ClassEdits: "Refuse", Stages: framework.Stages("dev", "prod")})
		dev, prod := framework.Member("dev", "v1.34.6"), framework.Member("prod", "v1.34.6")
		dev.Namespace, prod.Namespace = fleet.Name, fleet.Name
		fleet.Create(dev, prod)
		changes := func() []string { return append(fleet.InAzure("dev").Changes, fleet.InAzure("prod").Changes...) }

		By("refusing a patch that would move both clusters to the Standard tier, and a template's edit and deletion")
		toStandard := []string{"patch", "clusterclass", "aks", "--type", "json", "--patch", `[{"op": "add", "path": "/spec/patches/2/definitions/0/jsonPatches/-",
			"value": {"op": "add", "path": "/spec/template/spec/resources/0/spec/sku", "value": {"name": "Base", "tier": "Standard"}}}]`}
		beRefused := And(HaveField("ExitCode", 1), HaveField("Stderr", And(ContainSubstring("(Forbidden)"), ContainSubstring("classEdits is Refuse"))))
		refusal := kubectl(toStandard...)
		Expect(refusal).To(beRefused)
		Expect(kubectl("patch", "kubeadmconfigtemplate", "aks", "--type", "merge", "--patch", `{"spec": {"template": {"spec": {"format": "ignition"}}}}`)).To(beRefused)
		Expect(kubectl("delete", "azureasomanagedcontrolplanetemplate", "aks")).To(beRefused)

		By("passing edits that change no cluster")
		Expect(kubectl("apply", "--filename", shipped)).To(passInSilence)
		Expect(kubectl("patch", "clusterclass", "aks", "--type", "merge", "--patch", `{"spec": {"kubernetesVersions": ["v1.34.6", "v1.35.2"]}}`)).To(passInSilence)
		Consistently(changes, "3s").Should(BeEmpty())

		By("taking the way out that the refusal names")
		wayOut := regexp.MustCompile(`kubectl (patch updatestrategy .*)`).FindStringSubmatch(refusal.Stderr)
		Expect(wayOut).To(HaveLen(2))
		Expect(kubectl(strings.Fields(strings.ReplaceAll(wayOut[1], "'", ""))...)).To(passInSilence)
		Expect(kubectl(toStandard...)).To(And(HaveField("ExitCode", 0), HaveField("Stderr", And(
			ContainSubstring(`Warning: This edit of ClusterClass "aks" reaches 2 clusters of strategy %q at once, in the stages dev, prod.`, fleet.Name),
			ContainSubstring("kubectl sluice run %s --class NEW --from-class aks\n", fleet.Name),
		))))
		Eventually(changes).Should(ConsistOf("cluster.sku", "cluster.sku"))
	})
})
