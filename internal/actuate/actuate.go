// Package actuate makes every change that Sluice makes in Azure and inside workload clusters.
package actuate

import (
	"context"
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/client/azure"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/nodepool"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// AzureWriter changes a cluster in Azure.
type AzureWriter interface {
	// UpgradeImage asks, once, for the pool to go to its newest image. It returns the name of Azure's operation, if Azure gives one.
	// A refusal is an *azure.Error, whose status says whether asking again can help.
	UpgradeImage(ctx context.Context, cluster *fleet.Cluster, pool string) (operation string, err error)
	// Abort stops the operation on a pool or, with fleet.ControlPlaneID, on the cluster. One that is over already is no error.
	Abort(ctx context.Context, cluster *fleet.Cluster, part string) error
	// RollBack asks, once, for a pool to go to an earlier version and image.
	RollBack(ctx context.Context, cluster *fleet.Cluster, to api.PoolVersion) error
}

// NewAzure returns a writer that shares the reader's credentials and request limits.
func NewAzure(reader *azure.Client) AzureWriter { return azure.NewWriter(reader) }

// WorkloadWriter changes objects inside a workload cluster. Repeating a call does no harm.
type WorkloadWriter interface {
	// HoldReboots takes the lock of every kured in the cluster until the given time. If nodes are rebooting it takes nothing, and names them.
	HoldReboots(ctx context.Context, cluster *fleet.Cluster, holder string, until time.Time) (held bool, rebooting []string, err error)
	// ReleaseReboots drops each of kured's locks that the holder still has.
	ReleaseReboots(ctx context.Context, cluster *fleet.Cluster, holder string) error
	// UnregisterDeallocated deletes the Nodes of a pool's deallocated machines that are not at the version.
	UnregisterDeallocated(ctx context.Context, cluster *fleet.Cluster, pool string, at version.Version) error
	// Cordon cordons the pool's schedulable nodes, and marks them with the migration's name.
	Cordon(ctx context.Context, cluster *fleet.Cluster, pool, migration string) error
	// Uncordon undoes Cordon for every node that has the migration's mark.
	Uncordon(ctx context.Context, cluster *fleet.Cluster, migration string) error
	// Evict asks once for each pod's eviction, and waits for none to go. The answers so far are returned with an error too.
	Evict(ctx context.Context, cluster *fleet.Cluster, pods []nodepool.Pod) (nodepool.Evictions, error)
}
