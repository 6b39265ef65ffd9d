package simulation

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/runtime"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

const jobLength = 2 * time.Minute

// adapt makes a cluster's check a Job, and has any check use the run's ticket, where the scenario says so.
func (s *scenario) adapt(spec *api.UpdateStrategySpec) {
	var ticket string
	if s.tickets {
		ticket = "$(params.ticket)"
	}
	for i := range spec.Checks {
		if check := &spec.Checks[i]; s.jobs {
			template := fmt.Appendf(nil, `{"spec": {"containers": [{"name": "test", "image": "test", "args": [%q]}]}}`, ticket)
			check.HTTP, check.Job = nil, &api.JobCheck{Namespace: "tests", Template: runtime.RawExtension{Raw: template}}
		} else if s.tickets {
			check.HTTP.Headers = &api.HTTPHeaders{{Name: "Ticket", Value: ticket}}
		}
	}
	for _, stage := range spec.Stages {
		for _, g := range slices.Concat(stage.BeforeGates, stage.AfterGates) {
			if g.Check != nil && s.tickets {
				g.Check.HTTP.Headers = &api.HTTPHeaders{{Name: "Ticket", Value: ticket}}
			}
		}
	}
}

func byJobs(s *scenario)      { s.jobs = true }
func withTickets(s *scenario) { s.tickets = true }

// job is one in a cluster. A cluster keeps those that have been deleted too, to count them.
type job struct {
	fleet.CheckJob
	occasion string
	deleted  bool
}

func (c *cluster) liveJobs() []*job {
	return slices.DeleteFunc(slices.Clone(c.jobs), func(j *job) bool { return j.deleted })
}

func (e edges) Jobs(ctx context.Context, request *fleet.CheckRequest) (found []fleet.CheckJob, _ error) {
	err := e.inside(ctx, "jobs", request.Subject.Cluster, func(c *cluster) {
		for _, j := range c.liveJobs() {
			if j.occasion == request.ID.JobLabel() {
				found = append(found, j.CheckJob)
			}
		}
	})
	return found, err
}

func (e edges) TryJob(ctx context.Context, target *fleet.Cluster, _ *batchv1.Job) error {
	return e.inside(ctx, "try job", target, func(*cluster) {})
}

func (e edges) StartJob(ctx context.Context, target *fleet.Cluster, manifest *batchv1.Job) (refusal error) {
	note := func(name string) int {
		number, _ := strconv.Atoi(manifest.Annotations["sluice.dev/"+name])
		return number
	}
	err := e.inside(ctx, "start job", target, func(c *cluster) {
		if slices.ContainsFunc(c.liveJobs(), func(j *job) bool { return j.Name == manifest.Name }) {
			refusal = errors.New("the Job exists already")
			return
		}
		started, check := &job{occasion: manifest.Labels["sluice.dev/occasion"], CheckJob: fleet.CheckJob{
			JobTry: fleet.JobTry{Number: note("number"), BadBefore: note("failed-before")},
			Name:   manifest.Name, Variant: manifest.Annotations["sluice.dev/variant"], Outcome: fleet.Running, Message: "the Job is running",
		}}, api.Name(manifest.Labels["sluice.dev/check"])
		c.jobs = append(c.jobs, started)
		e.w.logf("Job %s starts in %s", started.Name, c.name)
		e.w.loop.After(jobLength, func() {
			if started.Outcome, started.Ended, started.Message = fleet.Bad, time.Now(), "the Job has ended"; e.w.faults.badChecks[check] == 0 && !started.deleted {
				started.Outcome = fleet.Passed
				e.w.judge.Passed(check, c.name, 0)
			}
		})
		refusal = e.reply(c)
	})
	return errors.Join(err, refusal)
}

func (e edges) DeleteJobs(ctx context.Context, target *fleet.Cluster, _ string, names []string) error {
	return e.inside(ctx, "delete jobs", target, func(c *cluster) {
		for _, j := range c.jobs {
			j.deleted = j.deleted || slices.Contains(names, j.Name)
		}
	})
}

// deleteJobs is a person who clears a cluster's Jobs away.
type deleteJobs struct{ cluster string }

func (a deleteJobs) on(w *world) error {
	for _, j := range w.clusters[a.cluster].jobs {
		j.deleted = true
	}
	return nil
}

// keepPending has every HTTP check answer that a ticket is pending. The ticket is empty where checks use none.
type keepPending struct{ ticket string }

func (a keepPending) on(w *world) error {
	if w.faults.pending == nil {
		w.faults.pending = map[string]int{}
	}
	return w.lasting(0, func(by int) { w.faults.pending[a.ticket] += by })
}

type setTicket struct{ run, to string }

func (a setTicket) on(w *world) error {
	return w.editRun(a.run, func(spec *api.UpdateRunSpec) { spec.Params = api.Params{{Name: "ticket", Value: a.to}} })
}

// jobsAre expects how many Jobs a cluster has ever had, and how many of them are left.
func jobsAre(cluster string, made, left int) expect {
	return func(w *world) error {
		if c := w.clusters[cluster]; len(c.jobs) != made || len(c.liveJobs()) != left {
			return fmt.Errorf("%s has had %d Jobs and has %d, not %d and %d", cluster, len(c.jobs), len(c.liveJobs()), made, left)
		}
		return nil
	}
}

// untilJob waits until a cluster has had so many Jobs.
func untilJob(cluster string, number int) step {
	return step{do: expect(func(w *world) error {
		if !w.waitUntil(time.Hour, func() bool { return len(w.clusters[cluster].jobs) >= number }) {
			return fmt.Errorf("%s gets no Job number %d:%s", cluster, number, w.describe())
		}
		return nil
	})}
}

func jobAt(point api.CheckPoint) scenario {
	return oneStage("prod1").with(withCheck(point)).with(byJobs)
}

// onceThrough expects one Job, whatever happens while it runs, and none left at the end.
func onceThrough(point api.CheckPoint, steps ...step) story {
	return story{fleet: jobAt(point), steps: slices.Concat(
		[]step{upgrade, untilJob("prod1", 1)}, steps, []step{{when: completed, after: time.Minute, do: jobsAre("prod1", 1, 0)}},
	)}
}

func tolerating(limit int32) step {
	return step{do: expect(func(w *world) error {
		return w.editStrategy("", func(spec *api.UpdateStrategySpec) { spec.Checks[0].FailureLimit = limit })
	})}
}

// longPending is longer than a step may take, and than any limit of errors.
const longPending = 3 * clusterTimeout

func pendingAt(s scenario, says expect) story {
	return story{fleet: s, steps: []step{{do: keepPending{}}, upgrade, {after: longPending, do: says}, {do: mend{}}, {when: completed}}}
}

var (
	ticketFirst = step{do: setTicket{"up", "CHG-1"}}
	prodsTicket = func(s *scenario) { s.stages[1].before = []gate{{name: "ticket"}, {name: "entry", approvers: 1}} }
)

// checkStories are about Jobs, pending replies and params.
var checkStories = map[string]story{
	"a Job that ends while Sluice is down is not run again": onceThrough(api.AfterCluster, step{after: time.Second, do: crash{down: 2 * jobLength}}),
	"a Job that runs through a restart is not run again":    onceThrough(api.AfterControlPlane, step{after: time.Second, do: crash{}}),
	"a Job outlasts a suspension": onceThrough(api.BeforeCluster,
		step{after: time.Second, do: suspend{"up"}}, step{after: aWhile, do: resume{"up"}},
	),
	"a step waits for its Job": {fleet: jobAt(api.BeforeCluster), steps: []step{
		{do: failCheck{check: "before-cluster"}}, upgrade, {after: 3 * aWhile, do: jobsAre("prod1", 1, 1)}, {do: isAt("prod1", old)},
		{do: mend{}}, {do: follow{api.ReasonWaitingForCheck}}, {when: completed, after: time.Minute, do: jobsAre("prod1", 2, 0)},
	}},
	"only the cluster whose turn it is runs its Job": {fleet: oneStage("prod1", "prod2").with(withCheck(api.BeforeCluster)).with(byJobs), steps: []step{
		upgrade, untilJob("prod1", 1), {when: stepUnderWay, do: jobsAre("prod2", 0, 0)},
	}},
	"a restart forgets no Job that has failed": {fleet: jobAt(api.AfterCluster), steps: []step{
		tolerating(1), {do: failCheck{check: "after-cluster"}}, upgrade, untilJob("prod1", 2), {after: time.Minute, do: crash{}},
		{when: halted, after: time.Minute, do: jobsAre("prod1", 2, 0)},
	}},
	"a Job that a person deletes is no pass": {fleet: jobAt(api.AfterCluster), steps: []step{
		upgrade, untilJob("prod1", 1), {after: time.Minute, do: deleteJobs{"prod1"}}, {when: completed, after: time.Minute, do: jobsAre("prod1", 2, 0)},
	}},
	"a deleted run takes its Job along": {fleet: jobAt(api.BeforeCluster), steps: []step{
		upgrade, untilJob("prod1", 1), {do: deleteRun{"up"}}, {after: time.Minute, do: jobsAre("prod1", 1, 0)},
	}},
	"a soak runs one Job after another": {fleet: twoStages(shortSoak).with(withCheck(api.DuringSoak)).with(byJobs), steps: []step{
		upgrade, untilJob("dev1", 4), {after: time.Minute, do: jobsAre("dev1", 4, 1)}, {when: completed, after: time.Minute, do: jobsAre("dev1", 6, 0)},
	}},

	"a pending gate waits":               pendingAt(twoStages(checkedGate), runSays("up", api.ReasonWaitingForCheck)),
	"a pending check holds a start":      pendingAt(oneStage("prod1").with(withCheck(api.BeforeCluster)), runSays("up", api.ReasonWaitingForCheck)),
	"a pending check stops a clock":      pendingAt(oneStage("prod1").with(withCheck(api.AfterControlPlane)), permitSays("prod1", api.ReasonWaitingForCheck)),
	"a pending check pauses a soak":      pendingAt(twoStages(shortSoak).with(withCheck(api.DuringSoak)), runSays("up", api.ReasonSoakPaused)),
	"a pending check holds back the end": pendingAt(oneStage("prod1").with(withCheck(api.AfterCluster)), permitSays("prod1", api.ReasonWaitingForCheck)),

	"a missing param holds only its own gate": {fleet: twoStages().with(prodsTicket).with(withTickets), steps: []step{
		upgrade, {when: stageProven, after: aWhile, do: runSays("up", api.ReasonMissingParam, api.RemedyParam)}, {do: isAt("dev1", target)},
	}},
	"a corrected param closes the gate that it had opened": {fleet: twoStages().with(prodsTicket).with(withTickets), steps: []step{
		{do: keepPending{"CHG-2"}}, upgrade, ticketFirst, {when: awaitingApproval, do: setTicket{"up", "CHG-2"}}, {after: time.Minute, do: approve{gate: "entry"}}, prodStays,
	}},
	"a corrected param starts a soak again": {fleet: twoStages(gate{name: "soak", soak: 90 * time.Minute}).with(withCheck(api.DuringSoak)).with(withTickets), steps: []step{
		upgrade, ticketFirst, {when: soaking, after: 80 * time.Minute, do: setTicket{"up", "CHG-2"}}, {after: time.Hour, do: isAt("prod1", old)},
	}},
	"a corrected param replaces a Job": {fleet: jobAt(api.AfterCluster).with(withTickets), steps: []step{
		upgrade, ticketFirst, untilJob("prod1", 1), {after: time.Second, do: setTicket{"up", "CHG-2"}}, {after: time.Minute, do: jobsAre("prod1", 2, 1)},
	}},
}

func TestChecks(t *testing.T) { tellAll(t, checkStories) }
