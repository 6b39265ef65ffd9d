// Package notify tells people what happened in a run: which events are still to be sent, in what words, and where to.
package notify

import (
	"encoding/json"
	"maps"
	"slices"
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
)

// Mark identifies the last history entry that a notification has dealt with. The zero value is before the first.
type Mark struct {
	Sequence int32 `json:"sequence,omitempty"`
	// Time, in Unix seconds, tells the entry from one of the same sequence in a history that began again after a restore.
	Time int64 `json:"time,omitempty"`
}

// MarkOf returns the mark for having dealt with the entry.
func MarkOf(entry *api.HistoryEntry) Mark {
	return Mark{Sequence: entry.Sequence, Time: entry.Time.Unix()}
}

// Remaining returns the entries after the mark. If the history began again or was trimmed past the mark, that is all of them.
func (m Mark) Remaining(history []api.HistoryEntry) []api.HistoryEntry {
	return history[1+slices.IndexFunc(history, func(entry api.HistoryEntry) bool { return MarkOf(&entry) == m }):]
}

// Progress is how far each of a strategy's notifications has got with one run.
type Progress map[api.Name]Mark

// ProgressOf reads a run's api.NotifiedAnnotation, and brings it in line with the strategy's notifications.
//
// Every run gets the annotation when it is first seen, even where there are no notifications. So a run without it is new, and
// is told from its start; and a notification that it does not name was added later, and starts at the history's end.
func ProgressOf(run *api.UpdateRun, notifications []api.Notification) Progress {
	stored, seen := storedProgress(run)
	progress := make(Progress, len(notifications))
	for _, notification := range notifications {
		mark, known := stored[notification.Name]
		if history := run.Status.History; seen && !known && len(history) > 0 {
			mark = MarkOf(&history[len(history)-1])
		}
		progress[notification.Name] = mark
	}
	return progress
}

// storedProgress takes an annotation that it cannot read for none, since repeating events is better than losing them.
func storedProgress(run *api.UpdateRun) (Progress, bool) {
	var stored Progress
	if err := json.Unmarshal([]byte(run.Annotations[api.NotifiedAnnotation]), &stored); err != nil {
		return nil, false
	}
	return stored, stored != nil
}

// StoredIn reports whether the run's annotation says the same.
func (p Progress) StoredIn(run *api.UpdateRun) bool {
	stored, seen := storedProgress(run)
	return seen && maps.Equal(stored, p)
}

// String returns the value for the annotation.
func (p Progress) String() string {
	text, _ := json.Marshal(map[api.Name]Mark(p)) // strings and integers always encode
	return string(text)
}

// Awaits reports whether a notification has yet to get one of the run's events of the last week, so that pruning the run would lose it.
func Awaits(run *api.UpdateRun, notifications []api.Notification, now time.Time) bool {
	const patience = 7 * 24 * time.Hour
	progress := ProgressOf(run, notifications)
	return slices.ContainsFunc(notifications, func(to api.Notification) bool {
		return slices.ContainsFunc(progress[to.Name].Remaining(run.Status.History), func(entry api.HistoryEntry) bool {
			return slices.Contains(to.Events, entry.Event) && now.Sub(entry.Time.Time) < patience
		})
	})
}
