package show

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/capz-sluice/sluice/internal/cli/command"
	"github.com/capz-sluice/sluice/internal/cli/look"
	"github.com/capz-sluice/sluice/internal/cli/text"
	"github.com/capz-sluice/sluice/internal/cli/view"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// lookTimeout keeps a cluster that this machine cannot reach from holding up the answer.
const lookTimeout = 15 * time.Second

// NewWhy returns kubectl sluice why.
func NewWhy(env *command.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "why CLUSTER",
		Short: "Say what a cluster waits for, and what would move it on",
		Long: `Follow the chain from a cluster down to the gate, window, other cluster or Azure error that holds it,
and name the command that would move it on.

Where the run's status does not name the cluster, or with --inspect, it is also looked at from this machine,
as far as your permissions reach.`,
		Example: `  kubectl sluice why team-a/checkout
  kubectl sluice why checkout -n team-a --inspect`,
		Args:              command.Args("CLUSTER"),
		ValidArgsFunction: command.ByPosition(env.Complete(command.ClusterNames)),
	}
	output, looks := command.AddOutput(cmd), look.AddFlags(cmd)
	inspect := cmd.Flags().Bool("inspect", false, "Also check the cluster's health and preflight findings now")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		state, member, err := loadMember(cmd.Context(), env, args[0])
		if err != nil {
			return err
		}
		why := state.Why(member, env.Clock.Now())
		if why.NeedsLook || *inspect && member.Unsupported == "" {
			ctx, cancel := context.WithTimeout(cmd.Context(), lookTimeout)
			defer cancel()
			seen, err := looks.At(ctx, env, member)
			if err != nil {
				return err
			}
			why = state.Why(seen[0], env.Clock.Now())
		}
		return output.Print(env.Out, why, func() string { return drawWhy(text.Detect(env.Out, env.Environ), why) })
	}
	return cmd
}

func loadMember(ctx context.Context, env *command.Env, argument string) (*view.State, *fleet.Member, error) {
	key, err := env.Key(argument)
	if err != nil {
		return nil, nil, err
	}
	state, err := env.Load(ctx)
	if err != nil {
		return nil, nil, err
	}
	if member := state.Member(key); member != nil {
		return state, member, nil
	}
	// Somebody who may not list every cluster may still read their own. If there is none, this has the near matches.
	cluster, err := env.Cluster(ctx, argument)
	if err != nil {
		return nil, nil, err
	}
	state = &view.State{State: state.With(cluster)}
	return state, state.Member(key), nil
}

func drawWhy(screen text.Screen, why *view.Why) string {
	var facts []string
	for _, fact := range [][2]string{{"strategy", why.Strategy}, {"stage", string(why.Stage)}, {"group", string(why.Group)}, {"region", why.Region}} {
		if fact[1] != "" {
			facts = append(facts, fact[0]+" "+fact[1])
		}
	}
	drawn := fmt.Sprintf("%s  %s\n", screen.Paint(text.Strong, why.String()), stepText(why.Version, why.Desired))
	if len(facts) > 0 {
		drawn += screen.Paragraph("", strings.Join(facts, ", "))
	}
	drawn += "\n" + screen.Tree(linkNodes(why.Causes))
	if len(why.Commands) > 0 {
		drawn += "\nNext:\n"
	}
	for _, next := range why.Commands {
		drawn += "  " + screen.Paint(text.Strong, next) + "\n"
	}
	if why.Override != "" {
		drawn += "\n" + screen.Paint(text.Faint, "To set the wait aside, on the record:") + "\n  " + why.Override + "\n"
	}
	return drawn + unreadNotice(screen, why.Unread)
}

func linkNodes(links []view.Link) []text.Node {
	nodes := make([]text.Node, len(links))
	for i, link := range links {
		nodes[i] = text.Node{Mark: mark(link.Progress), Label: link.Subject, Note: text.Cell{Text: string(link.Message)}, Children: linkNodes(link.Causes)}
	}
	return nodes
}
