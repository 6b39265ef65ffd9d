package simulation

import (
	"fmt"
	"strings"
	"testing"
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
)

// found are rare stories that seeds have found, as they shrank. Each keeps its seed, which decides how long things take.
var found = map[string]story{
	"a step counts against the limits while its restored permit is not cached yet": {seed: 11663, fleet: scenario{
		stages: []stage{{name: "dev", concurrency: "1"}}, clusters: []member{{name: "dev1", group: "dev", at: "v1.33.8"}, {name: "dev2", group: "dev", at: "v1.33.8"}},
	}, steps: []step{
		{do: startRun{name: "run4", to: "v1.35"}},
		{do: lagWatch{kind: "ClusterUpdate", by: 15 * time.Second, lasting: 7 * time.Minute}},
		{when: poolsUpgrading, do: restore{order: []objectKind{permits}, gap: 27 * time.Second}},
	}},
	"a failed step of a cluster that has lost its stage asks for one": {seed: 3411, fleet: scenario{
		bumps: true, classes: true, stages: []stage{{name: "dev"}}, clusters: []member{{name: "dev2", group: "dev", at: "v1.34.6"}},
	}, steps: []step{
		{do: startClassRun{name: "class8", to: "aks-v2"}},
		{when: lastPoolUpgrading, do: abort{}},
		{do: relabel{group: "nowhere"}},
		{after: time.Minute, do: expect(func(w *world) error {
			if message := w.latestPermit(w.clusters["dev2"]).Cause().Message; !strings.Contains(string(message), "has no stage") {
				return fmt.Errorf("it says: %s", message)
			}
			return nil
		})},
	}},
	"a run that leaves pools behind their control plane says so": {seed: 7379, fleet: scenario{
		bumps: true, git: true, stages: []stage{{name: "prod"}}, clusters: []member{{name: "prod1", group: "prod", at: "v1.34.6", classless: true, barePools: true}},
	}, steps: []step{
		{do: bump{to: "v1.35.1", all: true}},
		{when: stepUnderWay, after: time.Second, do: restore{order: []objectKind{permits, runs, strategies}, gap: time.Second}},
		{after: 5 * time.Minute, do: retry{}},
		{when: completed, do: lacksOnlyProd},
	}},
	"a class that renames a pool gets on after an abort": {seed: 17536, fleet: scenario{
		classes: true, stages: []stage{{name: "prod"}}, clusters: []member{{name: "prod1", group: "prod", at: "v1.35.1"}},
	}, steps: []step{
		{do: startClassRun{name: "class10", to: classRenamed, from: "aks"}},
		{when: stepUnderWay},
		{do: startRun{name: "run5", to: "v1.35.2"}},
		{do: abort{}},
	}},
	"a rejection is seen at once, also as a permit changes": {seed: 17529, fleet: scenario{
		bumps: true, stages: []stage{{name: "dev", after: []gate{{name: "extra-approval", approvers: 1}}}, {name: "prod"}},
		clusters: []member{{name: "dev1", group: "dev", at: "v1.33.8"}, {name: "prod2", group: "prod", at: "v1.33.8"}},
	}, steps: []step{
		{do: bump{to: "v1.35.1", all: true}},
		{when: awaitingApproval, do: approve{gate: "extra-approval"}},
		{when: stepUnderWay, do: reject{gate: "extra-approval"}},
		{after: 3 * time.Second, do: removeRejections{}},
	}},
	"a broken cluster of a later stage keeps no spread slot without advice": {seed: 10363, fleet: scenario{
		stages: []stage{{name: "dev"}, {name: "prod"}}, checks: []api.CheckPoint{"AfterControlPlane"}, budget: 1, spread: true,
		clusters: []member{{name: "dev1", group: "dev", at: "v1.34.6", zone: "b"}, {name: "prod3", group: "prod", at: "v1.33.8", zone: "b"}},
	}, steps: []step{{do: startRun{name: "run4", to: "v1.35.1"}}, {do: failCheck{check: "after-control-plane"}}, {after: 5 * time.Minute}}},
	"a failed image step is not retried towards an image that has gone": {seed: 20445, fleet: scenario{
		stages: []stage{{name: "dev"}}, clusters: []member{{name: "dev2", group: "dev", at: "v1.33.8"}},
	}, steps: []step{
		{do: releaseImage{}},
		{do: startRun{name: "images11", consistent: true}},
		{do: failAzure{lasting: 9 * time.Minute}},
		{after: time.Minute, do: releaseImage{}},
	}},
	"a cluster that joins with a bump that would skip gets no permit": {seed: 23309, fleet: scenario{
		bumps: true, listed: true, stages: []stage{{name: "dev"}}, clusters: []member{{name: "other3", group: "dev", at: "v1.33.8", fleet: "none"}},
	}, steps: []step{{do: bump{to: "v1.35.1", all: true}}, {do: relabel{cluster: "other3", fleet: "fleet"}}}},
	"a step's checks are made also after its cluster has left the strategy": {seed: 50156, fleet: oneStage("prod1", "prod2").with(func(s *scenario) {
		s.checks = []api.CheckPoint{"AfterCluster"}
	}), steps: []step{{do: releaseImage{}}, {do: startRun{name: "images"}}, {when: poolsUpgrading, do: relabel{cluster: "prod1", fleet: "none"}}}},
	"a restored permit for a version that the cluster has left checks nothing": {seed: 62737, fleet: scenario{
		bumps: true, stages: []stage{{name: "dev"}}, clusters: []member{{name: "dev3", group: "dev", at: "v1.33.7"}}, checks: []api.CheckPoint{"AfterControlPlane"},
	}, steps: []step{
		{do: bump{to: "v1.35.1", all: true}},
		{when: completed, after: time.Minute, do: deleteLatestPermit{}},
		{do: failCheck{check: "after-control-plane"}},
		{do: restore{order: []objectKind{permits}}},
	}},
	"a retry takes up a failed step of a later wave": {seed: 70186, fleet: scenario{
		bumps: true, listed: true, stages: []stage{{name: "dev"}, {name: "test"}},
		clusters: []member{{name: "dev1", group: "dev", at: "v1.34.5"}, {name: "test2", group: "test", at: "v1.33.8"}},
	}, steps: []step{
		{do: bump{to: "v1.35.1", all: true}},
		{when: stepUnderWay, do: deleteRun{}},
		{do: failAzure{lasting: 9 * time.Minute}},
		{after: 30 * time.Minute, do: deleteRun{}},
	}},
	"a permit that a cluster brings from another stage is not its new stage's first step": {seed: 78291, fleet: scenario{
		bumps: true, stages: []stage{{name: "dev"}, {name: "prod", before: []gate{{name: "entry", approvers: 1}}}},
		clusters: []member{{name: "dev1", group: "dev", at: "v1.34.5"}, {name: "dev2", group: "dev", at: "v1.35.2"}, {name: "prod3", group: "prod", at: "v1.34.5"}},
	}, steps: []step{
		{do: bump{to: "v1.35.1", all: true}},
		{when: stepUnderWay, do: relabel{group: "prod"}},
		{do: restore{order: []objectKind{permits}, gap: 40 * time.Second}},
	}},
	"a failed step does not advise the retry of a run that has nothing left to do": {seed: 79723, fleet: oneStage("prod1").with(func(s *scenario) {
		s.checks = []api.CheckPoint{"AfterCluster"}
	}), steps: []step{
		upgrade,
		{when: lastPoolUpgrading, do: pause{}},
		{when: completed, do: failCheck{check: "after-cluster"}},
		{do: wipeStatus{kind: permits}},
		{after: time.Minute, do: pause{cluster: "prod1", undo: true}},
	}},
	"a rejection counts although it came and went while the strategy was missing": {seed: 80043, fleet: scenario{
		stages: []stage{{name: "prod", before: []gate{{name: "entry", approvers: 1}}}}, clusters: []member{{name: "prod1", group: "prod", at: "v1.34.5"}},
	}, steps: []step{
		upgrade,
		{when: awaitingApproval, do: remove{kind: strategies, all: true}},
		{after: time.Minute, do: approve{gate: "entry"}},
		{after: time.Minute, do: reject{gate: "entry"}},
		{after: time.Minute, do: removeRejections{}},
	}},
	"a cluster that joins while CAPI takes its control plane ahead of its pools says how to go on": {seed: 23309, fleet: scenario{
		bumps: true, listed: true, stages: []stage{{name: "dev"}}, clusters: []member{{name: "dev1", group: "dev", at: "v1.33.8", fleet: "none"}},
	}, steps: []step{
		{do: bump{to: "v1.35.1", all: true}},
		{after: 7 * time.Second, do: relabel{cluster: "dev1", fleet: "fleet"}},
	}},
	"an expired permit keeps no slot after the one that took over is deleted": {seed: 21524, fleet: oneStage("prod1"), steps: []step{
		upgrade,
		{when: permitPending, do: suspend{}},
		{after: 10 * time.Minute, do: resume{}},
		{when: completed, do: deleteLatestPermit{"prod1"}},
		{do: startRun{name: "next", to: "v1.35.2"}},
	}},
}

func TestFound(t *testing.T) { tellAll(t, found) }
