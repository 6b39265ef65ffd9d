package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/capz-sluice/sluice/test/aks"
)

func newByHandCommand(connect connector) *cobra.Command {
	cmd := &cobra.Command{
		Use: "by-hand", Short: "Change Azure behind ASO's back, as in the portal, and wait for the result",
		// Without these, cobra would answer a mistyped subcommand with help and success.
		Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(
		&cobra.Command{
			Use: "upgrade CLUSTER[/POOL] VERSION", Short: "Upgrade a control plane, or one pool", Args: cobra.ExactArgs(2),
			RunE: onTarget(connect, clusterOrPool, func(cmd *cobra.Command, azure *aks.Client, target aks.Target, args []string) error {
				return azure.UpgradeByHand(cmd.Context(), target.Cluster, target.Pool, args[0])
			}),
		},
		&cobra.Command{
			Use: "abort CLUSTER[/POOL]", Short: "Stop the operation on a control plane, or on one pool", Args: cobra.ExactArgs(1),
			RunE: onTarget(connect, clusterOrPool, func(cmd *cobra.Command, azure *aks.Client, target aks.Target, _ []string) error {
				return azure.AbortByHand(cmd.Context(), target.Cluster, target.Pool)
			}),
		},
		&cobra.Command{
			Use: "rollback CLUSTER/POOL", Short: "Take a pool back to its last version and image", Args: cobra.ExactArgs(1),
			RunE: onTarget(connect, poolOnly, func(cmd *cobra.Command, azure *aks.Client, target aks.Target, _ []string) error {
				return azure.RollBackByHand(cmd.Context(), target.Cluster, target.Pool)
			}),
		},
		&cobra.Command{
			Use: "delete-pool CLUSTER/POOL", Short: "Delete a pool", Args: cobra.ExactArgs(1),
			RunE: onTarget(connect, poolOnly, func(cmd *cobra.Command, azure *aks.Client, target aks.Target, _ []string) error {
				return azure.DeletePool(cmd.Context(), target.Cluster, target.Pool)
			}),
		},
		&cobra.Command{
			Use: "channel CLUSTER none|patch|stable|rapid|node-image", Short: "Set the auto-upgrade channel", Args: cobra.ExactArgs(2),
			RunE: onTarget(connect, clusterOnly, func(cmd *cobra.Command, azure *aks.Client, target aks.Target, args []string) error {
				return azure.SetUpgradeChannel(cmd.Context(), target.Cluster, args[0])
			}),
		},
		&cobra.Command{
			Use: "expire-tokens CLUSTER", Short: "Make a cluster refuse every Entra token that has been issued so far", Args: cobra.ExactArgs(1),
			RunE: onTarget(connect, clusterOnly, func(cmd *cobra.Command, azure *aks.Client, target aks.Target, _ []string) error {
				return azure.ExpireTokens(cmd.Context(), target.Cluster)
			}),
		},
		newAddPoolCommand(connect), newTierCommand(connect), newMaintenanceCommand(connect), newQuotaCommand(connect), newSubnetCommand(connect),
	)
	return cmd
}

func newAddPoolCommand(connect connector) *cobra.Command {
	var pool aks.ExistingPool
	var spot bool
	cmd := &cobra.Command{
		Use: "add-pool CLUSTER/POOL", Short: "Add a pool that no topology lists", Args: cobra.ExactArgs(1),
		RunE: onTarget(connect, poolOnly, func(cmd *cobra.Command, azure *aks.Client, target aks.Target, _ []string) error {
			pool.Name = target.Pool
			if spot {
				pool.Properties = &map[string]any{"scaleSetPriority": "Spot"}
			}
			return azure.AddPool(cmd.Context(), target.Cluster, pool)
		}),
	}
	flags := cmd.Flags()
	flags.IntVar(&pool.Count, "count", 1, "how many nodes")
	flags.StringVar(&pool.Version, "version", "", "Kubernetes version; by default the control plane's")
	flags.StringVar(&pool.Mode, "mode", "User", "System or User")
	flags.StringVar(&pool.VMSize, "vm-size", "", "such as Standard_D4s_v5")
	flags.StringVar(&pool.OSType, "os-type", "Linux", "Linux or Windows")
	flags.StringVar(&pool.OSSKU, "os-sku", "", "such as Ubuntu2204")
	flags.BoolVar(&spot, "spot", false, "use Spot machines")
	return cmd
}

func newTierCommand(connect connector) *cobra.Command {
	var longTerm bool
	cmd := &cobra.Command{
		Use: "tier CLUSTER Free|Standard|Premium", Short: "Set the tier and the support plan", Args: cobra.ExactArgs(2),
		RunE: onTarget(connect, clusterOnly, func(cmd *cobra.Command, azure *aks.Client, target aks.Target, args []string) error {
			plan := aks.PlanOfficial
			if longTerm {
				plan = aks.PlanLongTerm
			}
			return azure.SetSupportPlan(cmd.Context(), target.Cluster, args[0], plan)
		}),
	}
	cmd.Flags().BoolVar(&longTerm, "lts", false, "take long-term support; without this flag the cluster gives it up")
	return cmd
}

func newMaintenanceCommand(connect connector) *cobra.Command {
	var file string
	var remove bool
	cmd := &cobra.Command{
		Use: "maintenance CLUSTER NAME (--file FILE | --delete)", Short: "Set or delete a maintenance configuration, such as " + aks.UpgradeSchedule, Args: cobra.ExactArgs(2),
		RunE: onTarget(connect, clusterOnly, func(cmd *cobra.Command, azure *aks.Client, target aks.Target, args []string) error {
			if remove {
				return azure.SetMaintenance(cmd.Context(), target.Cluster, args[0], "")
			}
			properties, err := readMaintenance(file)
			if err != nil {
				return fmt.Errorf("--file %s: %w", file, err)
			}
			return azure.SetMaintenance(cmd.Context(), target.Cluster, args[0], properties)
		}),
	}
	cmd.Flags().StringVar(&file, "file", "", `JSON with the configuration's properties: {"maintenanceWindow": {...}}`)
	cmd.Flags().BoolVar(&remove, "delete", false, "delete the configuration")
	cmd.MarkFlagsOneRequired("file", "delete")
	cmd.MarkFlagsMutuallyExclusive("file", "delete")
	return cmd
}

func readMaintenance(path string) (string, error) {
	data, err := readText(path)
	if err != nil {
		return "", err
	}
	var properties map[string]any
	if err := json.Unmarshal(data, &properties); err != nil {
		return "", fmt.Errorf("not a JSON object: %w", err)
	}
	if properties["maintenanceWindow"] == nil && properties["timeInWeek"] == nil {
		return "", errors.New(`it has neither "maintenanceWindow" nor "timeInWeek" at its top level`)
	}
	return string(data), nil
}

// readText also reads what PowerShell saves of az's output: UTF-8 or UTF-16, with a byte order mark.
func readText(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return data, err
}
