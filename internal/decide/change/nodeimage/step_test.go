package nodeimage_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

const everyPool = "system batch web"

func TestRestartsNeitherRepeatNorLoseANodeImageOperation(t *testing.T) {
	const seconds = 36
	for first := range seconds {
		for _, gap := range []int{0, 1, 2, 3, 21, 22, 23, 24} {
			t.Run(fmt.Sprintf("at %d and %d", first, first+gap), func(t *testing.T) {
				w := newImageWorld(t)
				w.hasKured = true
				w.pass(time.Duration(first) * time.Second)
				w.restart()
				w.pass(time.Duration(gap) * time.Second)
				w.restart()
				w.pass(2 * time.Minute)
				w.expect(api.PermitSucceeded, api.ReasonSucceeded, "", everyPool)
				if w.locked {
					t.Error("kured's lock was left behind")
				}
			})
		}
	}
}

func TestAnOperationThatEndsWhileSluiceIsDownIsNotRepeated(t *testing.T) {
	w := newImageWorld(t)
	w.untilRequests(1)
	w.restart()
	w.now = w.now.Add(time.Minute)
	w.pass(time.Minute)
	w.expect(api.PermitSucceeded, api.ReasonSucceeded, "", everyPool)
}

func TestNodeImageStep(t *testing.T) {
	pin := func(w *imageWorld) { w.permit.Spec.Upgrade.NodeImages = []api.NodeImage{api.NodeImage(newImage)} }
	for name, test := range map[string]func(*imageWorld){
		"a pool that has the image is left alone": func(w *imageWorld) {
			w.pool("batch").Image, w.pool("batch").nodes.Images = newImage, carrying(newImage)
			w.pass(time.Minute)
			w.expect(api.PermitSucceeded, api.ReasonSucceeded, "", "system web")
		},
		"Azure's word is not enough": func(w *imageWorld) {
			w.pool("system").keepsNodes = true
			w.pass(time.Minute)
			w.expect(api.PermitUpdating, api.ReasonWaitingForNodes, "Replace those that do not: node-0", "system")
			w.pass(10 * time.Minute)
			w.expect(api.PermitFailed, api.ReasonTimedOut, "not all of its nodes carry", "system")
		},
		"a node that is not Ready holds the next pool": func(w *imageWorld) {
			w.untilRequests(1)
			w.pool("system").nodes.Unready = []fleet.UnreadyNode{{Name: "node-0", Since: w.now}}
			w.pass(time.Minute)
			w.expect(api.PermitUpdating, api.ReasonWaitingForNodes, "node-0", "system")
		},
		"a step that is out of time starts no pool": func(w *imageWorld) {
			w.untilRequests(1)
			w.pass(2 * time.Second)
			w.restart()
			w.now = w.now.Add(time.Hour)
			w.pass(time.Minute)
			w.expect(api.PermitFailed, api.ReasonTimedOut, `"batch" has not been started`, "system")
		},
		"a suspended run starts nothing": func(w *imageWorld) {
			w.Runs[0].Spec.Suspend = true
			w.pass(time.Minute)
			w.expect(api.PermitPending, api.ReasonSuspended, "", "")
			w.pass(api.StartWithin)
			w.Runs[0].Spec.Suspend = false
			w.pass(time.Minute)
			w.expect(api.PermitExpired, api.ReasonExpired, "suspended", "")
		},
		"a started step finishes whatever becomes of its run": func(w *imageWorld) {
			w.untilRequests(1)
			w.Runs = nil
			w.pass(time.Minute)
			w.expect(api.PermitSucceeded, api.ReasonSucceeded, "", everyPool)
		},
		"another operation comes first": func(w *imageWorld) {
			w.untilRequests(1)
			w.pool("web").State = "Scaling"
			w.pass(time.Minute)
			w.expect(api.PermitUpdating, api.ReasonBusy, `"Scaling"`, "system")
		},
		"a pool that is deleted meanwhile": func(w *imageWorld) {
			w.untilRequests(1)
			w.pools, w.Member.Pools = slices.Delete(w.pools, 0, 1), w.Member.Pools[1:]
			w.pass(time.Minute)
			w.expect(api.PermitSucceeded, api.ReasonSucceeded, "", "system web")
		},
		"a failed operation carries Azure's error": func(w *imageWorld) {
			w.hasKured, w.pool("batch").fails = true, true
			w.pass(time.Minute)
			w.expect(api.PermitFailed, api.ReasonAzureError, `Pool "batch" failed in Azure (UpgradeFailed): the drain of operation-batch failed`, "system batch")
			if w.locked {
				w.t.Error("kured's lock was left behind")
			}
		},
		"a retry takes up the failed pool, whose old failure does not count": func(w *imageWorld) {
			w.permit.Spec.Resumes, w.pool("batch").State, w.pool("batch").Image = true, fleet.Failed, newImage
			w.pool("system").Image, w.pool("system").nodes.Images = newImage, carrying(newImage)
			for w.permit.Status.Phase != api.PermitUpdating {
				w.tick()
			}
			w.restart() // with the request recorded, and not made
			w.pass(time.Minute)
			w.expect(api.PermitSucceeded, api.ReasonSucceeded, "", "batch web")
		},
		"a refusal fails the step": func(w *imageWorld) {
			w.refusal = &fleet.AzureError{Code: "UnsatisfiablePDB", Message: "no", Lasting: true}
			w.pass(time.Minute)
			w.expect(api.PermitFailed, api.ReasonAzureError, "UnsatisfiablePDB", "")
		},
		"throttling does not": func(w *imageWorld) {
			w.refusal = &fleet.AzureError{Code: "Throttled", Message: "later"}
			w.pass(15 * time.Second)
			w.expect(api.PermitUpdating, api.ReasonUpgradingPools, "will ask again: later", "")
			w.refusal = nil
			w.pass(time.Minute)
			w.expect(api.PermitSucceeded, api.ReasonSucceeded, "", everyPool)
		},
		"Latest takes an image that is published in the middle": func(w *imageWorld) {
			w.untilRequests(1)
			w.latest = newerImage
			w.pass(time.Minute)
			w.expect(api.PermitSucceeded, api.ReasonSucceeded, "", everyPool)
		},
		"Consistent does not": func(w *imageWorld) {
			pin(w)
			w.untilRequests(1)
			w.latest = newerImage
			w.pass(time.Minute)
			w.expect(api.PermitExpired, api.ReasonImageSuperseded, string(newerImage), "system")
		},
		"Consistent starts nothing off its pin": func(w *imageWorld) {
			pin(w)
			w.latest = oldImage
			w.pass(time.Minute)
			w.expect(api.PermitPending, api.ReasonImageNotOffered, "", "")
			w.latest = newerImage
			w.pass(time.Minute)
			w.expect(api.PermitExpired, api.ReasonImageSuperseded, "", "")
		},
		"a reboot comes first": func(w *imageWorld) {
			w.hasKured, w.rebooting = true, []string{"node-0"}
			w.pass(time.Minute)
			w.expect(api.PermitPending, api.ReasonBusy, "kured is rebooting node-0", "")
			w.rebooting = nil
			w.pass(time.Minute)
			w.expect(api.PermitSucceeded, api.ReasonSucceeded, "", everyPool)
		},
		"the lock outlasts a time-out, since Azure may still drain": func(w *imageWorld) {
			w.hasKured = true
			w.untilRequests(1)
			w.pool("system").due = w.now.Add(time.Hour)
			w.pass(11 * time.Minute)
			w.expect(api.PermitFailed, api.ReasonTimedOut, "", "system")
			held := w.locked
			w.pool("system").due = w.now
			w.pass(10 * time.Second)
			if !held || w.locked {
				w.t.Errorf("held after the time-out: %t; held once healed: %t", held, w.locked)
			}
		},
	} {
		t.Run(name, func(t *testing.T) { test(newImageWorld(t)) })
	}
}
