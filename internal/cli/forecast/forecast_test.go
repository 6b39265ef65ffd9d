package forecast

import (
	"fmt"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	"pgregory.net/rapid"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/cli/fleetstate"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
	"github.com/capz-sluice/sluice/internal/model/window"
)

var monday = time.Date(2027, time.March, 1, 9, 0, 0, 0, time.UTC)

// builder makes the objects of one strategy.
type builder struct {
	fleetstate.Objects
}

func newBuilder(spec api.UpdateStrategySpec) *builder {
	b := &builder{}
	b.Strategies.Items = []api.UpdateStrategy{{ObjectMeta: metav1.ObjectMeta{Name: "shop"}, Spec: spec}}
	offers := []api.OfferedVersion{{Version: "v1.33.8"}, {Version: "v1.34.5"}, {Version: "v1.34.6"}, {Version: "v1.35.2"}}
	b.Catalogs.Items = []api.VersionCatalog{{ObjectMeta: metav1.ObjectMeta{Name: "westeurope"}, Status: api.VersionCatalogStatus{Versions: offers}}}
	return b
}

// add makes a cluster whose earlier steps took the given times.
func (b *builder) add(group, at string, past ...time.Duration) *fleet.Cluster {
	v, name := version.Of(at), fmt.Sprintf("c%04d", len(b.Clusters))
	part := fleet.Part{Requested: v, Reported: v, State: fleet.Succeeded, Synced: true}
	cluster := &fleet.Cluster{
		Identity: fleet.Identity{Key: fleet.Key{Namespace: "shop", Name: name}, UID: types.UID(name), Labels: map[string]string{api.GroupLabel: group}},
		Desired:  v, Class: fleet.Class{UsesPlanHandler: true}, Azure: fleet.AzureCluster{Region: "westeurope"},
		ClassRef:     fleet.ClassRef{Current: fleet.Key{Namespace: "shop", Name: "aks"}},
		ControlPlane: part, Pools: []fleet.Pool{{Name: "user", Part: part, Machines: fleet.Machines{Count: 3}}},
	}
	b.Clusters = append(b.Clusters, cluster)
	for _, length := range past {
		began := monday.AddDate(0, -1, 0)
		b.Permits.Items = append(b.Permits.Items, api.ClusterUpdate{
			ObjectMeta: metav1.ObjectMeta{Namespace: "shop", CreationTimestamp: metav1.NewTime(began)},
			Spec:       api.ClusterUpdateSpec{ClusterName: name, Upgrade: api.Step{KubernetesVersion: v.API()}},
			Status:     api.ClusterUpdateStatus{Phase: api.PermitSucceeded, CompletionTime: new(metav1.NewTime(began.Add(length)))},
		})
	}
	return cluster
}

func (b *builder) override(cluster *fleet.Cluster, spec api.ScheduleOverrideSpec) {
	spec.ClusterName = cluster.Key.Name
	b.Overrides.Items = append(b.Overrides.Items, api.ScheduleOverride{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", CreationTimestamp: metav1.NewTime(monday)}, Spec: spec})
}

func (b *builder) ask(upgrade api.UpgradeType) (*fleetstate.State, Question) {
	question := Question{Strategy: &b.Strategies.Items[0], Upgrade: api.Upgrade{Type: upgrade, KubernetesVersion: "1.35"}, Start: monday}
	if upgrade == api.UpgradeNodeImageOnly {
		question.Upgrade.KubernetesVersion = ""
	}
	if upgrade == api.UpgradeClusterClass {
		question.Upgrade = api.Upgrade{Type: upgrade, ClusterClass: api.ClassChange{Name: "aks-v2"}}
	}
	return fleetstate.New(b.Objects), question
}

func daily(start string, length api.Duration) []api.Window {
	return []api.Window{{Schedule: api.Schedule{Start: start}, Duration: length}}
}

func TestFinish(t *testing.T) {
	two := api.Limits{MaxConcurrency: new(intstr.FromInt32(2))}
	for name, test := range map[string]struct {
		spec api.UpdateStrategySpec
		want time.Duration
	}{
		"all at once":   {api.UpdateStrategySpec{Stages: []api.Stage{{Name: "dev"}}}, 3 * time.Hour},
		"two at a time": {api.UpdateStrategySpec{Stages: []api.Stage{{Name: "dev", Limits: two}}}, 4 * time.Hour},
		"and a soak":    {api.UpdateStrategySpec{Stages: []api.Stage{{Name: "dev", Limits: two, Gates: api.Gates{AfterGates: []api.Gate{{Name: "bake", Soak: "1d"}}}}}}, 28 * time.Hour},
		// Three start in the first window, from 22:00, and the last two in the next.
		"a short window": {api.UpdateStrategySpec{Stages: []api.Stage{{Name: "dev", Limits: two, Windows: daily("22:00", "90m")}}}, (13 + 24 + 1) * time.Hour},
		"a freeze": {api.UpdateStrategySpec{
			Stages:  []api.Stage{{Name: "dev"}},
			Freezes: []api.Freeze{{Name: "sale", StartTime: metav1.NewTime(monday), EndTime: metav1.NewTime(monday.Add(48 * time.Hour))}},
		}, 51 * time.Hour},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBuilder(test.spec)
			b.add("dev", "v1.34.6", 3*time.Hour)
			b.add("dev", "v1.34.6", time.Hour, 9*time.Hour, time.Hour)
			b.add("dev", "v1.34.6", time.Hour)
			b.add("dev", "v1.34.6")
			b.add("dev", "v1.34.6")
			if f := Of(b.ask(api.UpgradeFull)); f.Finish.Sub(monday) != test.want {
				t.Errorf("the run takes %s, not %s. %s", f.Finish.Sub(monday), test.want, f.Stuck.Message)
			}
		})
	}
}

func TestTeamsDatesAreKept(t *testing.T) {
	b := newBuilder(api.UpdateStrategySpec{MaxDeferral: "2w", Stages: []api.Stage{{Name: "dev", Windows: daily("22:00", "4h")}}})
	b.add("dev", "v1.34.6", time.Hour)
	b.override(b.add("dev", "v1.34.6", time.Hour), api.ScheduleOverrideSpec{NotBefore: new(metav1.NewTime(monday.Add(72 * time.Hour)))})
	b.override(b.add("dev", "v1.34.6", time.Hour), api.ScheduleOverrideSpec{Expedite: true, Sequence: 1})
	starts := map[string]time.Duration{}
	for _, cluster := range Of(b.ask(api.UpgradeFull)).Clusters {
		starts[cluster.Name] = cluster.Steps[0].Start.Sub(monday)
	}
	if diff := gocmp.Diff(map[string]time.Duration{"c0000": 13 * time.Hour, "c0001": (72 + 13) * time.Hour, "c0002": 0}, starts); diff != "" {
		t.Error(diff)
	}
}

func TestAClusterThatWasRolledBackFromABlockedPatchIsNotSentToAnEarlierOne(t *testing.T) {
	b := newBuilder(api.UpdateStrategySpec{BlockedVersions: []api.BlockedVersion{{Version: "v1.35.2"}}, Stages: []api.Stage{{Name: "dev"}, {Name: "prod"}}})
	b.Catalogs.Items[0].Status.Versions = []api.OfferedVersion{{Version: "v1.34.6"}, {Version: "v1.35.1"}, {Version: "v1.35.2"}}
	b.add("dev", "v1.35.2", time.Hour)
	b.add("prod", "v1.34.6")
	record := &b.Permits.Items[0]
	record.Spec.FromVersion, record.Spec.Intervention, record.Status.Phase = "v1.34.6", &api.InterventionRecord{Action: api.InterventionRollback}, api.PermitFailed

	f := Of(b.ask(api.UpgradeFull))
	if f.Stuck.Reason != api.ReasonNothingProven || len(f.Clusters[0].Steps) > 0 {
		t.Errorf("it says %q, and has the steps %v", f.Stuck.Message, f.Clusters[0].Steps)
	}
}

func TestAPoolThatTrailsTakesAStepForEachMinor(t *testing.T) {
	for _, source := range []api.VersionSource{api.VersionSourceUpdateRun, api.VersionSourceGit} {
		b := newBuilder(api.UpdateStrategySpec{VersionSource: source, Stages: []api.Stage{{Name: "dev"}}})
		cluster, behind := b.add("dev", "v1.35.2", time.Hour), version.Of("v1.33.8")
		cluster.Direct, cluster.Pools[0].Requested, cluster.Pools[0].Reported = true, behind, behind
		if f := Of(b.ask(api.UpgradeFull)); f.Finish.Sub(monday).Round(time.Hour) != 2*time.Hour {
			t.Errorf("with versionSource %s the run takes %s. %s", source, f.Finish.Sub(monday), f.Stuck.Message)
		}
	}
}

func TestRoundingStepsDoesNotAddUp(t *testing.T) {
	b := newBuilder(api.UpdateStrategySpec{Stages: []api.Stage{{Name: "dev", Limits: api.Limits{MaxConcurrency: new(intstr.FromInt32(1))}}}})
	var exact time.Duration
	for i := range largeFleet + 1 {
		length := 20*time.Minute + time.Duration(i*37%2400)*time.Second
		b.add("dev", "v1.34.6", length)
		exact += length
	}
	if got := Of(b.ask(api.UpgradeFull)).Finish.Sub(monday); (got - exact).Abs() > exact/100 {
		t.Errorf("one after another, the steps take %s, and the forecast says %s", exact, got)
	}
}

func randomFleet(t *rapid.T) *builder {
	oneIn := func(n int, label string) bool { return rapid.IntRange(1, n).Draw(t, label) == n }
	limits := func() api.Limits {
		return api.Limits{MaxConcurrency: new(intstr.Parse(rapid.SampledFrom([]string{"1", "2", "5", "30%", "100%"}).Draw(t, "limit")))}
	}
	gates := func(name api.Name) []api.Gate {
		return rapid.SampledFrom([][]api.Gate{
			nil, nil, {{Name: name, Soak: "90m"}}, {{Name: name, Approval: &api.ApprovalGate{MinApprovals: 2}}},
			{{Name: name, Schedule: &api.Schedule{Start: "13:00"}, AppliesTo: []api.ChangeType{api.ChangeMinor}}},
		}).Draw(t, string(name))
	}
	spec := api.UpdateStrategySpec{
		VersionSource: rapid.SampledFrom([]api.VersionSource{api.VersionSourceUpdateRun, api.VersionSourceCluster, api.VersionSourceGit}).Draw(t, "source"),
		Spread:        []api.Spread{{Label: "pair", MaxConcurrency: 1}},
		MaxDeferral:   "2w",
		Stages: []api.Stage{
			{Name: "dev", Limits: limits(), Gates: api.Gates{AfterGates: gates("after-dev")}},
			{Name: "prod", Limits: limits(), Gates: api.Gates{BeforeGates: gates("before-prod")}, Groups: []api.Group{
				{Name: "eu", Limits: limits(), Gates: api.Gates{AfterGates: gates("after-eu")}},
				{Name: "us", Limits: limits(), Gates: api.Gates{BeforeGates: gates("before-us")}},
			}},
		},
	}
	if oneIn(2, "window") {
		spec.Stages[1].Windows = daily("08:00", "8h")
	}
	b := newBuilder(spec)
	b.add("dev", "v1.33.8")
	b.add("eu", "v1.34.5")
	for range rapid.IntRange(0, 40).Draw(t, "clusters") {
		cluster := b.add(
			rapid.SampledFrom([]string{"dev", "eu", "eu", "us", "us"}).Draw(t, "group"),
			rapid.SampledFrom([]string{"v1.33.8", "v1.34.5", "v1.35.2"}).Draw(t, "version"),
			time.Duration(rapid.IntRange(20, 120).Draw(t, "minutes"))*time.Minute,
		)
		cluster.Paused, cluster.Settings.Stopped = oneIn(12, "paused"), oneIn(20, "stopped")
		if oneIn(10, "has the new class") {
			cluster.ClassRef.Current.Name = "aks-v2"
		}
		if oneIn(3, "paired") {
			cluster.Labels["pair"] = rapid.SampledFrom([]string{"a", "b"}).Draw(t, "pair")
		}
		if oneIn(10, "deferred") {
			b.override(cluster, api.ScheduleOverrideSpec{NotBefore: new(metav1.NewTime(monday.Add(time.Duration(rapid.IntRange(1, 60).Draw(t, "hours")) * time.Hour)))})
		}
		if oneIn(15, "expedited") {
			b.override(cluster, api.ScheduleOverrideSpec{Expedite: true, Sequence: 1})
		}
		if oneIn(20, "management") {
			cluster.Labels[api.ManagementClusterLabel] = "true"
		}
		if oneIn(4, "own window") {
			own, err := window.Weekly(daily(rapid.SampledFrom([]string{"06:00", "12:00"}).Draw(t, "start"), "4h"))
			if err != nil {
				t.Fatal(err)
			}
			cluster.Windows = fleet.MaintenanceWindows{Version: own, NodeOS: own}
		}
	}
	return b
}

func TestTheQueueChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		state, question := randomFleet(t).ask(rapid.SampledFrom([]api.UpgradeType{api.UpgradeFull, api.UpgradeFull, api.UpgradeNodeImageOnly, api.UpgradeClusterClass, api.UpgradeClusterClass}).Draw(t, "type"))

		thorough := newSimulation(state, question)
		for thorough.planFleet() && !thorough.nextEvent(thorough.wakeAt).IsZero() {
			if thorough.now.After(monday.AddDate(0, 3, 0)) {
				t.Fatalf("it never finishes: %s", thorough.run.Status.Cause().Message)
			}
			thorough.advance(thorough.nextEvent(thorough.wakeAt))
		}
		want, got := thorough.conclude(), Of(state, question)

		if want.Finish.IsZero() || !got.Finish.Equal(want.Finish) {
			t.Fatalf("it finishes at %s, and with a whole plan at each event at %s. %s", got.Finish, want.Finish, want.Stuck.Message)
		}
		if diff := gocmp.Diff(want.Clusters, got.Clusters); diff != "" {
			t.Fatalf("the steps differ from those with a whole plan at each event:\n%s", diff)
		}
	})
}
