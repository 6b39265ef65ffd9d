package window

import (
	"errors"
	"fmt"
	"time"
)

// MaintenanceSpec is an AKS maintenanceWindow, as ARM and ASO both write it.
type MaintenanceSpec struct {
	Schedule        Recurrence `json:"schedule"`
	DurationHours   int        `json:"durationHours"`
	StartTime       string     `json:"startTime"`
	StartDate       string     `json:"startDate,omitempty"`
	UTCOffset       string     `json:"utcOffset,omitempty"`
	NotAllowedDates []DateSpan `json:"notAllowedDates,omitempty"`
}

// DateSpan is a range of local dates that includes both ends.
type DateSpan struct {
	Start string `json:"start"`
	End   string `json:"end"`
}

// Maintenance returns the times at which an AKS maintenance window is open. It is closed before its start date.
// Equal specs give schedules that are equal by reflect.DeepEqual.
func Maintenance(spec MaintenanceSpec) (Schedule, error) {
	m := &maintenance{duration: time.Duration(spec.DurationHours) * time.Hour}
	if spec.DurationHours < 1 || spec.DurationHours > 24 {
		return nil, fmt.Errorf("durationHours %d is not between 1 and 24", spec.DurationHours)
	}
	offset, err := parseOffset(spec.UTCOffset)
	if err != nil {
		return nil, fmt.Errorf("utcOffset %w", err)
	}
	timeOfDay, err := parseTimeOfDay(spec.StartTime)
	if err != nil {
		return nil, fmt.Errorf("startTime %w", err)
	}
	m.startsAt = timeOfDay - offset
	if m.dates, err = spec.dates(); err != nil {
		return nil, err
	}
	if m.notAllowed, err = parseSpans(spec.NotAllowedDates, offset); err != nil {
		return nil, fmt.Errorf("notAllowedDates: %w", err)
	}
	return m, nil
}

func (spec *MaintenanceSpec) dates() (dates, error) {
	from := time.Unix(0, 0).UTC()
	if spec.StartDate != "" {
		var err error
		if from, err = parseDate(spec.StartDate); err != nil {
			return nil, fmt.Errorf("startDate %w", err)
		}
	}
	dates, interval, err := spec.Schedule.from(from)
	switch {
	case err != nil:
		return nil, fmt.Errorf("schedule: %w", err)
	case interval > 1 && spec.StartDate == "":
		return nil, errors.New("an interval above 1 needs a startDate to count from")
	}
	return dates, nil
}

func parseSpans(spans []DateSpan, offset time.Duration) (closures, error) {
	var closed []Interval
	for _, span := range spans {
		first, err := parseDate(span.Start)
		if err != nil {
			return nil, err
		}
		last, err := parseDate(span.End)
		if err != nil {
			return nil, err
		}
		if last.Before(first) {
			return nil, fmt.Errorf("the end %s is before the start %s", span.End, span.Start)
		}
		closed = append(closed, Interval{Start: first.Add(-offset), End: last.Add(day - offset)})
	}
	return newClosures(closed), nil
}

func parseDate(text string) (time.Time, error) {
	date, err := time.Parse(time.DateOnly, text)
	if err != nil {
		return date, fmt.Errorf("%q is not a date such as 2027-01-31", text)
	}
	return date, nil
}

type maintenance struct {
	dates dates
	// startsAt is the time from a date's midnight in UTC to the window's start on that local date.
	startsAt   time.Duration
	duration   time.Duration
	notAllowed closures
}

func (m *maintenance) Next(t time.Time) (Interval, bool) {
	for {
		open := m.occurrence(t)
		allowed, ok := m.notAllowed.Next(later(t, open.Start))
		if !ok {
			return Interval{}, false
		}
		if allowed.Start.Before(open.End) {
			return Interval{Start: allowed.Start, End: earlier(allowed.End, open.End)}, true
		}
		t = allowed.Start
	}
}

// occurrence returns the first one that ends after t.
func (m *maintenance) occurrence(t time.Time) Interval {
	date := m.dates.onOrAfter(dateOf(t, -m.startsAt-m.duration).Add(day))
	start := date.Add(m.startsAt)
	// Only a window of 24 hours on every day touches the next.
	if m.duration == day && m.dates.onOrAfter(date.Add(day)).Equal(date.Add(day)) {
		return Interval{Start: start, End: Forever}
	}
	return Interval{Start: start, End: start.Add(m.duration)}
}
