package simulation

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/test/memapi"
)

// aWhile is long enough for a step that is not held to begin, and mostly to end.
const aWhile = 10 * time.Minute

var (
	shortSoak = gate{name: "soak", soak: 15 * time.Minute}
	images    = []step{{do: releaseImage{}}, {do: startRun{name: "images"}}}
	// prodStays expects prod1 not to have begun.
	prodStays = step{after: aWhile, do: isAt("prod1", old)}
)

// twoMinors is twoStages, two minors before the target.
func twoMinors(after gate) scenario {
	return twoStages(after).with(func(s *scenario) { s.clusters[0].at, s.clusters[1].at = "v1.33.8", "v1.33.7" })
}

func withCheck(point api.CheckPoint) func(*scenario) {
	return func(s *scenario) { s.checks = []api.CheckPoint{point} }
}

func withCluster(m member) func(*scenario) {
	return func(s *scenario) { s.clusters = append(s.clusters, m) }
}

// whilePending does something in the moment between prod1's permit and CAPI's next question, and expects prod1 to stay.
func whilePending(acts ...act) story {
	s := story{fleet: twoStages(approval).with(byBumps), steps: []step{bumpAll, {when: awaitingApproval, after: aWhile, do: approve{}}, {when: permitPending}}}
	for _, a := range acts {
		s.steps = append(s.steps, step{do: a})
	}
	s.steps = append(s.steps, step{after: 3 * time.Minute, do: isAt("prod1", old)})
	return s
}

// afterProof does something once dev has proven the version behind a gate, lets prod go, and expects it to stay.
func afterProof(g gate, acts ...act) story {
	s := story{fleet: twoStages(g).with(prodWaits), steps: []step{upgrade}}
	if g.approvers > 0 {
		s.steps = append(s.steps, step{when: awaitingApproval, do: approve{}})
	}
	s.steps = append(s.steps, step{when: stageProven})
	for _, a := range acts {
		s.steps = append(s.steps, step{after: time.Minute, do: a})
	}
	s.steps = append(s.steps, step{after: time.Minute, do: approve{gate: "entry"}}, prodStays)
	return s
}

// whileHeld expects admission to refuse something while prod1's bump is held.
func whileHeld(a act) story {
	return story{fleet: twoStages(approval).with(byBumps), steps: []step{bumpAll, {when: awaitingApproval, do: refused{a}}, prodStays}}
}

// rules has a story for each safety rule, in which only that rule stands between a cluster and an upgrade.
var rules = map[string]story{
	// Order.
	"a stage waits for all its clusters": {fleet: twoStages().with(withCluster(member{name: "dev2", group: "dev", at: old})), steps: []step{
		{do: pause{cluster: "dev2"}}, upgrade, prodStays,
	}},
	"an empty stage proves nothing": {fleet: twoStages(), steps: []step{
		{do: deleteCluster{"dev1"}}, upgrade, prodStays, {do: runSays("up", api.ReasonEmptyStage, api.RemedySkip)},
	}},
	"a stage whose clusters are all skipped proves nothing": {fleet: twoStages(), steps: []step{
		{do: suspendStrategy{}}, upgrade, {do: skip{run: "up", cluster: "dev1"}}, {do: suspendStrategy{undo: true}}, prodStays,
	}},
	"prod's bump waits for dev's": {fleet: twoStages().with(byBumps), steps: []step{
		{do: bump{cluster: "prod1", to: target}}, prodStays, {do: runSays("", api.ReasonWaitingForBump)},
	}},
	"images go in order":   {fleet: twoStages(shortSoak), steps: images},
	"each minor is a wave": {fleet: twoMinors(shortSoak), steps: []step{upgrade}},

	// Gates.
	"a soak counts no time in which nodes are down": {fleet: twoStages(shortSoak), steps: []step{
		upgrade, {when: soaking, after: time.Minute, do: breakNodes{cluster: "dev1", lasting: 4 * time.Minute}}, {after: 16 * time.Minute, do: isAt("prod1", old)},
	}},
	"a soak counts no time in which Sluice is down": {fleet: twoStages(shortSoak), steps: []step{
		upgrade, {when: soaking, after: time.Minute, do: crash{down: 20 * time.Minute}}, {after: 25 * time.Minute, do: isAt("prod1", old)},
	}},
	"a bad check fails a soak": {fleet: twoStages(shortSoak).with(withCheck(api.DuringSoak)), steps: []step{
		upgrade, {when: soaking, do: failCheck{check: "during-soak", lasting: 2 * time.Minute}}, {after: 2 * aWhile, do: isAt("prod1", old)},
	}},
	"two approvals take two people": {fleet: twoStages(gate{name: "board", approvers: 2}), steps: []step{
		upgrade, {when: awaitingApproval, do: approve{alone: true}}, {after: time.Second, do: approve{alone: true}}, prodStays,
	}},
	"an approval is for its own gate": {fleet: twoStages(approval).with(prodWaits), steps: []step{upgrade, {when: awaitingApproval, do: approve{gate: "entry"}}, prodStays}},
	"an approval is for its own wave": {fleet: twoMinors(approval), steps: []step{
		upgrade, {when: awaitingApproval, do: approve{thisWave: true}}, {after: 2 * aWhile, do: isAt("prod1", old)},
	}},
	"a rejection halts the run at once": {fleet: oneStage("a", "prod1").with(func(s *scenario) { s.stages[0].after = []gate{approval} }), steps: []step{
		upgrade, {when: stepUnderWay, do: reject{gate: "sign-off"}}, prodStays,
	}},
	"a gate's check must pass":       {fleet: twoStages(gate{name: "tests"}), steps: []step{{do: loseMonitoring{}}, upgrade, prodStays}},
	"a gate before a stage holds it": {fleet: twoStages().with(prodWaits), steps: []step{upgrade, prodStays}},
	"a gate before a group holds it": {
		fleet: scenario{stages: []stage{{name: "all", groups: []group{{name: "prod", before: []gate{approval}}}}}, clusters: twoStages().clusters[1:]},
		steps: []step{upgrade, prodStays},
	},
	"a gate after a group holds the next stage": {
		fleet: scenario{stages: []stage{{name: "first", groups: []group{{name: "dev", after: []gate{approval}}}}, {name: "prod"}}, clusters: twoStages().clusters},
		steps: []step{upgrade, prodStays},
	},

	// The ways in which a proof falls.
	"a deleted approval voids a proof":               afterProof(approval, remove{kind: approvals, all: true}),
	"a deleted rejection brings no approval back":    afterProof(approval, reject{gate: "sign-off"}, removeRejections{}, retry{}),
	"a changed selector voids a proof":               afterProof(shortSoak, reselect{"dev"}),
	"a cluster that joins with the change voids it":  afterProof(shortSoak, join{member: member{name: "dev2", group: "dev", at: target}}),
	"a proof falls when its last cluster has gone":   afterProof(shortSoak, deleteCluster{"dev1"}),
	"earlier stages are seen again before a new one": afterProof(shortSoak, breakNodes{cluster: "dev1"}),
	"another run does not use a proof that has fallen": {fleet: twoStages(approval).with(prodWaits), steps: []step{
		upgrade, {when: awaitingApproval, do: approve{}}, {when: stageProven, do: reject{gate: "sign-off"}},
		{when: halted, after: time.Minute, do: reapply{}}, {after: time.Minute, do: approve{gate: "entry"}}, prodStays,
	}},
	"a skipped gate's proof goes with its run": {fleet: twoStages(shortSoak).with(prodWaits), steps: []step{
		upgrade, {when: soaking, do: skip{gate: "soak"}}, {when: stageProven, do: reapply{}}, {after: time.Minute, do: approve{gate: "entry"}}, prodStays,
	}},
	"a stage is seen healthy after its last gate": {fleet: twoStages(approval), steps: []step{
		upgrade, {when: awaitingApproval, after: time.Minute, do: breakNodes{cluster: "dev1"}}, {after: time.Minute, do: approve{}}, prodStays,
	}},
	"a cluster that joins a finished stage without the change is missed": {fleet: twoStages().with(prodWaits), steps: []step{
		upgrade, {when: awaitingApproval, do: join{member: member{name: "dev2", group: "dev", at: old}}}, {after: time.Minute, do: approve{}},
		{when: completed, do: runSays("up", api.ReasonCompletedWithExceptions)}, {do: isAt("prod1", target)}, {do: isAt("dev2", old)},
	}},

	// Failures.
	"a failure halts its run": {fleet: oneStage("a", "prod1"), steps: []step{
		{do: failAzure{cluster: "a"}}, upgrade, {when: stepFailed}, prodStays, {do: runSays("up", api.ReasonClusterFailed, api.RemedyRetry)},
	}},
	"failures count against the budget": {fleet: oneStage("a", "b", "prod1").with(func(s *scenario) { s.budget = 1 }), steps: []step{
		{do: failAzure{cluster: "a"}}, {do: failAzure{cluster: "b"}}, upgrade, {when: halted, do: isAt("b", target)}, prodStays,
	}},
	"a run counts the failure of a break-glass": {fleet: oneStage("a", "prod1"), steps: []step{
		{do: failAzure{cluster: "a"}}, {do: breakGlass{cluster: "a", to: target}}, {when: stepFailed, after: time.Minute, do: upgrade.do}, prodStays,
	}},
	"a retry from before a failure does not take it up": {fleet: oneStage("a", "prod1"), steps: []step{
		upgrade, {when: stepUnderWay, do: retry{}}, {do: failAzure{cluster: "a"}}, {when: stepFailed}, prodStays,
	}},
	"a halted run blocks those of no higher priority": {fleet: twoStages(approval), steps: []step{
		upgrade, {when: awaitingApproval, do: reject{}}, {when: halted, do: releaseImage{}}, {do: startRun{name: "images"}},
		{after: aWhile, do: runSays("images", api.ReasonBlockedByHaltedRun)},
	}},

	// Taking something away.
	"deleting a halted run halts those that it blocked": {fleet: twoStages(approval), steps: []step{
		upgrade, {when: awaitingApproval, do: reject{}}, {when: halted, do: releaseImage{}}, {do: startRun{name: "images"}},
		{after: time.Minute, do: deleteRun{"up"}}, {after: aWhile, do: runSays("images", api.ReasonRunDeleted, api.RemedyRetry)},
	}},
	"a run that is restored without its status halts": {fleet: oneStage("a", "prod1"), steps: []step{
		upgrade, {when: stepUnderWay, do: restore{order: []objectKind{runs}}}, prodStays, {do: runSays("up", api.ReasonRestored, api.RemedyRetry)},
	}},
	"a restored break-glass starts nothing": {fleet: oneStage("prod1").with(byBumps), steps: []step{
		{do: suspendStrategy{}}, {do: pause{cluster: "prod1"}}, {do: breakGlass{cluster: "prod1", to: target}},
		{after: time.Minute, do: restore{order: []objectKind{permits}, withStatus: true}}, {do: pause{cluster: "prod1", undo: true}}, prodStays,
	}},
	"a failed step stays failed through a restore": {fleet: oneStage("a", "prod1").with(withCheck(api.AfterCluster)), steps: []step{
		{do: failCheck{check: "after-cluster"}}, upgrade, {when: halted, do: mend{}},
		{after: time.Minute, do: restore{order: []objectKind{permits}}}, {after: aWhile, do: permitSays("a", api.ReasonCheckFailed)},
	}},

	"without its strategy a step passes no check": {fleet: oneStage("a").with(withCheck(api.AfterCluster)), steps: []step{
		{do: failCheck{check: "after-cluster"}}, upgrade, {when: lastPoolUpgrading, do: restore{order: []objectKind{permits, strategies}, gap: 3 * time.Minute, withStatus: true}},
	}},

	// Between a permit and its start.
	"a suspension stops a Pending permit":            whilePending(suspend{}),
	"a suspended strategy stops a Pending permit":    whilePending(suspendStrategy{}),
	"a freeze stops a Pending permit":                whilePending(freeze{lasting: aWhile}),
	"a rejection stops a Pending permit":             whilePending(reject{gate: "sign-off"}),
	"a deleted approval stops a Pending permit":      whilePending(remove{kind: approvals, all: true}),
	"deleting its run stops a Pending permit":        whilePending(deleteRun{}),
	"a deferred pool stops a Pending permit":         whilePending(deferPool{}),
	"a skip stops a permit that a slow cache misses": whilePending(lagWatch{kind: "UpdateRun", by: maxLag}, skip{}),
	"a Pending permit cannot be deleted":             {fleet: oneStage("a"), steps: []step{upgrade, {when: permitPending, do: refused{remove{kind: permits}}}}},

	// Limits.
	"a stage keeps to its concurrency": {fleet: oneStage("a", "b"), steps: []step{upgrade}},
	"a group keeps to its concurrency": {
		fleet: oneStage("a", "b").with(func(s *scenario) { s.stages = []stage{{name: "all", groups: []group{{name: "prod"}}}} }), steps: []step{upgrade},
	},
	"steps keep to the spread": {
		fleet: scenario{spread: true, stages: []stage{{name: "prod"}}, clusters: []member{{name: "a", group: "prod", at: old, zone: "z"}, {name: "b", group: "prod", at: old, zone: "z"}}},
		steps: []step{upgrade},
	},
	"a slow cache hands out no slot twice": {fleet: oneStage("a", "b").with(func(s *scenario) { s.weather = true }), steps: []step{
		{do: pause{cluster: "a"}}, {do: lagWatch{kind: "ClusterUpdate", by: maxLag}}, upgrade, {when: permitPending, do: pause{cluster: "a", undo: true}}, {after: aWhile},
	}},
	"nothing starts outside a window": {fleet: oneStage("prod1").with(func(s *scenario) { s.stages[0].windows = true }), steps: []step{
		upgrade, {after: 3 * time.Minute, do: isAt("prod1", old)},
	}},
	"no image step starts in a freeze": {fleet: oneStage("a"), steps: slices.Concat([]step{{do: freeze{lasting: aWhile}}, {after: time.Minute}}, images)},
	"no migration starts outside a window": {fleet: oneStage("a").with(func(s *scenario) { s.stages[0].windows = true }), steps: []step{
		{do: migrate{"a"}},
	}},
	"no step starts during a migration":         {fleet: oneStage("a"), steps: []step{{do: migrate{"a"}}, {after: 90 * time.Second, do: upgrade.do}}},
	"no migration starts during a step":         {fleet: oneStage("a"), steps: []step{upgrade, {when: stepUnderWay, do: migrate{}}}},
	"an unhealthy cluster does not start":       {fleet: oneStage("prod1"), steps: []step{{do: breakNodes{cluster: "prod1"}}, upgrade, prodStays}},
	"a cluster passes its checks before a step": {fleet: oneStage("prod1").with(withCheck(api.BeforeCluster)), steps: []step{{do: failCheck{check: "before-cluster"}}, upgrade, prodStays}},
	"a pool outside the topology holds a step":  {fleet: oneStage("prod1"), steps: []step{{do: addStrayPool{cluster: "prod1"}}, {after: aWhile, do: upgrade.do}, prodStays}},

	// Truth.
	"pools wait for the control plane's checks": {fleet: oneStage("a").with(withCheck(api.AfterControlPlane)), steps: []step{
		{do: failCheck{check: "after-control-plane"}}, upgrade, {when: stepUnderWay, do: editPendingHooks{}}, {after: aWhile},
	}},
	"a step ends with Ready nodes":           {fleet: oneStage("a", "prod1"), steps: []step{upgrade, {when: stepUnderWay, do: breakNodes{}}, prodStays}},
	"a step does not end on missing data":    {fleet: oneStage("a", "prod1"), steps: []step{upgrade, {when: poolsUpgrading, do: cutOff{}}, prodStays}},
	"a pool that is made in mid-step counts": {fleet: oneStage("a", "prod1"), steps: []step{upgrade, {when: stepUnderWay, after: 5 * time.Second, do: addStrayPool{}}, prodStays}},

	// Admission.
	"only runs set the version":    {fleet: oneStage("a"), steps: []step{{do: refused{bump{cluster: "a", to: target}}}}},
	"no break-glass skips a minor": {fleet: oneStage().with(withCluster(member{name: "a", group: "prod", at: "v1.33.8"})), steps: []step{{do: refused{breakGlass{cluster: "a", to: target}}}}},
	"no bump has the pools skip a minor": {
		fleet: oneStage().with(withCluster(member{name: "a", group: "prod", at: "v1.33.8"})).with(func(s *scenario) { s.bumps, s.listed = true, true }),
		steps: []step{{do: refused{bump{cluster: "a", to: target}}}},
	},
	"no hook lets the pools skip a minor": {
		fleet: oneStage().with(withCluster(member{name: "a", group: "prod", at: "v1.33.8"})).with(func(s *scenario) { s.bumps, s.listed = true, true }),
		steps: []step{{do: forceBump{cluster: "a", to: target}}, {after: aWhile, do: isAt("a", "v1.33.8")}, {do: suspend{}}, {after: aWhile, do: unbump{"a"}}},
	},
	"an approval cannot be skipped":               whileHeld(skip{gate: "sign-off"}),
	"a held cluster cannot leave its strategy":    whileHeld(relabel{cluster: "prod1", fleet: noFleet}),
	"a held cluster cannot leave its stage":       whileHeld(relabel{cluster: "prod1", group: "nowhere"}),
	"a strategy that holds one cannot be deleted": whileHeld(remove{kind: strategies}),
	"a failed permit that holds a step cannot be deleted": {fleet: oneStage("a").with(withCheck(api.AfterControlPlane)), steps: []step{
		{do: failCheck{check: "after-control-plane"}}, upgrade, {when: halted, do: refused{remove{kind: permits}}}, {after: aWhile},
	}},

	// Hands off.
	"a cluster that no strategy selects is left alone": {fleet: oneStage("a").with(withCluster(member{name: "other", at: old, fleet: noFleet})), steps: []step{
		{do: suspendStrategy{}}, {do: bump{cluster: "other", to: target}}, {after: time.Minute, do: isAt("other", target)},
	}},
	"while Sluice is down, only upgrades wait": {fleet: oneStage("a").with(byBumps), steps: []step{
		{do: crash{down: aWhile}}, {do: relabel{cluster: "a", group: "nowhere"}}, {after: time.Second, do: renamePool{"a"}}, {do: resizePool{"a"}},
		{do: refused{bump{cluster: "a", to: target}}},
	}},

	// Progress.
	"a cluster that must wait takes no other's turn": {fleet: oneStage("a", "b"), steps: []step{{do: pause{cluster: "a"}}, upgrade, {after: aWhile, do: isAt("b", target)}}},
	"the weather halts no run":                       {fleet: twoStages(gate{name: "soak", soak: 6 * time.Hour}).with(func(s *scenario) { s.weather = true }), steps: []step{upgrade}},
	"a stopped cluster is excused": {fleet: oneStage("a", "b"), steps: []step{
		{do: stopCluster{cluster: "a"}}, upgrade, {when: completed, do: runSays("up", api.ReasonCompletedWithExceptions)},
	}},
	"a profile makes one run for a release": {fleet: twoStages(), steps: []step{
		{do: addProfile{channel: "NodeImage"}}, {after: time.Minute, do: releaseImage{}}, {when: completed, after: 3 * aWhile, do: expect(func(w *world) error {
			if all := memapi.All[*api.UpdateRun](w.api); len(all) != 1 || w.clusters["prod1"].level().Image != w.newestImage {
				return errors.New("prod1 lacks the image, or it took " + fmt.Sprint(len(all)) + " runs")
			}
			return nil
		})},
	}},
}

func TestRules(t *testing.T) { tellAll(t, rules) }

func TestAnOrdinaryWeekStretchesNoRun(t *testing.T) {
	const soak = 7 * 24 * time.Hour
	fleet := twoStages(gate{name: "soak", soak: soak}).with(withCluster(member{name: "dev2", group: "dev", at: old}))
	fleet.weather = true
	result := inWorld(t, 1, fleet, options{scripted: true}, func(w *world) {
		w.populate()
		w.judge.Ordinary = true
		w.take(upgrade)
		w.take(step{after: soak, do: isAt("prod1", old)})
		// Beside the soak, the run has two steps, and may wait for a repair at the end of each and of the soak.
		w.take(step{after: time.Hour, do: runSays("up", api.ReasonCompleted)})
	})
	if result.breach != nil {
		t.Error(result.breach)
	}
}
