package capz

import (
	"context"
	"fmt"
	"iter"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimev1 "sigs.k8s.io/cluster-api/api/runtime/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capz-sluice/sluice/internal/driver"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// topologyDriver takes the clusters that have a ClusterClass and use CAPZ's ASO API.
// It writes only the Cluster's topology. CAPI hands the change down, and calls Sluice's hooks on the way.
type topologyDriver struct{}

// Recognize also takes a new Cluster whose control plane CAPI has not made yet, so that it is held from the start.
func (topologyDriver) Recognize(cluster *clusterv1.Cluster) (ok bool, whyNot string) {
	switch controlPlane := cluster.Spec.ControlPlaneRef; {
	case !cluster.Spec.Topology.IsDefined():
		return false, "The cluster has no ClusterClass"
	case controlPlane.IsDefined() && controlPlane.Kind != controlPlaneKind:
		return false, fmt.Sprintf("The cluster's control plane is a %s, not an %s", controlPlane.Kind, controlPlaneKind)
	case version.Of(cluster.Spec.Topology.Version).IsZero():
		return false, fmt.Sprintf("The cluster's version %q is not one of AKS's", cluster.Spec.Topology.Version)
	}
	return true, ""
}

// AddToScheme also registers the ExtensionConfig, by which CAPI finds the hooks.
func (topologyDriver) AddToScheme(scheme *runtime.Scheme) error {
	addSlimKinds(scheme)
	return runtimev1.AddToScheme(scheme)
}

func (topologyDriver) Kinds() []driver.Kind {
	return []driver.Kind{
		{Object: &clusterv1.ClusterClass{}, List: &clusterv1.ClusterClassList{}},
		{Object: &AzureASOManagedControlPlane{}, List: &AzureASOManagedControlPlaneList{}},
		{Object: &AzureASOManagedMachinePool{}, List: &AzureASOManagedMachinePoolList{}},
		{Object: &ManagedCluster{}, List: &ManagedClusterList{}},
		{Object: &ManagedClustersAgentPool{}, List: &ManagedClustersAgentPoolList{}},
		{Object: &MaintenanceConfiguration{}, List: &MaintenanceConfigurationList{}},
	}
}

func (topologyDriver) Affected(ctx context.Context, from driver.Source, changed client.Object, known iter.Seq[*fleet.Cluster]) (keys []fleet.Key) {
	switch changed.(type) {
	case *clusterv1.ClusterClass:
		for cluster := range known {
			// A cluster whose class was missing has no class name, and may be waiting for this one.
			if cluster.Class.Name == changed.GetName() || cluster.Class.Name == "" {
				keys = append(keys, cluster.Key)
			}
		}
	case *AzureASOManagedControlPlane, *AzureASOManagedMachinePool:
		keys = append(keys, labelledCluster(changed))
	case *ManagedCluster, *ManagedClustersAgentPool, *MaintenanceConfiguration:
		// If the owner is not cached yet, its own event follows.
		if owner := capzOwner(ctx, from, changed); owner != nil {
			keys = append(keys, labelledCluster(owner))
		}
	}
	return keys
}

func labelledCluster(object client.Object) fleet.Key {
	return fleet.Key{Namespace: object.GetNamespace(), Name: object.GetLabels()[clusterv1.ClusterNameLabel]}
}

// capzOwner returns the CAPZ object that made an ASO object, or nil.
func capzOwner(ctx context.Context, from driver.Source, object client.Object) client.Object {
	reference := metav1.GetControllerOfNoCopy(object)
	if reference == nil {
		return nil
	}
	var owner client.Object
	switch reference.Kind {
	case controlPlaneKind:
		owner = &AzureASOManagedControlPlane{}
	case infraPoolKind:
		owner = &AzureASOManagedMachinePool{}
	default:
		return nil
	}
	if found, _ := from.Get(ctx, client.ObjectKey{Namespace: object.GetNamespace(), Name: reference.Name}, owner); !found {
		return nil
	}
	return owner
}
