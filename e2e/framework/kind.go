package framework

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capz-sluice/sluice/test/programs"
	"github.com/capz-sluice/sluice/test/sandbox"
)

// kindVariable names the directory in which test/kind/cluster.sh leaves kubeconfig, azure-url and azure-ca.crt.
const kindVariable = "E2E_KIND"

var kindDeployments = map[sandbox.Component]client.ObjectKey{
	sandbox.Sluice: {Namespace: sandbox.SluiceNamespace, Name: "sluice-manager"},
	sandbox.CAPI:   {Namespace: "capi-system", Name: "capi-controller-manager"},
	sandbox.CAPZ:   {Namespace: "capz-system", Name: "capz-controller-manager"},
	sandbox.ASO:    {Namespace: "capz-system", Name: "azureserviceoperator-controller-manager"},
}

// kindCluster is the Environment in which the components are Deployments. It makes clusters just as the sandbox does.
type kindCluster struct{ *sandbox.Sandbox }

// JoinKind connects this process to the kind cluster that make e2e-kind has made, and returns its directory. It skips where there is none.
func JoinKind() (dir string) {
	if dir = os.Getenv(kindVariable); dir == "" {
		Skip("make e2e-kind runs these specs")
	}
	cache := must(programs.Open(GinkgoWriter))
	info := sandbox.Info{
		Root: cache.Root, Programs: must(cache.All(ctx)), Sluice: true,
		AzureURL: strings.TrimSpace(string(must(os.ReadFile(filepath.Join(dir, "azure-url"))))),
	}
	k := kindCluster{must(sandbox.Attach(dir, info, must(os.ReadFile(filepath.Join(dir, "azure-ca.crt")))))}
	Use(k, k.Azure, info.Programs.Kubectl)
	return dir
}

// UserKubeconfig impersonates the user, since the cluster's CA is not at hand.
func (k kindCluster) UserKubeconfig(name string, groups ...string) ([]byte, error) {
	config, err := clientcmd.LoadFromFile(k.Kubeconfig())
	if err != nil {
		return nil, err
	}
	for _, user := range config.AuthInfos {
		user.Impersonate, user.ImpersonateGroups = name, groups
	}
	return clientcmd.Write(*config)
}

func (k kindCluster) CreateClusters(ctx context.Context, specs ...sandbox.ClusterSpec) error {
	if slices.ContainsFunc(specs, func(spec sandbox.ClusterSpec) bool { return spec.Management }) {
		Skip("the simulator cannot upgrade kind's own nodes")
	}
	return k.Sandbox.CreateClusters(ctx, specs...)
}

func (k kindCluster) Start(_ context.Context, component sandbox.Component) error {
	replicas := 1
	if component == sandbox.Sluice {
		replicas = 2
	}
	return errors.Join(
		k.onDeployment(component, "scale", fmt.Sprint("--replicas=", replicas)),
		k.onDeployment(component, "wait", fmt.Sprint("--for=jsonpath={.status.readyReplicas}=", replicas), "--timeout="+Timeout.String()),
	)
}

func (k kindCluster) Stop(ctx context.Context, component sandbox.Component) error {
	return k.end(ctx, component)
}

func (k kindCluster) Kill(ctx context.Context, component sandbox.Component) error {
	return k.end(ctx, component, client.GracePeriodSeconds(1))
}

func (k kindCluster) end(ctx context.Context, component sandbox.Component, options ...client.DeleteOption) error {
	if err := k.onDeployment(component, "scale", "--replicas=0"); err != nil {
		return err
	}
	Eventually(func(g Gomega) {
		pods := must(k.pods(ctx, component))
		for _, pod := range pods {
			g.Expect(client.IgnoreNotFound(k.Client.Delete(ctx, &pod, options...))).To(Succeed())
		}
		g.Expect(pods).To(BeEmpty())
	}).Should(Succeed())
	return nil
}

// Status knows only how often Sluice has crashed.
func (k kindCluster) Status(ctx context.Context) (map[sandbox.Component]sandbox.Status, error) {
	pods, err := k.pods(ctx, sandbox.Sluice)
	var status sandbox.Status
	for _, pod := range pods {
		for _, container := range pod.Status.ContainerStatuses {
			status.Crashes += int(container.RestartCount)
		}
	}
	return map[sandbox.Component]sandbox.Status{sandbox.Sluice: status}, err
}

func (kindCluster) LogTail(component sandbox.Component, lines int) string {
	key := kindDeployments[component]
	result := Admin.TryKubectl("", "logs", "--namespace", key.Namespace, "deployment/"+key.Name, "--all-pods", fmt.Sprint("--tail=", lines))
	return result.Stdout + result.Stderr
}

func (kindCluster) onDeployment(component sandbox.Component, verb string, args ...string) error {
	key := deploymentOf(component)
	if result := Admin.TryKubectl("", append([]string{verb, "--namespace", key.Namespace, "deployment/" + key.Name}, args...)...); result.ExitCode != 0 {
		return errors.New(result.Stderr)
	}
	return nil
}

func (k kindCluster) pods(ctx context.Context, component sandbox.Component) ([]corev1.Pod, error) {
	var deployment appsv1.Deployment
	if err := k.Client.Get(ctx, deploymentOf(component), &deployment); err != nil {
		return nil, err
	}
	var pods corev1.PodList
	err := k.Client.List(ctx, &pods, client.InNamespace(deployment.Namespace), client.MatchingLabels(deployment.Spec.Selector.MatchLabels))
	return pods.Items, err
}

func deploymentOf(component sandbox.Component) client.ObjectKey {
	key, isDeployment := kindDeployments[component]
	if !isDeployment {
		Skip(fmt.Sprintf("on kind, %s is not a Deployment that a spec can stop", component))
	}
	return key
}
