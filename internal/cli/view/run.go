package view

import (
	"cmp"
	"fmt"
	"slices"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/cli/text"
	"github.com/capz-sluice/sluice/internal/model/remedy"
)

// Summarize reads a run's own status, and nothing else.
func Summarize(run *api.UpdateRun) Summary {
	status := &run.Status
	s := Summary{
		Name: run.Name, Strategy: run.Spec.StrategyName, Type: cmp.Or(run.Spec.Upgrade.Type, api.UpgradeFull),
		Target: string(run.Spec.Upgrade.KubernetesVersion), ClusterClass: run.Spec.Upgrade.ClusterClass,
		Attempt: run.Spec.Attempt, Phase: cmp.Or(status.Phase, api.RunPending),
		Cause: status.Cause(), Span: spanOf(status.StartTime, status.CompletionTime),
		CurrentWave: status.CurrentWave, CurrentStage: status.CurrentStage, Exceptions: status.Exceptions,
	}
	if len(status.Waves) > 0 {
		s.Target = string(status.Waves[len(status.Waves)-1])
	}
	if s.Reason == "" {
		s.Cause = api.Causef(api.ReasonPlanning, "Sluice has not planned the run yet").Advise("If that lasts", remedy.Doctor())
	}
	for i := range status.Stages {
		s.Counts = Sum(s.Counts, status.Stages[i].Counts)
	}
	return s
}

// Goal says what the run does, such as "Full upgrade to v1.35.2".
func (s *Summary) Goal() string {
	switch {
	case s.Type == "":
		return "your clusters' part"
	case s.ClusterClass.From != "":
		return fmt.Sprintf("move from class %s to %s", s.ClusterClass.From, s.ClusterClass.Name)
	case s.ClusterClass.Name != "":
		return "move to " + classWords(s.ClusterClass.Name)
	case s.Target == "":
		return "new node images"
	}
	return fmt.Sprintf("%s upgrade to %s", s.Type, s.Target)
}

// Subject names what the run delivers, such as v1.35.2 or "class aks-v2".
func (s *Summary) Subject() string {
	return cmp.Or(s.Target, classWords(s.ClusterClass.Name), "node images")
}

// WaveName says what one of the run's waves delivers.
func (r *Run) WaveName(wave *Wave) string {
	switch {
	case wave.Version != "":
		return "wave " + string(wave.Version)
	case r.IsPartial() && r.ClusterClass.Name == "" && !r.takesImages:
		return "your clusters" // until one has a permit, nothing that the person may read tells a class from node images
	}
	return r.Subject()
}

// Progress is the run's phase in the words of its parts.
func (s *Summary) Progress() Progress {
	switch {
	case s.Phase == api.RunCompleted:
		return Done
	case s.Phase == api.RunCancelled:
		return Excused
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
	sorted := slices.Clone(s.runs.Items)
	slices.SortFunc(sorted, func(a, b api.UpdateRun) int {
		return cmp.Or(b.CreationTimestamp.Compare(a.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	})
	unfinished, completed := []Summary{}, []Summary{}
	for i := range sorted {
		if summary := Summarize(&sorted[i]); summary.Phase.Ended() {
			completed = append(completed, summary)
		} else {
			unfinished = append(unfinished, summary)
		}
	}
	return append(unfinished, completed...)
}

// Run builds a run's tree. Stages and gates come from its status, clusters from their UpdateMembers, and steps from the permits.
func (s *State) Run(run *api.UpdateRun) *Run {
	status := &run.Status
	r := &Run{Summary: Summarize(run), Waves: []Wave{}, Unrehearsed: status.Unrehearsed, History: status.History, Unread: s.Unread()}
	if len(status.Plan) == 0 {
		return r
	}
	waves, taken := waveNames(status), s.stepsOf(run)
	current := max(slices.Index(waves, status.CurrentWave), 0)
	for i, wave := range waves {
		switch {
		case i < current:
			r.Waves = append(r.Waves, pastWave(status, wave, place(taken.in(wave))))
		case i > current:
			r.Waves = append(r.Waves, Wave{Version: wave, Progress: Pending})
		case status.Phase.Ended():
			r.Waves = append(r.Waves, r.currentWave(status, place(withExceptions(run, taken.in(wave)))))
		default:
			clusters := s.withMembers(run, taken.in(wave))
			r.Waves = append(r.Waves, r.currentWave(status, place(clusters)))
			r.Unread = append(r.Unread, s.missingMembers(r)...)
		}
	}
	return r
}

// missingMembers says so if the run counts more clusters than have an UpdateMember.
func (s *State) missingMembers(r *Run) []string {
	missing := r.Counts.Clusters
	for range r.Clusters() {
		missing--
	}
	if missing <= 0 || !s.seesEveryMember() {
		return nil
	}
	return []string{string(notPublished(text.Count(missing, "cluster")).Message)}
}

// waveNames returns a run's waves. A run that changes no version has one, with no name.
func waveNames(status *api.UpdateRunStatus) []api.Version {
	if len(status.Waves) == 0 {
		return []api.Version{""}
	}
	return status.Waves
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
	wave := Wave{Version: status.CurrentWave, Progress: r.Progress()}
	for i := range status.Plan {
		stage := newStage(&status.Plan[i], caughtUp(status, status.Plan[i].Name, clusters), clusters)
		wave.Stages, wave.Counts = append(wave.Stages, stage), Sum(wave.Counts, stage.Counts)
		wave.cover(stage.Span)
	}
	wave.CompletionTime, r.Counts = r.CompletionTime, wave.Counts
	return wave
}
