package simulation

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/test/memapi"
	"github.com/capz-sluice/sluice/test/simulation/internal/judge"
)

const old, target = "v1.34.6", "v1.35.1"

// twoStages has dev1 and prod1 at the old version, with gates after dev.
func twoStages(after ...gate) scenario {
	return scenario{
		stages:   []stage{{name: "dev", after: after}, {name: "prod"}},
		clusters: []member{{name: "dev1", group: "dev", at: old}, {name: "prod1", group: "prod", at: old}},
	}
}

// oneStage has some clusters at the old version that go one at a time.
func oneStage(names ...string) scenario {
	s := scenario{stages: []stage{{name: "prod", concurrency: "1"}}}
	for _, name := range names {
		s.clusters = append(s.clusters, member{name: name, group: "prod", at: old})
	}
	return s
}

func (s scenario) with(change func(*scenario)) scenario {
	change(&s)
	return s
}

func byBumps(s *scenario) { s.bumps = true }

// prodWaits puts an approval before prod, which keeps a story between the stages.
func prodWaits(s *scenario) { s.stages[1].before = []gate{{name: "entry", approvers: 1}} }

var (
	upgrade  = step{do: startRun{name: "up", to: target}}
	bumpAll  = step{do: bump{all: true, to: target}}
	approval = gate{name: "sign-off", approvers: 1}
	hourSoak = gate{name: "soak", soak: time.Hour}
)

// isAt expects a cluster's control plane to have been asked for just this version.
func isAt(name, version string) expect {
	return func(w *world) error {
		if at := w.clusters[name].controlPlane.asked; at != judge.VersionOf(version) {
			return fmt.Errorf("%s is at %s, not %s", name, at, version)
		}
		return nil
	}
}

// runSays expects a run's reason, and that it advises the actions.
func runSays(name string, reason api.Reason, actions ...api.RemedyAction) expect {
	return func(w *world) error {
		run, err := w.run(name)
		if err != nil {
			return err
		}
		return says(run.Status.Cause(), reason, actions...)
	}
}

// permitSays expects the reason of a cluster's latest permit that has not expired.
func permitSays(cluster string, reason api.Reason) expect {
	return func(w *world) error {
		permit := w.latestPermit(w.clusters[cluster])
		if permit == nil {
			return errors.New(cluster + " has no permit")
		}
		return says(permit.Cause(), reason)
	}
}

func says(cause api.Cause, reason api.Reason, actions ...api.RemedyAction) error {
	if cause.Reason != reason {
		return fmt.Errorf("the reason is %s, not %s: %s", cause.Reason, reason, cause.Message)
	}
	for _, action := range actions {
		if !slices.ContainsFunc(cause.Remedies(), func(remedy api.Remedy) bool { return remedy.Action == action }) {
			return fmt.Errorf("the remedies %v lack %s", cause.Remedies(), action)
		}
	}
	return nil
}

// detours are ordinary things to do that once broke a promise. Each says what must come of it, besides what the judge asks.
var detours = map[string]story{
	"a patch's proof does not vouch for a minor": {fleet: twoStages(gate{name: "soak", soak: time.Hour, only: api.ChangeMinor}), steps: []step{
		upgrade,
		{when: soaking, do: startRun{name: "patch", to: "v1.35.2", patch: true}},
		{when: completed, do: startRun{name: "full", to: "v1.35.2"}},
		{after: 20 * time.Minute, do: isAt("prod1", old)},
	}},
	"a rejection voids a proof": {fleet: twoStages(approval).with(prodWaits), steps: []step{
		upgrade,
		{when: awaitingApproval, do: approve{gate: "sign-off"}},
		{when: stageProven, do: reject{gate: "sign-off"}},
		{when: halted, do: approve{gate: "entry"}},
		{after: time.Minute, do: retry{}},
		{after: 10 * time.Minute, do: isAt("prod1", old)},
		{do: runSays("up", api.ReasonWaitingForApproval, api.RemedyApprove)},
	}},
	"an undone skip voids a proof": {fleet: twoStages(gate{name: "soak", soak: 7 * time.Hour}), steps: []step{
		upgrade,
		{when: soaking, do: suspend{}},
		{after: time.Minute, do: skip{gate: "soak"}},
		{after: time.Minute, do: unskip{}},
		{after: time.Minute, do: resume{}},
		{after: 10 * time.Minute, do: isAt("prod1", old)},
		{do: runSays("up", api.ReasonSoaking)},
		{do: skip{gate: "soak"}},
	}},
	"a skip stops a Pending permit": {fleet: oneStage("a", "b").with(byBumps), steps: []step{
		{do: suspendStrategy{}},
		bumpAll,
		{after: 10 * time.Minute, do: suspendStrategy{undo: true}},
		{when: permitPending, do: skip{cluster: "a"}},
		{after: 15 * time.Minute, do: isAt("a", old)},
		{do: isAt("b", target)},
	}},
	"a cluster that joins must be seen healthy": {fleet: twoStages(approval), steps: []step{
		upgrade,
		{when: awaitingApproval, do: join{member: member{name: "dev2", group: "dev", at: target}, nodesDown: true}},
		{after: time.Minute, do: approve{gate: "sign-off"}},
		{after: 10 * time.Minute, do: isAt("prod1", old)},
	}},
	"a new run counts the failure of the old one's step": {fleet: oneStage("a", "b"), steps: []step{
		upgrade,
		{when: stepUnderWay, do: reapply{}},
		{do: failAzure{cluster: "a"}},
		{when: stepFailed, after: 5 * time.Minute, do: isAt("b", old)},
		{do: runSays("up", api.ReasonClusterFailed, api.RemedyRetry)},
	}},
	"a suspended automatic run that is deleted starts nothing": {fleet: twoStages(gate{name: "soak", soak: 3 * time.Minute}).with(byBumps), steps: []step{
		bumpAll,
		{when: soaking, do: suspend{}},
		{after: time.Minute, do: deleteRun{}},
		{after: 15 * time.Minute, do: isAt("prod1", old)},
		{do: runSays("", api.ReasonSuspended, api.RemedyResume)},
	}},
	"a completed automatic run that is deleted starts no cluster that it skipped": {fleet: oneStage("a", "b").with(byBumps), steps: []step{
		bumpAll,
		{when: stepUnderWay, do: skip{cluster: "b"}},
		{when: completed, after: time.Minute, do: deleteRun{}},
		{after: 15 * time.Minute, do: isAt("b", old)},
	}},
	"a restore does not pass a failed check": {fleet: oneStage("a", "b").with(func(s *scenario) { s.checks = []api.CheckPoint{api.AfterCluster} }), steps: []step{
		{do: failCheck{check: "after-cluster"}},
		upgrade,
		{when: halted, after: time.Minute, do: restore{order: []objectKind{permits, runs, strategies}, gap: 20 * time.Second}},
		{after: time.Minute, do: retry{}},
		{after: 10 * time.Minute, do: isAt("b", old)},
		{do: permitSays("a", api.ReasonCheckFailed)},
	}},
	"a restored break-glass that had expired holds no slot": {fleet: oneStage("a", "b"), steps: []step{
		{do: pause{cluster: "a"}},
		{do: breakGlass{cluster: "a", to: target}},
		{after: clusterTimeout + 5*time.Minute, do: pause{cluster: "a", undo: true}},
		{do: restore{order: []objectKind{permits}}},
		{after: 3 * time.Minute, do: remove{kind: permits, all: true}},
		{do: isAt("a", old)},
	}},
	"a held cluster cannot be relabelled into an earlier stage": {fleet: twoStages().with(byBumps).with(prodWaits), steps: []step{
		bumpAll,
		{when: awaitingApproval, do: refused{relabel{cluster: "prod1", group: "dev"}}},
		{after: 10 * time.Minute, do: isAt("prod1", old)},
	}},
	"a held cluster's pool cannot be renamed": {fleet: twoStages(hourSoak).with(byBumps), steps: []step{
		bumpAll,
		{when: soaking, do: refused{renamePool{"prod1"}}},
	}},
	"the warnings about a held cluster's size are true": {fleet: twoStages(approval).with(byBumps), steps: []step{
		bumpAll,
		{do: expect(func(w *world) error {
			// CAPI puts the topology's count back as the upgrade begins, so advice to scale the MachinePool must say so.
			if warning := strings.Join(w.warnings, " "); strings.Contains(warning, "scale machinepool") && !strings.Contains(warning, "back") {
				return errors.New("the warning advises a change that does not last: " + warning)
			}
			return nil
		})},
		{when: awaitingApproval, do: scalePool{"prod1"}},
		{after: time.Minute, do: resizePool{"prod1"}},
	}},
	"a pause in mid-step is named, and uses up no time": {fleet: oneStage("a"), steps: []step{
		upgrade,
		{when: poolsUpgrading, do: pause{}},
		{after: clusterTimeout + 5*time.Minute, do: permitSays("a", api.ReasonPaused)},
		{do: pause{cluster: "a", undo: true}},
		{when: completed, do: runSays("up", api.ReasonCompleted)},
	}},
	"strategies with like names each get their run": {
		fleet: scenario{bumps: true, strategies: []string{"x.eu", "x-eu"}, stages: []stage{{name: "prod"}}, clusters: []member{
			{name: "a", group: "prod", at: old, fleet: "x.eu"}, {name: "b", group: "prod", at: old, fleet: "x-eu"},
		}},
		steps: []step{bumpAll, {after: 15 * time.Minute, do: isAt("a", target)}, {do: isAt("b", target)}},
	},
	"a run that break-glass steps finish counts every cluster as done": {fleet: oneStage("a", "b"), steps: []step{
		{do: failAzure{cluster: "a"}},
		upgrade,
		{when: halted, do: mend{}},
		{do: breakGlass{cluster: "a", to: target}},
		{do: breakGlass{cluster: "b", to: target}},
		{after: 15 * time.Minute, do: retry{}},
		{when: completed, do: expect(func(w *world) error {
			status := memapi.Find[*api.UpdateRun](w.api, client.ObjectKey{Name: "up"}).Status
			if counts := status.Stages[0].Counts; counts != (api.Counts{Clusters: 2, Done: 2}) || len(status.Exceptions) > 0 {
				return fmt.Errorf("it counts %+v, with the exceptions %v", counts, status.Exceptions)
			}
			return nil
		})},
	}},
	"a run whose strategy is missing says so, even if it has halted": {fleet: oneStage("a"), steps: []step{
		{do: pause{cluster: "a"}},
		upgrade,
		{after: time.Minute, do: remove{kind: strategies}},
		{do: restore{order: []objectKind{runs}}},
		{after: time.Minute, do: runSays("up", api.ReasonStrategyNotFound)},
	}},
	"a failed cluster that its run skips can still finish its step": {fleet: twoStages().with(withCheck(api.AfterControlPlane)), steps: []step{
		{do: failCheck{check: "after-control-plane"}},
		upgrade,
		{when: halted, do: skip{stage: "dev"}},
	}},
	"a run names a cluster that moved to a finished stage with its permit": {fleet: twoStages().with(withCluster(member{name: "prod2", group: "prod", at: target})), steps: []step{
		upgrade,
		{when: stageProven},
		{when: permitPending, do: relabel{cluster: "prod1", group: "dev"}},
		{when: completed, do: runSays("up", api.ReasonCompletedWithExceptions)},
	}},
	"a run for bumps names a cluster that was stopped before its turn": {fleet: twoStages(shortSoak).with(byBumps), steps: []step{
		bumpAll,
		{when: soaking, do: stopCluster{cluster: "prod1"}},
		{when: completed, do: runSays("", api.ReasonCompletedWithExceptions)},
	}},
	"deleting permits brings no failure back": {fleet: oneStage("a"), steps: []step{
		{do: failAzure{cluster: "a", lasting: 2 * time.Minute}},
		upgrade,
		{when: halted, after: 2 * time.Minute, do: retry{}},
		{when: completed, after: time.Minute, do: refused{deleteLatestPermit{"a"}}},
	}},
	"a later run counts no failure that was cured": {fleet: oneStage("a", "b").with(func(s *scenario) { s.budget = 1 }), steps: []step{
		{do: failAzure{cluster: "a", lasting: 2 * time.Minute}},
		upgrade,
		{when: completed, after: aWhile, do: retry{}},
		{after: aWhile, do: refused{deleteLatestPermit{"a"}}},
		{do: startRun{name: "next", to: "v1.35.2"}},
		{after: 2 * aWhile, do: runSays("next", api.ReasonCompleted)},
	}},
	"a crash as a run completes loses no proof": {fleet: twoStages(), steps: []step{
		{do: crashAfterWrite{completing: true, down: time.Minute}},
		upgrade,
		{when: completed, after: 5 * time.Minute, do: expect(func(w *world) error {
			if proofs := memapi.All[*api.UpdateStrategy](w.api)[0].Status.Stages; proofs[1].ProvenVersion != target {
				return fmt.Errorf("the strategy has %+v", proofs)
			}
			return nil
		})},
	}},
}

func TestDetours(t *testing.T) { tellAll(t, detours) }

// timings are the seeds with which each scripted story is told.
var timings = []uint64{1, 2}

func tellAll(t *testing.T, stories map[string]story) {
	for name, s := range stories {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, s.seed = range timings {
				if result := tell(t, s, options{strict: s.seed == 1, traced: true, scripted: true}); result.breach != nil {
					t.Fatalf("with seed %d: %v\n%s", s.seed, result.breach, result.trace)
				}
			}
		})
	}
}
