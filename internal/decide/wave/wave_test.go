package wave_test

import (
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/types"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/plantest"
	"github.com/capz-sluice/sluice/internal/decide/wave"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

func TestAssess(t *testing.T) {
	const old, current, newer = plantest.Old, plantest.New, plantest.Newer
	type arrange = func(*plantest.Fleet, *fleet.Member)
	permit := func(run types.UID, to api.Version, phase api.PermitPhase) arrange {
		return func(_ *plantest.Fleet, m *fleet.Member) { plantest.Permit(m, run, to, phase) }
	}
	retried := func(ago time.Duration) arrange {
		return func(f *plantest.Fleet, _ *fleet.Member) {
			f.Run.Status.ObservedAttempt, f.Run.Status.RetryTime = 2, plantest.Ago(ago)
		}
	}
	broken := func(_ *plantest.Fleet, m *fleet.Member) { plantest.BreakNodes(m) }
	unobserved := func(_ *plantest.Fleet, m *fleet.Member) { m.Health = nil }
	stopped := func(_ *plantest.Fleet, m *fleet.Member) { m.Settings.Stopped = true }
	followBumps := func(f *plantest.Fleet, _ *fleet.Member) { f.Strategy.Spec.VersionSource = api.VersionSourceCluster }
	lastMonth := func(_ *plantest.Fleet, m *fleet.Member) {
		m.Permits.Latest().Status.CompletionTime = plantest.Ago(30 * 24 * time.Hour)
	}

	for _, test := range []struct {
		name, at string
		arrange  []arrange
		state    wave.State
		reason   api.Reason
	}{
		{"below the version", old, nil, wave.NeedsStep, ""},
		{"with no path", "v1.30.1", nil, wave.Excused, api.ReasonNoUpgradePath},
		{"not bumped", old, []arrange{followBumps}, wave.NotRequested, api.ReasonWaitingForBump},
		{"skipped", old, []arrange{(*plantest.Fleet).Skip}, wave.Excused, api.ReasonSkipped},
		{"stopped", old, []arrange{stopped}, wave.Stopped, api.ReasonClusterStopped},
		{"stopped when last seen, before this attempt", old, []arrange{stopped, unobserved}, wave.Unconfirmed, api.ReasonClusterStopped},
		{"in another run's step", old, []arrange{permit("other", current, api.PermitUpdating)}, wave.Updating, ""},

		{"seen healthy at the version", current, nil, wave.Done, ""},
		{"seen healthy at a later one", newer, nil, wave.Done, ""},
		{"at the version, and not seen", current, []arrange{unobserved}, wave.Unconfirmed, api.ReasonInspecting},
		{"at the version, its nodes down", current, []arrange{broken}, wave.Unconfirmed, api.ReasonUnhealthy},
		{"upgraded last month, its nodes down", current, []arrange{permit("other", current, api.PermitSucceeded), lastMonth, broken}, wave.Unconfirmed, api.ReasonUnhealthy},

		{"failed in this run", current, []arrange{permit("up", current, api.PermitFailed)}, wave.Failed, api.ReasonClusterFailed},
		{"failed in a deleted run", current, []arrange{permit("gone", current, api.PermitFailed)}, wave.Failed, api.ReasonClusterFailed},
		{"failed before this run was made", current, []arrange{permit("gone", current, api.PermitFailed), lastMonth}, wave.Failed, api.ReasonClusterFailed},
		{"failed in a node image step", old, []arrange{permit("images", "", api.PermitFailed)}, wave.Failed, api.ReasonClusterFailed},
		{"failed after a retry", current, []arrange{permit("gone", current, api.PermitFailed), retried(20 * time.Minute)}, wave.Failed, api.ReasonClusterFailed},
		{"failed, and retried since", current, []arrange{permit("gone", current, api.PermitFailed), retried(time.Minute)}, wave.NeedsStep, ""},
		{"failed beyond this wave", newer, []arrange{permit("other", newer, api.PermitFailed), broken}, wave.Unconfirmed, api.ReasonUnhealthy},
	} {
		t.Run(test.name, func(t *testing.T) {
			f := plantest.NewFleet(`stages: [{name: dev}]`)
			member := f.Add("dev", test.at)
			for _, arrange := range test.arrange {
				arrange(f, member)
			}
			got := wave.Assess(f.WaveInput()).Stages[0].Groups[0].Members[0]
			NewWithT(t).Expect(got).To(And(HaveField("State", test.state), HaveField("Cause.Reason", test.reason)))
		})
	}
}

// The percentages are the worked examples of Azure's Fleet Manager.
func TestAFailureBudgetRoundsUp(t *testing.T) {
	for size, allowed := range map[int]int{5: 2, 7: 2, 12: 3, 19: 5} {
		f := plantest.NewFleet(`stages: [{name: dev, maxAllowedFailures: 25%}]`)
		for i := range size {
			f.Add(fmt.Sprint("dev-", i), plantest.Old)
		}
		for failed, member := range f.Members[:allowed+1] {
			plantest.Permit(member, "up", plantest.New, api.PermitFailed)
			halt := wave.Assess(f.WaveInput()).ExceededBudget(f.Strategy, size)
			NewWithT(t).Expect(halt.IsZero()).To(Equal(failed < allowed), "%d of %d", failed+1, size)
		}
	}
}

func TestASkipSaysWhatBecameOfAStepThatHadBegun(t *testing.T) {
	for phase, want := range map[api.PermitPhase]string{
		api.PermitPending:   "Skipped: not today",
		api.PermitUpdating:  "Skipped: not today. Its step to v1.35.2 had begun, and goes on",
		api.PermitSucceeded: "Skipped: not today. It has taken its step to v1.35.2, but counts towards no proof",
	} {
		f := plantest.NewFleet(`stages: [{name: dev}]`)
		member := f.Add("dev", plantest.Old)
		plantest.Permit(member, "up", plantest.New, phase)
		f.Skip(member)
		NewWithT(t).Expect(wave.Assess(f.WaveInput()).Stages[0].Groups[0].Members[0].Cause.Message).To(BeEquivalentTo(want))
	}
}
