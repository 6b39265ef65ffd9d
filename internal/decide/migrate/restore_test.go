package migrate

import (
	"slices"
	"testing"
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/remedy"
)

// restore creates the migration again from a copy, without its status.
func (w *world) restore(backup *api.NodePoolMigration) {
	w.Migration, w.Observation = backup.DeepCopy(), nil
	w.Migration.UID, w.Migration.Status = w.Migration.UID+"-again", api.NodePoolMigrationStatus{}
}

func (w *world) wantRetryAdvised() {
	w.t.Helper()
	if retry := remedy.RetryMigration(w.Cluster.Key, "old"); !slices.Contains(w.Migration.Status.Remedies, retry) {
		w.t.Errorf("the remedies %v lack %v", w.Migration.Status.Remedies, retry)
	}
}

func TestAFailureOutlivesTheStatus(t *testing.T) {
	w := newWorld(t)
	w.blockDrain()
	w.until(api.ReasonDrainTimedOut)
	w.budgets[0].Status.DesiredHealthy, w.Migration.Status = 2, api.NodePoolMigrationStatus{}
	w.stays(api.MigrationFailed, api.ReasonDrainTimedOut)
	if w.wantRetryAdvised(); len(w.evicted) > 0 {
		t.Errorf("it evicted %v with no retry", w.evicted)
	}
	w.retry()
	if w.until(api.ReasonCompleted); len(w.Migration.Status.Remedies) > 0 {
		t.Errorf("it has completed, and advises %v", w.Migration.Status.Remedies)
	}
}

func TestAMigrationThatWasCalledOffDoesNotGoOnWhenItIsRestored(t *testing.T) {
	for _, backedUpAt := range []api.Reason{api.ReasonInspecting, api.ReasonProvisioning, api.ReasonDraining} {
		t.Run(string(backedUpAt), func(t *testing.T) {
			w := newWorld(t)
			w.addService()
			w.until(backedUpAt)
			backup := w.Migration.DeepCopy()
			for w.delete(); w.Migration.Unfinished(); {
				w.step()
			}

			// The migration comes back before its Cluster does.
			cluster := w.Cluster
			w.restore(backup)
			w.Cluster, w.held = nil, true
			w.until(api.ReasonClusterNotFound)
			w.Cluster, w.held = cluster, false
			w.stays(api.MigrationFailed, api.ReasonRestored)
			w.Migration.Status = api.NodePoolMigrationStatus{}
			w.stays(api.MigrationFailed, api.ReasonRestored)
			if w.wantRetryAdvised(); len(w.cordoned())+len(w.evicted) > 0 {
				t.Errorf("it cordoned %v and evicted %v", w.cordoned(), w.evicted)
			}
			w.retry()
			w.until(api.ReasonCompleted)
		})
	}
}

func TestARestoredMigrationWithNothingLeftToDrainCompletes(t *testing.T) {
	w := newWorld(t)
	w.until(api.ReasonRemovingPool)
	w.restore(w.Migration)
	w.until(api.ReasonCompleted)
}

func TestDeletingAStrategyDoesNotEndItsFreeze(t *testing.T) {
	w := newWorld(t)
	w.freeze()
	w.until(api.ReasonFrozen)
	w.Strategies = nil
	w.stays(api.MigrationFailed, api.ReasonStrategyNotFound, `"shop"`)
	w.wantUntouched()
	w.wantRetryAdvised()
	w.retry()
	w.until(api.ReasonCompleted)
}

func TestDeletingAStrategyThatSetsNoHoursChangesNothing(t *testing.T) {
	w := newWorld(t)
	w.freeze().Spec.Freezes = nil
	w.until(api.ReasonProvisioning)
	w.Strategies = nil
	w.until(api.ReasonCompleted)
}

func TestEachNodeWaitsForTheStagesWindow(t *testing.T) {
	w := newWorld(t)
	w.addService()
	w.until(api.ReasonProvisioning)
	w.stageWindow("prod")
	w.stays(api.MigrationProvisioning, api.ReasonWindowClosed, "stage's window", "22:00")
	if opening := time.Date(2026, 3, 2, 22, 0, 0, 0, time.UTC); !w.last.WakeAt.Equal(opening) || len(w.cordoned()) > 0 {
		t.Errorf("it wakes at %s, and has cordoned %v", w.last.WakeAt, w.cordoned())
	}
	w.now = w.last.WakeAt
	w.until(api.ReasonCompleted)
}
