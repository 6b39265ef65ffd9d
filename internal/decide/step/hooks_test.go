package step_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/step"
	"github.com/capz-sluice/sluice/internal/decide/step/steptest"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

var v33, v34, v35 = steptest.V33, steptest.V34, steptest.V35

type permitted struct {
	*WithT
	*steptest.World
}

func newPermitted(t *testing.T) *permitted { return &permitted{NewWithT(t), steptest.NewWorld()} }

func steps(versions ...version.Version) []version.Version { return versions }

func TestTheHardGate(t *testing.T) {
	suspend := func(p *permitted) { p.Runs[0].Spec.Suspend = true }
	otherHalted := func(priority int32) func(*permitted, *step.Plan) {
		return func(p *permitted, _ *step.Plan) {
			p.Runs = append(p.Runs, api.UpdateRun{Spec: api.UpdateRunSpec{Priority: priority}, Status: api.UpdateRunStatus{Phase: api.RunHalted}})
		}
	}
	for name, test := range map[string]struct {
		change func(*permitted, *step.Plan)
		hold   string
	}{
		"a permit":                  {func(*permitted, *step.Plan) {}, ""},
		"no strategy":               {func(p *permitted, _ *step.Plan) { p.Member.Placement, p.Member.Permits = fleet.Placement{}, nil }, ""},
		"a break-glass":             {func(p *permitted, _ *step.Plan) { suspend(p); p.Permit.Spec.RunRef = nil }, ""},
		"a lower run halted":        {otherHalted(-1), ""},
		"an equal run halted":       {otherHalted(0), "has halted"},
		"no permit":                 {func(p *permitted, _ *step.Plan) { p.Member.Permits = nil }, "Waiting for a run"},
		"a permit for another step": {func(p *permitted, _ *step.Plan) { p.Permit.Spec.Upgrade.KubernetesVersion = "v1.34.5" }, "is for v1.34.5"},
		"a permit past its time":    {func(p *permitted, _ *step.Plan) { p.Now = p.Permit.Spec.StartBefore.Time }, "new permit"},
		"a restored permit": {func(p *permitted, _ *step.Plan) {
			p.Permit.Annotations = map[string]string{api.RestoredByAnnotation: "x"}
		}, "copy"},
		"a suspended run":      {func(p *permitted, _ *step.Plan) { suspend(p) }, "kubectl sluice resume up"},
		"a suspended strategy": {func(p *permitted, _ *step.Plan) { p.Strategy.Spec.Suspend = true }, "resume --strategy shop"},
		"a run made again":     {func(p *permitted, _ *step.Plan) { p.Runs[0].UID = "other" }, "no longer"},
		"a run with no status": {func(p *permitted, _ *step.Plan) { p.Runs[0].Status = api.UpdateRunStatus{} }, "not running"},
		"another stage":        {func(p *permitted, _ *step.Plan) { p.Member.Placement.Stage = "dev" }, "has left"},
		"a migration":          {func(p *permitted, _ *step.Plan) { p.Member.Migration = "bigger" }, "NodePoolMigration"},
		"a freeze": {func(p *permitted, _ *step.Plan) {
			p.Strategy.Spec.Freezes = []api.Freeze{{Name: "sale", StartTime: metav1.NewTime(p.Now), EndTime: metav1.NewTime(p.Now.Add(time.Hour))}}
		}, `Freeze "sale"`},
		"a conflict": {func(p *permitted, _ *step.Plan) {
			p.Member.Permits, p.Member.Placement.Problem = nil, api.Causef(api.ReasonConflict, "two strategies")
		}, "two strategies"},
		"pools that jump": {func(_ *permitted, plan *step.Plan) { plan.Workers = steps(v35) }, "skip a minor"},
		"a control plane that jumps": {func(p *permitted, plan *step.Plan) {
			p.Permit.Spec.Upgrade.KubernetesVersion, plan.ControlPlane, plan.Workers = v35.API(), steps(v35), steps(v35)
		}, "skip a minor"},
		"a pool that Azure left behind": {func(p *permitted, _ *step.Plan) { p.Member.Pools[0].Reported.Minor-- }, "skip a minor"},
		"a pool that is behind":         {func(p *permitted, _ *step.Plan) { p.Member.Pools[0].Requested.Minor-- }, "skip a minor"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPermitted(t)
			plan := step.Plan{From: v33, ControlPlane: steps(v34, v35), Workers: steps(v34, v35)}
			test.change(p, &plan)
			for _, verdict := range []step.Verdict{p.BeforeClusterUpgrade(plan, p.Now), p.BeforeControlPlaneUpgrade(plan, p.Now)} {
				p.Expect(verdict.Passes()).To(Equal(test.hold == ""), verdict.Hold)
				p.Expect(verdict.Hold).To(ContainSubstring(test.hold))
			}
		})
	}
}

func TestAStepThatBeganWithoutAPermitMayFinish(t *testing.T) {
	p := newPermitted(t)
	p.Member.Permits = nil
	p.Expect([]step.Verdict{
		p.AfterControlPlaneUpgrade(v34, p.Now), p.BeforeWorkersUpgrade(v33, v34, p.Now), p.AfterWorkersUpgrade(v34, p.Now), p.AfterClusterUpgrade(v34, p.Now),
	}).To(HaveEach(BeZero()))
	p.Expect(p.BeforeWorkersUpgrade(v33, v35, p.Now).Hold).To(ContainSubstring("skip a minor"))
}

func TestTheRetryIsShortWhenReleaseIsNear(t *testing.T) {
	p := newPermitted(t)
	p.Member.Permits = nil
	run := &p.Runs[0]
	run.CreationTimestamp = metav1.NewTime(p.Now)
	run.Status.Waves, run.Status.CurrentWave, run.Status.CurrentStage = []api.Version{v34.API()}, v34.API(), "dev"
	run.Status.Stages = []api.StageProgress{{Name: "dev"}, {Name: "prod"}}
	ask := func(after time.Duration) step.Verdict {
		return p.BeforeClusterUpgrade(step.Plan{From: v33, ControlPlane: steps(v34)}, p.Now.Add(after))
	}
	p.Expect(ask(0)).To(Equal(step.Verdict{Hold: `Waiting for stage "dev" to prove v1.34.6. See: kubectl sluice get up`, RetryAfter: time.Second}))
	p.Expect(ask(time.Hour).RetryAfter).To(Equal(20 * time.Second))
	run.Status.Stages[0].Gates = []api.GateProgress{{Phase: api.GateWaiting, OpenTime: new(metav1.NewTime(p.Now.Add(24 * time.Hour)))}}
	p.Expect(ask(time.Hour)).To(Equal(step.Verdict{Hold: ask(0).Hold, RetryAfter: 2 * time.Minute}))
}

func TestWorkerSteps(t *testing.T) {
	g := NewWithT(t)
	g.Expect(step.WorkerSteps(v33, v33, steps(v34, v35))).To(Equal(steps(v34, v35)))
	g.Expect(step.WorkerSteps(v33, v34, steps(v35))).To(Equal(steps(v34, v35)), "pools catch up first")
	g.Expect(step.WorkerSteps(v35, v35, nil)).To(BeEmpty())
	g.Expect(step.WorkerSteps(version.Version{}, v34, steps(v35))).To(BeEmpty(), "there are no pools")
	g.Expect(step.WorkerSteps(v33, v35, nil)).Error().To(MatchError(ContainSubstring("would skip a minor")))
}

func TestValidatingABump(t *testing.T) {
	listing := func(versions ...api.OfferedVersion) *version.Catalog { return version.NewCatalog("west", versions) }
	all := listing(api.OfferedVersion{Version: v33.API()}, api.OfferedVersion{Version: v34.API()}, api.OfferedVersion{Version: v35.API()})
	for name, test := range map[string]struct {
		to      version.Version
		handler bool
		catalog *version.Catalog
		refusal string
	}{
		"one minor":                  {v34, false, all, ""},
		"two with the handler":       {v35, true, all, ""},
		"two without":                {v35, false, all, "plan handler"},
		"not yet in the region":      {v35, true, listing(api.OfferedVersion{Version: v34.API()}), ""},
		"only by a jump":             {v35, true, listing(api.OfferedVersion{Version: v33.API(), Upgrades: &[]api.Version{v35.API()}}, api.OfferedVersion{Version: v35.API()}), "NoUpgradePath"},
		"in no region":               {version.Of("v1.34.99"), true, all, "no region"},
		"two with no catalog to ask": {v35, true, nil, "not known yet"},
		"down":                       {version.Of("v1.33.1"), true, all, "never downgraded"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPermitted(t)
			p.Strategy.Spec.VersionSource, p.Member.Permits, p.Member.Class.UsesPlanHandler = api.VersionSourceCluster, nil, test.handler
			catalogs := version.Catalogs{"elsewhere": all}
			if test.catalog != nil {
				catalogs[""] = test.catalog
			}
			if _, err := p.ValidateBump(test.to, catalogs, p.Now); test.refusal == "" {
				p.Expect(err).NotTo(HaveOccurred())
			} else {
				p.Expect(err).To(MatchError(ContainSubstring(test.refusal)))
			}
		})
	}

	p := newPermitted(t)
	p.Member.Desired = v34
	p.Expect(p.ValidateBump(v33, nil, p.Now)).Error().To(MatchError(ContainSubstring("cannot be revoked")))
}

func TestNoGlassIsBrokenForAStepThatCannotFinish(t *testing.T) {
	p := newPermitted(t)
	p.Member.Permits = nil
	catalog := version.NewCatalog("west", []api.OfferedVersion{{Version: v33.API()}, {Version: v34.API(), LongTermSupportOnly: true}})
	p.Expect(p.ValidateBreakGlass(v34, catalog)).Error().To(MatchError(ContainSubstring("LongTermSupportNeeded")))
	p.Member.Settings.LongTermSupport, p.Member.Holds = true, []fleet.Finding{{Name: fleet.PoolUpgradeDeferred, Verdict: fleet.Refused}}
	p.Expect(p.ValidateBreakGlass(v34, catalog)).Error().To(MatchError(ContainSubstring("PoolUpgradeDeferred")))
	p.Member.Accepted = fleet.Accepted{fleet.PoolUpgradeDeferred}
	p.Expect(p.ValidateBreakGlass(v34, catalog)).Error().NotTo(HaveOccurred())
}

func TestABumpThatCannotFinishIsWarnedOf(t *testing.T) {
	p := newPermitted(t)
	p.Strategy.Spec.VersionSource, p.Member.Permits = api.VersionSourceCluster, nil
	catalogs := version.Catalogs{"": version.NewCatalog("west", []api.OfferedVersion{{Version: v33.API()}, {Version: v34.API(), LongTermSupportOnly: true}})}
	p.Expect(p.ValidateBump(v34, catalogs, p.Now)).To(ContainElement(And(HavePrefix("The bump will be held: LongTermSupportNeeded"), ContainSubstring("sluice unbump"))))
	p.Member.Settings.LongTermSupport = true
	p.Expect(p.ValidateBump(v34, catalogs, p.Now)).NotTo(ContainElement(HavePrefix("The bump will be held")))
	p.Member.Holds = []fleet.Finding{{Name: fleet.PoolUpgradeDeferred, Verdict: fleet.Refused}}
	p.Expect(p.ValidateBump(v34, catalogs, p.Now)).To(ContainElement(HavePrefix("The bump will be held: PoolUpgradeDeferred")))
}

func TestWhatElseKeepsABreakGlassFromFinishing(t *testing.T) {
	nodes := func(pool string, nodes fleet.PoolNodes) func(*permitted) {
		return func(p *permitted) { p.Member.Health.Nodes.Pools[pool] = nodes }
	}
	suffixed := steptest.Kubelets(v33)
	suffixed[0].Suffix = "-akslts"
	for refusal, change := range map[string]func(*permitted){
		"UnmanagedPool":        nodes("portal", fleet.PoolNodes{Ready: 1, Kubelets: steptest.Kubelets(v33)}),
		"KubeletVersionSuffix": nodes("user", fleet.PoolNodes{Ready: 1, Kubelets: suffixed}),
		"QuarantinedNodes":     nodes("user", fleet.PoolNodes{Quarantined: fleet.NodeNames{First: []string{"node"}, Count: 1}}),
		"stopped in Azure":     func(p *permitted) { p.Member.Health.Azure = &fleet.AzureState{Settings: fleet.Settings{Stopped: true}} },
		"kubernetesVersions":   func(p *permitted) { p.Member.Class.Versions = steps(v33) },
	} {
		p := newPermitted(t)
		p.Member.Permits, p.Member.Health = nil, &fleet.Health{Nodes: &fleet.NodeState{Pools: map[string]fleet.PoolNodes{}}}
		p.Expect(p.ValidateBreakGlass(v34, nil)).Error().NotTo(HaveOccurred())
		change(p)
		p.Expect(p.ValidateBreakGlass(v34, nil)).Error().To(MatchError(ContainSubstring(refusal)))
	}
}
