package lint

import (
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
)

// classRuns pairs each run to a ClusterClass with its strategy, if that is among the files. Either may come first.
type classRuns struct {
	// sources has the versionSource of each strategy so far.
	sources map[string]api.VersionSource
	// unpaired has, for each strategy that is yet to come, what would be wrong with its runs if Git set the classes.
	unpaired map[string][]Problem
}

// add returns the problems that a valid manifest brings to light.
func (c *classRuns) add(m manifest, name string) (problems []Problem) {
	if c.sources == nil {
		c.sources, c.unpaired = map[string]api.VersionSource{}, map[string][]Problem{}
	}
	text := func(path ...string) string {
		value, _, _ := unstructured.NestedString(m.Object, path...) // the CRD has vouched for the types
		return value
	}
	strategy := text("spec", "strategyName")
	// Admission takes Sluice's own runs, and those that come back from a backup. Only the file still has that metadata.
	_, isAutomatic := m.at.find("metadata.labels[" + api.AutomaticLabel + "]")
	_, isRestored := m.at.find("metadata.annotations[" + api.StateAnnotation + "]")
	isPersons := !isAutomatic && !isRestored
	switch {
	case m.GetKind() == "UpdateStrategy":
		strategy = m.GetName()
		c.sources[strategy] = api.VersionSource(text("spec", "versionSource"))
	case m.GetKind() == "UpdateRun" && isPersons && text("spec", "upgrade", "type") == string(api.UpgradeClusterClass):
		const field = "spec.upgrade.type"
		at, _ := m.at.find(field)
		c.unpaired[strategy] = append(c.unpaired[strategy], Problem{
			File: m.file, Line: at.line, Object: name, Field: field,
			Message: fmt.Sprintf("strategy %q has versionSource Git, so Git says which class each cluster has. Commit the Clusters' spec.topology.classRef instead", strategy),
		})
	}
	source, isKnown := c.sources[strategy]
	if source == api.VersionSourceGit {
		problems = c.unpaired[strategy]
	}
	if isKnown {
		delete(c.unpaired, strategy)
	}
	return problems
}
