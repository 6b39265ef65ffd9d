// Package reason has the one table that says what each api.Reason means. The troubleshooting page is written from it.
package reason

import (
	"slices"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
)

// Row is all that is known about one reason.
type Row struct {
	Reason  api.Reason
	Classes []Class
	// Uses has one entry for each place where the reason appears.
	Uses []Use
}

// Use is what a reason means in one place. Its words are Markdown, with links relative to docs/.
type Use struct {
	Place   Place
	Meaning string
	// Advice is what a person does besides the Remedies. With neither, there is nothing to do but wait.
	Advice   string
	Remedies []api.RemedyAction
}

// Place is a kind of object, in a kind of situation.
type Place string

// The places. Each value is its heading on the troubleshooting page.
const (
	Stalled       Place = "A strategy or a run is stalled"
	RunHalted     Place = "A run has halted"
	RunWaits      Place = "A run waits"
	AllIsWell     Place = "A strategy or a run needs nothing"
	MemberWaits   Place = "A cluster waits"
	MemberExcused Place = "A run goes on without a cluster"
	Permit        Place = "A permit"
	Intervention  Place = "An intervention"
	Override      Place = "A schedule override"
	Catalog       Place = "A version catalog"
	Profile       Place = "An auto-upgrade profile"
	LeftBehind    Place = "A profile leaves a cluster behind"
	Migration     Place = "A pool migration"
)

// Places returns every place, in the order of the troubleshooting page.
func Places() []Place {
	return []Place{Stalled, RunHalted, RunWaits, AllIsWell, MemberWaits, MemberExcused, Permit, Intervention, Override, Catalog, Profile, LeftBehind, Migration}
}

// Class is a set of reasons that code treats alike.
type Class string

// The classes.
const (
	// HoldsRun reasons stop a whole run. A cluster that gives one has no trouble of its own.
	HoldsRun Class = "HoldsRun"
	// Queued reasons are those of a cluster that is fit to go, and waits for a slot or for its hours.
	Queued Class = "Queued"
	// OwnTrouble reasons hold one cluster until a person cures the cause or skips the cluster.
	OwnTrouble Class = "OwnTrouble"
	// Transient reasons usually end by themselves, and a break-glass would not set them aside.
	Transient Class = "Transient"
	// Curable reasons lie in the state of the cluster's own objects. A forecast assumes that somebody cures them in time.
	Curable Class = "Curable"
	// Stuck reasons mean that a permit's step needs a person, although it has not failed.
	Stuck Class = "Stuck"
)

// Has reports whether the reason is in the class. A reason that this build does not know is in none.
func (c Class) Has(reason api.Reason) bool { return slices.Contains(classesOf[reason], c) }

var classesOf = func() map[api.Reason][]Class {
	classes := make(map[api.Reason][]Class, len(table))
	for _, row := range table {
		classes[row.Reason] = row.Classes
	}
	return classes
}()

// Rows returns the table.
func Rows() []Row { return slices.Clone(table) }
