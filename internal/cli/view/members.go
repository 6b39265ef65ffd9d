package view

import (
	"cmp"
	"maps"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/reason"
	"github.com/capz-sluice/sluice/internal/model/remedy"
)

// notPublished is the cause of clusters that a strategy selects, and that have no UpdateMember.
func notPublished(clusters string) api.Cause {
	return api.Causef(api.ReasonPlanning, "Sluice has published no UpdateMember for %s yet", clusters).Advise("If that lasts", remedy.Doctor())
}

// catchingUp is the cause of a member that is a moment behind its run.
func catchingUp() api.Cause {
	return api.Causef(api.ReasonPlanning, "Sluice has not published the cluster's place in this wave yet").Advise("If that lasts", remedy.Doctor())
}

// entryOf returns where a member stands in the run's current wave, or nil if it does not say.
func entryOf(member *api.UpdateMember, run *api.UpdateRun) *api.MemberRun {
	i := slices.IndexFunc(member.Status.Runs, func(entry api.MemberRun) bool { return entry.UID == run.UID && entry.Wave == run.Status.CurrentWave })
	if i < 0 {
		return nil
	}
	return &member.Status.Runs[i]
}

// Describe says where a member stands, in the run or the permit that matters most to it.
func (s *State) Describe(member *api.UpdateMember) Cluster {
	return s.describeEntry(member, &api.MemberRun{State: member.Status.State, Cause: member.Status.Cause})
}

// describeEntry says where a member stands in one run. While a step is under way, only its permit has the progress.
func (s *State) describeEntry(member *api.UpdateMember, entry *api.MemberRun) Cluster {
	c := Cluster{
		ClusterReference: referenceTo(client.ObjectKeyFromObject(member)),
		Progress:         Progress(entry.State), From: member.Status.Versions.Current, To: entry.NextVersion, Cause: entry.Cause.Cause(),
	}
	switch permit := s.openPermit(member); {
	case c.Progress == "":
		c.Progress = Idle
	case c.Progress == Excused:
		c.To = ""
	case permit != nil && c.Progress.IsInStep():
		step := stepOf(permit)
		c.From, c.To, c.ClassStep, c.Span = step.From, step.To, step.ClassStep, step.Span
		if step.Progress == c.Progress {
			c.Cause = step.Cause
		}
		if c.Progress == Failed {
			c.Reason = api.ReasonClusterFailed
		}
	}
	return c
}

// withMembers returns the current wave of an unfinished run: its steps, and over those what the members say.
func (s *State) withMembers(run *api.UpdateRun, taken map[api.ClusterReference]*step) map[api.ClusterReference]*step {
	wave := map[api.ClusterReference]*step{}
	for _, member := range s.MembersOf(run.Spec.StrategyName) {
		at := &step{stage: member.Status.StageName, group: member.Status.GroupName}
		cluster := referenceTo(client.ObjectKeyFromObject(member))
		switch entry, own := entryOf(member, run), taken[cluster]; {
		case entry != nil:
			at.Cluster = s.describeEntry(member, entry)
			at.WaitsWithRun = at.Progress == Waiting && repeatsRun(at.Cause, run.Status.Cause())
			if own != nil && own.Progress == at.Progress {
				at.From, at.To, at.ClassStep, at.Span, at.TakenBy = own.From, own.To, own.ClassStep, own.Span, own.TakenBy
			}
		case own != nil:
			at.Cluster = own.Cluster
		default:
			at.Cluster = Cluster{ClusterReference: cluster, Progress: Pending, From: member.Status.Versions.Current, Cause: catchingUp()}
		}
		at.ClassStep = cmp.Or(at.ClassStep, classStepIn(run, member, at.Progress))
		wave[cluster] = at
	}
	if !s.SeesMembers() {
		return taken
	}
	return wave
}

// repeatsRun reports whether a member's cause is only that of its run.
func repeatsRun(own, run api.Cause) bool {
	sameGate := own.Facts().GateName != "" && own.Facts().GateName == run.Facts().GateName
	isGeneral := run.Facts().ClusterRef == api.ClusterReference{} && run.Facts().GateName == ""
	sameSubject := sameGate || isGeneral || reason.HoldsRun.Has(run.Reason)
	return own.Reason == run.Reason && sameSubject
}

// withExceptions returns the last wave of a completed run. Its status has the last word on a step that failed:
// the cluster may have been skipped since, or have left the strategy, or the permit that cured it may be gone.
func withExceptions(run *api.UpdateRun, taken map[api.ClusterReference]*step) map[api.ClusterReference]*step {
	for _, summary := range run.Status.Exceptions {
		for _, note := range summary.Clusters {
			if own := taken[note.ClusterReference]; own != nil && summary.Reason != api.ReasonClusterFailed {
				own.Progress, own.Cause = Excused, api.Cause{Reason: summary.Reason, Message: note.Message}
			}
		}
	}
	maps.DeleteFunc(taken, func(_ api.ClusterReference, own *step) bool {
		return own.Progress == Failed && progressOf(&run.Status, own.stage).Failed == 0 && !outlasted(&run.Status, own.stage, &own.Cluster)
	})
	return taken
}
