package workload

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/capz-sluice/sluice/test/aks"
)

var _ aks.ObstacleFinder = (*cluster)(nil)

func (c *cluster) Budgets(ctx context.Context) ([]aks.Budget, error) {
	list, err := c.server.client.PolicyV1().PodDisruptionBudgets("").List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	return describeBudgets(list.Items), nil
}

func describeBudgets(budgets []policyv1.PodDisruptionBudget) (described []aks.Budget) {
	for _, budget := range budgets {
		described = append(described, aks.Budget{
			Name:          budget.Namespace + "/" + budget.Name,
			Unsatisfiable: unsatisfiable(budget.Spec),
			Exhausted:     budget.Status.ExpectedPods > 0 && budget.Status.DisruptionsAllowed == 0,
		})
	}
	return described
}

func (c *cluster) Obstacles(ctx context.Context) (map[string]aks.Obstacle, error) {
	budgets, err := c.server.client.PolicyV1().PodDisruptionBudgets("").List(ctx, metav1.ListOptions{})
	if err != nil || len(budgets.Items) == 0 {
		return nil, err
	}
	pods, err := c.server.client.CoreV1().Pods("").List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	return obstacles(budgets.Items, pods.Items), nil
}

func obstacles(budgets []policyv1.PodDisruptionBudget, pods []corev1.Pod) map[string]aks.Obstacle {
	found := map[string]aks.Obstacle{}
	for _, pod := range pods {
		// The eviction API asks no budget about a pod that does not run.
		if pod.Status.Phase != corev1.PodRunning || pod.DeletionTimestamp != nil {
			continue
		}
		obstacle, exhausted := aks.Obstacle{Pod: pod.Namespace + "/" + pod.Name}, false
		for _, budget := range budgets {
			if covers(&budget, &pod) {
				obstacle.Budgets = append(obstacle.Budgets, budget.Namespace+"/"+budget.Name)
				exhausted = budget.Status.DisruptionsAllowed == 0
			}
		}
		if exhausted || len(obstacle.Budgets) > 1 {
			found[pod.Spec.NodeName] = obstacle
		}
	}
	return found
}

func covers(budget *policyv1.PodDisruptionBudget, pod *corev1.Pod) bool {
	selector, err := metav1.LabelSelectorAsSelector(budget.Spec.Selector)
	return err == nil && budget.Namespace == pod.Namespace && selector.Matches(labels.Set(pod.Labels))
}

func unsatisfiable(spec policyv1.PodDisruptionBudgetSpec) bool {
	is := func(value *intstr.IntOrString, text string) bool { return value != nil && value.String() == text }
	return is(spec.MaxUnavailable, "0") || is(spec.MaxUnavailable, "0%") || is(spec.MinAvailable, "100%")
}
