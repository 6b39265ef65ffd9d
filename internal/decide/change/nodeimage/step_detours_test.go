package nodeimage_test

import (
	"testing"
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// withCheck adds an AfterCluster check that has measured nothing yet, and returns its measurements.
func (w *imageWorld) withCheck() *fleet.Series {
	w.Strategy.Spec.Checks = []api.ClusterCheck{{Name: "errors", At: []api.CheckPoint{api.AfterCluster}}}
	return &w.measured
}

func TestAnImageStepThatIsPausedOrHeld(t *testing.T) {
	pinned := []fleet.Finding{{Name: fleet.NodeImagePinned, Verdict: fleet.Refused}}
	for name, test := range map[string]func(*imageWorld){
		"a pause starts no further pool, costs no time and keeps kured's lock": func(w *imageWorld) {
			w.hasKured = true
			w.untilRequests(1)
			w.Member.Paused = true
			w.pass(time.Hour)
			w.restart()
			w.pass(2 * time.Hour)
			w.expect(api.PermitUpdating, api.ReasonPaused, "", "system")
			w.Member.Paused = false
			w.pass(time.Minute)
			w.expect(api.PermitSucceeded, api.ReasonSucceeded, "", everyPool)
			if w.locked {
				w.t.Error("kured's lock was left behind")
			}
		},
		"a lock that ran out while Sluice was down is taken again before the next pool": func(w *imageWorld) {
			w.hasKured = true
			w.untilRequests(1)
			w.Member.Paused = true
			w.pass(time.Minute)
			w.restart()
			w.now, w.Member.Paused, w.rebooting = w.now.Add(24*time.Hour), false, []string{"node-0"}
			w.pass(time.Minute)
			w.expect(api.PermitUpdating, api.ReasonBusy, "kured is rebooting", "system")
			w.rebooting = nil
			w.pass(time.Minute)
			w.expect(api.PermitSucceeded, api.ReasonSucceeded, "", everyPool)
		},
		"a pinned image keeps it from starting": func(w *imageWorld) {
			w.Member.Holds = pinned
			w.pass(time.Minute)
			w.expect(api.PermitPending, api.ReasonBlockingFinding, "NodeImagePinned", "")
		},
		"and from going on": func(w *imageWorld) {
			w.untilRequests(1)
			w.Member.Holds = pinned
			w.pass(time.Hour)
			w.expect(api.PermitUpdating, api.ReasonBlockingFinding, "NodeImagePinned", "system")
		},
		"CAPI's holds do not concern it": func(w *imageWorld) {
			w.Member.Holds = []fleet.Finding{{Name: fleet.PoolUpgradeDeferred, Verdict: fleet.Refused}}
			w.pass(time.Minute)
			w.expect(api.PermitSucceeded, api.ReasonSucceeded, "", everyPool)
		},
		"a skip keeps it from starting": func(w *imageWorld) {
			w.Runs[0].Spec.Skip = []api.Skip{{StageName: "prod"}}
			w.pass(time.Minute)
			w.expect(api.PermitPending, api.ReasonSkipped, "", "")
		},
	} {
		t.Run(name, func(t *testing.T) { test(newImageWorld(t)) })
	}
}

func TestAnImagePermitThatHasLostItsStatus(t *testing.T) {
	for name, test := range map[string]func(*imageWorld){
		"expires at once if it had not begun": func(w *imageWorld) {
			w.restore()
			w.pass(2 * time.Second)
			w.expect(api.PermitExpired, api.ReasonRestored, "", "")
		},
		"keeps its slot while Azure is at work, and starts no other pool": func(w *imageWorld) {
			w.untilRequests(1)
			w.pool("system").due = w.now.Add(8 * time.Minute)
			w.restore()
			w.pass(7 * time.Minute)
			w.expect(api.PermitUpdating, api.ReasonUpgradingPools, `"system"`, "system")
			w.pass(2 * time.Minute)
			w.expect(api.PermitExpired, api.ReasonRestored, "", "system")
		},
		"fails if that operation does": func(w *imageWorld) {
			w.pool("system").fails = true
			w.untilRequests(1)
			w.restore()
			w.pass(time.Minute)
			w.expect(api.PermitFailed, api.ReasonAzureError, `"system"`, "system")
		},
		"runs the checks after the last pool": func(w *imageWorld) {
			series := w.withCheck()
			w.untilRequests(3)
			w.restore()
			w.pass(time.Minute)
			w.expect(api.PermitUpdating, api.ReasonWaitingForCheck, "", everyPool)
			*series = series.Add(fleet.Measurement{Outcome: fleet.Passed})
			w.pass(time.Second)
			w.expect(api.PermitSucceeded, api.ReasonSucceeded, "", everyPool)
		},
		"repeats the checks that it was waiting for": func(w *imageWorld) {
			w.withCheck()
			w.pass(6 * time.Minute)
			w.restore()
			w.pass(time.Minute)
			w.expect(api.PermitUpdating, api.ReasonWaitingForCheck, "", everyPool)
		},
		"also if only the status was wiped": func(w *imageWorld) {
			w.withCheck()
			w.pass(time.Minute)
			w.permit.Status, w.Runs[0].Status = api.ClusterUpdateStatus{}, api.UpdateRunStatus{}
			w.restart()
			w.pass(6 * time.Minute)
			w.expect(api.PermitUpdating, api.ReasonWaitingForCheck, "", everyPool)
		},
	} {
		t.Run(name, func(t *testing.T) { test(newImageWorld(t)) })
	}
}
