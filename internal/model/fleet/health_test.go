package fleet_test

import (
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/intstr"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

var noon = time.Date(2026, time.March, 2, 12, 0, 0, 0, time.UTC)

// healthCase is an observation of a cluster at v1.34.5 with one pool of twenty Ready nodes.
type healthCase struct {
	*fleet.Health
	cluster  fleet.Cluster
	strategy api.UpdateStrategy
	nodes    fleet.PoolNodes
}

func newHealthCase() *healthCase {
	at := version.Of("v1.34.5")
	return &healthCase{
		Health: &fleet.Health{Time: noon, Nodes: &fleet.NodeState{Pools: map[string]fleet.PoolNodes{}}, Azure: &fleet.AzureState{
			State: fleet.Succeeded, Version: at, Pools: []fleet.AzurePool{{Name: "user", State: fleet.Succeeded, Version: at, Machines: fleet.Machines{Count: 20}}},
		}},
		cluster: fleet.Cluster{ControlPlane: fleet.Part{Requested: at}, Pools: []fleet.Pool{{Name: "user", Part: fleet.Part{Requested: at}}}},
		nodes:   fleet.PoolNodes{Ready: 20, Kubelets: oneNodeAt("v1.34.5", "")},
	}
}

// have gives the pool so many Ready nodes, and so many that have been down for some time.
func (c *healthCase) have(ready, down int, since time.Duration) {
	c.nodes.Ready, c.nodes.Unready = ready, nil
	for i := range down {
		c.nodes.Unready = append(c.nodes.Unready, fleet.UnreadyNode{Name: fmt.Sprint("down-", i), Since: c.Time.Add(-since)})
	}
}

func (c *healthCase) addTo(record fleet.HealthRecord) fleet.HealthRecord {
	c.Nodes.Pools["user"] = c.nodes
	return record.Add(c.Health, &c.cluster, &c.strategy)
}

func TestWhatASoakMakesOfAnObservation(t *testing.T) {
	limit := func(c *healthCase, text string) { c.strategy.Spec.MaxUnreadyNodes = new(intstr.Parse(text)) }
	expected := func(c *healthCase) {
		for i := range c.nodes.Unready {
			c.nodes.Unready[i].Expected = true
		}
	}
	for name, test := range map[string]struct {
		change func(*healthCase)
		want   fleet.Outcome
		says   string
	}{
		"ASO's resync":        {func(c *healthCase) { c.Azure.State, c.Azure.Pools[0].State = fleet.Updating, fleet.Updating }, fleet.Passed, ""},
		"scaling":             {func(c *healthCase) { c.Azure.Pools[0].State = fleet.Scaling }, fleet.Passed, ""},
		"another upgrade":     {func(c *healthCase) { c.Azure.Pools[0].State = "Upgrading" }, fleet.Errored, "Upgrading"},
		"a failed operation":  {func(c *healthCase) { c.Azure.Pools[0].State = fleet.Failed }, fleet.Bad, "Failed"},
		"a resync hides none": {func(c *healthCase) { c.Azure.State = fleet.Updating; c.have(10, 10, 0) }, fleet.Bad, "down-0"},

		"a tenth under repair":       {func(c *healthCase) { c.have(18, 2, fleet.RepairTime) }, fleet.Passed, "down-1"},
		"more than a tenth":          {func(c *healthCase) { c.have(26, 3, 0) }, fleet.Bad, "more than the 2"},
		"longer than a repair":       {func(c *healthCase) { c.have(19, 1, fleet.RepairTime+time.Second) }, fleet.Bad, "longer than AKS takes"},
		"at least one":               {func(c *healthCase) { c.have(1, 1, 0) }, fleet.Passed, ""},
		"never all":                  {func(c *healthCase) { limit(c, "100%"); c.have(0, 3, 0) }, fleet.Bad, "nodes that are not Ready: "},
		"a count":                    {func(c *healthCase) { limit(c, "5"); c.have(15, 5, 0) }, fleet.Passed, ""},
		"none":                       {func(c *healthCase) { limit(c, "0"); c.have(19, 1, 0) }, fleet.Bad, "more than the 0"},
		"none, as a percentage":      {func(c *healthCase) { limit(c, "0%"); c.have(19, 1, 0) }, fleet.Bad, "more than the 0"},
		"many that join":             {func(c *healthCase) { c.have(20, 20, 0); expected(c) }, fleet.Passed, ""},
		"a pool with no nodes":       {func(c *healthCase) { c.have(0, 0, 0) }, fleet.Bad, "has none"},
		"one that scales from zero":  {func(c *healthCase) { c.have(0, 0, 0); c.Azure.Pools[0].State = fleet.Scaling }, fleet.Errored, "no Ready node yet"},
		"a Spot pool, all evicted":   {func(c *healthCase) { c.have(0, 0, 0); c.Azure.Pools[0].Spot = true }, fleet.Passed, ""},
		"a deallocated node, behind": {func(c *healthCase) { c.nodes.Deallocated = oneNodeAt("v1.32.1", "") }, fleet.Passed, ""},

		"a node that is behind": {func(c *healthCase) { c.nodes.Kubelets = oneNodeAt("v1.33.8", "") }, fleet.Errored, "at v1.33.8, not v1.34.5: node-0"},
		"a quarantined one": {func(c *healthCase) {
			c.nodes.Kubelets = oneNodeAt("v1.33.8", "")
			c.nodes.Quarantined = c.nodes.Kubelets[0].Nodes
		}, fleet.Errored, "quarantined them: node-0"},
		"an auto-provisioned one": {func(c *healthCase) { c.Nodes.AutoProvisioned.Kubelets = oneNodeAt("v1.33.8", "") }, fleet.Errored, "yet to follow the control plane to v1.34.5: node-0"},
		"broken auto-provisioned nodes": {func(c *healthCase) {
			c.Nodes.AutoProvisioned = fleet.PoolNodes{Ready: 30, Unready: []fleet.UnreadyNode{{Name: "karpenter-0", Since: noon.Add(-2 * time.Hour)}}}
		}, fleet.Bad, "karpenter-0"},
	} {
		t.Run(name, func(t *testing.T) {
			c := newHealthCase()
			test.change(c)
			NewWithT(t).Expect(c.addTo(fleet.HealthRecord{}).Series.Last).To(And(HaveField("Outcome", test.want), HaveField("Message", ContainSubstring(test.says))))
		})
	}
}

func TestTheRebootsOfARepairDoNotRestartItsTime(t *testing.T) {
	g, c := NewWithT(t), newHealthCase()
	var record fleet.HealthRecord
	outcomeAfter := func(passed time.Duration, down int) fleet.Outcome {
		c.Time = c.Time.Add(passed)
		c.have(20-down, down, 0)
		record = c.addTo(record)
		return record.Series.Last.Outcome
	}
	g.Expect(outcomeAfter(0, 1)).To(Equal(fleet.Passed))
	g.Expect(outcomeAfter(time.Hour, 1)).To(Equal(fleet.Passed))
	record = record.Add(&fleet.Health{Time: c.Time, NodesError: "no answer"}, &c.cluster, nil)
	g.Expect(outcomeAfter(11*time.Minute, 1)).To(Equal(fleet.Bad))
	g.Expect(outcomeAfter(time.Minute, 0)).To(Equal(fleet.Passed))
	g.Expect(outcomeAfter(time.Minute, 1)).To(Equal(fleet.Passed), "it has been Ready since, so this is a new repair")
}
