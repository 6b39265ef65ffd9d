package channel_test

import (
	"slices"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/channel"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

func TestFirstDecision(t *testing.T) {
	otherRun := func(upgrade api.UpgradeType, target api.TargetVersion) func(*world) {
		return func(w *world) {
			w.Runs = append(w.Runs, api.UpdateRun{
				ObjectMeta: metav1.ObjectMeta{Name: "by-hand"},
				Spec:       api.UpdateRunSpec{StrategyName: "shop", Upgrade: api.Upgrade{Type: upgrade, KubernetesVersion: target}},
			})
		}
	}
	onLongTermMinor := func(w *world) {
		w.spec.TargetKubernetesVersion, w.Members[0].ControlPlane.Requested = "1.31", version.Of("1.31.2")
	}
	for name, test := range map[string]struct {
		channel api.Channel
		change  func(*world)
		reason  api.Reason
		run     string
	}{
		"Stable is one minor behind":  {api.ChannelStable, nil, api.ReasonUpdating, "Full v1.34.6"},
		"Rapid is never a preview":    {api.ChannelRapid, nil, api.ReasonUpdating, "Full v1.35.2"},
		"Patch never changes a minor": {api.ChannelPatch, nil, api.ReasonUpdating, "Patch v1.32.7"},
		"a target minor":              {api.ChannelTarget, func(w *world) { w.spec.TargetKubernetesVersion = "1.33" }, api.ReasonUpdating, "Full v1.33.8"},
		"a target in preview":         {api.ChannelTarget, func(w *world) { w.spec.TargetKubernetesVersion = "1.36" }, api.ReasonNoRelease, ""},
		"an LTS minor, not asked for": {api.ChannelTarget, onLongTermMinor, api.ReasonNoRelease, ""},
		"an LTS minor, for a cluster without the plan": {api.ChannelTarget, func(w *world) {
			onLongTermMinor(w)
			w.spec.LongTermSupport = true
		}, api.ReasonClustersLeftBehind, ""},
		"an LTS minor": {api.ChannelTarget, func(w *world) {
			onLongTermMinor(w)
			w.spec.LongTermSupport, w.Members[0].Settings.LongTermSupport = true, true
		}, api.ReasonUpdating, "Full v1.31.9"},
		"a patch that one region lacks": {api.ChannelStable, func(w *world) { w.publish("east", api.OfferedVersion{Version: "1.34.7"}) }, api.ReasonUpdating, "Full v1.34.6"},
		"a minor that one region lacks": {api.ChannelStable, func(w *world) { w.publish("east", api.OfferedVersion{Version: "1.36.0"}) }, api.ReasonUpdating, "Full v1.34.6"},
		"a blocked patch":               {api.ChannelStable, func(w *world) { w.Strategy.Spec.BlockedVersions = []api.BlockedVersion{{Version: "v1.34.6"}} }, api.ReasonUpdating, "Full v1.34.5"},
		"a class that lists its versions": {api.ChannelStable, func(w *world) {
			w.Members[0].Class.Versions = []version.Version{version.Of("1.33.8"), version.Of("1.34.5")}
		}, api.ReasonUpdating, "Full v1.34.5"},
		"a fleet that is ahead": {api.ChannelStable, func(w *world) {
			w.Members[0].ControlPlane.Requested, w.Members[1].ControlPlane.Requested = version.Of("1.35.2"), version.Of("1.34.6")
		}, api.ReasonUpToDate, ""},
		"no catalog yet":          {api.ChannelStable, func(w *world) { delete(w.Catalogs, "west") }, api.ReasonWaitingForCatalog, ""},
		"no strategy":             {api.ChannelStable, func(w *world) { w.Strategy = nil }, api.ReasonStrategyNotFound, ""},
		"no clusters":             {api.ChannelStable, func(w *world) { w.Members = nil }, api.ReasonNoClusters, ""},
		"Git sets the versions":   {api.ChannelPatch, func(w *world) { w.Strategy.Spec.VersionSource = api.VersionSourceCluster }, api.ReasonWrongVersionSource, ""},
		"a suspended profile":     {api.ChannelStable, func(w *world) { w.spec.Suspend = true }, api.ReasonSuspended, ""},
		"a suspended strategy":    {api.ChannelStable, func(w *world) { w.Strategy.Spec.Suspend = true }, api.ReasonSuspended, ""},
		"an observing strategy":   {api.ChannelStable, func(w *world) { w.Strategy.Spec.Enforcement = api.Observe }, api.ReasonObserving, ""},
		"a run to the same minor": {api.ChannelStable, otherRun(api.UpgradeFull, "1.34"), api.ReasonWaitingForRun, ""},
		"a run that goes further": {api.ChannelPatch, otherRun(api.UpgradeFull, "1.35.2"), api.ReasonWaitingForRun, ""},
		"a run that stops short":  {api.ChannelStable, otherRun(api.UpgradeFull, "1.34.5"), api.ReasonUpdating, "Full v1.34.6"},
		"a run for one minor":     {api.ChannelStable, otherRun(api.UpgradePatch, "1.34"), api.ReasonUpdating, "Full v1.34.6"},
		"a run for node images":   {api.ChannelStable, otherRun(api.UpgradeNodeImageOnly, ""), api.ReasonUpdating, "Full v1.34.6"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, test.channel)
			w.join("a", "east", "1.32.1")
			w.join("b", "west", "1.33.7")
			if test.change != nil {
				test.change(w)
			}
			w.expect(test.reason, test.run)
		})
	}
}

func TestPatchMakesOneRunPerMinorInTurn(t *testing.T) {
	w := newWorld(t, api.ChannelPatch)
	older, newer := w.join("a", "east", "1.33.7"), w.join("b", "west", "1.34.5")
	w.join("c", "west", "1.31.2")
	w.expect(api.ReasonUpdating, "Patch v1.33.8")
	w.expect(api.ReasonUpdating, "")
	if next := w.last.Status.Next; next == nil || next.KubernetesVersion != "v1.34.6" {
		t.Fatalf("next is %+v", next)
	}
	w.complete(older)
	w.expect(api.ReasonUpdating, "Patch v1.34.6")
	w.complete(newer)
	w.expect(api.ReasonClustersLeftBehind, "")
	w.expectLeftBehind("c NoRelease")
}

func TestMinimumAgeCountsFromTheLastRegion(t *testing.T) {
	w := newWorld(t, api.ChannelRapid)
	w.spec.MinimumAge = "3d"
	a, b := w.join("a", "east", "1.35.2"), w.join("b", "west", "1.35.2")
	w.publish("east", api.OfferedVersion{Version: "1.35.3"})
	w.now = w.now.Add(5 * day)
	w.expect(api.ReasonUpToDate, "")

	w.publish("west", api.OfferedVersion{Version: "1.35.3"})
	oldEnough := w.now.Add(3 * day)
	w.now = w.now.Add(day)
	w.publish("east", api.OfferedVersion{Version: "1.35.4"})
	w.publish("west", api.OfferedVersion{Version: "1.35.4"})
	w.expect(api.ReasonWaitingForAge, "")
	if next := w.last.Status.Next; !w.last.WakeAt.Equal(oldEnough) || !next.NotBefore.Time.Equal(oldEnough) || next.KubernetesVersion != "v1.35.3" || next.Clusters != 2 {
		t.Fatalf("wakes at %s for %+v, want %s", w.last.WakeAt, next, oldEnough)
	}

	w.now = oldEnough
	w.expect(api.ReasonUpdating, "Full v1.35.3")
	w.complete(a, b)
	w.expect(api.ReasonWaitingForAge, "")
	w.now = w.last.WakeAt
	w.expect(api.ReasonUpdating, "Full v1.35.4")
}

func TestAMissedClusterIsCaughtUpOnce(t *testing.T) {
	for name, historyLimit := range map[string]int32{"runs are kept": 20, "runs are pruned at once": 0} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, api.ChannelStable)
			w.Strategy.Spec.HistoryLimit = &historyLimit
			complete := func(upgraded ...*fleet.Member) {
				if w.complete(upgraded...); historyLimit == 0 {
					w.Runs = slices.DeleteFunc(w.Runs, func(run api.UpdateRun) bool { return run.Name != channel.AwaitedRun(w.Profile) })
				}
			}
			a := w.join("a", "east", "1.33.8")
			w.join("stubborn", "east", "1.33.8")
			w.expect(api.ReasonUpdating, "Full v1.34.6")
			complete(a)
			w.expect(api.ReasonUpdating, "Full v1.34.6")
			complete()
			w.expect(api.ReasonClustersLeftBehind, "")
			w.Runs, w.now = nil, w.now.Add(30*day)
			w.expect(api.ReasonClustersLeftBehind, "")
			w.expectLeftBehind("stubborn Missed")

			w.join("late", "west", "1.32.7")
			w.expect(api.ReasonUpdating, "Full v1.34.6")
		})
	}
}

func TestNoRunForMembersThatCannotBeUpgraded(t *testing.T) {
	w := newWorld(t, api.ChannelStable)
	w.join("ancient", "east", "1.27.16")
	w.join("conflict", "east", "1.33.8").Placement.Problem.Reason = api.ReasonConflict
	failed := failedStep(api.Step{KubernetesVersion: "v1.34.6"})
	w.join("failed", "east", "1.33.8").Permits = fleet.Permits{failed}
	stopped := w.join("stopped", "east", "1.33.8")
	stopped.Settings.Stopped = true
	w.expect(api.ReasonClustersLeftBehind, "")
	w.expectLeftBehind("failed ClusterFailed", "stopped ClusterStopped", "ancient NoUpgradePath")

	// Each time that it is started is a new chance, although it stands where it stood.
	for range 2 {
		stopped.Settings.Stopped = false
		w.expect(api.ReasonUpdating, "Full v1.34.6")
		stopped.Settings.Stopped = true
		w.complete()
		w.expect(api.ReasonClustersLeftBehind, "")
	}
}

func TestASkipHoldsForItsRelease(t *testing.T) {
	w := newWorld(t, api.ChannelStable)
	a, legacy := w.join("a", "east", "1.33.8"), w.join("legacy", "east", "1.33.8")
	w.expect(api.ReasonUpdating, "Full v1.34.6")
	w.newestRun().Spec.Skip = []api.Skip{{ClusterRef: new(legacy.Reference()), Reason: "being retired"}, {GateName: "bake", Reason: "urgent"}}
	w.complete(a)
	w.expect(api.ReasonClustersLeftBehind, "")
	w.expectLeftBehind("legacy Skipped")

	w.Runs = nil
	late := w.join("late", "east", "1.33.8")
	w.expect(api.ReasonUpdating, "Full v1.34.6")
	if skips := w.newestRun().Spec.Skip; len(skips) != 1 || skips[0].Subject() != "cluster shop/legacy" {
		t.Fatalf("the catch-up run skips %+v", skips)
	}
	w.complete(late)
	w.publish("east", api.OfferedVersion{Version: "1.34.7"})
	w.expect(api.ReasonUpdating, "Full v1.34.7")
	if skips := w.newestRun().Spec.Skip; len(skips) != 0 {
		t.Fatalf("the next release skips %+v", skips)
	}
}

func TestAnUnfinishedRunHoldsTheNext(t *testing.T) {
	w := newWorld(t, api.ChannelStable)
	w.join("a", "east", "1.33.8")
	w.expect(api.ReasonUpdating, "Full v1.34.6")
	w.Profile.Status = api.AutoUpgradeProfileStatus{} // as after a move
	w.expect(api.ReasonUpdating, "")

	w.newestRun().Status.Phase = api.RunHalted
	w.publish("east", api.OfferedVersion{Version: "1.34.7"})
	w.expect(api.ReasonRunHalted, "")
	if next := w.last.Status.Next; next == nil || next.KubernetesVersion != "v1.34.7" {
		t.Fatalf("next is %+v", next)
	}
}

func TestNodeImages(t *testing.T) {
	const old, current, ahead = "202602.01.0", "202602.13.0", "202602.20.0"
	w := newWorld(t, api.ChannelNodeImage)
	w.spec.MinimumAge, w.Strategy.Spec.VersionSource = "2d", api.VersionSourceCluster
	a, b := w.join("a", "east", "1.33.8"), w.join("b", "west", "1.33.8")
	w.observe(a, old, current)
	w.expect(api.ReasonInspecting, "")
	if len(w.last.Observations) != 2 {
		t.Fatalf("asks for %d observations", len(w.last.Observations))
	}
	b.Images = &fleet.Images{Time: w.now, Error: "throttled"}
	w.expect(api.ReasonCouldNotCheck, "")
	w.observe(b, old, old)
	w.expect(api.ReasonUpToDate, "")

	w.now = w.now.Add(5 * day)
	w.observe(b, old, current)
	w.expect(api.ReasonWaitingForAge, "")
	w.now = w.now.Add(2 * day)
	w.observe(a, old, ahead) // one region ahead does not restart the age
	w.expect(api.ReasonUpdating, "NodeImageOnly")

	w.complete()
	w.expect(api.ReasonInspecting, "") // observations from before the run's end count for nothing
	w.observe(a, ahead, ahead)
	w.observe(b, current, current)
	w.expect(api.ReasonUpToDate, "")
}

func TestABlockedImageIsPassedOver(t *testing.T) {
	const old, blocked, next = "202602.01.0", "202602.13.0", "202602.20.0"
	w := newWorld(t, api.ChannelNodeImage)
	a := w.join("a", "east", "1.33.8")
	a.Placement.Strategies, a.Placement.Blocks = []string{"shop"}, fleet.Blocks{{NodeImage: "AKSUbuntu-2204gen2containerd-" + blocked}}
	w.observe(a, old, blocked)
	w.expect(api.ReasonClustersLeftBehind, "")
	w.observe(a, old, next)
	w.expect(api.ReasonUpdating, "NodeImageOnly")
}

func TestNeitherAFrozenImageNorAFailedImageStepStopsTheNextRun(t *testing.T) {
	const old, current = "202602.01.0", "202602.13.0"
	w := newWorld(t, api.ChannelNodeImage)
	frozen, failed := w.join("frozen", "east", "1.31.9"), w.join("failed", "east", "1.33.8")
	failed.Permits = fleet.Permits{{
		Spec: api.ClusterUpdateSpec{Upgrade: api.Step{Type: api.UpgradeNodeImageOnly}}, Status: api.ClusterUpdateStatus{Phase: api.PermitFailed},
	}}
	w.observe(frozen, old, old)
	w.observe(failed, old, current)
	w.expect(api.ReasonUpdating, "NodeImageOnly")
	w.complete()
	w.observe(frozen, old, old)
	w.observe(failed, current, current)
	w.expect(api.ReasonUpToDate, "")
}
