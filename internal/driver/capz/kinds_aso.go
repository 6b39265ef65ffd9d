package capz

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// The values of ASO's enums that Sluice acts on.
const (
	supportPlanLongTerm = "AKSLongTermSupport"
	powerStateStopped   = "Stopped"
	skuAutomatic        = "Automatic"
	networkPluginAzure  = "azure"
	poolModeSystem      = "System"
	prioritySpot        = "Spot"
)

// ManagedCluster is ASO's AKS cluster.
// +kubebuilder:object:root=true
type ManagedCluster struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              ManagedClusterSpec   `json:"spec"`
	Status            ManagedClusterStatus `json:"status"`
}

// ManagedClusterSpec is what ASO asks of Azure.
// +kubebuilder:object:generate=true
type ManagedClusterSpec struct {
	KubernetesVersion string                 `json:"kubernetesVersion"`
	Location          string                 `json:"location"`
	UpgradeSettings   ClusterUpgradeSettings `json:"upgradeSettings,omitzero"`
}

// ClusterUpgradeSettings hold AKS's upgrade override.
// +kubebuilder:object:generate=true
type ClusterUpgradeSettings struct {
	OverrideSettings *OverrideSettings `json:"overrideSettings,omitempty"`
}

// OverrideSettings have AKS set aside its check for removed APIs, and disruption budgets.
type OverrideSettings struct {
	ForceUpgrade bool   `json:"forceUpgrade"`
	Until        string `json:"until,omitempty"`
}

// ManagedClusterStatus is what ASO last saw in Azure.
// +kubebuilder:object:generate=true
type ManagedClusterStatus struct {
	OperationStatus          `json:",inline"`
	ID                       string                 `json:"id"`
	CurrentKubernetesVersion string                 `json:"currentKubernetesVersion"`
	SupportPlan              string                 `json:"supportPlan"`
	PowerState               PowerState             `json:"powerState"`
	AutoUpgradeProfile       AutoUpgradeProfile     `json:"autoUpgradeProfile"`
	NetworkProfile           NetworkProfile         `json:"networkProfile"`
	SKU                      SKU                    `json:"sku"`
	AADProfile               AADProfile             `json:"aadProfile"`
	DisableLocalAccounts     bool                   `json:"disableLocalAccounts"`
	APIServerAccessProfile   APIServerAccessProfile `json:"apiServerAccessProfile"`
	UpgradeSettings          ClusterUpgradeSettings `json:"upgradeSettings,omitzero"`
}

// SKU tells AKS Automatic from the ordinary kind.
type SKU struct {
	Name string `json:"name"`
}

// AADProfile says whether users sign in with Entra.
type AADProfile struct {
	Managed bool `json:"managed"`
}

// APIServerAccessProfile says who can reach the API server.
// +kubebuilder:object:generate=true
type APIServerAccessProfile struct {
	EnablePrivateCluster bool     `json:"enablePrivateCluster"`
	AuthorizedIPRanges   []string `json:"authorizedIPRanges"`
}

// PowerState says whether a cluster is running.
type PowerState struct {
	Code string `json:"code"`
}

// AutoUpgradeProfile has AKS's own channels.
type AutoUpgradeProfile struct {
	UpgradeChannel       string `json:"upgradeChannel"`
	NodeOSUpgradeChannel string `json:"nodeOSUpgradeChannel"`
}

// NetworkProfile says how nodes reach the internet, and where pods get their addresses.
type NetworkProfile struct {
	OutboundType      string `json:"outboundType"`
	NetworkPlugin     string `json:"networkPlugin"`
	NetworkPluginMode string `json:"networkPluginMode"`
}

// OperationStatus says how ASO's last operation on a resource went.
// +kubebuilder:object:generate=true
type OperationStatus struct {
	Conditions        []Condition `json:"conditions"`
	ProvisioningState string      `json:"provisioningState"`
}

// Condition is ASO's condition, which has a severity.
// +kubebuilder:object:generate=true
type Condition struct {
	metav1.Condition `json:",inline"`
	Severity         string `json:"severity"`
}

// ManagedClustersAgentPool is ASO's node pool.
// +kubebuilder:object:root=true
type ManagedClustersAgentPool struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              AgentPoolSpec   `json:"spec"`
	Status            AgentPoolStatus `json:"status"`
}

// AgentPoolSpec is what ASO asks of Azure.
type AgentPoolSpec struct {
	AzureName           string          `json:"azureName"`
	OrchestratorVersion string          `json:"orchestratorVersion"`
	Mode                string          `json:"mode"`
	VMSize              string          `json:"vmSize"`
	UpgradeSettings     UpgradeSettings `json:"upgradeSettings"`
}

// UpgradeSettings say how a pool's nodes are replaced.
type UpgradeSettings struct {
	MaxSurge string `json:"maxSurge"`
}

// AgentPoolStatus is what ASO last saw in Azure.
// +kubebuilder:object:generate=true
type AgentPoolStatus struct {
	OperationStatus            `json:",inline"`
	CurrentOrchestratorVersion string `json:"currentOrchestratorVersion"`
	NodeImageVersion           string `json:"nodeImageVersion"`
	Count                      int    `json:"count"`
	ScaleSetPriority           string `json:"scaleSetPriority"`
	MaxPods                    int    `json:"maxPods"`
	VnetSubnetID               string `json:"vnetSubnetID"`
	PodSubnetID                string `json:"podSubnetID"`
	// VirtualMachineNodesStatus stands for the size and the count in a pool of type VirtualMachines.
	VirtualMachineNodesStatus []VirtualMachineNodes `json:"virtualMachineNodesStatus"`
}

// VirtualMachineNodes are a pool's nodes of one size.
type VirtualMachineNodes struct {
	Size  string `json:"size"`
	Count int    `json:"count"`
}

// MaintenanceConfiguration is ASO's maintenance window.
// +kubebuilder:object:root=true
type MaintenanceConfiguration struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              MaintenanceSpec   `json:"spec"`
	Status            MaintenanceStatus `json:"status"`
}

// MaintenanceSpec has the window in Azure's own format.
// +kubebuilder:object:generate=true
type MaintenanceSpec struct {
	AzureName         string               `json:"azureName"`
	MaintenanceWindow runtime.RawExtension `json:"maintenanceWindow"`
}

// MaintenanceStatus is the window as Azure has it.
type MaintenanceStatus struct {
	MaintenanceWindow MaintenanceWindowStatus `json:"maintenanceWindow"`
}

// MaintenanceWindowStatus has the start date, which Azure chooses where the spec has none.
type MaintenanceWindowStatus struct {
	StartDate string `json:"startDate"`
}
