package migrate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/component-helpers/resource"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
)

// misfit says why no node of the new pool could take the pod, and is nil if one could.
// It asks what rules a node out for good; whether there is room for all pods at once shows during the drain.
func (e *evaluation) misfit(pod *corev1.Pod) *hazard {
	nodes := e.newNodes()
	if e.fitsAny(pod, nodes) {
		return nil
	}
	for _, rule := range e.placementRules(pod) {
		if nodes = slices.DeleteFunc(slices.Clone(nodes), func(node *corev1.Node) bool { return !rule.allows(node) }); len(nodes) == 0 {
			return &hazard{reason: api.ReasonUnschedulablePods, what: fmt.Sprintf("could not be scheduled on pool %q, %s", e.spec.To.Name, rule.otherwise), cure: rule.cure}
		}
	}
	return nil
}

func (e *evaluation) fitsAny(pod *corev1.Pod, nodes []*corev1.Node) bool {
	rules := e.placementRules(pod)
	return slices.ContainsFunc(nodes, func(node *corev1.Node) bool {
		return !slices.ContainsFunc(rules, func(rule placementRule) bool { return !rule.allows(node) })
	})
}

type placementRule struct {
	allows          func(*corev1.Node) bool
	otherwise, cure string
}

func (e *evaluation) placementRules(pod *corev1.Pod) []placementRule {
	affinity, volumes := nodeaffinity.GetRequiredNodeAffinity(pod), e.volumesOf(pod)
	os := e.currentOS(pod)
	return []placementRule{{
		// The scheduler would place a pod that selects no OS, and its image would not start.
		allows:    func(node *corev1.Node) bool { return os == "" || node.Labels[corev1.LabelOSStable] == os },
		otherwise: "which does not run " + os, cure: "take an osSKU of the old pool's operating system",
	}, {
		allows: func(node *corev1.Node) bool {
			matches, err := affinity.Match(node)
			return matches && err == nil
		},
		otherwise: "whose labels do not match the node selector or affinity", cure: "select a label that both pools have, not the old pool's name",
	}, {
		allows: func(node *corev1.Node) bool {
			return !slices.ContainsFunc(lastingTaints(node), func(taint corev1.Taint) bool { return !tolerates(pod, taint) })
		},
		otherwise: "which has a taint that is not tolerated", cure: "add the toleration, or drop the taint",
	}, {
		allows: func(node *corev1.Node) bool {
			return !slices.ContainsFunc(volumes, func(volume *corev1.PersistentVolume) bool { return !attaches(volume, node) })
		},
		otherwise: "which has no node in the zone of a volume", cure: "give the pool a node in that zone",
	}, {
		allows:    func(node *corev1.Node) bool { return isBigEnough(node, pod) },
		otherwise: "whose nodes have less than is requested", cure: "lower the requests, or take another VM size",
	}}
}

// currentOS is that of the pod's node. It is empty for a pod that has none.
func (e *evaluation) currentOS(pod *corev1.Pod) string {
	if i := slices.IndexFunc(e.Observation.Nodes, func(node corev1.Node) bool { return node.Name == pod.Spec.NodeName }); i >= 0 {
		return e.Observation.Nodes[i].Labels[corev1.LabelOSStable]
	}
	return ""
}

func tolerates(pod *corev1.Pod, taint corev1.Taint) bool {
	return slices.ContainsFunc(pod.Spec.Tolerations, func(toleration corev1.Toleration) bool {
		return toleration.ToleratesTaint(klog.Logger{}, &taint, true)
	})
}

// lastingTaints are those that keep pods off, less the ones that come and go with a node's state.
func lastingTaints(node *corev1.Node) []corev1.Taint {
	passing := []string{"node.kubernetes.io/", "node.cloudprovider.kubernetes.io/", "node.cluster.x-k8s.io/", "node.cilium.io/", "ToBeDeletedByClusterAutoscaler"}
	return slices.DeleteFunc(slices.Clone(node.Spec.Taints), func(taint corev1.Taint) bool {
		return taint.Effect == corev1.TaintEffectPreferNoSchedule || slices.ContainsFunc(passing, func(prefix string) bool { return strings.HasPrefix(taint.Key, prefix) })
	})
}

func attaches(volume *corev1.PersistentVolume, node *corev1.Node) bool {
	if volume.Spec.NodeAffinity == nil || volume.Spec.NodeAffinity.Required == nil {
		return true
	}
	matches, err := nodeaffinity.NewLazyErrorNodeSelector(volume.Spec.NodeAffinity.Required).Match(node)
	return matches && err == nil
}

// isBigEnough is true for a node that does not say what it has, such as a predicted one.
func isBigEnough(node *corev1.Node, pod *corev1.Pod) bool {
	requests := resource.PodRequests(pod, resource.PodResourcesOptions{})
	return len(node.Status.Allocatable) == 0 || !slices.ContainsFunc(slices.Collect(maps.Keys(requests)), func(name corev1.ResourceName) bool {
		allocatable := node.Status.Allocatable[name]
		return allocatable.Cmp(requests[name]) < 0
	})
}
