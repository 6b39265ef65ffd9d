package simulation

import (
	"errors"
	"reflect"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/test/memapi"
)

// This file has the ways in which objects are taken away, and come back.

type objectKind string

const (
	strategies    objectKind = "strategies"
	runs          objectKind = "runs"
	permits       objectKind = "permits"
	approvals     objectKind = "approvals"
	members       objectKind = "members"
	migrations    objectKind = "migrations"
	interventions objectKind = "interventions"
	overrides     objectKind = "overrides"
)

func (w *world) objects(kind objectKind) []client.Object {
	switch kind {
	case strategies:
		return allOf[*api.UpdateStrategy](w)
	case runs:
		return allOf[*api.UpdateRun](w)
	case permits:
		return allOf[*api.ClusterUpdate](w)
	case approvals:
		return allOf[*api.UpdateApproval](w)
	case members:
		return allOf[*api.UpdateMember](w)
	case interventions:
		return allOf[*api.Intervention](w)
	case overrides:
		return allOf[*api.ScheduleOverride](w)
	default:
		return allOf[*api.NodePoolMigration](w)
	}
}

func allOf[T client.Object](w *world) (all []client.Object) {
	for _, object := range memapi.All[T](w.api) {
		all = append(all, object)
	}
	return all
}

type deleteRun struct{ run string }

func (a deleteRun) on(w *world) error {
	run, err := w.run(a.run)
	if err != nil {
		return err
	}
	return w.person().Delete(w.ctx, run)
}

// reapply deletes a run, and applies its manifest again.
type reapply struct{ run string }

func (a reapply) on(w *world) error {
	run, err := w.run(a.run)
	if err != nil {
		return err
	}
	manifest := &api.UpdateRun{ObjectMeta: metav1.ObjectMeta{Name: run.Name}, Spec: api.UpdateRunSpec{StrategyName: run.Spec.StrategyName, Upgrade: run.Spec.Upgrade, Priority: run.Spec.Priority}}
	return errors.Join(w.person().Delete(w.ctx, run), w.person().Create(w.ctx, manifest))
}

// remove deletes one object of a kind, or all, as far as admission allows.
type remove struct {
	kind objectKind
	all  bool
}

func (a remove) on(w *world) error {
	objects := w.objects(a.kind)
	if !a.all {
		one, err := pick(w, string(a.kind), objects)
		if err != nil {
			return err
		}
		objects = []client.Object{one}
	}
	var errs []error
	for _, object := range objects {
		errs = append(errs, w.person().Delete(w.ctx, object))
	}
	return errors.Join(errs...)
}

type deleteLatestPermit struct{ cluster string }

func (a deleteLatestPermit) on(w *world) error {
	c, err := w.cluster(a.cluster)
	if err != nil {
		return err
	}
	permit := w.latestPermit(c)
	if permit == nil {
		return errors.New("it has no permit")
	}
	return w.person().Delete(w.ctx, permit)
}

// removeRejections deletes every rejection, and keeps the approvals.
type removeRejections struct{}

func (removeRejections) on(w *world) error {
	var errs []error
	for _, decision := range memapi.All[*api.UpdateApproval](w.api) {
		if decision.Spec.Decision == api.Reject {
			errs = append(errs, w.person().Delete(w.ctx, decision))
		}
	}
	return errors.Join(errs...)
}

// wipeStatus empties the status of every object of a kind.
type wipeStatus struct{ kind objectKind }

func (a wipeStatus) on(w *world) error {
	var errs []error
	for _, stored := range w.objects(a.kind) {
		object := stored.DeepCopyObject().(client.Object)
		statusOf(object).SetZero()
		errs = append(errs, w.person().Status().Update(w.ctx, object))
	}
	return errors.Join(errs...)
}

// statusOf is not valid for an approval, which has none.
func statusOf(object client.Object) reflect.Value {
	return reflect.ValueOf(object).Elem().FieldByName("Status")
}

// restore takes every object of some kinds away, and makes them again with new UIDs, kind by kind.
//
// Admission keeps strategies, permits and interventions from being deleted while they matter, so those are lost with their management cluster.
// As in clusterctl move, the Clusters are then paused until all is back, and Sluice starts afresh before the first object.
type restore struct {
	order      []objectKind
	withStatus bool
	// gap is the time before each kind.
	gap time.Duration
}

func (a restore) on(w *world) error {
	var backup [][]client.Object
	for _, kind := range a.order {
		backup = append(backup, w.objects(kind))
	}
	var errs []error
	if slices.Contains(a.order, strategies) || slices.Contains(a.order, permits) || slices.Contains(a.order, interventions) {
		defer w.loseManagementCluster(a.order, &backup)()
	} else {
		for _, object := range slices.Concat(backup...) {
			errs = append(errs, w.person().Delete(w.ctx, object))
		}
	}
	for _, objects := range backup {
		w.wait(a.gap)
		for _, object := range objects {
			w.waitUntil(time.Hour, func() bool { return w.sluice != nil })
			errs = append(errs, w.recreate(object, a.withStatus))
		}
	}
	return errors.Join(errs...)
}

// loseManagementCluster takes the backup anew once the Clusters are paused. It returns what ends the move.
func (w *world) loseManagementCluster(kinds []objectKind, backup *[][]client.Object) (end func()) {
	moved := slices.DeleteFunc(w.allClusters(), (*cluster).isPaused)
	setPaused := func(paused bool) {
		w.moving = paused
		for _, c := range moved {
			put(w, c.key(), func(o *clusterv1.Cluster) { o.Spec.Paused = &paused })
			c.topology.wake(0)
		}
	}
	setPaused(true)
	w.wait(5 * time.Second)
	w.disturb(+1)
	w.stopSluice()
	for i, kind := range kinds {
		(*backup)[i] = w.objects(kind)
		for _, object := range (*backup)[i] {
			w.api.Remove(object)
		}
	}
	w.wait(time.Second)
	if w.sluice == nil {
		w.startSluice()
	}
	return func() {
		w.wait(5 * time.Second)
		setPaused(false)
		w.disturb(-1)
	}
}

func (w *world) recreate(stored client.Object, withStatus bool) error {
	object := stored.DeepCopyObject().(client.Object)
	object.SetResourceVersion("")
	writer := w.person()
	if decision, isDecision := object.(*api.UpdateApproval); isDecision {
		writer = w.api.Client(decision.Spec.Approver.Username) // nobody decides in the name of another
	}
	if err := writer.Create(w.ctx, object); err != nil || !withStatus || !statusOf(object).IsValid() {
		return err
	}
	statusOf(object).Set(statusOf(stored.DeepCopyObject().(client.Object)))
	return writer.Status().Update(w.ctx, object)
}
