package plan

import (
	"cmp"
	"maps"
	"slices"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

func (r *runPlan) consistent() bool {
	return r.run.Spec.Upgrade.NodeImageSelection == api.NodeImageConsistent
}

// pinImages fixes the newest image that any region has of each family, and reports whether the run can go on.
// A family that turns up later is pinned then.
func (r *runPlan) pinImages() bool {
	if !r.consistent() {
		return true
	}
	first, since := len(r.status.NodeImages) == 0, r.status.StartTime.Time
	if r.status.RetryTime != nil && first {
		since = r.status.RetryTime.Time
	}
	newest := map[version.ImageFamily]version.Image{}
	var missing api.Cause
	complete := true
	r.eachPlaced(func(_ *group, member *fleet.Member) {
		images := member.Images
		seen := images != nil && !images.Time.Before(since)
		if first && (!seen || images.Error != "") {
			r.look(fleet.ObservationRequest{Kind: fleet.ObserveImages, Cluster: member.Cluster, After: since})
		}
		if complete = complete && seen; !seen {
			return
		}
		if images.Error != "" {
			missing = aboutCluster(member, imagesUnknown(images))
		}
		for _, image := range images.Latest {
			if family := image.Family(); family != "" && r.pinned(image) == "" && !newest[family].AtLeast(image) {
				newest[family] = image
			}
		}
	})
	switch {
	case first && !complete:
		r.cause = api.Causef(api.ReasonPlanning, "Reading the newest node images, to pin one of each family")
		return false
	case first && len(newest) == 0 && !missing.IsZero():
		r.cause = missing
		return false
	}
	for _, image := range slices.Sorted(maps.Values(newest)) {
		r.status.NodeImages = append(r.status.NodeImages, api.NodeImage(image))
	}
	if first {
		r.survey()
	}
	return true
}

func imagesUnknown(images *fleet.Images) api.Cause {
	return api.Causef(api.ReasonCouldNotCheck, "The newest node images could not be read: %s", images.Error)
}

// pinned returns the run's pin for an image's family, or "".
func (r *runPlan) pinned(image version.Image) version.Image {
	for _, pin := range r.status.NodeImages {
		if _, comparable := image.Compare(version.Image(pin)); comparable {
			return version.Image(pin)
		}
	}
	return ""
}

// offPin finds a pool that needs the pinned image, and whose region's newest is older (-1) or newer (+1) than that.
func (r *runPlan) offPin(member *fleet.Member, direction int) (latest, pin version.Image) {
	if len(r.status.NodeImages) == 0 || member.Images == nil {
		return "", ""
	}
	for i := range member.Pools {
		name := member.Pools[i].Name
		latest = member.Images.Latest[name]
		pin = r.pinned(latest)
		if order, _ := latest.Compare(pin); order == direction && (!r.imagesOnly() || !member.Health.HasImage(name, pin)) {
			return latest, pin
		}
	}
	return "", ""
}

// superseded excuses a member whose region no longer hands out the pinned image.
func (r *runPlan) superseded(member *fleet.Member) api.Cause {
	if latest, pin := r.offPin(member, +1); pin != "" {
		return api.Causef(api.ReasonImageSuperseded, "%s has moved on from the pinned image %s to %s. A new run takes the cluster", member.Azure.Region, pin, latest)
	}
	return api.Cause{}
}

func (r *runPlan) imageNotOffered(member *fleet.Member) api.Cause {
	if (r.imagesOnly() || r.consistent()) && member.Images != nil && member.Images.Error != "" {
		return imagesUnknown(member.Images)
	}
	if latest, pin := r.offPin(member, -1); pin != "" {
		if r.imagesOnly() {
			r.look(fleet.ObservationRequest{Kind: fleet.ObserveImages, Cluster: member.Cluster, Seldom: true})
		}
		return api.Causef(api.ReasonImageNotOffered, "%s still hands out %s, not the pinned %s. The run waits for it", member.Azure.Region, latest, pin)
	}
	return api.Cause{}
}

// imageStanding places a member of a NodeImageOnly run, by looks taken since its stage began.
func (r *runPlan) imageStanding(s standing, stage *waveStage, reach reach) standing {
	member, began := s.member, stage.progress.StartTime
	if slices.ContainsFunc(member.Permits, func(p *api.ClusterUpdate) bool { return p.Status.Phase == api.PermitSucceeded && p.IssuedBy(r.run) }) {
		return s.with(Done, api.Cause{})
	}
	seen := began != nil && !member.ObservedAt(fleet.ObserveImages).Before(began.Time) && !member.ObservedAt(fleet.ObserveHealth).Before(began.Time)
	if cause := r.superseded(member); seen && !cause.IsZero() {
		return s.with(Excused, cause)
	}
	switch {
	case reach == pastProof && !stage.regrouped && !member.Stopped() && !r.hasExcused(member):
		return s.with(Done, api.Cause{})
	case began == nil:
		return s
	case !seen:
		return s.with(Waiting, inspecting)
	case member.Images.Error != "":
		return s.with(Waiting, imagesUnknown(member.Images))
	case reach >= atAfterGates && !member.Stopped() && r.azureHasImages(member):
		return s.with(Done, api.Cause{})
	}
	if cause := r.unconfirmed(member, member.Version(), began.Time); !cause.IsZero() {
		return s.with(Waiting, cause)
	}
	for name := range member.Images.Latest {
		s.hasStep = s.hasStep || !member.Health.HasImage(name, r.wantedImage(member, name))
	}
	if !s.hasStep {
		s.progress = Done
	}
	return s
}

func (r *runPlan) wantedImage(member *fleet.Member, pool string) version.Image {
	latest := member.Images.Latest[pool]
	return cmp.Or(r.pinned(latest), latest)
}

func (r *runPlan) azureHasImages(member *fleet.Member) bool {
	azure := member.Health.Azure
	return azure != nil && !slices.ContainsFunc(azure.Pools, func(pool fleet.AzurePool) bool { return !pool.Image.AtLeast(r.wantedImage(member, pool.Name)) })
}

// hasExcused reports whether the run's status names the member as an exception.
func (r *runPlan) hasExcused(member *fleet.Member) bool {
	return slices.ContainsFunc(r.status.Exceptions, func(summary api.ClusterSummary) bool {
		return slices.ContainsFunc(summary.Clusters, func(note api.ClusterNote) bool { return note.ClusterReference == member.Reference() })
	})
}
