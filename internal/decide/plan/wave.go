package plan

import (
	"slices"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// wave is where every member stands in a run's current wave.
type wave struct {
	index int
	// version is zero in a NodeImageOnly run.
	version version.Version
	stages  []*waveStage
	// outside are the members that are in none of the run's stages.
	outside []standing
	// hasMinor and hasPatch say which kinds of step the wave has.
	hasMinor, hasPatch bool
}

type waveStage struct {
	planned  *api.PlannedStage
	progress *api.StageProgress
	// live is nil if the strategy no longer has the stage.
	live   *stage
	groups []*waveGroup
	tally
	// regrouped is true if a NodeImageOnly run finished the stage with other clusters than it now has.
	regrouped bool
}

type waveGroup struct {
	*group
	gates     api.Gates
	standings []standing
	tally
	// open is true if the gates before the group let its clusters start.
	open bool
	// cause is the group's own gate that is closed.
	cause api.Cause
}

// reach is how far the wave has come with a group. The further, the less evidence it asks of a member that needed no step.
type reach int

const (
	atWork reach = iota
	// atAfterGates leaves the nodes to the gates: a soak must see trouble there as its own.
	atAfterGates
	pastProof
)

// tally counts standings by what they mean for a stage or a group.
type tally struct {
	// work have a step to take or are taking it; updating are the latter.
	work, updating int
	// unconfirmed have no step to take, but are not known to be done.
	unconfirmed int
	// unbumped stand in the way of a proof, and are not this run's to move.
	unbumped     int
	done, failed int
	// maybeStarted were stopped when last seen, and may have work by now.
	maybeStarted int
}

func (t *tally) add(s *standing) {
	switch {
	case s.progress == Done:
		t.done++
	case s.progress == Failed:
		t.failed++
	case s.progress == Updating:
		t.work++
		t.updating++
	case s.progress == NotConcerned && s.reason != "":
		t.unbumped++
	case s.maybeStarted:
		t.maybeStarted++
	case s.progress != Waiting || s.reason == api.ReasonClusterStopped:
	case s.hasStep:
		t.work++
	default:
		t.unconfirmed++
	}
}

func (t *tally) busy() bool { return t.work+t.unconfirmed+t.maybeStarted > 0 }

// survey finds where every member stands in the current wave.
func (r *runPlan) survey() {
	index := max(0, slices.Index(r.waves, version.Of(r.status.CurrentWave)))
	r.wave, r.current = &wave{index: index, version: r.waves[index]}, nil
	if len(r.status.Stages) != len(r.status.Plan) {
		r.status.Stages = make([]api.StageProgress, len(r.status.Plan))
	}
	for i := range r.status.Plan {
		r.wave.stages = append(r.wave.stages, r.surveyStage(&r.status.Plan[i], &r.status.Stages[i]))
	}
	for _, member := range r.census.unplaced {
		r.noteOutside(member, member.Placement.Problem)
	}
	for i := range r.Strategy.Spec.Stages {
		name := r.Strategy.Spec.Stages[i].Name
		if slices.ContainsFunc(r.status.Plan, func(planned api.PlannedStage) bool { return planned.Name == name }) {
			continue
		}
		for _, g := range r.census.stages[name].groups {
			for _, member := range g.members {
				r.noteOutside(member, api.Causef(api.ReasonMissed, "Stage %q was added after the run was planned. The next run takes it", name))
			}
		}
	}
}

func (r *runPlan) noteOutside(member *fleet.Member, cause api.Cause) {
	if !r.bumpDriven() || member.Desired == r.target() {
		r.wave.outside = append(r.wave.outside, standing{member: member, progress: Excused, reason: cause.Reason, message: cause.Message})
	}
}

func (r *runPlan) surveyStage(planned *api.PlannedStage, progress *api.StageProgress) *waveStage {
	s := &waveStage{planned: planned, progress: progress, live: r.census.stages[planned.Name]}
	hash := ""
	if s.live != nil {
		hash = s.live.hash
	}
	if progress.Name != planned.Name || progress.SelectorHash != hash {
		*progress = api.StageProgress{Name: planned.Name, Phase: api.StagePending, SelectorHash: hash}
	}
	if s.live == nil {
		return s
	}
	behind := r.leftBehind(s)
	s.regrouped = behind && r.imagesOnly() && progress.MemberHash != s.live.memberHash()
	for _, live := range s.live.groups {
		g := &waveGroup{group: live, gates: live.spec.Gates, standings: make([]standing, len(live.members))}
		if i := slices.IndexFunc(planned.Groups, func(pinned api.PlannedGroup) bool { return pinned.Name == live.spec.Name }); i >= 0 {
			g.gates = planned.Groups[i].Gates
		}
		reach := atWork
		if behind || r.hasProven(s) {
			reach = pastProof
		} else if s.reached(planned.AfterGates) || s.reached(g.gates.AfterGates) {
			reach = atAfterGates
		}
		for i, member := range live.members {
			standing := &g.standings[i]
			*standing = r.standingOf(member, g.group, s, reach)
			r.wave.noteChange(standing)
			awaitsLook := s.regrouped && standing.reason == api.ReasonInspecting
			if behind && standing.progress == Waiting && !awaitsLook {
				standing.leaveBehind()
			}
			g.add(standing)
			s.add(standing)
		}
		s.groups = append(s.groups, g)
	}
	return s
}

// hasProven reports whether the stage's proof covers the wave. A NodeImageOnly run has no proofs.
func (r *runPlan) hasProven(s *waveStage) bool {
	return !r.imagesOnly() && r.proven[s.planned.Name].AtLeast(r.wave.version)
}

// leftBehind reports whether the wave has finished with the stage for good.
func (r *runPlan) leftBehind(s *waveStage) bool {
	return s.progress.Phase == api.StageCompleted && (r.imagesOnly() || r.hasProven(s))
}

func (w *wave) noteChange(s *standing) {
	from := s.member.ControlPlane.Requested
	if w.hasMinor && w.hasPatch {
		return
	}
	if from.AtLeast(w.version) {
		taken := s.member.Permits.LatestTo(w.version)
		if taken == nil {
			return
		}
		from = version.Of(taken.Spec.FromVersion)
	} else if !s.hasStep && s.progress != Updating {
		return
	}
	if from.Minor < w.version.Minor {
		w.hasMinor = true
	} else {
		w.hasPatch = true
	}
}

// applies reports whether the current wave must pass the gate. Where the kind of change is not known, it must.
func (r *runPlan) applies(gate *api.Gate) bool {
	lists := func(change api.ChangeType) bool {
		return len(gate.AppliesTo) == 0 || slices.Contains(gate.AppliesTo, change)
	}
	switch r.run.Spec.Upgrade.Type {
	case api.UpgradeNodeImageOnly:
		return lists(api.ChangeNodeImage)
	case api.UpgradePatch:
		return lists(api.ChangePatch)
	default:
		w := r.wave
		return lists(api.ChangeMinor) && (w.hasMinor || !w.hasPatch) || lists(api.ChangePatch) && (w.hasPatch || !w.hasMinor)
	}
}

// each visits the standings of the stage's members.
func (s *waveStage) each(visit func(*waveGroup, *standing)) {
	for _, g := range s.groups {
		for i := range g.standings {
			visit(g, &g.standings[i])
		}
	}
}
