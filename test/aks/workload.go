package aks

import (
	"context"
	"log"
	"slices"
	"time"
)

// Workload is the Kubernetes side of one simulated cluster.
type Workload interface {
	// Kubeconfig returns an administrator's kubeconfig.
	Kubeconfig() []byte
	// Sync brings the cluster to a state. Calls do not overlap.
	Sync(ctx context.Context, state WorkloadState) error
	// Budgets returns the cluster's PodDisruptionBudgets.
	Budgets(ctx context.Context) ([]Budget, error)
	// Release is called once the cluster is deleted.
	Release()
}

// WorkloadState is how Azure wants a cluster to look from the inside.
type WorkloadState struct {
	Nodes             []Node
	Reachable         bool
	UsesDeprecatedAPI bool
}

// Budget is what AKS makes of a PodDisruptionBudget.
type Budget struct {
	// Name is namespace/name.
	Name string
	// Unsatisfiable means that it could never allow an eviction. Any upgrade of a pool is refused.
	Unsatisfiable bool
	// Exhausted means that it covers pods and allows no eviction now.
	Exhausted bool
}

// ObstacleFinder is a Workload that knows where its pods run. In any other, an exhausted budget stops the drain of every node.
type ObstacleFinder interface {
	// Obstacles returns, by node, a pod that cannot be evicted now. Budgets and pods are named as namespace/name.
	Obstacles(ctx context.Context) (map[string]Obstacle, error)
}

// Obstacle is a pod under a budget that allows no eviction, or under more than one budget.
type Obstacle struct {
	Pod     string
	Budgets []string
}

// startWorkload gives a cluster its API server and nodes, unless it has them.
func (s *Simulator) startWorkload(ctx context.Context, c *cluster) error {
	if s.options.StartWorkload == nil {
		return s.syncWorkload(ctx, c)
	}
	c.syncing.Lock()
	var err error
	if c.workload == nil {
		var started Workload
		if started, err = s.options.StartWorkload(ctx, c.name); err == nil {
			s.locked(func() { c.workload = started })
		}
	}
	c.syncing.Unlock()
	if err != nil {
		return err
	}
	return s.syncWorkload(ctx, c)
}

func (s *Simulator) syncWorkload(ctx context.Context, c *cluster) error {
	c.syncing.Lock()
	defer c.syncing.Unlock()
	var state WorkloadState
	s.locked(func() {
		target := c.target("")
		state.Reachable = !s.hasFault(Stopped, target) && !s.hasFault(Unreachable, target)
		state.UsesDeprecatedAPI = s.hasFault(DeprecatedAPI, target)
		for _, p := range sortedValues(c.pools) {
			state.Nodes = append(state.Nodes, s.nodesOf(c, p)...)
		}
		state.Nodes = append(state.Nodes, c.describeUnpooled()...)
		if c.lifetime.Err() == nil {
			s.recordNodes(c, state.Nodes)
		}
	})
	if c.workload == nil {
		return nil
	}
	return c.workload.Sync(ctx, state)
}

// changeAndSync is for a change to nodes that no caller waits for. What a failed sync leaves out, the next one writes.
func (s *Simulator) changeAndSync(c *cluster, change func()) {
	s.locked(change)
	if err := s.syncWorkload(c.lifetime, c); err != nil && c.lifetime.Err() == nil {
		log.Printf("The nodes of cluster %s lag behind: %v", c.name, err)
	}
}

func (s *Simulator) releaseWorkload(c *cluster) {
	c.syncing.Lock()
	defer c.syncing.Unlock()
	if released := c.workload; released != nil {
		s.locked(func() { c.workload = nil })
		released.Release()
	}
}

// workloadTimeout bounds a question to a workload cluster.
const workloadTimeout = 20 * time.Second

func (s *Simulator) workloadOf(clusterKey string) (workload Workload) {
	s.locked(func() {
		if c := s.clusters[clusterKey]; c != nil {
			workload = c.workload
		}
	})
	return workload
}

// budgets are none if they cannot be read: the upgrade then goes ahead, as it would on AKS.
func (s *Simulator) budgets(ctx context.Context, clusterKey string) []Budget {
	workload := s.workloadOf(clusterKey)
	if workload == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, workloadTimeout)
	defer cancel()
	budgets, _ := workload.Budgets(ctx)
	return budgets
}

// obstacles returns, by node, what stops a drain of the pool now. Like the budgets, they are none if they cannot be read.
func (s *Simulator) obstacles(ctx context.Context, c *cluster, p *pool) map[string]Obstacle {
	if finder, ok := s.workloadOf(c.key).(ObstacleFinder); ok {
		ctx, cancel := context.WithTimeout(ctx, workloadTimeout)
		defer cancel()
		obstacles, _ := finder.Obstacles(ctx)
		return obstacles
	}
	budgets := s.budgets(ctx, c.key)
	exhausted := slices.IndexFunc(budgets, func(b Budget) bool { return b.Exhausted })
	if exhausted < 0 {
		return nil
	}
	obstacles := map[string]Obstacle{}
	s.locked(func() {
		for _, n := range p.nodes {
			name, _ := nodeName(c, p, n)
			obstacles[name] = Obstacle{Budgets: []string{budgets[exhausted].Name}}
		}
	})
	return obstacles
}
