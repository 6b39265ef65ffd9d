package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// tree is a small source tree, by path.
type tree map[string]string

var released = tree{
	"go.mod":                  "module " + modulePath + "\ngo 1.26\n",
	"internal/fleet/fleet.go": "package fleet\ntype Cluster struct{ Name string }\ntype Member struct{}\n",
	"hack/tool/main.go":       "package main\nfunc Helper() {}\nfunc main() {}\n",
	"templates/templates.go":  "package templates\nvar Class []byte\n",
	"api/api.go": `package api
import fleet "` + modulePath + `/internal/fleet"
const Reason = "Halted"
type Run struct {
	Target string
	Paused bool
}
func (Run) Done() bool { return false }
func Describe(*fleet.Cluster) {}
`,
	"config/crd/bases/run.yaml": `
spec:
  group: sluice.dev
  scope: Cluster
  names: {kind: Run, plural: runs, shortNames: [ur]}
  versions:
  - name: v1
    served: true
    subresources: {status: {}}
    selectableFields: [{jsonPath: .spec.target}]
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            description: What to do.
            required: [target]
            x-kubernetes-validations: [{rule: has(self.target), message: Give one.}]
            properties:
              target: {type: string, pattern: ^v, maxLength: 20}
              paused: {type: boolean}
              type: {type: string, enum: [Full, Patch], default: Full}
              labels: {type: object, additionalProperties: {type: string, minLength: 2}}
              stages:
                type: array
                items: {type: object, properties: {limit: {type: integer, minimum: 1}}}
`,
}

// replacing returns the tree with a text replaced in every path and file.
func (files tree) replacing(t *testing.T, old, replacement string) tree {
	t.Helper()
	edited, found := tree{}, false
	for path, text := range files {
		found = found || strings.Contains(path+text, old)
		edited[strings.ReplaceAll(path, old, replacement)] = strings.ReplaceAll(text, old, replacement)
	}
	if !found {
		t.Fatalf("the tree has no %q", old)
	}
	return edited
}

func (files tree) capture(t *testing.T, capture func(string) ([]byte, error)) []byte {
	t.Helper()
	root := t.TempDir()
	for path, text := range files {
		must(t, os.MkdirAll(filepath.Join(root, filepath.Dir(path)), 0o755))
		must(t, os.WriteFile(filepath.Join(root, path), []byte(text), 0o644))
	}
	data, err := capture(root)
	must(t, err)
	return data
}

// edit is a change to the released tree, with a part of the one finding that it must cause, or "" for none.
type edit struct{ old, replacement, want string }

func testEdits(t *testing.T, s surface, edits map[string]edit) {
	before := released.capture(t, s.capture)
	for name, e := range edits {
		t.Run(name, func(t *testing.T) {
			findings, err := s.compare(before, released.replacing(t, e.old, e.replacement).capture(t, s.capture))
			must(t, err)
			switch {
			case e.want == "" && len(findings) == 0:
			case e.want == "", len(findings) != 1, !strings.Contains(findings[0].text, e.want):
				t.Errorf("got %v, want %q", findings, e.want)
			}
		})
	}
}

func TestGoAPI(t *testing.T) {
	testEdits(t, surface{capture: captureGoAPI, compare: compareGoAPI}, map[string]edit{
		"a removed name":            {"func Describe", "func describe", "Describe: removed"},
		"a removed field":           {"\tPaused bool\n", "", "Run.Paused: removed"},
		"a removed method":          {"Done()", "done()", "Run.Done: removed"},
		"a removed package":         {"templates/", "internal/templates/", "/templates: removed"},
		"a changed constant":        {"Halted", "Stopped", "Reason: value changed"},
		"a type that loses ==":      {"Paused bool", "Paused bool; Skips []string", "old is comparable, new is not"},
		"another internal type":     {"*fleet.Cluster", "*fleet.Member", "Describe: changed"},
		"a new field":               {"Paused bool", "Paused, Cancelled bool", ""},
		"an internal package moves": {"internal/fleet", "internal/model/fleet", ""},
		"an internal type changes":  {"Name string", "Key int", ""},
		"a program changes":         {"Helper", "helper", ""},
	})
}

func TestCRDs(t *testing.T) {
	testEdits(t, surface{capture: captureCRDs, compare: compareCRDs}, map[string]edit{
		"a removed kind":         {"kind: Run", "kind: Job", "Run: removed"},
		"a removed version":      {"served: true", "served: false", "Run v1: no longer served"},
		"a removed short name":   {"[ur]", "[]", "name ur removed"},
		"another scope":          {"scope: Cluster", "scope: Namespaced", "scope changed"},
		"a removed subresource":  {"{status: {}}", "{}", "subresources changed"},
		"a removed selector":     {"[{jsonPath: .spec.target}]", "[]", "no longer selectable"},
		"a removed field":        {"paused:", "suspended:", "Run v1 .spec.paused: removed"},
		"one removed in a list":  {"limit:", "max:", ".spec.stages[].limit: removed"},
		"another type":           {"type: boolean", "type: string", ".spec.paused: type changed"},
		"a removed enum value":   {"[Full, Patch]", "[Full]", `value "Patch" removed`},
		"a new enum":             {"type: boolean", "type: boolean, enum: [true]", "now limited to"},
		"another default":        {"default: Full", "default: Patch", "default changed"},
		"a removed default":      {", default: Full", "", "default changed"},
		"a newly required field": {"[target]", "[target, paused]", "paused is now required"},
		"a lower maximum":        {"maxLength: 20", "maxLength: 19", "maxLength tightened"},
		"a higher minimum":       {"minimum: 1", "minimum: 2", "minimum tightened"},
		"one in a map":           {"minLength: 2", "minLength: 3", ".spec.labels{}: minLength tightened"},
		"a new bound":            {"type: array", "type: array\n                maxItems: 9", "maxItems tightened"},
		"another list type":      {"type: array", "type: array\n                x-kubernetes-list-type: set", "list type changed"},
		"another pattern":        {"^v", "^v1", "new pattern ^v1"},
		"a new rule":             {"Give one.}", "Give one.}, {rule: self.paused}", ".spec: new rule self.paused"},

		"a new field with rules": {"paused:", "cancel: {type: string, pattern: ^a, default: a}\n              paused:", ""},
		"a new enum value":       {"[Full, Patch]", "[Full, Patch, Class]", ""},
		"a field made optional":  {"[target]", "[]", ""},
		"a wider bound":          {"maxLength: 20", "maxLength: 21", ""},
		"a dropped pattern":      {"pattern: ^v, ", "", ""},
		"another message":        {"Give one.", "Give a target.", ""},
		"another description":    {"What to do.", "The work.", ""},
	})
}

func TestCommands(t *testing.T) {
	const help = `Examples:
  kubectl sluice get --all

Flags:
  -o, --output string   Print json. It cannot be used with
                        --watch at all.
      --watch           Keep printing.
`
	lines := func(help string) []byte { return []byte(strings.Join(commandLines("get", help), "\n")) }
	for name, test := range map[string]struct {
		old, replacement string
		want             []finding
	}{
		"a new flag":           {"Flags:\n", "Flags:\n      --wide   More.\n", nil},
		"a removed flag":       {"--watch    ", "--follow   ", []finding{{text: "get --watch: removed"}}},
		"a removed short flag": {"-o, ", "    ", []finding{{text: "get -o (--output): removed"}}},
		"a value is now taken": {"--watch    ", "--watch int", []finding{{text: "get --watch: removed"}}},
	} {
		got, err := compareCommands(lines(help), lines(strings.Replace(help, test.old, test.replacement, 1)))
		must(t, err)
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}

func TestAReviewAcceptsOnlyRulesAndPatterns(t *testing.T) {
	findings := []finding{{"reviewed rule", true}, {"other rule", true}, {"field: removed", false}}
	got := withoutReviewed(findings, []string{"reviewed rule", "field: removed"})
	want := []string{"other rule", "field: removed", "this reviewed line matches no changed pattern or rule: field: removed"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
