package migrate

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
	"github.com/capz-sluice/sluice/internal/model/window"
)

// between is a window that opens once.
type between window.Interval

func (b between) Next(t time.Time) (window.Interval, bool) {
	return window.Interval(b), t.Before(b.End)
}

func (w *world) tomorrow() between {
	return between{Start: w.now.Add(24 * time.Hour), End: w.now.Add(28 * time.Hour)}
}

func (w *world) freeze() *api.UpdateStrategy {
	freeze := api.Freeze{Name: "holidays", StartTime: metav1.NewTime(w.now), EndTime: metav1.NewTime(w.now.Add(24 * time.Hour))}
	w.Strategies = []api.UpdateStrategy{{ObjectMeta: metav1.ObjectMeta{Name: "shop"}, Spec: api.UpdateStrategySpec{Freezes: []api.Freeze{freeze}}}}
	return &w.Strategies[0]
}

// stageWindow puts the cluster in stage prod, and has the named stage open from 22:00 for four hours.
func (w *world) stageWindow(stage api.Name) {
	stages := []api.Stage{{Name: "dev"}, {Name: "prod"}}
	for i := range stages {
		if stages[i].Name == stage {
			stages[i].Windows = []api.Window{{Schedule: api.Schedule{Start: "22:00"}, Duration: "4h"}}
		}
	}
	w.Cluster.Labels = map[string]string{api.GroupLabel: "prod"}
	w.Strategies = []api.UpdateStrategy{{ObjectMeta: metav1.ObjectMeta{Name: "shop"}, Spec: api.UpdateStrategySpec{Stages: stages}}}
}

func (w *world) permit(phase api.PermitPhase) {
	w.Permits = []api.ClusterUpdate{{ObjectMeta: metav1.ObjectMeta{Name: "step"}, Status: api.ClusterUpdateStatus{Phase: phase, CompletionTime: &metav1.Time{Time: w.now}}}}
}

var waits = map[string]struct {
	arrange func(*world)
	reason  api.Reason
}{
	"no Cluster": {func(w *world) { w.Cluster = nil }, api.ReasonClusterNotFound},
	"ASO skips a pool": {func(w *world) {
		w.Cluster.Holds = []fleet.Finding{{Name: fleet.ReconcileSkipped, Verdict: fleet.Refused}}
	}, api.ReasonBlockingFinding},
	"paused":                        {func(w *world) { w.Topology.Paused = true }, api.ReasonPaused},
	"a permit with no phase":        {func(w *world) { w.permit("") }, api.ReasonBusy},
	"a running permit":              {func(w *world) { w.permit(api.PermitUpdating) }, api.ReasonBusy},
	"a bump that no cache has seen": {func(w *world) { w.Topology.Version = version.Of("v1.35.2") }, api.ReasonBumpPending},
	"a held bump": {func(w *world) {
		w.Topology.Version, w.Cluster.Desired = version.Of("v1.35.2"), version.Of("v1.35.2")
	}, api.ReasonBumpPending},
	"an upgrade that CAPI has not closed": {func(w *world) { w.Topology.UpgradeOpen = true }, api.ReasonBumpPending},
	"another migration": {func(w *world) {
		w.Migrations = []api.NodePoolMigration{{ObjectMeta: metav1.ObjectMeta{Name: "other", Finalizers: []string{api.MigrationFinalizer}}}}
	}, api.ReasonBusy},
	"the name is not free yet": {func(w *world) { w.Topology.Leaving = []string{"new"} }, api.ReasonBusy},
	"unreachable":              {func(w *world) { w.unreachable = "no route" }, api.ReasonCouldNotCheck},
	"stopped":                  {func(w *world) { w.azure.Settings.Stopped = true }, api.ReasonClusterStopped},
	"an operation in Azure":    {func(w *world) { w.azure.Pools[0].State = "UpgradingNodeImageVersion" }, api.ReasonBusy},
	"a budget short of healthy pods": {func(w *world) {
		w.addService()
		w.pods[0].Status.Conditions[0].Status = corev1.ConditionFalse
	}, api.ReasonBudgetBlocks},
	"the stage's window": {func(w *world) { w.stageWindow("prod") }, api.ReasonWindowClosed},
	"the stage's window, beside a strategy that observes": {func(w *world) {
		w.stageWindow("prod")
		w.Strategies = append(w.Strategies, api.UpdateStrategy{Spec: api.UpdateStrategySpec{Enforcement: api.Observe}})
	}, api.ReasonWindowClosed},
	"a freeze":                  {func(w *world) { w.freeze() }, api.ReasonFrozen},
	"a window in the objects":   {func(w *world) { w.Cluster.Windows.Version = w.tomorrow() }, api.ReasonWindowClosed},
	"a window only in Azure":    {func(w *world) { w.azure.Windows.Version = w.tomorrow() }, api.ReasonWindowClosed},
	"only a node image window":  {func(w *world) { w.Cluster.Windows.NodeOS = w.tomorrow() }, api.ReasonWindowClosed},
	"a window that never opens": {func(w *world) { w.Cluster.Windows.Version = between{} }, api.ReasonWindowsNeverOverlap},
}

func TestWaitsWithoutOccupyingTheCluster(t *testing.T) {
	for name, test := range waits {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			test.arrange(w)
			w.stays(api.MigrationPending, test.reason)
			w.wantUntouched()
			w.wantPools("old")
		})
	}
}

func TestBacksOffFromWhatItFindsAfterItsClaim(t *testing.T) {
	for name, test := range waits {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			for !w.Migration.Unfinished() {
				w.step()
			}
			test.arrange(w)
			w.perform(w.last.Work)
			w.step()
			w.wantUntouched()
			w.wantPools("old")
		})
	}
}

func TestStartsWhenTheWindowOpensOnAFreshObservation(t *testing.T) {
	w := newWorld(t)
	opening := w.tomorrow()
	w.Cluster.Windows = fleet.MaintenanceWindows{Version: opening, NodeOS: between{}}
	w.until(api.ReasonWindowClosed)
	if !w.last.WakeAt.Equal(opening.Start) {
		t.Errorf("it wakes at %s, want %s", w.last.WakeAt, opening.Start)
	}
	w.now = opening.Start
	if w.step(); w.Migration.Unfinished() {
		t.Error("it went ahead on yesterday's observation")
	}
	w.until(api.ReasonCompleted)
}

func TestPodThatComesAndGoesDuringALongWaitDoesNotMatter(t *testing.T) {
	for stays, reason := range map[bool]api.Reason{false: api.ReasonCompleted, true: api.ReasonUnmanagedPods} {
		w := newWorld(t)
		w.Cluster.Windows.Version = w.tomorrow()
		w.until(api.ReasonWindowClosed)
		w.addPod("debug", "old-1").OwnerReferences = nil
		if w.stays(api.MigrationPending, api.ReasonWindowClosed); !stays {
			w.pods = nil
		}
		w.pass(23 * time.Hour)
		w.until(reason)
	}
}

func TestManualIsNotRefusedForAPoolThatItKnowsNothingOf(t *testing.T) {
	w := newWorld(t)
	w.Migration.Spec.TopologyEdits, w.azure.Quota.Left["dsv5"] = api.EditsManual, 0
	w.Topology.Variables = variables(`{"vmSize": "Standard_B2s"}`)
	w.stays(api.MigrationPending, api.ReasonWaitingForNewPool)
}

func TestPoolThatIsLeftBehind(t *testing.T) {
	behind := func(at string) *world {
		w := newWorld(t)
		w.Cluster.Pools[0].Requested, w.Topology.UpgradeOpen = version.Of(at), true
		return w
	}
	behind("v1.32.11").until(api.ReasonCompleted)
	behind("v1.33.8").stays(api.MigrationPending, api.ReasonBumpPending)

	upgrading := behind("v1.32.11")
	upgrading.Cluster.ControlPlane.Synced = false
	upgrading.stays(api.MigrationPending, api.ReasonBumpPending)

	held := behind("v1.32.11")
	held.Cluster.Class.UsesPlanHandler, held.Strategies = true, []api.UpdateStrategy{{}}
	held.stays(api.MigrationPending, api.ReasonPoolBehind, "defer-upgrade", "Observe")
	held.Strategies[0].Spec.Enforcement = api.Observe
	held.until(api.ReasonCompleted)
}

func TestIgnoresFreezesThatAreNotItsOwn(t *testing.T) {
	for name, change := range map[string]func(*api.UpdateStrategySpec){
		"another fleet": func(s *api.UpdateStrategySpec) { s.ClusterSelector.MatchLabels = map[string]string{"fleet": "other"} },
		"observing":     func(s *api.UpdateStrategySpec) { s.Enforcement = api.Observe },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			change(&w.freeze().Spec)
			w.until(api.ReasonCompleted)
		})
	}
}

func TestIgnoresWindowsThatAreNotItsOwn(t *testing.T) {
	for name, arrange := range map[string]func(*world){
		"another stage's": func(w *world) { w.stageWindow("dev") },
		"one in Azure that ASO overwrites": func(w *world) {
			w.Cluster.Windows.Version, w.azure.Windows.Version = between{Start: w.now, End: w.now.Add(time.Hour)}, w.tomorrow()
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			arrange(w)
			w.until(api.ReasonCompleted)
		})
	}
}

func TestWaitsOutAnExpiredPermit(t *testing.T) {
	w := newWorld(t)
	w.permit(api.PermitExpired)
	expired := w.now
	w.until(api.ReasonProvisioning)
	if waited := w.now.Sub(expired); waited < api.ExpiryGrace {
		t.Errorf("it started after %s, while CAPI may still act on the permit", waited)
	}
}

func TestSecondOfTwoMigrationsWaitsForItsPool(t *testing.T) {
	w := newWorld(t)
	w.Migrations = []api.NodePoolMigration{{ObjectMeta: metav1.ObjectMeta{Name: "first"}, Spec: api.NodePoolMigrationSpec{PoolName: "old", To: api.NewPool{Name: "between"}}}}
	w.Migration.Spec.PoolName, w.Migration.Spec.To.Name = "between", "old"
	w.stays(api.MigrationPending, api.ReasonBusy, `"first"`)
}

func TestRefusedEditGivesUpTheClaim(t *testing.T) {
	w := newWorld(t)
	for w.last.Add == nil {
		w.last = Decide(w.State, w.now)
		w.write(w.last, 2)
		w.perform(w.last.Work)
	}
	w.write(Refuse(w.State, "maxPods must be at most 250", w.now), 4)
	w.stays(api.MigrationFailed, api.ReasonTopologyRefused, "at most 250")
	w.wantUntouched()
}
