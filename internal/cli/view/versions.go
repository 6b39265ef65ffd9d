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
	Strategy string   `json:"strategy,omitempty"`
	Stage    api.Name `json:"stage,omitempty"`
	Group    api.Name `json:"group,omitempty"`
	Region   string   `json:"region,omitempty"`
	// Version is the oldest among the control plane and the pools. A step counts once Azure confirms it.
	Version api.Version `json:"version,omitempty"`
	// Desired is spec.topology.version, where that is another.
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
	ControlPlane api.Version   `json:"controlPlane,omitempty"`
	Pools        []PoolVersion `json:"pools,omitempty"`
}

// PoolVersion is what one node pool runs.
type PoolVersion struct {
	Name    string        `json:"name"`
	Version api.Version   `json:"version,omitempty"`
	Image   version.Image `json:"image,omitempty"`
}

// Versions returns every cluster, oldest first.
func (s *State) Versions() []ClusterVersion {
	all := make([]ClusterVersion, len(s.Members))
	for i, member := range s.Members {
		all[i] = s.versionOf(member)
	}
	slices.SortStableFunc(all, func(a, b ClusterVersion) int { return version.Compare(version.Of(a.Version), version.Of(b.Version)) })
	return all
}

func (s *State) versionOf(member *fleet.Member) ClusterVersion {
	running := cmp.Or(member.Version(), member.Desired)
	if permit := cmp.Or(member.Permits.Unfinished(), member.Permits.Failure()); permit != nil && !member.Confirms(running) {
		running = cmp.Or(version.Of(permit.Spec.FromVersion), running)
	}
	catalog := s.Offers[member.Azure.Region]
	support := fleet.SupportOf(running, member.Settings.LongTermSupport, catalog)
	v := ClusterVersion{
		ClusterReference: member.Reference(), Strategy: strings.Join(member.Placement.Strategies, ", "),
		Stage: member.Placement.Stage, Group: member.Placement.Group, Region: member.Azure.Region, Version: running.API(),
		Support: support.Status, PatchSupported: support.PatchSupported, Newest: support.Newest.API(),
		MinorsBehind: support.MinorsBehind, PatchesBehind: support.PatchesBehind, ControlPlane: member.ControlPlane.Reported.API(),
	}
	for i := range member.Pools {
		pool := &member.Pools[i]
		v.Pools = append(v.Pools, PoolVersion{Name: pool.Name, Version: pool.Reported.API(), Image: pool.Image})
	}
	path, err := support.PathFrom(running, &member.Class, catalog)
	if err != nil {
		v.NoPath = err.Error()
	}
	for _, step := range path {
		v.Path = append(v.Path, step.API())
	}
	if member.Desired != running {
		v.Desired = member.Desired.API()
	}
	return v
}
