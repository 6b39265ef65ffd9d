package azure

import (
	"context"
	"net/http"
	"net/url"
	"path"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/containerservice/armcontainerservice/v9"

	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// Writer makes Sluice's changes in Azure. Only package actuate makes one.
type Writer struct {
	reader *Client
}

// NewWriter returns a Writer that shares the reader's credentials and request limits.
func NewWriter(reader *Client) Writer { return Writer{reader} }

// UpgradeImage asks, once, for the pool to go to its newest image. It returns the name of Azure's operation, if Azure gives one.
func (w Writer) UpgradeImage(ctx context.Context, cluster *fleet.Cluster, pool string) (string, error) {
	return callCluster(ctx, w.reader, cluster, upgradeImage, func(ctx context.Context, s *session, id *arm.ResourceID) (string, error) {
		pools, err := armcontainerservice.NewAgentPoolsClient(s.subscription, s.credential, s.options)
		if err != nil {
			return "", err
		}
		var response *http.Response
		// A request that got no answer may still have arrived, so the caller reads the pool before it asks again.
		ctx = policy.WithRetryOptions(policy.WithCaptureResponse(ctx, &response), policy.RetryOptions{MaxRetries: -1})
		if _, err := pools.BeginUpgradeNodeImageVersion(ctx, id.ResourceGroupName, id.Name, pool, nil); err != nil {
			return "", err
		}
		return operationName(response), nil
	})
}

func operationName(response *http.Response) string {
	address, err := url.Parse(response.Header.Get("Azure-AsyncOperation"))
	if err != nil || address.Path == "" {
		return ""
	}
	return path.Base(address.Path)
}
