package reason

import api "github.com/capz-sluice/sluice/exp/api/v1alpha1"

type (
	classes = []Class
	uses    = []Use
	actions = []api.RemedyAction
)

// table has one row for each reason, under the place where it appears most.
var table = []Row{
	// Strategies and runs that are stalled.
	{Reason: api.ReasonExtensionNotReady, Uses: uses{
		{
			Place: Stalled, Meaning: "CAPI would call no hook: the ExtensionConfig is missing, undiscovered or leaves out a namespace, or `RuntimeSDK` is off. **Bumps are not held.**",
			Advice: "`kubectl sluice doctor` says which.", Remedies: actions{api.RemedyShow},
		},
	}},
	{Reason: api.ReasonKindsMissing, Uses: uses{
		{
			Place: Stalled, Meaning: "A CRD of CAPZ or ASO is not installed, so Sluice cannot see the clusters' state. Bumps are held.",
			Advice: "Install CAPZ, and wait until ASO has added its CRDs. Sluice goes on by itself.", Remedies: actions{api.RemedyShow},
		},
	}},
	{Reason: api.ReasonInvalidStrategy, Uses: uses{
		{Place: Stalled, Meaning: "The strategy breaks a rule.", Advice: "Mend it. The message names the field."},
		{Place: Permit, Meaning: "The step cannot start, because its stage has a window that is not valid.", Advice: "Mend the strategy."},
		{Place: Migration, Meaning: "The cluster's stage has a window that is not valid.", Advice: "Mend the strategy."},
	}},
	{Reason: api.ReasonTooManyClusters, Uses: uses{
		{Place: Stalled, Meaning: "The strategy selects more clusters than the [limit](strategies.md#sizes).", Advice: "Split it."},
	}},
	{Reason: api.ReasonStrategyNotFound, Classes: classes{Stuck}, Uses: uses{
		{Place: Stalled, Meaning: "No strategy has that name.", Advice: "Create it, or give the run up.", Remedies: actions{api.RemedyCancel}},
		{
			Place: Permit, Meaning: "The step can neither start nor end, because its strategy does not exist.",
			Advice: "Restore the strategy, or delete the permit.", Remedies: actions{api.RemedyDelete},
		},
		{Place: Migration, Meaning: "A strategy whose freezes or windows held for it has been deleted.", Advice: "Restore the strategy, or go on without it.", Remedies: actions{api.RemedyMigratePool}},
		{Place: Profile, Meaning: "No strategy has that name.", Advice: "Create it."},
	}},
	{Reason: api.ReasonWrongVersionSource, Uses: uses{
		{Place: Stalled, Meaning: "The run does not suit the strategy's `versionSource`.", Remedies: actions{api.RemedyCancel, api.RemedyRun}},
		{
			Place: Profile, Meaning: "The channel changes versions, and the strategy leaves those to Git or a person.",
			Advice: "Change the channel, or the strategy's `versionSource`.",
		},
	}},
	{Reason: api.ReasonUnknownVersion, Uses: uses{
		{Place: Stalled, Meaning: "No region of the fleet offers the target.", Advice: "Wait for it, or give the run up.", Remedies: actions{api.RemedyShow, api.RemedyCancel}},
	}},
	{Reason: api.ReasonDowngrade, Uses: uses{
		{Place: Stalled, Meaning: "The target is older than every cluster.", Remedies: actions{api.RemedyCancel}},
	}},
	{Reason: api.ReasonNoClusters, Uses: uses{
		{Place: Stalled, Meaning: "No cluster can go to the target.", Remedies: actions{api.RemedyCancel}},
		{
			Place: Catalog, Meaning: "No cluster in the region concerns Sluice, so it has no credential to ask Azure with.",
			Advice: "The catalog can be deleted.",
		},
		{Place: Profile, Meaning: "The strategy has no cluster in any stage."},
	}},
	{Reason: api.ReasonEmptyStage, Uses: uses{
		{Place: Stalled, Meaning: "A stage matches no cluster.", Advice: "Mend its selector or the labels, or skip it.", Remedies: actions{api.RemedySkip}},
	}},
	{Reason: api.ReasonNothingProven, Uses: uses{
		{
			Place: Stalled, Meaning: "All of a stage's members are excused, stopped, have failed, or are at a later patch that is blocked.",
			Advice: "Bring one back, or skip the stage.", Remedies: actions{api.RemedyRetry, api.RemedySkip, api.RemedyCancel},
		},
	}},

	// Halts.
	{Reason: api.ReasonClusterFailed, Classes: classes{HoldsRun}, Uses: uses{
		{
			Place: RunHalted, Meaning: "More steps failed than the limits allow, or somebody has aborted one or rolled it back. A failure belongs to its cluster: every run that concerns the cluster counts it until a retry, whoever started the step.",
			Advice: "Cure the cause, or skip the cluster.", Remedies: actions{api.RemedyRetry, api.RemedySkip},
		},
		{Place: MemberExcused, Meaning: "Its step failed, and the limits let the run go on.", Advice: "Cure the cause.", Remedies: actions{api.RemedyRetry}},
		{
			Place: LeftBehind, Meaning: "Its last Kubernetes step failed.",
			Advice: "It is taken up when it is healthy again.", Remedies: actions{api.RemedyShow},
		},
	}},
	{Reason: api.ReasonGateFailed, Classes: classes{HoldsRun}, Uses: uses{
		{Place: RunHalted, Meaning: "A soak or a check gate failed.", Advice: "Cure what it measures.", Remedies: actions{api.RemedyRetry}},
	}},
	{Reason: api.ReasonRejected, Classes: classes{HoldsRun}, Uses: uses{
		{Place: RunHalted, Meaning: "Somebody rejected an approval gate.", Advice: "A retry asks again.", Remedies: actions{api.RemedyRetry}},
	}},
	{Reason: api.ReasonRestored, Classes: classes{HoldsRun}, Uses: uses{
		{
			Place: RunHalted, Meaning: "The run lost its status in a move or a restore. Its soaks and approvals are repeated.",
			Advice: "Check the fleet.", Remedies: actions{api.RemedyRetry},
		},
		{Place: Permit, Meaning: "It is a moved or restored copy, or has lost its status, so it starts nothing.", Advice: "With no ClusterClass, the pools that it had not reached need a new permit.", Remedies: actions{api.RemedyBreakGlass}},
		{Place: Migration, Meaning: "It is a moved or restored copy, so it drains nothing more.", Advice: "Check the cluster.", Remedies: actions{api.RemedyMigratePool}},
	}},
	{Reason: api.ReasonRunDeleted, Classes: classes{HoldsRun}, Uses: uses{
		{Place: Permit, Meaning: "The step does not start, because its run has been deleted or no longer has the cluster.", Advice: "The permit expires by itself, within five minutes."},
		{
			Place: RunHalted, Meaning: "A halted run that blocked this one was deleted or cancelled. Taking something away never starts an upgrade, so this run halted in its place.",
			Advice: "Check that what halted the other run is cured.", Remedies: actions{api.RemedyRetry},
		},
	}},

	// Runs that wait.
	{Reason: api.ReasonPlanning, Uses: uses{
		{Place: RunWaits, Meaning: "It waits for more bumps, for the node images to pin, or for the dry runs of a class."},
		{Place: Permit, Meaning: "The step cannot start, because its run is not running, or has been edited and is being planned again.", Remedies: actions{api.RemedyShow}},
	}},
	{Reason: api.ReasonWaitingForCatalog, Uses: uses{
		{
			Place: RunWaits, Meaning: "A region's [versions](runs.md#version-catalogs) are not known yet.",
			Advice: "If it lasts, read the catalog's condition.", Remedies: actions{api.RemedyShow},
		},
		{
			Place: Profile, Meaning: "A region's versions are not known yet.",
			Advice: "If it lasts, read the catalog's condition.", Remedies: actions{api.RemedyShow},
		},
	}},
	{Reason: api.ReasonSuspended, Classes: classes{HoldsRun}, Uses: uses{
		{
			Place: RunWaits, Meaning: "The run or its strategy is suspended. With `versionSource: Cluster`, an automatic run that is deleted or cancelled is followed by one that is suspended.",
			Remedies: actions{api.RemedyResume},
		},
		{Place: Permit, Meaning: "The step cannot start, because its run or strategy is suspended.", Remedies: actions{api.RemedyResume}},
		{Place: Profile, Meaning: "The profile, its run or its strategy is suspended.", Advice: "Unset its `spec.suspend`.", Remedies: actions{api.RemedyResume}},
	}},
	{Reason: api.ReasonObserving, Classes: classes{HoldsRun}, Uses: uses{
		{Place: RunWaits, Meaning: "The strategy only observes.", Advice: "Set `enforcement: Enforce`."},
		{Place: Permit, Meaning: "The step cannot start, because the strategy only observes.", Advice: "Set `enforcement: Enforce`."},
		{Place: Profile, Meaning: "The strategy only observes.", Advice: "Set `enforcement: Enforce`."},
	}},
	{Reason: api.ReasonBlockedByHaltedRun, Classes: classes{HoldsRun}, Uses: uses{
		{
			Place: RunWaits, Meaning: "Another run of the strategy has halted, and this one has no higher priority.",
			Advice: "Retry the other run. Deleting or cancelling it halts this one, with `RunDeleted`.", Remedies: actions{api.RemedyRetry, api.RemedyShow},
		},
		{
			Place: Permit, Meaning: "The step cannot start, because another run of the strategy has halted.",
			Advice: "Retry that run.", Remedies: actions{api.RemedyRetry, api.RemedyShow},
		},
	}},
	{Reason: api.ReasonWaitingForBump, Uses: uses{
		{Place: RunWaits, Meaning: "An earlier stage's clusters have not been bumped, or none of them asks for the class.", Advice: "Bump them, or commit the class for one."},
		{Place: MemberExcused, Meaning: "It is not bumped to this run's target, so it is not this run's work."},
		{Place: Permit, Meaning: "The Cluster has not been bumped to the step's version.", Advice: "Bump it."},
	}},
	{Reason: api.ReasonWaitingForApproval, Uses: uses{
		{Place: RunWaits, Meaning: "An approval gate needs more approvals.", Remedies: actions{api.RemedyApprove}},
	}},
	{Reason: api.ReasonWaitingForSchedule, Uses: uses{
		{Place: RunWaits, Meaning: "A schedule gate opens later.", Advice: "To go now, skip the gate.", Remedies: actions{api.RemedySkip}},
	}},
	{Reason: api.ReasonWaitingForCheck, Uses: uses{
		{Place: RunWaits, Meaning: "A check gate has not passed yet."},
		{
			Place: MemberWaits, Meaning: "A `BeforeCluster` [check](checks.md) does not pass, or one that would end its step cannot be made.",
			Advice: "Cure what it measures, or skip the cluster. A Job that has failed runs again after a retry.", Remedies: actions{api.RemedySkip},
		},
		{Place: Permit, Meaning: "The step is on its way, and a check has not passed yet."},
	}},
	{Reason: api.ReasonMissingParam, Classes: classes{Stuck}, Uses: uses{
		{Place: RunWaits, Meaning: "A gate's check uses a [param](checks.md#params) that the run lacks.", Advice: "Give the run the param.", Remedies: actions{api.RemedyParam}},
		{Place: MemberWaits, Meaning: "One of its checks uses a param that the run lacks.", Advice: "Give the run the param.", Remedies: actions{api.RemedyParam}},
		{Place: Permit, Meaning: "A check of the step uses a param that the run lacks.", Advice: "Give the run the param.", Remedies: actions{api.RemedyParam}},
	}},
	{Reason: api.ReasonRunningJob, Uses: uses{
		{Place: MemberWaits, Meaning: "Its turn has come, and the [Job](checks.md#jobs) of a `BeforeCluster` check is running."},
	}},
	{Reason: api.ReasonSoaking, Uses: uses{
		{Place: RunWaits, Meaning: "A soak gate counts healthy time."},
		{Place: Migration, Meaning: "The old pool is empty, and is kept for a while.", Advice: "To go back to it, delete the migration."},
	}},
	{Reason: api.ReasonSoakPaused, Uses: uses{
		{Place: RunWaits, Meaning: "A soak waits for a cluster or a check to be well again. This time does not count for that cluster."},
	}},
	{Reason: api.ReasonUpdating, Uses: uses{
		{Place: RunWaits, Meaning: "Steps are in flight."},
		{Place: MemberWaits, Meaning: "Its step is under way. The ClusterUpdate has the progress."},
		{Place: Profile, Meaning: "Its run is unfinished, and no other follows until that has completed.", Remedies: actions{api.RemedyShow}},
	}},

	// Strategies and runs that need nothing.
	{Reason: api.ReasonGoverning, Uses: uses{
		{Place: AllIsWell, Meaning: "The strategy holds its clusters' upgrades, and its runs can start."},
	}},
	{Reason: api.ReasonCompleted, Uses: uses{
		{Place: AllIsWell, Meaning: "The run has ended, and left no cluster behind."},
		{Place: Migration, Meaning: "The new pool has replaced the old one."},
	}},
	{Reason: api.ReasonCompletedWithExceptions, Uses: uses{
		{Place: AllIsWell, Meaning: "The run has ended without some clusters. Its `status.exceptions` names them."},
	}},

	{Reason: api.ReasonCancelled, Classes: classes{HoldsRun}, Uses: uses{
		{Place: Stalled, Meaning: "A person has given the run up. It keeps its record, and starts nothing more."},
		{Place: Permit, Meaning: "The step does not start, because its run has been cancelled.", Advice: "The permit expires by itself, within five minutes."},
		{Place: Profile, Meaning: "Its run for this release was cancelled, so it waits for the next release."},
	}},

	// Members that wait.
	{Reason: api.ReasonDeferred, Classes: classes{Queued}, Uses: uses{
		{Place: MemberWaits, Meaning: "Its team has [deferred](self-service.md) it. The message says who, why and until when.", Remedies: actions{api.RemedyDefer}},
		{Place: RunWaits, Meaning: "Only deferred clusters are left, or they are all that a stage could prove the change on.", Remedies: actions{api.RemedyDefer, api.RemedySkip}},
		{Place: Permit, Meaning: "The step does not start, because the cluster has been deferred since.", Remedies: actions{api.RemedyDefer}},
		{Place: Override, Meaning: "The cluster starts no step before the date in the message."},
	}},
	{Reason: api.ReasonVersionBlocked, Classes: classes{OwnTrouble}, Uses: uses{
		{
			Place: MemberWaits, Meaning: "The strategy blocks the patch or the node image that its step would bring.",
			Advice: "A retry moves a run to the next patch, unless that patch is the run's exact target.", Remedies: actions{api.RemedyRetry, api.RemedyBlock, api.RemedyCancel},
		},
		{Place: Stalled, Meaning: "The strategy blocks the run's target.", Remedies: actions{api.RemedyBlock, api.RemedyCancel}},
		{Place: Permit, Meaning: "The step does not start, or goes on to no further pool, because of a block.", Remedies: actions{api.RemedyBlock}},
		{Place: LeftBehind, Meaning: "Its newest node image is blocked.", Advice: "It is taken up with the next image.", Remedies: actions{api.RemedyBlock}},
	}},
	{Reason: api.ReasonHeld, Classes: classes{OwnTrouble, Curable}, Uses: uses{
		{Place: MemberWaits, Meaning: "Sluice still holds ASO for an abort or a rollback whose record is missing, as after a restore.", Remedies: actions{api.RemedyBreakGlass}},
		{Place: Intervention, Meaning: "ASO is held, until the step has been taken up again and its pools have finished. A force reaches Azure only when the step is taken up again.", Remedies: actions{api.RemedyShow, api.RemedyBreakGlass}},
	}},
	{Reason: api.ReasonRolledBackInAzure, Classes: classes{OwnTrouble, Curable}, Uses: uses{
		{
			Place: MemberWaits, Meaning: "Somebody has taken a pool back in Azure. Its stage has lost its proof, and ASO upgrades the pool again within about an hour.",
			Advice: "To keep the pool where it is, roll it back through Sluice too.", Remedies: actions{api.RemedyRollback},
		},
		{Place: Permit, Meaning: "On the condition `RolledBack` of a step that had succeeded: the same.", Remedies: actions{api.RemedyRollback}},
	}},
	{Reason: api.ReasonWaitingForStage, Uses: uses{
		{Place: MemberWaits, Meaning: "An earlier stage has not proven the change yet, or one of its clusters is no longer well with it.", Remedies: actions{api.RemedyShow, api.RemedySkip}},
		{Place: Permit, Meaning: "The step cannot start, because its run is not at that wave and stage, a gate is not open, or the cluster has left the stage or group that the permit is for."},
	}},
	{Reason: api.ReasonWaitingForSlot, Classes: classes{Queued}, Uses: uses{
		{Place: MemberWaits, Meaning: "Its stage or group is at its concurrency limit."},
	}},
	{Reason: api.ReasonWaitingForSpread, Classes: classes{Queued}, Uses: uses{
		{
			Place: MemberWaits, Meaning: "As many clusters with its label as a spread rule allows are upgrading or broken.",
			Advice: "Mend a broken one, which the message names. If its stage comes later, a break-glass takes its step up now.", Remedies: actions{api.RemedyBreakGlass, api.RemedyShow},
		},
	}},
	{Reason: api.ReasonManagementCluster, Classes: classes{Queued}, Uses: uses{
		{Place: MemberWaits, Meaning: "[The management cluster](hub.md) is upgraded with nothing else in flight."},
	}},
	{Reason: api.ReasonFrozen, Classes: classes{Queued}, Uses: uses{
		{Place: MemberWaits, Meaning: "A [freeze](strategies.md#freezes) holds. The message says until when."},
		{Place: Permit, Meaning: "The step cannot start in a freeze."},
		{Place: Migration, Meaning: "A freeze holds. The message says until when."},
	}},
	{Reason: api.ReasonWindowClosed, Classes: classes{Queued}, Uses: uses{
		{Place: MemberWaits, Meaning: "A [window](strategies.md#windows) is closed. The message has the next opening."},
		{Place: Permit, Meaning: "The step cannot start, because its stage's window has closed."},
		{Place: Migration, Meaning: "The cluster's maintenance window, or its stage's, is closed. The message has the next opening."},
	}},
	{Reason: api.ReasonWindowsNeverOverlap, Classes: classes{OwnTrouble}, Uses: uses{
		{Place: MemberWaits, Meaning: "Its AKS window and its stage's are never open together.", Advice: "Change one."},
		{Place: Permit, Meaning: "The step cannot start, because its stage's window never opens outside a freeze.", Advice: "Change one."},
		{Place: Migration, Meaning: "The cluster's maintenance window and its stage's are never open together outside a freeze.", Advice: "Change one."},
	}},
	{Reason: api.ReasonInspecting, Classes: classes{Transient}, Uses: uses{
		{Place: MemberWaits, Meaning: "Sluice is reading the cluster afresh, or the clusters of an earlier stage before it relies on their proof."},
		{Place: Permit, Meaning: "Sluice is reading the cluster and its node images."},
		{Place: Profile, Meaning: "Sluice is reading the clusters' node images."},
		{Place: Migration, Meaning: "Sluice is reading the cluster afresh."},
	}},
	{Reason: api.ReasonCouldNotCheck, Classes: classes{OwnTrouble}, Uses: uses{
		{
			Place: MemberWaits, Meaning: "Azure, the nodes or a preflight fact could not be read.",
			Advice: "The message names what, and any missing permission.",
		},
		{
			Place: Permit, Meaning: "Azure, the nodes or the node images could not be read, or kured's lock could not be taken.",
			Advice: "The message has the cause.",
		},
		{Place: Intervention, Meaning: "Azure could not be read. Sluice keeps trying.", Advice: "The message has the cause."},
		{Place: Catalog, Meaning: "The last read failed. Sluice keeps the list that it has.", Advice: "The message has the cause."},
		{Place: Profile, Meaning: "A cluster's node images could not be read.", Advice: "The message has the cause."},
		{Place: LeftBehind, Meaning: "Its node images cannot be read.", Advice: "It is taken up when they can."},
		{
			Place: Migration, Meaning: "The cluster or Azure cannot be read, or the topology cannot be changed. Sluice keeps trying.",
			Advice: "The message has the cause.",
		},
	}},
	{Reason: api.ReasonBlockingFinding, Classes: classes{OwnTrouble, Curable, Stuck}, Uses: uses{
		{
			Place: MemberWaits, Meaning: "It has a [preflight finding](checks.md#preflight) that blocks.",
			Advice: "Apply its cure, or [accept it](checks.md#accepting-a-finding).",
		},
		{
			Place: Permit, Meaning: "Since the permit was given, somebody has set a [hold](checks.md#holds-in-capi-capz-and-aso), or a finding has appeared.",
			Advice: "The message has the cure.",
		},
		{
			Place: Migration, Meaning: "A part of the cluster is [paused or skipped](checks.md#holds-in-capi-capz-and-aso).",
			Advice: "The message has the cure.",
		},
	}},
	{Reason: api.ReasonPermitRefused, Classes: classes{OwnTrouble}, Uses: uses{
		{
			Place: MemberWaits, Meaning: "The API server refused its ClusterUpdate, as a quota or a policy may. Sluice keeps trying.",
			Advice: "The message has the refusal.",
		},
	}},
	{Reason: api.ReasonPaused, Classes: classes{OwnTrouble, Curable, Stuck}, Uses: uses{
		{Place: MemberWaits, Meaning: "The Cluster is paused.", Advice: "Unpause it."},
		{
			Place: Permit, Meaning: "The Cluster was paused after the permit was given. Paused time does not count towards the step's timeout.",
			Advice: "Unpause it.",
		},
		{Place: Migration, Meaning: "The Cluster is paused.", Advice: "Unpause it."},
	}},
	{Reason: api.ReasonBusy, Classes: classes{Transient, Curable}, Uses: uses{
		{Place: MemberWaits, Meaning: "Another step, migration or Azure operation is under way, nodes are being repaired or have yet to follow the control plane, or a step that this run does not take has failed."},
		{Place: Permit, Meaning: "A migration is unfinished, kured is rebooting a node, or the control plane is no longer asked to be at the step's version."},
		{Place: Migration, Meaning: "An upgrade, another migration, an operation in Azure or a reboot by kured is under way."},
	}},
	{Reason: api.ReasonUnhealthy, Classes: classes{OwnTrouble, Curable}, Uses: uses{
		{
			Place: MemberWaits, Meaning: "Azure says `Failed`, or nodes are behind, or [too many are not Ready](strategies.md#nodes-that-are-not-ready).",
			Advice: "Repair it, or skip it.", Remedies: actions{api.RemedySkip},
		},
	}},
	{Reason: api.ReasonDrifted, Classes: classes{OwnTrouble, Curable}, Uses: uses{
		{
			Place: MemberWaits, Meaning: "Azure is ahead of the version that the cluster's objects have.",
			Advice: "Break the glass to Azure's version. If that is more than one minor ahead, take the cluster out of the strategy to set it.", Remedies: actions{api.RemedyBreakGlass},
		},
	}},
	{Reason: api.ReasonPoolBehind, Classes: classes{OwnTrouble, Curable}, Uses: uses{
		{
			Place: MemberWaits, Meaning: "A pool trails its control plane.",
			Advice: "One minor: remove its `defer-upgrade` or `hold-upgrade-sequence` annotation. More: [replace the pool](pools.md#replacing-a-pool). If the cluster joined in the middle of a bump over several minors, have its ClusterClass name Sluice's plan handler, or take the rest of the bump back. With no ClusterClass, a run or a commit [has the pool catch up](strategies.md#pools-that-trail).", Remedies: actions{api.RemedyMigratePool, api.RemedyUnbump, api.RemedyRun},
		},
		{Place: MemberExcused, Meaning: "It has no ClusterClass and a pool on an older minor, which a Patch run cannot take along.", Advice: "Use a Full run."},
		{Place: Permit, Meaning: "It has no ClusterClass, and a pool that came in mid-step would skip a minor or go down.", Advice: "Delete that MachinePool."},
		{
			Place: Migration, Meaning: "A pool is too far behind for a safe upgrade plan, and CAPI adds no pool without one.",
			Advice: "The message has the way out.",
		},
	}},
	{Reason: api.ReasonBumpPending, Classes: classes{Curable}, Uses: uses{
		{
			Place: MemberWaits, Meaning: "Its topology has a version that this run would not pass through, or no run is taking the version or the class that it asks for.",
			Remedies: actions{api.RemedyUnbump, api.RemedyRun},
		},
		{Place: Migration, Meaning: "The cluster waits for an upgrade, and CAPI holds its topology until then.", Remedies: actions{api.RemedyShow}},
	}},
	{Reason: api.ReasonRequestTooLow, Uses: uses{
		{
			Place: MemberWaits, Meaning: "Git asks for a version that the cluster has left, after a late revert or a break-glass. Nothing is downgraded.",
			Advice: "Commit the version that the cluster has.",
		},
	}},
	{Reason: api.ReasonRequestWithdrawn, Uses: uses{
		{Place: Permit, Meaning: "The step does not start, because Git no longer asks for its version or class.", Advice: "The permit expires by itself, within five minutes."},
	}},
	{Reason: api.ReasonVersionNotOffered, Classes: classes{OwnTrouble}, Uses: uses{
		{
			Place: Stalled, Meaning: "No patch of a minor suits every region and class.",
			Advice: "`kubectl sluice versions` shows what each offers.", Remedies: actions{api.RemedyShow},
		},
		{
			Place: MemberWaits, Meaning: "Its region lacks the version, or its class's `kubernetesVersions` does.",
			Advice: "Wait, or add it to the class. If the patch was withdrawn, retry.", Remedies: actions{api.RemedyRetry},
		},
		{Place: LeftBehind, Meaning: "It lacks the long-term support plan that the release needs.", Advice: "It is taken up when it has the plan."},
	}},
	{Reason: api.ReasonImageNotOffered, Classes: classes{OwnTrouble}, Uses: uses{
		{Place: MemberWaits, Meaning: "Its region does not hand out the [pinned image](pools.md#node-images) yet."},
		{Place: Permit, Meaning: "The region does not hand out the pinned image yet."},
	}},

	// Members that a run goes on without.
	{Reason: api.ReasonNoUpgradePath, Uses: uses{
		{Place: MemberExcused, Meaning: "It has no path that skips no minor.", Advice: "Replace the cluster, or upgrade it outside the strategy."},
		{Place: LeftBehind, Meaning: "It has no path that skips no minor.", Advice: "It is taken up if its region offers one."},
	}},
	{Reason: api.ReasonUnsupported, Uses: uses{
		{Place: MemberExcused, Meaning: "It is no AKS cluster, or is of a kind that the strategy does not include. Sluice does not hold it either. In a run to a class, it has no class or is on CAPZ's older API.", Advice: "For one with no ClusterClass, or on CAPZ's older API, set the strategy's [`include`](strategies.md#other-kinds-of-cluster)."},
		{Place: Migration, Meaning: "The cluster is not a ClusterClass cluster on CAPZ's ASO API.", Advice: "Delete the migration."},
	}},
	{Reason: api.ReasonUnassigned, Uses: uses{
		{Place: MemberExcused, Meaning: "No stage matches it. A bump is held.", Advice: "Give it the labels of a stage."},
	}},
	{Reason: api.ReasonConflict, Uses: uses{
		{Place: MemberExcused, Meaning: "Several strategies select it. A bump is held.", Advice: "Change its labels or their selectors."},
	}},
	{Reason: api.ReasonClusterStopped, Uses: uses{
		{Place: MemberExcused, Meaning: "It is stopped in Azure. It is excused once nothing else in its stage is left.", Advice: "Start it."},
		{Place: Permit, Meaning: "The cluster is stopped in Azure.", Advice: "Start it."},
		{Place: LeftBehind, Meaning: "It is stopped in Azure.", Advice: "It is taken up when ASO sees it running."},
		{Place: Migration, Meaning: "The cluster is stopped in Azure.", Advice: "Start it."},
	}},
	{Reason: api.ReasonSkipped, Uses: uses{
		{Place: Permit, Meaning: "The step cannot start, because its run now skips the cluster, its group or its stage."},
		{Place: MemberExcused, Meaning: "A person skipped it, or its group or stage.", Advice: "`kubectl sluice skip --undo` takes that back."},
		{Place: LeftBehind, Meaning: "A person skipped it in a run for this release.", Advice: "The next release includes it again."},
	}},
	{Reason: api.ReasonNotBumped, Uses: uses{
		{Place: MemberExcused, Meaning: "The run has completed, and the cluster was never bumped to its target.", Advice: "Bump it. It then gets a run of its own."},
	}},
	{Reason: api.ReasonMissed, Uses: uses{
		{
			Place: MemberExcused, Meaning: "It joined a stage that the wave had finished, or one that was added after the run was planned.",
			Advice: "The next wave or run takes it up.",
		},
		{
			Place: LeftBehind, Meaning: "A run that was made for the very same clusters left it behind.",
			Advice: "It is taken up when another cluster lags, with the next release, or when you suspend and resume the profile.",
		},
	}},
	{Reason: api.ReasonImageSuperseded, Uses: uses{
		{
			Place: MemberExcused, Meaning: "Its region has moved past the [pinned image](pools.md#node-images).",
			Advice: "A new run takes it.", Remedies: actions{api.RemedyRun},
		},
		{
			Place: Permit, Meaning: "The region moved past the pinned image before every pool had it.",
			Advice: "A new run takes the cluster.", Remedies: actions{api.RemedyRun},
		},
	}},

	// Permits.
	{Reason: api.ReasonWaitingForClusterAPI, Uses: uses{
		{Place: Permit, Meaning: "CAPI has yet to start the step."},
	}},
	{Reason: api.ReasonUpgradingControlPlane, Uses: uses{
		{Place: Permit, Meaning: "Azure is upgrading the control plane.", Advice: "If nothing moves for long, the message says so.", Remedies: actions{api.RemedyAbort}},
	}},
	{Reason: api.ReasonUpgradingPools, Uses: uses{
		{Place: Permit, Meaning: "Azure is upgrading the pools.", Advice: "If nothing moves for long, the message says so.", Remedies: actions{api.RemedyAbort}},
	}},
	{Reason: api.ReasonWaitingForNodes, Uses: uses{
		{Place: Permit, Meaning: "The step is on its way, and some nodes are behind or not Ready.", Advice: "If it lasts, the message names them."},
		{Place: Migration, Meaning: "The new pool has too few nodes that are Ready.", Advice: "If it lasts, add, repair or replace the others."},
	}},
	{Reason: api.ReasonVersionWriteRefused, Classes: classes{Stuck}, Uses: uses{
		{
			Place: Permit, Meaning: "A webhook refuses the version, usually CAPI's because it cannot reach the workload cluster. Sluice keeps trying.",
			Advice: "The message has the refusal.",
		},
	}},
	{Reason: api.ReasonHookNotCalled, Classes: classes{Stuck}, Uses: uses{
		{
			Place: Permit, Meaning: "CAPI has not asked to start a permitted step, or to upgrade its next pool.",
			Advice: "The Cluster's `TopologyReconciled` condition says why.", Remedies: actions{api.RemedyShow},
		},
	}},
	{Reason: api.ReasonAzureError, Uses: uses{
		{Place: Permit, Meaning: "The step failed in Azure. The message has Azure's code.", Advice: "Cure the cause. A disruption budget or a removed API can also be forced past. After a new class, a run to the old one goes back.", Remedies: actions{api.RemedyRetry, api.RemedyForce, api.RemedyRun, api.RemedyMigratePool}},
		{Place: Intervention, Meaning: "Azure has refused a rollback, or failed in it. The pool stays held.", Advice: "Cure the cause.", Remedies: actions{api.RemedyRollback}},
		{
			Place: Migration, Meaning: "Failed: Azure could not create the pool. The message has Azure's code.",
			Advice: "Cure the cause.", Remedies: actions{api.RemedyMigratePool},
		},
	}},
	{Reason: api.ReasonCheckFailed, Uses: uses{
		{Place: Permit, Meaning: "The step failed, because one of its checks did.", Advice: "Cure the cause.", Remedies: actions{api.RemedyRetry}},
	}},
	{Reason: api.ReasonTimedOut, Uses: uses{
		{
			Place: Permit, Meaning: "The step failed, because it did not finish in time. Time in which the Cluster was paused does not count.",
			Advice: "Cure the cause.", Remedies: actions{api.RemedyRetry},
		},
	}},
	{Reason: api.ReasonExpired, Uses: uses{
		{
			Place: Permit, Meaning: "It did not start in time, its Cluster is gone, or its record was lost.",
			Advice: "Its run makes another, if one is needed.",
		},
	}},
	{Reason: api.ReasonHealed, Uses: uses{
		{Place: Permit, Meaning: "It failed, and the cluster is well again.", Remedies: actions{api.RemedyRetry}},
	}},
	{Reason: api.ReasonConfirmed, Uses: uses{
		{Place: Permit, Meaning: "On a condition: the control plane or the pools have the change, or Sluice holds kured's lock."},
	}},
	{Reason: api.ReasonReleased, Uses: uses{
		{Place: Permit, Meaning: "On the condition `RebootsHeld`: the step has given kured's lock back."},
		{Place: Intervention, Meaning: "It has ended, and has left nothing on ASO's objects. It can be deleted."},
	}},
	{Reason: api.ReasonSucceeded, Uses: uses{
		{Place: Permit, Meaning: "The step is done."},
	}},

	{Reason: api.ReasonResending, Classes: classes{Stuck}, Uses: uses{
		{Place: Permit, Meaning: "Sluice cannot write ASO's object, so ASO does not send the request again. Sluice keeps trying.", Advice: "The message has the cause."},
	}},
	{Reason: api.ReasonNoProgress, Uses: uses{
		{Place: Permit, Meaning: "On the condition `Slow`: no node has changed for some minutes.", Advice: "See [An upgrade is stuck](stuck.md).", Remedies: actions{api.RemedyAbort}},
	}},
	{Reason: api.ReasonAbortedInAzure, Uses: uses{
		{
			Place: Permit, Meaning: "The step failed, because somebody cancelled its operation in Azure. ASO sends it again, so the upgrade goes on.",
			Advice: "To make it last, abort through Sluice.", Remedies: actions{api.RemedyAbort, api.RemedyRetry},
		},
	}},

	// Moves to another ClusterClass.
	{Reason: api.ReasonClassNotReady, Classes: classes{OwnTrouble}, Uses: uses{
		{
			Place: RunWaits, Meaning: "The [target class](templates.md#roll-out-a-clusterclass) or one of its templates is missing where a cluster needs it, or CAPI has not reconciled it.",
			Advice: "Apply it in the namespace of that cluster's present class.", Remedies: actions{api.RemedyCancel},
		},
		{Place: MemberWaits, Meaning: "The same, for a cluster that has joined since the run's dry runs.", Advice: "Apply the class."},
	}},
	{Reason: api.ReasonRebaseRefused, Classes: classes{OwnTrouble, Stuck}, Uses: uses{
		{
			Place: RunWaits, Meaning: "The dry run of some cluster's move was refused, as for a missing variable or pool class. No stage starts.",
			Advice: "Mend the class or the Cluster.", Remedies: actions{api.RemedySkip},
		},
		{Place: MemberWaits, Meaning: "The dry run just before its step was refused.", Advice: "Mend the Cluster."},
		{Place: Permit, Meaning: "The class could not be written to the Cluster. Sluice keeps trying.", Advice: "The message has the refusal."},
	}},
	{Reason: api.ReasonSuperseded, Classes: classes{HoldsRun}, Uses: uses{
		{Place: RunHalted, Meaning: "A newer run takes some of its clusters to another class. This replaces the cause of an earlier halt, and blocks no other run.", Remedies: actions{api.RemedyCancel, api.RemedyRetry}},
	}},
	{Reason: api.ReasonApplyingClass, Uses: uses{
		{Place: Permit, Meaning: "The class is on its way through CAPI, CAPZ and ASO to Azure. The message says how far it has come.", Remedies: actions{api.RemedyAbort}},
	}},
	{Reason: api.ReasonClassNotApplied, Uses: uses{
		{
			Place: Permit, Meaning: "The step failed, because CAPI could not apply the class for a minute, as when a patch fails. The message has CAPI's error.",
			Advice: "Mend the class, or go back.", Remedies: actions{api.RemedyRetry, api.RemedyRun},
		},
	}},
	{Reason: api.ReasonResourceReplaced, Uses: uses{
		{
			Place: Permit, Meaning: "The step failed, because the class gives the ASO object of the cluster or of a pool another name. CAPZ then deletes the old one, and ASO its resource in Azure.",
			Advice: "Keep the names of the old class before you let any later stage have it.", Remedies: actions{api.RemedyRetry, api.RemedyRun},
		},
	}},
	{Reason: api.ReasonClassChanged, Classes: classes{OwnTrouble}, Uses: uses{
		{Place: Permit, Meaning: "The step failed, because somebody gave the Cluster another class in the middle of it.", Remedies: actions{api.RemedyRetry}},
		{Place: MemberWaits, Meaning: "Somebody has given it another class since the run moved it. Sluice does not undo that by itself.", Remedies: actions{api.RemedyRetry, api.RemedySkip}},
		{Place: MemberExcused, Meaning: "Its step failed, and it has been given another class since."},
	}},

	// Interventions.
	{Reason: api.ReasonAborting, Uses: uses{
		{Place: Intervention, Meaning: "Sluice is holding ASO, or Azure is stopping its operation."},
	}},
	{Reason: api.ReasonAborted, Uses: uses{
		{Place: Permit, Meaning: "The step was aborted, or this is the record of the abort.", Remedies: actions{api.RemedyRetry}},
		{Place: Intervention, Meaning: "Azure has stopped, and ASO is held. The status lists the nodes.", Remedies: actions{api.RemedyShow}},
	}},
	{Reason: api.ReasonRollingBack, Uses: uses{
		{Place: Intervention, Meaning: "Sluice is holding ASO, or Azure is replacing the pool's nodes."},
	}},
	{Reason: api.ReasonRolledBack, Uses: uses{
		{Place: Permit, Meaning: "This is the record of a rollback.", Advice: "A retry upgrades the pool again.", Remedies: actions{api.RemedyRetry}},
		{Place: Intervention, Meaning: "The pool is back, and ASO is held for it.", Remedies: actions{api.RemedyShow}},
	}},
	{Reason: api.ReasonSendingOverride, Uses: uses{
		{Place: Intervention, Meaning: "ASO has yet to bring a force to Azure, or to take it away. Azure accepts that only between two operations.", Remedies: actions{api.RemedyAbort}},
	}},
	{Reason: api.ReasonForced, Uses: uses{
		{Place: Intervention, Meaning: "Azure has the override, until the time in the message.", Remedies: actions{api.RemedyShow}},
	}},
	{Reason: api.ReasonCannotIntervene, Uses: uses{
		{Place: Intervention, Meaning: "It was refused, and has changed nothing.", Advice: "The message says why.", Remedies: actions{api.RemedyAbort, api.RemedyMigratePool, api.RemedyShow}},
	}},

	// Schedule overrides.
	{Reason: api.ReasonExpedited, Uses: uses{
		{Place: Override, Meaning: "The cluster's next step goes first in its stage, and outside its windows."},
	}},
	{Reason: api.ReasonOverrideEnded, Uses: uses{
		{Place: Override, Meaning: "Its date has come, or its expedited step has begun. It can be deleted."},
	}},
	{Reason: api.ReasonNoMaxDeferral, Uses: uses{
		{Place: Override, Meaning: "It has no effect, because the cluster is gone or its strategy has no `maxDeferral`.", Advice: "Ask whoever owns the strategy."},
	}},

	// Catalogs.
	{Reason: api.ReasonReadFromAzure, Uses: uses{
		{Place: Catalog, Meaning: "The versions are those that Azure offers in the region."},
	}},
	{Reason: api.ReasonListedInSpec, Uses: uses{
		{Place: Catalog, Meaning: "The versions are those in `spec.versions`."},
	}},
	{Reason: api.ReasonNoAzureAccess, Uses: uses{
		{Place: Catalog, Meaning: "Sluice runs with `--azure-access=false`.", Advice: "Fill in `spec.versions`."},
	}},

	// Profiles.
	{Reason: api.ReasonUpToDate, Uses: uses{
		{Place: Profile, Meaning: "Every cluster has what the channel offers."},
	}},
	{Reason: api.ReasonWaitingForAge, Uses: uses{
		{Place: Profile, Meaning: "The next release has not reached the profile's minimum age."},
	}},
	{Reason: api.ReasonWaitingForRun, Uses: uses{
		{Place: Profile, Meaning: "Another run already takes the fleet as far."},
	}},
	{Reason: api.ReasonRunHalted, Uses: uses{
		{
			Place: Profile, Meaning: "Its run has halted, and no other follows until that has completed.",
			Advice: "Retry that run.", Remedies: actions{api.RemedyRetry, api.RemedyShow},
		},
	}},
	{Reason: api.ReasonRunRefused, Uses: uses{
		{Place: Stalled, Meaning: "The API server refused the run for a bump. The bump is held, and Sluice keeps trying.", Advice: "The message has the refusal."},
		{Place: Profile, Meaning: "The API server refused its next run. Sluice keeps trying.", Advice: "The message has the refusal."},
	}},
	{Reason: api.ReasonNoRelease, Uses: uses{
		{
			Place: Profile, Meaning: "The channel has no release that every region offers and every class allows.",
			Advice: "The message says what is missing.",
		},
		{Place: LeftBehind, Meaning: "It is on a minor that the `Patch` channel finds no release of.", Advice: "It is taken up when there is one."},
	}},
	{Reason: api.ReasonClustersLeftBehind, Uses: uses{
		{Place: Profile, Meaning: "No run would help the clusters in `status.leftBehind`.", Advice: "See the next table."},
	}},

	// Migrations.
	{Reason: api.ReasonClusterNotFound, Uses: uses{
		{Place: Migration, Meaning: "The Cluster does not exist, or is being deleted."},
	}},
	{Reason: api.ReasonPoolNotFound, Uses: uses{
		{Place: Migration, Meaning: "The pool is not in the topology.", Advice: "Correct its name, or put it back."},
	}},
	{Reason: api.ReasonInvalidPool, Uses: uses{
		{
			Place: Migration, Meaning: "The new pool would break [a rule](pools.md#what-is-checked-first) of AKS or of the class.",
			Advice: "The message names the rule.",
		},
	}},
	{Reason: api.ReasonTopologyOwned, Uses: uses{
		{Place: Migration, Meaning: "A GitOps tool owns the Cluster's pools.", Advice: "Use `topologyEdits: Manual`."},
	}},
	{Reason: api.ReasonTopologyRefused, Uses: uses{
		{Place: Migration, Meaning: "CAPI or another webhook rejects the edit of the topology.", Advice: "The message has the refusal."},
	}},
	{Reason: api.ReasonInsufficientQuota, Uses: uses{
		{Place: Migration, Meaning: "Too few vCPUs are left for the whole new pool beside the old one.", Advice: "Raise the quota."},
	}},
	{Reason: api.ReasonBudgetBlocks, Uses: uses{
		{Place: Migration, Meaning: "A PodDisruptionBudget would let a pod never be evicted.", Advice: "Change the budget, or add replicas."},
	}},
	{Reason: api.ReasonUnmanagedPods, Uses: uses{
		{Place: Migration, Meaning: "No controller would recreate a pod.", Advice: "Delete such pods, or run them under one."},
	}},
	{Reason: api.ReasonLocalData, Uses: uses{
		{
			Place: Migration, Meaning: "A pod would lose data that is on its node.",
			Advice: "Move the data. For an `emptyDir`, `drain.deleteEmptyDirData` accepts the loss.",
		},
	}},
	{Reason: api.ReasonUnschedulablePods, Uses: uses{
		{
			Place: Migration, Meaning: "A pod could not be scheduled on the new pool.",
			Advice: "Change the pod or the pool. The message says what rules it out.",
		},
	}},
	{Reason: api.ReasonWaitingForNewPool, Uses: uses{
		{Place: Migration, Meaning: "With `topologyEdits: Manual`, the new pool is not in the topology yet.", Advice: "Add it."},
	}},
	{Reason: api.ReasonProvisioning, Uses: uses{
		{Place: Migration, Meaning: "CAPI and Azure are creating the new pool."},
	}},
	{Reason: api.ReasonDraining, Uses: uses{
		{Place: Migration, Meaning: "Pods are being evicted from the old pool."},
	}},
	{Reason: api.ReasonWaitingForPods, Uses: uses{
		{
			Place: Migration, Meaning: "Evicted pods have yet to get a node and be Ready.",
			Advice: "If it lasts, give the new pool more nodes, or repair the pods.",
		},
	}},
	{Reason: api.ReasonDrainTimedOut, Uses: uses{
		{Place: Migration, Meaning: "Failed: a pod did not leave in time.", Advice: "Cure what holds it.", Remedies: actions{api.RemedyMigratePool}},
	}},
	{Reason: api.ReasonWaitingForRemoval, Uses: uses{
		{Place: Migration, Meaning: "With `topologyEdits: Manual`, the old pool is empty and still in the topology.", Advice: "Remove it."},
	}},
	{Reason: api.ReasonRemovingPool, Uses: uses{
		{Place: Migration, Meaning: "Azure is deleting the old pool."},
	}},
	{Reason: api.ReasonUncordoning, Uses: uses{
		{Place: Migration, Meaning: "The migration was deleted, and gives the nodes back."},
	}},
}
