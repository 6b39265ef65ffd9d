package version_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// catalog reads entries such as "1.33.8", which leads anywhere, and "1.33.8 > 1.34.5 1.34.6".
func catalog(entries ...string) *version.Catalog {
	var listed []api.OfferedVersion
	for _, entry := range entries {
		from, to, limited := strings.Cut(entry, " >")
		offer := api.OfferedVersion{Version: api.Version(from)}
		if limited {
			offer.Upgrades = &[]api.Version{}
			for _, upgrade := range strings.Fields(to) {
				*offer.Upgrades = append(*offer.Upgrades, api.Version(upgrade))
			}
		}
		listed = append(listed, offer)
	}
	return version.NewCatalog("westeurope", listed)
}

func anyVersion(version.Version) bool { return true }

func outcome(steps []version.Version, err error) string {
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(steps)
}

func TestPath(t *testing.T) {
	open := catalog("1.35.2", "1.33.10", "1.34.6", "1.33.9", "1.35.1", "1.34.5")
	for name, test := range map[string]struct {
		catalog             *version.Catalog
		from, to, forbidden string
		want                string
	}{
		"the newest patches between":       {open, "1.32.1", "1.35.1", "", "[v1.33.10 v1.34.6 v1.35.1]"},
		"a patch":                          {open, "1.33.9", "1.33.10", "", "[v1.33.10]"},
		"from a withdrawn patch":           {open, "1.33.2", "1.33.9", "", "[v1.33.9]"},
		"around what the class forbids":    {open, "1.33.9", "1.35.2", "1.34.6", "[v1.34.5 v1.35.2]"},
		"to a patch that the class lacks":  {open, "1.33.9", "1.33.10", "1.33.10", "westeurope offers no upgrade from v1.33.9 to v1.33"},
		"to a patch that is not listed":    {open, "1.33.9", "1.34.4", "", "westeurope offers no upgrade from v1.33.9 to v1.34"},
		"down a patch":                     {open, "1.33.10", "1.33.9", "", "westeurope offers no upgrade from v1.33.10 to v1.33"},
		"down a minor":                     {open, "1.35.1", "1.34.6", "", "westeurope offers no upgrade from v1.35.1 to v1.34"},
		"from an unknown version":          {open, "", "1.33.9", "", "westeurope offers no upgrade from an unknown version to v1.1"},
		"a minor that is yet to come":      {open, "1.34.5", "1.36.0", "", "v1.36 has not reached westeurope yet"},
		"a minor that has gone":            {open, "1.31.5", "1.33.9", "", "westeurope offers no upgrade from v1.31.5 to v1.32"},
		"an empty catalog":                 {catalog(), "1.33.9", "1.34.6", "", "v1.34 has not reached westeurope yet"},
		"an offer that skips is not taken": {catalog("1.27.16 > 1.30.3", "1.28.1", "1.29.1", "1.30.3"), "1.27.16", "1.30.3", "", "westeurope offers no upgrade from v1.27.16 to v1.28"},
		"a withdrawn patch goes as its minor's newest": {
			catalog("1.27.16 > 1.30.3", "1.28.1"), "1.27.3", "1.28.1", "", "westeurope offers no upgrade from v1.27.3 to v1.28",
		},
		"past a newest patch that leads nowhere": {
			catalog("1.33.7 > 1.34.6", "1.33.8 >", "1.34.6"), "1.32.1", "1.34.6", "", "[v1.33.7 v1.34.6]",
		},
	} {
		t.Run(name, func(t *testing.T) {
			steps, err := test.catalog.Path(version.Of(test.from), version.Of(test.to), func(v version.Version) bool { return v != version.Of(test.forbidden) })
			if got := outcome(steps, err); got != test.want || err != nil && !errors.As(err, new(*version.NoPathError)) {
				t.Errorf("got %s (%T), want %s", got, err, test.want)
			}
		})
	}
}

func TestClimbFindsAPathWheneverThereIsOne(t *testing.T) {
	drawVersions := rapid.SliceOfNDistinct(rapid.Custom(func(t *rapid.T) string {
		return fmt.Sprintf("1.%d.%d", rapid.IntRange(31, 33).Draw(t, "minor"), rapid.IntRange(0, 2).Draw(t, "patch"))
	}), 3, 9, rapid.ID)
	rapid.Check(t, func(t *rapid.T) {
		var entries []string
		for _, listed := range drawVersions.Draw(t, "listed") {
			entries = append(entries, listed+" > "+strings.Join(drawVersions.Draw(t, "upgrades"), " "))
		}
		region, from := catalog(entries...), version.Of("1.30.0")
		reached := []version.Version{from}
		for _, offer := range region.Offers {
			if slices.ContainsFunc(reached, func(v version.Version) bool {
				return v.Minor < offer.Version.Minor && region.OffersStep(v, offer.Version)
			}) {
				reached = append(reached, offer.Version)
			}
		}
		steps, err := region.Climb(from, 33, anyVersion)
		if possible := reached[len(reached)-1].Minor == 33; possible != (len(steps) == 3) || possible != (err == nil) {
			t.Fatalf("got %s, though %v can be reached", outcome(steps, err), reached)
		}
		for _, step := range steps {
			if !region.OffersStep(from, step) {
				t.Fatalf("%s to %s is not offered", from, step)
			}
			from = step
		}
	})
}

func TestNewCatalogsLeavesOutRegionsThatWereNotRead(t *testing.T) {
	objects := make([]api.VersionCatalog, 2)
	objects[0].Name, objects[1].Name = "eastus", "westeurope"
	objects[1].Status.Versions = []api.OfferedVersion{{Version: "1.34.10", Preview: true}, {Version: "v1.34.9"}, {Version: "v1.35.0"}}
	catalogs := version.NewCatalogs(objects)
	if len(catalogs) != 1 {
		t.Fatalf("got %v, want westeurope only", catalogs)
	}
	if patches := catalogs["westeurope"].Patches(34); len(patches) != 2 || patches[1].Version.Patch != 10 || !patches[1].Preview {
		t.Errorf("the patches of 1.34 are %v", patches)
	}
}

func TestCatalogsRecordedFromAzure(t *testing.T) {
	for region, want := range map[string]string{
		"centralus": "[v1.28.12 v1.29.7 v1.30.3]",
		"eastus2":   "westeurope offers no upgrade from v1.27.16 to v1.28",
	} {
		path := "../../../../shared/data/arm/kubernetesVersions-" + region + "-2024-09-04.json"
		data, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			t.Skipf("%s is absent", path)
		}
		var reply struct {
			Values []struct {
				PatchVersions map[string]struct{ Upgrades []string }
			}
		}
		if err := errors.Join(err, json.Unmarshal(data, &reply)); err != nil {
			t.Fatal(err)
		}
		var entries []string
		for _, minor := range reply.Values {
			for patch, offer := range minor.PatchVersions {
				entries = append(entries, patch+" > "+strings.Join(offer.Upgrades, " "))
			}
		}
		if got := outcome(catalog(entries...).Climb(version.Of("1.27.16"), 30, anyVersion)); got != want {
			t.Errorf("%s: got %s, want %s", region, got, want)
		}
	}
}
