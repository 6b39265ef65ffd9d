package steer

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/cli/command"
	"github.com/capz-sluice/sluice/internal/cli/text"
	"github.com/capz-sluice/sluice/internal/driver/capz"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/remedy"
)

// unbumped is what unbump prints.
type unbumped struct {
	api.ClusterReference `json:",inline"`
	From                 api.Version `json:"from"`
	To                   api.Version `json:"to"`
	// ClusterClass has the class that the cluster keeps, if a request for another was taken back.
	ClusterClass api.MemberClass `json:"clusterClass,omitzero"`
}

// NewUnbump returns kubectl sluice unbump.
func NewUnbump(env *command.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "unbump CLUSTER",
		Short: "Take back a version bump, or a request for a class, that has not started",
		Long: `Set a held Cluster's spec.topology.version back to the version of its control plane.

CAPI refuses to lower a version, so its version check is turned off for this one write, and on again after it.
Sluice refuses once the step has started or been permitted. Revert the bump in Git too, if that is where it came from.

With versionSource Git this withdraws the request: for a version, for a ClusterClass, or both.
A revert in Git does the same, and needs no command.`,
		Example:           "  kubectl sluice unbump team-a/checkout",
		Args:              command.Args("CLUSTER"),
		ValidArgsFunction: command.ByPosition(env.Complete(env.ClusterNames)),
	}
	w := newWriter(env, cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return w.unbump(cmd.Context(), args[0]) }
	return cmd
}

func (w writer) unbump(ctx context.Context, name string) error {
	cluster, err := w.Cluster(ctx, name)
	if err != nil {
		return err
	}
	live, err := w.Client()
	if err != nil {
		return err
	}
	var strategies api.UpdateStrategyList
	if err := live.List(ctx, &strategies); err != nil {
		return fmt.Errorf("listing the strategies: %w", err)
	}
	member := &fleet.Member{Cluster: cluster, Placement: fleet.NewPlacer(strategies.Items).Place(&cluster.Identity)}
	result := unbumped{ClusterReference: cluster.Reference(), From: member.Goal().API(), To: cluster.ControlPlane.Requested.API()}
	isBumped := member.IsBelowGoal() || cluster.HasRequestAhead() || cluster.HasPoolRequestAhead()
	if !isBumped && !cluster.HasClassRequest() {
		return fmt.Errorf("cluster %s has no bump that has yet to start. See: %s", cluster.Key, remedy.ShowCluster(cluster.Key).Command)
	}
	var message string
	if class := cluster.ClassRef; cluster.HasClassRequest() {
		if err := capz.WithdrawClass(ctx, live, cluster); err != nil {
			return err
		}
		result.ClusterClass = api.MemberClass{Current: api.ClassName(class.Current.Name), Requested: api.ClassName(class.Request.Name)}
		message = fmt.Sprintf("Cluster %s keeps class %s: the request for %s is taken back, with any edits that waited for it.\n"+
			"If that class is in Git, revert it there too, or the next apply asks for it again.\n", cluster.Key, class.Current.Name, text.Clean(class.Request.Name))
	}
	if isBumped {
		said, err := takeVersionBack(ctx, live, member, &result)
		if err != nil && message != "" {
			return fmt.Errorf("the request for class %s is taken back, but not the bump: %w", result.ClusterClass.Requested, err)
		} else if err != nil {
			return err
		}
		message += said
	}
	return w.output.Print(w.Out, result, func() string { return message })
}

// takeVersionBack returns what to tell the person.
func takeVersionBack(ctx context.Context, live client.Client, member *fleet.Member, result *unbumped) (message string, err error) {
	cluster := member.Cluster
	switch {
	case member.Placement.TakesRequests && member.IsBelowGoal():
		err = capz.Withdraw(ctx, live, cluster)
	case !member.IsBelowGoal() && cluster.HasRequestAhead(): // left from when the strategy had versionSource Git
		result.From, err = cluster.Request.API(), capz.Withdraw(ctx, live, cluster)
	case !member.IsBelowGoal(): // only its pools have requests
		err = capz.Withdraw(ctx, live, cluster)
	case !member.Placement.Enforced: // admission does not see it, and CAPI may be starting its upgrade this moment
		err = fmt.Errorf("no strategy holds cluster %s, so its upgrade may start at any moment, and cannot be taken back safely", cluster.Key)
	default:
		err = capz.Unbump(ctx, live, cluster)
	}
	message = fmt.Sprintf("Cluster %s is set back from %s to %s.\n", cluster.Key, result.From, result.To)
	if result.From == result.To {
		message = fmt.Sprintf("The requests for the pools of cluster %s are taken back.\n", cluster.Key)
	}
	if cluster.DesiredOwner != "" {
		message += fmt.Sprintf("%s set the version, and will bump it again unless you revert it in Git.\n", cluster.DesiredOwner)
	} else if member.Placement.TakesRequests {
		message += "If the bump is in Git, revert it there too, or the next apply asks for it again.\n"
	}
	return message, err
}
