package channel

import (
	"maps"
	"slices"
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/remedy"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// candidate is a version that is generally available in all the regions concerned.
type candidate struct {
	version      version.Version
	notBefore    time.Time
	longTermOnly bool
}

// versionReleases returns what the channel offers now and what is still too young, or why it offers nothing.
func (e *evaluation) versionReleases() ([]release, api.Cause) {
	for _, member := range e.members {
		if region := member.Azure.Region; e.Catalogs[region] == nil {
			return nil, api.Causef(api.ReasonWaitingForCatalog, "The versions of %s are not known yet", region).Advise("See", remedy.ShowCatalog(region))
		}
	}
	if e.spec.Channel == api.ChannelPatch {
		return e.patchReleases()
	}
	candidates := e.candidates(e.members)
	wanted := "any minor"
	if minor, fixed := e.channelMinor(candidates); fixed {
		wanted = minor.String()
		candidates = slices.DeleteFunc(candidates, func(c candidate) bool { return c.version.Minor != minor })
	}
	releases := e.releasesOf(candidates, e.members, api.UpgradeFull)
	if len(releases) == 0 {
		return nil, noRelease(wanted, candidates, e.spec.LongTermSupport)
	}
	return releases, api.Cause{}
}

// channelMinor is false for a channel that takes any minor.
func (e *evaluation) channelMinor(candidates []candidate) (version.Minor, bool) {
	switch {
	case e.spec.Channel == api.ChannelTarget:
		target, _ := version.ParseTarget(string(e.spec.TargetKubernetesVersion)) // the CRD admits only minors, and no release has the minor zero
		return target.Version.Minor, true
	case e.spec.Channel == api.ChannelStable && len(candidates) > 0:
		return candidates[len(candidates)-1].version.Minor - 1, true
	}
	return 0, false
}

func (e *evaluation) patchReleases() (releases []release, cause api.Cause) {
	byMinor := map[version.Minor][]*fleet.Member{}
	for _, member := range e.members {
		minor := member.Version().Minor
		byMinor[minor] = append(byMinor[minor], member)
	}
	for _, minor := range slices.Sorted(maps.Keys(byMinor)) {
		members := byMinor[minor]
		candidates := slices.DeleteFunc(e.candidates(members), func(c candidate) bool { return c.version.Minor != minor })
		found := e.releasesOf(candidates, members, api.UpgradePatch)
		if len(found) == 0 {
			cause = noRelease(minor.String(), candidates, e.spec.LongTermSupport)
			for _, member := range members {
				e.leaveBehind(member, cause)
			}
		}
		releases = append(releases, found...)
	}
	if len(releases) > 0 {
		return releases, api.Cause{}
	}
	return nil, cause
}

func noRelease(minor string, candidates []candidate, followsLongTerm bool) api.Cause {
	switch {
	case len(candidates) == 0:
		return api.Causef(api.ReasonNoRelease, "No release of %s is generally available in every member's region", minor).Advise("See", remedy.ShowCatalogs())
	case candidates[len(candidates)-1].longTermOnly && !followsLongTerm:
		return api.Causef(api.ReasonNoRelease, "%s has long-term support only. Move to a newer minor, or set longTermSupport", minor)
	}
	return api.Causef(api.ReasonNoRelease, "The members' ClusterClasses allow none of the releases of %s. Add one to their kubernetesVersions", minor)
}

// candidates are sorted, oldest first.
func (e *evaluation) candidates(members []*fleet.Member) []candidate {
	regions := map[string]bool{}
	for _, member := range members {
		regions[member.Azure.Region] = true
	}
	found, sightings := map[version.Version]candidate{}, map[version.Version]int{}
	for region := range regions {
		for _, offer := range e.Catalogs[region].Offers {
			ageUnknown := offer.FirstSeen.IsZero() && e.minimumAge() > 0
			if offer.Preview || ageUnknown {
				continue
			}
			c := found[offer.Version]
			c.version, c.longTermOnly = offer.Version, c.longTermOnly || offer.LongTermSupportOnly
			if oldEnough := offer.FirstSeen.Add(e.minimumAge()); e.minimumAge() > 0 && oldEnough.After(c.notBefore) {
				c.notBefore = oldEnough
			}
			found[offer.Version] = c
			sightings[offer.Version]++
		}
	}
	maps.DeleteFunc(found, func(v version.Version, _ candidate) bool { return sightings[v] < len(regions) })
	return slices.SortedFunc(maps.Values(found), func(a, b candidate) int { return version.Compare(a.version, b.version) })
}

// releasesOf returns the newest candidate that is old enough, and each that will take its place as time passes.
func (e *evaluation) releasesOf(candidates []candidate, members []*fleet.Member, upgrade api.UpgradeType) (releases []release) {
	for _, c := range slices.Backward(candidates) {
		overtaken := len(releases) > 0 && !c.notBefore.Before(releases[len(releases)-1].notBefore)
		refused := slices.ContainsFunc(members, func(m *fleet.Member) bool { return m.Version().Less(c.version) && !m.Class.Allows(c.version) })
		unwanted := c.longTermOnly && !e.spec.LongTermSupport
		if overtaken || refused || unwanted {
			continue
		}
		releases = append(releases, release{id: c.version.String(), upgrade: upgrade, version: c.version, notBefore: c.notBefore, lacking: e.lacking(c, members)})
		if !c.notBefore.After(e.now) {
			break
		}
	}
	return releases
}

func (e *evaluation) lacking(c candidate, members []*fleet.Member) (lacking []lagging) {
	for _, member := range members {
		from := member.Version()
		if from.AtLeast(c.version) {
			continue
		}
		l := lagging{Member: member, position: from.String()}
		if _, err := e.Catalogs[member.Azure.Region].Path(from, c.version, member.Class.Allows); err != nil {
			l.obstacle = api.Causef(api.ReasonNoUpgradePath, "%v. Rebuild the cluster at a newer version", err)
		} else if c.longTermOnly && !member.Settings.LongTermSupport {
			l.obstacle = api.Causef(api.ReasonVersionNotOffered, "%s is offered only with long-term support. Set the cluster's supportPlan to AKSLongTermSupport", c.version)
		}
		lacking = append(lacking, l)
	}
	return lacking
}
