package azure

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/containerservice/armcontainerservice/v9"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// rollbackAPIVersion is the first that lets a pool go back. The SDK's is older.
const rollbackAPIVersion = "2026-04-01"

// poolAddress is that of a pool, or of something below it.
func (s *session) poolAddress(id *arm.ResourceID, pool string, below ...string) string {
	address := runtime.JoinPaths(s.arm.Endpoint(), append([]string{
		"subscriptions", url.PathEscape(s.subscription), "resourceGroups", url.PathEscape(id.ResourceGroupName),
		"providers/Microsoft.ContainerService/managedClusters", url.PathEscape(id.Name), "agentPools", url.PathEscape(pool),
	}, below...)...)
	return address + "?api-version=" + rollbackAPIVersion
}

// PoolHistory reads the version and the image that AKS would let a pool go back to.
func (c *Client) PoolHistory(ctx context.Context, cluster *fleet.Cluster, pool string) (fleet.PoolHistory, error) {
	type profile struct {
		Properties struct {
			RecentlyUsedVersions []struct {
				OrchestratorVersion string    `json:"orchestratorVersion"`
				NodeImageVersion    string    `json:"nodeImageVersion"`
				Timestamp           time.Time `json:"timestamp"`
			} `json:"recentlyUsedVersions"`
		} `json:"properties"`
	}
	return callCluster(ctx, c, cluster, getPoolProfile, func(ctx context.Context, s *session, id *arm.ResourceID) (history fleet.PoolHistory, _ error) {
		reply, err := get[profile](ctx, s, s.poolAddress(id, pool, "upgradeProfiles/default"))
		if err != nil {
			return history, err
		}
		for _, used := range reply.Properties.RecentlyUsedVersions {
			if !used.Timestamp.Before(history.Replaced) {
				history.Previous = api.PoolVersion{Name: pool, Version: version.Of(used.OrchestratorVersion).API(), Image: api.NodeImage(used.NodeImageVersion)}
				history.Replaced = used.Timestamp
			}
		}
		return history, nil
	})
}

// Abort stops the operation on a pool or, with fleet.ControlPlaneID, on the cluster. One that is over already is no error.
func (w Writer) Abort(ctx context.Context, cluster *fleet.Cluster, part string) error {
	op := abortPool
	if part == fleet.ControlPlaneID {
		op = abortCluster
	}
	_, err := callCluster(ctx, w.reader, cluster, op, func(ctx context.Context, s *session, id *arm.ResourceID) (none struct{}, _ error) {
		clients, err := armcontainerservice.NewClientFactory(s.subscription, s.credential, s.options)
		switch {
		case err != nil:
		case part == fleet.ControlPlaneID:
			_, err = clients.NewManagedClustersClient().BeginAbortLatestOperation(ctx, id.ResourceGroupName, id.Name, nil)
		default:
			_, err = clients.NewAgentPoolsClient().BeginAbortLatestOperation(ctx, id.ResourceGroupName, id.Name, part, nil)
		}
		if refusal, ok := errors.AsType[*azcore.ResponseError](err); ok && refusal.StatusCode == http.StatusConflict {
			err = nil
		}
		return none, err
	})
	return err
}

// RollBack asks, once, for a pool to go to an earlier version and image.
// It sends the pool as Azure has it, without going through types that might drop a setting.
func (w Writer) RollBack(ctx context.Context, cluster *fleet.Cluster, to api.PoolVersion) error {
	type pool struct {
		Properties map[string]json.RawMessage `json:"properties"`
	}
	_, err := callCluster(ctx, w.reader, cluster, rollBackPool, func(ctx context.Context, s *session, id *arm.ResourceID) (none struct{}, _ error) {
		address := s.poolAddress(id, to.Name)
		current, err := get[pool](ctx, s, address)
		if err != nil {
			return none, err
		}
		if current.Properties == nil {
			return none, errors.New("Azure's reply does not describe a pool")
		}
		for key, value := range map[string]string{"orchestratorVersion": strings.TrimPrefix(string(to.Version), "v"), "nodeImageVersion": string(to.Image)} {
			if current.Properties[key], err = json.Marshal(value); err != nil {
				return none, err
			}
		}
		writer, err := arm.NewClient("sluice", "v0.0.0", s.credential, s.options)
		if err != nil {
			return none, err
		}
		// A request that got no answer may still have arrived, so the caller reads the pool before it asks again.
		request, err := runtime.NewRequest(policy.WithRetryOptions(ctx, policy.RetryOptions{MaxRetries: -1}), http.MethodPut, address)
		if err == nil {
			err = runtime.MarshalAsJSON(request, current)
		}
		if err != nil {
			return none, err
		}
		response, err := writer.Pipeline().Do(request)
		if err != nil {
			return none, err
		}
		defer response.Body.Close()
		if !runtime.HasStatusCode(response, http.StatusOK, http.StatusCreated) {
			return none, runtime.NewResponseError(response)
		}
		return none, nil
	})
	return err
}
