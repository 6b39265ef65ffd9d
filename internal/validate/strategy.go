// Package validate has the rules that admission and the lint command share: those that need no cluster, and that a CRD cannot express.
package validate

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/plan"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/observe/check"
)

// Strategy checks every rule beyond the CRD's that needs no cluster.
func Strategy(strategy *api.UpdateStrategy) field.ErrorList {
	errs, spec := plan.Validate(strategy), field.NewPath("spec")
	for i, name := range strategy.Spec.IgnoredFindings {
		if !slices.Contains(fleet.FindingNames(), name) {
			errs = append(errs, field.NotSupported(spec.Child("ignoredFindings").Index(i), name, fleet.BlockingFindingNames()))
		}
	}
	for i := range strategy.Spec.Checks {
		errs = append(errs, check.Validate(&strategy.Spec.Checks[i].Check, true, spec.Child("checks").Index(i))...)
	}
	for i, stage := range strategy.Spec.Stages {
		path := spec.Child("stages").Index(i)
		errs = append(errs, gateChecks(stage.Gates, path)...)
		for j, group := range stage.Groups {
			errs = append(errs, gateChecks(group.Gates, path.Child("groups").Index(j))...)
		}
	}
	return errs
}

func gateChecks(gates api.Gates, path *field.Path) (errs field.ErrorList) {
	add := func(gates []api.Gate, path *field.Path) {
		for i, gate := range gates {
			if gate.Check != nil {
				errs = append(errs, check.Validate(gate.Check, false, path.Index(i).Child("check"))...)
			}
		}
	}
	add(gates.BeforeGates, path.Child("beforeGates"))
	add(gates.AfterGates, path.Child("afterGates"))
	return errs
}
