package step_test

import (
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/change/kubernetes"
	"github.com/capz-sluice/sluice/internal/decide/step"
	"github.com/capz-sluice/sluice/internal/decide/step/steptest"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// follow decides the permit, and stores its status and the record of its failure, as the reconciler does.
func (p *permitted) follow() api.Cause {
	p.Member.Health = &fleet.Health{Time: p.Now, Nodes: &fleet.NodeState{Pools: map[string]fleet.PoolNodes{"user": {Ready: 1}}}}
	p.Permit.Status = kubernetes.Kind{}.Follow(p.Permit, p.Observed(), p.Now).Status
	if record, err := step.FailureRecord(&p.Permit.Status); p.Expect(err).NotTo(HaveOccurred()) && record != "" {
		metav1.SetMetaDataAnnotation(&p.Permit.ObjectMeta, api.FailureAnnotation, record)
	}
	return p.Permit.Cause()
}

func (p *permitted) restorePermit() {
	p.Permit.Status, p.Permit.CreationTimestamp = api.ClusterUpdateStatus{}, metav1.NewTime(p.Now)
	metav1.SetMetaDataAnnotation(&p.Permit.ObjectMeta, api.RestoredByAnnotation, "ann")
	p.Member.Permits = fleet.Permits{p.Permit}
}

func (p *permitted) loseStrategy() {
	p.Strategy, p.Runs, p.Member.Placement = nil, nil, fleet.Placement{}
}

// atItsLastCheck is a step that Azure has finished, with an AfterCluster check.
func atItsLastCheck(t *testing.T) *permitted {
	p := newPermitted(t)
	p.Strategy.Spec.Checks = []api.ClusterCheck{{Name: "errors", At: []api.CheckPoint{api.AfterCluster}}}
	p.Member.Desired, p.Member.ControlPlane, p.Member.Pools[0].Part = v34, steptest.SettledAt(v34), steptest.SettledAt(v34)
	return p
}

func TestNoOrderOfRestoringStartsAStepOrPassesACheck(t *testing.T) {
	failed := func(t *testing.T) *permitted {
		p := atItsLastCheck(t)
		p.Measured = p.Measured.Add(fleet.Measurement{Outcome: fleet.Bad, Message: "no"})
		return p
	}
	pending := func(t *testing.T) *permitted {
		p := newPermitted(t)
		p.Member.Desired = v34
		return p
	}
	atTheEnd := func(p *permitted) step.Verdict { return p.AfterClusterUpgrade(v34, p.Now) }
	for name, test := range map[string]struct {
		world  func(*testing.T) *permitted
		hook   func(*permitted) step.Verdict
		phase  api.PermitPhase
		reason api.Reason
	}{
		"failed":   {failed, atTheEnd, api.PermitFailed, api.ReasonCheckFailed},
		"checking": {atItsLastCheck, atTheEnd, api.PermitUpdating, api.ReasonWaitingForCheck},
		"pending":  {pending, (*permitted).hardGate, api.PermitExpired, api.ReasonRestored},
	} {
		for _, order := range []string{"prs", "psr", "rps", "rsp", "spr", "srp"} {
			t.Run(fmt.Sprint(name, " ", order), func(t *testing.T) {
				p := test.world(t)
				p.follow()
				strategy, placement, ended := p.Strategy, p.Member.Placement, p.Permit.Status.CompletionTime
				p.loseStrategy()
				p.Member.Permits, p.Measured = nil, fleet.Series{}
				var runs []api.UpdateRun
				for _, object := range order {
					p.Now = p.Now.Add(time.Minute)
					switch object {
					case 'p':
						p.restorePermit()
					case 'r':
						runs = []api.UpdateRun{{ObjectMeta: metav1.ObjectMeta{Name: "up", UID: "new"}, Status: steptest.RunningAt("prod", v34)}}
					case 's':
						p.Strategy, p.Member.Placement = strategy, placement
					}
					if p.Strategy != nil {
						p.Runs = runs
					}
					if p.Member.Permits != nil {
						p.Expect(test.hook(p).Passes()).To(BeFalse(), "before the permit is decided")
						p.follow()
						p.Expect(p.Permit.Status.Phase).To(Equal(test.phase))
						p.Expect(test.hook(p).Passes()).To(BeFalse())
					}
				}
				p.Expect(p.Permit.Cause().Reason).To(Equal(test.reason))
				if test.phase == api.PermitFailed {
					p.Expect(p.Permit.Status.CompletionTime.Time).To(BeTemporally("==", ended.Time))
					p.Expect(p.Permit.Status.Remedies).To(ConsistOf(api.Remedy{Action: api.RemedyRetry, Command: "kubectl sluice retry up"}))
				}
			})
		}
	}
}

func TestAStepWaitsForItsStrategyAndNamesAWayOut(t *testing.T) {
	p := atItsLastCheck(t)
	p.follow()
	p.loseStrategy()
	p.follow()
	p.Now = p.Now.Add(30 * 24 * time.Hour)
	cause := p.follow()
	p.Expect(cause.Reason).To(Equal(api.ReasonStrategyNotFound))
	p.Expect(cause.Remedies()).To(ConsistOf(HaveField("Action", api.RemedyDelete)))
	p.Expect(p.AfterControlPlaneUpgrade(v34, p.Now).Hold).To(Equal(string(cause.Message)))

	p.Expect(p.ValidateDeletion(p.Permit, p.Now)).To(Succeed())
	p.Member.Permits = nil
	p.Expect(p.AfterClusterUpgrade(v34, p.Now).Passes()).To(BeTrue())
}

func TestAStepKeepsItsChecksWhenItsClusterLeavesTheStrategy(t *testing.T) {
	p := atItsLastCheck(t)
	former := p.Strategy
	p.Strategy, p.Member.Placement = &api.UpdateStrategy{}, fleet.Placement{Strategies: []string{"other"}, Enforced: true}
	p.Expect(p.FormerStrategyName()).To(Equal("shop"))
	p.Expect(p.follow().Reason).To(Equal(api.ReasonStrategyNotFound), "the other strategy's checks do not stand in")
	p.FormerStrategy = former
	p.Expect(p.follow().Reason).To(Equal(api.ReasonWaitingForCheck))

	p.loseStrategy()
	p.Expect(p.AfterClusterUpgrade(v34, p.Now).Passes()).To(BeTrue(), "no strategy holds the cluster, and none is missing")
}

func TestAFailedPermitAdvisesWhatStillWorks(t *testing.T) {
	p := atItsLastCheck(t)
	p.Measured = p.Measured.Add(fleet.Measurement{Outcome: fleet.Bad, Message: "no"})
	p.Expect(p.follow().Message).To(HaveSuffix("no. Fix it, then: kubectl sluice retry up"))
	p.Runs = nil
	p.Expect(p.follow().Remedies()).To(ConsistOf(HaveField("Action", api.RemedyBreakGlass)))
	p.Expect(p.follow().Message).To(ContainSubstring("To go on without any check"))
	p.loseStrategy()
	p.Expect(p.follow().Remedies()).To(ConsistOf(HaveField("Action", api.RemedyDelete)))
}

func TestADamagedRecordOfAFailureIsStillAFailure(t *testing.T) {
	for _, record := range []string{"{", `{"reason": "not a reason"}`} {
		p := atItsLastCheck(t)
		p.restorePermit()
		p.Permit.Annotations[api.FailureAnnotation] = record
		p.Expect(p.follow().Reason).To(Equal(api.ReasonRestored))
		p.Expect(p.Permit.Status.Phase).To(Equal(api.PermitFailed))
	}
}

func TestARestoredBreakGlassExpiresAtOnce(t *testing.T) {
	p := newPermitted(t)
	p.Permit.Spec.RunRef, p.Permit.Spec.StartBefore = nil, nil
	p.restorePermit()
	p.Expect(p.follow().Reason).To(Equal(api.ReasonRestored))
	p.Expect(p.ValidateDeletion(p.Permit, p.Now)).To(Succeed())
	p.Member.Desired = v34
	p.Expect(p.ValidateBump(v33, nil, p.Now)).Error().NotTo(HaveOccurred(), "it permits nothing, so a bump can be taken back")
	p.Expect(p.Member.Slot(p.Now.Add(api.ExpiryGrace))).To(BeNil())
}

func TestAnOlderCopyGivesWayToANewerOne(t *testing.T) {
	p := atItsLastCheck(t)
	p.restorePermit()
	p.follow()
	p.Member.Permits = append(p.Member.Permits, &api.ClusterUpdate{Spec: api.ClusterUpdateSpec{Sequence: 2}})
	p.follow()
	p.Expect(p.Permit.Status.Phase).To(Equal(api.PermitExpired))
}

func TestWhichPermitsMayBeDeleted(t *testing.T) {
	type change func(*permitted)
	phase := func(phase api.PermitPhase) change {
		return func(p *permitted) {
			p.Permit.Status.Phase, p.Permit.Status.CompletionTime = phase, new(metav1.NewTime(p.Now))
		}
	}
	then := func(phase api.PermitPhase) change {
		return func(p *permitted) {
			p.Member.Permits = append(p.Member.Permits, &api.ClusterUpdate{Spec: api.ClusterUpdateSpec{Sequence: 2}, Status: api.ClusterUpdateStatus{Phase: phase}})
		}
	}
	after := func(d time.Duration) change { return func(p *permitted) { p.Now = p.Now.Add(d) } }
	breakGlass := func(p *permitted) { p.Permit.Spec.RunRef, p.Permit.Spec.StartBefore = nil, nil }
	images := func(p *permitted) { p.Permit.Spec.Upgrade = api.Step{Type: api.UpgradeNodeImageOnly} }
	bumped := func(p *permitted) { p.Member.Desired = v34 }
	begun := func(p *permitted) { p.Member.Desired, p.Member.ControlPlane.Requested = v34, v34 }
	pause := func(p *permitted) { p.Member.Paused = true; p.follow() }
	unpause := func(p *permitted) { p.Member.Paused = false }
	observed := func(p *permitted) { p.Member.Placement.Enforced = false }
	recorded := func(p *permitted) { p.Permit.Annotations[api.FailureAnnotation] = "{}" }
	restored, failed, pending := (*permitted).restorePermit, phase(api.PermitFailed), phase(api.PermitPending)
	for name, test := range map[string]struct {
		changes []change
		may     bool
	}{
		"a run's, pending":                   {[]change{pending}, false},
		"just expired":                       {[]change{phase(api.PermitExpired)}, false},
		"long expired":                       {[]change{phase(api.PermitExpired), after(time.Hour)}, true},
		"long expired, and begun after all":  {[]change{phase(api.PermitExpired), after(time.Hour), begun}, false},
		"a break-glass with no bump":         {[]change{breakGlass, pending}, true},
		"a break-glass with a bump":          {[]change{breakGlass, pending, bumped}, false},
		"a break-glass, just paused":         {[]change{breakGlass, bumped, pause}, false},
		"a break-glass, long paused":         {[]change{breakGlass, bumped, pause, after(api.ExpiryGrace)}, true},
		"a break-glass, paused until now":    {[]change{breakGlass, bumped, pause, after(api.ExpiryGrace), unpause}, false},
		"a break-glass, paused in mid-step":  {[]change{breakGlass, begun, pause, after(api.ExpiryGrace)}, false},
		"a copy whose step has begun":        {[]change{restored, begun}, false},
		"a copy for images, not looked into": {[]change{restored, images}, false},
		"a copy of a failure":                {[]change{restored, recorded, pending}, false},
		"a failure":                          {[]change{failed}, false},
		"a failure of images":                {[]change{failed, images}, false},
		"a failure whose retry expired":      {[]change{failed, then(api.PermitExpired)}, false},
		"a failure whose retry may expire":   {[]change{failed, then(api.PermitPending)}, false},
		"a failure that was cured":           {[]change{failed, then(api.PermitSucceeded)}, true},
		"a failure, and another since":       {[]change{failed, then(api.PermitFailed)}, true},
		"a failure under Observe":            {[]change{failed, observed}, true},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPermitted(t)
			for _, change := range test.changes {
				change(p)
			}
			err := p.ValidateDeletion(p.Permit, p.Now)
			p.Expect(err == nil).To(Equal(test.may), "%v", err)
		})
	}
}

func TestARestoreDoesNotBringBackAFailureThatWasCured(t *testing.T) {
	for laterStep, cured := range map[api.Version]bool{v35.API(): true, "": true, v34.API(): false} {
		p := atItsLastCheck(t)
		p.Permit.Spec.Sequence, p.Permit.Spec.Resumes = 2, true
		p.restorePermit()
		failed := &api.ClusterUpdate{Spec: api.ClusterUpdateSpec{Sequence: 1}, Status: api.ClusterUpdateStatus{Phase: api.PermitFailed}}
		expired := &api.ClusterUpdate{Spec: api.ClusterUpdateSpec{Sequence: 3, Upgrade: api.Step{KubernetesVersion: laterStep}}, Status: api.ClusterUpdateStatus{Phase: api.PermitExpired}}
		p.Member.Permits = fleet.Permits{failed, p.Permit, expired}
		p.follow()
		p.Expect(p.Member.Permits.Failure() == nil).To(Equal(cured), "with a later permit for %q", laterStep)
	}
}
