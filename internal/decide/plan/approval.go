package plan

import (
	"fmt"
	"maps"
	"slices"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

func (v gateVisit) approval() api.Cause {
	rule := v.gate.Approval
	approvers, needed := v.approvers(), max(int(rule.MinApprovals), 1)
	if len(approvers) >= needed {
		return v.open(api.GateOpen, api.Messagef("Gate %q was approved by %s", v.gate.Name, fleet.Names(approvers)))
	}
	detail := ""
	if needed > 1 {
		detail = fmt.Sprintf(" (%d of %d people so far)", len(approvers), needed)
	}
	if len(rule.UserGroups) > 0 {
		detail += " from a member of " + fleet.Names(rule.UserGroups)
	}
	cause := api.Causef(api.ReasonWaitingForApproval, "Gate %q of stage %q needs approval%s for %s. To give it: kubectl sluice approve %s %s",
		v.gate.Name, v.stage.planned.Name, detail, v.waveName(), v.run.Name, v.gate.Name)
	if v.progress.Reason == "" {
		v.record(api.EventApprovalNeeded, v.stage.planned.Name, cause.Message)
	}
	return v.wait(cause)
}

// approvers are the people whose last word on the gate is an approval that has not expired. A rejection voids all approvals before it.
func (v gateVisit) approvers() []string {
	last := map[string]*api.UpdateApproval{}
	var rejection *api.UpdateApproval
	for _, decision := range v.Approvals {
		if !v.counts(decision, v.gate) || !covers(decision, v.wave.version) {
			continue
		}
		person := decision.Spec.Approver.Username
		if earlier := last[person]; earlier == nil || supersedes(decision, earlier) {
			last[person] = decision
		}
		if decision.Spec.Decision == api.Reject && (rejection == nil || supersedes(decision, rejection)) {
			rejection = decision
		}
	}
	maps.DeleteFunc(last, func(_ string, decision *api.UpdateApproval) bool {
		if decision.Spec.Decision != api.Approve || rejection != nil && supersedes(rejection, decision) {
			return true
		}
		if lasts := v.gate.Approval.ExpiresAfter; lasts != "" {
			expires := decision.CreationTimestamp.Add(lasts.Or(0))
			v.wakeAt(expires)
			return !v.now.Before(expires)
		}
		return false
	})
	return slices.Sorted(maps.Keys(last))
}

// supersedes orders decisions. Within one second, a rejection wins.
func supersedes(a, b *api.UpdateApproval) bool {
	if a.Spec.Attempt != b.Spec.Attempt {
		return a.Spec.Attempt > b.Spec.Attempt
	}
	order := a.CreationTimestamp.Compare(b.CreationTimestamp.Time)
	return order > 0 || order == 0 && a.Spec.Decision == api.Reject
}

// counts reports whether a decision is on this gate of this run, by somebody whom the gate listens to.
func (r *runPlan) counts(decision *api.UpdateApproval, gate *api.Gate) bool {
	spec := &decision.Spec
	if spec.RunRef.UID != r.run.UID || spec.GateName != gate.Name || spec.Approver.Username == "" {
		return false
	}
	groups := gate.Approval.UserGroups
	return len(groups) == 0 || slices.ContainsFunc(spec.Approver.Groups, func(group string) bool { return slices.Contains(groups, group) })
}

func covers(decision *api.UpdateApproval, wave version.Version) bool {
	return len(decision.Spec.Waves) == 0 || slices.ContainsFunc(decision.Spec.Waves, func(named api.Version) bool { return version.Of(named) == wave })
}

// rejectedThisAttempt reports whether a retry must have the gate ask again, although it may be open.
func (r *runPlan) rejectedThisAttempt(name api.Name) bool {
	return slices.ContainsFunc(r.Approvals, func(decision *api.UpdateApproval) bool {
		spec := &decision.Spec
		return spec.Decision == api.Reject && spec.RunRef.UID == r.run.UID && spec.GateName == name && spec.Attempt >= r.status.ObservedAttempt
	})
}

// haltIfRejected does not wait for the gate to be reached: a "no" is meant now.
func (r *runPlan) haltIfRejected() {
	for _, decision := range r.Approvals {
		spec := &decision.Spec
		if spec.Decision != api.Reject || spec.Attempt < r.status.ObservedAttempt {
			continue
		}
		gate := FindGate(r.status.Plan, r.Strategy, spec.GateName)
		stillAhead := slices.ContainsFunc(r.waves[r.wave.index:], func(wave version.Version) bool { return covers(decision, wave) })
		if gate != nil && gate.Approval != nil && r.counts(decision, gate) && stillAhead {
			comment := ""
			if spec.Comment != "" {
				comment = fmt.Sprintf(" (%q)", spec.Comment)
			}
			r.halt(api.Causef(api.ReasonRejected, "%s rejected gate %q%s. To ask again: kubectl sluice retry %s", spec.Approver.Username, gate.Name, comment, r.run.Name))
		}
	}
}
