package fleet

import (
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// Preflight is the deeper observation that a cluster gets just before its permit.
type Preflight struct {
	// Time is when the observation began.
	Time time.Time
	// Windows are the maintenance windows that Azure has, wherever they were set. WindowsError says why they are not known.
	Windows      MaintenanceWindows
	WindowsError string

	// NoAzure is true where Sluice runs without access to Azure. Windows, Azure and Quota are then empty.
	NoAzure bool
	Azure   Reading[*AzureState]
	Quota   Reading[*Quota]

	// FreeAddresses are those of the pools' subnets, by resource ID in lower case.
	FreeAddresses Reading[map[string]int]

	Budgets        Reading[[]BlockingBudget]
	DeprecatedAPIs Reading[[]DeprecatedAPI]
	Kured          Reading[[]Kured]
}

// Reading is a fact, or the reason why it is not known.
type Reading[Value any] struct {
	Value Value
	Error string
}

// RegionalQuota is Azure's name for the limit on all of a region's vCPUs.
const RegionalQuota = "cores"

// Quota is the room in one subscription and region. Its clusters share it.
type Quota struct {
	// Left has the unused vCPUs under RegionalQuota and under each VM family, by name in lower case.
	Left map[string]int
	// Sizes are by name in lower case.
	Sizes map[string]VMSize
}

// VMSize is what one machine takes from the quota.
type VMSize struct {
	Family string
	Cores  int
	// MemoryGB is zero where Azure does not say.
	MemoryGB float64
}

// BlockingBudget is a PodDisruptionBudget that would stop a drain.
type BlockingBudget struct {
	// Name is namespace/name.
	Name string
	// Overlap is set if the budget shares a pod with another. If it is not, the budget allows no eviction.
	Overlap  Overlap
	Accepted Accepted
}

// Finding names what is wrong with the budget.
func (b BlockingBudget) Finding() api.FindingName {
	if b.Overlap.Pod != "" {
		return OverlappingDisruptionBudgets
	}
	return BlockingDisruptionBudget
}

// Overlap names a pod, and a second budget that covers it.
type Overlap struct{ Pod, Budget string }

// Kured is one lock of the reboot daemon. A cluster may run several daemons, each with its own.
type Kured struct {
	// DaemonSet, as namespace/name, carries the lock in Annotation.
	DaemonSet, Annotation string
	// Rebooting are the nodes that hold the lock, and Gone those that hold it but no longer exist.
	Rebooting, Gone []string
	// Accepted hold the lock too, but a person has accepted that on the node.
	Accepted []string
}

// Images are the newest node images that a cluster's pools can go to.
type Images struct {
	// Time is when the observation began.
	Time time.Time
	// Current and Latest are by pool name. They are nil where Azure could not be read, and Error then says why.
	Current, Latest map[string]version.Image
	Error           string
}
