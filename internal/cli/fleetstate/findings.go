package fleetstate

import (
	"slices"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/change"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// Findings checks a member that has been observed, for an upgrade to the target or else to its next minor.
// Bad health comes first, as a finding of its own.
func (s *State) Findings(member *fleet.Member, strategy *api.UpdateStrategy, target version.Version) []fleet.Finding {
	if target.IsZero() {
		target = version.Version{Minor: member.Version().Minor + 1}
	}
	return s.findings(member, fleet.FindingContext{Strategy: strategy, Target: target})
}

// ClassFindings is Findings for a move to another ClusterClass.
func (s *State) ClassFindings(member *fleet.Member, strategy *api.UpdateStrategy) []fleet.Finding {
	return s.findings(member, fleet.FindingContext{Strategy: strategy, Type: api.ChangeClusterClass})
}

func (s *State) findings(member *fleet.Member, context fleet.FindingContext) []fleet.Finding {
	strategy := context.Strategy
	context.Catalog, context.InFlight = s.Offers[member.Azure.Region], s.inFlight
	if strategy != nil {
		context.HasNodeImageProfile = s.Profiles.HasNodeImageProfile(strategy.Name)
	}
	var findings []fleet.Finding
	if trouble := member.Health.Trouble(member.Cluster, strategy, member.Version()); !trouble.IsZero() {
		finding := fleet.Finding{Name: "Health", Verdict: fleet.Refused, Object: "Cluster " + member.Key.String(), Message: string(trouble.Message)}
		switch trouble.Reason {
		case api.ReasonCouldNotCheck:
			finding.Verdict = fleet.CouldNotCheck
		case api.ReasonClusterStopped:
			// A run goes on without it, and nothing inside it can be checked.
			finding.Verdict = fleet.Warning
			return []fleet.Finding{finding}
		}
		findings = append(findings, finding)
	}
	if unfinished := unfinishedUpgrade(member); !unfinished.IsZero() && !slices.ContainsFunc(findings, isRefused) {
		findings = append(findings, fleet.Finding{Name: api.FindingName(unfinished.Reason), Verdict: fleet.Refused, Object: "Cluster " + member.Key.String(), Message: string(unfinished.Message)})
	}
	return slices.Concat(findings, classStepUnderWay(member), fleet.Findings(member, context))
}

// classStepUnderWay only warns, since the step ends by itself.
func classStepUnderWay(member *fleet.Member) []fleet.Finding {
	permit := member.Permits.Unfinished()
	if permit == nil || !permit.ChangesClass() {
		return nil
	}
	return []fleet.Finding{{
		Name: api.FindingName(api.ReasonBusy), Verdict: fleet.Warning, Object: "Cluster " + member.Key.String(),
		Message: "It is in its step to " + permit.Spec.Upgrade.Subject() + ", and takes no other until that has ended",
	}}
}

func isRefused(finding fleet.Finding) bool { return finding.Verdict == fleet.Refused }

// unfinishedUpgrade reports a failed or unfinished upgrade. Health does not show those: after Azure refuses a request, the cluster is still healthy there.
func unfinishedUpgrade(member *fleet.Member) api.Cause {
	if failure := member.Permits.Failure(); failure != nil && !failure.IsNodeImageOnly() {
		return api.Causef(api.ReasonClusterFailed, "Its step to %s has failed. %s", failure.Spec.Upgrade.Subject(), api.Summary(failure.Status.Conditions).Message)
	}
	return change.LastingDisagreement(member)
}

// FoldUnchecked joins the checks that could not be made into one finding, with the first one's cause. They mostly share it.
func FoldUnchecked(findings []fleet.Finding) []fleet.Finding {
	var folded []fleet.Finding
	first := -1
	for _, finding := range findings {
		switch {
		case finding.Verdict != fleet.CouldNotCheck || finding.Ignored:
			folded = append(folded, finding)
		case first < 0:
			first, folded = len(folded), append(folded, finding)
		default:
			folded[first].Name += ", " + finding.Name
		}
	}
	return folded
}

// Advice returns a finding's message with its cure.
func Advice(finding fleet.Finding) string {
	// The cure for a check that could not be made is meant for the manager's own checks, not for those made from here.
	if finding.Cure == "" || finding.Verdict == fleet.CouldNotCheck {
		return finding.Message
	}
	return finding.Message + ". " + finding.Cure
}
