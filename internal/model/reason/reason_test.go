package reason_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/reason"
)

// declared reads the constants of type Reason from the API's source, since Go cannot list them.
func declared(t *testing.T) (reasons []api.Reason) {
	paths, err := filepath.Glob("../../../exp/api/v1alpha1/*.go")
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			spec, ok := node.(*ast.ValueSpec)
			if !ok {
				continue
			}
			if typeName, ok := spec.Type.(*ast.Ident); !ok || typeName.Name != "Reason" {
				continue
			}
			for _, value := range spec.Values {
				text, err := strconv.Unquote(value.(*ast.BasicLit).Value)
				if err != nil {
					t.Fatal(err)
				}
				reasons = append(reasons, api.Reason(text))
			}
		}
	}
	return reasons
}

func TestEveryReasonHasOneRow(t *testing.T) {
	var inTable []api.Reason
	for _, row := range reason.Rows() {
		inTable = append(inTable, row.Reason)
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(declared(t))), slices.Sorted(slices.Values(inTable))); diff != "" {
		t.Errorf("the table and the API have different reasons (-API +table):\n%s", diff)
	}
}

func TestEveryRowHasWordsForEachOfItsPlaces(t *testing.T) {
	for _, row := range reason.Rows() {
		if len(row.Uses) == 0 {
			t.Errorf("%s appears nowhere", row.Reason)
		}
		seen := map[reason.Place]bool{}
		for _, use := range row.Uses {
			if use.Meaning == "" || seen[use.Place] || !slices.Contains(reason.Places(), use.Place) {
				t.Errorf("%s needs exactly one meaning under %q, which must be a place of the page", row.Reason, use.Place)
			}
			seen[use.Place] = true
		}
	}
}

func TestARetryLiftsEveryHalt(t *testing.T) {
	for _, row := range reason.Rows() {
		for _, use := range row.Uses {
			if use.Place != reason.RunHalted {
				continue
			}
			if !slices.Contains(use.Remedies, api.RemedyRetry) || !reason.HoldsRun.Has(row.Reason) {
				t.Errorf("%s halts a run, so it must be in the class HoldsRun and advise a retry", row.Reason)
			}
		}
	}
}

func TestAnUnknownReasonIsInNoClass(t *testing.T) {
	if reason.OwnTrouble.Has("FromALaterRelease") || !reason.OwnTrouble.Has(api.ReasonUnhealthy) {
		t.Error("only reasons that the table puts in a class are in it")
	}
}
