package order

import (
	"fmt"
	"slices"
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/gate"
	"github.com/capz-sluice/sluice/internal/decide/membership"
	"github.com/capz-sluice/sluice/internal/decide/wave"
)

// A proof falls when its grounds do. Every plan reviews what the run has passed, before any run relies on it.

// CloseGates closes the gates whose approvals or skips have been taken back, and revokes the proofs that rest on them.
func CloseGates(in *Input) (events []Event) {
	for _, stage := range in.Wave.Stages {
		if len(stage.Progress.Gates) == 0 {
			continue
		}
		for _, group := range append([]*wave.Group{nil}, stage.Groups...) {
			gates := placeOf(stage, group).gates
			in.Gates.CloseUngrounded(gates.BeforeGates, stage.Progress)
			if closed := in.Gates.CloseUngrounded(gates.AfterGates, stage.Progress); closed != "" {
				in.Proofs.Revoke(closed, in.Change)
				if group != nil {
					gate.Reset(stage.Progress, stage.Planned.AfterGates)
				}
				events = append(events, in.reopen(stage, fmt.Sprintf("what opened gate %q has been taken back", closed)))
			}
		}
	}
	return events
}

// ReviewStages has the after-gates begin again where a stage's members have changed, and takes up a completed stage whose proof no longer holds.
// It also settles which kinds of step the wave has, since a stage that is taken up again may add one.
func ReviewStages(in *Input) (events []Event) {
	for {
		in.Status.ChangeTypes = in.Wave.Types(in.Status.ChangeTypes)
		if in.Gates.Types = in.Status.ChangeTypes; len(in.Gates.Types) == 0 {
			in.Gates.Types = in.Change.PossibleTypes()
		}
		before := len(events)
		for _, stage := range in.Wave.Stages {
			why := reviewMembers(stage)
			if why == "" && stage.IsCompleted() {
				why = in.whyNotCompleted(stage)
			}
			if why != "" {
				events = append(events, in.reopen(stage, why))
			}
		}
		if len(events) == before {
			return events
		}
	}
}

// reviewMembers resets the after-gates that were not about the members that the stage has now. It says why, if that undid anything.
func reviewMembers(stage *wave.Stage) (why string) {
	progress := stage.Progress
	if len(progress.Gates) == 0 && progress.Members == "" && !stage.IsCompleted() {
		return ""
	}
	if why := rolledBack(stage); why != "" {
		for _, group := range stage.Groups {
			gate.Reset(progress, group.Gates.AfterGates)
		}
		gate.Reset(progress, stage.Planned.AfterGates)
		stage.Counted, progress.Members = nil, ""
		return why
	}
	// A member that leaves takes nothing from what was shown of the others. If it comes back, it joins anew.
	remaining := stage.Select(func(member *wave.Member) bool { return member.HasChange && stage.Counted.Has(member.Member) })
	if len(remaining) != len(stage.Counted) {
		stage.Counted = membership.SetOf(remaining)
		progress.Members = stage.Counted.Encode()
	}
	stageReached := stage.IsCompleted() || gate.Reached(progress, stage.Planned.AfterGates)
	for _, group := range stage.Groups {
		if !stageReached && !gate.Reached(progress, group.Gates.AfterGates) {
			continue
		}
		if change := membersChange(stage, group); change != "" {
			gate.Reset(progress, slices.Concat(group.Gates.AfterGates, stage.Planned.AfterGates))
			why = change
		}
	}
	if stageReached && len(remaining) == 0 {
		gate.Reset(progress, stage.Planned.AfterGates)
		return noMemberLeft
	}
	return why
}

// rolledBack names a member that the after-gates were about, and that has had a pool taken back. That speaks against the change on all of them.
func rolledBack(stage *wave.Stage) string {
	for _, member := range stage.Members() {
		if !member.HasChange && member.State != wave.Excused && stage.Counted.Has(member.Member) && !member.Rollback().IsZero() {
			return fmt.Sprintf("a pool of cluster %s has been rolled back", member.Key)
		}
	}
	return ""
}

const noMemberLeft = "none of the clusters that had the change counts any longer"

// membersChange says how a group differs from the one that its after-gates, or its stage's, were about.
func membersChange(stage *wave.Stage, group *wave.Group) string {
	joined := group.Select(func(member *wave.Member) bool {
		isInStep := member.State == wave.Updating && !stage.IsCompleted()
		isNew := member.HasChange && !stage.Counted.Has(member.Member)
		return isInStep || isNew
	})
	switch {
	case len(joined) > 0:
		return fmt.Sprintf("cluster %s is new to the change", joined[0].Key)
	case len(stage.Counted) == 0:
		return noMemberLeft
	}
	return ""
}

func (in *Input) whyNotCompleted(stage *wave.Stage) string {
	wasSkipped := membership.Decode(stage.Progress.SkippedMembers)
	for _, member := range stage.Members() {
		switch {
		case member.Resumes != nil:
			return fmt.Sprintf("the failed step of cluster %s is retried", member.Key)
		case member.Unproven && member.State == wave.NeedsStep:
			return fmt.Sprintf("cluster %s has it, and has taken no step to show that", member.Key)
		case wasSkipped.Has(member.Member) && !in.isSkipped(member):
			return fmt.Sprintf("the skip of cluster %s has been undone", member.Key)
		}
	}
	if !in.passedOwnGates(stage) && !in.Proofs.Covers(in.claim(stage)) {
		return "no proof has all the gates that apply now"
	}
	return ""
}

func (in *Input) reopen(stage *wave.Stage, why string) Event {
	if stage.IsCompleted() {
		stage.Progress.Phase, stage.Progress.CompletionTime, stage.Progress.SkippedMembers = api.StageUpdating, nil, ""
	}
	if stage.Late != nil || stage.Progress.LateMembers != "" {
		in.Agenda.Wake(in.Now.Add(time.Second)) // its late members may be needed now
	}
	// The wave goes back to this stage, so nobody is asked to approve a later one meanwhile.
	later := in.Wave.Stages[slices.Index(in.Wave.Stages, stage)+1:]
	for _, next := range later {
		next.Progress.Gates = slices.DeleteFunc(next.Progress.Gates, func(g api.GateProgress) bool { return g.Reason == api.ReasonWaitingForApproval })
		if in.Status.CurrentStage == next.Name() {
			in.Status.CurrentStage = stage.Name()
		}
	}
	message := api.Messagef("Stage %q must prove %s again: %s", stage.Name(), in.Change, why)
	return Event{gate.Event{Kind: api.EventProofLost, Message: message}, stage.Name()}
}

// MarkMissed excuses the clusters that joined a completed stage without the change.
func MarkMissed(in *Input, isLastWave bool) {
	next := "wave"
	if isLastWave {
		next = "run"
	}
	for _, stage := range in.Wave.Stages {
		if stage.IsCompleted() && stage.Counts.Busy() {
			stage.MarkMissed(api.Causef(api.ReasonMissed, "Stage %q had proven %s without it. The next %s takes it up", stage.Name(), in.Change, next))
		}
	}
}
