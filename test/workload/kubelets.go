package workload

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"

	"github.com/capz-sluice/sluice/test/aks"
	"github.com/capz-sluice/sluice/test/internal/loopback"
)

// kubelets registers a cluster's nodes. They need no heartbeat, since nothing watches for one.
type kubelets struct {
	nodes corev1client.NodeInterface
	// port serves logs. It is zero in a cluster that runs no pods.
	port loopback.Port
	// written is what each node was last given. A node that Azure has not changed is left alone, whatever a test did to it.
	written map[string]aks.Node
}

func newKubelets(client kubernetes.Interface) *kubelets {
	return &kubelets{nodes: client.CoreV1().Nodes(), written: map[string]aks.Node{}}
}

func (k *kubelets) sync(ctx context.Context, wanted []aks.Node) error {
	stale := maps.Clone(k.written)
	for _, node := range wanted {
		delete(stale, node.Name)
		if reflect.DeepEqual(node, k.written[node.Name]) {
			continue
		}
		if err := retry.RetryOnConflict(retry.DefaultBackoff, func() error { return k.write(ctx, node) }); err != nil {
			return fmt.Errorf("writing node %s: %w", node.Name, err)
		}
		k.written[node.Name] = node
	}
	for name := range stale {
		if err := k.nodes.Delete(ctx, name, metav1.DeleteOptions{}); err != nil && !apierrors.IsNotFound(err) {
			return fmt.Errorf("deleting node %s: %w", name, err)
		}
		delete(k.written, name)
	}
	return nil
}

func (k *kubelets) write(ctx context.Context, wanted aks.Node) error {
	node, err := k.nodes.Get(ctx, wanted.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		node = &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: wanted.Name}, Status: k.status(wanted, nil)}
		configure(node, aks.Node{}, wanted)
		_, err = k.nodes.Create(ctx, node, metav1.CreateOptions{})
		return err
	}
	if err != nil {
		return err
	}
	configure(node, k.written[wanted.Name], wanted)
	if node, err = k.nodes.Update(ctx, node, metav1.UpdateOptions{}); err != nil {
		return err
	}
	node.Status = k.status(wanted, node.Status.Conditions)
	_, err = k.nodes.UpdateStatus(ctx, node, metav1.UpdateOptions{})
	return err
}

// configure replaces the labels, taints and cordon that came from Azure, and keeps all others.
func configure(node *corev1.Node, before, after aks.Node) {
	node.Spec.ProviderID = after.ProviderID
	if before.Cordoned != after.Cordoned {
		node.Spec.Unschedulable = after.Cordoned
	}
	for key := range before.Labels {
		delete(node.Labels, key)
	}
	for key, value := range after.Labels {
		metav1.SetMetaDataLabel(&node.ObjectMeta, key, value)
	}
	node.Spec.Taints = slices.DeleteFunc(node.Spec.Taints, func(taint corev1.Taint) bool {
		return slices.ContainsFunc(slices.Concat(before.Taints, after.Taints), func(text string) bool { return parseTaint(text) == taint })
	})
	for _, text := range after.Taints {
		node.Spec.Taints = append(node.Spec.Taints, parseTaint(text))
	}
}

func parseTaint(text string) corev1.Taint {
	pair, effect, _ := strings.Cut(text, ":")
	key, value, _ := strings.Cut(pair, "=")
	return corev1.Taint{Key: key, Value: value, Effect: corev1.TaintEffect(effect)}
}

func (k *kubelets) status(node aks.Node, earlier []corev1.NodeCondition) corev1.NodeStatus {
	status := nodeStatus(node, earlier)
	if k.port != 0 {
		status.Addresses = []corev1.NodeAddress{{Type: corev1.NodeInternalIP, Address: loopback.Host}}
		status.DaemonEndpoints.KubeletEndpoint.Port = int32(k.port)
	}
	return status
}

func nodeStatus(node aks.Node, earlier []corev1.NodeCondition) corev1.NodeStatus {
	ready := corev1.NodeCondition{
		Type: corev1.NodeReady, Status: corev1.ConditionTrue, Reason: "KubeletReady", LastHeartbeatTime: metav1.Now(), LastTransitionTime: metav1.Now(),
	}
	switch {
	case node.State == aks.NodeDeallocated:
		ready.Status, ready.Reason, ready.Message = corev1.ConditionUnknown, "NodeStatusUnknown", "The kubelet has stopped reporting."
	case node.State == aks.NodeStarting:
		ready.Status, ready.Reason, ready.Message = corev1.ConditionFalse, "KubeletNotReady", "The network plugin is not ready yet."
	case !node.Ready:
		ready.Status, ready.Reason, ready.Message = corev1.ConditionFalse, "KubeletNotReady", "The container runtime is down."
	}
	for _, condition := range earlier {
		if condition.Type == ready.Type && condition.Status == ready.Status {
			ready.LastTransitionTime = condition.LastTransitionTime
		}
	}
	return corev1.NodeStatus{
		Conditions: []corev1.NodeCondition{ready},
		Capacity:   corev1.ResourceList{corev1.ResourcePods: resource.MustParse("110")},
		NodeInfo:   corev1.NodeSystemInfo{KubeletVersion: node.KubeletVersion, OperatingSystem: node.Labels[corev1.LabelOSStable]},
	}
}
