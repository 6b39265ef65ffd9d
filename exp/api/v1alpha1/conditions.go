package v1alpha1

import (
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Condition returns the cause as a condition.
func (c Cause) Condition(conditionType string, status metav1.ConditionStatus, generation int64, now time.Time) metav1.Condition {
	return metav1.Condition{
		Type: conditionType, Status: status, Reason: string(c.Reason), Message: string(c.Message),
		ObservedGeneration: generation, LastTransitionTime: metav1.NewTime(now.Truncate(time.Second)),
	}
}

// Summarize makes one of ReadyCondition, ReconcilingCondition and StalledCondition true. Ready always carries the cause.
func Summarize(conditions *[]metav1.Condition, trueType string, cause Cause, generation int64, now time.Time) {
	for _, conditionType := range []string{ReadyCondition, ReconcilingCondition, StalledCondition} {
		switch conditionType {
		case trueType:
			meta.SetStatusCondition(conditions, cause.Condition(conditionType, metav1.ConditionTrue, generation, now))
		case ReadyCondition:
			meta.SetStatusCondition(conditions, cause.Condition(conditionType, metav1.ConditionFalse, generation, now))
		default:
			meta.RemoveStatusCondition(conditions, conditionType)
		}
	}
}

// Summary returns the cause that Summarize set last.
func Summary(conditions []metav1.Condition) Cause {
	ready := meta.FindStatusCondition(conditions, ReadyCondition)
	if ready == nil {
		return Cause{}
	}
	return Cause{Reason: Reason(ready.Reason), Message: Message(ready.Message)}
}
