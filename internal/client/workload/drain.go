package workload

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/nodepool"
)

// drainLock is how long kured's lock outlasts the last look at a node's drain. It is never released: it bridges two nodes, and then runs out.
const drainLock = 10 * time.Minute

// Carry carries out a migration's orders, and then surveys the cluster. It waits for no pod to go.
// The nodes are cordoned before the pods are read, so a node that is seen empty stays so.
func Carry(ctx context.Context, cluster kubernetes.Interface, orders nodepool.Orders, into *nodepool.Survey) (err error) {
	if into.Nodes, err = listNodes(ctx, cluster); err != nil {
		return err
	}
	for i := range into.Nodes {
		if err := applyCordoning(ctx, cluster, &into.Nodes[i], orders.Task); err != nil {
			return err
		}
	}
	if orders.Node != "" {
		switch _, rebooting, err := HoldReboots(ctx, cluster, orders.Migration, time.Now().Add(drainLock)); {
		case orders.DespiteReboots:
		case err != nil:
			return err
		case len(rebooting) > 0:
			into.Rebooting, orders.Evict = rebooting, nil
		}
	}
	for _, pod := range orders.Evict {
		if err := evict(ctx, cluster, pod, into); err != nil {
			return err
		}
	}
	return surveyPods(ctx, cluster, orders.Task, into)
}

// applyCordoning changes the mark and the cordon in one write, and only on the node as it was read.
// That is what makes the marked nodes exactly those that the migration cordoned.
func applyCordoning(ctx context.Context, cluster kubernetes.Interface, node *corev1.Node, task nodepool.Task) error {
	nodes := cluster.CoreV1().Nodes()
	err := retry.RetryOnConflict(retry.DefaultRetry, func() error {
		wanted := withCordoning(node, task)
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

// withCordoning returns the node as the task wants it, or nil if it is so already.
func withCordoning(node *corev1.Node, task nodepool.Task) *corev1.Node {
	switch {
	case task.Cordoning == nodepool.Cordon && node.Labels[PoolLabel] == task.Pool && !node.Spec.Unschedulable:
		wanted := node.DeepCopy()
		wanted.Spec.Unschedulable = true
		metav1.SetMetaDataAnnotation(&wanted.ObjectMeta, api.CordonedByAnnotation, task.Migration)
		return wanted
	case task.Cordoning == nodepool.Uncordon && node.Annotations[api.CordonedByAnnotation] == task.Migration:
		wanted := node.DeepCopy()
		wanted.Spec.Unschedulable = false
		delete(wanted.Annotations, api.CordonedByAnnotation)
		return wanted
	}
	return nil
}

// evict notes the API server's answer. It is an error only if there is none.
func evict(ctx context.Context, cluster kubernetes.Interface, pod nodepool.Pod, into *nodepool.Survey) error {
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
