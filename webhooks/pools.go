package webhooks

import (
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/driver/capz"
	"github.com/capz-sluice/sluice/internal/model/version"
)

const (
	poolsPath = "/validate-cluster-pools"
	// lookTimeout is half of what the API server gives a webhook.
	lookTimeout = 5 * time.Second
)

// A matchCondition sends only the addition or removal of a pool here. It cannot tell which clusters Sluice is concerned with,
// so this fails open: otherwise no cluster could change its pools while Sluice is down.
// +kubebuilder:webhook:name=pools.sluice.dev,path=/validate-cluster-pools,mutating=false,failurePolicy=ignore,sideEffects=None,groups=cluster.x-k8s.io,resources=clusters,verbs=update,versions=v1beta2,admissionReviewVersions=v1

type poolsValidator struct {
	*Admission
	allowAll[*clusterv1.Cluster]
}

// ValidateUpdate judges the pools that leave the topology, and those that join it.
func (v poolsValidator) ValidateUpdate(ctx context.Context, old, updated *clusterv1.Cluster) (admission.Warnings, error) {
	if !old.DeletionTimestamp.IsZero() || v.Namespace != "" && old.Namespace != v.Namespace {
		return nil, nil
	}
	if err := v.validateRemovals(ctx, old, updated); err != nil {
		return nil, err
	}
	return v.validateAdditions(ctx, old, updated)
}

// validateRemovals keeps the pools of an unfinished migration: the new one throughout, and the old one until it is empty.
func (v poolsValidator) validateRemovals(ctx context.Context, old, updated *clusterv1.Cluster) error {
	migration, err := v.Live.UnfinishedMigration(ctx, client.ObjectKeyFromObject(old))
	if err != nil || migration == nil {
		return err
	}
	removes := func(pool string) bool {
		return slices.Contains(capz.PoolNames(old), pool) && !slices.Contains(capz.PoolNames(updated), pool)
	}
	switch spec := &migration.Spec; {
	case removes(spec.To.Name):
		return forbidPools("NodePoolMigration %q moves pods to pool %q. Delete the migration first, which uncordons the old nodes", migration.Name, spec.To.Name)
	case removes(spec.PoolName) && migration.Status.Phase != api.MigrationDrained:
		return forbidPools("NodePoolMigration %q has not emptied pool %q yet, and deleting a pool is no safe drain. Wait until it is Drained, or delete it", migration.Name, spec.PoolName)
	}
	return nil
}

// validateAdditions keeps the adoption of a pool from skipping a minor.
func (v poolsValidator) validateAdditions(ctx context.Context, old, updated *clusterv1.Cluster) (admission.Warnings, error) {
	added := slices.DeleteFunc(capz.PoolNames(updated), func(pool string) bool { return slices.Contains(capz.PoolNames(old), pool) })
	if len(added) == 0 || caller(ctx).Username == v.Self {
		return nil, nil
	}
	identity, err := capz.Identify(ctx, v.Live, old)
	if err != nil {
		return nil, err
	}
	if placer, err := v.Live.Placer(ctx); err != nil || !placer.Place(&identity).Enforced {
		return nil, err
	}
	cluster, err := capz.Read(ctx, v.Live, identity.Key)
	if err != nil || cluster == nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, lookTimeout)
	defer cancel()
	health := v.Inspector.Health(ctx, cluster)
	var all admission.Warnings
	for _, pool := range added {
		warnings, err := health.CheckNewPool(cluster, pool, version.Of(updated.Spec.Topology.Version))
		if err != nil {
			return nil, forbidPools("%v", err)
		}
		all = append(all, warnings...)
	}
	return all, nil
}

func forbidPools(format string, args ...any) error {
	return field.Forbidden(field.NewPath("spec", "topology", "workers", "machinePools"), fmt.Sprintf(format, args...))
}
