package step_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/change/kubernetes"
	"github.com/capz-sluice/sluice/internal/decide/step"
)

// inGatedGroup puts the permit in the group "eu", which has a before-gate. So has the group "us".
func inGatedGroup(t *testing.T) *permitted {
	p := newPermitted(t)
	p.Permit.Spec.GroupName, p.Member.Placement.Group = "eu", "eu"
	p.Runs[0].Status.Plan[0].Groups = []api.PlannedGroup{
		{Name: "us", Gates: api.Gates{BeforeGates: []api.Gate{{Name: "us-board"}}}},
		{Name: "eu", Gates: api.Gates{BeforeGates: []api.Gate{{Name: "eu-board"}}}},
	}
	return p
}

func (p *permitted) hardGate() step.Verdict {
	return p.BeforeControlPlaneUpgrade(step.Plan{From: v33, ControlPlane: steps(v34)}, p.Now)
}

func TestAPendingPermitStartsOnlyWhileItsGroundsStand(t *testing.T) {
	type change func(*permitted, *api.UpdateRun)
	skip := func(skip api.Skip) change {
		return func(_ *permitted, run *api.UpdateRun) { run.Spec.Skip = []api.Skip{skip} }
	}
	gate := func(name api.Name, phase api.GatePhase) change {
		return func(_ *permitted, run *api.UpdateRun) {
			run.Status.Stages[0].Gates = []api.GateProgress{{Name: name, Phase: phase}}
		}
	}
	window := func(stage int, start string) change {
		return func(p *permitted, _ *api.UpdateRun) {
			p.Strategy.Spec.Stages[stage].Windows = []api.Window{{Schedule: api.Schedule{Start: start}, Duration: "1h"}}
		}
	}
	const starts = api.ReasonWaitingForClusterAPI
	for name, test := range map[string]struct {
		change change
		reason api.Reason
	}{
		"the cluster is skipped":                    {skip(api.Skip{ClusterRef: &api.ClusterReference{Namespace: "team", Name: "checkout"}}), api.ReasonSkipped},
		"its group is skipped":                      {skip(api.Skip{GroupName: "eu"}), api.ReasonSkipped},
		"its stage is skipped":                      {skip(api.Skip{StageName: "prod"}), api.ReasonSkipped},
		"a namesake is skipped":                     {skip(api.Skip{ClusterRef: &api.ClusterReference{Namespace: "other", Name: "checkout"}}), starts},
		"another group is skipped":                  {skip(api.Skip{GroupName: "us"}), starts},
		"a gate is skipped":                         {skip(api.Skip{GateName: "eu-board"}), starts},
		"its run is deleted":                        {func(p *permitted, _ *api.UpdateRun) { p.Runs = nil }, api.ReasonRunDeleted},
		"an edit is not planned yet":                {func(_ *permitted, run *api.UpdateRun) { run.Generation++ }, api.ReasonPlanning},
		"the run is back at dev":                    {func(_ *permitted, run *api.UpdateRun) { run.Status.CurrentStage = "dev" }, api.ReasonWaitingForStage},
		"the halted run that blocked it is deleted": {func(_ *permitted, run *api.UpdateRun) { run.Status.BlockedBy = &api.RunReference{Name: "gone"} }, api.ReasonBlockedByHaltedRun},
		"the stage is back at its gates":            {func(_ *permitted, run *api.UpdateRun) { run.Status.Stages[0].Phase = api.StageBeforeGates }, api.ReasonWaitingForStage},
		"the stage has no progress":                 {func(_ *permitted, run *api.UpdateRun) { run.Status.Stages = nil }, api.ReasonWaitingForStage},
		"the run is back a wave":                    {func(_ *permitted, run *api.UpdateRun) { run.Status.CurrentWave = v33.API() }, api.ReasonWaitingForStage},
		"the cluster catches up":                    {func(_ *permitted, run *api.UpdateRun) { run.Status.CurrentWave = v35.API() }, starts},
		"its group's gate waits":                    {gate("eu-board", api.GateWaiting), api.ReasonWaitingForStage},
		"its group's gate has failed":               {gate("eu-board", api.GateFailed), api.ReasonWaitingForStage},
		"its group's gate is open":                  {gate("eu-board", api.GateOpen), starts},
		"its group's gate was skipped":              {gate("eu-board", api.GateSkipped), starts},
		"another group's gate waits":                {gate("us-board", api.GateWaiting), starts},
		"its window is closed":                      {window(1, "22:00"), api.ReasonWindowClosed},
		"its window is open":                        {window(1, "08:30"), starts},
		"another stage's window":                    {window(0, "22:00"), starts},
	} {
		t.Run(name, func(t *testing.T) {
			p := inGatedGroup(t)
			test.change(p, &p.Runs[0])
			decision := kubernetes.Kind{}.Follow(p.Permit, p.Observed(), p.Now)
			p.Expect(api.Summary(decision.Status.Conditions).Reason).To(Equal(test.reason))
			p.Expect(decision.WriteVersion).To(Equal(test.reason == starts))

			verdict := p.hardGate()
			p.Expect(verdict.Passes()).To(Equal(test.reason == starts), verdict.Hold)
			p.Now = p.Now.Add(time.Minute)
			p.Expect(p.hardGate().Hold).To(Equal(verdict.Hold), "CAPI writes the Cluster for each new message")
		})
	}
}

func TestAPermitWakesWhenItsWindowOpens(t *testing.T) {
	p := newPermitted(t)
	p.Strategy.Spec.Stages[1].Windows = []api.Window{{Schedule: api.Schedule{Start: "09:02"}, Duration: "1h"}}
	p.Expect(kubernetes.Kind{}.Follow(p.Permit, p.Observed(), p.Now).WakeAt).To(BeTemporally("==", p.Now.Add(2*time.Minute)))
}

func TestAHookWaitsAMomentForAStatusThatLagsBehindThePermit(t *testing.T) {
	p := newPermitted(t)
	p.Runs[0].Status.Stages[0].Phase = api.StageBeforeGates
	p.Expect(p.hardGate().Imminent).To(BeTrue())
	p.Now = p.Now.Add(time.Minute)
	p.Expect(p.hardGate().Imminent).To(BeFalse(), "the gate has really closed again")
	p.Runs[0].Generation++
	p.Expect(p.hardGate()).To(And(HaveField("Imminent", true), HaveField("RetryAfter", time.Second)))
}

func TestTheHookHoldsABreakGlassThatIsPastItsTime(t *testing.T) {
	p := newPermitted(t)
	p.Permit.Spec.RunRef, p.Permit.Spec.StartBefore = nil, nil
	p.Now = p.Now.Add(api.DefaultClusterTimeout)
	p.Expect(p.hardGate().Passes()).To(BeFalse())
}

func TestOnlyWhatBearsOnAStartWakesThePermits(t *testing.T) {
	for name, test := range map[string]struct {
		change func(*api.UpdateRunStatus)
		wakes  bool
	}{
		"an edit is planned": {func(s *api.UpdateRunStatus) { s.ObservedGeneration++ }, true},
		"the next wave":      {func(s *api.UpdateRunStatus) { s.CurrentWave = v35.API() }, true},
		"another stage":      {func(s *api.UpdateRunStatus) { s.CurrentStage = "dev" }, true},
		"the stage's phase":  {func(s *api.UpdateRunStatus) { s.Stages[0].Phase = api.StageBeforeGates }, true},
		"a gate closes":      {func(s *api.UpdateRunStatus) { s.Stages[0].Gates = []api.GateProgress{{Phase: api.GateWaiting}} }, true},
		"a cluster is done":  {func(s *api.UpdateRunStatus) { s.Stages[0].Done++ }, false},
	} {
		p := newPermitted(t)
		updated := p.Runs[0].DeepCopy()
		test.change(&updated.Status)
		p.Expect(step.BearsOnStarts(&p.Runs[0], updated)).To(Equal(test.wakes), name)
	}
}
