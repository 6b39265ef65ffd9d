package simulation

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

var (
	seeds = flag.Uint64("seeds", 1000, "how many worlds to simulate")
	seed  = flag.Uint64("seed", 0, "replay this one world, and print all that happens in it")
)

func TestPromisesHold(t *testing.T) {
	if *seed != 0 {
		w := simulate(*seed)
		t.Log("\n" + strings.Join(w.trace, "\n"))
		if w.breach != nil {
			t.Fatal(w.breach)
		}
		return
	}
	shards := uint64(runtime.GOMAXPROCS(0))
	for shard := range shards {
		t.Run(fmt.Sprint("shard", shard), func(t *testing.T) {
			t.Parallel()
			for seed := 1 + shard; seed <= *seeds; seed += shards {
				if w := simulate(seed); w.breach != nil {
					t.Fatalf("%v\nreplay: go test ./test/simulation -v -run PromisesHold -seed %d", w.breach, seed)
				}
			}
		})
	}
}

func TestASeedReplays(t *testing.T) {
	for seed := range uint64(10) {
		if !slices.Equal(simulate(seed).trace, simulate(seed).trace) {
			t.Errorf("seed %d gave two different histories", seed)
		}
	}
}

// TestItHasTeeth compiles Sluice without one safety rule at a time, and expects the simulation to notice.
func TestItHasTeeth(t *testing.T) {
	if testing.Short() {
		t.Skip("it compiles the core several times")
	}
	for _, mutant := range []struct{ rule, file, old, mutated, noticed string }{
		{"a stage waits for all its clusters", "decide/plan/stage.go", "finished && !g.busy() && g.cause.IsZero()", "finished && (!g.busy() || s.done > 0) && g.cause.IsZero()", "order:|truth:"},
		{"a slot must be free", "decide/plan/slots.go", " && g.stage.inFlight < g.stage.concurrency()", "", "limits:"},
		{"a soak lasts its length", "decide/plan/soak_timer.go", "c.ProvenUntil) >= t.length", "c.ProvenUntil) >= 0", "order:"},
		{"the hook asks whether the run may go on", "decide/step/hooks.go", "s.startHold(permit, now); !cause.IsZero()", "s.startHold(permit, now); false", "limits:"},
		{"a step ends with Ready nodes", "decide/step/nodes.go", "if trouble.IsZero() {\n\t\treturn", "if true {\n\t\treturn", "truth:"},
		{"every pool counts", "decide/step/pools.go", "u.Strategy, u.to); !behind.IsZero() {\n\t\treturn", "u.Strategy, u.to); false {\n\t\treturn", "truth:"},
		{"a hold keeps a step from starting", "decide/step/start.go", "case !hold.IsZero() && !permit.IsNodeImageOnly():", "case false:", "cannot finish:"},
		{"a repair halts no run", "model/fleet/nodes.go", "return max(count, 1)", "return min(count, 0)", "progress:"},
	} {
		t.Run(mutant.rule, func(t *testing.T) {
			overlay := overlayWith(t, filepath.Join("..", "..", "internal", mutant.file), mutant.old, mutant.mutated)
			output, err := exec.CommandContext(t.Context(), "go", "test", "-vet=off", "-ldflags=-s -w", "-overlay", overlay, "-run", "PromisesHold", ".").CombinedOutput()
			noticed := slices.ContainsFunc(strings.Split(mutant.noticed, "|"), func(breach string) bool { return strings.Contains(string(output), breach) })
			if err == nil || !noticed {
				t.Errorf("want a breach of %q, got:\n%s", mutant.noticed, output)
			}
		})
	}
}

func overlayWith(t *testing.T, file, old, mutated string) string {
	t.Helper()
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	file, err := filepath.Abs(file)
	must(err)
	source, err := os.ReadFile(file)
	must(err)
	if strings.Count(string(source), old) != 1 {
		t.Fatalf("%s no longer has the rule %q exactly once", file, old)
	}
	replacement, overlay := filepath.Join(t.TempDir(), "mutant.go"), filepath.Join(t.TempDir(), "overlay.json")
	must(os.WriteFile(replacement, []byte(strings.Replace(string(source), old, mutated, 1)), 0o600))
	description, err := json.Marshal(map[string]map[string]string{"Replace": {file: replacement}})
	must(err)
	must(os.WriteFile(overlay, description, 0o600))
	return overlay
}
