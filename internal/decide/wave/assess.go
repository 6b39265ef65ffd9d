package wave

import (
	"cmp"
	"slices"
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/change"
	"github.com/capz-sluice/sluice/internal/decide/membership"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// Input is all that a member's state depends on.
type Input struct {
	Change change.Change
	// Target is the version of the run's last wave.
	Target version.Version
	Run    *api.UpdateRun
	// Status is the one that this plan will store. Assess gives it an entry for each stage, and changes nothing else.
	Status     *api.UpdateRunStatus
	Strategy   *api.UpdateStrategy
	Membership *membership.Membership
	Skips      membership.Skips
	Now        time.Time
}

// AttemptStart is the time before which an observation says nothing to this attempt of the run.
func (in *Input) AttemptStart() time.Time {
	return fleet.Latest(in.Run.CreationTimestamp.Time, in.Status.RetryTime)
}

// Assess finds where every member stands.
func Assess(in *Input) *Wave {
	w, status := &Wave{Change: in.Change}, in.Status
	if len(status.Stages) != len(status.Plan) {
		status.Stages = make([]api.StageProgress, len(status.Plan))
	}
	for i := range status.Plan {
		w.Stages = append(w.Stages, in.assessStage(&status.Plan[i], &status.Stages[i]))
	}
	for _, member := range in.Membership.Placed {
		_, until := member.Deferral(in.Now)
		if until.IsZero() {
			continue
		}
		if w.NextDate.IsZero() || until.Before(w.NextDate) {
			w.NextDate = until
		}
	}
	addOutside := func(member *fleet.Member, cause api.Cause) {
		if _, isRequested := in.Change.RequestOf(member); isRequested || !in.Change.FollowsBumps() {
			w.Outside = append(w.Outside, Member{Member: member, State: Excused, Cause: cause})
		}
	}
	for _, member := range in.Membership.Unplaced {
		addOutside(member, member.Placement.Problem)
	}
	for _, live := range in.Membership.Stages {
		if slices.ContainsFunc(w.Stages, func(stage *Stage) bool { return stage.Live == live }) {
			continue
		}
		missed := api.Causef(api.ReasonMissed, "Stage %q was added after the run was planned. The next run takes it", live.Spec.Name)
		for _, group := range live.Groups {
			for _, member := range group.Members {
				addOutside(member, missed)
			}
		}
	}
	return w
}

func (in *Input) assessStage(planned *api.PlannedStage, progress *api.StageProgress) *Stage {
	stage, selectorHash := &Stage{Planned: planned, Progress: progress, Live: in.Membership.Stage(planned.Name)}, ""
	if stage.Live != nil {
		selectorHash = stage.Live.SelectorHash
	}
	if progress.Name != planned.Name || progress.SelectorHash != selectorHash {
		*progress = api.StageProgress{Name: planned.Name, Phase: api.StagePending, SelectorHash: selectorHash}
	}
	if stage.Live == nil {
		return stage
	}
	for _, live := range stage.Live.Groups {
		group := &Group{Live: live, Gates: live.Spec.Gates, Members: make([]Member, 0, len(live.Members)), stage: stage}
		if i := slices.IndexFunc(planned.Groups, func(pinned api.PlannedGroup) bool { return pinned.Name == live.Spec.Name }); i >= 0 {
			group.Gates = planned.Groups[i].Gates
		}
		stage.Groups = append(stage.Groups, group)
	}
	in.migrateMembers(stage)
	stage.Counted = membership.Decode(progress.Members)
	if len(stage.Counted) == 0 {
		progress.LateMembers = "" // nobody else can prove the change
	}
	late := membership.Decode(progress.LateMembers)
	for _, group := range stage.Groups {
		for _, cluster := range group.Live.Members {
			member := in.assessMember(cluster, stage)
			if isOnItsWay := slices.Contains([]State{NeedsStep, Updating, Unconfirmed, Done}, member.State); isOnItsWay && late.Has(cluster) {
				group.late().add(member)
			} else {
				group.add(member)
			}
		}
	}
	return stage
}

func (in *Input) assessMember(cluster *fleet.Member, stage *Stage) Member {
	if reason, skipped := in.Skips.Member(cluster); skipped {
		return Member{Member: cluster, State: Excused, Cause: in.skipped(cluster, reason)}
	}
	evidence := change.Evidence{Since: fleet.Latest(time.Time{}, stage.Progress.StartTime), Counted: stage.Counted.Has(cluster)}
	need := in.Change.Assess(cluster, evidence)
	member := Member{Member: cluster, Next: need.Next, Type: need.Type, Cause: need.Cause}
	if permit := cluster.Slot(in.Now); permit != nil && in.Change.Includes(permit) && isInvolved(need.Need, permit, in.Run) {
		member.State, member.Next, member.Cause = Updating, fleet.VersionOf(permit), api.Cause{}
		if permit.Status.Phase == api.PermitExpired {
			member.Cause = api.Causef(api.ReasonBusy, "ClusterUpdate %q has expired. It keeps its slot for %s, in case CAPI has begun the step after all", permit.Name, api.DurationOf(permit.Grace()))
		}
		return member
	}
	if failure := cluster.Permits.Failure(); failure != nil && in.countsFailure(failure, need.Need) {
		if settled := in.applyFailure(&member, failure, need.Need); settled {
			return member
		}
	}
	switch need.Need {
	case change.NeedsStep:
		if deferred := cluster.Deferred(in.Now); !deferred.IsZero() {
			member.State, member.Cause = Deferred, deferred
			return member
		}
		member.State, member.Unproven = NeedsStep, need.Unproven
	case change.HasChange:
		if rollback := cluster.Rollback(); rollback.Reason == api.ReasonRolledBackInAzure {
			member.State, member.Cause = Unconfirmed, rollback
			break
		}
		member.HasChange, member.ProvesNothing = true, need.ProvesNothing
		member.State, member.Cause = in.confirm(cluster, stage, evidence.Counted)
	case change.Undetermined:
		member.State = Unconfirmed
	case change.NotRequested:
		member.State = NotRequested
	case change.NotConcerned:
		member.State = NotConcerned
	case change.Unreachable:
		member.State = Excused
	}
	if isWaiting := member.State == NeedsStep || member.State == Unconfirmed; isWaiting && cluster.Stopped() {
		in.applyStop(&member, stage)
	}
	return member
}

// isInvolved reports whether a member's permit matters to the run: the member is its concern, or the permit is its own.
func isInvolved(need change.Need, permit *api.ClusterUpdate, run *api.UpdateRun) bool {
	isLeftOut := need == change.NotConcerned || need == change.NotRequested || need == change.Unreachable
	return !isLeftOut || permit.IssuedBy(run)
}

// applyStop goes on without a stopped member, once this attempt has seen that it still is.
func (in *Input) applyStop(member *Member, stage *Stage) {
	member.State, member.Cause, member.Type = Stopped, fleet.StoppedInAzure, ""
	if !stage.IsCompleted() && member.ObservedAt(fleet.ObserveHealth).Before(in.AttemptStart()) {
		member.State = Unconfirmed
	}
}

// skipped says what became of a step that the skip came too late for.
func (in *Input) skipped(member *fleet.Member, reason string) api.Cause {
	cause := api.Causef(api.ReasonSkipped, "Skipped: %s", reason)
	permit := member.Permits.Latest()
	if permit == nil || !permit.IssuedBy(in.Run) {
		return cause
	}
	step := cmp.Or(permit.Spec.Upgrade.KubernetesVersion, api.Version(in.Change.String()))
	switch permit.Status.Phase {
	case api.PermitUpdating:
		cause.Message = api.Messagef("%s. Its step to %s had begun, and goes on", cause.Message, step)
	case api.PermitSucceeded:
		cause.Message = api.Messagef("%s. It has taken its step to %s, but counts towards no proof", cause.Message, step)
	}
	return cause
}
