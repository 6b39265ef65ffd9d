package channel_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/channel"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

const day = 24 * time.Hour

// world is a profile with all around it, which keeps what each decision writes.
type world struct {
	channel.Snapshot
	t      *testing.T
	spec   *api.AutoUpgradeProfileSpec
	now    time.Time
	offers map[string][]api.OfferedVersion
	last   channel.Decision
}

// newWorld has two regions that have long offered 1.32 to 1.35, with 1.31 for LTS only and 1.36 in preview.
func newWorld(t *testing.T, followed api.Channel) *world {
	w := &world{t: t, now: time.Date(2026, time.March, 2, 9, 0, 0, 0, time.UTC), offers: map[string][]api.OfferedVersion{}}
	w.Profile = &api.AutoUpgradeProfile{ObjectMeta: metav1.ObjectMeta{Name: "auto", Generation: 1}, Spec: api.AutoUpgradeProfileSpec{StrategyName: "shop", Channel: followed}}
	w.Strategy = &api.UpdateStrategy{ObjectMeta: metav1.ObjectMeta{Name: "shop"}, Spec: api.UpdateStrategySpec{VersionSource: api.VersionSourceUpdateRun}}
	w.spec = &w.Profile.Spec
	for _, region := range []string{"east", "west"} {
		w.publish(region, api.OfferedVersion{Version: "1.31.9", LongTermSupportOnly: true}, api.OfferedVersion{Version: "1.36.0", Preview: true})
		for _, v := range []api.Version{"1.32.7", "1.33.7", "1.33.8", "1.34.5", "1.34.6", "1.35.2"} {
			w.publish(region, api.OfferedVersion{Version: v})
		}
	}
	w.now = w.now.Add(30 * day)
	return w
}

func (w *world) publish(region string, offers ...api.OfferedVersion) {
	w.offers[region], _ = version.Relist(w.offers[region], append(offers, w.offers[region]...), w.now)
	if w.Catalogs == nil {
		w.Catalogs = version.Catalogs{}
	}
	w.Catalogs[region] = version.NewCatalog(region, w.offers[region])
}

func (w *world) join(name, region, at string) *fleet.Member {
	member := &fleet.Member{Placement: fleet.Placement{Stage: "prod"}, Cluster: &fleet.Cluster{
		Identity: fleet.Identity{Key: fleet.Key{Namespace: "shop", Name: name}}, Azure: fleet.AzureCluster{Region: region},
		ControlPlane: fleet.Part{Requested: version.Of(at)},
	}}
	w.Members = append(w.Members, member)
	return member
}

// expect decides, and checks the reason and the new run: its type and version, or "" for none.
func (w *world) expect(reason api.Reason, run string) {
	w.t.Helper()
	w.last = channel.Decide(w.Snapshot, w.now)
	w.last.Mark(w.Profile)
	w.Profile.Status = w.last.Status
	var got string
	if created := w.last.NewRun; created != nil {
		got = strings.TrimSpace(string(created.Spec.Upgrade.Type) + " " + string(created.Spec.Upgrade.KubernetesVersion))
		if slices.ContainsFunc(w.Runs, func(other api.UpdateRun) bool { return other.Name == created.Name }) {
			w.t.Fatalf("the name %q is taken", created.Name)
		}
		w.Runs = append(w.Runs, *created)
	}
	if cause := api.Summary(w.last.Status.Conditions); cause.Reason != reason || got != run {
		w.t.Fatalf("got run %q and %v, want run %q and %s", got, cause, run, reason)
	}
	again := channel.Decide(w.Snapshot, w.now)
	if again.NewRun != nil {
		w.t.Fatalf("a second decision creates run %q", again.NewRun.Name)
	}
	if got == "" && !equality.Semantic.DeepEqual(again.Status, w.last.Status) {
		w.t.Fatalf("the status does not settle:\n%+v\n%+v", w.last.Status, again.Status)
	}
}

func (w *world) newestRun() *api.UpdateRun { return &w.Runs[len(w.Runs)-1] }

// complete ends the newest run, which has upgraded the given members only.
func (w *world) complete(upgraded ...*fleet.Member) {
	run := w.newestRun()
	run.Status.Phase = api.RunCompleted
	for _, member := range upgraded {
		member.ControlPlane.Requested = version.Of(run.Spec.Upgrade.KubernetesVersion)
	}
	w.now = w.now.Add(time.Hour)
}

func (w *world) expectLeftBehind(want ...string) {
	w.t.Helper()
	var got []string
	for _, summary := range w.last.Status.LeftBehind {
		for _, note := range summary.Clusters {
			got = append(got, note.Name+" "+string(summary.Reason))
		}
	}
	if !slices.Equal(got, want) {
		w.t.Fatalf("left behind: got %q, want %q", got, want)
	}
}

// observe gives a member a fresh observation of its one pool, by Ubuntu builds.
func (w *world) observe(member *fleet.Member, current, latest version.Image) {
	const family = "AKSUbuntu-2204gen2containerd-"
	member.Images = &fleet.Images{Time: w.now, Current: map[string]version.Image{"user": family + current}, Latest: map[string]version.Image{"user": family + latest}}
}
