package cli_test

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
)

func TestCancel(t *testing.T) {
	w := atTheGate(t)
	w.show("cancel " + run)
	w.show("cancel "+run+" --reason", "waiting for the next patch")
	w.reconcile()
	w.show("get " + run)
	w.show("status " + run)
	w.show("retry " + run)
	w.show("run shop --to 1.35 --dry-run")
	w.golden()
}

func TestBlock(t *testing.T) {
	w := atTheGate(t)
	w.show("block 1.34 --strategy shop --reason leaks")
	w.show("block ubuntu --strategy shop --reason leaks")
	w.show("block 1.43.6 --strategy shop --reason leaks")
	w.show("block 1.43.6 --strategy shop --undo")
	w.show("block 1.34.6 --strategy shop --reason leaks")
	w.show("block v1.34.6 --strategy shop --reason again")
	w.reconcile()
	w.show("versions shop")
	w.show("run shop --to v1.34.6 --dry-run")
	w.show("block v1.34.6 --strategy shop --undo")
	w.show("block v1.34.6 --strategy shop --undo")
	w.golden()
}

func TestADeferredClusterShowsInAStageThatHasGoneOn(t *testing.T) {
	w := newWorld(t, `{metadata: {name: shop}, spec: {versionSource: UpdateRun, maxDeferral: 2w, stages: [{name: dev}]}}`,
		aks{name: "dev-1", version: "v1.34.6"}, aks{name: "dev-2", version: "v1.34.6"})
	now := metav1.NewTime(w.clock.Now())
	w.check(w.Create(t.Context(), &api.ScheduleOverride{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "dev-2"},
		Spec:       api.ScheduleOverrideSpec{ClusterName: "dev-2", Since: &now, NotBefore: new(metav1.NewTime(now.Add(72 * time.Hour))), Reason: "launch", RequestedBy: "ann"},
	}))
	w.do("run shop --to 1.35")
	w.after(30*time.Minute, "dev-1")
	w.show("get " + run)
	w.show("plan shop --to 1.35")
	w.golden()
}

func TestMessagesAtNight(t *testing.T) {
	w := newWorld(t, shopStrategy, aks{name: "dev-1", version: "v1.34.6"}, aks{name: "eu-1", version: "v1.34.6"})
	w.show("stop " + run)
	w.show("pause --strategy shop")
	w.show("run shop --to 1.33 --dry-run")
	w.show("run shop --to v1.34.6 --dry-run")
	w.show("abort shop/dev-1")
	w.show("abort shop/dev-2 --reason stuck")
	w.show("rollback shop/dev-1 --reason bad")
	w.show("force shop/dev-1 --reason agreed")
	w.show("force shop/dev-1 --for 2h --reason agreed --dry-run")
	w.show("defer shop/dev-1 --until tomorrow --reason launch")
	w.show("defer shop/dev-1 --undo")
	w.golden()
}
