package azure

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"

	"github.com/capz-sluice/sluice/internal/model/fleet"
)

const (
	usagesAPIVersion = "2024-07-01"
	skusAPIVersion   = "2021-07-01"
)

type usage struct {
	Name         struct{ Value string }
	CurrentValue int
	Limit        int
}

type sku struct {
	ResourceType, Name, Family string
	Capabilities               []struct{ Name, Value string }
}

// Quota returns the vCPUs left in the cluster's subscription and region. Clusters share the result, which may be a few seconds old.
func (c *Client) Quota(ctx context.Context, cluster *fleet.Cluster) (*fleet.Quota, error) {
	region := cluster.Azure.Region
	sizes, err := call(ctx, c, cluster, listSKUs, func(ctx context.Context, s *session) (map[string]fleet.VMSize, error) {
		return c.sizes.Get(ctx, regionKey{s, region}, func() (map[string]fleet.VMSize, error) { return s.vmSizes(ctx, region) })
	})
	if err != nil {
		return nil, err
	}
	return call(ctx, c, cluster, listUsages, func(ctx context.Context, s *session) (*fleet.Quota, error) {
		return c.quotas.Get(ctx, regionKey{s, region}, func() (*fleet.Quota, error) {
			left := map[string]int{}
			address := s.address(url.Values{"api-version": {usagesAPIVersion}}, "Microsoft.Compute", "locations", region, "usages")
			err := list(ctx, s, address, func(u usage) { left[strings.ToLower(u.Name.Value)] = u.Limit - u.CurrentValue })
			return &fleet.Quota{Left: left, Sizes: sizes}, err
		})
	})
}

func (s *session) vmSizes(ctx context.Context, region string) (map[string]fleet.VMSize, error) {
	sizes := map[string]fleet.VMSize{}
	filter := "location eq '" + strings.ReplaceAll(region, "'", "''") + "'"
	address := s.address(url.Values{"api-version": {skusAPIVersion}, "$filter": {filter}}, "Microsoft.Compute", "skus")
	return sizes, list(ctx, s, address, func(listed sku) {
		size := fleet.VMSize{Family: listed.Family}
		for _, capability := range listed.Capabilities {
			// A value that is no number leaves its field zero, which means unknown.
			switch capability.Name {
			case "vCPUs":
				size.Cores, _ = strconv.Atoi(capability.Value)
			case "MemoryGB":
				size.MemoryGB, _ = strconv.ParseFloat(capability.Value, 64)
			}
		}
		if listed.ResourceType == "virtualMachines" && size.Cores > 0 {
			sizes[strings.ToLower(listed.Name)] = size
		}
	})
}

// address returns the URL of a path under the subscription's providers.
func (s *session) address(query url.Values, segments ...string) string {
	return s.urlOf(query, append([]string{"subscriptions", s.subscription, "providers"}, segments...)...)
}

func (s *session) urlOf(query url.Values, segments ...string) string {
	address := strings.TrimSuffix(s.arm.Endpoint(), "/")
	for _, segment := range segments {
		address += "/" + url.PathEscape(segment)
	}
	return address + "?" + strings.ReplaceAll(query.Encode(), "+", "%20")
}

func list[Item any](ctx context.Context, s *session, address string, each func(Item)) error {
	type page struct {
		Value    []Item
		NextLink string
	}
	first, err := url.Parse(address)
	if err != nil {
		return err
	}
	for address != "" {
		// The request carries the token.
		if next, err := url.Parse(address); err != nil || !strings.EqualFold(next.Hostname(), first.Hostname()) {
			return errors.New("Azure's reply leads to another host for its next page")
		}
		reply, err := get[page](ctx, s, address)
		if err != nil {
			return err
		}
		for _, item := range reply.Value {
			each(item)
		}
		address = reply.NextLink
	}
	return nil
}

func get[Reply any](ctx context.Context, s *session, address string) (*Reply, error) {
	request, err := runtime.NewRequest(ctx, http.MethodGet, address)
	if err != nil {
		return nil, err
	}
	response, err := s.arm.Pipeline().Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if !runtime.HasStatusCode(response, http.StatusOK) {
		return nil, runtime.NewResponseError(response)
	}
	reply := new(Reply)
	return reply, runtime.UnmarshalAsJSON(response, reply)
}
