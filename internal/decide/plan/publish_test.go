package plan

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// published returns each member's status by name.
func (s *scene) published() map[string]api.UpdateMemberStatus {
	byName := map[string]api.UpdateMemberStatus{}
	for i, report := range ReportMembers(&s.Snapshot, &s.result) {
		status := report.Status()
		byName[s.Members[i].Key.Name] = status
	}
	return byName
}

func TestEachMemberSaysWhereItStands(t *testing.T) {
	s := newScene(t, `stages: [{name: dev, maxConcurrency: 1}, {name: prod, beforeGates: [{name: board, approval: {}}]}]`)
	s.add("v1.34.6", "dev-1", "dev-2", "prod", "stray")
	stands := func(name string, state api.MemberState, reason api.Reason, commands ...string) {
		t.Helper()
		status := s.published()[name]
		var advised []string
		for _, remedy := range status.Cause.Remedies {
			advised = append(advised, remedy.Command)
		}
		s.Expect(status).To(And(HaveField("State", state), HaveField("Cause.Reason", reason)), name)
		s.Expect(advised).To(Equal(commands), name)
	}
	s.plan()
	stands("dev-1", api.MemberIdle, "")
	stands("stray", api.MemberExcused, api.ReasonUnassigned)

	run := s.runTo("1.35")
	s.plan()
	stands("dev-1", api.MemberUpdating, api.ReasonUpdating)
	stands("dev-2", api.MemberWaiting, api.ReasonWaitingForSlot)
	stands("prod", api.MemberPending, api.ReasonWaitingForStage, "kubectl sluice get up")

	waiting := s.published()["prod"]
	s.finish("dev-1")
	stands("dev-1", api.MemberDone, "")
	s.Expect(s.published()["prod"]).To(Equal(waiting), "another cluster's step costs it no write")

	s.end(api.PermitFailed, "dev-2")
	s.plan()
	stands("dev-2", api.MemberFailed, api.ReasonClusterFailed, "kubectl sluice retry up")
	stands("prod", api.MemberPending, api.ReasonClusterFailed, "kubectl sluice retry up")

	run.Spec.Attempt++
	s.after(time.Minute)
	s.finish("dev-2")
	stands("prod", api.MemberPending, api.ReasonWaitingForApproval, "kubectl sluice approve up board")
	s.Expect(s.published()["prod"].Runs).To(HaveExactElements(And(HaveField("Name", "up"), HaveField("NextVersion", BeEquivalentTo("v1.35.2")))))
}

func TestAMembersStatusKeepsItsTimesAndItsVersionsInMidStep(t *testing.T) {
	g, later := NewWithT(t), monday.Add(time.Hour)
	wanted := api.UpdateMemberStatus{State: api.MemberUpdating, PermitName: "step", Cause: takingStep.Explanation()}
	wanted.Versions.ControlPlane = "v1.34.6"
	stored := NextMemberStatus(&api.UpdateMemberStatus{}, &wanted, monday)
	g.Expect(stored.Cause.Since.Time).To(Equal(monday))

	wanted.Versions.ControlPlane = "v1.35.2"
	g.Expect(NextMemberStatus(&stored, &wanted, later)).To(Equal(stored))

	wanted.State, wanted.Cause = api.MemberFailed, api.Explanation{Reason: api.ReasonClusterFailed}
	g.Expect(NextMemberStatus(&stored, &wanted, later)).To(And(HaveField("Cause.Since.Time", later), HaveField("Versions", wanted.Versions)))
}

func TestARequestThatIsTooLowShowsBesideARunThatHasNotReachedTheCluster(t *testing.T) {
	s := newScene(t, "versionSource: Git\n"+devThenProd)
	s.add("v1.34.6", "dev", "prod")
	s.member("dev").Request, s.member("prod").Request = version.Of("v1.35.2"), version.Of("v1.33.8")
	s.Expect(s.plan()).To(ConsistOf("dev"))
	s.Expect(s.published()["prod"]).To(And(HaveField("Runs", HaveLen(1)), HaveField("Cause.Reason", api.ReasonRequestTooLow)))
}

func TestAPathBeginsWithTheStepThatHasBegunEvenIfItIsBlocked(t *testing.T) {
	s := newScene(t, "blockedVersions: [{version: v1.34.6, reason: bad}]\n"+devThenProd)
	s.add("v1.34.6", "dev")
	pool := &s.member("dev").Pools[0]
	pool.Requested, pool.Reported = version.Of("v1.33.8"), version.Of("v1.33.8")
	s.plan()
	s.Expect(s.published()["dev"]).To(And(
		HaveField("Versions.Current", api.Version("v1.33.8")), HaveField("Support.Path", Equal([]api.Version{"v1.34.6", "v1.35.2"}))))
}
