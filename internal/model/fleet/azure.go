package fleet

import (
	"slices"

	"github.com/capz-sluice/sluice/internal/model/version"
)

// ProvisioningState is Azure's word for where an operation stands.
type ProvisioningState string

// The provisioning states in which no operation is running.
const (
	Succeeded ProvisioningState = "Succeeded"
	Failed    ProvisioningState = "Failed"
	Canceled  ProvisioningState = "Canceled"
)

// The provisioning states of the operations of an ordinary week, which leave the Kubernetes version alone.
const (
	// Updating is also Azure's answer to a request that changes nothing, which ASO sends every hour.
	Updating       ProvisioningState = "Updating"
	Scaling        ProvisioningState = "Scaling"
	UpgradingImage ProvisioningState = "UpgradingNodeImageVersion"
)

// The provisioning states of an upgrade, and of one that is being aborted.
const (
	Upgrading ProvisioningState = "Upgrading"
	Canceling ProvisioningState = "Canceling"
)

// Upgrades reports whether an operation is changing the version or the node image.
func (s ProvisioningState) Upgrades() bool { return s == Upgrading || s == UpgradingImage }

// Broken reports whether the last operation ended badly.
func (s ProvisioningState) Broken() bool { return s == Failed || s == Canceled }

// Running reports whether an operation is under way.
func (s ProvisioningState) Running() bool { return s != Succeeded && !s.Broken() }

// Settled reports whether the last upgrade has succeeded, and nothing but a routine operation is under way.
func (s ProvisioningState) Settled() bool {
	return s == Succeeded || s == Updating || s == Scaling || s == UpgradingImage
}

// AzureState is a cluster as Azure describes it.
type AzureState struct {
	State    ProvisioningState
	Version  version.Version
	Settings Settings
	Pools    []AzurePool
}

// AzurePool is a node pool as Azure describes it.
type AzurePool struct {
	Name    string
	System  bool
	State   ProvisioningState
	Version version.Version
	Image   version.Image
	OSSKU   string
	Machines
}

// Machines are what a pool consists of, and so what its surge nodes take.
type Machines struct {
	Count  int
	VMSize string
	// OtherSizes are the further sizes of a pool of type VirtualMachines.
	OtherSizes               []string
	Spot                     bool
	MaxSurge, MaxUnavailable string
	MaxPods                  int
	// Subnet and PodSubnet are resource IDs. They are empty where AKS manages the network.
	Subnet, PodSubnet string
}

// AddSize counts nodes of one size, as a pool of type VirtualMachines lists them.
func (m *Machines) AddSize(size string, count int) {
	m.Count += count
	if m.VMSize == "" {
		m.VMSize = size
	} else if size != m.VMSize {
		m.OtherSizes = append(m.OtherSizes, size)
	}
}

// Pool returns the pool of that name. It is nil if there is none, or if Azure was not read.
func (a *AzureState) Pool(name string) *AzurePool {
	if a == nil {
		return nil
	}
	if i := slices.IndexFunc(a.Pools, func(pool AzurePool) bool { return pool.Name == name }); i >= 0 {
		return &a.Pools[i]
	}
	return nil
}
