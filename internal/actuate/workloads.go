package actuate

import (
	"context"
	"time"

	"k8s.io/client-go/kubernetes"

	"github.com/capz-sluice/sluice/internal/client/workload"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/nodepool"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// Workloads is the WorkloadWriter that talks to the clusters' API servers.
type Workloads struct {
	writer workload.Writer
}

// NewWorkloads returns a writer that reaches clusters as the connector does.
func NewWorkloads(connector *workload.Connector) *Workloads {
	return &Workloads{writer: workload.NewWriter(connector)}
}

// HoldReboots implements WorkloadWriter.
func (w *Workloads) HoldReboots(ctx context.Context, cluster *fleet.Cluster, holder string, until time.Time) (held bool, rebooting []string, err error) {
	err = w.writer.Write(ctx, cluster, func(inside kubernetes.Interface) (err error) {
		held, rebooting, err = holdReboots(ctx, inside, holder, until)
		return err
	})
	return held, rebooting, err
}

// ReleaseReboots implements WorkloadWriter.
func (w *Workloads) ReleaseReboots(ctx context.Context, cluster *fleet.Cluster, holder string) error {
	return w.writer.Write(ctx, cluster, func(inside kubernetes.Interface) error { return releaseReboots(ctx, inside, holder) })
}

// UnregisterDeallocated implements WorkloadWriter.
func (w *Workloads) UnregisterDeallocated(ctx context.Context, cluster *fleet.Cluster, pool string, at version.Version) error {
	return w.writer.Write(ctx, cluster, func(inside kubernetes.Interface) error { return unregisterDeallocated(ctx, inside, pool, at) })
}

// Cordon implements WorkloadWriter.
func (w *Workloads) Cordon(ctx context.Context, cluster *fleet.Cluster, pool, migration string) error {
	return w.writer.Write(ctx, cluster, func(inside kubernetes.Interface) error { return editNodes(ctx, inside, cordon(pool, migration)) })
}

// Uncordon implements WorkloadWriter.
func (w *Workloads) Uncordon(ctx context.Context, cluster *fleet.Cluster, migration string) error {
	return w.writer.Write(ctx, cluster, func(inside kubernetes.Interface) error { return editNodes(ctx, inside, uncordon(migration)) })
}

// Evict implements WorkloadWriter.
func (w *Workloads) Evict(ctx context.Context, cluster *fleet.Cluster, pods []nodepool.Pod) (answers nodepool.Evictions, err error) {
	err = w.writer.Write(ctx, cluster, func(inside kubernetes.Interface) error {
		for _, pod := range pods {
			if err := evict(ctx, inside, pod, &answers); err != nil {
				return err
			}
		}
		return nil
	})
	return answers, err
}
