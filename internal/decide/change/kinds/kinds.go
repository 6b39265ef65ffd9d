// Package kinds lists the kinds of change that a run can deliver.
package kinds

import (
	"cmp"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/change"
	"github.com/capz-sluice/sluice/internal/decide/change/clusterclass"
	"github.com/capz-sluice/sluice/internal/decide/change/kubernetes"
	"github.com/capz-sluice/sluice/internal/decide/change/nodeimage"
)

var all = map[api.UpgradeType]change.Kind{
	api.UpgradeFull:          kubernetes.Kind{},
	api.UpgradePatch:         kubernetes.Kind{},
	api.UpgradeNodeImageOnly: nodeimage.Kind{},
	api.UpgradeClusterClass:  clusterclass.Kind{},
}

// Requested returns the kinds that people can ask for on a Cluster.
func Requested() []change.Requests { return []change.Requests{kubernetes.Kind{}, clusterclass.Kind{}} }

// Of returns the kind of change that an upgrade type delivers. The empty type is Full, as in the CRDs.
func Of(upgradeType api.UpgradeType) change.Kind { return all[cmp.Or(upgradeType, api.UpgradeFull)] }
