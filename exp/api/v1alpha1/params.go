package v1alpha1

// Param is a value that a run hands to its strategy's checks.
type Param struct {
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[A-Za-z][-A-Za-z0-9_]*$`
	Name string `json:"name"`
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=1024
	Value string `json:"value"`
}

// Params are the values of one run.
// +listType=map
// +listMapKey=name
// +kubebuilder:validation:MaxItems=20
type Params []Param
