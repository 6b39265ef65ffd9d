package steer

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/cli/command"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/remedy"
)

// NewRun returns kubectl sluice run.
func NewRun(env *command.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run STRATEGY (--to VERSION | --class NAME)",
		Short: "Start a run",
		Long: `Create an UpdateRun that takes the strategy's clusters to a version, one minor at a time, or to another ClusterClass.
To go back to a class, make a run to that one: it overrules an unfinished run that goes the other way.

The run is named after the strategy and the target. Without --name, it is refused while a run
for the same upgrade is unfinished.`,
		Example: `  kubectl sluice run shop --to 1.35
  kubectl sluice run shop --class aks-v2 --from-class aks
  kubectl sluice run shop --to v1.34.7 --type Patch --priority 10
  kubectl sluice run shop --type NodeImageOnly
  kubectl sluice run shop --to 1.35 --param ticket=CHG-1042
  kubectl sluice run shop --to 1.35 --dry-run -o yaml`,
		Args:              command.Args("STRATEGY"),
		ValidArgsFunction: command.ByPosition(env.Complete(command.StrategyNames)),
	}
	w, flags, run := newWriter(env, cmd), env.AddUpgradeFlags(cmd), &api.UpdateRun{}
	cmd.Flags().StringVar(&run.Name, "name", "", "The run's name")
	cmd.Flags().Int32Var(&run.Spec.Priority, "priority", 0, "Among a strategy's runs, the highest gets free slots first")
	cmd.Flags().BoolVar(&run.Spec.Suspend, "suspend", false, "Plan the run, and start nothing until it is resumed")
	params := cmd.Flags().StringArray("param", nil, "A value for the strategy's checks, as `KEY=VALUE`. May be repeated")
	dryRun := cmd.Flags().Bool("dry-run", false, "Check the run against the API server and the fleet, without creating it")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if run.Spec.Upgrade, err = flags.Upgrade(); err != nil {
			return err
		}
		if run.Spec.Params, err = parseParams(*params); err != nil {
			return err
		}
		return w.start(cmd.Context(), args[0], run, *dryRun)
	}
	return cmd
}

func (w writer) start(ctx context.Context, strategyName string, run *api.UpdateRun, dryRun bool) error {
	strategy, err := w.Strategy(ctx, strategyName)
	if err != nil {
		return err
	}
	run.Spec.StrategyName = strategy.Name
	if run.Name == "" {
		if run.Name, err = w.freeName(ctx, run.Spec); err != nil {
			return err
		}
	}
	if dryRun {
		// What is printed is the manifest as a person would write it, without the server's stamps.
		if err := w.create(ctx, run.DeepCopy(), client.DryRunAll); err != nil {
			return err
		}
		w.warnOfClass(ctx, run)
		verdict, err := w.tryOut(ctx, run)
		if err != nil {
			return err
		}
		return w.say(run, "%s Nothing was created.", verdict)
	}
	if err := w.create(ctx, run); err != nil {
		return err
	}
	w.warnOfClass(ctx, run)
	if run.Spec.Suspend {
		return w.say(run, "Run %s created, suspended. See its plan: %s\nStart it: %s", run.Name, remedy.ShowRun(run.Name).Command, remedy.Resume(run.Name).Command)
	}
	return w.say(run, "Run %s created. Follow it: %s --watch", run.Name, remedy.ShowRun(run.Name).Command)
}

// freeName returns a name such as shop-1-35, numbered if earlier runs have had it.
func (w writer) freeName(ctx context.Context, spec api.UpdateRunSpec) (string, error) {
	live, err := w.Client()
	if err != nil {
		return "", err
	}
	var runs api.UpdateRunList
	if err := live.List(ctx, &runs); err != nil {
		return "", fmt.Errorf("listing the runs: %w", err)
	}
	taken := map[string]bool{}
	for i := range runs.Items {
		other := &runs.Items[i]
		taken[other.Name] = true
		isSameUpgrade := other.Spec.StrategyName == spec.StrategyName && other.Spec.Upgrade.Type == spec.Upgrade.Type && target(other.Spec) == target(spec)
		if isSameUpgrade && !movesOthers(other, spec) && !other.Ended() && other.Spec.Cancel == nil {
			return "", alreadyMaking(other)
		}
	}
	name := fleet.ObjectName(spec.StrategyName, target(spec))
	for n := 2; taken[name]; n++ {
		// A bare number would read as a patch.
		name = fleet.ObjectName(spec.StrategyName, target(spec), "run"+strconv.Itoa(n))
	}
	return name, nil
}

func target(spec api.UpdateRunSpec) string {
	if spec.Upgrade.KubernetesVersion == "" {
		return cmp.Or(string(spec.Upgrade.ClusterClass.Name), "node-image")
	}
	return strings.TrimPrefix(string(spec.Upgrade.KubernetesVersion), "v")
}
