package importer

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// MaxStages is how many stages a strategy may have.
const MaxStages = 50

var (
	accents   = regexp.MustCompile(`\p{Mn}`)
	notInName = regexp.MustCompile(`[^a-z0-9]+`)
)

// Name turns any text into a DNS label, or into the fallback if the text has no letter or digit that fits.
func Name(text, fallback string) string {
	plain := accents.ReplaceAllString(norm.NFD.String(strings.ToLower(text)), "")
	label := strings.Trim(notInName.ReplaceAllString(plain, "-"), "-")
	return fleet.ObjectName(cmp.Or(label, fallback))
}

// Namer hands out names that differ from each other.
type Namer map[string]bool

// Unique returns Name(text, fallback), with a number at its end if that is taken.
func (n Namer) Unique(text, fallback string) string {
	base := Name(text, fallback)
	name := base
	for i := 2; n[name]; i++ {
		name = fleet.ObjectName(base, strconv.Itoa(i))
	}
	n[name] = true
	return name
}

// Region returns a location as Azure's API spells it: westeurope for "West Europe".
func Region(location string) Fact {
	return Fact(strings.ToLower(strings.ReplaceAll(location, " ", "")))
}

// Segment returns the name that follows a collection in an Azure resource ID, such as resourceGroups, or "".
func Segment(id, collection string) string {
	parts := strings.Split(strings.Trim(strings.TrimSpace(id), "/"), "/")
	for i := 0; i+1 < len(parts); i += 2 {
		if strings.EqualFold(parts[i], collection) {
			return parts[i+1]
		}
	}
	return ""
}
