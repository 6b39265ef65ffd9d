package memapi

import (
	"sync"
	"time"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// queue hands a controller's requests to its workers through the loop, in an order that only the seed decides.
// Like controller-runtime's priority queue, it keeps one time for each request: the earliest.
type queue struct {
	workqueue.TypedRateLimiter[reconcile.Request]
	loop *Loop
	dice Dice
	work chan reconcile.Request

	mu  sync.Mutex
	due map[reconcile.Request]time.Time
	// inProgress is true for a request that came due again while a worker had it.
	inProgress map[reconcile.Request]bool
	stopped    bool
}

func newQueue(loop *Loop, name string, limiter workqueue.TypedRateLimiter[reconcile.Request]) *queue {
	const backlog = 128
	return &queue{
		TypedRateLimiter: limiter, loop: loop, dice: loop.Dice.For("queue", name), work: make(chan reconcile.Request, backlog),
		due: map[reconcile.Request]time.Time{}, inProgress: map[reconcile.Request]bool{},
	}
}

func (q *queue) Add(request reconcile.Request)            { q.AddAfter(request, 0) }
func (q *queue) AddRateLimited(request reconcile.Request) { q.AddAfter(request, q.When(request)) }

func (q *queue) AddAfter(request reconcile.Request, delay time.Duration) {
	delay = max(delay, 0) + q.dice.For(request.Namespace, request.Name).Now().Between(time.Microsecond, 3*time.Millisecond)
	at := time.Now().Add(delay)
	q.mu.Lock()
	defer q.mu.Unlock()
	if due, queued := q.due[request]; !queued || at.Before(due) {
		q.due[request] = at
		q.loop.After(delay, func() { q.dispatch(request, at) })
	}
}

func (q *queue) dispatch(request reconcile.Request, at time.Time) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.stopped || !q.due[request].Equal(at) {
		return
	}
	delete(q.due, request)
	_, taken := q.inProgress[request]
	if q.inProgress[request] = taken; !taken {
		q.work <- request
	}
}

func (q *queue) Get() (reconcile.Request, bool) {
	request, open := <-q.work
	return request, !open
}

func (q *queue) Done(request reconcile.Request) {
	q.mu.Lock()
	again := q.inProgress[request]
	delete(q.inProgress, request)
	q.mu.Unlock()
	if again {
		q.Add(request)
	}
}

func (q *queue) Len() int           { return len(q.work) }
func (q *queue) ShutDownWithDrain() { q.ShutDown() }

func (q *queue) ShutDown() {
	q.mu.Lock()
	defer q.mu.Unlock()
	if !q.stopped {
		q.stopped = true
		close(q.work)
	}
}

func (q *queue) ShuttingDown() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.stopped
}
