package plan

import (
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/window"
)

// Validate checks the rules that a plan rests on and that the CRD cannot express.
func Validate(strategy *api.UpdateStrategy) field.ErrorList {
	v := validator{stages: sets.New[api.Name](), groups: sets.New[api.Name](), gates: sets.New[api.Name]()}
	spec := field.NewPath("spec")
	v.selector(&strategy.Spec.ClusterSelector, spec.Child("clusterSelector"))
	v.selector(strategy.Spec.NamespaceSelector, spec.Child("namespaceSelector"))
	v.positive(strategy.Spec.ClusterTimeout, spec.Child("clusterTimeout"))
	v.positive(strategy.Spec.MaxDeferral, spec.Child("maxDeferral"))
	v.atLeast(0, strategy.Spec.MaxAllowedFailures, spec.Child("maxAllowedFailures"))
	v.atLeast(0, strategy.Spec.MaxUnreadyNodes, spec.Child("maxUnreadyNodes"))
	for i, spread := range strategy.Spec.Spread {
		v.errs = append(v.errs, validation.ValidateLabelName(spread.Label, spec.Child("spread").Index(i).Child("label"))...)
	}
	for i := range strategy.Spec.Stages {
		v.stage(&strategy.Spec.Stages[i], spec.Child("stages").Index(i))
	}
	if v.groups.Len() > api.MaxGroups {
		v.errs = append(v.errs, field.TooMany(spec.Child("stages").Key("*").Child("groups"), v.groups.Len(), api.MaxGroups))
	}
	return v.errs
}

type validator struct {
	errs                  field.ErrorList
	stages, groups, gates sets.Set[api.Name]
}

func (v *validator) stage(stage *api.Stage, path *field.Path) {
	v.unique(v.stages, stage.Name, path)
	v.selector(stage.ClusterSelector, path.Child("clusterSelector"))
	v.limits(stage.Limits, path)
	v.allGates(&stage.Gates, path)
	for i := range stage.Windows {
		if _, err := window.Weekly(stage.Windows[i : i+1]); err != nil {
			v.errs = append(v.errs, field.Invalid(path.Child("windows").Index(i), field.OmitValueType{}, err.Error()))
		}
	}
	for i := range stage.Groups {
		group, path := &stage.Groups[i], path.Child("groups").Index(i)
		v.unique(v.groups, group.Name, path)
		v.selector(group.ClusterSelector, path.Child("clusterSelector"))
		v.limits(group.Limits, path)
		v.allGates(&group.Gates, path)
	}
}

func (v *validator) limits(limits api.Limits, path *field.Path) {
	v.atLeast(1, limits.MaxConcurrency, path.Child("maxConcurrency"))
	v.atLeast(0, limits.MaxAllowedFailures, path.Child("maxAllowedFailures"))
}

// atLeast is no CEL rule because the API server prices one on an int-or-string far above its budget.
func (v *validator) atLeast(least int32, limit *intstr.IntOrString, path *field.Path) {
	if limit != nil && limit.Type == intstr.Int && limit.IntVal < least {
		v.errs = append(v.errs, field.Invalid(path, limit.IntVal, fmt.Sprintf("must be at least %d", least)))
	}
}

func (v *validator) allGates(gates *api.Gates, path *field.Path) {
	for i := range gates.BeforeGates {
		v.gate(&gates.BeforeGates[i], path.Child("beforeGates").Index(i))
	}
	for i := range gates.AfterGates {
		v.gate(&gates.AfterGates[i], path.Child("afterGates").Index(i))
	}
}

func (v *validator) gate(gate *api.Gate, path *field.Path) {
	v.unique(v.gates, gate.Name, path)
	v.positive(gate.Soak, path.Child("soak"))
	if gate.Approval != nil {
		v.positive(gate.Approval.ExpiresAfter, path.Child("approval", "expiresAfter"))
	}
	if gate.Schedule != nil {
		if _, err := window.NextStart(*gate.Schedule, time.Unix(0, 0)); err != nil {
			v.errs = append(v.errs, field.Invalid(path.Child("schedule"), field.OmitValueType{}, err.Error()))
		}
	}
}

func (v *validator) unique(seen sets.Set[api.Name], name api.Name, path *field.Path) {
	if seen.Has(name) {
		v.errs = append(v.errs, field.Duplicate(path.Child("name"), name))
	}
	seen.Insert(name)
}

func (v *validator) selector(selector *metav1.LabelSelector, path *field.Path) {
	v.errs = append(v.errs, validation.ValidateLabelSelector(selector, validation.LabelSelectorValidationOptions{}, path)...)
}

func (v *validator) positive(duration api.Duration, path *field.Path) {
	if duration != "" && duration.Or(0) <= 0 {
		v.errs = append(v.errs, field.Invalid(path, duration, "must be longer than zero"))
	}
}
