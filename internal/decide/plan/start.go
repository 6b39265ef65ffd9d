package plan

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/window"
)

// startClusters fills the current stage's free slots, unless something holds the whole run.
func (r *runPlan) startClusters(runs []*runPlan) {
	if r.wave == nil || !r.started() || r.completed() || r.halted() {
		return
	}
	if cause := cmp.Or(r.pause(), r.blockedBy(runs)); !cause.IsZero() {
		r.cause, r.stalled = cause, false
		return
	}
	if r.current == nil || !r.cause.IsZero() {
		return
	}
	if slices.ContainsFunc(r.current.groups, func(g *waveGroup) bool { return g.open }) {
		r.fill(queuesOf(r.current))
	}
	r.cause = r.stageCause(r.current)
}

func (r *runPlan) blockedBy(runs []*runPlan) api.Cause {
	for _, other := range runs {
		if other.halted() && r.run.Spec.Priority <= other.run.Spec.Priority {
			return api.Causef(api.ReasonBlockedByHaltedRun, "Run %q has halted, and this one has no higher priority. Retry or delete that run. See: kubectl sluice get %s", other.run.Name, other.run.Name)
		}
	}
	return api.Cause{}
}

// queue goes once through some members of a group that wait for their turn.
type queue struct {
	*waveGroup
	rest []standing
	// expired is set for a member that has had a turn, and did not start. It has a queue of its own.
	expired time.Time
}

// queuesOf returns a queue for each open group, and then one for each member whose permit expired, the earliest first.
func queuesOf(stage *waveStage) (groups, expired []*queue) {
	for _, g := range stage.groups {
		if !g.open {
			continue
		}
		groups = append(groups, &queue{waveGroup: g, rest: g.standings})
		for i := range g.standings {
			if at := expiredAt(g.standings[i].member); !at.IsZero() {
				expired = append(expired, &queue{waveGroup: g, rest: g.standings[i : i+1], expired: at})
			}
		}
	}
	slices.SortStableFunc(expired, func(a, b *queue) int { return a.expired.Compare(b.expired) })
	return groups, expired
}

func expiredAt(member *fleet.Member) time.Time {
	if latest := member.Permits.Latest(); latest != nil && latest.Status.Phase == api.PermitExpired {
		return cmp.Or(latest.Status.CompletionTime, &latest.CreationTimestamp).Time
	}
	return time.Time{}
}

func (q *queue) pop() *standing {
	for len(q.rest) > 0 {
		s := &q.rest[0]
		q.rest = q.rest[1:]
		if s.progress == Waiting && s.hasStep && s.reason == "" && expiredAt(s.member).Equal(q.expired) {
			return s
		}
	}
	return nil
}

func (r *runPlan) fill(groups, expired []*queue) {
	queues := slices.Concat(groups, expired)
	stage := r.current
	hours, closed := r.stageHours(stage)
	if !closed.IsZero() {
		for _, q := range queues {
			for s := q.pop(); s != nil; s = q.pop() {
				s.wait(closed)
			}
		}
		return
	}

	// The group with the fewest in flight goes next, so that groups share a stage's slots.
	for active := slices.Clone(groups); len(active) > 0; {
		q := slices.MinFunc(active, func(a, b *queue) int { return cmp.Compare(a.inFlight, b.inFlight) })
		if !q.hasRoom() || !r.startOne(q, hours) {
			active = slices.DeleteFunc(active, func(other *queue) bool { return other == q })
		}
	}

	// Whatever made a permit expire may do so again, so the others go first.
	for _, q := range expired {
		if q.hasRoom() {
			r.startOne(q, hours)
		}
	}
	// Those next in line are looked at now, so that a slot is refilled as soon as it frees.
	inStage := stage.live.concurrency()
	for _, q := range queues {
		inGroup := q.concurrency()
		for s := q.pop(); s != nil; s = q.pop() {
			if inGroup > 0 && inStage > 0 {
				if _, cause := r.readiness(s, hours); !cause.IsZero() && cause != inspecting {
					s.wait(cause)
					continue
				}
				inGroup, inStage = inGroup-1, inStage-1
			}
			s.reason = api.ReasonWaitingForSlot
		}
	}
}

// startOne gives a slot to the queue's next member that does not have to wait, and reports whether there was one.
func (r *runPlan) startOne(q *queue, hours []window.Schedule) bool {
	for s := q.pop(); s != nil; s = q.pop() {
		if cause := r.slots.obstacle(s.member); !cause.IsZero() {
			s.wait(cause)
			continue
		}
		startBefore, cause := r.readiness(s, hours)
		switch s.wait(cause); cause {
		case api.Cause{}:
			r.result.Permits = append(r.result.Permits, r.permit(s, startBefore))
			s.progress = Updating
		case inspecting: // the slot is kept for it, so that the order does not depend on whose look ends first
		default:
			continue
		}
		r.slots.take(q.group, s.member)
		return true
	}
	return false
}

func (r *runPlan) permit(s *standing, startBefore time.Time) *api.ClusterUpdate {
	member, sequence := s.member, s.member.Permits.NextSequence()
	step, what := api.Step{Type: r.run.Spec.Upgrade.Type, KubernetesVersion: s.next.API()}, string(s.next.API())
	if r.imagesOnly() {
		step.NodeImages, what = r.status.NodeImages, "image"
	}
	from := member.ControlPlane.Requested.API()
	if s.resumes != nil {
		from = s.resumes.Spec.FromVersion
	}
	return &api.ClusterUpdate{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: member.Key.Namespace,
			Name:      fleet.ObjectName(member.Key.Name, what, fleet.Hash(string(member.UID), string(r.run.UID), strconv.Itoa(int(sequence)))[:6]),
			Labels:    map[string]string{api.StrategyLabel: r.StrategyName, api.RunLabel: r.run.Name},
		},
		Spec: api.ClusterUpdateSpec{
			ClusterName: member.Key.Name, Upgrade: step, Sequence: sequence, FromVersion: from,
			Resumes: s.resumes != nil, Alone: member.IsManagementCluster(),
			RunRef: &api.RunReference{Name: r.run.Name, UID: r.run.UID}, Attempt: r.status.ObservedAttempt,
			StageName: member.Placement.Stage, GroupName: member.Placement.Group, StartBefore: stamp(startBefore),
		},
	}
}

// stageCause picks what a person should hear first about a stage that is at work.
func (r *runPlan) stageCause(stage *waveStage) api.Cause {
	var stuck, gate, waiting, looking api.Cause
	done, updating := 0, 0
	stage.each(func(g *waveGroup, s *standing) {
		gate = cmp.Or(gate, g.cause)
		switch {
		case s.progress == Done:
			done++
		case s.progress == Updating:
			updating++
			if latest := s.member.Permits.Latest(); stuck.IsZero() && latest != nil && latest.HoldsSlot(r.now) {
				if cause := api.Summary(latest.Status.Conditions); fleet.IsStuck(cause.Reason) {
					stuck = aboutCluster(s.member, cause)
				}
			}
		case s.progress != Waiting || s.reason == "" || s.reason == api.ReasonClusterStopped:
		case s.reason == api.ReasonInspecting:
			looking = api.Cause{Reason: api.ReasonInspecting}
		case waiting.IsZero() || waiting.Reason == api.ReasonWaitingForSlot && s.reason != waiting.Reason:
			waiting = aboutCluster(s.member, r.explain(stage, g, s))
		}
	})
	progress := api.Causef(api.ReasonUpdating, "Stage %q is taking %s: %d of %d done, %d updating", stage.planned.Name, r.waveName(), done, stage.live.size, updating)
	if updating > 0 || !looking.IsZero() {
		return cmp.Or(stuck, progress)
	}
	return cmp.Or(gate, waiting, progress)
}
