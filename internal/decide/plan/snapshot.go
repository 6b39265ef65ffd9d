// Package plan decides who may go. It is a pure function from a snapshot and a time to permits, status and the next wake-up.
package plan

import (
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// Snapshot is all that one strategy's plan depends on. Plan changes none of it.
type Snapshot struct {
	StrategyName string
	// Strategy is nil if runs name a strategy that does not exist.
	Strategy *api.UpdateStrategy
	// Members are the clusters that the strategy selects, sorted by key.
	Members   []*fleet.Member
	Runs      []*api.UpdateRun
	Approvals []*api.UpdateApproval
	Catalogs  version.Catalogs
	// Elsewhere are the clusters outside the strategy that have a step in flight.
	Elsewhere []*fleet.Member
	// HasNodeImageProfile is true if an AutoUpgradeProfile follows node images for the strategy.
	HasNodeImageProfile bool
	// Series returns a check's measurements so far.
	Series func(fleet.CheckID) fleet.Series
	// Extension says why CAPI would not call Sluice's hooks for a namespace, or "" if it would.
	Extension func(namespace string) string
	// Refusals are the permits that the API server has lately refused, by cluster.
	Refusals map[fleet.Key]Refusal
	// MaxObservationAge is how old a look at a cluster may be for a permit to rest on it. Left out, two minutes.
	MaxObservationAge time.Duration
	// Explain asks for RunResult.Members.
	Explain bool
}

// Refusal is why a permit could not be stored.
type Refusal struct {
	Message string
	// Until is when the cluster may have another.
	Until time.Time
}

// Result is what to write, in the order of its fields: halts and status go first.
type Result struct {
	// Runs has one entry for each run of the snapshot, in the order that they get slots.
	Runs           []RunResult
	StrategyStatus api.UpdateStrategyStatus
	// NewRuns are automatic runs for bumped clusters.
	NewRuns []*api.UpdateRun
	Permits []*api.ClusterUpdate
	// Prune are the completed automatic runs past the history limit.
	Prune []*api.UpdateRun

	// Requests are the slow reads that the next plan wants.
	Requests fleet.Requests
	// WakeAt is when the plan changes even if nothing else does. It is zero if it never would.
	WakeAt time.Time
}

// RunResult is the plan for one run.
type RunResult struct {
	Run    *api.UpdateRun
	State  api.RunState
	Status api.UpdateRunStatus
	// Members says where each member stands in the current wave. It is filled only if Snapshot.Explain is set.
	Members []Standing
}

// Progress is where a member stands in a wave.
type Progress string

// The kinds of progress.
const (
	Waiting  Progress = "Waiting"
	Updating Progress = "Updating"
	Done     Progress = "Done"
	Failed   Progress = "Failed"
	Excused  Progress = "Excused"
	// NotConcerned is a member that is not this run's work: not bumped, or on another minor than a Patch run's.
	NotConcerned Progress = "NotConcerned"
)

// Standing is where one member stands in a run's current wave, and why.
type Standing struct {
	Member   *fleet.Member
	Progress Progress
	// Next is the version of the member's next step, if it has one.
	Next version.Version
	// Cause is zero for a member that is done.
	Cause api.Cause
}
