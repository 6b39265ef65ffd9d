package capz

import (
	"context"
	"fmt"
	"slices"

	"github.com/Azure/azure-service-operator/v2/pkg/common/annotations"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	clusterctlv1 "sigs.k8s.io/cluster-api/cmd/clusterctl/api/v1alpha3"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// clusterctl move waits until CAPZ has paused a cluster's ASO objects, lest deleting the originals delete the cluster in Azure.
// CAPZ pauses them by setting their reconcile policy to skip, and refuses if they have another, as those of an adopted cluster do.

// +kubebuilder:rbac:groups=infrastructure.cluster.x-k8s.io,resources=azureasomanagedcontrolplanes;azureasomanagedmachinepools,verbs=patch

// ASOCRDs selects the CRDs that ASO installs.
const ASOCRDs = "app.kubernetes.io/name=azure-service-operator"

// releasableKinds are those whose ASO objects Sluice may read.
var releasableKinds = []string{controlPlaneKind, infraPoolKind}

// MoveBlocker is an object of CAPZ's that clusterctl move would wait for in vain.
type MoveBlocker struct {
	Cluster fleet.Key
	// Releasable is true if it needs no pause, since deleting its ASO objects leaves Azure alone.
	Releasable bool

	object    *unstructured.Unstructured
	resources []metav1.PartialObjectMetadata
}

// String returns the object's kind and name.
func (b MoveBlocker) String() string {
	return fmt.Sprintf("%s %s", b.object.GetKind(), client.ObjectKeyFromObject(b.object))
}

// MoveBlockers returns those of all clusters.
func MoveBlockers(ctx context.Context, live client.Reader) ([]MoveBlocker, error) {
	return listMoveBlockers(ctx, live, append([]string{infraClusterKind}, releasableKinds...))
}

func listMoveBlockers(ctx context.Context, live client.Reader, kinds []string, options ...client.ListOption) (blockers []MoveBlocker, _ error) {
	for _, kind := range kinds {
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(capzVersion.WithKind(kind + "List"))
		if err := live.List(ctx, list, options...); err != nil {
			return nil, err
		}
		for i := range list.Items {
			var parsed struct {
				Spec struct {
					Resources []metav1.PartialObjectMetadata `json:"resources"`
				} `json:"spec"`
			}
			object := &list.Items[i]
			if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &parsed); err != nil {
				return nil, fmt.Errorf("reading %s %s: %w", kind, client.ObjectKeyFromObject(object), err)
			}
			if resources := parsed.Spec.Resources; slices.ContainsFunc(resources, cannotBePaused) {
				releasable := slices.Contains(releasableKinds, kind) && !slices.ContainsFunc(resources, isDeletedInAzure)
				blockers = append(blockers, MoveBlocker{Cluster: labelledCluster(object), Releasable: releasable, object: object, resources: resources})
			}
		}
	}
	return blockers, nil
}

func reconcilePolicy(object metav1.Object) annotations.ReconcilePolicyValue {
	return annotations.ReconcilePolicyValue(object.GetAnnotations()[annotations.ReconcilePolicy])
}

func cannotBePaused(resource metav1.PartialObjectMetadata) bool {
	policy := reconcilePolicy(&resource)
	return policy != "" && policy != annotations.ReconcilePolicySkip
}

func isDeletedInAzure(resource metav1.PartialObjectMetadata) bool {
	policy := reconcilePolicy(&resource)
	return policy != annotations.ReconcilePolicyDetachOnDelete && policy != annotations.ReconcilePolicySkip
}

// ReleaseForMove lets clusterctl move go on with those objects of a paused cluster that need no pause, and returns how many were waited for.
// CAPZ blocks them again when the pause ends.
func ReleaseForMove(ctx context.Context, live client.Client, cluster fleet.Key) (released int, _ error) {
	blockers, err := listMoveBlockers(ctx, live, releasableKinds, client.InNamespace(cluster.Namespace), client.MatchingLabels{clusterv1.ClusterNameLabel: cluster.Name})
	if err != nil {
		return 0, err
	}
	for _, blocker := range blockers {
		kept := blocker.object.GetAnnotations()
		if _, blocks := kept[clusterctlv1.BlockMoveAnnotation]; !blocks || !blocker.Releasable {
			continue
		}
		if err := blocker.checkApplied(ctx, live); err != nil {
			return released, fmt.Errorf("%s keeps blocking the move: %w", blocker, err)
		}
		patch := client.MergeFromWithOptions(blocker.object.DeepCopy(), client.MergeFromWithOptimisticLock{})
		delete(kept, clusterctlv1.BlockMoveAnnotation)
		blocker.object.SetAnnotations(kept)
		if err := live.Patch(ctx, blocker.object, patch); err != nil {
			return released, fmt.Errorf("releasing %s: %w", blocker, err)
		}
		released++
	}
	return released, nil
}

// checkApplied looks at the ASO objects themselves, since the pause may have come before CAPZ applied their policy.
func (b MoveBlocker) checkApplied(ctx context.Context, live client.Reader) error {
	for _, resource := range b.resources {
		applied := metav1.PartialObjectMetadata{TypeMeta: resource.TypeMeta}
		if err := live.Get(ctx, client.ObjectKey{Namespace: b.Cluster.Namespace, Name: resource.Name}, &applied); err != nil {
			return err
		}
		if isDeletedInAzure(applied) {
			return fmt.Errorf("%s %q does not have its reconcile policy yet. Unpause the Cluster until it has", resource.Kind, resource.Name)
		}
	}
	return nil
}

// UnmovedASOKinds returns the names of ASO's CRDs that clusterctl move does not look at. ASO installs them without the label that it goes by.
func UnmovedASOKinds(ctx context.Context, live client.Reader) (names []string, _ error) {
	selector, err := labels.Parse(ASOCRDs + ",!" + clusterctlv1.ClusterctlLabel)
	if err != nil {
		return nil, err
	}
	crds := &metav1.PartialObjectMetadataList{}
	crds.SetGroupVersionKind(apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinitionList"))
	err = live.List(ctx, crds, client.MatchingLabelsSelector{Selector: selector})
	for i := range crds.Items {
		names = append(names, crds.Items[i].Name)
	}
	return names, err
}
