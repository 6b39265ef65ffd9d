package step

import (
	"slices"
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// Bounds of a hold's retry. CAPI reconciles the Cluster for each retry, so thousands cannot all ask often.
const (
	minRetry          = time.Second
	minRetryWhenStuck = 10 * time.Second
	maxRetryWhenNear  = 20 * time.Second
	MaxRetry          = 2 * time.Minute
	// retriesPerSecond is about how often all the clusters of one queue ask together.
	retriesPerSecond = 10
)

// backOff keeps the time that a retry adds to a twentieth of the time already waited.
func backOff(since, now time.Time, longest time.Duration) time.Duration {
	return min(max(now.Sub(since)/20, minRetry), longest).Truncate(time.Second)
}

// awaitPermit holds a cluster that has no permit, and says whose turn it is.
func (s *Situation) awaitPermit(next version.Version, now time.Time) Verdict {
	member := &s.Member
	if problem := member.Placement.Problem; !problem.IsZero() {
		return hold(maxRetryWhenNear, "%s", problem.Message)
	}
	if failure := member.Permits.Failure(); failure != nil && failure.ChangesVersion() {
		return s.awaitPermitProgress(failure, "", now)
	}
	run := s.runFor(next)
	if run == nil {
		return hold(backOff(member.Changed, now, MaxRetry), "Waiting for a run of strategy %q to take the cluster to %s. See: kubectl sluice why %s", s.Strategy.Name, next, member.Key)
	}
	status := &run.Status
	current := slices.IndexFunc(status.Stages, func(stage api.StageProgress) bool { return stage.Name == status.CurrentStage })
	own := slices.IndexFunc(status.Stages, func(stage api.StageProgress) bool { return stage.Name == member.Placement.Stage })
	retry := retryFor(run, current, own, now)
	if restraint := s.runRestraint(run, now); !restraint.IsZero() {
		return hold(retry, "%s", restraint.Message)
	}
	switch {
	case current < 0 || own < 0:
		return hold(retry, "Waiting for run %q. See: kubectl sluice why %s", run.Name, member.Key)
	case own != current || version.Of(status.CurrentWave).Less(next):
		return hold(retry, "Waiting for stage %q to prove %s. See: kubectl sluice get %s", status.CurrentStage, status.CurrentWave, run.Name)
	}
	if gates := status.Stages[own].Gates; status.Stages[own].Phase == api.StageBeforeGates && len(gates) > 0 {
		return hold(retry, "Waiting for gate %q of stage %q. See: kubectl sluice get %s", gates[len(gates)-1].Name, status.CurrentStage, run.Name)
	}
	return hold(retry, "Waiting for its turn in stage %q. See: kubectl sluice why %s", status.CurrentStage, member.Key)
}

// runFor returns the unfinished run that will permit the cluster's next step, or nil.
func (s *Situation) runFor(next version.Version) *api.UpdateRun {
	for i := range s.Runs {
		run := &s.Runs[i]
		if run.Status.Phase == api.RunCompleted {
			continue
		}
		if s.Strategy.Spec.VersionSource == api.VersionSourceCluster {
			if version.Of(run.Spec.Upgrade.KubernetesVersion) == s.Member.Desired {
				return run
			}
		} else if slices.Contains(run.Status.Waves, next.API()) {
			return run
		}
	}
	return nil
}

// retryFor is short when release is near: in or next to the current stage, behind a short queue, with no gate known to stay shut.
func retryFor(run *api.UpdateRun, current, own int, now time.Time) time.Duration {
	since := run.CreationTimestamp.Time
	if history := run.Status.History; len(history) > 0 {
		since = history[len(history)-1].Time.Time
	}
	if current < 0 || own < 0 {
		return backOff(since, now, maxRetryWhenNear)
	}
	longest, queue := MaxRetry, int32(0)
	if own == current || own == current+1 {
		longest = maxRetryWhenNear
	}
	retry := backOff(since, now, longest)
	for _, stage := range run.Status.Stages {
		queue += stage.Clusters - stage.Excused
	}
	retry = max(retry, time.Duration(queue)*time.Second/retriesPerSecond)
	if stage := &run.Status.Stages[current]; stage.Phase != api.StageUpdating {
		for _, gate := range stage.Gates {
			if gate.Phase == api.GateWaiting && gate.OpenTime != nil {
				retry = max(retry, gate.OpenTime.Sub(now)/4)
			}
		}
	}
	return min(retry, MaxRetry).Truncate(time.Second)
}
