package plan

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// origin is all that a cluster's upgrade path depends on. A large fleet has few.
type origin struct {
	region, class string
	from          version.Version
}

func originOf(cluster *fleet.Cluster) origin {
	return origin{region: cluster.Azure.Region, class: cluster.Class.Name, from: cluster.ControlPlane.Requested}
}

// Waves returns one version for each minor from the oldest cluster to the target, or says why there are none yet.
// Clusters that have no path to the target are left out of account.
func Waves(fleetClusters []*fleet.Cluster, target version.Target, upgrade api.UpgradeType, catalogs version.Catalogs) ([]version.Version, api.Cause) {
	concerned, cause := concernedClusters(fleetClusters, target, upgrade, catalogs)
	if !cause.IsZero() {
		return nil, cause
	}
	travellers := slices.DeleteFunc(slices.Clone(concerned), func(c *fleet.Cluster) bool {
		return noPath(c, target, catalogs[c.Azure.Region]) != ""
	})
	first := target.Version.Minor
	for _, cluster := range travellers {
		first = min(first, cluster.ControlPlane.Requested.Minor+1)
	}
	if !slices.ContainsFunc(concerned, func(c *fleet.Cluster) bool { return knows(catalogs[c.Azure.Region], c, target) }) {
		return nil, api.Causef(api.ReasonUnknownVersion, "spec.upgrade.kubernetesVersion: no region of the fleet offers %s. The run waits until one does. See: kubectl sluice versions", target)
	}
	if len(travellers) == 0 && !target.Exact {
		return []version.Version{newestListed(concerned, target.Version.Minor, catalogs)}, api.Cause{}
	}

	var waves []version.Version
	var previous version.Version
	for minor := first; minor <= target.Version.Minor; minor++ {
		wave := target.Version
		if minor < wave.Minor || !target.Exact {
			if wave = newestCommon(travellers, minor, previous, catalogs); wave.IsZero() {
				return nil, api.Causef(api.ReasonVersionNotOffered, "No patch of %s is offered by every region and allowed by every ClusterClass concerned. See: kubectl sluice versions", minor)
			}
		}
		waves, previous = append(waves, wave), wave
	}
	return waves, api.Cause{}
}

// concernedClusters returns one cluster for each origin that is not past the target.
func concernedClusters(all []*fleet.Cluster, target version.Target, upgrade api.UpgradeType, catalogs version.Catalogs) ([]*fleet.Cluster, api.Cause) {
	origins := map[origin]*fleet.Cluster{}
	var oldest version.Version
	for _, cluster := range all {
		from := cluster.ControlPlane.Requested
		if from.IsZero() || cluster.Azure.Region == "" {
			continue // still being created: it joins later
		}
		if oldest.IsZero() || from.Less(oldest) {
			oldest = from
		}
		if isPast(from, target) || upgrade == api.UpgradePatch && from.Minor != target.Version.Minor {
			continue
		}
		origins[originOf(cluster)] = cluster
	}
	concerned := slices.SortedFunc(maps.Values(origins), func(a, b *fleet.Cluster) int { return cmp.Compare(a.Azure.Region, b.Azure.Region) })
	for _, cluster := range concerned {
		if catalogs[cluster.Azure.Region] == nil {
			return nil, catalogMissing(cluster.Azure.Region)
		}
	}
	switch {
	case oldest.IsZero():
		return nil, api.Causef(api.ReasonNoClusters, "The strategy's stages have no cluster that Sluice can upgrade. Check its selectors and its status.exceptions")
	case isPast(oldest, target):
		return nil, api.Causef(api.ReasonDowngrade, "spec.upgrade.kubernetesVersion: %s is older than every cluster (the oldest is at %s), and nothing is ever downgraded. Delete the run", target, oldest)
	case len(concerned) == 0:
		return nil, api.Causef(api.ReasonNoClusters, "No cluster is on %s at or below the target, and a Patch run never changes a minor. Use a Full run", target.Version.Minor)
	}
	return concerned, api.Cause{}
}

func catalogMissing(region string) api.Cause {
	return api.Causef(api.ReasonWaitingForCatalog, "The versions of region %q are not known yet. See: kubectl describe versioncatalog %s", region, region)
}

func isPast(v version.Version, target version.Target) bool {
	return v.Minor > target.Version.Minor || target.Exact && target.Version.Less(v)
}

// knows reports whether the target is a real version: offered, or already running.
func knows(catalog *version.Catalog, cluster *fleet.Cluster, target version.Target) bool {
	if target.Exact {
		return catalog.Lists(target.Version) || cluster.ControlPlane.Requested == target.Version
	}
	return len(catalog.Patches(target.Version.Minor)) > 0
}

func newestListed(concerned []*fleet.Cluster, minor version.Minor, catalogs version.Catalogs) (newest version.Version) {
	for _, cluster := range concerned {
		for _, offer := range catalogs[cluster.Azure.Region].Patches(minor) {
			if newest.Less(offer.Version) {
				newest = offer.Version
			}
		}
	}
	return newest
}

// newestCommon returns the newest patch of a minor that suits every traveller whose region has that minor, or zero.
func newestCommon(travellers []*fleet.Cluster, minor version.Minor, previous version.Version, catalogs version.Catalogs) version.Version {
	suits := func(cluster *fleet.Cluster, v version.Version) bool {
		catalog, from := catalogs[cluster.Azure.Region], cluster.ControlPlane.Requested
		if from.Less(previous) {
			from = previous
		}
		return from.AtLeast(v) || cluster.Class.Allows(v) && (len(catalog.Patches(minor)) == 0 || catalog.OffersStep(from, v))
	}
	var newest version.Version
	for _, source := range travellers {
		for _, offer := range catalogs[source.Azure.Region].Patches(minor) {
			if newest.Less(offer.Version) && !slices.ContainsFunc(travellers, func(c *fleet.Cluster) bool { return !suits(c, offer.Version) }) {
				newest = offer.Version
			}
		}
	}
	return newest
}

// noPath says why a cluster can never reach the target without a skip, or "" if it can or may yet.
func noPath(cluster *fleet.Cluster, target version.Target, catalog *version.Catalog) api.Message {
	from := cluster.ControlPlane.Requested
	if target.Exact && from.Less(target.Version) && !cluster.Class.Allows(target.Version) {
		return api.Messagef("ClusterClass %q does not list %s in its kubernetesVersions. Add it there", cluster.Class.Name, target)
	}
	if catalog == nil {
		return ""
	}
	_, err := catalog.Climb(from, target.Version.Minor, cluster.Class.Allows)
	if blocked := (*version.NoPathError)(nil); !errors.As(err, &blocked) || blocked.NotYet {
		return ""
	}
	if len(cluster.Class.Versions) > 0 {
		return api.Messagef("%v that ClusterClass %q lists, and Sluice skips no minor", err, cluster.Class.Name)
	}
	return api.Messagef("%v, and Sluice skips no minor. Replace the cluster, or upgrade it outside the strategy", err)
}

// routeCache remembers noPath for one plan.
type routeCache struct {
	known map[routeKey]api.Message
	// Neighbours mostly ask the same, and comparing a key is cheaper than hashing it.
	last    routeKey
	message api.Message
}

type routeKey struct {
	origin
	target version.Version
}

func (p *planner) noPath(cluster *fleet.Cluster, target version.Version) api.Message {
	cache, key := &p.routes, routeKey{originOf(cluster), target}
	if key == cache.last {
		return cache.message
	}
	message, known := cache.known[key]
	if !known {
		message = noPath(cluster, version.Target{Version: target, Exact: true}, p.Catalogs[cluster.Azure.Region])
		cache.known[key] = message
	}
	cache.last, cache.message = key, message
	return message
}
