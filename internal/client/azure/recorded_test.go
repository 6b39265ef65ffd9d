package azure_test

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// replay answers with one of Azure's own recorded replies.
func (r *rig) replay(suffix string, status int, file string) {
	body, err := os.ReadFile(filepath.Join("..", "..", "..", "..", "shared", "data", "arm", file))
	if errors.Is(err, fs.ErrNotExist) {
		r.t.Skip("the recorded replies are not beside the repository")
	}
	r.check(err)
	r.answer(suffix, status, string(body))
}

func TestRecordedCatalogs(t *testing.T) {
	for region, want := range map[string]string{
		"eastus2":   "[] eastus2 offers no upgrade from v1.27.16 to v1.28; PlatformSupportOnly",
		"centralus": "[v1.28.12 v1.29.7 v1.30.3] <nil>; SupportEnding",
	} {
		t.Run(region, func(t *testing.T) {
			simulate(t, func(t *testing.T, r *rig) {
				r.replay("/kubernetesVersions", http.StatusOK, "kubernetesVersions-"+region+"-2024-09-04.json")
				offers, err := r.client().Versions(t.Context(), unknownCluster(region))
				r.check(err)
				listed, newest := version.Relist(nil, offers, time.Now())
				catalog, from := version.NewCatalog(region, listed), version.Of("1.27.16")
				path, err := catalog.Path(from, version.Of(newest), func(version.Version) bool { return true })
				if got := fmt.Sprint(path, err, "; ", fleet.SupportOf(from, false, catalog).Status); got != want || len(listed) != 25 {
					t.Errorf("got %q from %d versions, want %q from 25", got, len(listed), want)
				}
			})
		})
	}
}

func TestRecordedClusterReplies(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig) {
		ctx, client, cluster := t.Context(), r.client(), unknownCluster("westus2")

		r.replay("/checkout", http.StatusOK, "managedCluster-put-response-upgrading.json")
		state, err := client.State(ctx, cluster)
		r.check(err)
		if state.State != "Upgrading" || state.Version != version.Of("1.27.1") || len(state.Pools) != 2 || state.Pools[1].Image.Family() != "AKSWindows-2022-containerd" {
			t.Errorf("got %+v", state)
		}

		r.replay("/upgradeProfiles/default", http.StatusOK, "upgradeProfile-pool.json")
		if image, err := client.LatestImage(ctx, cluster, "nodepool1"); image != "AKSUbuntu-2204gen2TLcontainerd-202405.27.0" {
			t.Errorf("got %q and %v", image, err)
		}

		r.replay("/maintenanceConfigurations", http.StatusOK, "maintenance-list-weekly-relativeMonthly.json")
		windows, err := client.Windows(ctx, cluster)
		r.check(err)
		versions, _ := windows.Version.Next(time.Now())
		images, _ := windows.NodeOS.Next(time.Now())
		if got, want := versions.Start.UTC().Format(time.RFC3339)+" "+images.Start.UTC().Format(time.RFC3339), "2122-12-31T18:30:00Z 2123-01-26T17:00:00Z"; got != want {
			t.Errorf("the windows open at %s, want %s", got, want)
		}
	})
}
