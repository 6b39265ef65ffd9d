package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// JobUser is the user as whom Sluice creates a check's Job. It has no rights until a member cluster's owner binds some.
const JobUser = "sluice:checks"

// A pod template's schema would be repeated for every place that a check can stand in, which makes the CRDs too large to apply.
// So a JobCheck's template has none, and admission decodes it strictly.

// JobCheck is a Job in the member cluster, which passes if it completes. A gate cannot have one.
type JobCheck struct {
	// Namespace is where the Job runs. The cluster's owner must have allowed Jobs there.
	Namespace Name `json:"namespace"`
	// Template is a pod template. Its containers' image, command, args and env may have placeholders.
	// +kubebuilder:pruning:PreserveUnknownFields
	Template runtime.RawExtension `json:"template"`
}

// ResourceCheck reads objects of the member cluster, of which each must pass. A gate cannot have one.
type ResourceCheck struct {
	// APIVersion is such as v1 or apps/v1.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=317
	APIVersion string `json:"apiVersion"`
	// Kind is such as Deployment. It cannot be Secret.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	Kind string `json:"kind"`
	// Namespace is left out for a kind that has none, or to select in every namespace.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Namespace string `json:"namespace,omitempty"`
	// Name names one object.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	Name string `json:"name,omitempty"`
	// Selector chooses objects by their labels, in place of a name.
	// +optional
	Selector *metav1.LabelSelector `json:"selector,omitempty"`
	// Pass is a CEL expression over object, target, cluster and params.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=1024
	Pass string `json:"pass"`
}
