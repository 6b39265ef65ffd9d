package webhooks

import (
	"slices"

	"gomodules.xyz/jsonpatch/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/capz-sluice/sluice/internal/driver/capz"
)

// fieldWrite is one update of an object, seen for a field by which Git asks for something: a version, or a class.
type fieldWrite struct {
	old, updated *unstructured.Unstructured
	field        capz.Field
	// manager is the write's field manager. It is empty if the client named none.
	manager string
}

func newFieldWrite(request admission.Request, field capz.Field) (fieldWrite, error) {
	w := fieldWrite{old: &unstructured.Unstructured{}, updated: &unstructured.Unstructured{}, field: field, manager: fieldManager(request)}
	return w, decodeUpdate(request, w.old, w.updated)
}

func (w fieldWrite) stored() string  { return w.field.In(w.old) }
func (w fieldWrite) written() string { return w.field.In(w.updated) }

func (w fieldWrite) forbid(format string, args ...any) error {
	return forbid(field.NewPath(w.field[0], w.field[1:]...), format, args...)
}

// statesField reports whether the writer says which value it wants, and does not merely leave the field alone.
// A revert changes nothing in the object, so only its writer tells it from another's update: it is whoever set the field, or applies it.
func (w fieldWrite) statesField() bool {
	if w.stored() != w.written() {
		return true
	}
	if w.hasNewManifest() {
		return true
	}
	ownsField := slices.ContainsFunc(w.updated.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Manager == w.manager && w.field.IsOwnedBy(entry)
	})
	return ownsField && !w.onlyTakesOverFields()
}

// onlyTakesOverFields recognizes the patch with which Flux and Argo CD absorb kubectl's field managers before they apply.
func (w fieldWrite) onlyTakesOverFields() bool {
	isGone := func(before metav1.ManagedFieldsEntry) bool {
		return !slices.ContainsFunc(w.updated.GetManagedFields(), func(after metav1.ManagedFieldsEntry) bool { return after.Manager == before.Manager })
	}
	return slices.ContainsFunc(w.old.GetManagedFields(), isGone) && equality.Semantic.DeepEqual(w.old.Object["spec"], w.updated.Object["spec"])
}

func (w fieldWrite) keepOwners() []jsonpatch.Operation {
	if len(w.old.GetManagedFields()) == 0 {
		return nil
	}
	return []jsonpatch.Operation{jsonpatch.NewOperation("add", "/metadata/managedFields", w.old.GetManagedFields())}
}

// changesOnlyTimes reports whether an object is the stored one, but for the times in its managed fields.
func (w fieldWrite) changesOnlyTimes(object *unstructured.Unstructured) bool {
	isNew := func(after metav1.ManagedFieldsEntry) bool {
		return !slices.ContainsFunc(w.old.GetManagedFields(), func(before metav1.ManagedFieldsEntry) bool {
			before.Time = after.Time
			return equality.Semantic.DeepEqual(before, after)
		})
	}
	rest, before := object.DeepCopy(), w.old.DeepCopy()
	rest.SetManagedFields(nil)
	before.SetManagedFields(nil)
	hasSameOwners := len(object.GetManagedFields()) == len(w.old.GetManagedFields()) && !slices.ContainsFunc(object.GetManagedFields(), isNew)
	return hasSameOwners && equality.Semantic.DeepEqual(rest, before)
}

// lastAppliedWithout takes the field out of kubectl's record of the last manifest, if somebody has asked for another value since.
// Applying that manifest again would otherwise send nothing, and so leave a request that Git does not have.
func (w fieldWrite) lastAppliedWithout(isOther func(applied string) bool) string {
	return without(w.updated.GetAnnotations()[corev1.LastAppliedConfigAnnotation], w.field, isOther)
}

// hasNewManifest reports whether kubectl apply makes the write. The class's webhook, which comes first, may have edited the record too.
func (w fieldWrite) hasNewManifest() bool {
	before, after := w.old.GetAnnotations()[corev1.LastAppliedConfigAnnotation], w.updated.GetAnnotations()[corev1.LastAppliedConfigAnnotation]
	return after != "" && after != before && after != without(before, capz.ClassField, func(string) bool { return true })
}

func without(manifest string, field capz.Field, isToGo func(value string) bool) string {
	object := &unstructured.Unstructured{}
	if object.UnmarshalJSON([]byte(manifest)) != nil || !isToGo(field.In(object)) {
		return manifest
	}
	unstructured.RemoveNestedField(object.Object, field...)
	rest, _ := object.MarshalJSON() // it has just been read from JSON
	return string(rest)
}
