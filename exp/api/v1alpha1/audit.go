package v1alpha1

import (
	"encoding/json"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// AuditAction is something that a person did, and that bears on a run.
type AuditAction string

// The audit actions.
const (
	AuditCreate  AuditAction = "Create"
	AuditSuspend AuditAction = "Suspend"
	AuditResume  AuditAction = "Resume"
	AuditRetry   AuditAction = "Retry"
	AuditSkip    AuditAction = "Skip"
	AuditUnskip  AuditAction = "Unskip"
	AuditCancel  AuditAction = "Cancel"

	AuditSetParam   AuditAction = "SetParam"
	AuditUnsetParam AuditAction = "UnsetParam"

	AuditBump           AuditAction = "Bump"
	AuditUnbump         AuditAction = "Unbump"
	AuditApprove        AuditAction = "Approve"
	AuditReject         AuditAction = "Reject"
	AuditDeleteDecision AuditAction = "DeleteDecision"
	AuditBreakGlass     AuditAction = "BreakGlass"
	AuditAbort          AuditAction = "Abort"
	AuditRollback       AuditAction = "Rollback"
	AuditForce          AuditAction = "Force"
	AuditDefer          AuditAction = "Defer"
	AuditExpedite       AuditAction = "Expedite"
	AuditDeleteOverride AuditAction = "DeleteOverride"
	AuditDeleteForce    AuditAction = "DeleteForce"
	AuditDeleteStep     AuditAction = "DeleteStep"

	// AuditRule is nobody's act. It is one of the strategy's rules as the run first found it, and AuditChangeRule is a later change of one.
	AuditRule       AuditAction = "Rule"
	AuditChangeRule AuditAction = "ChangeRule"
)

// AuditRecord says who did something that bears on a run, and when.
type AuditRecord struct {
	// Sequence rises by one with each record.
	Sequence int32       `json:"sequence,omitempty"`
	Time     metav1.Time `json:"time"`
	// User is empty where that is not known.
	User   string      `json:"user"`
	Action AuditAction `json:"action"`
	// Subject is what it was done to, such as a Skip's Subject, or the attempt of a retry.
	Subject string `json:"subject,omitempty"`
	// Comment is the person's own reason, or the value of a rule.
	Comment string `json:"comment,omitempty"`
	// Key identifies an act on another object than the run, so that it is recorded once.
	Key string `json:"key,omitempty"`
}

// Audit returns the run's records, oldest first.
func (r *UpdateRun) Audit() ([]AuditRecord, error) {
	var records []AuditRecord
	if text := r.Annotations[AuditAnnotation]; text != "" {
		if err := json.Unmarshal([]byte(text), &records); err != nil {
			return nil, fmt.Errorf("reading annotation %s of run %q: %w", AuditAnnotation, r.Name, err)
		}
	}
	for i := range records {
		if records[i].Sequence == 0 { // an earlier release stored it
			records[i].Sequence = int32(i + 1)
		}
	}
	return records, nil
}

// Author says who last wrote a Cluster's version, or a strategy's spec. It is the value of the AuthorAnnotation.
type Author struct {
	User string      `json:"user"`
	Time metav1.Time `json:"time"`
}

// AuthorOf reads an object's AuthorAnnotation. It is zero if there is none that can be read.
func AuthorOf(object metav1.Object) (author Author) {
	if text := object.GetAnnotations()[AuthorAnnotation]; text != "" && json.Unmarshal([]byte(text), &author) != nil {
		return Author{}
	}
	return author
}

// String returns the value for the annotation.
func (a Author) String() string {
	text, _ := json.Marshal(a) // a string and a time always encode
	return string(text)
}
