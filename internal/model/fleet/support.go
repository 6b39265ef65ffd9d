package fleet

import "github.com/capz-sluice/sluice/internal/model/version"

// SupportStatus is how AKS supports a minor.
type SupportStatus string

// The support statuses.
const (
	SupportUnknown SupportStatus = "Unknown"
	InPreview      SupportStatus = "Preview"
	Supported      SupportStatus = "Supported"
	// SupportEnding is the oldest supported minor, which the next release pushes out.
	SupportEnding SupportStatus = "SupportEnding"
	// LongTermSupport is a minor that is kept in support by the cluster's LTS plan.
	LongTermSupport     SupportStatus = "LongTermSupport"
	PlatformSupportOnly SupportStatus = "PlatformSupportOnly"
	OutOfSupport        SupportStatus = "OutOfSupport"
)

// AKS supports this many of the newest minors, and of each minor's newest patches.
const (
	supportedMinors  = 3
	supportedPatches = 2
)

// Support is where a version stands in a region's catalog.
type Support struct {
	Status SupportStatus
	// PatchSupported is true for the two newest patches of a minor that is supported.
	PatchSupported bool
	// Newest is the newest version that is not a preview. MinorsBehind is the distance to it.
	Newest       version.Version
	MinorsBehind int
	// PatchesBehind counts the newer patches of the same minor that the region lists.
	PatchesBehind int
}

// SupportOf says how AKS supports a version, for a cluster with or without the LTS plan. The catalog may be nil.
func SupportOf(v version.Version, longTermPlan bool, catalog *version.Catalog) Support {
	if catalog == nil || v.IsZero() {
		return Support{Status: SupportUnknown}
	}
	var support Support
	for i := range catalog.Offers {
		if !catalog.Offers[i].Preview {
			support.Newest = catalog.Offers[i].Version
		}
	}
	patches := catalog.Patches(v.Minor)
	for i := range patches {
		if v.Less(patches[i].Version) {
			support.PatchesBehind++
		}
	}
	support.MinorsBehind = max(0, int(support.Newest.Minor-v.Minor))
	support.Status = supportStatus(int(support.Newest.Minor-v.Minor), longTermPlan, patches)
	switch support.Status {
	case Supported, SupportEnding, LongTermSupport:
		support.PatchSupported = catalog.Lists(v) && support.PatchesBehind < supportedPatches
	}
	return support
}

// PathFrom returns the steps from a version to the Newest, that the region offers and the class allows.
func (s Support) PathFrom(v version.Version, class *Class, catalog *version.Catalog) ([]version.Version, error) {
	if !v.Less(s.Newest) {
		return nil, nil
	}
	return catalog.Path(v, s.Newest, class.Allows)
}

// supportStatus goes by the catalog where it can: for some weeks after a release, Azure supports four minors.
func supportStatus(behind int, longTermPlan bool, patches []version.Offer) SupportStatus {
	var minor version.Offer
	listed := len(patches) > 0
	if listed {
		minor = patches[len(patches)-1]
	}
	current := listed || behind < supportedMinors
	community := current && !minor.LongTermSupportOnly
	hasLongTerm := minor.LongTermSupport || minor.LongTermSupportOnly
	switch {
	case minor.Preview:
		return InPreview
	case behind < 0:
		return SupportUnknown
	case community && behind < supportedMinors-1:
		return Supported
	case longTermPlan && hasLongTerm:
		return LongTermSupport
	case community:
		return SupportEnding
	case behind <= supportedMinors:
		return PlatformSupportOnly
	}
	return OutOfSupport
}
