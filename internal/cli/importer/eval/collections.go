package eval

import (
	"errors"
	"fmt"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// The functions here are those that cty lacks, that Terraform defines differently, or whose version in cty gives up
// on a collection with one unknown element.

var errNotList = errors.New("it needs a list")

func unknownFrom(sources ...cty.Value) (cty.Value, error) {
	return cty.DynamicVal.WithSameMarks(sources...), nil
}

func conversion(to cty.Type) function.Function {
	return Func(1, func(args []cty.Value) (cty.Value, error) { return convert.Convert(args[0], to) })
}

func lookup(args []cty.Value) (cty.Value, error) {
	if !args[0].IsKnown() || !args[1].IsKnown() {
		return unknownFrom(args[:2]...)
	}
	key, isText := Text(args[1])
	if !hasFields(args[0]) || !isText {
		return cty.NilVal, errors.New("it needs a map and a key")
	}
	if value, ok := field(args[0], key); ok {
		return value.WithSameMarks(args[1]), nil
	}
	if len(args) < 3 {
		return cty.NilVal, fmt.Errorf("the map has no key %q", key)
	}
	return args[2].WithSameMarks(args[:2]...), nil
}

func coalesce(args []cty.Value) (cty.Value, error) {
	for i, arg := range args {
		text, isText := Text(arg)
		if isEmptyText := isText && text == ""; !arg.IsNull() && !isEmptyText {
			return arg.WithSameMarks(args[:i]...), nil
		}
	}
	return cty.NilVal, errors.New("every argument is null or empty")
}

func length(args []cty.Value) (cty.Value, error) {
	value, marks := args[0].Unmark()
	switch {
	case !value.IsKnown():
		return unknownFrom(args[0])
	case value.Type() == cty.String:
		return stdlib.Strlen(args[0])
	case value.IsNull() || !value.CanIterateElements():
		return cty.NilVal, errors.New("it needs a string or a collection")
	}
	return value.Length().WithMarks(marks), nil
}

// overItems calls a function with the elements of a list, unless the list is unknown.
func overItems(list cty.Value, call func(items []cty.Value) (cty.Value, error)) (cty.Value, error) {
	if !list.IsKnown() {
		return unknownFrom(list)
	}
	items, ok := Items(list)
	if !ok {
		return cty.NilVal, errNotList
	}
	return call(items)
}

func index(args []cty.Value) (cty.Value, error) {
	return overItems(args[0], func(items []cty.Value) (cty.Value, error) {
		for i, item := range items {
			if equal := item.Equals(args[1]); !equal.IsKnown() {
				return unknownFrom(equal)
			} else if Is(equal, true) {
				return cty.NumberIntVal(int64(i)).WithSameMarks(equal), nil
			}
		}
		return cty.NilVal, errors.New("the list has no such element")
	})
}

func one(args []cty.Value) (cty.Value, error) {
	return overItems(args[0], func(items []cty.Value) (cty.Value, error) {
		switch len(items) {
		case 0:
			return Null, nil
		case 1:
			return items[0], nil
		}
		return cty.NilVal, errors.New("the list has more than one element")
	})
}

func sum(args []cty.Value) (cty.Value, error) {
	return overItems(args[0], func(items []cty.Value) (cty.Value, error) {
		total := cty.Zero
		for _, item := range items {
			number, err := convert.Convert(item, cty.Number)
			if err != nil || number.IsNull() {
				return cty.NilVal, errors.New("it needs a list of numbers")
			}
			total = total.Add(number)
		}
		return total, nil
	})
}

// quantifier makes anytrue or alltrue: one element with the decisive value settles the result.
func quantifier(decisive bool) function.Function {
	return Func(1, func(args []cty.Value) (cty.Value, error) {
		return overItems(args[0], func(items []cty.Value) (cty.Value, error) {
			result := cty.BoolVal(!decisive)
			for _, item := range items {
				if !item.IsKnown() {
					result = cty.UnknownVal(cty.Bool).WithSameMarks(item)
				} else if Is(item, true) == decisive {
					return cty.BoolVal(decisive).WithSameMarks(item), nil
				}
			}
			return result, nil
		})
	})
}

func setProduct(args []cty.Value) (cty.Value, error) {
	size := 1
	for _, arg := range args {
		items, _ := Items(arg)
		if size *= max(len(items), 1); size > maxLoopSteps {
			return cty.NilVal, fmt.Errorf("the product has more than %d elements", maxLoopSteps)
		}
	}
	return stdlib.SetProduct(args...)
}
