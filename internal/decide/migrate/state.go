// Package migrate decides how a NodePoolMigration goes on. It is a pure function from a state and a time to the next step.
package migrate

import (
	"encoding/json"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/nodepool"
)

// State is all that a migration's next step depends on. Decide changes none of it.
//
// Topology, Permits and Migrations must be read live, and after Migration itself. The pool is added only by a
// migration that already has its claim, so whatever began before that claim is seen, and whatever comes later is refused.
type State struct {
	Migration *api.NodePoolMigration
	// Cluster and Topology are nil if there is no such Cluster.
	Cluster  *fleet.Cluster
	Topology *nodepool.Topology
	// Permits and Migrations are all that name the cluster.
	Permits    []api.ClusterUpdate
	Migrations []api.NodePoolMigration
	Strategies []api.UpdateStrategy
	// Observation is the latest, or nil.
	Observation *nodepool.Observation
	// EditError is why the last edit of the topology was neither made nor refused.
	EditError string
}

// Decision is what to write, in the order of its fields.
type Decision struct {
	Status api.NodePoolMigrationStatus
	// Claimed is whether the migration is to have its finalizer.
	Claimed bool
	State   api.RunState

	Add *nodepool.Addition
	// Remove takes the old pool out of the topology.
	Remove bool

	// Work is to be done in the background, once in Every. It is nil if there is nothing to do or to read.
	Work  *nodepool.Work
	Every time.Duration
	// WakeAt is when the decision changes even if nothing else does. It is zero if it never would.
	WakeAt time.Time

	record record
}

// Mark brings a migration's finalizer and annotations to the decision.
func (d *Decision) Mark(migration *api.NodePoolMigration) {
	if d.Claimed != migration.Unfinished() {
		migration.Finalizers = slices.DeleteFunc(migration.Finalizers, func(name string) bool { return name == api.MigrationFinalizer })
		if d.Claimed {
			migration.Finalizers = append(migration.Finalizers, api.MigrationFinalizer)
		}
	}
	encoded, _ := json.Marshal(d.record) // plain data always encodes
	metav1.SetMetaDataAnnotation(&migration.ObjectMeta, api.MigrationRecordAnnotation, string(encoded))
	if d.State == "" {
		delete(migration.Annotations, api.StateAnnotation)
		return
	}
	metav1.SetMetaDataAnnotation(&migration.ObjectMeta, api.StateAnnotation, string(d.State))
	if start := d.Status.StartTime; start != nil {
		metav1.SetMetaDataAnnotation(&migration.ObjectMeta, api.StartTimeAnnotation, start.UTC().Format(time.RFC3339))
	}
}

// How often a migration observes its cluster.
const (
	whileDraining = 5 * time.Second
	whileWaiting  = 10 * time.Second
	whileResting  = 30 * time.Second
	whileClosed   = 5 * time.Minute

	// maxObservationAge is how old an observation may be for something new to begin on it.
	maxObservationAge = 2 * time.Minute
)
