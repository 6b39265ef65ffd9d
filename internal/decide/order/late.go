package order

import (
	"cmp"
	"slices"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/membership"
	"github.com/capz-sluice/sluice/internal/decide/wave"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// A deferred cluster keeps nobody waiting whom the others of its stage can vouch for. When its date comes, it catches up beside the later stages:
// behind its own stage's before-gates and within its limits, but outside that stage's proof.

// CatchUp is a stage's late members, and the groups of them that may start.
type CatchUp struct {
	Stage *wave.Stage
	Open  []*wave.Group
}

// leaveBehind notes that the stage is proving the change without these members.
func leaveBehind(stage *wave.Stage, deferred []*fleet.Member) {
	if len(deferred) == 0 {
		return
	}
	late := membership.Decode(stage.Progress.LateMembers)
	if added := slices.DeleteFunc(deferred, late.Has); len(added) > 0 {
		stage.Progress.LateMembers = late.With(added).Encode()
	}
}

// catchUp takes a stage's late members through their before-gates. The wave must have reached the stage.
func (w *walk) catchUp(stage *wave.Stage) {
	late := stage.Late
	if late == nil || !late.Counts.Busy() {
		return
	}
	w.ObserveUndecided(late, w.Agenda)
	ready, closed := CatchUp{Stage: late}, w.passBeforeGates(late, nil)
	for _, group := range late.Groups {
		cause := closed
		if cause.IsZero() {
			cause = w.passBeforeGates(late, group)
		}
		if cause.IsZero() {
			ready.Open = append(ready.Open, group)
		}
		for i := range group.Members {
			if member := &group.Members[i]; member.State == wave.NeedsStep {
				member.Cause = cmp.Or(member.Cause, cause)
			}
		}
	}
	w.CatchUps = append(w.CatchUps, ready)
}

// allDeferred explains a stage that has only deferred members to show the change with.
func (w *walk) allDeferred(stage *wave.Stage) api.Cause {
	first := slices.MinFunc(stage.Select(wave.IsDeferred), func(a, b *fleet.Member) int {
		_, aUntil := a.Deferral(w.Now)
		_, bUntil := b.Deferral(w.Now)
		return aUntil.Compare(bUntil)
	})
	return first.Blame(first.Deferred(w.Now)).Wrapf(api.ReasonDeferred, "Only a deferred cluster can prove %s for stage %q. ", w.Change, stage.Name())
}
