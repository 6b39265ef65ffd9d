package view

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/plan"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// placed has clusters by stage and group.
type placed map[api.Name]map[api.Name][]Cluster

func (p placed) add(stage, group api.Name, cluster Cluster) {
	if p[stage] == nil {
		p[stage] = map[api.Name][]Cluster{}
	}
	p[stage][group] = append(p[stage][group], cluster)
}

// groupNames returns the groups that a run pinned for a stage, and then any others that have clusters.
func (p placed) groupNames(stage *api.PlannedStage) []api.Name {
	var names []api.Name
	others := maps.Clone(p[stage.Name])
	for _, group := range stage.Groups {
		names = append(names, group.Name)
		delete(others, group.Name)
	}
	return append(names, slices.Sorted(maps.Keys(others))...)
}

// permitsOf returns a run's own permits, by cluster and then in order.
func (s *State) permitsOf(run *api.UpdateRun) []*api.ClusterUpdate {
	var permits []*api.ClusterUpdate
	for i := range s.Permits.Items {
		// A move gives the run a new UID, and its earlier permits still name the old one.
		if permit := &s.Permits.Items[i]; permit.IssuedBy(run) || restoredFor(permit, run) {
			permits = append(permits, permit)
		}
	}
	slices.SortFunc(permits, func(a, b *api.ClusterUpdate) int {
		return cmp.Or(fleet.CompareKeys(clusterOf(a), clusterOf(b)), cmp.Compare(a.Spec.Sequence, b.Spec.Sequence))
	})
	return permits
}

func restoredFor(permit *api.ClusterUpdate, run *api.UpdateRun) bool {
	return permit.Annotations[api.RestoredByAnnotation] != "" && permit.Spec.RunRef != nil && permit.Spec.RunRef.Name == run.Name
}

// stepsOf returns each cluster's last permit for each minor.
func (s *State) stepsOf(run *api.UpdateRun) map[version.Minor]placed {
	minorOf := func(permit *api.ClusterUpdate) version.Minor {
		return version.Of(permit.Spec.Upgrade.KubernetesVersion).Minor
	}
	steps, permits := map[version.Minor]placed{}, s.permitsOf(run)
	for i, permit := range permits {
		if i+1 < len(permits) && clusterOf(permits[i+1]) == clusterOf(permit) && minorOf(permits[i+1]) == minorOf(permit) {
			continue
		}
		if steps[minorOf(permit)] == nil {
			steps[minorOf(permit)] = placed{}
		}
		steps[minorOf(permit)].add(permit.Spec.StageName, permit.Spec.GroupName, stepOf(permit))
	}
	return steps
}

func stepOf(permit *api.ClusterUpdate) Cluster {
	step := Cluster{
		ClusterReference: api.ClusterReference{Namespace: permit.Namespace, Name: permit.Spec.ClusterName},
		Progress:         Updating, From: permit.Spec.FromVersion, To: permit.Spec.Upgrade.KubernetesVersion,
		Cause: api.Summary(permit.Status.Conditions), Span: spanOf(&permit.CreationTimestamp, permit.Status.CompletionTime),
	}
	switch permit.Status.Phase {
	case api.PermitSucceeded:
		step.Progress, step.Cause = Done, api.Cause{}
	case api.PermitFailed:
		step.Progress = Failed
	case api.PermitExpired:
		step.Progress = Waiting
	case "":
		step.Cause = api.Causef(api.ReasonUpdating, "The cluster has its permit")
	}
	return step
}

// AtRest describes a member that no unfinished run has a place for. It may still have a permit, such as a break-glass.
func AtRest(member *fleet.Member) Cluster {
	if permit := cmp.Or(member.Permits.Unfinished(), member.Permits.Failure()); permit != nil {
		return stepOf(permit)
	}
	cluster := Cluster{ClusterReference: member.Reference(), Progress: Idle, From: member.Version().API(), Cause: member.Placement.Problem}
	if !cluster.IsZero() {
		cluster.Progress = Excused
	}
	return cluster
}

// withNotes adds the waiting clusters that the status names to those that have a permit.
func (s *State) withNotes(status *api.UpdateRunStatus, steps placed) placed {
	if steps == nil {
		steps = placed{}
	}
	for _, summary := range status.Waiting {
		for _, note := range summary.Clusters {
			var group api.Name
			if member := s.Member(fleet.Key{Namespace: note.Namespace, Name: note.Name}); member != nil {
				group = member.Placement.Group
			}
			if !slices.ContainsFunc(steps[status.CurrentStage][group], func(c Cluster) bool { return c.ClusterReference == note.ClusterReference }) {
				steps.add(status.CurrentStage, group, Cluster{ClusterReference: note.ClusterReference, Progress: Waiting, Cause: api.Cause{Reason: summary.Reason, Message: note.Message}})
			}
		}
	}
	return steps
}

// notes are what the manager has said about single clusters. It has looked at them, and the plugin's planner has not.
type notes struct {
	status           *api.UpdateRunStatus
	waiting, excused map[api.ClusterReference]api.Cause
	// unnamed are the reasons that more clusters wait for than the status names.
	unnamed []api.Reason
	phases  map[api.Name]api.StagePhase
	// confirmed is true if the manager counts as done all of the current stage's clusters that only lack a look, and that it does not name.
	confirmed bool
}

func notesOf(status *api.UpdateRunStatus) *notes {
	n := &notes{status: status, waiting: causesOf(status.Waiting), excused: causesOf(status.Exceptions), phases: map[api.Name]api.StagePhase{}}
	for _, summary := range status.Waiting {
		if int(summary.Count) > len(summary.Clusters) {
			n.unnamed = append(n.unnamed, summary.Reason)
		}
	}
	for i := range status.Stages {
		n.phases[status.Stages[i].Name] = status.Stages[i].Phase
	}
	return n
}

func causesOf(summaries []api.ClusterSummary) map[api.ClusterReference]api.Cause {
	causes := map[api.ClusterReference]api.Cause{}
	for _, summary := range summaries {
		for _, note := range summary.Clusters {
			causes[note.ClusterReference] = api.Cause{Reason: summary.Reason, Message: note.Message}
		}
	}
	return causes
}

func placeStandings(status *api.UpdateRunStatus, standings []plan.Position) placed {
	clusters, n := placed{}, notesOf(status)
	n.confirmed = n.countsAsDone(standings)
	for i := range standings {
		placement := &standings[i].Member.Placement
		clusters.add(placement.Stage, placement.Group, n.describe(&standings[i]))
	}
	return clusters
}

func (n *notes) countsAsDone(standings []plan.Position) bool {
	var done int32
	for i := range standings {
		s := &standings[i]
		unseen := s.Cause.Reason == api.ReasonInspecting && s.Next.IsZero() && n.waiting[s.Member.Reference()].IsZero() && n.excused[s.Member.Reference()].IsZero()
		if s.Member.Placement.Stage == n.status.CurrentStage && (s.State == api.MemberDone || unseen) {
			done++
		}
	}
	return slices.ContainsFunc(n.status.Stages, func(stage api.StageProgress) bool { return stage.Name == n.status.CurrentStage && stage.Done >= done })
}

func (n *notes) describe(standing *plan.Position) Cluster {
	member := standing.Member
	c := Cluster{ClusterReference: member.Reference(), From: member.Version().API(), To: standing.Next.API(), Cause: standing.Cause}
	switch standing.State {
	case api.MemberExcused:
		c.Progress, c.To = Excused, ""
	case api.MemberWaiting, api.MemberPending:
		n.describeWait(&c, member)
	case api.MemberUpdating:
		c.Progress = Updating
		c.takeStep(member.Permits.Latest())
		c.Cause = api.Causef(api.ReasonUpdating, "The cluster has its permit")
		if permit := member.Permits.Unfinished(); permit != nil {
			c.Cause = stepOf(permit).Cause
		}
	case api.MemberFailed:
		c.Progress = Failed
		c.takeStep(member.Permits.Failure())
	case api.MemberDone:
		c.Progress = Done
		// Only a look shows a node or a pool that has been left behind since the step.
		if waiting := n.waiting[c.ClusterReference]; waiting.Reason == api.ReasonBlockingFinding {
			c.Progress, c.Cause = Waiting, waiting
		}
		for _, permit := range member.Permits {
			if permit.Status.Phase == api.PermitSucceeded && permit.Spec.Upgrade.KubernetesVersion == n.status.CurrentWave && !permit.CreationTimestamp.Before(n.status.StartTime) {
				c.takeStep(permit)
			}
		}
	}
	return c
}

func (c *Cluster) takeStep(permit *api.ClusterUpdate) {
	if permit != nil {
		step := stepOf(permit)
		c.From, c.To, c.Span = step.From, step.To, step.Span
	}
}

const unnamedMessage = "The run's status does not name the cluster"

func (c *Cluster) isUnnamed() bool { return strings.HasPrefix(string(c.Message), unnamedMessage) }

func (n *notes) describeWait(c *Cluster, member *fleet.Member) {
	c.Progress = Waiting
	phase := n.phases[member.Placement.Stage]
	switch waiting, excused := n.waiting[c.ClusterReference], n.excused[c.ClusterReference]; {
	case !waiting.IsZero():
		c.Cause = waiting
	case !excused.IsZero() && excused.Reason != api.ReasonClusterFailed:
		c.Progress, c.Cause, c.To = Excused, excused, ""
	case phase == api.StagePending || phase == api.StageBeforeGates:
		c.Progress = Pending
		if member.Placement.Stage == n.status.CurrentStage || c.Reason == api.ReasonInspecting {
			c.Cause = api.Summary(n.status.Conditions)
		}
	case c.Reason != api.ReasonInspecting:
	case c.To == "" && n.confirmed && member.Placement.Stage == n.status.CurrentStage:
		c.Progress, c.Cause = Done, api.Cause{}
	default:
		c.Message = api.Messagef("%s. To look at it now: kubectl sluice why %s", unnamedMessage, member.Key)
		if len(n.unnamed) == 1 && c.To != "" {
			c.Reason = n.unnamed[0]
		}
	}
}
