package order_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/gate"
	"github.com/capz-sluice/sluice/internal/decide/order"
	"github.com/capz-sluice/sluice/internal/decide/plantest"
	"github.com/capz-sluice/sluice/internal/decide/proof"
	"github.com/capz-sluice/sluice/internal/decide/wave"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// scene is a run that has dev-1 at the version and prod-1 below it.
type scene struct {
	*plantest.Fleet
	dev       *fleet.Member
	approvals []*api.UpdateApproval
	in        *order.Input
	events    []order.Event
}

func newScene(devSpec string) *scene {
	s := &scene{Fleet: plantest.NewFleet("stages: [{name: dev, " + devSpec + "}, {name: prod}]")}
	s.dev = s.Add("dev-1", plantest.New)
	s.Add("prod-1", plantest.Old)
	return s
}

// walk reviews and walks, as a plan does.
func (s *scene) walk() order.Outcome {
	in := s.WaveInput()
	s.in = &order.Input{
		Input: in, Wave: wave.Assess(in), Proofs: proof.Load(s.Strategy, in.Membership, []*api.UpdateRun{s.Run}), Agenda: &fleet.Agenda{Now: plantest.Now},
		Gates: &gate.Keeper{Run: s.Run, Change: in.Change, Skips: in.Skips, Approvals: s.approvals},
	}
	s.events = append(order.CloseGates(s.in), order.ReviewStages(s.in)...)
	order.MarkMissed(s.in, true)
	outcome := order.Walk(s.in)
	s.Strategy.Status.Proofs = s.in.Proofs.Proofs()
	return outcome
}

func (s *scene) approve() {
	s.approvals = append(s.approvals, s.Decision("ann", api.Approve, "board", 0))
}

const board = "afterGates: [{name: board, approval: {}}]"

func TestWalk(t *testing.T) {
	for _, test := range []struct {
		name, devSpec string
		arrange       func(*scene)
		stage         api.Name
		reason        api.Reason
	}{
		{"dev has the version", "", func(*scene) {}, "prod", ""},
		{"dev has work", "", func(s *scene) { s.Add("dev-2", plantest.Old) }, "dev", ""},
		{"dev is unhealthy", "", func(s *scene) { plantest.BreakNodes(s.dev) }, "dev", ""},
		{"dev is empty", "", func(s *scene) { s.Members = s.Members[1:] }, "dev", api.ReasonEmptyStage},
		{"dev is empty, and optional", "optional: true", func(s *scene) { s.Members = s.Members[1:] }, "prod", ""},
		{"all of dev is skipped", "", func(s *scene) { s.Skip(s.dev) }, "dev", api.ReasonNothingProven},
		{"all of dev is stopped", "", func(s *scene) { s.dev.Settings.Stopped = true }, "dev", api.ReasonNothingProven},
		{"a cluster with a permit joins dev once that has completed", "", func(s *scene) {
			s.walk()
			plantest.Permit(s.Add("dev-2", plantest.Old), "up", plantest.New, api.PermitPending)
		}, "dev", api.ReasonUpdating},
		{"prod's one bump is of a cluster that was stopped when last seen", "", func(s *scene) {
			prod := s.Members[1]
			s.Strategy.Spec.VersionSource, prod.Desired, prod.Settings.Stopped, prod.Health = api.VersionSourceCluster, s.dev.Desired, true, nil
		}, "prod", ""},
		{"dev waits at its gate", board, func(*scene) {}, "dev", api.ReasonWaitingForApproval},
		{"dev's gate opens", board, (*scene).approve, "prod", ""},
		{"dev's gate opens, and dev was last seen before that", board, func(s *scene) { s.approve(); s.dev.Health.Time = plantest.Ago(time.Minute).Time }, "dev", ""},
		{"dev broke while it waited at its gate", board, func(s *scene) { s.walk(); plantest.BreakNodes(s.dev); s.approve() }, "dev", ""},
		{"another run has passed dev's gate", board, func(s *scene) { s.approve(); s.walk(); s.approvals, s.Run.Status.Stages = nil, nil }, "prod", ""},
		{"it has, and dev has broken since", board, func(s *scene) { s.approve(); s.walk(); s.Run.Status.Stages = nil; plantest.BreakNodes(s.dev) }, "dev", ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := newScene(test.devSpec)
			test.arrange(s)
			outcome := s.walk()
			NewWithT(t).Expect(outcome).To(And(HaveField("Current.Name()", test.stage), HaveField("Cause.Reason", test.reason)))
		})
	}
}

func TestAProofFallsWhenItsGroundsDo(t *testing.T) {
	for _, test := range []struct {
		name string
		then func(*scene)
		// why is empty if the proof stands.
		why string
	}{
		{"nothing changes", func(*scene) {}, ""},
		{"the approval is deleted", func(s *scene) { s.approvals = nil }, `gate "board" has been taken back`},
		{"a gate's skip is undone", func(s *scene) { s.Run.Spec.Skip = s.Run.Spec.Skip[1:] }, `gate "bake" has been taken back`},
		{"a cluster's skip is undone", func(s *scene) { s.Run.Spec.Skip = s.Run.Spec.Skip[:1] }, "the skip of cluster ns/dev-skipped has been undone"},
		{"a cluster joins with the version", func(s *scene) { s.Add("dev-new", plantest.New) }, "ns/dev-new is new to the change"},
		{"a cluster joins without it", func(s *scene) { s.Add("dev-new", plantest.Old) }, ""},
		{"one cluster leaves", func(s *scene) { s.dev.Deleting = true }, ""},
		{"both leave", func(s *scene) { s.dev.Deleting, s.Members[2].Deleting = true, true }, "none of the clusters"},
	} {
		t.Run(test.name, func(t *testing.T) {
			g, s := NewWithT(t), newScene("afterGates: [{name: bake, soak: 7d}, {name: board, approval: {}}]")
			s.Add("dev-2", plantest.New)
			s.Run.Spec.Skip = []api.Skip{{GateName: "bake"}}
			s.Skip(s.Add("dev-skipped", plantest.Old))
			s.approve()
			g.Expect(s.walk().Current.Name()).To(BeEquivalentTo("prod"))

			test.then(s)
			s.walk()
			if test.why == "" {
				g.Expect(s.events).To(BeEmpty())
			} else {
				g.Expect(s.events).To(HaveExactElements(HaveField("Message", ContainSubstring(test.why))))
			}
			s.walk()
			g.Expect(s.events).To(BeEmpty(), "it falls once")
		})
	}
}

func TestDoubt(t *testing.T) {
	for _, test := range []struct {
		name string
		then func(*scene)
		want api.Reason
	}{
		{"dev is well", func(*scene) {}, ""},
		{"dev was last seen an hour ago", func(s *scene) { s.dev.Health.Time = plantest.Ago(time.Hour).Time }, api.ReasonInspecting},
		{"dev has broken", func(s *scene) { plantest.BreakNodes(s.dev) }, api.ReasonWaitingForStage},
		{"dev is stopped for the night", func(s *scene) { plantest.BreakNodes(s.dev); s.dev.Settings.Stopped = true }, ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := newScene("")
			s.walk()
			test.then(s)
			prod := s.walk().Current
			NewWithT(t).Expect(order.Doubt(s.in, prod)().Reason).To(Equal(test.want))
		})
	}
}
