package plan

import (
	"slices"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// pin fixes the run's stages, gates and waves the first time that it can, and reports whether they are fixed.
func (r *runPlan) pin() bool {
	automatic := r.run.Labels[api.AutomaticLabel] == api.AutomaticBump
	switch {
	case r.bumpDriven() && !automatic:
		r.stall(api.Causef(api.ReasonWrongVersionSource, "Strategy %q has versionSource Cluster, so only NodeImageOnly runs can be created. Delete the run, and bump the Clusters", r.StrategyName))
		return false
	case automatic && !r.followsBumps():
		// It would go on to upgrade clusters that nobody bumped.
		r.stall(api.Causef(api.ReasonWrongVersionSource, "The run was made for bumps, and strategy %q now has versionSource UpdateRun. Delete it, then: kubectl sluice run %s --to %s", r.StrategyName, r.StrategyName, r.run.Spec.Upgrade.KubernetesVersion))
		return false
	}
	if len(r.status.Plan) == 0 && !r.pinPlan() {
		return false
	}
	r.waves = PinnedWaves(&r.status)
	if r.imagesOnly() {
		r.waves = []version.Version{{}}
	}
	if r.status.CurrentWave == "" {
		r.status.CurrentWave = r.waves[0].API()
	}
	return true
}

// PinnedWaves returns the waves of a run's status.
func PinnedWaves(status *api.UpdateRunStatus) []version.Version {
	waves := make([]version.Version, len(status.Waves))
	for i, wave := range status.Waves {
		waves[i] = version.Of(wave)
	}
	return waves
}

func (r *runPlan) pinPlan() bool {
	if r.unfit.Reason == api.ReasonInvalidStrategy {
		r.stall(r.unfit)
		return false
	}
	if !r.imagesOnly() {
		waves, cause := r.computeWaves()
		if !cause.IsZero() {
			r.cause, r.stalled = cause, cause.Reason != api.ReasonWaitingForCatalog
			return false
		}
		for _, wave := range waves {
			r.status.Waves = append(r.status.Waves, wave.API())
		}
		r.status.Unrehearsed = r.unrehearsed(waves)
	}
	for _, stage := range r.Strategy.Spec.Stages {
		planned := api.PlannedStage{Name: stage.Name, Optional: stage.Optional, Gates: stage.Gates}
		for _, group := range stage.Groups {
			planned.Groups = append(planned.Groups, api.PlannedGroup{Name: group.Name, Gates: group.Gates})
		}
		r.status.Plan = append(r.status.Plan, *planned.DeepCopy())
	}
	return true
}

func (r *runPlan) computeWaves() ([]version.Version, api.Cause) {
	target, err := version.ParseTarget(string(r.run.Spec.Upgrade.KubernetesVersion))
	if err != nil {
		return nil, api.Causef(api.ReasonUnknownVersion, "spec.upgrade.kubernetesVersion: %v", err)
	}
	var members []*fleet.Cluster
	r.eachPlaced(func(g *group, member *fleet.Member) {
		if !r.skips.covers(g, member) {
			members = append(members, member.Cluster)
		}
	})
	return Waves(members, target, r.run.Spec.Upgrade.Type, r.Catalogs)
}

// repin replaces the waves that a region has withdrawn from a member who still needs them.
func (r *runPlan) repin() {
	pinned := PinnedWaves(&r.status)
	if len(pinned) == 0 {
		return
	}
	fresh, _ := r.computeWaves() // with none, the members go on saying what they wait for
	for i, wave := range pinned {
		j := slices.IndexFunc(fresh, func(v version.Version) bool { return v.Minor == wave.Minor })
		if j < 0 || fresh[j] == wave || !r.withdrawn(wave) {
			continue
		}
		if r.status.CurrentWave == wave.API() {
			r.status.CurrentWave, r.status.Stages = fresh[j].API(), nil // the stages must prove the new patch
		}
		r.status.Waves[i] = fresh[j].API()
	}
}

func (r *runPlan) withdrawn(wave version.Version) (withdrawn bool) {
	r.eachPlaced(func(_ *group, member *fleet.Member) {
		catalog := r.Catalogs[member.Azure.Region]
		if catalog != nil && member.ControlPlane.Requested.Less(wave) && len(catalog.Patches(wave.Minor)) > 0 && !catalog.Lists(wave) {
			withdrawn = true
		}
	})
	return withdrawn
}

// unrehearsed finds the steps that a stage will take although no earlier stage takes or has taken them.
func (r *runPlan) unrehearsed(waves []version.Version) []api.UnrehearsedStep {
	type step struct {
		from version.Minor
		to   version.Version
	}
	const maxFlagged = 100
	var flagged []api.UnrehearsedStep
	firstIn := map[step]*stage{}
	var firstStage *stage
	r.eachPlaced(func(g *group, member *fleet.Member) {
		if firstStage == nil {
			firstStage = g.stage
		}
		for _, permit := range member.Permits {
			if taken := (step{version.Of(permit.Spec.FromVersion).Minor, version.Of(permit.Spec.Upgrade.KubernetesVersion)}); permit.Status.Phase == api.PermitSucceeded && firstIn[taken] == nil {
				firstIn[taken] = g.stage
			}
		}
		from := member.ControlPlane.Requested
		if r.run.Spec.Upgrade.Type == api.UpgradePatch && from.Minor != waves[0].Minor || r.noPath(member.Cluster, waves[len(waves)-1]) != "" {
			return
		}
		for _, wave := range waves {
			if !from.IsStepTo(wave) {
				continue
			}
			if next := (step{from.Minor, wave}); firstIn[next] == nil {
				firstIn[next] = g.stage
				if g.stage != firstStage && len(flagged) < maxFlagged {
					flagged = append(flagged, api.UnrehearsedStep{StageName: g.stage.spec.Name, From: api.TargetVersion(from.Minor.String()), To: wave.API()})
				}
			}
			from = wave
		}
	})
	return flagged
}
