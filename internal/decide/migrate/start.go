package migrate

import (
	"cmp"
	"slices"
	"strings"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/nodepool"
)

// start takes two decisions in a row that find nothing in the way. The first claims the cluster, and the second adds the pool.
func (d *decider) start() {
	wait, refusal := d.obstacle()
	switch {
	case !refusal.IsZero():
		d.fail(refusal)
	case !wait.IsZero():
		d.release()
		d.report(wait)
	case !d.next.Claimed:
		d.next.Claimed = true
		d.report(api.Causef(api.ReasonInspecting, "The checks have passed. Making sure that no upgrade has begun meanwhile"))
	default:
		d.next.State = api.StateStarted
		if !d.Migration.IsManual() {
			d.next.Add = d.addition()
		}
		d.report(api.Causef(api.ReasonProvisioning, "Starting with pool %q", d.spec.To.Name))
	}
}

// obstacle returns what the migration must wait for, or why it is refused. Both are zero if it may start.
func (d *decider) obstacle() (wait, refusal api.Cause) {
	if wait = d.outOfReach(); !wait.IsZero() {
		return wait, refusal
	}
	if d.Cluster.Unsupported != "" {
		return wait, api.Causef(api.ReasonUnsupported, "%s, so Sluice cannot replace its pools", d.Cluster.Unsupported)
	}
	if wait = cmp.Or(d.otherMigration(), d.unfinishedUpgrade(), d.hold(), d.unsettled()); !wait.IsZero() {
		return wait, refusal
	}
	if refusal = d.topologyProblem(); !refusal.IsZero() {
		return wait, refusal
	}
	if wait = d.see(d.checkTask()); !wait.IsZero() {
		return wait, refusal
	}
	turn := d.awaitedPool()
	if turn.IsZero() {
		turn = d.mayBegin()
	}
	// The checks passed when this wait began, and run again when it ends. A pod that comes and goes in between does not matter.
	if last := api.Summary(d.Migration.Status.Conditions); turn.Reason == api.ReasonInspecting || !turn.IsZero() && turn.Reason == last.Reason {
		return turn, refusal
	}
	problems := d.problems()
	if refusal = join(problems, true); !refusal.IsZero() {
		return wait, refusal
	}
	if wait = cmp.Or(d.unhealthy(), join(problems, false)); !wait.IsZero() {
		d.next.Every = whileWaiting
		return wait, refusal
	}
	return turn, refusal
}

func (d *decider) checkTask() nodepool.Task {
	task := d.task(nodepool.DepthAll)
	task.Quota = d.describesNewPool()
	return task
}

// describesNewPool reports whether the new pool is yet to be added, and the migration says what it will be.
func (d *decider) describesNewPool() bool {
	return d.Topology.Pool(d.spec.To.Name) == nil && (!d.Migration.IsManual() || len(d.spec.To.Variables) > 0)
}

// otherMigration waits for one that has the cluster, or that has yet to make the pool that this one replaces.
func (d *decider) otherMigration() api.Cause {
	for i := range d.Migrations {
		other := &d.Migrations[i]
		makesOldPool := other.Spec.To.Name == d.spec.PoolName && d.Topology.Pool(d.spec.PoolName) == nil && other.State() != api.StateCompleted
		if other.Name != d.Migration.Name && (other.Unfinished() || makesOldPool) {
			return api.Causef(api.ReasonBusy, "Waiting for migration %q to complete or be deleted", other.Name)
		}
	}
	return api.Cause{}
}

// unfinishedUpgrade also waits for a permit that has not started, and may.
func (d *decider) unfinishedUpgrade() api.Cause {
	for _, permit := range fleet.PermitsOf(&d.Cluster.Identity, d.Permits) {
		if permit.HoldsSlot(d.now) {
			if !permit.Unfinished() {
				d.next.WakeAt = permit.Status.CompletionTime.Add(api.ExpiryGrace)
			}
			return api.Causef(api.ReasonBusy, "Waiting for the upgrade that ClusterUpdate %q permits", permit.Name)
		}
	}
	return d.upgradeUnderWay()
}

func (d *decider) upgradeUnderWay() api.Cause {
	if permit := fleet.PermitsOf(&d.Cluster.Identity, d.Permits).Unfinished(); permit != nil && permit.Status.Phase == api.PermitUpdating {
		return api.Causef(api.ReasonBusy, "Waiting for the upgrade that ClusterUpdate %q permits", permit.Name)
	}
	// The topology is live. The rest may lag, and then errs towards waiting.
	switch leftBehind := d.oldPoolIsLeftBehind(); {
	case d.Topology.Version != d.Cluster.Desired || !leftBehind && (d.Topology.UpgradeOpen || d.Cluster.MidUpgrade()):
		return api.Causef(api.ReasonBumpPending, "Waiting for the cluster's upgrade to %s. See: kubectl sluice why %s", d.Topology.Version, d.Cluster.Key)
	case leftBehind && d.Cluster.Class.UsesPlanHandler && fleet.NewPlacer(d.Strategies).Place(&d.Cluster.Identity).Enforced:
		return api.Causef(api.ReasonPoolBehind, "%s is too far behind for a safe upgrade plan, and Cluster API adds no pool without one. "+
			"First annotate each such pool in the topology with topology.cluster.x-k8s.io/defer-upgrade, and then set the strategy's enforcement to Observe until the migration has completed",
			fleet.PoolName(d.spec.PoolName))
	}
	return api.Cause{}
}

// oldPoolIsLeftBehind reports whether all that is left of an upgrade are pools that could not catch up without a skip, the old one among them.
// Such an upgrade ends only when they are replaced.
func (d *decider) oldPoolIsLeftBehind() bool {
	desired := d.Cluster.Desired
	tooOld := func(pool *fleet.Pool) bool { return !pool.Requested.IsZero() && pool.Requested.Minor+1 < desired.Minor }
	old := d.pool(d.spec.PoolName)
	return old != nil && tooOld(old) && d.Cluster.ControlPlane.Confirms(desired) &&
		!slices.ContainsFunc(d.Cluster.Pools, func(pool fleet.Pool) bool { return pool.Requested != desired && !tooOld(&pool) })
}

// hold says what would keep the new pool from being made, or the old one from being deleted.
func (d *decider) hold() api.Cause {
	return d.Cluster.Hold(nil, fleet.ObjectPaused, fleet.ReconcileSkipped)
}

// unsettled waits until CAPI, CAPZ and ASO have caught up with the topology.
func (d *decider) unsettled() api.Cause {
	switch old := d.pool(d.spec.PoolName); {
	case d.Cluster.Incomplete != "":
		return api.Causef(api.ReasonBusy, "%s", d.Cluster.Incomplete)
	case slices.Contains(d.Topology.Leaving, d.spec.To.Name):
		return api.Causef(api.ReasonBusy, "Waiting for an earlier pool %q to be deleted", d.spec.To.Name)
	case d.Topology.Pool(d.spec.PoolName) != nil && (old == nil || old.VMSize == ""):
		return api.Causef(api.ReasonBusy, "Waiting for Cluster API to create pool %q", d.spec.PoolName)
	}
	return api.Cause{}
}

// unhealthy asks nothing of the old pool: being broken is one reason to replace it.
func (d *decider) unhealthy() api.Cause {
	switch azure := d.Observation.Azure; {
	case d.Observation.AzureError != "":
		return api.Causef(api.ReasonCouldNotCheck, "Azure could not be read: %s. Sluice keeps trying", d.Observation.AzureError)
	case azure == nil:
		return api.Cause{}
	case azure.State != fleet.Succeeded:
		return api.Causef(api.ReasonBusy, "The control plane is %q in Azure. The migration waits until it is %q", azure.State, fleet.Succeeded)
	}
	if old := d.inAzure(d.oldName()); old != nil && old.State.Running() {
		return api.Causef(api.ReasonBusy, "%s is %q in Azure. The migration waits for that to end", fleet.PoolName(old.Name), old.State)
	}
	return api.Cause{}
}

// inAzure returns Azure's fresh word on a pool, or nil if there is none.
func (d *decider) inAzure(name string) *fleet.AzurePool {
	if d.Observation.Azure == nil {
		return nil
	}
	return d.Observation.Azure.Pool(name)
}

// awaitedPool does not occupy the cluster: a pull request can take days, and upgrades go on meanwhile.
func (d *decider) awaitedPool() api.Cause {
	if !d.Migration.IsManual() || d.Topology.Pool(d.spec.To.Name) != nil {
		return api.Cause{}
	}
	d.next.Every = whileResting
	return api.Causef(api.ReasonWaitingForNewPool, "Waiting for pool %q. Add it to the machine pools in the topology of Cluster %q", d.spec.To.Name, d.spec.ClusterName)
}

func (d *decider) addition() *nodepool.Addition {
	addition := &nodepool.Addition{From: d.spec.PoolName, To: d.spec.To}
	if !d.newPoolAutoscales() {
		addition.Replicas = new(d.newCount())
	}
	return addition
}

// join makes one cause of the problems that last, or of those that do not.
func join(problems []Problem, lasting bool) api.Cause {
	var reason api.Reason
	var messages []string
	for _, problem := range problems {
		if problem.Lasting == lasting {
			reason, messages = cmp.Or(reason, problem.Reason), append(messages, string(problem.Message))
		}
	}
	return api.Causef(reason, "%s", strings.Join(messages, ". "))
}
