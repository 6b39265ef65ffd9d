package plan

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
	"github.com/capz-sluice/sluice/internal/model/window"
)

const (
	oldImage    version.Image = "AKSUbuntu-2204gen2containerd-202601.07.0"
	pinnedImage version.Image = "AKSUbuntu-2204gen2containerd-202601.21.0"
	laterImage  version.Image = "AKSUbuntu-2204gen2containerd-202602.04.0"
)

// inTwoRegions has dev in the west, which hands out pinnedImage, and prod in the east, which is behind.
func inTwoRegions(t *testing.T) *scene {
	s := newScene(t, `stages: [{name: dev}, {name: prod}]`)
	s.add("v1.34.6", "dev-1", "prod-1")
	s.member("prod-1").Azure.Region, s.Catalogs["east"] = "east", s.Catalogs["west"]
	s.images = map[string]version.Image{"west": pinnedImage, "east": oldImage}
	return s
}

func TestConsistentWaitsForARegionThatIsBehindAndMissesOneThatIsPast(t *testing.T) {
	for _, upgrade := range []string{`type: Full, kubernetesVersion: "1.35"`, `type: NodeImageOnly`} {
		for _, next := range []version.Image{pinnedImage, laterImage} {
			t.Run(upgrade+" "+string(next), func(t *testing.T) {
				s := inTwoRegions(t)
				run := s.run("up", "upgrade: {nodeImageSelection: Consistent, "+upgrade+"}")
				s.Expect(s.plan()).To(ConsistOf("dev-1"))
				s.Expect(run.Status.NodeImages).To(ConsistOf(api.NodeImage(pinnedImage)))
				s.Expect(s.finish("dev-1")).To(BeEmpty())
				s.expectCause(run, api.ReasonImageNotOffered, "east still hands out "+string(oldImage))

				s.images["east"] = next
				if permitted := s.after(time.Hour); next == pinnedImage {
					s.Expect(permitted).To(ConsistOf("prod-1"))
				} else {
					s.Expect(permitted).To(BeEmpty())
					s.expectCause(run, api.ReasonCompletedWithExceptions, string(api.ReasonImageSuperseded), "ns/prod-1")
				}
			})
		}
	}
}

func TestLatestTakesWhatEachRegionHas(t *testing.T) {
	s := inTwoRegions(t)
	s.runTo("1.35")
	s.Expect(s.plan()).To(ConsistOf("dev-1"))
	s.Expect(s.finish("dev-1")).To(ConsistOf("prod-1"))
}

func TestEachKindOfRunKeepsToItsOwnMaintenanceWindow(t *testing.T) {
	for upgrade, want := range map[string]string{`type: Full, kubernetesVersion: "1.35"`: "dev-2", `type: NodeImageOnly`: "dev-1"} {
		s := newScene(t, `stages: [{name: dev}]`)
		s.add("v1.34.6", "dev-1", "dev-2")
		s.images = map[string]version.Image{"west": pinnedImage}
		sunday, err := window.Weekly([]api.Window{{Schedule: api.Schedule{Days: []api.Weekday{"Sunday"}, Start: "01:00"}, Duration: "4h"}})
		s.Expect(err).NotTo(HaveOccurred())
		s.member("dev-1").Windows, s.member("dev-2").Windows = fleet.MaintenanceWindows{Version: sunday}, fleet.MaintenanceWindows{NodeOS: sunday}
		s.run("up", "upgrade: {"+upgrade+"}")
		s.Expect(s.plan()).To(ConsistOf(want), upgrade)
	}
}

func TestAClusterThatIsStartedLateIsNotDoneOnItsOldImage(t *testing.T) {
	s := newScene(t, `stages: [{name: dev, afterGates: [{name: board, approval: {}}]}, {name: prod}]`)
	s.add("v1.34.6", "dev-1", "dev-2", "dev-3", "prod")
	s.images = map[string]version.Image{"west": pinnedImage}
	s.member("dev-2").Settings.Stopped, s.member("dev-3").Settings.Stopped = true, true
	run := s.run("up", `upgrade: {type: NodeImageOnly}`)
	s.Expect(s.plan()).To(ConsistOf("dev-1"))
	s.finish("dev-1")
	s.expectCause(run, api.ReasonWaitingForApproval)

	s.member("dev-2").Settings.Stopped = false
	s.Expect(s.plan()).To(ConsistOf("dev-2"))
	s.decide(run, "board", api.Approve, "ann")
	s.Expect(s.finish("dev-2")).To(ConsistOf("prod"))

	s.member("dev-3").Settings.Stopped = false
	s.finish("prod")
	s.expectCause(run, api.ReasonCompletedWithExceptions, "Missed (ns/dev-3)")
}

func TestAClusterThatJoinsAFinishedStageIsDoneOnlyWithTheImage(t *testing.T) {
	for image, want := range map[version.Image]struct {
		reason api.Reason
		done   int
	}{
		oldImage:    {api.ReasonCompleted, 2},
		pinnedImage: {api.ReasonCompletedWithExceptions, 1},
	} {
		s := inTwoRegions(t)
		s.images["east"], s.images["north"] = pinnedImage, image
		run := s.run("up", `upgrade: {type: NodeImageOnly}`)
		s.plan()
		s.Expect(s.finish("dev-1")).To(ConsistOf("prod-1"))

		s.add("v1.34.6", "dev-late")
		s.member("dev-late").Azure.Region = "north"
		s.Expect(s.finish("prod-1")).To(BeEmpty())
		s.expectCause(run, want.reason)
		s.Expect(run.Status.Stages[0].Done).To(BeEquivalentTo(want.done))
	}
}

func TestAnImagePublishedLaterDoesNotUndoAFinishedStage(t *testing.T) {
	s := inTwoRegions(t)
	s.images = map[string]version.Image{"west": oldImage, "east": pinnedImage}
	run := s.run("up", `upgrade: {type: NodeImageOnly}`)
	s.Expect(s.plan()).To(ConsistOf("prod-1"))

	s.images["west"], s.member("dev-1").Observations = laterImage, fleet.Observations{} // and Sluice restarts
	s.finish("prod-1")
	s.expectCause(run, api.ReasonCompleted)
}
