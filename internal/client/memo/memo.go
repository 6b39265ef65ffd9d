// Package memo keeps the results of slow loads for a while, and lets callers share one load.
package memo

import (
	"context"
	"sync"
	"time"
)

// Cache keeps each value for a fixed time. Errors are not kept.
type Cache[Key comparable, Value any] struct {
	lifetime time.Duration

	mu    sync.Mutex
	loads map[Key]*load[Value]
}

type load[Value any] struct {
	done  chan struct{}
	value Value
	err   error
	// abandoned is true if the caller that loaded gave up, which says nothing about the others' chances.
	abandoned bool
}

// New returns an empty cache.
func New[Key comparable, Value any](lifetime time.Duration) *Cache[Key, Value] {
	return &Cache[Key, Value]{lifetime: lifetime, loads: map[Key]*load[Value]{}}
}

// Get returns the kept value, waits for a load that is under way, or calls fetch.
func (c *Cache[Key, Value]) Get(ctx context.Context, key Key, fetch func() (Value, error)) (Value, error) {
	for {
		l, mine := c.join(key)
		if mine {
			c.run(ctx, key, l, fetch)
			return l.value, l.err
		}
		select {
		case <-l.done:
			if !l.abandoned {
				return l.value, l.err
			}
		case <-ctx.Done():
			var none Value
			return none, ctx.Err()
		}
	}
}

// Forget makes the next Get load again.
func (c *Cache[Key, Value]) Forget(key Key) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.loads, key)
}

func (c *Cache[Key, Value]) join(key Key) (l *load[Value], mine bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if l = c.loads[key]; l != nil {
		return l, false
	}
	l = &load[Value]{done: make(chan struct{})}
	c.loads[key] = l
	return l, true
}

func (c *Cache[Key, Value]) run(ctx context.Context, key Key, l *load[Value], fetch func() (Value, error)) {
	kept := false
	defer func() {
		if !kept {
			c.drop(key, l)
		}
		close(l.done)
	}()
	l.abandoned = true // stays so if fetch panics
	l.value, l.err = fetch()
	l.abandoned = l.err != nil && ctx.Err() != nil
	if kept = l.err == nil; kept {
		time.AfterFunc(c.lifetime, func() { c.drop(key, l) })
	}
}

func (c *Cache[Key, Value]) drop(key Key, l *load[Value]) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.loads[key] == l {
		delete(c.loads, key)
	}
}
