package kubernetes

import (
	"slices"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/change"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/remedy"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// BumpTarget returns the version that Sluice made a run for, or zero if the run is of another kind.
func BumpTarget(run *api.UpdateRun) version.Version {
	if run.Labels[api.AutomaticLabel] != api.AutomaticBump {
		return version.Version{}
	}
	return version.Of(run.Spec.Upgrade.KubernetesVersion)
}

// Unsuited keeps a person's runs out of a strategy that follows bumps, and runs for bumps out of one that does not.
func (Kind) Unsuited(run *api.UpdateRun, strategy *api.UpdateStrategy) api.Cause {
	switch source, madeForBumps := strategy.Spec.VersionSource, !BumpTarget(run).IsZero(); {
	case source.FollowsBumps() && !madeForBumps:
		return api.Causef(api.ReasonWrongVersionSource, "Strategy %q has versionSource %s, so no run to a version can be created", strategy.Name, source).
			Advise("Bump the Clusters instead, and give the run up", remedy.Cancel(run.Name))
	case madeForBumps && !source.FollowsBumps():
		// It would go on to upgrade clusters that nobody bumped.
		return api.Causef(api.ReasonWrongVersionSource, "The run was made for bumps, and strategy %q now has versionSource UpdateRun", strategy.Name).
			Advise("Give it up", remedy.Cancel(run.Name)).Advise("Then", remedy.Run(strategy.Name, run.Spec.Upgrade.KubernetesVersion))
	}
	return api.Cause{}
}

// Pin fixes one version for each minor on the way to the target.
func (Kind) Pin(rollout change.Rollout) api.Cause {
	waves, cause := computeWaves(rollout)
	if cause.Reason == api.ReasonUnknownVersion && isTakenBack(rollout) {
		waves = []version.Version{BumpTarget(rollout.Run)} // with nothing to do, it completes
	} else if !cause.IsZero() {
		return cause
	}
	for _, wave := range waves {
		rollout.Status.Waves = append(rollout.Status.Waves, wave.API())
	}
	rollout.Status.Unrehearsed = unrehearsed(rollout, waves)
	return api.Cause{}
}

// isTakenBack reports whether the run was made for bumps that no member has any longer.
func isTakenBack(rollout change.Rollout) bool {
	target := BumpTarget(rollout.Run)
	return !target.IsZero() && !slices.ContainsFunc(rollout.Members, func(member *fleet.Member) bool { return member.Goal() == target })
}

// PinnedWaves returns the waves of a run's status.
func PinnedWaves(status *api.UpdateRunStatus) []version.Version {
	waves := make([]version.Version, len(status.Waves))
	for i, wave := range status.Waves {
		waves[i] = version.Of(wave)
	}
	return waves
}

func computeWaves(rollout change.Rollout) ([]version.Version, api.Cause) {
	upgrade := rollout.Run.Spec.Upgrade
	target, err := version.ParseTarget(string(upgrade.KubernetesVersion))
	if err != nil {
		return nil, api.Causef(api.ReasonUnknownVersion, "spec.upgrade.kubernetesVersion: %v", err)
	}
	if block := fleet.Blocks(rollout.Strategy.Spec.BlockedVersions).OfVersion(target.Version); target.Exact && block != nil && len(rollout.Status.Waves) == 0 {
		return nil, change.OrGiveUp(fleet.Blocked(rollout.Strategy.Name, block).Advise("To lift the block", remedy.Unblock(rollout.Strategy.Name, block.Subject())), rollout.Run)
	}
	clusters := make([]*fleet.Cluster, len(rollout.Members))
	for i, member := range rollout.Members {
		clusters[i] = member.Cluster
	}
	waves, cause := Waves(clusters, target, upgrade.Type, rollout.Catalogs)
	if cause.Reason == api.ReasonDowngrade || cause.Reason == api.ReasonNoClusters || cause.Reason == api.ReasonUnknownVersion {
		cause = change.OrGiveUp(cause, rollout.Run)
	}
	return waves, cause
}

// Repin replaces the waves that a region has withdrawn from a member that still needs them.
func (Kind) Repin(rollout change.Rollout) {
	status, fresh := rollout.Status, replacements(rollout)
	for i, wave := range PinnedWaves(status) {
		if fresh[wave].IsZero() {
			continue
		}
		if status.CurrentWave == wave.API() {
			status.CurrentWave, status.Stages = fresh[wave].API(), nil // the stages must prove the new patch
		}
		status.Waves[i] = fresh[wave].API()
	}
	if len(fresh) > 0 {
		status.Unrehearsed = unrehearsed(rollout, PinnedWaves(status))
	}
}

// replacements maps each withdrawn wave to the patch that would be pinned now.
func replacements(rollout change.Rollout) map[version.Version]version.Version {
	found := map[version.Version]version.Version{}
	fresh, _ := computeWaves(rollout) // with none, the members go on saying what they wait for
	for _, wave := range PinnedWaves(rollout.Status) {
		j := slices.IndexFunc(fresh, func(v version.Version) bool { return v.Minor == wave.Minor })
		if j >= 0 && fresh[j] != wave && isWithdrawn(rollout, wave) {
			found[wave] = fresh[j]
		}
	}
	return found
}

func isWithdrawn(rollout change.Rollout, wave version.Version) bool {
	return slices.ContainsFunc(rollout.Members, func(member *fleet.Member) bool {
		catalog := rollout.Catalogs[member.Azure.Region]
		return catalog != nil && member.StepsFrom().Less(wave) && len(catalog.Patches(wave.Minor)) > 0 && !catalog.Lists(wave)
	})
}

// unrehearsed finds the steps that a stage will take although no earlier stage takes or has taken them.
func unrehearsed(rollout change.Rollout, waves []version.Version) []api.UnrehearsedStep {
	type step struct {
		from version.Minor
		to   version.Version
	}
	const maxFlagged = 100
	var flagged []api.UnrehearsedStep
	rehearsed, paths := map[step]bool{}, newPaths(waves[len(waves)-1], rollout.Catalogs)
	for _, member := range rollout.Members {
		for _, permit := range member.Permits {
			// A step that has begun is finished before its stage can prove anything.
			if permit.Status.Phase == api.PermitSucceeded || permit == member.Permits.Open() {
				rehearsed[step{version.Of(permit.Spec.FromVersion).Minor, fleet.VersionOf(permit)}] = true
			}
		}
		from, stage := member.StepsFrom(), member.Placement.Stage
		onOtherMinor := rollout.Run.Spec.Upgrade.Type == api.UpgradePatch && from.Minor != waves[0].Minor
		if onOtherMinor || paths.missing(member.Cluster) != "" {
			continue
		}
		for _, wave := range waves {
			if !from.IsStepTo(wave) {
				continue
			}
			inFirstStage := stage == rollout.Members[0].Placement.Stage
			if next := (step{from.Minor, wave}); !rehearsed[next] && !inFirstStage && len(flagged) < maxFlagged {
				flagged = append(flagged, api.UnrehearsedStep{StageName: stage, From: api.TargetVersion(from.Minor.String()), To: wave.API()})
			}
			rehearsed[step{from.Minor, wave}], from = true, wave
		}
	}
	return flagged
}

// paths remembers for one plan which clusters have no path to a target.
type paths struct {
	target   version.Target
	catalogs version.Catalogs
	known    map[origin]api.Message
	// last spares most members the map, since neighbours are mostly alike.
	last *knownPath
}

type knownPath struct {
	origin
	message api.Message
	isSet   bool
}

func newPaths(target version.Version, catalogs version.Catalogs) paths {
	return paths{target: version.Target{Version: target, Exact: true}, catalogs: catalogs, known: map[origin]api.Message{}, last: &knownPath{}}
}

// missing returns what NoPath says, and works that out once for each origin.
func (p paths) missing(cluster *fleet.Cluster) api.Message {
	key := originOf(cluster)
	if p.last.isSet && p.last.origin == key {
		return p.last.message
	}
	message, known := p.known[key]
	if !known {
		message = NoPath(cluster, p.target, p.catalogs[cluster.Azure.Region])
		p.known[key] = message
	}
	*p.last = knownPath{key, message, true}
	return message
}
