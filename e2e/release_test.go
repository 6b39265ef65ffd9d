package e2e_test

import (
	"context"
	"debug/elf"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	runtimev1 "sigs.k8s.io/cluster-api/api/runtime/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capz-sluice/sluice/e2e/framework"
	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/test/manifest"
	"github.com/capz-sluice/sluice/test/sandbox"
)

const (
	// The second management cluster has Sluice in one namespace of its choosing, and watching another.
	installNamespace = "fleet-tools"
	watchedNamespace = "moving"
)

var _ = Describe("A release", Ordered, ContinueOnFailure, Label("release"), func() {
	var (
		release    framework.Release
		components []byte
		manager    string
		second     *sandbox.Sandbox
	)
	generateProvider := func(variables []string, args ...string) []byte {
		GinkgoHelper()
		return release.Clusterctl(framework.Sandbox(), variables, append([]string{"generate", "provider", "--runtime-extension", "sluice:" + framework.ReleaseVersion}, args...)...)
	}

	BeforeAll(func() {
		framework.Sandbox()
		release = framework.MakeRelease()
		manager = release.Manager()
		components = generateProvider([]string{"SLUICE_NAMESPACE=" + installNamespace, "SLUICE_WATCH_NAMESPACE=" + watchedNamespace}, "--target-namespace", installNamespace)
		path := filepath.Join(GinkgoT().TempDir(), "components.yaml")
		Expect(os.WriteFile(path, components, 0o600)).To(Succeed())
		second = framework.StartSecondSandbox(sandbox.Options{
			Manager: manager, Manifest: path, SluiceNamespace: installNamespace, SluiceArgs: shippedArgs(components), AllAPIVersions: true,
		})
	})

	It("has checksums, a static manager, and a plugin that runs from its archive alone", func() {
		checked := framework.Run(release.Dir, "sha256sum", "--check", "--strict", "checksums.txt")
		Expect(os.ReadDir(release.Dir)).To(HaveLen(strings.Count(checked, ": OK\n") + 1))

		executable, err := elf.Open(manager)
		Expect(err).NotTo(HaveOccurred())
		defer executable.Close()
		Expect(executable.Progs).NotTo(ContainElement(HaveField("Type", elf.PT_INTERP)))
		Expect(os.ReadFile(second.LogPath(sandbox.Sluice))).To(ContainSubstring(framework.ReleaseVersion))

		plugin := release.Plugin()
		Expect(framework.Run(filepath.Dir(plugin), plugin, "version", "--kubeconfig", second.Kubeconfig())).To(ContainSubstring(framework.ReleaseVersion))
		framework.Run(filepath.Dir(plugin), plugin, "get", "--kubeconfig", second.Kubeconfig())
	})

	It("names the namespace that clusterctl installs it in, in the ExtensionConfig too", func(ctx context.Context) {
		Expect(string(components)).NotTo(ContainSubstring(sandbox.SluiceNamespace))
		byDefault := generateProvider(nil)
		Expect(strings.Join(shippedArgs(byDefault), "|")).To(ContainSubstring("--namespace||"), "it watches every namespace")
		for namespace, generated := range map[string][]byte{installNamespace: components, sandbox.SluiceNamespace: byDefault} {
			extension := objectOf[runtimev1.ExtensionConfig](generated, manifest.ExtensionConfig)
			Expect(extension.Name).To(Equal("sluice"))
			service := extension.Spec.ClientConfig.Service
			Expect(service.Namespace).To(Equal(namespace))
			Expect(string(generated)).To(ContainSubstring("- %s.%s.svc\n", service.Name, namespace), "the certificate's name")
			Expect(string(generated)).To(ContainSubstring("cert-manager.io/inject-ca-from: %s/sluice-serving-cert\n", namespace))
			secret := objectOf[appsv1.Deployment](generated, "Deployment").Spec.Template.Spec.Volumes[0].Secret.SecretName
			Expect(extension.Annotations).To(HaveKeyWithValue(runtimev1.InjectCAFromSecretAnnotation, namespace+"/"+secret))

			// The sandbox has applied it with a URL in place of the Service.
			extension.Name = "as-shipped"
			Expect(second.Client.Create(ctx, extension, client.DryRunAll)).To(Succeed())
		}
	})

	It("has monitoring for that namespace too", func() {
		plain, err := os.ReadFile(filepath.Join(release.Dir, "monitoring.yaml"))
		Expect(err).NotTo(HaveOccurred())
		generated := release.Clusterctl(second, []string{"SLUICE_NAMESPACE=" + installNamespace}, "generate", "yaml", "--from", filepath.Join(release.Dir, "monitoring-template.yaml"))
		Expect(strings.TrimSpace(string(generated))).To(Equal(strings.TrimSpace(strings.ReplaceAll(string(plain), sandbox.SluiceNamespace, installNamespace))))
	})

	It("names its bindings so that clusterctl delete removes them", func() {
		objects, err := manifest.Parse(components)
		Expect(err).NotTo(HaveOccurred())
		bindings, _ := objects.Split("ClusterRoleBinding")
		Expect(bindings).To(HaveEach(HaveField("GetName()", HavePrefix(installNamespace+"-"))))
	})

	It("serves metrics only to those who are bound to read them", func() {
		framework.SwitchTo(second)
		scrape := func(token string) (int, error) {
			// The manager signs this certificate itself.
			scraper, err := rest.HTTPClientFor(&rest.Config{BearerToken: token, TLSClientConfig: rest.TLSClientConfig{Insecure: true}})
			if err != nil {
				return 0, err
			}
			response, err := scraper.Get(strings.Replace(second.SluiceMetricsURL, "http:", "https:", 1))
			if err != nil {
				return 0, err
			}
			return response.StatusCode, response.Body.Close()
		}
		tokenOf := func(account string) string {
			framework.Admin.Kubectl("create", "serviceaccount", account)
			return strings.TrimSpace(framework.Admin.Kubectl("create", "token", account))
		}
		framework.Admin.Kubectl("create", "clusterrolebinding", "scraper", "--clusterrole=sluice-metrics-reader", "--serviceaccount=default:scraper")
		Eventually(scrape).WithArguments(tokenOf("scraper")).Should(Equal(http.StatusOK))
		Expect(scrape(tokenOf("bystander"))).To(Equal(http.StatusForbidden))
		Expect(scrape("")).To(Equal(http.StatusUnauthorized))
	})

	It("has flavors that clusterctl generates with their class, and that CAPI accepts", func(ctx context.Context) {
		const namespace = "flavors"
		framework.SwitchTo(second)
		framework.Admin.Kubectl("create", "namespace", namespace)
		templates, err := filepath.Glob(filepath.Join(release.Dir, "cluster-template*.yaml"))
		Expect(err).NotTo(HaveOccurred())
		Expect(templates).To(ContainElements(HaveSuffix("/cluster-template.yaml"), HaveSuffix("/cluster-template-hub.yaml")))

		for _, template := range templates {
			flavor := strings.TrimPrefix(strings.TrimSuffix(strings.TrimPrefix(filepath.Base(template), "cluster-template"), ".yaml"), "-")
			objects, err := manifest.Parse(release.Clusterctl(second, []string{"AZURE_LOCATION=westeurope", adminGroupVariable},
				"generate", "cluster", strings.TrimSuffix("try-"+flavor, "-"), "--infrastructure", "sluice:"+framework.ReleaseVersion, "--flavor", flavor,
				"--target-namespace", namespace, "--kubernetes-version", "v1.34.6", "--worker-machine-count", "1"))
			Expect(err).NotTo(HaveOccurred())
			clusters, others := objects.Split("Cluster")
			Expect(second.Apply(ctx, others)).To(Succeed())
			// CAPI checks a Cluster's variables only once its class is ready.
			framework.Admin.Kubectl("wait", "--namespace", namespace, "clusterclass/aks", "--for=condition=VariablesReady", "--timeout="+framework.Timeout.String())
			// Paused, they cost nothing; other specs create the flavors in Azure.
			for _, cluster := range clusters {
				Expect(unstructured.SetNestedField(cluster.Object, true, "spec", "paused")).To(Succeed())
			}
			Expect(second.Apply(ctx, clusters)).To(Succeed(), flavor)
		}

		DeferCleanup(func(ctx context.Context) error {
			return second.Client.Delete(ctx, &api.UpdateStrategy{ObjectMeta: metav1.ObjectMeta{Name: "try-fleet"}})
		})

		By("leaving those clusters alone, since --namespace names another")
		fleet := framework.NewFleet()
		fleet.Apply(`{apiVersion: sluice.dev/v1alpha1, kind: UpdateStrategy, metadata: {name: $FLEET}, spec: {versionSource: UpdateRun, clusterSelector: {}, stages: [{name: all, clusterSelector: {}}]}}`)
		Eventually(fleet.Strategy).Should(framework.HaveReason(api.ReasonGoverning, "Governing 0 clusters"))
		Expect(fleet.Strategy().Status.Exceptions).To(BeEmpty())
	})

	It("hands a run over with clusterctl move in the middle of a step", Label("move"), func(ctx context.Context) {
		moveInTheMiddleOfAStep(ctx, second, framework.Sandbox())
	})

	// After the move, which would take this class along: with no kubeadm webhook to convert them, its templates cannot be copied.
	It("upgrades a cluster of CAPZ's own ClusterClass, one minor at a time", Label("compatibility"), func(ctx context.Context) {
		framework.SwitchTo(second)
		upgradeCAPZsOwnClass(ctx, second)
	})
})

// shippedArgs returns the Deployment's arguments, less those that name a Pod's own paths and ports.
func shippedArgs(components []byte) []string {
	GinkgoHelper()
	return slices.DeleteFunc(objectOf[appsv1.Deployment](components, "Deployment").Spec.Template.Spec.Containers[0].Args, func(arg string) bool {
		return strings.HasPrefix(arg, "--webhook-cert-dir=") || strings.HasPrefix(arg, "--diagnostics-address=")
	})
}

// objectOf returns the one object of a kind in a manifest.
func objectOf[T any](yaml []byte, kind string) *T {
	GinkgoHelper()
	objects, err := manifest.Parse(yaml)
	Expect(err).NotTo(HaveOccurred())
	matching, _ := objects.Split(kind)
	Expect(matching).To(HaveLen(1))
	var object T
	Expect(runtime.DefaultUnstructuredConverter.FromUnstructured(matching[0].Object, &object)).To(Succeed())
	return &object
}
