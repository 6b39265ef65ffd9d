package capz

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// These are copies too, because importing a single constant links all the types beside it into the manager.
var (
	capzVersion = schema.GroupVersion{Group: "infrastructure.cluster.x-k8s.io", Version: "v1beta1"}
	asoVersion  = schema.GroupVersion{Group: "containerservice.azure.com", Version: "v1api20250801"}
)

const (
	infraClusterKind   = "AzureASOManagedCluster"
	controlPlaneKind   = "AzureASOManagedControlPlane"
	infraPoolKind      = "AzureASOManagedMachinePool"
	managedClusterKind = "ManagedCluster"
	agentPoolKind      = "ManagedClustersAgentPool"
	maintenanceKind    = "MaintenanceConfiguration"
)

func addSlimKinds(scheme *runtime.Scheme) {
	scheme.AddKnownTypes(capzVersion,
		&AzureASOManagedControlPlane{}, &AzureASOManagedControlPlaneList{},
		&AzureASOManagedMachinePool{}, &AzureASOManagedMachinePoolList{},
	)
	scheme.AddKnownTypes(asoVersion,
		&ManagedCluster{}, &ManagedClusterList{},
		&ManagedClustersAgentPool{}, &ManagedClustersAgentPoolList{},
		&MaintenanceConfiguration{}, &MaintenanceConfigurationList{},
	)
	metav1.AddToGroupVersion(scheme, capzVersion)
	metav1.AddToGroupVersion(scheme, asoVersion)
}

// AzureASOManagedControlPlane is CAPZ's control plane.
// +kubebuilder:object:root=true
type AzureASOManagedControlPlane struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              ControlPlaneSpec `json:"spec"`
	Status            ResourcesStatus  `json:"status"`
}

// ControlPlaneSpec has the version that CAPI has handed down.
// +kubebuilder:object:generate=true
type ControlPlaneSpec struct {
	Version   string             `json:"version"`
	Resources []EmbeddedResource `json:"resources"`
}

// PoolSpec has the ASO objects that CAPZ makes for a pool.
// +kubebuilder:object:generate=true
type PoolSpec struct {
	Resources []EmbeddedResource `json:"resources"`
}

// EmbeddedResource is an ASO object as the ClusterClass wrote it.
type EmbeddedResource struct {
	Kind string       `json:"kind"`
	Spec EmbeddedSpec `json:"spec"`
}

// EmbeddedSpec has the fields that an upgrade changes, and that must therefore be left out.
type EmbeddedSpec struct {
	KubernetesVersion   string `json:"kubernetesVersion"`
	OrchestratorVersion string `json:"orchestratorVersion"`
	NodeImageVersion    string `json:"nodeImageVersion"`
}

// ResourcesStatus lists the ASO objects of a CAPZ object. Their names need not match its own.
// +kubebuilder:object:generate=true
type ResourcesStatus struct {
	Resources []ResourceStatus `json:"resources"`
}

// ResourceStatus names one ASO object.
type ResourceStatus struct {
	Resource Resource `json:"resource"`
	Ready    bool     `json:"ready"`
}

// Resource is the kind and name of an ASO object.
type Resource struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
}

// AzureASOManagedMachinePool is CAPZ's node pool.
// +kubebuilder:object:root=true
type AzureASOManagedMachinePool struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              PoolSpec        `json:"spec"`
	Status            ResourcesStatus `json:"status"`
}
