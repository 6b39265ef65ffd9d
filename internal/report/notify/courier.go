package notify

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/report/metrics"
)

const (
	firstBackOff   = 5 * time.Second
	longestBackOff = 10 * time.Minute
)

// SendFunc posts one event.
type SendFunc func(ctx context.Context, to *api.Notification, run *api.UpdateRun, entry *api.HistoryEntry) error

// Courier delivers each run's history to each notification in order, and backs off from one that fails without delaying the others.
// It may be called for different runs at once.
type Courier struct {
	send  SendFunc
	clock clock.PassiveClock
	// runs maps a run's name to its *lines.
	runs sync.Map
}

// lines are ahead of the run's annotation, so that neither a stale cache nor a refused write repeats a message.
type lines struct {
	uid    types.UID
	byName map[api.Name]*line
}

// line is one notification of one run.
type line struct {
	mark    Mark
	backOff time.Duration
	retryAt time.Time
}

// Round is the result of one call of Deliver.
type Round struct {
	// Progress is to be stored in the run's api.NotifiedAnnotation.
	Progress Progress
	// Problems are by notification, and fit for an Event.
	Problems map[api.Name]error
	// RetryAt is zero if nothing is left to deliver.
	RetryAt time.Time
}

// NewCourier returns a courier that knows only what the runs' annotations tell it.
func NewCourier(send SendFunc, clock clock.PassiveClock) *Courier {
	return &Courier{send: send, clock: clock}
}

// Forget drops what is known about a run that is gone.
func (c *Courier) Forget(runName string) { c.runs.Delete(runName) }

// Deliver sends what is due.
func (c *Courier) Deliver(ctx context.Context, run *api.UpdateRun, notifications []api.Notification) Round {
	lines := c.linesOf(run, notifications)
	problems := make([]error, len(notifications))
	var sending sync.WaitGroup
	for i := range notifications {
		if line := lines[notifications[i].Name]; !c.clock.Now().Before(line.retryAt) {
			sending.Go(func() { problems[i] = c.catchUp(ctx, line, &notifications[i], run) })
		}
	}
	sending.Wait()

	round := Round{Progress: Progress{}, Problems: map[api.Name]error{}}
	for i, problem := range problems {
		name := notifications[i].Name
		line := lines[name]
		round.Progress[name] = line.mark
		if problem != nil {
			round.Problems[name] = problem
		}
		if !line.retryAt.IsZero() && (round.RetryAt.IsZero() || line.retryAt.Before(round.RetryAt)) {
			round.RetryAt = line.retryAt
		}
	}
	return round
}

func (c *Courier) linesOf(run *api.UpdateRun, notifications []api.Notification) map[api.Name]*line {
	progress := ProgressOf(run, notifications)
	current := &lines{uid: run.UID, byName: make(map[api.Name]*line, len(progress))}
	var earlier map[api.Name]*line
	if old, known := c.runs.Swap(run.Name, current); known && old.(*lines).uid == run.UID {
		earlier = old.(*lines).byName
	}
	for name, mark := range progress {
		if current.byName[name] = earlier[name]; earlier[name] == nil {
			current.byName[name] = &line{mark: mark}
		}
	}
	return current.byName
}

func (c *Courier) catchUp(ctx context.Context, line *line, to *api.Notification, run *api.UpdateRun) (problem error) {
	for _, entry := range line.mark.Remaining(run.Status.History) {
		if slices.Contains(to.Events, entry.Event) {
			err := c.send(ctx, to, run, &entry)
			metrics.ObserveNotification(to.Format, err)
			if err != nil {
				line.retryLater(c.clock.Now(), err)
				return fmt.Errorf("Notification %q could not deliver %s: %w. Sluice keeps trying; check the URL in Secret %s", to.Name, entry.Event, err, to.SecretRef.Name)
			}
		}
		if lost := entry.Sequence - line.mark.Sequence - 1; lost > 0 {
			problem = fmt.Errorf("Notification %q fell behind: %d entries left the run's history before it reached them", to.Name, lost)
		}
		line.mark, line.backOff = MarkOf(&entry), 0
	}
	line.retryAt = time.Time{}
	return problem
}

func (l *line) retryLater(now time.Time, err error) {
	l.backOff = max(2*l.backOff, firstBackOff)
	if refused, ok := errors.AsType[*RefusedError](err); ok {
		l.backOff = max(l.backOff, refused.RetryAfter)
	}
	l.backOff = min(l.backOff, longestBackOff)
	l.retryAt = now.Add(l.backOff)
}
