package memapi

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// kind is one resource, and the Go type in which it is stored.
type kind struct {
	schema.GroupVersionKind
	resource schema.GroupResource
	goType   reflect.Type
}

func newKind(gvk schema.GroupVersionKind, goType reflect.Type) *kind {
	plural, _ := meta.UnsafeGuessKindToResource(gvk)
	return &kind{GroupVersionKind: gvk, resource: plural.GroupResource(), goType: goType}
}

func (k *kind) new() client.Object { return reflect.New(k.goType).Interface().(client.Object) }

// store has the objects of one kind, sorted by key. A stored object is replaced, never changed.
type store []client.Object

func (s store) find(key client.ObjectKey) (int, bool) {
	return slices.BinarySearchFunc(s, key, func(object client.Object, key client.ObjectKey) int {
		return cmp.Or(strings.Compare(object.GetNamespace(), key.Namespace), strings.Compare(object.GetName(), key.Name))
	})
}

func (s store) get(key client.ObjectKey) client.Object {
	if i, found := s.find(key); found {
		return s[i]
	}
	return nil
}

// with returns a store in which the key has the object, or nothing if that is nil. Readers may keep the old store.
func (s store) with(key client.ObjectKey, object client.Object) store {
	i, found := s.find(key)
	rest := s[i:]
	if found {
		rest = s[i+1:]
	}
	if object == nil {
		return slices.Concat(s[:i], rest)
	}
	return slices.Concat(s[:i], store{object}, rest)
}

func (s store) read(k *kind, key client.ObjectKey, into client.Object, shared bool) error {
	object := s.get(key)
	if object == nil {
		return apierrors.NewNotFound(k.resource, key.Name)
	}
	return k.copyInto(object, into, shared)
}

// fieldMatcher reports whether an object has a value in a field.
type fieldMatcher func(object client.Object, field, value string) (bool, error)

func (s store) list(k *kind, into client.ObjectList, options *client.ListOptions, hasField fieldMatcher, shared bool) error {
	var chosen []client.Object
	for _, object := range s {
		selected, err := selects(options, object, hasField)
		if err != nil {
			return err
		}
		if selected {
			chosen = append(chosen, object)
		}
	}
	items := reflect.ValueOf(into).Elem().FieldByName("Items")
	items.Set(reflect.MakeSlice(items.Type(), len(chosen), len(chosen)))
	for i, object := range chosen {
		if err := k.copyInto(object, items.Index(i).Addr().Interface().(client.Object), shared); err != nil {
			return err
		}
	}
	return nil
}

func selects(options *client.ListOptions, object client.Object, hasField fieldMatcher) (bool, error) {
	if options.Namespace != "" && options.Namespace != object.GetNamespace() {
		return false, nil
	}
	if options.LabelSelector != nil && !options.LabelSelector.Matches(labels.Set(object.GetLabels())) {
		return false, nil
	}
	if options.FieldSelector != nil {
		for _, wanted := range options.FieldSelector.Requirements() {
			if has, err := hasField(object, wanted.Field, wanted.Value); !has {
				return false, err
			}
		}
	}
	return true, nil
}

// copyInto goes through JSON only where the types differ. A shared copy is shallow.
func (k *kind) copyInto(from, into client.Object, shared bool) error {
	target := reflect.ValueOf(into).Elem()
	if reflect.TypeOf(from) == reflect.TypeOf(into) {
		if !shared {
			from = clone(from)
		}
		target.Set(reflect.ValueOf(from).Elem())
		return nil
	}
	data, err := k.encode(from)
	if _, isUnstructured := into.(runtime.Unstructured); isUnstructured && err == nil {
		data, err = withRest(from, data)
	}
	if err != nil {
		return err
	}
	target.SetZero()
	return json.Unmarshal(data, into)
}

// encode writes an object with its apiVersion and kind, which typed objects leave empty.
func (k *kind) encode(object client.Object) ([]byte, error) {
	shallow := reflect.New(reflect.TypeOf(object).Elem())
	shallow.Elem().Set(reflect.ValueOf(object).Elem())
	typed := shallow.Interface().(client.Object)
	typed.GetObjectKind().SetGroupVersionKind(k.GroupVersionKind)
	return json.Marshal(typed)
}

func clone(object client.Object) client.Object { return object.DeepCopyObject().(client.Object) }

// part returns an object's Spec or Status. It is not valid if the kind has none.
func part(object client.Object, name string) reflect.Value {
	return reflect.ValueOf(object).Elem().FieldByName(name)
}
