package kubernetes

import (
	"cmp"
	"sync"
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/change"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/remedy"
	"github.com/capz-sluice/sluice/internal/model/version"
	"github.com/capz-sluice/sluice/internal/model/window"
)

// Waves returns one change for each pinned version.
func (Kind) Waves(rollout change.Rollout) []change.Change {
	waves := PinnedWaves(rollout.Status)
	target := waves[len(waves)-1]
	shared := newVersion{
		Rollout: rollout, waves: waves, target: target, paths: newPaths(target, rollout.Catalogs),
		// A version step replaces every node, so no pool is past needing the pinned image.
		pins:         change.ImagePins{Rollout: rollout, Has: func(*fleet.Member, string, version.Image) bool { return false }},
		replacements: sync.OnceValue(func() map[version.Version]version.Version { return replacements(rollout) }),
		notBumped:    api.Causef(api.ReasonWaitingForBump, "It is not bumped to this run's %s", target),
	}
	changes := make([]change.Change, len(waves))
	for i, wave := range waves {
		next := shared
		next.version, next.noStep = wave, api.Cause{Message: api.Messagef("It has no step to %s in this run", wave)}
		changes[i] = &next
	}
	return changes
}

// newVersion brings clusters to one of a run's versions.
type newVersion struct {
	change.Rollout
	// version is this wave's, and target the last wave's.
	version, target version.Version
	waves           []version.Version
	paths           paths
	pins            change.ImagePins
	// replacements are what a retry would pin.
	replacements func() map[version.Version]version.Version
	// These are formatted once, since thousands of members may share them.
	notBumped, noStep api.Cause
}

func (n *newVersion) String() string           { return n.version.String() }
func (n *newVersion) Version() version.Version { return n.version }
func (n *newVersion) FollowsBumps() bool       { return n.Strategy.Spec.VersionSource.FollowsBumps() }
func (n *newVersion) ProofName() string        { return n.version.String() }
func (n *newVersion) EditTime() time.Time      { return time.Time{} }
func (n *newVersion) HowToRequest() string     { return "Bump its clusters to that version or later" }

func (n *newVersion) RequestOf(member *fleet.Member) (api.Author, bool) {
	return member.Author, member.Goal() == n.target
}

// ProvenBy accepts a later version, since a stage that has moved on can never run this one again.
func (n *newVersion) ProvenBy(proofName string) bool { return version.Of(proofName).AtLeast(n.version) }

// capiLeads is true where the target is on the Clusters, so that CAPI, and not Sluice's writes, takes them through the minors.
func (n *newVersion) capiLeads() bool { return !n.Strategy.Spec.VersionSource.SluiceWrites() }

func (n *newVersion) isPatchRun() bool { return n.Run.Spec.Upgrade.Type == api.UpgradePatch }

func (n *newVersion) PossibleTypes() []api.ChangeType {
	if n.isPatchRun() {
		return []api.ChangeType{api.ChangePatch}
	}
	return []api.ChangeType{api.ChangeMinor, api.ChangePatch}
}

func (n *newVersion) Prepare(agenda *fleet.Agenda) api.Cause { return n.pins.Prepare(agenda) }

func (n *newVersion) Includes(permit *api.ClusterUpdate) bool {
	return permit.ChangesVersion() && n.version.AtLeast(fleet.VersionOf(permit))
}

func (n *newVersion) Observations() []fleet.ObservationKind {
	if n.pins.Wanted() || fleet.Blocks(n.Strategy.Spec.BlockedVersions).AnyImage() {
		return []fleet.ObservationKind{fleet.ObserveImages}
	}
	return nil
}

func (n *newVersion) Assess(member *fleet.Member, _ change.Evidence) change.Assessment {
	switch from := member.StepsFrom(); {
	case from.IsZero():
		return change.Assessment{Cause: change.Unsettled(member.Cluster)}
	case from.Less(n.version):
		return n.assessBelow(member)
	case member.Version().Less(n.version): // only its pools are behind
		return change.Assessment{Type: n.typeTaken(member), Cause: change.Unsettled(member.Cluster)}
	}
	return change.Assessment{Need: change.HasChange, Type: n.typeTaken(member), ProvesNothing: n.hasBlockedPatchInstead(member)}
}

// hasBlockedPatchInstead is the exception to a later version's standing for this one: what is known to be bad vouches for nothing.
func (n *newVersion) hasBlockedPatchInstead(member *fleet.Member) bool {
	at := member.Version()
	isLaterPatch := at != n.version && at.Minor == n.version.Minor
	return isLaterPatch && member.Placement.Blocks.OfVersion(at) != nil && member.Permits.LatestTo(n.version) == nil
}

// assessBelow is for a member that has a step to take before it has the wave's version.
func (n *newVersion) assessBelow(member *fleet.Member) change.Assessment {
	from := member.StepsFrom()
	if n.isPatchRun() && from.Minor < n.version.Minor {
		if at := member.ControlPlane.Requested; at.Minor == n.version.Minor && at.Less(n.version) {
			cause := api.Causef(api.ReasonPoolBehind, "A pool is at %s, and a Patch run never changes a minor. A Full run to %s takes it along", from, n.version)
			return change.Assessment{Need: change.Unreachable, Cause: cause}
		}
		return change.Assessment{Need: change.NotConcerned, Cause: n.noStep}
	}
	// A block may be lifted, so it excuses nobody.
	if message := n.paths.missing(member.Cluster); message != "" && member.Placement.Blocks.OfVersion(n.version) == nil {
		return change.Assessment{Need: change.Unreachable, Cause: api.Cause{Reason: api.ReasonNoUpgradePath, Message: message}}
	}
	if n.FollowsBumps() && member.Goal() != n.target {
		return change.Assessment{Need: change.NotRequested, Cause: n.notBumped}
	}
	if n.FollowsBumps() && !member.IsBelowGoal() && !member.MidUpgrade() {
		cause := api.Causef(api.ReasonWaitingForBump, "Its control plane has %s, and a MachinePool at %s is not bumped to that", n.target, from)
		return change.Assessment{Need: change.NotRequested, Cause: cause}
	}
	if goesStraightToTarget := n.capiLeads() && !member.Class.UsesPlanHandler; goesStraightToTarget && n.version != n.target {
		return change.Assessment{Need: change.NotConcerned, Cause: n.noStep}
	}
	if cause := n.pins.Superseded(member); !cause.IsZero() {
		return change.Assessment{Need: change.Unreachable, Cause: cause}
	}
	next, cause := n.nextStep(member)
	return change.Assessment{Need: change.NeedsStep, Next: next, Type: n.typeFrom(from), Cause: cause}
}

func (n *newVersion) nextStep(member *fleet.Member) (version.Version, api.Cause) {
	from, catalog := member.StepsFrom(), n.Catalogs[member.Azure.Region]
	// A permit that expired may have left its version on the Cluster.
	if !n.FollowsBumps() && member.Bumped() && from.IsStepTo(member.Desired) && n.version.AtLeast(member.Desired) {
		if catalog == nil || catalog.OffersStep(from, member.Desired) {
			return member.Desired, api.Cause{}
		}
	}
	route := Route{Waves: n.waves, Catalog: catalog, Class: member.Class, EveryWave: n.capiLeads() && member.Class.UsesPlanHandler}
	next, err := route.Next(from, n.version)
	if err != nil {
		return next, api.Causef(api.ReasonVersionNotOffered, "It cannot catch up yet: %v", err)
	}
	return next, api.Cause{}
}

// typeTaken is the kind of step by which the member came to the wave's version, if it has a permit for one.
func (n *newVersion) typeTaken(member *fleet.Member) api.ChangeType {
	if permit := member.Permits.LatestTo(n.version); permit != nil && !n.isPatchRun() {
		return n.typeFrom(version.Of(permit.Spec.FromVersion))
	}
	return ""
}

func (n *newVersion) typeFrom(from version.Version) api.ChangeType {
	if from.Minor < n.version.Minor {
		return api.ChangeMinor
	}
	return api.ChangePatch
}

func (n *newVersion) Unavailable(member *fleet.Member, next version.Version, agenda *fleet.Agenda) api.Cause {
	region, from := member.Azure.Region, member.ControlPlane.Requested
	if from.AtLeast(next) {
		from = member.StepsFrom() // only pools have this step to take
	}
	switch catalog := n.Catalogs[region]; {
	case member.Placement.Blocks.OfVersion(next) != nil:
		return n.blocked(member, next)
	case catalog == nil:
		return catalogMissing(region)
	case !member.Class.Allows(next):
		return api.Causef(api.ReasonVersionNotOffered, "ClusterClass %q does not list %s in its kubernetesVersions. Add it there", member.Class.Name, next)
	case len(catalog.Patches(next.Minor)) == 0:
		return api.Causef(api.ReasonVersionNotOffered, "%s has not reached %s yet. The run waits for it", next, region)
	case !catalog.OffersStep(from, next):
		return api.Causef(api.ReasonVersionNotOffered, "%s does not offer the step from %s to %s", region, from, next).
			Advise("If the patch was withdrawn, pin another", remedy.Retry(n.Run.Name))
	case len(n.Observations()) == 0 || member.Images == nil:
		return api.Cause{}
	}
	cause := cmp.Or(n.pins.NotOffered(member), member.BlockedNewImage())
	if member.Images.Error != "" {
		cause = change.ImagesUnknown(member.Images)
	}
	if !cause.IsZero() {
		agenda.Observe(fleet.ObservationRequest{Kind: fleet.ObserveImages, Cluster: member.Cluster})
	}
	return cause
}

// blocked advises a retry only if that would pin another patch.
func (n *newVersion) blocked(member *fleet.Member, next version.Version) api.Cause {
	block := member.Placement.Blocks.OfVersion(next)
	cause := fleet.Blocked(n.Strategy.Name, block)
	switch replacement := n.replacements()[next]; {
	case !replacement.IsZero():
		cause = cause.Advise("To go to "+replacement.String()+" instead", remedy.Retry(n.Run.Name))
	case n.FollowsBumps():
		cause = cause.Advise("To bump the cluster to another patch, first take this bump back", remedy.Unbump(member.Key))
	case next == n.target:
		cause = cause.Advise("To start a run to another patch, first give this one up", remedy.Cancel(n.Run.Name))
	}
	return cause.Advise("To lift the block", remedy.Unblock(n.Strategy.Name, block.Subject()))
}

func (n *newVersion) Blocker(member *fleet.Member, next version.Version, resumes bool, agenda *fleet.Agenda) api.Cause {
	if !resumes {
		if cause := change.Disagreement(member); !cause.IsZero() {
			return cause
		}
		if cause := n.otherUpgrade(member, next, agenda); !cause.IsZero() {
			return cause
		}
	}
	return member.Hold(n.Strategy)
}

// otherUpgrade says why CAPI would not take the member to next: it is still at the last upgrade, or is bound for another version.
func (n *newVersion) otherUpgrade(member *fleet.Member, next version.Version, agenda *fleet.Agenda) api.Cause {
	from, desired := member.ControlPlane.Requested, member.Desired
	if desired == from && member.UpgradeOpen {
		agenda.Observe(fleet.ObservationRequest{Kind: fleet.ObserveHealth, Cluster: member.Cluster, Seldom: true})
		return cmp.Or(member.Health.HoldsCAPI(member.Cluster), api.Causef(api.ReasonBusy, "CAPI has not closed the last upgrade yet"))
	}
	// Admission refuses such a bump, but the cluster may have had it before it joined, or its class may have changed.
	if !member.Class.UsesPlanHandler && desired.Minor > from.Minor+1 {
		return api.Causef(api.ReasonBumpPending, "It is bumped from %s to %s, and ClusterClass %q does not name Sluice's plan handler, so its pools would skip a minor", from, desired, member.Class.Name).
			Advise("Name the handler there, or take the bump back", remedy.Unbump(member.Key))
	}
	isOnTheWay := member.Class.UsesPlanHandler && from.Minor < next.Minor && next.Minor < desired.Minor
	switch {
	case desired == from, desired == next, n.capiLeads():
		return api.Cause{}
	case member.Placement.TakesRequests:
		return api.Causef(api.ReasonBusy, "Its spec.topology.version is %s, which no permit covers. Sluice is setting that back to %s", desired, from)
	case isOnTheWay:
		return api.Cause{}
	}
	return api.Causef(api.ReasonBumpPending, "Its spec.topology.version is %s, and its next step is to %s", desired, next).
		Advise("Take the bump back", remedy.Unbump(member.Key))
}

func (*newVersion) Window(windows fleet.MaintenanceWindows) window.Schedule { return windows.Version }

func (n *newVersion) Step(_ *fleet.Member, next version.Version) (api.Step, string) {
	return api.Step{Type: n.Run.Spec.Upgrade.Type, KubernetesVersion: next.API()}, next.String()
}
