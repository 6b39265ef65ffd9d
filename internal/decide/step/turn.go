package step

import (
	"cmp"
	"slices"
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/remedy"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// Bounds of a hold's retry. CAPI reconciles the Cluster for each retry, so thousands cannot all ask often.
const (
	minRetry          = time.Second
	minRetryWhenStuck = 10 * time.Second
	maxRetryWhenNear  = 20 * time.Second
	// MaxRetry is the longest that CAPI keeps a hold.
	MaxRetry = 2 * time.Minute
	// retriesPerSecond is about how often all the clusters of one queue ask together.
	retriesPerSecond = 10
)

// justNow is how long after a change its effects are expected at any moment. Stored times are cut to the second.
const justNow = 2 * time.Second

// backOff keeps the time that a retry adds to a twentieth of the time already waited.
func backOff(since, now time.Time, longest time.Duration) time.Duration {
	return min(max(now.Sub(since)/20, minRetry), longest).Truncate(time.Second)
}

// awaitPermit holds a cluster that has no permit, and says whose turn it is.
func (s *Situation) awaitPermit(next version.Version, now time.Time) Verdict {
	member := &s.Member
	if problem := member.Placement.Problem; !problem.IsZero() {
		return hold(maxRetryWhenNear, problem)
	}
	if failure := member.Permits.Failure(); failure != nil && failure.ChangesVersion() {
		return s.awaitPermitProgress(failure, "", now)
	}
	run := s.runFor(next)
	if run == nil {
		cause := api.Causef(api.ReasonPlanning, "Waiting for a run of strategy %q to take the cluster to %s", s.Strategy.Name, next)
		return hold(backOff(member.Changed, now, MaxRetry), cause.Advise("See", remedy.ShowCluster(member.Key)))
	}
	current, own := stageIndex(run, run.Status.CurrentStage), stageIndex(run, member.Placement.Stage)
	return hold(retryFor(run, current, own, now), s.whoseTurn(run, next, now))
}

// whoseTurn says why a run has not permitted the cluster's next step.
func (s *Situation) whoseTurn(run *api.UpdateRun, next version.Version, now time.Time) api.Cause {
	if cause := cmp.Or(s.skippedBy(run), s.runHold(run), s.Member.Deferred(now)); !cause.IsZero() {
		return cause
	}
	stage, wave, own := currentStage(run), run.Status.CurrentWave, s.Member.Placement.Stage
	showRun, showCluster := remedy.ShowRun(run.Name), remedy.ShowCluster(s.Member.Key)
	switch {
	case stage.Name == "" || stageIndex(run, own) < 0:
		return api.Causef(api.ReasonPlanning, "Waiting for run %q", run.Name).Advise("See", showCluster)
	case stage.Name != own || version.Of(wave).Less(next):
		return api.Causef(api.ReasonWaitingForStage, "Waiting for stage %q to prove %s", stage.Name, wave).Advise("See", showRun)
	case stage.Phase == api.StageBeforeGates && len(stage.Gates) > 0:
		return api.Causef(api.ReasonWaitingForStage, "Waiting for gate %q of stage %q", stage.Gates[len(stage.Gates)-1].Name, stage.Name).Advise("See", showRun)
	}
	return cmp.Or(s.closedHours(now), api.Causef(api.ReasonWaitingForSlot, "Waiting for its turn in stage %q", stage.Name).Advise("See", showCluster))
}

// runFor returns the unfinished run that will permit the cluster's next step, or nil.
func (s *Situation) runFor(next version.Version) *api.UpdateRun {
	for i := range s.Runs {
		run := &s.Runs[i]
		if run.Status.Phase.Ended() {
			continue
		}
		if s.Strategy.Spec.VersionSource.FollowsBumps() {
			if version.Of(run.Spec.Upgrade.KubernetesVersion) == s.Member.Goal() {
				return run
			}
		} else if slices.Contains(run.Status.Waves, next.API()) {
			return run
		}
	}
	return nil
}

// retryFor is short when the release is near: the cluster is in or next to the current stage, the queue is short, and no gate is known to stay closed.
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
