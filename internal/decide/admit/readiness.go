package admit

import (
	"cmp"
	"slices"
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/change"
	"github.com/capz-sluice/sluice/internal/decide/wave"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/remedy"
)

// Start nothing that cannot finish. A control plane never goes back, so whatever is known to stop a step holds the cluster here, before its permit.

// readiness says why a member cannot take its step now, or else by when the step must start.
// What costs nothing to know comes first, so that a cluster that must wait anyway is not observed.
func (a *admission) readiness(member *wave.Member) (startBefore time.Time, _ api.Cause) {
	resumes := member.Resumes != nil
	cause := a.occupied(member)
	if cause.IsZero() {
		cause = a.Change.Blocker(member.Member, member.Next, resumes, a.agenda)
	}
	if cause.IsZero() && resumes {
		cause = member.BlockedResumption(member.Resumes)
	} else if cause.IsZero() {
		cause = a.Change.Unavailable(member.Member, member.Next, a.agenda)
	}
	if !cause.IsZero() {
		return time.Time{}, cause
	}
	hours := a.hours.With(a.Change.Window(member.MaintenanceWindows()))
	if member.IsExpedited(a.agenda.Now) {
		hours = member.Hours(a.Strategy, a.agenda.Now)
	}
	startBefore, closed := a.openUntil(hours)
	if !closed.IsZero() {
		if member.Preflight != nil { // the window may be Azure's, where no watch reports a change
			a.agenda.Observe(fleet.ObservationRequest{Kind: fleet.ObservePreflight, Cluster: member.Cluster, Seldom: true})
		}
		return time.Time{}, closed
	}
	fresh := a.observe(member.Member)
	cause = a.unfit(member)
	if !fresh {
		// One that was unfit last time keeps saying so, and keeps no slot from the next.
		if hasMovedSince := member.ObservedAt(fleet.ObservePreflight).Before(lastStepEnd(member.Member)); cause.IsZero() || hasMovedSince {
			cause = change.Observing
		}
		return time.Time{}, cause
	}
	if cause.IsZero() && !resumes {
		cause = a.checks(member)
	}
	return startBefore, cause
}

// openUntil returns the latest time at which a step may start, or a cause while the hours are closed.
func (a *admission) openUntil(hours fleet.Hours) (time.Time, api.Cause) {
	now := a.agenda.Now
	opening, closed := hours.Opening(now)
	if !closed.IsZero() {
		a.agenda.Wake(hours.NextChange(now))
		return time.Time{}, closed
	}
	return slices.MinFunc([]time.Time{now.Add(api.StartWithin), opening.End}, time.Time.Compare), api.Cause{}
}

// occupied says what else the cluster is doing.
func (a *admission) occupied(member *wave.Member) api.Cause {
	slot, failure := member.Slot(a.agenda.Now), member.Permits.Failure()
	switch refusal := a.Refusals[member.Key]; {
	case a.agenda.Now.Before(refusal.Until):
		a.agenda.Wake(refusal.Until)
		return api.Causef(api.ReasonPermitRefused, "The API server refused its ClusterUpdate. Sluice keeps trying: %s", refusal.Message)
	case member.Paused:
		return api.Causef(api.ReasonPaused, "The Cluster is paused. Unset its spec.paused to have it upgraded")
	case member.Migration != "":
		return api.Causef(api.ReasonBusy, "NodePoolMigration %q is not finished", member.Migration)
	case slot != nil:
		return api.Causef(api.ReasonBusy, "ClusterUpdate %q is not finished", slot.Name)
	case failure != nil && failure != member.Resumes && failure.ChangesVersion():
		return api.Causef(api.ReasonBusy, "Its step to %s has failed", fleet.VersionOf(failure)).Advise("See", remedy.ShowCluster(member.Key))
	}
	return api.Cause{}
}

// observe asks for the observations that a permit rests on, and reports whether all of them are fresh.
func (a *admission) observe(member *fleet.Member) (fresh bool) {
	fresh = true
	for _, kind := range append(a.Change.Observations(), fleet.ObserveHealth, fleet.ObservePreflight) {
		request, last := fleet.ObservationRequest{Kind: kind, Cluster: member.Cluster}, member.ObservedAt(kind)
		if expiry := last.Add(a.MaxObservationAge); !a.agenda.Now.Before(expiry) {
			fresh, request.After = false, expiry
		} else if ended := lastStepEnd(member); last.Before(ended) {
			fresh, request.After = false, ended
		}
		a.agenda.Observe(request)
	}
	return fresh
}

func lastStepEnd(member *fleet.Member) time.Time {
	if latest := member.Permits.Latest(); latest != nil {
		return fleet.Latest(time.Time{}, latest.Status.CompletionTime)
	}
	return time.Time{}
}

// unfit is what the latest observations have against the step. A step that resumes needs only its window.
func (a *admission) unfit(member *wave.Member) api.Cause {
	health := member.Health
	if health == nil || member.Preflight == nil {
		return api.Cause{}
	}
	if member.Resumes == nil {
		unwell := cmp.Or(health.Busy(), health.Trouble(member.Cluster, a.Strategy, member.Version()), change.Drift(member.Cluster, health))
		if cause := cmp.Or(unwell, a.blockingFinding(member)); !cause.IsZero() {
			return cause
		}
	}
	if problem := member.Preflight.WindowsError; problem != "" {
		return api.Causef(api.ReasonCouldNotCheck, "The cluster's maintenance windows could not be read: %s", problem)
	}
	return api.Cause{}
}

// blockingFinding gives the first finding that blocks, and names the others, so that nobody cures them one day at a time.
func (a *admission) blockingFinding(member *wave.Member) api.Cause {
	findings := fleet.Findings(member.Member, fleet.FindingContext{
		Strategy: a.Strategy, Target: member.Next, Type: member.Type, Catalog: a.Catalogs[member.Azure.Region],
		InFlight: a.slots.clusters, HasNodeImageProfile: a.HasNodeImageProfile,
	})
	if len(findings) == 0 || !findings[0].Blocks() {
		return api.Cause{}
	}
	var others []string
	for _, finding := range findings[1:] {
		isNew := finding.Name != findings[0].Name && !slices.Contains(others, string(finding.Name))
		if finding.Blocks() && finding.Verdict == fleet.Refused && isNew {
			others = append(others, string(finding.Name))
		}
	}
	cause := findings[0].Cause()
	if len(others) > 0 {
		cause.Message = api.Messagef("%s. These block it too: %s", cause.Message, fleet.Names(others))
	}
	return cause
}
