package steer

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/cli/command"
	"github.com/capz-sluice/sluice/internal/model/remedy"
)

// NewSuspend returns kubectl sluice suspend.
func NewSuspend(env *command.Env) *cobra.Command {
	return withSuspension(env, true, &cobra.Command{
		Use:   "suspend (RUN | --strategy STRATEGY)",
		Short: "Start nothing new in a run, or in all of a strategy's",
		Long:  "Start nothing new. A step that has started finishes, control plane and pools.",
		Example: `  kubectl sluice suspend shop-1-35
  kubectl sluice suspend --strategy shop`,
	})
}

// NewResume returns kubectl sluice resume.
func NewResume(env *command.Env) *cobra.Command {
	return withSuspension(env, false, &cobra.Command{
		Use:   "resume (RUN | --strategy STRATEGY)",
		Short: "Let a suspended run or strategy go on",
		Long:  "Let a suspended run or strategy go on. A halted run needs retry instead.",
		Example: `  kubectl sluice resume shop-1-35
  kubectl sluice resume --strategy shop`,
	})
}

func withSuspension(env *command.Env, suspend bool, cmd *cobra.Command) *cobra.Command {
	w := newWriter(env, cmd)
	strategy := cmd.Flags().String("strategy", "", "Act on this strategy instead of a run")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("strategy", env.Complete(command.StrategyNames)))
	cmd.Args = command.Args("[RUN]")
	cmd.ValidArgsFunction = command.ByPosition(env.Complete(command.RunNames))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case (len(args) == 1) == (*strategy != ""):
			return command.Usagef("give either RUN or --strategy")
		case *strategy != "":
			return w.suspendStrategy(cmd.Context(), *strategy, suspend)
		default:
			return w.suspendRun(cmd.Context(), args[0], suspend)
		}
	}
	return cmd
}

func (w writer) suspendRun(ctx context.Context, name string, suspend bool) error {
	return w.editRun(ctx, name, func(run *api.UpdateRun) (string, error) {
		message := "Run " + run.Name + describeSuspension(run.Spec.Suspend, suspend)
		run.Spec.Suspend = suspend
		if suspend {
			return message, nil
		}
		if run.Status.Phase == api.RunHalted {
			message += "\nIt is halted, and stays so until: " + remedy.Retry(run.Name).Command
		}
		if strategy, err := w.Strategy(ctx, run.Spec.StrategyName); err == nil && strategy.Spec.Suspend {
			message += "\nIts strategy is suspended, and starts nothing until: " + remedy.ResumeStrategy(strategy.Name).Command
		}
		return message, nil
	})
}

func (w writer) suspendStrategy(ctx context.Context, name string, suspend bool) error {
	strategy, err := w.Strategy(ctx, name)
	if err != nil {
		return err
	}
	live, err := w.Client()
	if err != nil {
		return err
	}
	before := strategy.DeepCopy()
	strategy.Spec.Suspend = suspend
	if err := live.Patch(ctx, strategy, client.MergeFrom(before)); err != nil {
		return err
	}
	return w.say(strategy, "Strategy %s%s", strategy.Name, describeSuspension(before.Spec.Suspend, suspend))
}

func describeSuspension(was, is bool) string {
	switch {
	case was && is:
		return " is already suspended."
	case is:
		return " suspended. Steps that have started will finish."
	case was:
		return " resumed."
	default:
		return " was not suspended."
	}
}

// NewRetry returns kubectl sluice retry.
func NewRetry(env *command.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "retry RUN",
		Short: "Retry a run's failures and lift its halt",
		Long: `Raise the run's attempt. Failed steps are picked up where they stand, failed gates are tried again,
patches that Azure has withdrawn are pinned anew, and a halt is lifted.
A run that completed with exceptions goes through the fleet again for them.`,
		Example:           "  kubectl sluice retry shop-1-35",
		Args:              command.Args("RUN"),
		ValidArgsFunction: command.ByPosition(env.Complete(command.RunNames)),
	}
	w := newWriter(env, cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return w.editRun(cmd.Context(), args[0], func(run *api.UpdateRun) (string, error) {
			if seen := run.Status.ObservedAttempt; seen > 0 && run.Spec.Attempt > seen {
				return fmt.Sprintf("Run %s already has attempt %d, which Sluice has not taken up yet.", run.Name, run.Spec.Attempt), nil
			}
			run.Spec.Attempt = max(run.Spec.Attempt, 1) + 1
			message := fmt.Sprintf("Run %s retried, as attempt %d. Follow it: %s --watch", run.Name, run.Spec.Attempt, remedy.ShowRun(run.Name).Command)
			if run.Spec.Suspend {
				message += "\nIt is suspended, and starts nothing until: " + remedy.Resume(run.Name).Command
			}
			return message, nil
		})
	}
	return cmd
}
