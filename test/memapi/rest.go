package memapi

import (
	"encoding/json"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/labels"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// restAnnotation keeps the fields of a spec that the kind's Go type lacks, as a merge patch.
const restAnnotation = "memapi.invalid/rest"

// SetRest gives an object the fields of its spec that its Go type lacks. Only an unstructured read shows them, and a change is a new generation.
func SetRest[Spec any](object client.Object, spec Spec) {
	patch, err := json.Marshal(map[string]Spec{"spec": spec})
	utilruntime.Must(err)
	object.SetAnnotations(labels.Merge(object.GetAnnotations(), labels.Set{restAnnotation: string(patch)}))
}

func restOf(object client.Object) string { return object.GetAnnotations()[restAnnotation] }

// withRest adds those fields to an object's JSON.
func withRest(object client.Object, document []byte) ([]byte, error) {
	if restOf(object) == "" {
		return document, nil
	}
	return jsonpatch.MergePatch(document, []byte(restOf(object)))
}
