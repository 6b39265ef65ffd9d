package change

import (
	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// Requests is what a Kind has too if people can ask for it on each Cluster. Sluice then makes one run for each goal.
type Requests interface {
	// AreTakenBy reports whether the strategy has Sluice make such runs.
	AreTakenBy(*api.UpdateStrategy) bool
	// Goal is the upgrade of a run that takes the member where people last asked.
	Goal(*fleet.Member) api.Upgrade
	// IsWaiting reports whether the member has a step to begin on its way there.
	IsWaiting(*fleet.Member) bool
	// IsUnderWay reports whether it is in such a step.
	IsUnderWay(*fleet.Member) bool
	// HasFailed reports whether a run's step towards the goal has failed, so that only the retry of a run can take it up.
	HasFailed(*fleet.Member) bool
	// IsOutOfReach reports whether one more run would leave the member where it is.
	IsOutOfReach(*fleet.Member, version.Catalogs) bool
}
