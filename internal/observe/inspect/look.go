package inspect

import (
	"context"
	"time"

	"k8s.io/client-go/kubernetes"

	"github.com/capz-sluice/sluice/internal/client/workload"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/nodepool"
)

// windowsLifetime spares the subscription's request limit, which every reading of the windows counts against.
const windowsLifetime = time.Minute

// Look carries out a migration's orders, and reads what they ask for. The last look may be nil.
func (i *Inspector) Look(ctx context.Context, cluster *fleet.Cluster, orders nodepool.Orders, last *nodepool.Look) *nodepool.Look {
	look := &nodepool.Look{Time: time.Now(), Orders: orders}
	// In this order, nodes are never from before the operation that Azure calls finished.
	if i.Azure != nil && orders.Depth >= nodepool.DepthAzure {
		look.Azure, look.AzureError = described(i.lookAtAzure(ctx, cluster, orders.Task, last))
	}
	ctx, cancel := context.WithTimeout(ctx, deepTimeout)
	defer cancel()
	_, look.Error = described(workload.Use(ctx, i.Workloads, cluster, func(ctx context.Context, inside kubernetes.Interface) (struct{}, error) {
		return struct{}{}, workload.Carry(ctx, inside, orders, &look.Survey)
	}))
	return look
}

func (i *Inspector) lookAtAzure(ctx context.Context, cluster *fleet.Cluster, task nodepool.Task, last *nodepool.Look) (found *nodepool.Azure, err error) {
	ctx, cancel := context.WithTimeout(ctx, deepTimeout)
	defer cancel()
	found = &nodepool.Azure{}
	if last != nil && last.Azure != nil {
		found.Windows, found.WindowsTime = last.Azure.Windows, last.Azure.WindowsTime
	}
	if task.Depth == nodepool.DepthAll && time.Since(found.WindowsTime) > windowsLifetime {
		found.WindowsTime = time.Now()
		found.Windows, err = i.Azure.Windows(ctx, cluster)
	}
	if err == nil && task.Quota {
		found.Quota, err = i.Azure.Quota(ctx, cluster)
	}
	if err == nil {
		found.AzureState, err = i.Azure.State(ctx, cluster)
	}
	if err != nil {
		return nil, err
	}
	return found, nil
}
