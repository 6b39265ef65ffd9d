package kind_test

import (
	"fmt"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/capz-sluice/sluice/e2e/framework"
	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/test/aks"
	"github.com/capz-sluice/sluice/test/promises"
)

const (
	strategy = `kubectl apply -f - <<EOF
apiVersion: sluice.dev/v1alpha1
kind: UpdateStrategy
metadata: {name: shop}
spec:
  versionSource: UpdateRun
  clusterSelector: {matchLabels: {fleet: shop}}
  stages:
  - {name: dev, afterGates: [{name: bake, soak: 10s}]}
  - {name: prod, beforeGates: [{name: board, approval: {}}]}
EOF`
	// CAPI starts only if its extensions answer. Its Service reaches the new Pod a moment after that is ready.
	restartCAPI = `kubectl -n capi-system rollout restart deployment
kubectl -n capi-system rollout status deployment --timeout=4m
until kubectl create --dry-run=server -f - <<< '{"apiVersion": "cluster.x-k8s.io/v1beta2", "kind": "Cluster", "metadata": {"name": "probe"}, "spec": {"infrastructureRef": {"apiGroup": "example.com", "kind": "None", "name": "none"}}}'; do sleep 1; done`
	clusterScoped = "namespaces,crds,clusterroles,clusterrolebindings,extensionconfigs,mutatingwebhookconfigurations,validatingwebhookconfigurations"
	runName       = "shop-1-35"
	restarts      = "kubectl -n sluice-system get pods -o jsonpath='{..restartCount}'"
)

var _ = Describe("A user who follows the manual", Ordered, func() {
	var (
		you user
		// The fleet is not cleared away as a whole: deleting it is one of the steps.
		shop     = framework.FleetNamed("shop")
		approved time.Time
	)
	run := func() *api.UpdateRun {
		return framework.Reader(&api.UpdateRun{ObjectMeta: metav1.ObjectMeta{Name: runName}})()
	}
	awaitPool := func(cluster, version string) {
		GinkgoHelper()
		Eventually(func() aks.Log { return shop.Upgrades().Of(cluster).Pool("user") }).Should(ContainElement(HaveField("To", version)))
	}

	BeforeAll(func() {
		you = user{home: framework.JoinKind(), release: lastRelease}
		you.configure()
	})

	It("installs the last release, with ASO's global credential", func() {
		you.follow("install.md", "Install")
		you.run(`kubectl -n capz-system create secret generic aso-controller-settings --from-env-file=azure.env --dry-run=client -o yaml | kubectl apply --server-side --force-conflicts -f -
kubectl -n capz-system rollout restart deployment/azureserviceoperator-controller-manager
kubectl -n capz-system rollout status deployment/azureserviceoperator-controller-manager --timeout=4m`)
		you.follow("azure.md", "Credentials")
		// The last release's manual has this step too.
		you.run("kubectl -n sluice-system set env deployment/sluice-manager --from=secret/sluice-azure\nkubectl -n sluice-system rollout status deployment --timeout=4m")
	})

	It("generates clusters in two namespaces", func() {
		you.run("ln -s out templates")
		for name, namespace := range map[string]string{"dev": "team-a", "prod": "team-a", "prod-b": "team-b"} {
			shop.Add(name, namespace)
			you.run(fmt.Sprintf("kubectl get namespace %s 2>/dev/null || kubectl create namespace %[1]s\nkubectl config set-context --current --namespace %[1]s", namespace))
			you.run(strings.NewReplacer("shop", shop.Named(name), "v1.34.6", "v1.33.8").Replace(commands("templates.md", "")[0]))
			you.run(fmt.Sprintf("kubectl label cluster %s fleet=shop sluice.dev/group=%s", shop.Named(name), strings.TrimSuffix(name, "-b")))
		}
		you.run("kubectl config set-context --current --namespace default")
		shop.AwaitRest("dev", "prod", "prod-b")
	})

	It("upgrades Sluice in the middle of a run, and of a step", func() {
		you.run(strategy)
		Eventually(you.run).WithArguments("kubectl get versioncatalogs -o jsonpath='{..newest}'").ShouldNot(BeEmpty())
		shop.Inject("dev/user", aks.Stall)
		you.run("kubectl sluice run shop --to 1.35")
		awaitPool("dev", "1.34.6")

		you.release = thisRelease
		you.run(commands("install.md", "Upgrade")[0])
		Expect(you.run("kubectl -n sluice-system get deployment -o jsonpath='{..image}'")).To(HaveSuffix(thisRelease))
		shop.Cure("dev/user", aks.Stall)
		Eventually(run).Should(framework.HaveReason(api.ReasonWaitingForApproval))
		Expect(shop.Upgrades().Of("prod")).To(BeEmpty())
	})

	It("deletes a namespace whose cluster waits for its turn", func() {
		you.run("kubectl delete namespace team-b --wait=false")
		Eventually(you.run).WithArguments("kubectl -n team-b get clusters,updatemembers,clusterupdates -o name").Should(BeEmpty())
		Eventually(shop.Strategy).Should(HaveField("Status.Clusters", BeEquivalentTo(2)))
		you.follow("install.md", "Deleting a fleet")
		you.run("kubectl wait namespace/team-b --for=delete --timeout=4m")
		Expect(shop.Upgrades().Of("prod-b")).To(BeEmpty())
	})

	It("restarts Sluice and renews its certificate in the middle of a step", func() {
		shop.Inject("prod/user", aks.Stall)
		approved = time.Now()
		you.run("kubectl sluice approve " + runName + " board")
		awaitPool("prod", "1.34.6")

		you.run("kubectl -n sluice-system rollout restart deployment\nkubectl -n sluice-system rollout status deployment --timeout=4m")
		loaded := func() int {
			return strings.Count(framework.Admin.TryKubectl("", "logs", "--namespace=sluice-system", "deployment/sluice-manager", "--all-pods").Stdout, "Updated current TLS certificate")
		}
		Eventually(you.run).WithArguments(restarts).Should(Equal("0 0"), "the old Pods are gone")
		before := loaded()
		// As cmctl renew does.
		you.run(`kubectl -n sluice-system patch certificate sluice-serving-cert --subresource=status --type=json -p '[{"op": "add", "path": "/status/conditions/-", "value": {"type": "Issuing", "status": "True", "reason": "ManuallyTriggered"}}]'`)
		Eventually(loaded).Should(BeNumerically(">=", before+2), "each replica loads the new certificate")

		shop.Cure("prod/user", aks.Stall)
		shop.AwaitVersion("v1.34.6", "prod")
		Expect(you.run(restarts)).To(Equal("0 0"))
	})

	It("finishes two minors in order", func() {
		Eventually(run).Should(framework.HaveReason(api.ReasonCompleted))
		shop.ExpectPromises(
			promises.Order([]string{"dev"}, []string{"prod"}), promises.Soak(10*time.Second, []string{"dev"}, []string{"prod"}),
			promises.NotBefore(approved, "v1.34.6", "prod"), promises.Reached("v1.35.2", "dev", "prod"),
		)
		Expect(you.run("kubectl sluice doctor")).To(And(ContainSubstring("reads the versions of westeurope from Azure"), ContainSubstring("0 problems, 0 warnings, 0 unknown")))
		shop.AwaitRest("dev", "prod") // CAPI learns of the end later than Sluice, which asks Azure
	})

	It("uninstalls, and nothing of Sluice is left", func() {
		log := shop.Log()
		you.run(`kubectl -n team-a patch clusterclass aks --type=json -p '[{"op": "remove", "path": "/spec/upgrade"}]'`)
		you.follow("install.md", "Uninstall")
		Eventually(you.run).WithArguments("kubectl get " + clusterScoped + " -o name | grep sluice || true").Should(BeEmpty())
		Expect(you.run("kubectl auth can-i get secrets -A --as=system:serviceaccount:sluice-system:sluice-manager || true")).To(HavePrefix("no"))
		you.run(restartCAPI)
		shop.AwaitRest("dev", "prod")
		Expect(shop.Log()).To(Equal(log))
	})

	It("installs this release without CAPZ, and is told what is missing", func() {
		you.run(`kubectl -n team-a delete clusters --all --timeout=6m
kubectl delete namespace team-a --timeout=6m
clusterctl delete --infrastructure azure --include-crd --include-namespace
kubectl delete crds -l app.kubernetes.io/name=azure-service-operator
kubectl wait namespace/capz-system --for=delete --timeout=4m`)
		you.run("clusterctl init --runtime-extension sluice:" + thisRelease + " --wait-providers\nkubectl wait extensionconfig/sluice --for=condition=Discovered --timeout=2m")
		you.run(strategy)
		Eventually(shop.Strategy).Should(framework.HaveReason(api.ReasonKindsMissing, "AzureASOManagedControlPlane", "ManagedCluster"))
		you.run(restartCAPI)

		// clusterctl's test of cert-manager hangs if the last one's namespace is still there.
		you.run("kubectl wait namespace/cert-manager-test --for=delete --timeout=2m\nclusterctl init --infrastructure azure --wait-providers")
		Eventually(shop.Strategy).Should(framework.HaveReason(api.ReasonGoverning))
		Expect(you.run(restarts)).To(Equal("0 0"))
		you.run("kubectl sluice doctor\nkubectl delete updatestrategy shop")
	})
})
