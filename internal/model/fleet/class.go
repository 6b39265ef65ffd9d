package fleet

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/types"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/remedy"
)

// ClassRef is which ClusterClass a Cluster names, whether or not that exists. It is zero with no topology.
type ClassRef struct {
	Current Key
	// Permit names the ClusterUpdate of the last class step that was written to the Cluster.
	Permit string
	// Request is the class that admission has recorded in place of a write of classRef, or zero. Author is who asked for it.
	Request Key
	Author  api.Author
}

// HasClassRequest reports whether a class is recorded for the cluster that has not been written to it yet.
func (c *Cluster) HasClassRequest() bool { return c.ClassRef.Request != Key{} }

// AsksForClass is HasClassRequest where the member's strategy takes requests.
func (m *Member) AsksForClass() bool { return m.Placement.TakesRequests && m.HasClassRequest() }

// ClassGoal is the class that people last wrote for the member.
func (m *Member) ClassGoal() Key {
	if m.AsksForClass() {
		return m.ClassRef.Request
	}
	return m.ClassRef.Current
}

// HeldClassRequest explains a request for a class that no run is taking.
func (m *Member) HeldClassRequest() api.Cause {
	class := api.ClassName(m.ClassRef.Request.Name)
	cause := api.Causef(api.ReasonBumpPending, "The request for class %s is held, and no run is taking it", class)
	switch {
	case m.Placement.TakesRequests:
		cause.Message += ". If its run skipped the cluster, undoing that skip has it moved"
	case m.Placement.Enforced:
		cause = cause.Advise("To roll it out", remedy.RunClass(m.Placement.Strategies[0], api.ClassChange{Name: class, From: api.ClassName(m.ClassRef.Current.Name)}))
	default:
		return api.Causef(cause.Reason, "No strategy selects the cluster, so its request for class %s is held, in case its strategy comes back. To let it move unwatched, remove its annotation %s",
			class, api.RequestedClassAnnotation)
	}
	return cause.Advise("To take it back", remedy.Unbump(m.Key))
}

// ClassNamed returns the ClusterClass that the cluster would get by that name.
func (c *Cluster) ClassNamed(name api.ClassName) Key {
	if c.ClassRef.Request.Name == string(name) {
		return c.ClassRef.Request
	}
	return Key{Namespace: c.ClassRef.Current.Namespace, Name: string(name)}
}

// WhyNoRebase says why Sluice cannot move the cluster to another class, and is empty if it can.
func (c *Identity) WhyNoRebase() string {
	switch {
	case c.Needs.WithoutClusterClass:
		return "The Cluster has no ClusterClass"
	case c.Needs.AzureManagedControlPlane:
		return "CAPZ's older API does not show when it has passed a new class on, so Sluice could not tell when the step has ended"
	}
	return ""
}

// PermitHash ends the name of a run's permit. A deleted permit's sequence comes again, and its name must not:
// the Cluster may still have it as its last class step, and the new step would count as begun.
func (c *Cluster) PermitHash(run types.UID, sequence int32) string {
	return Hash(string(c.UID), string(run), strconv.Itoa(int(sequence))+c.ClassRef.Permit)[:6]
}

// ClassOf returns the class that a permit's step goes to. It is zero for a step that changes none.
func ClassOf(permit *api.ClusterUpdate) Key {
	class := permit.Spec.Upgrade.ClusterClass
	return Key{Namespace: string(class.Namespace), Name: string(class.Name)}
}

// LatestClassStep returns the newest permit for a class that has not expired, or nil.
func (p Permits) LatestClassStep() *api.ClusterUpdate {
	for _, permit := range slices.Backward(p) {
		if permit.ChangesClass() && permit.Status.Phase != api.PermitExpired {
			return permit
		}
	}
	return nil
}

// A class is the one change that can be undone, by a run to another class. Where two runs disagree, the later one has the say.

// Overrules reports whether a run undoes or replaces what an earlier one does. A retry makes a run the later one.
func Overrules(run *api.UpdateRun, status *api.UpdateRunStatus, other *api.UpdateRun, otherStatus *api.UpdateRunStatus) bool {
	class, otherClass := run.Spec.Upgrade.ClusterClass, other.Spec.Upgrade.ClusterClass
	if class.Name == "" || otherClass.Name == "" || class.Name == otherClass.Name {
		return false
	}
	sharesClusters := class.From == "" || otherClass.From == "" || class.From == otherClass.From || class.From == otherClass.Name
	began, otherBegan := Latest(run.CreationTimestamp.Time, status.RetryTime), Latest(other.CreationTimestamp.Time, otherStatus.RetryTime)
	return sharesClusters && cmp.Or(began.Compare(otherBegan), cmp.Compare(run.Name, other.Name)) > 0
}

// overrulesFailure reports whether a run was made after a step had failed, to take the cluster to another class.
func overrulesFailure(run *api.UpdateRun, failure *api.ClusterUpdate) bool {
	class := run.Spec.Upgrade.ClusterClass.Name
	isToAnother := class != "" && failure.ChangesClass() && class != failure.Spec.Upgrade.ClusterClass.Name
	return isToAnother && !run.CreationTimestamp.Time.Before(EndOf(failure))
}

// RebaseTrial is a dry run of one cluster's move to a class. For a cluster that has the class, it only says what the class is like now.
type RebaseTrial struct {
	// Time is when the observation began.
	Time  time.Time
	Class Key
	// Revision is empty if the class, or one of its templates, could not be read.
	Revision api.Revision
	// Error is why Sluice could not find out, NotReady why no cluster can have the class yet, and Refusal why this one cannot.
	Error, NotReady, Refusal string
	// GitOpsOwner is the GitOps tool that owns the Cluster's classRef, if one does.
	GitOpsOwner string
}

// TrialOf returns the latest trial of a class, or nil.
func (o *Observations) TrialOf(class Key) *RebaseTrial {
	if i := slices.IndexFunc(o.Trials, func(trial RebaseTrial) bool { return trial.Class == class }); i >= 0 {
		return &o.Trials[i]
	}
	return nil
}

// RebaseProgress is how far a Cluster's class has come on its way through CAPI, CAPZ and ASO.
type RebaseProgress struct {
	// Time is when the observation began.
	Time  time.Time
	Error string
	// Unreconciled says why CAPI is not known to have applied the class. FailingSince is set while the class itself is at fault.
	Unreconciled string
	FailingSince time.Time
	// Unapplied says what CAPZ has yet to hand to ASO, and Unsent what ASO or Azure has yet to finish.
	Unapplied, Unsent string
	Resources         []Resource
}

// Resource is one of the ASO objects that a class has CAPZ make.
type Resource struct {
	// Name has the kind too, as in: ManagedCluster "shop".
	Name string
	// IsPart is true for the cluster itself and for a pool.
	IsPart bool
	// Created and OwnerCreated are when it and its CAPZ object were made.
	Created, OwnerCreated time.Time
	// Error is what ASO reports for its current generation, if anything.
	Error *AzureError
}
