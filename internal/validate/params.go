package validate

import (
	"fmt"
	"slices"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/remedy"
)

// changeTypes are the kinds of step that a run of each type may take.
var changeTypes = map[api.UpgradeType][]api.ChangeType{
	api.UpgradeFull:          {api.ChangeMinor, api.ChangePatch},
	api.UpgradePatch:         {api.ChangePatch},
	api.UpgradeNodeImageOnly: {api.ChangeNodeImage},
	api.UpgradeClusterClass:  {api.ChangeClusterClass},
}

// Params warns of the params that a run lacks, and of those that nothing uses. Neither is refused: a param can be added later, and so can a check.
func Params(run *api.UpdateRun, strategy *api.UpdateStrategy) (warnings []string) {
	var all []*api.Check
	var warned []string
	add := func(user string, check *api.Check, applies bool) {
		all = append(all, check)
		for _, name := range fleet.ParamsUsedBy(check).Missing(run.Spec.Params) {
			if applies && !slices.Contains(warned, name) {
				warned = append(warned, name)
				warnings = append(warnings, fmt.Sprintf("%s needs the param %s. If the run gets there without it, it waits. To supply it: %s", user, name, remedy.Param(run.Name, name).Command))
			}
		}
	}
	for i := range strategy.Spec.Checks {
		add(fmt.Sprintf("Check %q", strategy.Spec.Checks[i].Name), &strategy.Spec.Checks[i].Check, true)
	}
	for _, gate := range fleet.GatesOf(run, strategy) {
		isListed := slices.ContainsFunc(gate.AppliesTo, func(t api.ChangeType) bool { return slices.Contains(changeTypes[run.Spec.Upgrade.Type], t) })
		if gate.Check != nil {
			add(fmt.Sprintf("Gate %q", gate.Name), gate.Check, isListed || len(gate.AppliesTo) == 0)
		}
	}
	use := fleet.ParamsUsedBy(all...)
	for _, param := range run.Spec.Params {
		if !use.Has(param.Name) {
			warnings = append(warnings, fmt.Sprintf("No check of strategy %q uses the param %s.", strategy.Name, param.Name))
		}
	}
	return warnings
}
