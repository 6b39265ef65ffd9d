// Package cli is the kubectl sluice plugin.
package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/capz-sluice/sluice/internal/cli/assess"
	"github.com/capz-sluice/sluice/internal/cli/command"
	"github.com/capz-sluice/sluice/internal/cli/dashboard"
	"github.com/capz-sluice/sluice/internal/cli/doctor"
	"github.com/capz-sluice/sluice/internal/cli/forecast"
	"github.com/capz-sluice/sluice/internal/cli/importer/commands"
	"github.com/capz-sluice/sluice/internal/cli/lint"
	"github.com/capz-sluice/sluice/internal/cli/migratepool"
	"github.com/capz-sluice/sluice/internal/cli/preflight"
	"github.com/capz-sluice/sluice/internal/cli/show"
	"github.com/capz-sluice/sluice/internal/cli/steer"
	"github.com/capz-sluice/sluice/internal/model/remedy"
)

// NewRoot returns the plugin with all its commands.
func NewRoot(env *command.Env) *cobra.Command {
	root := &cobra.Command{
		Use:           "kubectl-sluice",
		Short:         "See and steer staged upgrades of AKS fleets",
		Annotations:   map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl sluice"},
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetIn(env.In)
	root.SetOut(env.Out)
	root.SetErr(env.ErrOut)
	env.Kubeconfig.AddFlags(root.PersistentFlags())

	addGroup(root, "See the fleet",
		show.NewGet(env), show.NewStatus(env), show.NewWhy(env), show.NewVersions(env), show.NewReport(env), dashboard.NewCommand(env),
	)
	addGroup(root, "Look before acting", forecast.NewCommand(env), preflight.NewCommand(env), lint.NewCommand(env), doctor.NewCommand(env))
	addGroup(root, "Steer",
		steer.NewRun(env), steer.NewSuspend(env), steer.NewResume(env), steer.NewRetry(env), steer.NewSkip(env), steer.NewParam(env),
		steer.NewApprove(env), steer.NewReject(env), steer.NewCancel(env), steer.NewBlock(env), steer.NewUnbump(env), migratepool.NewCommand(env),
	)
	addGroup(root, "Move your cluster's date", steer.NewDefer(env), steer.NewExpedite(env))
	addGroup(root, "Intervene", steer.NewAbort(env), steer.NewRollback(env), steer.NewForce(env), steer.NewBreakGlass(env))
	addGroup(root, "Move to Sluice", assess.NewCommand(env), commands.NewImport(env), commands.NewAdopt(env))
	root.AddCommand(newCompletion(env), newVersion(env), steer.NewStop())
	root.SetUsageTemplate(shortUsage(root.UsageTemplate()))
	return root
}

// shortUsage names kubectl's own flags in a line. Listed, they would fill most of every command's help.
func shortUsage(template string) string {
	return strings.Replace(template, "{{.InheritedFlags.FlagUsages | trimTrailingWhitespaces}}",
		"  Those of kubectl, such as --kubeconfig, --context and -n. See: kubectl sluice --help", 1)
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
	}
}

// Run carries out one command line, and reports its error if it has one.
func Run(ctx context.Context, env *command.Env, args []string) command.ExitCode {
	root := NewRoot(env)
	root.SetArgs(append([]string{}, args...)) // cobra reads os.Args in place of nil
	understood := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		understood = err == nil
		return err
	}
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return command.ExitOK
	}

	exit := &command.ExitError{Code: command.ExitFailed, Err: err}
	if !errors.As(err, &exit) && !understood {
		exit.Code = command.ExitUsage
	}
	if exit.Err != nil {
		fmt.Fprintln(env.ErrOut, "error:", err)
	}
	switch {
	case exit.Code == command.ExitUsage && !cmd.Hidden:
		fmt.Fprintf(env.ErrOut, "See: %s --help\n", cmd.CommandPath())
	case meta.IsNoMatchError(err):
		fmt.Fprintln(env.ErrOut, "Is this the management cluster, with Sluice and CAPZ installed? See:", remedy.Doctor().Command)
	}
	return exit.Code
}
