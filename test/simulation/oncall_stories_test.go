package simulation

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/test/memapi"
)

// interventionIs expects the latest intervention to be in a phase.
func interventionIs(phase api.InterventionPhase) expect {
	return func(w *world) error {
		all := memapi.All[*api.Intervention](w.api)
		latest := slices.MaxFunc(all, func(a, b *api.Intervention) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
		if latest.Status.Phase != phase {
			return fmt.Errorf("it is %s", summary(latest))
		}
		return nil
	}
}

// poolsAt expects the versions that a cluster's pools have finished.
func poolsAt(name string, versions ...string) expect {
	return func(w *world) error {
		for i, p := range w.clusters[name].pools {
			if p.version.String() != versions[i] {
				return fmt.Errorf("pool %s is at %s", p.name, p.version)
			}
		}
		return nil
	}
}

// recorded expects some run to have a record of each action.
func recorded(actions ...api.AuditAction) expect {
	return func(w *world) error {
		var all []api.AuditRecord
		for _, run := range memapi.All[*api.UpdateRun](w.api) {
			records, _ := run.Audit()
			all = append(all, records...)
		}
		for _, action := range actions {
			if !slices.ContainsFunc(all, func(record api.AuditRecord) bool { return record.Action == action && record.User != "" }) {
				return fmt.Errorf("nobody's %s is among %v", action, all)
			}
		}
		return nil
	}
}

// bumpsAre expects the bumps, and those taken back, that the run for the target has recorded.
func bumpsAre(wanted ...string) expect {
	return func(w *world) error {
		var got []string
		run, err := w.run("fleet-v1-35-1")
		if err != nil {
			return err
		}
		records, _ := run.Audit()
		for _, record := range records {
			if record.Action == api.AuditBump || record.Action == api.AuditUnbump {
				got = append(got, strings.ReplaceAll(fmt.Sprint(record.Action, " ", record.Subject, " by ", record.User), namespace+"/", ""))
			}
		}
		if !slices.Equal(got, wanted) {
			return fmt.Errorf("the record has %q", got)
		}
		return nil
	}
}

var lacksOnlyProd = expect(func(w *world) error {
	status := memapi.All[*api.UpdateRun](w.api)[0].Status
	if len(status.Exceptions) != 1 || status.Exceptions[0].Reason != api.ReasonNotBumped || status.Exceptions[0].Clusters[0].Name != "prod1" {
		return fmt.Errorf("its exceptions are %+v", status.Exceptions)
	}
	return says(status.Cause(), api.ReasonCompletedWithExceptions)
})

// advises expects the commands that a cluster's latest permit gives.
func advises(name string, actions ...api.RemedyAction) expect {
	return func(w *world) error {
		cause := w.latestPermit(w.clusters[name]).Cause()
		if !slices.EqualFunc(cause.Remedies(), actions, func(cure api.Remedy, action api.RemedyAction) bool { return cure.Action == action }) {
			return fmt.Errorf("it says: %s", cause.Message)
		}
		return nil
	}
}

// proofsAre expects the stages that have a proof.
func proofsAre(stages ...api.Name) expect {
	return func(w *world) error {
		proofs := memapi.All[*api.UpdateStrategy](w.api)[0].Status.Proofs
		if !slices.EqualFunc(proofs, stages, func(proof api.Proof, stage api.Name) bool { return proof.StageName == stage }) {
			return fmt.Errorf("the proofs are %+v", proofs)
		}
		return nil
	}
}

// runsSay expects a text in the exceptions, the conditions or the record of every run, or of none.
func runsSay(text string, wanted bool) expect {
	return func(w *world) error {
		for _, run := range memapi.All[*api.UpdateRun](w.api) {
			if all := fmt.Sprint(run.Status.Exceptions, run.Status.Conditions, run.Annotations); strings.Contains(all, text) != wanted {
				return fmt.Errorf("run %s has %s", run.Name, all)
			}
		}
		return nil
	}
}

func isForced(name string, wanted bool) expect {
	return func(w *world) error {
		if until := w.clusters[name].forcedUntil; until.After(time.Now()) != wanted {
			return fmt.Errorf("Azure has an override until %s", until)
		}
		return nil
	}
}

func twoInDev(s *scenario) {
	s.clusters = append(s.clusters, member{name: "dev2", group: "dev", at: s.clusters[0].at})
}

var blockNewestImage = expect(func(w *world) error { return block{what: string(imageName(w.newestImage))}.on(w) })

var onCall = map[string]story{
	"an abort holds against ASO, across a restart": {fleet: oneStage("prod1").with(func(s *scenario) { s.weather = true }), steps: []step{
		upgrade,
		{when: poolsUpgrading, do: abort{}},
		{after: time.Minute, do: interventionIs(api.InterventionInEffect)},
		{do: refused{remove{kind: interventions}}},
		{do: crash{down: time.Minute}},
		{after: 3 * time.Hour, do: poolsAt("prod1", old, old)},
		{when: halted, do: retry{}},
		{after: aWhile, do: poolsAt("prod1", target, target)},
		{do: interventionIs(api.InterventionEnded)},
		{do: recorded(api.AuditAbort)},
	}},
	"an abort is in effect for as long as it holds a part": {fleet: oneStage("prod1"), steps: []step{
		upgrade,
		{when: poolsUpgrading, do: abort{}},
		{after: time.Minute, do: retry{}},
		{when: poolsUpgrading, do: failAzure{}},
		{after: 20 * time.Minute, do: interventionIs(api.InterventionInEffect)},
		{do: refused{remove{kind: interventions}}},
		{do: mend{}},
		{when: halted, do: retry{}},
		{after: aWhile, do: interventionIs(api.InterventionEnded)},
	}},
	"an abort stops ASO from trying a failed upgrade again": {fleet: oneStage("prod1"), steps: []step{
		upgrade,
		{when: poolsUpgrading, do: failAzure{}},
		{when: stepFailed, do: abort{}},
		{after: time.Minute, do: mend{}},
		{after: time.Hour, do: poolsAt("prod1", old, old)},
	}},
	"an abort outlasts a restore": {fleet: oneStage("prod1"), steps: []step{
		upgrade,
		{when: poolsUpgrading, do: abort{}},
		{after: time.Minute, do: restore{order: []objectKind{interventions, strategies, runs, permits}, gap: 30 * time.Second}},
		{after: time.Hour, do: poolsAt("prod1", old, old)},
	}},
	"an image step can be aborted": {fleet: oneStage("prod1"), steps: append(slices.Clone(images),
		step{when: poolsUpgrading, do: abort{}},
		step{after: time.Minute, do: interventionIs(api.InterventionInEffect)},
		step{when: halted},
	)},
	"there is nothing to abort between steps": {fleet: oneStage("prod1"), steps: []step{{do: refused{abort{"prod1"}}}}},
	"a rollback takes the stage's proof away": {fleet: twoStages(shortSoak).with(prodWaits), steps: []step{
		upgrade,
		{when: stageProven, do: rollBack{cluster: "dev1"}},
		{after: 3 * time.Minute, do: interventionIs(api.InterventionInEffect)},
		{do: approve{gate: "entry"}},
		{after: 2 * time.Hour, do: poolsAt("dev1", target, old)},
		{do: isAt("prod1", old)},
		{when: halted, do: retry{}},
		{after: aWhile, do: poolsAt("dev1", target, target)},
		{do: isAt("prod1", old)},
		{do: recorded(api.AuditRollback)},
	}},
	"a rollback after a run has completed is undone by its retry": {fleet: oneStage("prod1"), steps: []step{
		upgrade,
		{when: completed, do: rollBack{cluster: "prod1"}},
		{after: time.Hour, do: poolsAt("prod1", target, old)},
		{do: recorded(api.AuditRollback)},
		{do: retry{}},
		{after: aWhile, do: poolsAt("prod1", target, target)},
	}},
	"a rollback of a cluster that came late takes its stage's proof away": {fleet: twoStages(shortSoak).with(twoInDev), steps: []step{
		{do: putOff{cluster: "dev2", by: 30 * time.Minute}},
		upgrade,
		{after: 35 * time.Minute},
		{when: completed, do: proofsAre("dev", "prod")},
		{after: time.Minute, do: rollBack{cluster: "dev2"}},
		{after: 3 * time.Minute, do: proofsAre("prod")},
	}},
	"a retry takes no rolled-back pool to a blocked version": {fleet: twoStages(hourSoak), steps: []step{
		{do: block{what: "v1.35.2"}},
		{do: startRun{name: "up", to: "1.35"}},
		{when: soaking, do: rollBack{cluster: "dev1"}},
		{after: 3 * time.Minute, do: block{what: "v1.35.2", undo: true}},
		{do: block{what: target}},
		{after: time.Second, do: retry{}},
		{after: aWhile, do: poolsAt("dev1", target, old)},
		{do: advises("dev1", api.RemedyBreakGlass)},
		{do: breakGlass{cluster: "dev1", to: target}},
		{after: 30 * time.Minute, do: poolsAt("dev1", "v1.35.2", "v1.35.2")},
	}},
	"no retry is advised of a run that has pinned an earlier patch": {fleet: twoStages(hourSoak), steps: []step{
		{do: startRun{name: "up", to: "1.35"}},
		{when: soaking, do: rollBack{cluster: "dev1"}},
		{after: 3 * time.Minute, do: block{what: "v1.35.2"}},
		{after: time.Second, do: retry{}},
		{after: time.Minute, do: block{what: "v1.35.2", undo: true}},
		{after: time.Minute, do: advises("dev1", api.RemedyBreakGlass)},
	}},
	"a completed run is not opened again under another versionSource": {fleet: oneStage("prod1"), steps: []step{
		upgrade,
		{when: completed, do: rollBack{cluster: "prod1"}},
		{after: 3 * time.Minute, do: advises("prod1", api.RemedyRetry)},
		{do: switchToGit{}},
		{after: time.Minute, do: advises("prod1", api.RemedyBreakGlass)},
		{do: refused{retry{"up"}}},
	}},
	"a retry that waits for a freeze is not advised again": {fleet: oneStage("prod1"), steps: []step{
		upgrade,
		{when: stepUnderWay, after: 10 * time.Second, do: refuseUpgrades{}},
		{when: halted, after: time.Minute, do: advises("prod1", api.RemedyRetry, api.RemedyForce)},
		{do: mend{}},
		{do: freeze{lasting: 20 * time.Minute}},
		{do: retry{}},
		{after: time.Minute, do: advises("prod1", api.RemedyForce)},
	}},
	"an expedited step that fails is retried outside its window too": {fleet: oneStage("prod1").with(func(s *scenario) { s.stages[0].windows = true }), steps: []step{
		{after: 46 * time.Minute, do: expedite{"prod1"}},
		upgrade,
		{when: stepUnderWay, after: 10 * time.Second, do: refuseUpgrades{}},
		{when: halted, do: mend{}},
		{do: retry{}},
		{after: 6 * time.Minute, do: poolsAt("prod1", target, target)},
	}},
	"a cancelled run advises no retry": {fleet: oneStage("prod1"), steps: after(stepAborted,
		step{do: runsSay("sluice retry", true)}, step{do: cancel{}}, step{after: time.Minute, do: runsSay("sluice retry", false)},
	)},
	"the record has a force that is ended early, and the step of a deleted cluster": {fleet: twoStages(approval).with(twoInDev), steps: []step{
		upgrade,
		{when: awaitingApproval, do: force{cluster: "prod1", lasting: time.Hour}},
		{after: time.Minute, do: remove{kind: interventions}},
		{do: remove{kind: permits, all: true}},
		{after: time.Minute, do: recorded(api.AuditForce, api.AuditDeleteForce, api.AuditDeleteStep)},
	}},
	"a pool that is being upgraded goes back after an abort": {fleet: oneStage("prod1"), steps: []step{
		upgrade,
		{when: poolsUpgrading, do: stall{}},
		{when: halted, do: rollBack{cluster: "prod1", pool: "system"}},
		{after: time.Minute, do: shows{api.ReasonCannotIntervene}},
		{do: abort{"prod1"}},
		{after: time.Minute, do: rollBack{cluster: "prod1", pool: "system"}},
		{after: 3 * time.Minute, do: interventionIs(api.InterventionInEffect)},
	}},
	"a pool that was never upgraded cannot go back": {fleet: oneStage("prod1"), steps: []step{
		{do: rollBack{cluster: "prod1"}},
		{after: time.Minute, do: interventionIs(api.InterventionRefused)},
	}},
	"a rollback by hand is noticed": {fleet: twoStages(shortSoak).with(prodWaits), steps: []step{
		upgrade,
		{when: stageProven, do: rollBackByHand{"dev1"}},
		{after: 12 * time.Minute, do: shows{api.ReasonRolledBackInAzure}},
		{do: runsSay("a pool of cluster "+namespace+"/dev1, in Azure", true)},
		{do: approve{gate: "entry"}},
		prodStays,
	}},
	"an abort by hand is noticed": {fleet: oneStage("prod1"), steps: []step{
		upgrade,
		{when: poolsUpgrading, do: abortByHand{}},
		{after: 90 * time.Second, do: shows{api.ReasonAbortedInAzure}},
	}},
	"a retry sends a refused request again": {fleet: oneStage("prod1"), steps: []step{
		upgrade,
		{when: stepUnderWay, after: 10 * time.Second, do: refuseUpgrades{}},
		{when: halted, after: aWhile, do: mend{}},
		{after: aWhile, do: retry{}},
		{after: time.Minute, do: expect(func(w *world) error {
			if c := w.clusters["prod1"]; c.pools[0].shown.String() != target {
				return errors.New("Azure has not been asked again")
			}
			return nil
		})},
	}},
	"a force takes a step past a refusal, and is removed": {fleet: oneStage("prod1"), steps: []step{
		upgrade,
		{when: stepUnderWay, after: 10 * time.Second, do: refuseUpgrades{}},
		{when: halted, do: force{cluster: "prod1", lasting: 30 * time.Minute}},
		{after: 4 * time.Minute, do: interventionIs(api.InterventionInEffect)},
		{do: retry{}},
		{after: aWhile, do: poolsAt("prod1", target, target)},
		{after: 30 * time.Minute, do: interventionIs(api.InterventionEnded)},
		{do: recorded(api.AuditForce)},
	}},
	"deleting a force ends it": {fleet: oneStage("prod1"), steps: []step{
		{do: force{cluster: "prod1", lasting: 2 * time.Hour}},
		{after: 4 * time.Minute, do: isForced("prod1", true)},
		{do: remove{kind: interventions}},
		{after: 4 * time.Minute, do: isForced("prod1", false)},
	}},
	"a cancelled run starts nothing, and stays": {fleet: twoStages(shortSoak), steps: []step{
		upgrade,
		{when: soaking, do: cancel{}},
		{do: retry{}},
		{after: time.Hour, do: isAt("prod1", old)},
		{do: recorded(api.AuditCancel)},
	}},
	"a cancelled run for bumps does not come back and start": {fleet: twoStages(shortSoak).with(byBumps), steps: []step{
		bumpAll,
		{when: soaking, do: cancel{}},
		{after: time.Hour, do: isAt("prod1", old)},
		{do: recorded(api.AuditBump)},
	}},
	"a blocked patch is passed over at a retry": {fleet: twoStages(shortSoak), steps: []step{
		{do: block{what: "v1.35.2"}},
		{do: startRun{name: "up", to: "1.35"}},
		{when: soaking, do: block{what: "v1.35.2", undo: true}},
		{do: block{what: target}},
		{after: 20 * time.Minute, do: isAt("prod1", old)},
		{do: retry{}},
		{after: 40 * time.Minute, do: isAt("prod1", "v1.35.2")},
	}},
	"a blocked patch does not prove the one before it": {fleet: twoStages(hourSoak), steps: []step{
		{do: startRun{name: "up", to: "1.35"}},
		{when: soaking, do: block{what: "v1.35.2"}},
		{after: time.Second, do: retry{}},
		{after: 3 * time.Hour, do: isAt("prod1", old)},
		{do: runSays("up", api.ReasonNothingProven)},
	}},
	"a blocked image holds the stages that lack it, until the next is released": {fleet: twoStages(shortSoak), steps: after(images,
		step{when: soaking, do: blockNewestImage},
		step{after: time.Hour, do: memberSays("prod1", api.ReasonVersionBlocked)},
		step{do: releaseImage{}},
		step{when: completed},
	)},
	"a blocked image holds a version step, which would bring it": {fleet: oneStage("prod1"), steps: []step{
		{do: releaseImage{}}, {do: blockNewestImage}, upgrade,
		{after: time.Hour, do: memberSays("prod1", api.ReasonVersionBlocked)},
		{do: isAt("prod1", old)},
		{do: releaseImage{}},
		{when: completed, do: isAt("prod1", target)},
	}},
	"a run that ends without prod says that prod was not bumped": {fleet: twoStages().with(byBumps), steps: []step{
		{do: bump{cluster: "dev1", to: target}},
		{when: completed, do: lacksOnlyProd},
	}},
	"the record says who took a bump back, and who made it again": {fleet: twoStages(approval).with(byGit), steps: []step{
		bumpAll,
		{when: stepUnderWay, do: revert{cluster: "prod1"}},
		{after: 10 * time.Second, do: bump{cluster: "prod1", to: target}},
		{when: awaitingApproval, do: revert{cluster: "prod1"}},
		{do: approve{}},
		{when: completed, do: lacksOnlyProd},
		{do: bumpsAre("Bump dev1, prod1 to "+target+" by git", "Unbump prod1 to "+old+" by git", "Bump prod1 to "+target+" by git", "Unbump prod1 to "+old+" by git")},
	}},
	"the record says who ran unbump, and which revert came too late": {fleet: twoStages(approval).with(byGit), steps: []step{
		bumpAll,
		{when: awaitingApproval, do: revert{cluster: "dev1"}},
		{after: 5 * time.Second, do: withdraw{"prod1"}},
		{after: 5 * time.Second, do: bumpsAre("Bump dev1, prod1 to "+target+" by git", "Unbump dev1 to "+old+" by git", "Unbump prod1 to "+old+" by ada")},
		{do: runsSay("It came too late", true)},
	}},
	"a bump to a lower version is none that is taken back": {fleet: oneStage("prod1", "prod2").with(byGit).with(func(s *scenario) {
		s.clusters[1].at, s.stages[0].after = "v1.34.5", []gate{hourSoak}
	}), steps: []step{
		{do: bump{cluster: "prod1", to: target}},
		{after: time.Minute, do: bump{cluster: "prod2", to: old}},
		{after: 30 * time.Minute, do: isAt("prod2", old)},
		{do: bumpsAre("Bump prod1 to " + target + " by git")},
	}},
	"a deferred cluster keeps nobody waiting, and catches up minor by minor": {fleet: twoMinors(gate{name: "soak", soak: 2 * time.Minute}).with(twoInDev), steps: []step{
		{do: putOff{cluster: "dev2", by: time.Hour}},
		upgrade,
		{after: 55 * time.Minute, do: isAt("prod1", target)},
		{do: isAt("dev2", "v1.33.8")},
		{after: 25 * time.Minute, do: isAt("dev2", target)},
		{when: completed, do: recorded(api.AuditDefer)},
	}},
	"a stage whose only cluster is deferred proves nothing": {fleet: twoStages(shortSoak), steps: []step{
		{do: putOff{cluster: "dev1", by: time.Hour}},
		upgrade,
		{after: 40 * time.Minute, do: isAt("prod1", old)},
	}},
	"repeated deferrals do not stretch the limit": {fleet: oneStage("prod1"), steps: []step{
		{do: refused{putOff{cluster: "prod1", by: 2 * time.Hour}}},
		{do: putOff{cluster: "prod1", by: 50 * time.Minute}},
		{do: suspendStrategy{}},
		upgrade,
		{after: 40 * time.Minute, do: refused{putOff{cluster: "prod1", by: 50 * time.Minute}}},
		{do: undefer{"prod1"}},
		{after: time.Minute, do: refused{putOff{cluster: "prod1", by: 50 * time.Minute}}},
		{do: putOff{cluster: "prod1", by: 15 * time.Minute}},
		{after: time.Minute, do: recorded(api.AuditDefer, api.AuditDeleteOverride)},
	}},
	"an expedited cluster goes first, and outside its window": {fleet: oneStage("prod1", "prod2").with(func(s *scenario) { s.stages[0].windows = true }), steps: []step{
		{after: 46 * time.Minute, do: expedite{"prod2"}},
		upgrade,
		{after: aWhile, do: isAt("prod2", target)},
		{do: isAt("prod1", old)},
	}},
	"an expedited cluster still waits for the stage before": {fleet: twoStages(shortSoak), steps: []step{{do: expedite{"prod1"}}, upgrade, prodStays}},
	"a deferral stops a permit that has not begun":          whilePending(putOff{cluster: "prod1", by: time.Hour}),
	"a block stops a permit that has not begun":             whilePending(block{what: target}),
	"a cancellation stops a permit that has not begun":      whilePending(cancel{}),
	"the record has a deleted approval, and a changed rule": {fleet: twoStages(approval).with(prodWaits), steps: []step{
		upgrade,
		{when: awaitingApproval, do: approve{}},
		{after: time.Minute, do: remove{kind: approvals, all: true}},
		{do: freeze{lasting: time.Minute}},
		{after: time.Minute, do: recorded(api.AuditApprove, api.AuditDeleteDecision, api.AuditChangeRule)},
	}},
}

func TestOnCall(t *testing.T) { tellAll(t, onCall) }
