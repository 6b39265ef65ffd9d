package audit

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

// applyGap is the longest pause between two writes of one apply.
const applyGap = 2 * time.Second

// edit is what one person has done to the versions of some clusters.
type edit struct {
	action  api.AuditAction
	user    string
	to      version.Version
	comment string
}

// bumps has one record for each edit since the last that is recorded. Each permit says who bumped its own cluster.
func (in *Input) bumps(records []api.AuditRecord) (found []api.AuditRecord) {
	if in.Bump.IsZero() {
		return nil
	}
	var recorded time.Time
	for _, record := range records {
		if record.Action == api.AuditBump || record.Action == api.AuditUnbump {
			recorded = record.Time.Time
		}
	}
	var edited []*fleet.Member
	for _, member := range in.Members {
		if member.Author.Time.After(recorded) && in.bumpAction(member) != "" {
			edited = append(edited, member)
		}
	}
	slices.SortFunc(edited, func(a, b *fleet.Member) int { return a.Author.Time.Compare(b.Author.Time.Time) })
	clusters, times := map[edit][]string{}, map[edit]metav1.Time{}
	for _, member := range edited {
		if quiet := member.Author.Time.Add(applyGap); in.Now.Before(quiet) && !in.IsEnding {
			in.Agenda.Wake(quiet)
			return nil
		}
		key := edit{action: in.bumpAction(member), user: member.Author.User, to: member.Asked()}
		if key.action == api.AuditUnbump && member.Goal().AtLeast(in.Bump) {
			key.comment = "It came too late: the step had begun"
		}
		clusters[key], times[key] = append(clusters[key], member.Key.String()), member.Author.Time
	}
	for key := range clusters {
		found = append(found, api.AuditRecord{
			Time: times[key], User: key.user, Action: key.action, Subject: fmt.Sprintf("%s to %s", fleet.Names(clusters[key]), key.to), Comment: key.comment,
		})
	}
	slices.SortFunc(found, func(a, b api.AuditRecord) int { return cmp.Compare(a.Subject, b.Subject) })
	return found
}

// bumpAction is empty if the last write of the member's version has nothing to do with the run.
func (in *Input) bumpAction(member *fleet.Member) api.AuditAction {
	asked, at := member.Asked(), &member.Author.Time
	switch {
	case member.Author.User == "" || in.Bump.Less(asked):
		return ""
	case asked == in.Bump && asked == member.Goal() && member.HasUpgradeAhead():
		return api.AuditBump
	case asked == in.Bump || at.Before(&in.Run.CreationTimestamp) || member.ControlPlane.Requested.Less(asked):
		return ""
	case slices.ContainsFunc(member.Permits, func(permit *api.ClusterUpdate) bool { return at.Before(&permit.CreationTimestamp) }):
		return "" // it was a bump to a lower version, which has been taken since
	}
	return api.AuditUnbump
}
