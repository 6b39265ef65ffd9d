package aks_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/capz-sluice/sluice/test/aks"
)

func (w world) changeNodes(pool string, action aks.NodeAction, count int) {
	w.t.Helper()
	w.Expect(w.ChangeNodes(w.t.Context(), "shop", pool, action, count)).To(Succeed())
}

// states describes the pool "user": Azure's count, and each node's state.
func (w world) states() string {
	pool := w.pool("user")
	text := fmt.Sprint(pool.Count, ":")
	for _, node := range pool.Nodes {
		text += " " + string(node.State)
	}
	return text
}

func (w world) upgradeUserPool(version string) error {
	return errors.Join(w.upgrade("", version), w.upgrade("user", version))
}

func TestAFailedNodeWaitsForItsRepair(t *testing.T) {
	simulate(t, withUserPool(3, nil), func(w timedWorld) {
		w.changeNodes("user", aks.FailNodes, 1)
		failedAt := time.Now()
		w.wait(24 * time.Hour)
		w.Expect(w.pool("user").Nodes).To(HaveExactElements(HaveField("Ready", true), HaveField("Ready", true), HaveField("Ready", false)))
		w.changeNodes("user", aks.RepairNodes, 1)
		w.Expect(w.states()).To(Equal("3: running running running"))

		log, err := w.NodeLog(w.t.Context())
		w.Expect(err).NotTo(HaveOccurred())
		w.Expect(log.At(failedAt)).To(And(HaveLen(4), ContainElement(HaveField("State", aks.NodeNotReady))))
		w.Expect(log.At(time.Now())).To(HaveEach(HaveField("State", aks.NodeRunning)))
	})
}

func TestABadVersionBreaksItsShareOfNodes(t *testing.T) {
	simulate(t, withUserPool(40, nil), func(w timedWorld) {
		fault := aks.Fault{Kind: aks.BadVersion, Target: aks.Target{Cluster: "shop"}, Version: "v1.33.8", Percent: 5}
		w.Expect(w.Inject(w.t.Context(), fault)).To(Succeed())
		w.Expect(w.pool("user").Nodes).To(HaveEach(HaveField("Ready", true)))

		w.Expect(w.upgradeUserPool("1.33.8")).To(Succeed())
		var broken []aks.Node
		w.Expect(w.pool("user").Nodes).To(ContainElement(HaveField("Ready", false), &broken))
		w.Expect(broken).To(HaveLen(2))
		w.expectRefusal(w.ChangeNodes(w.t.Context(), "shop", "user", aks.RepairNodes, 1), "0 failed nodes")

		w.Expect(w.upgradeUserPool("1.34.6")).To(Succeed())
		w.Expect(w.pool("user").Nodes).To(HaveEach(HaveField("Ready", true)))
	})
}

func TestScalingAndEvictionGoByStages(t *testing.T) {
	for name, test := range map[string]struct {
		action aks.NodeAction
		pool   props
		stages []string
	}{
		"up":           {aks.ScaleUp, nil, []string{"3: running running starting", "3: running running running"}},
		"down":         {aks.ScaleDown, nil, []string{"2: running leaving", "1: running"}},
		"deallocating": {aks.ScaleDown, props{"scaleDownMode": "Deallocate"}, []string{"2: running leaving", "1: running deallocated"}},
		"eviction":     {aks.EvictNodes, props{"scaleSetPriority": "Spot"}, []string{"1: running", "2: running starting", "2: running running"}},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, withUserPool(2, test.pool), func(w timedWorld) {
				w.changeNodes("user", test.action, 1)
				for _, stage := range test.stages {
					w.Expect(w.states()).To(Equal(stage))
					w.wait(3 * time.Minute)
				}
			})
		})
	}
}

func TestStalledScalingShowsItsMarks(t *testing.T) {
	simulate(t, withUserPool(1, nil), func(w timedWorld) {
		cure := w.inject(aks.ScalingStall, "user")
		w.changeNodes("user", aks.ScaleUp, 1)
		w.changeNodes("user", aks.ScaleDown, 1)
		w.wait(time.Hour)
		w.Expect(w.pool("user").Nodes).To(HaveExactElements(HaveField("Taints", ConsistOf(HavePrefix(aks.LeavingTaint))), HaveField("Ready", false)))
		cure()
		w.wait(time.Second)
		w.Expect(w.states()).To(Equal("1: running"))
	})
}

func TestStrandedNodesStayBehindUntilTheyAreRemoved(t *testing.T) {
	simulate(t, withUserPool(1, nil), func(w timedWorld) {
		w.changeNodes("user", aks.DeallocateNodes, 1)
		w.changeNodes("user", aks.QuarantineNodes, 1)
		w.Expect(w.upgradeUserPool("1.33.8")).To(Succeed())

		old := HaveField("KubeletVersion", "v1.32.11")
		w.Expect(w.shown("user")).To(HaveKeyWithValue("count", 1.0))
		w.Expect(w.pool("user").Nodes).To(HaveExactElements(
			HaveField("KubeletVersion", "v1.33.8"),
			And(old, HaveField("Ready", false), HaveField("Taints", ConsistOf(HavePrefix(aks.DeallocatedTaint)))),
			And(old, HaveField("Ready", true), HaveField("Cordoned", true), HaveField("Labels", HaveKeyWithValue(aks.UpgradeStatusLabel, "Quarantined"))),
		))
		w.changeNodes("user", aks.RemoveStranded, 2)
		w.Expect(w.states()).To(Equal("1: running"))
	})
}

func TestADrainWaitsOnACordonedNode(t *testing.T) {
	simulate(t, withUserPool(2, nil), func(w timedWorld) {
		nodes := w.pool("user").Nodes
		w.inside.block(nodes[0].Name, "default/primary")
		w.Expect(errors.Join(w.upgrade("", "1.33.8"), w.upgrade("system", "1.33.8"))).To(Succeed(), "the pod is in another pool")
		w.expectRefusal(w.upgrade("user", "1.33.8"), "Too Many Requests, because PodDisruptionBudget default/primary")

		w.inject(aks.EndlessDrain, "user")
		result := make(chan error)
		go func() { result <- w.upgrade("user", "1.33.8") }()
		w.wait(time.Hour)
		w.Expect(w.pool("user").Nodes).To(HaveExactElements(HaveField("Cordoned", true), HaveField("Cordoned", false)))
		w.inside.block(nodes[1].Name, "default/primary")
		w.wait(time.Second)
		w.Expect(w.pool("user").Nodes).To(HaveExactElements(HaveField("Cordoned", false), HaveField("Cordoned", true)))
		w.inside.block(nodes[0].Name, "default/primary")
		w.Expect(<-result).To(Succeed())
	})
}

func TestBudgetsAloneStopAnUpgrade(t *testing.T) {
	for budget, refusal := range map[aks.Budget]string{
		{Name: "shop/db", Exhausted: true}:     "PodDisruptionBudget shop/db allows no disruption",
		{Name: "shop/db", Unsatisfiable: true}: "PodDisruptionBudget shop/db has maxUnavailable 0",
	} {
		simulateWith(t, budgetsOnly{&fakeWorkload{}, budget}, withUserPool(2, nil), func(w timedWorld) {
			w.Expect(w.upgrade("", "1.33.8")).To(Succeed())
			w.expectRefusal(w.upgrade("user", "1.33.8"), refusal)
		})
	}
}

func TestAnUndrainableNodeFailsTheUpgradeOrIsQuarantined(t *testing.T) {
	simulate(t, withUserPool(2, nil), func(w timedWorld) {
		blocked := w.pool("user").Nodes[1].Name
		w.inside.block(blocked, "default/web", "default/team")
		w.expectRefusal(w.upgradeUserPool("1.33.8"), "more than one PodDisruptionBudget")

		w.Expect(w.putPool("user", props{"upgradeSettings": props{"undrainableNodeBehavior": "Cordon"}})).To(Succeed())
		w.Expect(w.states()).To(Equal("2: running running quarantined"))
		w.Expect(w.pool("user").Nodes[2]).To(And(HaveField("Name", blocked), HaveField("KubeletVersion", "v1.32.11")))

		w.inject(aks.DrainFailure, "user")
		w.Expect(w.upgradeUserPool("1.34.6")).To(Succeed())
		w.Expect(w.states()).To(Equal("2: running running quarantined quarantined"))
	})
}

func TestNodesInNoPool(t *testing.T) {
	simulate(t, aks.ExistingCluster{}, func(w timedWorld) {
		haveProvisioned := func(version string) OmegaMatcher {
			return HaveField("UnpooledNodes", HaveExactElements(
				And(HaveField("KubeletVersion", version), HaveField("Labels", And(HaveKey(aks.AutoProvisionedLabel), Not(HaveKey(aks.PoolLabel))))),
				And(HaveField("KubeletVersion", aks.VirtualKubeletVersion), HaveField("Labels", HaveKeyWithValue("type", "virtual-kubelet"))),
			))
		}
		w.changeNodes("", aks.ProvisionNodes, 2)
		w.changeNodes("", aks.DeprovisionNodes, 1)
		w.changeNodes("", aks.AddVirtualNode, 1)
		w.Expect(w.upgrade("", "1.33.8")).To(Succeed())
		w.wait(14 * time.Minute)
		w.Expect(w.Cluster(w.t.Context(), "shop")).To(haveProvisioned("v1.32.11"))
		w.wait(time.Minute)
		w.Expect(w.Cluster(w.t.Context(), "shop")).To(haveProvisioned("v1.33.8"))

		cure := w.inject(aks.DriftStall, "")
		w.Expect(w.upgrade("", "1.34.6")).To(Succeed())
		w.wait(time.Hour)
		w.Expect(w.Cluster(w.t.Context(), "shop")).To(haveProvisioned("v1.33.8"))
		cure()
		w.wait(time.Second)
		w.Expect(w.Cluster(w.t.Context(), "shop")).To(haveProvisioned("v1.34.6"))
	})
}

func TestTheLTSSuffix(t *testing.T) {
	w := newWorld(t, aks.Options{})
	w.inject(aks.LTSSuffix, "user")
	w.Expect(w.pool("user").Nodes).To(ConsistOf(HaveField("KubeletVersion", "v1.32.11-akslts")))
	w.Expect(w.pool("system").Nodes).To(ConsistOf(HaveField("KubeletVersion", "v1.32.11")))
}

func TestPoolsByHand(t *testing.T) {
	w, ctx := newWorld(t, aks.Options{}), t.Context()
	w.Expect(w.AddPool(ctx, "shop", aks.ExistingPool{Name: "portal", Count: 2, Version: "v1.32.9"})).To(Succeed())
	w.Expect(w.pool("portal").Nodes).To(And(HaveLen(2), HaveEach(HaveField("KubeletVersion", "v1.32.9"))))
	w.expectRefusal(w.AddPool(ctx, "shop", aks.ExistingPool{Name: "portal"}), "already")
	w.Expect(w.DeletePool(ctx, "shop", "portal")).To(Succeed())
	w.expectRefusal(w.DeletePool(ctx, "shop", "portal"), "has no pool")
	w.Expect(w.NodeLog(ctx)).To(ContainElement(And(HaveField("Pool", "portal"), HaveField("State", aks.NodeGone))))
}

func TestBadNodeChangesAreRefused(t *testing.T) {
	w, ctx := newWorld(t, aks.Options{}), t.Context()
	for text, err := range map[string]error{
		"is not one of":      w.ChangeNodes(ctx, "shop", "user", "melt", 1),
		"from 1 to 1000":     w.ChangeNodes(ctx, "shop", "user", aks.FailNodes, 0),
		"needs a pool":       w.ChangeNodes(ctx, "shop", "", aks.FailNodes, 1),
		`no pool "gpu"`:      w.ChangeNodes(ctx, "shop", "gpu", aks.FailNodes, 1),
		"no Spot pool":       w.ChangeNodes(ctx, "shop", "user", aks.EvictNodes, 1),
		"leave out the pool": w.ChangeNodes(ctx, "shop", "user", aks.ProvisionNodes, 1),
		"0 auto-provisioned": w.ChangeNodes(ctx, "shop", "", aks.DeprovisionNodes, 1),
		"needs a version":    w.Inject(ctx, aks.Fault{Kind: aks.BadVersion, Percent: 5}),
		"needs a percentage": w.Inject(ctx, aks.Fault{Kind: aks.BadVersion, Version: "1.33.8"}),
		"only fault":         w.Inject(ctx, aks.Fault{Kind: aks.Stall, Percent: 5}),
	} {
		w.expectRefusal(err, text)
	}
}
