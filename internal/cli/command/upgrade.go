package command

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
)

// UpgradeFlags say what a run changes. run and plan share them.
type UpgradeFlags struct {
	target      Target
	upgradeType api.UpgradeType
	images      api.NodeImageSelection
	class       api.ClassChange
	isGiven     func(flag string) bool
}

// AddUpgradeFlags gives the command --to, --type, --node-image-selection, --class and --from-class.
func (e *Env) AddUpgradeFlags(cmd *cobra.Command) *UpgradeFlags {
	f := &UpgradeFlags{upgradeType: api.UpgradeFull, images: api.NodeImageLatest, isGiven: cmd.Flags().Changed}
	cmd.Flags().Var(&f.target, "to", "The target: a minor such as 1.35 for its newest patch, or an exact version")
	addChoice(cmd, "type", "What to upgrade", &f.upgradeType, api.UpgradeFull, api.UpgradePatch, api.UpgradeNodeImageOnly, api.UpgradeClusterClass)
	addChoice(cmd, "node-image-selection", "Which node images to accept", &f.images, api.NodeImageLatest, api.NodeImageConsistent)
	cmd.Flags().Var((*className)(&f.class.Name), "class", "The ClusterClass to move the clusters to, in place of a version")
	cmd.Flags().Var((*className)(&f.class.From), "from-class", "With --class, move only the clusters that have this class")
	for _, name := range []string{"class", "from-class"} {
		cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, e.Complete(ClassNames)))
	}
	return f
}

// Upgrade returns what the flags ask for.
func (f *UpgradeFlags) Upgrade() (api.Upgrade, error) {
	switch imageOnly := f.upgradeType == api.UpgradeNodeImageOnly; {
	case f.class != api.ClassChange{}, f.upgradeType == api.UpgradeClusterClass:
		return f.classUpgrade()
	case imageOnly && f.target.IsSet():
		return api.Upgrade{}, Usagef("--type NodeImageOnly leaves the Kubernetes version alone, so it takes no --to")
	case !imageOnly && !f.target.IsSet():
		return api.Upgrade{}, Usagef("--to is missing: give a version such as 1.35, or --type NodeImageOnly, or --class")
	}
	return api.Upgrade{Type: f.upgradeType, KubernetesVersion: api.TargetVersion(f.target.String()), NodeImageSelection: f.images}, nil
}

// choice is a flag with a few values. Case and dashes do not matter.
type choice[Value ~string] struct {
	value   *Value
	allowed []string
}

func addChoice[Value ~string](cmd *cobra.Command, name, usage string, value *Value, allowed ...Value) {
	c := &choice[Value]{value: value}
	for _, option := range allowed {
		c.allowed = append(c.allowed, string(option))
	}
	cmd.Flags().Var(c, name, usage+": "+strings.Join(c.allowed, ", "))
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(c.allowed, cobra.ShellCompDirectiveNoFileComp)))
}

func (c *choice[Value]) String() string { return string(*c.value) }

func (c *choice[Value]) Type() string { return "choice" }

func (c *choice[Value]) Set(text string) error {
	i := slices.IndexFunc(c.allowed, func(option string) bool { return strings.EqualFold(option, strings.ReplaceAll(text, "-", "")) })
	if i < 0 {
		return fmt.Errorf("use one of %s", strings.Join(c.allowed, ", "))
	}
	*c.value = Value(c.allowed[i])
	return nil
}
