// Package channel decides which run an AutoUpgradeProfile creates next. It is a pure function of a snapshot and a time.
//
// A profile does not react to releases. It compares the fleet with what its channel offers, so whatever lags is caught up.
package channel

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// Snapshot is all that one profile's decision depends on. Decide changes none of it.
type Snapshot struct {
	Profile *api.AutoUpgradeProfile
	// Strategy is nil if it does not exist.
	Strategy *api.UpdateStrategy
	// Members are the clusters that the strategy selects, sorted by key. The NodeImage channel reads their Images.
	Members []*fleet.Member
	// Runs are all that exist, of any strategy.
	Runs     []api.UpdateRun
	Catalogs version.Catalogs
}

// Decision is what to write.
type Decision struct {
	// NewRun is to be created first: Status counts on it.
	NewRun *api.UpdateRun
	Status api.AutoUpgradeProfileStatus
	// Observations are the looks at node images that the next decision wants.
	Observations []fleet.ObservationRequest
	// WakeAt is when the decision changes even if nothing else does. It is zero if it never would.
	WakeAt time.Time
}

// release is something that the channel wants the fleet to have.
type release struct {
	// id is a version, or a hash of images.
	id      string
	upgrade api.UpgradeType
	// version is zero for node images.
	version version.Version
	// ripe is when it reaches the minimum age.
	ripe time.Time
	// lacking are the members that do not have it.
	lacking []laggard
}

type laggard struct {
	*fleet.Member
	// position is what it has instead.
	position string
	// obstacle says why no run would help, if none would.
	obstacle api.Cause
}

func (r *release) String() string {
	if r.version.IsZero() {
		return "the newest node images"
	}
	return r.version.String()
}

// work is a release with the members that a run could bring to it.
type work struct {
	*release
	members []laggard
	hash    string
}

type decider struct {
	Snapshot
	Decision
	spec *api.AutoUpgradeProfileSpec
	now  time.Time
	// members are those that a run can concern.
	members []*fleet.Member
}

// Decide says whether the profile creates a run now, and what its status is.
func Decide(snapshot Snapshot, now time.Time) Decision {
	d := &decider{Snapshot: snapshot, spec: &snapshot.Profile.Spec, now: now}
	d.Status = *snapshot.Profile.Status.DeepCopy()
	d.Status.ObservedGeneration, d.Status.Next, d.Status.LeftBehind = snapshot.Profile.Generation, nil, nil
	for _, member := range snapshot.Members {
		if member.Placement.Problem.IsZero() && !member.Deleting && member.Azure.Region != "" && !member.Version().IsZero() {
			d.members = append(d.members, member)
		}
	}
	active := d.followRuns()
	condition, cause := d.decide(active)
	if active != nil {
		condition, cause = activeRunSummary(active)
	}
	api.Summarize(&d.Status.Conditions, condition, cause, snapshot.Profile.Generation, now)
	return d.Decision
}

func (d *decider) decide(active *api.UpdateRun) (string, api.Cause) {
	switch {
	case d.Strategy == nil:
		return api.StalledCondition, api.Causef(api.ReasonStrategyNotFound, "There is no UpdateStrategy %q. Create it", d.spec.StrategyName)
	case d.Strategy.Spec.VersionSource == api.VersionSourceCluster && d.spec.Channel != api.ChannelNodeImage:
		return api.StalledCondition, api.Causef(api.ReasonWrongVersionSource,
			"Strategy %q has versionSource: Cluster, so Sluice never sets its versions. Use the NodeImage channel, or bump the Clusters", d.Strategy.Name)
	case len(d.members) == 0:
		return api.ReadyCondition, api.Causef(api.ReasonNoClusters, "Strategy %q has no cluster in any stage", d.Strategy.Name)
	}
	find := d.versionReleases
	if d.spec.Channel == api.ChannelNodeImage {
		find = d.imageReleases
	}
	releases, doubt := find()
	if len(releases) == 0 {
		if doubt.Reason == api.ReasonNoRelease {
			return api.StalledCondition, doubt
		}
		return api.ReconcilingCondition, doubt
	}
	next := d.nextWork(releases, active)
	if next == nil {
		return d.idleSummary(doubt)
	}
	d.Status.Next = &api.NextRun{Type: next.upgrade, KubernetesVersion: next.version.API(), Clusters: int32(len(next.members))}
	if next.ripe.After(d.now) {
		d.WakeAt, d.Status.Next.NotBefore = next.ripe, new(metav1.NewTime(next.ripe))
	}
	if condition, cause := d.hold(next); !cause.IsZero() || active != nil {
		return condition, cause
	}
	d.create(next)
	return activeRunSummary(d.NewRun)
}

// nextWork returns the first release that a run would help with, and notes the members that none would.
func (d *decider) nextWork(releases []release, active *api.UpdateRun) *work {
	d.Status.Runs = slices.DeleteFunc(d.Status.Runs, func(run api.ProfileRun) bool {
		return run.CompletionTime != nil && !slices.ContainsFunc(releases, func(r release) bool { return r.id == run.Release })
	})
	// What is ripe goes first, in its given order.
	slices.SortStableFunc(releases, func(a, b release) int {
		return cmp.Compare(max(0, a.ripe.Sub(d.now)), max(0, b.ripe.Sub(d.now)))
	})
	var next *work
	for i := range releases {
		last := d.lastRun(releases[i].id)
		if active != nil && last != nil && last.Name == active.Name {
			continue
		}
		if found := d.workFor(&releases[i], last); next == nil {
			next = found
		}
	}
	return next
}

func (d *decider) workFor(r *release, last *api.ProfileRun) *work {
	w := &work{release: r}
	parts := []string{fmt.Sprint(d.Profile.Generation)}
	for _, member := range r.lacking {
		switch obstacle := cmp.Or(member.obstacle, obstacleOf(member.Member, last)); {
		case obstacle.IsZero():
			w.members = append(w.members, member)
			parts = append(parts, member.Key.String(), string(member.UID), member.position)
		case !r.ripe.After(d.now):
			d.leaveBehind(member.Member, obstacle)
		}
	}
	w.hash = fleet.Hash(parts...)
	switch {
	case len(w.members) == 0:
		if last != nil {
			last.Work = "" // whoever lags from now on is new work
		}
		return nil
	case last != nil && last.Work == w.hash:
		for _, member := range w.members {
			d.leaveBehind(member.Member, api.Causef(api.ReasonMissed,
				"Run %q did not bring the cluster to %s, and nothing has changed since. To try again, suspend and resume the profile", last.Name, r))
		}
		return nil
	}
	return w
}

func obstacleOf(member *fleet.Member, last *api.ProfileRun) api.Cause {
	if skip := skipOf(member, last); skip != nil {
		return api.Causef(api.ReasonSkipped, "Run %q skipped %s: %s. The next release includes it again", last.Name, skip.Subject(), skip.Reason)
	}
	if member.Stopped() {
		return api.Causef(api.ReasonClusterStopped, "The cluster is stopped in Azure. Start it to have it upgraded")
	}
	// A failed image step leaves nothing half done that a later run could not take up.
	if failure := member.Permits.Failure(); failure != nil && !healed(failure) && !failure.IsNodeImageOnly() {
		return api.Causef(api.ReasonClusterFailed, "Its last step failed. See: kubectl sluice why %s", member.Key)
	}
	return api.Cause{}
}

// hold says why the run for some work is not created now.
func (d *decider) hold(next *work) (string, api.Cause) {
	switch {
	case d.spec.Suspend:
		return api.ReadyCondition, api.Causef(api.ReasonSuspended, "The profile is suspended. Otherwise its next run would be for %s", next)
	case d.Strategy.Spec.Suspend:
		return api.ReadyCondition, api.Causef(api.ReasonSuspended, "Strategy %q is suspended. Otherwise the next run would be for %s", d.Strategy.Name, next)
	case d.Strategy.Spec.Enforcement == api.Observe:
		return api.ReadyCondition, api.Causef(api.ReasonObserving, "Strategy %q only observes. Otherwise the next run would be for %s", d.Strategy.Name, next)
	case next.ripe.After(d.now):
		return api.ReadyCondition, api.Causef(api.ReasonWaitingForAge, "The next run is for %s, at %s, when the minimum age of %s is reached", next, next.ripe.UTC().Format(time.RFC3339), d.spec.MinimumAge)
	}
	if other := d.runCovering(next.release); other != nil {
		return api.ReconcilingCondition, api.Causef(api.ReasonWaitingForRun,
			"Run %q already takes the fleet as far as %s, so the profile waits for it. See: kubectl sluice get %s", other.Name, next, other.Name)
	}
	return "", api.Cause{}
}

func (d *decider) idleSummary(doubt api.Cause) (string, api.Cause) {
	switch {
	case !doubt.IsZero():
		return api.ReconcilingCondition, doubt
	case len(d.Status.LeftBehind) > 0:
		first := d.Status.LeftBehind[0].Clusters[0]
		return api.ReadyCondition, api.Causef(api.ReasonClustersLeftBehind, "No run would help the clusters in status.leftBehind. Cluster %s: %s", first.ClusterReference, first.Message)
	case d.spec.Suspend:
		return api.ReadyCondition, api.Causef(api.ReasonSuspended, "The profile is suspended. Every cluster has what the %s channel offers", d.spec.Channel)
	}
	return api.ReadyCondition, api.Causef(api.ReasonUpToDate, "Every cluster has what the %s channel offers. The next run follows the next release", d.spec.Channel)
}

func (d *decider) leaveBehind(member *fleet.Member, cause api.Cause) {
	i, found := slices.BinarySearchFunc(d.Status.LeftBehind, cause.Reason, func(s api.ClusterSummary, reason api.Reason) int { return cmp.Compare(s.Reason, reason) })
	if !found {
		d.Status.LeftBehind = slices.Insert(d.Status.LeftBehind, i, api.ClusterSummary{Reason: cause.Reason})
	}
	summary := &d.Status.LeftBehind[i]
	if summary.Count++; len(summary.Clusters) < api.MaxSummaryClusters {
		summary.Clusters = append(summary.Clusters, api.ClusterNote{ClusterReference: member.Reference(), Message: cause.Message})
	}
}

func (d *decider) minimumAge() time.Duration { return d.spec.MinimumAge.Or(0) }
