package check

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/remedy"
)

const (
	clusterPrefix = "cluster."
	labelPrefix   = "cluster.labels."
	paramPrefix   = "params."
)

// paramName is the CRD's rule for one.
var paramName = regexp.MustCompile(`^[A-Za-z][-\w]{0,62}$`)

// placeholders are all but those for labels and params.
var placeholders = map[string]func(fleet.Subject) string{
	"version": func(s fleet.Subject) string { return string(s.Version) },
	"class":   func(s fleet.Subject) string { return s.Class },
	"run":     func(s fleet.Subject) string { return s.Run },
	"stage":   func(s fleet.Subject) string { return string(s.Stage) },
	// A stage with no groups is one group.
	"group":             func(s fleet.Subject) string { return string(cmp.Or(s.Group, s.Stage)) },
	"cluster.name":      func(s fleet.Subject) string { return s.Cluster.Key.Name },
	"cluster.namespace": func(s fleet.Subject) string { return s.Cluster.Key.Namespace },
	"cluster.region":    func(s fleet.Subject) string { return s.Cluster.Azure.Region },
}

// resolver returns the value of the placeholder $(name).
type resolver func(name string) (string, error)

// samples resolves each placeholder that is allowed to a stand-in, so that a template can be tried with no subject.
func samples(perCluster bool) resolver {
	return func(name string) (string, error) { return "sample", allowed(name, perCluster) }
}

func allowed(name string, perCluster bool) error {
	label, isLabel := strings.CutPrefix(name, labelPrefix)
	param, isParam := strings.CutPrefix(name, paramPrefix)
	switch {
	case isParam && !paramName.MatchString(param):
		return fmt.Errorf("$(%s): %q is not a param's name", name, param)
	case isParam:
	case isLabel && len(validation.IsQualifiedName(label)) > 0:
		return fmt.Errorf("$(%s): %q is not a label's key", name, label)
	case !isLabel && placeholders[name] == nil:
		return fmt.Errorf("$(%s) is not a placeholder. There are %s, %sKEY and %sNAME. Write $$( for a plain $(",
			name, strings.Join(slices.Sorted(maps.Keys(placeholders)), ", "), labelPrefix, paramPrefix)
	case !perCluster && strings.HasPrefix(name, clusterPrefix):
		return fmt.Errorf("$(%s) has no value in a gate, which is not about one cluster. Move the check to spec.checks", name)
	}
	return nil
}

// valuesOf never resolves to an empty value: in PromQL that would match every series without the label.
func valuesOf(subject fleet.Subject) resolver {
	return func(name string) (string, error) {
		if err := allowed(name, subject.Cluster != nil); err != nil {
			return "", err
		}
		if label, isLabel := strings.CutPrefix(name, labelPrefix); isLabel {
			if value := subject.Cluster.Labels[label]; value != "" {
				return value, nil
			}
			return "", fmt.Errorf("$(%s) has no value. Give Cluster %s the label %s", name, subject.Cluster.Key, label)
		}
		if param, isParam := strings.CutPrefix(name, paramPrefix); isParam {
			if value := subject.Params.Get(param); value != "" {
				return value, nil
			}
			return "", fmt.Errorf("$(%s) has no value. To supply it: %s", name, remedy.Param(subject.Run, param).Command)
		}
		if value := placeholders[name](subject); value != "" {
			return value, nil
		}
		return "", fmt.Errorf("$(%s) has no value here", name)
	}
}

// syntax follows the language that a template is written in, so that each value is escaped for the place where it stands.
type syntax interface {
	// pass is told of the template's own text, piece by piece.
	pass(text string)
	escape(value string) (string, error)
}

// expand replaces the placeholders. It never looks for one in a value.
func expand(template string, language syntax, resolve resolver) (string, error) {
	var expanded strings.Builder
	write := func(text string) {
		language.pass(text)
		expanded.WriteString(text)
	}
	for {
		text, rest, found := strings.Cut(template, "$(")
		write(text)
		if !found {
			return expanded.String(), nil
		}
		if strings.HasSuffix(text, "$") {
			write("(")
			template = rest
			continue
		}
		name, rest, closed := strings.Cut(rest, ")")
		if !closed {
			return "", errors.New("a $( is never closed. Write $$( for a plain $(")
		}
		value, err := resolve(name)
		if err != nil {
			return "", err
		}
		if value, err = language.escape(value); err != nil {
			return "", fmt.Errorf("$(%s) %w", name, err)
		}
		expanded.WriteString(value)
		template = rest
	}
}
