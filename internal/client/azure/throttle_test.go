package azure_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/client/azure"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/test/aks"
)

func TestRetryAfterHoldsTheSubscriptionsSharedCalls(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig) {
		client, cluster := r.client(), r.create("checkout", "westeurope")
		r.intercept = func(w http.ResponseWriter, request *http.Request) bool {
			if !strings.HasSuffix(request.URL.Path, "/kubernetesVersions") {
				return false
			}
			w.Header().Set("Retry-After", "120")
			w.WriteHeader(http.StatusTooManyRequests)
			return true
		}
		throttled := time.Now()
		_, err := client.Versions(t.Context(), cluster)
		expectError(t, err, "throttling")

		_, err = client.State(t.Context(), cluster)
		r.check(err)
		hasty, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		_, err = client.Windows(hasty, cluster)
		expectError(t, err, "request limit")
		if waited := time.Since(throttled); waited != 0 || r.traffic().Requests[aks.GetMaintenance] != 0 {
			t.Errorf("after %s and %v: a cluster's own read, and one that cannot wait, must end at once", waited, r.traffic())
		}

		_, err = client.Windows(t.Context(), cluster)
		r.check(err)
		if waited := time.Since(throttled); waited != 2*time.Minute {
			t.Errorf("waited %s", waited)
		}
	})
}

func TestAFleetOf200StaysWithinAzuresLimits(t *testing.T) {
	const clusters = 200
	simulate(t, func(t *testing.T, r *rig) {
		traffic, took := r.rollOutImages(clusters)
		t.Logf("%d clusters took %s of simulated time and %v", clusters, took.Round(time.Minute), traffic.Requests)
		if traffic.Throttled != 0 || traffic.Requests[aks.UpgradeNodeImage] != 2*clusters {
			t.Errorf("got %+v", traffic)
		}
	})
}

func TestWithoutItsOwnLimitSluiceWouldBeThrottled(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig) {
		r.perSecond = 1000
		if traffic, _ := r.rollOutImages(api.DefaultStageConcurrency); traffic.Throttled == 0 {
			t.Errorf("got %+v", traffic)
		}
	})
}

// rollOutImages makes the calls of a NodeImageOnly run at a stage's default concurrency, against AKS's real limits.
func (r *rig) rollOutImages(size int) (aks.Traffic, time.Duration) {
	ctx, client := r.t.Context(), r.client()
	clusters := make([]*fleet.Cluster, size)
	var creations sync.WaitGroup
	for i := range clusters {
		creations.Go(func() { clusters[i] = r.create(fmt.Sprint("c", i), []string{"westeurope", "eastus"}[i%2]) })
	}
	creations.Wait()
	r.check(r.control.PublishImage(ctx, "", newUbuntuImage))
	r.check(r.control.SetRateLimit(ctx, true))

	began := time.Now()
	var steps errgroup.Group
	steps.SetLimit(api.DefaultStageConcurrency)
	for _, cluster := range clusters {
		steps.Go(func() error { return imageStep(ctx, client, cluster) })
	}
	if err := steps.Wait(); err != nil && r.perSecond == 0 {
		r.t.Error(err)
	}
	return r.traffic(), time.Since(began)
}

func imageStep(ctx context.Context, client *azure.Client, cluster *fleet.Cluster) error {
	if _, err := client.Windows(ctx, cluster); err != nil {
		return err
	}
	if _, err := client.Quota(ctx, cluster); err != nil {
		return err
	}
	state, err := client.State(ctx, cluster)
	if err != nil {
		return err
	}
	if _, err := client.LatestImages(ctx, cluster, state); err != nil {
		return err
	}
	for _, pool := range state.Pools {
		// Only a Consistent run, the dearer kind, makes this call.
		if _, err := client.LatestImage(ctx, cluster, pool.Name); err != nil {
			return err
		}
		if _, err := azure.NewWriter(client).UpgradeImage(ctx, cluster, pool.Name); err != nil {
			return err
		}
		for running := true; running; {
			time.Sleep(time.Minute)
			if state, err = client.State(ctx, cluster); err != nil {
				return err
			}
			running = slices.ContainsFunc(state.Pools, func(p fleet.AzurePool) bool { return p.State != fleet.Succeeded })
		}
	}
	return nil
}
