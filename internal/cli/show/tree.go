package show

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/cli/text"
	"github.com/capz-sluice/sluice/internal/cli/view"
)

// defaultHeight is the number of lines that a tree aims for where no terminal says.
const defaultHeight = 50

// unfolded is the detail at which nothing is folded.
const unfolded = math.MaxInt

// tree draws one run.
type tree struct {
	screen text.Screen
	now    time.Time
	// detail is how many rows of one sort are shown before the rest share a row.
	detail int
	// partial is view.Run.IsPartial.
	partial bool
}

// DrawRun returns the run's tree in as much detail as fits the screen, or in full.
func DrawRun(screen text.Screen, run *view.Run, now time.Time, all bool) string {
	if all {
		return tree{screen, now, unfolded, run.IsPartial()}.draw(run)
	}
	var drawn string
	for _, detail := range []int{10, 5, 3, 2, 1, 0} {
		if drawn = (tree{screen, now, detail, run.IsPartial()}).draw(run); strings.Count(drawn, "\n") < cmp.Or(screen.Height, defaultHeight) {
			break
		}
	}
	return drawn
}

func (t tree) draw(run *view.Run) string {
	var roots []text.Node
	for i := range run.Waves {
		roots = append(roots, t.wave(run.WaveName(&run.Waves[i]), &run.Waves[i], i == len(run.Waves)-1))
	}
	exceptions := slices.DeleteFunc(slices.Clone(run.Exceptions), func(s api.ClusterSummary) bool {
		return s.Reason == api.ReasonClusterFailed && !run.Phase.Ended() // the tree has those
	})
	if len(exceptions) > 0 {
		roots = append(roots, t.exceptions(exceptions))
	}
	drawn := t.header(run)
	if len(roots) > 0 {
		drawn += "\n" + t.screen.Tree(roots)
	}
	if run.Phase == api.RunPending {
		for _, step := range run.Unrehearsed {
			drawn += t.screen.Paragraph(t.screen.Paint(text.Warning, "Unrehearsed: "), fmt.Sprintf("stage %s is the first to go from %s to %s", step.StageName, step.From, step.To))
		}
	}
	return drawn + unreadNotice(t.screen, run.Unread)
}

func (t tree) header(run *view.Run) string {
	m := mark(run.Progress())
	facts := []string{run.Goal(), "strategy " + run.Strategy}
	if run.Attempt > 1 {
		facts = append(facts, fmt.Sprintf("attempt %d", run.Attempt))
	}
	phase := string(run.Phase)
	if length := elapsed(run.Span, t.now); length != "" && phase != "" {
		phase += ", " + length
	}
	drawn := t.screen.Paint(m.Tone, m.Text) + " " + t.screen.Paint(text.Strong, run.Name)
	if phase != "" {
		drawn += "  " + t.screen.Paint(m.Tone, phase)
	}
	drawn += "\n" + t.screen.Paragraph("  ", strings.Join(facts, ", "))
	if run.Message != "" {
		drawn += t.screen.Paragraph("  ", string(run.Message))
	}
	return drawn
}

func (t tree) counted(label string, progress view.Progress, counts api.Counts, span view.Span) text.Node {
	node := text.Node{Mark: mark(progress), Label: label, Elapsed: elapsed(span, t.now)}
	if total := counts.Clusters - counts.Excused; total > 0 {
		node.Figure = fraction(counts)
		node.Bar = text.Bar{Done: int(counts.Done), Busy: int(counts.Updating), Failed: int(counts.Failed), Total: int(total)}
	}
	var notes []string
	if counts.Failed > 0 {
		notes = append(notes, fmt.Sprintf("%d failed", counts.Failed))
	}
	if counts.Excused > 0 {
		notes = append(notes, fmt.Sprintf("%d excused", counts.Excused))
	}
	node.Note = text.Cell{Text: strings.Join(notes, ", "), Tone: text.Faint}
	return node
}

func (t tree) wave(label string, wave *view.Wave, last bool) text.Node {
	node := t.counted(label, wave.Progress, wave.Counts, wave.Span)
	if wave.Progress == view.Done && !last && t.detail != unfolded {
		return node
	}
	for stages := wave.Stages; len(stages) > 0; {
		alike := 1
		for alike < len(stages) && stages[alike].Progress == stages[0].Progress {
			alike++
		}
		progress := stages[0].Progress
		atRest := progress == view.Done || progress == view.Pending
		if atRest && alike > max(t.detail, 2) {
			var counts api.Counts
			for i := range alike {
				counts = view.Sum(counts, stages[i].Counts)
			}
			node.Children = append(node.Children, t.counted(fmt.Sprintf("stages %s to %s", stages[0].Name, stages[alike-1].Name), progress, counts, view.Span{}))
		} else {
			for i := range alike {
				node.Children = append(node.Children, t.stage(&stages[i]))
			}
		}
		stages = stages[alike:]
	}
	return node
}

// folded reports whether a stage or a group gets one row only. One that has finished may still have clusters that were deferred.
func (t tree) folded(place *view.Place) bool {
	hasLateClusters := place.Progress == view.Done && place.Counts.Waiting+place.Counts.Updating > 0
	return t.detail != unfolded && !t.explains(place.Progress) && !hasLateClusters
}

// explains reports whether clusters with this progress get their cause beside them. In a whole tree, an earlier stage says why one is pending.
func (t tree) explains(progress view.Progress) bool {
	if t.partial && progress == view.Pending {
		return true
	}
	return progress.IsActive()
}

func (t tree) place(kind string, place *view.Place, inside func() []text.Node) text.Node {
	node := t.counted(kind+" "+string(place.Name), place.Progress, place.Counts, place.Span)
	switch {
	case !t.folded(place):
		node.Children = slices.Concat(t.gates(place.BeforeGates), inside(), t.gates(place.AfterGates))
	case place.Progress == view.Excused:
		node.Note.Text = "passed over"
	case place.Progress == view.Pending:
		var names []string
		for _, gate := range slices.Concat(place.BeforeGates, place.AfterGates) {
			names = append(names, string(gate.Name))
		}
		if len(names) > 0 {
			node.Note.Text = strings.TrimPrefix(node.Note.Text+"; gates: "+strings.Join(names, ", "), "; ")
		}
	}
	return node
}

func (t tree) stage(stage *view.Stage) text.Node {
	return t.place("stage", &stage.Place, func() []text.Node {
		if i := slices.IndexFunc(stage.Groups, func(g view.Group) bool { return g.Name == "" }); i >= 0 {
			return append(t.groups(slices.Concat(stage.Groups[:i], stage.Groups[i+1:])), t.clusters(stage.Groups[i].Clusters)...)
		}
		return t.groups(stage.Groups)
	})
}

// groups shows those most in need of attention first if not all fit, and pools the clusters of the rest.
func (t tree) groups(groups []view.Group) []text.Node {
	var rest []view.Group
	if shown := max(t.detail, 1); len(groups)-1 > shown {
		groups = slices.Clone(groups)
		slices.SortStableFunc(groups, func(a, b view.Group) int { return cmp.Compare(a.Progress.Urgency(), b.Progress.Urgency()) })
		groups, rest = groups[:t.detail], groups[t.detail:]
	}
	var nodes []text.Node
	for i := range groups {
		nodes = append(nodes, t.place("group", &groups[i].Place, func() []text.Node { return t.clusters(groups[i].Clusters) }))
	}
	if len(rest) > 0 {
		pool := view.Group{Place: view.Place{Progress: rest[0].Progress}}
		for i := range rest {
			pool.Counts, pool.Clusters = view.Sum(pool.Counts, rest[i].Counts), append(pool.Clusters, rest[i].Clusters...)
		}
		node := t.counted(more(len(rest), len(groups), "group"), pool.Progress, pool.Counts, view.Span{})
		if !t.folded(&pool.Place) {
			node.Children = t.clusters(pool.Clusters)
		}
		nodes = append(nodes, node)
	}
	return nodes
}

func more(n, shown int, noun string) string {
	if shown > 0 {
		noun = "more " + noun
	}
	return text.Count(n, noun)
}

func (t tree) gates(gates []view.Gate) []text.Node {
	var nodes []text.Node
	for _, gate := range gates {
		node := text.Node{Mark: mark(gate.Progress), Label: "gate " + string(gate.Name), Elapsed: elapsed(gate.Span, t.now)}
		node.Note = note(gate.Progress, cmp.Or(gate.Message, api.Message(gate.Rule)))
		if !gate.OpensAt.IsZero() {
			node.Bar = text.Bar{Done: int(t.now.Sub(gate.StartTime).Seconds()), Total: max(int(gate.OpensAt.Sub(gate.StartTime).Seconds()), 1)}
			node.Figure = text.Length(gate.OpensAt.Sub(t.now)) + " left"
		}
		nodes = append(nodes, node)
	}
	return nodes
}

func note(progress view.Progress, message api.Message) text.Cell {
	cell := text.Cell{Text: string(message), Tone: text.Faint}
	switch progress {
	case view.Failed:
		cell.Tone = text.Bad
	case view.Waiting, view.Updating:
		cell.Tone = text.Plain
	}
	return cell
}
