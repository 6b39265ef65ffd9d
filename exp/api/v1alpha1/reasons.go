package v1alpha1

// Reason is the stable, machine-readable cause of a wait, a failure or a result.
// +kubebuilder:validation:MaxLength=128
type Reason string

// Reasons of a strategy or a run.
const (
	ReasonGoverning               Reason = "Governing"
	ReasonObserving               Reason = "Observing"
	ReasonInvalidStrategy         Reason = "InvalidStrategy"
	ReasonTooManyClusters         Reason = "TooManyClusters"
	ReasonExtensionNotReady       Reason = "ExtensionNotReady"
	ReasonKindsMissing            Reason = "KindsMissing"
	ReasonStrategyNotFound        Reason = "StrategyNotFound"
	ReasonWrongVersionSource      Reason = "WrongVersionSource"
	ReasonUnknownVersion          Reason = "UnknownVersion"
	ReasonDowngrade               Reason = "Downgrade"
	ReasonNoClusters              Reason = "NoClusters"
	ReasonWaitingForCatalog       Reason = "WaitingForCatalog"
	ReasonPlanning                Reason = "Planning"
	ReasonSuspended               Reason = "Suspended"
	ReasonBlockedByHaltedRun      Reason = "BlockedByHaltedRun"
	ReasonFrozen                  Reason = "Frozen"
	ReasonEmptyStage              Reason = "EmptyStage"
	ReasonNothingProven           Reason = "NothingProven"
	ReasonWaitingForBump          Reason = "WaitingForBump"
	ReasonWaitingForApproval      Reason = "WaitingForApproval"
	ReasonSoaking                 Reason = "Soaking"
	ReasonSoakPaused              Reason = "SoakPaused"
	ReasonWaitingForSchedule      Reason = "WaitingForSchedule"
	ReasonWaitingForCheck         Reason = "WaitingForCheck"
	ReasonMissingParam            Reason = "MissingParam"
	ReasonRunningJob              Reason = "RunningJob"
	ReasonUpdating                Reason = "Updating"
	ReasonClusterFailed           Reason = "ClusterFailed"
	ReasonGateFailed              Reason = "GateFailed"
	ReasonRejected                Reason = "Rejected"
	ReasonRestored                Reason = "Restored"
	ReasonRunDeleted              Reason = "RunDeleted"
	ReasonCancelled               Reason = "Cancelled"
	ReasonCompleted               Reason = "Completed"
	ReasonCompletedWithExceptions Reason = "CompletedWithExceptions"
)

// Reasons why a run goes on without a member.
const (
	ReasonNoUpgradePath   Reason = "NoUpgradePath"
	ReasonUnsupported     Reason = "Unsupported"
	ReasonUnassigned      Reason = "Unassigned"
	ReasonConflict        Reason = "Conflict"
	ReasonClusterStopped  Reason = "ClusterStopped"
	ReasonSkipped         Reason = "Skipped"
	ReasonNotBumped       Reason = "NotBumped"
	ReasonMissed          Reason = "Missed"
	ReasonImageSuperseded Reason = "ImageSuperseded"
)

// Reasons why a member waits.
const (
	ReasonWaitingForStage     Reason = "WaitingForStage"
	ReasonWaitingForSlot      Reason = "WaitingForSlot"
	ReasonWaitingForSpread    Reason = "WaitingForSpread"
	ReasonManagementCluster   Reason = "ManagementCluster"
	ReasonInspecting          Reason = "Inspecting"
	ReasonCouldNotCheck       Reason = "CouldNotCheck"
	ReasonPaused              Reason = "Paused"
	ReasonBusy                Reason = "Busy"
	ReasonUnhealthy           Reason = "Unhealthy"
	ReasonDrifted             Reason = "Drifted"
	ReasonPoolBehind          Reason = "PoolBehind"
	ReasonBumpPending         Reason = "BumpPending"
	ReasonRequestTooLow       Reason = "RequestTooLow"
	ReasonBlockingFinding     Reason = "BlockingFinding"
	ReasonPermitRefused       Reason = "PermitRefused"
	ReasonWindowClosed        Reason = "WindowClosed"
	ReasonWindowsNeverOverlap Reason = "WindowsNeverOverlap"
	ReasonVersionBlocked      Reason = "VersionBlocked"
	ReasonVersionNotOffered   Reason = "VersionNotOffered"
	ReasonImageNotOffered     Reason = "ImageNotOffered"
)

// Reasons of a permit.
const (
	ReasonWaitingForClusterAPI  Reason = "WaitingForClusterAPI"
	ReasonVersionWriteRefused   Reason = "VersionWriteRefused"
	ReasonRequestWithdrawn      Reason = "RequestWithdrawn"
	ReasonResending             Reason = "Resending"
	ReasonNoProgress            Reason = "NoProgress"
	ReasonHookNotCalled         Reason = "HookNotCalled"
	ReasonExpired               Reason = "Expired"
	ReasonUpgradingControlPlane Reason = "UpgradingControlPlane"
	ReasonUpgradingPools        Reason = "UpgradingPools"
	ReasonWaitingForNodes       Reason = "WaitingForNodes"
	ReasonConfirmed             Reason = "Confirmed"
	ReasonSucceeded             Reason = "Succeeded"
	ReasonAzureError            Reason = "AzureError"
	ReasonCheckFailed           Reason = "CheckFailed"
	ReasonTimedOut              Reason = "TimedOut"
	ReasonReleased              Reason = "Released"
	ReasonHealed                Reason = "Healed"
)

// Reasons of a move to another ClusterClass.
const (
	ReasonClassNotReady    Reason = "ClassNotReady"
	ReasonRebaseRefused    Reason = "RebaseRefused"
	ReasonSuperseded       Reason = "Superseded"
	ReasonApplyingClass    Reason = "ApplyingClass"
	ReasonClassNotApplied  Reason = "ClassNotApplied"
	ReasonClassChanged     Reason = "ClassChanged"
	ReasonResourceReplaced Reason = "ResourceReplaced"
)
