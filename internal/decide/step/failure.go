package step

import (
	"cmp"
	"encoding/json"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/remedy"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// maxCodeLength is the longest error code that a permit's status takes.
const maxCodeLength = 256

// AzureFailure describes an error of a control plane or a pool, whose name begins the message.
func AzureFailure(name string, err *fleet.AzureError) *api.Failure {
	code := err.Code[:min(len(err.Code), maxCodeLength)]
	return &api.Failure{Reason: api.ReasonAzureError, Code: code, Message: api.Messagef("%s failed in Azure (%s): %s", name, code, err.Message)}
}

// UnexplainedFailure describes a control plane or a pool that Azure shows as broken without saying why.
func UnexplainedFailure(name string, state fleet.ProvisioningState) *api.Failure {
	if state == fleet.Canceled {
		return AbortedInAzure(name)
	}
	return &api.Failure{Reason: api.ReasonAzureError, Message: api.Messagef("%s is %s in Azure, and its activity log has the cause", name, state)}
}

// Fail ends the step with a failure.
func (p *Progress) Fail(failure api.Failure) {
	p.Status.Failure = &failure
	p.End(api.PermitFailed, p.failureCause())
}

// ReportFailure brings the advice of a failed permit up to date, since its run or its strategy may have gone or come back.
func (p *Progress) ReportFailure() {
	if p.Status.Failure != nil {
		p.Summarize(api.StalledCondition, p.failureCause())
	}
}

// ReportHealed says that the cluster of a failed permit is well again, and how to go on.
func (p *Progress) ReportHealed() {
	if p.Status.Failure != nil {
		cause := api.Causef(api.ReasonHealed, "%s. The cluster has healed since", p.Status.Failure.Message)
		p.Summarize(api.StalledCondition, p.adviseRetry(cause, "To go on"))
	}
}

func (p *Progress) failureCause() api.Cause {
	if p.OtherWays != nil {
		return p.OtherWays(p.advisedFailure())
	}
	return p.advisedFailure()
}

func (p *Progress) advisedFailure() api.Cause {
	cause := api.Cause{Reason: p.Status.Failure.Reason, Message: p.Status.Failure.Message}
	switch {
	case isIntervention(cause.Reason):
		return p.adviseRetry(cause, "When the upgrade may go on")
	case cause.Reason == api.ReasonAbortedInAzure && p.Member.Cluster != nil:
		return p.adviseRetry(cause, "To go on").Advise("To stop it for good", remedy.Abort(p.Member.Key))
	case p.Member.Placement.Enforced && slices.Contains(forcibleCodes, p.Status.Failure.Code):
		return p.adviseRetry(cause, "Fix it, then").Advise("If that is a disruption budget or a removed API, and cannot be fixed, first", remedy.Force(p.Member.Key))
	}
	return p.adviseRetry(cause, "Fix it, then")
}

// forcibleCodes are those under which AKS refuses what its override sets aside.
var forcibleCodes = []string{"UnsatisfiablePDB", "ValidationError"}

func isIntervention(reason api.Reason) bool {
	return reason == api.ReasonAborted || reason == api.ReasonRolledBack
}

// isTakenUpByRetryOf goes by the run's name, since a restored run has a new UID and its retry works all the same.
// The retry of a run that skips the cluster, or has nothing left to do, does not.
func (p *Progress) isTakenUpByRetryOf(run *api.UpdateRun) bool {
	permit := p.Permit
	hasNothingLeft := run.Ended() && !run.Status.MayHaveExceptions() && !permit.IssuedBy(run)
	if permit.IsBreakGlass() || run.Spec.Cancel != nil || hasNothingLeft {
		return false
	}
	isToSameClass := permit.ChangesClass() && run.Spec.Upgrade.ClusterClass.Name == permit.Spec.Upgrade.ClusterClass.Name
	isOwnRun := run.Name == permit.Spec.RunRef.Name || isToSameClass
	return isOwnRun && p.skippedBy(run).IsZero() && p.canTakeUp(run)
}

// canTakeUp is false for a run that has since pinned an earlier patch, or whose strategy has changed its versionSource.
func (p *Progress) canTakeUp(run *api.UpdateRun) bool {
	waves, isForBumps := run.Status.Waves, run.Labels[api.AutomaticLabel] == api.AutomaticBump
	if !p.Permit.ChangesVersion() || p.Strategy == nil {
		return true
	}
	suitsStrategy := isForBumps == p.Strategy.Spec.VersionSource.FollowsBumps()
	reachesVersion := len(waves) == 0 || version.Of(waves[len(waves)-1]).AtLeast(fleet.VersionOf(p.Permit))
	return suitsStrategy && reachesVersion
}

// isAwaitedBy reports whether a run has been retried since the failure, and only waits for the cluster's turn.
func isAwaitedBy(run *api.UpdateRun, failure *api.ClusterUpdate) bool {
	return run.Status.Halt == nil && !run.Ended() && fleet.IsRetried(failure, run, &run.Status)
}

// adviseRetry adds the command that takes a failed step up again.
func (p *Progress) adviseRetry(cause api.Cause, lead string) api.Cause {
	permit := p.Permit
	if missing := p.missingStrategy(permit); !missing.IsZero() && !p.Member.Placement.Enforced {
		return missing.Wrapf(cause.Reason, "%s. ", cause.Message)
	}
	if problem := p.Member.Placement.Problem; problem.Reason == api.ReasonUnassigned {
		cause.Message = api.Messagef("%s. No run takes the step up while the cluster has no stage. %s", cause.Message, problem.Message)
	}
	own, blocked := slices.IndexFunc(p.Runs, func(run api.UpdateRun) bool { return p.isTakenUpByRetryOf(&run) }), p.Member.BlockedResumption(permit)
	switch cluster := fleet.ClusterOf(permit); {
	case !blocked.IsZero():
		return blocked.Wrapf(cause.Reason, "%s. ", cause.Message)
	case own >= 0 && isAwaitedBy(&p.Runs[own], permit):
		cause.Message = api.Messagef("%s. Run %q has been retried since", cause.Message, p.Runs[own].Name)
		return cause
	case own >= 0:
		return cause.Advise(lead, remedy.Retry(p.Runs[own].Name))
	case !p.Member.Placement.Enforced:
		return cause // Sluice no longer holds the cluster
	case permit.ChangesVersion() && cause.Reason == api.ReasonCheckFailed:
		lead = "Fix it, then retry a run that includes the cluster, or make one and retry that: the check is made again. To go on without any check"
		return cause.Advise(lead, remedy.BreakGlass(cluster, fleet.VersionOf(permit)))
	case permit.ChangesVersion():
		return cause.Advise(lead, remedy.BreakGlass(cluster, fleet.VersionOf(permit)))
	case permit.ChangesClass() && p.Member.Placement.TakesRequests:
		return cause.Advise("For the run that takes it up", remedy.ShowCluster(cluster))
	case permit.ChangesClass():
		class := api.ClassChange{Name: permit.Spec.Upgrade.ClusterClass.Name, From: permit.Spec.Upgrade.ClusterClass.From}
		return cause.Advise(lead+" make a run, and retry that", remedy.RunClass(p.Member.Placement.Strategies[0], class))
	}
	return cause.Advise(lead, remedy.RunOfType(p.Member.Placement.Strategies[0], permit.Spec.Upgrade.Type))
}

// WatchHealing notes when the cluster of a failed step is well again, as ASO's own retries can make it. The step stays failed.
func (p *Progress) WatchHealing() {
	// Only a new permit's measurements can say that a failed check is well, and a failure whose record is damaged may have been one.
	failure := p.Status.Failure
	canHeal := failure != nil && failure.Reason != api.ReasonCheckFailed && failure.Reason != api.ReasonRestored && !isIntervention(failure.Reason)
	if !canHeal || p.Is(api.HealedCondition) {
		return
	}
	for _, part := range p.Member.Parts() {
		if !part.Confirms(part.Requested) {
			return
		}
	}
	// A pool may be behind because the failed permit holds it back. But once the pools were released, one that is behind is the failure itself.
	if p.Is(api.ControlPlaneUpgradedCondition) && !p.Member.Confirms(fleet.VersionOf(p.Permit)) {
		return
	}
	if p.ObserveHealth(p.SettledSince(p.Status.CompletionTime)) && p.isHealthy() {
		p.Set(api.HealedCondition, api.Causef(api.ReasonHealed, "Azure and the nodes are healthy again"))
		p.Requests = fleet.Requests{}
	}
}

func (p *Progress) isHealthy() bool {
	member, health := &p.Member, p.Member.Health
	return cmp.Or(
		health.Busy(),
		health.Trouble(member.Cluster, p.Strategy, member.Version()),
		health.AwaitedRepair(member.Cluster, p.Strategy, p.Status.CompletionTime.Time),
		health.LeftBehind(member.Cluster, p.Strategy, member.Version()),
	).IsZero()
}

// failureRecord is the value of api.FailureAnnotation.
type failureRecord struct {
	api.Failure
	Time *metav1.Time `json:"time,omitempty"`
}

// FailureRecord returns the value that a permit's api.FailureAnnotation must have, or "" if its step has not failed.
func FailureRecord(status *api.ClusterUpdateStatus) (string, error) {
	if status.Phase != api.PermitFailed || status.Failure == nil {
		return "", nil
	}
	text, err := json.Marshal(failureRecord{*status.Failure, status.CompletionTime})
	return string(text), err
}

// restoreFailure makes a failed permit that has lost its status fail again, whatever its cluster looks like by now.
func (p *Progress) restoreFailure() {
	text := p.Permit.Annotations[api.FailureAnnotation]
	if text == "" || p.Status.Phase == api.PermitFailed {
		return
	}
	var record failureRecord
	if err := json.Unmarshal([]byte(text), &record); err != nil || !record.fitsStatus() {
		record = failureRecord{Failure: api.Failure{Reason: api.ReasonRestored, Message: "The step had failed before it was moved or restored"}}
	}
	p.Status.CompletionTime = record.Time
	p.Fail(record.Failure)
}

// fitsStatus is false for a record that somebody has edited in a backup, so that the API server would refuse it as a status.
func (r *failureRecord) fitsStatus() bool {
	known := []api.Reason{
		api.ReasonAzureError, api.ReasonCheckFailed, api.ReasonTimedOut, api.ReasonRestored, api.ReasonAborted, api.ReasonRolledBack, api.ReasonAbortedInAzure,
		api.ReasonClassNotApplied, api.ReasonClassChanged, api.ReasonResourceReplaced,
	}
	return slices.Contains(known, r.Reason) && len(r.Code) <= maxCodeLength && len(r.Message) <= api.MaxMessageLength
}
