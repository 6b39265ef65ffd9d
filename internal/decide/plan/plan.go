package plan

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/version"
)

const defaultMaxLookAge = 2 * time.Minute

// planner is one evaluation of a snapshot.
type planner struct {
	*Snapshot
	now    time.Time
	result Result

	census *census
	slots  *slots
	routes routeCache
	// proven is the newest version that each stage has proven.
	proven map[api.Name]version.Version
	// unfit says why the strategy can start nothing, whatever its runs want.
	unfit api.Cause
}

// Plan decides what all of a strategy's runs do next.
func Plan(snapshot Snapshot, now time.Time) Result {
	snapshot.MaxObservationAge = cmp.Or(snapshot.MaxObservationAge, defaultMaxLookAge)
	p := &planner{Snapshot: &snapshot, now: now, routes: routeCache{known: map[routeKey]api.Message{}}}
	if p.Strategy != nil {
		p.census = takeCensus(p.Strategy, p.Members)
		p.slots = p.countSlots()
		p.proven = p.standingProofs()
		p.unfit = p.strategyProblem()
	}

	runs := make([]*runPlan, len(p.Runs))
	for i, run := range slices.SortedFunc(slices.Values(p.Runs), byRank) {
		runs[i] = p.newRunPlan(run)
		runs[i].advance()
	}
	// Every halt is known before the first permit, since a halted run blocks others.
	for _, run := range runs {
		run.startClusters(runs)
		p.result.Runs = append(p.result.Runs, run.finish())
	}

	if p.Strategy != nil {
		p.result.StrategyStatus = p.strategyStatus()
		p.result.NewRuns = p.runsForBumps(runs)
		p.result.Prune = p.prunable(runs)
	}
	return p.result
}

// byRank puts higher priority first, then age.
func byRank(a, b *api.UpdateRun) int {
	return cmp.Or(cmp.Compare(b.Spec.Priority, a.Spec.Priority), a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
}

func (p *planner) wakeAt(t time.Time) {
	if t.After(p.now) && (p.result.WakeAt.IsZero() || t.Before(p.result.WakeAt)) {
		p.result.WakeAt = t
	}
}

func (p *planner) followsBumps() bool {
	return p.Strategy.Spec.VersionSource == api.VersionSourceCluster
}

// stamp returns the time as the API server will store it, so that an unchanged status compares equal.
func stamp(t time.Time) *metav1.Time { return &metav1.Time{Time: t.Truncate(time.Second)} }

func moment(t time.Time) string { return t.UTC().Format("Mon 2006-01-02 15:04 UTC") }
