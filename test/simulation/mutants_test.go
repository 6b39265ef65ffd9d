package simulation

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// withoutVariable names the rule that the mutated build of Sluice does without.
const withoutVariable = "SLUICE_TEST_WITHOUT"

// mutant is Sluice without one safety rule.
type mutant struct {
	rule string
	// story is one of the detours, the rules, Git's or those on call. Left out, it has the rule's name.
	story string
	// edits are several where the rule is kept in several places.
	edits []mutation
	// byStory is set where only the story's own expectation can notice, since no promise that the judge knows is broken.
	byStory bool
}

// mutation changes some text that a package has exactly once. In the replacement, OFF is true while the rule is removed.
type mutation struct{ dir, text, replacement string }

// never and always force a condition.
func never(dir, condition string) mutation {
	return mutation{dir, condition, "((" + condition + ") && !OFF)"}
}
func always(dir, condition string) mutation {
	return mutation{dir, condition, "((" + condition + ") || OFF)"}
}

// begins puts a statement first in the function of that name, and returns has that function return at once.
func begins(dir, function, statement string) mutation {
	return mutation{dir, "func " + function, statement}
}

func returns(dir, function, results string) mutation {
	return begins(dir, function, "if OFF { return "+results+" };")
}

// TestEveryRemovedRuleIsNoticed builds these tests once more, with every mutation in Sluice behind a switch, and runs TestMutants in that build.
func TestEveryRemovedRuleIsNoticed(t *testing.T) {
	if testing.Short() {
		t.Skip("it compiles Sluice again")
	}
	binary := filepath.Join(t.TempDir(), "mutants")
	if output, err := exec.CommandContext(t.Context(), "go", "test", "-c", "-vet=off", "-ldflags=-s -w", "-overlay", writeOverlay(t), "-o", binary, ".").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	command := exec.CommandContext(t.Context(), binary, "-test.run=^TestMutants$", "-test.v")
	command.Env = append(os.Environ(), withoutVariable+"=nothing")
	output, err := command.CombinedOutput()
	if passed := strings.Count(string(output), "--- PASS: TestMutants/"); err != nil || passed != len(mutants) {
		t.Errorf("%d of %d rules were noticed being removed: %v\n%s", passed, len(mutants), err, regexp.MustCompile(`(?m)^\s*(--- PASS|=== RUN).*\n`).ReplaceAll(output, nil))
	}
}

func TestMutants(t *testing.T) {
	if os.Getenv(withoutVariable) == "" {
		t.Skip("TestEveryRemovedRuleIsNoticed runs it, in a build that has the mutations")
	}
	stories := maps.Clone(rules)
	maps.Copy(stories, detours)
	maps.Copy(stories, gitStories)
	maps.Copy(stories, classlessStories)
	maps.Copy(stories, onCall)
	maps.Copy(stories, classStories)
	maps.Copy(stories, checkStories)
	for _, m := range mutants {
		t.Run(m.rule, func(t *testing.T) {
			t.Setenv(withoutVariable, m.rule)
			s, found := stories[m.storyName()]
			if !found {
				t.Fatalf("there is no story %q", m.storyName())
			}
			// TestRules and TestDetours tell the same stories to Sluice as it is.
			for _, s.seed = range timings {
				if tell(t, s, options{scripted: true, onlyJudge: !m.byStory}).breach != nil {
					return
				}
			}
			t.Errorf("without the rule %q, nothing is amiss in the story %q", m.rule, m.storyName())
		})
	}
}

func (m mutant) storyName() string {
	if m.story == "" {
		return m.rule
	}
	return m.story
}

// splice replaces a part of a file. Splices may overlap only by having the same text.
type splice struct {
	start, end int
	mutation
	rules []string
}

func writeOverlay(t *testing.T) string {
	splices := map[string][]*splice{}
	for _, m := range mutants {
		for _, edit := range m.edits {
			file, found := locate(t, m.rule, edit)
			i := slices.IndexFunc(splices[file], func(other *splice) bool { return other.mutation == edit })
			if i < 0 {
				i, splices[file] = len(splices[file]), append(splices[file], found)
			}
			splices[file][i].rules = append(splices[file][i].rules, m.rule)
		}
	}
	if t.Failed() {
		t.FailNow()
	}
	dir, replaced := t.TempDir(), map[string]string{}
	for file, all := range splices {
		replaced[file] = filepath.Join(dir, fmt.Sprint(len(replaced), ".go"))
		writeFile(t, replaced[file], mutate(t, file, all))
	}
	description, err := json.Marshal(map[string]map[string]string{"Replace": replaced})
	if err != nil {
		t.Fatal(err)
	}
	writeFile(t, filepath.Join(dir, "overlay.json"), string(description))
	return filepath.Join(dir, "overlay.json")
}

func locate(t *testing.T, rule string, edit mutation) (file string, found *splice) {
	pattern := regexp.QuoteMeta(edit.text)
	function, isFunction := strings.CutPrefix(edit.text, "func ")
	if isFunction {
		pattern = `(?m)^func (?:\([^)]*\) )?` + regexp.QuoteMeta(function) + `\(.*\{\n`
	}
	root, _ := filepath.Abs(filepath.Join("..", "..", edit.dir))
	paths, _ := filepath.Glob(filepath.Join(root, "*.go"))
	count := 0
	for _, path := range slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "_test.go") }) {
		for _, at := range regexp.MustCompile(pattern).FindAllStringIndex(readFile(t, path), -1) {
			file, found, count = path, &splice{start: at[0], end: at[1], mutation: edit}, count+1
		}
	}
	if count != 1 {
		t.Errorf("the mutant for %q wants %q once in %s, which has it %d times. Point it at where the rule is now", rule, edit.text, edit.dir, count)
		return "", &splice{}
	}
	if isFunction {
		found.start = found.end
	}
	return file, found
}

func mutate(t *testing.T, file string, splices []*splice) string {
	source := readFile(t, file)
	slices.SortFunc(splices, func(a, b *splice) int { return b.start - a.start })
	for i, s := range splices {
		if i > 0 && s.end > splices[i-1].start {
			t.Fatalf("the mutations of %q and %q overlap", s.text, splices[i-1].text)
		}
		var conditions []string
		for _, rule := range s.rules {
			conditions = append(conditions, fmt.Sprintf("mutantos.Getenv(%q) == %q", withoutVariable, rule))
		}
		source = source[:s.start] + strings.ReplaceAll(s.replacement, "OFF", "("+strings.Join(conditions, " || ")+")") + source[s.end:]
	}
	return regexp.MustCompile(`(?m)^package \w+$`).ReplaceAllString(source, `$0; import mutantos "os"`)
}

func readFile(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func writeFile(t *testing.T, path, text string) {
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}
