package plan

import (
	"maps"
	"slices"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// BumpTarget returns the version that Sluice made a run for, or zero if the run is of another kind.
func BumpTarget(run *api.UpdateRun) version.Version {
	if run.Labels[api.AutomaticLabel] != api.AutomaticBump {
		return version.Version{}
	}
	return version.Of(run.Spec.Upgrade.KubernetesVersion)
}

// bumpRuns returns the run that stands for each version: an unfinished one, or else the newest.
func bumpRuns(runs []*runPlan) map[version.Version]*runPlan {
	byVersion := map[version.Version]*runPlan{}
	for _, r := range runs {
		target := BumpTarget(r.run)
		if other := byVersion[target]; !target.IsZero() && (other == nil || other.completed() && (!r.completed() || !r.run.CreationTimestamp.Before(&other.run.CreationTimestamp))) {
			byVersion[target] = r
		}
	}
	return byVersion
}

// runsForBumps makes one run for each pending version that has none.
func (p *planner) runsForBumps(runs []*runPlan) []*api.UpdateRun {
	if !p.followsBumps() || p.Strategy.Spec.Enforcement == api.Observe {
		return nil
	}
	existing := bumpRuns(runs)
	for _, r := range existing {
		r.skips = skipsOf(r.run)
	}
	pending := map[version.Version]bool{}
	p.eachPlaced(func(g *group, member *fleet.Member) {
		if failure := member.Permits.Failure(); failure != nil && !failure.IsNodeImageOnly() {
			// A failed step waits for a person. Deleting its run is one way to ask for another try.
			if !failure.IsBreakGlass() && !slices.ContainsFunc(p.Runs, failure.IssuedBy) && (existing[member.Desired] == nil || existing[member.Desired].completed()) {
				pending[member.Desired] = true
			}
			return
		}
		if last := existing[member.Desired]; member.Bumped() && (last == nil || last.completed() && !last.wouldExcuseAgain(g, member)) {
			pending[member.Desired] = true
		}
	})
	var created []*api.UpdateRun
	for _, target := range slices.SortedFunc(maps.Keys(pending), version.Compare) {
		created = append(created, p.runForBump(target, existing[target]))
	}
	return created
}

// wouldExcuseAgain keeps a bump that a run could not carry out from making one run after another.
func (r *runPlan) wouldExcuseAgain(g *group, member *fleet.Member) bool {
	if member.Stopped() {
		r.look(fleet.ObservationRequest{Kind: fleet.ObserveHealth, Cluster: member.Cluster, Seldom: true})
		return true
	}
	return r.skips.covers(g, member) || r.noPath(member.Cluster, member.Desired) != ""
}

func (p *planner) runForBump(target version.Version, previous *runPlan) *api.UpdateRun {
	name := fleet.ObjectName(p.StrategyName, target.String())
	for n := 2; slices.ContainsFunc(p.Runs, func(run *api.UpdateRun) bool { return run.Name == name }); n++ {
		name = fleet.ObjectName(p.StrategyName, target.String(), strconv.Itoa(n))
	}
	run := &api.UpdateRun{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{api.AutomaticLabel: api.AutomaticBump, api.StrategyLabel: p.StrategyName}},
		Spec: api.UpdateRunSpec{
			StrategyName: p.StrategyName, Attempt: 1,
			Upgrade: api.Upgrade{Type: api.UpgradeFull, KubernetesVersion: api.TargetVersion(target.String()), NodeImageSelection: api.NodeImageLatest},
		},
	}
	if previous != nil {
		// Clusters that a person excused from this version stay excused. A skip that lets others pass does not carry over.
		p.eachPlaced(func(g *group, member *fleet.Member) {
			if reason, skipped := previous.skips.reasonFor(g, member); skipped && member.Bumped() && member.Desired == target && len(run.Spec.Skip) < maxSkips {
				run.Spec.Skip = append(run.Spec.Skip, api.Skip{ClusterRef: new(member.Reference()), Reason: reason})
			}
		})
	}
	return run
}

const maxSkips = 1000
