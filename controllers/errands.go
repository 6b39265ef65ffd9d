package controllers

import (
	"context"
	"errors"
	"maps"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/client/azure"
	"github.com/capz-sluice/sluice/internal/client/workload"
	"github.com/capz-sluice/sluice/internal/decide/step"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/observe/inspect"
)

// errandTimeout leaves time to queue for the subscription's request limit.
const errandTimeout = 2 * time.Minute

// errands makes the permits' calls to Azure and to their clusters, so that no reconcile waits for one.
// A permit has at most one of a kind under way, so the concurrency limits bound them.
type errands struct {
	inspector *inspect.Inspector
	// wake is told of each permit whose errand has ended.
	wake func(permit client.ObjectKey)

	mu      sync.Mutex
	permits map[client.ObjectKey]permitErrands
}

type permitErrands struct {
	uid      types.UID
	outcomes map[step.OutcomeKey]step.Outcome
}

func newErrands(inspector *inspect.Inspector, wake func(permit client.ObjectKey)) *errands {
	return &errands{inspector: inspector, wake: wake, permits: map[client.ObjectKey]permitErrands{}}
}

// outcomes returns how a permit's errands went. It is never nil.
func (e *errands) outcomes(permit *api.ClusterUpdate) map[step.OutcomeKey]step.Outcome {
	e.mu.Lock()
	defer e.mu.Unlock()
	if known, found := e.permits[client.ObjectKeyFromObject(permit)]; found && known.uid == permit.UID {
		return maps.Clone(known.outcomes)
	}
	return map[step.OutcomeKey]step.Outcome{}
}

func (e *errands) forget(permit client.ObjectKey) {
	e.mu.Lock()
	defer e.mu.Unlock()
	delete(e.permits, permit)
}

// start runs errands until they end or the context does, which must outlive the reconcile.
func (e *errands) start(ctx context.Context, permit *api.ClusterUpdate, cluster *fleet.Cluster, wanted []step.Write) {
	key, name := client.ObjectKeyFromObject(permit), permit.Name
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, errand := range wanted {
		if known, found := e.permits[key]; !found || known.uid != permit.UID {
			e.permits[key] = permitErrands{permit.UID, map[step.OutcomeKey]step.Outcome{}}
		}
		outcomes := e.permits[key].outcomes
		last := outcomes[errand.Key()]
		if last.Running {
			continue
		}
		last.Running = true
		outcomes[errand.Key()] = last
		go func() {
			ctx, cancel := context.WithTimeout(ctx, errandTimeout)
			defer cancel()
			outcome, err := e.do(ctx, name, cluster, errand)
			if err != nil {
				outcome = step.Outcome{Error: azureError(err)}
			}
			outcome.Time = time.Now()
			e.mu.Lock()
			outcomes[errand.Key()] = outcome
			e.mu.Unlock()
			e.wake(key)
		}()
	}
}

func (e *errands) do(ctx context.Context, permit string, cluster *fleet.Cluster, errand step.Write) (step.Outcome, error) {
	switch {
	case errand.Task == step.HoldReboots || errand.Task == step.ReleaseReboots:
		return workload.Use(ctx, e.inspector.Workloads, cluster, func(ctx context.Context, inside kubernetes.Interface) (outcome step.Outcome, err error) {
			if errand.Task == step.ReleaseReboots {
				return outcome, workload.ReleaseReboots(ctx, inside, permit)
			}
			outcome.Held, outcome.Rebooting, err = workload.HoldReboots(ctx, inside, permit, errand.Until)
			return outcome, err
		})
	case errand.Task == step.UnregisterDeallocated:
		return workload.Use(ctx, e.inspector.Workloads, cluster, func(ctx context.Context, inside kubernetes.Interface) (step.Outcome, error) {
			return step.Outcome{}, workload.UnregisterDeallocated(ctx, inside, errand.Pool, errand.Version)
		})
	case e.inspector.Azure == nil:
		return step.Outcome{}, errors.New(inspect.NoAzureAccess)
	case errand.Task == step.ExplainFailure:
		failure, err := e.inspector.Azure.OperationError(ctx, cluster, errand.Operation)
		if err != nil {
			log.FromContext(ctx).Error(err, "Could not read why a node image upgrade failed", "pool", errand.Pool)
		}
		return step.Outcome{Error: failure}, nil
	}
	if errand.Pin != "" {
		// Azure hands out its newest image only, and a pool's turn can come an hour after the last look.
		if offered, err := e.inspector.Azure.LatestImage(ctx, cluster, errand.Pool); err != nil || offered != errand.Pin {
			return step.Outcome{Offered: offered}, err
		}
	}
	operation, err := e.inspector.Azure.UpgradeImage(ctx, cluster, errand.Pool)
	return step.Outcome{Operation: operation}, err
}

func azureError(err error) *fleet.AzureError {
	if refusal, ok := errors.AsType[*azure.Error](err); ok {
		return &fleet.AzureError{Code: refusal.Code, Message: refusal.Message, Lasting: refusal.Lasting()}
	}
	return &fleet.AzureError{Message: err.Error()}
}
