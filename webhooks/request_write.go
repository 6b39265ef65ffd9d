package webhooks

import (
	"maps"

	"gomodules.xyz/jsonpatch/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/driver"
	"github.com/capz-sluice/sluice/internal/driver/capz"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// versionWrite is one update of an object that has a cluster's version: a Cluster or, where that has no topology, its control plane or a MachinePool.
type versionWrite struct {
	fieldWrite
	// author is the AuthorAnnotation to store.
	author string
}

func newVersionWrite(request admission.Request) (versionWrite, error) {
	w, err := newFieldWrite(request, capz.VersionFieldOf(request.Kind.Kind))
	return versionWrite{w, w.old.GetAnnotations()[api.AuthorAnnotation]}, err
}

// withVersion returns a copy of the updated object that has another version.
func (w versionWrite) withVersion(text string) *unstructured.Unstructured {
	object := w.updated.DeepCopy()
	_ = unstructured.SetNestedField(object.Object, text, w.field...) // the schema refuses a spec that is no object
	return object
}

// editedRequest returns what the write itself puts in the annotation, or "" if it leaves that alone or removes it.
func (w versionWrite) editedRequest() string {
	if edited := w.updated.GetAnnotations()[api.RequestedVersionAnnotation]; edited != w.old.GetAnnotations()[api.RequestedVersionAnnotation] {
		return edited
	}
	return ""
}

// asked is the version that people had asked for before the write.
func (w versionWrite) asked() string {
	if request := driver.Request(w.old); !request.IsZero() {
		return request.String()
	}
	return w.stored()
}

// keepVersion leaves the stored version in place, and records the written one.
func (w versionWrite) keepVersion() admission.Response {
	stored := w.stored()
	patches := append(w.record(w.written(), stored), jsonpatch.NewOperation("replace", w.field.Pointer(), stored))
	if w.onlyRepeatsRequest() {
		patches = append(patches, w.keepOwners()...) // the API server would store the write for its time alone
	}
	return admission.Patched("", patches...)
}

func (w versionWrite) onlyRepeatsRequest() bool {
	return version.Of(w.written()) == version.Of(w.asked()) && w.changesOnlyTimes(w.withVersion(w.stored()))
}

// keepRequest lets Sluice's own write through. The field stays its owner's, who would otherwise get a conflict, and could not revert.
func (w versionWrite) keepRequest() admission.Response {
	return admission.Patched("", append(w.record(w.asked(), w.written()), w.keepOwners()...)...)
}

// record sets the annotations. It removes the request where the object is left with the version that is asked for.
func (w versionWrite) record(asked, stored string) []jsonpatch.Operation {
	wanted := map[string]string{api.RequestedVersionAnnotation: "", api.AuthorAnnotation: w.author}
	if !version.Of(asked).IsZero() && version.Of(asked) != version.Of(stored) {
		wanted[api.RequestedVersionAnnotation] = version.Of(asked).String()
		wanted[corev1.LastAppliedConfigAnnotation] = w.lastAppliedWithout(func(applied string) bool {
			return !version.Of(applied).IsZero() && version.Of(applied) != version.Of(asked)
		})
	}
	return annotate(w.updated.GetAnnotations(), wanted)
}

// strandedWarnings say nothing to a write that relabels the cluster, since that may yet be refused.
func (w versionWrite) strandedWarnings() []string {
	cluster := fleet.Cluster{Direct: w.old.GetKind() != clusterv1.ClusterKind, Desired: version.Of(w.stored()), Request: version.Of(w.written())}
	if cause := cluster.StrandedRequest(); !cause.IsZero() && maps.Equal(w.old.GetLabels(), w.updated.GetLabels()) {
		return []string{string(cause.Message) + "."}
	}
	return nil
}
