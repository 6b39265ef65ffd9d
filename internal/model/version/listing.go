package version

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
)

// maxListed is the bound on a VersionCatalog's list.
const maxListed = 500

// Relist turns what a region offers now into a VersionCatalog's list: sorted, written with the v, and with the time that each release was first seen.
// It also returns the newest version that is not a preview.
func Relist(previous, offered []api.OfferedVersion, now time.Time) (listed []api.OfferedVersion, newest api.Version) {
	firstSeen := map[Version]*metav1.Time{}
	for _, entry := range previous {
		firstSeen[Of(entry.Version)] = entry.FirstSeen
	}
	listed = slices.DeleteFunc(slices.Clone(offered), func(entry api.OfferedVersion) bool { return Of(entry.Version).IsZero() })
	slices.SortStableFunc(listed, func(a, b api.OfferedVersion) int { return Compare(Of(a.Version), Of(b.Version)) })
	listed = slices.CompactFunc(listed, func(a, b api.OfferedVersion) bool { return Of(a.Version) == Of(b.Version) })
	listed = listed[max(0, len(listed)-maxListed):]
	for i := range listed {
		entry := &listed[i]
		v := Of(entry.Version)
		entry.Version = v.API()
		if entry.Preview {
			entry.FirstSeen = nil
			continue
		}
		newest = entry.Version
		if entry.FirstSeen == nil {
			entry.FirstSeen = firstSeen[v]
		}
		if entry.FirstSeen == nil {
			entry.FirstSeen = new(metav1.NewTime(now.Truncate(time.Second)))
		}
	}
	return listed, newest
}
