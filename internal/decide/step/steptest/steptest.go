// Package steptest builds the situation that the tests of a step start from.
package steptest

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/step"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// Three minors in a row.
var (
	V33 = version.Of("v1.33.8")
	V34 = version.Of("v1.34.6")
	V35 = version.Of("v1.35.2")
)

// World is a cluster, its permit and the time.
type World struct {
	step.Situation
	Permit *api.ClusterUpdate
	Now    time.Time
	// Measured is what every check has measured.
	Measured fleet.Series
}

// NewWorld returns a governed cluster at V33, with a running run's permit for V34.
func NewWorld() *World {
	w := &World{Now: time.Date(2026, time.March, 2, 9, 0, 0, 0, time.UTC)}
	w.Permit = &api.ClusterUpdate{ObjectMeta: metav1.ObjectMeta{Name: "permit", CreationTimestamp: metav1.NewTime(w.Now)}, Spec: api.ClusterUpdateSpec{
		Upgrade: api.Step{KubernetesVersion: V34.API()}, Sequence: 1, StageName: "prod",
		RunRef: &api.RunReference{Name: "up", UID: "uid"}, StartBefore: new(metav1.NewTime(w.Now.Add(api.StartWithin))),
	}}
	w.Permit.Labels = map[string]string{api.StrategyLabel: "shop"}
	w.Strategy = &api.UpdateStrategy{ObjectMeta: metav1.ObjectMeta{Name: "shop"}, Spec: api.UpdateStrategySpec{
		VersionSource: api.VersionSourceUpdateRun, Stages: []api.Stage{{Name: "dev"}, {Name: "prod"}},
	}}
	w.Runs = []api.UpdateRun{{ObjectMeta: metav1.ObjectMeta{Name: "up", UID: "uid"}, Status: RunningAt("prod", V34)}}
	w.Member = fleet.Member{
		Cluster: &fleet.Cluster{
			Identity: fleet.Identity{Key: fleet.Key{Namespace: "team", Name: "checkout"}}, Desired: V33, Changed: w.Now, ControlPlane: SettledAt(V33),
			Pools: []fleet.Pool{{Name: "user", TopologyName: "user", Machines: fleet.Machines{Count: 1}, Part: SettledAt(V33)}},
		},
		Placement: fleet.Placement{Strategies: []string{"shop"}, Stage: "prod", Enforced: true},
		Permits:   fleet.Permits{w.Permit},
	}
	return w
}

// Observed returns the situation, with what has been measured.
func (w *World) Observed() *step.Situation {
	return WithMeasurements(&w.Situation, w.Permit, w.Measured)
}

// WithMeasurements gives every check of a permit the same series.
func WithMeasurements(situation *step.Situation, permit *api.ClusterUpdate, series fleet.Series) *step.Situation {
	situation.Measurements = fleet.Measurements{}
	for _, id := range situation.CheckIDs(permit) {
		situation.Measurements[id] = series
	}
	return situation
}

// RunningAt returns the status of a run whose wave is updating the stage.
func RunningAt(stage api.Name, wave version.Version) api.UpdateRunStatus {
	return api.UpdateRunStatus{
		Phase: api.RunRunning, CurrentWave: wave.API(), CurrentStage: stage,
		Plan: []api.PlannedStage{{Name: stage}}, Stages: []api.StageProgress{{Name: stage, Phase: api.StageUpdating}},
	}
}

// SettledAt returns a control plane or pool that Azure confirms at the version.
func SettledAt(v version.Version) fleet.Part {
	return fleet.Part{Requested: v, Reported: v, State: fleet.Succeeded, Synced: true}
}

// Kubelets returns one node at each version, named after it.
func Kubelets(versions ...version.Version) (all []fleet.Kubelet) {
	for _, v := range versions {
		all = append(all, fleet.Kubelet{Version: v, Nodes: fleet.NodeNames{First: []string{"node-" + v.String()}, Count: 1}})
	}
	return all
}
