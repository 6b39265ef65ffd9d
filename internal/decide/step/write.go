package step

import (
	"time"

	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// Task is a kind of call that a permit makes to Azure or to its cluster.
type Task int

// The tasks.
const (
	// UpgradeImage asks Azure to bring a pool to its newest image.
	UpgradeImage Task = iota
	// ExplainFailure reads the error of a pool's operation.
	ExplainFailure
	// HoldReboots takes kured's lock, and ReleaseReboots drops it.
	HoldReboots
	ReleaseReboots
	// UnregisterDeallocated deletes the Nodes of a pool's switched-off machines that are not at its version.
	UnregisterDeallocated
)

// Write is one call. It starts only once its decision's status is stored, and runs in the background.
type Write struct {
	Task Task
	Pool string
	// Version is the pool's, for UnregisterDeallocated.
	Version version.Version
	// Pin is the only image that UpgradeImage may get, if it is set.
	Pin version.Image
	// Operation is the one that ExplainFailure reads.
	Operation string
	// Until is when the lock of HoldReboots expires by itself.
	Until time.Time
}

// Outcome is how the last errand of a kind went. It is zero where there was none since Sluice started.
type Outcome struct {
	Running bool
	// Time is when the errand ended.
	Time time.Time
	// Error is why it failed or, for ExplainFailure, why the operation did.
	Error *fleet.AzureError

	// Operation is the one that UpgradeImage started. Offered is set instead if Azure would not have handed out the Pin.
	Operation string
	Offered   version.Image
	// Held is true if HoldReboots took a lock. Rebooting are the nodes that kept it from doing so.
	Held      bool
	Rebooting []string
}

func (o Outcome) Ended() bool { return !o.Running && !o.Time.IsZero() }

// OutcomeKey names one of a permit's errands.
type OutcomeKey struct {
	Task Task
	Pool string
}

// Key names the errand's outcome.
func (e Write) Key() OutcomeKey { return OutcomeKey{e.Task, e.Pool} }

// Perform starts an errand unless it is under way, and returns its last outcome. It is repeated at an interval for as long as it is not settled.
func (p *Progress) Perform(errand Write, settled func(Outcome) bool) Outcome {
	const interval = 10 * time.Second
	outcome := p.Outcomes[errand.Key()]
	switch again := outcome.Time.Add(interval); {
	case outcome.Running || outcome.Ended() && settled(outcome):
	case p.Now.Before(again):
		p.WakeBy(again)
	default:
		p.Writes = append(p.Writes, errand)
	}
	return outcome
}
