package version_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/capz-sluice/sluice/internal/model/version"
)

func TestParseTarget(t *testing.T) {
	for text, want := range map[string]string{
		"1.35": "v1.35", "v1.35": "v1.35", "1.30": "v1.30", "1.35.2": "v1.35.2", "v1.35.0": "v1.35.0", "1.100.1000": "v1.100.1000",
	} {
		if got, err := version.ParseTarget(text); err != nil || got.String() != want {
			t.Errorf("%q gave %s and %v, want %s", text, got, err, want)
		}
	}
	for _, text := range []string{
		"", "v", "1", "1.", "1.35.", "1..2", "2.0.0", "1.0.0", "vv1.35", "1.035", "1.35.02", "1.35.2.1", "1.35.2-rc.1", "1.35.2+aks", "1.+35", "1.35.-1", " 1.35", "1.35.x", "1.99999",
	} {
		if got, err := version.ParseTarget(text); err == nil || !strings.Contains(err.Error(), `"`+text+`"`) {
			t.Errorf("%q gave %s and %v, want an error that quotes it", text, got, err)
		}
		if got := version.Of(text); !got.IsZero() {
			t.Errorf("Of(%q) is %s, want the zero version", text, got)
		}
	}
}

func TestParseWantsAnExactVersion(t *testing.T) {
	if got, err := version.Parse("1.35.2"); err != nil || got != (version.Version{Minor: 35, Patch: 2}) || got.API() != "v1.35.2" {
		t.Errorf("got %s and %v", got, err)
	}
	if _, err := version.Parse("1.35"); err == nil || !version.Of("1.35").IsZero() {
		t.Error("a minor was read as a version")
	}
	if unknown := (version.Version{}); unknown.API() != "" || unknown.String() != "an unknown version" {
		t.Errorf("the zero version is written as %q and %q", unknown.API(), unknown)
	}
}

func TestVersionsCompareAsNumbers(t *testing.T) {
	ascending := []version.Version{{}, version.Of("1.9.11"), version.Of("1.10.0"), version.Of("1.10.9"), version.Of("1.10.10")}
	if !slices.IsSortedFunc(ascending, version.Compare) {
		t.Error("Compare does not sort them")
	}
	for i, a := range ascending {
		for j, b := range ascending {
			if a.Less(b) != (i < j) || a.AtLeast(b) != (i >= j) || (version.Compare(a, b) < 0) != (i < j) {
				t.Errorf("%s and %s compare wrongly", a, b)
			}
		}
	}
}

func TestIsStepTo(t *testing.T) {
	for next, want := range map[string]bool{
		"1.33.6": true, "1.34.0": true, "1.33.5": false, "1.33.4": false, "1.32.9": false, "1.35.0": false, "": false,
	} {
		if got := version.Of("1.33.5").IsStepTo(version.Of(next)); got != want {
			t.Errorf("1.33.5 to %q: got %t", next, got)
		}
	}
	if (version.Version{}).IsStepTo(version.Of("1.1.0")) {
		t.Error("there is a step from an unknown version")
	}
}
