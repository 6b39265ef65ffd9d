package step

import (
	"cmp"
	"slices"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// PassChecks reports whether every check of a point has passed. If not, it has said what the step waits for, or failed it.
func (p *Progress) PassChecks(point api.CheckPoint) bool {
	// Without the strategy, nobody knows which checks there are.
	if missing := p.missingStrategy(p.Permit); !missing.IsZero() {
		p.WaitFor(missing)
		return false
	}
	if p.Permit.IsBreakGlass() {
		return true
	}
	var waiting api.Cause
	var passed []api.CheckResult
	for i := range p.Strategy.Spec.Checks {
		check := &p.Strategy.Spec.Checks[i]
		if !slices.Contains(check.At, point) {
			continue
		}
		switch series := p.measure(check, point); {
		case series.Failed(&check.Check):
			p.Fail(api.Failure{Reason: api.ReasonCheckFailed, Message: api.Messagef("Check %q has failed %s: %s", check.Name, point, series.Problem)})
			return false
		case series.Passing():
			passed = append(passed, api.CheckResult{Name: check.Name, At: point, Value: series.Last.Value})
		case series.Problem != "":
			waiting = api.Causef(api.ReasonWaitingForCheck, "Check %q has not passed yet: %s", check.Name, series.Problem)
		default:
			waiting = cmp.Or(waiting, api.Causef(api.ReasonWaitingForCheck, "Waiting for check %q", check.Name))
		}
	}
	if !waiting.IsZero() {
		p.WaitFor(waiting)
		return false
	}
	p.Status.Checks = append(slices.DeleteFunc(p.Status.Checks, func(result api.CheckResult) bool { return result.At == point }), passed...)
	return true
}

// CheckIDs names every series that a permit's step may ask for.
func (s *Situation) CheckIDs(permit *api.ClusterUpdate) (ids []fleet.CheckID) {
	strategy := s.strategyOf(permit)
	if strategy == nil {
		return nil
	}
	for i := range strategy.Spec.Checks {
		for _, point := range strategy.Spec.Checks[i].At {
			ids = append(ids, s.checkID(permit, &strategy.Spec.Checks[i], point))
		}
	}
	return ids
}

func (s *Situation) checkID(permit *api.ClusterUpdate, check *api.ClusterCheck, point api.CheckPoint) fleet.CheckID {
	return fleet.CheckID{Occasion: string(permit.UID) + "/" + string(point), Name: check.Name, Cluster: s.Member.Key}
}

// measure asks for a check to be run, and returns its measurements so far.
func (p *Progress) measure(clusterCheck *api.ClusterCheck, point api.CheckPoint) fleet.Series {
	spec := &p.Permit.Spec
	request := fleet.CheckRequest{
		ID:    p.checkID(p.Permit, clusterCheck, point),
		Check: &clusterCheck.Check,
		Subject: fleet.Subject{
			Cluster: p.Member.Cluster, Version: cmp.Or(spec.Upgrade.KubernetesVersion, p.Member.Version().API()),
			Run: spec.RunRef.Name, Stage: spec.StageName, Group: spec.GroupName,
		},
	}
	p.Requests.Checks = append(p.Requests.Checks, request)
	return p.Measurements[request.ID]
}

func (p *Progress) awaitsFirstMeasurement() bool {
	return slices.ContainsFunc(p.Requests.Checks, func(request fleet.CheckRequest) bool { return p.Measurements[request.ID].Last.Outcome == "" })
}
