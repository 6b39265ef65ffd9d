package workload

import (
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/nodepool"
)

// maxBudgets bounds what is kept of each kind of blocking budget, accepted or not. The next ones show once these are cured.
const maxBudgets = 20

// BlockingBudgets returns the first PodDisruptionBudgets that would stop a drain.
func (r Reader) BlockingBudgets(ctx context.Context) ([]fleet.BlockingBudget, error) {
	byNamespace := map[string][]*policyv1.PodDisruptionBudget{}
	err := eachItem(ctx, "PodDisruptionBudgets", r.clientset.PolicyV1().PodDisruptionBudgets("").List, fields.Everything(), func(budget *policyv1.PodDisruptionBudget) {
		byNamespace[budget.Namespace] = append(byNamespace[budget.Namespace], budget)
	})
	if err != nil {
		return nil, err
	}
	var blocking []fleet.BlockingBudget
	for _, namespace := range slices.Sorted(maps.Keys(byNamespace)) {
		for _, budget := range byNamespace[namespace] {
			if exhausted(budget) {
				blocking = append(blocking, fleet.BlockingBudget{Name: nameOf(budget), Accepted: fleet.AcceptedBy(budget.Annotations)})
			}
		}
		overlapping, err := r.overlaps(ctx, byNamespace[namespace])
		if err != nil {
			return nil, err
		}
		blocking = append(blocking, overlapping...)
	}
	return firstOfEachKind(blocking), nil
}

// firstOfEachKind keeps the budgets that are accepted from hiding one that is not.
func firstOfEachKind(budgets []fleet.BlockingBudget) []fleet.BlockingBudget {
	type kind struct {
		overlaps, accepted bool
	}
	seen := map[kind]int{}
	return slices.DeleteFunc(budgets, func(budget fleet.BlockingBudget) bool {
		k := kind{budget.Overlap.Pod != "", budget.Accepted.Has(budget.Finding())}
		seen[k]++
		return seen[k] > maxBudgets
	})
}

func nameOf(object metav1.Object) string { return object.GetNamespace() + "/" + object.GetName() }

func exhausted(budget *policyv1.PodDisruptionBudget) bool {
	status := budget.Status
	if status.CurrentHealthy == 0 && ptr.Deref(budget.Spec.UnhealthyPodEvictionPolicy, "") == policyv1.AlwaysAllow {
		return false
	}
	// For pods with no controller that it can scale, the disruption controller expects none and allows no eviction.
	coversPods := status.ExpectedPods > 0 || status.CurrentHealthy > 0
	return coversPods && status.DisruptionsAllowed <= 0
}

// overlaps returns each pair of one namespace's budgets that share a pod which a drain would evict.
func (r Reader) overlaps(ctx context.Context, budgets []*policyv1.PodDisruptionBudget) (found []fleet.BlockingBudget, err error) {
	if len(budgets) < 2 {
		return nil, nil
	}
	selectors := make([]labels.Selector, len(budgets))
	for i, budget := range budgets {
		if selectors[i], err = metav1.LabelSelectorAsSelector(budget.Spec.Selector); err != nil {
			selectors[i] = labels.Nothing() // as the eviction API has it
		}
	}
	// The eviction API asks no budget about a pod that is not running.
	running := fields.OneTermEqualSelector("status.phase", string(corev1.PodRunning))
	seen := map[[2]*policyv1.PodDisruptionBudget]bool{}
	err = eachItem(ctx, "pods", r.clientset.CoreV1().Pods(budgets[0].Namespace).List, running, func(pod *corev1.Pod) {
		var covering []*policyv1.PodDisruptionBudget
		for i, selector := range selectors {
			if selector.Matches(labels.Set(pod.Labels)) {
				covering = append(covering, budgets[i])
			}
		}
		if len(covering) < 2 || pod.DeletionTimestamp != nil || nodepool.StaysWithNode(pod) {
			return
		}
		if pair := [2]*policyv1.PodDisruptionBudget(covering); !seen[pair] {
			seen[pair] = true
			found = append(found, fleet.BlockingBudget{
				Name: nameOf(pair[0]), Overlap: fleet.Overlap{Pod: nameOf(pod), Budget: nameOf(pair[1])},
				Accepted: slices.Concat(fleet.AcceptedBy(pair[0].Annotations), fleet.AcceptedBy(pair[1].Annotations)),
			})
		}
	})
	return found, err
}
