package commands

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/capz-sluice/sluice/internal/cli/command"
	"github.com/capz-sluice/sluice/internal/cli/importer"
	"github.com/capz-sluice/sluice/internal/cli/importer/adopt"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// NewAdopt returns the adopt command.
func NewAdopt(env *command.Env) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "adopt -f FILE [CLUSTER...]",
		Short: "Print a Cluster for an AKS cluster that exists already",
		Long: `Turn the manifests that asoctl import writes into a Cluster that Sluice can govern, and print it with its
ClusterClass. The Cluster describes the AKS cluster as it is, and deleting it leaves that standing.
If the file has several clusters, all are printed, or those that are named. The command itself changes nothing.`,
		Example: `  asoctl import azure-resource "$CLUSTER_ID" --output shop-dev.aso.yaml
  kubectl sluice adopt -f shop-dev.aso.yaml --label sluice.dev/group=dev | kubectl apply -f -`,
	}
	var (
		files   []string
		running string
		options adopt.Options
	)
	flags := cmd.Flags()
	flags.StringArrayVarP(&files, "filename", "f", nil, "A file or a folder from asoctl, or - for standard input")
	flags.StringToStringVarP(&options.Labels, "label", "l", nil, "Labels for the Cluster, such as sluice.dev/group=dev")
	flags.StringVar(&options.Name, "name", "", "The Cluster's name (default: that of the AKS cluster)")
	flags.StringVarP(&options.ResourceGroup, "resource-group", "g", "", "The cluster's resource group, if the file does not give it")
	flags.StringVar(&running, "kubernetes-version", "", "The exact version that the cluster runs, if the file gives only a minor")
	flags.StringVar(&options.CredentialSecret, "credential-secret", "", "The Secret with ASO's credential (default: ASO's own choice)")
	flags.BoolVar(&options.DeleteWithCluster, "delete-with-cluster", false, "Delete the AKS cluster when the Cluster is deleted")
	flags.BoolVar(&options.WithoutClass, "without-class", false, "Leave out the ClusterClass, where it is installed another way")
	cobra.CheckErr(cmd.MarkFlagRequired("filename"))

	return printing(env, cmd, func(args []string) (*importer.Result, error) {
		options.Only, options.Namespace = args, *env.Kubeconfig.Namespace
		if err := cmp.Or(checkName("--name", options.Name), checkName("--namespace", options.Namespace), checkLabels("--label", options.Labels)); err != nil {
			return nil, err
		}
		if running != "" {
			var err error
			// az prints it in quotes.
			if options.Version, err = version.Parse(strings.Trim(running, "\" \r\n")); err != nil {
				return nil, command.Usagef("--kubernetes-version: %v", err)
			}
		}
		return adopt.Adopt(files, env.In, options)
	})
}
