package show

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/capz-sluice/sluice/internal/cli/command"
	"github.com/capz-sluice/sluice/internal/cli/inspection"
	"github.com/capz-sluice/sluice/internal/cli/text"
	"github.com/capz-sluice/sluice/internal/cli/view"
)

// NewWhy returns kubectl sluice why.
func NewWhy(env *command.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "why CLUSTER",
		Short: "Say what a cluster waits for, and what would move it on",
		Long: `Follow the chain from a cluster down to every gate, window, other cluster or Azure error that holds it,
and name the commands that would move it on.

It shows what Sluice has published. With --inspect, the cluster is also checked from this machine,
as far as your permissions reach.`,
		Example: `  kubectl sluice why team-a/checkout
  kubectl sluice why checkout -n team-a --inspect`,
		Args:              command.Args("CLUSTER"),
		ValidArgsFunction: command.ByPosition(env.Complete(env.ClusterNames)),
	}
	output, access := command.AddOutput(cmd), inspection.AddFlags(cmd)
	inspect := cmd.Flags().Bool("inspect", false, "Also check the cluster's health and preflight findings now")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		key, err := env.Key(args[0])
		if err != nil {
			return err
		}
		source, err := env.Source()
		if err != nil {
			return err
		}
		why, cluster, err := source.Why(cmd.Context(), key)
		if err != nil {
			return err
		}
		if why == nil {
			return env.NoSuchCluster(cmd.Context(), key)
		}
		if *inspect && cluster != nil && cluster.Unsupported == "" {
			link, err := access.Explain(cmd.Context(), env, cluster, why)
			if err != nil {
				return err
			}
			why.Add(link)
		}
		return output.Print(env.Out, why, func() string { return drawWhy(text.Detect(env.Out, env.Environ), why) })
	}
	return cmd
}

func drawWhy(screen text.Screen, why *view.Why) string {
	var facts []string
	for _, fact := range [][2]string{{"strategy", why.Strategy}, {"stage", string(why.Stage)}, {"group", string(why.Group)}, {"region", why.Region}, {"class", why.Class()}} {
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
