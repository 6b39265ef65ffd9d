package version

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
)

// Offer is a version that a region lists.
type Offer struct {
	Version             Version
	Preview             bool
	LongTermSupport     bool
	LongTermSupportOnly bool
	// FirstSeen is zero where it is not known.
	FirstSeen time.Time

	upgrades    []Version
	anyNextStep bool
}

// Catalog is what one region offers.
type Catalog struct {
	Region string
	// Offers are sorted, oldest first.
	Offers []Offer
}

// Catalogs are by region. A region that has not been read yet is absent.
type Catalogs map[string]*Catalog

// NewCatalogs indexes the VersionCatalogs that list anything.
func NewCatalogs(objects []api.VersionCatalog) Catalogs {
	catalogs := Catalogs{}
	for i := range objects {
		if listed := objects[i].Status.Versions; len(listed) > 0 {
			catalogs[objects[i].Name] = NewCatalog(objects[i].Name, listed)
		}
	}
	return catalogs
}

// NewCatalog sorts a region's list.
func NewCatalog(region string, listed []api.OfferedVersion) *Catalog {
	catalog := &Catalog{Region: region}
	for _, entry := range listed {
		offer := Offer{
			Version: Of(entry.Version), Preview: entry.Preview, anyNextStep: entry.Upgrades == nil,
			LongTermSupport: entry.LongTermSupport, LongTermSupportOnly: entry.LongTermSupportOnly,
		}
		if entry.FirstSeen != nil {
			offer.FirstSeen = entry.FirstSeen.Time
		}
		if entry.Upgrades != nil {
			for _, upgrade := range *entry.Upgrades {
				offer.upgrades = append(offer.upgrades, Of(upgrade))
			}
		}
		catalog.Offers = append(catalog.Offers, offer)
	}
	slices.SortFunc(catalog.Offers, func(a, b Offer) int { return Compare(a.Version, b.Version) })
	return catalog
}

func (c *Catalog) search(v Version) (int, bool) {
	return slices.BinarySearchFunc(c.Offers, v, func(offer Offer, v Version) int { return Compare(offer.Version, v) })
}

// Lists reports whether the region offers the version.
func (c *Catalog) Lists(v Version) bool {
	_, found := c.search(v)
	return found
}

// Patches returns the offers of one minor, oldest first.
func (c *Catalog) Patches(minor Minor) []Offer {
	first, _ := c.search(Version{Minor: minor})
	end, _ := c.search(Version{Minor: minor + 1})
	return c.Offers[first:end]
}

// OffersStep reports whether a cluster can go from one version to the other in one step that skips no minor.
func (c *Catalog) OffersStep(from, to Version) bool {
	if !from.IsStepTo(to) || !c.Lists(to) {
		return false
	}
	i, listed := c.search(from)
	if !listed {
		// A cluster whose patch is no longer listed can go where its minor's newest patch can.
		siblings := c.Patches(from.Minor)
		if from.Minor == to.Minor || len(siblings) == 0 {
			return true
		}
		return siblings[len(siblings)-1].leadsTo(to)
	}
	return c.Offers[i].leadsTo(to)
}

func (o Offer) leadsTo(next Version) bool { return o.anyNextStep || slices.Contains(o.upgrades, next) }

// NoPathError says that a region cannot take a cluster further without skipping a minor.
type NoPathError struct {
	Region string
	From   Version
	Minor  Minor
	// NotYet is true if the region has nothing that new, so that waiting may help.
	NotYet bool
}

func (e *NoPathError) Error() string {
	if e.NotYet {
		return fmt.Sprintf("%s has not reached %s yet", e.Minor, e.Region)
	}
	return fmt.Sprintf("%s offers no upgrade from %s to %s", e.Region, e.From, e.Minor)
}

// Climb returns one step for each minor after from's, up to and including last, at the newest patches that lead there.
// Only versions that allowed accepts are used. The error is a *NoPathError.
func (c *Catalog) Climb(from Version, last Minor, allowed func(Version) bool) ([]Version, error) {
	return c.climb(from, last, allowed, map[Version]bool{})
}

// climb remembers the dead ends, so that no version is tried twice.
func (c *Catalog) climb(from Version, last Minor, allowed func(Version) bool, deadEnds map[Version]bool) ([]Version, error) {
	if from.Minor >= last {
		return nil, nil
	}
	next := from.Minor + 1
	var beyond error
	for _, offer := range slices.Backward(c.Patches(next)) {
		if deadEnds[offer.Version] || !allowed(offer.Version) || !c.OffersStep(from, offer.Version) {
			continue
		}
		rest, err := c.climb(offer.Version, last, allowed, deadEnds)
		if err == nil {
			return append([]Version{offer.Version}, rest...), nil
		}
		deadEnds[offer.Version], beyond = true, cmp.Or(beyond, err)
	}
	if beyond != nil {
		return nil, beyond
	}
	firstAsNew, _ := c.search(Version{Minor: next})
	return nil, &NoPathError{Region: c.Region, From: from, Minor: next, NotYet: firstAsNew == len(c.Offers)}
}

// Path returns the steps from one version up to another, one for each minor. The error is a *NoPathError.
func (c *Catalog) Path(from, to Version, allowed func(Version) bool) ([]Version, error) {
	if from.Minor < to.Minor {
		return c.Climb(from, to.Minor, func(v Version) bool {
			onTheWay := v.Minor < to.Minor || v == to
			return onTheWay && allowed(v)
		})
	}
	if !allowed(to) || !c.OffersStep(from, to) {
		return nil, &NoPathError{Region: c.Region, From: from, Minor: to.Minor}
	}
	return []Version{to}, nil
}

// AnyLists reports whether some region offers the version.
func (all Catalogs) AnyLists(v Version) bool {
	for _, catalog := range all {
		if catalog.Lists(v) {
			return true
		}
	}
	return false
}
