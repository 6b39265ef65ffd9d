package admit

import (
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
	// expiredAt is set for a member that has had a turn, and did not start. Such a member has a queue of its own.
	expiredAt time.Time
}

// queuesOf returns a queue for each group, and then one for each member whose permit expired, the earliest first.
func queuesOf(groups []*wave.Group) (ordinary, expired []*queue) {
	for _, group := range groups {
		ordinary = append(ordinary, &queue{group: group, rest: group.Members})
		for i := range group.Members {
			if at := expiredAt(group.Members[i].Member); !at.IsZero() {
				expired = append(expired, &queue{group: group, rest: group.Members[i : i+1], expiredAt: at})
			}
		}
	}
	slices.SortStableFunc(expired, func(a, b *queue) int { return a.expiredAt.Compare(b.expiredAt) })
	return ordinary, expired
}

func expiredAt(member *fleet.Member) time.Time {
	if latest := member.Permits.Latest(); latest != nil && latest.Status.Phase == api.PermitExpired {
		return fleet.EndOf(latest)
	}
	return time.Time{}
}

// pop returns the next member that waits for nothing known but its turn, or nil.
func (q *queue) pop() *wave.Member {
	for len(q.rest) > 0 {
		member := &q.rest[0]
		q.rest = q.rest[1:]
		if member.State == wave.NeedsStep && member.Cause.IsZero() && expiredAt(member.Member).Equal(q.expiredAt) {
			return member
		}
	}
	return nil
}
