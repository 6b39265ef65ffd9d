package capz

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimev1 "sigs.k8s.io/cluster-api/api/runtime/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// PlanHandler is the name of Sluice's GenerateUpgradePlan handler. A ClusterClass names it as <handler>.<ExtensionConfig>.
const PlanHandler = "generate-upgrade-plan"

// gitOpsManagers are the field managers of tools that would put their own version back.
var gitOpsManagers = []string{"kustomize-controller", "helm-controller", "argocd-controller", "argocd-application-controller", "fleetagent", "configsync.gke.io"}

// Identify returns what selectors see of a Cluster.
func Identify(ctx context.Context, reader client.Reader, cluster *clusterv1.Cluster) (fleet.Identity, error) {
	namespace := &corev1.Namespace{}
	if err := reader.Get(ctx, client.ObjectKey{Name: cluster.Namespace}, namespace); err != nil {
		return fleet.Identity{}, fmt.Errorf("reading namespace %q: %w", cluster.Namespace, err)
	}
	return identity(cluster, namespace), nil
}

func identity(cluster *clusterv1.Cluster, namespace *corev1.Namespace) fleet.Identity {
	id := fleet.Identity{Key: client.ObjectKeyFromObject(cluster), UID: cluster.UID, Labels: cluster.Labels, NamespaceLabels: namespace.Labels}
	controlPlane := cluster.Spec.ControlPlaneRef
	switch {
	case !cluster.Spec.Topology.IsDefined():
		id.Unsupported = "The cluster has no ClusterClass"
	case controlPlane.IsDefined() && controlPlane.Kind != controlPlaneKind:
		id.Unsupported = fmt.Sprintf("The cluster's control plane is a %s, not an %s", controlPlane.Kind, controlPlaneKind)
	case version.Of(cluster.Spec.Topology.Version).IsZero():
		id.Unsupported = fmt.Sprintf("The cluster's version %q is not one of AKS's", cluster.Spec.Topology.Version)
	}
	return id
}

// Paused reports whether CAPI leaves the Cluster alone, as it does during a move.
func Paused(cluster *clusterv1.Cluster) bool {
	return cluster.Spec.Paused != nil && *cluster.Spec.Paused || metav1.HasAnnotation(cluster.ObjectMeta, clusterv1.PausedAnnotation)
}

func upgradeOpen(cluster *clusterv1.Cluster) bool {
	return strings.Contains(cluster.Annotations[runtimev1.PendingHooksAnnotation], "Upgrade")
}

func describeClass(class *clusterv1.ClusterClass) fleet.Class {
	described := fleet.Class{
		Name:            class.Name,
		UsesPlanHandler: strings.HasPrefix(class.Spec.Upgrade.External.GenerateUpgradePlanExtension, PlanHandler+"."),
	}
	for _, listed := range class.Spec.KubernetesVersions {
		described.Versions = append(described.Versions, version.Of(listed))
	}
	return described
}

// gitOpsOwnsVersion reports whether a managed fields entry is a GitOps tool's claim on spec.topology.version.
func gitOpsOwnsVersion(entry metav1.ManagedFieldsEntry) bool {
	if entry.FieldsV1 == nil || !slices.Contains(gitOpsManagers, entry.Manager) {
		return false
	}
	var fields struct {
		Spec struct {
			Topology struct {
				Version *struct{} `json:"f:version"`
			} `json:"f:topology"`
		} `json:"f:spec"`
	}
	return json.Unmarshal(entry.FieldsV1.Raw, &fields) == nil && fields.Spec.Topology.Version != nil
}

// OwnerReference makes a Cluster the owner of its permit.
func OwnerReference(cluster *fleet.Identity) metav1.OwnerReference {
	return metav1.OwnerReference{APIVersion: clusterv1.GroupVersion.String(), Kind: clusterv1.ClusterKind, Name: cluster.Key.Name, UID: cluster.UID}
}

// SetVersion writes spec.topology.version, unless the Cluster has been replaced since it was read. Admission refuses to lower it.
func SetVersion(ctx context.Context, writer client.Writer, cluster *fleet.Cluster, to version.Version) error {
	type operation struct {
		Op    string `json:"op"`
		Path  string `json:"path"`
		Value string `json:"value"`
	}
	patch, err := json.Marshal([]operation{
		{"test", "/metadata/uid", string(cluster.UID)},
		{"replace", "/spec/topology/version", to.String()},
	})
	if err != nil {
		return err
	}
	object := &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Namespace: cluster.Key.Namespace, Name: cluster.Key.Name}}
	object.SetGroupVersionKind(clusterv1.GroupVersion.WithKind(clusterv1.ClusterKind))
	return writer.Patch(ctx, object, client.RawPatch(types.JSONPatchType, patch))
}

// DeletedForMove reports whether clusterctl is deleting an object that it has copied to another management cluster.
func DeletedForMove(object metav1.Object) bool {
	_, moved := object.GetAnnotations()["clusterctl.cluster.x-k8s.io/delete-for-move"]
	return moved
}
