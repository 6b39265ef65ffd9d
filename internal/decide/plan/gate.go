package plan

import (
	"fmt"
	"slices"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/window"
)

// gateVisit is one gate that the wave has reached.
type gateVisit struct {
	*runPlan
	gate     *api.Gate
	progress *api.GateProgress
	stage    *waveStage
	// group is nil for a gate of the stage itself.
	group *waveGroup
}

// passGates opens the gates of one place in order. It returns the cause of the first that stays closed.
func (r *runPlan) passGates(s *waveStage, g *waveGroup, gates []api.Gate) api.Cause {
	for i := range gates {
		gate := &gates[i]
		if !r.applies(gate) || s.opened(gate.Name) {
			continue
		}
		if s.gate(gate.Name) == nil {
			s.progress.Gates = append(s.progress.Gates, api.GateProgress{Name: gate.Name, Phase: api.GateWaiting, StartTime: *stamp(r.now)})
		}
		visit := gateVisit{runPlan: r, gate: gate, progress: s.gate(gate.Name), stage: s, group: g}
		if cause := visit.try(); !cause.IsZero() {
			return cause
		}
	}
	return api.Cause{}
}

func (v gateVisit) try() api.Cause {
	if reason, skipped := v.skips.gates[v.gate.Name]; skipped && v.gate.Approval == nil {
		return v.open(api.GateSkipped, api.Messagef("Gate %q was skipped: %s", v.gate.Name, reason))
	}
	switch {
	case v.gate.Approval != nil:
		return v.approval()
	case v.gate.Schedule != nil:
		return v.schedule()
	case v.gate.Check != nil:
		return v.check()
	default:
		return v.soak()
	}
}

func (v gateVisit) open(phase api.GatePhase, message api.Message) api.Cause {
	*v.progress = api.GateProgress{Name: v.gate.Name, Phase: phase, Message: message, StartTime: v.progress.StartTime, OpenTime: stamp(v.now)}
	v.record(api.EventGateOpened, v.stage.planned.Name, message)
	return api.Cause{}
}

func (v gateVisit) wait(cause api.Cause) api.Cause {
	v.progress.Reason, v.progress.Message = cause.Reason, cause.Message
	return cause
}

func (v gateVisit) fail(problem string) api.Cause {
	cause := api.Causef(api.ReasonGateFailed, "Gate %q has failed: %s. Fix it, then: kubectl sluice retry %s", v.gate.Name, problem, v.run.Name)
	v.progress.Phase, v.progress.OpenTime, v.progress.SoakingSince = api.GateFailed, nil, nil
	v.halt(cause)
	return v.wait(cause)
}

func (v gateVisit) schedule() api.Cause {
	opens, err := window.NextStart(*v.gate.Schedule, v.progress.StartTime.Time)
	if err != nil {
		return v.fail(err.Error())
	}
	if !v.now.Before(opens) {
		return v.open(api.GateOpen, api.Messagef("Gate %q has opened on schedule", v.gate.Name))
	}
	v.wakeAt(opens)
	v.progress.OpenTime = stamp(opens)
	return v.wait(api.Causef(api.ReasonWaitingForSchedule, "Gate %q opens on %s. To go now: kubectl sluice skip %s --gate %s --reason ...", v.gate.Name, moment(opens), v.run.Name, v.gate.Name))
}

func (v gateVisit) check() api.Cause {
	series := v.measure(fleet.CheckRequest{ID: fleet.CheckID{Occasion: v.occasion(), Name: v.gate.Name}, Check: v.gate.Check, Subject: v.subject(nil)})
	switch {
	case series.Failed(v.gate.Check):
		return v.fail(series.Problem)
	case series.Passing():
		return v.open(api.GateOpen, api.Messagef("The check of gate %q has passed", v.gate.Name))
	case series.Problem != "":
		return v.wait(api.Causef(api.ReasonWaitingForCheck, "The check of gate %q has not passed yet: %s", v.gate.Name, series.Problem))
	}
	return v.wait(api.Causef(api.ReasonWaitingForCheck, "Waiting for the check of gate %q", v.gate.Name))
}

// occasion differs for every run, attempt, wave and visit, so that no measurement carries over.
func (v gateVisit) occasion() string {
	return fmt.Sprintf("%s/%d/%s/%s/%d", v.run.UID, v.status.ObservedAttempt, v.status.CurrentWave, v.gate.Name, v.progress.StartTime.Unix())
}

func (v gateVisit) subject(member *fleet.Member) fleet.Subject {
	subject := fleet.Subject{Version: v.status.CurrentWave, Run: v.run.Name, Stage: v.stage.planned.Name}
	if v.group != nil {
		subject.Group = v.group.spec.Name
	}
	if member != nil {
		subject.Cluster, subject.Group = member.Cluster, member.Placement.Group
		if v.imagesOnly() {
			subject.Version = member.Version().API()
		}
	}
	return subject
}

// measure asks for a check to be run, and returns its measurements so far.
func (p *planner) measure(request fleet.CheckRequest) fleet.Series {
	p.result.Requests.Checks = append(p.result.Requests.Checks, request)
	return p.Series(request.ID)
}

func (s *waveStage) gate(name api.Name) *api.GateProgress {
	for i := range s.progress.Gates {
		if s.progress.Gates[i].Name == name {
			return &s.progress.Gates[i]
		}
	}
	return nil
}

func (s *waveStage) opened(name api.Name) bool {
	gate := s.gate(name)
	return gate != nil && (gate.Phase == api.GateOpen || gate.Phase == api.GateSkipped)
}

func (s *waveStage) reached(gates []api.Gate) bool {
	return slices.ContainsFunc(gates, func(gate api.Gate) bool { return s.gate(gate.Name) != nil })
}

func (s *waveStage) forget(gates []api.Gate) {
	for _, gate := range gates {
		s.progress.Gates = slices.DeleteFunc(s.progress.Gates, func(progress api.GateProgress) bool { return progress.Name == gate.Name })
	}
}

// FindGate looks for a gate in a run's pinned plan, and then in the strategy, which may be nil.
func FindGate(pinned []api.PlannedStage, strategy *api.UpdateStrategy, name api.Name) *api.Gate {
	var places []api.Gates
	for _, stage := range pinned {
		places = append(places, stage.Gates)
		for _, group := range stage.Groups {
			places = append(places, group.Gates)
		}
	}
	if strategy != nil {
		for _, stage := range strategy.Spec.Stages {
			places = append(places, stage.Gates)
			for _, group := range stage.Groups {
				places = append(places, group.Gates)
			}
		}
	}
	for _, place := range places {
		for _, gate := range slices.Concat(place.BeforeGates, place.AfterGates) {
			if gate.Name == name {
				return &gate
			}
		}
	}
	return nil
}
