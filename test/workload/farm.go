// Package workload gives each simulated AKS cluster a real API server, and stands in for the rest of Kubernetes.
package workload

import (
	"context"
	"fmt"
	"sync"

	"github.com/capz-sluice/sluice/test/aks"
	"github.com/capz-sluice/sluice/test/internal/loopback"
	"github.com/capz-sluice/sluice/test/internal/process"
)

// A server that is kept for the next cluster costs memory, and saves the CPU time of a start.
const maxIdleServers = 8

// A workload cluster does without the admission that needs a controller manager, since few have one.
var serverArgs = []string{
	"--authorization-mode=RBAC",
	"--kubelet-preferred-address-types=InternalIP",
	"--watch-cache=false",
	"--etcd-compaction-interval=0",
	"--etcd-count-metric-poll-period=0",
	"--etcd-db-metric-poll-interval=0",
	"--disable-admission-plugins=ServiceAccount,TaintNodesByCondition,StorageObjectInUseProtection,ResourceQuota,LimitRanger",
	"--runtime-config=" + deprecatedAPI + "=true",
}

// Config is what a Farm needs from the sandbox.
type Config struct {
	// NewServer returns a stopped API server with storage of its own.
	NewServer func(name string, port loopback.Port, args ...string) *process.Process
	// NewControllerManager returns a stopped kube-controller-manager for one of them.
	NewControllerManager func(name string, kubeconfig []byte, port loopback.Port, controllers string) (*process.Process, error)
	// ServerArgs, if it is set, returns further arguments for one server.
	ServerArgs func(name string) ([]string, error)
	// Kubeconfig returns an administrator's kubeconfig for a port.
	Kubeconfig func(name string, port loopback.Port) ([]byte, error)
	// Management and ManagementName are the port and the name of the management cluster's API server.
	Management     loopback.Port
	ManagementName string
}

// Farm starts the API servers of workload clusters, and reuses those that were left as they were found.
type Farm struct {
	config Config

	mu      sync.Mutex
	started int
	idle    []*server
	hubs    map[string]bool
	// tenants has, by the name of a server, the cluster that it was last given to.
	tenants map[string]string
}

// NewFarm returns a Farm with no servers.
func NewFarm(config Config) *Farm {
	return &Farm{config: config, hubs: map[string]bool{}, tenants: map[string]string{}}
}

// HostManagement makes a cluster that is yet to be created the management cluster itself.
func (f *Farm) HostManagement(cluster string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.hubs[cluster] = true
}

// ClusterOn returns the name of the cluster that an API server stands for.
func (f *Farm) ClusterOn(server string) string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.tenants[server]
}

// Start returns the API server for a new cluster.
func (f *Farm) Start(ctx context.Context, name string) (aks.Workload, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	server, err := f.take(ctx, name)
	if err != nil {
		return nil, err
	}
	f.mu.Lock()
	f.tenants[server.name] = name
	f.mu.Unlock()
	// Each cluster has an address of its own, so that no client of a deleted cluster reaches the next.
	front, err := loopback.Forward(ctx, server.port)
	if err != nil {
		server.stop()
		return nil, err
	}
	c := &cluster{farm: f, server: server, front: front, kubelets: newKubelets(server.client), stopPods: func() {}}
	if server.process != nil {
		if err := c.runPods(ctx); err != nil {
			c.Release()
			return nil, err
		}
	}
	if c.kubeconfig, err = f.config.Kubeconfig(name, front.Port); err != nil {
		c.Release()
		return nil, err
	}
	return c, nil
}

func (f *Farm) take(ctx context.Context, cluster string) (*server, error) {
	f.mu.Lock()
	if f.hubs[cluster] {
		f.mu.Unlock()
		return f.connect(f.config.ManagementName, f.config.Management)
	}
	if last := len(f.idle) - 1; last >= 0 {
		reused := f.idle[last]
		f.idle = f.idle[:last]
		f.mu.Unlock()
		return reused, nil
	}
	f.started++
	name := fmt.Sprintf("workload-%d", f.started)
	f.mu.Unlock()
	return f.startServer(ctx, name)
}

func (f *Farm) giveBack(ctx context.Context, s *server) {
	reusable := s.untouched(ctx)
	f.mu.Lock()
	defer f.mu.Unlock()
	if reusable && len(f.idle) < maxIdleServers {
		f.idle = append(f.idle, s)
	} else {
		s.stop()
	}
}
