package forecast

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/change"
	"github.com/capz-sluice/sluice/internal/decide/change/kinds"
	"github.com/capz-sluice/sluice/internal/decide/plan"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/reason"
	"github.com/capz-sluice/sluice/internal/model/window"
)

// queue has the members of the current stage that wait only for their turn.
//
// A plan costs as much as the fleet is large, and a fleet needs as many plans as it is large. To keep a forecast linear,
// slots are refilled by plans that see only the members in flight and those at the front of the queue. Only their permits
// are kept: gates, stages and waves move in plans of the whole fleet.
type queue struct {
	lines []*line
	// byGroup has a line for every group that has members waiting or in flight.
	byGroup map[api.Name]*line
	stage   api.Name
	// snapshot has the limits as counts, since a percentage of the front would be too small.
	snapshot plan.Snapshot
	wakeAt   time.Time
	// needsFleet is true if a plan of the front alone would come out differently.
	needsFleet bool
	// nextDate is when the first deferral ends, or zero.
	nextDate time.Time
}

// line is one group's part of a queue, in the planner's order.
type line struct {
	waiting  []*member
	inFlight int
	// gated is true if the group has gates after it.
	gated bool
	// lookahead is how many members the planner is shown, and scanned how far into the line they go.
	lookahead, scanned int
	// blocked counts those shown that wait for more than a slot.
	blocked int
	// enough is true once a plan has shown that none beyond those could have started.
	enough bool
}

func (s *simulation) newQueue() *queue {
	q := &queue{byGroup: map[api.Name]*line{}, stage: s.run.Status.CurrentStage, snapshot: s.snapshot}
	sizes := map[api.Name]int{}
	for i := range s.positions {
		position := &s.positions[i]
		placement, queued := &position.Member.Placement, position.Waits() && reason.Queued.Has(position.Cause.Reason)
		q.noteOverrides(position, queued, s.now)
		if placement.Stage != q.stage {
			continue
		}
		sizes[placement.Group]++
		if !queued && position.State != api.MemberUpdating {
			continue
		}
		l := q.byGroup[placement.Group]
		if l == nil {
			l = &line{lookahead: 1, gated: s.hasAfterGates(placement.Group)}
			q.byGroup[placement.Group], q.lines = l, append(q.lines, l)
		}
		if queued {
			l.waiting = append(l.waiting, s.members[position.Member.Key])
		} else {
			l.inFlight++
		}
	}
	q.needsFleet = q.needsFleet || s.movesClass() && s.classNeedsFleet(q)
	run := *s.run
	// The earlier stages are left out: without their members, their proofs would fall.
	current := max(0, slices.IndexFunc(run.Status.Stages, func(stage api.StageProgress) bool { return stage.Name == q.stage }))
	run.Status.History, run.Status.Outline, run.Status.Plan, run.Status.Stages = nil, nil, run.Status.Plan[current:], run.Status.Stages[current:]
	q.snapshot.Runs, q.snapshot.Strategy = []*api.UpdateRun{&run}, withCounts(s.snapshot.Strategy, q.stage, sizes)
	return q
}

// noteOverrides allows for a member that is expedited or comes late, and so takes its turn outside the lines.
func (q *queue) noteOverrides(position *plan.Position, queued bool, now time.Time) {
	if len(position.Member.Overrides) > 0 {
		_, until := position.Member.Deferral(now)
		q.nextDate, q.needsFleet = earlier(q.nextDate, until), q.needsFleet || queued || position.State == api.MemberUpdating
	}
}

func (s *simulation) hasAfterGates(group api.Name) bool {
	return slices.ContainsFunc(s.run.Status.Plan, func(stage api.PlannedStage) bool {
		return slices.ContainsFunc(stage.Groups, func(g api.PlannedGroup) bool { return g.Name == group && len(g.AfterGates) > 0 })
	})
}

// withCounts turns one stage's percentages into counts, given the sizes of its groups.
func withCounts(strategy *api.UpdateStrategy, name api.Name, sizes map[api.Name]int) *api.UpdateStrategy {
	fix := func(limits *api.Limits, size int) {
		if limits.MaxConcurrency != nil {
			count, _ := intstr.GetScaledValueFromIntOrPercent(limits.MaxConcurrency, size, false) // the planner has validated it
			limits.MaxConcurrency = new(intstr.FromInt(max(count, 1)))
		}
	}
	strategy = strategy.DeepCopy()
	for i := range strategy.Spec.Stages {
		if stage := &strategy.Spec.Stages[i]; stage.Name == name {
			total := sizes[""]
			for j := range stage.Groups {
				fix(&stage.Groups[j].Limits, sizes[stage.Groups[j].Name])
				total += sizes[stage.Groups[j].Name]
			}
			fix(&stage.Limits, total)
		}
	}
	return strategy
}

// followQueue refills slots until the whole fleet needs a plan. It is false if nothing would ever happen again.
func (s *simulation) followQueue(q *queue) bool {
	if opens := s.stageGateOpens(); !opens.IsZero() && !q.needsFleet {
		s.wakeAt = earlier(opens, q.nextDate) // a soak's hourly checkpoints are for restarts, and change nothing here
	}
	for first := true; ; first = false {
		next := s.nextEvent(s.wakeAt, q.wakeAt)
		if next.IsZero() || next.Sub(s.Start) > horizon {
			return next.IsZero() && !first
		}
		if len(s.inFlight) == 0 && len(q.lines) > 0 {
			period := s.period(q.stage, "")
			period.Closed, period.End = api.DurationOf(period.Closed.Or(0)+next.Sub(s.now)), next
		}
		if drained := q.noteEnded(s.advance(next)); drained || q.needsFleet || next.Equal(s.wakeAt) {
			return true
		}
		s.refill(q)
	}
}

// stageGateOpens is when the gate that holds the whole stage is expected to open, or zero.
func (s *simulation) stageGateOpens() time.Time {
	for _, stage := range s.run.Status.Stages {
		i := slices.IndexFunc(stage.Gates, func(gate api.GateProgress) bool { return gate.Phase == api.GateWaiting && gate.OpenTime != nil })
		isAtItsGates := stage.Name == s.run.Status.CurrentStage && stage.Phase != api.StageUpdating
		if i >= 0 && isAtItsGates && stage.Gates[i].OpenTime.After(s.now) {
			return stage.Gates[i].OpenTime.Time
		}
	}
	return time.Time{}
}

// noteEnded reports whether the stage has finished, or a group with gates after it, or a step has ended that the queue knows nothing of.
func (q *queue) noteEnded(ended []*member) bool {
	for _, m := range ended {
		l := q.byGroup[m.Placement.Group]
		if l == nil || m.Placement.Stage != q.stage || !m.Permits.Latest().IssuedBy(q.snapshot.Runs[0]) || m.isBehind(q.snapshot.Runs[0]) {
			return true
		}
		l.inFlight, l.lookahead = l.inFlight-1, l.lookahead+1
		if l.gated && !l.busy() {
			return true
		}
	}
	return !slices.ContainsFunc(q.lines, (*line).busy)
}

func (l *line) busy() bool { return l.inFlight > 0 || len(l.waiting) > 0 }

// isBehind reports whether the member has another step to take in this wave.
func (m *member) isBehind(run *api.UpdateRun) bool {
	return m.Permits.Latest().Spec.Upgrade.KubernetesVersion != run.Status.CurrentWave
}

// refill plans for the front of the queue, and for more of it for as long as slots may be left over.
func (s *simulation) refill(q *queue) {
	for {
		if !s.showFront(q) {
			return
		}
		result := s.plan(q.snapshot)
		positions := result.Runs[0].Members
		if s.cure(positions) || !s.sawEnough(q, positions) {
			continue
		}
		s.issue(result.Permits)
		q.wakeAt = earlier(q.wakeAt, result.WakeAt)
		for _, permit := range result.Permits {
			q.byGroup[permit.Spec.GroupName].inFlight++
		}
		for _, l := range q.lines {
			l.dropStarted()
		}
		return
	}
}

// showFront puts the members in flight and the front of each line in the snapshot. It is false if there is no front.
func (s *simulation) showFront(q *queue) bool {
	members := make([]*fleet.Member, 0, 2*len(s.inFlight)+len(q.lines))
	q.wakeAt = time.Time{}
	for _, l := range q.lines {
		shown := 0
		for l.scanned = 0; l.scanned < len(l.waiting) && shown < l.lookahead; l.scanned++ {
			if m := l.waiting[l.scanned]; m.closedUntil.After(s.now) {
				q.wakeAt = earlier(q.wakeAt, m.closedUntil)
			} else {
				members, shown = append(members, &m.Member), shown+1
			}
		}
		l.enough, l.blocked = l.scanned == len(l.waiting), 0
	}
	if len(members) == 0 {
		return false
	}
	for _, m := range s.inFlight {
		members = append(members, &m.Member)
	}
	q.snapshot.Members = members
	return true
}

// sawEnough reports whether every line had a member that waits for what all behind it wait for too. It lengthens the lookahead of the others.
func (s *simulation) sawEnough(q *queue, positions []plan.Position) bool {
	for i := range positions {
		position := &positions[i]
		l := q.byGroup[position.Member.Placement.Group]
		if !position.Waits() || l == nil || position.Member.Placement.Stage != q.stage {
			continue
		}
		if position.Cause.Reason != api.ReasonWaitingForSlot {
			l.blocked++
		}
		switch position.Cause.Reason {
		case api.ReasonWaitingForSlot, api.ReasonFrozen:
			l.enough = true
		case api.ReasonWindowClosed:
			if own := s.ownWindow(position.Member); own == nil {
				l.enough = true
			} else if opening, opens := own.Next(s.now); opens {
				s.members[position.Member.Key].closedUntil = opening.Start
			}
		}
	}
	enough := true
	for _, l := range q.lines {
		if !l.enough {
			l.lookahead, enough = 2*l.lookahead, false
		}
	}
	return enough
}

// ownWindow returns the maintenance window that a member's step keeps to.
func (s *simulation) ownWindow(m *fleet.Member) window.Schedule {
	rollout := change.Rollout{Run: s.run, Status: &s.run.Status, Strategy: s.snapshot.Strategy}
	return kinds.Of(s.Upgrade.Type).Waves(rollout)[0].Window(m.Windows)
}

// dropStarted takes the members that have got a permit out of the line, without moving those behind them.
func (l *line) dropStarted() {
	front := l.scanned
	for _, m := range slices.Backward(l.waiting[:l.scanned]) {
		if m.stepEnd.IsZero() {
			front--
			l.waiting[front] = m
		}
	}
	l.waiting, l.lookahead = l.waiting[front:], l.blocked+1
}
