package webhooks

import (
	"maps"
	"slices"

	"gomodules.xyz/jsonpatch/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/driver"
	"github.com/capz-sluice/sluice/internal/driver/capz"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// clusterWrite is one update of a Cluster.
type clusterWrite struct {
	old, updated *clusterv1.Cluster
	// manager is the write's field manager. It is empty if the client named none.
	manager string
	// author is the AuthorAnnotation to store.
	author string
}

// statesVersion reports whether the writer says which version it wants, and does not merely leave the field alone.
// A revert changes nothing in the object, so only its writer tells it from another's update: it is whoever set the field, or applies it.
func (w clusterWrite) statesVersion() bool {
	if w.old.Spec.Topology.Version != w.updated.Spec.Topology.Version {
		return true
	}
	if applied := w.updated.Annotations[corev1.LastAppliedConfigAnnotation]; applied != "" && applied != w.old.Annotations[corev1.LastAppliedConfigAnnotation] {
		return true
	}
	ownsVersion := slices.ContainsFunc(w.updated.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Manager == w.manager && capz.OwnsVersion(entry)
	})
	return ownsVersion && !w.onlyTakesOverFields()
}

// editedRequest returns what the write itself puts in the annotation, or "" if it leaves that alone or removes it.
func (w clusterWrite) editedRequest() string {
	if edited := w.updated.Annotations[api.RequestedVersionAnnotation]; edited != w.old.Annotations[api.RequestedVersionAnnotation] {
		return edited
	}
	return ""
}

// onlyTakesOverFields recognizes the patch with which Flux and Argo CD absorb kubectl's field managers before they apply.
func (w clusterWrite) onlyTakesOverFields() bool {
	isGone := func(before metav1.ManagedFieldsEntry) bool {
		return !slices.ContainsFunc(w.updated.ManagedFields, func(after metav1.ManagedFieldsEntry) bool { return after.Manager == before.Manager })
	}
	return slices.ContainsFunc(w.old.ManagedFields, isGone) && equality.Semantic.DeepEqual(w.old.Spec, w.updated.Spec)
}

// asked is the version that people had asked for before the write.
func (w clusterWrite) asked() string {
	if request := driver.Request(w.old); !request.IsZero() {
		return request.String()
	}
	return w.old.Spec.Topology.Version
}

// keepVersion leaves the stored version in place, and records the written one.
func (w clusterWrite) keepVersion() admission.Response {
	stored := w.old.Spec.Topology.Version
	patches := append(w.record(w.updated.Spec.Topology.Version, stored), jsonpatch.NewOperation("replace", "/spec/topology/version", stored))
	if w.onlyRepeatsRequest() {
		patches = append(patches, w.keepOwners()...) // the API server would store the write for its time alone
	}
	return admission.Patched("", patches...)
}

func (w clusterWrite) onlyRepeatsRequest() bool {
	isNew := func(after metav1.ManagedFieldsEntry) bool {
		return !slices.ContainsFunc(w.old.ManagedFields, func(before metav1.ManagedFieldsEntry) bool {
			before.Time = after.Time
			return equality.Semantic.DeepEqual(before, after)
		})
	}
	rest := w.updated.DeepCopy()
	rest.Spec.Topology.Version, rest.ManagedFields = w.old.Spec.Topology.Version, w.old.ManagedFields
	hasSameOwners := len(w.updated.ManagedFields) == len(w.old.ManagedFields) && !slices.ContainsFunc(w.updated.ManagedFields, isNew)
	return version.Of(w.updated.Spec.Topology.Version) == version.Of(w.asked()) && hasSameOwners && equality.Semantic.DeepEqual(rest, w.old)
}

// keepRequest lets Sluice's own write through. The field stays its owner's, who would otherwise get a conflict, and could not revert.
func (w clusterWrite) keepRequest() admission.Response {
	return admission.Patched("", append(w.record(w.asked(), w.updated.Spec.Topology.Version), w.keepOwners()...)...)
}

func (w clusterWrite) keepOwners() []jsonpatch.Operation {
	if len(w.old.ManagedFields) == 0 {
		return nil
	}
	return []jsonpatch.Operation{jsonpatch.NewOperation("add", "/metadata/managedFields", w.old.ManagedFields)}
}

// record sets the annotations. It removes the request where the Cluster is left with the version that is asked for.
func (w clusterWrite) record(asked, stored string) []jsonpatch.Operation {
	wanted := map[string]string{api.RequestedVersionAnnotation: "", api.AuthorAnnotation: w.author}
	if version.Of(asked) != version.Of(stored) {
		wanted[api.RequestedVersionAnnotation] = version.Of(asked).String()
		wanted[corev1.LastAppliedConfigAnnotation] = withoutOtherVersion(w.updated.Annotations[corev1.LastAppliedConfigAnnotation], version.Of(asked))
	}
	return annotate(w.updated.Annotations, wanted)
}

// withoutOtherVersion takes the version out of kubectl's record of the last manifest, if somebody has asked for another since.
// Applying that manifest again would otherwise send nothing, and so leave a request that Git does not have.
func withoutOtherVersion(lastApplied string, asked version.Version) string {
	applied := &unstructured.Unstructured{}
	if applied.UnmarshalJSON([]byte(lastApplied)) != nil || versionOf(applied).IsZero() || versionOf(applied) == asked {
		return lastApplied
	}
	unstructured.RemoveNestedField(applied.Object, "spec", "topology", "version")
	rest, _ := applied.MarshalJSON() // it has just been read from JSON
	return string(rest)
}

// strandedWarnings say nothing to a write that relabels the cluster, since that may yet be refused.
func (w clusterWrite) strandedWarnings() []string {
	cluster := fleet.Cluster{Desired: version.Of(w.old.Spec.Topology.Version), Request: version.Of(w.updated.Spec.Topology.Version)}
	if cause := cluster.StrandedRequest(); !cause.IsZero() && maps.Equal(w.old.Labels, w.updated.Labels) {
		return []string{string(cause.Message) + "."}
	}
	return nil
}
