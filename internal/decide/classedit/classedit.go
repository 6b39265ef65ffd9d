// Package classedit decides what admission says to an edit in place of a ClusterClass, or of one of its templates.
// CAPI hands such an edit to every cluster of the class at once, and calls no hook on the way.
package classedit

import (
	"cmp"
	"slices"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// WorkerClass names a class of MachinePools or of MachineDeployments within a ClusterClass.
type WorkerClass struct{ Kind, Name string }

// Reach says which clusters of one class an edit would change.
type Reach struct {
	// All is true if the edit changes a part that every cluster has.
	All bool
	// Workers are the worker classes that it changes.
	Workers []WorkerClass
}

// IsZero reports whether the edit changes no cluster at all.
func (r Reach) IsZero() bool { return !r.All && len(r.Workers) == 0 }

// Edit is a write to a class or a template.
type Edit struct {
	Kind, Name string
	// Deletes is true for the deletion of a template. What is created in its place cannot be compared with it any more.
	Deletes bool
	// Reach has an entry for each class that the edit changes. Several classes may share a template.
	Reach map[fleet.Key]Reach
}

// Cluster is a cluster that has a class.
type Cluster struct {
	fleet.Identity
	Class fleet.Key
	// Workers are the worker classes that it uses. Until WorkersKnown is true, it counts as using them all.
	Workers      []WorkerClass
	WorkersKnown bool
}

func (e *Edit) reaches(cluster *Cluster) bool {
	reach := e.Reach[cluster.Class]
	if reach.All || !cluster.WorkersKnown {
		return !reach.IsZero()
	}
	return slices.ContainsFunc(cluster.Workers, func(used WorkerClass) bool { return slices.Contains(reach.Workers, used) })
}

// Verdict is the answer to an edit. The zero value has nothing to say.
type Verdict struct {
	edit *Edit
	// bypasses are sorted by the strategy's name.
	bypasses []bypass
}

// bypass is an edit's way around the order of one strategy.
type bypass struct {
	strategy *api.UpdateStrategy
	// stages are in the strategy's order.
	stages   []string
	clusters []*Cluster
}

// Judge finds the strategies of which the edit would change several stages at once.
func Judge(edit *Edit, strategies []api.UpdateStrategy, clusters []*Cluster) Verdict {
	reached := slices.DeleteFunc(slices.Clone(clusters), func(cluster *Cluster) bool { return !edit.reaches(cluster) })
	verdict := Verdict{edit: edit}
	for i := range strategies {
		if found := place(&strategies[i], reached); len(found.stages) > 1 {
			verdict.bypasses = append(verdict.bypasses, found)
		}
	}
	slices.SortFunc(verdict.bypasses, func(a, b bypass) int { return cmp.Compare(a.strategy.Name, b.strategy.Name) })
	return verdict
}

// place asks the strategy alone. A second one that selects the same clusters would leave them in no stage, and so lift a refusal.
func place(strategy *api.UpdateStrategy, clusters []*Cluster) bypass {
	placer, found, stages := fleet.NewPlacer([]api.UpdateStrategy{*strategy}), bypass{strategy: strategy}, map[api.Name]bool{}
	for _, cluster := range clusters {
		if stage := placer.Place(&cluster.Identity).Stage; stage != "" {
			stages[stage], found.clusters = true, append(found.clusters, cluster)
		}
	}
	for _, stage := range strategy.Spec.Stages {
		if stages[stage.Name] {
			found.stages = append(found.stages, string(stage.Name))
		}
	}
	return found
}

func (b bypass) refuses() bool {
	return b.strategy.Spec.ClassEdits == api.ClassEditsRefuse && b.strategy.Spec.Enforcement != api.Observe
}

// InDoubt returns the clusters whose worker classes are not known, and might change the verdict.
func (v Verdict) InDoubt() []*Cluster {
	var doubted []*Cluster
	seen := map[*Cluster]bool{}
	for _, found := range v.bypasses {
		for _, cluster := range found.clusters {
			if !cluster.WorkersKnown && !v.edit.Reach[cluster.Class].All && !seen[cluster] {
				seen[cluster], doubted = true, append(doubted, cluster)
			}
		}
	}
	return doubted
}
