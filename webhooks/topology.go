package webhooks

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/step"
	"github.com/capz-sluice/sluice/internal/driver/capz"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

const topologyPath = "/validate-cluster-pools"

// A matchCondition sends here only the addition or removal of a pool, and other edits of the topology that an upgrade may hold up.
// It cannot tell which clusters Sluice is concerned with, so this fails open: otherwise no cluster could be edited while Sluice is down.
// +kubebuilder:webhook:name=pools.sluice.dev,path=/validate-cluster-pools,mutating=false,failurePolicy=ignore,sideEffects=None,groups=cluster.x-k8s.io,resources=clusters,verbs=update,versions=v1beta2,admissionReviewVersions=v1

type topologyValidator struct {
	*Admission
	allowAll[*clusterv1.Cluster]
}

// ValidateUpdate checks the pools that leave the topology and those that join it, and warns of edits that will wait.
func (v topologyValidator) ValidateUpdate(ctx context.Context, old, updated *clusterv1.Cluster) (admission.Warnings, error) {
	if !old.Spec.Topology.IsDefined() || v.ignores(old) || isTrial(ctx) {
		return nil, nil
	}
	edit, added := describeEdit(old, updated), missingFrom(old, updated)
	if len(edit.Removed) > 0 {
		if err := v.validateRemovals(ctx, old, edit.Removed); err != nil {
			return nil, err
		}
	}
	if caller(ctx).Username == v.Self {
		return nil, nil
	}
	cluster, err := v.readIfEnforced(ctx, updated)
	if onlyWarns := len(added)+len(edit.Removed) == 0; err != nil && onlyWarns {
		log.FromContext(ctx).Error(err, "Could not tell whether an edit of the topology will wait")
		return nil, nil
	}
	if err != nil || cluster == nil {
		return nil, err
	}
	bumped := *cluster
	bumped.Desired = version.Of(updated.Spec.Topology.Version)
	warnings, err := step.ValidateTopologyEdit(&bumped, edit)
	if err != nil {
		return nil, forbidPools("%v", err)
	}
	more, err := v.validateAdditions(ctx, cluster, added, bumped.Desired)
	return append(warnings, more...), err
}

// readIfEnforced describes the stored cluster, or returns nil if no strategy holds it with the labels that it is given.
func (v topologyValidator) readIfEnforced(ctx context.Context, updated *clusterv1.Cluster) (*fleet.Cluster, error) {
	identity, err := capz.Identify(ctx, v.Live, updated)
	if err != nil {
		return nil, err
	}
	if placer, err := v.Live.Placer(ctx); err != nil || !placer.Place(&identity).Enforced {
		return nil, err
	}
	return capz.Read(ctx, v.Live, identity.Key)
}

// missingFrom returns the pools of b that a does not have.
func missingFrom(a, b *clusterv1.Cluster) []string {
	return slices.DeleteFunc(capz.PoolNames(b), func(pool string) bool { return slices.Contains(capz.PoolNames(a), pool) })
}

func describeEdit(old, updated *clusterv1.Cluster) step.TopologyEdit {
	before, after, same := &old.Spec.Topology, &updated.Spec.Topology, equality.Semantic.DeepEqual
	edit := step.TopologyEdit{
		Pools: capz.PoolNames(updated), Removed: missingFrom(updated, old),
		ChangesSettings: !same(before.Variables, after.Variables) || !same(before.ControlPlane, after.ControlPlane),
	}
	for _, was := range before.Workers.MachinePools {
		for _, is := range after.Workers.MachinePools {
			if is.Name == was.Name {
				edit.Scales = edit.Scales || !same(was.Replicas, is.Replicas)
				is.Replicas = was.Replicas
				edit.ChangesSettings = edit.ChangesSettings || !same(was, is)
			}
		}
	}
	return edit
}

// validateRemovals keeps the pools of an unfinished migration: the new one throughout, and the old one until it is empty.
func (v topologyValidator) validateRemovals(ctx context.Context, cluster *clusterv1.Cluster, removed []string) error {
	migration, err := v.Live.UnfinishedMigration(ctx, client.ObjectKeyFromObject(cluster))
	if err != nil || migration == nil {
		return err
	}
	switch spec := &migration.Spec; {
	case slices.Contains(removed, spec.To.Name):
		return forbidPools("NodePoolMigration %q moves pods to pool %q. Delete the migration first, which uncordons the old nodes", migration.Name, spec.To.Name)
	case slices.Contains(removed, spec.PoolName) && migration.Status.Phase != api.MigrationDrained:
		return forbidPools("NodePoolMigration %q has not emptied pool %q yet, and deleting a pool is no safe drain. Wait until it is Drained, or delete it", migration.Name, spec.PoolName)
	}
	return nil
}

// validateAdditions keeps the adoption of a pool from skipping a minor.
func (v topologyValidator) validateAdditions(ctx context.Context, cluster *fleet.Cluster, added []string, at version.Version) (admission.Warnings, error) {
	if len(added) == 0 {
		return nil, nil
	}
	health := v.observeHealth(ctx, cluster)
	var all admission.Warnings
	for _, pool := range added {
		warnings, err := health.CheckNewPool(cluster, pool, at)
		if err != nil {
			return nil, forbidPools("%v", err)
		}
		all = append(all, warnings...)
	}
	return all, nil
}

func forbidPools(format string, args ...any) error {
	return forbid(field.NewPath("spec", "topology", "workers", "machinePools"), format, args...)
}
