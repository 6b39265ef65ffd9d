package steer

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/cli/command"
	"github.com/capz-sluice/sluice/internal/model/remedy"
)

type skipFlags struct {
	clusters, groups, stages, gates []string
	reason                          string
	undo                            bool
}

// NewSkip returns kubectl sluice skip.
func NewSkip(env *command.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "skip RUN (--cluster CLUSTER | --group GROUP | --stage STAGE | --gate GATE) --reason TEXT",
		Short: "Let a run go on without a cluster, group, stage or gate",
		Long: `Excuse clusters, groups, stages or gates from a run, for all its waves. Who did so and why is recorded.
An approval cannot be skipped, and a step that has started finishes. A halted run also needs retry.`,
		Example: `  kubectl sluice skip shop-1-35 --cluster team-a/legacy --reason "being decommissioned"
  kubectl sluice skip shop-1-35 --gate bake --reason "urgent security patch"
  kubectl sluice skip shop-1-35 --cluster team-a/legacy --undo`,
		Args:              command.Args("RUN"),
		ValidArgsFunction: command.ByPosition(env.Complete(command.RunNames)),
	}
	w, flags := newWriter(env, cmd), &skipFlags{}
	add := func(values *[]string, name, usage string, complete cobra.CompletionFunc) {
		cmd.Flags().StringSliceVar(values, name, nil, usage)
		cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, complete))
	}
	add(&flags.clusters, "cluster", "Clusters to skip, as NAMESPACE/NAME or NAME", env.Complete(env.ClusterNames))
	add(&flags.groups, "group", "Groups to skip", w.completeFromRun(func(o *outline) []string { return o.groups }))
	add(&flags.stages, "stage", "Stages to skip", w.completeFromRun(func(o *outline) []string { return o.stages }))
	add(&flags.gates, "gate", "Gates to skip", w.completeFromRun(func(o *outline) []string { return o.otherGates }))
	cmd.Flags().StringVar(&flags.reason, "reason", "", "Why, for the record")
	cmd.Flags().BoolVar(&flags.undo, "undo", false, "Take the skip back")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		skips, err := flags.skips(env)
		if err != nil {
			return err
		}
		return w.editRun(cmd.Context(), args[0], func(run *api.UpdateRun) (string, error) {
			if flags.undo {
				return unskip(run, skips)
			}
			if err := w.checkSkips(cmd.Context(), run, skips); err != nil {
				return "", err
			}
			return skip(run, skips), nil
		})
	}
	return cmd
}

func (f *skipFlags) skips(env *command.Env) ([]api.Skip, error) {
	var skips []api.Skip
	for _, name := range f.clusters {
		key, err := env.Key(name)
		if err != nil {
			return nil, err
		}
		skips = append(skips, api.Skip{ClusterRef: &api.ClusterReference{Namespace: key.Namespace, Name: key.Name}, Reason: f.reason})
	}
	for _, name := range f.groups {
		skips = append(skips, api.Skip{GroupName: api.Name(name), Reason: f.reason})
	}
	for _, name := range f.stages {
		skips = append(skips, api.Skip{StageName: api.Name(name), Reason: f.reason})
	}
	for _, name := range f.gates {
		skips = append(skips, api.Skip{GateName: api.Name(name), Reason: f.reason})
	}
	switch {
	case len(skips) == 0:
		return nil, command.Usagef("say what to skip, with --cluster, --group, --stage or --gate")
	case f.undo:
		return skips, nil
	}
	return skips, requireReason(f.reason, "a skip")
}

// checkSkips refuses a name that the run does not know: such a skip would do nothing, in silence.
func (w writer) checkSkips(ctx context.Context, run *api.UpdateRun, skips []api.Skip) error {
	o, err := w.outlineOf(ctx, run)
	if err != nil {
		return err
	}
	for _, skip := range skips {
		switch {
		case skip.ClusterRef != nil:
			_, err = w.Cluster(ctx, skip.ClusterRef.String())
		case skip.GroupName != "":
			err = among("group", skip.GroupName, o.groups)
		case skip.StageName != "":
			err = among("stage", skip.StageName, o.stages)
		case slices.Contains(o.approvals, string(skip.GateName)):
			err = fmt.Errorf("gate %q is an approval, which cannot be skipped. Decide it: %s", skip.GateName, remedy.Approve(run.Name, skip.GateName).Command)
		default:
			err = among("gate", skip.GateName, slices.Concat(o.otherGates, o.approvals))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func among(kind string, name api.Name, known []string) error {
	if slices.Contains(known, string(name)) {
		return nil
	}
	return command.NotFound(kind, string(name), known)
}

func sameSubject(skip api.Skip) func(api.Skip) bool {
	return func(other api.Skip) bool { return other.Subject() == skip.Subject() }
}

func skip(run *api.UpdateRun, skips []api.Skip) string {
	var lines []string
	for _, skip := range skips {
		if slices.ContainsFunc(run.Spec.Skip, sameSubject(skip)) {
			lines = append(lines, fmt.Sprintf("Run %s already skips %s.", run.Name, skip.Subject()))
			continue
		}
		run.Spec.Skip = append(run.Spec.Skip, skip)
		lines = append(lines, fmt.Sprintf("Run %s now skips %s.", run.Name, skip.Subject()))
	}
	if run.Status.Phase == api.RunHalted {
		lines = append(lines, "It is halted, and stays so until: "+remedy.Retry(run.Name).Command)
	}
	return strings.Join(lines, "\n")
}

func unskip(run *api.UpdateRun, skips []api.Skip) (string, error) {
	var lines []string
	for _, skip := range skips {
		if !slices.ContainsFunc(run.Spec.Skip, sameSubject(skip)) {
			return "", fmt.Errorf("run %q does not skip %s. See what it does: kubectl sluice report %s", run.Name, skip.Subject(), run.Name)
		}
		run.Spec.Skip = slices.DeleteFunc(run.Spec.Skip, sameSubject(skip))
		lines = append(lines, fmt.Sprintf("Run %s no longer skips %s.", run.Name, skip.Subject()))
	}
	if run.Status.Phase == api.RunCompleted && run.Labels[api.AutomaticLabel] == api.AutomaticBump {
		lines = append(lines, "A new run takes up any of those clusters that is still bumped, at once.")
	}
	return strings.Join(lines, "\n"), nil
}
