package monitor_test

import (
	"context"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/observe/monitor"
)

const interval = 30 * time.Second

var noon = time.Date(2026, time.March, 2, 12, 0, 0, 0, time.UTC)

// wellCluster is healthy whenever it can be read.
type wellCluster struct {
	now  time.Time
	last monitor.HealthResult
	// nodesError, if it is set, is the reply in place of the nodes.
	nodesError string
}

func (c *wellCluster) Health(context.Context, *fleet.Cluster) *fleet.Health {
	if c.nodesError != "" {
		return &fleet.Health{Time: c.now, NodesError: c.nodesError}
	}
	return &fleet.Health{Time: c.now, Nodes: &fleet.NodeState{}}
}

// observe reads the cluster once, some time after the last read.
func (c *wellCluster) observe(after, every time.Duration, continued bool) (series fleet.Series, changed bool) {
	c.now = c.now.Add(after)
	job := monitor.NewHealth(c, interval, nil).Job(fleet.ObservationRequest{Cluster: &fleet.Cluster{}}, every)
	c.last, changed = job.Read(context.Background(), c.last, continued)
	return c.last.Record.Series, changed
}

func TestWhichGapsBetweenObservationsCountAsHealthy(t *testing.T) {
	const seldom = 40 * time.Minute
	for name, test := range map[string]struct {
		firstEvery, gap time.Duration
		continued       bool
		counts          bool
	}{
		"one interval":                     {interval, interval, true, true},
		"a crowded subscription":           {interval, interval + monitor.LongestDelay, true, true},
		"a pool that was stuck":            {interval, interval + monitor.LongestDelay + time.Second, true, false},
		"a cluster that was seldom wanted": {seldom, seldom, true, true},
		"from a step to its soak":          {interval, 2 * interval, false, true},
		"a time when nobody wanted it":     {interval, 2*interval + time.Second, false, false},
	} {
		t.Run(name, func(t *testing.T) {
			cluster := &wellCluster{now: noon}
			cluster.observe(0, test.firstEvery, false)
			series, _ := cluster.observe(test.gap, interval, test.continued)
			want := time.Duration(0)
			if test.counts {
				want = test.gap
			}
			NewWithT(t).Expect(series.PassedBetween(noon, cluster.now)).To(Equal(want))
		})
	}
}

func TestLateObservationsPauseASeriesAndSayWhy(t *testing.T) {
	g, cluster := NewWithT(t), &wellCluster{now: noon}
	cluster.observe(0, interval, false)
	cluster.observe(interval, interval, true)
	series, changed := cluster.observe(time.Hour, interval, true)
	g.Expect(changed).To(BeTrue())
	g.Expect(series.Awaits()).To(ContainSubstring("more than 10 minutes behind"))

	series, _ = cluster.observe(time.Hour, interval, true)
	g.Expect(series.Passing()).To(BeFalse())

	cluster.observe(interval, interval, true)
	series, _ = cluster.observe(interval, interval, true)
	g.Expect(series.PassedBetween(noon, cluster.now)).To(Equal(2 * interval))
}

func TestLatenessHidesNoBadResultAndAddsNone(t *testing.T) {
	g := NewWithT(t)
	add := func(series fleet.Series, outcome fleet.Outcome) fleet.Series {
		return monitor.DiscountGap(series, series.Add(fleet.Measurement{Time: series.Last.Time.Add(time.Hour), Outcome: outcome}), interval)
	}
	bad := add(fleet.PassingUntil(noon), fleet.Bad)
	g.Expect(bad.BadInARow).To(Equal(1))
	g.Expect(add(bad, fleet.Passed)).To(And(HaveField("BadInARow", 0), HaveField("Passing()", true)))
	g.Expect(add(fleet.PassingUntil(noon), fleet.Passed)).To(And(HaveField("BadResults", 0), HaveField("ErrorsInARow", 0)))
}

func TestTheSecondLostLookIsNewsSinceItPausesASoak(t *testing.T) {
	cluster := &wellCluster{now: noon}
	cluster.observe(0, interval, false)
	cluster.nodesError = "no route"
	var news []bool
	for range 3 {
		_, changed := cluster.observe(interval, interval, true)
		news = append(news, changed)
	}
	NewWithT(t).Expect(news).To(Equal([]bool{true, true, false}))
}
