package migrate

import (
	"encoding/json"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
)

// record keeps a restore, a lost status or a deleted strategy from starting a drain. It is stored in an annotation.
type record struct {
	// UID is the migration's own. A copy of the migration has another.
	UID types.UID `json:"uid,omitempty"`
	// Strategies are those whose freezes or windows apply to the migration.
	Strategies []string `json:"strategies,omitempty"`
	// FailedAttempt and FailureReason are set while the migration has failed.
	FailedAttempt int32      `json:"failedAttempt,omitempty"`
	FailureReason api.Reason `json:"failureReason,omitempty"`
}

func recordOf(migration *api.NodePoolMigration) (stored record) {
	if json.Unmarshal([]byte(migration.Annotations[api.MigrationRecordAnnotation]), &stored) != nil {
		return record{}
	}
	return stored
}

// updateRecord changes what is known of the cluster only while the cluster is in reach, which is when interruption compares it.
func (e *evaluation) updateRecord() {
	next, status := &e.next.record, &e.next.Status
	if next.UID == "" {
		next.UID = e.Migration.UID
	}
	if e.outOfReach().IsZero() {
		next.UID, next.Strategies = e.Migration.UID, e.strategiesWithHours()
	}
	next.FailedAttempt, next.FailureReason = 0, ""
	if status.Phase == api.MigrationFailed {
		next.FailedAttempt, next.FailureReason = status.Attempt, api.Summary(status.Conditions).Reason
	}
}

// lostFailure returns the failure of this attempt, if only the record still knows of it.
func (e *evaluation) lostFailure() api.Cause {
	if stored := &e.next.record; stored.FailureReason != "" && e.spec.Attempt <= stored.FailedAttempt {
		return api.Causef(stored.FailureReason, "Attempt %d failed, and the details were lost with the migration's status", stored.FailedAttempt)
	}
	return api.Cause{}
}

// interruption says why a person must confirm that the migration is to go on, and is zero if nobody has to.
func (e *evaluation) interruption() api.Cause {
	if !e.outOfReach().IsZero() {
		return api.Cause{}
	}
	if nothingLeftToDrain := e.begun() && e.Topology.Pool(e.spec.PoolName) == nil; nothingLeftToDrain {
		return api.Cause{}
	}
	stored := &e.next.record
	if stored.UID != "" && stored.UID != e.Migration.UID {
		return api.Causef(api.ReasonRestored, "The migration is a moved or restored copy, and the original may have been called off")
	}
	for _, name := range stored.Strategies {
		if !slices.ContainsFunc(e.Strategies, func(strategy api.UpdateStrategy) bool { return strategy.Name == name }) {
			return api.Causef(api.ReasonStrategyNotFound, "Strategy %q, whose freezes and windows applied to the migration, has been deleted", name)
		}
	}
	return api.Cause{}
}
