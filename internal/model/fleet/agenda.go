package fleet

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Measurements are what each check has measured so far. A check that is absent has not been measured yet.
type Measurements map[CheckID]Series

// Agenda collects what one decision wants done before the next: its slow reads, and when to decide again.
type Agenda struct {
	// Now is the time of the decision.
	Now time.Time
	Requests
	// WakeAt is when the decision changes even if nothing else does. It is zero if it never would.
	WakeAt time.Time
}

// Observe asks for a cluster to be observed.
func (a *Agenda) Observe(request ObservationRequest) {
	a.Observations = append(a.Observations, request)
}

// Measure asks for a check to be run.
func (a *Agenda) Measure(request CheckRequest) { a.Checks = append(a.Checks, request) }

// Wake asks for another decision at a time. One that has passed is ignored.
func (a *Agenda) Wake(at time.Time) {
	isSooner := a.WakeAt.IsZero() || at.Before(a.WakeAt)
	if at.After(a.Now) && isSooner {
		a.WakeAt = at
	}
}

// Stamp returns a time as the API server will store it, so that an unchanged status compares equal.
func Stamp(t time.Time) *metav1.Time { return &metav1.Time{Time: t.Truncate(time.Second)} }

// Latest returns the latest of some times. Those that are nil are passed over.
func Latest(t time.Time, others ...*metav1.Time) time.Time {
	for _, other := range others {
		if other != nil && other.After(t) {
			t = other.Time
		}
	}
	return t
}
