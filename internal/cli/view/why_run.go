package view

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// location is a cluster's place in the current wave of a run.
type location struct {
	wave    *Wave
	stage   *Stage
	group   *Group
	cluster *Cluster
}

func (r *Run) locations() iter.Seq[location] {
	return func(yield func(location) bool) {
		wave := r.Current()
		if wave == nil {
			return
		}
		for i := range wave.Stages {
			for j := range wave.Stages[i].Groups {
				group := &wave.Stages[i].Groups[j]
				for k := range group.Clusters {
					if !yield(location{wave, &wave.Stages[i], group, &group.Clusters[k]}) {
						return
					}
				}
			}
		}
	}
}

func (r *Run) locate(cluster api.ClusterReference) *location {
	for at := range r.locations() {
		if at.cluster.ClusterReference == cluster {
			return &at
		}
	}
	return nil
}

func standingLink(run *Run, at *location, member *fleet.Member) Link {
	c := at.cluster
	link := Link{Subject: "run " + run.Name, Progress: c.Progress, Cause: c.Cause}
	permit := cmp.Or(member.Permits.Unfinished(), member.Permits.Failure())
	switch {
	case c.Progress == Excused:
		return link
	case c.Progress == Updating && permit != nil:
		link.Cause, link.Causes = api.Causef(api.ReasonUpdating, "The cluster is taking its step"), []Link{permitLink(member, permit)}
		return link
	case c.Progress == Failed && permit != nil:
		link.Cause, link.Causes = api.Causef(api.ReasonClusterFailed, "The cluster's step has failed"), []Link{permitLink(member, permit)}
		return link
	case c.Progress == Done && at.wave == &run.Waves[len(run.Waves)-1]:
		link.Message = "The cluster has done its part in this run"
		if at.stage.Name != run.CurrentStage {
			return link
		}
		// A soak may be waiting for this very cluster, or have failed on it.
		link.Message = "The cluster has taken its step, and its stage is not proven yet"
	case c.Progress == Done:
		link.Message = api.Messagef("The cluster has %s. The next wave begins when every stage has proven that", at.wave.Version)
	case c.isUnnamed():
		link.Message = unnamedMessage
		if c.Reason != api.ReasonInspecting {
			link.Message = api.Messagef("%s, but counts it as %s", unnamedMessage, c.Reason)
		}
		return link
	case c.Reason == api.ReasonWaitingForSlot:
		if link.Causes = culprits([]Group{*at.group}, Updating); len(link.Causes) == 0 {
			link.Causes = culprits(at.stage.Groups, Updating)
		}
		return link
	case c.Progress == Waiting && c.Reason != run.Reason && !slices.ContainsFunc(at.group.BeforeGates, Gate.Closed):
		return link // the cause is the cluster's own
	}
	link.Causes = holdLinks(run, at)
	if link.Message == "" || slices.ContainsFunc(link.Causes, func(l Link) bool { return l.isQuotedBy(link.Message) }) {
		link.Message = "The cluster waits for its turn"
		if run.Phase == api.RunHalted {
			link.Message = "The run has halted"
		}
	}
	return link
}

func (l *Link) isQuotedBy(message api.Message) bool {
	return l.Message != "" && strings.HasSuffix(string(message), string(l.Message))
}

// override is the command by which a person could set the cluster's wait aside, if there is one.
func override(run *Run, c *Cluster) string {
	ownTrouble := []api.Reason{
		api.ReasonPaused, api.ReasonUnhealthy, api.ReasonDrifted, api.ReasonPoolBehind, api.ReasonBlockingFinding,
		api.ReasonCouldNotCheck, api.ReasonVersionNotOffered, api.ReasonImageNotOffered, api.ReasonWindowsNeverOverlap, api.ReasonPermitRefused,
	}
	switch {
	case c.Progress == Failed || c.Progress == Waiting && slices.Contains(ownTrouble, c.Reason):
		return fmt.Sprintf("kubectl sluice skip %s --cluster %s --reason ...", run.Name, c)
	case (c.Progress == Waiting || c.Progress == Pending) && c.To != "" && c.Reason != api.ReasonBusy && c.Reason != api.ReasonInspecting:
		return fmt.Sprintf("kubectl sluice break-glass %s --to %s --reason ...", c, c.To)
	}
	return ""
}

// holdLinks says what keeps the wave from going on.
func holdLinks(run *Run, at *location) []Link {
	i := slices.IndexFunc(at.wave.Stages, func(stage Stage) bool { return stage.Name == run.CurrentStage })
	if i < 0 {
		return nil
	}
	current := &at.wave.Stages[i]
	gates := slices.Concat(current.BeforeGates, current.AfterGates)
	for j := range current.Groups {
		if group := &current.Groups[j]; current != at.stage || group == at.group || at.cluster.Progress == Done {
			gates = slices.Concat(gates, group.BeforeGates, group.AfterGates)
		}
	}
	var links []Link
	for _, gate := range slices.DeleteFunc(gates, func(gate Gate) bool { return !gate.Closed() }) {
		links = append(links, Link{Subject: "gate " + string(gate.Name), Progress: gate.Progress, Cause: gate.Cause})
	}
	links = append(links[:min(len(links), maxCulprits)], culprits(current.Groups, Failed)...)
	if current != at.stage || at.cluster.Progress == Done {
		links = slices.Concat(links, culprits(current.Groups, Updating), culprits(current.Groups, Waiting))
	}
	// The run's own cause stands above these, unless it only repeats one of them.
	if slices.ContainsFunc(append(links, Link{Cause: at.cluster.Cause}), func(l Link) bool { return l.isQuotedBy(run.Message) }) {
		return links
	}
	return []Link{{Subject: "stage " + string(current.Name), Progress: run.Progress(), Cause: run.Cause, Causes: links}}
}

const maxCulprits = 3

// culprits are the first clusters of the groups that have the given progress for a cause of their own.
func culprits(groups []Group, progress Progress) []Link {
	var links []Link
	for i := range groups {
		for _, c := range groups[i].Clusters {
			if c.Progress != progress || progress == Waiting && (!hasOwnCause(c.Reason) || slices.ContainsFunc(groups[i].BeforeGates, Gate.Closed)) {
				continue
			}
			if links = append(links, Link{Subject: "cluster " + c.String(), Progress: c.Progress, Cause: c.Cause}); len(links) == maxCulprits {
				return links
			}
		}
	}
	return links
}

func hasOwnCause(reason api.Reason) bool {
	return !slices.Contains([]api.Reason{
		api.ReasonWaitingForSlot, api.ReasonSuspended, api.ReasonObserving, api.ReasonBlockedByHaltedRun,
		api.ReasonClusterFailed, api.ReasonGateFailed, api.ReasonRejected, api.ReasonRestored,
	}, reason)
}
