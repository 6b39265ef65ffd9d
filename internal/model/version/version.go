// Package version has Kubernetes versions, node images, and the paths that a region offers between versions.
package version

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
)

// Minor is the middle number of a Kubernetes version.
type Minor int

// String returns the minor as v1.35.
func (m Minor) String() string { return "v1." + strconv.Itoa(int(m)) }

// Version is an exact Kubernetes 1.x release. The zero value means "not known", and is below every release.
// It is two integers, not a semver.Version, so that it can be a map key and a plan can compare thousands cheaply.
type Version struct {
	Minor Minor
	Patch int
}

// Parse reads v1.35.2 or 1.35.2.
func Parse(text string) (Version, error) {
	target, err := ParseTarget(text)
	if err != nil || !target.Exact {
		return Version{}, fmt.Errorf("%q is not a Kubernetes version such as v1.35.2", text)
	}
	return target.Version, nil
}

// Of reads a version, and returns the zero Version if the text is none.
func Of[Text ~string](text Text) Version {
	target, ok := parse(string(text))
	if !ok || !target.Exact {
		return Version{}
	}
	return target.Version
}

// IsZero reports whether the version is not known.
func (v Version) IsZero() bool { return v == Version{} }

// String returns the version as CAPI writes it, with the v.
func (v Version) String() string {
	if v.IsZero() {
		return "an unknown version"
	}
	return v.Minor.String() + "." + strconv.Itoa(v.Patch)
}

// API returns the version as an API field, empty if it is not known.
func (v Version) API() api.Version {
	if v.IsZero() {
		return ""
	}
	return api.Version(v.String())
}

// Compare orders two versions, as slices.SortFunc wants.
func Compare(a, b Version) int {
	return cmp.Or(cmp.Compare(a.Minor, b.Minor), cmp.Compare(a.Patch, b.Patch))
}

// Less reports whether v is older than other.
func (v Version) Less(other Version) bool {
	if v.Minor != other.Minor {
		return v.Minor < other.Minor
	}
	return v.Patch < other.Patch
}

// AtLeast reports whether v is other or later.
func (v Version) AtLeast(other Version) bool { return !v.Less(other) }

// IsStepTo reports whether going to next moves up, by at most one minor.
func (v Version) IsStepTo(next Version) bool {
	return !v.IsZero() && v.Less(next) && next.Minor <= v.Minor+1
}

// Target is what a person asks for: an exact version, or a minor that stands for its newest patch.
type Target struct {
	Version Version
	Exact   bool
}

// ParseTarget reads v1.35.2, 1.35.2, v1.35 or 1.35.
func ParseTarget(text string) (Target, error) {
	target, ok := parse(text)
	if !ok {
		return Target{}, fmt.Errorf("%q is not a Kubernetes version such as 1.35 or v1.35.2", text)
	}
	return target, nil
}

// String returns v1.35.2 or v1.35.
func (t Target) String() string {
	if t.Exact {
		return t.Version.String()
	}
	return t.Version.Minor.String()
}

func parse(text string) (Target, bool) {
	rest, ok := strings.CutPrefix(strings.TrimPrefix(text, "v"), "1.")
	if !ok {
		return Target{}, false
	}
	minorText, patchText, exact := strings.Cut(rest, ".")
	minor, ok := number(minorText)
	patch := 0
	if ok && exact {
		patch, ok = number(patchText)
	}
	return Target{Version: Version{Minor: Minor(minor), Patch: patch}, Exact: exact}, ok && minor > 0
}

func number(text string) (int, bool) {
	n, err := strconv.ParseUint(text, 10, 16)
	leadingZero := len(text) > 1 && text[0] == '0'
	return int(n), err == nil && !leadingZero
}
