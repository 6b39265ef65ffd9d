package migrate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/nodepool"
)

// reviewPool looks at the whole pool between two nodes. It picks the next node or, if none is left, goes on to the soak.
func (d *decider) reviewPool() {
	if wait := d.see(d.task(nodepool.DepthAll)); !wait.IsZero() {
		d.report(wait)
		return
	}
	drain, nodes := d.next.Status.Drain, d.Observation.NodesOf(d.oldName())
	full := slices.DeleteFunc(slices.Clone(nodes), func(node *corev1.Node) bool { return len(d.podsToMove(node.Name)) == 0 })
	drain.Nodes, drain.DrainedNodes = int32(len(nodes)), int32(len(nodes)-len(full))

	stranded := d.strandedPods()
	if len(full) > 0 || !stranded.IsZero() {
		drain.CompletionTime = nil
	}
	if wait := cmp.Or(d.newPoolTrouble(), stranded, d.unreadyPods()); !wait.IsZero() {
		d.report(wait)
		return
	}
	if len(full) == 0 {
		d.soak()
		return
	}
	if wait := d.mayBegin(); !wait.IsZero() {
		d.report(wait)
		return
	}
	drain.NodeName, drain.ProgressTime = full[0].Name, d.stamp()
	d.drainNode()
}

func (d *decider) rebooting() api.Cause {
	if len(d.Observation.Drain.Rebooting) == 0 {
		return api.Cause{}
	}
	return api.Causef(api.ReasonBusy, "kured is rebooting %s. Sluice waits for that to end", fleet.Names(d.Observation.Drain.Rebooting))
}

// drainNode evicts the pods of one node, until it is empty or the timeout has passed.
func (d *decider) drainNode() {
	drain := d.next.Status.Drain
	task := d.task(nodepool.DepthNodes)
	task.Node, task.DespiteReboots = drain.NodeName, d.Cluster.Accepted.Has(fleet.RebootInProgress)
	wait := d.see(task)
	d.next.Every = whileDraining
	if wait.Reason == api.ReasonInspecting {
		d.report(d.draining())
		return
	}
	if evictedAt := d.Observation.Time.Truncate(time.Second); d.Observation.Drain.Evicted > 0 && evictedAt.After(drain.ProgressTime.Time) {
		drain.ProgressTime = &metav1.Time{Time: evictedAt}
	}
	switch pods := d.podsToMove(drain.NodeName); {
	case !wait.IsZero():
		d.report(wait)
	case len(pods) == 0 || d.newPoolIsDown():
		d.leaveNode()
		d.reviewPool()
	case !d.rebooting().IsZero():
		d.report(d.rebooting())
	default:
		d.evict(pods)
	}
}

func (d *decider) newPoolIsDown() bool {
	pool := d.pool(d.spec.To.Name)
	return pool == nil || len(d.Observation.NodesOf(pool.Name)) > 0 && d.readyNodes(pool.Name) == 0
}

func (d *decider) evict(pods []*corev1.Pod) {
	var obstacles []string
	for _, pod := range pods {
		obstacle, evictable := d.holdUp(pod)
		if evictable {
			d.next.Work.Evict = append(d.next.Work.Evict, nodepool.PodOf(pod))
		}
		if obstacle != "" {
			obstacles = append(obstacles, podName(pod)+" "+obstacle)
		}
	}
	drain, timeout := d.next.Status.Drain, d.spec.Drain.Timeout.Or(api.DefaultDrainTimeout)
	// Time in which Sluice was down can use up the timeout, so every pod gets one more try.
	allTried := d.Observation.Work.Equal(*d.next.Work) && d.Observation.Drain.Evicted == 0
	switch {
	case len(obstacles) == 0:
		d.report(d.draining())
	case allTried && d.Observation.Time.Sub(drain.ProgressTime.Time) >= timeout:
		d.fail(api.Causef(api.ReasonDrainTimedOut, "The drain of node %s made no progress for %s: %s", drain.NodeName, api.DurationOf(timeout), firstOf(obstacles)))
	default:
		d.report(api.Causef(api.ReasonDraining, "%s: %s", d.draining().Message, firstOf(obstacles)))
	}
}

// holdUp says what keeps a pod on its node, if anything does, and whether to ask for its eviction.
func (d *decider) holdUp(pod *corev1.Pod) (obstacle string, evictable bool) {
	if pod.DeletionTimestamp != nil {
		return "is terminating", false
	}
	// The pod may have come after the checks.
	if h := d.hazardOf(pod); h != nil {
		return fmt.Sprintf("%s (%s)", h.what, h.cure), false
	}
	if d.ignoredTheCordon(pod) {
		return "tolerates the cordon, and came back to the old pool (remove the toleration)", false
	}
	answer, refused := d.Observation.Drain.Refused[nodepool.PodOf(pod)]
	if !refused {
		return "", true
	}
	for _, budget := range d.budgetsOf(pod) {
		if status := &budget.Status; status.DisruptionsAllowed == 0 {
			return fmt.Sprintf("is held by PodDisruptionBudget %s/%s, which needs %d healthy pods and has %d (add replicas, repair them, or loosen it)",
				budget.Namespace, budget.Name, status.DesiredHealthy, status.CurrentHealthy), true
		}
	}
	return "was not evicted: " + strings.TrimRight(answer, "."), true
}

func (d *decider) draining() api.Cause {
	drain := d.next.Status.Drain
	return api.Causef(api.ReasonDraining, "Draining node %s (%d of %d)", drain.NodeName, drain.DrainedNodes+1, drain.Nodes)
}

// leaveNode ends the drain of a node. If it is taken up again, so is its timeout.
func (d *decider) leaveNode() {
	if drain := d.next.Status.Drain; drain != nil {
		drain.NodeName, drain.ProgressTime = "", nil
	}
}

func firstOf(obstacles []string) string {
	const shown = 3
	slices.Sort(obstacles)
	if more := len(obstacles) - shown; more > 0 {
		obstacles = append(obstacles[:shown], fmt.Sprintf("and %d more", more))
	}
	return strings.Join(obstacles, "; ")
}
