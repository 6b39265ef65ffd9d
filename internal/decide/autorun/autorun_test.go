package autorun_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/sets"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/autorun"
	"github.com/capz-sluice/sluice/internal/decide/plantest"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// scene has one cluster that is bumped.
type scene struct {
	autorun.Input
	dev *fleet.Member
}

func newScene(strategy string) *scene {
	f := plantest.NewFleet(`{versionSource: Cluster, stages: [{name: dev}]}`)
	f.Strategy.Name = strategy
	dev := f.Add("dev", plantest.Old)
	dev.Desired = version.Of(plantest.New)
	return &scene{autorun.Input{Strategy: f.Strategy, Members: f.Members, Placed: f.Members, Catalogs: f.Catalogs}, dev}
}

// plan stores what two plans make, and returns the new runs.
func (s *scene) plan() (all []*api.UpdateRun) {
	for range 2 {
		created, annotation := autorun.ForBumps(&s.Input, &fleet.Agenda{Now: plantest.Now})
		s.Strategy.Annotations, all = map[string]string{api.BumpRunsAnnotation: annotation}, append(all, created...)
		for _, run := range created {
			run.CreationTimestamp = *plantest.Ago(-time.Duration(len(s.Runs)) * time.Second)
			s.Runs = append(s.Runs, autorun.Run{UpdateRun: run})
		}
	}
	return all
}

func (s *scene) completeWithSkip() {
	s.Runs[0].Completed, s.Runs[0].Spec.Skip = true, []api.Skip{{ClusterRef: new(s.dev.Reference())}}
	s.plan()
}

func (s *scene) bump(to string) { s.dev.Desired = version.Of(to) }

func TestWhatFollowsABumpsFirstRun(t *testing.T) {
	const none, running, suspended = "none", "running", "suspended"
	for _, test := range []struct {
		name string
		then func(*scene)
		want string
	}{
		{"it is at work", func(*scene) {}, none},
		{"it is deleted", func(s *scene) { s.Runs = nil }, suspended},
		{"its replacement is deleted too", func(s *scene) { s.Runs = nil; s.plan(); s.Runs = nil }, suspended},
		{"it completes, having skipped the cluster", (*scene).completeWithSkip, none},
		{"it does, and is deleted", func(s *scene) { s.completeWithSkip(); s.Runs = nil }, suspended},
		{"it does, and the skip is undone", func(s *scene) { s.completeWithSkip(); s.Runs[0].Spec.Skip = nil }, running},
		{"it completes, the cluster having failed", func(s *scene) {
			s.Runs[0].Completed = true
			plantest.Permit(s.dev, "up", plantest.New, api.PermitFailed)
		}, none},
		{"it is deleted after the bump is taken back, and the bump is made again", func(s *scene) {
			s.bump(plantest.Old)
			s.Runs = nil
			s.plan()
			s.bump(plantest.New)
		}, running},
		{"the strategy is restored first, and then the cluster", func(s *scene) {
			members := s.Members
			s.Strategy.UID, s.Runs, s.Members, s.Placed = "restored", nil, nil, nil
			s.plan()
			s.Members, s.Placed = members, members
		}, suspended},
	} {
		t.Run(test.name, func(t *testing.T) {
			g, s := NewWithT(t), newScene("shop")
			g.Expect(s.plan()).To(HaveExactElements(And(HaveField("Name", "shop-v1-35-2"), HaveField("Spec.Suspend", false))))
			test.then(s)
			if created := s.plan(); test.want == none {
				g.Expect(created).To(BeEmpty())
			} else {
				g.Expect(created).To(HaveExactElements(HaveField("Spec.Suspend", test.want == suspended)))
			}
		})
	}
}

func TestNamesNeverCollide(t *testing.T) {
	g := NewWithT(t)
	dotted, dashed := newScene("x.eu").plan()[0].Name, newScene("x-eu").plan()[0].Name
	g.Expect(dashed).To(Equal("x-eu-v1-35-2"))
	g.Expect(dotted).To(HavePrefix("x-eu-v1-35-2-"))

	s := newScene("x-eu")
	s.TakenNames = sets.New(dashed)
	g.Expect(s.plan()[0].Name).To(Equal("x-eu-v1-35-2-2"))
}
