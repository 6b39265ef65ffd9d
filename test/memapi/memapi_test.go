package memapi_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/capz-sluice/sluice/config/crd"
	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/test/memapi"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// withRun has a server with one stored run.
func withRun(t *testing.T, test func(*testing.T, *memapi.Loop, *memapi.Server, *api.UpdateRun)) {
	ctrl.SetLogger(logr.Discard())
	scheme := runtime.NewScheme()
	schemas, err := memapi.LoadSchemas(crd.Bases)
	must(t, errors.Join(err, api.AddToScheme(scheme)))
	synctest.Test(t, func(t *testing.T) {
		loop := memapi.NewLoop(1)
		server := memapi.NewServer(loop, scheme)
		server.Schemas, server.Strict = schemas, true
		run := newRun("up")
		run.Status.Phase = api.RunCompleted
		must(t, server.Client("ada").Create(t.Context(), run))
		test(t, loop, server, run)
	})
}

func newRun(name string) *api.UpdateRun {
	return &api.UpdateRun{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: api.UpdateRunSpec{StrategyName: "fleet", Upgrade: api.Upgrade{KubernetesVersion: "1.35"}}}
}

func TestSpecAndStatusAreWrittenApart(t *testing.T) {
	withRun(t, func(t *testing.T, _ *memapi.Loop, server *memapi.Server, run *api.UpdateRun) {
		c, stale := server.Client("ada"), run.DeepCopy()
		if run.Spec.Attempt != 1 || run.Status.Phase != "" || run.Generation != 1 {
			t.Errorf("a creation gives %+v", run)
		}
		run.Spec.Suspend, run.Status.Phase, run.Status.StartTime = true, api.RunRunning, &metav1.Time{Time: time.Now().Add(time.Millisecond)}
		must(t, c.Status().Update(t.Context(), run))
		if run.Spec.Suspend || run.Generation != 1 || !run.Status.StartTime.Time.Equal(time.Now()) {
			t.Errorf("an update of the status gives %+v", run)
		}
		run.Spec.Suspend, run.Status.Phase = true, api.RunHalted
		must(t, c.Update(t.Context(), run))
		if run.Status.Phase != api.RunRunning || run.Generation != 2 {
			t.Errorf("an update gives %+v", run)
		}
		if err := c.Update(t.Context(), stale); !apierrors.IsConflict(err) {
			t.Errorf("a stale update gives %v", err)
		}
		run.Spec.Priority++
		if err := c.Update(t.Context(), run); !apierrors.IsInvalid(err) {
			t.Errorf("an update of an immutable field gives %v", err)
		}
	})
}

func TestFinalizersDelayADeletionAndOwnersTakeTheirObjectsAlong(t *testing.T) {
	withRun(t, func(t *testing.T, loop *memapi.Loop, server *memapi.Server, run *api.UpdateRun) {
		c, owned := server.Client("ada"), newRun("owned")
		run.Finalizers, owned.OwnerReferences = []string{"example.com/hold"}, []metav1.OwnerReference{{UID: run.UID}}
		must(t, errors.Join(c.Create(t.Context(), owned), c.Update(t.Context(), run), c.Delete(t.Context(), run)))
		loop.Run(time.Minute)
		if left := memapi.All[*api.UpdateRun](server); len(left) != 2 || left[1].DeletionTimestamp == nil {
			t.Fatalf("with a finalizer, there are %v", left)
		}
		must(t, c.Patch(t.Context(), run, client.RawPatch("application/merge-patch+json", []byte(`{"metadata":{"finalizers":null}}`))))
		loop.Run(time.Minute)
		if left := memapi.All[*api.UpdateRun](server); len(left) != 0 {
			t.Errorf("without it, there are %v", left)
		}
	})
}

func TestAWebhookThatIsDownRefusesOnlyWhatItIsRegisteredFor(t *testing.T) {
	withRun(t, func(t *testing.T, _ *memapi.Loop, server *memapi.Server, run *api.UpdateRun) {
		var err error
		server.Webhooks, err = memapi.LoadWebhooks("../../config/webhook/manifests.yaml", "../../config/webhook/match_conditions.yaml")
		must(t, err)
		if err := server.Client("ada").Create(t.Context(), newRun("other")); !apierrors.IsInternalError(err) {
			t.Errorf("a creation gives %v", err)
		}
		must(t, server.Client("ada").Status().Update(t.Context(), run))
	})
}

func TestAControllerSeesItsKindThroughACacheThatLags(t *testing.T) {
	withRun(t, func(t *testing.T, loop *memapi.Loop, server *memapi.Server, run *api.UpdateRun) {
		mgr := memapi.NewManager(t.Context(), memapi.ManagerOptions{Client: server.Client("manager"), Lag: func(string) time.Duration { return time.Minute }})
		began := time.Now()
		var suspendedAt []time.Duration
		must(t, ctrl.NewControllerManagedBy(mgr).For(&api.UpdateRun{}).Complete(reconcile.Func(func(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
			var cached api.UpdateRun
			err := mgr.GetClient().Get(ctx, request.NamespacedName, &cached)
			if cached.Spec.Suspend {
				suspendedAt = append(suspendedAt, time.Since(began).Truncate(time.Second))
			}
			return ctrl.Result{RequeueAfter: 25 * time.Second}, err
		})))
		mgr.Run()
		run.Spec.Suspend = true
		must(t, server.Client("ada").Update(t.Context(), run))
		loop.Run(100 * time.Second)
		mgr.Stop()
		loop.Run(time.Hour)
		// The event takes the place of the requeue that was due at 75 seconds.
		if want := []time.Duration{60 * time.Second, 85 * time.Second}; !slices.Equal(suspendedAt, want) {
			t.Errorf("it saw the change at %v, want %v", suspendedAt, want)
		}
	})
}

func TestAnUnstructuredReadShowsTheRestOfASpec(t *testing.T) {
	withRun(t, func(t *testing.T, _ *memapi.Loop, server *memapi.Server, run *api.UpdateRun) {
		memapi.SetRest(run, map[string]string{"colour": "blue"})
		server.Put(run)
		read := &unstructured.Unstructured{}
		read.SetGroupVersionKind(api.GroupVersion.WithKind("UpdateRun"))
		must(t, server.Client("ada").Get(t.Context(), client.ObjectKeyFromObject(run), read))
		spec, _, _ := unstructured.NestedMap(read.Object, "spec")
		if spec["colour"] != "blue" || spec["strategyName"] != run.Spec.StrategyName || read.GetGeneration() != 2 {
			t.Errorf("it reads %v", read)
		}
	})
}
