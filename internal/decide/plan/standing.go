package plan

import (
	"cmp"
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// standing is where one member stands in a wave. It is found for every member in every plan, so it is cheap:
// most have no message until somebody asks for one.
type standing struct {
	member   *fleet.Member
	progress Progress
	// hasStep is true for a waiting member that needs a permit. The step goes to next, or resumes a failed one.
	hasStep bool
	next    version.Version
	resumes *api.ClusterUpdate
	// maybeStarted is true for a stopped member that this attempt has not looked at.
	maybeStarted bool
	// reason is empty for a member that has a step and is not known to wait for anything but its turn.
	reason  api.Reason
	message api.Message
}

func (s standing) with(progress Progress, cause api.Cause) standing {
	s.progress, s.reason, s.message = progress, cause.Reason, cause.Message
	return s
}

func (s *standing) wait(cause api.Cause) { s.reason, s.message = cause.Reason, cause.Message }

// leaveBehind is for a member of a stage that the wave has finished with.
func (s *standing) leaveBehind() {
	s.progress, s.hasStep, s.maybeStarted = Excused, false, false
	if s.reason != api.ReasonClusterStopped {
		s.reason, s.message = api.ReasonMissed, ""
	}
}

// standingOf places a member.
func (r *runPlan) standingOf(member *fleet.Member, g *group, stage *waveStage, reach reach) standing {
	s := standing{member: member, progress: Waiting}
	if reason, skipped := r.skips.reasonFor(g, member); skipped {
		return s.with(Excused, api.Causef(api.ReasonSkipped, "Skipped: %s", reason))
	}
	if latest := member.Permits.Latest(); latest != nil && latest.Status.Phase != api.PermitSucceeded {
		if member.Slot(r.now) != nil && r.concerns(latest) {
			s.progress, s.next = Updating, version.Of(latest.Spec.Upgrade.KubernetesVersion)
			return s
		}
		if failure := member.Permits.Failure(); failure != nil && r.concerns(failure) {
			return r.afterFailure(s, failure)
		}
	}
	switch {
	case r.imagesOnly():
		s = r.imageStanding(s, stage, reach)
	case member.ControlPlane.Requested.AtLeast(r.wave.version) && member.Version().AtLeast(r.wave.version): // most need no look at their pools
		s = r.confirm(s, reach)
	default:
		s = r.versionStanding(s)
	}
	if s.progress == Waiting && member.Stopped() {
		s.hasStep, s.maybeStarted = false, member.ObservedAt(fleet.ObserveHealth).Before(r.attemptBegan())
		s.wait(api.Causef(api.ReasonClusterStopped, "The cluster is stopped in Azure. Start it to have it upgraded"))
	}
	return s
}

// concerns reports whether a permit's step is part of the current wave, whoever made it.
func (r *runPlan) concerns(permit *api.ClusterUpdate) bool {
	if r.imagesOnly() || permit.IsNodeImageOnly() {
		return permit.IssuedBy(r.run)
	}
	return r.wave.version.AtLeast(version.Of(permit.Spec.Upgrade.KubernetesVersion))
}

// afterFailure places a member whose step failed. Only a person's act since then takes the step up again.
func (r *runPlan) afterFailure(s standing, failure *api.ClusterUpdate) standing {
	retried := r.status.RetryTime != nil && !r.status.RetryTime.Time.Before(failedAt(failure))
	s.next = version.Of(failure.Spec.Upgrade.KubernetesVersion)
	switch owner := r.unfinishedRunOf(failure); {
	case failure.IssuedBy(r.run):
		if failure.Spec.Attempt == r.status.ObservedAttempt || !retried {
			return s.with(Failed, failureCause(failure))
		}
	case r.bumpDriven() && s.member.Desired != r.target():
		return s.with(NotConcerned, api.Causef(api.ReasonBusy, "Its step to %s has failed. See: kubectl sluice why %s", s.next, s.member.Key))
	case owner != nil:
		s.hasStep = true
		return s.with(Waiting, api.Causef(api.ReasonBusy, "Its step to %s failed in run %q. Fix it, then: kubectl sluice retry %s", s.next, owner.Name, owner.Name))
	case !retried && r.run.CreationTimestamp.Time.Before(failedAt(failure)):
		s.hasStep = true
		return s.with(Waiting, api.Causef(api.ReasonBusy, "Its step to %s has failed outside this run. Fix it, then: kubectl sluice retry %s", s.next, r.run.Name))
	}
	s.hasStep, s.resumes = true, failure
	return s
}

func failedAt(failure *api.ClusterUpdate) time.Time {
	return cmp.Or(failure.Status.CompletionTime, &failure.CreationTimestamp).Time
}

func failureCause(failure *api.ClusterUpdate) api.Cause {
	return api.Cause{Reason: api.ReasonClusterFailed, Message: api.Summary(failure.Status.Conditions).Message}
}

func (p *planner) unfinishedRunOf(permit *api.ClusterUpdate) *api.UpdateRun {
	for _, run := range p.Runs {
		if permit.IssuedBy(run) && run.Status.Phase != api.RunCompleted {
			return run
		}
	}
	return nil
}

// confirm places a member that CAPI has at the wave's version. It is done only on evidence from Azure and its nodes.
func (r *runPlan) confirm(s standing, reach reach) standing {
	member := s.member
	if isCrossing(member, r.wave.version) {
		reach = atWork // what the stage has shown was not about this cluster
	}
	if reach == pastProof {
		return s.with(Done, api.Cause{})
	}
	if cause := member.Health.LeftBehind(member.Cluster, r.Strategy, r.wave.version); !cause.IsZero() {
		return s.with(Waiting, cause)
	}
	switch {
	case hasSucceeded(member, r.wave.version):
	case reach == atAfterGates:
		if !member.HasReached(r.wave.version) {
			return s.with(Waiting, unsettled(member.Cluster))
		}
	default:
		if cause := r.unconfirmed(member, r.wave.version, r.run.CreationTimestamp.Time); !cause.IsZero() {
			return s.with(Waiting, cause)
		}
	}
	s.progress = Done
	return s
}

// isCrossing reports whether the member is in a step that began below v, as another run's to a later version may have.
func isCrossing(member *fleet.Member, v version.Version) bool {
	latest := member.Permits.Latest()
	return latest != nil && latest.Status.Phase != api.PermitSucceeded && version.Of(latest.Spec.FromVersion).Less(v)
}

func hasSucceeded(member *fleet.Member, v version.Version) bool {
	for i := len(member.Permits) - 1; i >= 0; i-- {
		if permit := member.Permits[i]; permit.Status.Phase == api.PermitSucceeded && version.Of(permit.Spec.Upgrade.KubernetesVersion).AtLeast(v) {
			return true
		}
	}
	return false
}

// inspecting is the wait for a look that has been asked for.
var inspecting = api.Cause{Reason: api.ReasonInspecting, Message: "Sluice is taking a fresh look at the cluster"}

// unconfirmed says why a member is not known, by a look no older than since, to be healthy at v.
func (r *runPlan) unconfirmed(member *fleet.Member, v version.Version, since time.Time) api.Cause {
	if member.Health == nil || member.Health.Time.Before(since) {
		return inspecting
	}
	if !member.HasReached(v) {
		return unsettled(member.Cluster)
	}
	// Nodes that go down later are not waited for, or a large stage would never be well all at once.
	return cmp.Or(member.Health.Trouble(member.Cluster, r.Strategy, v), member.Health.AwaitedRepair(member.Cluster, r.Strategy, since))
}

// versionStanding places a member that is below the wave's version.
func (r *runPlan) versionStanding(s standing) standing {
	member, wave := s.member, r.wave.version
	from := member.ControlPlane.Requested
	switch {
	case from.IsZero():
		return s.with(Waiting, unsettled(member.Cluster))
	case r.run.Spec.Upgrade.Type == api.UpgradePatch && from.Minor < wave.Minor:
		s.progress = NotConcerned
		return s
	}
	if message := r.noPath(member.Cluster, r.target()); message != "" {
		return s.with(Excused, api.Cause{Reason: api.ReasonNoUpgradePath, Message: message})
	}
	route := Route{Waves: r.waves, Catalog: r.Catalogs[member.Azure.Region], Class: member.Class}
	if r.bumpDriven() {
		route.EveryWave = member.Class.UsesPlanHandler
		switch {
		case member.Desired != r.target():
			s.progress, s.reason = NotConcerned, api.ReasonWaitingForBump
			return s
		case !route.EveryWave && wave != r.target():
			s.progress = NotConcerned // CAPI takes it straight to the target
			return s
		}
	}
	if from.AtLeast(wave) {
		return s.with(Waiting, unsettled(member.Cluster)) // only its pools are behind
	}
	if cause := r.superseded(member); !cause.IsZero() {
		return s.with(Excused, cause)
	}
	s.hasStep = true
	if !r.bumpDriven() && from.IsStepTo(member.Desired) && wave.AtLeast(member.Desired) && (route.Catalog == nil || route.Catalog.OffersStep(from, member.Desired)) {
		s.next = member.Desired // written under a permit that expired
		return s
	}
	var err error
	if s.next, err = route.Next(from, wave); err != nil {
		s.wait(api.Causef(api.ReasonVersionNotOffered, "It cannot catch up yet: %v", err))
	}
	return s
}
