// Package nodepool has the values that a migration's decisions and its adapters exchange:
// the pools in a Cluster's topology, what to do in a workload cluster, and what was seen there.
package nodepool

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// Topology is the part of a Cluster that a migration edits. It is always read live.
type Topology struct {
	Cluster fleet.Key
	// UID and Generation let an edit apply only to the Cluster that it was decided on.
	UID        types.UID
	Generation int64

	Version     version.Version
	UpgradeOpen bool
	Paused      bool
	// Owner is the GitOps tool that owns the list of pools, if one does.
	Owner string
	// NamesPools is true if the ClusterClass can give a pool its topology name in Azure.
	NamesPools bool

	Pools []Entry
	// Leaving names the pools that are out of the topology, and that CAPI has yet to finish deleting.
	Leaving []string
	// Variables are those of the whole Cluster.
	Variables Variables
	// Types has every variable of the ClusterClass, by name.
	Types map[string]VariableType
}

// VariableType is the outline of a variable's schema, in OpenAPI's words.
type VariableType struct {
	Type string
	// Element is the type of an array's items, or of a map's values.
	Element string
}

// Entry is one pool of a topology.
type Entry struct {
	Name      string
	Overrides Variables
	// Count is the pool's replicas in the topology or, where it has none, on its MachinePool.
	Count int32
	// Autoscaled is true if AKS sets the count.
	Autoscaled bool
}

// Pool returns the pool of that name, or nil.
func (t *Topology) Pool(name string) *Entry {
	if i := slices.IndexFunc(t.Pools, func(e Entry) bool { return e.Name == name }); i >= 0 {
		return &t.Pools[i]
	}
	return nil
}

// Names returns the names of the pools.
func (t *Topology) Names() []string {
	names := make([]string, len(t.Pools))
	for i := range t.Pools {
		names[i] = t.Pools[i].Name
	}
	return names
}

// Addition is a new pool: a copy of an old one, with changes.
type Addition struct {
	From string
	To   api.NewPool
	// Replicas is nil for a pool that autoscales, or CAPI would fight the autoscaler.
	Replicas *int32
}

// Variables are values of a ClusterClass's variables, by name.
type Variables map[string]json.RawMessage

// VariablesOf returns the changes that a migration asks for.
func VariablesOf(pool api.NewPool) Variables {
	variables := Variables{}
	for _, variable := range pool.Variables {
		variables[variable.Name] = variable.Value.Raw
	}
	return variables
}

// With returns the variables with the overrides applied.
func (v Variables) With(overrides Variables) Variables {
	merged := Variables{}
	maps.Copy(merged, v)
	maps.Copy(merged, overrides)
	return merged
}

// Shape is what the variables of Sluice's own ClusterClass say about a pool. A field is zero where they say nothing.
type Shape struct {
	VMSize  string
	OSSKU   string
	MaxPods int
	// Zones are Azure's numbers, without the region.
	Zones  []string
	Labels map[string]string
	// Taints are in the form key=value:Effect.
	Taints      []string
	Autoscaling *Autoscaling
	// Priority is Regular or Spot.
	Priority                  string
	MaxSurge, MaxUnavailable  string
	SubnetID, PodSubnetID     string
	ScaleDownMode, OSDiskType string
}

// IsSpot reports whether the variables ask for Spot nodes.
func (s Shape) IsSpot() bool { return s.Priority == "Spot" }

// IsWindows reports whether the variables ask for Windows nodes.
func (s Shape) IsWindows() bool { return strings.HasPrefix(s.OSSKU, "Windows") }

// Autoscaling bounds a pool's count.
type Autoscaling struct {
	MinCount int32 `json:"minCount"`
	MaxCount int32 `json:"maxCount"`
}

// Shape reads the variables that Sluice knows.
func (v Variables) Shape() Shape {
	return Shape{
		VMSize:      value[string](v, "vmSize"),
		OSSKU:       value[string](v, "osSKU"),
		MaxPods:     value[int](v, "maxPods"),
		Zones:       value[[]string](v, "zones"),
		Labels:      value[map[string]string](v, "nodeLabels"),
		Taints:      value[[]string](v, "nodeTaints"),
		Autoscaling: value[*Autoscaling](v, "autoscaling"),

		Priority:       value[string](v, "priority"),
		MaxSurge:       value[string](v, "maxSurge"),
		MaxUnavailable: value[string](v, "maxUnavailable"),
		SubnetID:       value[string](v, "subnetID"),
		PodSubnetID:    value[string](v, "podSubnetID"),
		ScaleDownMode:  value[string](v, "scaleDownMode"),
		OSDiskType:     value[string](v, "osDiskType"),
	}
}

// Defines reports whether the ClusterClass has a variable.
func (t *Topology) Defines(variable string) bool {
	_, found := t.Types[variable]
	return found
}

// LacksWindowsAdmin reports whether the class offers the variable that Windows pools need, and the cluster does not set it.
func (t *Topology) LacksWindowsAdmin() bool {
	return t.Defines("windowsAdmin") && t.Variables["windowsAdmin"] == nil
}

// UsesOverlay reports whether the class offers a flat network, and the cluster does not have one.
func (t *Topology) UsesOverlay() bool {
	return t.Defines("networkMode") && value[string](t.Variables, "networkMode") != "Flat"
}

// Detaches reports whether an adopted cluster's class leaves the pool in Azure when it is taken out of the topology.
func (v Variables) Detaches() bool { return value[string](v, "reconcilePolicy") == "detach-on-delete" }

// value is zero for a variable of another type: another class may use the name differently, and CAPI validates values.
func value[T any](variables Variables, name string) (none T) {
	var decoded T
	if json.Unmarshal(variables[name], &decoded) != nil {
		return none
	}
	return decoded
}
