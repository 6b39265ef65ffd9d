package view

import (
	"cmp"
	"slices"
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// Activity is what a stage spent some of its time on.
type Activity string

// The activities. Steps may overlap each other, a halt and a suspension. Time counts as AtGate or OtherWait only if it is nothing else.
const (
	StepDone     Activity = "done"
	StepUnderWay Activity = "updating"
	StepFailed   Activity = "failed"
	Halted       Activity = "halted"
	Suspended    Activity = "suspended"
	AtGate       Activity = "gate"
	// OtherWait is for a window, a slot, a cluster's health or the like. A run keeps no record of which.
	OtherWait Activity = "other"
	// GateAhead is what is left of a soak or a schedule.
	GateAhead Activity = "ahead"
)

// Timeline is a run's report along a time axis: the same steps, events and actions.
type Timeline struct {
	// Span reaches from the first thing in it to the last, which may be ahead.
	Span
	Lanes []*Lane
	// Failures are the steps that have failed, whatever came of the cluster since. The newest is first.
	Failures []Step
	// OtherPatches are no wave's version, but have steps in the lanes of their minor's wave.
	OtherPatches []api.Version
}

// Lane is one stage in one wave. One with no Wave has the steps that belong to none of the run's stages.
type Lane struct {
	Wave *Wave
	Stage
	// GatesToPass are closed, or still to come.
	GatesToPass []Gate
	Time        map[Activity]Spans
}

// Timeline lays out a run, given its tree.
func (s *State) Timeline(tree *Run, now time.Time) *Timeline {
	run := s.FindRun(tree.Name)
	if tree.IsPartial() {
		run, _ = s.outlineOfRun(tree.Name)
	}
	t := &Timeline{Span: Span{tree.StartTime, cmp.Or(tree.CompletionTime, now)}}
	t.addLanes(tree, &run.Status)
	for permit, step := range s.reportSteps(run) {
		// Without the run, nothing says when it began, and so which of the others' steps were beside it.
		if !tree.IsPartial() || isOwn(permit, run) {
			t.addStep(permit, step, now)
		}
	}
	slices.SortStableFunc(t.Failures, func(a, b Step) int { return b.CompletionTime.Compare(a.CompletionTime) })
	if !tree.IsPartial() {
		t.addWaits(newRecord(run, t.CompletionTime), s.SeesSteps() && s.OnlyNamespace() == "")
	}
	for _, lane := range t.Lanes {
		for activity, spans := range lane.Time {
			lane.Time[activity] = spans.Joined(0)
			for _, span := range spans {
				t.cover(span)
			}
		}
	}
	return t
}

func (t *Timeline) addLanes(tree *Run, status *api.UpdateRunStatus) {
	for i := range tree.Waves {
		wave := &tree.Waves[i]
		stages, types := wave.Stages, changeTypes(tree, status)
		if isAhead := len(stages) == 0; isAhead {
			types = []api.ChangeType{api.ChangeMinor} // every wave after the first is a new minor
			for j := range status.Plan {
				stages = append(stages, newStage(&status.Plan[j], &api.StageProgress{Phase: api.StagePending}, nil))
			}
		}
		for _, stage := range stages {
			lane := &Lane{Wave: wave, Stage: stage, Time: map[Activity]Spans{}}
			if !tree.Phase.Ended() {
				lane.GatesToPass = gatesToPass(&stage, status.Plan, types)
			}
			t.Lanes = append(t.Lanes, lane)
		}
	}
}

// changeTypes are those of the current wave. Until it has found a step to take, they are all that the run can have.
func changeTypes(tree *Run, status *api.UpdateRunStatus) []api.ChangeType {
	switch {
	case len(status.ChangeTypes) > 0:
		return status.ChangeTypes
	case tree.ClusterClass.Name != "":
		return []api.ChangeType{api.ChangeClusterClass}
	case tree.Type == api.UpgradeNodeImageOnly:
		return []api.ChangeType{api.ChangeNodeImage}
	case tree.Type == api.UpgradePatch:
		return []api.ChangeType{api.ChangePatch}
	}
	return []api.ChangeType{api.ChangeMinor, api.ChangePatch}
}

// gatesToPass lists them in the order in which the wave meets them. It leaves out those for other types of change.
func gatesToPass(stage *Stage, plan []api.PlannedStage, types []api.ChangeType) []Gate {
	i := slices.IndexFunc(plan, func(planned api.PlannedStage) bool { return planned.Name == stage.Name })
	if i < 0 {
		return nil
	}
	planned, gates := slices.Concat(plan[i].BeforeGates, plan[i].AfterGates), slices.Clone(stage.BeforeGates)
	for j := range plan[i].Groups {
		planned = append(append(planned, plan[i].Groups[j].BeforeGates...), plan[i].Groups[j].AfterGates...)
	}
	for j := range stage.Groups {
		gates = append(append(gates, stage.Groups[j].BeforeGates...), stage.Groups[j].AfterGates...)
	}
	applies := map[api.Name]bool{}
	for _, gate := range planned {
		isListed := slices.ContainsFunc(types, func(t api.ChangeType) bool { return slices.Contains(gate.AppliesTo, t) })
		applies[gate.Name] = isListed || len(gate.AppliesTo) == 0
	}
	return slices.DeleteFunc(append(gates, stage.AfterGates...), func(gate Gate) bool {
		isToCome := gate.Progress == Pending && applies[gate.Name]
		return !isToCome && !gate.Closed()
	})
}

// find returns nil if the run has no such lane. A wave goes by its minor, since a retry may pin another patch.
func (t *Timeline) find(wave api.Version, stage api.Name) *Lane {
	minor := version.Of(wave).Minor
	for _, lane := range t.Lanes {
		if lane.Name == stage && lane.Wave != nil && version.Of(lane.Wave.Version).Minor == minor {
			return lane
		}
	}
	return nil
}

// rest returns the lane for what belongs to no other.
func (t *Timeline) rest() *Lane {
	if len(t.Lanes) == 0 || t.Lanes[len(t.Lanes)-1].Wave != nil {
		t.Lanes = append(t.Lanes, &Lane{Time: map[Activity]Spans{}})
	}
	return t.Lanes[len(t.Lanes)-1]
}

func (t *Timeline) addStep(permit *api.ClusterUpdate, step Step, now time.Time) {
	activity := StepUnderWay
	switch step.Phase {
	case api.PermitSucceeded:
		activity = StepDone
	case api.PermitFailed:
		activity, t.Failures = StepFailed, append(t.Failures, step)
	case api.PermitExpired:
		return
	}
	// A step can end without having begun. It is then a moment.
	span := Span{cmp.Or(step.StartTime, step.CompletionTime), cmp.Or(step.CompletionTime, now)}
	if span.StartTime.IsZero() {
		return
	}
	to := permit.Spec.Upgrade.KubernetesVersion
	lane := t.find(to, cmp.Or(step.Stage, NoStage))
	if lane == nil {
		lane = t.rest()
	} else if to != lane.Wave.Version && !slices.Contains(t.OtherPatches, to) {
		t.OtherPatches = append(t.OtherPatches, to)
	}
	lane.Time[activity] = append(lane.Time[activity], span)
}

func (l *Lane) steps() Spans {
	return slices.Concat(l.Time[StepDone], l.Time[StepUnderWay], l.Time[StepFailed])
}
