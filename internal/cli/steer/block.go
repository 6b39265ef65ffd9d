package steer

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/cli/command"
	"github.com/capz-sluice/sluice/internal/cli/text"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// NewBlock returns kubectl sluice block.
func NewBlock(env *command.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "block (VERSION | IMAGE) --strategy STRATEGY --reason TEXT",
		Short: "Ban a patch or a node image for a strategy",
		Long: `Add a patch or a node image to a strategy's blockedVersions, for all regions. Nothing new starts towards it.
A run that has pinned the patch moves to the next one when it is retried, and profiles pass it over.
Steps that have begun finish. versions marks the clusters that have it.

If the strategy comes from Git, commit the block there too.`,
		Example: `  kubectl sluice block v1.34.6 --strategy shop --reason "kubelet leaks memory"
  kubectl sluice block AKSUbuntu-2204gen2containerd-202701.08.0 --strategy shop --reason "DNS fails"
  kubectl sluice block v1.34.6 --strategy shop --undo`,
		Args: command.Args("VERSION"),
	}
	w := newWriter(env, cmd)
	strategy := cmd.Flags().String("strategy", "", "The strategy")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("strategy", env.Complete(command.StrategyNames)))
	reason := cmd.Flags().String("reason", "", "Why, for the record")
	undo := cmd.Flags().Bool("undo", false, "Lift the block")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		block, err := parseBlock(args[0])
		switch block.Reason = *reason; {
		case err != nil:
			return err
		case *strategy == "":
			return command.Usagef("--strategy is missing: a block holds for one strategy")
		case *undo:
			return w.editStrategy(cmd.Context(), *strategy, func(strategy *api.UpdateStrategy) (string, error) { return unblock(strategy, block) })
		}
		if err := requireReason(*reason, "a block"); err != nil {
			return err
		}
		doubt := w.doubtSpelling(cmd.Context(), block)
		return w.editStrategy(cmd.Context(), *strategy, func(strategy *api.UpdateStrategy) (string, error) { return addBlock(strategy, block) + doubt, nil })
	}
	return cmd
}

// doubtSpelling is empty where the catalogs cannot be read. A patch may well be blocked before it arrives, or after it is withdrawn.
func (w writer) doubtSpelling(ctx context.Context, block api.BlockedVersion) string {
	var catalogs api.VersionCatalogList
	if live, err := w.Client(); block.Version == "" || err != nil || live.List(ctx, &catalogs) != nil {
		return ""
	}
	for _, catalog := range version.NewCatalogs(catalogs.Items) {
		if catalog.Lists(version.Of(block.Version)) {
			return ""
		}
	}
	return fmt.Sprintf("\nNo region offers %s now. If it is misspelt, take it back with --undo.", block.Version)
}

func parseBlock(typed string) (api.BlockedVersion, error) {
	var target command.Target
	switch err := target.Set(typed); {
	case err == nil && target.Exact:
		return api.BlockedVersion{Version: target.Version.API()}, nil
	case err == nil:
		return api.BlockedVersion{}, command.Usagef("%s is a whole minor, and no cluster may skip one. Name a patch, or suspend the strategy", typed)
	case strings.HasPrefix(typed, "AKS"):
		return api.BlockedVersion{NodeImage: api.NodeImage(typed)}, nil
	}
	return api.BlockedVersion{}, command.Usagef("%q is neither a patch such as v1.34.6 nor a node image's whole name, which begins with AKS. See: kubectl sluice versions", typed)
}

func indexOfBlock(strategy *api.UpdateStrategy, block api.BlockedVersion) int {
	return slices.IndexFunc(strategy.Spec.BlockedVersions, func(other api.BlockedVersion) bool {
		return version.Of(other.Version) == version.Of(block.Version) && other.NodeImage == block.NodeImage
	})
}

func addBlock(strategy *api.UpdateStrategy, block api.BlockedVersion) string {
	if i := indexOfBlock(strategy, block); i >= 0 {
		return fmt.Sprintf("Strategy %s already blocks %s: %s", strategy.Name, block.Subject(), text.Clean(strategy.Spec.BlockedVersions[i].Reason))
	}
	strategy.Spec.BlockedVersions = append(strategy.Spec.BlockedVersions, block)
	return fmt.Sprintf("Strategy %s now blocks %s. Steps that have begun will finish. See who has it: kubectl sluice versions", strategy.Name, block.Subject())
}

func unblock(strategy *api.UpdateStrategy, block api.BlockedVersion) (string, error) {
	i := indexOfBlock(strategy, block)
	if i < 0 {
		return "", fmt.Errorf("strategy %q does not block %s", strategy.Name, block.Subject())
	}
	strategy.Spec.BlockedVersions = slices.Delete(strategy.Spec.BlockedVersions, i, i+1)
	return fmt.Sprintf("Strategy %s no longer blocks %s. A run that waited for that goes on now.", strategy.Name, block.Subject()), nil
}
