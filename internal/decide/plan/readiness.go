package plan

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
	"github.com/capz-sluice/sluice/internal/model/window"
)

// readiness says why a member cannot take its step now, or else by when the step must start.
// What costs nothing to know comes first, so that a cluster that must wait anyway is not looked at.
func (r *runPlan) readiness(s *standing, hours []window.Schedule) (time.Time, api.Cause) {
	member := s.member
	if cause := r.occupied(s); !cause.IsZero() {
		return time.Time{}, cause
	}
	if s.resumes == nil {
		if cause := cmp.Or(r.disagreement(s), r.notOffered(s)); !cause.IsZero() {
			return time.Time{}, cause
		}
	}
	if hold := member.Hold(r.Strategy); !hold.IsZero() && !r.imagesOnly() {
		return time.Time{}, hold
	}
	startBefore, closed := r.memberHours(member, hours)
	if !closed.IsZero() {
		if member.Preflight != nil { // the window may be Azure's, where no watch reports a change
			r.look(fleet.ObservationRequest{Kind: fleet.ObservePreflight, Cluster: member.Cluster, Seldom: true})
		}
		return time.Time{}, closed
	}

	fresh := r.lookAfresh(s)
	cause := r.unfitness(s)
	if !fresh {
		// One that was unfit last time keeps saying so, and keeps no slot from the next.
		if cause.IsZero() || r.hasMovedSinceLook(member) {
			cause = inspecting
		}
		return time.Time{}, cause
	}
	if cause.IsZero() && s.resumes == nil {
		cause = r.beforeClusterChecks(s)
	}
	return startBefore, cause
}

// occupied says what else the cluster is doing.
func (r *runPlan) occupied(s *standing) api.Cause {
	member := s.member
	latest, failure := member.Permits.Latest(), member.Permits.Failure()
	switch refusal := r.Refusals[member.Key]; {
	case r.now.Before(refusal.Until):
		r.wakeAt(refusal.Until)
		return api.Causef(api.ReasonPermitRefused, "The API server refused its ClusterUpdate. Sluice keeps trying: %s", refusal.Message)
	case member.Paused:
		return api.Causef(api.ReasonPaused, "The Cluster is paused. Unset its spec.paused to have it upgraded")
	case member.Migration != "":
		return api.Causef(api.ReasonBusy, "NodePoolMigration %q is not finished", member.Migration)
	case member.Slot(r.now) != nil:
		return api.Causef(api.ReasonBusy, "ClusterUpdate %q is not finished", latest.Name)
	case failure != nil && failure != s.resumes && !failure.IsNodeImageOnly():
		return api.Causef(api.ReasonBusy, "Its step to %s has failed. See: kubectl sluice why %s", failure.Spec.Upgrade.KubernetesVersion, member.Key)
	}
	return api.Cause{}
}

// disagreement says where the topology, CAPZ and ASO do not agree on where the cluster stands.
func (r *runPlan) disagreement(s *standing) api.Cause {
	cluster := s.member.Cluster
	from := cluster.ControlPlane.Requested
	switch {
	case !cluster.Confirms(from) || !drift(cluster, nil).IsZero():
		if cause := drift(cluster, s.member.Health); !cause.IsZero() {
			return cause
		}
		return unsettled(cluster)
	case r.imagesOnly():
		// A bump that is only held does not touch the cluster.
	case cluster.Desired == from && cluster.UpgradeOpen:
		r.look(fleet.ObservationRequest{Kind: fleet.ObserveHealth, Cluster: cluster, Seldom: true})
		return cmp.Or(s.member.Health.HoldsCAPI(cluster), api.Causef(api.ReasonBusy, "CAPI has not closed the last upgrade yet"))
	case cluster.Desired == from || cluster.Desired == s.next || r.bumpDriven():
	case !cluster.Class.UsesPlanHandler || s.next.Minor == from.Minor || cluster.Desired.Minor <= s.next.Minor:
		// The step is not on CAPI's way to the version that is pending.
		return api.Causef(api.ReasonBumpPending, "Its spec.topology.version is %s, and its next step is to %s. Take the bump back: kubectl sluice unbump %s", cluster.Desired, s.next, cluster.Key)
	}
	return api.Cause{}
}

// Unsettled says why a member could take no step, by what CAPI, CAPZ, ASO and Azure say of it. It overlooks a routine operation.
func Unsettled(member *fleet.Member) api.Cause {
	if cause := drift(member.Cluster, member.Health); !cause.IsZero() || member.HasReached(member.ControlPlane.Requested) {
		return cause
	}
	return unsettled(member.Cluster)
}

// unsettled says why Azure does not confirm the version that CAPI has handed to the control plane.
func unsettled(cluster *fleet.Cluster) api.Cause {
	if cluster.Incomplete != "" {
		return api.Causef(api.ReasonBusy, "%s", cluster.Incomplete)
	}
	at := cluster.ControlPlane.Requested
	for name, part := range cluster.Parts() {
		switch {
		case part.Requested.Minor+1 < at.Minor:
			return api.Causef(api.ReasonPoolBehind, "%s is at %s and its control plane at %s, so catching up would skip a minor. Replace the pool: kubectl sluice migrate-pool %s POOL --to NAME", name, part.Requested, at, cluster.Key)
		case part.Requested.Less(at) && !cluster.UpgradeOpen:
			return api.Causef(api.ReasonPoolBehind, "%s is at %s and its control plane at %s. Remove its defer-upgrade or hold-upgrade-sequence annotation, so that CAPI catches it up", name, part.Requested, at)
		case part.Failing():
			return api.Causef(api.ReasonUnhealthy, "%s is not healthy, so CAPI would call no hook for it. %s", name, part.Describe())
		case !part.Confirms(at):
			return api.Causef(api.ReasonBusy, "%s has not settled at %s. %s", name, at, part.Describe())
		}
	}
	return api.Causef(api.ReasonBusy, "The cluster has not settled")
}

// drift reports an upgrade made behind CAPI's back. Health may be nil.
func drift(cluster *fleet.Cluster, health *fleet.Health) api.Cause {
	ahead := func(name string, requested, actual version.Version) api.Cause {
		if actual.AtLeast(requested) && actual != requested {
			return api.Causef(api.ReasonDrifted, "%s is at %s in Azure, ahead of the topology's %s, and is never downgraded. To bring the topology up to it: kubectl sluice break-glass %s --to %s --reason ...", name, actual, requested, cluster.Key, actual)
		}
		return api.Cause{}
	}
	var cause api.Cause
	for name, part := range cluster.Parts() {
		cause = cmp.Or(cause, ahead(name, part.Requested, part.Reported))
	}
	if health != nil && health.Azure != nil {
		at := cluster.ControlPlane.Requested
		cause = cmp.Or(cause, ahead(fleet.ControlPlaneName, at, health.Azure.Version))
		for _, pool := range health.Azure.Pools {
			cause = cmp.Or(cause, ahead(fleet.PoolName(pool.Name), at, pool.Version))
		}
	}
	return cause
}

// notOffered says why the member's region does not have its next step.
func (r *runPlan) notOffered(s *standing) api.Cause {
	region, from := s.member.Azure.Region, s.member.ControlPlane.Requested
	catalog := r.Catalogs[region]
	switch {
	case r.imagesOnly():
		return r.imageNotOffered(s.member)
	case s.progress == Updating || s.resumes != nil:
		return api.Cause{}
	case s.next.IsZero():
		return api.Cause{Reason: s.reason, Message: s.message}
	case catalog == nil:
		return catalogMissing(region)
	case !s.member.Class.Allows(s.next):
		return api.Causef(api.ReasonVersionNotOffered, "ClusterClass %q does not list %s in its kubernetesVersions. Add it there", s.member.Class.Name, s.next)
	case len(catalog.Patches(s.next.Minor)) == 0:
		return api.Causef(api.ReasonVersionNotOffered, "%s has not reached %s yet. The run waits for it", s.next, region)
	case !catalog.OffersStep(from, s.next):
		return api.Causef(api.ReasonVersionNotOffered, "%s does not offer the step from %s to %s. If the patch was withdrawn, pin another: kubectl sluice retry %s", region, from, s.next, r.run.Name)
	}
	return api.Cause{}
}

// lookAfresh asks for the looks that a permit rests on, and reports whether all of them are fresh.
func (r *runPlan) lookAfresh(s *standing) bool {
	member, fresh := s.member, true
	need := func(look fleet.ObservationKind, last time.Time) {
		request := fleet.ObservationRequest{Kind: look, Cluster: member.Cluster}
		if expires := last.Add(r.MaxObservationAge); !r.now.Before(expires) {
			fresh, request.After = false, expires
		} else if ended := lastStepEnded(member); last.Before(ended) {
			fresh, request.After = false, ended
		}
		r.look(request)
	}
	need(fleet.ObserveHealth, member.ObservedAt(fleet.ObserveHealth))
	need(fleet.ObservePreflight, member.ObservedAt(fleet.ObservePreflight))
	if r.imagesOnly() || r.consistent() {
		need(fleet.ObserveImages, member.ObservedAt(fleet.ObserveImages))
	}
	return fresh
}

func lastStepEnded(member *fleet.Member) time.Time {
	if latest := member.Permits.Latest(); latest != nil && latest.Status.CompletionTime != nil {
		return latest.Status.CompletionTime.Time
	}
	return time.Time{}
}

func (r *runPlan) hasMovedSinceLook(member *fleet.Member) bool {
	return member.ObservedAt(fleet.ObservePreflight).Before(lastStepEnded(member))
}

// unfitness is what the latest looks have against the step. A step that resumes needs only its window.
func (r *runPlan) unfitness(s *standing) api.Cause {
	member := s.member
	switch {
	case member.Health == nil || member.Preflight == nil:
		return api.Cause{}
	case s.resumes == nil:
		unwell := cmp.Or(member.Health.Busy(), member.Health.Trouble(member.Cluster, r.Strategy, member.Version()))
		if cause := cmp.Or(unwell, drift(member.Cluster, member.Health), r.imageNotOffered(member), r.blockingFinding(s)); !cause.IsZero() {
			return cause
		}
	}
	if problem := member.Preflight.WindowsError; problem != "" {
		return api.Causef(api.ReasonCouldNotCheck, "The cluster's maintenance windows could not be read: %s", problem)
	}
	return api.Cause{}
}

func (r *runPlan) blockingFinding(s *standing) api.Cause {
	for _, finding := range fleet.Findings(s.member, fleet.FindingContext{
		Strategy: r.Strategy, Target: s.next, Catalog: r.Catalogs[s.member.Azure.Region],
		InFlight: r.slots.clusters, HasNodeImageProfile: r.HasNodeImageProfile,
	}) {
		if finding.Blocks() {
			return finding.Cause()
		}
	}
	return api.Cause{}
}

// beforeClusterChecks never fail a step: a bad result only waits.
func (r *runPlan) beforeClusterChecks(s *standing) api.Cause {
	member := s.member
	var cause api.Cause
	for i := range r.Strategy.Spec.Checks {
		check := &r.Strategy.Spec.Checks[i]
		if !slices.Contains(check.At, api.BeforeCluster) {
			continue
		}
		series := r.measure(fleet.CheckRequest{
			ID:    fleet.CheckID{Occasion: fmt.Sprintf("%s/before/%d", r.run.UID, member.Permits.NextSequence()), Name: check.Name, Cluster: member.Key},
			Check: &check.Check,
			Subject: fleet.Subject{
				Cluster: member.Cluster, Version: cmp.Or(s.next, member.Version()).API(),
				Run: r.run.Name, Stage: member.Placement.Stage, Group: member.Placement.Group,
			},
		})
		if series.Last.Outcome == "" {
			cause = cmp.Or(cause, inspecting)
		} else if !series.Passing() && (cause.IsZero() || cause == inspecting) {
			cause = api.Causef(api.ReasonWaitingForCheck, "Check %q does not pass: %s", check.Name, series.Problem)
		}
	}
	return cause
}
