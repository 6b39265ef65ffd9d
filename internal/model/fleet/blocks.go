package fleet

import (
	"cmp"
	"maps"
	"slices"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/remedy"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// Blocks are the patches and node images that a strategy bans.
type Blocks []api.BlockedVersion

// OfVersion returns the block of a version, or nil.
func (b Blocks) OfVersion(v version.Version) *api.BlockedVersion {
	return b.find(func(block api.BlockedVersion) bool { return block.Version != "" && version.Of(block.Version) == v })
}

// OfImage returns the block of a node image, or nil.
func (b Blocks) OfImage(image version.Image) *api.BlockedVersion {
	return b.find(func(block api.BlockedVersion) bool {
		return block.NodeImage != "" && version.Image(block.NodeImage) == image
	})
}

// AnyImage reports whether some node image is blocked.
func (b Blocks) AnyImage() bool {
	return b.find(func(block api.BlockedVersion) bool { return block.NodeImage != "" }) != nil
}

func (b Blocks) find(matches func(api.BlockedVersion) bool) *api.BlockedVersion {
	if i := slices.IndexFunc(b, matches); i >= 0 {
		return &b[i]
	}
	return nil
}

// Withdraw returns the catalogs as if every region had withdrawn the blocked patches, so that whatever chooses a version passes them over.
func (b Blocks) Withdraw(catalogs version.Catalogs) version.Catalogs {
	if len(b) == 0 {
		return catalogs
	}
	rest := make(version.Catalogs, len(catalogs))
	for region, catalog := range catalogs {
		rest[region] = b.withdrawFrom(catalog)
	}
	return rest
}

func (b Blocks) withdrawFrom(catalog *version.Catalog) *version.Catalog {
	if len(b) == 0 || catalog == nil {
		return catalog
	}
	offers := slices.DeleteFunc(slices.Clone(catalog.Offers), func(offer version.Offer) bool { return b.OfVersion(offer.Version) != nil })
	return &version.Catalog{Region: catalog.Region, Offers: offers}
}

// Blocked is the wait for a block, and is zero for nil.
func Blocked(strategy string, block *api.BlockedVersion) api.Cause {
	if block == nil {
		return api.Cause{}
	}
	return api.Causef(api.ReasonVersionBlocked, "Strategy %q blocks %s: %s", strategy, block.Subject(), block.Reason)
}

// BlockedVersion says that the member's strategy blocks a version, and is zero if it does not.
func (m *Member) BlockedVersion(v version.Version) api.Cause {
	return m.blocked(m.Placement.Blocks.OfVersion(v), "To lift the block")
}

// BlockedResumption keeps a retry from sending a cluster on to a blocked version, where a person has aborted that step or rolled it back.
func (m *Member) BlockedResumption(failure *api.ClusterUpdate) api.Cause {
	to := VersionOf(failure)
	block := m.Placement.Blocks.OfVersion(to)
	if block == nil || failure.Spec.Intervention == nil || !m.Placement.Enforced {
		return api.Cause{}
	}
	return Blocked(m.Placement.Strategies[0], block).
		Advise("The cluster takes no other step before it has finished this one. To finish it all the same", remedy.BreakGlass(m.Key, to))
}

// BlockedImage says that the member's strategy blocks an image, and is zero if it does not.
func (m *Member) BlockedImage(image version.Image) api.Cause {
	return m.blocked(m.Placement.Blocks.OfImage(image), "Azure hands out only its newest image, so Sluice waits for the next. To lift the block")
}

// BlockedNewImage says that a step would give one of the member's pools a blocked image, by the latest observation.
func (m *Member) BlockedNewImage() (cause api.Cause) {
	if m.Images == nil || !m.Placement.Blocks.AnyImage() {
		return cause
	}
	for _, pool := range slices.Sorted(maps.Keys(m.Images.Latest)) {
		if latest := m.Images.Latest[pool]; m.Images.Current[pool] != latest {
			cause = cmp.Or(cause, m.BlockedImage(latest))
		}
	}
	return cause
}

func (m *Member) blocked(block *api.BlockedVersion, lead string) api.Cause {
	if block == nil {
		return api.Cause{}
	}
	strategy := m.Placement.Strategies[0]
	return Blocked(strategy, block).Advise(lead, remedy.Unblock(strategy, block.Subject()))
}

// blocksInUse returns the blocks of what the control plane or a pool has.
func (m *Member) blocksInUse() (found []api.BlockedVersion) {
	for i := range m.Placement.Blocks {
		one := m.Placement.Blocks[i : i+1]
		isOnPool := slices.ContainsFunc(m.Pools, func(pool Pool) bool {
			return one.OfVersion(pool.Reported) != nil || one.OfImage(m.imageOf(&pool)) != nil
		})
		if isOnPool || one.OfVersion(m.ControlPlane.Reported) != nil {
			found = append(found, one[0])
		}
	}
	return found
}

// imageOf prefers what Sluice has itself seen in Azure since the last step, for ASO learns of a new image up to an hour late.
func (m *Member) imageOf(pool *Pool) version.Image {
	if latest := m.Permits.Latest(); latest != nil && latest.Status.Phase == api.PermitSucceeded && pool.Held == "" {
		for _, update := range latest.Status.Pools {
			if update.Name == pool.Name && version.Image(update.From) == pool.Image {
				return version.Image(update.To)
			}
		}
	}
	return pool.Image
}
