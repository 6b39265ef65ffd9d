package judge

import (
	"cmp"
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
)

// This file has what the person on call and a cluster's team do.

// everyPart stands for all of a cluster among its stopped parts.
const everyPart = "*"

// interventionStored takes Sluice at its word once it says that an abort or a rollback is in effect.
func (j *Judge) interventionStored(w Write, old, object *api.Intervention) {
	if object == nil || w.User != Sluice || object.Status.Phase == "" {
		return
	}
	j.Report(judgeExplained("intervention "+object.Name, object.Cause()))
	c := j.cluster(object.Spec.ClusterName)
	latest := j.latestPermit(c)
	isTakenUp := latest == nil || latest.object.Spec.Intervention == nil
	if object.Status.Phase != api.InterventionInEffect || old.Status.Phase == api.InterventionInEffect || isTakenUp || c.now().strategy == "" {
		return
	}
	switch object.Cause().Reason {
	case api.ReasonAborted:
		c.stopped[everyPart] = true
	case api.ReasonRolledBack:
		c.stopped[object.Spec.Rollback.PoolName] = true
	}
}

// Sent says that Azure begins to upgrade a pool or, with "", a control plane.
func (j *Judge) Sent(name, pool string) {
	if c := j.cluster(name); c.stopped[everyPart] || c.stopped[pool] {
		j.Report(breach(Limits, "an abort or a rollback holds until a person takes the step up again", "%s/%s is upgraded", name, pool))
	}
}

// RolledBack says that Azure takes a pool back at Sluice's request.
func (j *Judge) RolledBack(name, pool string) {
	c := j.cluster(name)
	c.lowered = time.Now()
	isAskedFor := func(p *permit) bool {
		record := p.object.Spec.Intervention
		return record != nil && record.Pool != nil && record.Pool.Name == pool
	}
	if j.latestAmong(c, isAskedFor) == nil {
		j.Report(breach(NoSkip, "a pool goes back only for a person", "%s/%s is rolled back", name, pool))
	}
}

// lastGot is firstHad, but begins again after a rollback that Sluice has noticed.
func (j *Judge) lastGot(c *cluster, level Level, where place) time.Time {
	got := c.firstHad(level, where)
	if level.isClass() {
		return got // a proof of a class outlives a run back to the old one
	}
	for i, s := range c.stays[:len(c.stays)-1] {
		if regains := !s.has.covers(level) && c.stays[i+1].has.covers(level); regains && s.until.After(got) && j.noticed(s.from) {
			got = s.until
		}
	}
	return got
}

// override is one ScheduleOverride. A period of deferral ends at the latest when the date has come.
type override struct {
	deferred, expedited periods
	until               time.Time
}

func (j *Judge) overrideStored(_ Write, old, object *api.ScheduleOverride) {
	known := cmp.Or(object, old)
	c := j.cluster(known.Spec.ClusterName)
	if c.overrides[known.UID] == nil {
		c.overrides[known.UID] = &override{}
	}
	o := c.overrides[known.UID]
	o.expedited.set(object != nil && object.Spec.Expedite)
	if object != nil && old != nil && old.Spec.NotBefore.Equal(object.Spec.NotBefore) {
		return
	}
	o.deferred.set(false)
	if object != nil && object.Spec.NotBefore != nil {
		o.until = object.Spec.NotBefore.Time
		o.deferred.set(true)
	}
}

func (j *Judge) judgeSchedule(s *step) *Breach {
	for _, o := range s.cluster.overrides {
		if j.stored(o.deferred.since()) && j.decided().Before(o.until) && !s.resumesClass() {
			return breach(Limits, "a deferred cluster starts nothing before its date", "%s starts %s", s.cluster.name, s.to)
		}
	}
	if s.to.isVersion() && j.stored(j.strategies[s.strategy].blocked[s.to.Version].since()) {
		return breach(Limits, "nothing starts towards a blocked version", "%s starts %s", s.cluster.name, s.to)
	}
	return nil
}

func (j *Judge) wasExpedited(c *cluster) bool {
	for _, o := range c.overrides {
		if o.expedited.anyAfter(j.decided()) {
			return true
		}
	}
	return false
}

// wasDeferred reports whether a stage may have gone on without the cluster, because it was deferred before it had the change.
func (j *Judge) wasDeferred(c *cluster, had time.Time) bool {
	for _, o := range c.overrides {
		if len(o.deferred) > 0 && o.deferred[0].from.Before(had) {
			return true
		}
	}
	return false
}
