// Package soak takes the planner through a day's soak in an ordinary week, in simulated time.
//
// The planner, the reader of nodes and the record of health are Sluice's own. Azure, ASO and the nodes are a model.
package soak

import (
	"fmt"
	"math/rand/v2"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/plan"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// Length is that of the soak.
const Length = 24 * time.Hour

const (
	// probeInterval is the manager's default.
	probeInterval = 30 * time.Second
	patience      = 3 * Length
	region        = "somewhere"
)

var (
	beginning = time.Date(2026, time.March, 2, 9, 0, 0, 0, time.UTC)
	soaking   = version.Of("v1.35.2")
)

// Week is a stage that has just been upgraded, and the weather that it meets.
type Week struct {
	Members int
	Seed    uint64
	// BreaksOneNodeIn, unless it is zero, has the version leave that share of each user pool's nodes not Ready for good, from the soak's first minute.
	BreaksOneNodeIn int
}

// Result is how a soak ended. If it has neither opened nor halted, it had not ended after three days.
type Result struct {
	// Length is from when the gate was reached.
	Length time.Duration
	Opened bool
	Halt   api.Message
}

// Simulate runs one soak.
func Simulate(week Week) Result {
	random := rand.New(rand.NewPCG(week.Seed, 0))
	snapshot := newSnapshot()
	placer, run := fleet.NewPlacer([]api.UpdateStrategy{*snapshot.Strategy}), snapshot.Runs[0]
	members := map[fleet.Key]*member{}
	for i := range week.Members {
		// Half were upgraded by this run. The others had the version already, so no permit vouches for them.
		m := newMember(fmt.Sprintf("c%05d", i), i%2 == 0, week.BreaksOneNodeIn, random)
		m.Placement = placer.Place(&m.Identity)
		members[m.Key], snapshot.Members = m, append(snapshot.Members, &m.Member)
	}
	var reached time.Time
	for now := beginning; now.Sub(beginning) < patience; now = now.Add(probeInterval) {
		result := plan.Plan(snapshot, now)
		run.Status, snapshot.Strategy.Status = result.Runs[0].Status, result.StrategyStatus
		if gates := run.Status.Stages[0].Gates; len(gates) > 0 && reached.IsZero() {
			reached = gates[0].StartTime.Time
		}
		switch {
		case run.Status.Halt != nil:
			return Result{Length: now.Sub(reached), Halt: run.Status.Halt.Message}
		case run.Status.Phase == api.RunCompleted:
			return Result{Length: now.Sub(reached), Opened: true}
		}
		wanted := map[fleet.Key]bool{}
		for _, request := range result.Requests.Observations {
			wanted[request.Cluster.Key] = true
		}
		for _, listed := range snapshot.Members {
			m := members[listed.Key]
			m.advance(now, !reached.IsZero())
			m.observe(now, wanted[m.Key], snapshot.Strategy)
		}
	}
	return Result{Length: patience}
}

func newSnapshot() plan.Snapshot {
	strategy := &api.UpdateStrategy{ObjectMeta: metav1.ObjectMeta{Name: "fleet"}, Spec: api.UpdateStrategySpec{
		VersionSource: api.VersionSourceUpdateRun,
		Stages:        []api.Stage{{Name: "dev", ClusterSelector: &metav1.LabelSelector{}, Gates: api.Gates{AfterGates: []api.Gate{{Name: "bake", Soak: api.DurationOf(Length)}}}}},
	}}
	run := &api.UpdateRun{
		ObjectMeta: metav1.ObjectMeta{Name: "up", UID: "up", CreationTimestamp: metav1.NewTime(beginning)},
		Spec:       api.UpdateRunSpec{StrategyName: strategy.Name, Attempt: 1, Upgrade: api.Upgrade{Type: api.UpgradeFull, KubernetesVersion: api.TargetVersion(soaking.String())}},
	}
	return plan.Snapshot{
		StrategyName: strategy.Name, Strategy: strategy, Runs: []*api.UpdateRun{run},
		Catalogs: version.Catalogs{region: version.NewCatalog(region, []api.OfferedVersion{{Version: soaking.API()}})},
	}
}
