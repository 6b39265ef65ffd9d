package gate

import (
	"fmt"
	"slices"
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/remedy"
	"github.com/capz-sluice/sluice/internal/model/version"
)

func approvalsNeeded(gate *api.Gate) int { return max(int(gate.Approval.MinApprovals), 1) }

func (v visit) approval() verdict {
	approvers, expiries := v.approvers(v.gate, v.agenda.Now)
	needed := approvalsNeeded(v.gate)
	if len(approvers) >= needed {
		return open("Gate %q was approved by %s", v.gate.Name, fleet.Names(approvers))
	}
	for _, expiry := range expiries {
		v.agenda.Wake(expiry)
	}
	detail := ""
	if needed > 1 {
		detail = fmt.Sprintf(" (%d of %d people so far)", len(approvers), needed)
	}
	if groups := v.gate.Approval.UserGroups; len(groups) > 0 {
		detail += " from a member of " + fleet.Names(groups)
	}
	return wait(api.Causef(api.ReasonWaitingForApproval, "Gate %q of stage %q needs approval%s for %s", v.gate.Name, v.place.Stage.Name, detail, v.Change).
		Advise("To give it", remedy.Approve(v.Run.Name, v.gate.Name)))
}

// approvers returns the people whose approval of the gate counts at a time, and when those approvals expire.
func (k *Keeper) approvers(gate *api.Gate, at time.Time) (people []string, expiries []time.Time) {
	for _, decision := range k.Approvals {
		spec := &decision.Spec
		isOwnApproval := spec.Decision == api.Approve && spec.RunRef.UID == k.Run.UID
		if !isOwnApproval || !isHeard(decision, gate) || !coversWave(decision, k.wave()) || k.isVoid(decision) {
			continue
		}
		if lasts := gate.Approval.ExpiresAfter; lasts != "" {
			expiry := decision.CreationTimestamp.Add(lasts.Or(0))
			if !at.Before(expiry) {
				continue
			}
			expiries = append(expiries, expiry)
		}
		if !slices.Contains(people, spec.Approver.Username) {
			people = append(people, spec.Approver.Username)
		}
	}
	return people, expiries
}

// isVoid reports whether the change has been edited or replaced, or the gate rejected, since the approval was given. Within one second, the approval loses.
func (k *Keeper) isVoid(approval *api.UpdateApproval) bool {
	if edited := k.Change.EditTime(); !edited.IsZero() && !approval.CreationTimestamp.After(edited) {
		return true
	}
	if len(approval.Spec.Waves) == 0 && approval.Spec.Attempt < k.RepinnedAttempt {
		return true
	}
	return slices.ContainsFunc(k.Rejections, func(rejection api.Rejection) bool {
		if rejection.GateName != approval.Spec.GateName || rejection.Wave != k.wave() {
			return false
		}
		if rejection.RunRef.UID == k.Run.UID && rejection.Attempt != approval.Spec.Attempt {
			return rejection.Attempt > approval.Spec.Attempt
		}
		return !rejection.Time.Before(&approval.CreationTimestamp)
	})
}

// isHeard reports whether a decision is on this gate, by somebody whom the gate listens to.
func isHeard(decision *api.UpdateApproval, gate *api.Gate) bool {
	spec := &decision.Spec
	if gate == nil || gate.Approval == nil || spec.GateName != gate.Name || spec.Approver.Username == "" {
		return false
	}
	groups := gate.Approval.UserGroups
	return len(groups) == 0 || slices.ContainsFunc(spec.Approver.Groups, func(group string) bool { return slices.Contains(groups, group) })
}

func coversWave(decision *api.UpdateApproval, wave api.Version) bool {
	return len(decision.Spec.Waves) == 0 || slices.ContainsFunc(decision.Spec.Waves, func(named api.Version) bool { return version.Of(named).API() == wave })
}
