package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/checker"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"
	"k8s.io/utils/lru"
)

const (
	// costLimit is the one that Kubernetes sets for one CEL rule.
	costLimit = 1_000_000
	// assumedSize stands in for the lengths in a reply when the cost is estimated. The limit holds for the real ones too.
	assumedSize = 100
	maxPrograms = 1024
)

// The languages of the two kinds of pass expression.
var (
	prometheusPass = newLanguage(cel.Variable("value", cel.DoubleType))
	httpPass       = newLanguage(cel.Variable("status", cel.IntType), cel.Variable("body", cel.DynType))
)

// language is CEL with some variables.
type language struct {
	env      func() (*cel.Env, error)
	programs *lru.Cache
}

func newLanguage(variables ...cel.EnvOption) language {
	options := append([]cel.EnvOption{cel.CrossTypeNumericComparisons(true), cel.ExtendedValidations()}, variables...)
	return language{
		env:      sync.OnceValues(func() (*cel.Env, error) { return cel.NewEnv(options...) }),
		programs: lru.New(maxPrograms),
	}
}

// expression is a compiled pass expression.
type expression struct {
	program cel.Program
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
	if cost, err := env.EstimateCost(checked, assumedSizes{}); err != nil || cost.Max > costLimit {
		return expression{}, fmt.Errorf("its estimated cost is above the limit of %d. Nest fewer loops", costLimit)
	}
	program, err := env.Program(checked, cel.CostLimit(costLimit), cel.InterruptCheckFrequency(100))
	if err != nil {
		return expression{}, err
	}
	l.programs.Add(source, expression{program})
	return expression{program}, nil
}

func typeCheck(env *cel.Env, source string) (*cel.Ast, error) {
	checked, issues := env.Compile(source)
	if issues.Err() != nil {
		if checked = compileWithDoubles(env, source); checked == nil {
			first := issues.Errors()[0]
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
	ast.PostOrderVisit(parsed.NativeRep().Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		if whole, ok := e.AsLiteral().(types.Int); ok {
			e.SetKindCase(ast.NewExprFactory().NewLiteral(e.ID(), types.Double(whole)))
		}
	}))
	checked, issues := env.Check(parsed)
	if issues.Err() != nil {
		return nil
	}
	return checked
}

func (e expression) holds(ctx context.Context, variables map[string]any) (bool, error) {
	result, _, err := e.program.ContextEval(ctx, variables)
	if err != nil {
		return false, cmp.Or(context.Cause(ctx), err)
	}
	holds, ok := result.(types.Bool)
	if !ok {
		return false, errors.New("it gives a " + result.Type().TypeName() + ", not true or false")
	}
	return bool(holds), nil
}

type assumedSizes struct{}

func (assumedSizes) EstimateSize(checker.AstNode) *checker.SizeEstimate {
	return &checker.SizeEstimate{Max: assumedSize}
}

func (assumedSizes) EstimateCallCost(_, _ string, _ *checker.AstNode, _ []checker.AstNode) *checker.CallEstimate {
	return nil
}
