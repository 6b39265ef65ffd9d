// Package wave is the planner's step that finds where every member stands in a run's current wave.
package wave

import (
	"iter"
	"slices"
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/change"
	"github.com/capz-sluice/sluice/internal/decide/membership"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// State is where a member stands in a wave.
type State int

// The states.
const (
	// NeedsStep waits for a permit.
	NeedsStep State = iota
	// Updating has a permit.
	Updating
	// Unconfirmed has no step to take, and has not been seen healthy with the change.
	Unconfirmed
	Done
	Failed
	// Stopped is stopped in Azure. The stage goes on without it.
	Stopped
	// Deferred waits for its team's date. The stage goes on without it, and the run waits for it at its end.
	Deferred
	// Excused is left out by a skip, or because it cannot get the change.
	Excused
	// NotRequested lacks the change, and nobody has asked for it. It keeps its stage from proving anything.
	NotRequested
	// NotConcerned has nothing to do with the change.
	NotConcerned
	stateCount
)

// Member is one cluster in a wave.
type Member struct {
	*fleet.Member
	State State
	// HasChange is true for the members that a proof of the stage is about, whether or not they are Done yet.
	HasChange bool
	// Unproven and ProvesNothing are as in change.Assessment.
	Unproven, ProvesNothing bool
	// Next is the version of its step, if it has one that changes the version. Type is the kind of that step, or of the one it took.
	Next version.Version
	Type api.ChangeType
	// Resumes is the failed permit whose step the next one takes up, or nil.
	Resumes *api.ClusterUpdate
	// Cause is zero for a member that is Done, is Updating with a permit that has not expired, or is not known to wait for anything but its turn.
	Cause api.Cause
}

// Counts sort members by their state.
type Counts [stateCount]int

// Work counts the members that have a step to take or are taking it.
func (c *Counts) Work() int { return c[NeedsStep] + c[Updating] }

// Busy reports whether the members need more time before their after-gates.
func (c *Counts) Busy() bool { return c.Work()+c[Unconfirmed] > 0 }

// Wave is where every member stands with one change.
type Wave struct {
	Change change.Change
	// Stages are those that the run has pinned.
	Stages []*Stage
	// Outside are the members that the run concerns, and that are in none of those stages.
	Outside []Member
	// NextDate is when the first deferral ends, or zero.
	NextDate time.Time
}

// Stage is one stage in a wave.
type Stage struct {
	Planned *api.PlannedStage
	// Progress is the stage's entry in the status that this plan will store.
	Progress *api.StageProgress
	// Live is nil if the strategy no longer has the stage.
	Live   *membership.Stage
	Groups []*Group
	Counts Counts
	// Counted are the members that Progress names.
	Counted membership.Set
	// Late has the members that catch up outside the stage's proof. They are in none of its own groups and counts. It is nil if there are none.
	Late *Stage
}

// Group is one group in a wave.
type Group struct {
	Live    *membership.Group
	Gates   api.Gates
	Members []Member
	Counts  Counts
	stage   *Stage
}

// Name returns the stage's name.
func (s *Stage) Name() api.Name { return s.Planned.Name }

// Name returns the group's name, which is empty in a stage that has no groups.
func (g *Group) Name() api.Name { return g.Live.Spec.Name }

// IsEmpty reports whether the stage has no clusters.
func (s *Stage) IsEmpty() bool { return s.Live == nil || s.Live.Size == 0 }

// IsCompleted reports whether the wave has finished with the stage.
func (s *Stage) IsCompleted() bool { return s.Progress.Phase == api.StageCompleted }

// Members yields the stage's members, each with its group.
func (s *Stage) Members() iter.Seq2[*Group, *Member] {
	return func(yield func(*Group, *Member) bool) {
		for _, group := range s.Groups {
			for i := range group.Members {
				if !yield(group, &group.Members[i]) {
					return
				}
			}
		}
	}
}

// AllMembers yields the stage's members, and then its late ones.
func (s *Stage) AllMembers() iter.Seq2[*Group, *Member] {
	return func(yield func(*Group, *Member) bool) {
		for _, part := range []*Stage{s, s.Late} {
			if part == nil {
				continue
			}
			for group, member := range part.Members() {
				if !yield(group, member) {
					return
				}
			}
		}
	}
}

// Stage returns the stage, or the late part of one, that the group is in.
func (g *Group) Stage() *Stage { return g.stage }

// HasStragglers reports whether some member is deferred, or is catching up.
func (s *Stage) HasStragglers() bool {
	isCatchingUp := s.Late != nil && s.Late.Counts.Busy()
	return s.Counts[Deferred] > 0 || isCatchingUp
}

// Select returns the stage's members that match.
func (s *Stage) Select(matches func(*Member) bool) (selected []*fleet.Member) {
	for _, group := range s.Groups {
		selected = append(selected, group.Select(matches)...)
	}
	return selected
}

// Select returns the group's members that match.
func (g *Group) Select(matches func(*Member) bool) (selected []*fleet.Member) {
	for i := range g.Members {
		if matches(&g.Members[i]) {
			selected = append(selected, g.Members[i].Member)
		}
	}
	return selected
}

// IsDone selects the members that are Done.
func IsDone(member *Member) bool { return member.State == Done }

// IsDeferred selects the members that are Deferred.
func IsDeferred(member *Member) bool { return member.State == Deferred }

// HasChange selects the members that have the change, whether or not they are Done.
func HasChange(member *Member) bool { return member.HasChange }

// Move puts one of the group's members in another state.
func (g *Group) Move(member *Member, state State, cause api.Cause) {
	g.count(member.State, -1)
	member.State, member.Cause = state, cause
	g.count(state, +1)
}

func (g *Group) add(member Member) {
	g.Members = append(g.Members, member)
	g.count(member.State, +1)
}

// late returns the group's counterpart among its stage's late members.
func (g *Group) late() *Group {
	stage := g.stage
	if stage.Late == nil {
		stage.Late = &Stage{Planned: stage.Planned, Progress: stage.Progress, Live: stage.Live}
	}
	groups := &stage.Late.Groups
	if len(*groups) == 0 || (*groups)[len(*groups)-1].Live != g.Live {
		*groups = append(*groups, &Group{Live: g.Live, Gates: g.Gates, stage: stage.Late})
	}
	return (*groups)[len(*groups)-1]
}

func (g *Group) count(state State, n int) {
	g.Counts[state] += n
	g.stage.Counts[state] += n
}

// Types adds the kinds of step that the wave has to those that it had before.
// A cluster that joined a completed stage too late for a step adds none.
func (w *Wave) Types(before []api.ChangeType) []api.ChangeType {
	types := slices.Clone(before)
	for _, stage := range w.Stages {
		for group, member := range stage.AllMembers() {
			tooLate := stage.IsCompleted() && member.State == NeedsStep && group.stage == stage
			if member.Type != "" && !tooLate && !slices.Contains(types, member.Type) {
				types = append(types, member.Type)
			}
		}
	}
	slices.Sort(types)
	return types
}

// MarkMissed excuses the members of a completed stage that joined it without the change. The next wave or run takes them up.
// One that has yet to be observed stays Unconfirmed, since it may turn out to have the change.
func (s *Stage) MarkMissed(cause api.Cause) {
	for group, member := range s.Members() {
		cannotTell := member.State == Unconfirmed && member.Cause.Reason != api.ReasonInspecting && !member.HasChange
		if member.State == NeedsStep || cannotTell {
			group.Move(member, Excused, cause)
		}
	}
}
