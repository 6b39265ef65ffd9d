package simulation

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capz-sluice/sluice/config/crd"
	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/driver/capz"
	"github.com/capz-sluice/sluice/test/memapi"
	"github.com/capz-sluice/sluice/test/simulation/internal/judge"
)

const (
	// momentWithin is how long a step waits for its moment.
	momentWithin = 30 * time.Minute
	// patience is how long the operator has to get the work finished. They give up sooner if Sluice changes nothing for stuckAfter.
	patience, stuckAfter = 12 * time.Hour, 80 * time.Minute
	// quiet is how long nothing may change at the end. It is longer than the catalog's interval.
	quiet = 12 * time.Minute
)

var beginning = time.Date(2027, time.March, 1, 0, 0, 0, 0, time.UTC)

// installation is what all worlds share: Sluice's own CRDs and webhook configuration.
var installation = sync.OnceValue(func() (i struct {
	scheme   *runtime.Scheme
	schemas  memapi.Schemas
	webhooks memapi.Webhooks
},
) {
	var err error
	i.scheme = runtime.NewScheme()
	utilruntime.Must(api.AddToScheme(i.scheme))
	utilruntime.Must(capz.AddToScheme(i.scheme))
	addClassKinds(i.scheme)
	i.schemas, err = memapi.LoadSchemas(crd.Bases)
	utilruntime.Must(err)
	i.webhooks, err = memapi.LoadWebhooks("../../config/webhook/manifests.yaml", "../../config/webhook/match_conditions.yaml")
	utilruntime.Must(err)
	return i
})

// world is everything around Sluice. Only one goroutine at a time acts on it: the loop sees to that.
type world struct {
	ctx   context.Context
	fleet scenario
	loop  *memapi.Loop
	api   *memapi.Server
	judge *judge.Judge

	clusters    map[string]*cluster
	newestImage judge.Image
	sluice      *process
	faults      faults
	operator    operator
	subject     subject
	// moving is true while a restore has paused the Clusters.
	moving bool

	// writes counts all changes to objects, and lastWrite is when Sluice last made one.
	writes    int
	lastWrite time.Time
	// warnings are those of the last write that a person made.
	warnings []string
	options  options
	trace    strings.Builder
}

type options struct {
	// strict checks every write against the CRDs, and traced keeps an account of all that happens.
	strict, traced bool
	// scripted waits long for each moment. Unless onlyJudge is set, it also fails if the story does not go as told.
	scripted, onlyJudge bool
	// begin is the time at which the world begins, if that is not the usual one.
	begin time.Time
}

// outcome is how a world ended.
type outcome struct {
	breach *judge.Breach
	trace  string
	// took is how long it was until every run had finished.
	took time.Duration
}

// tell runs a story to its end, or to the first breach.
func tell(t *testing.T, s story, o options) outcome {
	return inWorld(t, s.seed, s.fleet, o, func(w *world) {
		w.populate()
		w.judge.Ordinary = !slices.ContainsFunc(s.steps, func(one step) bool { return !isOrdinary(one.do) })
		for _, next := range s.steps {
			if w.judge.Breach == nil {
				w.take(next)
			}
		}
	})
}

// inWorld lets things happen in an empty world, and then has the operator finish what is left.
func inWorld(t *testing.T, seed uint64, fleet scenario, o options, happen func(*world)) (result outcome) {
	installed := installation()
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(cmp.Or(o.begin, beginning)))
		ctx, stop := context.WithCancel(t.Context())
		defer time.Sleep(time.Minute) // for goroutines that sleep without a context
		defer stop()
		w := &world{ctx: ctx, fleet: fleet, loop: memapi.NewLoop(seed), judge: judge.New(offered, 1), clusters: map[string]*cluster{}, newestImage: 1, options: o}
		w.api = memapi.NewServer(w.loop, installed.scheme)
		w.api.Schemas, w.api.Webhooks, w.api.Strict, w.api.Validate = installed.schemas, installed.webhooks, o.strict, w.admitAsCAPI
		w.api.Watch(w.stored)
		w.installCAPI()
		w.installClasses()
		w.everyMinute()
		happen(w)
		result.took = w.finish()
		result.breach, result.trace = w.judge.Breach, w.trace.String()
	})
	return result
}

func (w *world) populate() {
	for _, m := range w.fleet.clusters {
		w.addCluster(m)
	}
	w.startSluice()
	for _, name := range w.fleet.strategyNames() {
		utilruntime.Must(w.person().Create(w.ctx, w.fleet.strategy(name)))
	}
	w.wait(30 * time.Second)
}

func (w *world) everyMinute() {
	w.loop.After(time.Minute+time.Microsecond, func() {
		w.judge.Tick()
		if time.Now().Minute()%5 == 0 {
			w.applyAgain()
		}
		if w.fleet.attentive || w.faults.over {
			w.followAdvice()
		}
		w.everyMinute()
	})
}

func (w *world) take(next step) {
	if next.when != "" && !w.await(next.when) {
		w.failf("the story's moment comes", "%s did not within %s:%s", next.when, momentWithin, w.describe())
	}
	w.wait(next.after)
	if w.judge.Breach != nil || next.do == nil {
		return
	}
	if w.options.traced {
		w.logf("ACT %s", literal(next.do))
	}
	if err := next.do.on(w); err != nil {
		w.logf("    not done: %v", err)
		w.failf("the story goes as told", "%s: %v", literal(next.do), err)
	}
}

// failf reports that a scripted story has not gone as told.
func (w *world) failf(rule, format string, args ...any) {
	if w.options.scripted && !w.options.onlyJudge {
		w.judge.Report(&judge.Breach{Promise: "story", Rule: rule, Detail: fmt.Sprintf(format, args...)})
	}
}

func (w *world) wait(length time.Duration) { w.waitUntil(length, func() bool { return false }) }

// waitUntil also ends at a breach.
func (w *world) waitUntil(limit time.Duration, done func() bool) bool {
	return w.loop.RunUntil(limit, func() bool { return w.judge.Breach != nil || done() })
}

func (w *world) await(m moment) bool {
	seen, limit := -1, momentWithin
	if !w.options.scripted {
		limit = momentWithin / 3 // or the upgrade would mostly be over before the next act
	}
	return w.waitUntil(limit, func() (found bool) {
		if seen != w.writes {
			seen = w.writes
			w.subject, found = w.find(m)
		}
		return found
	})
}

// finish ends the faults, and waits until all work is done and Sluice has stopped writing.
func (w *world) finish() (took time.Duration) {
	w.logf("the faults end")
	w.endFaults()
	began := time.Now()
	giveUp, finished := began.Add(patience), began
	for w.judge.Breach == nil {
		w.wait(time.Minute)
		switch left := w.unfinished(); {
		case left == "" && time.Since(w.lastWrite) > quiet && time.Since(finished) > quiet:
			w.judge.AtRest()
			w.judgeLeftovers()
			return finished.Sub(beginning)
		case left == "" && time.Now().After(giveUp):
			w.judge.Report(&judge.Breach{Promise: judge.Progress, Rule: "objects stop changing at rest", Detail: "Sluice still writes"})
		case time.Now().After(giveUp) || min(time.Since(w.lastWrite), time.Since(began)) > stuckAfter:
			w.judge.Report(&judge.Breach{Promise: judge.Progress, Rule: "Sluice's advice gets the work finished (" + left + ")", Detail: w.describe()})
		case left != "":
			finished = time.Now()
		}
	}
	return 0
}

func (w *world) stored(change memapi.Change) {
	w.writes++
	switch change.User {
	case judge.Sluice:
		w.lastWrite = time.Now()
	case "":
	default:
		w.warnings = change.Warnings
	}
	if w.options.traced {
		w.logChange(change)
	}
	w.judge.Stored(judge.Write(change))
	w.classStored(change)
	if c := w.clusters[change.Object().GetName()]; c != nil && change.User != "" {
		c.topology.changed(change)
	}
	if c := w.clusters[change.Object().GetLabels()[clusterv1.ClusterNameLabel]]; c != nil && change.User == judge.Sluice {
		c.asoObjectChanged(change)
	}
	if c := w.clusters[change.Object().GetLabels()[clusterv1.ClusterNameLabel]]; c != nil && c.classless && change.User != "" && change.Old != nil {
		c.partChanged(change)
	}
}

func (w *world) person() client.Client { return w.api.Client("ada") }

func (w *world) allClusters() []*cluster {
	return slices.SortedFunc(maps.Values(w.clusters), func(a, b *cluster) int { return cmp.Compare(a.name, b.name) })
}

// dice are for one purpose at this moment.
func (w *world) dice(purpose ...string) memapi.Dice { return w.loop.Dice.For(purpose...).Now() }
