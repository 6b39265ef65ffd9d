// Package forecast runs the real planner forward in simulated time, on a model of the fleet.
package forecast

import (
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/cli/fleetstate"
)

// Forecast is what a run would do if nothing failed.
type Forecast struct {
	Strategy string      `json:"strategy"`
	Upgrade  api.Upgrade `json:"upgrade"`
	// Run is the unfinished run whose rest this is, if there is one.
	Run   string        `json:"run,omitempty"`
	Waves []api.Version `json:"waves,omitempty"`
	Start time.Time     `json:"start"`
	// Finish is zero if the run would not complete, and Stuck then says why.
	Finish time.Time `json:"finish,omitzero"`
	Stuck  api.Cause `json:"stuck,omitzero"`

	Timeline    []*Period             `json:"timeline"`
	Clusters    []*Cluster            `json:"clusters"`
	Unrehearsed []api.UnrehearsedStep `json:"unrehearsed,omitempty"`
	Approvals   []Approval            `json:"approvals,omitempty"`
	Assumptions []string              `json:"assumptions"`
}

// Period is the time that one wave spends at one gate, or on one stage's steps.
type Period struct {
	Wave  api.Version `json:"wave,omitempty"`
	Stage api.Name    `json:"stage"`
	Gate  api.Name    `json:"gate,omitempty"`
	Rule  string      `json:"rule,omitempty"`
	Steps int         `json:"steps,omitempty"`
	Start time.Time   `json:"start"`
	End   time.Time   `json:"end"`
	// Closed is how much of it windows and freezes keep every cluster waiting.
	Closed api.Duration `json:"closed,omitempty"`
}

// Cluster is one cluster's way through the run.
type Cluster struct {
	api.ClusterReference
	Stage   api.Name    `json:"stage,omitempty"`
	Group   api.Name    `json:"group,omitempty"`
	Version api.Version `json:"version,omitempty"`
	Steps   []Step      `json:"steps,omitempty"`
	// Excused says why the run would go on without it.
	Excused api.Cause `json:"excused,omitzero"`
	// Obstacle is what the run would wait for. The forecast takes it as cured in time.
	Obstacle api.Cause `json:"obstacle,omitzero"`
}

// Step is one permit.
type Step struct {
	// To is empty for node images.
	To    api.Version `json:"to,omitempty"`
	Start time.Time   `json:"start"`
	End   time.Time   `json:"end"`
}

// Approval is a gate that people will be asked to open.
type Approval struct {
	Wave  api.Version `json:"wave,omitempty"`
	Stage api.Name    `json:"stage"`
	Gate  api.Name    `json:"gate"`
	Rule  string      `json:"rule"`
	Time  time.Time   `json:"time"`
}

// Question is what to forecast.
type Question struct {
	Strategy *api.UpdateStrategy
	Upgrade  api.Upgrade
	Start    time.Time
	// StepLength, if it is set, replaces what past steps have shown.
	StepLength time.Duration
}

// Of answers a question. It changes nothing in the state.
func Of(state *fleetstate.State, question Question) *Forecast {
	s := newSimulation(state, question)
	for s.planFleet() && s.followQueue(s.newQueue()) {
	}
	return s.conclude()
}
