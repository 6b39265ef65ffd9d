package view

import (
	"cmp"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/cli/text"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// ClassStep is a cluster's move to a ClusterClass. One that has no step has only From, which is where it stands.
type ClassStep struct {
	// From is empty for a cluster that had the class before its step.
	From api.ClassName `json:"from,omitempty"`
	To   api.ClassName `json:"to,omitempty"`
	// Reached is how far a step that is under way, or has failed, has come.
	Reached Milestone `json:"reached,omitempty"`
}

// Milestone is a point that a class step passes.
type Milestone string

// The milestones, in their order.
const (
	Applied    Milestone = "Applied"
	Sent       Milestone = "Sent"
	NodesReady Milestone = "NodesReady"
)

// milestones has the permit's condition for each, and the words for it in a tree and in a chain of causes.
var milestones = []struct {
	Milestone
	condition, short, subject, awaited string
}{
	{Applied, api.ClassAppliedCondition, "applied", "CAPI and CAPZ", "They apply the class, and hand the result to ASO"},
	{Sent, api.ClassSentCondition, "in Azure", "ASO and Azure", "ASO sends each object, and Azure carries it out"},
	{NodesReady, api.WorkersUpgradedCondition, "nodes Ready", "nodes", "They must be Ready"},
}

// Way is such as "aks → aks-v2".
func (s ClassStep) Way() string {
	if s.From == "" || s.To == "" || s.From == s.To {
		return text.Clean(cmp.Or(s.To, s.From))
	}
	return text.Clean(s.From + " → " + s.To)
}

// String is such as "class aks → aks-v2, applied". It is empty for the zero step.
func (s ClassStep) String() string {
	words := classWords(api.ClassName(s.Way()))
	for _, m := range milestones {
		if m.Milestone == s.Reached {
			words += ", " + m.short
		}
	}
	return words
}

func classWords(class api.ClassName) string {
	if class == "" {
		return ""
	}
	return "class " + string(class)
}

// classStepOf is zero for a permit of another kind.
func classStepOf(permit *api.ClusterUpdate) ClassStep {
	step := ClassStep{From: permit.Spec.Upgrade.ClusterClass.From, To: permit.Spec.Upgrade.ClusterClass.Name}
	if !permit.ChangesClass() || permit.Status.Phase == api.PermitSucceeded {
		return step
	}
	for _, m := range milestones {
		if meta.IsStatusConditionTrue(permit.Status.Conditions, m.condition) {
			step.Reached = m.Milestone
		}
	}
	return step
}

// classStepIn is for a member that has no permit to go by. It is zero in a run of another kind.
func classStepIn(run *api.UpdateRun, member *api.UpdateMember, progress Progress) ClassStep {
	step := ClassStep{From: member.Status.ClusterClass.Current, To: run.Spec.Upgrade.ClusterClass.Name}
	switch {
	case step.To == "":
		return ClassStep{}
	case progress == Done || progress == Excused:
		step.To = ""
	}
	return step
}

// classLinks says how far a class step has come. The cluster may be nil.
func classLinks(permit *api.ClusterUpdate, cluster *fleet.Cluster) []Link {
	class := permit.Spec.Upgrade.ClusterClass
	move := Link{Subject: "class", Progress: stepOf(permit).Progress, Cause: api.Causef("", "From %s to %s, revision %s", class.From, class.Name, class.Revision)}
	if class.From == "" {
		move.Message = api.Messagef("The Cluster had class %s already. The step applies revision %s, and checks it", class.Name, class.Revision)
	}
	links := []Link{move}
	if permit.Spec.Intervention != nil {
		return links // it is the record of an abort, and has no conditions of its own
	}
	// An error in Azure can end a step before any milestone is seen, so a failure is not put down to the next one.
	next := Pending
	if permit.Status.Phase == api.PermitUpdating {
		next = Updating
	}
	for _, m := range milestones {
		link := Link{Subject: m.subject, Progress: Done}
		if condition := meta.FindStatusCondition(permit.Status.Conditions, m.condition); meta.IsStatusConditionTrue(permit.Status.Conditions, m.condition) {
			link.Message = api.Message(condition.Message)
		} else {
			link.Progress, link.Message, next = next, api.Message(m.awaited), Pending
		}
		links = append(links, link)
	}
	links = append(links, Link{Subject: "checks", Progress: next, Cause: api.Cause{Message: "Any at AfterControlPlane and AfterCluster must pass"}})
	return append(links, failingParts(cluster)...)
}

func failingParts(cluster *fleet.Cluster) (links []Link) {
	if cluster == nil {
		return nil
	}
	if part := &cluster.ControlPlane; part.Failing() {
		links = append(links, partLink("control plane", part, part.Requested))
	}
	for i := range cluster.Pools {
		if pool := &cluster.Pools[i]; pool.Failing() {
			links = append(links, partLink("pool "+pool.Name, &pool.Part, pool.Requested))
		}
	}
	return links
}

// strandedClass explains the request of a cluster that no strategy selects. It is zero if there is none.
func strandedClass(cluster *fleet.Cluster) api.Cause {
	if !cluster.HasClassRequest() {
		return api.Cause{}
	}
	return (&fleet.Member{Cluster: cluster}).HeldClassRequest()
}

// Class names the cluster's class, and the one that Git asks for. It is empty for a cluster that has none.
func (w *Why) Class() string {
	if class := w.ClusterClass; class.Requested != "" {
		return string(class.Current + " (Git asks for " + class.Requested + ")")
	}
	return string(w.ClusterClass.Current)
}

// ClassUse is the clusters that have one class, and for which Git asks the same.
type ClassUse struct {
	api.MemberClass
	Clusters []string
}

// ClassesInUse sorts the clusters that have a class by it. It returns nothing while they all have one, and Git asks for no other.
func ClassesInUse(clusters []ClusterVersion) (uses []ClassUse) {
	names := map[api.MemberClass][]string{}
	for i := range clusters {
		if class := clusters[i].ClusterClass; class.Current != "" {
			names[class] = append(names[class], clusters[i].String())
		}
	}
	byName := func(a, b api.MemberClass) int {
		return cmp.Or(cmp.Compare(a.Current, b.Current), cmp.Compare(a.Requested, b.Requested))
	}
	for _, class := range slices.SortedFunc(maps.Keys(names), byName) {
		uses = append(uses, ClassUse{class, names[class]})
	}
	if len(uses) == 1 && uses[0].Requested == "" {
		return nil
	}
	return uses
}
