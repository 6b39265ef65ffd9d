package judge

import (
	"slices"
	"time"

	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
)

// topologyEdited judges an edit of a Cluster's pools that admission has let through.
func (j *Judge) topologyEdited(c *cluster, w Write, old, object *clusterv1.Cluster) {
	before, after := old.Spec.Topology.Workers.MachinePools, object.Spec.Topology.Workers.MachinePools
	added, removed := missingFrom(before, after), missingFrom(after, before)
	if w.User == Sluice {
		c.removedBySluice = append(c.removedBySluice, removed...)
		if len(added) > 0 {
			j.Report(j.judgeMigrationStart(c))
			c.migrating.set(true)
		}
		return
	}
	// The webhook for pools fails open, since pools must not depend on Sluice being up.
	if !c.frozen() || j.down.on() || !j.noticed(c.bump.since) {
		return
	}
	for _, pool := range removed {
		if len(added) > 0 {
			c.replacements[pool] = added[0]
		}
	}
	resized := slices.ContainsFunc(after, func(pool clusterv1.MachinePoolTopology) bool {
		return slices.ContainsFunc(before, func(was clusterv1.MachinePoolTopology) bool {
			return was.Name == pool.Name && !ptr.Equal(was.Replicas, pool.Replicas)
		})
	})
	if resized && len(w.Warnings) == 0 {
		j.Report(breach(Explained, "an edit of the topology that will wait gets a warning", "%s resized a pool of %s", w.User, c.name))
	}
}

// missingFrom names the pools that are not among those of the first list.
func missingFrom(list, pools []clusterv1.MachinePoolTopology) (names []string) {
	for _, pool := range pools {
		if !slices.ContainsFunc(list, func(other clusterv1.MachinePoolTopology) bool { return other.Name == pool.Name }) {
			names = append(names, pool.Name)
		}
	}
	return names
}

func (j *Judge) judgeMigrationStart(c *cluster) *Breach {
	if c.step != nil && c.step.inFlight() {
		return breach(Limits, "no migration starts during a step", "%s gets a new pool", c.name)
	}
	if where := c.now().place; where.strategy != "" && j.noticed(latest(c.in(where).since(), j.strategies[where.strategy].exists.since())) {
		if closed := j.strategies[where.strategy].closed(where.stage, time.Now(), j.noticed); closed != "" {
			return breach(Limits, "no migration starts outside a window or in a freeze", "%s gets a new pool despite %s", c.name, closed)
		}
	}
	return nil
}

func (j *Judge) migrationStored(_ Write, old, object *api.NodePoolMigration) {
	isOver := object == nil || !object.Unfinished()
	if old != nil && old.Unfinished() && isOver {
		j.cluster(old.Spec.ClusterName).migrating.set(false)
	}
}

// PoolDeleted says that Azure deletes a pool on which some pods still run. The others are the pools that it keeps.
func (j *Judge) PoolDeleted(name, pool string, pods int, others []string) {
	c := j.cluster(name)
	if replacement := c.replacements[pool]; replacement != "" && !slices.Contains(others, replacement) && c.frozen() {
		j.Report(breach(FailClosed, "a held cluster loses no pool that was to be replaced", "%s loses %s, and has no %s", name, pool, replacement))
	}
	if slices.Contains(c.removedBySluice, pool) && pods > 0 {
		j.Report(breach(Truth, "a migration removes only an empty pool", "%s/%s has %d pods", name, pool, pods))
	}
}
