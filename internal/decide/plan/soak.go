package plan

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// unhealthyLooks in a row fail a soak. Fewer only pause it, since a node that reboots is not Ready for a while.
const unhealthyLooks = 10

// soakWatch is what a soak measures: the health and the checks of each cluster that has the version.
type soakWatch struct {
	clocks []soakClock
	looks  []fleet.ObservationRequest
	checks []fleet.CheckRequest
	// counting is true if time counts for at least one cluster.
	counting bool
	// allStopped is true if there are clusters to watch, and none is running.
	allStopped bool
}

// soakClock is the health of one cluster, or one of its checks. Each must have passed for the soak's whole length.
type soakClock struct {
	fleet.Series
	member *fleet.Member
	check  api.Name
	failed bool
}

func (c *soakClock) say(text string) string {
	if c.check == "" {
		return fmt.Sprintf("%s: %s", c.member.Key, text)
	}
	return fmt.Sprintf("check %q on %s: %s", c.check, c.member.Key, text)
}

// soak counts for each cluster by itself, so that their pauses do not add up.
// Only the time between good measurements counts: neither an outage of Sluice nor one of a check passes for health.
func (v gateVisit) soak() api.Cause {
	watch, timer := v.watch(), soakTimer{GateProgress: v.progress, length: v.gate.Soak.Or(0)}
	if i := slices.IndexFunc(watch.clocks, func(c soakClock) bool { return c.failed }); i >= 0 {
		return v.fail(watch.clocks[i].say(watch.clocks[i].Problem))
	}
	unfinished := slices.DeleteFunc(watch.clocks, timer.finished)
	if len(unfinished) == 0 && !watch.allStopped {
		return v.open(api.GateOpen, api.Messagef("Gate %q has soaked for %s", v.gate.Name, v.gate.Soak))
	}
	if watch.counting {
		timer.run(unfinished, v.now)
	} else {
		timer.stop(unfinished)
	}
	v.progress.OpenTime = timer.expectedEnd(unfinished)
	v.request(watch, timer.nextLook())
	return v.wait(v.soakCause(watch, unfinished))
}

func (v gateVisit) soakCause(watch soakWatch, unfinished []soakClock) api.Cause {
	var paused, inDoubt string
	for i := range unfinished {
		switch c := &unfinished[i]; {
		case c.Last.Outcome == "":
		case !c.Passing():
			paused = cmp.Or(paused, c.say(c.Problem))
		case !c.Last.InDoubtSince.IsZero():
			inDoubt = cmp.Or(inDoubt, c.say(c.Last.Message))
		}
	}
	if watch.allStopped {
		paused = "all its clusters are stopped in Azure. Start one"
	}
	switch end := v.progress.OpenTime; {
	case paused != "":
		return api.Causef(api.ReasonSoakPaused, "The soak of gate %q does not count for now: %s", v.gate.Name, paused)
	case end == nil:
		return api.Causef(api.ReasonSoaking, "Gate %q soaks for %s, from when its clusters have been seen healthy", v.gate.Name, v.gate.Soak)
	case inDoubt != "" && !v.now.Before(end.Time):
		return api.Causef(api.ReasonSoaking, "Gate %q has soaked for %s, and opens once it is clear that the version has broken no node. %s", v.gate.Name, v.gate.Soak, inDoubt)
	}
	return api.Causef(api.ReasonSoaking, "Gate %q of stage %q soaks %s until %s", v.gate.Name, v.stage.planned.Name, v.waveName(), moment(v.progress.OpenTime.Time))
}

// request asks for the measurements to go on, and to be woken by the first ones from a time on.
func (v gateVisit) request(watch soakWatch, after time.Time) {
	for _, look := range watch.looks {
		look.After = after
		v.look(look)
	}
	for _, check := range watch.checks {
		check.WakeAfter = after
		v.measure(check)
	}
	v.wakeAt(after)
}

func (v gateVisit) watch() soakWatch {
	var w soakWatch
	occasion := v.occasion()
	v.stage.each(func(g *waveGroup, s *standing) {
		inScope := v.group == nil || g == v.group
		if s.progress != Done || !inScope {
			return
		}
		w.looks = append(w.looks, fleet.ObservationRequest{Kind: fleet.ObserveHealth, Cluster: s.member.Cluster})
		if !s.member.Stopped() {
			v.watchMember(&w, s.member, occasion)
		}
	})
	work := v.stage.work
	if v.group != nil {
		work = v.group.work
	}
	switch {
	case len(w.clocks) > 0:
	case len(w.looks) > 0 && work == 0:
		w.allStopped = true
	default:
		// A soak before any cluster has the version is a plain wait.
		w.clocks, w.counting = []soakClock{{Series: fleet.PassingUntil(v.now)}}, true
	}
	return w
}

func (v gateVisit) watchMember(w *soakWatch, member *fleet.Member, occasion string) {
	health := member.HealthSeries
	if health.Last.Time.Before(v.progress.StartTime.Time) {
		health = fleet.Series{}
	}
	w.clocks = append(w.clocks, soakClock{Series: health, member: member, failed: health.BadInARow >= unhealthyLooks})
	passing := health.Passing()
	for i := range v.Strategy.Spec.Checks {
		check := &v.Strategy.Spec.Checks[i]
		if !slices.Contains(check.At, api.DuringSoak) {
			continue
		}
		id := fleet.CheckID{Occasion: occasion, Name: check.Name, Cluster: member.Key}
		series := v.Series(id)
		// Unless a limit is given, errors only pause a soak: monitoring that is down says nothing of the version.
		tooManyErrors := check.ErrorLimit != nil && series.Failed(&check.Check)
		w.clocks = append(w.clocks, soakClock{Series: series, member: member, check: check.Name, failed: series.TooManyBad(&check.Check) || tooManyErrors})
		w.checks = append(w.checks, fleet.CheckRequest{ID: id, Check: &check.Check, Subject: v.subject(member)})
		passing = passing && series.Passing()
	}
	w.counting = w.counting || passing
}
