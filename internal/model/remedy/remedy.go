// Package remedy writes the commands that causes advise. No other package spells one out.
package remedy

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/version"
)

func plugin(action api.RemedyAction, format string, args ...any) api.Remedy {
	return api.Remedy{Action: action, Command: "kubectl sluice " + fmt.Sprintf(format, args...)}
}

// Approve opens an approval gate.
func Approve(run string, gate api.Name) api.Remedy {
	return plugin(api.RemedyApprove, "approve %s %s", run, gate)
}

// Retry lifts a run's halt, and takes its failed steps up again.
func Retry(run string) api.Remedy { return plugin(api.RemedyRetry, "retry %s", run) }

// Param gives a run the params of these names.
func Param(run string, names ...string) api.Remedy {
	return plugin(api.RemedyParam, "param %s %s=...", run, strings.Join(names, "=... "))
}

// Resume ends a run's suspension.
func Resume(run string) api.Remedy { return plugin(api.RemedyResume, "resume %s", run) }

// ResumeStrategy ends a strategy's suspension.
func ResumeStrategy(strategy string) api.Remedy {
	return plugin(api.RemedyResume, "resume --strategy %s", strategy)
}

// SkipCluster has a run go on without a cluster.
func SkipCluster(run string, cluster types.NamespacedName) api.Remedy {
	return plugin(api.RemedySkip, "skip %s --cluster %s --reason ...", run, cluster)
}

// SkipStage has a run go on without a stage.
func SkipStage(run string, stage api.Name) api.Remedy {
	return plugin(api.RemedySkip, "skip %s --stage %s --reason ...", run, stage)
}

// SkipGate has a run go on without a gate.
func SkipGate(run string, gate api.Name) api.Remedy {
	return plugin(api.RemedySkip, "skip %s --gate %s --reason ...", run, gate)
}

// BreakGlass permits one step outside every run.
func BreakGlass(cluster types.NamespacedName, to version.Version) api.Remedy {
	return plugin(api.RemedyBreakGlass, "break-glass %s --to %s --reason ...", cluster, to)
}

// Abort stops Azure's operation on a cluster.
func Abort(cluster types.NamespacedName) api.Remedy {
	return plugin(api.RemedyAbort, "abort %s --reason ...", cluster)
}

// Rollback takes a pool back, and keeps it there.
func Rollback(cluster types.NamespacedName, pool string) api.Remedy {
	return plugin(api.RemedyRollback, "rollback %s --pool %s --reason ...", cluster, pool)
}

// Force has AKS set aside removed APIs and disruption budgets.
func Force(cluster types.NamespacedName) api.Remedy {
	return plugin(api.RemedyForce, "force %s --for 2h --reason ...", cluster)
}

// Cancel gives a run up.
func Cancel(run string) api.Remedy { return plugin(api.RemedyCancel, "cancel %s --reason ...", run) }

// Unblock lifts the ban on a patch or a node image.
func Unblock(strategy, subject string) api.Remedy {
	return plugin(api.RemedyBlock, "block %s --strategy %s --undo", subject, strategy)
}

// Undefer ends a cluster's deferral.
func Undefer(cluster types.NamespacedName) api.Remedy {
	return plugin(api.RemedyDefer, "defer %s --undo", cluster)
}

// Unbump takes a pending bump back.
func Unbump(cluster types.NamespacedName) api.Remedy {
	return plugin(api.RemedyUnbump, "unbump %s", cluster)
}

// MigratePool replaces a pool.
func MigratePool(cluster types.NamespacedName) api.Remedy {
	return plugin(api.RemedyMigratePool, "migrate-pool %s POOL --to NAME", cluster)
}

// ReplacePool replaces a pool by one with another setting.
func ReplacePool(cluster types.NamespacedName, pool string) api.Remedy {
	return plugin(api.RemedyMigratePool, "migrate-pool %s %s --to NAME --set VARIABLE=VALUE", cluster, pool)
}

// MovePods empties a pool into one that a person has added.
func MovePods(cluster types.NamespacedName, pool string) api.Remedy {
	return plugin(api.RemedyMigratePool, "migrate-pool %s %s --to NAME --manual", cluster, pool)
}

// RetryMigration takes a failed migration up again.
func RetryMigration(cluster types.NamespacedName, pool string) api.Remedy {
	return plugin(api.RemedyMigratePool, "migrate-pool %s %s --retry", cluster, pool)
}

// Run starts a run.
func Run(strategy string, to api.TargetVersion) api.Remedy {
	return plugin(api.RemedyRun, "run %s --to %s", strategy, to)
}

// Plan shows what a run would do.
func Plan(strategy string, to version.Minor) api.Remedy {
	return plugin(api.RemedyPlan, "plan %s --to %s", strategy, to)
}

// ShowRun draws a run.
func ShowRun(run string) api.Remedy { return plugin(api.RemedyShow, "get %s", run) }

// ShowCluster explains a cluster.
func ShowCluster(cluster types.NamespacedName) api.Remedy {
	return plugin(api.RemedyShow, "why %s", cluster)
}

// ShowVersions lists the clusters' versions, and what their regions offer.
func ShowVersions() api.Remedy { return plugin(api.RemedyShow, "versions") }

// ShowCatalog describes what one region offers.
func ShowCatalog(region string) api.Remedy {
	return api.Remedy{Action: api.RemedyShow, Command: "kubectl describe versioncatalog " + region}
}

// DescribeCluster shows what CAPI says of a Cluster.
func DescribeCluster(cluster types.NamespacedName) api.Remedy {
	return api.Remedy{Action: api.RemedyShow, Command: fmt.Sprintf("kubectl describe cluster -n %s %s", cluster.Namespace, cluster.Name)}
}

// Doctor checks the installation.
func Doctor() api.Remedy { return plugin(api.RemedyShow, "doctor") }

// ShowCatalogs lists what every region offers.
func ShowCatalogs() api.Remedy {
	return api.Remedy{Action: api.RemedyShow, Command: "kubectl get versioncatalogs"}
}

// ShowVMSizes lists the VM sizes that one region offers.
func ShowVMSizes(region string) api.Remedy {
	return api.Remedy{Action: api.RemedyShow, Command: "az vm list-skus --location " + region}
}

// RunNodeImages starts a run that changes only node images.
func RunNodeImages(strategy string) api.Remedy {
	return RunOfType(strategy, api.UpgradeNodeImageOnly)
}

// ShowQuota lists the vCPUs that are used and allowed in one region.
func ShowQuota(region string) api.Remedy {
	return api.Remedy{Action: api.RemedyShow, Command: "az vm list-usage --location " + region}
}

// DeleteMachines deletes some of a pool's machines in Azure.
func DeleteMachines() api.Remedy {
	return api.Remedy{Action: api.RemedyDeleteMachines, Command: "az aks nodepool delete-machines ..."}
}

// AdoptPool prints the manifests that give a Cluster a pool that Azure has.
func AdoptPool(clusterID, pool string) api.Remedy {
	// A resource group's name may have brackets, but no quote.
	return plugin(api.RemedyShow, "adopt --id '%s/agentPools/%s'", clusterID, pool)
}

// RunOfType starts a run of a type that has no target version.
func RunOfType(strategy string, upgradeType api.UpgradeType) api.Remedy {
	return plugin(api.RemedyRun, "run %s --type %s", strategy, upgradeType)
}

// RunClass starts a run to a ClusterClass. With no From, it moves every member.
func RunClass(strategy string, class api.ClassChange) api.Remedy {
	if class.From == "" {
		return plugin(api.RemedyRun, "run %s --class %s", strategy, class.Name)
	}
	return plugin(api.RemedyRun, "run %s --class %s --from-class %s", strategy, class.Name, class.From)
}

// DeletePermit deletes a ClusterUpdate.
func DeletePermit(permit *api.ClusterUpdate) api.Remedy {
	return api.Remedy{Action: api.RemedyDelete, Command: fmt.Sprintf("kubectl delete clusterupdate -n %s %s", permit.Namespace, permit.Name)}
}
