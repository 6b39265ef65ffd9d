package templates_test

import (
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/drone/envsubst/v2"
	. "github.com/onsi/gomega"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/yaml"

	"github.com/capz-sluice/sluice/internal/driver/capz/realtypes"
	"github.com/capz-sluice/sluice/test/manifest"
)

const (
	providers    = "/subscriptions/0/resourceGroups/net/providers/"
	nodeSubnet   = providers + "Microsoft.Network/virtualNetworks/main/subnets/nodes"
	podSubnet    = providers + "Microsoft.Network/virtualNetworks/main/subnets/pods"
	dnsZone      = providers + "Microsoft.Network/privateDnsZones/privatelink.westeurope.azmk8s.io"
	identity     = providers + "Microsoft.ManagedIdentity/userAssignedIdentities/aks"
	windowsAdmin = "windowsAdmin: {username: ops, passwordSecretName: windows}"
)

func TestClustersOfTheReleasedClassDoNotChange(t *testing.T) {
	released, shipped := readClass(t, releasedClass), readClass(t, shippedClass)
	for _, stored := range read[clusterv1.Cluster](t, "testdata/released/clusters.yaml", clusterv1.ClusterKind) {
		t.Run(stored.Name, func(t *testing.T) {
			g := NewWithT(t)
			g.Expect(admit(t, released, stored, nil)).To(Succeed())
			before, err := render(released, stored)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(before).To(HaveLen(2 + len(stored.Spec.Topology.Workers.MachinePools)))

			cluster := stored.DeepCopy()
			g.Expect(admit(t, shipped, cluster, stored)).To(Succeed())
			g.Expect(cluster).To(BeComparableTo(stored), "a new default would be written to every Cluster")
			g.Expect(render(shipped, cluster)).To(BeComparableTo(before))
		})
	}
}

// A template that is in use must not be edited, and CAPI refuses a class that drops a pool class or changes a template's kind.
func TestTheTemplatesAreThoseOfTheReleasedClass(t *testing.T) {
	g := NewWithT(t)
	templates := func(path string) manifest.Objects {
		objects, err := manifest.Read(path)
		g.Expect(err).NotTo(HaveOccurred())
		_, others := objects.Split(clusterv1.ClusterClassKind)
		return others
	}
	g.Expect(templates(shippedClass)).To(ContainElements(templates(releasedClass)))

	released, shipped := readClass(t, releasedClass).Spec, readClass(t, shippedClass).Spec
	g.Expect(shipped.Infrastructure).To(Equal(released.Infrastructure))
	g.Expect(shipped.ControlPlane).To(Equal(released.ControlPlane))
	g.Expect(shipped.Workers.MachinePools).To(ContainElements(released.Workers.MachinePools))
}

func TestTheShippedClassIsValidInTheRealTypes(t *testing.T) {
	g := NewWithT(t)
	objects, err := manifest.Read(shippedClass)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(objects).NotTo(BeEmpty())
	for _, object := range objects {
		g.Expect(realtypes.Check(object)).To(Succeed())
	}
}

func TestANewHubIsOnTheStandardTier(t *testing.T) {
	g := NewWithT(t)
	flavor, err := os.ReadFile("cluster-template-hub.yaml")
	g.Expect(err).NotTo(HaveOccurred())
	environment := map[string]string{"CLUSTER_NAME": "hub", "AZURE_LOCATION": "westeurope", "AZURE_ADMIN_GROUP_ID": "5b0e7a52-6c1d-4f0a-9d3e-2f4c8a1b7e90"}
	generated, err := envsubst.Eval(string(flavor), func(name string) string { return environment[name] })
	g.Expect(err).NotTo(HaveOccurred())
	class, hub := readClass(t, shippedClass), &clusterv1.Cluster{}
	g.Expect(yaml.UnmarshalStrict([]byte(generated), hub)).To(Succeed())

	g.Expect(admit(t, class, hub, nil)).To(Succeed())
	g.Expect(render(class, hub)).To(HaveKeyWithValue("cluster", ContainElement(
		HaveKeyWithValue("spec", HaveKeyWithValue("sku", HaveKeyWithValue("tier", "Standard"))))))
}

func TestWhatVariablesSend(t *testing.T) {
	for name, test := range map[string]struct {
		example
		target string
		// changes are all the fields that differ from those of a cluster without variables. A null is a field that is left out.
		changes string
	}{
		"a tier": {example{cluster: "pricing: {tier: Standard}"}, "cluster", "sku: {name: Base, tier: Standard}"},
		"long-term support": {example{cluster: "pricing: {tier: Premium, supportPlan: AKSLongTermSupport}"}, "cluster",
			"sku: {name: Base, tier: Premium}, supportPlan: AKSLongTermSupport"},
		"a node resource group":   {example{cluster: "nodeResourceGroup: shop-nodes"}, "cluster", "nodeResourceGroup: shop-nodes"},
		"an overlay, spelled out": {example{cluster: "networkMode: Overlay"}, "cluster", ""},
		"a flat network":          {example{cluster: "networkMode: Flat, dnsServiceIP: 172.16.0.10"}, "cluster", "networkProfile: {networkPlugin: azure, dnsServiceIP: 172.16.0.10}"},
		"a private cluster": {example{cluster: "privateCluster: {dnsZone: system}"}, "cluster",
			"apiServerAccessProfile: {enablePrivateCluster: true, privateDNSZone: system, enablePrivateClusterPublicFQDN: true}"},
		"a private zone": {example{cluster: "privateCluster: {dnsZone: " + dnsZone + ", publicFQDN: false}, disableRunCommand: true, identityID: " + identity}, "cluster",
			"apiServerAccessProfile: {enablePrivateCluster: true, privateDNSZone: " + dnsZone + ", enablePrivateClusterPublicFQDN: false, disableRunCommand: true}, " +
				"identity: {type: UserAssigned, userAssignedIdentities: [{reference: {armId: " + identity + "}}]}"},
		"a Windows administrator": {example{cluster: windowsAdmin}, "cluster", "windowsProfile: {adminUsername: ops, adminPassword: {name: windows, key: password}}"},

		"the cluster's subnet": {example{cluster: "subnetID: " + nodeSubnet}, "system", "vnetSubnetReference: {armId: " + nodeSubnet + "}"},
		"a pod subnet": {example{cluster: "networkMode: Flat, subnetID: " + nodeSubnet, pool: "podSubnetID: " + podSubnet}, "user",
			"vnetSubnetReference: {armId: " + nodeSubnet + "}, podSubnetReference: {armId: " + podSubnet + "}"},
		"Spot": {example{pool: "priority: Spot"}, "user", "scaleSetPriority: Spot, spotMaxPrice: -1, scaleSetEvictionPolicy: Delete, upgradeSettings: null"},
		"Spot with a price": {example{pool: "priority: Spot, spotMaxPrice: 0.00005, spotEvictionPolicy: Deallocate"}, "user",
			"scaleSetPriority: Spot, spotMaxPrice: 0.00005, scaleSetEvictionPolicy: Deallocate, upgradeSettings: null"},
		"Spot with upgrade settings": {example{pool: `priority: Spot, spotMaxPrice: -1, maxSurge: "0", undrainableNodeBehavior: Cordon`}, "user",
			"scaleSetPriority: Spot, spotMaxPrice: -1, scaleSetEvictionPolicy: Delete, upgradeSettings: null"},
		"the Regular copy of a Spot pool": {example{pool: "priority: Regular, spotMaxPrice: 2, spotEvictionPolicy: Delete"}, "user", ""},
		"Windows":                         {example{cluster: windowsAdmin, pool: "osSKU: Windows2022"}, "user", "osSKU: Windows2022, osType: Windows"},
		"a versioned OS":                  {example{cluster: "osSKU: AzureLinux3"}, "system", "osSKU: AzureLinux3"},
		"no surge":                        {example{pool: `maxSurge: "0", maxUnavailable: 25%`}, "user", `upgradeSettings: {maxSurge: "0", maxUnavailable: 25%}`},
		"a system pool that opts out of it": {example{cluster: `maxSurge: "0", maxUnavailable: "1"`, system: `maxSurge: "1", maxUnavailable: "0"`}, "system",
			`upgradeSettings: {maxSurge: "1", maxUnavailable: "0"}`},
		"nodes that stay": {example{pool: "undrainableNodeBehavior: Cordon, scaleDownMode: Deallocate, osDiskType: Managed"}, "user",
			"upgradeSettings: {maxSurge: 10%, undrainableNodeBehavior: Cordon}, scaleDownMode: Deallocate, osDiskType: Managed"},
	} {
		t.Run(name, func(t *testing.T) {
			want := example{}.spec(t, test.target)
			maps.Copy(want, parse[any](t, test.changes))
			maps.DeleteFunc(want, func(_ string, value any) bool { return value == nil })
			NewWithT(t).Expect(test.spec(t, test.target)).To(BeComparableTo(want))
		})
	}
}

func TestWhatAdmissionRefuses(t *testing.T) {
	class := readClass(t, shippedClass)
	for _, test := range []struct{ before, variables, message string }{
		{"", "pricing: {tier: Standard, supportPlan: AKSLongTermSupport}", "needs the tier Premium"},
		{"", "privateCluster: {dnsZone: none, publicFQDN: false}", "would have no name"},
		{"", "privateCluster: {dnsZone: example.com}", "the Azure ID of a private DNS zone"},
		{"", "subnetID: nodes", "the Azure ID of a subnet"},
		{"", "podSubnetID: " + identity, "the Azure ID of a subnet"},
		{"", "identityID: " + nodeSubnet, "the Azure ID of a user-assigned identity"},
		{"", "spotMaxPrice: 0", "above 0, or -1"},
		{"", "osSKU: Ubuntu2404", `"Ubuntu2204"`},
		{"", "maxUnavailable: 101%", "should match"},
		{"", "dnsServiceIP: 10.0.0.0/16", "ipv4"},
		{"", "nodeResourceGroup: " + strings.Repeat("a", 81), "80"},
		{"nodeResourceGroup: a", "nodeResourceGroup: b", "cannot be renamed"},
		{"networkMode: Overlay", "networkMode: Flat", "cannot change"},
		{"dnsServiceIP: 10.0.0.10", "dnsServiceIP: 10.0.0.11", "cannot change"},
		{"privateCluster: {dnsZone: none}", "privateCluster: {dnsZone: system}", "only to none"},
		{windowsAdmin, "windowsAdmin: {username: other, passwordSecretName: windows}", "cannot be renamed"},
	} {
		t.Run(test.variables, func(t *testing.T) {
			g, old := NewWithT(t), example{cluster: test.before}.build(t)
			g.Expect(admit(t, class, old, nil)).To(Succeed())
			g.Expect(admit(t, class, example{cluster: test.variables}.build(t), old)).To(MatchError(ContainSubstring(test.message)))
		})
	}
}

func TestWhatTheRulesRefuse(t *testing.T) {
	for _, test := range []struct {
		example
		message string
	}{
		{example{cluster: "priority: Spot"}, "system pool system cannot be Spot"},
		{example{cluster: windowsAdmin, system: "osSKU: Windows2022"}, "system pool system cannot run Windows"},
		{example{system: `maxSurge: "0"`}, "system pool system must surge"},
		{example{cluster: `maxUnavailable: "1"`}, "system pool system must surge"},
		{example{pool: `maxSurge: "0"`}, "pool user could never upgrade"},
		{example{pool: `maxSurge: "0", maxUnavailable: "0"`}, "pool user could never upgrade"},
		{example{cluster: windowsAdmin, poolName: "windows", pool: "osSKU: Windows2022"}, "Windows pool windows needs a name of at most 6"},
		{example{poolName: "window", pool: "osSKU: Windows2022"}, "Windows pool window needs a cluster that was created with windowsAdmin"},
		{example{cluster: "subnetID: " + nodeSubnet, pool: "podSubnetID: " + podSubnet}, "pool user has a podSubnetID"},
		{example{cluster: "networkMode: Flat", pool: "podSubnetID: " + podSubnet}, "pool user has a podSubnetID"},
		{example{pool: "scaleDownMode: Deallocate, osDiskType: Ephemeral"}, "pool user cannot keep an Ephemeral disk"},
		{example{cluster: "privateCluster: {dnsZone: " + dnsZone + "}"}, "a private DNS zone of your own needs identityID"},
	} {
		t.Run(test.message, func(t *testing.T) {
			_, err := test.render(t)
			NewWithT(t).Expect(err).To(MatchError(ContainSubstring("error calling fail: " + test.message)))
		})
	}
}

func TestLongNamesFit(t *testing.T) {
	g := NewWithT(t)
	// In westeurope, Azure's default has 79 characters for a name of 32, and 81 for one of 33.
	g.Expect(example{name: strings.Repeat("a", 32)}.spec(t, "cluster")).NotTo(HaveKey("nodeResourceGroup"))
	// The name is immutable in Azure, so the way it is made can never change.
	g.Expect(example{name: strings.Repeat("a", 33)}.spec(t, "cluster")).To(HaveKeyWithValue("nodeResourceGroup", "MC_"+strings.Repeat("a", 33)+"_aa006bace5b8531c"))

	stem := strings.Repeat("a", 53) + "-cluster-"
	first, second := example{name: stem + "1"}.spec(t, "cluster"), example{name: stem + "2"}.spec(t, "cluster")
	g.Expect(first["nodeResourceGroup"]).To(And(HaveLen(63), Not(Equal(second["nodeResourceGroup"]))))
	g.Expect(first["dnsPrefix"]).To(Equal(strings.Repeat("a", 53)))
}
