package nodeimage

import (
	"cmp"
	"slices"
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/change"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
	"github.com/capz-sluice/sluice/internal/model/window"
)

// Unsuited is always zero: a strategy may have node image runs whoever sets its versions.
func (Kind) Unsuited(*api.UpdateRun, *api.UpdateStrategy) api.Cause { return api.Cause{} }

// Pin has nothing to fix before the run starts. A Consistent run pins its images in Prepare.
func (Kind) Pin(change.Rollout) api.Cause { return api.Cause{} }

// Repin keeps the pins, since earlier stages have proven exactly those.
func (Kind) Repin(change.Rollout) {}

// Waves returns the one wave of a node image run.
func (Kind) Waves(rollout change.Rollout) []change.Change {
	hasImage := func(member *fleet.Member, pool string, image version.Image) bool {
		return member.Health.HasImage(pool, image)
	}
	return []change.Change{newImages{run: rollout.Run, pins: change.ImagePins{Rollout: rollout, Has: hasImage}}}
}

// newImages brings every pool to its region's newest image, or to the pinned one.
type newImages struct {
	change.Everyone
	run  *api.UpdateRun
	pins change.ImagePins
}

func (newImages) String() string           { return "the new node images" }
func (newImages) Version() version.Version { return version.Version{} }
func (newImages) EditTime() time.Time      { return time.Time{} }

// ProofName is empty because the newest image changes every week: a proof holds for its own run only.
func (newImages) ProofName() string    { return "" }
func (newImages) ProvenBy(string) bool { return false }

func (newImages) PossibleTypes() []api.ChangeType { return []api.ChangeType{api.ChangeNodeImage} }

func (n newImages) Prepare(agenda *fleet.Agenda) api.Cause { return n.pins.Prepare(agenda) }

func (newImages) Includes(permit *api.ClusterUpdate) bool { return permit.IsNodeImageOnly() }

func (newImages) Observations() []fleet.ObservationKind {
	return []fleet.ObservationKind{fleet.ObserveImages}
}

// Assess goes by observations made since the member's stage began. An image that is published after a member was counted does not undo that.
func (n newImages) Assess(member *fleet.Member, evidence change.Evidence) change.Assessment {
	tookStep := slices.ContainsFunc(member.Permits, func(permit *api.ClusterUpdate) bool {
		return permit.Status.Phase == api.PermitSucceeded && permit.IssuedBy(n.run)
	})
	if tookStep || evidence.Counted {
		return change.Assessment{Need: change.HasChange}
	}
	isFresh := func(kind fleet.ObservationKind) bool { return !member.ObservedAt(kind).Before(evidence.Since) }
	if evidence.Since.IsZero() || !isFresh(fleet.ObserveImages) || !isFresh(fleet.ObserveHealth) {
		return change.Assessment{Cause: change.Observing}
	}
	if cause := n.pins.Superseded(member); !cause.IsZero() {
		return change.Assessment{Need: change.Unreachable, Cause: cause}
	}
	if member.Images.Error != "" {
		return change.Assessment{Cause: change.ImagesUnknown(member.Images)}
	}
	if member.Health.AzureError != "" || member.Health.Nodes == nil {
		return change.Assessment{Cause: member.Health.Trouble(member.Cluster, n.pins.Strategy, member.Version())}
	}
	for pool, latest := range member.Images.Latest {
		if !member.Health.HasImage(pool, cmp.Or(n.pins.Of(latest), latest)) {
			return change.Assessment{Need: change.NeedsStep}
		}
	}
	return change.Assessment{Need: change.HasChange}
}

func (n newImages) Unavailable(member *fleet.Member, _ version.Version, agenda *fleet.Agenda) api.Cause {
	cause := cmp.Or(n.pins.NotOffered(member), member.BlockedNewImage())
	if !cause.IsZero() {
		agenda.Observe(fleet.ObservationRequest{Kind: fleet.ObserveImages, Cluster: member.Cluster, Seldom: true})
	}
	if member.Images != nil && member.Images.Error != "" {
		return change.ImagesUnknown(member.Images)
	}
	return cause
}

// Blocker overlooks a pending bump and CAPI's holds, since Sluice asks Azure for the images directly.
func (newImages) Blocker(member *fleet.Member, _ version.Version, resumes bool, _ *fleet.Agenda) api.Cause {
	if resumes {
		return api.Cause{}
	}
	return change.Disagreement(member)
}

func (newImages) Window(windows fleet.MaintenanceWindows) window.Schedule { return windows.NodeOS }

func (n newImages) Step(*fleet.Member, version.Version) (api.Step, string) {
	return api.Step{Type: api.UpgradeNodeImageOnly, NodeImages: n.pins.Status.NodeImages}, "image"
}
