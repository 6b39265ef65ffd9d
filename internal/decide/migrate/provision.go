package migrate

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/nodepool"
)

// provision waits until the new pool can take the pods, and then begins the drain.
func (d *decider) provision() {
	if failure := d.provisioningFailure(); !failure.IsZero() {
		d.fail(failure)
		return
	}
	if wait := d.provisioningWait(); !wait.IsZero() {
		d.report(wait)
		return
	}
	d.next.Status.Drain = &api.DrainProgress{StartTime: *d.stamp(), OldPool: d.oldName(), Nodes: int32(len(d.Observation.NodesOf(d.oldName())))}
	d.order(d.task(nodepool.DepthAll), whileDraining)
	d.report(api.Causef(api.ReasonDraining, "Cordoning the nodes of pool %q", d.spec.PoolName))
}

func (d *decider) provisioningFailure() api.Cause {
	switch pool := d.pool(d.spec.To.Name); {
	case pool == nil:
	case pool.Name == d.oldName():
		return api.Causef(api.ReasonInvalidPool, "The ClusterClass gives both pools the name %q in Azure, so removing either would delete it. Name pools by builtin.machinePool.topologyName", pool.Name)
	case pool.Error != nil && pool.Error.Lasting && !pool.Error.Time.Before(d.next.Status.AttemptTime.Time):
		// An error from before this attempt is the one that a person says they have cured.
		return api.Causef(api.ReasonAzureError, "%s failed in Azure (%s): %s. Cure that, and ASO sends it again", fleet.PoolName(pool.Name), pool.Error.Code, pool.Error.Message)
	}
	return api.Cause{}
}

func (d *decider) provisioningWait() api.Cause {
	if wait := d.unconfirmed(); !wait.IsZero() {
		return wait
	}
	if wait := d.see(d.task(nodepool.DepthAll)); !wait.IsZero() {
		return wait
	}
	if wait := d.newPoolTrouble(); !wait.IsZero() {
		return wait
	}
	// The first check had to predict the new nodes. This one waits: a node gets some labels only after it is Ready.
	misfits := slices.DeleteFunc(d.podProblems(), func(p Problem) bool { return p.Reason != api.ReasonUnschedulablePods })
	if wait := join(misfits, true); !wait.IsZero() {
		return api.Causef(wait.Reason, "%s. No node is cordoned until then", wait.Message)
	}
	return d.mayBegin()
}

// unconfirmed waits for ASO's word on the new pool.
func (d *decider) unconfirmed() api.Cause {
	switch pool := d.pool(d.spec.To.Name); {
	case pool == nil:
		return api.Causef(api.ReasonProvisioning, "Waiting for Cluster API to create pool %q. If this lasts, see the Cluster's TopologyReconciled condition", d.spec.To.Name)
	case !pool.Confirms(d.Cluster.Desired):
		return api.Causef(api.ReasonProvisioning, "Waiting for Azure to confirm pool %q. %s", pool.Name, cmp.Or(pool.Condition, "Its state is "+string(pool.State)))
	}
	return api.Cause{}
}

// newPoolTrouble says why the cluster cannot do without the old pool's nodes now, and is zero if it can.
func (d *decider) newPoolTrouble() api.Cause {
	if wait := cmp.Or(d.unhealthy(), d.unconfirmed()); !wait.IsZero() {
		return wait
	}
	pool := d.pool(d.spec.To.Name)
	wanted := pool.Count
	if d.Observation.Azure != nil {
		found := d.inAzure(pool.Name)
		if found == nil || found.State != fleet.Succeeded {
			return api.Causef(api.ReasonProvisioning, "Waiting for Azure to report pool %q as %q. If this lasts, see its activity log", pool.Name, fleet.Succeeded)
		}
		wanted = found.Count
	} else if d.newPoolAutoscales() {
		// ASO's count can be an hour old.
		wanted = min(wanted, 1)
	}
	if d.newPoolIsDown() || !d.newPoolAutoscales() && len(d.Observation.NodesOf(d.oldName())) > 0 {
		wanted = max(wanted, 1)
	}
	if ready := d.readyNodes(pool.Name); ready < wanted {
		return api.Causef(api.ReasonWaitingForNodes, "%s has %d of %d nodes Ready and schedulable. If this lasts, add, repair or replace the others", fleet.PoolName(pool.Name), ready, wanted)
	}
	if !d.systemPoolRemains() {
		return api.Causef(api.ReasonInvalidPool, "Without pool %q the cluster would have no System pool with a Ready node. Make pool %q a System pool, or repair another", d.spec.PoolName, pool.Name)
	}
	return api.Cause{}
}

func (d *decider) systemPoolRemains() bool {
	return slices.ContainsFunc(d.Cluster.Pools, func(pool fleet.Pool) bool {
		stays := pool.TopologyName != d.spec.PoolName && d.Topology.Pool(pool.TopologyName) != nil
		return stays && pool.System && d.readyNodes(pool.Name) > 0
	})
}

// readyNodes counts the nodes of a pool that can take pods.
func (d *decider) readyNodes(pool string) (ready int) {
	for _, node := range d.Observation.NodesOf(pool) {
		isReady := slices.ContainsFunc(node.Status.Conditions, func(c corev1.NodeCondition) bool {
			return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
		})
		if isReady && !node.Spec.Unschedulable {
			ready++
		}
	}
	return ready
}
