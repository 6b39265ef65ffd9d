package controllers

import (
	"context"
	"maps"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/tools/events"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/client/records"
	"github.com/capz-sluice/sluice/internal/decide/plan"
	"github.com/capz-sluice/sluice/internal/driver/capz"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// +kubebuilder:rbac:groups=sluice.dev,resources=updatestrategies;versioncatalogs;autoupgradeprofiles;nodepoolmigrations,verbs=get;list;watch
// +kubebuilder:rbac:groups=sluice.dev,resources=updatestrategies/status;updateruns/status,verbs=update
// +kubebuilder:rbac:groups=sluice.dev,resources=updateruns,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=sluice.dev,resources=clusterupdates,verbs=get;list;watch;create;delete
// +kubebuilder:rbac:groups=sluice.dev,resources=updateapprovals,verbs=get;list;watch;delete
// +kubebuilder:rbac:groups=events.k8s.io,resources=events,verbs=create;patch

// cacheLagRetry is how soon a plan that cannot see its own last writes looks again.
const cacheLagRetry = 5 * time.Millisecond

// A wake-up that frees no slot waits for gatherPlans times as long as a plan takes, so that a large fleet's many
// small changes share one plan. A small fleet does not notice.
const gatherPlans, longestGather = 20, 500 * time.Millisecond

// everyStrategy stands for the writer of permits: all plans must see them, or the management cluster might not go alone.
const everyStrategy = ""

// StrategyReconciler makes one plan for all of a strategy's runs, and writes it.
type StrategyReconciler struct {
	Client    client.Client
	Live      client.Client
	Records   *records.Reader
	Inventory *capz.Inventory
	Observer  *Observer
	Recorder  events.EventRecorder
	// ExtensionConfig is the name of the one that registers Sluice's hooks.
	ExtensionConfig string
	// Queues may be nil.
	Queues Queues

	roster    roster
	extension atomic.Pointer[capz.Extension]
	// planTime is how long the last plan took.
	planTime atomic.Int64
	// unseen are each strategy's writes that the cache may not show yet.
	unseen   map[string][]write
	refusals map[fleet.Key]plan.Refusal
}

// Reconcile plans for the strategy of that name, which may not exist.
func (r *StrategyReconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	if !r.Inventory.WaitForSync(ctx) || r.extension.Load() == nil {
		return ctrl.Result{}, nil // the first look at the extension wakes every strategy
	}
	// A plan that missed the last permits would hand their slots out again.
	for _, writer := range []string{request.Name, everyStrategy} {
		if seen, err := r.seesOwnWrites(ctx, writer); err != nil {
			return ctrl.Result{}, err
		} else if !seen {
			return ctrl.Result{RequeueAfter: max(cacheLagRetry, time.Since(r.unseen[writer][0].time)/2)}, nil
		}
	}
	snapshot, err := r.snapshot(ctx, request.Name)
	if err != nil {
		return ctrl.Result{}, err
	}
	now := time.Now()
	result := plan.Plan(snapshot, now)
	r.planTime.Store(int64(time.Since(now)))
	if err = r.applyStatus(ctx, &snapshot, &result); err == nil {
		// Only now: dropping a check forgets its measurements, and the status is the only record that it failed.
		r.Observer.want(request.NamespacedName, result.Requests)
		err = r.applyObjects(ctx, &snapshot, &result)
	}
	if apierrors.IsConflict(err) {
		return ctrl.Result{RequeueAfter: cacheLagRetry}, nil
	} else if err != nil {
		return ctrl.Result{}, err
	}
	return wakeAt(result.WakeAt), nil
}

func wakeAt(t time.Time) ctrl.Result {
	if t.IsZero() {
		return ctrl.Result{}
	}
	return ctrl.Result{RequeueAfter: max(time.Until(t), time.Millisecond)}
}

func (r *StrategyReconciler) seesOwnWrites(ctx context.Context, strategy string) (bool, error) {
	for len(r.unseen[strategy]) > 0 {
		first := r.unseen[strategy][0]
		if seen, err := first.seen(ctx, r.Client, r.Live); !seen || err != nil {
			return false, err
		}
		if permit, ok := first.object.(*api.ClusterUpdate); ok {
			r.roster.touch(clusterOf(permit)) // its event may still be on the way
		}
		r.unseen[strategy] = r.unseen[strategy][1:]
	}
	delete(r.unseen, strategy)
	return true, nil
}

func clusterOf(permit *api.ClusterUpdate) fleet.Key {
	return fleet.Key{Namespace: permit.Namespace, Name: permit.Spec.ClusterName}
}

func (r *StrategyReconciler) snapshot(ctx context.Context, name string) (plan.Snapshot, error) {
	maps.DeleteFunc(r.refusals, func(_ fleet.Key, refusal plan.Refusal) bool { return time.Now().After(refusal.Until) })
	snapshot := plan.Snapshot{StrategyName: name, Refusals: r.refusals, Series: r.Observer.series, MaxObservationAge: r.Observer.maxObservationAge()}
	if err := r.readStrategyAndMembers(ctx, &snapshot); err != nil {
		return snapshot, err
	}
	runs, err := r.Records.Runs(ctx, name)
	if err != nil {
		return snapshot, err
	}
	for i := range runs {
		if runs[i].DeletionTimestamp.IsZero() {
			snapshot.Runs = append(snapshot.Runs, &runs[i])
		}
	}
	approvals, profiles := &api.UpdateApprovalList{}, &api.AutoUpgradeProfileList{}
	for _, list := range []client.ObjectList{approvals, profiles} {
		if err := r.Client.List(ctx, list, client.UnsafeDisableDeepCopy); err != nil {
			return snapshot, err
		}
	}
	for i := range approvals.Items {
		snapshot.Approvals = append(snapshot.Approvals, &approvals.Items[i])
	}
	snapshot.HasNodeImageProfile = profiles.HasNodeImageProfile(name)
	snapshot.Extension = func(name string) string {
		namespace := &corev1.Namespace{}
		if err := r.Client.Get(ctx, client.ObjectKey{Name: name}, namespace, client.UnsafeDisableDeepCopy); err != nil {
			return err.Error()
		}
		return r.extension.Load().ProblemIn(name, namespace.Labels)
	}
	snapshot.Catalogs, err = r.Records.Catalogs(ctx)
	return snapshot, err
}

// readStrategyAndMembers makes sure that the members were placed by the very strategy that it returns.
func (r *StrategyReconciler) readStrategyAndMembers(ctx context.Context, snapshot *plan.Snapshot) error {
	for {
		if err := r.roster.refresh(ctx); err != nil {
			return err
		}
		strategy := &api.UpdateStrategy{}
		if err := r.Client.Get(ctx, client.ObjectKey{Name: snapshot.StrategyName}, strategy, client.UnsafeDisableDeepCopy); err != nil {
			return client.IgnoreNotFound(err)
		}
		if placedBy := r.roster.placer.Strategy(strategy.Name); placedBy != nil && placedBy.UID == strategy.UID && placedBy.Generation == strategy.Generation {
			snapshot.Strategy, snapshot.Members, snapshot.Elsewhere = strategy, r.roster.membersOf(strategy.Name), r.roster.inFlightOutside(strategy.Name)
			return nil
		}
	}
}
