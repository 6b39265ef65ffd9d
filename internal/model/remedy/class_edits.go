package remedy

import (
	"fmt"
	"strings"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
)

// These are for admission's messages. No status has them, so they have no action.

// StageClassEdit moves the members that have a class to an edited copy of it.
func StageClassEdit(strategy, class string) string {
	return RunClass(strategy, api.ClassChange{Name: "NEW", From: api.ClassName(class)}).Command
}

// AllowClassEdits has strategies only warn of an edit in place.
func AllowClassEdits(strategies ...string) string {
	return fmt.Sprintf(`kubectl patch updatestrategy %s --type merge -p '{"spec":{"classEdits":"Warn"}}'`, strings.Join(strategies, " "))
}
