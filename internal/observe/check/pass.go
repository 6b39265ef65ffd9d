package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/checker"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/ext"
	"k8s.io/apiserver/pkg/cel/library"
	"k8s.io/utils/lru"
)

const (
	// costLimit is the one that Kubernetes sets for one CEL rule.
	costLimit = 1_000_000
	// assumedSize stands in for the lengths in a reply when the cost is estimated. The limit holds for the real ones too.
	assumedSize = 100
	maxPrograms = 1024
)

// The languages of the kinds of check.
var (
	prometheusPass = newLanguage(cel.Variable("value", cel.DoubleType))
	httpPass       = newLanguage(cel.Variable("status", cel.IntType), cel.Variable("body", cel.DynType))
	resourcePass   = newLanguage(cel.Variable("object", cel.DynType))
)

// language is CEL with Kubernetes' libraries, the variables of every check, and some of its own.
type language struct {
	env      func() (*cel.Env, error)
	programs *lru.Cache
}

func newLanguage(variables ...cel.EnvOption) language {
	return language{programs: lru.New(maxPrograms), env: sync.OnceValues(func() (*cel.Env, error) {
		env, err := cel.NewEnv(append(variables,
			cel.CrossTypeNumericComparisons(true), cel.ExtendedValidations(), cel.OptionalTypes(),
			ext.Strings(ext.StringsVersion(2)), ext.Sets(), ext.Lists(ext.ListsVersion(3)), ext.TwoVarComprehensions(),
			library.URLs(), library.Regex(), library.Lists(), library.Quantity(), library.IP(), library.CIDR(), library.Format(),
			library.SemverLib(library.SemverVersion(1)),
		)...)
		if err != nil {
			return nil, err
		}
		return declareSubject(env)
	})}
}

// expression is a compiled pass or pending expression.
type expression struct {
	source      string
	program     cel.Program
	usesCluster bool
}

func (l language) compile(source string) (expression, error) {
	if compiled, known := l.programs.Get(source); known {
		return compiled.(expression), nil
	}
	env, err := l.env()
	if err != nil {
		return expression{}, err
	}
	checked, err := typeCheck(env, source)
	if err != nil {
		return expression{}, err
	}
	if cost, err := env.EstimateCost(checked, &library.CostEstimator{SizeEstimator: assumedSizes{}}); err != nil || cost.Max > costLimit {
		return expression{}, fmt.Errorf("its estimated cost is above the limit of %d. Nest fewer loops", costLimit)
	}
	program, err := env.Program(checked, cel.CostLimit(costLimit), cel.CostTracking(&library.CostEstimator{}), cel.InterruptCheckFrequency(100))
	if err != nil {
		return expression{}, err
	}
	compiled := expression{source: source, program: program}
	for id, reference := range checked.NativeRep().ReferenceMap() {
		// A loop's own variable may have that name too.
		isCluster := reference.Name == clusterVariable && checked.NativeRep().GetType(id).Kind() == types.StructKind
		compiled.usesCluster = compiled.usesCluster || isCluster
	}
	l.programs.Add(source, compiled)
	return compiled, nil
}

func typeCheck(env *cel.Env, source string) (*cel.Ast, error) {
	checked, issues := env.Compile(source)
	if issues.Err() != nil {
		if checked = compileWithDoubles(env, source); checked == nil {
			first := issues.Errors()[0]
			if line := first.Location.Line(); line > 1 {
				return nil, fmt.Errorf("at line %d, column %d: %s", line, first.Location.Column()+1, first.Message)
			}
			return nil, fmt.Errorf("at column %d: %s", first.Location.Column()+1, first.Message)
		}
	}
	if result := checked.OutputType(); !result.IsExactType(cel.BoolType) && !result.IsExactType(cel.DynType) {
		return nil, fmt.Errorf("it gives a %s, not true or false. Compare it with something", result)
	}
	return checked, nil
}

// compileWithDoubles reads 1 as 1.0, since people write "value == 1" and CEL does not mix the two. It is nil if that does not help.
func compileWithDoubles(env *cel.Env, source string) *cel.Ast {
	parsed, issues := env.Parse(source)
	if issues.Err() != nil {
		return nil
	}
	root := ast.NavigateAST(parsed.NativeRep())
	for _, e := range ast.MatchDescendants(root, ast.KindMatcher(ast.LiteralKind)) {
		if whole, ok := e.AsLiteral().(types.Int); ok && !isAboutTarget(e) {
			e.SetKindCase(ast.NewExprFactory().NewLiteral(e.ID(), types.Double(whole)))
		}
	}
	checked, issues := env.Check(parsed)
	if issues.Err() != nil {
		return nil
	}
	return checked
}

// isAboutTarget reports whether a number stands beside a field of target, as in "target.minor == 35". Those are whole.
func isAboutTarget(number ast.NavigableExpr) bool {
	logic := []string{operators.LogicalAnd, operators.LogicalOr, operators.Conditional}
	for around, ok := number.Parent(); ok; around, ok = around.Parent() {
		if around.Kind() == ast.CallKind && slices.Contains(logic, around.AsCall().FunctionName()) {
			return false
		}
		if names := ast.MatchDescendants(around, ast.KindMatcher(ast.IdentKind)); len(names) > 0 {
			return names[0].AsIdent() == targetVariable
		}
	}
	return false
}

func (e expression) holds(ctx context.Context, values variables) (bool, error) {
	result, _, err := e.program.ContextEval(ctx, map[string]any(values))
	if err != nil {
		return false, cmp.Or(context.Cause(ctx), e.withoutValues(err))
	}
	holds, ok := result.(types.Bool)
	if !ok {
		return false, errors.New("it gives a " + result.Type().TypeName() + ", not true or false")
	}
	return bool(holds), nil
}

// harmlessErrors are how CEL's errors begin that quote no value.
var harmlessErrors = []string{"no such overload", "operation cancelled", "division by zero", "modulus by zero", "integer overflow", "no such attribute"}

// withoutValues keeps an error from quoting what the expression has read, which its author may have no other way to see.
func (e expression) withoutValues(err error) error {
	text := err.Error()
	key, isMissing := strings.CutPrefix(text, "no such key: ")
	switch {
	case isMissing && slices.ContainsFunc([]string{"." + key, `"` + key + `"`, "'" + key + "'"}, func(written string) bool { return strings.Contains(e.source, written) }):
		return err
	case isMissing:
		return errors.New("no such key")
	case slices.ContainsFunc(harmlessErrors, func(start string) bool { return strings.HasPrefix(text, start) }):
		return err
	case strings.Contains(e.source, "semver("):
		return errors.New("a value does not have the form that is needed. For a version such as v1.2, write semver(text, true)")
	}
	return errors.New("a value does not have the form that is needed, or an index is out of range")
}

type assumedSizes struct{}

func (assumedSizes) EstimateSize(checker.AstNode) *checker.SizeEstimate {
	return &checker.SizeEstimate{Max: assumedSize}
}

func (assumedSizes) EstimateCallCost(_, _ string, _ *checker.AstNode, _ []checker.AstNode) *checker.CallEstimate {
	return nil
}
