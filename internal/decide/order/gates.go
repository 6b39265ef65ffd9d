package order

import (
	"cmp"
	"slices"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/gate"
	"github.com/capz-sluice/sluice/internal/decide/wave"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// place is a stage, or one of its groups, with its gates.
type place struct {
	stage *wave.Stage
	// groups are all of the stage's, or the one.
	groups []*wave.Group
	name   api.Name
	gates  api.Gates
	counts *wave.Counts
}

// placeOf returns a group's place or, with none, the stage's.
func placeOf(stage *wave.Stage, group *wave.Group) place {
	if group == nil {
		return place{stage, stage.Groups, "", stage.Planned.Gates, &stage.Counts}
	}
	return place{stage, []*wave.Group{group}, group.Name(), group.Gates, &group.Counts}
}

func (p place) selectMembers(matches func(*wave.Member) bool) (selected []*fleet.Member) {
	for _, group := range p.groups {
		selected = append(selected, group.Select(matches)...)
	}
	return selected
}

// passBeforeGates guards the start of steps, so a place with no work does not need them.
func (w *walk) passBeforeGates(stage *wave.Stage, group *wave.Group) api.Cause {
	p := placeOf(stage, group)
	if p.counts.Work() == 0 || w.Gates.AllPassed(p.gates.BeforeGates, stage.Progress) {
		return api.Cause{}
	}
	if cause := w.noneCanStart(p); !cause.IsZero() {
		return cause
	}
	return w.passGates(p, p.gates.BeforeGates)
}

// noneCanStart keeps people from being asked to open the way for clusters whose regions do not have the change.
func (w *walk) noneCanStart(p place) (first api.Cause) {
	if p.counts[wave.Updating] > 0 {
		return api.Cause{}
	}
	for _, group := range p.groups {
		for i := range group.Members {
			member := &group.Members[i]
			if member.State != wave.NeedsStep {
				continue
			}
			cause := member.Cause
			if cause.IsZero() && member.Resumes == nil {
				cause = w.Change.Unavailable(member.Member, member.Next, w.Agenda)
			}
			if cause.IsZero() {
				return cause
			}
			first = cmp.Or(first, member.Blame(cause))
		}
	}
	return first
}

// passAfterGates needs no gate if another proof has them all.
func (w *walk) passAfterGates(stage *wave.Stage, group *wave.Group, proven bool) api.Cause {
	p := placeOf(stage, group)
	if w.Gates.AllPassed(p.gates.AfterGates, stage.Progress) {
		return api.Cause{}
	}
	if proven {
		gate.Reset(stage.Progress, slices.DeleteFunc(slices.Clone(p.gates.AfterGates), func(g api.Gate) bool {
			return gate.IsPassed(gate.ProgressOf(stage.Progress, g.Name))
		}))
		return api.Cause{}
	}
	countMembers(stage, p.selectMembers(wave.HasChange))
	leaveBehind(stage, p.selectMembers(wave.IsDeferred))
	return w.passGates(p, p.gates.AfterGates)
}

func (w *walk) passGates(p place, gates []api.Gate) api.Cause {
	at := gate.Place{Stage: p.stage.Progress, Group: p.name, Done: p.selectMembers(wave.IsDone), HasWork: p.counts.Work() > 0}
	result := w.Gates.Pass(gates, at, w.Agenda)
	for _, event := range result.Events {
		w.Events = append(w.Events, Event{event, p.stage.Name()})
	}
	if result.Failed() {
		w.Failure = cmp.Or(w.Failure, result.Closed)
	}
	return result.Closed
}
