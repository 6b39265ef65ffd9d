package azure

import (
	"context"
	"fmt"
	"net/url"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"

	"github.com/capz-sluice/sluice/internal/model/fleet"
)

const networkAPIVersion = "2024-05-01"

type subnetUsage struct {
	ID string
	// Azure writes these with a decimal point.
	CurrentValue, Limit float64
}

// FreeAddresses returns how many addresses are free in the networks of a cluster's pools, by the subnet's resource ID in lower case.
func (c *Client) FreeAddresses(ctx context.Context, cluster *fleet.Cluster, state *fleet.AzureState) (map[string]int, error) {
	var free map[string]int
	for _, pool := range state.Pools {
		for _, subnet := range []string{pool.Subnet, pool.PodSubnet} {
			if _, known := free[strings.ToLower(subnet)]; known || subnet == "" {
				continue
			}
			usages, err := c.networkUsages(ctx, cluster, subnet)
			if err != nil {
				return nil, err
			}
			if free == nil {
				free = map[string]int{}
			}
			for _, usage := range usages {
				free[strings.ToLower(usage.ID)] = int(usage.Limit - usage.CurrentValue)
			}
		}
	}
	return free, nil
}

// networkUsages reads the network that a subnet is in, which may be in another subscription than the cluster.
func (c *Client) networkUsages(ctx context.Context, cluster *fleet.Cluster, subnet string) ([]subnetUsage, error) {
	id, err := arm.ParseResourceID(subnet)
	if err != nil || id.Parent == nil {
		return nil, fmt.Errorf("%q is not the resource ID of a subnet", subnet)
	}
	return call(ctx, c, cluster, listSubnetUsages, func(ctx context.Context, s *session) (usages []subnetUsage, err error) {
		address := s.urlOf(url.Values{"api-version": {networkAPIVersion}},
			"subscriptions", id.SubscriptionID, "resourceGroups", id.ResourceGroupName, "providers", "Microsoft.Network", "virtualNetworks", id.Parent.Name, "usages")
		err = list(ctx, s, address, func(usage subnetUsage) { usages = append(usages, usage) })
		return usages, err
	})
}
