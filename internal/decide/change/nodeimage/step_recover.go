package nodeimage

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/step"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// firstStatusPatience is how long a new permit may be without a status. An older one may have lost it.
const firstStatusPatience = 30 * time.Second

// hasLostStatus reports whether a step that is not known to be under way may have begun all the same.
func (s imageStep) hasLostStatus() bool {
	isWiped := s.Status.Phase == "" && s.Now.Sub(s.Permit.CreationTimestamp.Time) > firstStatusPatience
	isRecovering := api.Summary(s.Status.Conditions).Reason == api.ReasonRestored
	return s.Permit.IsCopy() || isWiped || isRecovering
}

// recoverProgress finds out from Azure how far the step had got, and reports whether there is anything to follow.
// An operation that is still running must keep its slot, and a step whose pools are all done must still pass its checks.
// No further pool is started: that takes a new permit.
func (s imageStep) recoverProgress() bool {
	if unknown := s.observeAzure(); !unknown.IsZero() {
		s.Status.Phase = api.PermitPending
		s.Summarize(api.ReconcilingCondition, unknown.Wrapf(api.ReasonRestored, "The permit has lost its status, and Azure may still be at work on its step. "))
		return false
	}
	var begun, rest []api.PoolImageUpdate
	isRunning := false
	for _, pool := range systemFirst(s.Member.Health.Azure.Pools) {
		latest := s.Member.Images.Latest[pool.Name]
		wanted := cmp.Or(s.pin(latest), latest, pool.Image)
		update := api.PoolImageUpdate{Name: pool.Name, From: api.NodeImage(pool.Image), To: api.NodeImage(wanted)}
		isRunning = isRunning || pool.State == fleet.UpgradingImage
		if pool.State == fleet.UpgradingImage || pool.Image.AtLeast(wanted) {
			update.AcceptTime = &metav1.Time{Time: s.Member.Health.Time.Truncate(time.Second)}
			begun = append(begun, update)
		} else {
			rest = append(rest, update)
		}
	}
	needsNewPermit := len(rest) > 0 && !isRunning
	if needsNewPermit || s.Member.Health.Stopped() {
		s.expireRecovered()
		return false
	}
	s.Status.Pools = slices.Concat(begun, rest)
	s.Begin()
	return true
}

// observeAzure is zero once Azure has been read since the loss of the status was noticed.
func (s imageStep) observeAzure() api.Cause {
	noticed := s.Timestamp().Time
	if ready := meta.FindStatusCondition(s.Status.Conditions, api.ReadyCondition); ready != nil {
		noticed = step.Later(ready.LastTransitionTime.Time, s.Permit.CreationTimestamp.Time)
	}
	if cause := s.observeImages(noticed); !cause.IsZero() {
		return cause
	}
	if s.Member.Health.Azure == nil {
		return s.unobserved()
	}
	return api.Cause{}
}

// isRecovered reports whether recoverProgress listed the pools. Only it lists one as accepted that the step never requested.
func (s imageStep) isRecovered() bool {
	return slices.ContainsFunc(s.Status.Pools, func(pool api.PoolImageUpdate) bool { return pool.AcceptTime != nil && pool.RequestTime == nil })
}

func (s imageStep) expireRecovered() {
	s.End(api.PermitExpired, api.Causef(api.ReasonRestored, "The permit has lost its status in a move or a restore, so it starts no pool. A new permit takes those that are left"))
}
