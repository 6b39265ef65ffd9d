package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// RunPhase is where a run stands.
// +kubebuilder:validation:Enum=Pending;Running;Suspended;Halted;Completed;Cancelled
type RunPhase string

// The run phases.
const (
	RunPending   RunPhase = "Pending"
	RunRunning   RunPhase = "Running"
	RunSuspended RunPhase = "Suspended"
	RunHalted    RunPhase = "Halted"
	RunCompleted RunPhase = "Completed"
	RunCancelled RunPhase = "Cancelled"
)

// Ended reports whether a run in this phase starts nothing more, and waits for nothing.
func (p RunPhase) Ended() bool { return p == RunCompleted || p == RunCancelled }

// Bounds of a run's status.
const (
	MaxHistory         = 200
	MaxSummaryClusters = 10
)

// UpdateRunStatus has the pinned plan and a summary of the current wave.
type UpdateRunStatus struct {
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// ObservedAttempt is the attempt that the rest of the status is about.
	// +optional
	ObservedAttempt int32 `json:"observedAttempt,omitempty"`
	// RetryTime is when that attempt began, unless it is the first.
	// +optional
	RetryTime *metav1.Time `json:"retryTime,omitempty"`
	// RepinnedAttempt is the latest attempt in which a wave was replaced by another patch. Earlier approvals count only for the waves that they name.
	// +optional
	RepinnedAttempt int32 `json:"repinnedAttempt,omitempty"`
	// +optional
	Phase RunPhase `json:"phase,omitempty"`
	// +listType=map
	// +listMapKey=type
	// +kubebuilder:validation:MaxItems=8
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// Facts and Remedies are those of the Ready condition's cause.
	// +optional
	Facts Facts `json:"facts,omitzero"`
	// +optional
	Remedies Remedies `json:"remedies,omitempty"`
	// StartTime is when the run started.
	// +optional
	StartTime *metav1.Time `json:"startTime,omitempty"`
	// CompletionTime is when it ended.
	// +optional
	CompletionTime *metav1.Time `json:"completionTime,omitempty"`

	// Waves are the versions that the fleet goes through, one for each minor. A run that changes no version has none.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	// +optional
	Waves []Version `json:"waves,omitempty"`
	// Plan is the stages and gates as they stood when the run was planned.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=50
	// +optional
	Plan []PlannedStage `json:"plan,omitempty"`
	// NodeImages are the images that a Consistent run pinned, one for each family.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=100
	// +optional
	NodeImages []NodeImage `json:"nodeImages,omitempty"`
	// +optional
	ClusterClass PinnedClass `json:"clusterClass,omitzero"`
	// Unrehearsed are steps that no earlier stage will have taken.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=100
	// +optional
	Unrehearsed []UnrehearsedStep `json:"unrehearsed,omitempty"`

	// CurrentWave is the version that the stages are taking now.
	// +optional
	CurrentWave Version `json:"currentWave,omitempty"`
	// CurrentStage is the stage that this wave has reached.
	// +optional
	CurrentStage Name `json:"currentStage,omitempty"`
	// ChangeTypes are the kinds of step that the current wave has had to take. They decide which gates apply.
	// +listType=set
	// +kubebuilder:validation:MaxItems=8
	// +optional
	ChangeTypes []ChangeType `json:"changeTypes,omitempty"`
	// Stages is the progress of the current wave.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=50
	// +optional
	Stages []StageProgress `json:"stages,omitempty"`
	// Waiting says why clusters of the current stage have not started.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	// +optional
	Waiting []ClusterSummary `json:"waiting,omitempty"`
	// Exceptions are the clusters that the run excused, missed or lost to a failure.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	// +optional
	Exceptions []ClusterSummary `json:"exceptions,omitempty"`
	// Outline is set in a run over more than 200 clusters.
	// +optional
	Outline *RunOutline `json:"outline,omitempty"`
	// Halt is why the run stopped. Raising spec.attempt lifts it.
	// +optional
	Halt *Halt `json:"halt,omitempty"`
	// BlockedBy is a halted run that keeps this one from starting steps. If that run is deleted, this one halts.
	// +optional
	BlockedBy *RunReference `json:"blockedBy,omitempty"`
	// Rejections has the latest one for each gate and wave. Approvals from before it no longer count.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=200
	// +optional
	Rejections []Rejection `json:"rejections,omitempty"`
	// FailedSteps counts the run's failed permits, over all attempts.
	// +optional
	FailedSteps int32 `json:"failedSteps,omitempty"`
	// History has the run's latest events, oldest first.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=200
	// +optional
	History []HistoryEntry `json:"history,omitempty"`
}

// Cause returns what the run waits for, or how it ended.
func (s *UpdateRunStatus) Cause() Cause {
	return Summary(s.Conditions).About(s.Facts).WithRemedies(s.Remedies...)
}

// IsSuperseded reports whether the run has halted to give way to a newer one. It then blocks no other run.
func (s *UpdateRunStatus) IsSuperseded() bool {
	return s.Halt != nil && s.Halt.Reason == ReasonSuperseded
}

// Record adds an event of the current wave to the history.
func (s *UpdateRunStatus) Record(event RunEvent, stage Name, message Message, at metav1.Time) {
	entry := HistoryEntry{Sequence: 1, Time: at, Event: event, Wave: s.CurrentWave, StageName: stage, Message: message}
	if len(s.History) > 0 {
		entry.Sequence = s.History[len(s.History)-1].Sequence + 1
	}
	s.History = append(s.History, entry)
	s.History = s.History[max(0, len(s.History)-MaxHistory):]
}

// MayHaveExceptions reports whether a completed run names exceptions, or has lost the status that would.
func (s *UpdateRunStatus) MayHaveExceptions() bool {
	return len(s.Exceptions) > 0 || s.CompletionTime == nil
}

// PlannedStage is a stage as a run pinned it. Selectors, limits and windows are read from the strategy.
type PlannedStage struct {
	Name Name `json:"name"`
	// +optional
	Optional bool `json:"optional,omitempty"`
	Gates    `json:",inline"`
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=500
	// +optional
	Groups []PlannedGroup `json:"groups,omitempty"`
}

// PlannedGroup is a group as a run pinned it.
type PlannedGroup struct {
	Name  Name `json:"name"`
	Gates `json:",inline"`
}

// UnrehearsedStep is a step that a stage takes although no earlier stage does.
type UnrehearsedStep struct {
	StageName Name `json:"stageName"`
	// From is the minor that the step leaves.
	From TargetVersion `json:"from"`
	To   Version       `json:"to"`
}

// StagePhase is where a stage stands in the current wave.
// +kubebuilder:validation:Enum=Pending;BeforeGates;Updating;AfterGates;Completed;Skipped
type StagePhase string

// The stage phases.
const (
	StagePending     StagePhase = "Pending"
	StageBeforeGates StagePhase = "BeforeGates"
	StageUpdating    StagePhase = "Updating"
	StageAfterGates  StagePhase = "AfterGates"
	StageCompleted   StagePhase = "Completed"
	StageSkipped     StagePhase = "Skipped"
)

// Finished reports whether the wave has left the stage behind.
func (p StagePhase) Finished() bool { return p == StageCompleted || p == StageSkipped }

// Counts sort a stage's clusters by where they stand in the current wave.
type Counts struct {
	Clusters int32 `json:"clusters"`
	// +optional
	Done int32 `json:"done,omitempty"`
	// +optional
	Updating int32 `json:"updating,omitempty"`
	// +optional
	Waiting int32 `json:"waiting,omitempty"`
	// +optional
	Failed int32 `json:"failed,omitempty"`
	// Excused also counts the clusters that are not this run's work.
	// +optional
	Excused int32 `json:"excused,omitempty"`
}

// StageProgress is one stage in the current wave.
type StageProgress struct {
	Name   Name       `json:"name"`
	Phase  StagePhase `json:"phase"`
	Counts `json:",inline"`
	// +optional
	StartTime *metav1.Time `json:"startTime,omitempty"`
	// +optional
	CompletionTime *metav1.Time `json:"completionTime,omitempty"`
	// SelectorHash identifies the selectors that this progress holds for.
	// +kubebuilder:validation:MaxLength=16
	// +optional
	SelectorHash string `json:"selectorHash,omitempty"`
	// Members are the clusters that the stage's after-gates, and its completion, are about. If another gets the change, those gates are passed again.
	// +optional
	Members MemberSet `json:"members,omitempty"`
	// SkippedMembers are the clusters that were skipped when the stage completed. Undoing such a skip takes the stage up again.
	// +optional
	SkippedMembers MemberSet `json:"skippedMembers,omitempty"`
	// LateMembers are the clusters that were deferred when the stage went on to prove the change without them. They catch up beside the later stages.
	// +optional
	LateMembers MemberSet `json:"lateMembers,omitempty"`
	// MemberHash is what earlier releases stored in place of Members. It is read once, and then cleared.
	// +kubebuilder:validation:MaxLength=16
	// +optional
	MemberHash string `json:"memberHash,omitempty"`
	// Gates are those of the stage and its groups that the wave has reached.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=10020
	// +optional
	Gates []GateProgress `json:"gates,omitempty"`
}

// GatePhase is where a gate that has been reached stands.
// +kubebuilder:validation:Enum=Waiting;Open;Skipped;Failed
type GatePhase string

// The gate phases.
const (
	GateWaiting GatePhase = "Waiting"
	GateOpen    GatePhase = "Open"
	GateSkipped GatePhase = "Skipped"
	GateFailed  GatePhase = "Failed"
)

// GateProgress is one gate in the current wave.
type GateProgress struct {
	Name  Name      `json:"name"`
	Phase GatePhase `json:"phase"`
	// +optional
	Reason Reason `json:"reason,omitempty"`
	// +optional
	Message Message `json:"message,omitempty"`
	// StartTime is when the gate was reached.
	StartTime metav1.Time `json:"startTime"`
	// OpenTime is when it opened or, for a soak or a schedule that waits, when it is expected to.
	// +optional
	OpenTime *metav1.Time `json:"openTime,omitempty"`
	// Soaked is the healthy time that every cluster had before SoakingSince.
	// +optional
	Soaked Duration `json:"soaked,omitempty"`
	// SoakingSince is set while time counts for any of a soak's clusters.
	// +optional
	SoakingSince *metav1.Time `json:"soakingSince,omitempty"`
	// ParamHashes identify the values that the gate was measured with. If one changes, the gate begins again.
	// +optional
	ParamHashes ParamHashes `json:"paramHashes,omitempty"`
}

// ClusterSummary counts the clusters that share a reason, and names the first few.
type ClusterSummary struct {
	Reason Reason `json:"reason"`
	Count  int32  `json:"count"`
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=10
	Clusters []ClusterNote `json:"clusters"`
}

// ClusterNote says something about one cluster.
type ClusterNote struct {
	ClusterReference `json:",inline"`
	Message          Message `json:"message"`
}

// Halt is why a run stopped.
type Halt struct {
	Reason  Reason      `json:"reason"`
	Message Message     `json:"message"`
	Time    metav1.Time `json:"time"`
}

// RunEvent is something that happened in a run.
// +kubebuilder:validation:Enum=Started;Halted;Completed;ApprovalNeeded;ClusterFailed;Retried;WaveStarted;GateOpened;StageCompleted;ProofLost;Cancelled;Action;Rule;StepEnded
type RunEvent string

// The run events.
const (
	EventStarted        RunEvent = "Started"
	EventHalted         RunEvent = "Halted"
	EventCompleted      RunEvent = "Completed"
	EventApprovalNeeded RunEvent = "ApprovalNeeded"
	EventClusterFailed  RunEvent = "ClusterFailed"
	EventRetried        RunEvent = "Retried"
	EventWaveStarted    RunEvent = "WaveStarted"
	EventGateOpened     RunEvent = "GateOpened"
	EventStageCompleted RunEvent = "StageCompleted"
	// EventProofLost is when gates that had begun or opened must be passed again.
	EventProofLost RunEvent = "ProofLost"
	EventCancelled RunEvent = "Cancelled"

	// These three are not in a run's history. They are notifications of the rest of its report: its AuditRecords, and its permits.
	EventAction    RunEvent = "Action"
	EventRule      RunEvent = "Rule"
	EventStepEnded RunEvent = "StepEnded"
)

// HistoryEntry is one event of a run.
type HistoryEntry struct {
	// Sequence rises by one with each entry.
	Sequence int32       `json:"sequence"`
	Time     metav1.Time `json:"time"`
	Event    RunEvent    `json:"event"`
	// +optional
	Wave Version `json:"wave,omitempty"`
	// +optional
	StageName Name    `json:"stageName,omitempty"`
	Message   Message `json:"message"`
}
