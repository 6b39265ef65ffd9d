package aks

import (
	"context"
	"fmt"
	"math"
	"path"
	"time"

	"github.com/google/uuid"
)

// Provisioning states.
const (
	stateCreating       = "Creating"
	stateUpdating       = "Updating"
	stateUpgrading      = "Upgrading"
	stateUpgradingImage = "UpgradingNodeImageVersion"
	stateDeleting       = "Deleting"
	stateCanceling      = "Canceling"
	stateCanceled       = "Canceled"
	stateSucceeded      = "Succeeded"
	stateFailed         = "Failed"
)

func busy(state string) bool {
	return state != stateSucceeded && state != stateFailed && state != stateCanceled
}

// operation is work that goes on after its request was answered.
type operation struct {
	id     string
	target Target
	due    time.Time

	done    bool
	failure *armError
	// cancel is set if the operation can be aborted.
	cancel  context.CancelFunc
	aborted bool
}

// retryAfter spares the caller from polling before the operation can have ended.
func (o *operation) retryAfter() int {
	left := time.Until(o.due).Seconds()
	if left < -10 {
		return 3
	}
	return max(1, int(math.Ceil(left)))
}

func (s *Simulator) newOperation(c *cluster, pool string, duration time.Duration) *operation {
	name := uuid.NewString()
	s.operations[name] = &operation{
		id:     fmt.Sprintf("/subscriptions/%s/providers/Microsoft.ContainerService/locations/%s/operations/%s", c.subscription, c.region, name),
		target: c.target(pool), due: time.Now().Add(duration),
	}
	return s.operations[name]
}

// beginRoutineUpdate takes a resource through Updating, as AKS does even for a PUT that changes nothing. It touches no node, and is not logged.
func (s *Simulator) beginRoutineUpdate(c *cluster, pool string, state *string) *operation {
	duration := s.minutes(updateMinutes)
	started := s.newOperation(c, pool, duration)
	*state = stateUpdating
	c.routineUpdates++
	s.working.Go(func() {
		s.pause(c.lifetime, duration)
		s.locked(func() {
			*state, started.done = stateSucceeded, true
			c.routineUpdates--
		})
	})
	return started
}

// begin logs an event as started and runs work without the lock. Then it logs the outcome, and stores it in state.
func (s *Simulator) begin(c *cluster, event Event, state *string, work func(context.Context) *armError) *operation {
	started := s.newOperation(c, event.Pool, s.options.OperationTime)
	s.record(event, Started, nil)
	ctx, cancel := context.WithCancel(c.lifetime)
	started.cancel, c.running[event.Pool] = cancel, started
	s.working.Go(func() {
		defer cancel()
		failure := work(ctx)
		if ctx.Err() != nil {
			s.changeAndSync(c, func() {}) // the nodes show how far it came
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(c.running, event.Pool)
		started.done, started.failure = true, failure
		if started.aborted = started.aborted && failure != nil; started.aborted {
			*state, started.failure = stateCanceled, badRequest("Canceled", "The operation was canceled at somebody's request.")
			s.record(event, Failed, started.failure)
			return
		}
		if failure != nil {
			*state = stateFailed
			s.record(event, Failed, failure)
			return
		}
		*state = stateSucceeded
		s.record(event, Succeeded, nil)
	})
	return started
}

// spendTime takes as long as an operation does, and as long as it is stalled.
func (s *Simulator) spendTime(ctx context.Context, target Target) *armError {
	if !s.pause(ctx, s.options.OperationTime) || !s.waitOut(ctx, Stall, target) {
		return canceled()
	}
	return nil
}

func canceled() *armError {
	return badRequest("Canceled", "The operation was canceled, because the cluster is being deleted.")
}

func internalError(err error) *armError {
	if err == nil {
		return nil
	}
	return badRequest("InternalOperationError", "The simulator failed: %v.", err)
}

func (s *Simulator) getOperation(r *request) reply {
	polled := s.operations[r.PathValue("operation")]
	if polled == nil {
		return notFound("NotFound", r)
	}
	body := object{"id": polled.id, "name": path.Base(polled.id)}
	switch {
	case !polled.done:
		answer := found(body.with(object{"status": "InProgress"}))
		answer.retryAfter = polled.retryAfter()
		return answer
	case polled.aborted:
		return found(body.with(object{"status": stateCanceled, "error": polled.failure}))
	case polled.failure != nil:
		return found(body.with(object{"status": stateFailed, "error": polled.failure}))
	default:
		return found(body.with(object{"status": stateSucceeded}))
	}
}
