package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"
)

type (
	crdSpec    = apiextensionsv1.CustomResourceDefinitionSpec
	crdVersion = apiextensionsv1.CustomResourceDefinitionVersion
	schema     = apiextensionsv1.JSONSchemaProps
)

// captureCRDs returns the spec of each CRD on a line, without the descriptions.
func captureCRDs(root string) ([]byte, error) {
	files, _ := filepath.Glob(filepath.Join(root, "config/crd/bases/*.yaml")) // the pattern is valid
	if len(files) == 0 {
		return nil, fmt.Errorf("%s has no CRDs", root)
	}
	var data bytes.Buffer
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		var crd apiextensionsv1.CustomResourceDefinition
		if err := yaml.UnmarshalStrict(text, &crd); err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		for _, version := range crd.Spec.Versions {
			dropDescriptions(version.Schema.OpenAPIV3Schema)
		}
		if err := json.NewEncoder(&data).Encode(crd.Spec); err != nil {
			return nil, err
		}
	}
	return data.Bytes(), nil
}

func dropDescriptions(s *schema) {
	if s == nil {
		return
	}
	s.Description = ""
	for name, property := range s.Properties {
		dropDescriptions(&property)
		s.Properties[name] = property
	}
	dropDescriptions(items(s))
	dropDescriptions(mapValues(s))
}

func readCRDs(data []byte) (specs []crdSpec, err error) {
	for line := range bytes.Lines(data) {
		var spec crdSpec
		if err := json.Unmarshal(line, &spec); err != nil {
			return nil, err
		}
		specs = append(specs, spec)
	}
	return specs, nil
}

func compareCRDs(released, current []byte) ([]finding, error) {
	before, err := readCRDs(released)
	if err != nil {
		return nil, err
	}
	after, err := readCRDs(current)
	if err != nil {
		return nil, err
	}
	var diff crdDiff
	for _, old := range before {
		i := slices.IndexFunc(after, func(spec crdSpec) bool { return spec.Group == old.Group && spec.Names.Kind == old.Names.Kind })
		if i < 0 {
			diff.breaks(old.Names.Kind, "removed")
		} else {
			diff.kind(&old, &after[i])
		}
	}
	return diff.findings, nil
}

// crdDiff collects the changes by which a CRD refuses, drops or alters what it once accepted.
type crdDiff struct{ findings []finding }

func (d *crdDiff) breaks(path, format string, args ...any) {
	d.findings = append(d.findings, finding{text: path + ": " + fmt.Sprintf(format, args...)})
}

func (d *crdDiff) mayBreak(path, format string, args ...any) {
	d.findings = append(d.findings, finding{text: path + ": " + fmt.Sprintf(format, args...), needsReview: true})
}

func (d *crdDiff) mustEqual(path, what string, old, current any) {
	if !reflect.DeepEqual(old, current) {
		d.breaks(path, "%s changed from %s to %s", what, asJSON(old), asJSON(current))
	}
}

func (d *crdDiff) kind(old, current *crdSpec) {
	kind := old.Names.Kind
	d.mustEqual(kind, "scope", old.Scope, current.Scope)
	for _, name := range missing(resourceNames(old), resourceNames(current)) {
		d.breaks(kind, "name %s removed", name)
	}
	for _, version := range old.Versions {
		i := slices.IndexFunc(current.Versions, func(v crdVersion) bool { return v.Name == version.Name && v.Served })
		switch path := kind + " " + version.Name; {
		case i >= 0:
			d.version(path, &version, &current.Versions[i])
		case version.Served:
			d.breaks(path, "no longer served")
		}
	}
}

// resourceNames are all that kubectl get takes for the kind.
func resourceNames(spec *crdSpec) []string {
	return slices.Concat([]string{spec.Names.Plural, spec.Names.Singular}, spec.Names.ShortNames, spec.Names.Categories)
}

func (d *crdDiff) version(path string, old, current *crdVersion) {
	if !reflect.DeepEqual(subresources(old), subresources(current)) {
		d.breaks(path, "subresources changed")
	}
	for _, field := range missing(old.SelectableFields, current.SelectableFields) {
		d.breaks(path, "%s is no longer selectable", field.JSONPath)
	}
	d.schema(path+" ", old.Schema.OpenAPIV3Schema, current.Schema.OpenAPIV3Schema)
}

func subresources(version *crdVersion) (none apiextensionsv1.CustomResourceSubresources) {
	if version.Subresources == nil {
		return none
	}
	return *version.Subresources
}

// missing returns the elements of all that kept does not have.
func missing[T any](all, kept []T) []T {
	return slices.DeleteFunc(slices.Clone(all), func(element T) bool {
		return slices.ContainsFunc(kept, func(other T) bool { return reflect.DeepEqual(element, other) })
	})
}

func asJSON(value any) string {
	text, _ := json.Marshal(value) // it was read from JSON
	return string(text)
}
