package controllers

import (
	"context"
	"errors"
	"maps"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/client/azure"
	"github.com/capz-sluice/sluice/internal/decide/step"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/observe/inspect"
)

// writeTimeout leaves time to queue for the subscription's request limit.
const writeTimeout = 2 * time.Minute

// writesInFlight makes the permits' calls to Azure and to their clusters in the background, so that no reconcile waits for one.
// A permit has at most one call of a kind under way, so the concurrency limits bound them.
type writesInFlight struct {
	// azure is nil where Sluice has no access to it.
	azure   AzureReader
	writers Writers
	// wake is told of each permit whose call has ended.
	wake func(permit client.ObjectKey)

	mu      sync.Mutex
	permits map[client.ObjectKey]permitWrites
}

type permitWrites struct {
	uid      types.UID
	outcomes map[step.OutcomeKey]step.Outcome
}

func newWritesInFlight(azure AzureReader, writers Writers, wake func(permit client.ObjectKey)) *writesInFlight {
	return &writesInFlight{azure: azure, writers: writers, wake: wake, permits: map[client.ObjectKey]permitWrites{}}
}

// outcomes returns how a permit's calls went. It is never nil.
func (w *writesInFlight) outcomes(permit *api.ClusterUpdate) map[step.OutcomeKey]step.Outcome {
	w.mu.Lock()
	defer w.mu.Unlock()
	if known, found := w.permits[client.ObjectKeyFromObject(permit)]; found && known.uid == permit.UID {
		return maps.Clone(known.outcomes)
	}
	return map[step.OutcomeKey]step.Outcome{}
}

func (w *writesInFlight) forget(permit client.ObjectKey) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.permits, permit)
}

// start begins the calls that are not under way already. The context must outlive the reconcile.
func (w *writesInFlight) start(ctx context.Context, permit *api.ClusterUpdate, cluster *fleet.Cluster, wanted []step.Write) {
	key := client.ObjectKeyFromObject(permit)
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, write := range wanted {
		if known, found := w.permits[key]; !found || known.uid != permit.UID {
			w.permits[key] = permitWrites{permit.UID, map[step.OutcomeKey]step.Outcome{}}
		}
		outcomes := w.permits[key].outcomes
		last := outcomes[write.Key()]
		if last.Running {
			continue
		}
		last.Running = true
		outcomes[write.Key()] = last
		go func() {
			ctx, cancel := context.WithTimeout(ctx, writeTimeout)
			defer cancel()
			outcome, err := w.do(ctx, key.Name, cluster, write)
			if err != nil {
				outcome = step.Outcome{Error: azureError(err)}
			}
			outcome.Time = time.Now()
			w.mu.Lock()
			outcomes[write.Key()] = outcome
			w.mu.Unlock()
			w.wake(key)
		}()
	}
}

func (w *writesInFlight) do(ctx context.Context, permit string, cluster *fleet.Cluster, write step.Write) (outcome step.Outcome, err error) {
	switch write.Task {
	case step.HoldReboots:
		outcome.Held, outcome.Rebooting, err = w.writers.Workloads.HoldReboots(ctx, cluster, permit, write.Until)
	case step.ReleaseReboots:
		err = w.writers.Workloads.ReleaseReboots(ctx, cluster, permit)
	case step.UnregisterDeallocated:
		err = w.writers.Workloads.UnregisterDeallocated(ctx, cluster, write.Pool, write.Version)
	case step.ExplainFailure:
		return w.explainFailure(ctx, cluster, write)
	case step.UpgradeImage:
		return w.upgradeImage(ctx, cluster, write)
	}
	return outcome, err
}

func (w *writesInFlight) explainFailure(ctx context.Context, cluster *fleet.Cluster, write step.Write) (step.Outcome, error) {
	if w.azure == nil {
		return step.Outcome{}, errors.New(inspect.NoAzureAccess)
	}
	failure, err := w.azure.OperationError(ctx, cluster, write.Operation)
	if err != nil {
		log.FromContext(ctx).Error(err, "Could not read why a node image upgrade failed", "pool", write.Pool)
	}
	return step.Outcome{Error: failure}, nil
}

func (w *writesInFlight) upgradeImage(ctx context.Context, cluster *fleet.Cluster, write step.Write) (step.Outcome, error) {
	if w.azure == nil || w.writers.Azure == nil {
		return step.Outcome{}, errors.New(inspect.NoAzureAccess)
	}
	if write.Pin != "" {
		// Azure hands out its newest image only, and a pool's turn can come an hour after the images were last read.
		if offered, err := w.azure.LatestImage(ctx, cluster, write.Pool); err != nil || offered != write.Pin {
			return step.Outcome{Offered: offered}, err
		}
	}
	operation, err := w.writers.Azure.UpgradeImage(ctx, cluster, write.Pool)
	return step.Outcome{Operation: operation}, err
}

func azureError(err error) *fleet.AzureError {
	if refusal, ok := errors.AsType[*azure.Error](err); ok {
		return &fleet.AzureError{Code: refusal.Code, Message: refusal.Message, Lasting: refusal.Lasting()}
	}
	return &fleet.AzureError{Message: err.Error()}
}
