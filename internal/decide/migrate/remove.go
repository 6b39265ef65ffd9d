package migrate

import (
	"slices"
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/nodepool"
)

// soak keeps the emptied pool, and removes it once a look that began after the soak finds it empty still.
func (d *decider) soak() {
	drain := d.next.Status.Drain
	if drain.CompletionTime == nil {
		drain.CompletionTime = d.stamp()
	}
	end := drain.CompletionTime.Add(d.spec.Soak.Or(api.DefaultMigrationSoak))
	if d.Observation.Time.Before(end) {
		d.next.Every = whileDraining
		if d.now.Before(end) {
			d.next.Every, d.next.WakeAt = whileResting, end
		}
		d.report(api.Causef(api.ReasonSoaking, "%s is empty, and is kept until %s. To go back to it, delete the migration",
			fleet.PoolName(d.spec.PoolName), end.UTC().Format(time.RFC3339)))
		return
	}
	if d.Migration.IsManual() {
		d.next.Every = whileResting
		d.report(api.Causef(api.ReasonWaitingForRemoval, "%s is empty. Remove it from the topology of Cluster %q", fleet.PoolName(d.spec.PoolName), d.spec.ClusterName))
		return
	}
	if wait := d.mayBegin(); !wait.IsZero() {
		d.report(wait)
		return
	}
	d.next.Remove = true
	d.report(d.removing())
}

// awaitRemoval completes the migration once the old pool is gone from CAPI, from Azure and from the nodes.
func (d *decider) awaitRemoval() {
	d.leaveNode()
	wait := d.removing()
	if d.pool(d.spec.PoolName) == nil && !slices.Contains(d.Topology.Leaving, d.spec.PoolName) {
		wait = d.remains()
	}
	if wait.IsZero() {
		d.complete()
		return
	}
	d.summarize(api.MigrationDrained, api.ReconcilingCondition, wait)
}

func (d *decider) remains() api.Cause {
	task := d.task(nodepool.DepthAzure)
	task.Cordoning = nodepool.LeaveNodes
	if wait := d.see(task); !wait.IsZero() {
		return wait
	}
	switch name := d.oldName(); {
	case d.Observation.AzureError != "":
		return d.unhealthy()
	case d.inAzure(name) != nil:
		return api.Causef(api.ReasonRemovingPool, "Cluster API has let go of pool %q, and Azure still has it. If this lasts, delete it there", name)
	case len(d.Observation.NodesOf(name)) > 0:
		return api.Causef(api.ReasonRemovingPool, "Waiting for the nodes of pool %q to leave the cluster", name)
	}
	return api.Cause{}
}

func (d *decider) removing() api.Cause {
	return api.Causef(api.ReasonRemovingPool, "Waiting for Azure to delete pool %q. If this lasts, see its ManagedClustersAgentPool", d.oldName())
}
