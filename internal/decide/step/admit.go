package step

import (
	"errors"
	"fmt"
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// Permits reports whether the cluster's unfinished permit is for this version.
func Permits(permits fleet.Permits, to version.Version) bool {
	permit := permits.Unfinished()
	return permit != nil && !to.IsZero() && VersionOf(permit) == to
}

// JudgeBump says why a held cluster's spec.topology.version may not be set to a version, or what to warn of if it may.
func (s *Situation) JudgeBump(to version.Version, catalogs version.Catalogs, now time.Time) (warnings []string, err error) {
	member := &s.Member
	switch {
	case to.IsZero():
		return nil, errors.New("AKS needs an exact version such as v1.35.2")
	case to.Less(member.Desired):
		return nil, s.judgeUnbump(to, now)
	case Permits(member.Permits, to):
		return nil, nil
	case s.Strategy.Spec.VersionSource == api.VersionSourceUpdateRun:
		return nil, fmt.Errorf("strategy %q sets this version through runs. Use: kubectl sluice run %s --to %s, or for this cluster alone: kubectl sluice break-glass %s --to %s --reason ...", s.Strategy.Name, s.Strategy.Name, to, member.Key, to)
	}
	from := member.ControlPlane.Requested
	if from.IsZero() {
		from = member.Desired
	}
	if warnings, err = s.judgePath(from, to, catalogs); err != nil {
		return nil, err
	}
	if problem := member.Placement.Problem; !problem.IsZero() {
		warnings = append(warnings, "The bump will be held: "+string(problem.Message)+".")
	}
	bumped, cluster := *s, *member.Cluster
	bumped.Member.Cluster, cluster.Desired = &cluster, to
	if obstacle := bumped.cannotFinish(to, catalogs[member.Azure.Region]); !obstacle.IsZero() {
		warnings = append(warnings, "The bump will be held: "+string(obstacle.Message)+".")
	}
	return append(warnings, fmt.Sprintf("Strategy %q holds this upgrade until its turn. Meanwhile CAPI freezes the Cluster's topology; kubectl scale machinepool still works.", s.Strategy.Name)), nil
}

// cannotFinish says what is known, without a look at the cluster, to stop an upgrade halfway.
func (s *Situation) cannotFinish(to version.Version, catalog *version.Catalog) api.Cause {
	member := &s.Member
	for _, finding := range fleet.Findings(member, fleet.FindingContext{Strategy: s.Strategy, Target: to, Catalog: catalog}) {
		// A step that only brings the topology up to Azure asks nothing new of it.
		if finding.Name == fleet.LongTermSupportNeeded && finding.Blocks() && to != member.ControlPlane.Reported {
			return finding.Cause()
		}
	}
	return member.Hold(s.Strategy)
}

func (s *Situation) judgeUnbump(to version.Version, now time.Time) error {
	member := &s.Member
	if at := member.ControlPlane.Requested; to != at {
		return fmt.Errorf("the control plane is at %s and is never downgraded. A pending bump can only be taken back to that version: kubectl sluice unbump %s", at, member.Key)
	}
	if latest := member.Permits.Latest(); latest != nil && latest.HoldsSlot(now) && to.Less(VersionOf(latest)) {
		return fmt.Errorf("ClusterUpdate %q permits the step to %s, and cannot be revoked. Suspend its run, and wait until the permit has expired", latest.Name, VersionOf(latest))
	}
	return nil
}

func (s *Situation) judgePath(from, to version.Version, catalogs version.Catalogs) (warnings []string, err error) {
	member := &s.Member
	region := member.Azure.Region
	catalog, several := catalogs[region], to.Minor > from.Minor+1
	switch {
	case to.Less(member.ControlPlane.Reported):
		return nil, fmt.Errorf("Azure already has the control plane at %s, and it is never downgraded", member.ControlPlane.Reported)
	case several && !member.Class.UsesPlanHandler:
		return nil, fmt.Errorf("from %s to %s is more than one minor, and ClusterClass %q does not name Sluice's plan handler, so pools would skip one. Bump one minor at a time, or set the class's spec.upgrade.external.generateUpgradePlanExtension", from, to, member.Class.Name)
	case catalog == nil && several:
		return nil, fmt.Errorf("the versions of region %q are not known yet, so there is no path to %s. See: kubectl get versioncatalogs", region, to)
	case catalog == nil:
		return []string{fmt.Sprintf("The versions of region %q are not known yet, so the upgrade waits for them.", region)}, nil
	}
	if _, err = catalog.Path(from, to, member.Class.Allows); err == nil {
		return nil, nil
	}
	if !catalog.Lists(to) {
		if !catalogs.AnyLists(to) {
			return nil, fmt.Errorf("no region of the fleet offers %s. See: kubectl sluice versions", to)
		}
		if _, onTheWay := catalog.Climb(from, to.Minor-1, member.Class.Allows); onTheWay == nil {
			return []string{fmt.Sprintf("%s has not reached %s yet, so the upgrade waits for it.", to, region)}, nil
		}
	}
	return nil, fmt.Errorf("%s: there is no path to %s that skips no minor: %w", api.ReasonNoUpgradePath, to, err)
}

// JudgeBreakGlass says why a person may not permit a step. Nobody may skip a minor or go down.
// Resumes is true if the step has already begun.
func (s *Situation) JudgeBreakGlass(to version.Version, catalog *version.Catalog) (resumes bool, err error) {
	member := &s.Member
	from, failure := member.ControlPlane.Requested, member.Permits.Failure()
	failed := failure != nil && failure.ChangesVersion()
	switch {
	case !member.Placement.Enforced:
		return false, errors.New("no strategy holds the cluster, so there is no glass to break. Set its spec.topology.version")
	case member.Permits.Unfinished() != nil:
		return false, fmt.Errorf("ClusterUpdate %q is not finished, and a cluster takes one step at a time", member.Permits.Unfinished().Name)
	case member.Migration != "":
		return false, fmt.Errorf("NodePoolMigration %q is not finished, and never runs together with an upgrade", member.Migration)
	case failed && to == VersionOf(failure):
		resumes = true
	case failed:
		return false, fmt.Errorf("the step to %s has failed and must finish first. Break the glass for that version", VersionOf(failure))
	case !from.IsStepTo(to):
		return false, fmt.Errorf("the control plane is at %s, and a step goes up by at most one minor", from)
	case s.poolsWouldSkipTo(to):
		return false, fmt.Errorf("a pool is at %s, and would skip a minor", s.oldestPart())
	case to.Less(member.ControlPlane.Reported):
		return false, fmt.Errorf("Azure already has the control plane at %s, and it is never downgraded", member.ControlPlane.Reported)
	case member.Bumped() && member.Desired != to && (member.Desired.Minor <= to.Minor || !member.Class.UsesPlanHandler):
		return false, fmt.Errorf("the Cluster is bumped to %s. Break the glass for that version, or first: kubectl sluice unbump %s", member.Desired, member.Key)
	case catalog != nil && to != member.ControlPlane.Reported && !catalog.OffersStep(from, to):
		return false, fmt.Errorf("%s does not offer the step from %s to %s. See: kubectl sluice versions", catalog.Region, from, to)
	}
	if obstacle := s.cannotFinish(to, catalog); !obstacle.IsZero() {
		return false, fmt.Errorf("the step could not finish. %s", obstacle.Message)
	}
	return resumes, nil
}
