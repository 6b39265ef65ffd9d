package actuate

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/client/workload"
	"github.com/capz-sluice/sluice/internal/model/nodepool"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// nodeEdit returns a changed copy of the node, or nil to leave it as it is.
type nodeEdit func(*corev1.Node) *corev1.Node

func editNodes(ctx context.Context, cluster kubernetes.Interface, edit nodeEdit) error {
	nodes, err := workload.NewReader(cluster).PoolNodes(ctx)
	if err != nil {
		return err
	}
	for i := range nodes {
		if err := editNode(ctx, cluster, &nodes[i], edit); err != nil {
			return err
		}
	}
	return nil
}

// editNode changes the mark and the cordon in one write, and only on the node as it was read.
// That is what makes the marked nodes exactly those that the migration cordoned.
func editNode(ctx context.Context, cluster kubernetes.Interface, node *corev1.Node, edit nodeEdit) error {
	nodes := cluster.CoreV1().Nodes()
	err := retry.RetryOnConflict(retry.DefaultRetry, func() error {
		wanted := edit(node)
		if wanted == nil {
			return nil
		}
		patch := client.MergeFromWithOptions(node, client.MergeFromWithOptimisticLock{})
		data, err := patch.Data(wanted)
		if err != nil {
			return err
		}
		current, err := nodes.Patch(ctx, node.Name, patch.Type(), data, metav1.PatchOptions{})
		if apierrors.IsConflict(err) {
			var readErr error
			if current, readErr = nodes.Get(ctx, node.Name, metav1.GetOptions{}); readErr != nil {
				return readErr
			}
		} else if err != nil {
			return err
		}
		*node = *current
		return err
	})
	if client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("changing node %s: %w", node.Name, err)
	}
	return nil
}

func cordon(pool, migration string) nodeEdit {
	return func(node *corev1.Node) *corev1.Node {
		if node.Labels[nodepool.Label] != pool || node.Spec.Unschedulable {
			return nil
		}
		wanted := node.DeepCopy()
		wanted.Spec.Unschedulable = true
		metav1.SetMetaDataAnnotation(&wanted.ObjectMeta, api.CordonedByAnnotation, migration)
		return wanted
	}
}

func uncordon(migration string) nodeEdit {
	return func(node *corev1.Node) *corev1.Node {
		if node.Annotations[api.CordonedByAnnotation] != migration {
			return nil
		}
		wanted := node.DeepCopy()
		wanted.Spec.Unschedulable = false
		delete(wanted.Annotations, api.CordonedByAnnotation)
		return wanted
	}
}

// evict notes the API server's answer. It is an error only if there is none.
func evict(ctx context.Context, cluster kubernetes.Interface, pod nodepool.Pod, into *nodepool.Evictions) error {
	eviction := &policyv1.Eviction{
		ObjectMeta:    metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name},
		DeleteOptions: &metav1.DeleteOptions{Preconditions: &metav1.Preconditions{UID: &pod.UID}},
	}
	// The typed client would sleep through a budget's Retry-After, up to ten times.
	err := cluster.PolicyV1().RESTClient().Post().AbsPath("/api/v1").Namespace(pod.Namespace).Resource("pods").Name(pod.Name).
		SubResource("eviction").MaxRetries(0).Body(eviction).Do(ctx).Error()
	_, answered := errors.AsType[*apierrors.StatusError](err)
	switch {
	case err == nil:
		into.Evicted++
	case !answered:
		return fmt.Errorf("evicting pod %s: %w", pod.NamespacedName, err)
	case !apierrors.IsNotFound(err):
		if into.Refused == nil {
			into.Refused = map[nodepool.Pod]string{}
		}
		into.Refused[pod] = err.Error()
	}
	return nil
}

// unregisterDeallocated deletes only Node objects. The machines stay, and each registers again when it is started.
func unregisterDeallocated(ctx context.Context, cluster kubernetes.Interface, pool string, at version.Version) error {
	stale, err := workload.NewReader(cluster).DeallocatedNodes(ctx, pool, at)
	if err != nil {
		return err
	}
	for i := range stale {
		// A machine that has been started meanwhile has changed its Node.
		asRead := &metav1.Preconditions{UID: &stale[i].UID, ResourceVersion: &stale[i].ResourceVersion}
		if err := cluster.CoreV1().Nodes().Delete(ctx, stale[i].Name, metav1.DeleteOptions{Preconditions: asRead}); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("deleting node %s: %w", stale[i].Name, err)
		}
	}
	return nil
}
