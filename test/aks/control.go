package aks

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/capz-sluice/sluice/test/internal/rpc"
)

// The calls between Client and Simulator.
const (
	logCall           rpc.Query[rpc.None, Log]         = "/control/log"
	trafficCall       rpc.Query[rpc.None, Traffic]     = "/control/traffic"
	clusterCall       rpc.Query[string, ClusterStatus] = "/control/cluster"
	faultCall         rpc.Command[faultChange]         = "/control/fault"
	catalogCall       rpc.Command[catalogChange]       = "/control/catalog"
	versionCall       rpc.Command[release]             = "/control/version"
	imageCall         rpc.Command[release]             = "/control/image"
	quotaCall         rpc.Command[quotaChange]         = "/control/quota"
	rateLimitCall     rpc.Command[bool]                = "/control/rate-limit"
	nodeLogCall       rpc.Query[rpc.None, NodeLog]     = "/control/node-log"
	nodesCall         rpc.Command[nodeChange]          = "/control/nodes"
	subnetCall        rpc.Command[Subnet]              = "/control/subnet"
	tokenLifetimeCall rpc.Command[time.Duration]       = "/control/token-lifetime"
	expireTokensCall  rpc.Command[string]              = "/control/expire-tokens"
	startWeatherCall  rpc.Command[Weather]             = "/control/start-weather"
	stopWeatherCall   rpc.Command[Target]              = "/control/stop-weather"
)

type faultChange struct {
	Fault  Fault
	Active bool
}

type catalogChange struct {
	Region  string
	Catalog Catalog
}

type release struct {
	Region, Name      string
	Preview, Withdraw bool
}

type quotaChange struct {
	Region string
	Quota  Quota
}

// ClusterStatus is the truth about a cluster, whatever Azure shows.
type ClusterStatus struct {
	// ID is the Azure resource ID.
	ID          string `json:"id"`
	Region      string `json:"region"`
	State       string `json:"state"`
	Version     string `json:"version"`
	Tier        string `json:"tier"`
	SupportPlan string `json:"supportPlan"`
	// Forced is true while the upgrade override is in effect.
	Forced bool `json:"forced,omitempty"`
	// Pools is by name.
	Pools map[string]PoolStatus `json:"pools"`
	// UnpooledNodes are the auto-provisioned nodes and the virtual node.
	UnpooledNodes []Node `json:"unpooledNodes,omitempty"`
	// Changes names each property that was changed after creation other than by hand, such as "user.count".
	Changes []string `json:"changes,omitempty"`
	// Kubeconfig is empty if the cluster has no API server.
	Kubeconfig []byte `json:"kubeconfig,omitempty"`
}

// PoolStatus is the truth about a pool.
type PoolStatus struct {
	State   string `json:"state"`
	Version string `json:"version"`
	Image   string `json:"image"`
	Mode    string `json:"mode"`
	VMSize  string `json:"vmSize"`
	// Count is Azure's. Nodes also has the deallocated and quarantined ones, at its end.
	Count int    `json:"count"`
	Nodes []Node `json:"nodes"`
}

func (s *Simulator) routeControl() {
	logCall.Handle(s.mux, func(context.Context, rpc.None) (Log, error) {
		s.mu.Lock()
		defer s.mu.Unlock()
		return slices.Clone(s.events), nil
	})
	trafficCall.Handle(s.mux, func(context.Context, rpc.None) (Traffic, error) {
		s.mu.Lock()
		defer s.mu.Unlock()
		return Traffic{Requests: maps.Clone(s.traffic.Requests), Throttled: s.traffic.Throttled}, nil
	})
	rateLimitCall.Handle(s.mux, func(_ context.Context, limited bool) error {
		s.locked(func() {
			s.traffic = newTraffic()
			s.traffic.limited = limited
		})
		return nil
	})
	clusterCall.Handle(s.mux, s.clusterStatus)
	nodeLogCall.Handle(s.mux, func(context.Context, rpc.None) (NodeLog, error) {
		s.mu.Lock()
		defer s.mu.Unlock()
		return slices.Clone(s.nodeEvents), nil
	})
	nodesCall.Handle(s.mux, s.changeNodes)
	subnetCall.Handle(s.mux, s.setSubnet)
	tokenLifetimeCall.Handle(s.mux, s.setTokenLifetime)
	expireTokensCall.Handle(s.mux, s.expireTokens)
	startWeatherCall.Handle(s.mux, s.startWeather)
	stopWeatherCall.Handle(s.mux, s.stopWeather)
	faultCall.Handle(s.mux, func(ctx context.Context, change faultChange) error {
		return s.setFault(ctx, change.Fault, change.Active)
	})
	s.routeRegionControl()
}

func (s *Simulator) routeRegionControl() {
	catalogCall.Handle(s.mux, func(_ context.Context, change catalogChange) error {
		return s.changeRegion(change.Region, func(r *region) error {
			r.catalog = change.Catalog.clone()
			return nil
		})
	})
	versionCall.Handle(s.mux, func(_ context.Context, change release) error {
		v, valid := parseVersion(change.Name)
		if !valid {
			return fmt.Errorf("%q is not a version such as 1.34.6", change.Name)
		}
		offered := false
		err := s.changeRegion(change.Region, func(r *region) error {
			offered = offered || r.catalog.offers(v)
			if change.Withdraw {
				r.catalog.withdraw(v)
			} else {
				r.catalog.publish(v, change.Preview)
			}
			return nil
		})
		if change.Withdraw && !offered {
			return fmt.Errorf("version %s is not offered, so it cannot be withdrawn", v)
		}
		return err
	})
	imageCall.Handle(s.mux, func(_ context.Context, change release) error {
		return s.changeRegion(change.Region, func(r *region) error {
			if change.Withdraw {
				return r.withdrawImage(change.Name)
			}
			return r.publishImage(change.Name)
		})
	})
	quotaCall.Handle(s.mux, func(_ context.Context, change quotaChange) error {
		return s.changeRegion(change.Region, func(r *region) error { return r.setQuota(change.Quota) })
	})
}

func (s *Simulator) clusterStatus(_ context.Context, name string) (ClusterStatus, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c, err := s.clusterNamed(name)
	if err != nil {
		return ClusterStatus{}, err
	}
	status := ClusterStatus{
		ID: c.id, Region: c.region, State: c.state, Version: c.version.String(), Tier: c.tier(), SupportPlan: c.supportPlan(), Forced: c.forced(),
		Pools: map[string]PoolStatus{}, UnpooledNodes: c.describeUnpooled(), Changes: slices.Clone(c.changes),
	}
	if c.workload != nil {
		status.Kubeconfig = c.workload.Kubeconfig()
	}
	for _, p := range c.pools {
		status.Pools[p.name] = PoolStatus{
			State: p.state, Version: p.version.String(), Image: p.image, Mode: p.settings.text("mode"), VMSize: p.settings.sizeOf(0).name,
			Count: p.count, Nodes: s.nodesOf(c, p),
		}
	}
	return status, nil
}
