package migrate

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/nodepool"
)

// decider builds one Decision.
type decider struct {
	State
	spec *api.NodePoolMigrationSpec
	now  time.Time
	next Decision
	// These keep the results of newNodes and podsToMove, which are asked for once for each pod or node.
	candidates []*corev1.Node
	toMove     map[string][]*corev1.Pod
}

func newDecider(state State, now time.Time) *decider {
	m := state.Migration
	d := &decider{State: state, spec: &m.Spec, now: now, next: Decision{Status: *m.Status.DeepCopy(), Claimed: m.Unfinished(), State: m.State()}}
	d.next.Status.ObservedGeneration = m.Generation
	if kept, err := time.Parse(time.RFC3339, m.Annotations[api.StartTimeAnnotation]); err == nil && m.Status.StartTime == nil && m.State() != "" {
		d.next.Status.StartTime = &metav1.Time{Time: kept}
	}
	if state.Cluster == nil || state.Topology == nil || state.Cluster.UID != state.Topology.UID {
		d.Cluster, d.Topology = nil, nil
	}
	return d
}

// Decide returns a migration's next step.
func Decide(state State, now time.Time) Decision {
	d := newDecider(state, now)
	switch {
	case d.next.State == api.StateCompleted || d.next.Status.Phase == api.MigrationCompleted:
		d.complete()
	case !d.Migration.DeletionTimestamp.IsZero():
		d.cleanUp()
	case d.next.Status.Phase == api.MigrationFailed && d.spec.Attempt <= d.next.Status.Attempt:
		d.stayFailed()
	case d.begun():
		d.noteAttempt()
		d.carryOn()
	default:
		d.noteAttempt()
		d.start()
	}
	if state.EditError != "" && (d.next.Add != nil || d.next.Remove) {
		d.report(api.Causef(api.ReasonCouldNotCheck, "The Cluster's topology could not be changed: %s. Sluice keeps trying", state.EditError))
	}
	return d.next
}

// Refuse returns the decision of a migration whose edit of the topology was refused.
func Refuse(state State, answer string, now time.Time) Decision {
	d := newDecider(state, now)
	d.noteAttempt()
	d.fail(api.Causef(api.ReasonTopologyRefused, "The change to the Cluster's topology was refused: %s", answer))
	return d.next
}

// begun reports whether the migration may have changed something. Until then it can give up its claim at no cost.
func (d *decider) begun() bool {
	return d.next.State == api.StateStarted &&
		(d.next.Status.StartTime != nil || d.Topology == nil || d.Topology.Pool(d.spec.To.Name) != nil)
}

func (d *decider) noteAttempt() {
	if status := &d.next.Status; status.AttemptTime == nil || status.Attempt != d.spec.Attempt {
		status.Attempt, status.AttemptTime = d.spec.Attempt, d.stamp()
	}
}

// carryOn takes the next step of a migration that has begun.
func (d *decider) carryOn() {
	if d.next.Status.StartTime == nil {
		d.next.Status.StartTime = d.stamp()
	}
	if cause := d.outOfReach(); !cause.IsZero() {
		d.leaveNode()
		d.report(cause)
		return
	}
	// Not sooner: clusterctl move takes the finalizer off what it is about to delete from a paused Cluster.
	d.next.Claimed = true
	switch upgrade := d.upgradeUnderWay(); {
	case d.Topology.Pool(d.spec.To.Name) == nil:
		d.fail(api.Causef(api.ReasonPoolNotFound, "%s has left the topology. Put it back", fleet.PoolName(d.spec.To.Name)))
	case d.Topology.Pool(d.spec.PoolName) == nil:
		d.awaitRemoval()
	case !upgrade.IsZero():
		d.leaveNode()
		d.report(api.Causef(upgrade.Reason, "%s. To let it go first, delete this migration", upgrade.Message))
	case d.next.Status.Drain == nil:
		d.provision()
	case d.next.Status.Drain.NodeName != "":
		d.drainNode()
	default:
		d.reviewPool()
	}
}

// outOfReach says why the cluster is to be left alone, and is zero if it is not.
func (d *decider) outOfReach() api.Cause {
	switch {
	case d.Cluster == nil:
		return api.Causef(api.ReasonClusterNotFound, "There is no Cluster %q in namespace %q. The migration waits for it", d.spec.ClusterName, d.Migration.Namespace)
	case d.Cluster.Deleting:
		return api.Causef(api.ReasonClusterNotFound, "Cluster %q is being deleted, and the migration goes with it", d.spec.ClusterName)
	case d.Topology.Paused:
		return api.Causef(api.ReasonPaused, "Cluster %q is paused. The migration goes on when it is unpaused", d.spec.ClusterName)
	}
	return api.Cause{}
}

// cleanUp gives back the nodes of a migration that was deleted. It removes no pool.
func (d *decider) cleanUp() {
	// Nodes that are on their way out must take no pod.
	nothingToUndo := !d.begun() || d.Cluster == nil || d.Cluster.Deleting || d.Topology.Pool(d.spec.PoolName) == nil
	if nothingToUndo || !d.next.Claimed {
		d.next.Claimed = false
		return
	}
	if cause := d.outOfReach(); !cause.IsZero() {
		d.report(cause)
		return
	}
	task := d.task(nodepool.DepthNodes)
	task.Cordoning = nodepool.Uncordon
	switch look := d.order(task, whileWaiting); {
	case look == nil:
		d.report(api.Causef(api.ReasonUncordoning, "Uncordoning the nodes that this migration cordoned"))
	case look.Error != "":
		d.report(api.Causef(api.ReasonUncordoning, "The nodes could not be uncordoned: %s. Sluice keeps trying. To give up and leave them cordoned, remove the finalizer %s",
			look.Error, api.MigrationFinalizer))
	default:
		d.next.Claimed, d.next.Work = false, nil
	}
}

func (d *decider) complete() {
	d.next.Claimed, d.next.State, d.next.Work = false, api.StateCompleted, nil
	if d.next.Status.CompletionTime == nil {
		d.next.Status.CompletionTime = d.stamp()
	}
	d.summarize(api.MigrationCompleted, api.ReadyCondition,
		api.Causef(api.ReasonCompleted, "%s has replaced pool %q", fleet.PoolName(d.spec.To.Name), d.spec.PoolName))
}

// fail stops the migration until its attempt is raised. The cause ends with its cure.
func (d *decider) fail(cause api.Cause) {
	retry := fmt.Sprintf("kubectl sluice migrate-pool %s/%s %s --retry", d.Migration.Namespace, d.spec.ClusterName, d.spec.PoolName)
	if d.begun() {
		cause = api.Causef(cause.Reason, "%s. No pool was removed. To go on: %s. To give up and uncordon the nodes, delete the migration", cause.Message, retry)
	} else {
		cause = api.Causef(cause.Reason, "%s. Nothing was changed. To check again: %s", cause.Message, retry)
	}
	d.leaveNode()
	d.summarize(api.MigrationFailed, api.StalledCondition, cause)
	d.stayFailed()
}

// stayFailed goes on cordoning: a node that the autoscaler adds would only fill with more pods to move.
func (d *decider) stayFailed() {
	d.next.Work = nil
	if !d.begun() {
		d.release()
		return
	}
	if !d.outOfReach().IsZero() {
		return
	}
	d.next.Claimed = true
	if d.next.Status.Drain != nil && d.Topology.Pool(d.spec.To.Name) != nil {
		d.order(d.task(nodepool.DepthNodes), whileResting)
	}
}

func (d *decider) release() { d.next.Claimed, d.next.State = false, "" }

// report says what the migration is doing or waiting for.
func (d *decider) report(cause api.Cause) {
	phase := api.MigrationPending
	switch status := &d.next.Status; {
	case status.Drain != nil && status.Drain.CompletionTime != nil:
		phase = api.MigrationDrained
	case status.Drain != nil:
		phase = api.MigrationDraining
	case status.StartTime != nil:
		phase = api.MigrationProvisioning
	}
	d.summarize(phase, api.ReconcilingCondition, cause)
}

func (d *decider) summarize(phase api.MigrationPhase, trueType string, cause api.Cause) {
	d.next.Status.Phase = phase
	api.Summarize(&d.next.Status.Conditions, trueType, cause, d.Migration.Generation, d.now)
}

// task reads to a depth, and keeps the old nodes cordoned once the drain has begun.
func (d *decider) task(depth nodepool.Depth) nodepool.Task {
	m := d.Migration
	task := nodepool.Task{Migration: m.Name, UID: m.UID, Generation: m.Generation, Pool: d.oldName(), Depth: depth}
	if d.next.Status.Drain != nil {
		task.Cordoning, task.NewPool = nodepool.Cordon, d.newName()
	}
	return task
}

// order asks for a task, and returns the look that followed it, or nil if there is none yet.
func (d *decider) order(task nodepool.Task, every time.Duration) *nodepool.Observation {
	d.next.Work, d.next.Every = &nodepool.Work{Task: task}, every
	if d.Observation == nil || d.Observation.Work.Task != task {
		return nil
	}
	return d.Observation
}

// see orders a task, and says what to wait for until it has given a look that can be trusted.
func (d *decider) see(task nodepool.Task) api.Cause {
	switch look := d.order(task, whileWaiting); {
	case look == nil:
		return inspecting()
	case look.Azure != nil && look.Azure.Settings.Stopped:
		return api.Causef(api.ReasonClusterStopped, "The cluster is stopped in Azure. Start it")
	case look.Error != "":
		return api.Causef(api.ReasonCouldNotCheck, "The cluster could not be reached or read: %s. Sluice keeps trying", look.Error)
	}
	return api.Cause{}
}

func inspecting() api.Cause {
	return api.Causef(api.ReasonInspecting, "Taking a fresh look at the cluster")
}

// pool returns the pool with that name in the topology, or nil if CAPI has not made it.
func (d *decider) pool(topologyName string) *fleet.Pool {
	if i := slices.IndexFunc(d.Cluster.Pools, func(p fleet.Pool) bool { return p.TopologyName == topologyName }); i >= 0 {
		return &d.Cluster.Pools[i]
	}
	return nil
}

func (d *decider) azureName(topologyName string) string {
	if pool := d.pool(topologyName); pool != nil {
		return pool.Name
	}
	return topologyName
}

func (d *decider) oldName() string {
	if drain := d.next.Status.Drain; drain != nil {
		return drain.OldPool
	}
	return d.azureName(d.spec.PoolName)
}

func (d *decider) newName() string { return d.azureName(d.spec.To.Name) }

// stamp returns the time as a status stores it.
func (d *decider) stamp() *metav1.Time {
	return &metav1.Time{Time: d.now.Truncate(time.Second)}
}
