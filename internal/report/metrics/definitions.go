// Package metrics describes the fleet and its runs to Prometheus.
// No label holds a cluster's name or a message, and a completed run has no series of its own.
package metrics

import (
	"strings"

	"github.com/prometheus/client_golang/prometheus"
)

// Type is the type of a metric.
type Type string

// The metric types.
const (
	Gauge     Type = "gauge"
	Counter   Type = "counter"
	Histogram Type = "histogram"
)

// Definition describes one metric.
type Definition struct {
	Name   string
	Type   Type
	Labels []string
	Help   string
}

// Definitions lists every metric, in the order of the reference page.
func Definitions() []Definition { return definitions }

var definitions []Definition

func define(name string, metricType Type, labels, help string) Definition {
	definition := Definition{Name: name, Type: metricType, Labels: strings.Fields(labels), Help: help}
	definitions = append(definitions, definition)
	return definition
}

func gauge(name, labels, help string) *prometheus.Desc {
	return prometheus.NewDesc(name, help, define(name, Gauge, labels, help).Labels, nil)
}

func counter(name, labels, help string) *prometheus.CounterVec {
	return prometheus.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, define(name, Counter, labels, help).Labels)
}

func histogram(name, labels, help string, buckets ...float64) *prometheus.HistogramVec {
	return prometheus.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, define(name, Histogram, labels, help).Labels)
}

var (
	cacheSynced = gauge("sluice_cache_synced", "",
		"1 once this replica has read the fleet. While it is 0, the other gauges are absent.")
	clusters = gauge("sluice_clusters", "strategy minor support",
		"Clusters that a strategy selects, by the oldest minor among control plane and pools, and by its AKS support status.")
	clustersBehind = gauge("sluice_clusters_behind", "strategy minors",
		"Clusters by how many minors they are behind their region's newest.")
	clustersOnOldPatch = gauge("sluice_clusters_on_unsupported_patch", "strategy minor",
		"Clusters whose patch AKS does not support.")
	clustersWithoutPath = gauge("sluice_clusters_without_path", "strategy minor",
		"Clusters that cannot reach their region's newest version without skipping a minor.")
	nodePools = gauge("sluice_node_pools", "strategy minor image",
		"Node pools by their minor and node image, as ASO last read them.")
	catalogReady = gauge("sluice_catalog_ready", "region",
		"1 if the region's VersionCatalog is Ready.")

	strategyStalled = gauge("sluice_strategy_stalled", "strategy reason",
		"1 if the strategy's Stalled condition is true, otherwise 0.")
	strategyExceptions = gauge("sluice_strategy_exception_clusters", "strategy reason",
		"Selected clusters that no run can upgrade.")
	stageProven = gauge("sluice_stage_proven_info", "strategy stage version",
		"1 for the newest version that a stage has proven.")

	runs = gauge("sluice_runs", "strategy phase",
		"Runs in each phase.")
	runInfo = gauge("sluice_run_info", "strategy run phase reason wave stage",
		"1 for each unfinished run, with where it stands.")
	runStalled = gauge("sluice_run_stalled", "strategy run",
		"1 if an unfinished run's Stalled condition is true, otherwise 0.")
	runStarted = gauge("sluice_run_start_timestamp_seconds", "strategy run",
		"When an unfinished run started.")
	runFailedSteps = gauge("sluice_run_failed_steps", "strategy run",
		"Failed steps of an unfinished run, over all its attempts.")
	runClusters = gauge("sluice_run_clusters", "strategy run stage progress",
		"Clusters in an unfinished run's current wave: Done, Updating, Waiting, Failed or Excused.")
	runWaiting = gauge("sluice_run_waiting_clusters", "strategy run reason",
		"Clusters of an unfinished run's current stage that have not started, by the reason.")
	approvalReached = gauge("sluice_run_approval_reached_timestamp_seconds", "strategy run gate",
		"When a running run reached an approval gate that it still waits at.")

	hookCalls = counter("sluice_hook_calls_total", "hook verdict",
		"Calls from Cluster API, by the verdict: pass, hold, or failure where Sluice could not decide or had no safe plan.")
	hookDuration = histogram("sluice_hook_duration_seconds", "hook",
		"Time taken to answer a call from Cluster API.", 0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10)
	notifications = counter("sluice_notifications_total", "format result",
		"Attempts to deliver a notification: delivered or failed.")
)
