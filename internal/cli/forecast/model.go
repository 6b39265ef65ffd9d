package forecast

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/cli/fleetstate"
	"github.com/capz-sluice/sluice/internal/cli/view"
	"github.com/capz-sluice/sluice/internal/decide/change/kubernetes"
	"github.com/capz-sluice/sluice/internal/decide/plan"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/reason"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// member is a copy of a real member that the simulation may change.
type member struct {
	fleet.Member
	record Cluster
	// stepEnd is when its step ends. It is zero while it has none.
	stepEnd time.Time
	// closedUntil is when its own maintenance window opens, once it has been found closed.
	closedUntil time.Time
}

func newSimulation(state *fleetstate.State, question Question) *simulation {
	actual, now := state.Snapshot(question.Strategy.Name), question.Start.UTC().Truncate(time.Second)
	s := &simulation{
		Forecast: Forecast{Strategy: question.Strategy.Name, Upgrade: question.Upgrade, Start: now, Timeline: []*Period{}, Clusters: []*Cluster{}},
		snapshot: actual, now: now, members: map[fleet.Key]*member{}, lengths: map[kind]lengths{}, periods: map[periodKey]*Period{},
		// All members share one set of observations, which are always fresh and find nothing wrong.
		seen: fleet.Observations{
			Health:    &fleet.Health{Nodes: &fleet.NodeState{}},
			Preflight: &fleet.Preflight{NoAzure: true},
			Images:    &fleet.Images{Latest: map[string]version.Image{"": "newer"}},
		},
	}
	for _, of := range []kind{versionStep, imageStep, classStep} { // a step of another kind may be under way
		s.lengths[of] = lengthsOf(actual.Members, of, question.StepLength)
	}
	s.assume("%s", s.lengths[kindOf(s.Upgrade.Type, string(s.Upgrade.KubernetesVersion))].basis)
	s.assume("No step fails, every check passes, and no preflight finding blocks. To check that: kubectl sluice preflight %s", s.Strategy)
	if state.Sketched > 0 {
		s.assume("The clusters are as Sluice last published them in their UpdateMembers, and what ASO or Azure is only busy with ends before their turn")
	}
	s.snapshot.Members, s.snapshot.Elsewhere = nil, nil
	s.snapshot.Measurements = fleet.Measurements{}
	s.modelStrategy(question.Strategy)
	s.modelRun(actual.Runs)
	for _, m := range actual.Members {
		s.modelMember(m)
	}
	s.assumeOfFailures(actual.Members)
	switch {
	case s.movesClass():
		s.modelClass(question.Trials)
	case s.Upgrade.Type == api.UpgradeNodeImageOnly:
		s.assume("Every cluster has a newer node image on offer")
	case s.source().FollowsBumps():
		s.modelBumps()
	}
	return s
}

func (s *simulation) assumeOfFailures(members []*fleet.Member) {
	var retried, blocked, others []string
	for _, m := range members {
		switch failure := m.Permits.Failure(); {
		case failure == nil:
		case needsBreakGlass(m):
			blocked = append(blocked, m.Key.String())
		case failure.ChangesClass() == s.movesClass():
			retried = append(retried, m.Key.String())
		default:
			others = append(others, m.Key.String())
		}
	}
	if len(retried) > 0 {
		s.assume("The failed steps of %s are retried, and take as long as whole ones", fleet.Names(retried))
	}
	if len(blocked) > 0 {
		s.assume("The steps of %s to a blocked version are finished first, by a break-glass", fleet.Names(blocked))
	}
	if len(others) > 0 {
		s.assume("The failed steps of %s, which are of another kind, are mended first", fleet.Names(others))
	}
}

// needsBreakGlass reports whether the member has a step to finish that no retry takes up.
func needsBreakGlass(m *fleet.Member) bool {
	failure := m.Permits.Failure()
	return failure != nil && !m.BlockedResumption(failure).IsZero()
}

func (s *simulation) assume(format string, args ...any) {
	s.Assumptions = append(s.Assumptions, fmt.Sprintf(format, args...))
}

func (s *simulation) source() api.VersionSource { return s.snapshot.Strategy.Spec.VersionSource }

func (s *simulation) modelStrategy(actual *api.UpdateStrategy) {
	strategy := actual.DeepCopy()
	if strategy.Spec.Suspend {
		s.assume("The strategy, which is suspended, is resumed now")
	}
	if strategy.Spec.Enforcement == api.Observe {
		s.assume("The strategy, which only observes, is enforced from now")
	}
	strategy.Spec.Suspend, strategy.Spec.Enforcement, strategy.Spec.Checks = false, api.Enforce, nil
	s.snapshot.Strategy = strategy
}

// modelRun goes on with an unfinished run for the same upgrade, or else makes a new one.
func (s *simulation) modelRun(runs []*api.UpdateRun) {
	s.run = &api.UpdateRun{
		ObjectMeta: metav1.ObjectMeta{Name: "RUN", UID: "forecast", CreationTimestamp: metav1.NewTime(s.now)},
		Spec:       api.UpdateRunSpec{StrategyName: s.Strategy, Upgrade: s.Upgrade, Attempt: 1},
	}
	var others []string
	for _, run := range runs {
		switch {
		case run.Ended() || run.Spec.Cancel != nil:
		case s.Run == "" && s.isMadeBy(run):
			s.Run, s.run = run.Name, run.DeepCopy()
		default:
			others = append(others, run.Name)
		}
	}
	if len(others) > 0 {
		s.assume("These unfinished runs start nothing more, and block nothing: %s", fleet.Names(others))
	}
	s.modelParams()
	if s.run.Spec.Suspend {
		s.assume("The run, which is suspended, is resumed now")
	}
	if s.run.Status.Halt != nil {
		s.run.Spec.Attempt++
		s.assume("The run, which is halted, is retried now")
	}
	s.run.Spec.Suspend, s.run.Spec.Upgrade.NodeImageSelection, s.run.Status.NodeImages = false, api.NodeImageLatest, nil
	s.run.Status.BlockedBy = nil
	s.snapshot.Runs = []*api.UpdateRun{s.run}
}

func (s *simulation) isMadeBy(run *api.UpdateRun) bool {
	upgrade := s.Upgrade
	if class := run.Spec.Upgrade.ClusterClass; s.movesClass() {
		// A run for requests from Git takes clusters from any class.
		if s.source() == api.VersionSourceGit {
			return class.Name == upgrade.ClusterClass.Name
		}
		return class == upgrade.ClusterClass
	}
	asked, _ := version.ParseTarget(string(upgrade.KubernetesVersion)) // node images have none
	own, _ := version.ParseTarget(view.Summarize(run).Target)
	isOnAskedMinor := !asked.Exact && own.Version.Minor == asked.Version.Minor
	hasSameTarget := own == asked || isOnAskedMinor
	return run.Spec.Upgrade.Type == upgrade.Type && hasSameTarget
}

// modelMember keeps a member's successes, and puts one whose step has failed or is under way back before that step.
func (s *simulation) modelMember(actual *fleet.Member) {
	cluster := *actual.Cluster
	cluster.Pools = slices.Clone(cluster.Pools)
	for i := range cluster.Pools {
		cluster.Pools[i].Count = 0 // so the shared observation, which has no nodes, misses none
	}
	m := &member{Member: fleet.Member{Cluster: &cluster, Placement: actual.Placement, Migration: actual.Migration, Overrides: actual.Overrides, Observations: s.seen}}
	for _, permit := range actual.Permits {
		if permit.Status.Phase == api.PermitSucceeded {
			m.Permits = append(m.Permits, permit)
		}
	}
	unfinished := actual.Permits.Unfinished()
	if open := cmp.Or(unfinished, actual.Permits.Failure()); needsBreakGlass(actual) {
		s.settle(m, fleet.VersionOf(open))
	} else if open != nil {
		s.settle(m, cmp.Or(version.Of(open.Spec.FromVersion), m.Version()))
	}
	m.record = Cluster{ClusterReference: m.Reference(), Stage: m.Placement.Stage, Group: m.Placement.Group, Version: cmp.Or(m.Version(), m.Desired).API()}
	if s.movesClass() {
		s.modelOpenClassStep(m, actual.Permits.Open())
	}
	s.members[m.Key], s.snapshot.Members, s.Clusters = m, append(s.snapshot.Members, &m.Member), append(s.Clusters, &m.record)
	if unfinished != nil {
		s.beginStep(m, unfinished.DeepCopy(), s.now.Sub(unfinished.CreationTimestamp.Time))
	}
}

// modelBumps does what Git would: it sets the target on every cluster that is below it.
func (s *simulation) modelBumps() {
	s.run.Labels = map[string]string{api.AutomaticLabel: api.AutomaticBump}
	var placed []*fleet.Cluster
	for _, m := range s.snapshot.Members {
		if m.Placement.Problem.IsZero() {
			placed = append(placed, m.Cluster)
		}
	}
	target, _ := version.ParseTarget(string(s.run.Spec.Upgrade.KubernetesVersion)) // the planner reports a bad one
	if !target.Exact {
		waves, _ := kubernetes.Waves(placed, target, s.Upgrade.Type, s.snapshot.Catalogs) // the planner also reports why there are none
		if len(waves) == 0 {
			return
		}
		target.Version = waves[len(waves)-1]
		s.run.Spec.Upgrade.KubernetesVersion = api.TargetVersion(target.Version.String())
	}
	var refused []string
	for _, cluster := range placed {
		minors := target.Version.Minor - cluster.Version().Minor
		isConcerned := s.Upgrade.Type != api.UpgradePatch || minors == 0
		for i := range cluster.Pools {
			if pool := &cluster.Pools[i]; cluster.Direct && isConcerned && pool.Request.Less(target.Version) {
				pool.Request = target.Version
			}
		}
		switch {
		case !isConcerned || cluster.Desired.AtLeast(target.Version):
		case s.source().SluiceWrites():
			cluster.Request = target.Version
		default:
			cluster.Desired = target.Version
			if minors > 1 && !cluster.Class.UsesPlanHandler {
				refused = append(refused, cluster.Key.String())
			}
		}
	}
	s.assume("The clusters are bumped to %s now, since the strategy has versionSource %s", target.Version, s.source())
	if len(refused) > 0 {
		s.assume("The ClusterClass of %s comes to name Sluice's plan handler. Until it does, a bump over several minors is refused", fleet.Names(refused))
	}
}

// settle leaves a cluster at rest at a version, with CAPI and Azure agreed.
func (s *simulation) settle(m *member, at version.Version) {
	for _, part := range m.Parts() {
		*part = fleet.Part{Requested: at, Reported: at, State: fleet.Succeeded, Synced: true}
	}
	m.UpgradeOpen = false
	if s.source().SluiceWrites() {
		m.Request, m.Desired = m.Asked(), at
	}
}

// cure notes and removes the members' obstacles, and reports whether there were any.
func (s *simulation) cure(positions []plan.Position) (cured bool) {
	for i := range positions {
		position := &positions[i]
		if !position.Waits() || !reason.Curable.Has(position.Cause.Reason) {
			continue
		}
		m := s.members[position.Member.Key]
		if !m.record.Obstacle.IsZero() || !m.stepEnd.IsZero() {
			continue
		}
		m.record.Obstacle, cured = position.Cause, true
		m.Paused, m.Migration, m.Incomplete, m.DesiredOwner, m.Holds = false, "", "", "", nil
		m.Settings.UpgradeChannel, m.Settings.Automatic, m.Settings.LongTermSupport = "", false, true
		s.settle(m, cmp.Or(m.StepsFrom(), m.Desired))
		if s.movesClass() {
			m.Desired = m.Version() // a bump that CAPI holds has been carried out or taken back
		}
	}
	return cured
}
