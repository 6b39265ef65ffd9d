package e2e_test

import (
	"context"
	"errors"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capz-sluice/sluice/e2e/framework"
	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/test/manifest"
	"github.com/capz-sluice/sluice/test/programs"
	"github.com/capz-sluice/sluice/test/promises"
	"github.com/capz-sluice/sluice/test/sandbox"
)

// upgradeCAPZsOwnClass needs a sandbox that serves the older API versions, which CAPZ's templates use.
func upgradeCAPZsOwnClass(ctx context.Context, s *sandbox.Sandbox) {
	fleet := framework.NewFleet()
	cache, err := programs.Open(GinkgoWriter)
	Expect(err).NotTo(HaveOccurred())
	capz, err := cache.Source(ctx, programs.CAPZ)
	Expect(err).NotTo(HaveOccurred())
	// Sluice watches only the Cluster's namespace, and must find the class all the same.
	const classNamespace = "classes"
	Expect(errors.Join(s.CreateCredential(ctx, classNamespace), s.CreateCredential(ctx, watchedNamespace))).To(Succeed())

	apply := func(template, namespace string) {
		GinkgoHelper()
		generated, err := s.Clusterctl(ctx, []string{
			"CLUSTER_CLASS_NAME=capz", "ASO_CREDENTIAL_SECRET_NAME=aso-credential", "AZURE_LOCATION=" + fleet.Name, "AZURE_NODE_MACHINE_TYPE=Standard_D2s_v5",
		}, "generate", "cluster", fleet.Named("dev"), "--from", filepath.Join(capz, "templates", template), "--target-namespace", namespace, "--kubernetes-version", "v1.33.8")
		Expect(err).NotTo(HaveOccurred())
		objects, err := manifest.Parse(generated)
		Expect(err).NotTo(HaveOccurred())
		clusters, _ := objects.Split("Cluster")
		for _, cluster := range clusters {
			Expect(unstructured.SetNestedField(cluster.Object, classNamespace, "spec", "topology", "classNamespace")).To(Succeed())
		}
		Expect(s.Apply(ctx, objects)).To(Succeed())
	}
	apply("cluster-template-aks-aso-clusterclass.yaml", classNamespace)
	apply("cluster-template-aks-aso-topology.yaml", watchedNamespace)
	cluster := client.ObjectKey{Namespace: watchedNamespace, Name: fleet.Named("dev")}
	framework.Admin.Kubectl("label", "--namespace", cluster.Namespace, "cluster", cluster.Name, framework.FleetLabel+"="+fleet.Name, api.GroupLabel+"=dev")
	Expect(s.AwaitCluster(ctx, cluster)).To(Succeed())

	fleet.Govern(api.UpdateStrategySpec{VersionSource: api.VersionSourceUpdateRun, Stages: framework.Stages("dev")})
	Eventually(fleet.StartRun("run", framework.To("1.35"))).Should(And(framework.HavePhase(api.RunCompleted), framework.HaveReason(api.ReasonCompleted)))
	fleet.ExpectPromises(promises.Reached("v1.35.2", "dev"))
	Expect(fleet.InAzure("dev").Pools).To(And(HaveKey("pool0"), HaveKey("pool1")))

	By("moving it to a copy of that class")
	class := &clusterv1.ClusterClass{}
	Expect(framework.Client.Get(ctx, client.ObjectKey{Namespace: classNamespace, Name: "capz"}, class)).To(Succeed())
	class.ObjectMeta = metav1.ObjectMeta{Namespace: classNamespace, Name: "capz-v2"}
	Expect(framework.Client.Create(ctx, class)).To(Succeed())
	rebase := api.UpdateRunSpec{Upgrade: api.Upgrade{Type: api.UpgradeClusterClass, ClusterClass: api.ClassChange{Name: "capz-v2"}}}
	Eventually(fleet.StartRun("rebase", rebase)).Should(And(framework.HavePhase(api.RunCompleted), framework.HaveReason(api.ReasonCompleted)))
	moved := &clusterv1.Cluster{}
	Expect(framework.Client.Get(ctx, cluster, moved)).To(Succeed())
	Expect(moved.GetClassKey()).To(Equal(client.ObjectKeyFromObject(class)))
}
