package admit

import (
	"cmp"
	"slices"
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/wave"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// queue goes once through some members of a group that wait for their turn.
type queue struct {
	group *wave.Group
	rest  []wave.Member
	turn  turn
	now   time.Time
}

// turn is what sets a member apart from the others. One whose turn is not zero has a queue of its own.
type turn struct {
	// expiredAt is set, in Unix seconds, for a member that has had a turn and did not start.
	expiredAt int64
	expedited bool
}

func turnOf(member *fleet.Member, now time.Time) turn {
	own := turn{expedited: member.IsExpedited(now)}
	if latest := member.Permits.Latest(); latest != nil && latest.Status.Phase == api.PermitExpired {
		own.expiredAt = fleet.EndOf(latest).Unix()
	}
	return own
}

// queuesOf returns a queue for each member that is expedited, one for each group, and one for each member whose permit expired, the earliest first.
func queuesOf(groups []*wave.Group, now time.Time) (expedited, ordinary, expired []*queue) {
	for _, group := range groups {
		ordinary = append(ordinary, &queue{group: group, rest: group.Members, now: now})
		for i := range group.Members {
			own := turnOf(group.Members[i].Member, now)
			if own == (turn{}) {
				continue
			}
			if q := (&queue{group: group, rest: group.Members[i : i+1], turn: own, now: now}); own.expiredAt != 0 {
				expired = append(expired, q)
			} else {
				expedited = append(expedited, q)
			}
		}
	}
	slices.SortStableFunc(expired, func(a, b *queue) int { return cmp.Compare(a.turn.expiredAt, b.turn.expiredAt) })
	return expedited, ordinary, expired
}

// pop returns the next member that waits for nothing known but its turn, or nil.
func (q *queue) pop() *wave.Member {
	for len(q.rest) > 0 {
		member := &q.rest[0]
		q.rest = q.rest[1:]
		if member.State == wave.NeedsStep && member.Cause.IsZero() && turnOf(member.Member, q.now) == q.turn {
			return member
		}
	}
	return nil
}
