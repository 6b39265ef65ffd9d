package plan

import (
	"cmp"
	"slices"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// walkStages takes the wave through the stages in order, and reports whether it has passed them all.
func (r *runPlan) walkStages() bool {
	if !r.pinImages() {
		return false
	}
	for i, stage := range r.wave.stages {
		r.status.CurrentStage = stage.planned.Name
		// A proof only matters to those who wait for it.
		awaited := slices.ContainsFunc(r.wave.stages[i+1:], func(later *waveStage) bool { return later.work > 0 || r.imagesOnly() && later.busy() })
		if !r.passStage(stage, awaited) {
			r.current = stage
			return false
		}
	}
	return true
}

// passStage reports whether the wave may go on to the next stage. If not, it has set the run's cause.
func (r *runPlan) passStage(s *waveStage, awaited bool) bool {
	name := s.planned.Name
	_, skipped := r.skips.stages[name]
	empty := s.live == nil || s.live.size == 0
	switch {
	case s.regrouped:
		r.watchUnconfirmed(s)
		return s.unconfirmed == 0
	case r.leftBehind(s):
		return true
	case skipped, empty && s.planned.Optional:
		return s.passOver()
	case r.bumpDriven() && !awaited && s.work == 0 && s.progress.StartTime == nil:
		return s.passOver() // its bumps are done
	case empty:
		r.stall(api.Causef(api.ReasonEmptyStage, "Stage %q matches no cluster, so it can prove nothing. Fix its selector or the clusters' labels, or: kubectl sluice skip %s --stage %s --reason ...", name, r.run.Name, name))
		return false
	case s.work == 0 && s.maybeStarted == 0 && r.hasProven(s) && s.progress.StartTime == nil:
		return r.completeStage(s)
	}

	if s.progress.StartTime == nil {
		s.progress.StartTime = stamp(r.now)
	}
	r.watchUnconfirmed(s)
	if !r.passBeforeGates(s) || !r.passGroups(s) {
		return false
	}
	if cause := r.unproven(s); !cause.IsZero() {
		if !awaited {
			return s.passOver()
		}
		r.cause, r.stalled = cause, cause.Reason == api.ReasonNothingProven
		return false
	}
	s.progress.Phase = api.StageAfterGates
	if r.cause = r.passGates(s, nil, s.planned.AfterGates); !r.cause.IsZero() {
		return false
	}
	return r.completeStage(s)
}

// passOver goes on without a proof. It is decided afresh in every plan, so it lasts only while its grounds do.
func (s *waveStage) passOver() bool {
	s.progress.Phase = api.StageSkipped
	return true
}

func (r *runPlan) completeStage(s *waveStage) bool {
	name := s.planned.Name
	if !r.imagesOnly() && !r.hasProven(s) {
		r.proven[name] = r.wave.version
	}
	if r.imagesOnly() {
		s.progress.MemberHash = s.live.memberHash()
	}
	if s.progress.Phase != api.StageCompleted {
		s.progress.Phase, s.progress.CompletionTime = api.StageCompleted, stamp(r.now)
		r.record(api.EventStageCompleted, name, api.Messagef("Stage %q has proven %s", name, r.waveName()))
	}
	return true
}

// passBeforeGates guards the start of clusters, so a stage with no work does not need them.
func (r *runPlan) passBeforeGates(s *waveStage) bool {
	if s.work == 0 {
		return true
	}
	if r.cause = r.passGatesIfAnyCanStart(s, nil, s.planned.BeforeGates); !r.cause.IsZero() {
		s.progress.Phase = api.StageBeforeGates
		return false
	}
	return true
}

// passGatesIfAnyCanStart asks nobody to open the way for clusters whose regions do not have the version.
func (r *runPlan) passGatesIfAnyCanStart(s *waveStage, only *waveGroup, gates []api.Gate) api.Cause {
	if slices.ContainsFunc(gates, func(gate api.Gate) bool { return r.applies(&gate) && !s.opened(gate.Name) }) {
		var cause api.Cause
		anyCanStart := false
		s.each(func(g *waveGroup, member *standing) {
			if anyCanStart || only != nil && g != only || !member.hasStep && member.progress != Updating {
				return
			}
			if missing := r.notOffered(member); missing.IsZero() {
				anyCanStart = true
			} else {
				cause = cmp.Or(cause, aboutCluster(member.member, missing))
			}
		})
		if !anyCanStart {
			return cause
		}
	}
	return r.passGates(s, only, gates)
}

// passGroups takes the groups through their own gates, side by side, and reports whether all have finished.
func (r *runPlan) passGroups(s *waveStage) bool {
	s.progress.Phase = api.StageUpdating
	if s.updating > 0 {
		s.forget(s.planned.AfterGates) // they were not about the cluster that has joined since
	}
	finished := true
	for _, g := range s.groups {
		if g.updating > 0 {
			s.forget(g.gates.AfterGates)
		}
		switch {
		case g.work > 0:
			g.cause = r.passGatesIfAnyCanStart(s, g, g.gates.BeforeGates)
			g.open = g.cause.IsZero()
		case !g.busy() && g.done > 0 && g.unbumped == 0:
			g.cause = r.passGates(s, g, g.gates.AfterGates)
		}
		finished = finished && !g.busy() && g.cause.IsZero()
	}
	return finished
}

// unproven says why a stage whose work is over still cannot prove the wave.
func (r *runPlan) unproven(s *waveStage) api.Cause {
	name := s.planned.Name
	switch {
	case r.hasProven(s):
	case s.unbumped > 0:
		var names []string
		s.each(func(_ *waveGroup, member *standing) {
			if member.progress == NotConcerned && member.reason != "" {
				names = append(names, member.member.Key.String())
			}
		})
		return api.Causef(api.ReasonWaitingForBump, "Waiting for stage %q to prove %s. Bump its clusters to that version or later: %s", name, r.waveName(), fleet.Names(names))
	case s.done == 0:
		return api.Causef(api.ReasonNothingProven, "No cluster of stage %q has %s, so the stage proves nothing. Bring one back and retry, or: kubectl sluice skip %s --stage %s --reason ...", name, r.waveName(), r.run.Name, name)
	}
	return api.Cause{}
}

// watchUnconfirmed asks for looks at the members that have no step to take and are not known to be done.
func (r *runPlan) watchUnconfirmed(s *waveStage) {
	s.each(func(_ *waveGroup, member *standing) {
		if member.progress != Waiting || member.hasStep {
			return
		}
		since := r.attemptBegan()
		if r.imagesOnly() {
			if began := s.progress.StartTime.Time; since.Before(began) {
				since = began
			}
			r.look(fleet.ObservationRequest{Kind: fleet.ObserveImages, Cluster: member.member.Cluster, After: since})
		}
		r.look(fleet.ObservationRequest{Kind: fleet.ObserveHealth, Cluster: member.member.Cluster, After: since})
	})
}

func (p *planner) look(request fleet.ObservationRequest) {
	request.Strategy = p.Strategy
	p.result.Requests.Observations = append(p.result.Requests.Observations, request)
}

func aboutCluster(member *fleet.Member, cause api.Cause) api.Cause {
	return api.Causef(cause.Reason, "%s: %s", member.Key, cause.Message)
}
