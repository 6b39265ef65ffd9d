package memapi

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"sigs.k8s.io/yaml"
)

// Schemas are those of CustomResourceDefinitions. The API server's own code applies them.
type Schemas map[schema.GroupVersionKind]*definition

type definition struct {
	structural *structuralschema.Structural
	openAPI    validation.SchemaValidator
	rules      func() *cel.Validator
	selectable []apiextensionsv1.SelectableField
}

// LoadSchemas reads every file below the root as one CustomResourceDefinition.
func LoadSchemas(files fs.FS) (Schemas, error) {
	schemas := Schemas{}
	return schemas, fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(files, path)
		if err != nil {
			return err
		}
		var crd apiextensionsv1.CustomResourceDefinition
		if err := yaml.Unmarshal(data, &crd); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		for _, version := range crd.Spec.Versions {
			gvk := schema.GroupVersionKind{Group: crd.Spec.Group, Version: version.Name, Kind: crd.Spec.Names.Kind}
			if schemas[gvk], err = define(version); err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
		}
		return nil
	})
}

func define(version apiextensionsv1.CustomResourceDefinitionVersion) (d *definition, err error) {
	d = &definition{selectable: version.SelectableFields}
	var properties apiextensions.JSONSchemaProps
	if err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(version.Schema.OpenAPIV3Schema, &properties, nil); err != nil {
		return nil, err
	}
	if d.structural, err = structuralschema.NewStructural(&properties); err != nil {
		return nil, err
	}
	d.rules = sync.OnceValue(func() *cel.Validator { return cel.NewValidator(d.structural, true, celconfig.PerCallLimit) })
	d.openAPI, _, err = validation.NewSchemaValidator(&properties)
	return d, err
}

func (s Schemas) selectable(k *kind, name string) bool {
	d := s[k.GroupVersionKind]
	return d != nil && slices.Contains(d.selectable, apiextensionsv1.SelectableField{JSONPath: "." + name})
}

// defaulted also has the defaults that are zero, which a typed object cannot tell from none.
func (d *definition) defaulted(object runtime.Object) (map[string]any, error) {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if err == nil {
		defaulting.Default(fields, d.structural)
	}
	return fields, err
}

func (s Schemas) setDefaults(r *request) error {
	d := s[r.kind.GroupVersionKind]
	if d == nil {
		return nil
	}
	// An update keeps the stored status, so converting that would be wasted.
	if status := part(r.New, "Status"); status.IsValid() {
		status.SetZero()
	}
	fields, err := d.defaulted(r.New)
	if err != nil {
		return err
	}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(fields, r.New); err != nil {
		return err
	}
	if status := part(r.New, "Status"); status.IsValid() && r.Old != nil {
		status.Set(part(clone(r.Old), "Status"))
	}
	return nil
}

// validate also refuses a field that the API server would silently drop.
func (s Schemas) validate(ctx context.Context, r *request) error {
	d := s[r.kind.GroupVersionKind]
	if d == nil {
		return nil
	}
	fields, err := d.defaulted(r.New)
	if err != nil {
		return err
	}
	var old any
	if r.Old != nil {
		if old, err = d.defaulted(r.Old); err != nil {
			return err
		}
	}
	errs, _ := d.rules().Validate(ctx, nil, d.structural, fields, old, celconfig.RuntimeCELCostBudget)
	errs = slices.Concat(errs, validation.ValidateCustomResource(nil, fields, d.openAPI), listtype.ValidateListSetsAndMaps(nil, d.structural, fields))
	for _, unknown := range pruning.PruneWithOptions(fields, d.structural, true, structuralschema.UnknownFieldPathOptions{TrackUnknownFieldPaths: true}) {
		errs = append(errs, field.Forbidden(field.NewPath(unknown), "the schema does not have it"))
	}
	if len(errs) > 0 {
		return apierrors.NewInvalid(r.kind.GroupKind(), r.New.GetName(), errs)
	}
	return nil
}
