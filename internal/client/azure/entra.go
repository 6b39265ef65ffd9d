package azure

import (
	"context"
	"errors"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"

	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// clusterScope names the Entra application that every AKS API server belongs to.
const clusterScope = "6dae42f8-4368-4678-94ff-3960e28e3630/.default"

// UserKubeconfig returns the cluster's kubeconfig for users. For a cluster with Entra, it has the address and no credential.
func (c *Client) UserKubeconfig(ctx context.Context, cluster *fleet.Cluster) ([]byte, error) {
	return callCluster(ctx, c, cluster, listUserCredential, func(ctx context.Context, s *session, id *arm.ResourceID) ([]byte, error) {
		reply, err := s.aks.NewManagedClustersClient().ListClusterUserCredentials(ctx, id.ResourceGroupName, id.Name, nil)
		if err != nil {
			return nil, err
		}
		if len(reply.Kubeconfigs) == 0 {
			return nil, errors.New("Azure's reply has no kubeconfig")
		}
		return value(reply.Kubeconfigs[0]).Value, nil
	})
}

// ClusterToken returns a token for the cluster's API server, for the identity that ASO and CAPZ use.
func (c *Client) ClusterToken(ctx context.Context, cluster *fleet.Cluster) (string, error) {
	return call(ctx, c, cluster, operation{}, func(ctx context.Context, s *session) (string, error) {
		token, err := s.credential.GetToken(ctx, policy.TokenRequestOptions{Scopes: []string{clusterScope}})
		return token.Token, err
	})
}
