package simulation

import (
	"flag"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/go-logr/logr"
	ctrl "sigs.k8s.io/controller-runtime"

	"github.com/capz-sluice/sluice/test/simulation/internal/judge"
)

var (
	seeds     = flag.Uint64("seeds", 1000, "how many random stories to tell")
	firstSeed = flag.Uint64("first-seed", 1, "the seed to begin with")
	seed      = flag.Uint64("seed", 0, "tell this one story, shrunk if it fails, and print all that happens in it")
	onlyClass = flag.Bool("only-classes", false, "pass over the seeds that move no cluster to another class")
	keepGoing = flag.Bool("keep-going", false, "name every seed that fails, and shrink the first for each rule")
)

// shortSeeds is the most that -short tells.
const shortSeeds = 100

func TestMain(m *testing.M) {
	ctrl.SetLogger(logr.Discard())
	// A world makes much garbage and keeps little.
	debug.SetGCPercent(800)
	os.Exit(m.Run())
}

// optionsOf has one world in sixteen check every write against the CRDs, which takes several times as long.
func optionsOf(seed uint64) options { return options{strict: seed%16 == 1} }

func TestRandomStories(t *testing.T) {
	if *seed != 0 {
		replay(t, *seed)
		return
	}
	count := *seeds
	if testing.Short() {
		count = min(count, shortSeeds)
	}
	var next atomic.Uint64
	var first sync.Once
	var rules sync.Map
	next.Store(*firstSeed - 1)
	for worker := range runtime.GOMAXPROCS(0) {
		t.Run(fmt.Sprint("worker", worker), func(t *testing.T) {
			t.Parallel()
			for end, n := *firstSeed+count, next.Add(1); n < end; n = next.Add(1) {
				if *onlyClass && !movesClasses(n) {
					continue
				}
				switch breach := tell(t, storyOf(n), optionsOf(n)).breach; {
				case breach == nil:
				case *keepGoing:
					t.Errorf("seed %d: %v", n, breach)
					if _, known := rules.LoadOrStore(breach.Rule, n); !known {
						t.Logf("It shrinks to:\n%s", literal(shrunk(t, n, breach)))
					}
				default:
					next.Store(end)
					first.Do(func() {
						t.Errorf("seed %d: %v\nIt shrinks to:\n%s\nTo see what happens: go test ./test/simulation -run RandomStories -seed %d", n, breach, literal(shrunk(t, n, breach)), n)
					})
				}
			}
		})
	}
}

// shrunk returns the shortest story that it can find with the same kind of breach.
func shrunk(t *testing.T, seed uint64, breach *judge.Breach) story {
	return shrink(storyOf(seed), func(candidate story) bool {
		found := tell(t, candidate, optionsOf(seed)).breach
		return found != nil && found.Rule == breach.Rule
	})
}

func replay(t *testing.T, seed uint64) {
	s, o := storyOf(seed), optionsOf(seed)
	if breach := tell(t, s, o).breach; breach != nil {
		s = shrunk(t, seed, breach)
	}
	o.traced = true
	result := tell(t, s, o)
	t.Logf("\n%s\n%s", result.trace, literal(s))
	if result.breach != nil {
		t.Error(result.breach)
	}
}

func TestASeedReplays(t *testing.T) {
	for seed := range uint64(12) {
		if first, second := tell(t, storyOf(seed), options{traced: true}), tell(t, storyOf(seed), options{traced: true}); first.trace != second.trace {
			t.Errorf("seed %d has two histories:\n%s\n\n%s", seed, first.trace, second.trace)
		}
	}
}
