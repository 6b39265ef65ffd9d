package step

import (
	"cmp"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
)

// NotePause finds out whether the step stands still, and stops or restarts its clock.
// It stands still while its Cluster is paused, its strategy is missing, a person has set a hold that stops this kind of step, or a check is pending.
func (p *Progress) NotePause(hold api.Cause) {
	if p.Status.Phase.Finished() {
		return
	}
	if p.Pause = cmp.Or(p.clusterPause(), p.missingStrategy(p.Permit), hold, p.pendingCheck()); p.Pause.IsZero() {
		p.endPause()
		return
	}
	isOverdue := p.Status.StartTime != nil && !p.Now.Before(p.Deadline())
	if isOverdue && !p.Is(api.PausedCondition) {
		// Sluice was down, and cannot know when the pause began. So the step gets its whole time again.
		p.Status.PausedDuration = api.DurationOf(p.Now.Sub(p.Status.StartTime.Time))
	}
	p.Set(api.PausedCondition, p.Pause)
}

func (p *Progress) clusterPause() api.Cause {
	switch {
	case !p.Member.Paused:
		return api.Cause{}
	case p.Status.StartTime == nil:
		return api.Causef(api.ReasonPaused, "The Cluster is paused. Unset its spec.paused to let the step start")
	}
	return api.Causef(api.ReasonPaused, "The Cluster is paused in the middle of its step. Unset its spec.paused to let the step finish")
}

func (p *Progress) endPause() {
	if paused := p.pausedTime(); paused >= time.Second {
		p.Status.PausedDuration = api.DurationOf(paused)
	}
	meta.RemoveStatusCondition(&p.Status.Conditions, api.PausedCondition)
}

// pausedTime is how long the step has stood still since it started, the present pause included.
func (p *Progress) pausedTime() time.Duration {
	total := p.Status.PausedDuration.Or(0)
	if pause := meta.FindStatusCondition(p.Status.Conditions, api.PausedCondition); pause != nil && p.Status.StartTime != nil {
		total += p.Now.Sub(Later(pause.LastTransitionTime.Time, p.Status.StartTime.Time))
	}
	return total
}
