package version_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/version"
)

func TestRelistAgesAReleaseFromItsGeneralAvailability(t *testing.T) {
	var listed []api.OfferedVersion
	for i, day := range []struct {
		offered []api.OfferedVersion
		want    []string
		newest  api.Version
	}{
		{
			[]api.OfferedVersion{{Version: "1.35.0", Preview: true}, {Version: "1.34.10"}, {Version: "v1.34.9"}, {Version: "1.34.9"}},
			[]string{"v1.34.9 since 1", "v1.34.10 since 1", "v1.35.0"}, "v1.34.10",
		},
		{[]api.OfferedVersion{{Version: "1.35.0"}, {Version: "1.34.9"}}, []string{"v1.34.9 since 1", "v1.35.0 since 2"}, "v1.35.0"},
		{[]api.OfferedVersion{{Version: "1.35.0"}, {Version: "1.34.10"}}, []string{"v1.34.10 since 3", "v1.35.0 since 2"}, "v1.35.0"},
	} {
		var newest api.Version
		listed, newest = version.Relist(listed, day.offered, time.Date(2026, time.March, i+1, 0, 0, 0, 0, time.UTC))
		var got []string
		for _, entry := range listed {
			text := string(entry.Version)
			if entry.FirstSeen != nil {
				text += fmt.Sprint(" since ", entry.FirstSeen.Day())
			}
			got = append(got, text)
		}
		if !slices.Equal(got, day.want) || newest != day.newest {
			t.Errorf("day %d: got %q with newest %s, want %q with %s", i+1, got, newest, day.want, day.newest)
		}
	}
}
