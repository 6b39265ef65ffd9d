package migrate

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/nodepool"
)

// strandedPods waits for the pods made since the start that the old pool would have taken, and that no node has. More evictions would only add to them.
func (e *evaluation) strandedPods() api.Cause {
	oldNodes := e.Observation.NodesOf(e.oldName())
	var stranded []string
	for i := range e.Observation.Pods {
		pod := &e.Observation.Pods[i]
		waits := pod.Spec.NodeName == "" && len(pod.Spec.SchedulingGates) == 0 && pod.DeletionTimestamp == nil
		if waits && !nodepool.StaysWithNode(pod) && !pod.CreationTimestamp.Before(e.next.Status.StartTime) && e.fitsAny(pod, oldNodes) {
			stranded = append(stranded, podName(pod))
		}
	}
	if len(stranded) == 0 {
		return api.Cause{}
	}
	return api.Causef(api.ReasonWaitingForPods, "Waiting for pods to get a node: %s. If this lasts, give pool %q more nodes, or delete the migration to uncordon the old ones",
		fleet.Names(stranded), e.spec.To.Name)
}

// unreadyPods waits for the pods that came to the new pool during the drain. Until they run, the old pool is the only one known to suit them.
func (e *evaluation) unreadyPods() api.Cause {
	var unready []string
	emptied := e.next.Status.Drain.CompletionTime
	for _, node := range e.Observation.NodesOf(e.newName()) {
		for _, pod := range e.podsToMove(node.Name) {
			owner := metav1.GetControllerOf(pod)
			serves := owner != nil && owner.Kind != "Job" && pod.DeletionTimestamp == nil
			if serves && !nodepool.IsReady(pod) && e.madeSinceCordon(pod) && !emptied.Before(&pod.CreationTimestamp) {
				unready = append(unready, podName(pod))
			}
		}
	}
	if len(unready) == 0 {
		return api.Cause{}
	}
	return api.Causef(api.ReasonWaitingForPods, "Waiting for pods on pool %q to be Ready: %s. If this lasts, repair them or scale them to zero, or delete the migration to uncordon the old nodes",
		e.spec.To.Name, fleet.Names(unready))
}
