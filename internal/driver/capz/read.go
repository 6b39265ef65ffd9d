package capz

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// source looks objects up: live, in the manager's cache, or in lists read beforehand.
type source interface {
	// get is false if the object does not exist.
	get(ctx context.Context, key client.ObjectKey, into client.Object) (bool, error)
	machinePools(ctx context.Context, cluster fleet.Key) ([]clusterv1.MachinePool, error)
}

// Read describes one cluster. It returns nil if the Cluster does not exist.
func Read(ctx context.Context, reader client.Reader, key fleet.Key) (*fleet.Cluster, error) {
	return read(ctx, readerSource{Reader: reader}, key)
}

func read(ctx context.Context, from source, key fleet.Key) (*fleet.Cluster, error) {
	g := gatherer{source: from, objects: objects{cluster: &clusterv1.Cluster{}, namespace: &corev1.Namespace{}}}
	if found, err := from.get(ctx, key, g.cluster); !found {
		return nil, err
	}
	g.fetch(ctx, client.ObjectKey{Name: key.Namespace}, "Namespace", g.namespace)
	if identity(g.cluster, g.namespace).Unsupported == "" {
		if class := (&clusterv1.ClusterClass{}); g.fetch(ctx, g.cluster.GetClassKey(), clusterv1.ClusterClassKind, class) {
			g.class = class
		}
		g.gatherControlPlane(ctx)
		g.gatherPools(ctx)
	}
	if g.err != nil {
		return nil, fmt.Errorf("reading cluster %s: %w", key, g.err)
	}
	return g.describe(), nil
}

// gatherer follows the references from a Cluster, and keeps the first error.
type gatherer struct {
	source source
	objects
	err error
}

func (g *gatherer) beside(name string) client.ObjectKey {
	return client.ObjectKey{Namespace: g.cluster.Namespace, Name: name}
}

func (g *gatherer) tryFetch(ctx context.Context, key client.ObjectKey, into client.Object) (found bool) {
	if g.err == nil && key.Name != "" {
		found, g.err = g.source.get(ctx, key, into)
	}
	return found
}

func (g *gatherer) fetch(ctx context.Context, key client.ObjectKey, kind string, into client.Object) bool {
	found := g.tryFetch(ctx, key, into)
	if !found && g.missing == "" {
		g.missing = kind
	}
	return found
}

func (g *gatherer) gatherControlPlane(ctx context.Context) {
	controlPlane := &AzureASOManagedControlPlane{}
	if !g.fetch(ctx, g.beside(g.cluster.Spec.ControlPlaneRef.Name), controlPlaneKind, controlPlane) {
		return
	}
	g.controlPlane = controlPlane
	if managed := (&ManagedCluster{}); g.fetch(ctx, g.beside(controlPlane.Status.first(managedClusterKind)), managedClusterKind, managed) {
		g.managedCluster = managed
	}
	for _, status := range controlPlane.Status.Resources {
		if status.Resource.Kind != maintenanceKind {
			continue
		}
		if configuration := (&MaintenanceConfiguration{}); g.fetch(ctx, g.beside(status.Resource.Name), maintenanceKind, configuration) {
			g.maintenance = append(g.maintenance, configuration)
		}
	}
}

func (g *gatherer) gatherPools(ctx context.Context) {
	if g.err != nil {
		return
	}
	var machinePools []clusterv1.MachinePool
	machinePools, g.err = g.source.machinePools(ctx, client.ObjectKeyFromObject(g.cluster))
	for i := range machinePools {
		pool := poolObjects{machinePool: &machinePools[i]}
		// CAPI does not upgrade a MachinePool that somebody made beside the topology. A look at Azure finds its pool.
		inTopology := pool.machinePool.Labels[clusterv1.ClusterTopologyMachinePoolNameLabel] != ""
		if !inTopology || !pool.machinePool.DeletionTimestamp.IsZero() {
			continue
		}
		if infra := (&AzureASOManagedMachinePool{}); g.tryFetch(ctx, g.beside(pool.machinePool.Spec.Template.Spec.InfrastructureRef.Name), infra) {
			pool.infra = infra
			if agentPool := (&ManagedClustersAgentPool{}); g.tryFetch(ctx, g.beside(infra.Status.first(agentPoolKind)), agentPool) {
				pool.agentPool = agentPool
			}
		}
		g.pools = append(g.pools, pool)
	}
	if len(g.pools) == 0 && g.missing == "" {
		g.missing = "MachinePool"
	}
}

func (s *ResourcesStatus) first(kind string) string {
	for _, status := range s.Resources {
		if status.Resource.Kind == kind {
			return status.Resource.Name
		}
	}
	return ""
}

type readerSource struct {
	client.Reader
	// cached is true for the manager's cache, which has an index and whose objects need no copying.
	cached bool
}

func (s readerSource) get(ctx context.Context, key client.ObjectKey, into client.Object) (bool, error) {
	err := s.Get(ctx, key, into, client.UnsafeDisableDeepCopyOption(s.cached))
	if apierrors.IsNotFound(err) {
		return false, nil
	}
	return err == nil, err
}

func (s readerSource) machinePools(ctx context.Context, cluster fleet.Key) ([]clusterv1.MachinePool, error) {
	var ofCluster client.ListOption = client.MatchingLabels{clusterv1.ClusterNameLabel: cluster.Name}
	if s.cached {
		ofCluster = client.MatchingFields{clusterNameIndex: cluster.Name}
	}
	list := &clusterv1.MachinePoolList{}
	err := s.List(ctx, list, client.InNamespace(cluster.Namespace), ofCluster, client.UnsafeDisableDeepCopyOption(s.cached))
	return list.Items, err
}
