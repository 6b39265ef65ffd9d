package fleet

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
)

// ControlPlaneName names the control plane at the start of a sentence.
const ControlPlaneName = "The control plane"

// PoolName names a pool at the start of a sentence.
func PoolName(name string) string {
	if name == NoPool {
		return "Outside its pools, the cluster"
	}
	return `Pool "` + name + `"`
}

// namesShown is how many names a message lists.
const namesShown = 3

// Names lists the first three names in order, and counts the rest.
func Names(names []string) string {
	sorted := slices.Sorted(slices.Values(names))
	if len(sorted) <= namesShown {
		return strings.Join(sorted, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(sorted[:namesShown], ", "), len(sorted)-namesShown)
}

// Hash returns ten characters that identify the parts.
func Hash(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:5])
}

// ObjectName joins the parts into a name that also fits a label. A name that is too long is cut and hashed.
func ObjectName(parts ...string) string {
	const maxLength = 63
	name := strings.ToLower(strings.ReplaceAll(strings.Join(parts, "-"), ".", "-"))
	if len(name) <= maxLength {
		return name
	}
	hash := Hash(name)
	return strings.TrimRight(name[:maxLength-len(hash)-1], "-") + "-" + hash
}
