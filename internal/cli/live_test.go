package cli_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"k8s.io/cli-runtime/pkg/genericiooptions"

	"github.com/capz-sluice/sluice/internal/cli"
	"github.com/capz-sluice/sluice/internal/cli/command"
	"github.com/capz-sluice/sluice/internal/cli/view"
)

const (
	patience = time.Minute
	oneStage = `{metadata: {name: shop}, spec: {versionSource: UpdateRun, stages: [{name: dev}]}}`
)

// background is a command that is still running.
type background struct {
	out  *gbytes.Buffer
	code chan command.ExitCode
}

func (w *world) start(line string) background {
	b := background{gbytes.NewBuffer(), make(chan command.ExitCode, 1)}
	ctx, interrupt := context.WithCancel(w.t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		b.code <- cli.Run(ctx, w.env(genericiooptions.IOStreams{Out: b.out, ErrOut: b.out}), strings.Fields(line))
	})
	w.t.Cleanup(func() { interrupt(); running.Wait() })
	return b
}

// ticking lets a second pass before each look at the value.
func ticking[T any](w *world, value T) func() T {
	return func() T {
		w.clock.Step(time.Second)
		return value
	}
}

func oneCluster(t *testing.T, others ...aks) (*WithT, *world) {
	w := newWorld(t, oneStage, append(others, aks{name: "dev-1", version: "v1.34.6"})...)
	w.do("run shop --to 1.35")
	g := NewWithT(t)
	g.SetDefaultEventuallyTimeout(patience)
	return g, w
}

func TestStatusExitCodes(t *testing.T) {
	for name, test := range map[string]struct {
		others []aks
		flags  string
		then   func(*world)
		code   command.ExitCode
		says   string
	}{
		"completed":       {then: func(w *world) { w.finish(run) }, code: 0, says: "Completed: The rollout"},
		"with exceptions": {others: []aks{{name: "lab", version: "v1.34.6"}}, then: func(w *world) { w.finish(run) }, code: 3, says: "except for: Unassigned"},
		"halted":          {then: func(w *world) { w.fail("dev-1", run, drainErr) }, code: 4, says: "Halted: .*PodDisruptionBudget"},
		"timed out":       {flags: "--timeout 1d", then: func(w *world) { w.clock.Step(24 * time.Hour) }, code: 5, says: "has not ended within 1d"},
		"deleted":         {then: func(w *world) { w.check(w.Delete(w.t.Context(), w.run(run))) }, code: 1, says: "has been deleted"},
	} {
		t.Run(name, func(t *testing.T) {
			g, w := oneCluster(t, test.others...)
			status := w.start("status " + run + " " + test.flags)
			g.Eventually(status.out).Should(gbytes.Say("Running: "))
			g.Expect(status.code).NotTo(Receive())

			test.then(w)
			g.Eventually(ticking(w, status.code)).Should(Receive(Equal(test.code)))
			g.Expect(status.out).To(gbytes.Say(test.says))
		})
	}
}

func TestStatusIgnoresAHaltFromBeforeTheRetry(t *testing.T) {
	g, w := oneCluster(t)
	w.fail("dev-1", run, drainErr)
	w.try("retry " + run)
	status := w.start("status " + run)
	g.Eventually(status.out).Should(gbytes.Say("Waiting for Sluice to take up"))

	w.reconcile()
	w.finish(run)
	g.Eventually(ticking(w, status.code)).Should(Receive(Equal(command.ExitOK)))
}

func TestStatusOutlastsAnOutage(t *testing.T) {
	g, w := oneCluster(t)
	status := w.start("status " + run)
	g.Eventually(status.out).Should(gbytes.Say("Running: "))

	w.deny("UpdateRun", errors.New("connection refused"))
	g.Eventually(ticking(w, status.out)).Should(gbytes.Say("trying again: connection refused"))
	w.finish(run)
	w.deny("", nil)
	g.Eventually(ticking(w, status.code)).Should(Receive(Equal(command.ExitOK)))
}

func TestWatchPrintsEachChangeAndEndsWithTheRun(t *testing.T) {
	g, w := oneCluster(t)
	watch := w.start("get " + run + " --watch")
	g.Eventually(watch.out).Should(gbytes.Say("● shop/dev-1"))
	for range 5 {
		g.Eventually(w.clock.HasWaiters).Should(BeTrue())
		w.clock.Step(time.Second)
	}
	g.Expect(strings.Count(string(watch.out.Contents()), "shop-1-35  Running")).To(Equal(1), "a clock that runs is no change")

	// From here on, only the watches can bring news.
	w.deny("UpdateRunList", errors.New("listed again"))
	w.fail("dev-1", run, drainErr)
	g.Eventually(ticking(w, watch.out)).Should(gbytes.Say("✗ shop/dev-1"))
	w.do("retry " + run)
	w.finish(run)
	g.Eventually(ticking(w, watch.code)).Should(Receive(Equal(command.ExitOK)))
	g.Expect(watch.out).To(gbytes.Say("✓ shop-1-35  Completed"))
	g.Expect(string(watch.out.Contents())).NotTo(ContainSubstring("\x1b"))
}

func TestAMirrorStaysEqualToAFreshRead(t *testing.T) {
	g, w := oneCluster(t)
	w.fail("dev-1", run, drainErr)
	// The API server lists this permit before the failed one, and the view sorts it after.
	w.do("break-glass shop/dev-1 --to v1.35.2 --reason urgent")
	read := func(ctx context.Context, source view.Source) (*view.State, error) { return source.ForRun(ctx, run) }
	steps := func(state *view.State, err error) []view.Step { return must(must(state, err).Report(w.run(run))).Steps }
	mirror := view.NewMirror(w, namespace, read)
	g.Expect(steps(mirror.State(t.Context()))).To(HaveLen(2))

	w.after(30*time.Minute, "dev-1")
	fresh := steps(read(t.Context(), view.Source{Reader: w}))
	g.Eventually(func() []view.Step { return steps(mirror.State(t.Context())) }).Should(Equal(fresh))
}
