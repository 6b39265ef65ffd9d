package notify_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clocktesting "k8s.io/utils/clock/testing"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/audit"
	"github.com/capz-sluice/sluice/internal/report/notify"
)

// office holds a run, its strategy's notifications, and their endpoints.
type office struct {
	t             *testing.T
	clock         *clocktesting.FakeClock
	dispatcher    *notify.Dispatcher
	run           *api.UpdateRun
	permits       []*api.ClusterUpdate
	notifications []api.Notification
	failing       map[api.Name]error

	mu       sync.Mutex
	attempts []string
}

func newOffice(t *testing.T, names ...api.Name) *office {
	o := &office{t: t, clock: clocktesting.NewFakeClock(time.Unix(1_800_000_000, 0)), failing: map[api.Name]error{}}
	o.run = &api.UpdateRun{ObjectMeta: metav1.ObjectMeta{Name: "spring", UID: "1"}}
	for _, name := range names {
		o.subscribe(name)
	}
	o.restart()
	return o
}

func (o *office) subscribe(name api.Name) {
	o.notifications = append(o.notifications, api.Notification{Name: name, Events: []api.RunEvent{api.EventStarted, api.EventHalted, api.EventCompleted}})
}

func (o *office) record() notify.Record { return notify.Record{Run: o.run, Permits: o.permits} }

func (o *office) restart() {
	o.dispatcher = notify.NewDispatcher(func(_ context.Context, to *api.Notification, _ *api.UpdateRun, entry *notify.Entry) error {
		o.mu.Lock()
		defer o.mu.Unlock()
		o.attempts = append(o.attempts, fmt.Sprint(to.Name, " ", entry.Event))
		return o.failing[to.Name]
	}, o.clock)
}

func (o *office) happen(events ...api.RunEvent) {
	for _, event := range events {
		o.clock.Step(time.Second)
		entry := api.HistoryEntry{Sequence: 1, Time: metav1.NewTime(o.clock.Now()), Event: event}
		if history := o.run.Status.History; len(history) > 0 {
			entry.Sequence += history[len(history)-1].Sequence
		}
		o.run.Status.History = append(o.run.Status.History, entry)
	}
}

// attempt delivers without storing the progress, and checks what was tried.
func (o *office) attempt(want ...string) notify.Round {
	o.t.Helper()
	o.attempts = nil
	round := o.dispatcher.Deliver(o.t.Context(), o.record(), o.notifications)
	slices.SortStableFunc(o.attempts, func(a, b string) int { return strings.Compare(strings.Fields(a)[0], strings.Fields(b)[0]) })
	if !slices.Equal(o.attempts, want) {
		o.t.Fatalf("tried %q, want %q", o.attempts, want)
	}
	return round
}

func (o *office) deliver(want ...string) notify.Round {
	o.t.Helper()
	round := o.attempt(want...)
	metav1.SetMetaDataAnnotation(&o.run.ObjectMeta, api.NotifiedAnnotation, round.Progress.String())
	if awaits := notify.Awaits(o.record(), o.notifications, o.clock.Now()); awaits == round.RetryAt.IsZero() {
		o.t.Fatalf("awaits delivery: %t, with a retry at %s", awaits, round.RetryAt)
	}
	return round
}

func TestEventsAreDeliveredOnceAndInOrder(t *testing.T) {
	o := newOffice(t, "chat")
	o.happen(api.EventStarted, api.EventWaveStarted, api.EventHalted)
	o.deliver("chat Started", "chat Halted")
	o.deliver()
	o.happen(api.EventRetried, api.EventCompleted)
	o.restart()
	o.deliver("chat Completed")
}

func TestOnlyACrashBeforeTheWriteRepeatsAnEvent(t *testing.T) {
	o := newOffice(t, "chat")
	o.deliver()
	o.happen(api.EventStarted)
	o.attempt("chat Started")
	if round := o.attempt(); round.Progress.StoredIn(o.run) || !notify.Awaits(o.record(), o.notifications, o.clock.Now()) {
		t.Error("the progress counts as stored")
	}
	o.restart()
	o.deliver("chat Started")
}

func TestWhatIsAddedLaterReplaysNothing(t *testing.T) {
	o := newOffice(t)
	o.happen(api.EventStarted)
	o.deliver()
	o.subscribe("chat")
	o.restart()
	o.deliver()
	o.happen(api.EventHalted, api.EventRetried)
	o.deliver("chat Halted")

	o.notifications[0].Events = []api.RunEvent{api.EventRetried}
	o.restart()
	o.deliver()

	o.notifications = nil
	o.deliver()
	o.happen(api.EventHalted)
	o.subscribe("chat")
	o.deliver()
}

func TestAHistoryThatBeginsAgainIsDelivered(t *testing.T) {
	for name, lose := range map[string]func(*office){
		"moved":        func(o *office) { o.run.UID = "2"; o.restart() },
		"status wiped": func(*office) {},
		"made again":   func(o *office) { o.run.UID, o.run.Annotations = "2", nil },
	} {
		t.Run(name, func(t *testing.T) {
			o := newOffice(t, "chat")
			o.happen(api.EventStarted, api.EventWaveStarted)
			o.deliver("chat Started")
			o.run.Status.History = nil
			lose(o)
			o.happen(api.EventHalted, api.EventRetried, api.EventCompleted)
			o.deliver("chat Halted", "chat Completed")
		})
	}
}

func TestARestoreThatKeepsTheHistoryRepeatsNothing(t *testing.T) {
	o := newOffice(t, "chat")
	o.happen(api.EventStarted)
	o.deliver("chat Started")
	o.run.UID = "2"
	o.deliver()
}

func TestAnAnnotationThatCannotBeReadLosesNothing(t *testing.T) {
	for _, text := range []string{"", "null", "{", `{"chat": 1}`} {
		o := newOffice(t, "chat")
		o.happen(api.EventStarted)
		o.run.Annotations = map[string]string{api.NotifiedAnnotation: text}
		o.deliver("chat Started")
	}
}

func TestAFailingEndpointIsLeftAloneForLongerAndDelaysNoOther(t *testing.T) {
	o := newOffice(t, "chat", "pager")
	o.failing["chat"] = errors.New("it is down")
	o.happen(api.EventStarted)
	round := o.deliver("chat Started", "pager Started")
	if len(round.Problems) != 1 || !strings.Contains(fmt.Sprint(round.Problems["chat"]), `Notification "chat" could not deliver Started: it is down`) {
		t.Errorf("the problems are %v", round.Problems)
	}
	o.happen(api.EventHalted)
	o.deliver("pager Halted")

	var waits []time.Duration
	for range 8 {
		o.clock.SetTime(round.RetryAt)
		round = o.deliver("chat Started")
		waits = append(waits, round.RetryAt.Sub(o.clock.Now()))
	}
	if got := fmt.Sprint(waits); got != "[10s 20s 40s 1m20s 2m40s 5m20s 10m0s 10m0s]" {
		t.Errorf("waited %s", got)
	}

	delete(o.failing, "chat")
	o.clock.SetTime(round.RetryAt)
	o.deliver("chat Started", "chat Halted")

	o.failing["chat"] = &notify.RefusedError{Status: 429, RetryAfter: time.Minute}
	o.happen(api.EventCompleted)
	if wait := o.deliver("chat Completed", "pager Completed").RetryAt.Sub(o.clock.Now()); wait != time.Minute {
		t.Errorf("waited %s, though asked for a minute", wait)
	}
}

func TestEntriesThatLeftTheHistoryAreReported(t *testing.T) {
	o := newOffice(t, "chat")
	o.happen(api.EventStarted)
	o.deliver("chat Started")
	o.happen(api.EventHalted, api.EventRetried, api.EventCompleted)
	o.run.Status.History = o.run.Status.History[3:]
	if problems := o.deliver("chat Completed").Problems; len(problems) != 1 || !strings.Contains(fmt.Sprint(problems["chat"]), "2 entries left") {
		t.Errorf("the problems are %v", problems)
	}
}

func TestADeadEndpointKeepsARunForAWeek(t *testing.T) {
	o := newOffice(t, "chat")
	o.happen(api.EventCompleted)
	for days, want := range map[int]bool{6: true, 8: false} {
		if got := notify.Awaits(o.record(), o.notifications, o.clock.Now().Add(time.Duration(days)*24*time.Hour)); got != want {
			t.Errorf("after %d days: got %t", days, got)
		}
	}
}

func (o *office) act(action api.AuditAction) {
	records, _ := o.run.Audit()
	metav1.SetMetaDataAnnotation(&o.run.ObjectMeta, api.AuditAnnotation, audit.Encode(audit.Append(records, api.AuditRecord{Time: metav1.NewTime(o.clock.Now()), Action: action})))
}

func (o *office) endStep(phase api.PermitPhase, ago time.Duration) {
	o.permits = append(o.permits, &api.ClusterUpdate{
		ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("step", len(o.permits))},
		Status:     api.ClusterUpdateStatus{Phase: phase, CompletionTime: new(metav1.NewTime(o.clock.Now().Add(-ago)))},
	})
}

func TestTheWholeReportGoesOut(t *testing.T) {
	o := newOffice(t, "archive")
	o.notifications[0].Events = []api.RunEvent{api.EventHalted, api.EventAction, api.EventRule, api.EventStepEnded}
	o.act(api.AuditCreate)
	o.act(api.AuditRule)
	o.deliver("archive Action", "archive Rule")

	o.endStep(api.PermitSucceeded, 0)
	o.endStep(api.PermitExpired, 0)
	o.deliver()
	o.happen(api.EventHalted)
	o.deliver("archive Halted")
	// This one was stored late, and ended before the first.
	o.endStep(api.PermitFailed, 3*time.Second)
	o.clock.Step(time.Minute)
	o.restart()
	o.deliver("archive StepEnded", "archive StepEnded")
	o.act(api.AuditChangeRule)
	o.restart()
	o.deliver("archive Action")
}

func TestStepsAndActionsThatCameBeforeTheSubscriptionAreNotReplayed(t *testing.T) {
	o := newOffice(t, "chat")
	o.act(api.AuditCreate)
	o.endStep(api.PermitSucceeded, 0)
	o.clock.Step(time.Minute)
	o.deliver()
	o.notifications[0].Events = []api.RunEvent{api.EventAction, api.EventStepEnded}
	o.deliver()
	o.endStep(api.PermitSucceeded, 0)
	o.clock.Step(time.Minute)
	o.deliver("chat StepEnded")
}
