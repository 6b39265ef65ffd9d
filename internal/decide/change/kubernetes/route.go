package kubernetes

import (
	"fmt"
	"slices"

	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// Route says how a cluster goes through a run's waves. The planner and the plan handler share it, so that they agree.
type Route struct {
	// Waves are the versions to pass through, oldest first. Minors that they leave out come from the catalog.
	Waves []version.Version
	// EveryWave also takes a wave of the cluster's own minor, where the next minor could be reached without it.
	EveryWave bool
	// Catalog is nil where the region's versions are not known.
	Catalog *version.Catalog
	Class   fleet.Class
}

// Next returns the first step on the way from one version up to another.
func (r Route) Next(from, to version.Version) (version.Version, error) {
	if from.IsStepTo(to) && !r.EveryWave {
		return to, nil
	}
	if i := slices.IndexFunc(r.Waves, func(wave version.Version) bool {
		isTaken := r.EveryWave || wave.Minor > from.Minor
		return isTaken && from.IsStepTo(wave) && wave.Minor < to.Minor
	}); i >= 0 {
		return r.Waves[i], nil
	}
	if from.IsStepTo(to) {
		return to, nil
	}
	if r.Catalog == nil {
		return version.Version{}, fmt.Errorf("the versions between %s and %s are not known yet; see: kubectl get versioncatalogs", from, to)
	}
	steps, err := r.Catalog.Climb(from, to.Minor-1, r.Class.Allows)
	if err != nil {
		return version.Version{}, err
	}
	return steps[0], nil
}

// Steps returns every step from one version up to another. None skips a minor.
func (r Route) Steps(from, to version.Version) ([]version.Version, error) {
	var steps []version.Version
	for from.Less(to) {
		next, err := r.Next(from, to)
		if err != nil {
			return nil, err
		}
		steps, from = append(steps, next), next
	}
	return steps, nil
}
