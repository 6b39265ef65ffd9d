package command

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
)

const maxSuggestions = 3

// Near returns up to three of the known names that are nearest to the typed one, if it could be a slip for them.
// For a NAMESPACE/NAME, the name counts first.
func Near(typed string, known []string) []string {
	distance := func(a, b string) int { return levenshtein.Distance(strings.ToLower(a), strings.ToLower(b), nil) }
	name := strings.ToLower(base(typed))
	var near []string
	least := math.MaxInt
	for _, candidate := range known {
		d := distance(name, base(candidate))
		isSlip := d <= max(2, len(name)/4) && d < len(name)
		isPart := len(name) >= 3 && strings.Contains(strings.ToLower(base(candidate)), name)
		switch {
		case !isSlip && !isPart, d > least:
		case d < least:
			near, least = []string{candidate}, d
		default:
			near = append(near, candidate)
		}
	}
	slices.SortFunc(near, func(a, b string) int {
		return cmp.Or(cmp.Compare(distance(typed, a), distance(typed, b)), cmp.Compare(a, b))
	})
	return near[:min(len(near), maxSuggestions)]
}

func base(name string) string { return name[strings.LastIndex(name, "/")+1:] }

// NotFound says that there is no such thing, and names the near matches, or else what there is.
func NotFound(kind, typed string, known []string) error {
	const listed = 5
	problem := fmt.Sprintf("there is no %s %q", kind, typed)
	if near := Near(typed, known); len(near) > 0 {
		return fmt.Errorf("%s. Did you mean %s?", problem, strings.Join(near, " or "))
	}
	known = slices.Sorted(slices.Values(known))
	switch {
	case len(known) == 0:
		return fmt.Errorf("%s, nor any other", problem)
	case len(known) > listed:
		return fmt.Errorf("%s. Known: %s and %d more", problem, strings.Join(known[:listed], ", "), len(known)-listed)
	default:
		return fmt.Errorf("%s. Known: %s", problem, strings.Join(known, ", "))
	}
}
