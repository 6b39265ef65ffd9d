package workload

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/capz-sluice/sluice/internal/model/nodepool"
)

// Survey reads the nodes, and then what else a migration's task asks for.
func (r Reader) Survey(ctx context.Context, task nodepool.Task) (survey nodepool.Survey, err error) {
	if survey.Nodes, err = r.PoolNodes(ctx); err == nil {
		err = r.surveyPods(ctx, task, &survey)
	}
	return survey, err
}

// PoolNodes returns the nodes that belong to a pool, sorted by name.
func (r Reader) PoolNodes(ctx context.Context) ([]corev1.Node, error) {
	nodes, err := listItems(ctx, "nodes", r.clientset.CoreV1().Nodes().List, fields.Everything(), func(node *corev1.Node) bool { return node.Labels[PoolLabel] != "" })
	slices.SortFunc(nodes, func(a, b corev1.Node) int { return cmp.Compare(a.Name, b.Name) })
	return nodes, err
}

// surveyPods reads the pods that the task asks for, and what bears on moving them.
func (r Reader) surveyPods(ctx context.Context, task nodepool.Task, into *nodepool.Survey) (err error) {
	selectors := []fields.Selector{
		fields.OneTermNotEqualSelector("status.phase", string(corev1.PodSucceeded)),
		fields.OneTermNotEqualSelector("status.phase", string(corev1.PodFailed)),
	}
	if task.Node != "" {
		selectors = append(selectors, fields.OneTermEqualSelector("spec.nodeName", task.Node))
	} else if task.Depth < nodepool.DepthAll {
		return nil
	}
	places, destinations := sets.New(""), sets.New[string]()
	for _, node := range into.NodesOf(task.Pool) {
		places.Insert(node.Name)
	}
	for _, node := range into.NodesOf(task.NewPool) {
		destinations.Insert(node.Name)
	}
	into.Pods, err = listItems(ctx, "pods", r.clientset.CoreV1().Pods("").List, fields.AndSelectors(selectors...), func(pod *corev1.Pod) bool {
		starting := destinations.Has(pod.Spec.NodeName) && !nodepool.IsReady(pod)
		return starting || places.Has(pod.Spec.NodeName)
	})
	if err != nil {
		return err
	}

	namespaces, claims := sets.New[string](), sets.New[string]()
	for i := range into.Pods {
		pod := &into.Pods[i]
		namespaces.Insert(pod.Namespace)
		for _, volume := range pod.Spec.Volumes {
			if claim := volume.PersistentVolumeClaim; claim != nil {
				claims.Insert(pod.Namespace + "/" + claim.ClaimName)
			}
		}
	}
	into.Budgets, err = listItems(ctx, "PodDisruptionBudgets", r.clientset.PolicyV1().PodDisruptionBudgets("").List, fields.Everything(), func(budget *policyv1.PodDisruptionBudget) bool {
		return namespaces.Has(budget.Namespace)
	})
	if err != nil || len(claims) == 0 {
		return err
	}
	into.Volumes, err = listItems(ctx, "PersistentVolumes", r.clientset.CoreV1().PersistentVolumes().List, fields.Everything(), func(volume *corev1.PersistentVolume) bool {
		return volume.Spec.ClaimRef != nil && claims.Has(volume.Spec.ClaimRef.Namespace+"/"+volume.Spec.ClaimRef.Name)
	})
	return err
}
