package capz

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capz-sluice/sluice/internal/driver"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// Describe follows the references from the Cluster through CAPZ's objects to ASO's.
func (topologyDriver) Describe(ctx context.Context, from driver.Source, cluster *clusterv1.Cluster, namespace *corev1.Namespace, into *fleet.Cluster) error {
	g := gatherer{source: from, objects: objects{cluster: cluster, namespace: namespace}}
	if class := (&clusterv1.ClusterClass{}); g.require(ctx, cluster.GetClassKey(), clusterv1.ClusterClassKind, class) {
		g.class = class
	}
	g.gatherControlPlane(ctx)
	g.gatherPools(ctx)
	if g.err == nil {
		g.describe(into)
	}
	return g.err
}

// gatherer follows the references from a Cluster, and keeps the first error.
type gatherer struct {
	source driver.Source
	objects
	err error
}

func (g *gatherer) inNamespace(name string) client.ObjectKey {
	return client.ObjectKey{Namespace: g.cluster.Namespace, Name: name}
}

func (g *gatherer) get(ctx context.Context, key client.ObjectKey, into client.Object) (found bool) {
	if g.err == nil && key.Name != "" {
		found, g.err = g.source.Get(ctx, key, into)
	}
	return found
}

// require is get for an object without which the description is incomplete.
func (g *gatherer) require(ctx context.Context, key client.ObjectKey, kind string, into client.Object) bool {
	found := g.get(ctx, key, into)
	if !found && g.missing == "" {
		g.missing = kind
	}
	return found
}

func (g *gatherer) gatherControlPlane(ctx context.Context) {
	controlPlane := &AzureASOManagedControlPlane{}
	if !g.require(ctx, g.inNamespace(g.cluster.Spec.ControlPlaneRef.Name), controlPlaneKind, controlPlane) {
		return
	}
	g.controlPlane = controlPlane
	if managed := (&ManagedCluster{}); g.require(ctx, g.inNamespace(controlPlane.Status.first(managedClusterKind)), managedClusterKind, managed) {
		g.managedCluster = managed
	}
	for _, status := range controlPlane.Status.Resources {
		if status.Resource.Kind != maintenanceKind {
			continue
		}
		if configuration := (&MaintenanceConfiguration{}); g.require(ctx, g.inNamespace(status.Resource.Name), maintenanceKind, configuration) {
			g.maintenance = append(g.maintenance, configuration)
		}
	}
}

func (g *gatherer) gatherPools(ctx context.Context) {
	if g.err != nil {
		return
	}
	var machinePools []clusterv1.MachinePool
	machinePools, g.err = g.source.MachinePools(ctx, client.ObjectKeyFromObject(g.cluster))
	for i := range machinePools {
		pool := poolObjects{machinePool: &machinePools[i]}
		// CAPI does not upgrade a MachinePool that somebody made outside the topology. Its pool is found when Azure is read.
		inTopology := pool.machinePool.Labels[clusterv1.ClusterTopologyMachinePoolNameLabel] != ""
		if !inTopology || !pool.machinePool.DeletionTimestamp.IsZero() {
			continue
		}
		if infra := (&AzureASOManagedMachinePool{}); g.get(ctx, g.inNamespace(pool.machinePool.Spec.Template.Spec.InfrastructureRef.Name), infra) {
			pool.infra = infra
			if agentPool := (&ManagedClustersAgentPool{}); g.get(ctx, g.inNamespace(infra.Status.first(agentPoolKind)), agentPool) {
				pool.agentPool = agentPool
			}
		}
		g.pools = append(g.pools, pool)
	}
	if len(g.pools) == 0 && g.missing == "" {
		g.missing = "MachinePool"
	}
}

// first returns the name of the first resource of a kind, or "".
func (s *ResourcesStatus) first(kind string) string {
	for _, status := range s.Resources {
		if status.Resource.Kind == kind {
			return status.Resource.Name
		}
	}
	return ""
}
