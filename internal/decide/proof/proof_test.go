package proof_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/membership"
	"github.com/capz-sluice/sluice/internal/decide/plantest"
	"github.com/capz-sluice/sluice/internal/decide/proof"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

const spec = `stages: [{name: dev, afterGates: [{name: bake, soak: 1h}, {name: long, appliesTo: [Minor], soak: 7d}]}]`

// scene has a proof that stands for its claim.
type scene struct {
	*plantest.Fleet
	proof *api.Proof
	claim proof.Claim
}

func newScene() *scene {
	f := plantest.NewFleet(spec)
	f.Add("dev-1", plantest.New)
	f.Add("dev-2", plantest.New)
	stage := &f.Strategy.Spec.Stages[0]
	f.Strategy.Status.Proofs = []api.Proof{{
		StageName: "dev", Change: plantest.New, RunRef: &api.RunReference{UID: f.Run.UID}, Gates: []api.Name{"bake", "long"},
		Members: membership.SetOf(f.Members).Encode(), GatesHash: proof.HashGates(stage.AfterGates), SelectorHash: fleet.SelectorHash(f.Strategy, stage),
	}}
	claim := proof.Claim{Stage: "dev", Change: f.Change(), AllGates: stage.AfterGates, Needed: []api.Name{"bake", "long"}, Members: f.Members}
	return &scene{f, &f.Strategy.Status.Proofs[0], claim}
}

func (s *scene) load() *proof.Ledger {
	return proof.Load(s.Strategy, membership.Of(s.Strategy, s.Members), []*api.UpdateRun{s.Run})
}

// asReleased turns the proof into what the first release stored.
func (s *scene) asReleased() {
	s.Strategy.Status = api.UpdateStrategyStatus{Stages: []api.StageProof{{Name: "dev", ProvenVersion: plantest.New, SelectorHash: s.proof.SelectorHash}}}
}

func TestCovers(t *testing.T) {
	for _, test := range []struct {
		name    string
		arrange func(*scene)
		want    bool
	}{
		{"the same change, gates and members", func(*scene) {}, true},
		{"a later version", func(s *scene) { s.proof.Change = plantest.Newer }, true},
		{"an earlier version", func(s *scene) { s.proof.Change = plantest.Old }, false},
		{"another stage", func(s *scene) { s.claim.Stage = "staging" }, false},
		{"a patch's proof, for a minor", func(s *scene) { s.proof.Gates = []api.Name{"bake"} }, false},
		{"a minor's proof, for a patch", func(s *scene) { s.claim.Needed = []api.Name{"bake"} }, true},
		{"a gate has become longer", func(s *scene) { s.claim.AllGates[0].Soak = "1d" }, false},
		{"a cluster has joined", func(s *scene) { s.claim.Members = append(s.claim.Members, s.Add("dev-3", plantest.New)) }, false},
		{"a cluster was made again", func(s *scene) { s.Members[0].UID = "another" }, false},
		{"a cluster has left", func(s *scene) { s.claim.Members = s.Members[:1] }, true},
		{"all have left", func(s *scene) { s.claim.Members = nil }, false},
		{"the selector has changed", func(s *scene) { s.Strategy.Spec.Stages[0].ClusterSelector = &metav1.LabelSelector{} }, false},
		{"a gate is skipped", func(s *scene) {
			s.proof.SkippedGates, s.Run.Spec.Skip = []api.Name{"long"}, []api.Skip{{GateName: "long"}}
		}, true},
		{"that skip is undone", func(s *scene) { s.proof.SkippedGates = []api.Name{"long"} }, false},
		{"the run with that skip is deleted", func(s *scene) {
			s.proof.SkippedGates, s.Run.Spec.Skip, s.Run.UID = []api.Name{"long"}, []api.Skip{{GateName: "long"}}, "another"
		}, false},

		{"as released, for a patch", func(s *scene) { s.asReleased(); s.claim.Needed = []api.Name{"bake"} }, true},
		{"as released, for a minor", (*scene).asReleased, false},
		{"as released, for a minor whose gate a run shows open", func(s *scene) {
			s.asReleased()
			s.Run.Status.Stages = []api.StageProgress{{Name: "dev", Gates: []api.GateProgress{{Name: "long", Phase: api.GateOpen}}}}
		}, true},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := newScene()
			test.arrange(s)
			NewWithT(t).Expect(s.load().Covers(s.claim)).To(Equal(test.want))
		})
	}
}

func TestRevokeDropsOnlyWhatRestsOnTheGate(t *testing.T) {
	g, s := NewWithT(t), newScene()
	ledger := s.load()
	ledger.Add(api.Proof{StageName: "dev", Change: plantest.Old, Gates: []api.Name{"long"}})
	ledger.Add(api.Proof{StageName: "dev", Change: plantest.Newer, Gates: []api.Name{"bake"}})
	ledger.Revoke("long", s.Change())
	g.Expect(ledger.Proofs()).To(HaveExactElements(HaveField("Change", plantest.Old), HaveField("Change", plantest.Newer)))
}

func TestAddKeepsTheNewestOfEachStage(t *testing.T) {
	g, s := NewWithT(t), newScene()
	ledger := s.load()
	ledger.Add(api.Proof{StageName: "dev", Change: plantest.New, Gates: []api.Name{"bake"}})
	g.Expect(ledger.Covers(s.claim)).To(BeTrue(), "a patch's proof does not replace a minor's")

	ledger.Add(api.Proof{StageName: "prod", Change: plantest.Old})
	for patch := range 10 {
		ledger.Add(api.Proof{StageName: "dev", Change: fmt.Sprint("v1.36.", patch)})
	}
	g.Expect(ledger.Proofs()).To(HaveLen(api.MaxProofsPerStage + 1))
	g.Expect([]string{ledger.NewestVersion("dev").String(), ledger.NewestVersion("prod").String()}).To(Equal([]string{"v1.36.9", plantest.Old}))
}
