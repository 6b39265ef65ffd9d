package main

import (
	"maps"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// schema compares a field that the release had, and all under it. New fields may be anything but required.
func (d *crdDiff) schema(path string, old, current *schema) {
	if old == nil {
		return
	}
	if current == nil {
		d.breaks(path, "removed")
		return
	}
	at := strings.TrimSpace(path)
	d.meaning(at, old, current)
	d.allowedValues(at, old, current)
	d.bounds(at, old, current)
	d.rules(at, old, current)
	for _, name := range slices.Sorted(maps.Keys(old.Properties)) {
		d.schema(path+"."+name, property(old, name), property(current, name))
	}
	d.schema(path+"[]", items(old), items(current))
	d.schema(path+"{}", mapValues(old), mapValues(current))
}

// meaning compares what decides how a value is stored and merged.
func (d *crdDiff) meaning(path string, old, current *schema) {
	d.mustEqual(path, "type", old.Type, current.Type)
	d.mustEqual(path, "format", old.Format, current.Format)
	d.mustEqual(path, "default", old.Default, current.Default)
	d.mustEqual(path, "list type", mergeType(old.XListType, "atomic"), mergeType(current.XListType, "atomic"))
	d.mustEqual(path, "list keys", old.XListMapKeys, current.XListMapKeys)
	d.mustEqual(path, "map type", mergeType(old.XMapType, "granular"), mergeType(current.XMapType, "granular"))
	d.mustEqual(path, "int-or-string", old.XIntOrString, current.XIntOrString)
	d.mustEqual(path, "embedded-resource", old.XEmbeddedResource, current.XEmbeddedResource)
	d.mustEqual(path, "preserve-unknown-fields", old.XPreserveUnknownFields, current.XPreserveUnknownFields)
}

func (d *crdDiff) allowedValues(path string, old, current *schema) {
	for _, name := range missing(current.Required, old.Required) {
		d.breaks(path, "%s is now required", name)
	}
	if old.Nullable && !current.Nullable {
		d.breaks(path, "no longer nullable")
	}
	switch {
	case len(current.Enum) == 0:
	case len(old.Enum) == 0:
		d.breaks(path, "now limited to %s", asJSON(current.Enum))
	default:
		for _, value := range missing(old.Enum, current.Enum) {
			d.breaks(path, "value %s removed", value.Raw)
		}
	}
}

func (d *crdDiff) bounds(path string, old, current *schema) {
	for _, bound := range []struct {
		name      string
		tightened bool
	}{
		{"minimum", raised(old.Minimum, current.Minimum)},
		{"minLength", raised(old.MinLength, current.MinLength)},
		{"minItems", raised(old.MinItems, current.MinItems)},
		{"minProperties", raised(old.MinProperties, current.MinProperties)},
		{"maximum", lowered(old.Maximum, current.Maximum)},
		{"maxLength", lowered(old.MaxLength, current.MaxLength)},
		{"maxItems", lowered(old.MaxItems, current.MaxItems)},
		{"maxProperties", lowered(old.MaxProperties, current.MaxProperties)},
		{"exclusiveMinimum", !old.ExclusiveMinimum && current.ExclusiveMinimum},
		{"exclusiveMaximum", !old.ExclusiveMaximum && current.ExclusiveMaximum},
		{"uniqueItems", !old.UniqueItems && current.UniqueItems},
	} {
		if bound.tightened {
			d.breaks(path, "%s tightened", bound.name)
		}
	}
	if current.MultipleOf != nil {
		d.mustEqual(path, "multipleOf", old.MultipleOf, current.MultipleOf)
	}
}

// rules reports every rule that the release did not have, since a rewritten one may be stricter.
func (d *crdDiff) rules(path string, old, current *schema) {
	for _, rule := range missing(ruleTexts(current), ruleTexts(old)) {
		d.mayBreak(path, "new %s", rule)
	}
}

func ruleTexts(s *schema) (texts []string) {
	if s.Pattern != "" {
		texts = append(texts, "pattern "+s.Pattern)
	}
	for _, validation := range s.XValidations {
		text := "rule " + strings.Join(strings.Fields(validation.Rule), " ")
		if validation.OptionalOldSelf != nil && *validation.OptionalOldSelf {
			text += " (optionalOldSelf)"
		}
		texts = append(texts, text)
	}
	if combined := asJSON(apiextensionsv1.JSONSchemaProps{AllOf: s.AllOf, AnyOf: s.AnyOf, OneOf: s.OneOf, Not: s.Not}); combined != "{}" {
		texts = append(texts, "condition "+combined)
	}
	return texts
}

// raised reports whether a lower bound is new or higher.
func raised[N int64 | float64](old, current *N) bool {
	if current == nil {
		return false
	}
	return old == nil || *current > *old
}

// lowered reports whether an upper bound is new or lower.
func lowered[N int64 | float64](old, current *N) bool {
	if current == nil {
		return false
	}
	return old == nil || *current < *old
}

func mergeType(declared *string, byDefault string) string {
	if declared == nil {
		return byDefault
	}
	return *declared
}

func property(s *schema, name string) *schema {
	if found, ok := s.Properties[name]; ok {
		return &found
	}
	return nil
}

func items(s *schema) *schema {
	if s.Items == nil {
		return nil
	}
	return s.Items.Schema
}

func mapValues(s *schema) *schema {
	if s.AdditionalProperties == nil {
		return nil
	}
	return s.AdditionalProperties.Schema
}
