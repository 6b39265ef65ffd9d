package simulation

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/driver/capz"
	"github.com/capz-sluice/sluice/test/memapi"
	"github.com/capz-sluice/sluice/test/simulation/internal/judge"
)

// This file has the clusters that have no ClusterClass, and what people do to their control plane and MachinePools.

// objectOf returns the stored object that has a part's version, which must not be changed.
func (c *cluster) objectOf(p *part) client.Object {
	if p == c.controlPlane {
		return memapi.Find[*capz.AzureASOManagedControlPlane](c.w.api, c.keyOf(p))
	}
	return memapi.Find[*clusterv1.MachinePool](c.w.api, c.keyOf(p))
}

func versionField(object client.Object) *string {
	if pool, isPool := object.(*clusterv1.MachinePool); isPool {
		return &pool.Spec.Template.Spec.Version
	}
	return &object.(*capz.AzureASOManagedControlPlane).Spec.Version
}

// partChanged is CAPZ, which hands ASO whatever version gets past admission.
func (c *cluster) partChanged(change memapi.Change) {
	for _, p := range c.parts() {
		if change.New == nil || c.objectOf(p).GetUID() != change.New.GetUID() {
			continue
		}
		if to := judge.VersionOf(*versionField(change.New)); to != p.asked {
			c.topology.answered = time.Now()
			c.later(p, 0, 0, func() {
				if to != p.asked {
					c.ask(p, to)
				}
			})
		}
	}
}

// commitParts is commit for the control plane and, unless the manifests leave their versions out, each pool.
func (c *cluster) commitParts(tool client.Writer, to judge.Version) error {
	for _, p := range c.parts() {
		object, fields := c.objectOf(p).DeepCopyObject().(client.Object), `{"f:spec":{"f:template":{"f:spec":{"f:version":{}}}}}`
		if p == c.controlPlane {
			fields = `{"f:spec":{"f:version":{}}}`
		} else if c.barePools {
			break
		}
		*versionField(object) = to.String()
		object.SetManagedFields(appliedByGit(fields))
		if err := tool.Update(c.w.ctx, object); err != nil && p == c.controlPlane {
			return err
		} // a pool's failure is put right by the next apply
	}
	return nil
}

func (c *cluster) oldestAsked() judge.Version {
	return min(c.controlPlane.asked, c.topology.oldestPool())
}

// trailsKnowingly reports whether a pool is left behind its control plane, and the cluster's UpdateMember has something to say.
func (c *cluster) trailsKnowingly() bool {
	member := memapi.Find[*api.UpdateMember](c.w.api, c.key())
	return c.classless && c.level().Version == c.oldestAsked() && member != nil && member.Status.Cause.Reason != ""
}

// setVersion writes the version of a pool by hand or, with none, of the control plane.
type setVersion struct{ cluster, pool, to string }

func (a setVersion) on(w *world) error {
	c, err := w.cluster(a.cluster)
	if err != nil || !c.classless || !c.isGoverned() {
		return errors.New("no strategy holds such a cluster")
	}
	p := c.pool(a.pool)
	if p == nil {
		p = c.controlPlane
	}
	changes := false // a write of what is stored already says nothing, unless it comes from the field's owner
	err = edit(w, c.objectOf(p), func(object client.Object) { changes, *versionField(object) = *versionField(object) != a.to, a.to })
	if err == nil && changes && w.fleet.git && p == c.controlPlane {
		c.committed = judge.VersionOf(a.to) // or nothing would ever take the request back
		w.judge.Committed(c.name, c.committed)
	}
	return err
}

// addMachinePool applies a new pool. Left out, its version is the control plane's.
type addMachinePool struct{ cluster, name, at string }

func (a addMachinePool) on(w *world) error {
	c, err := w.cluster(a.cluster)
	if err != nil || !c.classless || c.isPaused() || w.sluice == nil || !c.isGoverned() {
		return errors.New("admission would not see it")
	}
	p := &part{name: a.name, asked: judge.VersionOf(a.at), count: nodesInPool}
	if a.at == "" {
		p.asked = c.controlPlane.version
	}
	object := c.machinePool(p)
	if err := w.person().Create(w.ctx, object); err != nil {
		return err
	}
	at := judge.VersionOf(object.Spec.Template.Spec.Version)
	if at > c.controlPlane.shown {
		w.judge.Report(&judge.Breach{Promise: judge.Order, Rule: "a new pool is not ahead of its control plane", Detail: fmt.Sprint(c.name, "/", a.name, " is at ", at)})
	}
	made := c.addPool(a.name, at)
	put(w, c.keyOf(p), func(o *clusterv1.MachinePool) { o.Annotations = object.Annotations })
	c.later(made.part, 30*time.Second, time.Minute, made.finishCreation)
	return nil
}

// include turns the strategy's include.withoutClusterClass on or off.
type include bool

func (a include) on(w *world) error {
	return w.editStrategy("", func(spec *api.UpdateStrategySpec) { spec.Include.WithoutClusterClass = bool(a) })
}

// dropClasses takes the class from some clusters of a random story, and has people edit those. It has dice of its own.
func (a *author) dropClasses() {
	a.Rand = rand.New(rand.NewPCG(a.seed, 1))
	a.fleet.git = a.fleet.bumps
	for i := range a.fleet.clusters {
		m := &a.fleet.clusters[i]
		if m.classless = m.fleet != noFleet && !a.oneIn(3); m.classless {
			m.barePools = a.oneIn(6)
			if older := a.version(); older < m.at && a.oneIn(2) {
				m.userPoolAt = older
			}
		}
	}
	for range a.IntN(3) {
		edit := oneOf[act](a, setVersion{cluster: a.cluster(), pool: oneOf(a, "", "user"), to: a.version()}, addMachinePool{cluster: a.cluster(), name: a.name("new"), at: oneOf(a, "", "v1.35.2")})
		a.steps = slices.Insert(a.steps, 1+a.IntN(len(a.steps)), step{when: a.moment(), after: a.delay(), do: edit})
	}
}

func withoutClass(s *scenario) {
	s.clusters = slices.Clone(s.clusters)
	for i := range s.clusters {
		s.clusters[i].classless = true
	}
}

// prodTrails leaves the user pool of the last cluster at a version.
func prodTrails(at string) func(*scenario) {
	return func(s *scenario) { s.clusters[len(s.clusters)-1].userPoolAt = at }
}

func poolIsAt(name, pool, version string) expect {
	return func(w *world) error {
		if at := w.clusters[name].pool(pool).asked; at != judge.VersionOf(version) {
			return fmt.Errorf("%s/%s is at %s, not %s", name, pool, at, version)
		}
		return nil
	}
}

var classlessStories = map[string]story{
	"a run takes clusters with no class through two minors": {fleet: twoMinors(shortSoak).with(withoutClass).with(withCheck(api.AfterControlPlane)), steps: []step{
		upgrade, {after: 30 * time.Minute}, {when: completed, do: poolIsAt("prod1", "user", target)},
	}},
	"one commit takes clusters with no class through two minors": {fleet: twoMinors(shortSoak).with(withoutClass).with(byGit), steps: []step{
		bumpAll, {after: 30 * time.Minute}, {when: completed, do: poolIsAt("prod1", "user", target)}, {after: time.Minute, do: memberSays("prod1", "")},
	}},
	"no part's version changes without a permit": {fleet: twoStages(approval).with(withoutClass), steps: []step{
		{do: refused{setVersion{cluster: "prod1", to: target}}}, {do: refused{setVersion{cluster: "prod1", pool: "user", to: target}}},
		{do: refused{setVersion{cluster: "prod1", to: "v1.33.8"}}}, {do: refused{addMachinePool{cluster: "prod1", name: "extra", at: target}}}, prodStays,
	}},
	"a person's pool waits for the control plane's checks": {fleet: oneStage("prod1").with(withoutClass).with(withCheck(api.AfterControlPlane)), steps: []step{
		upgrade, {when: stepUnderWay, do: refused{setVersion{cluster: "prod1", pool: "user", to: target}}},
	}},
	"admission stops Sluice's own write when its cache is stale": {fleet: twoStages().with(withoutClass).with(prodWaits), steps: []step{
		upgrade, {when: awaitingApproval, do: lagWatch{kind: "ClusterUpdate", by: 20 * time.Second, lasting: 5 * time.Minute}}, {do: approve{}},
		{when: permitPending, do: lagWatch{kind: "UpdateRun", by: 40 * time.Second, lasting: 5 * time.Minute}}, {do: suspend{}}, prodStays,
	}},
	"a suspension stops a pool that only catches up": {fleet: oneStage("prod1").with(withoutClass).with(prodTrails("v1.33.8")), steps: []step{
		{do: lagWatch{kind: "ClusterUpdate", by: 20 * time.Second, lasting: 5 * time.Minute}}, {do: startRun{name: "up", to: old}},
		{when: permitPending, do: suspend{}}, {after: aWhile, do: poolIsAt("prod1", "user", "v1.33.8")},
	}},
	"a pool that is two minors behind catches up one at a time": {
		fleet: oneStage("prod1").with(withoutClass).with(prodTrails("v1.33.7")).with(func(s *scenario) { s.clusters[0].at = target }),
		steps: []step{{do: memberSays("prod1", api.ReasonPoolBehind)}, upgrade, {when: completed, do: poolIsAt("prod1", "user", target)}},
	},
	"a pool that only catches up waits for its stage": {
		fleet: twoStages(approval).with(withoutClass).with(prodTrails(old)).with(func(s *scenario) { s.clusters[1].at = target }),
		steps: []step{upgrade, {when: awaitingApproval, after: aWhile, do: poolIsAt("prod1", "user", old)}, {do: approve{}}, {when: completed, do: poolIsAt("prod1", "user", target)}},
	},
	"a pool that trails moves only when Git asks": {fleet: oneStage("prod1").with(withoutClass).with(prodTrails("v1.33.8")).with(byGit), steps: []step{
		{after: aWhile, do: poolIsAt("prod1", "user", "v1.33.8")}, {do: bump{all: true, to: old}}, {when: completed, do: poolIsAt("prod1", "user", old)},
	}},
	"a revert of the control plane alone takes back a pool's request": {fleet: oneStage("prod1").with(withoutClass).with(prodTrails("v1.33.8")).with(byGit), steps: []step{
		bumpAll, {do: setVersion{cluster: "prod1", to: "v1.33.8"}}, {after: aWhile, do: poolIsAt("prod1", "user", "v1.33.8")},
	}},
	"a pool that trails does not keep a cluster in its strategy": {fleet: oneStage("prod1").with(withoutClass).with(prodTrails("v1.33.8")), steps: []step{
		{do: include(false)}, {after: time.Minute, do: memberSays("prod1", api.ReasonUnsupported)}, {do: include(true)}, {do: relabel{cluster: "prod1", fleet: noFleet}},
	}},
	"a cluster with no class is not let go in the middle of its step": {fleet: oneStage("prod1").with(withoutClass), steps: []step{
		upgrade, {when: poolsUpgrading, do: refused{include(false)}}, {do: refused{relabel{cluster: "prod1", fleet: noFleet}}}, {do: refused{remove{kind: strategies}}},
	}},
	"a request keeps a cluster with no class in its place": {fleet: twoStages(approval).with(withoutClass).with(byGit), steps: []step{
		bumpAll, {when: awaitingApproval, do: refused{relabel{cluster: "prod1", group: "dev"}}}, {do: refused{include(false)}},
		{do: withdraw{"prod1"}}, {do: revert{cluster: "prod1"}}, {do: approve{}}, prodStays,
	}},
	"a pool that Git adds at the new version starts at the old one": {fleet: twoStages(approval).with(withoutClass).with(byGit), steps: []step{
		bumpAll, {when: awaitingApproval, do: addMachinePool{cluster: "prod1", name: "extra", at: target}}, {after: aWhile, do: poolIsAt("prod1", "extra", old)},
		{do: approve{}}, {when: completed, do: poolIsAt("prod1", "extra", target)},
	}},
	"an older pool that is added after a step is no rollback": {fleet: oneStage("prod1").with(withoutClass), steps: []step{
		upgrade, {when: completed, do: addMachinePool{cluster: "prod1", name: "extra", at: old}}, {after: time.Hour, do: memberSays("prod1", api.ReasonPoolBehind)},
	}},
	"no pool joins a step that could not take it along": {fleet: oneStage("prod1").with(withoutClass), steps: []step{
		upgrade, {when: stepUnderWay, do: refused{addMachinePool{cluster: "prod1", name: "extra", at: "v1.33.8"}}},
	}},
	"a retry takes rolled-back pools up one at a time": {fleet: oneStage("prod1").with(withoutClass), steps: []step{
		upgrade, {when: completed, do: rollBack{cluster: "prod1", pool: "user"}}, {after: aWhile, do: rollBack{cluster: "prod1", pool: "system"}},
		{after: aWhile, do: breakGlass{cluster: "prod1", to: target}}, {when: poolsUpgrading, after: 10 * time.Second, do: expect(func(w *world) error {
			if c := w.clusters["prod1"]; c.pool("user").busy || !c.pool("system").busy {
				return errors.New("the system pool does not go first, and alone")
			}
			return nil
		})},
	}},
	"a restored permit upgrades no pool that was added since": {fleet: oneStage("prod1").with(withoutClass), steps: []step{
		upgrade, {when: completed, do: addMachinePool{cluster: "prod1", name: "extra", at: old}}, {after: aWhile, do: restore{order: []objectKind{permits}}},
		{after: aWhile, do: poolIsAt("prod1", "extra", old)},
	}},
	"a permit that has lost its status upgrades no pool that was added since": {fleet: oneStage("prod1").with(withoutClass), steps: []step{
		upgrade, {when: completed, do: addMachinePool{cluster: "prod1", name: "extra", at: old}}, {after: aWhile, do: wipeStatus{permits}},
		{after: aWhile, do: poolIsAt("prod1", "extra", old)},
	}},
	"a step that a move has cut off goes on after a retry": {fleet: oneStage("prod1").with(withoutClass), steps: []step{
		upgrade, {when: poolsUpgrading, do: restore{order: []objectKind{strategies, runs, permits}}}, {after: aWhile, do: poolIsAt("prod1", "user", old)},
		{do: retry{"up"}}, {when: completed, do: poolIsAt("prod1", "user", target)},
	}},
	"a failed pool holds the next until a retry": {fleet: oneStage("prod1").with(withoutClass), steps: []step{
		upgrade, {when: poolsUpgrading, do: failAzure{cluster: "prod1", lasting: 3 * time.Minute}}, {when: halted, after: aWhile, do: poolIsAt("prod1", "user", old)},
		{do: retry{}}, {when: completed, do: poolIsAt("prod1", "user", target)},
	}},
	"a paused cluster's pools are not written": {fleet: oneStage("prod1").with(withoutClass), steps: []step{
		upgrade, {when: stepUnderWay, do: pause{cluster: "prod1"}}, {after: aWhile, do: poolIsAt("prod1", "system", old)},
		{do: pause{cluster: "prod1", undo: true}}, {when: completed, do: poolIsAt("prod1", "user", target)},
	}},
}

func TestClassless(t *testing.T) { tellAll(t, classlessStories) }

func appliedByGit(fields string) []metav1.ManagedFieldsEntry {
	return []metav1.ManagedFieldsEntry{{Manager: gitManager, Operation: metav1.ManagedFieldsOperationApply, FieldsV1: &metav1.FieldsV1{Raw: []byte(fields)}}}
}
