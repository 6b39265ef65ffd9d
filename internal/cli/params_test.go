package cli_test

import (
	"slices"
	"testing"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
)

func TestParams(t *testing.T) {
	w := atTheGate(t)
	w.show("run shop --to 1.34.6 --type patch --dry-run -o yaml --param ticket=CHG-1 --param", "note=a=b, c")
	w.show("param " + run + " ticket=CHG-1 window=night")
	w.show("param " + run + " ticket=CHG-1")
	w.show("param " + run + " ticket=CHG-2 --unset window")
	for _, slip := range []string{"", " ticket", " ticket=", " ticket=...", " a=1 a=2", " a=1 --unset a"} {
		w.show("param " + run + slip)
	}
	w.golden()
	if params := w.run(run).Spec.Params; !slices.Equal(params, api.Params{{Name: "ticket", Value: "CHG-2"}}) {
		t.Errorf("the run's params are %v", params)
	}
}
