package gate

import (
	"cmp"
	"fmt"
	"slices"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// UnhealthyInARow is how many bad observations of a cluster fail a soak. Fewer only pause it, since a node that reboots is not Ready for a while.
const UnhealthyInARow = 10

// soakSeries is the health of one cluster, or one of its checks. Each must have passed for the soak's whole length.
type soakSeries struct {
	fleet.Series
	member *fleet.Member
	check  api.Name
	failed bool
}

// isRunning passes over one lost look at a cluster's health, though that time is not counted. Among thousands there is always one,
// and the status would do nothing but pause and go on.
func (s *soakSeries) isRunning() bool { return s.Passing() || s.check == "" && s.MissedOne() }

// quote names the series before one of its messages.
func (s *soakSeries) quote(message string) string {
	if s.check == "" {
		return fmt.Sprintf("%s: %s", s.member.Key, message)
	}
	return fmt.Sprintf("check %q on %s: %s", s.check, s.member.Key, message)
}

// soakState is what a soak has measured, and what it goes on measuring.
type soakState struct {
	series []soakSeries
	checks []fleet.CheckRequest
	// counting is true if time counts for at least one cluster.
	counting bool
	// allStopped is true if there are clusters to watch, and none is running.
	allStopped bool
}

// lastValues gives the last measurement of each check on the first cluster, for the record.
func (s *soakState) lastValues() (text string) {
	for i := range s.series {
		if one := &s.series[i]; one.member != s.series[0].member {
			break
		} else if one.Last.Value != "" {
			text += ". Last " + one.quote(one.Last.Value)
		}
	}
	return text
}

// soak counts for each cluster by itself, so that their pauses do not add up.
// Only the time between good measurements counts: neither an outage of Sluice nor one of a check passes for health.
func (v visit) soak() verdict {
	state, timer := v.soakState(), soakTimer{GateProgress: v.progress, length: v.gate.Soak.Or(0)}
	if i := slices.IndexFunc(state.series, func(s soakSeries) bool { return s.failed }); i >= 0 {
		return v.fail(state.series[i].quote(state.series[i].Problem))
	}
	lastValues := state.lastValues()
	unfinished := slices.DeleteFunc(state.series, timer.finished)
	if len(unfinished) == 0 && !state.allStopped {
		return open("Gate %q has soaked for %s%s", v.gate.Name, v.gate.Soak, lastValues)
	}
	if state.counting {
		timer.run(unfinished, v.agenda.Now)
	} else {
		timer.stop(unfinished)
	}
	v.progress.OpenTime = timer.expectedEnd(unfinished)

	due := timer.nextMeasurement()
	for _, member := range v.place.Done {
		v.agenda.Observe(fleet.ObservationRequest{Kind: fleet.ObserveHealth, Cluster: member.Cluster, After: due})
	}
	for _, check := range state.checks {
		check.WakeAfter = due
		v.agenda.Measure(check)
	}
	v.agenda.Wake(due)
	return wait(v.soakCause(unfinished, state.allStopped))
}

func (v visit) soakCause(unfinished []soakSeries, allStopped bool) api.Cause {
	var paused, inDoubt string
	for i := range unfinished {
		switch s := &unfinished[i]; {
		case s.Last.Outcome == "":
		case !s.isRunning():
			paused = cmp.Or(paused, s.quote(s.Awaits()))
		case !s.Last.InDoubtSince.IsZero():
			inDoubt = cmp.Or(inDoubt, s.quote(s.Last.Message))
		}
	}
	if allStopped {
		paused = "all its clusters are stopped in Azure. Start one"
	}
	switch end := v.progress.OpenTime; {
	case paused != "":
		return api.Causef(api.ReasonSoakPaused, "The soak of gate %q does not count for now: %s", v.gate.Name, paused)
	case end == nil:
		return api.Causef(api.ReasonSoaking, "Gate %q soaks for %s, from when its clusters have been seen healthy", v.gate.Name, v.gate.Soak)
	case inDoubt != "" && !v.agenda.Now.Before(end.Time):
		return api.Causef(api.ReasonSoaking, "Gate %q has soaked for %s, and opens once it is clear that the version has broken no node. %s", v.gate.Name, v.gate.Soak, inDoubt)
	}
	return api.Causef(api.ReasonSoaking, "Gate %q of stage %q soaks %s until %s", v.gate.Name, v.place.Stage.Name, v.Change, fleet.Moment(v.progress.OpenTime.Time))
}

func (v visit) soakState() soakState {
	var state soakState
	checks := v.soakChecks()
	for _, member := range v.place.Done {
		if !member.Stopped() {
			v.addMember(&state, member, checks)
		}
	}
	switch {
	case len(state.series) > 0:
	case len(v.place.Done) > 0 && !v.place.HasWork:
		state.allStopped = true
	default:
		// A soak before any cluster has the change is a plain wait.
		state.series, state.counting = []soakSeries{{Series: fleet.PassingUntil(v.agenda.Now)}}, true
	}
	return state
}

// soakChecks returns the requests that each member gets, with what is the same for all.
func (v visit) soakChecks() (requests []fleet.CheckRequest) {
	purpose := fleet.Purpose{
		At: api.DuringSoak, Run: api.RunReference{Name: v.Run.Name, UID: v.Run.UID}, Attempt: v.Attempt, Gate: v.gate.Name, Since: v.progress.StartTime.Time,
	}
	for i := range v.Checks {
		if check := &v.Checks[i]; slices.Contains(check.At, api.DuringSoak) {
			id := fleet.CheckID{Occasion: v.occasion(), Name: check.Name, Variant: fleet.VariantOf(&check.Check, v.Run.Spec.Params)}
			requests = append(requests, fleet.CheckRequest{ID: id, Check: &check.Check, Purpose: purpose})
		}
	}
	return requests
}

func (v visit) addMember(state *soakState, member *fleet.Member, checks []fleet.CheckRequest) {
	health := member.HealthSeries
	if health.Last.Time.Before(v.progress.StartTime.Time) {
		health = fleet.Series{}
	}
	own := soakSeries{Series: health, member: member, failed: health.BadInARow >= UnhealthyInARow}
	state.series = append(state.series, own)
	passing := own.isRunning()
	for _, request := range checks {
		request.ID.Cluster, request.Subject = member.Key, v.subject(member)
		series, check := v.Measurements[request.ID], request.Check
		// Unless a limit is given, errors only pause a soak: monitoring that is down says nothing of the version.
		tooManyErrors := check.ErrorLimit != nil && series.Failed(check)
		state.series = append(state.series, soakSeries{Series: series, member: member, check: request.ID.Name, failed: series.TooManyBad(check) || tooManyErrors})
		state.checks = append(state.checks, request)
		passing = passing && series.Passing()
	}
	state.counting = state.counting || passing
}
