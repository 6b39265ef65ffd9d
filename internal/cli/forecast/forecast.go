// Package forecast runs the real planner forward in simulated time, on a model of the fleet.
package forecast

import (
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/cli/fleetstate"
	"github.com/capz-sluice/sluice/internal/model/fleet"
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
	// Moves are the classes that each stage's clusters leave, in a run to a class.
	Moves       []Move     `json:"moves,omitempty"`
	Approvals   []Approval `json:"approvals,omitempty"`
	Assumptions []string   `json:"assumptions"`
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
	// Class is the one that it has before its steps, in a run to a class.
	Class api.ClassName `json:"clusterClass,omitempty"`
	Steps []Step        `json:"steps,omitempty"`
	// Excused says why the run would go on without it.
	Excused api.Cause `json:"excused,omitzero"`
	// Obstacle is what the run would wait for. The forecast takes it as cured in time.
	Obstacle api.Cause `json:"obstacle,omitzero"`
	// LeftAlone says why a run to a class is not about it.
	LeftAlone api.Message `json:"leftAlone,omitempty"`
	// Refused is what the dry run of its rebase has against that, and Unchecked why there was no dry run.
	Refused   api.Cause `json:"refused,omitzero"`
	Unchecked api.Cause `json:"unchecked,omitzero"`
}

// Step is one permit.
type Step struct {
	// To and Class are both empty for node images.
	To    api.Version   `json:"to,omitempty"`
	Class api.ClassName `json:"clusterClass,omitempty"`
	Start time.Time     `json:"start"`
	End   time.Time     `json:"end"`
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
	// Trials are the dry runs of the members' moves to a class. A member that has none is taken to pass.
	Trials map[fleet.Key]fleet.RebaseTrial
}

// Of answers a question. It changes nothing in the state.
func Of(state *fleetstate.State, question Question) *Forecast {
	s := newSimulation(state, question)
	for s.planFleet() && s.followQueue(s.newQueue()) {
	}
	return s.conclude()
}
