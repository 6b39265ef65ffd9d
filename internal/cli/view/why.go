package view

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/cli/fleetstate"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// Why is the chain of causes from one cluster down to what holds it.
type Why struct {
	api.ClusterReference
	Version api.Version `json:"version,omitempty"`
	// Desired is spec.topology.version, where that is another.
	Desired  api.Version `json:"desired,omitempty"`
	Region   string      `json:"region,omitempty"`
	Strategy string      `json:"strategy,omitempty"`
	Stage    api.Name    `json:"stage,omitempty"`
	Group    api.Name    `json:"group,omitempty"`
	Causes   []Link      `json:"causes"`
	// Commands would move it on.
	Commands []string `json:"commands,omitempty"`
	// Override would set its wait aside: a skip, or a break-glass.
	Override string   `json:"override,omitempty"`
	Unread   []string `json:"unread,omitempty"`

	// NeedsLook is true where only a look at the cluster itself can say more.
	NeedsLook bool `json:"-"`
	// next is the version of its next step, if it has one.
	next version.Version
}

// Link is one cause, with the causes behind it.
type Link struct {
	Subject  string   `json:"subject"`
	Progress Progress `json:"progress"`
	api.Cause
	Causes []Link `json:"causes,omitempty"`
}

// Why explains a cluster by what the management cluster holds, and by the member's observations if it has any.
func (s *State) Why(member *fleet.Member, now time.Time) *Why {
	placement, at := &member.Placement, s.versionOf(member)
	w := &Why{
		ClusterReference: member.Reference(), Version: at.Version, Desired: at.Desired, Region: member.Azure.Region,
		Strategy: strings.Join(placement.Strategies, ", "), Stage: placement.Stage, Group: placement.Group, Unread: s.Unread,
	}
	permit := cmp.Or(member.Permits.Unfinished(), member.Permits.Failure())
	strategy := s.Placer.Governor(*placement)
	switch {
	case !placement.Problem.IsZero():
		w.Causes = []Link{{Subject: "placement", Progress: Excused, Cause: placement.Problem}}
	case strategy == nil && len(s.Unread) == 0:
		w.Causes = []Link{{Subject: "placement", Progress: Excused, Cause: api.Cause{Message: "No strategy selects the cluster, so Sluice neither holds nor upgrades it"}}}
	case strategy != nil:
		w.Causes = s.runLinks(w, member, now)
	}
	if permit != nil && !slices.ContainsFunc(w.Causes, func(l Link) bool { return l.has(permitSubject(permit)) }) {
		w.Causes = append(w.Causes, permitLink(member, permit))
	}
	if migration := s.migrationLink(member); migration != nil {
		w.Causes = append(w.Causes, *migration)
	}
	if strategy != nil {
		w.Causes = append(w.Causes, s.strategyLinks(member, strategy, len(w.Causes) == 0)...)
	}
	if member.Health != nil {
		w.Causes = append(w.Causes, s.lookLink(member, strategy, w.next))
	}
	for i := range w.Causes {
		w.Commands = w.Causes[i].commands(w.Commands)
	}
	return w
}

func (l *Link) has(subject string) bool {
	return l.Subject == subject || slices.ContainsFunc(l.Causes, func(cause Link) bool { return cause.has(subject) })
}

// wayOut finds the command that ends a message. Those that only show something move nothing on.
var wayOut = regexp.MustCompile(`kubectl sluice (?:approve|break-glass|migrate-pool|plan|resume|retry|skip|unbump) [-\w./ ]+$`)

func (l *Link) commands(found []string) []string {
	if command := wayOut.FindString(string(l.Message)); command != "" && !slices.Contains(found, command) {
		found = append(found, command)
	}
	for i := range l.Causes {
		found = l.Causes[i].commands(found)
	}
	return found
}

// runLinks says where the member stands in each unfinished run of its strategy.
func (s *State) runLinks(w *Why, member *fleet.Member, now time.Time) []Link {
	var links []Link
	for _, summary := range s.Summaries() {
		if !member.Placement.In(summary.Strategy) || summary.Phase == api.RunCompleted {
			continue
		}
		run := s.Run(s.FindRun(summary.Name), now)
		link := Link{Subject: "run " + run.Name, Progress: run.Progress(), Cause: run.Cause}
		if at := run.locate(member.Reference()); at != nil {
			link = standingLink(run, at, member)
			w.Override = cmp.Or(w.Override, override(run, at.cluster))
			w.next = cmp.Or(w.next, version.Of(at.cluster.To))
			w.NeedsLook = w.NeedsLook || at.cluster.isUnnamed()
		}
		links = append(links, link)
	}
	return links
}

func permitSubject(permit *api.ClusterUpdate) string { return "permit " + permit.Name }

func permitLink(member *fleet.Member, permit *api.ClusterUpdate) Link {
	step := stepOf(permit)
	link := Link{Subject: permitSubject(permit), Progress: step.Progress, Cause: step.Cause}
	if permit.IsBreakGlass() {
		link.Causes = append(link.Causes, Link{Subject: "break-glass", Progress: Done, Cause: api.Cause{Message: api.Messagef("By %s: %q", permit.Spec.RequestedBy, permit.Spec.Reason)}})
	}
	if permit.IsNodeImageOnly() {
		for _, pool := range permit.Status.Pools {
			progress := Pending
			if pool.CompletionTime != nil {
				progress = Done
			} else if pool.RequestTime != nil {
				progress = step.Progress
			}
			link.Causes = append(link.Causes, Link{Subject: "pool " + pool.Name, Progress: progress, Cause: api.Cause{Message: api.Messagef("From %s to %s", pool.From, pool.To)}})
		}
		return link
	}
	to := version.Of(step.To)
	link.Causes = append(link.Causes, partLink("control plane", &member.ControlPlane, to))
	for i := range member.Pools {
		link.Causes = append(link.Causes, partLink("pool "+member.Pools[i].Name, &member.Pools[i].Part, to))
	}
	return link
}

func partLink(subject string, part *fleet.Part, to version.Version) Link {
	link := Link{Subject: subject, Progress: Updating, Cause: api.Cause{Message: api.Messagef("%s", part.Describe())}}
	switch {
	case part.Failing():
		link.Progress, link.Reason = Failed, api.ReasonAzureError
	case part.Confirms(to):
		link.Progress = Done
	case part.Requested.Less(to):
		link.Progress = Pending
	}
	return link
}

func (s *State) migrationLink(member *fleet.Member) *Link {
	for i := range s.Migrations.Items {
		if m := &s.Migrations.Items[i]; m.Namespace == member.Key.Namespace && m.Name == member.Migration {
			link := &Link{Subject: "migration " + m.Name, Progress: Updating, Cause: api.Summary(m.Status.Conditions)}
			if m.Status.Phase == api.MigrationFailed {
				link.Progress = Failed
			}
			return link
		}
	}
	return nil
}

// strategyLinks says what is wrong with the strategy and, if the cluster is idle, what would move it.
func (s *State) strategyLinks(member *fleet.Member, strategy *api.UpdateStrategy, idle bool) []Link {
	summary := summarizeStrategy(strategy)
	link := Link{Subject: "strategy " + strategy.Name, Progress: Waiting, Cause: summary.Cause}
	if summary.Reason != api.ReasonGoverning {
		return []Link{link}
	}
	if !idle {
		return nil
	}
	var links []Link
	for _, run := range s.Summaries() {
		if run.Strategy == strategy.Name {
			if cause := causesOf(run.Exceptions)[member.Reference()]; !cause.IsZero() {
				links = append(links, Link{Subject: "run " + run.Name, Progress: Excused, Cause: cause})
			}
			break
		}
	}
	support := fleet.SupportOf(member.Version(), member.Settings.LongTermSupport, s.Offers[member.Azure.Region])
	link.Progress, link.Cause = Done, api.Cause{Message: "No run is under way, so the cluster waits for nothing"}
	switch {
	case member.Bumped() && strategy.Spec.VersionSource == api.VersionSourceCluster:
		link.Progress = Waiting
		link.Cause = api.Causef(api.ReasonBumpPending, "The bump to %s is held, and no run is taking it. To take it back: kubectl sluice unbump %s", member.Desired, member.Key)
	case member.Version().Less(support.Newest):
		next := min(member.Version().Minor+1, support.Newest.Minor)
		link.Message += api.Message(fmt.Sprintf(". To see what an upgrade would do: kubectl sluice plan %s --to %s", strategy.Name, next))
	}
	return append(links, link)
}

// lookLink reports the plugin's own look. What it could not read says nothing about what the manager can.
func (s *State) lookLink(member *fleet.Member, strategy *api.UpdateStrategy, next version.Version) Link {
	link := Link{Subject: "seen from here", Progress: Done, Cause: api.Cause{Message: "The cluster is healthy, and no preflight finding blocks it"}}
	for _, finding := range fleetstate.FoldUnchecked(s.Findings(member, strategy, next)) {
		if finding.Ignored && finding.Verdict == fleet.Refused {
			link.Message = api.Messagef("%s. Accepted: %s", link.Message, finding.Message)
		}
		if !finding.Blocks() {
			continue
		}
		cause := Link{Subject: string(finding.Name), Progress: Waiting, Cause: api.Causef(finding.Cause().Reason, "%s", fleetstate.Advice(finding))}
		if finding.Verdict == fleet.CouldNotCheck {
			cause.Subject, cause.Progress, cause.Message = "not checked", Pending, api.Messagef("%s. %s", finding.Name, finding.Message)
		}
		link.Causes = append(link.Causes, cause)
	}
	if len(link.Causes) > 0 {
		link.Progress, link.Message = link.Causes[0].Progress, ""
	}
	return link
}
