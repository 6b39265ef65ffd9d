package migrate

import (
	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/nodepool"
)

// classProblem repeats the rules that the shipped class has for any pool. CAPI admits a pool that breaks one,
// and then stops reconciling the whole topology. A rule does not apply to a class without its variables.
func (e *evaluation) classProblem() api.Cause {
	if !e.describesNewPool() {
		return api.Cause{}
	}
	shape := e.newShape()
	cannotUpgrade := shape.MaxSurge == "0" && !upgradesInPlace(shape) && !shape.IsSpot()
	canHavePodSubnet := shape.SubnetID != "" && !e.Topology.UsesOverlay()
	switch {
	case cannotUpgrade && e.Topology.Defines("maxUnavailable"):
		return api.Causef(api.ReasonInvalidPool, "A pool with a maxSurge of 0 could never upgrade without a maxUnavailable above 0")
	case shape.IsWindows() && e.Topology.LacksWindowsAdmin():
		return api.Causef(api.ReasonInvalidPool, "A Windows pool needs a cluster that was created with the variable windowsAdmin")
	case shape.PodSubnetID != "" && !canHavePodSubnet && e.Topology.Defines("networkMode"):
		return api.Causef(api.ReasonInvalidPool, "A pool with a podSubnetID needs a subnetID, and a cluster whose networkMode is Flat")
	case shape.ScaleDownMode == "Deallocate" && shape.OSDiskType == "Ephemeral":
		return api.Causef(api.ReasonInvalidPool, "A pool with the scaleDownMode Deallocate needs the osDiskType Managed, not Ephemeral")
	}
	return api.Cause{}
}

func upgradesInPlace(shape nodepool.Shape) bool {
	return shape.MaxUnavailable != "" && shape.MaxUnavailable != "0"
}
