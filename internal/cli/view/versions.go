package view

import (
	"cmp"
	"slices"
	"strings"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// ClusterVersion is where one cluster stands, and how AKS supports that.
type ClusterVersion struct {
	api.ClusterReference
	Strategy string `json:"strategy,omitempty"`
	// Strategies are those that Strategy lists.
	Strategies []string `json:"-"`
	Stage      api.Name `json:"stage,omitempty"`
	Group      api.Name `json:"group,omitempty"`
	Region     string   `json:"region,omitempty"`
	// Version is the oldest among the control plane and the pools. A step counts once Azure confirms it.
	Version api.Version `json:"version,omitempty"`
	// Desired is the version that the cluster is bumped to, where that is another.
	Desired        api.Version         `json:"desired,omitempty"`
	Support        fleet.SupportStatus `json:"support"`
	PatchSupported bool                `json:"patchSupported"`
	Newest         api.Version         `json:"newest,omitempty"`
	MinorsBehind   int                 `json:"minorsBehind"`
	PatchesBehind  int                 `json:"patchesBehind"`
	// Path has the steps to Newest. Where there is no such way, NoPath says why.
	Path   []api.Version `json:"path,omitempty"`
	NoPath string        `json:"noPath,omitempty"`
	// ControlPlane and Pools are as ASO last read them from Azure.
	ControlPlane api.Version     `json:"controlPlane,omitempty"`
	Pools        []PoolVersion   `json:"pools,omitempty"`
	ClusterClass api.MemberClass `json:"clusterClass,omitzero"`
	// Blocked are the blocked patches and node images that the cluster has.
	Blocked []api.BlockedVersion `json:"blocked,omitempty"`
}

// PoolVersion is what one node pool runs.
type PoolVersion struct {
	Name    string        `json:"name"`
	Version api.Version   `json:"version,omitempty"`
	Image   version.Image `json:"image,omitempty"`
}

// VersionOf returns what a member says of its versions.
func VersionOf(member *api.UpdateMember) ClusterVersion {
	status := &member.Status
	versions, support := &status.Versions, &status.Support
	v := ClusterVersion{
		ClusterReference: api.ClusterReference{Namespace: member.Namespace, Name: member.Name},
		Strategy:         strings.Join(status.Strategies, ", "), Strategies: status.Strategies, Stage: status.StageName, Group: status.GroupName, Region: status.Region,
		Version: versions.Current, Desired: desiredVersion(status), ControlPlane: versions.ControlPlane, Blocked: status.Blocked, ClusterClass: status.ClusterClass,
		Support: cmp.Or(fleet.SupportStatus(support.Status), fleet.SupportUnknown), PatchSupported: support.PatchSupported, Newest: support.Newest,
		MinorsBehind: int(support.MinorsBehind), PatchesBehind: int(support.PatchesBehind), Path: support.Path, NoPath: string(support.NoPath),
	}
	for _, pool := range versions.Pools {
		v.Pools = append(v.Pools, PoolVersion{Name: pool.Name, Version: pool.Version, Image: version.Image(pool.Image)})
	}
	return v
}

// desiredVersion also covers a step that is under way. A member's versions stay as they were until that ends.
func desiredVersion(status *api.UpdateMemberStatus) api.Version {
	for _, entry := range status.Runs {
		if entry.State == api.MemberUpdating && status.Versions.Desired == "" {
			return entry.NextVersion
		}
	}
	return status.Versions.Desired
}

// sortVersions puts the oldest first.
func sortVersions(all []ClusterVersion) {
	slices.SortFunc(all, func(a, b ClusterVersion) int {
		return cmp.Or(version.Compare(version.Of(a.Version), version.Of(b.Version)), fleet.CompareKeys(keyOf(a.ClusterReference), keyOf(b.ClusterReference)))
	})
}
