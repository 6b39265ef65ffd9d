package migrate

import (
	"bytes"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/nodepool"
)

const (
	safeToEvictAnnotation = "cluster-autoscaler.kubernetes.io/safe-to-evict"
	managedByLabel        = "kubernetes.azure.com/managedby"
)

// hazard is a reason not to evict a pod. Its text follows the pod's name.
type hazard struct {
	reason     api.Reason
	what, cure string
	// passing is true if it can go away by itself.
	passing bool
}

var (
	unmanaged = hazard{reason: api.ReasonUnmanagedPods, what: "would not be recreated by any controller", cure: "delete such pods, or run them under one"}
	emptyDir  = hazard{reason: api.ReasonLocalData, what: "would lose the data in an emptyDir volume", cure: "to accept that, set drain.deleteEmptyDirData"}
	localDisk = hazard{reason: api.ReasonLocalData, what: "would lose the data on a volume of the node itself", cure: "move the data, and delete the claim"}
	pinned    = hazard{reason: api.ReasonUnschedulablePods, what: "would come back to the same node", cure: "remove nodeName from the pod template"}
)

func podName(pod *corev1.Pod) string { return pod.Namespace + "/" + pod.Name }

func (e *evaluation) madeSinceCordon(pod *corev1.Pod) bool {
	drain := e.next.Status.Drain
	return drain != nil && !pod.CreationTimestamp.Before(&drain.StartTime)
}

// podsToMove returns the pods that must leave a node before it counts as drained.
func (e *evaluation) podsToMove(node string) []*corev1.Pod {
	if e.toMove == nil {
		e.toMove = map[string][]*corev1.Pod{}
		for i := range e.Observation.Pods {
			if pod := &e.Observation.Pods[i]; !nodepool.StaysWithNode(pod) && !e.cameBack(pod) {
				e.toMove[pod.Spec.NodeName] = append(e.toMove[pod.Spec.NodeName], pod)
			}
		}
	}
	return e.toMove[node]
}

// cameBack reports whether the pod ignored the cordon and has nothing to lose. Evicting it again and again would never end.
func (e *evaluation) cameBack(pod *corev1.Pod) bool {
	return e.ignoredTheCordon(pod) && e.hazardOf(pod) == nil && len(e.budgetsOf(pod)) == 0
}

func (e *evaluation) ignoredTheCordon(pod *corev1.Pod) bool {
	return e.madeSinceCordon(pod) && tolerates(pod, corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule})
}

// hazardOf says what evicting the pod would lose, and is nil if nothing.
func (e *evaluation) hazardOf(pod *corev1.Pod) *hazard {
	switch {
	case metav1.GetControllerOf(pod) == nil:
		return &unmanaged
	case !e.spec.Drain.DeleteEmptyDirData && keepsEmptyDirData(pod):
		return &emptyDir
	case slices.ContainsFunc(e.volumesOf(pod), isLocal):
		return &localDisk
	case e.madeSinceCordon(pod) && namedItsNode(pod):
		return &pinned
	}
	return e.misfit(pod)
}

// keepsEmptyDirData excepts the pods whose makers say that it is scratch space. Every System pool runs some of AKS's own.
func keepsEmptyDirData(pod *corev1.Pod) bool {
	belongsToAKS := pod.Namespace == metav1.NamespaceSystem && pod.Labels[managedByLabel] == "aks"
	isScratch := belongsToAKS || pod.Annotations[safeToEvictAnnotation] == "true"
	return !isScratch && slices.ContainsFunc(pod.Spec.Volumes, func(volume corev1.Volume) bool { return volume.EmptyDir != nil })
}

func isLocal(volume *corev1.PersistentVolume) bool {
	return volume.Spec.Local != nil || volume.Spec.HostPath != nil
}

// namedItsNode reports whether the pod's maker set nodeName. The scheduler's binding leaves no field manager.
func namedItsNode(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool {
		return entry.FieldsV1 != nil && bytes.Contains(entry.FieldsV1.Raw, []byte(`"f:nodeName"`))
	})
}

func (e *evaluation) volumesOf(pod *corev1.Pod) []*corev1.PersistentVolume {
	var volumes []*corev1.PersistentVolume
	for _, mounted := range pod.Spec.Volumes {
		if mounted.PersistentVolumeClaim == nil {
			continue
		}
		for i := range e.Observation.Volumes {
			volume := &e.Observation.Volumes[i]
			// A released volume still names the claim that it once had.
			claim, released := volume.Spec.ClaimRef, volume.Status.Phase == corev1.VolumeReleased
			isMounted := claim != nil && claim.Namespace == pod.Namespace && claim.Name == mounted.PersistentVolumeClaim.ClaimName
			if isMounted && !released {
				volumes = append(volumes, volume)
			}
		}
	}
	return volumes
}

func (e *evaluation) budgetsOf(pod *corev1.Pod) []*policyv1.PodDisruptionBudget {
	var budgets []*policyv1.PodDisruptionBudget
	for i := range e.Observation.Budgets {
		budget := &e.Observation.Budgets[i]
		if budget.Namespace != pod.Namespace {
			continue
		}
		if selector, err := metav1.LabelSelectorAsSelector(budget.Spec.Selector); err == nil && selector.Matches(labels.Set(pod.Labels)) {
			budgets = append(budgets, budget)
		}
	}
	return budgets
}

// budgetHazard says why the eviction API would refuse the pod now, and is nil if it would not.
func (e *evaluation) budgetHazard(pod *corev1.Pod) *hazard {
	budgets := e.budgetsOf(pod)
	if len(budgets) == 0 || pod.Status.Phase == corev1.PodPending {
		return nil
	}
	var names []string
	for _, budget := range budgets {
		names = append(names, budget.Namespace+"/"+budget.Name)
	}
	budget, h := budgets[0], &hazard{reason: api.ReasonBudgetBlocks}
	switch status := &budget.Status; {
	case e.accepted(budgets):
		return nil
	case len(budgets) > 1:
		h.what, h.cure = "cannot be evicted under several PodDisruptionBudgets, "+fleet.Names(names), "keep one"
	case status.ObservedGeneration < budget.Generation:
		h.what, h.cure, h.passing = fmt.Sprintf("must wait until Kubernetes has evaluated PodDisruptionBudget %s", names[0]), "that takes moments", true
	case status.DisruptionsAllowed > 0, !nodepool.IsReady(pod) && evictsUnhealthy(budget):
		return nil
	case status.DesiredHealthy >= status.ExpectedPods:
		h.what, h.cure = fmt.Sprintf("cannot be evicted, since PodDisruptionBudget %s needs %d healthy pods of %d", names[0], status.DesiredHealthy, status.ExpectedPods), "add replicas or loosen it; if an operator moves the pod off a cordoned node, "+fleet.HowToAccept("the budget", fleet.BlockingDisruptionBudget)
	default:
		h.what, h.cure, h.passing = fmt.Sprintf("cannot be evicted until PodDisruptionBudget %s has a healthy pod to spare", names[0]), "if this lasts, repair its pods", true
	}
	return h
}

// accepted reports whether a person has accepted what is wrong with a pod's budgets. The drain then waits for the eviction to be granted.
func (e *evaluation) accepted(budgets []*policyv1.PodDisruptionBudget) bool {
	finding := fleet.BlockingDisruptionBudget
	if len(budgets) > 1 {
		finding = fleet.OverlappingDisruptionBudgets
	}
	return e.Cluster.Accepted.Has(finding) ||
		slices.ContainsFunc(budgets, func(budget *policyv1.PodDisruptionBudget) bool {
			return fleet.AcceptedBy(budget.Annotations).Has(finding)
		})
}

func evictsUnhealthy(budget *policyv1.PodDisruptionBudget) bool {
	policy := budget.Spec.UnhealthyPodEvictionPolicy
	always := policy != nil && *policy == policyv1.AlwaysAllow
	satisfied := budget.Status.DesiredHealthy > 0 && budget.Status.CurrentHealthy >= budget.Status.DesiredHealthy
	return always || satisfied
}
