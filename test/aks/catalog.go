package aks

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// The support plans of a Minor.
const (
	PlanOfficial = "KubernetesOfficial"
	PlanLongTerm = "AKSLongTermSupport"
)

// Catalog is the versions that a region offers, in the form of Azure's kubernetesVersions reply.
type Catalog struct {
	Values []Minor `json:"values"`
}

// Minor is one minor version in a Catalog.
type Minor struct {
	Version       string           `json:"version"`
	Capabilities  Capabilities     `json:"capabilities"`
	IsDefault     bool             `json:"isDefault,omitempty"`
	IsPreview     bool             `json:"isPreview,omitempty"`
	PatchVersions map[string]Patch `json:"patchVersions"`
}

// Capabilities says how a Minor is supported.
type Capabilities struct {
	SupportPlan []string `json:"supportPlan"`
}

// Patch lists the versions that one patch version may be upgraded to.
type Patch struct {
	Upgrades []string `json:"upgrades"`
}

// DefaultCatalog returns a made-up catalog: 1.31, which has long-term support only, to 1.35.
// Like Azure's, it is not sorted and has gaps.
func DefaultCatalog() Catalog {
	var catalog Catalog
	for _, v := range []version{
		{1, 31, 13}, {1, 31, 11}, {1, 34, 4}, {1, 34, 6}, {1, 34, 5}, {1, 35, 2}, {1, 35, 1},
		{1, 32, 9}, {1, 32, 11}, {1, 33, 8}, {1, 33, 6}, {1, 33, 7},
	} {
		catalog.publish(v, false)
	}
	catalog.minor("1.31").Capabilities.SupportPlan = []string{PlanLongTerm}
	catalog.minor("1.34").IsDefault = true
	return catalog
}

// ParseCatalog reads a kubernetesVersions reply.
func ParseCatalog(data []byte) (Catalog, error) {
	var catalog Catalog
	if err := json.Unmarshal(data, &catalog); err != nil {
		return Catalog{}, fmt.Errorf("not a kubernetesVersions reply: %w", err)
	}
	if len(catalog.Values) == 0 {
		return Catalog{}, errors.New(`not a kubernetesVersions reply: it has no "values"`)
	}
	return catalog, nil
}

// Versions returns every patch version, oldest first and without a "v".
func (c *Catalog) Versions() []string {
	var texts []string
	for _, v := range c.versions() {
		texts = append(texts, v.String())
	}
	return texts
}

func (c *Catalog) versions() []version {
	var all []version
	for _, minor := range c.Values {
		for text := range minor.PatchVersions {
			if v, ok := parseVersion(text); ok {
				all = append(all, v)
			}
		}
	}
	slices.SortFunc(all, version.compare)
	return all
}

func (c *Catalog) minor(alias string) *Minor {
	for i := range c.Values {
		if c.Values[i].Version == alias {
			return &c.Values[i]
		}
	}
	return nil
}

func (c *Catalog) offers(v version) bool { return slices.Contains(c.versions(), v) }

// longTermOnly reports whether a version's minor is offered with long-term support and nothing else.
func (c *Catalog) longTermOnly(v version) bool {
	minor := c.minor(v.alias())
	return minor != nil && slices.Equal(minor.Capabilities.SupportPlan, []string{PlanLongTerm})
}

// resolve reads the version in a request. No version, or the alias of the current minor, leaves a resource at current.
func (c *Catalog) resolve(text string, current version) (version, bool) {
	keepsCurrent := text == "" || text == current.alias()
	if keepsCurrent && current != (version{}) {
		return current, true
	}
	for _, v := range slices.Backward(c.versions()) {
		isByDefault := text == "" && c.minor(v.alias()).IsDefault
		if isByDefault || text == v.alias() {
			return v, true
		}
	}
	return parseVersion(text)
}

// upgrades returns where a control plane may go. One on a withdrawn patch may still take a single step.
func (c *Catalog) upgrades(from version) []string {
	if c.offers(from) {
		return c.minor(from.alias()).PatchVersions[from.String()].Upgrades
	}
	upgrades := []string{}
	for _, v := range c.versions() {
		if from.leadsTo(v) {
			upgrades = append(upgrades, v.String())
		}
	}
	return upgrades
}

func (c *Catalog) publish(v version, preview bool) {
	if c.minor(v.alias()) == nil {
		c.Values = append(c.Values, Minor{
			Version: v.alias(), Capabilities: Capabilities{[]string{PlanOfficial, PlanLongTerm}}, PatchVersions: map[string]Patch{},
		})
	}
	c.minor(v.alias()).IsPreview = preview
	if c.offers(v) {
		return
	}
	for _, older := range c.versions() {
		if older.leadsTo(v) {
			c.setUpgrades(older, append(c.upgrades(older), v.String()))
		}
	}
	c.setUpgrades(v, c.upgrades(v))
}

func (c *Catalog) withdraw(v version) {
	for _, other := range c.versions() {
		c.setUpgrades(other, slices.DeleteFunc(c.upgrades(other), func(text string) bool { return text == v.String() }))
	}
	c.Values = slices.DeleteFunc(c.Values, func(minor Minor) bool {
		delete(minor.PatchVersions, v.String())
		return len(minor.PatchVersions) == 0
	})
}

func (c *Catalog) setUpgrades(v version, upgrades []string) {
	c.minor(v.alias()).PatchVersions[v.String()] = Patch{Upgrades: upgrades}
}

func (c *Catalog) clone() Catalog {
	values := slices.Clone(c.Values)
	for i, minor := range c.Values {
		values[i].PatchVersions = map[string]Patch{}
		for text, patch := range minor.PatchVersions {
			values[i].PatchVersions[text] = Patch{Upgrades: slices.Clone(patch.Upgrades)}
		}
	}
	return Catalog{Values: values}
}
