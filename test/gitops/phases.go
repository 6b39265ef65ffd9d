package gitops

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"
)

// Phase returns an object's status.phase, or "" if it has none.
func Phase(object *unstructured.Unstructured) string {
	phase, _, _ := unstructured.NestedString(object.Object, "status", "phase")
	return phase
}

// Check says how the two tools would mislead their users about an object: by calling work done or failed that is not, or the reverse.
func Check(object *unstructured.Unstructured) error {
	if object.GetDeletionTimestamp() != nil {
		return nil
	}
	health, message, err := Assess(object)
	if err != nil {
		return err
	}
	if fitting := fittingHealth(object); !slices.Contains(fitting, health) {
		return fmt.Errorf("%s %s in phase %q is read as %v (%s), not one of %v", object.GetKind(), object.GetName(), Phase(object), health, message, fitting)
	}
	return nil
}

func fittingHealth(object *unstructured.Unstructured) []Health {
	if observed, _, _ := unstructured.NestedInt64(object.Object, "status", "observedGeneration"); observed != object.GetGeneration() {
		return []Health{Progressing}
	}
	switch Phase(object) {
	case "Completed", "Succeeded", "InEffect", "Ended":
		return []Health{Done}
	case "Halted", "Failed", "Expired", "Cancelled", "Refused":
		return []Health{Failed}
	case "":
		// A suspended strategy or profile is as its spec asks, so Flux has nothing to wait for.
		return []Health{Done, Progressing, Failed, {Flux: kstatus.CurrentStatus, Argo: Suspended.Argo}}
	default:
		// Work that has not halted can still be stalled, as when its strategy is missing.
		return []Health{Progressing, Suspended, Failed}
	}
}
