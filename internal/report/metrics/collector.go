package metrics

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// listTimeout is within Prometheus's default of ten seconds for a scrape.
const listTimeout = 5 * time.Second

// Inventory holds the clusters.
type Inventory interface {
	Synced() bool
	All() []*fleet.Cluster
}

// Register adds every metric to the registry. Gauges are computed at each scrape, so none outlives its object.
func Register(registry prometheus.Registerer, cache client.Reader, inventory Inventory) error {
	return errors.Join(
		registry.Register(&collector{cache: cache, inventory: inventory}),
		registry.Register(hookCalls), registry.Register(hookDuration), registry.Register(notifications),
	)
}

type collector struct {
	cache     client.Reader
	inventory Inventory
}

func (*collector) Describe(out chan<- *prometheus.Desc) {
	for _, definition := range definitions {
		if definition.Type == Gauge {
			out <- prometheus.NewDesc(definition.Name, definition.Help, definition.Labels, nil)
		}
	}
}

// Collect reports a failure as a gauge, since an error would fail the scrape and hide the hooks' metrics too.
func (c *collector) Collect(out chan<- prometheus.Metric) {
	var strategies api.UpdateStrategyList
	var allRuns api.UpdateRunList
	var catalogs api.VersionCatalogList
	synced := c.inventory.Synced() && c.list(&strategies, &allRuns, &catalogs)
	scrape(out).set(cacheSynced, oneIf(synced))
	if synced {
		scrape(out).strategies(strategies.Items)
		scrape(out).runs(strategies.Items, allRuns.Items)
		scrape(out).clusters(c.inventory.All(), strategies.Items, catalogs.Items)
	}
}

func (c *collector) list(lists ...client.ObjectList) bool {
	ctx, cancel := context.WithTimeout(context.Background(), listTimeout)
	defer cancel()
	for _, list := range lists {
		if err := c.cache.List(ctx, list, client.UnsafeDisableDeepCopy); err != nil {
			log.Log.Error(err, "Could not read the cache for metrics")
			return false
		}
	}
	return true
}

type scrape chan<- prometheus.Metric

func (s scrape) set(desc *prometheus.Desc, value int64, labels ...string) {
	s <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, float64(value), labels...)
}

func oneIf(condition bool) int64 {
	if condition {
		return 1
	}
	return 0
}

// byReason adds up the summaries, since a series may be sent only once.
func (s scrape) byReason(desc *prometheus.Desc, summaries []api.ClusterSummary, labels ...string) {
	counts := map[api.Reason]int64{}
	for _, summary := range summaries {
		counts[summary.Reason] += int64(summary.Count)
	}
	for reason, count := range counts {
		s.set(desc, count, append(labels, string(reason))...)
	}
}

func (s scrape) strategies(strategies []api.UpdateStrategy) {
	for i := range strategies {
		name, status := strategies[i].Name, &strategies[i].Status
		stalled := meta.IsStatusConditionTrue(status.Conditions, api.StalledCondition)
		s.set(strategyStalled, oneIf(stalled), name, string(api.Summary(status.Conditions).Reason))
		s.byReason(strategyExceptions, status.Exceptions, name)
		for _, stage := range status.Stages {
			if stage.ProvenVersion != "" {
				s.set(stageProven, 1, name, string(stage.Name), string(stage.ProvenVersion))
			}
		}
	}
}

func (s scrape) runs(strategies []api.UpdateStrategy, all []api.UpdateRun) {
	counts := map[[2]string]int64{}
	for i := range strategies {
		for _, phase := range []api.RunPhase{api.RunPending, api.RunRunning, api.RunSuspended, api.RunHalted, api.RunCompleted, api.RunCancelled} {
			counts[[2]string{strategies[i].Name, string(phase)}] = 0
		}
	}
	for i := range all {
		phase := cmp.Or(all[i].Status.Phase, api.RunPending)
		counts[[2]string{all[i].Spec.StrategyName, string(phase)}]++
		if !phase.Ended() {
			s.unfinishedRun(&all[i], phase)
		}
	}
	for labels, count := range counts {
		s.set(runs, count, labels[:]...)
	}
}

func (s scrape) unfinishedRun(run *api.UpdateRun, phase api.RunPhase) {
	strategy, name, status := run.Spec.StrategyName, run.Name, &run.Status
	reason := api.Summary(status.Conditions).Reason
	s.set(runInfo, 1, strategy, name, string(phase), string(reason), string(status.CurrentWave), string(status.CurrentStage))
	s.set(runStalled, oneIf(meta.IsStatusConditionTrue(status.Conditions, api.StalledCondition)), strategy, name)
	s.set(runFailedSteps, int64(status.FailedSteps), strategy, name)
	if status.StartTime != nil {
		s.set(runStarted, status.StartTime.Unix(), strategy, name)
	}
	s.byReason(runWaiting, status.Waiting, strategy, name)
	for _, stage := range status.Stages {
		for progress, count := range map[string]int32{
			"Done": stage.Done, "Updating": stage.Updating, "Waiting": stage.Waiting, "Failed": stage.Failed, "Excused": stage.Excused,
		} {
			s.set(runClusters, int64(count), strategy, name, string(stage.Name), progress)
		}
		for _, gate := range stage.Gates {
			if phase == api.RunRunning && gate.Phase == api.GateWaiting && gate.Reason == api.ReasonWaitingForApproval {
				s.set(approvalReached, gate.StartTime.Unix(), strategy, name, string(gate.Name))
			}
		}
	}
}
