package azure_test

import (
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/capz-sluice/sluice/internal/client/azure"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
	"github.com/capz-sluice/sluice/test/aks"
)

const newUbuntuImage = aks.UbuntuImages + "-202602.13.0"

func TestStateAndWindowsAreAzuresOwn(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig) {
		ctx, client := t.Context(), r.client()
		cluster := r.create("checkout", "westeurope", aks.ExistingPool{Name: "web", Count: 3, VMSize: "Standard_D4s_v5"}, aks.ExistingPool{Name: "system", Mode: "System", Count: 1, VMSize: "Standard_D2s_v5"})
		r.check(r.control.UpgradeByHand(ctx, "checkout", "", "1.34.6"))
		r.check(r.control.SetUpgradeChannel(ctx, "checkout", "stable"))
		r.check(r.control.SetMaintenance(ctx, "checkout", "aksManagedNodeOSUpgradeSchedule",
			`{"maintenanceWindow": {"schedule": {"weekly": {"intervalWeeks": 1, "dayOfWeek": "Tuesday"}}, "durationHours": 4, "utcOffset": "+02:00", "startTime": "22:00"}}`))
		r.check(r.control.Inject(ctx, aks.Fault{Kind: aks.Stopped, Target: aks.Target{Cluster: "checkout"}}))

		state, err := client.State(ctx, cluster)
		r.check(err)
		if state.State != fleet.Succeeded || state.Version != version.Of("1.34.6") || state.Settings.UpgradeChannel != "stable" || !state.Settings.Stopped {
			t.Errorf("got %+v", state)
		}
		for i := range state.Pools {
			state.Pools[i].MaxSurge, state.Pools[i].MaxUnavailable, state.Pools[i].MaxPods = "", "", 0
		}
		if want := []fleet.AzurePool{
			{Name: "system", System: true, State: fleet.Succeeded, Version: version.Of("1.33.8"), Image: aks.DefaultUbuntuImage, OSSKU: "Ubuntu", Machines: fleet.Machines{Count: 1, VMSize: "Standard_D2s_v5"}},
			{Name: "web", State: fleet.Succeeded, Version: version.Of("1.33.8"), Image: aks.DefaultUbuntuImage, OSSKU: "Ubuntu", Machines: fleet.Machines{Count: 3, VMSize: "Standard_D4s_v5"}},
		}; !reflect.DeepEqual(state.Pools, want) {
			t.Errorf("got %+v, want %+v", state.Pools, want)
		}

		windows, err := client.Windows(ctx, cluster)
		r.check(err)
		next, _ := windows.NodeOS.Next(time.Date(2026, time.March, 2, 0, 0, 0, 0, time.UTC))
		if want := time.Date(2026, time.March, 3, 20, 0, 0, 0, time.UTC); windows.Version != nil || !next.Start.Equal(want) {
			t.Errorf("the node OS window opens at %s, want %s; the version window is %v", next.Start, want, windows.Version)
		}
	})
}

func TestQuotaIsSharedWithinARegion(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig) {
		ctx, client := t.Context(), r.client()
		cluster := r.create("checkout", "westeurope", aks.ExistingPool{Name: "system", Mode: "System", Count: 3, VMSize: "Standard_D4s_v5"})
		r.check(r.control.SetQuota(ctx, "westeurope", aks.Quota{Name: "standardDSv5Family", Limit: 20, OtherUse: 2}))
		quota, err := client.Quota(ctx, cluster)
		r.check(err)
		if size := quota.Sizes["standard_d4s_v5"]; quota.Left["standarddsv5family"] != 6 || size.Cores != 4 || size.Family != "standardDSv5Family" {
			t.Errorf("got %d left, and the size %+v", quota.Left["standarddsv5family"], size)
		}
		if shared, _ := client.Quota(ctx, unknownCluster("westeurope")); shared != quota {
			t.Error("a neighbour got a copy of its own")
		}

		time.Sleep(time.Minute)
		r.check(r.control.SetQuota(ctx, "westeurope", aks.Quota{Name: "standardDSv5Family", Limit: 100}))
		quota, err = client.Quota(ctx, cluster)
		r.check(err)
		if calls := r.traffic().Requests; quota.Left["standarddsv5family"] != 88 || calls[aks.ListUsages] != 2 || calls[aks.ListSKUs] != 1 {
			t.Errorf("got %d left after %v", quota.Left["standarddsv5family"], calls)
		}
	})
}

func TestPagesAreFollowedOnAzuresHostOnly(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig) {
		firstPage := `{"value": [{"name": {"value": "Extra"}, "currentValue": 1, "limit": 4}], "nextLink": "%s/subscriptions/s/providers/Microsoft.Compute/locations/eastus/usages?api-version=1"}`
		r.answer("/westeurope/usages", http.StatusOK, fmt.Sprintf(firstPage, aks.MemoryURL))
		quota, err := r.client().Quota(t.Context(), unknownCluster("westeurope"))
		r.check(err)
		if quota.Left["extra"] != 3 || quota.Left["cores"] == 0 {
			t.Errorf("got %v", quota.Left)
		}
		r.answer("/westeurope/usages", http.StatusOK, fmt.Sprintf(firstPage, "https://other.invalid"))
		_, err = r.client().Quota(t.Context(), unknownCluster("westeurope"))
		expectError(t, err, "another host")
	})
}

func TestANodeImageUpgradeAndItsFailure(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig) {
		ctx, client := t.Context(), r.client()
		cluster := r.create("checkout", "westeurope",
			aks.ExistingPool{Name: "system", Mode: "System", Count: 1}, aks.ExistingPool{Name: "user", Count: 1}, aks.ExistingPool{Name: "win", Count: 1, OSType: "Windows"})
		r.check(r.control.PublishImage(ctx, "westeurope", newUbuntuImage))
		r.check(r.control.Inject(ctx, aks.Fault{Kind: aks.DrainFailure, Target: aks.Target{Cluster: "checkout", Pool: "user"}}))
		state, err := client.State(ctx, cluster)
		r.check(err)
		latest, err := client.LatestImages(ctx, cluster, state)
		r.check(err)
		if want := map[string]version.Image{"system": newUbuntuImage, "user": newUbuntuImage, "win": aks.DefaultWindowsImage}; !reflect.DeepEqual(latest, want) {
			t.Errorf("got %v, want %v", latest, want)
		}
		if calls := r.traffic().Requests[aks.GetUpgradeProfile]; calls != 2 {
			t.Errorf("two families took %d calls", calls)
		}

		operation, err := azure.NewWriter(client).UpgradeImage(ctx, cluster, "user")
		r.check(err)
		_, err = azure.NewWriter(client).UpgradeImage(ctx, cluster, "user")
		if busy, ok := errors.AsType[*azure.Error](err); !ok || busy.Status != http.StatusConflict || busy.Lasting() {
			t.Errorf("a second request got %v", err)
		}
		if failure, err := client.OperationError(ctx, cluster, operation); failure != nil || err != nil {
			t.Errorf("while it runs: got %v and %v", failure, err)
		}
		time.Sleep(2 * operationTime)
		if failure, err := client.OperationError(ctx, cluster, operation); err != nil || failure.Code != "UpgradeFailed" || !strings.Contains(failure.Message, "shop/cart") {
			t.Errorf("got %v and %v", failure, err)
		}

		r.check(r.control.Inject(ctx, aks.Fault{Kind: aks.ServerError}))
		_, err = azure.NewWriter(client).UpgradeImage(ctx, cluster, "system")
		expectError(t, err, "InternalServerError")
		if calls := r.traffic().Requests[aks.UpgradeNodeImage]; calls != 3 {
			t.Errorf("three requests took %d calls: one whose fate is unknown must not be repeated blindly", calls)
		}
	})
}

func TestErrorsAreExplained(t *testing.T) {
	for name, test := range map[string]struct {
		status     int
		body, want string
		lasting    bool
	}{
		"flat":    {400, `{"code": "ValidationError", "subcode": "Blocked", "message": "No."}`, "ValidationError: Blocked: No", true},
		"wrapped": {404, `{"error": {"code": "ResourceNotFound", "message": "Gone."}}`, "ResourceNotFound: Gone", true},
		"a missing permission": {
			403, `{"error": {"code": "AuthorizationFailed", "message": "The client 'x' with object id 'y' does not have authorization."}}`,
			"AuthorizationFailed: the cluster's Azure identity lacks the permission Microsoft.ContainerService/managedClusters/read. Add it to its role", true,
		},
		"a policy":       {403, `{"error": {"code": "RequestDisallowedByPolicy", "message": "Denied."}}`, "RequestDisallowedByPolicy: Denied", true},
		"busy":           {409, `{"code": "OperationNotAllowed", "message": "Busy."}`, "OperationNotAllowed: Busy", false},
		"throttled":      {429, `{"code": "Throttled", "message": "Retry in 17 seconds."}`, "Throttled: Azure is throttling the subscription. Sluice will ask again", false},
		"a proxy's page": {502, `<html>`, "Azure answered 502 Bad Gateway", false},
		"an empty reply": {200, `{}`, "Azure's reply does not describe a cluster", false},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(t *testing.T, r *rig) {
				r.answer("/checkout", test.status, test.body)
				_, err := r.client().State(t.Context(), unknownCluster("westeurope"))
				if got, ok := errors.AsType[*azure.Error](err); !ok || got.Error() != test.want || got.Lasting() != test.lasting {
					t.Errorf("got %#v, want %q, lasting: %t", err, test.want, test.lasting)
				}
			})
		})
	}
}
