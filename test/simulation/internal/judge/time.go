package judge

import (
	"cmp"
	"slices"
	"time"
)

// The judge's allowances.
const (
	// noticeWithin is how long an undisturbed Sluice may take to act on a change. What it reads live gets no allowance.
	noticeWithin = 2 * time.Second
	// recoverWithin is how long it may take to catch up after a disturbance. Its longest back-off is ten seconds.
	recoverWithin = 15 * time.Second
	// rounding is what a time loses in a status, which keeps whole seconds.
	rounding = time.Second
	// observeWithin is how long a change in Azure or on a node can go unseen while Sluice is watching: two probe intervals.
	observeWithin = time.Minute
	// preflightLasts is how old an observation may be when a step starts: three minutes at the permit, which lasts five.
	preflightLasts = 8*time.Minute + noticeWithin
)

var never = time.Date(9999, time.January, 1, 0, 0, 0, 0, time.UTC)

// period ends at never while it lasts.
type period struct{ from, until time.Time }

// periods are sorted by their starts.
type periods []period

// set begins or ends a period now.
func (p *periods) set(on bool) {
	switch {
	case on && !p.on():
		*p = append(*p, period{time.Now(), never})
	case !on && p.on():
		(*p)[len(*p)-1].until = time.Now()
	}
}

func (p periods) on() bool { return len(p) > 0 && p[len(p)-1].until.Equal(never) }

// since returns when the period that still lasts began, or never.
func (p periods) since() time.Time {
	if !p.on() {
		return never
	}
	return p[len(p)-1].from
}

// anyAfter reports whether a period lasted until a time or later.
func (p periods) anyAfter(t time.Time) bool {
	return slices.ContainsFunc(p, func(one period) bool { return !one.until.Before(t) })
}

// trimmed takes a margin off both ends of each period.
func (p periods) trimmed(margin time.Duration) (rest periods) {
	for _, one := range p {
		if from, until := one.from.Add(margin), one.until.Add(-margin); from.Before(until) {
			rest = append(rest, period{from, until})
		}
	}
	return rest
}

// outside returns how much of the time between from and until lies in none of the periods.
func outside(from, until time.Time, lists ...periods) (total time.Duration) {
	all := slices.Concat(lists...)
	slices.SortFunc(all, func(a, b period) int { return a.from.Compare(b.from) })
	for _, one := range append(all, period{until, never}) {
		if from.Before(until) {
			total += max(earliest(one.from, until).Sub(from), 0)
			from = latest(from, one.until)
		}
	}
	return total
}

func latest(times ...time.Time) time.Time   { return slices.MaxFunc(times, time.Time.Compare) }
func earliest(times ...time.Time) time.Time { return slices.MinFunc(times, time.Time.Compare) }

// Down says that Sluice stops or starts.
func (j *Judge) Down(down bool) { j.down.set(down) }

// Disturbed says whether anything keeps Sluice from being up to date: it is down, a watch lags, writes get lost, or a restore is under way.
func (j *Judge) Disturbed(disturbed bool) { j.disturbed.set(disturbed) }

// noticedBy returns the time by which Sluice has acted on what happened at t.
func (j *Judge) noticedBy(t time.Time) time.Time {
	for _, one := range j.disturbed {
		if one.from.Before(t.Add(noticeWithin)) && one.until.Add(recoverWithin).After(t) {
			t = one.until.Add(recoverWithin)
		}
	}
	return t.Add(noticeWithin)
}

// noticed reports whether Sluice had acted on what happened at t when it made the decision that is being judged.
func (j *Judge) noticed(t time.Time) bool { return j.stored(j.noticedBy(t)) }

// stored reports whether a live read for that decision has seen what was written at t.
func (j *Judge) stored(t time.Time) bool { return t.Before(j.decided()) }

// decided is when Sluice made the decision that is being judged. CAPI acts on a hook's answer a moment later.
func (j *Judge) decided() time.Time { return cmp.Or(j.answered, time.Now()) }

// recently reports whether one of the periods lasts, or ended too lately for Sluice to have noticed.
func (j *Judge) recently(p periods) bool { return len(p) > 0 && !j.noticed(p[len(p)-1].until) }
