// Package change says what the planner needs to know about whatever a run delivers.
// Each kind of change is a package below this one, and one line in package kinds.
package change

import (
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/step"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/remedy"
	"github.com/capz-sluice/sluice/internal/model/version"
	"github.com/capz-sluice/sluice/internal/model/window"
)

// Kind is one kind of change, such as a Kubernetes version or a node image.
type Kind interface {
	// Unsuited says why the strategy cannot have the run, and is zero if it can.
	Unsuited(run *api.UpdateRun, strategy *api.UpdateStrategy) api.Cause
	// Pin fixes the run's waves in its status, or says why it cannot yet.
	Pin(Rollout) api.Cause
	// Repin replaces what a retry may replace, such as a patch that has been withdrawn.
	Repin(Rollout)
	// Waves returns the changes that a pinned run delivers, in order. There is at least one.
	Waves(Rollout) []Change
	// Follow takes one permit's step from its start to its end.
	Follow(permit *api.ClusterUpdate, situation *step.Situation, now time.Time) step.Decision
}

// Rollout is one run and the fleet that it goes through.
type Rollout struct {
	Run *api.UpdateRun
	// Status is the run's status as this plan will store it. A change writes only what it pins there.
	Status   *api.UpdateRunStatus
	Strategy *api.UpdateStrategy
	// Members are the clusters in a stage that the run does not skip, in the strategy's order.
	Members  []*fleet.Member
	Catalogs version.Catalogs
}

// Change is what one wave of a run delivers.
type Change interface {
	Subject
	Assessor
	Starter
}

// Subject is what a wave is about.
type Subject interface {
	// String names the change in a message.
	String() string
	// Version is the one that the change brings a cluster to. It is zero if the change leaves the version alone.
	Version() version.Version
	// ProofName is the name under which other runs may rely on a proof of the change. It is empty if they may not.
	ProofName() string
	// ProvenBy reports whether a proof of that name also stands for this change.
	ProvenBy(proofName string) bool
	// PossibleTypes are the kinds of step that the wave may have. While none is known, the gates of all apply.
	PossibleTypes() []api.ChangeType
	// EditTime is when the change last became another under the same name. Approvals from before then were not about it.
	EditTime() time.Time
	Audience
}

// Audience says which members a run is for.
type Audience interface {
	// FollowsBumps is true if the wave moves only the clusters for which somebody has asked for it. The other methods matter only then.
	FollowsBumps() bool
	// RequestOf reports whether the run's target is the one that was last asked for on the member, and by whom.
	RequestOf(*fleet.Member) (api.Author, bool)
	// HowToRequest tells people how to ask for the change. The names of a stage's clusters follow it.
	HowToRequest() string
}

// Everyone is the Audience of a change that nobody asks for on a Cluster.
type Everyone struct{}

// FollowsBumps is false.
func (Everyone) FollowsBumps() bool { return false }

// RequestOf finds none.
func (Everyone) RequestOf(*fleet.Member) (api.Author, bool) { return api.Author{}, false }

// HowToRequest is empty.
func (Everyone) HowToRequest() string { return "" }

// Assessor says who needs a step, and who has the change.
type Assessor interface {
	// Prepare says what the whole wave must wait for before any stage is begun or gone on with.
	Prepare(*fleet.Agenda) api.Cause
	// Assess is called for every member in every plan, so it must be cheap.
	Assess(*fleet.Member, Evidence) Assessment
	// Includes reports whether a permit's step is part of this wave, whoever made the permit.
	Includes(*api.ClusterUpdate) bool
	// Observations are what Assess and Blocker go by, besides health.
	Observations() []fleet.ObservationKind
}

// Starter says what blocks a step, and what the step is.
type Starter interface {
	// Unavailable says why the member's region or class does not have its step.
	Unavailable(member *fleet.Member, next version.Version, agenda *fleet.Agenda) api.Cause
	// Blocker says what in the cluster's own objects would keep a step from finishing. Resumes is true if it has begun already.
	Blocker(member *fleet.Member, next version.Version, resumes bool, agenda *fleet.Agenda) api.Cause
	// Window picks the AKS maintenance window that the step keeps to.
	Window(fleet.MaintenanceWindows) window.Schedule
	// Step returns what the permit allows, and a word for it in the permit's name.
	Step(member *fleet.Member, next version.Version) (step api.Step, word string)
}

// Evidence is what the run already knows of a member's stage.
type Evidence struct {
	// Since is when the stage began. It is zero until then.
	Since time.Time
	// Counted is true if the stage has found before that the member has the change.
	Counted bool
}

// Need is how a member relates to a change.
type Need int

// The needs.
const (
	// Undetermined has no step to take now, and is not known to have the change.
	Undetermined Need = iota
	// NeedsStep lacks the change, and is this run's to move.
	NeedsStep
	// HasChange has been given the change. Whether it is healthy with it is another question.
	HasChange
	// NotRequested lacks the change, and nobody has asked for it. Its stage can prove nothing until somebody does.
	NotRequested
	// NotConcerned has nothing to do with the change, as a cluster on another minor has nothing to do with a patch.
	NotConcerned
	// Unreachable can never get the change in this run.
	Unreachable
)

// Assessment is one member's need.
type Assessment struct {
	Need Need
	// Next is the version of the member's next step, if it has one that changes the version.
	Next version.Version
	// Type is the kind of step that the member has to take, or took. It is empty if that is not known.
	Type api.ChangeType
	// Unproven is set with NeedsStep if the member has been given the change, and only a step can show that. No stage's proof stands without it.
	Unproven bool
	// ProvesNothing is set with HasChange if the member is past the change in a way that says nothing of it. It must be well all the same.
	ProvesNothing bool
	// Cause explains every need but HasChange. With NeedsStep, it is set only if the step cannot be named yet.
	Cause api.Cause
}

// Observing is the wait for an observation that has been asked for.
var Observing = api.Cause{Reason: api.ReasonInspecting, Message: "Sluice is taking a fresh look at the cluster"}

// OrGiveUp adds the advice to cancel a run that cannot start, unless the run is only being forecast.
func OrGiveUp(cause api.Cause, run *api.UpdateRun) api.Cause {
	if run.ResourceVersion == "" {
		return cause
	}
	return cause.Advise("To give the run up", remedy.Cancel(run.Name))
}
