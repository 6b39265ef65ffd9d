package inspect

import (
	"context"
	"time"

	"github.com/capz-sluice/sluice/internal/client/workload"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/nodepool"
)

// windowsLifetime spares the subscription's request limit, which every reading of the windows counts against.
const windowsLifetime = time.Minute

// Survey reads what a migration's task asks for. The last observation may be nil.
func (i *Inspector) Survey(ctx context.Context, cluster *fleet.Cluster, task nodepool.Task, last *nodepool.Observation) *nodepool.Observation {
	seen := &nodepool.Observation{Time: time.Now(), Work: nodepool.Work{Task: task}}
	// Azure is read first, so that the nodes are never from before an operation that Azure calls finished.
	if i.Azure != nil && task.Depth >= nodepool.DepthAzure {
		seen.Azure, seen.AzureError = described(i.surveyAzure(ctx, cluster, task, last))
	}
	ctx, cancel := context.WithTimeout(ctx, deepTimeout)
	defer cancel()
	seen.Survey, seen.Error = described(workload.Read(ctx, i.Workloads, cluster, func(inside workload.Reader, ctx context.Context) (nodepool.Survey, error) {
		return inside.Survey(ctx, task)
	}))
	return seen
}

func (i *Inspector) surveyAzure(ctx context.Context, cluster *fleet.Cluster, task nodepool.Task, last *nodepool.Observation) (found *nodepool.Azure, err error) {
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
