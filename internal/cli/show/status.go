package show

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/cli/command"
	"github.com/capz-sluice/sluice/internal/cli/text"
	"github.com/capz-sluice/sluice/internal/cli/view"
)

// NewStatus returns kubectl sluice status.
func NewStatus(env *command.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status RUN",
		Short: "Wait for a run to end, with an exit code for pipelines",
		Long: `Wait until the run completes, halts or is cancelled, and print a line whenever its status changes.
With -o, only the last status is printed. An API server that is away for a while does not end the wait.

Exit codes:
  0  completed
  1  the run does not exist, was deleted or could not be read
  3  completed with exceptions
  4  halted
  5  timed out
  6  cancelled`,
		Example:           "  kubectl sluice status shop-1-35 --timeout 2d",
		Args:              command.Args("RUN"),
		ValidArgsFunction: command.ByPosition(env.Complete(command.RunNames)),
	}
	w := &waiter{Env: env, output: command.AddOutput(cmd)}
	cmd.Flags().Var(&w.timeout, "timeout", "How long to wait, such as 90s, 6h or 2d. Left out or 0, for ever")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		if w.run, err = env.Run(cmd.Context(), args[0]); err != nil {
			return err
		}
		code, err := w.wait(cmd.Context())
		if err == nil && w.output.IsData() {
			err = w.output.Print(env.Out, view.Summarize(w.run), nil)
		}
		switch {
		case err != nil:
			return err
		case code == command.ExitTimedOut:
			return &command.ExitError{Code: code, Err: fmt.Errorf("run %q has not ended within %s", w.run.Name, &w.timeout)}
		default:
			return command.Exit(code)
		}
	}
	return cmd
}

// outcome is false until the run has ended. A status from before the latest retry or skip is not its end.
func outcome(run *api.UpdateRun) (command.ExitCode, bool) {
	switch status := &run.Status; {
	case status.ObservedGeneration < run.Generation:
		return command.ExitOK, false
	case status.Phase == api.RunHalted:
		return command.ExitHalted, true
	case status.Phase == api.RunCancelled:
		return command.ExitCancelled, true
	case api.Summary(status.Conditions).Reason == api.ReasonCompletedWithExceptions:
		return command.ExitWithExceptions, true
	default:
		return command.ExitOK, status.Phase == api.RunCompleted
	}
}

type waiter struct {
	*command.Env
	output  *command.Output
	timeout command.Length
	run     *api.UpdateRun
	// said is the last line printed.
	said string
}

func (w *waiter) wait(ctx context.Context) (command.ExitCode, error) {
	live, err := w.Client()
	if err != nil {
		return 0, err
	}
	for began := w.Clock.Now(); ; {
		if err == nil {
			w.report()
		}
		if code, ended := outcome(w.run); ended {
			return code, nil
		}
		pause := refresh
		if w.timeout > 0 {
			if pause = min(pause, time.Duration(w.timeout)-w.Clock.Since(began)); pause <= 0 {
				return command.ExitTimedOut, nil
			}
		}
		select {
		case <-ctx.Done():
			return 0, errors.New("interrupted; the run goes on")
		case <-w.Clock.After(pause):
		}
		if err = w.reread(ctx, live); isLasting(err) {
			return 0, err
		} else if err != nil && err.Error() != w.said {
			w.said = err.Error()
			fmt.Fprintln(w.ErrOut, "Could not read the run, and trying again:", text.Clean(w.said))
		}
	}
}

var errDeleted = errors.New("the run has been deleted")

func isLasting(err error) bool {
	return errors.Is(err, errDeleted) || apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err)
}

func (w *waiter) reread(ctx context.Context, reader client.Reader) error {
	const patience = 15 * time.Second // a request that hangs must not outlast --timeout by much
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	run := &api.UpdateRun{}
	err := reader.Get(ctx, client.ObjectKeyFromObject(w.run), run)
	replaced := err == nil && run.UID != w.run.UID
	if apierrors.IsNotFound(err) || replaced {
		return errDeleted
	}
	if err == nil {
		w.run = run
	}
	return err
}

func (w *waiter) report() {
	summary := view.Summarize(w.run)
	line := fmt.Sprintf("%s: %s", summary.Phase, text.Clean(summary.Message))
	stale := w.run.Status.Phase != "" && w.run.Status.ObservedGeneration < w.run.Generation
	if stale {
		line = "Waiting for Sluice to take up the latest change to the run"
	}
	if line != w.said && !w.output.IsData() {
		fmt.Fprintln(w.Out, w.Clock.Now().UTC().Format(time.RFC3339), line)
	}
	w.said = line
}
