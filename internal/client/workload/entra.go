package workload

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// Entra signs in to a cluster that has no local accounts.
type Entra interface {
	// UserKubeconfig has the cluster's address as Azure knows it.
	UserKubeconfig(context.Context, *fleet.Cluster) ([]byte, error)
	ClusterToken(context.Context, *fleet.Cluster) (string, error)
}

// signIn stands in for CAPZ, which renews its token only while the ManagedCluster is Ready.
// The address comes from Azure and not from the Secret, whose author could otherwise have the token sent anywhere.
func (c *Connector) signIn(ctx context.Context, cluster *fleet.Cluster) (*connection, error) {
	const expired = "CAPZ's Entra token for the cluster has expired, as it does while the ManagedCluster is not Ready"
	if c.entra == nil {
		return nil, errors.New(expired + ", and Sluice has no access to Azure to get its own")
	}
	connected, err := c.signedIn.Get(ctx, cluster.Key, func() (*connection, error) {
		kubeconfig, err := c.entra.UserKubeconfig(ctx, cluster)
		if err != nil {
			return nil, err
		}
		token, err := c.entra.ClusterToken(ctx, cluster)
		if err != nil {
			return nil, err
		}
		return newConnectionWithToken(kubeconfig, token)
	})
	if err != nil {
		return nil, fmt.Errorf("%s, and Sluice could not get its own: %w", expired, err)
	}
	return connected, nil
}

func newConnectionWithToken(kubeconfig []byte, token string) (*connection, error) {
	loaded, err := clientcmd.Load(kubeconfig)
	if err != nil {
		return nil, errors.New("Azure's reply is not a kubeconfig")
	}
	for name := range loaded.AuthInfos {
		loaded.AuthInfos[name] = &clientcmdapi.AuthInfo{Token: token}
	}
	if kubeconfig, err = clientcmd.Write(*loaded); err != nil {
		return nil, err
	}
	return newConnection(kubeconfig)
}
