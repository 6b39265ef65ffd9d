package sandbox

import (
	"context"
	"log"
	"slices"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/tools/cache"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sluicev1 "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/test/programs"
)

// The kinds that a deleted Cluster leaves to the garbage collector.
var orphanKinds = []schema.GroupVersionKind{
	{Version: "v1", Kind: "Secret"},
	{Group: "containerservice.azure.com", Version: programs.ASOVersion + "storage", Kind: "ManagedClustersAgentPool"},
	{Group: "bootstrap.cluster.x-k8s.io", Version: "v1beta2", Kind: "KubeadmConfig"},
	sluicev1.GroupVersion.WithKind("ClusterUpdate"),
	sluicev1.GroupVersion.WithKind("NodePoolMigration"),
}

// collectOrphans stands in for the garbage collector, for what a Cluster leaves behind, until ctx ends.
// The real one would watch every kind, which the management API server would pay for on each write.
func (s *Sandbox) collectOrphans(ctx context.Context) error {
	server, err := metadata.NewForConfig(s.Config)
	if err != nil {
		return err
	}
	clusters := server.Resource(clusterv1.GroupVersion.WithResource("clusters"))
	_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ObjectType: &metav1.PartialObjectMetadata{},
		ListerWatcher: &cache.ListWatch{
			ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
				return clusters.List(ctx, options)
			},
			WatchFuncWithContext: clusters.Watch,
		},
		Handler: cache.ResourceEventHandlerFuncs{DeleteFunc: func(deleted any) {
			name, err := cache.DeletionHandlingObjectToName(deleted)
			if err == nil {
				err = s.deleteOrphans(ctx, name)
			}
			if err != nil && ctx.Err() == nil {
				log.Printf("Objects of the deleted cluster %s remain: %v", name, err)
			}
		}},
	})
	// The informer would complain of each restart of the API server.
	go informer.RunWithContext(logr.NewContext(ctx, logr.Discard()))
	return nil
}

func (s *Sandbox) deleteOrphans(ctx context.Context, cluster cache.ObjectName) error {
	for _, kind := range orphanKinds {
		list := &metav1.PartialObjectMetadataList{}
		list.SetGroupVersionKind(kind)
		if err := s.Client.List(ctx, list, client.InNamespace(cluster.Namespace)); err != nil && !meta.IsNoMatchError(err) {
			return err
		}
		for _, object := range list.Items {
			related := object.Labels[clusterv1.ClusterNameLabel] == cluster.Name ||
				slices.ContainsFunc(object.OwnerReferences, func(owner metav1.OwnerReference) bool { return owner.Name == cluster.Name })
			if !related || !s.orphaned(ctx, &object) {
				continue
			}
			object.SetGroupVersionKind(kind)
			if err := s.Client.Delete(ctx, &object); client.IgnoreNotFound(err) != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Sandbox) orphaned(ctx context.Context, object client.Object) bool {
	for _, ref := range object.GetOwnerReferences() {
		owner := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: ref.APIVersion, Kind: ref.Kind}}
		err := s.Client.Get(ctx, client.ObjectKey{Namespace: object.GetNamespace(), Name: ref.Name}, owner)
		isReplaced := err == nil && owner.UID != ref.UID
		if !isReplaced && !apierrors.IsNotFound(err) {
			return false
		}
	}
	return len(object.GetOwnerReferences()) > 0
}

// DropShimOwners does what the garbage collector would before a move. CAPI has a Secret own a new Cluster's parts for a moment,
// and clusterctl leaves behind whatever has an owner that is gone.
func (s *Sandbox) DropShimOwners(ctx context.Context, namespace string) error {
	for _, kind := range []string{"AzureASOManagedCluster", "AzureASOManagedControlPlane"} {
		list := &metav1.PartialObjectMetadataList{}
		list.SetGroupVersionKind(schema.GroupVersionKind{Group: "infrastructure.cluster.x-k8s.io", Version: "v1beta1", Kind: kind})
		if err := s.Client.List(ctx, list, client.InNamespace(namespace)); err != nil {
			return err
		}
		for _, object := range list.Items {
			patch := client.MergeFrom(object.DeepCopy())
			object.OwnerReferences = slices.DeleteFunc(object.OwnerReferences, func(owner metav1.OwnerReference) bool { return owner.Kind == "Secret" })
			if err := s.Client.Patch(ctx, &object, patch); err != nil {
				return err
			}
		}
	}
	return nil
}
