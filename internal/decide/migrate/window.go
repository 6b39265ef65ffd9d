package migrate

import (
	"slices"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/window"
)

// mayBegin says why nothing new may begin now: not the new pool, not a node's drain, and not the removal.
// What has begun goes on.
func (e *evaluation) mayBegin() api.Cause {
	stage, strategies := e.enforcing()
	hours := fleet.HoursOf(stage, strategies...).With(e.maintenance())
	if _, closed := hours.Opening(e.now); !closed.IsZero() {
		e.next.Every, e.next.WakeAt = whileClosed, hours.NextChange(e.now)
		return closed
	}
	if e.now.Sub(e.Observation.Time) > maxObservationAge {
		return inspecting()
	}
	return api.Cause{}
}

// maintenance returns the cluster's AKS window for upgrades or, if it has none, that for node images.
func (e *evaluation) maintenance() window.Schedule {
	windows := e.Cluster.Windows
	if azure := e.Observation.Azure; azure != nil {
		windows = windows.Or(azure.Windows)
	}
	if windows.Version != nil {
		return windows.Version
	}
	return windows.NodeOS
}

// enforcing returns the strategies that select the cluster and do more than observe, and the stage that they put it in.
func (e *evaluation) enforcing() (stage api.Name, strategies []*api.UpdateStrategy) {
	placer := fleet.NewPlacer(slices.DeleteFunc(slices.Clone(e.Strategies), func(strategy api.UpdateStrategy) bool {
		return strategy.Spec.Enforcement == api.Observe
	}))
	placement := placer.Place(&e.Cluster.Identity)
	for _, name := range placement.Strategies {
		strategies = append(strategies, placer.Strategy(name))
	}
	return placement.Stage, strategies
}

// strategiesWithHours names the strategies that can make the migration wait.
func (e *evaluation) strategiesWithHours() (names []string) {
	stage, strategies := e.enforcing()
	for _, strategy := range strategies {
		hasWindows := slices.ContainsFunc(strategy.Spec.Stages, func(spec api.Stage) bool { return spec.Name == stage && len(spec.Windows) > 0 })
		if hasWindows || len(strategy.Spec.Freezes) > 0 {
			names = append(names, strategy.Name)
		}
	}
	return names
}
