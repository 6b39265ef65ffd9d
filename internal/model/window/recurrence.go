package window

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Recurrence says on which dates an AKS maintenance window starts. Exactly one of its fields is set.
type Recurrence struct {
	Daily           DailyRecurrence           `json:"daily,omitzero"`
	Weekly          WeeklyRecurrence          `json:"weekly,omitzero"`
	AbsoluteMonthly AbsoluteMonthlyRecurrence `json:"absoluteMonthly,omitzero"`
	RelativeMonthly RelativeMonthlyRecurrence `json:"relativeMonthly,omitzero"`
}

// DailyRecurrence is every few days.
type DailyRecurrence struct {
	IntervalDays int `json:"intervalDays"`
}

// WeeklyRecurrence is one day of every few weeks.
type WeeklyRecurrence struct {
	IntervalWeeks int    `json:"intervalWeeks"`
	DayOfWeek     string `json:"dayOfWeek"`
}

// AbsoluteMonthlyRecurrence is one date of every few months. A month without that date has no window.
type AbsoluteMonthlyRecurrence struct {
	IntervalMonths int `json:"intervalMonths"`
	DayOfMonth     int `json:"dayOfMonth"`
}

// RelativeMonthlyRecurrence is a day such as the last Tuesday of every few months.
type RelativeMonthlyRecurrence struct {
	IntervalMonths int    `json:"intervalMonths"`
	DayOfWeek      string `json:"dayOfWeek"`
	// WeekIndex is First, Second, Third, Fourth or Last.
	WeekIndex string `json:"weekIndex"`
}

// dates is an endless series of dates, each written as midnight in UTC.
type dates interface {
	onOrAfter(date time.Time) time.Time
}

// from returns the dates and their interval, which counts from the first occurrence on or after the start date.
func (r Recurrence) from(start time.Time) (series dates, interval int, err error) {
	switch r {
	case Recurrence{}:
	case Recurrence{Daily: r.Daily}:
		interval = r.Daily.IntervalDays
		return everyFewDays{first: start, days: interval}, interval, inRange("intervalDays", interval, 7)
	case Recurrence{Weekly: r.Weekly}:
		series, err = r.Weekly.from(start)
		return series, r.Weekly.IntervalWeeks, err
	case Recurrence{AbsoluteMonthly: r.AbsoluteMonthly}:
		series, err = r.AbsoluteMonthly.from(start)
		return series, r.AbsoluteMonthly.IntervalMonths, err
	case Recurrence{RelativeMonthly: r.RelativeMonthly}:
		series, err = r.RelativeMonthly.from(start)
		return series, r.RelativeMonthly.IntervalMonths, err
	}
	return nil, 0, errors.New("it must be exactly one of daily, weekly, absoluteMonthly and relativeMonthly")
}

func inRange(field string, value, largest int) error {
	if value < 1 || value > largest {
		return fmt.Errorf("%s %d is not between 1 and %d", field, value, largest)
	}
	return nil
}

func (r WeeklyRecurrence) from(start time.Time) (dates, error) {
	weekday, err := parseWeekday(r.DayOfWeek)
	if err != nil {
		return nil, err
	}
	return everyFewDays{first: nextWeekday(start, weekday), days: 7 * r.IntervalWeeks}, inRange("intervalWeeks", r.IntervalWeeks, 4)
}

func (r AbsoluteMonthlyRecurrence) from(start time.Time) (dates, error) {
	if err := inRange("dayOfMonth", r.DayOfMonth, 31); err != nil {
		return nil, err
	}
	return newMonthly(start, r.IntervalMonths, numberedDay(r.DayOfMonth))
}

func (r RelativeMonthlyRecurrence) from(start time.Time) (dates, error) {
	weekday, err := parseWeekday(r.DayOfWeek)
	if err != nil {
		return nil, err
	}
	index := slices.Index([]string{"first", "second", "third", "fourth", "last"}, strings.ToLower(r.WeekIndex))
	if index < 0 {
		return nil, fmt.Errorf("weekIndex %q is not one of First, Second, Third, Fourth and Last", r.WeekIndex)
	}
	return newMonthly(start, r.IntervalMonths, nthWeekday{index: index, weekday: weekday})
}

func nextWeekday(onOrAfter time.Time, weekday time.Weekday) time.Time {
	return onOrAfter.AddDate(0, 0, int(weekday-onOrAfter.Weekday()+7)%7)
}

type everyFewDays struct {
	first time.Time
	days  int
}

func (e everyFewDays) onOrAfter(date time.Time) time.Time {
	// A time.Duration spans under 300 years, which a start date can exceed.
	elapsed := int((date.Unix() - e.first.Unix()) / int64(day/time.Second))
	return e.first.AddDate(0, 0, roundUp(max(elapsed, 0), e.days))
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }

// month counts months from the year 0.
type month int

func monthOf(date time.Time) month { return month(date.Year()*12 + int(date.Month()) - 1) }

func (m month) day(n int) time.Time { return time.Date(0, time.Month(m+1), n, 0, 0, 0, 0, time.UTC) }

// dayOfMonth picks a date. One that falls outside the month means that the month has none.
type dayOfMonth interface {
	in(month) time.Time
}

type numberedDay int

func (n numberedDay) in(m month) time.Time { return m.day(int(n)) }

type nthWeekday struct {
	// index is 0 for the first, and 4 for the last.
	index   int
	weekday time.Weekday
}

func (n nthWeekday) in(m month) time.Time {
	lastWeek := (m + 1).day(1).Add(-week)
	return nextWeekday(earlier(m.day(1+7*n.index), lastWeek), n.weekday)
}

type everyFewMonths struct {
	first  time.Time
	months int
	day    dayOfMonth
}

func newMonthly(start time.Time, months int, day dayOfMonth) (dates, error) {
	first := everyFewMonths{first: start, months: 1, day: day}.onOrAfter(start)
	return everyFewMonths{first: first, months: months, day: day}, inRange("intervalMonths", months, 6)
}

func (e everyFewMonths) onOrAfter(date time.Time) time.Time {
	date = later(date, e.first)
	first := monthOf(e.first)
	for m := first + month(roundUp(int(monthOf(date)-first), e.months)); ; m += month(e.months) {
		if picked := e.day.in(m); monthOf(picked) == m && !picked.Before(date) {
			return picked
		}
	}
}
