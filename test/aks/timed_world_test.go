package aks_test

import (
	"context"
	"maps"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"

	"github.com/capz-sluice/sluice/test/aks"
)

// props is a JSON object.
type props = map[string]any

const kubeconfig = `{"apiVersion": "v1", "kind": "Config", "users": [{"name": "shop", "user": {"token": "local"}}]}`

// fakeWorkload has the obstacles that a test gives it.
type fakeWorkload struct {
	mu        sync.Mutex
	obstacles map[string]aks.Obstacle
}

func (*fakeWorkload) Kubeconfig() []byte                            { return []byte(kubeconfig) }
func (*fakeWorkload) Sync(context.Context, aks.WorkloadState) error { return nil }
func (*fakeWorkload) Budgets(context.Context) ([]aks.Budget, error) { return nil, nil }
func (*fakeWorkload) Release()                                      {}

func (f *fakeWorkload) Obstacles(context.Context) (map[string]aks.Obstacle, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return maps.Clone(f.obstacles), nil
}

// block puts a pod under some budgets on one node, and frees all others.
func (f *fakeWorkload) block(node string, budgets ...string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.obstacles = map[string]aks.Obstacle{node: {Pod: "default/db-0", Budgets: budgets}}
}

// budgetsOnly is a workload that cannot say where its pods run.
type budgetsOnly struct {
	aks.Workload
	budget aks.Budget
}

func (b budgetsOnly) Budgets(context.Context) ([]aks.Budget, error) {
	return []aks.Budget{b.budget}, nil
}

// timedWorld is a world in simulated time, in which everything takes as long as on AKS.
type timedWorld struct {
	world
	simulator *aks.Simulator
	inside    *fakeWorkload
}

// simulate makes "shop" from a template, by default at 1.32.11.
func simulate(t *testing.T, shop aks.ExistingCluster, test func(timedWorld)) {
	t.Helper()
	inside := &fakeWorkload{}
	simulateWith(t, inside, shop, func(w timedWorld) {
		w.inside = inside
		test(w)
	})
}

func simulateWith(t *testing.T, inside aks.Workload, shop aks.ExistingCluster, test func(timedWorld)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		simulator := aks.New(aks.Options{
			OperationTime: 5 * time.Minute, StartWorkload: func(context.Context, string) (aks.Workload, error) { return inside, nil },
		})
		defer simulator.Close()
		w := timedWorld{world: world{WithT: NewWithT(t), Client: aks.Memory{Handler: simulator}.Control(), t: t}, simulator: simulator}
		shop.Name = "shop"
		var err error
		w.id, err = w.create(shop)
		w.Expect(err).NotTo(HaveOccurred())
		test(w)
	})
}

// withUserPool is a cluster whose pool "user" has so many nodes, and those properties.
func withUserPool(count int, properties props) aks.ExistingCluster {
	return aks.ExistingCluster{Pools: []aks.ExistingPool{{Name: "system", Mode: "System", Count: 1}, {Name: "user", Count: count, Properties: &properties}}}
}

func (w timedWorld) wait(duration time.Duration) {
	time.Sleep(duration)
	synctest.Wait()
}
