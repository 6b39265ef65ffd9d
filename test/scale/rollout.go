package scale

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/client/azure"
	"github.com/capz-sluice/sluice/internal/driver/capz"
	"github.com/capz-sluice/sluice/test/promises"
	"github.com/capz-sluice/sluice/test/sandbox"
)

const (
	rolloutStages        = 3
	rolloutStageSize     = 4
	rolloutOperationTime = 5 * time.Second
	rolloutTimeout       = 30 * time.Minute
)

// shippedFlags undo the settings with which the sandbox hurries its specs.
var shippedFlags = []string{"--v=0", "--probe-interval=30s", "--catalog-interval=1h", fmt.Sprint("--azure-qps=", azure.DefaultPerSecond)}

// rollout upgrades a dozen clusters by two minors on the sandbox, where CAPI, CAPZ and ASO are real.
type rollout struct {
	*sandbox.Sandbox
	// stages have the clusters' names.
	stages [][]string
}

func measureRollout(ctx context.Context, options *Options) (times paired[time.Duration], err error) {
	options.say("Sandbox: a script upgrades the fleet")
	bare := sandbox.Options{Dir: filepath.Join(options.Dir, "script"), NoSluice: true}
	if times.baseline, err = timeRollout(ctx, bare, (*rollout).byScript); err != nil {
		return times, err
	}
	options.say("Sandbox: Sluice upgrades the fleet")
	governed := sandbox.Options{Dir: filepath.Join(options.Dir, "sluice"), SluiceArgs: shippedFlags}
	times.sluice, err = timeRollout(ctx, governed, (*rollout).bySluice)
	return times, err
}

func timeRollout(ctx context.Context, options sandbox.Options, upgrade func(*rollout, context.Context) error) (time.Duration, error) {
	options.OperationTime = rolloutOperationTime
	supervisor, err := sandbox.Start(ctx, options)
	if err != nil {
		return 0, err
	}
	defer supervisor.Stop()
	ctx, cancel := context.WithTimeout(ctx, rolloutTimeout)
	defer cancel()
	r := &rollout{Sandbox: supervisor.Sandbox, stages: make([][]string, rolloutStages)}
	if err := r.createFleet(ctx); err != nil {
		return 0, err
	}
	began := time.Now()
	if err := upgrade(r, ctx); err != nil {
		return 0, fmt.Errorf("upgrading the fleet in %s: %w", options.Dir, err)
	}
	took := time.Since(began)
	log, err := r.Azure.Log(ctx)
	if err != nil {
		return 0, err
	}
	return took, promises.Check(log, promises.Order(r.stages...), promises.Reached(twoMinorsOn, slices.Concat(r.stages...)...))
}

func stageName(index int) string { return fmt.Sprint("stage-", index+1) }

func (r *rollout) createFleet(ctx context.Context) error {
	if err := capz.AddToScheme(r.Client.Scheme()); err != nil {
		return err
	}
	var specs []sandbox.ClusterSpec
	for stage := range r.stages {
		for i := range rolloutStageSize {
			name := fmt.Sprintf("%s-%d", stageName(stage), i+1)
			r.stages[stage] = append(r.stages[stage], name)
			specs = append(specs, sandbox.ClusterSpec{Name: name, Version: startVersion, Labels: map[string]string{api.GroupLabel: stageName(stage)}})
		}
	}
	return r.CreateClusters(ctx, specs...)
}

func (r *rollout) byScript(ctx context.Context) error {
	var batches []batch
	for _, version := range []string{oneMinorOn, twoMinorsOn} {
		for _, names := range r.stages {
			b := batch{version: version}
			for _, name := range names {
				b.clusters = append(b.clusters, sandbox.ClusterSpec{Name: name}.Key())
			}
			batches = append(batches, b)
		}
	}
	return runScript(ctx, r.Client, batches)
}

func (r *rollout) bySluice(ctx context.Context) error {
	strategy := &api.UpdateStrategy{ObjectMeta: metav1.ObjectMeta{Name: strategyName}, Spec: api.UpdateStrategySpec{VersionSource: api.VersionSourceUpdateRun}}
	for stage := range r.stages {
		strategy.Spec.Stages = append(strategy.Spec.Stages, api.Stage{Name: api.Name(stageName(stage))})
	}
	runs, err := watchFromNow(ctx, r.Client, &api.UpdateRunList{})
	if err != nil {
		return err
	}
	defer runs.Stop()
	for _, object := range []client.Object{strategy, newRun(twoMinorsOn)} {
		if err := r.Client.Create(ctx, object); err != nil {
			return err
		}
	}
	for {
		switch run, err := next[*api.UpdateRun](ctx, runs); {
		case err != nil:
			return err
		case run.Status.Phase == api.RunHalted:
			return fmt.Errorf("the run has halted: %s", run.Status.Halt.Message)
		case run.Status.Phase == api.RunCompleted:
			return nil
		}
	}
}
