package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// MaxProofsPerStage is how many proofs a strategy keeps for each stage. The oldest goes first.
const MaxProofsPerStage = 4

// MemberSet names some clusters by their UIDs, compactly: four bytes of a hash for each, sorted, in base64.
// +kubebuilder:validation:MaxLength=53336
type MemberSet string

// Proof is the evidence that a stage has proven a change. Other runs of the strategy may rely on it.
type Proof struct {
	StageName Name `json:"stageName"`
	// Change is what was proven, such as v1.35.2.
	// +kubebuilder:validation:MaxLength=320
	Change string `json:"change"`
	// RunRef is the run that made the proof. It is left out where that is not known.
	// +optional
	RunRef *RunReference `json:"runRef,omitempty"`
	// Gates are the after-gates, of the stage and of its groups, that were passed.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=5010
	// +optional
	Gates []Name `json:"gates,omitempty"`
	// SkippedGates are those of the Gates that a person skipped. The proof lasts only while its run skips them.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=1000
	// +optional
	SkippedGates []Name `json:"skippedGates,omitempty"`
	// Time is when the stage proved the change.
	// +optional
	Time *metav1.Time `json:"time,omitempty"`
	// Members are the clusters that had the change while the gates were passed.
	Members MemberSet `json:"members"`
	// GatesHash identifies the rules that the stage's after-gates had.
	// +kubebuilder:validation:MaxLength=16
	GatesHash string `json:"gatesHash"`
	// SelectorHash identifies the selectors that the stage had.
	// +kubebuilder:validation:MaxLength=16
	SelectorHash string `json:"selectorHash"`
}

// MaxRejections is how many rejections a run remembers.
const MaxRejections = 200

// Rejection is a run's own record that somebody rejected a gate. Deleting the UpdateApproval does not take it back.
type Rejection struct {
	// RunRef is the run on which the gate was rejected: this one, or another of its strategy.
	RunRef   RunReference `json:"runRef"`
	GateName Name         `json:"gateName"`
	// Wave is empty in a run that changes no version.
	// +optional
	Wave Version `json:"wave,omitempty"`
	// Attempt is that run's attempt at the time.
	// +optional
	Attempt int32       `json:"attempt,omitempty"`
	Time    metav1.Time `json:"time"`
}
