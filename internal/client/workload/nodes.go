package workload

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"

	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/nodepool"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// Labels that AKS puts on nodes.
const (
	PoolLabel  = nodepool.Label
	ImageLabel = "kubernetes.azure.com/node-image-version"

	upgradeStatusLabel = "kubernetes.azure.com/upgrade-status"
	priorityLabel      = "kubernetes.azure.com/scalesetpriority"
	karpenterLabel     = "karpenter.sh/nodepool"
	capacityTypeLabel  = "karpenter.sh/capacity-type"
)

const (
	// settleTime is how long a node may take to join, or to come back from a reimage.
	settleTime = 10 * time.Minute
	// registrationSkew is how far a node's first Ready condition may be from its creation.
	registrationSkew = 2 * time.Second

	autoscalerTaint = "ToBeDeletedByClusterAutoscaler"
	shutdownTaint   = "node.cloudprovider.kubernetes.io/shutdown"
)

// Nodes sums up the cluster's nodes.
func (r Reader) Nodes(ctx context.Context) (*fleet.NodeState, error) {
	state, now := &fleet.NodeState{Pools: map[string]fleet.PoolNodes{}}, time.Now()
	err := eachItem(ctx, "nodes", r.clientset.CoreV1().Nodes().List, fields.Everything(), func(node *corev1.Node) { CountNode(state, node, now) })
	return state, err
}

// CountNode adds a node to the state.
func CountNode(state *fleet.NodeState, node *corev1.Node, now time.Time) {
	switch pool := node.Labels[PoolLabel]; {
	case node.Labels["type"] == "virtual-kubelet":
		// It is no machine, and has a version of its own.
	case node.Labels[karpenterLabel] != "":
		state.AutoProvisioned = withNode(state.AutoProvisioned, node, now)
	default:
		state.Pools[pool] = withNode(state.Pools[pool], node, now)
	}
}

func withNode(pool fleet.PoolNodes, node *corev1.Node, now time.Time) fleet.PoolNodes {
	ready := readyCondition(node)
	switch {
	case ready.Status == corev1.ConditionTrue:
		pool.Ready++
	case deallocated(node):
		pool.Deallocated = withKubelet(pool.Deallocated, node)
		return pool
	case leaving(node):
		return pool
	default:
		pool.Unready = append(pool.Unready, fleet.UnreadyNode{Name: node.Name, Since: ready.LastTransitionTime.Time, Expected: settling(node, ready, now) || isSpot(node)})
		slices.SortFunc(pool.Unready, func(a, b fleet.UnreadyNode) int { return cmp.Compare(a.Name, b.Name) })
	}
	if node.Labels[upgradeStatusLabel] == "Quarantined" {
		pool.Quarantined.Add(node.Name)
	}
	if node.Spec.Unschedulable && !leaving(node) {
		pool.Cordoned.Add(node.Name)
	}
	if ready.LastTransitionTime.After(pool.Changed) {
		pool.Changed = ready.LastTransitionTime.Time
	}
	pool.Kubelets = withKubelet(pool.Kubelets, node)
	pool.Images = withImage(pool.Images, node)
	return pool
}

func kubeletOf(node *corev1.Node) fleet.Kubelet {
	reported := node.Status.NodeInfo.KubeletVersion
	if i := strings.IndexAny(reported, "-+"); i >= 0 {
		return fleet.Kubelet{Version: version.Of(reported[:i]), Suffix: reported[i:]}
	}
	return fleet.Kubelet{Version: version.Of(reported)}
}

func withKubelet(kubelets []fleet.Kubelet, node *corev1.Node) []fleet.Kubelet {
	kubelet := kubeletOf(node)
	i, known := slices.BinarySearchFunc(kubelets, kubelet, func(a, b fleet.Kubelet) int {
		return cmp.Or(version.Compare(a.Version, b.Version), cmp.Compare(a.Suffix, b.Suffix))
	})
	if !known {
		kubelets = slices.Insert(kubelets, i, kubelet)
	}
	kubelets[i].Nodes.Add(node.Name)
	return kubelets
}

func withImage(images []fleet.NodeImage, node *corev1.Node) []fleet.NodeImage {
	image := version.Image(node.Labels[ImageLabel])
	i, known := slices.BinarySearchFunc(images, image, func(a fleet.NodeImage, b version.Image) int { return cmp.Compare(a.Image, b) })
	if !known {
		images = slices.Insert(images, i, fleet.NodeImage{Image: image})
	}
	images[i].Nodes.Add(node.Name)
	return images
}

func readyCondition(node *corev1.Node) corev1.NodeCondition {
	for _, condition := range node.Status.Conditions {
		if condition.Type == corev1.NodeReady {
			return condition
		}
	}
	return corev1.NodeCondition{LastTransitionTime: node.CreationTimestamp}
}

func hasTaint(node *corev1.Node, key string) bool {
	return slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool { return taint.Key == key })
}

// deallocated reports whether the node's machine is switched off.
func deallocated(node *corev1.Node) bool {
	return hasTaint(node, shutdownTaint) && readyCondition(node).Status != corev1.ConditionTrue
}

func leaving(node *corev1.Node) bool {
	return node.DeletionTimestamp != nil || hasTaint(node, autoscalerTaint)
}

func isSpot(node *corev1.Node) bool {
	return node.Labels[priorityLabel] == "spot" || node.Labels[capacityTypeLabel] == "spot"
}

// settling reports whether a node that is not Ready has just joined, or was drained and has just gone down.
func settling(node *corev1.Node, ready corev1.NodeCondition, now time.Time) bool {
	since := ready.LastTransitionTime.Time
	neverReady := since.Sub(node.CreationTimestamp.Time) <= registrationSkew
	expected := neverReady || node.Spec.Unschedulable
	return expected && now.Sub(since) < settleTime
}

// DeallocatedNodes returns the Nodes of a pool's deallocated machines that are not at the version.
func (r Reader) DeallocatedNodes(ctx context.Context, pool string, notAt version.Version) ([]corev1.Node, error) {
	return listItems(ctx, "nodes", r.clientset.CoreV1().Nodes().List, fields.Everything(), func(node *corev1.Node) bool {
		return node.Labels[PoolLabel] == pool && deallocated(node) && kubeletOf(node).Version != notAt
	})
}

func withDistinct[T comparable](values []T, value T) []T {
	if slices.Contains(values, value) {
		return values
	}
	return append(values, value)
}
