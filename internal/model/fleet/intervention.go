package fleet

import (
	"iter"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/reason"
	"github.com/capz-sluice/sluice/internal/model/remedy"
)

// RollbackWithin is how long after an upgrade AKS lets a pool go back.
const RollbackWithin = 7 * 24 * time.Hour

// ControlPlaneID stands for the control plane where parts go by their pools' names in Azure.
const ControlPlaneID = ""

// ASOHold is what Sluice has set on a part to keep ASO from sending it to Azure.
type ASOHold struct {
	// Permit names the record of the abort or the rollback.
	Permit   string `json:"permit"`
	Sequence int32  `json:"sequence"`
	// Version and Image are what a pool was rolled back to. ASO does not see that while it is held.
	Version api.Version   `json:"version,omitempty"`
	Image   api.NodeImage `json:"image,omitempty"`
}

// Resend names parts that ASO is to send to Azure now, as PartsByID does. A hold on them is lifted.
type Resend struct {
	Parts []string
	// IfHeld are left alone unless they have a hold.
	IfHeld []string
	// Sequence is the permit's. A hold that an intervention has set since then stays.
	Sequence int32
}

// IsZero reports whether there is nothing to send.
func (r Resend) IsZero() bool { return len(r.Parts)+len(r.IfHeld) == 0 }

// Override is AKS's upgrade override, as ASO's object has it.
type Override struct {
	// IsSet is true if the spec has one, and IsOwn if Sluice has written it.
	IsSet, IsOwn bool
	// Until is when the one in the spec ends. It is zero if that switches the override off.
	Until time.Time
	// Confirmed is true if Azure has what the spec says.
	Confirmed bool
}

// PoolHistory is what decides whether AKS lets a pool go back.
type PoolHistory struct {
	// Time is when the observation began.
	Time time.Time
	// Previous is the pool's last version and image, and Replaced when it left them. They are zero if AKS names none.
	Previous api.PoolVersion
	Replaced time.Time
	Error    string
}

// AzureReading is a cluster's state in Azure alone, which is cheap to read.
type AzureReading struct {
	// Time is when the observation began.
	Time time.Time
	// State is nil if it could not be read.
	State *AzureState
}

// PartsByID yields the control plane as ControlPlaneID, and then each pool by its name in Azure.
func (c *Cluster) PartsByID() iter.Seq2[string, *Part] {
	return func(yield func(string, *Part) bool) {
		if !yield(ControlPlaneID, &c.ControlPlane) {
			return
		}
		for i := range c.Pools {
			if !yield(c.Pools[i].Name, &c.Pools[i].Part) {
				return
			}
		}
	}
}

// IsHeld reports whether Sluice keeps ASO from sending some part of the cluster.
func (c *Cluster) IsHeld() bool {
	return c.ControlPlane.Held != "" || slices.ContainsFunc(c.Pools, func(pool Pool) bool { return pool.Held != "" })
}

// HeldCause explains a hold that no failed permit does, as after a restore. It is zero if nothing is held.
func (c *Cluster) HeldCause() api.Cause {
	if !c.IsHeld() {
		return api.Cause{}
	}
	return api.Causef(api.ReasonHeld, "Since an abort or a rollback, Sluice keeps ASO from sending the cluster, or one of its pools, to Azure").
		Advise("To let ASO bring it to its version", remedy.BreakGlass(c.Key, c.ControlPlane.Requested))
}

// LoweredPool returns a pool that Azure has below the version that ASO had brought it to, or nil.
func (c *Cluster) LoweredPool(state *AzureState) *AzurePool {
	for i := range c.Pools {
		pool := &c.Pools[i]
		if inAzure := state.Pool(pool.Name); inAzure != nil && !inAzure.Version.IsZero() && inAzure.Version.Less(pool.Reported) && pool.Held == "" {
			return inAzure
		}
	}
	return nil
}

// RolledBackInAzure says what ASO will do about a pool that somebody has taken back by hand.
func (c *Cluster) RolledBackInAzure(pool *AzurePool) api.Cause {
	return api.Causef(api.ReasonRolledBackInAzure, "%s has been rolled back to %s in Azure, outside Sluice. ASO upgrades it again at its next sync, which is within about an hour",
		PoolName(pool.Name), pool.Version).Advise("To keep it where it is", remedy.Rollback(c.Key, pool.Name))
}

// Rollback says that one of the member's pools has been taken back, by Sluice or by hand, and has not been upgraded since. It is zero otherwise.
func (m *Member) Rollback() api.Cause {
	switch permit := m.RollbackPermit(); {
	case permit == nil:
		return api.Cause{}
	case permit.Spec.Intervention == nil:
		return RollbackByHand(permit)
	default:
		return api.Causef(api.ReasonRolledBack, "%s rolled pool %q back", permit.Spec.RequestedBy, permit.Spec.Intervention.Pool.Name)
	}
}

// RollbackPermit is the record of the member's Rollback, or the step that has noticed it. It is nil if there is none.
func (m *Member) RollbackPermit() *api.ClusterUpdate {
	for _, permit := range slices.Backward(m.Permits) {
		switch record := permit.Spec.Intervention; {
		case record != nil && record.Action == api.InterventionRollback, record == nil && !RollbackByHand(permit).IsZero():
			return permit
		case record == nil && permit.Status.Phase != api.PermitExpired:
			return nil
		}
	}
	return nil
}

// RollbackTime is when Sluice learnt of the rollback that a RollbackPermit tells of.
func RollbackTime(permit *api.ClusterUpdate) metav1.Time {
	if noticed := meta.FindStatusCondition(permit.Status.Conditions, api.RolledBackCondition); noticed != nil {
		return noticed.LastTransitionTime
	}
	return permit.CreationTimestamp
}

// RollbackByHand returns what a step that had succeeded has noticed since. It is zero if all is as the step left it.
func RollbackByHand(permit *api.ClusterUpdate) api.Cause {
	noticed := meta.FindStatusCondition(permit.Status.Conditions, api.RolledBackCondition)
	if noticed == nil || noticed.Status != metav1.ConditionTrue {
		return api.Cause{}
	}
	return api.Cause{Reason: api.ReasonRolledBackInAzure, Message: api.Message(noticed.Message)}.WithRemedies(permit.Status.Remedies...)
}

// NeedsPerson returns what an unfinished step waits for, if waiting alone may not end it.
func NeedsPerson(permit *api.ClusterUpdate) api.Cause {
	if cause := permit.Cause(); reason.Stuck.Has(cause.Reason) || meta.IsStatusConditionTrue(permit.Status.Conditions, api.SlowCondition) {
		return cause
	}
	return api.Cause{}
}
