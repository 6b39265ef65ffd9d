package steer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/cli/command"
	"github.com/capz-sluice/sluice/internal/model/remedy"
)

// NewParam returns kubectl sluice param.
func NewParam(env *command.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "param RUN KEY=VALUE...",
		Short: "Add or correct a run's values for checks",
		Long: `Add or correct the params of a run that has not ended. The change is recorded with your name.

What was measured with an old value no longer counts, and a gate that it had opened closes again.
A step that has begun finishes, with the new value.`,
		Example: `  kubectl sluice param shop-1-35 ticket=CHG-1042
  kubectl sluice param shop-1-35 --unset ticket`,
		ValidArgsFunction: command.ByPosition(env.Complete(command.RunNames)),
	}
	w := newWriter(env, cmd)
	unset := cmd.Flags().StringSlice("unset", nil, "Remove the param with this `KEY`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 || len(args)+len(*unset) == 1 {
			return command.Usagef("give a RUN, and at least one KEY=VALUE or --unset")
		}
		params, err := parseParams(args[1:])
		if err != nil {
			return err
		}
		return w.editRun(cmd.Context(), args[0], func(run *api.UpdateRun) (string, error) { return setParams(run, params, *unset) })
	}
	return cmd
}

func setParams(run *api.UpdateRun, params api.Params, unset []string) (string, error) {
	before := slices.Clone(run.Spec.Params)
	for _, name := range unset {
		if params.Get(name) != "" {
			return "", command.Usagef("the param %q is both set and unset", name)
		}
		run.Spec.Params = slices.DeleteFunc(run.Spec.Params, func(param api.Param) bool { return param.Name == name })
	}
	for _, param := range params {
		if i := slices.IndexFunc(run.Spec.Params, func(old api.Param) bool { return old.Name == param.Name }); i >= 0 {
			run.Spec.Params[i] = param
		} else {
			run.Spec.Params = append(run.Spec.Params, param)
		}
	}
	if slices.Equal(before, run.Spec.Params) {
		return fmt.Sprintf("The params of run %s are like that already.", run.Name), nil
	}
	message := fmt.Sprintf("Run %s has its new params.", run.Name)
	if slices.ContainsFunc(before, func(old api.Param) bool { return run.Spec.Params.Get(old.Name) != old.Value }) {
		message += " Gates and checks that used an old value begin again."
	}
	if run.Status.Phase == api.RunHalted {
		message += "\nIt has halted, and starts nothing until: " + remedy.Retry(run.Name).Command
	}
	return message, nil
}

// parseParams leaves the rules for names and lengths to the API server.
func parseParams(pairs []string) (params api.Params, _ error) {
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		switch {
		case name == "" || value == "":
			return nil, command.Usagef("%q is not a param such as ticket=CHG-1042", pair)
		case value == "...":
			return nil, command.Usagef("%q: write the value in place of the dots", pair)
		case params.Get(name) != "":
			return nil, command.Usagef("the param %q is given twice", name)
		}
		params = append(params, api.Param{Name: name, Value: value})
	}
	return params, nil
}
