package plan

import (
	"fmt"
	"slices"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/remedy"
)

func (r *run) overrules(other *run) bool {
	return fleet.Overrules(r.stored, &r.status, other.stored, &other.status)
}

// haltIfOverruled keeps two runs from undoing each other's steps. It replaces the cause of an earlier halt, whose advice to retry would undo the newer run.
func (r *rollout) haltIfOverruled(others []*rollout) {
	if !r.canGiveWay() {
		return
	}
	i := slices.IndexFunc(others, func(other *rollout) bool { return other.isAtWork() && other.overrules(r.run) })
	if i < 0 {
		return
	}
	newer := others[i]
	cause := api.Causef(api.ReasonSuperseded, "Run %q, which is newer, takes clusters of this run to %s", newer.stored.Name, newer.target()).About(api.Facts{RunName: newer.stored.Name})
	lead := "To undo that, and go on with this run"
	if r.target().FollowsBumps() {
		lead = fmt.Sprintf("If clusters ask for %s again", r.target())
	}
	r.status.Halt = nil
	r.halt(cause.Advise(lead, remedy.Retry(r.stored.Name)).Advise("Otherwise give it up", remedy.Cancel(r.stored.Name)))
}

func (r *rollout) isAtWork() bool {
	return r.current != nil && r.started() && !r.ended() && !r.halted() && r.unprepared.IsZero()
}

// canGiveWay is true of a run for requests only once it has halted and nobody asks for its change. Until then, each member's request decides between the runs.
func (r *rollout) canGiveWay() bool {
	if r.current == nil || !r.started() || r.ended() || r.status.IsSuperseded() {
		return false
	}
	if !r.target().FollowsBumps() {
		return true
	}
	return r.halted() && !slices.ContainsFunc(r.facts.Members, func(member *fleet.Member) bool {
		_, isRequested := r.target().RequestOf(member)
		return isRequested
	})
}
