package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// summaries gathers clusters by reason, so that a status stays small however large the fleet.
type summaries []api.ClusterSummary

func (s *summaries) add(member *fleet.Member, cause api.Cause) {
	reason := cause.Reason
	i := slices.IndexFunc(*s, func(summary api.ClusterSummary) bool { return summary.Reason == reason })
	if i < 0 {
		i, *s = len(*s), append(*s, api.ClusterSummary{Reason: reason})
	}
	summary := &(*s)[i]
	summary.Count++
	if len(summary.Clusters) < api.MaxSummaryClusters {
		summary.Clusters = append(summary.Clusters, api.ClusterNote{ClusterReference: member.Reference(), Message: cause.Message})
	}
}

func (s summaries) sorted() []api.ClusterSummary {
	slices.SortFunc(s, func(a, b api.ClusterSummary) int { return cmp.Compare(a.Reason, b.Reason) })
	return s
}

// describe gives, for example, "ClusterStopped (a/x, a/y, a/z and 4 more); Skipped (a/b)".
func describe(all []api.ClusterSummary) string {
	const shown = 3
	parts := make([]string, len(all))
	for i, summary := range all {
		var names []string
		for _, note := range summary.Clusters[:min(shown, len(summary.Clusters))] {
			names = append(names, note.String())
		}
		more := ""
		if rest := int(summary.Count) - len(names); rest > 0 {
			more = fmt.Sprintf(" and %d more", rest)
		}
		parts[i] = fmt.Sprintf("%s (%s%s)", summary.Reason, strings.Join(names, ", "), more)
	}
	return strings.Join(parts, "; ")
}
