package classedit

import (
	"fmt"
	"slices"
	"strings"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/remedy"
)

const (
	// maxWarning is the length beyond which the API server may cut a warning.
	maxWarning = 256
	// strategiesShown keeps all the warnings within the 4096 characters that the API server passes on.
	strategiesShown = 3
)

// Refusal returns nil unless a strategy refuses the edit.
func (v Verdict) Refusal() error {
	refusing := slices.DeleteFunc(slices.Clone(v.bypasses), func(found bypass) bool { return !found.refuses() })
	if len(refusing) == 0 {
		return nil
	}
	var names []string
	for _, found := range refusing {
		names = append(names, found.strategy.Name)
	}
	first := refusing[0]
	return fmt.Errorf("classEdits is Refuse. %s %s. In an emergency, set classEdits to Warn first: %s",
		first.effect(v.edit), first.way(), remedy.AllowClassEdits(names...))
}

// Warnings says, for each strategy, what the edit does and how to stage it.
func (v Verdict) Warnings() []string {
	var warnings []string
	for _, found := range v.bypasses[:min(len(v.bypasses), strategiesShown)] {
		warnings = append(warnings, fitting(found.effect(v.edit), found.briefEffect()), fitting(found.way(), found.wayWith("STRATEGY", "OLD")))
	}
	if more := len(v.bypasses) - strategiesShown; more > 0 {
		warnings = append(warnings, fmt.Sprintf("The same goes for other strategies: %d more.", more))
	}
	return warnings
}

// fitting falls back on the brief sentence if long names make the full one too long.
func fitting(full, brief string) string {
	if len(full) > maxWarning {
		return brief
	}
	return full
}

func (b bypass) effect(edit *Edit) string {
	whom := fmt.Sprintf("%s of strategy %q at once, in the stages %s", fleet.Clusters(len(b.clusters)), b.strategy.Name, strings.Join(b.stages, ", "))
	if edit.Deletes {
		return fmt.Sprintf("Deleting %s %q, or replacing it, reaches %s.", edit.Kind, edit.Name, whom)
	}
	return fmt.Sprintf("This edit of %s %q reaches %s.", edit.Kind, edit.Name, whom)
}

func (b bypass) briefEffect() string {
	return fmt.Sprintf("This reaches %s in %d stages at once.", fleet.Clusters(len(b.clusters)), len(b.stages))
}

// way names the class to move from, unless the clusters have several.
func (b bypass) way() string {
	class := b.clusters[0].Class
	if slices.ContainsFunc(b.clusters, func(cluster *Cluster) bool { return cluster.Class != class }) {
		return b.wayWith(b.strategy.Name, "OLD")
	}
	return b.wayWith(b.strategy.Name, class.Name)
}

func (b bypass) wayWith(strategy, class string) string {
	how := "To stage a change, copy the class and its templates under new names, edit the copy, "
	if b.strategy.Spec.Enforcement == api.Observe {
		how += "set enforcement to Enforce, "
	}
	if b.strategy.Spec.VersionSource == api.VersionSourceGit {
		return how + "then commit the new classRef of each Cluster"
	}
	return how + "then run: " + remedy.StageClassEdit(strategy, class)
}
