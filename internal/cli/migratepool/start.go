package migratepool

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/cli/command"
	"github.com/capz-sluice/sluice/internal/cli/text"
	"github.com/capz-sluice/sluice/internal/model/nodepool"
)

// start creates the migration, or follows the one that the same command created before.
func (o *options) start(ctx context.Context, wanted *api.NodePoolMigration, topology *nodepool.Topology, existing []api.NodePoolMigration) error {
	if current := o.underWay(existing); current != nil {
		if !sameChange(&current.Spec, &wanted.Spec) {
			return fmt.Errorf("migration %q already moves pool %q to %q, with other settings. Let it complete, or: kubectl delete nodepoolmigration -n %s %[1]s",
				current.Name, o.pool, current.Spec.To.Name, current.Namespace)
		}
		if o.applyFlags(current.Spec.DeepCopy()) && current.Status.Phase != api.MigrationFailed {
			return fmt.Errorf("migration %q is under way. To change its drain or soak: kubectl edit nodepoolmigration -n %s %[1]s", current.Name, current.Namespace)
		}
		return o.follow(ctx, current, "exists already")
	}
	awaited := slices.ContainsFunc(existing, func(m api.NodePoolMigration) bool { return m.Spec.To.Name == o.pool && m.State() != api.StateCompleted })
	if topology.Pool(o.pool) == nil && !awaited {
		return command.NotFound("pool", o.pool, topology.Names())
	}
	if err := o.client.Create(ctx, wanted); err != nil {
		return err
	}
	return o.follow(ctx, wanted, "created")
}

// underWay returns the pool's migration that has not ended, or nil. One that was refused holds nothing, and is passed over.
func (o *options) underWay(migrations []api.NodePoolMigration) *api.NodePoolMigration {
	for i := range migrations {
		m := &migrations[i]
		refused := m.Status.Phase == api.MigrationFailed && !m.Unfinished()
		ended := m.State() == api.StateCompleted || refused
		if m.Spec.PoolName == o.pool && !ended && m.DeletionTimestamp.IsZero() {
			return m
		}
	}
	return nil
}

func sameChange(a, b *api.NodePoolMigrationSpec) bool {
	return a.To.Name == b.To.Name && a.TopologyEdits == b.TopologyEdits &&
		maps.EqualFunc(nodepool.VariablesOf(a.To), nodepool.VariablesOf(b.To), func(x, y json.RawMessage) bool {
			var first, second any
			return json.Unmarshal(x, &first) == nil && json.Unmarshal(y, &second) == nil && reflect.DeepEqual(first, second)
		})
}

func (o *options) retryFailed(ctx context.Context, existing []api.NodePoolMigration) error {
	migration := o.underWay(existing)
	if newest := slices.IndexFunc(existing, func(m api.NodePoolMigration) bool { return m.Spec.PoolName == o.pool }); migration == nil && newest >= 0 {
		migration = &existing[newest]
	}
	switch {
	case migration == nil:
		return fmt.Errorf("pool %q of cluster %s has no migration to retry. To start one, use --to", o.pool, o.cluster)
	case o.to != "" && o.to != migration.Spec.To.Name:
		return fmt.Errorf("migration %q moves the pool to %q, not to %q", migration.Name, migration.Spec.To.Name, o.to)
	case migration.Status.Phase != api.MigrationFailed:
		return fmt.Errorf("migration %q has not failed, so there is nothing to retry. %s", migration.Name, text.Clean(api.Summary(migration.Status.Conditions).Message))
	}
	patch := client.MergeFrom(migration.DeepCopy())
	o.applyFlags(&migration.Spec)
	migration.Spec.Attempt = max(migration.Spec.Attempt, migration.Status.Attempt+1)
	if err := o.client.Patch(ctx, migration, patch); err != nil {
		return err
	}
	return o.follow(ctx, migration, fmt.Sprintf("retried (attempt %d)", migration.Spec.Attempt))
}

// applyFlags sets the fields that can change, where their flags were given, and reports whether any did.
func (o *options) applyFlags(spec *api.NodePoolMigrationSpec) (changed bool) {
	soak, drain := spec.Soak, spec.Drain
	if o.flags.Changed("soak") {
		spec.Soak = duration(o.soak)
	}
	if o.flags.Changed("drain-timeout") {
		spec.Drain.Timeout = duration(o.drainTimeout)
	}
	if o.flags.Changed("delete-emptydir-data") {
		spec.Drain.DeleteEmptyDirData = o.deleteEmptyDirData
	}
	return spec.Soak != soak || spec.Drain != drain
}
