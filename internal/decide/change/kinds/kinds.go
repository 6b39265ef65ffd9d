// Package kinds lists the kinds of change that a run can deliver.
package kinds

import (
	"cmp"
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/change/kubernetes"
	"github.com/capz-sluice/sluice/internal/decide/change/nodeimage"
	"github.com/capz-sluice/sluice/internal/decide/step"
)

// Kind is a kind of change.
type Kind interface {
	// Follow decides what comes next for one of the kind's permits.
	Follow(permit *api.ClusterUpdate, situation *step.Situation, now time.Time) step.Decision
}

var all = map[api.UpgradeType]Kind{
	api.UpgradeFull:          kubernetes.Kind{},
	api.UpgradePatch:         kubernetes.Kind{},
	api.UpgradeNodeImageOnly: nodeimage.Kind{},
}

// Of returns the kind of change that an upgrade type delivers. The empty type is Full, as in the CRDs.
func Of(upgradeType api.UpgradeType) Kind { return all[cmp.Or(upgradeType, api.UpgradeFull)] }
