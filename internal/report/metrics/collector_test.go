package metrics_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil/promlint"
	"github.com/prometheus/common/expfmt"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
	"github.com/capz-sluice/sluice/internal/report/metrics"
)

// world is both the cache and the inventory.
type world struct {
	client.Reader
	strategies []api.UpdateStrategy
	runs       []api.UpdateRun
	catalogs   []api.VersionCatalog
	clusters   []*fleet.Cluster
	unsynced   bool
	err        error
}

func (w *world) Synced() bool          { return !w.unsynced }
func (w *world) All() []*fleet.Cluster { return w.clusters }

func (w *world) List(_ context.Context, list client.ObjectList, _ ...client.ListOption) error {
	switch list := list.(type) {
	case *api.UpdateStrategyList:
		list.Items = w.strategies
	case *api.UpdateRunList:
		list.Items = w.runs
	case *api.VersionCatalogList:
		list.Items = w.catalogs
	}
	return w.err
}

func conditions(trueType string, reason api.Reason) (list []metav1.Condition) {
	api.Summarize(&list, trueType, api.Cause{Reason: reason}, 1, time.Time{})
	return list
}

func cluster(fleetLabel, controlPlane, pool string) *fleet.Cluster {
	return &fleet.Cluster{
		Identity:     fleet.Identity{Labels: map[string]string{"fleet": fleetLabel}},
		Azure:        fleet.AzureCluster{Region: "westeurope"},
		ControlPlane: fleet.Part{Reported: version.Of(controlPlane)},
		Pools:        []fleet.Pool{{Part: fleet.Part{Reported: version.Of(pool)}}},
	}
}

func run(name string, status api.UpdateRunStatus) api.UpdateRun {
	return api.UpdateRun{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: api.UpdateRunSpec{StrategyName: "shop"}, Status: status}
}

func busyWorld() *world {
	started, reached := metav1.Unix(1000, 0), metav1.Unix(2000, 0)
	return &world{
		strategies: []api.UpdateStrategy{{
			ObjectMeta: metav1.ObjectMeta{Name: "shop"},
			Spec:       api.UpdateStrategySpec{ClusterSelector: metav1.LabelSelector{MatchLabels: map[string]string{"fleet": "shop"}}},
			Status: api.UpdateStrategyStatus{
				Conditions: conditions(api.ReadyCondition, api.ReasonGoverning),
				Stages:     []api.StageProof{{Name: "dev", ProvenVersion: "v1.35.2"}, {Name: "prod"}},
				Exceptions: []api.ClusterSummary{{Reason: api.ReasonUnassigned, Count: 1}, {Reason: api.ReasonUnassigned, Count: 2}},
			},
		}},
		runs: []api.UpdateRun{
			run("old", api.UpdateRunStatus{Phase: api.RunCompleted, StartTime: &started}),
			run("urgent", api.UpdateRunStatus{Phase: api.RunHalted, Conditions: conditions(api.StalledCondition, api.ReasonClusterFailed), FailedSteps: 2}),
			run("spring", api.UpdateRunStatus{
				Phase: api.RunRunning, Conditions: conditions(api.ReconcilingCondition, api.ReasonUpdating),
				StartTime: &started, CurrentWave: "v1.35.2", CurrentStage: "prod",
				Waiting: []api.ClusterSummary{{Reason: api.ReasonWindowClosed, Count: 4}},
				Stages: []api.StageProgress{{Name: "prod", Counts: api.Counts{Done: 1, Updating: 2, Waiting: 4, Excused: 5}, Gates: []api.GateProgress{
					{Name: "given", Phase: api.GateOpen},
					{Name: "bake", Phase: api.GateWaiting, Reason: api.ReasonSoaking},
					{Name: "board", Phase: api.GateWaiting, Reason: api.ReasonWaitingForApproval, StartTime: reached},
				}}},
			}),
		},
		catalogs: []api.VersionCatalog{{ObjectMeta: metav1.ObjectMeta{Name: "westeurope"}, Status: api.VersionCatalogStatus{
			Conditions: conditions(api.ReadyCondition, "Listed"),
			Versions:   []api.OfferedVersion{{Version: "v1.33.8"}, {Version: "v1.34.6"}, {Version: "v1.35.2"}},
		}}},
		clusters: []*fleet.Cluster{
			cluster("shop", "1.35.2", "1.35.2"), cluster("shop", "1.35.1", ""), cluster("shop", "1.33.8", "1.31.1"),
			cluster("shop", "", ""), cluster("other", "1.30.0", "1.30.0"),
		},
	}
}

// scrape returns the lines of a scrape that begin with the prefix.
func scrape(t *testing.T, w *world, prefix string) []string {
	t.Helper()
	registry := prometheus.NewPedanticRegistry()
	if err := metrics.Register(registry, w, w); err != nil {
		t.Fatal(err)
	}
	families, err := registry.Gather()
	if err != nil {
		t.Fatal(err)
	}
	if problems, err := promlint.NewWithMetricFamilies(families).Lint(); err != nil || len(problems) > 0 {
		t.Errorf("promlint: %v %v", problems, err)
	}
	var text strings.Builder
	for _, family := range families {
		if _, err := expfmt.MetricFamilyToText(&text, family); err != nil {
			t.Fatal(err)
		}
	}
	return slices.DeleteFunc(strings.Split(text.String(), "\n"), func(line string) bool { return !strings.HasPrefix(line, prefix) })
}

func gauges(t *testing.T, w *world) []string {
	return slices.DeleteFunc(scrape(t, w, "sluice_"), func(line string) bool {
		return strings.HasPrefix(line, "sluice_hook_") || strings.HasPrefix(line, "sluice_notifications_")
	})
}

func TestGauges(t *testing.T) {
	want := strings.Split(`sluice_cache_synced 1
sluice_catalog_ready{region="westeurope"} 1
sluice_clusters{minor="unknown",strategy="shop",support="Unknown"} 1
sluice_clusters{minor="v1.31",strategy="shop",support="OutOfSupport"} 1
sluice_clusters{minor="v1.35",strategy="shop",support="Supported"} 2
sluice_clusters_behind{minors="0",strategy="shop"} 2
sluice_clusters_behind{minors="4",strategy="shop"} 1
sluice_clusters_on_unsupported_patch{minor="v1.31",strategy="shop"} 1
sluice_clusters_on_unsupported_patch{minor="v1.35",strategy="shop"} 1
sluice_clusters_without_path{minor="v1.31",strategy="shop"} 1
sluice_node_pools{image="",minor="unknown",strategy="shop"} 2
sluice_node_pools{image="",minor="v1.31",strategy="shop"} 1
sluice_node_pools{image="",minor="v1.35",strategy="shop"} 1
sluice_run_approval_reached_timestamp_seconds{gate="board",run="spring",strategy="shop"} 2000
sluice_run_clusters{progress="Done",run="spring",stage="prod",strategy="shop"} 1
sluice_run_clusters{progress="Excused",run="spring",stage="prod",strategy="shop"} 5
sluice_run_clusters{progress="Failed",run="spring",stage="prod",strategy="shop"} 0
sluice_run_clusters{progress="Updating",run="spring",stage="prod",strategy="shop"} 2
sluice_run_clusters{progress="Waiting",run="spring",stage="prod",strategy="shop"} 4
sluice_run_failed_steps{run="spring",strategy="shop"} 0
sluice_run_failed_steps{run="urgent",strategy="shop"} 2
sluice_run_info{phase="Halted",reason="ClusterFailed",run="urgent",stage="",strategy="shop",wave=""} 1
sluice_run_info{phase="Running",reason="Updating",run="spring",stage="prod",strategy="shop",wave="v1.35.2"} 1
sluice_run_stalled{run="spring",strategy="shop"} 0
sluice_run_stalled{run="urgent",strategy="shop"} 1
sluice_run_start_timestamp_seconds{run="spring",strategy="shop"} 1000
sluice_run_waiting_clusters{reason="WindowClosed",run="spring",strategy="shop"} 4
sluice_runs{phase="Cancelled",strategy="shop"} 0
sluice_runs{phase="Completed",strategy="shop"} 1
sluice_runs{phase="Halted",strategy="shop"} 1
sluice_runs{phase="Pending",strategy="shop"} 0
sluice_runs{phase="Running",strategy="shop"} 1
sluice_runs{phase="Suspended",strategy="shop"} 0
sluice_stage_proven_info{stage="dev",strategy="shop",version="v1.35.2"} 1
sluice_strategy_exception_clusters{reason="Unassigned",strategy="shop"} 3
sluice_strategy_stalled{reason="Governing",strategy="shop"} 0`, "\n")
	if diff := cmp.Diff(want, gauges(t, busyWorld())); diff != "" {
		t.Error(diff)
	}
}

func TestMoreClustersAndCompletedRunsAddNoSeries(t *testing.T) {
	large := busyWorld()
	for i := range 1000 {
		member := cluster("shop", fmt.Sprint("1.35.", i), "")
		member.Key.Name = fmt.Sprint("cluster-", i)
		large.clusters = append(large.clusters, member)
		large.runs = append(large.runs, run(fmt.Sprint("run-", i), large.runs[0].Status))
	}
	if got, want := len(gauges(t, large)), len(gauges(t, busyWorld())); got != want {
		t.Errorf("got %d series, want %d", got, want)
	}
}

func TestAReplicaThatHasNotReadTheFleetSaysOnlyThat(t *testing.T) {
	unsynced, broken := busyWorld(), busyWorld()
	unsynced.unsynced, broken.err = true, errors.New("the cache is not started")
	for _, w := range []*world{unsynced, broken} {
		if got := gauges(t, w); !slices.Equal(got, []string{"sluice_cache_synced 0"}) {
			t.Errorf("got %q", got)
		}
	}
}

func TestCounters(t *testing.T) {
	// The counters belong to the process, so each run of this test counts under a label of its own.
	id := fmt.Sprint(time.Now().UnixNano())
	metrics.ObserveHook(id, metrics.HookHold, time.Second)
	metrics.ObserveHook(id, metrics.HookHold, 2*time.Second)
	metrics.ObserveNotification(api.NotificationFormat(id), nil)
	metrics.ObserveNotification(api.NotificationFormat(id), nil)
	metrics.ObserveNotification(api.NotificationFormat(id), errors.New("status 500"))
	got := scrape(t, &world{unsynced: true}, "sluice_")
	for _, want := range []string{
		`sluice_hook_calls_total{hook=%q,verdict="failure"} 0`, `sluice_hook_calls_total{hook=%q,verdict="hold"} 2`,
		`sluice_hook_duration_seconds_sum{hook=%q} 3`,
		`sluice_notifications_total{format=%q,result="delivered"} 2`, `sluice_notifications_total{format=%q,result="failed"} 1`,
	} {
		if want = fmt.Sprintf(want, id); !slices.Contains(got, want) {
			t.Errorf("%s is not among %q", want, got)
		}
	}
}
