package steer

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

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
	return w.editStrategy(ctx, name, func(strategy *api.UpdateStrategy) (string, error) {
		message := "Strategy " + strategy.Name + describeSuspension(strategy.Spec.Suspend, suspend)
		strategy.Spec.Suspend = suspend
		return message, nil
	})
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
patches that are withdrawn or blocked are pinned anew, and a halt is lifted.
A request that Azure had refused, or that was aborted or rolled back, is sent again.
A run that completed with exceptions goes through the fleet again for them.
A run to a ClusterClass then overrules an unfinished one that takes the same clusters to another class.`,
		Example:           "  kubectl sluice retry shop-1-35",
		Args:              command.Args("RUN"),
		ValidArgsFunction: command.ByPosition(env.Complete(command.RunNames)),
	}
	w := newWriter(env, cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var retried *api.UpdateRun
		err := w.editRun(cmd.Context(), args[0], func(run *api.UpdateRun) (string, error) {
			retried = run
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
		if err == nil {
			w.warnOfOverruled(cmd.Context(), retried)
		}
		return err
	}
	return cmd
}

// NewStop returns the hidden command stop, which is what people type first. It names the commands that they may mean.
func NewStop() *cobra.Command {
	return &cobra.Command{
		Use: "stop", Aliases: []string{"pause", "halt"}, Hidden: true, DisableFlagParsing: true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return command.Usagef(`there is no command %q. Did you mean suspend?
  kubectl sluice suspend RUN                   start nothing new, until you resume
  kubectl sluice abort CLUSTER --reason TEXT   stop a step that is under way
  kubectl sluice cancel RUN --reason TEXT      give the run up for good`, cmd.CalledAs())
		},
	}
}
