package aks_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/capz-sluice/sluice/test/aks"
)

const week = 7 * 24 * time.Hour

func mixedCluster() aks.ExistingCluster {
	return aks.ExistingCluster{Pools: []aks.ExistingPool{
		{Name: "system", Mode: "System", Count: 1},
		{Name: "user", Count: 3, Properties: &props{"enableAutoScaling": true, "minCount": 1, "maxCount": 4}},
		{Name: "spot", Count: 2, Properties: &props{"scaleSetPriority": "Spot"}},
	}}
}

// weekOf returns what a week of weather does to the nodes of "shop", which is alone or has a neighbour. Times count from its start.
func weekOf(t *testing.T, weather aks.Weather, neighbour bool) (events aks.NodeLog) {
	simulate(t, mixedCluster(), func(w timedWorld) {
		before, _ := w.NodeLog(w.t.Context())
		start := time.Now()
		w.Expect(w.StartWeather(w.t.Context(), weather)).To(Succeed())
		if neighbour {
			w.Expect(w.create(mixedCluster())).NotTo(BeEmpty())
		}
		w.wait(week)
		log, err := w.NodeLog(w.t.Context())
		w.Expect(err).NotTo(HaveOccurred())
		events = log[len(before):].Of("shop")
		for i := range events {
			events[i].Time = time.Time{}.Add(events[i].Time.Sub(start))
		}
	})
	return events
}

func TestWeatherDependsOnlyOnTheSeedAndTheCluster(t *testing.T) {
	g := NewWithT(t)
	// Creating the neighbour takes a moment, which makes that week longer.
	const compared = 200
	alone := weekOf(t, aks.Weather{Seed: 7}, false)[:compared]
	g.Expect(weekOf(t, aks.Weather{Seed: 7}, true)[:compared]).To(Equal(alone))
	g.Expect(weekOf(t, aks.Weather{Seed: 8}, false)[:compared]).NotTo(Equal(alone))

	first := func(cluster string) aks.Episode {
		for episode := range aks.Forecast(7, cluster) {
			return episode
		}
		panic("the forecast is endless")
	}
	g.Expect(first("dev")).NotTo(Equal(first("prod")))
}

func TestAWeekHasEveryKindOfWeatherAndSparesWhatItMust(t *testing.T) {
	for seed := range uint64(5) {
		g := NewWithT(t)
		seen, unwell := map[aks.NodeState]bool{}, map[string]aks.NodeEvent{}
		var evictions, provisioned int
		for _, e := range weekOf(t, aks.Weather{Seed: seed}, false) {
			seen[e.State] = true
			if earlier, was := unwell[e.Node]; was {
				g.Expect(e.Time.Sub(earlier.Time)).To(BeNumerically("<", time.Hour), "%v", earlier)
				delete(unwell, e.Node)
			}
			switch {
			case e.Pool == "":
				provisioned++
			case e.Pool == "spot" && e.State == aks.NodeGone:
				evictions++
			case e.State != aks.NodeRunning && e.State != aks.NodeGone:
				unwell[e.Node] = e
			}
			g.Expect(len(unwell)).To(BeNumerically("<=", 1), "%v", unwell)
			g.Expect(e).NotTo(And(HaveField("Pool", "system"), HaveField("State", aks.NodeNotReady)), "that pool has one node")
		}
		g.Expect([]int{evictions, provisioned}).To(HaveEach(BeNumerically(">", 0)))
		for _, state := range []aks.NodeState{aks.NodeNotReady, aks.NodeStarting, aks.NodeLeaving, aks.NodeDeallocated, aks.NodeQuarantined} {
			g.Expect(seen).To(HaveKey(state))
		}
	}
}

func TestWeatherKeepsToItsTargetAndEndsCleanly(t *testing.T) {
	simulate(t, mixedCluster(), func(w timedWorld) {
		ctx, target := w.t.Context(), aks.Target{Cluster: "late"}
		weather := aks.Weather{Target: target, Actions: []aks.NodeAction{aks.FailNodes}}
		w.Expect(w.StartWeather(ctx, weather)).To(Succeed())
		w.expectRefusal(w.StartWeather(ctx, weather), "has weather already")
		w.expectRefusal(w.StartWeather(ctx, aks.Weather{Actions: []aks.NodeAction{aks.RepairNodes}}), "is not one of")
		late := mixedCluster()
		late.Name = "late"
		w.Expect(w.create(late)).NotTo(BeEmpty())
		log := func() aks.NodeLog {
			events, _ := w.NodeLog(ctx)
			return events
		}

		w.wait(week)
		w.Eventually(func() aks.NodeLog { return log().At(time.Now()) }, week, time.Minute).Should(ContainElement(HaveField("State", aks.NodeNotReady)))
		w.Expect(w.StopWeather(ctx, target)).To(Succeed())
		stopped := log()
		w.Expect(stopped.At(time.Now())).To(HaveEach(HaveField("State", aks.NodeRunning)))
		w.Expect(stopped.Of("late")).To(HaveEach(HaveField("State", BeElementOf(aks.NodeRunning, aks.NodeNotReady))))
		w.Expect(stopped.Of("shop")).To(HaveLen(6), "its nodes were created, and no more")
		w.wait(week)
		w.Expect(log()).To(Equal(stopped))
	})
}
