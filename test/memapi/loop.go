// Package memapi is a Kubernetes API server, a cache and a controller manager in memory, for tests that run real controllers
// in a testing/synctest bubble. One Loop orders all that they do, so a seed replays exactly, and a week takes milliseconds.
package memapi

import (
	"container/heap"
	"context"
	"sync"
	"testing/synctest"
	"time"
)

// Dice give numbers that depend only on a seed and on what is asked, not on what was asked before.
// Taking one event out of a test therefore changes little else in it.
type Dice uint64

// For returns the dice for one purpose.
func (d Dice) For(names ...string) Dice {
	const prime = 1099511628211
	for _, name := range names {
		for i := range len(name) {
			d = (d ^ Dice(name[i])) * prime
		}
		d = d.mix(1)
	}
	return d
}

// Now returns the dice for this moment.
func (d Dice) Now() Dice { return d.mix(uint64(time.Now().UnixNano())) }

func (d Dice) mix(n uint64) Dice {
	x := uint64(d) + n*0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return Dice(x ^ x>>31)
}

// OneIn is true with that chance.
func (d Dice) OneIn(n int) bool { return uint64(d)%uint64(n) == 0 }

// Between returns a length of time from least up to most.
func (d Dice) Between(least, most time.Duration) time.Duration {
	return least + time.Duration(uint64(d)%uint64(most-least+1))
}

// Loop runs events one at a time. Before each, it lets every other goroutine of the bubble come to rest.
type Loop struct {
	Dice Dice

	mu     sync.Mutex
	events agenda
	serial int
	added  chan struct{}
}

// NewLoop must be called inside the bubble.
func NewLoop(seed uint64) *Loop {
	return &Loop{Dice: Dice(seed).mix(1), added: make(chan struct{}, 1)}
}

// After schedules an event. Any goroutine may call it.
func (l *Loop) After(delay time.Duration, do func()) {
	l.mu.Lock()
	l.serial++
	heap.Push(&l.events, event{at: time.Now().Add(delay), serial: l.serial, do: do})
	l.mu.Unlock()
	select {
	case l.added <- struct{}{}:
	default:
	}
}

// Pause blocks a goroutine other than the loop's, and then lets it run as an event does: alone.
// It reports false if the context ends first.
func (l *Loop) Pause(ctx context.Context, delay time.Duration) bool {
	turn := make(chan struct{})
	l.After(delay, func() { close(turn) })
	select {
	case <-turn:
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}

// Run lets time pass.
func (l *Loop) Run(length time.Duration) { l.RunUntil(length, func() bool { return false }) }

// RunUntil lets time pass until done, which is asked after every event. It reports false if the limit came first.
func (l *Loop) RunUntil(limit time.Duration, done func() bool) bool {
	end, timer := time.Now().Add(limit), time.NewTimer(limit)
	defer timer.Stop()
	for {
		synctest.Wait()
		if done() {
			return true
		}
		do, next := l.take(end)
		switch {
		case do != nil:
			do()
		case !time.Now().Before(end):
			return false
		default:
			timer.Reset(time.Until(next))
			select {
			case <-timer.C:
			case <-l.added:
			}
		}
	}
}

// take returns an event that is due, or else the time to wait for.
func (l *Loop) take(end time.Time) (func(), time.Time) {
	select {
	case <-l.added:
	default:
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case len(l.events) == 0 || l.events[0].at.After(end):
		return nil, end
	case l.events[0].at.After(time.Now()):
		return nil, l.events[0].at
	}
	return heap.Pop(&l.events).(event).do, time.Time{}
}

type event struct {
	at     time.Time
	serial int
	do     func()
}

// agenda is a heap, the earliest first.
type agenda []event

func (e agenda) Len() int      { return len(e) }
func (e agenda) Swap(i, j int) { e[i], e[j] = e[j], e[i] }
func (e *agenda) Push(x any)   { *e = append(*e, x.(event)) }

func (e agenda) Less(i, j int) bool {
	if order := e[i].at.Compare(e[j].at); order != 0 {
		return order < 0
	}
	return e[i].serial < e[j].serial
}

func (e *agenda) Pop() any {
	last := (*e)[len(*e)-1]
	*e = (*e)[:len(*e)-1]
	return last
}
