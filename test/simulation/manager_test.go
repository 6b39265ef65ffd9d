package simulation

import (
	"reflect"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/change/kinds"
	"github.com/capz-sluice/sluice/internal/decide/plan"
	"github.com/capz-sluice/sluice/internal/decide/step"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// manager is what Sluice has in memory, and loses in a crash. It stands in for the controllers around the pure core.
type manager struct {
	downUntil    time.Time
	observations map[fleet.Key]fleet.Observations
	records      map[fleet.Key]fleet.HealthRecord
	// wanted are the looks that the planner ("") and each permit ask for.
	wanted map[string][]fleet.ObservationRequest
	// unseen say whether the cache has each of the planner's writes.
	unseen []func() bool
	placer *fleet.Placer
}

func (m *manager) isUp(w *world) bool { return !w.now.Before(m.downUntil) }

func (m *manager) restart(w *world) {
	*m = manager{observations: map[fleet.Key]fleet.Observations{}, records: map[fleet.Key]fleet.HealthRecord{}, wanted: map[string][]fleet.ObservationRequest{}, placer: fleet.NewPlacer([]api.UpdateStrategy{*w.strategy.live})}
}

func (w *world) crash() {
	w.logf("Sluice crashes")
	w.manager.restart(w)
	w.manager.downUntil = w.now.Add(maxLag + w.upTo(4*time.Minute))
	stormy := w.stormy
	w.stormy = false // a new process lists everything afresh
	w.syncCaches()
	w.stormy = stormy
}

// lost reports whether a write never reaches the API server.
func (w *world) lost() bool {
	if w.stormy && w.chance(150) {
		w.crash()
		return true
	}
	return w.stormy && w.chance(15)
}

func pick[T any](s *stored[T], live bool) *T {
	if live {
		return s.live
	}
	return s.cached
}

func (w *world) member(c *cluster, live bool) fleet.Member {
	member := fleet.Member{Cluster: c.view.cached, Placement: w.manager.placer.Place(&c.identity), Observations: w.manager.observations[c.identity.Key]}
	for _, permit := range c.permits {
		if seen := pick(permit, live); seen != nil {
			member.Permits = append(member.Permits, seen)
		}
	}
	return member
}

func noSeries(fleet.CheckID) fleet.Series { return fleet.Series{} }

func (w *world) situation(c *cluster, live bool) *step.Situation {
	situation := &step.Situation{Member: w.member(c, live), Strategy: pick(&w.strategy, live), Series: noSeries}
	for _, run := range w.runs {
		if seen := pick(run, live); seen != nil {
			situation.Runs = append(situation.Runs, *seen)
		}
	}
	return situation
}

func (w *world) look() {
	if !w.manager.isUp(w) {
		return
	}
	wanted := map[fleet.Key][2]bool{}
	for _, requests := range w.manager.wanted {
		for _, request := range requests {
			looks := wanted[request.Cluster.Key]
			looks[request.Kind] = true
			wanted[request.Cluster.Key] = looks
		}
	}
	for _, c := range w.clusters {
		seen, looks := w.manager.observations[c.identity.Key], wanted[c.identity.Key]
		if looks[fleet.ObservePreflight] {
			seen.Preflight = &fleet.Preflight{Time: w.now, NoAzure: true}
		}
		if looks[fleet.ObserveHealth] {
			seen.Health = c.health(w.now)
			if w.stormy && w.chance(25) {
				seen.Health.Nodes, seen.Health.NodesError = nil, "unreachable"
			}
			w.manager.records[c.identity.Key] = w.manager.records[c.identity.Key].Add(seen.Health, c.view.cached, w.strategy.cached)
		} else {
			delete(w.manager.records, c.identity.Key)
		}
		seen.HealthSeries = w.manager.records[c.identity.Key].Series
		w.manager.observations[c.identity.Key] = seen
	}
}

func (w *world) plan() {
	m := &w.manager
	for len(m.unseen) > 0 && m.unseen[0]() {
		m.unseen = m.unseen[1:]
	}
	if !m.isUp(w) || len(m.unseen) > 0 {
		return
	}
	snapshot := plan.Snapshot{StrategyName: "fleet", Strategy: w.strategy.cached, Approvals: w.approvals, Catalogs: w.catalogs}
	for _, c := range w.clusters {
		snapshot.Members = append(snapshot.Members, new(w.member(c, false)))
	}
	for _, run := range w.runs {
		if run.cached != nil {
			snapshot.Runs = append(snapshot.Runs, run.cached)
		}
	}
	result := plan.Plan(snapshot, w.now)
	m.wanted[""] = result.Requests.Observations
	if !w.applyStatus(&result) {
		return
	}
	for _, permit := range result.Permits {
		if !m.isUp(w) || w.lost() {
			continue
		}
		created := w.meta(permit.Name)
		permit.UID, permit.Generation, permit.CreationTimestamp = created.UID, 1, created.CreationTimestamp
		for _, c := range w.clusters {
			if c.identity.Key.Name == permit.Spec.ClusterName {
				w.logf("%s is permitted %s by %s", permit.Spec.ClusterName, permit.Spec.Upgrade.KubernetesVersion, permit.Spec.RunRef.Name)
				c.permits = append(c.permits, &stored[api.ClusterUpdate]{})
				update(w, c.permits[len(c.permits)-1], nil, permit)
			}
		}
	}
	for _, run := range result.NewRuns {
		if m.isUp(w) && !w.lost() {
			slot := w.createRun(run.Name, run.Labels, run.Spec)
			m.unseen = append(m.unseen, func() bool { return slot.cached != nil || slot.live == nil })
		}
	}
}

// update is a write of the planner's, with optimistic locking.
func update[T any](w *world, slot *stored[T], read, changed *T) bool {
	if slot.live != read {
		return false
	}
	before := slot.cached
	slot.write(changed, w.now)
	w.manager.unseen = append(w.manager.unseen, func() bool { return slot.cached != before || slot.live == nil })
	return true
}

func (w *world) applyStatus(result *plan.Result) bool {
	for _, planned := range result.Runs {
		w.checkExplained(&planned.Status)
		for _, slot := range w.runs {
			if slot.cached != planned.Run {
				continue
			}
			run := planned.Run
			if !reflect.DeepEqual(run.Status, planned.Status) {
				changed := *run
				changed.Status = planned.Status
				if w.lost() || !update(w, slot, run, &changed) {
					return false
				}
				w.noteRun(run, &changed)
				run = &changed
			}
			if planned.State != "" && planned.State != run.State() {
				marked := run.DeepCopy()
				metav1.SetMetaDataAnnotation(&marked.ObjectMeta, api.StateAnnotation, string(planned.State))
				if w.lost() || !update(w, slot, run, marked) {
					return false
				}
			}
		}
	}
	if strategy := *w.strategy.cached; !reflect.DeepEqual(strategy.Status, result.StrategyStatus) {
		strategy.Status = result.StrategyStatus
		return !w.lost() && update(w, &w.strategy, w.strategy.cached, &strategy)
	}
	return true
}

func (w *world) followPermits() {
	for _, c := range w.clusters {
		for _, slot := range c.permits {
			if permit := slot.cached; w.manager.isUp(w) && permit != nil && permit.Status.Phase != api.PermitSucceeded {
				w.followPermit(c, slot, permit)
			}
		}
	}
}

func (w *world) followPermit(c *cluster, slot *stored[api.ClusterUpdate], permit *api.ClusterUpdate) {
	situation := w.situation(c, false)
	decision := kinds.Of(permit.Spec.Upgrade.Type).Follow(permit, situation, w.now)
	w.manager.wanted[permit.Name] = decision.Requests.Observations
	to := version.Of(permit.Spec.Upgrade.KubernetesVersion)
	// CAPI's webhook refuses a version while an upgrade is open, and Sluice's one that no permit lists.
	if decision.WriteVersion && c.desired == situation.Member.Desired && !c.upgradeOpen && step.Permits(w.member(c, true).Permits, to) && !w.lost() {
		c.desired = to
		c.publish(w.now)
	}
	if reflect.DeepEqual(permit.Status, decision.Status) || slot.live != permit || !w.manager.isUp(w) || w.lost() {
		return
	}
	changed := *permit
	changed.Status = decision.Status
	slot.write(&changed, w.now)
	if changed.Status.Phase != permit.Status.Phase {
		w.logf("%s is %s", permit.Name, changed.Status.Phase)
	}
	if changed.Status.Phase == api.PermitSucceeded && !c.isAt(to) {
		w.breachf("truth: %s succeeded while its cluster is not Ready at %s", permit.Name, to)
	}
	if changed.Status.Phase == api.PermitSucceeded && c.portalVersion.Less(to) && w.hasHadPortalPool(c, 3*maxLag) {
		w.breachf("truth: %s succeeded while a pool outside the topology is at %s", permit.Name, c.portalVersion)
	}
}
