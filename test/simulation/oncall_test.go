package simulation

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/client/azure"
	"github.com/capz-sluice/sluice/internal/driver/capz"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/test/memapi"
	"github.com/capz-sluice/sluice/test/simulation/internal/judge"
)

// This file has what the person on call and a cluster's team do, and what ASO and Azure make of it.

// ASO leaves alone an object with another installation's claim. It is woken by a new spec or a new credential, and by nothing else.
const (
	asoClaim      = "serviceoperator.azure.com/operator-namespace"
	asoCredential = "serviceoperator.azure.com/credential-from"
)

func (c *cluster) asoObject(p *part) client.Object {
	if p == c.controlPlane {
		return memapi.Find[*capz.ManagedCluster](c.w.api, c.keyOf(p))
	}
	return memapi.Find[*capz.ManagedClustersAgentPool](c.w.api, c.asoKeyOf(p))
}

func (c *cluster) isClaimed(p *part) bool { return c.asoObject(p).GetAnnotations()[asoClaim] != "" }

func (c *cluster) asoObjectChanged(change memapi.Change) {
	if change.Old == nil || change.New == nil {
		return
	}
	wakes := change.Old.GetGeneration() != change.New.GetGeneration() || change.Old.GetAnnotations()[asoCredential] != change.New.GetAnnotations()[asoCredential]
	for _, p := range c.parts() {
		if wakes && c.asoObject(p).GetUID() == change.New.GetUID() {
			c.later(p, 100*time.Millisecond, time.Second, func() { c.wakeASO(p) })
		}
	}
}

// wakeASO has a part sent to Azure, once the operation that is running has ended.
func (c *cluster) wakeASO(p *part) {
	switch {
	case c.isClaimed(p):
	case p == c.controlPlane && slices.ContainsFunc(c.pools, func(pool *part) bool { return pool.state == upgrading }):
		c.publishStatus(p, queued)
		c.later(p, 10*time.Second, 20*time.Second, func() { c.wakeASO(p) })
	case p.busy && p.state != failed:
		c.publishStatus(p, reconciling)
		c.later(p, 10*time.Second, 20*time.Second, func() { c.wakeASO(p) })
	default:
		p.operation++
		p.busy = false
		c.replaceNodes(p, p.version)
		c.beginUpgrade(p)
	}
}

// sendOverride is a part of every request for the control plane. Azure keeps an override that is left out.
func (c *cluster) sendOverride(p *part) {
	managed, isControlPlane := c.asoObject(p).(*capz.ManagedCluster)
	if !isControlPlane || managed.Spec.UpgradeSettings.OverrideSettings == nil {
		return
	}
	if settings := managed.Spec.UpgradeSettings.OverrideSettings; settings.ForceUpgrade {
		c.forcedUntil, _ = time.Parse(time.RFC3339, settings.Until) // without a time, it is off
	} else {
		c.forcedUntil = time.Time{}
	}
}

func (c *cluster) abort(p *part) {
	isReconfigured := p.state == updating && p.busy
	if p.state != upgrading && p.state != upgradingImage && !isReconfigured {
		return
	}
	c.w.logf("  AZURE %s/%s is aborted", c.name, cmp.Or(p.name, "control plane"))
	p.operation++
	if p.busy, p.state = false, canceled; p.endImageOperation != nil {
		p.endImageOperation()
	}
	if p.shown != p.version || isReconfigured {
		c.publishStatus(p, upgradeCanceled) // ASO was following it
	}
	c.report()
}

func (c *cluster) rollBack(p *part) error {
	to := p.previous
	if p.state == upgrading || p.state == upgradingImage || c.stopped || to.Version == 0 {
		return errors.New("Azure refuses")
	}
	c.w.logf("  AZURE %s/%s is rolled back to %s", c.name, p.name, to.Version)
	p.operation++
	p.busy, p.state, p.previous = true, upgrading, judge.Level{}
	p.shown, p.version, p.image = to.Version, to.Version, to.Image
	c.report()
	c.during(p, 20*time.Second, 90*time.Second, func() { p.busy, p.state, p.kubelets, p.nodeImage = false, succeeded, to.Version, to.Image })
	return nil
}

func (e edges) State(ctx context.Context, target *fleet.Cluster) (*fleet.AzureState, error) {
	if c := e.reach(ctx, "state", target); c != nil {
		return c.inAzure(), nil
	}
	return nil, errNoCluster
}

func (e edges) PoolHistory(ctx context.Context, target *fleet.Cluster, pool string) (history fleet.PoolHistory, _ error) {
	c := e.reach(ctx, "history", target)
	if c == nil || c.pool(pool) == nil {
		return history, errNoCluster
	}
	if p := c.pool(pool); p.previous.Version != 0 {
		history.Previous, history.Replaced = api.PoolVersion{Name: pool, Version: api.Version(p.previous.Version.String()), Image: api.NodeImage(imageName(p.previous.Image))}, p.replaced
	}
	return history, nil
}

func (e edges) Abort(ctx context.Context, target *fleet.Cluster, id string) error {
	c := e.reach(ctx, "abort", target)
	if c == nil {
		return errNoCluster
	}
	for _, p := range c.parts() {
		if p.name == id {
			c.abort(p)
		}
	}
	return e.reply(c)
}

func (e edges) RollBack(ctx context.Context, target *fleet.Cluster, to api.PoolVersion) error {
	c := e.reach(ctx, "roll back", target)
	if c == nil || c.pool(to.Name) == nil {
		return errNoCluster
	}
	e.w.judge.RolledBack(c.name, to.Name)
	if p := c.pool(to.Name); p.previous.Version != judge.VersionOf(to.Version) || c.rollBack(p) != nil {
		return &azure.Error{Status: http.StatusBadRequest, Code: "OperationNotAllowed", Message: "the pool cannot go back now"}
	}
	return e.reply(c)
}

// reply can lose Azure's answer to a request that it has taken.
func (e edges) reply(c *cluster) error {
	if e.w.faults.lossy > 0 && e.w.dice("lose Azure's reply", c.name).OneIn(3) {
		return context.DeadlineExceeded
	}
	return nil
}

// judgeLeftovers is for a world at rest, in which every step has been taken up again and every force has ended.
func (w *world) judgeLeftovers() {
	for _, c := range w.allClusters() {
		managed := c.asoObject(c.controlPlane).(*capz.ManagedCluster)
		isMarked := slices.ContainsFunc(c.parts(), c.isClaimed) || managed.Spec.UpgradeSettings.OverrideSettings != nil || c.forcedUntil.After(time.Now())
		if isMarked && c.isGoverned() && !c.isLeftAlone() {
			w.judge.Report(&judge.Breach{Promise: judge.HandsOff, Rule: "an intervention leaves nothing behind", Detail: c.name + w.describe()})
		}
	}
}

func (w *world) intervene(name string, fill func(*cluster, *api.InterventionSpec)) error {
	c, err := w.cluster(name)
	if err != nil {
		return err
	}
	intervention := &api.Intervention{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, GenerateName: c.name + "-"}, Spec: api.InterventionSpec{ClusterName: c.name, Reason: "it is stuck"}}
	fill(c, &intervention.Spec)
	return w.person().Create(w.ctx, intervention)
}

type abort struct{ cluster string }

func (a abort) on(w *world) error {
	return w.intervene(a.cluster, func(_ *cluster, spec *api.InterventionSpec) { spec.Abort = &api.Abort{} })
}

// rollBack takes the last pool, if it names none.
type rollBack struct{ cluster, pool string }

func (a rollBack) on(w *world) error {
	return w.intervene(a.cluster, func(c *cluster, spec *api.InterventionSpec) {
		spec.Rollback = &api.Rollback{PoolName: cmp.Or(a.pool, c.pools[len(c.pools)-1].name)}
	})
}

type force struct {
	cluster string
	lasting time.Duration
}

func (a force) on(w *world) error {
	return w.intervene(a.cluster, func(_ *cluster, spec *api.InterventionSpec) {
		spec.Force = &api.Force{Until: metav1.NewTime(time.Now().Add(a.lasting))}
	})
}

// refuseUpgrades is a budget that allows no eviction. ASO does not send a refused request again by itself.
type refuseUpgrades struct {
	cluster string
	lasting time.Duration
}

func (a refuseUpgrades) on(w *world) error {
	return w.afflict(a.cluster, a.lasting, func(c *cluster, by int) { c.refusing += by })
}

// stall keeps a cluster's operations from ending.
type stall struct {
	cluster string
	lasting time.Duration
}

func (a stall) on(w *world) error {
	return w.afflict(a.cluster, a.lasting, func(c *cluster, by int) { c.stalled += by })
}

// abortByHand and rollBackByHand go behind Sluice's back. ASO undoes them at its next sync.
type abortByHand struct{ cluster string }

func (a abortByHand) on(w *world) error {
	c, err := w.cluster(a.cluster)
	if err != nil {
		return err
	}
	for _, p := range c.parts() {
		if c.abort(p); p.state == canceled {
			c.later(p, 2*time.Minute, 3*time.Minute, func() { c.wakeASO(p) })
		}
	}
	return nil
}

type rollBackByHand struct{ cluster string }

func (a rollBackByHand) on(w *world) error {
	c, err := w.cluster(a.cluster)
	if err != nil {
		return err
	}
	p := c.pools[len(c.pools)-1]
	c.later(p, 50*time.Minute, time.Hour, func() { c.wakeASO(p) })
	return c.rollBack(p)
}

type cancel struct{ run string }

func (a cancel) on(w *world) error {
	return w.editRun(a.run, func(spec *api.UpdateRunSpec) { spec.Cancel = &api.Cancellation{Reason: "it is given up"} })
}

// block names a version or an image. Left out, it is the wave of a run.
type block struct {
	what, strategy string
	undo           bool
}

func (a block) on(w *world) error {
	if run, err := w.run(""); a.what == "" && err == nil {
		a.what = string(run.Status.CurrentWave)
	}
	entry := api.BlockedVersion{Version: api.Version(a.what), Reason: "it is bad"}
	if strings.HasPrefix(a.what, "AKS") {
		entry.Version, entry.NodeImage = "", api.NodeImage(a.what)
	} else if a.what == "" {
		return errors.New("there is no wave")
	}
	return w.editStrategy(a.strategy, func(spec *api.UpdateStrategySpec) {
		if spec.BlockedVersions = slices.DeleteFunc(spec.BlockedVersions, func(other api.BlockedVersion) bool { return other == entry }); !a.undo {
			spec.BlockedVersions = append(spec.BlockedVersions, entry)
		}
	})
}

// reschedule gives a cluster its one override.
func (w *world) reschedule(name string, notBefore *metav1.Time) error {
	c, err := w.cluster(name)
	if err != nil {
		return err
	}
	if standing := memapi.Find[*api.ScheduleOverride](w.api, c.key()); standing != nil {
		return edit(w, standing, func(override *api.ScheduleOverride) {
			override.Spec.NotBefore, override.Spec.Expedite = notBefore, notBefore == nil
		})
	}
	return w.person().Create(w.ctx, &api.ScheduleOverride{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: c.name},
		Spec:       api.ScheduleOverrideSpec{ClusterName: c.name, NotBefore: notBefore, Expedite: notBefore == nil, Reason: "a launch"},
	})
}

type putOff struct {
	cluster string
	by      time.Duration
}

func (a putOff) on(w *world) error {
	return w.reschedule(a.cluster, new(metav1.NewTime(time.Now().Add(a.by).Truncate(time.Second))))
}

type expedite struct{ cluster string }

func (a expedite) on(w *world) error { return w.reschedule(a.cluster, nil) }

type undefer struct{ cluster string }

func (a undefer) on(w *world) error {
	return w.person().Delete(w.ctx, &api.ScheduleOverride{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: a.cluster}})
}
