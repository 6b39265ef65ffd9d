package show

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/cli/text"
	"github.com/capz-sluice/sluice/internal/cli/view"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// likeness is what clusters must have in common to share a row.
type likeness struct {
	progress view.Progress
	reason   api.Reason
}

func likenessOf(cluster *view.Cluster) likeness {
	if cluster.Progress == view.Waiting {
		return likeness{cluster.Progress, cluster.Reason}
	}
	return likeness{progress: cluster.Progress}
}

// clusters gives a row to each of the first few that are alike, and one to the rest of them.
func (t tree) clusters(clusters []view.Cluster) []text.Node {
	var likenesses []likeness
	byLikeness := map[likeness][]*view.Cluster{}
	for i := range clusters {
		s := likenessOf(&clusters[i])
		if byLikeness[s] == nil {
			likenesses = append(likenesses, s)
		}
		byLikeness[s] = append(byLikeness[s], &clusters[i])
	}
	order := []view.Progress{view.Done, view.Failed, view.Updating, view.Waiting, view.Pending, view.Excused}
	slices.SortFunc(likenesses, func(a, b likeness) int {
		return cmp.Or(cmp.Compare(slices.Index(order, a.progress), slices.Index(order, b.progress)), cmp.Compare(a.reason, b.reason))
	})
	var nodes []text.Node
	for _, s := range likenesses {
		alike := byLikeness[s]
		shown := t.shown(s, len(alike))
		for _, c := range alike[:shown] {
			node := text.Node{Mark: mark(c.Progress), Label: c.String(), Figure: cmp.Or(c.ClassStep.String(), stepText(c.From, c.To)), Elapsed: elapsed(c.Span, t.now)}
			node.Note = t.clusterNote(c)
			nodes = append(nodes, node)
		}
		if shown < len(alike) {
			nodes = append(nodes, t.pooled(s, alike[shown:], shown))
		}
	}
	return nodes
}

// clusterNote leaves out what another part of the tree says.
func (t tree) clusterNote(c *view.Cluster) text.Cell {
	switch {
	case c.Progress == view.Pending && !t.partial:
		return text.Cell{}
	case c.Progress == view.Excused && c.Reason != "":
		return note(view.Excused, api.Message(c.Reason))
	case c.WaitsWithRun:
		return note(view.Pending, "waits with the run")
	case c.Progress == view.Done && c.TakenBy != "":
		return note(view.Done, api.Messagef("by %s", c.TakenBy))
	default:
		return note(c.Progress, c.Message)
	}
}

// shown is how many of n clusters get rows of their own. Those that need nobody's attention are pooled sooner.
func (t tree) shown(s likeness, n int) int {
	const few = 3
	routine := !s.progress.IsActive() || s.reason == api.ReasonWaitingForSlot
	switch {
	case n == 1 || t.detail == unfolded:
		return n
	case routine && n > min(t.detail, few):
		return 0
	case s.progress == view.Failed:
		return min(n, max(t.detail, 1))
	default:
		return min(n, t.detail)
	}
}

func (t tree) pooled(s likeness, clusters []*view.Cluster, shown int) text.Node {
	node := text.Node{Mark: mark(s.progress), Label: more(len(clusters), shown, "cluster"), Figure: lower(s.progress)}
	message := clusters[0].Message
	switch {
	case s.progress != view.Excused && !t.explains(s.progress):
	case !slices.ContainsFunc(clusters, func(c *view.Cluster) bool { return c.Message != message }):
		node.Note = t.clusterNote(clusters[0])
	default:
		names := make([]string, len(clusters))
		for i, c := range clusters {
			names[i] = c.String()
		}
		node.Note = note(s.progress, api.Message(fleet.Names(names)))
		if s.reason != "" {
			node.Note.Text = fmt.Sprintf("%s: %s", s.reason, node.Note.Text)
		}
	}
	return node
}

func lower(progress view.Progress) string {
	if progress == view.Pending {
		return "to come"
	}
	return strings.ToLower(string(progress))
}

// exceptions lists the clusters that the run goes on without. Some are in no stage, and others in folded ones.
func (t tree) exceptions(summaries []api.ClusterSummary) text.Node {
	root := text.Node{Mark: text.Cell{Text: "!", Tone: text.Warning}, Label: "exceptions"}
	for _, summary := range summaries {
		progress := view.Excused
		if summary.Reason == api.ReasonClusterFailed {
			progress = view.Failed
		}
		shown := min(len(summary.Clusters), max(t.detail, 1))
		for _, c := range summary.Clusters[:shown] {
			root.Children = append(root.Children, text.Node{Mark: mark(progress), Label: c.String(), Figure: string(summary.Reason), Note: note(view.Excused, c.Message)})
		}
		if rest := int(summary.Count) - shown; rest > 0 {
			root.Children = append(root.Children, text.Node{Mark: mark(progress), Label: more(rest, shown, "cluster"), Figure: string(summary.Reason)})
		}
	}
	return root
}
