package controllers

import (
	"context"
	"maps"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/source"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/client/records"
	"github.com/capz-sluice/sluice/internal/decide/plan"
	"github.com/capz-sluice/sluice/internal/driver/capz"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// +kubebuilder:rbac:groups=sluice.dev,resources=updatemembers,verbs=get;list;watch;create;update;delete
// +kubebuilder:rbac:groups=sluice.dev,resources=updatemembers/status,verbs=update

// memberWorkers is small, so that a halt that changes thousands of UpdateMembers does not crowd out the writes that decide.
const memberWorkers = 2

// memberReconciler stores what the latest plans say of each cluster as its UpdateMember. No decision reads one back.
type memberReconciler struct {
	client    client.Client
	records   *records.Reader
	inventory *capz.Inventory

	mu sync.Mutex
	// planned is by strategy. A cluster that several select is under the first.
	planned map[string]map[fleet.Key]*plan.MemberReport
	// queue is nil until the controller has started.
	queue requestQueue
}

func (r *memberReconciler) setupWithManager(mgr ctrl.Manager) error {
	r.planned = map[string]map[fleet.Key]*plan.MemberReport{}
	return ctrl.NewControllerManagedBy(mgr).
		WithOptions(controller.Options{MaxConcurrentReconciles: memberWorkers, RateLimiter: backOffBriefly()}).
		For(&api.UpdateMember{}).
		WatchesRawSource(source.Func(r.watchPlans)).
		Complete(r)
}

func (r *memberReconciler) watchPlans(_ context.Context, queue requestQueue) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.queue = queue
	for _, members := range r.planned {
		for key := range members {
			r.wake(key)
		}
	}
	return nil
}

func (r *memberReconciler) wake(key fleet.Key) {
	if r.queue != nil {
		r.queue.Add(ctrl.Request{NamespacedName: key})
	}
}

// publish replaces what a strategy says of its members, and has those that differ stored.
func (r *memberReconciler) publish(strategy string, reports []plan.MemberReport) {
	r.mu.Lock()
	defer r.mu.Unlock()
	before, after, stayed := r.planned[strategy], make(map[fleet.Key]*plan.MemberReport, len(reports)), 0
	for i := range reports {
		report, key := &reports[i], reports[i].Member.Key
		if report.Member.Placement.Strategies[0] != strategy {
			continue
		}
		last := before[key]
		if last != nil {
			stayed++
		}
		if last == nil || !last.Same(report) {
			r.wake(key)
		}
		after[key] = report
	}
	if stayed < len(before) {
		for key := range before {
			if after[key] == nil {
				r.wake(key)
			}
		}
	}
	r.planned[strategy] = after
	maps.DeleteFunc(r.planned, func(_ string, members map[fleet.Key]*plan.MemberReport) bool { return len(members) == 0 })
}

func (r *memberReconciler) plannedBy(strategy string, key fleet.Key) *plan.MemberReport {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.planned[strategy][key]
}

// Reconcile brings one UpdateMember to what was planned, and deletes one whose cluster no strategy selects.
func (r *memberReconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	if !r.inventory.WaitForSync(ctx) {
		return ctrl.Result{}, nil
	}
	stored := &api.UpdateMember{}
	if err := r.client.Get(ctx, request.NamespacedName, stored); client.IgnoreNotFound(err) != nil {
		return ctrl.Result{}, err
	}
	placer, err := r.records.Placer(ctx)
	if err != nil {
		return ctrl.Result{}, err
	}
	var strategies []string
	cluster := r.inventory.Get(request.NamespacedName)
	if cluster != nil && !cluster.Deleting {
		strategies = placer.Place(&cluster.Identity).Strategies
	}
	switch {
	case len(strategies) > 0:
		// With no plan for it yet, what is stored is the best that there is.
		if planned := r.plannedBy(strategies[0], cluster.Key); planned != nil && planned.Member.UID == cluster.UID {
			err = r.store(ctx, stored, cluster, new(planned.Status()))
		}
	case stored.UID != "":
		err = client.IgnoreNotFound(r.client.Delete(ctx, stored, client.Preconditions{UID: &stored.UID}))
	}
	if isStale := apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err); isStale {
		err = nil // the newer object is the next event
	}
	return ctrl.Result{}, err
}

func (r *memberReconciler) store(ctx context.Context, member *api.UpdateMember, cluster *fleet.Cluster, status *api.UpdateMemberStatus) error {
	before := member.ObjectMeta.DeepCopy()
	member.Namespace, member.Name = cluster.Key.Namespace, cluster.Key.Name
	member.OwnerReferences = []metav1.OwnerReference{capz.OwnerReference(&cluster.Identity)}
	metav1.SetMetaDataLabel(&member.ObjectMeta, api.StrategyLabel, status.Strategies[0])
	var err error
	if member.UID == "" {
		err = r.client.Create(ctx, member)
	} else if !equality.Semantic.DeepEqual(before, &member.ObjectMeta) {
		err = r.client.Update(ctx, member)
	}
	next := plan.NextMemberStatus(&member.Status, status, time.Now())
	if err != nil || equality.Semantic.DeepEqual(&member.Status, &next) {
		return err
	}
	member.Status = next
	return r.client.Status().Update(ctx, member)
}
