package aks

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"k8s.io/utils/ptr"
)

// Error is Azure's refusal of a request, or the failure of its operation.
type Error struct {
	Code    string `json:"code"`
	Subcode string `json:"subcode"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Code + ": " + e.Message }

// ExistingCluster is a cluster that is made by hand, so that ASO knows nothing of it.
type ExistingCluster struct {
	Name, Region, Version string
	// ResourceGroup is Name by default, and Subscription is SubscriptionID.
	ResourceGroup, Subscription string
	// Pools are "system" and "user" by default, with one node each.
	Pools []ExistingPool
	// SKU is "Base" or "Automatic". It, Tier and SupportPlan have Azure's defaults.
	SKU, Tier, SupportPlan string
	// Properties are any others, in Azure's JSON, such as "networkProfile".
	Properties map[string]any
}

// ExistingPool is a pool of an ExistingCluster, in Azure's own terms. Its version is the cluster's by default.
type ExistingPool struct {
	Name    string `json:"name"`
	Mode    string `json:"mode,omitempty"`
	Count   int    `json:"count"`
	Version string `json:"orchestratorVersion,omitempty"`
	VMSize  string `json:"vmSize,omitempty"`
	OSType  string `json:"osType,omitempty"`
	OSSKU   string `json:"osSKU,omitempty"`
	// Properties are any others, in Azure's JSON, such as "scaleSetPriority". They are behind a pointer so that pools can be compared with ==.
	Properties *map[string]any `json:"-"`
}

func (p ExistingPool) properties() object {
	return object{
		"count": p.Count, "mode": orNull(p.Mode), "orchestratorVersion": orNull(strings.TrimPrefix(p.Version, "v")),
		"vmSize": orNull(p.VMSize), "osType": orNull(p.OSType), "osSKU": orNull(p.OSSKU),
	}.with(ptr.Deref(p.Properties, nil))
}

// orNull leaves an empty setting to Azure's default.
func orNull(text string) any {
	if text == "" {
		return nil
	}
	return text
}

// CreateCluster makes a cluster and its resource group by hand, and returns its resource ID.
func (c *Client) CreateCluster(ctx context.Context, cluster ExistingCluster) (string, error) {
	group := "/subscriptions/" + cmp.Or(cluster.Subscription, SubscriptionID) + "/resourceGroups/" + cmp.Or(cluster.ResourceGroup, cluster.Name)
	if err := c.Do(ctx, http.MethodPut, group, object{"location": cluster.Region}, nil); err != nil {
		return "", err
	}
	if cluster.Pools == nil {
		cluster.Pools = []ExistingPool{{Name: "system", Mode: systemMode, Count: 1}, {Name: "user", Count: 1}}
	}
	var profiles []object
	for _, p := range cluster.Pools {
		profiles = append(profiles, p.properties().with(object{"name": p.Name}))
	}
	id := group + "/providers/Microsoft.ContainerService/managedClusters/" + cluster.Name
	return id, c.Do(ctx, http.MethodPut, id, object{
		"location": cluster.Region, "identity": object{"type": "SystemAssigned"}, "sku": object{"name": orNull(cluster.SKU), "tier": orNull(cluster.Tier)},
		"properties": object{
			"kubernetesVersion": strings.TrimPrefix(cluster.Version, "v"), "dnsPrefix": cluster.Name, "supportPlan": orNull(cluster.SupportPlan), "agentPoolProfiles": profiles,
		}.with(cluster.Properties),
	}, nil)
}

// AddPool makes a pool behind ASO's back, as in the portal.
func (c *Client) AddPool(ctx context.Context, cluster string, pool ExistingPool) error {
	status, err := c.Cluster(ctx, cluster)
	if err != nil {
		return err
	}
	if _, exists := status.Pools[pool.Name]; exists {
		return fmt.Errorf("cluster %q has a pool %q already", cluster, pool.Name)
	}
	return c.Do(ctx, http.MethodPut, status.ID+"/agentPools/"+url.PathEscape(pool.Name), object{"properties": pool.properties()}, nil)
}

// DeletePool deletes a pool behind ASO's back.
func (c *Client) DeletePool(ctx context.Context, cluster, pool string) error {
	status, err := c.Cluster(ctx, cluster)
	if err != nil {
		return err
	}
	if _, exists := status.Pools[pool]; !exists {
		return fmt.Errorf("cluster %q has no pool %q", cluster, pool)
	}
	return c.Do(ctx, http.MethodDelete, status.ID+"/agentPools/"+pool, nil, nil)
}

// SetSupportPlan sets a cluster's tier and support plan behind ASO's back.
func (c *Client) SetSupportPlan(ctx context.Context, cluster, tier, plan string) error {
	return c.edit(ctx, cluster, "", func(resource object) {
		resource.child("sku")["tier"], resource.child("properties")["supportPlan"] = tier, plan
	})
}

// UpgradeByHand upgrades one pool, or with "" the control plane alone, behind ASO's back.
func (c *Client) UpgradeByHand(ctx context.Context, cluster, pool, version string) error {
	path, property := "", "kubernetesVersion"
	if pool != "" {
		path, property = "/agentPools/"+pool, "orchestratorVersion"
	}
	return c.edit(ctx, cluster, path, func(resource object) { resource.child("properties")[property] = strings.TrimPrefix(version, "v") })
}

// AbortByHand stops the operation on one pool, or with "" on the control plane, behind ASO's back.
func (c *Client) AbortByHand(ctx context.Context, cluster, pool string) error {
	status, err := c.Cluster(ctx, cluster)
	if err != nil {
		return err
	}
	if pool != "" {
		status.ID += "/agentPools/" + url.PathEscape(pool)
	}
	return c.Do(ctx, http.MethodPost, status.ID+"/abort", nil, nil)
}

// RollBackByHand takes a pool to its last version and image, behind ASO's back.
func (c *Client) RollBackByHand(ctx context.Context, cluster, pool string) error {
	status, err := c.Cluster(ctx, cluster)
	if err != nil {
		return err
	}
	const query = "?api-version=" + rollbackAPIVersion
	var profile, resource object
	id := status.ID + "/agentPools/" + url.PathEscape(pool)
	if err := errors.Join(c.Do(ctx, http.MethodGet, id+"/upgradeProfiles/default"+query, nil, &profile), c.Do(ctx, http.MethodGet, id, nil, &resource)); err != nil {
		return err
	}
	used := profile.child("properties").list("recentlyUsedVersions")
	if len(used) == 0 {
		return fmt.Errorf("pool %q of cluster %q has no earlier version to go back to", pool, cluster)
	}
	resource["properties"] = resource.child("properties").with(asObject(used[0]).without("timestamp"))
	return c.Do(ctx, http.MethodPut, id+query, resource, nil)
}

// SetUpgradeChannel sets a cluster's auto-upgrade channel behind ASO's back: "none", "patch", "stable", "rapid" or "node-image".
func (c *Client) SetUpgradeChannel(ctx context.Context, cluster, channel string) error {
	return c.edit(ctx, cluster, "", func(resource object) {
		properties := resource.child("properties")
		properties["autoUpgradeProfile"] = properties.child("autoUpgradeProfile").with(object{"upgradeChannel": channel})
	})
}

// SetMaintenance sets a maintenance configuration, such as UpgradeSchedule, behind ASO's back.
// properties is Azure's JSON, such as {"maintenanceWindow": {...}}; with "" the configuration is deleted.
func (c *Client) SetMaintenance(ctx context.Context, cluster, name, properties string) error {
	status, err := c.Cluster(ctx, cluster)
	if err != nil {
		return err
	}
	id := status.ID + "/maintenanceConfigurations/" + name
	if properties == "" {
		return c.Do(ctx, http.MethodDelete, id, nil, nil)
	}
	return c.Do(ctx, http.MethodPut, id, object{"properties": json.RawMessage(properties)}, nil)
}

func (c *Client) edit(ctx context.Context, cluster, path string, change func(resource object)) error {
	status, err := c.Cluster(ctx, cluster)
	if err != nil {
		return err
	}
	var resource object
	if err := c.Do(ctx, http.MethodGet, status.ID+path, nil, &resource); err != nil {
		return err
	}
	change(resource)
	return c.Do(ctx, http.MethodPut, status.ID+path, resource, nil)
}

// Do makes any Resource Manager request by hand, decodes the reply into out unless that is nil,
// and waits for the operation that it starts. A refusal or a failure is an *Error.
func (c *Client) Do(ctx context.Context, method, id string, in, out any) error {
	header, err := c.send(ctx, method, c.endpoint.URL+id, in, out)
	if err != nil || header.Get("Azure-AsyncOperation") == "" {
		return err
	}
	for delay := time.Millisecond; ; delay = min(2*delay, 250*time.Millisecond) {
		var polled struct {
			Status string
			Error  *Error
		}
		if _, err := c.send(ctx, http.MethodGet, header.Get("Azure-AsyncOperation"), nil, &polled); err != nil {
			return err
		}
		if polled.Error != nil {
			return polled.Error
		}
		if polled.Status == stateSucceeded {
			return nil
		}
		time.Sleep(delay)
	}
}

func (c *Client) send(ctx context.Context, method, url string, in, out any) (http.Header, error) {
	body, err := json.Marshal(in)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer by-hand")
	request.Header.Set(manualHeader, "true")
	response, err := c.endpoint.HTTP.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if body, err = io.ReadAll(response.Body); err != nil {
		return nil, err
	}
	if response.StatusCode >= http.StatusBadRequest {
		return nil, readError(response.Status, body)
	}
	if out != nil {
		err = json.Unmarshal(body, out)
	}
	return response.Header, err
}

// readError reads both of Azure's forms.
func readError(status string, body []byte) error {
	var forms struct {
		Error
		Wrapped *Error `json:"error"`
	}
	if err := json.Unmarshal(body, &forms); err != nil {
		return fmt.Errorf("%s: %s", status, body)
	}
	return cmp.Or(forms.Wrapped, &forms.Error)
}
