// Package simulation runs Sluice's decisions against a modelled world that is late, forgetful and crashes,
// and checks the promises at every step. A seed decides everything, so any failure can be replayed.
package simulation

import (
	"fmt"
	"math/rand/v2"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

const (
	region = "somewhere"
	// maxLag bounds how old a cache is, and how late CAPI acts on an answer.
	maxLag = 40 * time.Second
)

var (
	beginning = time.Date(2026, time.March, 2, 9, 0, 0, 0, time.UTC)
	target    = version.Of("v1.35.2")
	offered   = []api.Version{"v1.32.9", "v1.33.7", "v1.33.8", "v1.34.5", "v1.34.6", "v1.35.1", "v1.35.2"}
)

// stored is an object on the API server, and the cache's copy of it, which lags.
type stored[T any] struct {
	live, cached *T
	staleSince   time.Time
}

func (s *stored[T]) write(object *T, now time.Time) {
	if s.live == s.cached {
		s.staleSince = now
	}
	s.live = object
}

func (s *stored[T]) catchUp(w *world) {
	if s.live != s.cached && (!w.stormy || w.chance(2) || w.now.Sub(s.staleSince) >= maxLag) {
		s.cached = s.live
	}
}

// world is everything around Sluice.
type world struct {
	random *rand.Rand
	now    time.Time
	// stormy is true while things go wrong. Once it is not, every run must finish.
	stormy bool
	// ordinary is true for a world that has had nothing but weather.
	ordinary bool

	clusters  []*cluster
	strategy  stored[api.UpdateStrategy]
	runs      []*stored[api.UpdateRun]
	approvals []*api.UpdateApproval
	catalogs  version.Catalogs
	manager   manager

	serial int
	trace  []string
	breach error
}

func (w *world) chance(oneIn int) bool { return w.random.IntN(oneIn) == 0 }

func (w *world) upTo(longest time.Duration) time.Duration {
	return time.Duration(w.random.Int64N(int64(longest)))
}

func (w *world) logf(format string, args ...any) {
	w.trace = append(w.trace, fmt.Sprintf("%9s ", w.now.Sub(beginning).Round(time.Second))+fmt.Sprintf(format, args...))
}

func (w *world) meta(name string) metav1.ObjectMeta {
	w.serial++
	return metav1.ObjectMeta{Name: name, UID: types.UID(fmt.Sprint("uid-", w.serial)), Generation: 1, CreationTimestamp: metav1.NewTime(w.now.Truncate(time.Second))}
}

func newWorld(seed uint64) *world {
	w := &world{random: rand.New(rand.NewPCG(seed, 0)), now: beginning, stormy: seed%5 != 0, ordinary: seed%5 == 0}
	var versions []api.OfferedVersion
	for _, v := range offered {
		versions = append(versions, api.OfferedVersion{Version: v})
	}
	w.catalogs = version.Catalogs{region: version.NewCatalog(region, versions)}

	strategy := &api.UpdateStrategy{ObjectMeta: w.meta("fleet")}
	strategy.Spec.VersionSource = []api.VersionSource{api.VersionSourceUpdateRun, api.VersionSourceCluster}[w.random.IntN(2)]
	for i := range 1 + w.random.IntN(3) {
		strategy.Spec.Stages = append(strategy.Spec.Stages, w.newStage(api.Name(fmt.Sprint("stage", i)), i))
	}
	if w.chance(3) {
		strategy.Spec.MaxAllowedFailures = new(intstr.FromInt32(1))
	}
	if w.chance(3) {
		strategy.Spec.Spread = []api.Spread{{Label: "pair", MaxConcurrency: 1}}
	}
	w.strategy = stored[api.UpdateStrategy]{live: strategy, cached: strategy}
	w.manager.restart(w)
	return w
}

func (w *world) newStage(name api.Name, index int) api.Stage {
	stage := api.Stage{Name: name}
	stage.MaxConcurrency = []*intstr.IntOrString{nil, new(intstr.FromInt32(1)), new(intstr.FromInt32(2)), new(intstr.FromString("50%"))}[w.random.IntN(4)]
	if w.chance(2) {
		stage.AfterGates = []api.Gate{{Name: name + "-soak", Soak: "3m"}}
	}
	if w.chance(3) {
		stage.BeforeGates = []api.Gate{{Name: name + "-approval", Approval: &api.ApprovalGate{}}}
	}
	if w.chance(6) {
		for hour := range 20 {
			stage.Windows = append(stage.Windows, api.Window{Schedule: api.Schedule{Start: fmt.Sprintf("%02d:10", (hour+9)%24)}, Duration: "45m"})
		}
	}
	groups := []api.Name{name}
	if w.chance(2) {
		groups = []api.Name{name + "-a", name + "-b"}
		stage.Groups = []api.Group{{Name: groups[0]}, {Name: groups[1], Limits: api.Limits{MaxConcurrency: new(intstr.FromInt32(2))}}}
	}
	for range 1 + w.random.IntN(3) {
		group, at := groups[w.random.IntN(len(groups))], version.Of(offered[1+w.random.IntN(len(offered)-1)])
		w.addCluster(fmt.Sprint("c", len(w.clusters)), index, group, at)
	}
	return stage
}

func (w *world) addCluster(name string, stage int, group api.Name, at version.Version) *cluster {
	c := &cluster{stage: stage, group: group, desired: at, reached: map[version.Version]time.Time{at: beginning}, holds: map[string]time.Time{}}
	c.identity = fleet.Identity{
		Key: fleet.Key{Namespace: "default", Name: name}, UID: types.UID(name),
		Labels: map[string]string{"fleet": "fleet", api.GroupLabel: string(group), "pair": fmt.Sprint(w.random.IntN(3))},
	}
	for _, partName := range []string{"", "system", "user"} {
		c.parts = append(c.parts, &part{name: partName, requested: at, actual: at})
	}
	c.publish(w.now)
	c.view.cached = c.view.live
	w.clusters = append(w.clusters, c)
	w.logf("%s is in %s at %s", name, group, at)
	return c
}

// simulate returns the world of a seed at its end: finished, or in breach.
func simulate(seed uint64) *world {
	w := newWorld(seed)
	w.askForUpgrade()
	w.runToEnd()
	return w
}

func (w *world) runToEnd() {
	const storm, patience = 40 * time.Minute, 8 * time.Hour
	began := w.now
	for w.breach == nil && (w.stormy || !w.finished()) {
		w.now = w.now.Add(5*time.Second + w.upTo(25*time.Second))
		if w.stormy = w.stormy && w.now.Sub(began) < storm; w.stormy {
			w.makeTrouble()
		}
		w.operate()
		actors := []func(){w.syncCaches, w.runCAPI, w.runAzure, w.runWeather, w.look, w.plan, w.followPermits}
		w.random.Shuffle(len(actors), func(i, j int) { actors[i], actors[j] = actors[j], actors[i] })
		for _, act := range actors {
			act()
		}
		if w.now.Sub(began) > patience {
			w.breachf("a healthy fleet did not finish: %s", w.describeRuns())
		}
	}
}

func (w *world) syncCaches() {
	w.strategy.catchUp(w)
	for _, run := range w.runs {
		run.catchUp(w)
	}
	for _, c := range w.clusters {
		c.view.catchUp(w)
		for _, permit := range c.permits {
			permit.catchUp(w)
		}
	}
}

func (w *world) finished() bool {
	for _, c := range w.clusters {
		if !c.isAt(target) || c.upgradeOpen {
			return false
		}
	}
	for _, run := range w.runs {
		if run.live != nil && run.live.Status.Phase != api.RunCompleted {
			return false
		}
	}
	return true
}

func (w *world) describeRuns() (text string) {
	for _, run := range w.runs {
		if run.live != nil {
			text += fmt.Sprintf("\n%s is %s: %v", run.live.Name, run.live.Status.Phase, api.Summary(run.live.Status.Conditions))
		}
	}
	return text
}
