package gate_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/gate"
	"github.com/capz-sluice/sluice/internal/decide/membership"
	"github.com/capz-sluice/sluice/internal/decide/plantest"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// scene has one gate, named g.
type scene struct {
	*plantest.Fleet
	gate.Keeper
	stage api.StageProgress
}

func newScene(rule string) *scene {
	f := plantest.NewFleet("stages: [{name: dev, afterGates: [{name: g, " + rule + "}]}]")
	return &scene{Fleet: f, Keeper: gate.Keeper{Run: f.Run, Attempt: 1, Change: f.Change(), Types: []api.ChangeType{api.ChangeMinor}}}
}

func (s *scene) gates() []api.Gate { return s.Strategy.Spec.Stages[0].AfterGates }

func (s *scene) pass() api.Reason {
	return s.Pass(s.gates(), gate.Place{Stage: &s.stage}, &fleet.Agenda{Now: plantest.Now}).Closed.Reason
}

func approve(person string, ago time.Duration) func(*scene) {
	return func(s *scene) { s.Approvals = append(s.Approvals, s.Decision(person, api.Approve, "g", ago)) }
}

func rejected(run types.UID, attempt int32, ago time.Duration) func(*scene) {
	return func(s *scene) {
		s.Rejections = []api.Rejection{{RunRef: api.RunReference{UID: run}, GateName: "g", Wave: plantest.New, Attempt: attempt, Time: *plantest.Ago(ago)}}
	}
}

func skip(s *scene) {
	s.Skips = membership.SkipsOf(&api.UpdateRun{Spec: api.UpdateRunSpec{Skip: []api.Skip{{GateName: "g"}}}})
}

func TestPass(t *testing.T) {
	const open, unapproved = api.Reason(""), api.ReasonWaitingForApproval
	type arrange = []func(*scene)
	for _, test := range []struct {
		name, rule string
		arrange    arrange
		want       api.Reason
	}{
		{"nobody has approved", "approval: {}", nil, unapproved},
		{"one has", "approval: {}", arrange{approve("ann", time.Minute)}, open},
		{"one has twice, of two", "approval: {minApprovals: 2}", arrange{approve("ann", time.Minute), approve("ann", 0)}, unapproved},
		{"one of another group has", "approval: {userGroups: [sre]}", arrange{approve("ann", 0)}, unapproved},
		{"the approval has expired", "approval: {expiresAfter: 1m}", arrange{approve("ann", time.Minute)}, unapproved},
		{"it was rejected since", "approval: {}", arrange{approve("ann", time.Hour), rejected("up", 1, time.Minute)}, unapproved},
		{"it was rejected since, on another run", "approval: {}", arrange{approve("ann", time.Hour), rejected("other", 1, time.Minute)}, unapproved},
		{"it was rejected in the same second", "approval: {}", arrange{approve("ann", 0), rejected("up", 1, 0)}, unapproved},
		{"it was rejected in the same second, and an earlier attempt", "approval: {}", arrange{approve("ann", 0), rejected("up", 0, 0)}, open},
		{"it was approved after a rejection", "approval: {}", arrange{approve("ann", 0), rejected("up", 1, time.Minute)}, open},
		{"an approval is skipped", "approval: {}", arrange{skip}, unapproved},
		{"it is for patches only", "approval: {}, appliesTo: [Patch]", nil, open},
		{"a soak has begun", "soak: 7d", nil, api.ReasonSoaking},
		{"a soak is skipped", "soak: 7d", arrange{skip}, open},
		{"a schedule is ahead", `schedule: {start: "22:00"}`, nil, api.ReasonWaitingForSchedule},
		{"a check has no result", `check: {http: {url: "http://x", pass: "true"}}`, nil, api.ReasonWaitingForCheck},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := newScene(test.rule)
			for _, arrange := range test.arrange {
				arrange(s)
			}
			NewWithT(t).Expect(s.pass()).To(Equal(test.want))
		})
	}
}

func TestCloseUngrounded(t *testing.T) {
	for _, test := range []struct {
		name, rule string
		open, then func(*scene)
		want       api.Name
	}{
		{"the skip stands", "soak: 7d", skip, func(*scene) {}, ""},
		{"the skip is undone", "soak: 7d", skip, func(s *scene) { s.Skips = membership.Skips{} }, "g"},
		{"the approval is deleted", "approval: {}", approve("ann", time.Hour), func(s *scene) { s.Approvals = nil }, "g"},
		{"the gate is rejected", "approval: {}", approve("ann", time.Hour), rejected("up", 1, 0), "g"},
		{"the approval expires after the gate opened", "approval: {expiresAfter: 1h}", approve("ann", 0), func(s *scene) {
			s.Approvals[0].CreationTimestamp, s.stage.Gates[0].OpenTime = *plantest.Ago(48 * time.Hour), plantest.Ago(48*time.Hour)
		}, ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			g, s := NewWithT(t), newScene(test.rule)
			test.open(s)
			g.Expect(s.pass()).To(BeEmpty())
			test.then(s)
			g.Expect(s.CloseUngrounded(s.gates(), &s.stage)).To(Equal(test.want))
			g.Expect(s.AllPassed(s.gates(), &s.stage)).To(Equal(test.want == ""))
		})
	}
}

func TestRecordRejections(t *testing.T) {
	onRun := func(waves ...api.Version) func(*gate.Rejections) {
		return func(r *gate.Rejections) {
			r.Runs = []*api.UpdateRun{{ObjectMeta: metav1.ObjectMeta{UID: "other"}, Spec: r.Run.Spec, Status: api.UpdateRunStatus{Waves: waves}}}
			r.Decisions[0].Spec.RunRef.UID = "other"
		}
	}
	for _, test := range []struct {
		name            string
		arrange         func(*gate.Rejections)
		recorded, halts bool
	}{
		{"its own", func(*gate.Rejections) {}, true, true},
		{"its own, of an earlier attempt", func(r *gate.Rejections) { r.Status.ObservedAttempt = 2 }, true, false},
		{"for a wave that is over", func(r *gate.Rejections) { r.Decisions[0].Spec.Waves = []api.Version{plantest.Old} }, false, false},
		{"on another run of the same version", onRun(plantest.New), true, false},
		{"on a run of another version", onRun(plantest.Newer), false, false},
		{"on another strategy's run", func(r *gate.Rejections) { r.Decisions[0].Spec.RunRef.UID = "elsewhere" }, false, false},
	} {
		t.Run(test.name, func(t *testing.T) {
			g, f := NewWithT(t), newScene("approval: {}").Fleet
			rejections := gate.Rejections{Run: f.Run, Status: &f.Run.Status, Waves: []api.Version{plantest.New}, Decisions: []*api.UpdateApproval{f.Decision("bob", api.Reject, "g", 0)}}
			test.arrange(&rejections)
			added, halt := rejections.Record()
			g.Expect([]bool{len(added) > 0, !halt.IsZero()}).To(Equal([]bool{test.recorded, test.halts}))
			added, _ = rejections.Record()
			g.Expect(added).To(BeEmpty(), "it is news only once")
		})
	}
}
