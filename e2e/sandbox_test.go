package e2e_test

import (
	"fmt"
	"net/http"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capz-sluice/sluice/e2e/framework"
	"github.com/capz-sluice/sluice/test/aks"
	"github.com/capz-sluice/sluice/test/sandbox"
)

// guardedPod is a Deployment on the user pool.
const guardedPod = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: guarded, namespace: default}
spec:
  selector: {matchLabels: {app: guarded}}
  template:
    metadata: {labels: {app: guarded}}
    spec: {nodeSelector: {agentpool: user}, containers: [{name: main, image: main}]}
`

func budgetForGuardedPod(name, limit string) string {
	return fmt.Sprintf(`{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: %s, namespace: default}, spec: {%s, selector: {matchLabels: {app: guarded}}}}`, name, limit)
}

// createInAzure makes a cluster that CAPI knows nothing of, and returns its resource ID and its administrator.
func createInAzure(ctx SpecContext, fleet *framework.Fleet, name string) (string, framework.User) {
	GinkgoHelper()
	id, err := framework.Azure.CreateCluster(ctx, aks.ExistingCluster{Name: fleet.Named(name), Region: fleet.Name, Version: "1.33.8"})
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func(ctx SpecContext) error { return framework.Azure.Do(ctx, http.MethodDelete, id, nil, nil) })
	return id, fleet.Workload(name)
}

var _ = Describe("A simulated cluster", Label("sandbox"), func() {
	It("shows Azure's faults on a real API server, and leaves nothing to the next cluster", func(ctx SpecContext) {
		fleet := framework.NewFleet()
		id, admin := createInAzure(ctx, fleet, "first")
		nodes := func() ([]corev1.Node, error) {
			var list corev1.NodeList
			err := admin.Client.List(ctx, &list)
			return list.Items, err
		}
		ready := func(status corev1.ConditionStatus) OmegaMatcher {
			return HaveField("Status.Conditions", ConsistOf(HaveField("Status", status)))
		}

		By("failing the nodes of one pool, one of them added by the autoscaler")
		Expect(framework.Azure.Autoscale(ctx, fleet.Named("first"), "user", 1)).To(Succeed())
		fleet.Inject("first/user", aks.NotReady)
		Expect(nodes()).To(ConsistOf(ready(corev1.ConditionTrue), ready(corev1.ConditionFalse), ready(corev1.ConditionFalse)))

		By("cutting the API server off")
		fleet.Inject("first", aks.Unreachable)
		Eventually(func() error { _, err := nodes(); return err }).Should(HaveOccurred())
		fleet.Cure("first", aks.Unreachable)
		Eventually(nodes).Should(HaveLen(3))

		By("using a deprecated API")
		const removal = `removed_release="1.37"`
		Expect(admin.Kubectl("get", "--raw", "/metrics")).NotTo(ContainSubstring(removal))
		fleet.Inject("first", aks.DeprecatedAPI)
		Expect(admin.Kubectl("get", "--raw", "/metrics")).To(MatchRegexp(`apiserver_requested_deprecated_apis\{.*` + removal))
		fleet.Cure("first", aks.DeprecatedAPI)
		Expect(admin.Kubectl("get", "--raw", "/metrics")).To(ContainSubstring(removal), "the metric outlasts the use")

		By("refusing to drain under a real PodDisruptionBudget")
		Expect(admin.Client.Create(ctx, &policyv1.PodDisruptionBudget{
			ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "never"},
			Spec:       policyv1.PodDisruptionBudgetSpec{MaxUnavailable: new(intstr.FromInt32(0))},
		})).To(Succeed())
		Expect(framework.Azure.UpgradeByHand(ctx, fleet.Named("first"), "", "1.34.6")).To(Succeed())
		Expect(framework.Azure.UpgradeByHand(ctx, fleet.Named("first"), "user", "1.34.6")).To(MatchError(MatchRegexp("UnsatisfiablePDB.*default/never")))

		By("deleting it, and creating another")
		Expect(framework.Azure.Do(ctx, http.MethodDelete, id, nil, nil)).To(Succeed())
		Eventually(func() error { _, err := nodes(); return err }).Should(HaveOccurred())
		_, admin = createInAzure(ctx, fleet, "second")
		Expect(admin.Kubectl("get", "poddisruptionbudgets", "--all-namespaces", "--output=name")).To(BeEmpty())
		Expect(nodes()).To(HaveLen(2))
	})

	It("cannot drain a pod under two budgets, and drains one that its operator moves", func(ctx SpecContext) {
		fleet := framework.NewFleet()
		_, admin := createInAzure(ctx, fleet, "db")
		apply := func(manifest string) { Expect(admin.TryKubectl(manifest, "apply", "-f", "-").ExitCode).To(BeZero()) }
		get := func(kind, path string) string {
			return admin.Kubectl("get", kind, "--output=jsonpath={.items[*]."+path+"}")
		}
		upgradePool := func() error { return framework.Azure.UpgradeByHand(ctx, fleet.Named("db"), "user", "1.34.6") }
		Expect(framework.Azure.UpgradeByHand(ctx, fleet.Named("db"), "", "1.34.6")).To(Succeed())

		apply(guardedPod)
		apply(budgetForGuardedPod("one", "maxUnavailable: 1"))
		apply(budgetForGuardedPod("two", "maxUnavailable: 1"))
		Eventually(get).WithArguments("pdb", "status.disruptionsAllowed").Should(Equal("1 1"))
		Expect(upgradePool()).To(MatchError(MatchRegexp("UpgradeFailed.*more than one PodDisruptionBudget")))

		By("moving a pod that no eviction may take, once its node is cordoned")
		admin.Kubectl("delete", "pdb", "--all")
		apply(budgetForGuardedPod("primary", "minAvailable: 1"))
		fleet.Inject("db/user", aks.EndlessDrain)
		result := make(chan error, 1)
		go func() { result <- upgradePool() }()
		Eventually(get).WithArguments("nodes", "spec.unschedulable").Should(Equal("true"))
		admin.Kubectl("delete", "pods", "--all")
		Eventually(result).Should(Receive(Succeed()))
		Expect(get("nodes", "spec.unschedulable")).To(BeEmpty())
	})

	It("lets CAPZ's token in until it expires, when it has no local accounts", func(ctx SpecContext) {
		fleet := framework.NewFleet()
		fleet.Create(framework.Cluster{Name: "entra", Version: "v1.33.8", Edit: func(cluster *clusterv1.Cluster) {
			cluster.Spec.Topology.Variables = append(cluster.Spec.Topology.Variables, clusterv1.ClusterVariable{
				Name: "entraOnly", Value: apiextensionsv1.JSON{Raw: []byte(`{"adminGroupIDs": ["00000000-0000-0000-0000-000000000001"]}`)},
			})
		}})
		var secret corev1.Secret
		Expect(framework.Client.Get(ctx, client.ObjectKey{Namespace: sandbox.DefaultNamespace, Name: fleet.Named("entra-kubeconfig")}, &secret)).To(Succeed())
		config, inside, err := sandbox.NewClient(secret.Data["value"])
		Expect(err).NotTo(HaveOccurred())
		Expect(config.CertData).To(BeEmpty())
		listNodes := func() error { return inside.List(ctx, &corev1.NodeList{}) }
		Expect(listNodes()).To(Succeed())

		Expect(framework.Azure.ExpireTokens(ctx, fleet.Named("entra"))).To(Succeed())
		Eventually(listNodes).Should(MatchError(apierrors.IsUnauthorized, "IsUnauthorized"))
	})

	It("is sent to Azure again and again in weather, and is at rest after it", Serial, func(ctx SpecContext) {
		s, fleet := framework.Sandbox(), framework.NewFleet()
		fleet.Create(framework.Member("dev", "v1.33.8"))
		weather := aks.Weather{Seed: 1, Target: aks.Target{Region: fleet.Name}, Actions: []aks.NodeAction{aks.DeallocateNodes, aks.QuarantineNodes, aks.ProvisionNodes}}
		puts := func() int {
			traffic, err := framework.Azure.Traffic(ctx)
			Expect(err).NotTo(HaveOccurred())
			return traffic.Requests[aks.PutCluster]
		}
		before := puts()
		Expect(s.StartWeather(ctx, weather)).To(Succeed())
		DeferCleanup(s.StopWeather, weather.Target)

		// ASO's restart accounts for one.
		Eventually(puts).Should(BeNumerically(">", before+1))
		Eventually(fleet.Workload("dev").Kubectl).WithArguments("get", "nodes", "--output=name").Should(WithTransform(strings.Fields, Not(HaveLen(2))))
		Expect(framework.Azure.StopWeather(ctx, weather.Target)).To(Succeed())
		fleet.AwaitRest("dev")
		Expect(fleet.Upgrades()).To(BeEmpty())
		Expect(fleet.InAzure("dev").Changes).To(BeEmpty())
	})
})
