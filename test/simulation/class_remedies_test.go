package simulation

import (
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
)

var (
	patchFails   = []step{moveTo(classBroken), {when: halted}}
	poolIsRemade = []step{moveTo(classRenamed), {when: halted, after: 2 * time.Minute}}
	devMovedAway = []step{moveTo(classV2), {when: awaitingApproval, do: rebase{"dev1", className}}, {after: 3 * time.Minute}}
	superseded   = []step{moveTo(classV2), {when: soaking, do: goBack}}
	// requestIsHeld has a request from Git outlast the strategy's versionSource.
	requestIsHeld = []step{{do: suspendStrategy{}}, commitV2, {after: time.Minute, do: expect(func(w *world) error {
		w.fleet.bumps, w.fleet.git = false, false
		return w.editStrategy("", func(spec *api.UpdateStrategySpec) {
			spec.VersionSource, spec.Suspend = api.VersionSourceUpdateRun, false
		})
	})}, {do: follow{api.ReasonWrongVersionSource}}}
	devIsBack = step{after: aWhile, do: hasClass("dev1", className)}
)

// classTroubles are the troubles of class runs.
var classTroubles = map[api.Reason]story{
	api.ReasonClassNotReady:    {fleet: devAndProd(), steps: []step{moveTo(classLate)}},
	api.ReasonRebaseRefused:    {fleet: devAndProd(), steps: []step{moveTo(classNoTier)}},
	api.ReasonSuperseded:       {fleet: devAndProd(shortSoak), steps: superseded},
	api.ReasonApplyingClass:    {fleet: devAndProd(), steps: []step{{do: stall{cluster: "dev1"}}, moveTo(classV2)}},
	api.ReasonClassNotApplied:  {fleet: devAndProd(), steps: after(patchFails, step{do: mendClass{classBroken}})},
	api.ReasonResourceReplaced: {fleet: devAndProd(), steps: poolIsRemade},
	api.ReasonClassChanged:     {fleet: devAndProd(), steps: []step{moveTo(classV2), {when: stepUnderWay, do: rebase{"dev1", className}}}},
}

// classRemedies follow the other commands that come with those reasons, and see where each leads.
var classRemedies = map[string]story{
	"RebaseRefused: the others move after a skip": {fleet: devAndProd(), steps: []step{
		moveTo(classNoTier), {do: choose{api.ReasonRebaseRefused, api.RemedySkip}}, {when: completed, do: hasClass("dev1", classNoTier)},
	}},
	"Superseded: a retry": {fleet: devAndProd(shortSoak), steps: after(superseded, step{do: choose{api.ReasonSuperseded, api.RemedyRetry}}, prodEndsAtNew)},
	"AzureError: a run back": {fleet: devAndProd(), steps: []step{
		moveTo(classDisk), {do: choose{api.ReasonAzureError, api.RemedyRun}}, devIsBack,
	}},
	"AzureError: a run back, and then a new pool": {fleet: devAndProd(), steps: []step{
		moveTo(classDisk), {do: choose{api.ReasonAzureError, api.RemedyRun}}, devIsBack, {do: migrate{"dev1"}}, {after: aWhile, do: poolIsAt("dev1", "userm", old)},
	}},
	"AzureError: a run, once the step's own is gone": {fleet: devAndProd(), steps: []step{
		moveTo(classDisk), {when: halted, do: deleteRun{"move"}}, {do: mendClass{classDisk}}, {after: time.Minute, do: choose{api.ReasonAzureError, api.RemedyRun}},
		{do: choose{api.ReasonClusterFailed, api.RemedyRetry}}, {when: completed, do: hasClass("prod1", classDisk)},
	}},
	"ClassNotApplied: a run back": {fleet: devAndProd(), steps: after(patchFails, step{do: choose{api.ReasonClassNotApplied, api.RemedyRun}}, devIsBack)},
	"ResourceReplaced: a run back, which fails in the same way, and a retry": {fleet: devAndProd(), steps: after(poolIsRemade,
		step{do: choose{api.ReasonResourceReplaced, api.RemedyRun}}, devIsBack, step{do: permitSays("dev1", api.ReasonResourceReplaced)},
		step{do: follow{api.ReasonResourceReplaced}}, step{when: completed, do: permitSays("dev1", api.ReasonSucceeded)})},
	"ClassChanged: a retry moves it again": {fleet: devAndProd(approval), steps: after(devMovedAway,
		step{do: choose{api.ReasonClassChanged, api.RemedyRetry}}, step{after: aWhile, do: hasClass("dev1", classV2)})},
	"ClassChanged: a skip leaves it": {fleet: devAndProd(approval), steps: after(devMovedAway, step{do: choose{api.ReasonClassChanged, api.RemedySkip}}, devIsBack)},
	"BumpPending: a run rolls a held request out": {fleet: devAndProd().with(byGit), steps: after(requestIsHeld,
		step{do: choose{api.ReasonBumpPending, api.RemedyRun}}, step{after: aWhile, do: hasClass("prod1", classV2)})},
	"BumpPending: a held request is taken back": {fleet: oneStage("prod1").with(withClasses).with(byGit), steps: after(requestIsHeld,
		step{after: time.Minute, do: memberSays("prod1", api.ReasonBumpPending)}, step{do: expect(func(w *world) error {
			w.clusters["prod1"].takeClassBack()
			return withdrawClass{"prod1"}.on(w)
		})}, prodKeepsOld, step{do: memberSays("prod1", "")})},
}
