package view

import (
	"slices"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
)

// outlasted reports whether a step ended only once its run was cancelled. The run's counts still have it as updating.
func outlasted(status *api.UpdateRunStatus, stage api.Name, step *Cluster) bool {
	wasInFlight := status.Phase == api.RunCancelled && progressOf(status, stage).Updating > 0
	return wasInFlight && !step.CompletionTime.IsZero() && !step.CompletionTime.Before(timeOf(status.CompletionTime))
}

// caughtUp is a stage's progress, with the steps that a cancellation found in flight counted as their permits now have them.
func caughtUp(status *api.UpdateRunStatus, stage api.Name, clusters placed) *api.StageProgress {
	progress := *progressOf(status, stage)
	if status.Phase != api.RunCancelled {
		return &progress
	}
	var late []Cluster
	var since api.Counts
	for _, group := range clusters[stage] {
		for _, step := range group {
			if step.Progress == Updating {
				count(&since, Updating, 1)
			} else if outlasted(status, stage, &step) {
				late = append(late, step)
			}
		}
	}
	// A step that ended in the second of the cancellation may be counted already.
	slices.SortFunc(late, func(a, b Cluster) int { return b.CompletionTime.Compare(a.CompletionTime) })
	for _, step := range late {
		if since.Clusters < progress.Updating {
			count(&since, step.Progress, 1)
		}
	}
	progress.Updating, since.Clusters = 0, 0
	progress.Counts = Sum(progress.Counts, since)
	return &progress
}
