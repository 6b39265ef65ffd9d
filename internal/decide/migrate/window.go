package migrate

import (
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/window"
)

// mayBegin says why nothing new may begin now: not the new pool, not a node's drain, and not the removal.
// What has begun goes on.
func (d *decider) mayBegin() api.Cause {
	freezes := d.freezes()
	opening, opens := window.Opening(d.now, append(d.maintenance(), window.Thaw(freezes))...)
	switch {
	case opens && opening.Contains(d.now) && d.now.Sub(d.Observation.Time) > maxLookAge:
		return inspecting()
	case opens && opening.Contains(d.now):
		return api.Cause{}
	}
	d.next.Every = whileClosed
	if !opens {
		return api.Causef(api.ReasonWindowsNeverOverlap, "The cluster's maintenance window never opens outside a freeze. Change one of them")
	}
	d.next.WakeAt = opening.Start
	at := opening.Start.UTC().Format(time.RFC3339)
	for _, freeze := range freezes {
		if (window.Interval{Start: freeze.StartTime.Time, End: freeze.EndTime.Time}).Contains(d.now) {
			return api.Causef(api.ReasonFrozen, "Freeze %q is on. The migration goes on at %s", freeze.Name, at)
		}
	}
	return api.Causef(api.ReasonWindowClosed, "The cluster's maintenance window is closed. The migration goes on at %s", at)
}

// maintenance returns the window for upgrades or, on a cluster that has none, that for node images.
// Each is there twice: as the cluster's objects ask for it, and as Azure has it.
func (d *decider) maintenance() []window.Schedule {
	asked, found := d.Cluster.Windows, fleet.MaintenanceWindows{}
	if d.Observation.Azure != nil {
		found = d.Observation.Azure.Windows
	}
	if asked.Version != nil || found.Version != nil {
		return []window.Schedule{asked.Version, found.Version}
	}
	return []window.Schedule{asked.NodeOS, found.NodeOS}
}

// freezes returns those of every strategy that selects the cluster and does more than observe.
func (d *decider) freezes() []api.Freeze {
	placer := fleet.NewPlacer(d.Strategies)
	var freezes []api.Freeze
	for _, name := range placer.Place(&d.Cluster.Identity).Strategies {
		if spec := &placer.Strategy(name).Spec; spec.Enforcement != api.Observe {
			freezes = append(freezes, spec.Freezes...)
		}
	}
	return freezes
}
