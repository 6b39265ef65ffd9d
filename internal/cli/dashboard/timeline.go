package dashboard

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/capz-sluice/sluice/internal/cli/text"
	"github.com/capz-sluice/sluice/internal/cli/view"
)

const (
	gatesShown = 6
	// thinnest is the least width of a bar and of a gap, in percent. It bounds how many bars a lane has.
	thinnest = 0.5
)

// activity is a kind of bar.
type activity struct {
	Kind  view.Activity
	Label string
}

// activities are in the order of drawing, so that a failure is on top.
var activities = []activity{
	{view.OtherWait, "windows and other waits"}, {view.AtGate, "gates"}, {view.GateAhead, "gate time left"}, {view.Suspended, "suspended"}, {view.Halted, "halted"},
	{view.StepDone, "steps done"}, {view.StepUnderWay, "steps under way"}, {view.StepFailed, "failed steps"},
}

// chart is a run's timeline, laid out for the template.
type chart struct {
	view.Span
	Lanes []lane
	// Legend has the kinds of bar that are drawn.
	Legend []activity
	// OtherPatches lists those of view.Timeline.
	OtherPatches string
}

type lane struct {
	*view.Lane
	// Key is unique in the chart. Heading is set on a wave's first lane.
	Key, Heading string
	Figure       string
	Bars         []bar
	Lengths      []length
	Gates        []view.Gate
	MoreGates    int
}

// bar is a stretch of the time axis, in percent.
type bar struct {
	activity
	X, Width string
	view.Span
}

// length is all of a lane's time of one kind.
type length struct {
	activity
	Length string
}

func newChart(run *view.Run, timeline *view.Timeline) chart {
	c := chart{Span: timeline.Span, OtherPatches: text.Join(timeline.OtherPatches, ", ")}
	for i, source := range timeline.Lanes {
		l := lane{Lane: source, Key: "rest", Gates: source.GatesToPass[:min(len(source.GatesToPass), gatesShown)]}
		l.MoreGates = len(source.GatesToPass) - len(l.Gates)
		if source.Wave == nil {
			l.Heading = "other steps"
		} else if l.Key = string(source.Wave.Version) + "/" + string(source.Name); i == 0 || timeline.Lanes[i-1].Wave != source.Wave {
			l.Heading = strings.TrimPrefix(run.WaveName(source.Wave), "wave ")
		}
		if total := source.Counts.Clusters - source.Counts.Excused; total > 0 {
			l.Figure = number(int(source.Counts.Done)) + "/" + number(int(total))
		}
		for _, a := range activities {
			if spans := source.Time[a.Kind]; len(spans) > 0 {
				l.Bars, l.Lengths = append(l.Bars, c.bars(a, spans)...), append(l.Lengths, length{a, text.Length(spans.Length())})
			}
		}
		c.Lanes = append(c.Lanes, l)
	}
	for _, a := range activities {
		if slices.ContainsFunc(timeline.Lanes, func(l *view.Lane) bool { return len(l.Time[a.Kind]) > 0 }) {
			c.Legend = append(c.Legend, a)
		}
	}
	return c
}

func (c *chart) bars(a activity, spans view.Spans) (bars []bar) {
	percent := float64(max(c.CompletionTime.Sub(c.StartTime), time.Second)) / 100
	for _, span := range spans.Joined(time.Duration(thinnest * percent)) {
		x := min(float64(span.StartTime.Sub(c.StartTime))/percent, 100-thinnest)
		width := max(float64(span.CompletionTime.Sub(span.StartTime))/percent, thinnest)
		bars = append(bars, bar{a, fmt.Sprintf("%.2f%%", x), fmt.Sprintf("%.2f%%", width), span})
	}
	return bars
}
