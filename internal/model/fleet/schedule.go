package fleet

import (
	"cmp"
	"slices"
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/remedy"
)

// Overrides are one cluster's ScheduleOverrides.
type Overrides []*api.ScheduleOverride

// OverrideEnd is when an override stops having an effect. Since and maxDeferral bound it, whatever it asks for.
func OverrideEnd(override *api.ScheduleOverride, maxDeferral time.Duration) time.Time {
	end := cmp.Or(override.Spec.Since, &override.CreationTimestamp).Add(maxDeferral)
	if asked := override.Spec.NotBefore; asked != nil && asked.Time.Before(end) {
		return asked.Time
	}
	return end
}

// Deferral returns the override that puts the member off the longest, and until when. It is nil if none does now.
func (m *Member) Deferral(now time.Time) (deferral *api.ScheduleOverride, until time.Time) {
	for _, override := range m.Overrides {
		if end := OverrideEnd(override, m.Placement.MaxDeferral); override.Spec.NotBefore != nil && end.After(now) && end.After(until) {
			deferral, until = override, end
		}
	}
	return deferral, until
}

// Deferred is the member's wait for its team's date, and is zero if it has none.
func (m *Member) Deferred(now time.Time) api.Cause {
	deferral, until := m.Deferral(now)
	if deferral == nil {
		return api.Cause{}
	}
	return api.Causef(api.ReasonDeferred, "%s has deferred the cluster until %s: %s", deferral.Spec.RequestedBy, Moment(until), deferral.Spec.Reason).
		Advise("To end that", remedy.Undefer(m.Key))
}

// IsExpedited reports whether the member's next step goes first, and outside its windows. A deferral counts for more.
func (m *Member) IsExpedited(now time.Time) bool {
	if len(m.Overrides) == 0 {
		return false
	}
	deferral, _ := m.Deferral(now)
	return deferral == nil && slices.ContainsFunc(m.Overrides, func(override *api.ScheduleOverride) bool {
		return override.Spec.Expedite && now.Before(OverrideEnd(override, m.Placement.MaxDeferral)) && !m.HasUsedUp(override)
	})
}

// HasUsedUp reports whether the step that an override expedites has succeeded. The override's status remembers that once the permit is pruned.
func (m *Member) HasUsedUp(override *api.ScheduleOverride) bool {
	status := &override.Status
	hadEnded := status.ObservedGeneration == override.Generation && api.Summary(status.Conditions).Reason == api.ReasonOverrideEnded
	return hadEnded || slices.ContainsFunc(m.Permits, func(permit *api.ClusterUpdate) bool {
		return permit.Spec.Sequence >= override.Spec.Sequence && permit.Status.Phase == api.PermitSucceeded
	})
}

// Hours returns when the member may start a step, apart from its own AKS maintenance window.
func (m *Member) Hours(strategy *api.UpdateStrategy, now time.Time) Hours {
	if m.IsExpedited(now) {
		return HoursOf("", strategy)
	}
	return HoursOf(m.Placement.Stage, strategy)
}
