package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/cli/text"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// Summarize reads a run's own status, and nothing else.
func Summarize(run *api.UpdateRun) Summary {
	status := &run.Status
	s := Summary{
		Name: run.Name, Strategy: run.Spec.StrategyName, Type: cmp.Or(run.Spec.Upgrade.Type, api.UpgradeFull),
		Target: string(run.Spec.Upgrade.KubernetesVersion), Attempt: run.Spec.Attempt, Phase: cmp.Or(status.Phase, api.RunPending),
		Cause: api.Summary(status.Conditions), Span: spanOf(status.StartTime, status.CompletionTime),
		CurrentWave: status.CurrentWave, CurrentStage: status.CurrentStage, Exceptions: status.Exceptions,
	}
	if len(status.Waves) > 0 {
		s.Target = string(status.Waves[len(status.Waves)-1])
	}
	if s.Reason == "" {
		s.Cause = api.Causef(api.ReasonPlanning, "Sluice has not planned the run yet. If that lasts: kubectl sluice doctor")
	}
	for i := range status.Stages {
		s.Counts = Sum(s.Counts, status.Stages[i].Counts)
	}
	return s
}

// Goal says what the run does, such as "Full upgrade to v1.35.2".
func (s *Summary) Goal() string {
	if s.Type == api.UpgradeNodeImageOnly {
		return "new node images"
	}
	return fmt.Sprintf("%s upgrade to %s", s.Type, s.Target)
}

// Progress is the run's phase in the words of its parts.
func (s *Summary) Progress() Progress {
	switch {
	case s.Phase == api.RunCompleted:
		return Done
	case s.Phase == api.RunHalted:
		return Failed
	case s.Phase == api.RunPending:
		return Pending
	case s.Phase == api.RunRunning && s.Reason == api.ReasonUpdating:
		return Updating
	default:
		return Waiting
	}
}

// Summaries returns every run: the unfinished first, and among those alike the newest first.
func (s *State) Summaries() []Summary {
	runs := slices.Clone(s.Runs.Items)
	slices.SortFunc(runs, func(a, b api.UpdateRun) int {
		return cmp.Or(b.CreationTimestamp.Compare(a.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	})
	unfinished, completed := []Summary{}, []Summary{}
	for i := range runs {
		if summary := Summarize(&runs[i]); summary.Phase == api.RunCompleted {
			completed = append(completed, summary)
		} else {
			unfinished = append(unfinished, summary)
		}
	}
	return append(unfinished, completed...)
}

// Run builds a run's tree. Stages and gates are as the manager stored them; it has seen what the plugin cannot.
func (s *State) Run(run *api.UpdateRun, now time.Time) *Run {
	status := &run.Status
	r := &Run{Summary: Summarize(run), Waves: []Wave{}, Unrehearsed: status.Unrehearsed, History: status.History, Unread: s.Unread}
	if len(status.Plan) == 0 {
		return r
	}
	waves := status.Waves
	if len(waves) == 0 {
		waves = []api.Version{""}
	}
	current, steps := max(slices.Index(waves, status.CurrentWave), 0), s.stepsOf(run)
	for i, wave := range waves {
		taken := steps[version.Of(wave).Minor]
		switch {
		case i < current:
			r.Waves = append(r.Waves, pastWave(status, wave, taken))
		case i > current:
			r.Waves = append(r.Waves, Wave{Version: wave, Progress: Pending})
		default:
			if standings := s.standings(run, now); standings != nil {
				taken = placeStandings(status, standings)
			} else {
				taken = s.withNotes(status, taken)
			}
			r.Waves = append(r.Waves, r.currentWave(status, taken))
		}
	}
	return r
}

func pastWave(status *api.UpdateRunStatus, name api.Version, steps placed) Wave {
	wave := Wave{Version: name, Progress: Done}
	for _, planned := range status.Plan {
		stage := Stage{Place: Place{Name: planned.Name, Progress: Done}}
		for _, name := range steps.groupNames(&planned) {
			if group := newGroup(name, steps[planned.Name][name]); group.Counts.Clusters > 0 {
				group.Progress = Done
				stage.Groups, stage.Counts = append(stage.Groups, group), Sum(stage.Counts, group.Counts)
				stage.cover(group.Span)
			}
		}
		for _, entry := range status.History {
			if entry.Wave == name && entry.StageName == planned.Name {
				stage.cover(spanOf(&entry.Time, &entry.Time))
			}
		}
		wave.Stages, wave.Counts = append(wave.Stages, stage), Sum(wave.Counts, stage.Counts)
		wave.cover(stage.Span)
	}
	return wave
}

func (r *Run) currentWave(status *api.UpdateRunStatus, clusters placed) Wave {
	wave := Wave{Version: status.CurrentWave, Progress: r.Progress(), Counts: r.Counts}
	for i := range status.Plan {
		planned, progress := &status.Plan[i], api.StageProgress{Phase: api.StagePending}
		if j := slices.IndexFunc(status.Stages, func(s api.StageProgress) bool { return s.Name == planned.Name }); j >= 0 {
			progress = status.Stages[j]
		}
		stage := newStage(planned, &progress, clusters)
		wave.Stages = append(wave.Stages, stage)
		wave.cover(stage.Span)
	}
	wave.CompletionTime = r.CompletionTime
	return wave
}

func newStage(planned *api.PlannedStage, progress *api.StageProgress, clusters placed) Stage {
	stage := Stage{Place: Place{Name: planned.Name, Counts: progress.Counts, Span: spanOf(progress.StartTime, progress.CompletionTime)}}
	reached, finished := progress.Phase != api.StagePending, progress.Phase.Finished()
	begun := reached && progress.Phase != api.StageBeforeGates
	stage.BeforeGates = gatesOf(planned.BeforeGates, progress, begun)
	stage.AfterGates = gatesOf(planned.AfterGates, progress, finished)
	for _, name := range clusters.groupNames(planned) {
		group := newGroup(name, clusters[planned.Name][name])
		if i := slices.IndexFunc(planned.Groups, func(g api.PlannedGroup) bool { return g.Name == name }); i >= 0 {
			group.BeforeGates = gatesOf(planned.Groups[i].BeforeGates, progress, finished || begun && group.Counts.Waiting == 0)
			group.AfterGates = gatesOf(planned.Groups[i].AfterGates, progress, finished || progress.Phase == api.StageAfterGates)
		}
		group.settle(begun, finished || begun && group.Counts.Waiting+group.Counts.Updating == 0 && allOpen(group.AfterGates))
		stage.Groups = append(stage.Groups, group)
	}
	stage.settle(reached, finished)
	if progress.Phase == api.StageSkipped {
		stage.Progress = Excused
	}
	return stage
}

func allOpen(gates []Gate) bool {
	return !slices.ContainsFunc(gates, func(gate Gate) bool { return gate.Progress != Done && gate.Progress != Excused })
}

func newGroup(name api.Name, clusters []Cluster) Group {
	group := Group{Place: Place{Name: name}, Clusters: clusters}
	for i := range clusters {
		count(&group.Counts, clusters[i].Progress)
		group.cover(clusters[i].Span)
	}
	return group
}

// settle sets the progress from the counts and the gates.
func (p *Place) settle(reached, finished bool) {
	gateFailed := slices.ContainsFunc(slices.Concat(p.BeforeGates, p.AfterGates), func(gate Gate) bool { return gate.Progress == Failed })
	switch {
	case p.Counts.Failed > 0 || gateFailed:
		p.Progress = Failed
	case finished:
		p.Progress = Done
	case p.Counts.Updating > 0:
		p.Progress = Updating
	case reached:
		p.Progress = Waiting
	default:
		p.Progress = Pending
	}
	if !finished {
		p.CompletionTime = time.Time{}
	}
}

// gatesOf leaves out the gates that the wave has gone past without a record: they did not apply to it.
func gatesOf(planned []api.Gate, stage *api.StageProgress, passed bool) []Gate {
	var gates []Gate
	for i := range planned {
		gate := Gate{Name: planned[i].Name, Rule: Rule(&planned[i]), Progress: Pending}
		j := slices.IndexFunc(stage.Gates, func(g api.GateProgress) bool { return g.Name == gate.Name })
		if j >= 0 {
			gate.record(&stage.Gates[j])
			gates = slices.DeleteFunc(gates, func(earlier Gate) bool { return earlier.Progress == Pending })
		}
		if j >= 0 || !passed {
			gates = append(gates, gate)
		}
	}
	return gates
}

func (g *Gate) record(progress *api.GateProgress) {
	g.Cause, g.Span = api.Cause{Reason: progress.Reason, Message: progress.Message}, spanOf(&progress.StartTime, progress.OpenTime)
	switch progress.Phase {
	case api.GateOpen:
		g.Progress = Done
	case api.GateSkipped:
		g.Progress = Excused
	case api.GateFailed:
		g.Progress = Failed
	case api.GateWaiting:
		g.Progress, g.OpensAt, g.CompletionTime = Waiting, g.CompletionTime, time.Time{}
	}
}

// Rule says what opens a gate.
func Rule(gate *api.Gate) string {
	switch {
	case gate.Approval != nil:
		rule := text.Count(max(gate.Approval.MinApprovals, 1), "approval")
		if groups := gate.Approval.UserGroups; len(groups) > 0 {
			rule += " from " + strings.Join(groups, " or ")
		}
		return rule
	case gate.Schedule != nil:
		days := cmp.Or(text.Join(gate.Schedule.Days, ", "), "any day")
		return fmt.Sprintf("%s at %s %s", days, gate.Schedule.Start, cmp.Or(gate.Schedule.TimeZone, "UTC"))
	case gate.Check != nil:
		return "check"
	default:
		return "soak " + string(gate.Soak)
	}
}
