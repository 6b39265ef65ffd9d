package channel

import (
	"encoding/json"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
)

// maxRecordSize is a quarter of what all the annotations of an object may have.
const maxRecordSize = 64 << 10

// record keeps the deletion of a run, or the loss of the status, from starting an upgrade. It is stored in an annotation.
type record struct {
	// Awaited is the run that keeps the profile from creating another. It stays here after it has been deleted.
	Awaited *awaitedRun `json:"awaited,omitempty"`
	// Skipped are the entries of status.runs that have skips. The skips themselves are left out if they do not fit.
	Skipped []api.ProfileRun `json:"skipped,omitempty"`
}

type awaitedRun struct {
	Name string `json:"name"`
	// Attempt is the run's AttemptAnnotation. It tells the run from another of that name, as a UID would not after a restore.
	Attempt string `json:"attempt,omitempty"`
	// Prunable is true for an automatic run that was neither suspended nor halted when it was last seen.
	Prunable bool `json:"prunable,omitempty"`
}

// Mark brings the profile's annotation to the decision.
func (d *Decision) Mark(profile *api.AutoUpgradeProfile) {
	if d.record == "" {
		delete(profile.Annotations, api.ProfileRecordAnnotation)
		return
	}
	metav1.SetMetaDataAnnotation(&profile.ObjectMeta, api.ProfileRecordAnnotation, d.record)
}

// loadRecord reads the annotation, and fills in what the status has lost.
func (e *evaluation) loadRecord() {
	var stored record
	if json.Unmarshal([]byte(e.Profile.Annotations[api.ProfileRecordAnnotation]), &stored) != nil {
		stored = record{Awaited: awaitedInStatus(&e.Profile.Status)}
	}
	e.awaited = stored.Awaited
	for _, entry := range stored.Skipped {
		if e.lastRun(entry.Release) != nil {
			continue
		}
		if skipsAreLost := len(entry.Skip) == 0 && e.ownRun(entry.Name) == nil; skipsAreLost {
			e.awaited = &awaitedRun{Name: entry.Name}
		}
		e.Status.Runs = append(e.Status.Runs, entry)
	}
}

func awaitedInStatus(status *api.AutoUpgradeProfileStatus) *awaitedRun {
	for _, entry := range status.Runs {
		if entry.Name == status.ActiveRun && entry.CompletionTime == nil {
			going := api.Summary(status.Conditions).Reason == api.ReasonUpdating
			return &awaitedRun{Name: entry.Name, Attempt: entry.Release + "/" + entry.Work, Prunable: going}
		}
	}
	return nil
}

// encodeRecord returns the annotation's value, which is empty if there is nothing to remember.
func (e *evaluation) encodeRecord() string {
	next := record{Awaited: e.awaited}
	for _, entry := range e.Status.Runs {
		if len(entry.Skip) > 0 {
			next.Skipped = append(next.Skipped, api.ProfileRun{Release: entry.Release, Name: entry.Name, Skip: entry.Skip})
		}
	}
	if next.Awaited == nil && len(next.Skipped) == 0 {
		return ""
	}
	encoded, _ := json.Marshal(next) // plain data always encodes
	if len(encoded) > maxRecordSize {
		for i := range next.Skipped {
			next.Skipped[i].Skip = nil
		}
		encoded, _ = json.Marshal(next)
	}
	return string(encoded)
}

// followAwaited finds out what has become of the awaited run.
// Any run that is deleted unfinished counts as stopped: a person may have suspended it just before.
func (e *evaluation) followAwaited() {
	if e.awaited == nil {
		return
	}
	i := slices.IndexFunc(e.Runs, func(run api.UpdateRun) bool {
		same := run.Name == e.awaited.Name && run.Annotations[api.AttemptAnnotation] == e.awaited.Attempt
		replaces := run.Annotations[api.ReplacesAnnotation] == e.awaited.Name && !completed(&run)
		inItsPlace := same || replaces
		return inItsPlace && run.Spec.StrategyName == e.spec.StrategyName
	})
	switch {
	case i >= 0 && !completed(&e.Runs[i]):
		e.await(&e.Runs[i])
	case i >= 0, e.awaited.Prunable && e.prunesAtOnce():
		e.awaited = nil
	default:
		e.deletedRun = e.awaited.Name
	}
}

// await remembers a run, unless a deleted one has yet to be replaced.
func (e *evaluation) await(run *api.UpdateRun) {
	if e.deletedRun == "" {
		prunable := run.Labels[api.AutomaticLabel] != "" && !run.Spec.Suspend && !halted(run)
		e.awaited = &awaitedRun{Name: run.Name, Attempt: run.Annotations[api.AttemptAnnotation], Prunable: prunable}
	}
}

// prunesAtOnce reports whether a run can be pruned before the profile has seen it complete.
func (e *evaluation) prunesAtOnce() bool {
	return e.Strategy != nil && ptr.Deref(e.Strategy.Spec.HistoryLimit, api.DefaultHistoryLimit) == 0
}
