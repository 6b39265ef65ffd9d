package azure_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/test/aks"
)

func TestWhatMakesAClusterHardToUpgradeIsRead(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig) {
		g, subnet := NewWithT(t), aks.SubnetID("Net", "Main", "Nodes")
		r.check(r.control.SetSubnet(t.Context(), aks.Subnet{ID: subnet, Prefix: "10.0.0.0/25"}))
		id, err := r.control.CreateCluster(t.Context(), aks.ExistingCluster{
			Name: "checkout", Region: "westeurope", Version: "1.33.8",
			Properties: map[string]any{
				"networkProfile": map[string]any{"networkPlugin": "azure"}, "apiServerAccessProfile": map[string]any{"enablePrivateCluster": true},
				"aadProfile": map[string]any{"managed": true}, "disableLocalAccounts": true,
			},
			Pools: []aks.ExistingPool{{Name: "system", Mode: "System", Count: 2, Properties: &map[string]any{"vnetSubnetID": subnet, "maxPods": 30}}},
		})
		r.check(err)
		client, cluster := r.client(), clusterAt("checkout", "westeurope", id)
		state, err := client.State(t.Context(), cluster)
		r.check(err)
		g.Expect(state.Settings).To(And(HaveField("Private", true), HaveField("EntraOnly", true), HaveField("PodsInNodeSubnet", true), HaveField("Automatic", false)))
		// Azure keeps five addresses of a subnet, and each node takes one for itself and one for each pod.
		g.Expect(client.FreeAddresses(t.Context(), cluster, state)).To(Equal(map[string]int{strings.ToLower(subnet): 128 - 5 - 2*31}))

		g.Expect(r.stateFrom(`{"sku": {"name": "Automatic"}, "properties": {"agentPoolProfiles": [{"name": "aksmanagedap"}, {"name": "vms", "type": "VirtualMachines",
			"upgradeSettings": {"maxSurge": "0", "maxUnavailable": "1"},
			"virtualMachinesProfile": {"scale": {"manual": [{"size": "Standard_D2s_v5", "count": 2}, {"size": "Standard_E4s_v5", "count": 3}]}}}]}}`)).To(And(
			HaveField("Settings.Automatic", true),
			HaveField("Pools", ConsistOf(HaveField("Machines", fleet.Machines{Count: 5, VMSize: "Standard_D2s_v5", OtherSizes: []string{"Standard_E4s_v5"}, MaxSurge: "0", MaxUnavailable: "1"}))),
		))
	})
}
