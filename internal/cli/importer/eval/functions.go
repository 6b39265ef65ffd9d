package eval

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/hashicorp/hcl/v2/ext/customdecode"
	ctyyaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
	"go.yaml.in/yaml/v2"

	"github.com/capz-sluice/sluice/internal/cli/importer"
)

// pureFunctions are Terraform's functions whose result depends on their arguments alone.
var pureFunctions = map[string]function.Function{
	"abs": stdlib.AbsoluteFunc, "ceil": stdlib.CeilFunc, "floor": stdlib.FloorFunc, "max": stdlib.MaxFunc,
	"min": stdlib.MinFunc, "parseint": stdlib.ParseIntFunc, "pow": stdlib.PowFunc, "signum": stdlib.SignumFunc,

	"chomp": stdlib.ChompFunc, "format": stdlib.FormatFunc, "formatlist": stdlib.FormatListFunc,
	"indent": stdlib.IndentFunc, "join": stdlib.JoinFunc, "lower": stdlib.LowerFunc, "regex": stdlib.RegexFunc,
	"regexall": stdlib.RegexAllFunc, "split": stdlib.SplitFunc, "strrev": stdlib.ReverseFunc,
	"substr": stdlib.SubstrFunc, "title": stdlib.TitleFunc, "trim": stdlib.TrimFunc,
	"trimprefix": stdlib.TrimPrefixFunc, "trimspace": stdlib.TrimSpaceFunc, "trimsuffix": stdlib.TrimSuffixFunc,
	"upper": stdlib.UpperFunc, "replace": TextFunc(3, replace),
	"startswith": predicate(strings.HasPrefix), "endswith": predicate(strings.HasSuffix), "strcontains": predicate(strings.Contains),
	"basename": mapping(path.Base), "dirname": mapping(path.Dir),

	"chunklist": stdlib.ChunklistFunc, "coalescelist": stdlib.CoalesceListFunc, "compact": stdlib.CompactFunc,
	"concat": stdlib.ConcatFunc, "contains": stdlib.ContainsFunc, "distinct": stdlib.DistinctFunc,
	"element": stdlib.ElementFunc, "flatten": stdlib.FlattenFunc, "keys": stdlib.KeysFunc, "merge": stdlib.MergeFunc,
	"range": stdlib.RangeFunc, "reverse": stdlib.ReverseListFunc, "setintersection": stdlib.SetIntersectionFunc,
	"setsubtract": stdlib.SetSubtractFunc, "setunion": stdlib.SetUnionFunc, "slice": stdlib.SliceFunc,
	"sort": stdlib.SortFunc, "values": stdlib.ValuesFunc, "zipmap": stdlib.ZipmapFunc,
	"alltrue": quantifier(false), "anytrue": quantifier(true), "coalesce": Func(1, coalesce), "index": Func(2, index),
	"length": Func(1, length), "lookup": Func(2, lookup), "one": Func(1, one), "setproduct": Func(2, setProduct),
	"sum": Func(1, sum),

	"tobool": conversion(cty.Bool), "tonumber": conversion(cty.Number), "tostring": conversion(cty.String),
	"tolist": conversion(cty.List(cty.DynamicPseudoType)), "toset": conversion(cty.Set(cty.DynamicPseudoType)),
	"tomap": conversion(cty.Map(cty.DynamicPseudoType)), "sensitive": conversion(cty.DynamicPseudoType),
	"nonsensitive": conversion(cty.DynamicPseudoType), "try": lazy(try), "can": lazy(can),

	"csvdecode": stdlib.CSVDecodeFunc, "jsonencode": stdlib.JSONEncodeFunc, "yamlencode": ctyyaml.YAMLEncodeFunc,
	"jsondecode": TextFunc(1, jsonDecode), "yamldecode": TextFunc(1, yamlDecode),
	"base64encode": mapping(func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }),
	"base64decode": TextFunc(1, base64Decode),
	"md5":          mapping(func(text string) string { return fmt.Sprintf("%x", md5.Sum([]byte(text))) }),
	"sha1":         mapping(func(text string) string { return fmt.Sprintf("%x", sha1.Sum([]byte(text))) }),
	"sha256":       mapping(func(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }),
}

// Func makes a function that is given its arguments as they are: unknown, null or marked.
func Func(required int, call func(args []cty.Value) (cty.Value, error)) function.Function {
	return function.New(&function.Spec{
		VarParam: &function.Parameter{
			Name: "argument", Type: cty.DynamicPseudoType,
			AllowUnknown: true, AllowNull: true, AllowMarked: true, AllowDynamicType: true,
		},
		Type: function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			if len(args) < required {
				return cty.NilVal, fmt.Errorf("it needs %d arguments", required)
			}
			return call(args)
		},
	})
}

// TextFunc makes a function of strings, whose result is unknown if any of them is.
func TextFunc(required int, call func(args []string) (cty.Value, error)) function.Function {
	return Func(required, func(args []cty.Value) (cty.Value, error) {
		texts := make([]string, len(args))
		for i, arg := range args {
			var ok bool
			if texts[i], ok = Text(arg); !arg.IsKnown() {
				return cty.DynamicVal.WithSameMarks(args...), nil
			} else if !ok {
				return cty.NilVal, fmt.Errorf("argument %d is not a string", i+1)
			}
		}
		result, err := call(texts)
		if err != nil {
			return cty.NilVal, err
		}
		return result.WithSameMarks(args...), nil
	})
}

func mapping(convert func(string) string) function.Function {
	return TextFunc(1, func(args []string) (cty.Value, error) { return cty.StringVal(convert(args[0])), nil })
}

func predicate(test func(text, part string) bool) function.Function {
	return TextFunc(2, func(args []string) (cty.Value, error) { return cty.BoolVal(test(args[0], args[1])), nil })
}

func replace(args []string) (cty.Value, error) {
	text, search, replacement := args[0], args[1], args[2]
	if len(search) > 1 && search[0] == '/' && search[len(search)-1] == '/' {
		return stdlib.RegexReplace(cty.StringVal(text), cty.StringVal(search[1:len(search)-1]), cty.StringVal(replacement))
	}
	return cty.StringVal(strings.ReplaceAll(text, search, replacement)), nil
}

func base64Decode(args []string) (cty.Value, error) {
	text, err := base64.StdEncoding.DecodeString(args[0])
	return cty.StringVal(string(text)), err
}

func jsonDecode(args []string) (cty.Value, error) { return DecodeJSON(args[0]) }

// DecodeJSON returns the value that JSON text stands for.
func DecodeJSON(text string) (cty.Value, error) {
	if _, tooDeepAt := importer.StrictJSON([]byte(text)); tooDeepAt > 0 {
		return cty.NilVal, importer.ErrTooDeep
	}
	return stdlib.JSONDecode(cty.StringVal(text))
}

func yamlDecode(args []string) (cty.Value, error) {
	// Terraform's decoder does not limit nesting or aliases, so the text first goes through a decoder that does.
	var document any
	if err := yaml.Unmarshal([]byte(args[0]), &document); err != nil {
		return cty.NilVal, err
	}
	if document == nil {
		return Null, nil
	}
	return ctyyaml.Standard.Unmarshal([]byte(args[0]), cty.DynamicPseudoType)
}

// lazy makes a function that evaluates its own arguments. HCL's try and can give up on a value with any unknown
// part, and drop its marks.
func lazy(call func(args []cty.Value) (cty.Value, error)) function.Function {
	return function.New(&function.Spec{
		VarParam: &function.Parameter{Name: "expression", Type: customdecode.ExpressionClosureType},
		Type:     function.StaticReturnType(cty.DynamicPseudoType),
		Impl:     func(args []cty.Value, _ cty.Type) (cty.Value, error) { return call(args) },
	})
}

func try(expressions []cty.Value) (cty.Value, error) {
	for _, expression := range expressions {
		if value, diagnostics := customdecode.ExpressionClosureFromVal(expression).Value(); !diagnostics.HasErrors() {
			return value, nil
		}
	}
	return cty.NilVal, errors.New("none of its expressions can be evaluated")
}

func can(expressions []cty.Value) (cty.Value, error) {
	value, err := try(expressions)
	if err == nil && !value.IsKnown() {
		return cty.UnknownVal(cty.Bool).WithSameMarks(value), nil
	}
	return cty.BoolVal(err == nil), nil
}
