package fleet

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
)

// Outcome is the result of one measurement. A bad result and a broken query are different things.
type Outcome string

// The outcomes.
const (
	Passed  Outcome = "Passed"
	Bad     Outcome = "Bad"
	Errored Outcome = "Error"
	// Pending is an answer that is not a result yet. It counts against no limit.
	Pending Outcome = "Pending"
	// Running is a Job under way. It is no measurement, so the last one stands.
	Running Outcome = "Running"
)

// Measurement is one run of a check.
type Measurement struct {
	// Time is when it began.
	Time    time.Time
	Outcome Outcome
	// InDoubtSince is set for a pass that rests on a repair. The time since then counts only once the repair has worked.
	InDoubtSince time.Time
	// Message explains a doubt, or an outcome other than Passed. It holds no secret.
	Message string
	// Value is what a check that passed has measured, for the record.
	Value string
}

// Series sums up a check's measurements so far. The zero value has none.
type Series struct {
	Last Measurement
	// BadResults counts them all; BadInARow and ErrorsInARow count the latest ones only.
	BadResults, BadInARow, ErrorsInARow int
	// FirstPass and LastPass are the times of those measurements. Before ProvenUntil, no pass is in doubt.
	FirstPass, LastPass, ProvenUntil time.Time
	// Problem is the message of the latest measurement that did not pass.
	Problem string
	// Running names the Job that will give the next measurement, while it runs.
	Running string
	Job     JobProgress

	// pauses are the times between two passes in which a measurement did not pass, oldest first.
	pauses []pause
}

// pause is a time without passes. Where several have been joined, its length is their sum and not the time from start to end.
type pause struct {
	start, end time.Time
	length     time.Duration
}

// maxPauses bounds a series' memory. Older pauses are joined, which keeps their sum.
const maxPauses = 16

// PassingUntil returns a series that has passed ever since, up to a time.
func PassingUntil(t time.Time) Series {
	return Series{Last: Measurement{Time: t, Outcome: Passed}, LastPass: t, ProvenUntil: t}
}

// Add returns the series with one more measurement.
func (s Series) Add(m Measurement) Series {
	s.Running = ""
	switch m.Outcome {
	case Running:
		s.Running, s.ErrorsInARow = m.Message, 0
		return s
	case Pending:
		s.ErrorsInARow, s.Problem = 0, m.Message
	case Passed:
		s.addPass(m)
	case Bad:
		s.BadResults, s.BadInARow, s.ErrorsInARow, s.Problem = s.BadResults+1, s.BadInARow+1, 0, m.Message
	case Errored:
		s.ErrorsInARow, s.Problem = s.ErrorsInARow+1, m.Message
	}
	s.Last = m
	return s
}

func (s *Series) addPass(m Measurement) {
	switch {
	case s.FirstPass.IsZero():
		s.FirstPass, s.ProvenUntil = m.Time, m.Time
	case !s.Passing():
		s.pauses = append(slices.Clone(s.pauses), pause{start: s.LastPass, end: m.Time, length: m.Time.Sub(s.LastPass)})
		if len(s.pauses) > maxPauses {
			s.pauses[1].start, s.pauses[1].length = s.pauses[0].start, s.pauses[0].length+s.pauses[1].length
			s.pauses = s.pauses[1:]
		}
	}
	s.LastPass, s.BadInARow, s.ErrorsInARow = m.Time, 0, 0
	switch {
	case m.InDoubtSince.IsZero():
		s.ProvenUntil = m.Time
	case m.InDoubtSince.After(s.ProvenUntil):
		s.ProvenUntil = m.InDoubtSince
	}
}

// PassedBetween returns how much of a period lies between good measurements. Where joined pauses leave that open, it returns the least.
func (s Series) PassedBetween(from, until time.Time) time.Duration {
	if from.Before(s.FirstPass) {
		from = s.FirstPass
	}
	if until.After(s.LastPass) {
		until = s.LastPass
	}
	if !from.Before(until) {
		return 0
	}
	passed := until.Sub(from)
	for _, p := range s.pauses {
		passed -= max(0, min(p.length, p.end.Sub(from), until.Sub(p.start)))
	}
	return max(passed, 0)
}

// Passing reports whether the latest measurement passed.
func (s Series) Passing() bool { return s.Last.Outcome == Passed }

// MissedOne reports whether the latest measurement gave no result, and the one before it passed.
func (s Series) MissedOne() bool {
	return s.Last.Outcome == Errored && s.ErrorsInARow == 1 && s.BadInARow == 0 && !s.LastPass.IsZero()
}

// Awaits says what a series that is not passing waits for. It is empty before anything is known.
func (s Series) Awaits() string { return cmp.Or(s.Running, s.Problem) }

// TooManyBad reports whether the bad results are past the check's limit.
func (s Series) TooManyBad(check *api.Check) bool { return s.BadResults > int(check.FailureLimit) }

// Failed reports whether the bad results or the errors in a row are past the check's limits.
func (s Series) Failed(check *api.Check) bool {
	return s.TooManyBad(check) || s.ErrorsInARow > int(ptr.Deref(check.ErrorLimit, api.DefaultErrorLimit))
}

// IsNews reports whether the verdict, or the error that a status quotes, is not as it was. A bad value that merely moves is not news.
func (s Series) IsNews(before Series, check *api.Check) bool {
	newOutcome := s.Last.Outcome != before.Last.Outcome
	newError := s.Last.Outcome != Bad && s.Problem != before.Problem
	newJob := s.Running != before.Running || s.Job.Counted != before.Job.Counted
	crossedLimit := s.Failed(check) != before.Failed(check) || s.TooManyBad(check) != before.TooManyBad(check)
	return newOutcome || newError || newJob || crossedLimit
}
