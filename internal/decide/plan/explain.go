package plan

import (
	"cmp"
	"slices"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
)

// summarize writes the counts, the waits and the exceptions of the current wave into the status.
func (r *runPlan) summarize() {
	var waiting, exceptions summaries
	for _, stage := range r.wave.stages {
		counts := api.Counts{}
		stage.each(func(g *waveGroup, s *standing) {
			counts.Clusters++
			message := func() api.Message { return r.explain(stage, g, s).Message }
			switch r.progressOf(stage, s) {
			case Done:
				counts.Done++
			case Updating:
				counts.Updating++
			case NotConcerned:
				counts.Excused++
			case Failed:
				counts.Failed++
				exceptions.add(s.member, s.reason, message)
			case Excused:
				counts.Excused++
				exceptions.add(s.member, s.reason, message)
			case Waiting:
				counts.Waiting++
				if stage == r.current && s.reason != "" {
					waiting.add(s.member, s.reason, message)
				}
			}
		})
		stage.progress.Counts = counts
	}
	for _, s := range r.wave.outside {
		exceptions.add(s.member, s.reason, func() api.Message { return s.message })
	}
	r.status.Waiting, r.status.Exceptions = waiting.sorted(), r.keepSuperseded(exceptions).sorted()
}

// keepSuperseded remembers the members that missed their image: the looks that showed it do not outlive a restart.
func (r *runPlan) keepSuperseded(exceptions summaries) summaries {
	isSuperseded := func(summary api.ClusterSummary) bool { return summary.Reason == api.ReasonImageSuperseded }
	known := slices.IndexFunc(r.status.Exceptions, isSuperseded)
	if known >= 0 && !slices.ContainsFunc(exceptions, isSuperseded) {
		return append(exceptions, r.status.Exceptions[known])
	}
	return exceptions
}

// progressOf excuses a stopped member once nothing else in its stage is left.
func (r *runPlan) progressOf(stage *waveStage, s *standing) Progress {
	if s.reason == api.ReasonClusterStopped && stage.progress.Phase != api.StagePending && !stage.busy() {
		return Excused
	}
	return s.progress
}

// explain gives a standing its message.
func (r *runPlan) explain(stage *waveStage, g *waveGroup, s *standing) api.Cause {
	switch {
	case s.message != "" || s.progress == Done:
		return api.Cause{Reason: s.reason, Message: s.message}
	case s.progress == Updating:
		if latest := s.member.Permits.Latest(); latest != nil && latest.HoldsSlot(r.now) && latest.Status.Phase != "" {
			return api.Summary(latest.Status.Conditions)
		}
		return api.Causef(api.ReasonUpdating, "The cluster has its permit")
	case s.reason == api.ReasonMissed && r.imagesOnly():
		return api.Causef(s.reason, "It is not seen to have the newest node images, and stage %q has finished. The next run takes it up", stage.planned.Name)
	case s.reason == api.ReasonMissed && r.wave.index < len(r.waves)-1:
		return api.Causef(s.reason, "It joined stage %q after the wave had passed. The next wave takes it up", stage.planned.Name)
	case s.reason == api.ReasonMissed:
		return api.Causef(s.reason, "It joined stage %q after the wave had passed. The next run takes it up", stage.planned.Name)
	case s.reason == api.ReasonWaitingForBump:
		return api.Causef(s.reason, "Its spec.topology.version is %s, not this run's %s", s.member.Desired, r.target())
	case s.progress == NotConcerned:
		return api.Cause{Message: api.Messagef("It has no step to %s in this run", r.wave.version)}
	case s.reason == api.ReasonWaitingForSlot:
		if g.spec.Name != "" && g.inFlight >= g.concurrency() {
			return api.Causef(s.reason, "Group %q upgrades %s at a time", g.spec.Name, clusters(g.concurrency()))
		}
		return api.Causef(s.reason, "Stage %q upgrades %s at a time", stage.planned.Name, clusters(stage.live.concurrency()))
	case r.current != nil && stage != r.current:
		return api.Causef(api.ReasonWaitingForStage, "Waiting for stage %q to prove %s. See: kubectl sluice get %s", r.current.planned.Name, r.waveName(), r.run.Name)
	}
	return cmp.Or(g.cause, r.cause)
}

func (r *runPlan) waveName() string {
	if r.imagesOnly() {
		return "the new node images"
	}
	return r.wave.version.String()
}

func (r *runPlan) standings() []Standing {
	if !r.Explain || r.wave == nil {
		return nil
	}
	all := make([]Standing, 0, len(r.Members))
	for _, stage := range r.wave.stages {
		stage.each(func(g *waveGroup, s *standing) {
			all = append(all, Standing{Member: s.member, Progress: r.progressOf(stage, s), Next: s.next, Cause: r.explain(stage, g, s)})
		})
	}
	for _, s := range r.wave.outside {
		all = append(all, Standing{Member: s.member, Progress: s.progress, Cause: api.Cause{Reason: s.reason, Message: s.message}})
	}
	return all
}
