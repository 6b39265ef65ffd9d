package clusterclass

import (
	"fmt"
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/step"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/remedy"
)

const (
	// topologyPatience is how long CAPI may fail on a class. It also fails for a moment on a conflict, or while a webhook restarts.
	topologyPatience = time.Minute
	// immutableCode is Azure's answer to a setting that cannot change in place.
	immutableCode = "PropertyChangeNotAllowed"
)

func (r rebase) overwritten() *api.Failure {
	if has := r.Member.ClassRef.Current; has != r.to {
		return &api.Failure{Reason: api.ReasonClassChanged, Message: api.Messagef("Somebody has given the Cluster class %s in the middle of its step to %s", has.Name, r.to.Name)}
	}
	return nil
}

// isOwn reports whether an error is this step's, and will last. After a failed step, ASO shows the old error until it has sent the object again.
func (r rebase) isOwn(err *fleet.AzureError) bool {
	switch {
	case err == nil || !err.Lasting:
		return false
	case !r.Permit.Spec.Resumes:
		return true
	}
	return r.Is(api.ClassAppliedCondition) && err.Time.After(r.timeOf(api.ClassAppliedCondition))
}

// partFailure goes by the cluster's description, which keeps an error that ASO shows for a moment only.
func (r rebase) partFailure() *api.Failure {
	for name, part := range r.Member.Parts() {
		switch {
		case part.State == fleet.Canceled && !r.Permit.Spec.Resumes:
			return step.AbortedInAzure(name)
		case r.isOwn(part.Error):
			return step.AzureFailure(name, part.Error)
		}
	}
	return nil
}

func (r rebase) notApplied(seen *fleet.RebaseProgress) *api.Failure {
	if seen.FailingSince.IsZero() {
		return nil
	}
	if giveUp := step.Later(seen.FailingSince, r.Status.StartTime.Time).Add(topologyPatience); seen.Time.Before(giveUp) || !r.Pause.IsZero() {
		r.Requests.Observations[len(r.Requests.Observations)-1].After = giveUp
		return nil
	}
	return &api.Failure{Reason: api.ReasonClassNotApplied, Message: api.Messagef("%s", seen.Unreconciled)}
}

// resourceFailure finds an error of the class's other objects, or a cluster or a pool that the class has had made anew.
// The new one may be well, and still no later stage should go the same way.
func (r rebase) resourceFailure(seen *fleet.RebaseProgress) *api.Failure {
	issued := r.Permit.CreationTimestamp.Time
	for _, resource := range seen.Resources {
		isRemade := resource.OwnerCreated.Before(issued) && !resource.Created.Before(issued)
		switch {
		case resource.IsPart && isRemade && !r.Permit.IsCopy(): // a restore makes every object anew
			return &api.Failure{
				Reason:  api.ReasonResourceReplaced,
				Message: api.Messagef("Class %s names the ASO object differently, so CAPZ has made %s and deletes the old one, in Azure too. A retry would let later stages do the same", r.to.Name, resource.Name),
			}
		case !resource.IsPart && seen.Unreconciled == "" && resource.Error != nil && resource.Error.Lasting:
			return step.AzureFailure(resource.Name, resource.Error)
		}
	}
	return nil
}

// adviseGoingBack adds the way to the old class and, for a setting that a pool cannot change, the way to a new pool.
func (r rebase) adviseGoingBack(failure api.Cause) api.Cause {
	member, class, lead := &r.Member, r.Permit.Spec.Upgrade.ClusterClass, "To go back"
	if failure.Reason == api.ReasonResourceReplaced {
		lead = "To go back, which has it deleted and made anew once more"
	}
	switch {
	case member.Cluster == nil || !member.Placement.Enforced || class.From == "" || member.ClassGoal() != r.to:
		return failure
	case len(failure.Remedies()) == 0:
		return failure // its run has been retried, and going back must not look like the next thing to do
	case member.Placement.TakesRequests:
		failure.Message = api.Messagef("%s. %s, commit class %s again", failure.Message, lead, class.From)
	default:
		failure = failure.Advise(lead, remedy.RunClass(member.Placement.Strategies[0], api.ClassChange{Name: class.From, From: class.Name}))
	}
	return adviseNewPools(failure, member)
}

func adviseNewPools(failure api.Cause, member *fleet.Member) api.Cause {
	var refused []string
	for i := range member.Pools {
		if pool := &member.Pools[i]; pool.Error != nil && pool.Error.Code == immutableCode {
			refused = append(refused, pool.TopologyName)
		}
	}
	if len(refused) == 0 {
		return failure
	}
	lead := fmt.Sprintf("A pool gets that setting only when it is made. So go back, and replace %s, here and in each cluster that is to have the class", fleet.Names(refused))
	if member.Placement.TakesRequests {
		return failure.Advise(lead+". Commit a new pool that has the setting, and then", remedy.MovePods(member.Key, refused[0]))
	}
	return failure.Advise(lead, remedy.ReplacePool(member.Key, refused[0]))
}
