package dashboard

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/cli/text"
	"github.com/capz-sluice/sluice/internal/cli/view"
)

// The most that a card shows of each. It counts the rest.
const (
	eventsShown   = 5
	waitsShown    = 12
	failuresShown = 5
	namedPerWait  = 3
)

// runCard is one run, laid out for the template. It tells of each failure once: in its status, under Now, or as an earlier one.
type runCard struct {
	*view.Run
	Elapsed string
	Status  prose
	// Commands are the run's remedies that its status does not have.
	Commands     []string
	Chart        chart
	Waits        []*wait
	MoreWaits    int
	Failures     []view.Step
	MoreFailures int
	Events       []api.HistoryEntry

	voice voice
	// failed has the clusters whose failures the card shows or counts.
	failed map[string]bool
}

// wait is a gate, or the clusters that share a cause.
type wait struct {
	Progress view.Progress
	api.Cause
	Prose    prose
	Gate     api.Name
	Clusters []api.ClusterReference
	More     int
	// Step is the step that they share, if any.
	Step string
}

func newRunCard(run *view.Run, timeline *view.Timeline, now time.Time) *runCard {
	c := &runCard{Run: run, Chart: newChart(run, timeline), failed: map[string]bool{}}
	if length, begun := run.Elapsed(now); begun {
		c.Elapsed = text.Length(length)
	}
	c.voice.learn(run.Remedies())
	// A halt quotes the cluster's failure, with remedies that are not the run's.
	for cluster := range run.Clusters() {
		if cluster.ClusterReference == run.Facts().ClusterRef {
			c.voice.learn(cluster.Remedies())
		}
	}
	c.Status = c.voice.say(run.Message)
	for _, remedy := range run.Remedies() {
		c.Commands = append(c.Commands, remedy.Command)
	}
	c.Commands = c.voice.unsaid(c.Commands)
	c.addWaits(slices.Concat(c.gateWaits(), c.clusterWaits(), c.exceptions()))
	c.addEarlierFailures(timeline.Failures)
	c.addEvents()
	return c
}

// Blamed is the cluster that the run's status is about, or nil.
func (c *runCard) Blamed() *api.ClusterReference {
	if cluster := c.Facts().ClusterRef; cluster.Name != "" {
		return &cluster
	}
	return nil
}

func (c *runCard) gateWaits() (waits []*wait) {
	for _, l := range c.Chart.Lanes {
		for _, gate := range l.GatesToPass {
			if gate.Closed() && !c.voice.hasSaid(string(gate.Message)) {
				waits = append(waits, &wait{Progress: gate.Progress, Cause: gate.Cause, Gate: gate.Name})
			}
		}
	}
	return waits
}

// clusterWaits has one line for the clusters for which it would read the same.
func (c *runCard) clusterWaits() (waits []*wait) {
	type words struct {
		reason  api.Reason
		message api.Message
		step    string
	}
	lines := map[words]*wait{}
	for cluster := range c.Clusters() {
		if cluster.Progress == view.Failed {
			c.failed[cluster.String()] = true
		}
		explainedNowhereElse := c.IsPartial() && cluster.Progress == view.Pending
		worthALine := cluster.Progress.IsActive() || explainedNowhereElse
		isQuoted := cluster.Progress == view.Failed && c.voice.hasSaid(cluster.String()+": ")
		if cluster.WaitsWithRun || isQuoted || !worthALine {
			continue
		}
		key := words{cluster.Reason, cluster.Message, stepWords(cluster)}
		w := lines[key]
		if w == nil {
			w = &wait{Progress: cluster.Progress, Cause: cluster.Cause, Step: key.step}
			lines[key], waits = w, append(waits, w)
		}
		if len(w.Clusters) < namedPerWait {
			w.Clusters = append(w.Clusters, cluster.ClusterReference)
		} else {
			w.More++
		}
	}
	return waits
}

func stepWords(cluster *view.Cluster) string {
	if cluster.Progress.IsInStep() && cluster.To != "" {
		return string(cluster.From + " → " + cluster.To)
	}
	return cluster.ClassStep.String()
}

func (c *runCard) exceptions() (waits []*wait) {
	for _, summary := range c.Exceptions {
		progress, listed := view.Excused, 0
		if summary.Reason == api.ReasonClusterFailed {
			progress = view.Failed
		}
		for _, note := range summary.Clusters {
			if !c.failed[note.String()] {
				c.failed[note.String()], listed = progress == view.Failed, listed+1
				waits = append(waits, &wait{Progress: progress, Cause: api.Cause{Reason: summary.Reason, Message: note.Message}, Clusters: []api.ClusterReference{note.ClusterReference}})
			}
		}
		if listed == len(summary.Clusters) && listed > 0 {
			waits[len(waits)-1].More = int(summary.Count) - listed
		}
	}
	return waits
}

func (c *runCard) addWaits(all []*wait) {
	slices.SortStableFunc(all, func(a, b *wait) int { return cmp.Compare(a.Progress.Urgency(), b.Progress.Urgency()) })
	c.Waits, c.MoreWaits = all[:min(len(all), waitsShown)], max(len(all)-waitsShown, 0)
	for _, w := range c.Waits {
		c.voice.learn(w.Remedies())
	}
	for _, w := range c.Waits {
		w.Prose = c.voice.say(w.Message)
	}
}

// addEarlierFailures lists the failed steps that a retry, a skip or a later step has put behind the cluster.
func (c *runCard) addEarlierFailures(newestFirst []view.Step) {
	seen := map[string]bool{}
	for _, step := range newestFirst {
		cluster := step.String()
		switch standsNow := c.failed[cluster] && !seen[cluster]; {
		case standsNow:
		case len(c.Failures) < failuresShown:
			step.Message = api.Message(text.Clean(step.Message))
			c.Failures = append(c.Failures, step)
		default:
			c.MoreFailures++
		}
		seen[cluster], c.failed[cluster] = true, true
	}
}

// advice is the end of a message that gives a command. In a past event, that no longer holds.
var advice = regexp.MustCompile(`\. [^.]*: (kubectl|az) .*`)

func (c *runCard) addEvents() {
	for _, event := range slices.Backward(c.History) {
		words := advice.ReplaceAllString(string(event.Message), "")
		isToldAbove := c.voice.hasSaid(words) || c.isAboutAFailure(words)
		switch {
		case len(c.Events) == eventsShown:
			return
		case isToldAbove && event.Event == api.EventHalted:
			words = "The run halted"
		case isToldAbove:
			continue
		}
		event.Message = api.Message(text.Clean(words))
		c.Events = append(c.Events, event)
	}
}

// isAboutAFailure reports whether an event quotes a failure that the card has, as in "shop/dev-1: Pool …".
func (c *runCard) isAboutAFailure(words string) bool {
	return slices.ContainsFunc(strings.Fields(words), func(word string) bool {
		cluster, isQuoted := strings.CutSuffix(word, ":")
		return isQuoted && c.failed[cluster]
	})
}
