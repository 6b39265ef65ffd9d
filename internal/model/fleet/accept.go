package fleet

import (
	"slices"
	"strings"
	"unicode"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
)

// Accepted are the findings that a person has accepted on one object.
type Accepted []api.FindingName

// AcceptedBy reads an object's annotation, in which commas or spaces separate the names.
func AcceptedBy(annotations map[string]string) Accepted {
	var accepted Accepted
	for name := range strings.FieldsFuncSeq(annotations[api.AcceptFindingsAnnotation], func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		accepted = append(accepted, api.FindingName(name))
	}
	return accepted
}

// Has reports whether the finding is accepted.
func (a Accepted) Has(name api.FindingName) bool { return slices.Contains(a, name) }

// Accepts reports whether a finding is accepted for the whole cluster, on its Cluster or by its strategy. The strategy may be nil.
func (c *Cluster) Accepts(name api.FindingName, strategy *api.UpdateStrategy) bool {
	ignored := strategy != nil && slices.Contains(strategy.Spec.IgnoredFindings, name)
	return ignored || c.Accepted.Has(name)
}

// HowToAccept ends a cure. The object is such as "the Cluster".
func HowToAccept(object string, name api.FindingName) string {
	return "annotate " + object + " with " + api.AcceptFindingsAnnotation + "=" + string(name)
}
