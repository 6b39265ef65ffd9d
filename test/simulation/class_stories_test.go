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

func withClasses(s *scenario) { s.classes = true }

// devAndProd is twoStages with classes.
func devAndProd(after ...gate) scenario { return twoStages(after...).with(withClasses) }

// prodIsEmpty moves prod1 to a stage in between, whose clusters set no variable.
func prodIsEmpty(s *scenario) {
	s.clusters[1] = member{name: "test1", group: "test", at: old}
	s.stages = slices.Insert(s.stages, 1, stage{name: "test"})
}

func someRunSays(message string) expect {
	return func(w *world) error {
		if !slices.ContainsFunc(memapi.All[*api.UpdateRun](w.api), func(run *api.UpdateRun) bool { return string(run.Status.Cause().Message) == message }) {
			return fmt.Errorf("no run says %q", message)
		}
		return nil
	}
}

func moveTo(class string) step {
	return step{do: startClassRun{name: "move", to: class, from: className}}
}

var (
	goBack        = startClassRun{name: "back", to: className}
	commitV2      = step{do: commitClass{all: true, to: classV2}}
	editV2        = editClass{class: classV2, template: true}
	undoV2        = editClass{class: classV2, template: true, undo: true}
	prodKeepsOld  = step{after: aWhile, do: hasClass("prod1", className)}
	prodEndsAtNew = step{when: completed, do: hasClass("prod1", classV2)}
)

// hasClass expects a Cluster to name a class, and Azure to have what that says now.
func hasClass(name, class string) expect {
	return func(w *world) error {
		c := w.clusters[name]
		if says, _ := w.render(class); c.classRef() != class || c.classInAzure() != says.judged() {
			return fmt.Errorf("%s names class %s, and Azure has %v:%s", name, c.classRef(), c.classInAzure(), w.describe())
		}
		return nil
	}
}

// tookClassSteps expects how many of a cluster's permits for a class have not expired.
func tookClassSteps(name string, want int) expect {
	return func(w *world) error {
		taken := slices.DeleteFunc(memapi.All[*api.ClusterUpdate](w.api), func(permit *api.ClusterUpdate) bool {
			return permit.Spec.ClusterName != name || !permit.ChangesClass() || permit.Status.Phase == api.PermitExpired
		})
		if len(taken) != want {
			return fmt.Errorf("%s has taken %d class steps, not %d:%s", name, len(taken), want, w.describe())
		}
		return nil
	}
}

// permitQuotes expects some words in the message of a cluster's latest permit.
func permitQuotes(name string, words ...string) expect {
	return func(w *world) error {
		message := string(w.latestPermit(w.clusters[name]).Cause().Message)
		if slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(message, word) }) {
			return fmt.Errorf("the permit of %s says: %s", name, message)
		}
		return nil
	}
}

var isWarned = expect(func(w *world) error {
	if len(w.warnings) == 0 {
		return errors.New("there was no warning")
	}
	return nil
})

var refuseClassEdits = expect(func(w *world) error {
	return w.editStrategy("", func(spec *api.UpdateStrategySpec) { spec.ClassEdits = api.ClassEditsRefuse })
})

var classStories = map[string]story{
	// The same stages, gates and limits.
	"a class goes through the stages and their gates": {fleet: devAndProd(shortSoak, approval).with(withCheck(api.AfterCluster)), steps: []step{
		moveTo(classV2), {when: awaitingApproval, do: hasClass("dev1", classV2)}, prodKeepsOld, {do: approve{}}, prodEndsAtNew,
	}},
	"a class keeps to a stage's concurrency and to a freeze": {fleet: oneStage("prod1", "prod2").with(withClasses), steps: []step{
		{do: freeze{lasting: aWhile + time.Minute}}, moveTo(classV2), prodKeepsOld, prodEndsAtNew,
	}},
	"a gate for versions does not hold a class": {fleet: devAndProd(gate{name: "sign-off", approvers: 1, only: api.ChangeMinor}), steps: []step{moveTo(classV2), prodEndsAtNew}},
	"a run leaves the clusters of other classes, and those with none, alone": {
		fleet: oneStage("prod1", "prod2", "prod3").with(withClasses).with(func(s *scenario) { s.clusters[2].classless = true }),
		steps: []step{
			{do: rebase{"prod2", classV3}}, {do: isWarned}, moveTo(classV2), prodEndsAtNew, {after: time.Minute, do: hasClass("prod2", classV3)},
		},
	},
	"a cluster that was rebased by hand takes a step before others go by it": {fleet: devAndProd(), steps: []step{
		{do: stopCAPZ{lasting: aWhile}}, {do: rebase{"dev1", classV2}}, moveTo(classV2), prodEndsAtNew,
	}},

	"a cluster that joins a proven stage with the class must show that it is well": {fleet: devAndProd().with(prodWaits), steps: []step{
		{do: rebase{"dev1", classV3}}, {do: rebase{"prod1", classV3}}, {after: 3 * time.Minute, do: goBack},
		{when: awaitingApproval, do: join{member: member{name: "dev2", group: "dev", at: old}, nodesDown: true}},
		{after: time.Minute, do: approve{run: "back", gate: "entry"}}, {after: aWhile, do: hasClass("prod1", classV3)},
	}},

	// Preflight.
	"a missing variable in prod shows before dev starts": {fleet: devAndProd(), steps: []step{
		moveTo(classNoTier), {after: aWhile, do: runSays("move", api.ReasonRebaseRefused)}, {do: hasClass("dev1", className)},
		{do: mendClass{classNoTier}}, {when: completed, do: hasClass("prod1", classNoTier)},
	}},
	"a run waits for a class that does not exist yet": {fleet: devAndProd(), steps: []step{
		moveTo(classLate), {after: time.Minute, do: runSays("move", api.ReasonClassNotReady)}, {do: mendClass{classLate}}, {when: completed, do: hasClass("prod1", classLate)},
	}},
	"a cluster that joins is tried before its step": {fleet: devAndProd(approval).with(prodIsEmpty), steps: []step{
		moveTo(classNoTier), {when: awaitingApproval, do: join{member: member{name: "prod2", group: "prod", at: old}}}, {do: approve{}},
		{after: aWhile, do: memberSays("prod2", api.ReasonRebaseRefused)}, {do: tookClassSteps("prod2", 0)},
	}},

	// When a step is done.
	"a step waits for CAPI":                   {fleet: devAndProd(), steps: []step{{do: slowCAPI{aWhile}}, moveTo(classV2), prodEndsAtNew}},
	"a step waits for CAPZ":                   {fleet: devAndProd(), steps: []step{{do: stopCAPZ{aWhile}}, moveTo(classV2), prodEndsAtNew}},
	"a step waits for CAPZ to remove a field": {fleet: devAndProd(), steps: []step{{do: stopCAPZ{aWhile}}, moveTo(classLean), {when: completed, do: hasClass("prod1", classLean)}}},
	"a step waits for Azure":                  {fleet: devAndProd(), steps: []step{{do: stall{cluster: "dev1", lasting: aWhile}}, moveTo(classV2), prodEndsAtNew}},
	"a class step waits for Ready nodes":      {fleet: devAndProd(), steps: []step{moveTo(classV2), {when: stepUnderWay, do: breakNodes{lasting: aWhile}}, prodEndsAtNew}},
	"a class that changes nothing finishes":   {fleet: devAndProd(), steps: []step{moveTo(classSame), {when: completed, do: hasClass("prod1", classSame)}}},
	"a class step ends after both its checks": {fleet: devAndProd().with(func(s *scenario) { s.checks = []api.CheckPoint{api.AfterControlPlane, api.AfterCluster} }), steps: []step{moveTo(classV2), prodEndsAtNew}},
	"a suspension stops a Pending class step": {fleet: devAndProd(), steps: []step{moveTo(classV2), {when: permitPending, do: suspend{}}, {after: time.Minute, do: hasClass("dev1", className)}}},
	"the weather halts no class run":          {fleet: devAndProd(hourSoak).with(func(s *scenario) { s.weather = true }), steps: []step{moveTo(classV2), {after: 50 * time.Minute}, prodEndsAtNew}},
	"a class that Azure refuses fails in dev": {fleet: devAndProd(), steps: []step{
		moveTo(classDisk), {after: 5 * time.Minute, do: permitSays("dev1", api.ReasonAzureError)},
		{do: permitQuotes("dev1", immutableRefused.Reason, immutableRefused.Message, "migrate-pool default/dev1 user")}, prodKeepsOld,
	}},
	"a class whose patch fails fails in dev": {fleet: devAndProd(), steps: []step{
		moveTo(classBroken), {after: 5 * time.Minute, do: permitSays("dev1", api.ReasonClassNotApplied)}, {do: permitQuotes("dev1", missingPath)}, prodKeepsOld,
	}},
	"a class that has a pool made anew fails in dev": {fleet: devAndProd(), steps: []step{
		moveTo(classRenamed), {after: 5 * time.Minute, do: permitSays("dev1", api.ReasonResourceReplaced)}, prodKeepsOld,
	}},
	"a retry sends a refused class again": {fleet: devAndProd(), steps: []step{
		moveTo(classDisk), {when: halted, do: retry{"move"}}, {after: 5 * time.Minute, do: tookClassSteps("dev1", 2)}, {do: permitSays("dev1", api.ReasonAzureError)},
		{do: mendClass{classDisk}}, {do: retry{"move"}}, {when: completed, do: hasClass("prod1", classDisk)},
	}},
	"an aborted class step goes on after a retry": {fleet: devAndProd(), steps: []step{
		{do: stall{cluster: "dev1"}}, moveTo(classV2), {when: stepUnderWay, after: 2 * time.Minute, do: abort{}}, {when: halted, do: mend{}}, prodKeepsOld,
		{do: retry{"move"}}, prodEndsAtNew,
	}},

	// Edits of the target class.
	"an edit of a template voids the proofs": {fleet: devAndProd(shortSoak).with(prodWaits), steps: []step{
		moveTo(classV2), {when: awaitingApproval, do: editV2}, {after: time.Minute, do: approve{gate: "entry"}}, prodEndsAtNew, {do: tookClassSteps("dev1", 2)},
	}},
	"an edit of the class voids the approvals": {fleet: devAndProd(approval).with(prodWaits), steps: []step{
		moveTo(classV2), {when: awaitingApproval, do: approve{}}, {when: stageProven, do: editClass{class: classV2}}, {after: time.Minute, do: approve{gate: "entry"}},
		prodKeepsOld, {do: approve{gate: "sign-off"}}, prodEndsAtNew,
	}},
	"an edit just before prod's step stops it": {fleet: devAndProd(approval), steps: []step{
		moveTo(classV2), {when: awaitingApproval, do: approve{}}, {when: permitPending, do: editV2}, prodKeepsOld,
	}},
	"an edit that is undone has the clusters take their step again": {fleet: devAndProd(approval), steps: []step{
		moveTo(classV2), {when: awaitingApproval, do: suspend{}}, {do: editV2}, {after: capiResync + 3*time.Minute, do: undoV2}, {after: time.Minute, do: resume{}},
		{after: 4 * time.Minute, do: tookClassSteps("dev1", 2)}, {do: hasClass("dev1", classV2)},
	}},
	"a lost status brings back no approval from before an edit": {fleet: devAndProd(approval).with(prodWaits), steps: []step{
		moveTo(classV2), {when: awaitingApproval, do: approve{}}, {when: stageProven, do: editV2}, {after: 5 * time.Minute, do: wipeStatus{runs}},
		{when: halted, do: retry{}}, {after: time.Minute, do: approve{gate: "entry"}}, prodKeepsOld,
	}},
	"a completed run that has lost its status brings back no approval either": {fleet: devAndProd(approval), steps: []step{
		moveTo(classV2), {when: awaitingApproval, do: approve{}}, {when: completed, do: join{member: member{name: "prod2", group: "prod", at: old}}}, {do: editV2},
		{after: time.Minute, do: wipeStatus{runs}}, {after: time.Minute, do: retry{}}, {after: aWhile, do: hasClass("prod2", className)},
	}},
	"a step does not pass for that of a deleted permit": {fleet: devAndProd(approval), steps: []step{
		moveTo(classV2), {when: awaitingApproval, after: time.Minute, do: editV2}, {do: remove{kind: permits, all: true}}, {after: 4 * time.Minute, do: hasClass("dev1", classV2)},
	}},
	"dev takes a new revision before prod does, although its permits are gone": {fleet: devAndProd(), steps: []step{
		{do: startClassRun{name: "first", to: classV2}}, {when: completed, after: time.Minute, do: deleteLatestPermit{"dev1"}},
		{do: deleteRun{"first"}}, {do: editV2}, moveTo(classV2), prodEndsAtNew, {do: tookClassSteps("dev1", 1)},
	}},
	"a restore repeats no class step": {fleet: devAndProd(approval), steps: []step{
		moveTo(classV2), {when: awaitingApproval, do: restore{order: []objectKind{strategies, permits, runs}}}, {when: halted, do: retry{}},
		{when: awaitingApproval, do: approve{}}, prodEndsAtNew, {do: tookClassSteps("dev1", 1)},
	}},
	"a proof of one revision does not serve a later run": {fleet: devAndProd(shortSoak).with(prodWaits), steps: []step{
		moveTo(classV2), {when: awaitingApproval, do: cancel{}}, {do: editV2}, {after: time.Minute, do: startClassRun{name: "again", to: classV2}},
		{after: time.Minute, do: approve{run: "again", gate: "entry"}}, prodEndsAtNew,
	}},
	"an edit in place gets a warning, or a refusal": {fleet: devAndProd(), steps: []step{
		{do: editClass{class: className}}, {do: isWarned}, {do: editClass{class: className, template: true}}, {do: isWarned}, {do: refuseClassEdits},
		{after: time.Second, do: refused{editClass{class: className}}}, {do: refused{editClass{class: className, template: true}}}, {do: editV2},
	}},

	// Going back.
	"a run to the old class takes over from a halted one": {fleet: devAndProd(), steps: []step{
		moveTo(classDisk), {when: halted, after: time.Minute, do: goBack}, {when: completed, do: hasClass("dev1", className)}, {do: tookClassSteps("prod1", 0)},
		{do: runSays("move", api.ReasonSuperseded, api.RemedyCancel)},
	}},
	"a run that has given way blocks no other": {fleet: devAndProd(), steps: []step{
		moveTo(classDisk), {when: halted, after: time.Minute, do: goBack}, {when: completed, do: startRun{name: "up", to: target}}, {after: aWhile, do: isAt("prod1", target)},
	}},
	"a run to the old class halts one that is still going": {fleet: devAndProd(shortSoak), steps: []step{
		moveTo(classV2), {when: soaking, do: goBack}, {after: time.Minute, do: runSays("move", api.ReasonSuperseded)}, {when: completed, do: hasClass("dev1", className)}, prodKeepsOld,
	}},
	"a retry makes the older run the one that counts": {fleet: devAndProd(shortSoak), steps: []step{
		moveTo(classV2), {when: soaking, do: goBack}, {after: 3 * time.Minute, do: retry{"move"}}, {after: time.Minute, do: runSays("back", api.ReasonSuperseded)}, prodEndsAtNew,
	}},
	"a run does not undo a person's rebase": {fleet: devAndProd(approval), steps: []step{
		moveTo(classV2), {when: awaitingApproval, do: rebase{"dev1", className}}, {do: approve{}}, {after: aWhile, do: hasClass("dev1", className)}, {do: hasClass("prod1", className)},
	}},
	"a rebase in the middle of a step fails it": {fleet: devAndProd(), steps: []step{
		moveTo(classV2), {when: stepUnderWay, do: rebase{"dev1", classV3}}, {after: 5 * time.Minute, do: permitSays("dev1", api.ReasonClassChanged)}, prodKeepsOld,
	}},

	// Beside versions.
	"a class step waits for a held bump": {fleet: oneStage("prod1").with(withClasses), steps: []step{
		{do: forceBump{cluster: "prod1", to: target}}, moveTo(classV2), {after: 5 * time.Minute, do: tookClassSteps("prod1", 0)}, {do: memberSays("prod1", api.ReasonBumpPending)},
	}},
	"no bump is admitted in a class step": {fleet: devAndProd().with(byBumps), steps: []step{
		moveTo(classV2), {when: stepUnderWay, do: refused{bump{cluster: "dev1", to: target}}}, prodEndsAtNew,
	}},
	"a class run and a version run take turns": {fleet: devAndProd(), steps: []step{
		upgrade, {when: stepUnderWay}, moveTo(classV2), {after: 30 * time.Minute, do: hasClass("prod1", classV2)}, {do: isAt("prod1", target)},
	}},

	// With versionSource Git.
	"a commit of a class is staged": {fleet: devAndProd(approval).with(byGit), steps: []step{
		commitV2, {when: awaitingApproval, do: hasClass("dev1", classV2)}, prodKeepsOld, {do: approve{}}, prodEndsAtNew,
	}},
	"a commit of a class and a version gives each its own step": {fleet: devAndProd().with(byGit), steps: []step{
		{do: commitClass{all: true, to: classV2, version: target}}, {after: 30 * time.Minute, do: hasClass("prod1", classV2)}, {do: isAt("prod1", target)},
	}},
	"prod's class waits for a request in dev": {fleet: devAndProd().with(byGit), steps: []step{
		{do: commitClass{cluster: "prod1", to: classV2}}, prodKeepsOld, {do: shows{api.ReasonWaitingForBump}}, {do: commitClass{cluster: "dev1", to: classV2}}, prodEndsAtNew,
	}},
	"a revert of a class takes back what has not begun, and stages the rest": {fleet: devAndProd(approval).with(byGit), steps: []step{
		commitV2, {when: awaitingApproval, do: commitClass{all: true, to: className}}, prodKeepsOld, {do: hasClass("dev1", className)}, {do: tookClassSteps("prod1", 0)},
		{do: someRunSays("No cluster asks for class " + classV2 + " any longer")},
	}},
	"a revert of a class stops a Pending permit": {fleet: oneStage("prod1").with(withClasses).with(byGit), steps: []step{
		commitV2, {when: permitPending, do: commitClass{all: true, to: className}}, prodKeepsOld, {do: tookClassSteps("prod1", 0)},
	}},
	"a revert goes back from a class that Azure refuses": {fleet: devAndProd().with(byGit), steps: []step{
		{do: commitClass{all: true, to: classDisk}}, {when: halted, after: time.Minute, do: commitClass{all: true, to: className}}, {after: aWhile, do: hasClass("dev1", className)},
		{do: commitClass{all: true, to: className, version: target}}, {after: aWhile, do: isAt("prod1", target)},
	}},
	"a deleted automatic run for a class comes back suspended": {fleet: devAndProd(shortSoak).with(byGit), steps: []step{
		commitV2, {when: soaking, do: deleteRun{}}, {after: aWhile}, prodKeepsOld,
	}},
	"nobody makes a class run where Git sets the class": {fleet: devAndProd().with(byGit), steps: []step{{do: refused{moveTo(classV2).do}}}},
}

func TestClasses(t *testing.T) { tellAll(t, classStories) }
