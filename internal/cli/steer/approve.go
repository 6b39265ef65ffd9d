package steer

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/cli/command"
	"github.com/capz-sluice/sluice/internal/cli/text"
	"github.com/capz-sluice/sluice/internal/model/remedy"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// NewApprove returns kubectl sluice approve.
func NewApprove(env *command.Env) *cobra.Command {
	return withDecision(env, api.Approve, &cobra.Command{
		Use:   "approve RUN GATE",
		Short: "Approve a gate",
		Long: `Approve a gate in your own name, for every wave of the run unless --wave narrows it.
An approval may be given before the run reaches the gate, and cannot be changed.`,
		Example: `  kubectl sluice approve shop-1-35 change-board --comment CHG-1042
  kubectl sluice approve shop-1-35 change-board --wave 1.34`,
	})
}

// NewReject returns kubectl sluice reject.
func NewReject(env *command.Env) *cobra.Command {
	return withDecision(env, api.Reject, &cobra.Command{
		Use:     "reject RUN GATE",
		Short:   "Reject a gate, which halts the run",
		Long:    "Reject a gate in your own name. That halts this attempt of the run; after a retry, the gate needs approvals that were given since.",
		Example: `  kubectl sluice reject shop-1-35 change-board --comment "wait for the ingress fix"`,
	})
}

func withDecision(env *command.Env, decision api.Decision, cmd *cobra.Command) *cobra.Command {
	w := newWriter(env, cmd)
	comment := cmd.Flags().String("comment", "", "A note for the record, such as a change ticket")
	cmd.Flags().StringVar(comment, "reason", "", "The same as --comment")
	waves := cmd.Flags().StringSlice("wave", nil, "The waves that the decision covers, such as 1.34. Left out, all")
	cmd.Args = command.Args("RUN", "GATE")
	cmd.ValidArgsFunction = command.ByPosition(env.Complete(command.RunNames), w.completeFromRun(func(o *outline) []string { return o.approvals }))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return w.decide(cmd.Context(), args[0], *waves, api.UpdateApprovalSpec{GateName: api.Name(args[1]), Decision: decision, Comment: *comment})
	}
	return cmd
}

func (w writer) decide(ctx context.Context, runName string, waves []string, spec api.UpdateApprovalSpec) error {
	run, err := w.steerableRun(ctx, runName)
	if err != nil {
		return err
	}
	o, err := w.outlineOf(ctx, run)
	if err != nil {
		return err
	}
	if slices.Contains(o.otherGates, string(spec.GateName)) {
		return fmt.Errorf("gate %q is not an approval: it opens by itself. To pass it now: %s", spec.GateName, remedy.SkipGate(run.Name, spec.GateName).Command)
	}
	if err := among("approval gate", spec.GateName, o.approvals); err != nil {
		return err
	}
	if spec.Waves, err = wavesOf(run, waves); err != nil {
		return err
	}
	spec.RunRef = api.RunReference{Name: run.Name, UID: run.UID}
	approval := &api.UpdateApproval{ObjectMeta: metav1.ObjectMeta{GenerateName: run.Name + "-"}, Spec: spec}
	if err := w.create(ctx, approval); err != nil {
		return err
	}
	return w.say(approval, "%s", describeDecision(run, approval.Spec))
}

// wavesOf turns what a person typed, such as 1.34, into the run's own waves.
func wavesOf(run *api.UpdateRun, typed []string) ([]api.Version, error) {
	var waves []api.Version
	for _, name := range typed {
		var target command.Target
		if err := target.Set(name); err != nil {
			return nil, command.Usagef("--wave: %w", err)
		}
		i := slices.IndexFunc(run.Status.Waves, func(wave api.Version) bool {
			v := version.Of(wave)
			namesItsMinor := !target.Exact && v.Minor == target.Version.Minor
			return v == target.Version || namesItsMinor
		})
		switch {
		case len(run.Status.Waves) == 0:
			return nil, fmt.Errorf("run %q has no waves to choose from. Leave --wave out", run.Name)
		case i < 0:
			return nil, fmt.Errorf("run %q has no wave %s. It has %s", run.Name, &target, text.Join(run.Status.Waves, ", "))
		}
		waves = append(waves, run.Status.Waves[i])
	}
	slices.Sort(waves)
	return slices.Compact(waves), nil
}

func describeDecision(run *api.UpdateRun, spec api.UpdateApprovalSpec) string {
	message := fmt.Sprintf("Gate %s of run %s approved", spec.GateName, run.Name)
	if spec.Decision == api.Reject {
		message = fmt.Sprintf("Gate %s of run %s rejected", spec.GateName, run.Name)
	}
	if spec.Approver.Username != "" {
		message += " by " + text.Clean(spec.Approver.Username)
	}
	switch {
	case len(spec.Waves) > 0:
		message += ", for " + text.Join(spec.Waves, ", ")
	case len(run.Status.Waves) > 1:
		message += ", for every wave (" + text.Join(run.Status.Waves, ", ") + ")"
	}
	if spec.Decision == api.Reject {
		return message + ". That halts the run, until: " + remedy.Retry(run.Name).Command
	}
	return message + "."
}
