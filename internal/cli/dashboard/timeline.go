package dashboard

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/cli/text"
	"github.com/capz-sluice/sluice/internal/cli/view"
)

const (
	eventsShown = 5
	waitsShown  = 12
)

// runCard is one run, laid out for the template.
type runCard struct {
	*view.Run
	Elapsed string
	// From and Until are the ends of the time axis.
	From, Until time.Time
	Lanes       []lane
	Waits       []*wait
	MoreWaits   int
	Events      []api.HistoryEntry

	now time.Time
}

// lane is one stage in one wave, or a whole wave that is yet to come.
type lane struct {
	// Wave is set on a wave's first lane.
	Wave     string
	Stage    api.Name
	Progress view.Progress
	Figure   string
	Bars     []bar
}

// bar is a stretch of the time axis, in percent.
type bar struct {
	X, Width    string
	Kind, Title string
}

// wait is a gate, or the clusters that share a cause.
type wait struct {
	Progress view.Progress
	api.Cause
	Gate     api.Name
	Clusters []api.ClusterReference
	More     int
	// Step is the class step that they share, if any.
	Step view.ClassStep
}

func newRunCard(run *view.Run, now time.Time) *runCard {
	card := &runCard{Run: run, From: run.StartTime, Until: cmp.Or(run.CompletionTime, now), now: now}
	if length, begun := run.Elapsed(now); begun {
		card.Elapsed = text.Length(length)
	}
	card.Events = slices.Clone(run.History[max(len(run.History)-eventsShown, 0):])
	slices.Reverse(card.Events)
	card.gatherWaits()
	for _, wave := range run.Waves {
		if len(wave.Stages) == 0 {
			card.Lanes = append(card.Lanes, lane{Wave: string(wave.Version), Stage: "all stages", Progress: wave.Progress})
		}
		for i := range wave.Stages {
			l := card.lane(&wave.Stages[i])
			if i == 0 {
				l.Wave = strings.TrimPrefix(run.WaveName(&wave), "wave ")
			}
			card.Lanes = append(card.Lanes, l)
		}
	}
	return card
}

func (c *runCard) lane(stage *view.Stage) lane {
	l := lane{Stage: stage.Name, Progress: stage.Progress}
	if total := stage.Counts.Clusters - stage.Counts.Excused; total > 0 {
		l.Figure = fmt.Sprintf("%d/%d", stage.Counts.Done, total)
	}
	l.Bars = c.appendBar(nil, stage.Span, "held", "gates and windows")
	for _, gate := range stage.Gates() {
		if !gate.OpensAt.IsZero() {
			l.Bars = c.appendBar(l.Bars, view.Span{StartTime: c.now, CompletionTime: gate.OpensAt}, "expected", fmt.Sprintf("gate %s, still to go", gate.Name))
		}
	}
	for _, stretch := range stretches(stage, c.now) {
		l.Bars = c.appendBar(l.Bars, stretch.Span, string(stretch.Progress), "steps")
	}
	return l
}

// stretches joins a stage's steps that overlap and went alike. Failures come last, to be drawn on top.
func stretches(stage *view.Stage, now time.Time) []view.Cluster {
	var steps, joined []view.Cluster
	for i := range stage.Groups {
		for _, step := range stage.Groups[i].Clusters {
			if !step.StartTime.IsZero() {
				step.CompletionTime = cmp.Or(step.CompletionTime, now)
				steps = append(steps, step)
			}
		}
	}
	slices.SortFunc(steps, func(a, b view.Cluster) int {
		return cmp.Or(cmp.Compare(b.Progress.Urgency(), a.Progress.Urgency()), a.StartTime.Compare(b.StartTime))
	})
	for _, step := range steps {
		last := len(joined) - 1
		switch {
		case last < 0 || joined[last].Progress != step.Progress || step.StartTime.After(joined[last].CompletionTime):
			joined = append(joined, step)
		case step.CompletionTime.After(joined[last].CompletionTime):
			joined[last].CompletionTime = step.CompletionTime
		}
	}
	return joined
}

func (c *runCard) appendBar(bars []bar, span view.Span, kind, what string) []bar {
	const thinnest = 0.4
	length, begun := span.Elapsed(c.now)
	if !begun || c.From.IsZero() {
		return bars
	}
	axis := max(c.Until.Sub(c.From), time.Second).Seconds() / 100
	x := min(max(span.StartTime.Sub(c.From).Seconds()/axis, 0), 100-thinnest)
	width := min(max(length.Seconds()/axis, thinnest), 100-x)
	return append(bars, bar{X: fmt.Sprintf("%.1f%%", x), Width: fmt.Sprintf("%.1f%%", width), Kind: kind, Title: what + ": " + text.Length(length)})
}

// gatherWaits also stretches the time axis to the gates that are expected to open.
func (c *runCard) gatherWaits() {
	const named = 3
	if wave := c.Current(); wave != nil {
		for i := range wave.Stages {
			for _, gate := range wave.Stages[i].Gates() {
				if gate.Closed() {
					c.Waits = append(c.Waits, &wait{Progress: gate.Progress, Cause: gate.Cause, Gate: gate.Name})
				}
				if gate.OpensAt.After(c.Until) {
					c.Until = gate.OpensAt
				}
			}
		}
	}
	// Clusters share a line if it would read the same for each.
	type words struct {
		reason  api.Reason
		message api.Message
		step    view.ClassStep
	}
	lines := map[words]*wait{}
	for cluster := range c.Clusters() {
		explainedNowhereElse := c.IsPartial() && cluster.Progress == view.Pending
		worthALine := cluster.Progress.IsActive() || explainedNowhereElse
		if cluster.WaitsWithRun || !worthALine {
			continue
		}
		key := words{cluster.Reason, cluster.Message, cluster.ClassStep}
		w := lines[key]
		if w == nil {
			w = &wait{Progress: cluster.Progress, Cause: cluster.Cause, Step: cluster.ClassStep}
			lines[key], c.Waits = w, append(c.Waits, w)
		}
		if len(w.Clusters) < named {
			w.Clusters = append(w.Clusters, cluster.ClusterReference)
		} else {
			w.More++
		}
	}
	for _, summary := range c.Exceptions {
		if summary.Reason != api.ReasonClusterFailed {
			for _, note := range summary.Clusters {
				c.Waits = append(c.Waits, &wait{Progress: view.Excused, Cause: api.Cause{Reason: summary.Reason, Message: note.Message}, Clusters: []api.ClusterReference{note.ClusterReference}})
			}
		}
	}
	slices.SortStableFunc(c.Waits, func(a, b *wait) int { return cmp.Compare(a.Progress.Urgency(), b.Progress.Urgency()) })
	c.MoreWaits = max(len(c.Waits)-waitsShown, 0)
	c.Waits = c.Waits[:len(c.Waits)-c.MoreWaits]
}
