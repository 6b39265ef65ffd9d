package admit_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/admit"
	"github.com/capz-sluice/sluice/internal/decide/plantest"
	"github.com/capz-sluice/sluice/internal/decide/wave"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// Each case has dev-1 and dev-2 below the version, and room for one.
func TestSteps(t *testing.T) {
	type scene struct {
		*plantest.Fleet
		first *fleet.Member
		in    *admit.Input
	}
	inFlight := func(name string) func(scene) {
		return func(s scene) { plantest.Permit(s.Add(name, plantest.Old), "other", plantest.New, api.PermitUpdating) }
	}
	for _, test := range []struct {
		name    string
		arrange func(scene)
		// permitted is empty if nobody gets a permit. reason is the first member's.
		permitted string
		reason    api.Reason
	}{
		{"the first goes first", func(scene) {}, "dev-1", ""},
		{"another run has the slot", inFlight("dev-3"), "", api.ReasonWaitingForSlot},
		{"its twin is in flight", func(s scene) {
			inFlight("stray")(s)
			s.Strategy.Spec.Spread = []api.Spread{{Label: "pair", MaxConcurrency: 1}}
			s.first.Labels["pair"], s.Members[2].Labels["pair"] = "a", "a"
		}, "dev-2", api.ReasonWaitingForSpread},
		{"a freeze holds", func(s scene) {
			s.Strategy.Spec.Freezes = []api.Freeze{{Name: "sale", StartTime: *plantest.Ago(time.Hour), EndTime: *plantest.Ago(-time.Hour)}}
		}, "", api.ReasonFrozen},
		{"the window is closed", func(s scene) {
			s.Strategy.Spec.Stages[0].Windows = []api.Window{{Schedule: api.Schedule{Start: "22:00"}, Duration: "4h"}}
		}, "", api.ReasonWindowClosed},
		{"it is paused", func(s scene) { s.first.Paused = true }, "dev-2", api.ReasonPaused},
		{"its nodes are down", func(s scene) { plantest.BreakNodes(s.first) }, "dev-2", api.ReasonUnhealthy},
		{"CAPI would leave a pool behind", func(s scene) {
			s.first.Holds = []fleet.Finding{{Name: fleet.PoolUpgradeDeferred, Verdict: fleet.Refused}}
		}, "dev-2", api.ReasonBlockingFinding},
		{"its last permit expired", func(s scene) { plantest.Permit(s.first, "up", plantest.New, api.PermitExpired) }, "dev-2", api.ReasonWaitingForSlot},
		{"it was last seen long ago, and keeps its turn", func(s scene) { s.first.Health.Time = plantest.Ago(time.Hour).Time }, "", api.ReasonInspecting},
		{"an earlier stage is in doubt", func(s scene) {
			s.in.Doubt = func() api.Cause { return api.Cause{Reason: api.ReasonWaitingForStage} }
		}, "", api.ReasonWaitingForStage},
	} {
		t.Run(test.name, func(t *testing.T) {
			g, f := NewWithT(t), plantest.NewFleet(`stages: [{name: dev, maxConcurrency: 1}]`)
			in := &admit.Input{Run: f.Run, Attempt: 1, Strategy: f.Strategy, Catalogs: f.Catalogs, MaxObservationAge: time.Minute}
			first := f.Add("dev-1", plantest.Old)
			f.Add("dev-2", plantest.Old)
			test.arrange(scene{f, first, in})

			assessed, agenda := f.WaveInput(), &fleet.Agenda{Now: plantest.Now}
			in.Change, in.Stage = assessed.Change, wave.Assess(assessed).Stages[0]
			in.Groups = in.Stage.Groups
			permitted := ""
			for _, permit := range admit.Steps(in, admit.CountSlots(f.Strategy, assessed.Membership, nil, agenda), agenda) {
				permitted += permit.Spec.ClusterName
			}
			g.Expect(permitted).To(Equal(test.permitted))
			g.Expect(in.Groups[0].Members[0].Cause.Reason).To(Equal(test.reason))
		})
	}
}
