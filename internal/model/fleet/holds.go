package fleet

import (
	"slices"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
)

// HoldsInStep are the holds that a person sets and that also stop a step that has begun.
func HoldsInStep() []api.FindingName {
	return []api.FindingName{PoolUpgradeDeferred, ObjectPaused, ReconcileSkipped, VersionPinned, NodeImagePinned}
}

// Hold returns the first of the named holds that nobody has accepted. With no names, it considers all that a person has set and must lift.
// The strategy may be nil.
func (c *Cluster) Hold(strategy *api.UpdateStrategy, names ...api.FindingName) api.Cause {
	if len(c.Holds) == 0 {
		return api.Cause{}
	}
	if len(names) == 0 {
		names = append(HoldsInStep(), BeforeUpgradeAnnotation)
	}
	for _, hold := range c.Holds {
		if slices.Contains(names, hold.Name) && hold.Blocks() && !c.Accepts(hold.Name, strategy) {
			return c.withUnbump(hold).Cause()
		}
	}
	return api.Cause{}
}

// holds adds the cluster's Holds. A node image step goes straight to Azure, so only a pinned image holds it.
func (a *assessment) holds() {
	for _, hold := range a.Holds {
		if a.changesVersion() || hold.Name == NodeImagePinned {
			a.add(hold)
		}
	}
}
