package controllers

import (
	"context"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/actuate"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/nodepool"
	"github.com/capz-sluice/sluice/internal/model/version"
	"github.com/capz-sluice/sluice/internal/observe/inspect"
)

// Inspector observes a cluster. It reports what it could not read instead of failing.
type Inspector interface {
	Health(context.Context, *fleet.Cluster) *fleet.Health
	Preflight(context.Context, *fleet.Cluster) *fleet.Preflight
	Images(context.Context, *fleet.Cluster) *fleet.Images
}

// Measurer runs a check once.
type Measurer interface {
	Measure(context.Context, *api.Check, fleet.Subject) fleet.Measurement
}

// Surveyor observes a cluster for a migration.
type Surveyor interface {
	// Survey reads what the task asks for, and changes nothing. The last observation may be nil.
	// The caller sets the result's Time, Work and Drain.
	Survey(ctx context.Context, cluster *fleet.Cluster, task nodepool.Task, last *nodepool.Observation) *nodepool.Observation
}

// AzureReader answers the questions that only Azure can.
type AzureReader interface {
	// Versions returns what the cluster's region offers.
	Versions(ctx context.Context, cluster *fleet.Cluster) ([]api.OfferedVersion, error)
	// State returns the cluster and its pools as Azure has them.
	State(ctx context.Context, cluster *fleet.Cluster) (*fleet.AzureState, error)
	// PoolHistory returns where AKS would let a pool go back to.
	PoolHistory(ctx context.Context, cluster *fleet.Cluster, pool string) (fleet.PoolHistory, error)
	// LatestImage returns the image that the pool would get at this moment.
	LatestImage(ctx context.Context, cluster *fleet.Cluster, pool string) (version.Image, error)
	// OperationError returns what an operation failed with, or nil if it has not failed.
	OperationError(ctx context.Context, cluster *fleet.Cluster, operation string) (*fleet.AzureError, error)
}

// RebaseReader observes moves to another ClusterClass.
type RebaseReader interface {
	Try(ctx context.Context, cluster *fleet.Cluster, class fleet.Key) fleet.RebaseTrial
	Progress(context.Context, *fleet.Cluster) *fleet.RebaseProgress
}

// Readers are all that the controllers read from Azure, workload clusters and checks.
type Readers struct {
	Clusters   Inspector
	Checks     Measurer
	Jobs       JobReader
	Migrations Surveyor
	// Azure is nil where Sluice has no access to it.
	Azure AzureReader
	// Rebases read the management cluster, if they are not set.
	Rebases RebaseReader
}

// Writers are all that the controllers change in Azure and in workload clusters.
type Writers struct {
	// Azure is nil where Sluice has no access to it.
	Azure     actuate.AzureWriter
	Workloads actuate.WorkloadWriter
	Jobs      actuate.JobWriter
}

// withDefaults fills the readers that are not set from the inspector, which may be nil.
func (r Readers) withDefaults(inspector *inspect.Inspector) Readers {
	if inspector == nil {
		return r
	}
	if r.Clusters == nil {
		r.Clusters = inspector
	}
	if r.Migrations == nil {
		r.Migrations = inspector
	}
	if r.Azure == nil && inspector.Azure != nil {
		r.Azure = inspector.Azure
	}
	return r
}

// withDefaults makes the writers that are not set, with the credentials and request limits of the inspector, which may be nil.
func (w Writers) withDefaults(inspector *inspect.Inspector) Writers {
	if inspector == nil {
		return w
	}
	if w.Workloads == nil {
		w.Workloads = actuate.NewWorkloads(inspector.Workloads)
	}
	if w.Jobs == nil {
		w.Jobs = actuate.NewWorkloads(inspector.Workloads)
	}
	if w.Azure == nil && inspector.Azure != nil {
		w.Azure = actuate.NewAzure(inspector.Azure)
	}
	return w
}
