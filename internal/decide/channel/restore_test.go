package channel_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/remedy"
)

func (w *world) loseStatus() { w.Profile.Status = api.AutoUpgradeProfileStatus{} }

func (w *world) expectRemedy(want api.Remedy) {
	w.t.Helper()
	if got := w.last.Status.Remedies; !slices.Contains(got, want) {
		w.t.Fatalf("the remedies %v lack %v", got, want)
	}
}

func (w *world) expectSuspendedRun(run string) {
	w.t.Helper()
	if w.expect(api.ReasonSuspended, run); !w.newestRun().Spec.Suspend {
		w.t.Fatal("the run is not suspended")
	}
	if !meta.IsStatusConditionTrue(w.last.Status.Conditions, api.ReadyCondition) {
		w.t.Fatal("the profile is not Ready, as everything else that is suspended is")
	}
	w.expectRemedy(remedy.Resume(w.newestRun().Name))
}

func TestADeletedRunComesBackSuspended(t *testing.T) {
	stops := map[string]func(*world){
		"suspended": func(w *world) {
			w.newestRun().Spec.Suspend = true
			w.expect(api.ReasonSuspended, "")
		},
		"halted": func(w *world) {
			w.newestRun().Status.Phase = api.RunHalted
			w.expect(api.ReasonRunHalted, "")
		},
	}
	afterwards := map[string]func(*world){
		"nothing else happens":   func(*world) {},
		"the status is lost":     (*world).loseStatus,
		"the annotation is lost": func(w *world) { w.Profile.Annotations = nil },
		"the strategy comes back later": func(w *world) {
			strategy := w.Strategy
			w.Strategy = nil
			w.expect(api.ReasonStrategyNotFound, "")
			w.loseStatus()
			w.Strategy = strategy
		},
		"the cluster comes back later": func(w *world) {
			members := w.Members
			w.Members = nil
			w.join("current", "east", "1.34.6")
			w.expect(api.ReasonUpToDate, "")
			w.Members = members
		},
		"another fleet's run takes the name": func(w *world) {
			w.Runs = []api.UpdateRun{{ObjectMeta: metav1.ObjectMeta{Name: "auto-1-34-6"}, Status: api.UpdateRunStatus{Phase: api.RunCompleted}}}
		},
	}
	for stopped, stop := range stops {
		for then, happen := range afterwards {
			t.Run(stopped+", and "+then, func(t *testing.T) {
				w := newWorld(t, api.ChannelStable)
				a := w.join("a", "east", "1.33.8")
				w.expect(api.ReasonUpdating, "Full v1.34.6")
				stop(w)
				w.Runs = nil
				happen(w)
				w.expectSuspendedRun("Full v1.34.6")

				w.newestRun().Spec.Suspend = false
				w.expect(api.ReasonUpdating, "")
				w.complete(a)
				w.publish("east", api.OfferedVersion{Version: "1.34.7"})
				w.expect(api.ReasonUpdating, "Full v1.34.7")
			})
		}
	}
}

func TestDeletingARunStartsNoOtherRelease(t *testing.T) {
	w := newWorld(t, api.ChannelStable)
	w.join("a", "east", "1.33.8")
	w.expect(api.ReasonUpdating, "Full v1.34.6")
	w.publish("east", api.OfferedVersion{Version: "1.34.7"})
	// It is suspended and deleted before the profile sees either, and then its replacement is deleted too.
	for range 2 {
		w.Runs = nil
		w.expectSuspendedRun("Full v1.34.7")
	}
}

func TestAStoppedRunIsNotTakenForOneThatWasPruned(t *testing.T) {
	w := newWorld(t, api.ChannelStable)
	w.Strategy.Spec.HistoryLimit = new(int32(0))
	w.join("a", "east", "1.33.8")
	w.expect(api.ReasonUpdating, "Full v1.34.6")
	w.Runs = nil // suspended and deleted before the profile saw either
	w.expectSuspendedRun("Full v1.34.6")
}

func TestDeletingAPersonsRunDoesNotStartTheProfiles(t *testing.T) {
	w := newWorld(t, api.ChannelStable)
	w.join("a", "east", "1.33.8")
	w.Runs = []api.UpdateRun{{
		ObjectMeta: metav1.ObjectMeta{Name: "by-hand"},
		Spec:       api.UpdateRunSpec{StrategyName: "shop", Suspend: true, Upgrade: api.Upgrade{Type: api.UpgradeFull, KubernetesVersion: "1.34"}},
	}}
	w.expect(api.ReasonWaitingForRun, "")
	w.Runs = nil
	w.expectSuspendedRun("Full v1.34.6")
}

func TestASkipOutlivesItsRunOrItsProfile(t *testing.T) {
	for name, lose := range map[string]func(*world){
		"the run is deleted, and the status lost": func(w *world) { w.Runs = nil; w.loseStatus() },
		"the profile is created again":            func(w *world) { w.Profile.Annotations = nil; w.loseStatus() },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, api.ChannelStable)
			a := w.join("a", "east", "1.33.8")
			w.join("legacy", "east", "1.33.8").Placement.Stage = "old"
			w.expect(api.ReasonUpdating, "Full v1.34.6")
			w.newestRun().Spec.Skip = []api.Skip{{StageName: "old", Reason: "being retired"}}
			w.complete(a)
			w.expect(api.ReasonClustersLeftBehind, "")
			lose(w)
			w.expect(api.ReasonClustersLeftBehind, "")
			w.expectLeftBehind("legacy Skipped")

			w.join("late", "east", "1.33.8")
			w.expect(api.ReasonUpdating, "Full v1.34.6")
			if skips := w.newestRun().Spec.Skip; len(skips) != 1 || skips[0].Subject() != "cluster shop/legacy" {
				t.Fatalf("the catch-up run skips %+v", skips)
			}
		})
	}
}

func TestASkipWaitsForAClusterThatIsRestoredLast(t *testing.T) {
	w := newWorld(t, api.ChannelPatch)
	w.join("current", "east", "1.34.6")
	legacy := w.join("legacy", "east", "1.33.7")
	w.expect(api.ReasonUpdating, "Patch v1.33.8")
	w.newestRun().Spec.Skip = []api.Skip{{ClusterRef: new(legacy.Reference()), Reason: "being retired"}}
	w.complete()
	w.expect(api.ReasonClustersLeftBehind, "")

	w.Runs, w.Members = nil, w.Members[:1]
	w.loseStatus()
	w.expect(api.ReasonUpToDate, "")
	w.Members = append(w.Members, legacy)
	w.expect(api.ReasonClustersLeftBehind, "")
}

func TestSkipsTooManyToRecordSuspendTheNextRunOnceTheyAreLost(t *testing.T) {
	w := newWorld(t, api.ChannelStable)
	var skips []api.Skip
	for i := range 1000 {
		skips = append(skips, api.Skip{ClusterRef: new(w.join(fmt.Sprint("c", i), "east", "1.33.8").Reference()), Reason: strings.Repeat("x", 256)})
	}
	w.expect(api.ReasonUpdating, "Full v1.34.6")
	w.newestRun().Spec.Skip = skips
	w.complete()
	w.expect(api.ReasonClustersLeftBehind, "")
	if size := len(w.Profile.Annotations[api.ProfileRecordAnnotation]); size > 128<<10 {
		t.Fatalf("the record has %d bytes, of the 256 KiB that all annotations may have", size)
	}
	w.Runs = nil
	w.loseStatus()
	w.expectSuspendedRun("Full v1.34.6")
}

func TestProfilesWithLikeNamesEachGetARun(t *testing.T) {
	var runs []api.UpdateRun
	for _, name := range []string{"x.eu", "x-eu"} {
		w := newWorld(t, api.ChannelStable)
		w.Profile.Name, w.spec.StrategyName, w.Runs = name, name, runs
		w.join("a", "east", "1.33.8")
		w.expect(api.ReasonUpdating, "Full v1.34.6") // it fails on a name that is taken
		runs = w.Runs
	}
}

func TestAFailureThatOutlivesItsRunNamesAWayOn(t *testing.T) {
	w := newWorld(t, api.ChannelStable)
	w.join("failed", "east", "1.33.8").Permits = fleet.Permits{failedStep(api.Step{KubernetesVersion: "v1.34.6"})}
	w.expect(api.ReasonClustersLeftBehind, "")
	w.expectRemedy(remedy.Run("shop", "v1.34.6"))

	w.join("a", "east", "1.33.8")
	w.expect(api.ReasonUpdating, "Full v1.34.6")
	w.newestRun().Status.Phase = api.RunHalted
	w.expect(api.ReasonRunHalted, "")
	w.expectRemedy(remedy.Retry(w.newestRun().Name))
}

func failedStep(step api.Step) *api.ClusterUpdate {
	return &api.ClusterUpdate{Spec: api.ClusterUpdateSpec{Upgrade: step}, Status: api.ClusterUpdateStatus{Phase: api.PermitFailed}}
}
