package steer

import (
	"fmt"

	"github.com/spf13/cobra"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/cli/command"
)

// NewCancel returns kubectl sluice cancel.
func NewCancel(env *command.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "cancel RUN --reason TEXT",
		Short: "End a run for good, and keep its record",
		Long: `End a run for good. It starts nothing more, and report still shows all that it did.
A step that has begun finishes; abort stops one. To stop a run only for now, suspend it.`,
		Example:           `  kubectl sluice cancel shop-1-35 --reason "waiting for the next patch"`,
		Args:              command.Args("RUN"),
		ValidArgsFunction: command.ByPosition(env.Complete(command.RunNames)),
	}
	w := newWriter(env, cmd)
	reason := cmd.Flags().String("reason", "", "Why, for the record")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := requireReason(*reason, "a cancellation"); err != nil {
			return err
		}
		return w.editRun(cmd.Context(), args[0], func(run *api.UpdateRun) (string, error) {
			if run.Ended() {
				return "", fmt.Errorf("run %q has completed, so there is nothing to cancel", run.Name)
			}
			run.Spec.Cancel = &api.Cancellation{Reason: *reason}
			message := fmt.Sprintf("Run %s cancelled. Steps that have begun will finish. Its record: kubectl sluice report %s", run.Name, run.Name)
			if run.Labels[api.AutomaticLabel] == api.AutomaticBump {
				message += "\nClusters that are still bumped stay held, and get a new run that is suspended. Take their bumps back, or resume that run later."
			}
			return message, nil
		})
	}
	return cmd
}
