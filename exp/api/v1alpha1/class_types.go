package v1alpha1

// ClassName is the name of a ClusterClass.
// +kubebuilder:validation:MinLength=1
// +kubebuilder:validation:MaxLength=253
// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`
type ClassName string

// ClassReference names a ClusterClass.
type ClassReference struct {
	Name ClassName `json:"name"`
	// Namespace is where the class is. Left out, it is in the namespace of the class that each cluster has now.
	// +optional
	Namespace Name `json:"namespace,omitempty"`
}

// ClassChange moves clusters from one ClusterClass to another.
// +kubebuilder:validation:XValidation:rule="!has(self.from) || self.from != self.name || has(self.__namespace__)",message="from and name are the same class. To roll out an edit, make it in a copy of the class that has another name"
type ClassChange struct {
	ClassReference `json:",inline"`
	// From limits the run to the members that have this class. Left out, it moves every member.
	// +optional
	From ClassName `json:"from,omitempty"`
}

// ClassStep moves one cluster to a ClusterClass.
type ClassStep struct {
	ClassReference `json:",inline"`
	// From is the class that the cluster had. Sluice sets it.
	// +optional
	From ClassName `json:"from,omitempty"`
	// Revision identifies what the class and its templates said when the permit was issued. Sluice sets it.
	// +optional
	Revision Revision `json:"revision,omitempty"`
}

// Revision is a hash that changes when something is edited.
// +kubebuilder:validation:MaxLength=16
type Revision string

// ClassEdits says what admission does about an edit that would reach several stages at once.
// +kubebuilder:validation:Enum=Warn;Refuse
type ClassEdits string

// The answers to such an edit.
const (
	ClassEditsWarn   ClassEdits = "Warn"
	ClassEditsRefuse ClassEdits = "Refuse"
)
