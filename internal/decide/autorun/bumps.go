// Package autorun is the planner's step that makes runs for bumped clusters, and prunes the automatic runs that are no longer needed.
package autorun

import (
	"maps"
	"slices"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/change/kubernetes"
	"github.com/capz-sluice/sluice/internal/decide/membership"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// Input is a strategy with its runs as this plan leaves them.
type Input struct {
	Strategy *api.UpdateStrategy
	// Members are all that the strategy selects, and Placed those of them that are in a stage.
	Members, Placed []*fleet.Member
	Runs            []Run
	// TakenNames are those of other strategies' runs.
	TakenNames sets.Set[string]
	// AwaitedRuns are those that a profile has yet to see complete.
	AwaitedRuns sets.Set[string]
	Catalogs    version.Catalogs
}

// Run is a stored run, and whether it has completed or been cancelled, perhaps only in this plan.
type Run struct {
	*api.UpdateRun
	Completed bool
}

// latestRuns returns the run that stands for each bumped version: an unfinished one, or else the newest.
func (in *Input) latestRuns() map[version.Version]*Run {
	latest := map[version.Version]*Run{}
	for i := range in.Runs {
		run := &in.Runs[i]
		if target := kubernetes.BumpTarget(run.UpdateRun); !target.IsZero() && run.standsBefore(latest[target]) {
			latest[target] = run
		}
	}
	return latest
}

func (r *Run) standsBefore(other *Run) bool {
	switch {
	case other == nil:
		return true
	case !other.Completed:
		return false
	}
	return !r.Completed || !r.CreationTimestamp.Before(&other.CreationTimestamp)
}

// ForBumps makes one run for each pending version that needs one. It also returns the strategy's BumpRunsAnnotation, which is stored first.
//
// Taking something away never starts an upgrade. So where the annotation names a run that is gone, the new one is suspended:
// the old one may have been suspended or halted, or may have skipped some clusters.
func ForBumps(in *Input, agenda *fleet.Agenda) (created []*api.UpdateRun, annotation string) {
	latest, record := in.latestRuns(), readRecord(in.Strategy)
	deleted := record.update(in, latest)
	if spec := &in.Strategy.Spec; !spec.VersionSource.FollowsBumps() || spec.Enforcement == api.Observe {
		return nil, record.String()
	}
	skips, pending := map[*Run]membership.Skips{}, map[version.Version]bool{}
	for _, run := range latest {
		skips[run] = membership.SkipsOf(run.UpdateRun)
	}
	for _, member := range in.Placed {
		switch last := latest[member.Goal()]; {
		case !awaitsRun(member):
		case last == nil:
			pending[member.Goal()] = true
		case last.Completed && last.Spec.Cancel != nil && member.IsBelowGoal():
			pending[member.Goal()] = true
		case last.Completed && !in.wouldExcuseAgain(skips[last], member, agenda):
			pending[member.Goal()] = true
		}
	}
	for _, target := range slices.SortedFunc(maps.Keys(pending), version.Compare) {
		stopped := deleted[target]
		if last := latest[target]; last != nil && last.Spec.Cancel != nil {
			stopped = last.Name
		}
		run := in.newRun(target, stopped)
		if last := latest[target]; last != nil {
			kept := in.skipsToKeep(skips[last], target)
			// Where they do not all fit, a person must skip their stage or group again.
			run.Spec.Skip, run.Spec.Suspend = kept[:min(len(kept), maxSkips)], run.Spec.Suspend || len(kept) > maxSkips
		}
		created = append(created, run)
	}
	return created, record.String()
}

// awaitsRun reports whether a member is bumped, or has a failed step that only the retry of a run can take up.
func awaitsRun(member *fleet.Member) bool {
	failure := member.Permits.Failure()
	failedInRun := failure != nil && failure.ChangesVersion() && !failure.IsBreakGlass()
	return failedInRun || member.IsBelowGoal()
}

// isPending reports whether the member has yet to reach the version that it was bumped to.
func isPending(member *fleet.Member) bool { return member.MidUpgrade() || awaitsRun(member) }

// wouldExcuseAgain keeps a bump that a run could not carry out from making one run after another.
func (in *Input) wouldExcuseAgain(skips membership.Skips, member *fleet.Member, agenda *fleet.Agenda) bool {
	if member.Stopped() {
		agenda.Observe(fleet.ObservationRequest{Kind: fleet.ObserveHealth, Cluster: member.Cluster, Seldom: true})
		return true
	}
	_, skipped := skips.Member(member)
	target := version.Target{Version: member.Goal(), Exact: true}
	return skipped || member.Permits.Failure() != nil || kubernetes.NoPath(member.Cluster, target, in.Catalogs[member.Azure.Region]) != ""
}

// newRun is suspended if it replaces one that was deleted or cancelled.
func (in *Input) newRun(target version.Version, deleted string) *api.UpdateRun {
	strategy := in.Strategy.Name
	// The deleted run's name is left free, for it may be about to be restored.
	name := fleet.ObjectName(strategy, target.String())
	for n := 2; name == deleted || in.TakenNames.Has(name) || in.hasRun(name); n++ {
		name = fleet.ObjectName(strategy, target.String(), strconv.Itoa(n))
	}
	run := &api.UpdateRun{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{api.AutomaticLabel: api.AutomaticBump, api.StrategyLabel: strategy}},
		Spec: api.UpdateRunSpec{
			StrategyName: strategy, Attempt: 1,
			Upgrade: api.Upgrade{Type: api.UpgradeFull, KubernetesVersion: api.TargetVersion(target.String()), NodeImageSelection: api.NodeImageLatest},
		},
	}
	if deleted != "" {
		run.Spec.Suspend, run.Annotations = true, map[string]string{api.ReplacesAnnotation: deleted}
	}
	return run
}

func (in *Input) hasRun(name string) bool {
	return slices.ContainsFunc(in.Runs, func(run Run) bool { return run.Name == name })
}

// skipsToKeep has the clusters that a person excused from this version stay excused. A skip that only let others pass does not carry over.
func (in *Input) skipsToKeep(skips membership.Skips, target version.Version) (kept []api.Skip) {
	for _, member := range in.Placed {
		if reason, skipped := skips.Member(member); skipped && member.IsBelowGoal() && member.Goal() == target {
			kept = append(kept, api.Skip{ClusterRef: new(member.Reference()), Reason: reason})
		}
	}
	return kept
}

// maxSkips is the bound on a run's spec.skip.
const maxSkips = 1000
