package capz

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// ReadAll describes every cluster, sorted by key, with one list for each kind.
func ReadAll(ctx context.Context, reader client.Reader, options ...client.ListOption) ([]*fleet.Cluster, error) {
	all := &listSource{objects: map[listedKey]runtime.Object{}, pools: map[fleet.Key][]clusterv1.MachinePool{}}
	for _, list := range []client.ObjectList{
		&clusterv1.ClusterList{}, &corev1.NamespaceList{}, &clusterv1.ClusterClassList{}, &clusterv1.MachinePoolList{},
		&AzureASOManagedControlPlaneList{}, &AzureASOManagedMachinePoolList{},
		&ManagedClusterList{}, &ManagedClustersAgentPoolList{}, &MaintenanceConfigurationList{},
	} {
		if err := reader.List(ctx, list, options...); err != nil {
			return nil, fmt.Errorf("reading the clusters: %w", err)
		}
		if err := meta.EachListItem(list, all.add); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(all.clusters, fleet.CompareKeys)
	clusters := make([]*fleet.Cluster, len(all.clusters))
	for i, key := range all.clusters {
		var err error
		if clusters[i], err = read(ctx, all, key); err != nil {
			return nil, err
		}
	}
	return clusters, nil
}

type listedKey struct {
	kind reflect.Type
	key  client.ObjectKey
}

type listSource struct {
	objects  map[listedKey]runtime.Object
	pools    map[fleet.Key][]clusterv1.MachinePool
	clusters []fleet.Key
}

func (s *listSource) add(item runtime.Object) error {
	key := client.ObjectKeyFromObject(item.(client.Object))
	s.objects[listedKey{reflect.TypeOf(item), key}] = item
	switch object := item.(type) {
	case *clusterv1.Cluster:
		s.clusters = append(s.clusters, key)
	case *clusterv1.MachinePool:
		cluster := fleet.Key{Namespace: object.Namespace, Name: object.Spec.ClusterName}
		s.pools[cluster] = append(s.pools[cluster], *object)
	}
	return nil
}

func (s *listSource) get(_ context.Context, key client.ObjectKey, into client.Object) (bool, error) {
	object, found := s.objects[listedKey{reflect.TypeOf(into), key}]
	if found {
		reflect.ValueOf(into).Elem().Set(reflect.ValueOf(object).Elem())
	}
	return found, nil
}

func (s *listSource) machinePools(_ context.Context, cluster fleet.Key) ([]clusterv1.MachinePool, error) {
	return s.pools[cluster], nil
}
