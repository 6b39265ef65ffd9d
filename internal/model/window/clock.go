package window

import (
	"fmt"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // The manager's image has no zone database, nor has every machine that runs the plugin.
)

// zones keeps the named zones that were loaded, since every plan asks for them again.
var zones sync.Map

// parseZone reads an IANA name or a fixed offset. The empty name is UTC.
func parseZone(name string) (*time.Location, error) {
	if offset, err := parseOffset(name); err == nil {
		return time.FixedZone(name, int(offset/time.Second)), nil
	}
	if zone, known := zones.Load(name); known {
		return zone.(*time.Location), nil
	}
	zone, err := time.LoadLocation(name)
	// These two would mean one thing to the manager and another to the plugin.
	if err != nil || name == "Local" || name == "localtime" {
		return nil, fmt.Errorf("timeZone %q is neither an IANA name such as Europe/Amsterdam nor an offset such as \"+05:30\"", name)
	}
	zones.Store(name, zone)
	return zone, nil
}

// parseOffset reads +05:30 or -08:00. The empty offset is UTC's.
func parseOffset(text string) (time.Duration, error) {
	const largest = 14 * time.Hour
	if text == "" {
		return 0, nil
	}
	offset, err := parseTimeOfDay(text[1:])
	signed := text[0] == '+' || text[0] == '-'
	if err != nil || offset > largest || !signed {
		return 0, fmt.Errorf("%q is not an offset from UTC such as +05:30", text)
	}
	if text[0] == '-' {
		return -offset, nil
	}
	return offset, nil
}

// parseTimeOfDay reads 22:00 as the time since midnight.
func parseTimeOfDay(text string) (time.Duration, error) {
	const layout = "15:04"
	parsed, err := time.Parse(layout, text)
	if err != nil || len(text) != len(layout) {
		return 0, fmt.Errorf("%q is not a time of day such as 22:00", text)
	}
	return time.Duration(parsed.Hour())*time.Hour + time.Duration(parsed.Minute())*time.Minute, nil
}

func parseWeekday(name string) (time.Weekday, error) {
	for weekday := time.Sunday; weekday <= time.Saturday; weekday++ {
		if strings.EqualFold(name, weekday.String()) {
			return weekday, nil
		}
	}
	return 0, fmt.Errorf("%q is not a day of the week such as Tuesday", name)
}

// instantOf returns when the zone's clocks show wall, which is written as if in UTC.
// As in iCalendar, a time that occurs twice means the first, and one that the clocks skip moves on by as much as they do.
// time.Date promises neither.
func instantOf(wall time.Time, zone *time.Location) time.Time {
	before, after := offsetAt(wall.Add(-day), zone), offsetAt(wall.Add(day), zone)
	if before != after && offsetAt(wall.Add(-before), zone) != before && offsetAt(wall.Add(-after), zone) == after {
		return wall.Add(-after)
	}
	return wall.Add(-before)
}

func offsetAt(t time.Time, zone *time.Location) time.Duration {
	_, seconds := t.In(zone).Zone()
	return time.Duration(seconds) * time.Second
}

// dateOf returns midnight, in UTC, of the date that a clock with this offset shows at t.
func dateOf(t time.Time, offset time.Duration) time.Time { return t.UTC().Add(offset).Truncate(day) }
