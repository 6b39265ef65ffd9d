package aks_test

import (
	"net/http"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-sluice/sluice/test/aks"
)

type subnetUsage struct {
	ID                  string
	CurrentValue, Limit int
}

func TestASurgeMustFitIntoTheSubnet(t *testing.T) {
	id := aks.SubnetID("net", "hub", "nodes")
	flat := props{"networkPlugin": "azure"}
	for name, test := range map[string]struct {
		network   props
		podSubnet any
		perNode   int
	}{
		"by default":        {nil, nil, 1},
		"with an overlay":   {props{"networkPlugin": "azure", "networkPluginMode": "overlay"}, nil, 1},
		"on a flat network": {flat, nil, 31},
		"with a pod subnet": {flat, aks.SubnetID("net", "other", "pods"), 1},
	} {
		t.Run(name, func(t *testing.T) {
			shop := withUserPool(2, props{"vnetSubnetID": id, "podSubnetID": test.podSubnet})
			shop.Properties = props{"networkProfile": test.network}
			simulate(t, shop, func(w timedWorld) {
				usages := func() []subnetUsage {
					var list struct{ Value []subnetUsage }
					w.Expect(w.Do(w.t.Context(), http.MethodGet, strings.TrimSuffix(id, "subnets/nodes")+"usages", nil, &list)).To(Succeed())
					return list.Value
				}
				leave := func(free int) {
					w.Expect(w.SetSubnet(w.t.Context(), aks.Subnet{ID: id, Prefix: "10.0.0.0/24", OtherUse: 251 - 2*test.perNode - free})).To(Succeed())
				}
				w.Expect(usages()).To(ConsistOf(subnetUsage{id, 2 * test.perNode, 1<<20 - 5}))

				leave(test.perNode - 1)
				w.Expect(usages()).To(ConsistOf(subnetUsage{id, 252 - test.perNode, 251}))
				w.Expect(w.upgrade("", "1.33.8")).To(Succeed())
				w.Expect(code(w.upgrade("user", "1.33.8"))).To(Equal("SubnetIsFull"))
				w.Expect(code(w.putPool("user", props{"count": 3}))).To(Equal("InsufficientSubnetSize"))

				leave(test.perNode)
				w.Expect(w.upgrade("user", "1.33.8")).To(Succeed())
			})
		})
	}
}

func TestTheFirstPoolsShareTheirSubnet(t *testing.T) {
	w, subnet := newWorld(t, aks.Options{}), aks.Subnet{ID: aks.SubnetID("net", "hub", "nodes"), Prefix: "10.0.0.0/29"}
	w.Expect(w.SetSubnet(t.Context(), subnet)).To(Succeed())
	inIt := props{"vnetSubnetID": subnet.ID}
	_, err := w.create(aks.ExistingCluster{Pools: []aks.ExistingPool{{Name: "system", Mode: "System", Count: 2, Properties: &inIt}, {Name: "user", Count: 2, Properties: &inIt}}})
	w.expectRefusal(err, "Pool user needs 2 more addresses")
}

func TestBadSubnetsAreRefused(t *testing.T) {
	w, id := newWorld(t, aks.Options{}), aks.SubnetID("net", "hub", "nodes")
	for text, subnet := range map[string]aks.Subnet{
		"not the ID of a subnet": {ID: "nodes", Prefix: "10.0.0.0/24"},
		`"10.0.0.0/30" is not`:   {ID: id, Prefix: "10.0.0.0/30"},
		`"fd00::/64" is not`:     {ID: id, Prefix: "fd00::/64"},
		"from 0 to 251":          {ID: id, Prefix: "10.0.0.0/24", OtherUse: 252},
	} {
		w.expectRefusal(w.SetSubnet(t.Context(), subnet), text)
	}
}

func TestAPoolThatNamesNoSubnetGetsTheClusters(t *testing.T) {
	id, shop := aks.SubnetID("net", "hub", "nodes"), withUserPool(1, nil)
	shop.Pools[0].Properties = &props{"vnetSubnetID": id}
	simulate(t, shop, func(w timedWorld) {
		w.Expect(w.putPool("portal", props{"count": 1})).To(Succeed())
		w.Expect(w.putPool("portal", props{"count": 1, "vnetSubnetID": id})).To(Succeed())
		w.Expect(code(w.putPool("portal", props{"count": 1, "vnetSubnetID": id + "2"}))).To(Equal("PropertyChangeNotAllowed"))
	})
}
