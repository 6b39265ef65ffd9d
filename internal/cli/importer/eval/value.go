package eval

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// Place is a file and a line, as messages give them.
type Place string

// PlaceOf returns where a range starts.
func PlaceOf(source hcl.Range) Place {
	return Place(fmt.Sprintf("%s:%d", source.Filename, source.Start.Line))
}

// gap marks an unknown value with the reason.
type gap string

// assumption marks a known value that a real run might not have.
type assumption string

// Unknown returns a value that cannot be known offline, because of what stands at place.
func Unknown(place Place, format string, args ...any) cty.Value {
	return cty.DynamicVal.Mark(gap(fmt.Sprintf("%s: %s", place, fmt.Sprintf(format, args...))))
}

// Assume marks a value as one that a real run might not have.
func Assume(value cty.Value, place Place, format string, args ...any) cty.Value {
	return value.Mark(assumption(fmt.Sprintf("%s: %s", place, fmt.Sprintf(format, args...))))
}

// Why says why a value is not known.
func Why(value cty.Value) string {
	if reasons := describe[gap](value); reasons != "" {
		return reasons
	}
	return "it depends on a value that only an apply can give"
}

// Assumptions says what was assumed to reach a value, or returns "".
func Assumptions(value cty.Value) string { return describe[assumption](value) }

func describe[Mark ~string](value cty.Value) string {
	const shown = 3
	var texts []string
	for _, mark := range Marks[Mark](value) {
		texts = append(texts, string(mark))
	}
	slices.Sort(texts)
	return strings.Join(texts[:min(shown, len(texts))], "; ")
}

// Marks returns the marks of one type on a value and its parts, in no order.
func Marks[Mark any](value cty.Value) []Mark {
	var found []Mark
	_, marks := value.UnmarkDeep()
	for mark := range marks {
		if typed, ok := mark.(Mark); ok {
			found = append(found, typed)
		}
	}
	return found
}

// Null stands for whatever is not set.
var Null = cty.NullVal(cty.DynamicPseudoType)

// Text returns a known string, number or bool as text.
func Text(value cty.Value) (string, bool) {
	value, _ = value.Unmark()
	if !value.IsKnown() || value.IsNull() {
		return "", false
	}
	text, err := convert.Convert(value, cty.String)
	if err != nil {
		return "", false
	}
	return text.AsString(), true
}

// Is reports whether the value is known to be this bool.
func Is(value cty.Value, want bool) bool {
	text, _ := Text(value)
	return text == fmt.Sprint(want)
}

func hasFields(value cty.Value) bool {
	isKeyed := value.Type().IsObjectType() || value.Type().IsMapType()
	return value.IsKnown() && !value.IsNull() && isKeyed
}

// field returns one attribute of a known object or map, without the cost of all the others.
func field(value cty.Value, name string) (cty.Value, bool) {
	switch key := cty.StringVal(name); {
	case !hasFields(value):
	case value.Type().IsObjectType() && value.Type().HasAttribute(name):
		return value.GetAttr(name), true
	case value.Type().IsMapType() && Is(value.HasIndex(key), true):
		return value.Index(key), true
	}
	return Null, false
}

// Fields returns the attributes of a known object or map.
func Fields(value cty.Value) (map[string]cty.Value, bool) {
	if !hasFields(value) {
		return nil, false
	}
	value, marks := value.Unmark()
	fields := map[string]cty.Value{}
	for name, field := range value.Elements() {
		fields[name.AsString()] = field.WithMarks(marks)
	}
	return fields, true
}

// Items returns the elements of a known list, tuple or set.
func Items(value cty.Value) ([]cty.Value, bool) {
	value, marks := value.Unmark()
	kind := value.Type()
	isSequence := kind.IsListType() || kind.IsTupleType() || kind.IsSetType()
	if !value.IsKnown() || value.IsNull() || !isSequence {
		return nil, false
	}
	var items []cty.Value
	for _, item := range value.Elements() {
		items = append(items, item.WithMarks(marks))
	}
	return items, true
}

// Get follows a path of attributes. It looks into a list's first element, which is how a nested block appears.
// What is absent is Null, and every part of an unknown value is unknown.
func Get(value cty.Value, path ...string) cty.Value {
	for _, name := range path {
		if items, _ := Items(value); len(items) > 0 {
			value = items[0]
		}
		if !value.IsKnown() {
			return cty.DynamicVal.WithSameMarks(value)
		}
		value, _ = field(value, name)
	}
	return value
}

// Names returns a map's keys in order.
func Names[Value any](named map[string]Value) []string { return slices.Sorted(maps.Keys(named)) }

// Layers are objects of which the later override the earlier. Unlike their merge, they still give the attributes
// that stand above an unknown layer.
type Layers []cty.Value

// Get returns the attribute from the last layer that has it, or may have it.
func (l Layers) Get(name string) (value cty.Value, found bool) {
	for _, layer := range slices.Backward(l) {
		if !layer.IsKnown() {
			return cty.DynamicVal.WithSameMarks(layer), true
		}
		if value, found = field(layer, name); found {
			return value, true
		}
	}
	return Null, false
}

// Merged returns the layers as one object, which is unknown if any of them is.
func (l Layers) Merged() cty.Value {
	merged := map[string]cty.Value{}
	for _, layer := range l {
		if !layer.IsKnown() {
			return cty.DynamicVal.WithSameMarks(layer)
		}
		fields, _ := Fields(layer)
		maps.Copy(merged, fields)
	}
	return cty.ObjectVal(merged)
}
