package aks

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// FaultKind is something that can go wrong.
type FaultKind string

// Faults of operations. They are looked at when the operation's time is up, and again whenever it is retried.
const (
	// DrainFailure fails a pool's upgrade with UpgradeFailed. Its nodes stay as they were.
	// If the pool's undrainableNodeBehavior is Cordon, the upgrade succeeds and leaves one node quarantined.
	DrainFailure FaultKind = "drain-failure"
	// NoQuota fails whatever needs a new node, a surge node included, with ErrCode_InsufficientVCPUQuota.
	NoQuota FaultKind = "quota"
	// ControlPlaneFailure fails a control plane's upgrade.
	ControlPlaneFailure FaultKind = "control-plane-failure"
	// Stall keeps an operation running, before any node has changed.
	Stall FaultKind = "stall"
	// MidStall keeps a pool's upgrade running after its first node has changed.
	MidStall FaultKind = "mid-stall"
	// LateStall keeps a pool's operation running after all its nodes have changed.
	LateStall FaultKind = "late-stall"
	// EndlessDrain keeps a drain from timing out, so that a test has all the time it needs to free the cordoned node.
	EndlessDrain FaultKind = "endless-drain"
)

// Faults of clusters.
const (
	// Stopped shows the cluster as stopped, refuses changes to it and cuts off its API server.
	Stopped FaultKind = "stopped"
	// Unreachable cuts off the cluster's API server.
	Unreachable FaultKind = "unreachable"
	// NotReady makes the nodes not Ready.
	NotReady FaultKind = "not-ready"
	// NotReadyAfterUpgrade makes the nodes that are upgraded meanwhile not Ready.
	NotReadyAfterUpgrade FaultKind = "not-ready-after-upgrade"
	// BadVersion makes Percent of a pool's nodes, rounded up, not Ready while they run Version. No repair helps.
	BadVersion FaultKind = "bad-version"
	// ScalingStall keeps new nodes not Ready, leaving nodes tainted, and evicted nodes unreplaced.
	ScalingStall FaultKind = "scaling-stall"
	// DriftStall keeps auto-provisioned nodes from following their control plane.
	DriftStall FaultKind = "drift-stall"
	// LTSSuffix makes the kubelets of pools report their version with "-akslts".
	LTSSuffix FaultKind = "lts-suffix"
	// UnsatisfiableBudget refuses a pool's upgrade at once, with UnsatisfiablePDB.
	UnsatisfiableBudget FaultKind = "pdb"
	// DeprecatedAPI keeps using a deprecated API on the cluster's API server, and refuses an upgrade to another minor.
	DeprecatedAPI FaultKind = "deprecated-api"
)

// Faults of Azure itself.
const (
	// Throttle answers 429.
	Throttle FaultKind = "throttle"
	// ServerError answers 500.
	ServerError FaultKind = "server-error"
	// Slow answers after five seconds.
	Slow FaultKind = "slow"
	// NoAnswer does not answer until the fault is cleared.
	NoAnswer FaultKind = "no-answer"
)

// FaultKinds returns every kind of fault.
func FaultKinds() []FaultKind {
	return []FaultKind{
		DrainFailure, NoQuota, ControlPlaneFailure, Stall, MidStall, LateStall, Stopped, Unreachable, NotReady, NotReadyAfterUpgrade,
		EndlessDrain, BadVersion, ScalingStall, DriftStall, LTSSuffix, UnsatisfiableBudget, DeprecatedAPI, Throttle, ServerError, Slow, NoAnswer,
	}
}

// Target is where a fault applies. A field that is empty matches everything.
type Target struct {
	Region  string `json:"region,omitempty"`
	Cluster string `json:"cluster,omitempty"`
	Pool    string `json:"pool,omitempty"`
}

// ParseTarget reads "CLUSTER", "CLUSTER/POOL", "region:REGION", or "*" for all of Azure.
func ParseTarget(text string) (Target, error) {
	if text == "*" {
		return Target{}, nil
	}
	if name, ok := strings.CutPrefix(text, "region:"); ok && name != "" {
		return Target{Region: regionName(name)}, nil
	}
	parts := strings.Split(text, "/")
	if len(parts) > 2 || slices.Contains(parts, "") || strings.Contains(text, ":") {
		return Target{}, fmt.Errorf("%q is not CLUSTER, CLUSTER/POOL, region:REGION or *", text)
	}
	cluster, pool, _ := strings.Cut(lower(text), "/")
	return Target{Cluster: cluster, Pool: pool}, nil
}

func (t Target) covers(other Target) bool {
	matches := func(wanted, actual string) bool { return wanted == "" || wanted == actual }
	return matches(t.Region, other.Region) && matches(t.Cluster, other.Cluster) && matches(t.Pool, other.Pool)
}

// Fault is a kind of fault in one place. It lasts until it is cleared, or its cluster is deleted.
type Fault struct {
	Kind   FaultKind `json:"kind"`
	Target Target    `json:"target"`
	// Version, a Kubernetes version or a node image, and Percent are for BadVersion only.
	Version string `json:"version,omitempty"`
	Percent int    `json:"percent,omitempty"`
}

func (s *Simulator) hasFault(kind FaultKind, target Target) bool {
	for fault := range s.faults {
		if fault.Kind == kind && fault.Target.covers(target) {
			return true
		}
	}
	return false
}

func (s *Simulator) setFault(ctx context.Context, fault Fault, active bool) error {
	var affected []*cluster
	var err error
	s.locked(func() {
		if err = s.checkFault(fault, active); err != nil {
			return
		}
		maps.DeleteFunc(s.faults, func(other Fault, _ bool) bool { return other.Kind == fault.Kind && other.Target == fault.Target })
		if active {
			s.faults[fault] = true
		}
		for _, c := range s.clusters {
			if fault.Target.covers(c.target(fault.Target.Pool)) {
				affected = append(affected, c)
			}
		}
	})
	for _, c := range affected {
		if err := s.syncWorkload(ctx, c); err != nil {
			return err
		}
	}
	return err
}

// checkFault refuses a fault that could have no effect. Its pool may be one that is yet to be added.
func (s *Simulator) checkFault(fault Fault, active bool) error {
	if !slices.Contains(FaultKinds(), fault.Kind) {
		return fmt.Errorf("fault %q is not one of %v", fault.Kind, FaultKinds())
	}
	if fault.Target.Pool != "" && slices.Contains([]FaultKind{ControlPlaneFailure, Stopped, Unreachable, DeprecatedAPI, DriftStall}, fault.Kind) {
		return fmt.Errorf("fault %q applies to a whole cluster: leave out the pool", fault.Kind)
	}
	if !active {
		return nil
	}
	if err := fault.checkDetails(); err != nil || fault.Target.Cluster == "" {
		return err
	}
	_, err := s.clusterNamed(fault.Target.Cluster)
	return err
}

func (f Fault) checkDetails() error {
	if f.Kind != BadVersion {
		if f.Version != "" || f.Percent != 0 {
			return fmt.Errorf("only fault %q takes a version and a percentage", BadVersion)
		}
		return nil
	}
	if _, isVersion := parseVersion(f.Version); !isVersion && imageFamily(f.Version) == "" {
		return fmt.Errorf("fault %q needs a version such as 1.34.6, or a node image, not %q", f.Kind, f.Version)
	}
	if f.Percent < 1 || f.Percent > 100 {
		return fmt.Errorf("fault %q needs a percentage from 1 to 100, not %d", f.Kind, f.Percent)
	}
	return nil
}
