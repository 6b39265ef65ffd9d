package gate

import (
	"cmp"
	"fmt"
	"slices"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/remedy"
)

// Rejections finds what people have rejected that concerns one run. It does not wait for a gate to be reached: a "no" is meant now.
type Rejections struct {
	Run *api.UpdateRun
	// Status is the run's, with its plan pinned.
	Status   *api.UpdateRunStatus
	Strategy *api.UpdateStrategy
	// Waves are the current one and those after it.
	Waves []api.Version
	// Runs are all of the strategy's. A rejection on one of them speaks against the change, and so holds for the others too.
	Runs      []*api.UpdateRun
	Decisions []*api.UpdateApproval
}

// Record adds the rejections that the run's status does not have yet, and returns them.
// The cause is why the run must halt, if one of its own gates was rejected in this attempt.
func (r Rejections) Record() (added []api.Rejection, halt api.Cause) {
	for _, decision := range r.Decisions {
		spec := &decision.Spec
		if spec.Decision != api.Reject {
			continue
		}
		for _, wave := range r.Waves {
			if !r.concerns(decision, wave) {
				continue
			}
			rejection := api.Rejection{RunRef: spec.RunRef, GateName: spec.GateName, Wave: wave, Attempt: spec.Attempt, Time: decision.CreationTimestamp}
			if r.add(rejection) {
				added = append(added, rejection)
			}
			if spec.RunRef.UID == r.Run.UID && spec.Attempt >= r.Status.ObservedAttempt {
				halt = cmp.Or(halt, r.cause(decision))
			}
		}
	}
	return added, halt
}

func (r Rejections) concerns(decision *api.UpdateApproval, wave api.Version) bool {
	if !coversWave(decision, wave) || !isHeard(decision, Find(r.Status.Plan, r.Strategy, decision.Spec.GateName)) {
		return false
	}
	if decision.Spec.RunRef.UID == r.Run.UID {
		return true
	}
	// A run that was made after the rejection has no approval from before it.
	if decision.CreationTimestamp.Before(&r.Run.CreationTimestamp) {
		return false
	}
	return slices.ContainsFunc(r.Runs, func(other *api.UpdateRun) bool {
		return other.UID == decision.Spec.RunRef.UID && r.sharesWave(other, wave)
	})
}

func (r Rejections) sharesWave(other *api.UpdateRun, wave api.Version) bool {
	if wave == "" {
		return other.Spec.Upgrade.Subject() == r.Run.Spec.Upgrade.Subject()
	}
	return slices.Contains(other.Status.Waves, wave)
}

// add keeps the latest rejection of each gate and wave on each run, and reports whether this one is new.
func (r Rejections) add(rejection api.Rejection) bool {
	recorded := r.Status.Rejections
	i := slices.IndexFunc(recorded, func(old api.Rejection) bool {
		return old.RunRef.UID == rejection.RunRef.UID && old.GateName == rejection.GateName && old.Wave == rejection.Wave
	})
	if i < 0 {
		recorded = append(recorded, rejection)
		r.Status.Rejections = recorded[max(0, len(recorded)-api.MaxRejections):]
		return true
	}
	isLater := cmp.Or(cmp.Compare(rejection.Attempt, recorded[i].Attempt), rejection.Time.Compare(recorded[i].Time.Time)) > 0
	if isLater {
		recorded[i] = rejection
	}
	return isLater
}

func (r Rejections) cause(decision *api.UpdateApproval) api.Cause {
	spec, comment := &decision.Spec, ""
	if spec.Comment != "" {
		comment = fmt.Sprintf(" (%q)", spec.Comment)
	}
	return api.Causef(api.ReasonRejected, "%s rejected gate %q%s", spec.Approver.Username, spec.GateName, comment).
		Advise("To ask again", remedy.Retry(r.Run.Name)).About(api.Facts{RunName: r.Run.Name})
}
