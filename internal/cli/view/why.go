package view

import (
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/remedy"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// Why is the chain of causes from one cluster down to all that holds it.
type Why struct {
	api.ClusterReference
	Version api.Version `json:"version,omitempty"`
	// Desired is the version that the cluster is bumped to, where that is another.
	Desired      api.Version     `json:"desired,omitempty"`
	ClusterClass api.MemberClass `json:"clusterClass,omitzero"`
	Region       string          `json:"region,omitempty"`
	Strategy     string          `json:"strategy,omitempty"`
	Stage        api.Name        `json:"stage,omitempty"`
	Group        api.Name        `json:"group,omitempty"`
	Causes       []Link          `json:"causes"`
	// Commands would move it on.
	Commands []string `json:"commands,omitempty"`
	// Override would set its wait aside: a skip, or a break-glass.
	Override string   `json:"override,omitempty"`
	Unread   []string `json:"unread,omitempty"`
	// NextVersion and NextClass are where its next steps go, if it has any.
	NextVersion api.Version   `json:"-"`
	NextClass   api.ClassName `json:"-"`
}

// Link is one cause, with the causes behind it.
type Link struct {
	Subject  string   `json:"subject"`
	Progress Progress `json:"progress"`
	api.Cause
	Causes []Link `json:"causes,omitempty"`
}

// Add appends links to the chain, and their remedies to the commands.
func (w *Why) Add(links ...Link) {
	w.Causes = append(w.Causes, links...)
	w.addCommands(links)
}

func (w *Why) addCommands(links []Link) {
	for i := range links {
		for _, cure := range links[i].Remedies() {
			if cure.Action != api.RemedyShow && !slices.Contains(w.Commands, cure.Command) {
				w.Commands = append(w.Commands, cure.Command)
			}
		}
		w.addCommands(links[i].Causes)
	}
}

// anyLink reports whether a link of the chain, at any depth, matches.
func anyLink(links []Link, matches func(*Link) bool) bool {
	return slices.ContainsFunc(links, func(link Link) bool { return matches(&link) || anyLink(link.Causes, matches) })
}

func (s *State) newWhy(member *api.UpdateMember) *Why {
	status := &member.Status
	return &Why{
		ClusterReference: referenceTo(client.ObjectKeyFromObject(member)), Version: status.Versions.Current, Desired: desiredVersion(status),
		Region: status.Region, Strategy: strings.Join(status.Strategies, ", "), Stage: status.StageName, Group: status.GroupName,
		ClusterClass: status.ClusterClass, Causes: []Link{}, Unread: s.Unread(),
	}
}

// whyUnpublished explains a cluster that has no UpdateMember, from the plugin's own description of it.
func (s *State) whyUnpublished(described *api.UpdateMember, cluster *fleet.Cluster) *Why {
	w := s.newWhy(described)
	link := Link{Subject: "placement", Progress: Excused}
	switch selected, stranded := len(described.Status.Strategies) > 0, cmp.Or(cluster.StrandedRequest(), strandedClass(cluster)); {
	case s.SeesStrategies() && !selected && !stranded.IsZero():
		link.Progress, link.Cause = Waiting, stranded
	case s.SeesStrategies() && !selected:
		link.Message = "No strategy selects the cluster, so Sluice neither holds nor upgrades it"
	case described.Status.State == api.MemberExcused:
		link.Cause = described.Status.Cause.Cause()
	case !s.SeesMembers():
		link.Progress, link.Message = Pending, "Where the cluster stands is in its UpdateMember, which could not be read"
	case selected:
		link.Progress, link.Cause = Waiting, notPublished("the cluster")
	default:
		link.Message = "The cluster has no UpdateMember. Either no strategy selects it, or Sluice is not running"
	}
	w.Add(link)
	return w
}

// Why explains a member. The cluster has its objects in CAPI and ASO, and is nil if those could not be read.
func (s *State) Why(member *api.UpdateMember, cluster *fleet.Cluster) *Why {
	w, status := s.newWhy(member), &member.Status
	if status.StageName != "" {
		s.explainRuns(w, member, cluster)
	} else if status.State == api.MemberExcused {
		w.Add(Link{Subject: "placement", Progress: Excused, Cause: status.Cause.Cause()})
	}
	if permit := s.openPermit(member); permit != nil && !anyLink(w.Causes, func(l *Link) bool { return l.Subject == permitSubject(permit) }) {
		w.Add(permitLink(permit, cluster))
	}
	w.Add(s.migrationLinks(member)...)
	idle := len(w.Causes) == 0
	w.Add(s.actLinks()...)
	if len(status.Strategies) == 1 {
		w.Add(s.strategyLinks(member, idle)...)
	}
	isPaused := cluster != nil && cluster.Paused
	if !idle && isPaused && !anyLink(w.Causes, func(l *Link) bool { return l.isOwn(api.ReasonPaused) }) {
		w.Add(Link{Subject: "cluster", Progress: Waiting, Cause: api.Causef(api.ReasonPaused, "The Cluster is paused. Unset its spec.paused to have it upgraded")})
	}
	return w
}

// isOwn reports whether the link gives the reason for the cluster itself, and not for another.
func (l *Link) isOwn(reason api.Reason) bool {
	return l.Reason == reason && l.Facts().ClusterRef == api.ClusterReference{}
}

func permitSubject(permit *api.ClusterUpdate) string { return "permit " + permit.Name }

func permitLink(permit *api.ClusterUpdate, cluster *fleet.Cluster) Link {
	step := stepOf(permit)
	link := Link{Subject: permitSubject(permit), Progress: step.Progress, Cause: step.Cause}
	if permit.IsBreakGlass() && permit.Spec.Intervention == nil {
		link.Causes = append(link.Causes, Link{Subject: "break-glass", Progress: Done, Cause: api.Causef("", "By %s: %q", permit.Spec.RequestedBy, permit.Spec.Reason)})
	}
	for _, pool := range permit.Status.Pools {
		progress := Pending
		if pool.CompletionTime != nil {
			progress = Done
		} else if pool.RequestTime != nil {
			progress = step.Progress
		}
		link.Causes = append(link.Causes, Link{Subject: "pool " + pool.Name, Progress: progress, Cause: api.Causef("", "From %s to %s", pool.From, pool.To)})
	}
	if permit.ChangesClass() {
		link.Causes = append(link.Causes, classLinks(permit, cluster)...)
	}
	if permit.ChangesVersion() && cluster != nil {
		to := version.Of(step.To)
		link.Causes = append(link.Causes, partLink("control plane", &cluster.ControlPlane, to))
		for i := range cluster.Pools {
			link.Causes = append(link.Causes, partLink("pool "+cluster.Pools[i].Name, &cluster.Pools[i].Part, to))
		}
	}
	return link
}

func partLink(subject string, part *fleet.Part, to version.Version) Link {
	link := Link{Subject: subject, Progress: Updating, Cause: api.Causef("", "%s", part.Describe())}
	switch {
	case part.Failing():
		link.Progress, link.Reason = Failed, api.ReasonAzureError
	case part.Held != "":
		link.Progress = Waiting
	case part.Confirms(to):
		link.Progress = Done
	case part.Requested.Less(to):
		link.Progress = Pending
	}
	return link
}

func (s *State) migrationLinks(member *api.UpdateMember) []Link {
	var links []Link
	for i := range s.migrations.Items {
		m := &s.migrations.Items[i]
		if m.Namespace != member.Namespace || m.Spec.ClusterName != member.Name || !m.Unfinished() {
			continue
		}
		link := Link{Subject: "migration " + m.Name, Progress: Updating, Cause: api.Summary(m.Status.Conditions)}
		if m.Status.Phase == api.MigrationFailed {
			link.Progress, link.Cause = Failed, link.WithRemedies(remedy.RetryMigration(client.ObjectKeyFromObject(member), m.Spec.PoolName))
		}
		links = append(links, link)
	}
	return links
}

// strategyLinks says what is wrong with the member's strategy and, if the cluster is idle, what would move it.
func (s *State) strategyLinks(member *api.UpdateMember, idle bool) []Link {
	name := member.Status.Strategies[0]
	link := Link{Subject: "strategy " + name, Progress: Waiting}
	own := s.Describe(member)
	strategy := s.findStrategy(name)
	var links []Link
	if strategy != nil {
		link.Cause = summarizeStrategy(strategy).Cause
		if link.Reason != api.ReasonGoverning {
			links = append(links, link)
		}
	}
	switch {
	case !idle && own.Reason != api.ReasonRequestTooLow: // that cause is in no run's link, so it is added here
		return links
	case own.Progress != Idle && own.Reason != link.Reason:
		link.Progress, link.Cause = own.Progress, own.Cause
	case member.Status.Cause.Reason == api.ReasonPoolBehind:
		link.Subject, link.Progress, link.Cause = "cluster", Pending, member.Status.Cause.Cause()
	case len(links) > 0:
		return links
	default:
		link.Progress, link.Cause = Done, idleCause(member, strategy)
	}
	return slices.Concat(s.lastException(member), links, []Link{link})
}

// idleCause explains a member that waits for nothing. The strategy is nil for a person who may not read it, and so cannot forecast it.
func idleCause(member *api.UpdateMember, strategy *api.UpdateStrategy) api.Cause {
	cause := api.Cause{Message: "No run is under way, so the cluster waits for nothing"}
	current, newest := version.Of(member.Status.Versions.Current), version.Of(member.Status.Support.Newest)
	if strategy == nil || !current.Less(newest) {
		return cause
	}
	return cause.Advise("To see what an upgrade would do", remedy.Plan(strategy.Name, min(current.Minor+1, newest.Minor)))
}

// lastException says why the strategy's latest run went on without the member, if it did.
func (s *State) lastException(member *api.UpdateMember) []Link {
	summaries := s.Summaries()
	latest := slices.IndexFunc(summaries, func(run Summary) bool { return run.Strategy == member.Status.Strategies[0] })
	if latest < 0 {
		return nil
	}
	run := &summaries[latest]
	for _, summary := range run.Exceptions {
		for _, note := range summary.Clusters {
			if keyOf(note.ClusterReference) == client.ObjectKeyFromObject(member) {
				return []Link{{Subject: "run " + run.Name, Progress: Excused, Cause: api.Cause{Reason: summary.Reason, Message: note.Message}}}
			}
		}
	}
	return nil
}
