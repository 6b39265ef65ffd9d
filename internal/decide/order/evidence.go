package order

import (
	"slices"
	"sync"
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/gate"
	"github.com/capz-sluice/sluice/internal/decide/membership"
	"github.com/capz-sluice/sluice/internal/decide/proof"
	"github.com/capz-sluice/sluice/internal/decide/wave"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/remedy"
)

// afterGates returns the after-gates of a stage and of its groups. Needed are those that apply to the wave, but for a group's with no member to show.
func (in *Input) afterGates(stage *wave.Stage) (all []api.Gate, needed []api.Name) {
	add := func(gates []api.Gate, hasMembers bool) {
		all = append(all, gates...)
		for i := range gates {
			if hasMembers && in.Gates.Applies(&gates[i]) {
				needed = append(needed, gates[i].Name)
			}
		}
	}
	add(stage.Planned.AfterGates, true)
	for _, group := range stage.Groups {
		add(group.Gates.AfterGates, group.Counts[wave.Done] > 0)
	}
	return all, needed
}

// passedOwnGates reports whether this run has itself passed every after-gate that the stage needs.
func (in *Input) passedOwnGates(stage *wave.Stage) bool {
	_, needed := in.afterGates(stage)
	return !slices.ContainsFunc(needed, func(name api.Name) bool { return !gate.IsPassed(gate.ProgressOf(stage.Progress, name)) })
}

func (in *Input) claim(stage *wave.Stage) proof.Claim {
	all, needed := in.afterGates(stage)
	return proof.Claim{Stage: stage.Name(), Change: in.Change, AllGates: all, Needed: needed, Members: stage.Select(wave.HasChange)}
}

// proofOf is the evidence of a stage that has just completed by its own gates.
func (in *Input) proofOf(stage *wave.Stage) api.Proof {
	all, _ := in.afterGates(stage)
	made := api.Proof{
		StageName: stage.Name(), Change: in.Change.ProofName(), RunRef: &api.RunReference{Name: in.Run.Name, UID: in.Run.UID},
		Members: stage.Progress.Members, GatesHash: proof.HashGates(all), SelectorHash: stage.Progress.SelectorHash,
	}
	for i := range all {
		if progress := gate.ProgressOf(stage.Progress, all[i].Name); gate.IsPassed(progress) {
			made.Gates = append(made.Gates, progress.Name)
			if progress.Phase == api.GateSkipped {
				made.SkippedGates = append(made.SkippedGates, progress.Name)
			}
		}
	}
	return made
}

// countMembers adds members to those that the stage's after-gates are about.
func countMembers(stage *wave.Stage, members []*fleet.Member) {
	if added := slices.DeleteFunc(members, stage.Counted.Has); len(added) > 0 {
		stage.Counted = stage.Counted.With(added)
		stage.Progress.Members = stage.Counted.Encode()
	}
}

func (in *Input) isSkipped(member *wave.Member) bool {
	_, skipped := in.Skips.Member(member.Member)
	return skipped
}

func (in *Input) skippedMembers(stage *wave.Stage) api.MemberSet {
	return membership.SetOf(stage.Select(in.isSkipped)).Encode()
}

// lastsWithoutSighting is how long ago the earlier stages may have been seen well when a stage takes its first step.
const lastsWithoutSighting = 10 * time.Minute

// Doubt returns a function that says why the earlier stages cannot be relied on for the current one's first step:
// it may have waited days for a gate or a window since they were proven. It is nil once the stage has taken a step.
func Doubt(in *Input, current *wave.Stage) func() api.Cause {
	earlier := in.Wave.Stages[:slices.IndexFunc(in.Wave.Stages, func(stage *wave.Stage) bool { return stage.Progress == current.Progress })]
	if len(earlier) == 0 || in.hasTakenStep(current) {
		return nil
	}
	return sync.OnceValue(func() api.Cause {
		since := in.Now.Add(-lastsWithoutSighting).Truncate(time.Minute)
		for i := range current.Progress.Gates {
			if opened := &current.Progress.Gates[i]; gate.IsPassed(opened) {
				since = fleet.Latest(since, opened.OpenTime)
			}
		}
		return in.doubtSince(earlier, fleet.Latest(since, in.Status.RetryTime))
	})
}

func (in *Input) doubtSince(stages []*wave.Stage, since time.Time) (awaited api.Cause) {
	for _, stage := range stages {
		if !stage.IsCompleted() {
			continue
		}
		sighting := in.SeeAgain(stage, since, in.Agenda)
		for _, member := range stage.Members() {
			if cause, unwell := sighting.Unwell[member]; unwell {
				return member.Blame(cause).Wrapf(api.ReasonWaitingForStage, "Stage %q had proven %s, but is not well now. ", stage.Name(), in.Change).
					Advise("To go on regardless", remedy.SkipCluster(in.Run.Name, member.Key))
			}
		}
		if sighting.Awaited > 0 {
			awaited = api.Causef(api.ReasonInspecting, "Sluice is taking a fresh look at stage %q before it relies on its proof", stage.Name())
		}
	}
	return awaited
}

func (in *Input) hasTakenStep(stage *wave.Stage) bool {
	for _, member := range stage.Members() {
		if slices.ContainsFunc(member.Permits, func(permit *api.ClusterUpdate) bool {
			// A member may have brought a permit along from another stage.
			isOfStage := permit.IssuedBy(in.Run) && permit.Spec.StageName == stage.Name()
			return isOfStage && permit.Status.Phase != api.PermitExpired && !permit.CreationTimestamp.Before(stage.Progress.StartTime)
		}) {
			return true
		}
	}
	return false
}
