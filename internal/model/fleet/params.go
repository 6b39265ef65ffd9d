package fleet

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/remedy"
)

var (
	// placeholderParams matches $$ too, so that what it escapes is passed over.
	placeholderParams = regexp.MustCompile(`\$\$|\$\(params\.([-\w]+)\)`)
	// expressionParams matches strings too, for the same reason. Its groups are: a name that is tested for, one that is read, and the whole map.
	expressionParams = regexp.MustCompile(`(?:has\(\s*params\.|\bparams\.\?|\bparams\[\?\s*["'])([-\w]+)["']?|["']([-\w]+)["']\s+in\s+params\b` +
		`|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\.params\b|\bparams(?:\.(\w+)\b(?:[^(]|$)|\[\s*["']([-\w]+)["']\s*\])|\b(params)\b`)
)

// ParamUse is what some checks do with a run's params. It is found in their text, since the planner compiles no expression.
type ParamUse struct {
	needed, optional []string
	// all is true if an expression goes through the params, or computes a name.
	all bool
}

// ParamsUsedBy looks through the checks' placeholders and expressions.
func ParamsUsedBy(checks ...*api.Check) (use ParamUse) {
	for _, check := range checks {
		templates, expressions := textsOf(check)
		for _, template := range templates {
			use.addTemplate(template)
		}
		for _, expression := range expressions {
			use.addExpression(expression)
		}
	}
	slices.Sort(use.needed)
	use.needed = slices.Compact(use.needed)
	return use
}

func textsOf(check *api.Check) (templates, expressions []string) {
	switch {
	case check.Prometheus != nil:
		return []string{check.Prometheus.Address, check.Prometheus.Query}, []string{check.Prometheus.Pass}
	case check.HTTP != nil:
		for _, header := range check.HTTP.Headers.All() {
			templates = append(templates, header.Value)
		}
		return append(templates, check.HTTP.URL, check.HTTP.Body), []string{check.HTTP.Pending, check.HTTP.Pass}
	case check.Job != nil:
		return []string{string(check.Job.Template.Raw)}, nil
	case check.Resource != nil:
		selector, _ := json.Marshal(check.Resource.Selector) // API types always encode
		return []string{check.Resource.Namespace, check.Resource.Name, string(selector)}, []string{check.Resource.Pass}
	}
	return nil, nil
}

func (u *ParamUse) addTemplate(template string) {
	if !strings.Contains(template, "params") {
		return
	}
	for _, match := range placeholderParams.FindAllStringSubmatch(template, -1) {
		if match[1] != "" {
			u.needed = append(u.needed, match[1])
		}
	}
}

func (u *ParamUse) addExpression(expression string) {
	if !strings.Contains(expression, "params") {
		return
	}
	var tested, read []string
	for _, match := range expressionParams.FindAllStringSubmatch(expression, -1) {
		tested, read = append(tested, cmp.Or(match[1], match[2])), append(read, cmp.Or(match[3], match[4]))
		u.all = u.all || match[5] != ""
	}
	u.optional = append(u.optional, tested...)
	u.needed = append(u.needed, slices.DeleteFunc(read, func(name string) bool { return name == "" || slices.Contains(tested, name) })...)
}

// Has reports whether a param of this name could change a result.
func (u ParamUse) Has(name string) bool {
	return u.all || slices.Contains(u.needed, name) || slices.Contains(u.optional, name)
}

// Missing names the params without which a check cannot be made, in order.
func (u ParamUse) Missing(params api.Params) []string {
	return slices.DeleteFunc(slices.Clone(u.needed), func(name string) bool { return params.Get(name) != "" })
}

// Hashes identify the values that are used.
func (u ParamUse) Hashes(params api.Params) api.ParamHashes {
	var words []string
	for _, param := range params {
		if u.Has(param.Name) {
			words = append(words, param.Name+"="+Hash(param.Value))
		}
	}
	slices.Sort(words)
	return api.ParamHashes(strings.Join(words, " "))
}

// HaveChanged reports whether a value that was hashed has since been changed or removed.
func HaveChanged(hashes api.ParamHashes, params api.Params) bool {
	for word := range strings.FieldsSeq(string(hashes)) {
		if name, hash, _ := strings.Cut(word, "="); hash != Hash(params.Get(name)) {
			return true
		}
	}
	return false
}

// MissingParams says which params a run lacks for the checks, and is zero if it lacks none. The user is such as `Gate "ticket"`.
func MissingParams(user, run string, params api.Params, checks ...*api.Check) api.Cause {
	missing := ParamsUsedBy(checks...).Missing(params)
	if len(missing) == 0 {
		return api.Cause{}
	}
	what := "the param " + missing[0]
	if len(missing) > 1 {
		what = "the params " + Names(missing)
	}
	// A command for all of them might not fit a remedy.
	cure := remedy.Param(run, missing[:min(len(missing), namesShown)]...)
	return api.Causef(api.ReasonMissingParam, "%s needs %s, which the run lacks", user, what).Advise("To supply that", cure)
}

// VariantOf changes when a check's measurements so far stop counting: with the values of the params that it uses, and with its Job.
func VariantOf(check *api.Check, params api.Params) string {
	var variant string
	if len(params) > 0 {
		variant = string(ParamsUsedBy(check).Hashes(params))
	}
	if job := check.Job; job != nil {
		return Hash(variant, string(job.Namespace), string(job.Template.Raw))
	}
	return variant
}

// GatesOf returns the gates that a run has pinned or, until it has, those of its strategy.
func GatesOf(run *api.UpdateRun, strategy *api.UpdateStrategy) (gates []api.Gate) {
	add := func(place api.Gates) { gates = append(append(gates, place.BeforeGates...), place.AfterGates...) }
	for _, stage := range run.Status.Plan {
		add(stage.Gates)
		for _, group := range stage.Groups {
			add(group.Gates)
		}
	}
	if len(run.Status.Plan) > 0 {
		return gates
	}
	for _, stage := range strategy.Spec.Stages {
		add(stage.Gates)
		for _, group := range stage.Groups {
			add(group.Gates)
		}
	}
	return gates
}
