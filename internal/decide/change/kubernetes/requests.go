package kubernetes

import (
	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// AreTakenBy is true where each Cluster says which version it is to have.
func (Kind) AreTakenBy(strategy *api.UpdateStrategy) bool {
	return strategy.Spec.VersionSource.FollowsBumps()
}

// Goal is a Full upgrade to the version that the member is bumped to.
func (Kind) Goal(member *fleet.Member) api.Upgrade {
	return api.Upgrade{Type: api.UpgradeFull, KubernetesVersion: api.TargetVersion(member.Goal().API()), NodeImageSelection: api.NodeImageLatest}
}

// IsWaiting reports whether the member is bumped.
func (Kind) IsWaiting(member *fleet.Member) bool { return member.IsBelowGoal() }

// IsUnderWay reports whether the member is in the middle of an upgrade.
func (Kind) IsUnderWay(member *fleet.Member) bool { return member.MidUpgrade() }

// HasFailed leaves out a break-glass, which another can take up.
func (Kind) HasFailed(member *fleet.Member) bool {
	failure := member.Permits.Failure()
	return failure != nil && failure.ChangesVersion() && !failure.IsBreakGlass()
}

// IsOutOfReach is true after any failure, and where every path skips a minor.
func (Kind) IsOutOfReach(member *fleet.Member, catalogs version.Catalogs) bool {
	target := version.Target{Version: member.Goal(), Exact: true}
	return member.Permits.Failure() != nil || NoPath(member.Cluster, target, catalogs[member.Azure.Region]) != ""
}
