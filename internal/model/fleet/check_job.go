package fleet

import (
	"time"

	"k8s.io/apimachinery/pkg/types"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
)

// Purpose is what a cluster's check is made for. Its Jobs hold its results, so they are kept for as long as the purpose lasts.
type Purpose struct {
	At api.CheckPoint
	// Permit is the step that an AfterControlPlane or AfterCluster check belongs to. The other points belong to an attempt of a run.
	Permit  types.UID
	Run     api.RunReference
	Attempt int32
	// Sequence is that of the permit which a BeforeCluster check stands before.
	Sequence int32
	// Gate is the soak of a DuringSoak check, and Since when it began.
	Gate  api.Name
	Since time.Time
}

// JobTry is one of the Jobs of an occasion. It is stored on the Job, so that a restart finds the count where it was.
type JobTry struct {
	// Number counts from 1.
	Number int
	// BadBefore is how many earlier ones have failed.
	BadBefore int
}

// CheckJob is a check's Job as its cluster has it.
type CheckJob struct {
	JobTry
	Name string
	// Variant is that of the CheckID which it was made for.
	Variant  string
	Deleting bool
	// Outcome is Passed or Bad once it has Ended. Until then it is Running, or Pending while its pod cannot start.
	Outcome Outcome
	Ended   time.Time
	Message string
}

// JobProgress is how far a series has come through its Jobs.
type JobProgress struct {
	// Seen is the number of the last Job that is known to have been made, and Counted that of the last one whose end is in the series.
	Seen, Counted int
	// NextRead is when the cluster is worth reading again.
	NextRead time.Time
}

// JobLabel is the same on all Jobs of one check on one occasion, whatever their variant.
func (id CheckID) JobLabel() string {
	// Two hashes, since a Job that is taken for another's would pass a check.
	return Hash(id.Occasion, string(id.Name), id.Cluster.String()) + Hash(id.Cluster.String(), string(id.Name), id.Occasion)
}
