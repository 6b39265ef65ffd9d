package judge

import (
	"os/exec"
	"strings"
	"testing"
)

func TestItSharesOnlyTheAPIWithSluice(t *testing.T) {
	const module = "github.com/capz-sluice/sluice/"
	output, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	var shared []string
	for path := range strings.FieldsSeq(string(output)) {
		if own, isOwn := strings.CutPrefix(path, module); isOwn {
			shared = append(shared, own)
		}
	}
	if got, want := strings.Join(shared, " "), "exp/api/v1alpha1 test/simulation/internal/judge"; got != want {
		t.Errorf("the judge is built from %s, want %s", got, want)
	}
}
