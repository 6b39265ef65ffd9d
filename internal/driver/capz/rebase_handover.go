package capz

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// CAPZ's kinds have no observedGeneration, and a new class may leave an ASO object as it is. So only a comparison of each
// embedded object with the real one shows that CAPZ has handed everything over.

// fields are a part of an object of any kind.
type fields = map[string]any

// capzManager is the field manager with which CAPZ applies ASO objects.
const capzManager = "capz-manager"

// addedByCAPZ are the fields that CAPZ fills in itself.
var addedByCAPZ = []string{
	"spec.agentPoolProfiles", "spec.count", "spec.kubernetesVersion", "spec.networkProfile.podCidr", "spec.networkProfile.serviceCidr",
	"spec.operatorSpec", "spec.orchestratorVersion",
}

// firstUnapplied names a field that CAPZ has yet to set or to remove. It is empty if there is none.
func firstUnapplied(wanted, actual *unstructured.Unstructured) string {
	for _, path := range [][]string{{"spec"}, {"metadata", "annotations"}, {"metadata", "labels"}} {
		want, _, _ := unstructured.NestedFieldNoCopy(wanted.Object, path...)
		has, _, _ := unstructured.NestedFieldNoCopy(actual.Object, path...)
		if field := firstUnset(strings.Join(path, "."), want, has); field != "" {
			return field
		}
	}
	for _, entry := range actual.GetManagedFields() {
		var owned fieldSet
		if entry.Manager == capzManager && entry.FieldsV1 != nil && json.Unmarshal(entry.FieldsV1.Raw, &owned) == nil {
			if field := firstLeftOver("spec", owned["f:spec"], wanted.Object["spec"]); field != "" {
				return field
			}
		}
	}
	return ""
}

// firstUnset allows for the defaults that ASO adds, and for the empty values that it drops.
func firstUnset(path string, want, has any) string {
	switch want := want.(type) {
	case nil:
		return ""
	case fields:
		object, _ := has.(fields)
		for _, key := range slices.Sorted(maps.Keys(want)) {
			if field := firstUnset(path+"."+key, want[key], object[key]); field != "" {
				return field
			}
		}
		return ""
	case []any:
		list, _ := has.([]any)
		if slices.EqualFunc(want, list, func(a, b any) bool { return firstUnset(path, a, b) == "" }) {
			return ""
		}
		return path
	}
	if isDropped := want == "" && has == nil; isDropped || jsonOf(want) == jsonOf(has) {
		return ""
	}
	return path
}

// firstLeftOver names a field that CAPZ still owns, although the embedded object no longer has it.
func firstLeftOver(path string, owned fieldSet, want any) string {
	object, _ := want.(fields)
	for _, key := range slices.Sorted(maps.Keys(owned)) {
		name, isField := strings.CutPrefix(key, "f:")
		value, isWanted := object[name]
		switch field := path + "." + name; {
		case !isField, slices.Contains(addedByCAPZ, field):
		case !isWanted && len(owned[key]) == 0:
			return field
		default:
			if inner := firstLeftOver(field, owned[key], value); inner != "" {
				return inner
			}
		}
	}
	return ""
}
