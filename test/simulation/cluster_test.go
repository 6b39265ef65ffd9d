package simulation

import (
	"reflect"
	"time"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/change/kubernetes"
	"github.com/capz-sluice/sluice/internal/decide/step"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// cluster is the truth about one cluster, in CAPI and in Azure.
type cluster struct {
	identity fleet.Identity
	stage    int
	group    api.Name
	desired  version.Version
	// parts are the control plane and then the pools.
	parts   []*part
	view    stored[fleet.Cluster]
	permits []*stored[api.ClusterUpdate]

	upgradeOpen bool
	// pending are the hooks that CAPI still has to call for the current step, and holds are the answers that it keeps.
	pending []string
	holds   map[string]time.Time
	// passed is a step that CAPI has been allowed, and will start at actAt.
	passed version.Version
	actAt  time.Time

	// cursed makes Azure's operations fail.
	cursed, everFailed, failedInStep bool
	// reached is when the whole cluster first was at each version, with Ready nodes.
	reached map[version.Version]time.Time

	detours
}

type part struct {
	name              string
	requested, actual version.Version
	// busyUntil is the end of Azure's operation, and readyAt that of the nodes' start-up after it.
	busyUntil, readyAt time.Time
	nodesStarting      bool
	failure            *fleet.AzureError
	// resyncing is true while Azure works on a request of ASO's that changes nothing.
	resyncing bool
	resyncEnd time.Time
	// nodeDown is when one node failed, if it is not repaired yet.
	nodeDown, nodeRepaired time.Time
}

func (p *part) settled() bool { return p.requested == p.actual }

func (c *cluster) isAt(v version.Version) bool {
	for _, p := range c.parts {
		if p.actual.Less(v) || p.nodesStarting && p.actual == v {
			return false
		}
	}
	return true
}

// publish describes the cluster as ASO would: the version shows at once, and a failure stays while ASO tries again.
func (c *cluster) publish(now time.Time) {
	view := &fleet.Cluster{Identity: c.identity, Desired: c.desired, UpgradeOpen: c.upgradeOpen, Class: fleet.Class{UsesPlanHandler: true}, Azure: fleet.AzureCluster{Region: region}}
	for i, p := range c.parts {
		described := fleet.Part{Requested: p.requested, Reported: p.requested, State: p.state(), Synced: p.settled() && !p.resyncing, Error: p.failure}
		if i == 0 {
			view.ControlPlane = described
		} else {
			view.Pools = append(view.Pools, fleet.Pool{Name: p.name, Part: described, Machines: fleet.Machines{Count: nodesInPool}})
		}
	}
	c.describe(view)
	if last := c.view.live; last != nil {
		view.Changed = last.Changed
	}
	if !reflect.DeepEqual(view, c.view.live) {
		view.Changed = now
		c.view.write(view, now)
	}
}

func (p *part) state() fleet.ProvisioningState {
	switch {
	case p.failure != nil:
		return fleet.Failed
	case !p.settled():
		return "Upgrading"
	case p.resyncing:
		return fleet.Updating
	}
	return fleet.Succeeded
}

func (c *cluster) health(now time.Time) *fleet.Health {
	health := &fleet.Health{Time: now, Azure: &fleet.AzureState{State: c.parts[0].state(), Version: c.parts[0].requested}, Nodes: &fleet.NodeState{Pools: map[string]fleet.PoolNodes{}}}
	for _, p := range c.parts[1:] {
		health.Azure.Pools = append(health.Azure.Pools, fleet.AzurePool{Name: p.name, State: p.state(), Version: p.requested, Machines: fleet.Machines{Count: nodesInPool}})
		nodes := fleet.PoolNodes{Ready: nodesInPool, Kubelets: []fleet.Kubelet{{Version: p.actual}}}
		switch {
		case p.nodesStarting:
			nodes.Ready, nodes.Unready = 0, []fleet.UnreadyNode{{Name: "new", Since: p.busyUntil}}
		case !p.nodeDown.IsZero():
			nodes.Ready, nodes.Unready = nodesInPool-1, []fleet.UnreadyNode{{Name: p.name, Since: p.nodeDown}}
		}
		health.Nodes.Pools[p.name] = nodes
	}
	if !c.portalPool.IsZero() {
		health.Azure.Pools = append(health.Azure.Pools, fleet.AzurePool{Name: "portal", State: fleet.Succeeded, Version: c.portalVersion})
	}
	return health
}

func (w *world) runAzure() {
	for _, c := range w.clusters {
		changed := false
		for i, p := range c.parts {
			switch {
			case p.nodesStarting && !w.now.Before(p.readyAt):
				p.nodesStarting = false
			case p.settled() || w.now.Before(p.busyUntil):
				continue
			case c.cursed:
				p.failure, p.busyUntil = &fleet.AzureError{Code: "UpgradeFailed", Lasting: true, Time: w.now}, w.now.Add(time.Minute)
				c.everFailed, c.failedInStep = true, true
			default:
				p.actual, p.failure = p.requested, nil
				p.nodesStarting, p.readyAt = i > 0 && w.chance(4), w.now.Add(w.upTo(90*time.Second))
			}
			changed = true
		}
		if at := c.parts[0].actual; changed && c.isAt(at) && c.reached[at].IsZero() {
			c.reached[at], c.failedInStep = w.now, false
			w.logf("%s has reached %s", c.identity.Key.Name, at)
		}
		if changed {
			c.publish(w.now)
		}
	}
}

func (w *world) runCAPI() {
	for _, c := range w.clusters {
		if c.upgradeOpen || c.desired != c.parts[0].requested {
			w.reconcileTopology(c)
			c.publish(w.now)
		}
	}
}

// reconcileTopology follows CAPI's order of hooks. Like CAPI, it takes nodes that show the version for a finished pool.
func (w *world) reconcileTopology(c *cluster) {
	controlPlane := c.parts[0]
	at := controlPlane.requested
	if !c.passed.IsZero() {
		if !w.now.Before(c.actAt) {
			w.request(c, controlPlane, c.passed)
			c.passed, c.pending = version.Version{}, []string{"AfterControlPlane", "BeforeWorkers", "AfterWorkers"}
		}
		return
	}
	for controlPlane.settled() && len(c.pending) > 0 {
		hook := c.pending[0]
		if hook == "AfterWorkers" && !w.upgradePools(c) {
			return
		}
		if !w.call(c, hook, func(s *step.Situation) step.Verdict {
			switch hook {
			case "AfterControlPlane":
				return s.AfterControlPlaneUpgrade(at, w.now)
			case "BeforeWorkers":
				return s.BeforeWorkersUpgrade(c.parts[1].requested, at, w.now)
			}
			return s.AfterWorkersUpgrade(at, w.now)
		}) {
			return
		}
		c.pending = c.pending[1:]
	}
	switch {
	case !controlPlane.settled():
	case at == c.desired:
		c.upgradeOpen = !w.call(c, "AfterCluster", func(s *step.Situation) step.Verdict { return s.AfterClusterUpgrade(at, w.now) })
	default:
		w.startStep(c)
	}
}

func (w *world) upgradePools(c *cluster) (finished bool) {
	for _, pool := range c.parts[1:] {
		if pool.requested != c.parts[0].requested {
			if !c.deferred.IsZero() {
				return false
			}
			w.request(c, pool, c.parts[0].requested)
		}
		if !pool.settled() {
			return false
		}
	}
	return true
}

func (w *world) startStep(c *cluster) {
	from := c.parts[0].requested
	route := kubernetes.Route{Catalog: w.catalogs[region], EveryWave: w.followsBumps()}
	for _, run := range w.runs {
		if run.live != nil && run.live.Status.Phase != api.RunCompleted && kubernetes.BumpTarget(run.live) == c.desired {
			route.Waves = kubernetes.PinnedWaves(&run.live.Status)
		}
	}
	steps, err := route.Steps(from, c.desired)
	if err != nil {
		w.breachf("no plan: %v", err)
		return
	}
	steering := step.Plan{From: from, ControlPlane: steps, Workers: steps}
	// Somebody may have edited the pending-hooks annotation.
	c.upgradeOpen = c.upgradeOpen || w.stormy && w.chance(50) ||
		w.call(c, "BeforeCluster", func(s *step.Situation) step.Verdict { return s.BeforeClusterUpgrade(steering, w.now) })
	if c.upgradeOpen && w.call(c, "BeforeControlPlane", func(s *step.Situation) step.Verdict { return s.BeforeControlPlaneUpgrade(steering, w.now) }) {
		w.checkStart(c, steps[0])
		c.passed, c.actAt = steps[0], w.now.Add(w.upTo(maxLag))
	}
}

// call holds from the cache and passes live, as the extension does. A pass can be lost, so that the hook is called again.
func (w *world) call(c *cluster, hook string, ask func(*step.Situation) step.Verdict) bool {
	if !w.manager.isUp(w) || w.now.Before(c.holds[hook]) {
		return false
	}
	verdict := ask(w.situation(c, false))
	if verdict.Passes() {
		verdict = ask(w.situation(c, true))
	}
	if !verdict.Passes() && (verdict.RetryAfter < time.Second || verdict.RetryAfter > 2*time.Minute) {
		w.breachf("%s holds for %s", hook, verdict.RetryAfter)
	}
	c.holds[hook] = w.now.Add(verdict.RetryAfter)
	return verdict.Passes() && (!w.stormy || !w.chance(8))
}

func (w *world) request(c *cluster, p *part, to version.Version) {
	w.logf("%s/%s starts from %s to %s", c.identity.Key.Name, p.name, p.actual, to)
	if to.Less(p.actual) || to.Minor > p.actual.Minor+1 {
		w.breachf("no skip: %s/%s goes from %s to %s", c.identity.Key.Name, p.name, p.actual, to)
	}
	p.requested, p.busyUntil = to, w.now.Add(w.upTo(40*time.Second))
}
