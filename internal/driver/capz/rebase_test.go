package capz

import (
	"cmp"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// classWith has the pool classes, and the variables as CAPI puts them in the status.
func classWith(g Gomega, name, pools, variables string) *clusterv1.ClusterClass {
	return decodeYAML[clusterv1.ClusterClass](g, `{metadata: {name: `+name+`, namespace: default}, spec: {workers: {machinePools: [`+pools+`]}}, status: {variables: [`+variables+`]}}`)
}

func variable(name, schema string) string {
	return `{name: ` + name + `, definitions: [{schema: {openAPIV3Schema: {type: string, ` + schema + `}}}]},`
}

func TestWhatWaitsWithAClass(t *testing.T) {
	const stored = `variables: [{name: same, value: a}, {name: old, value: a}, {name: last, value: a}], workers: {machinePools: [{class: system, name: system}, {class: user, name: user}]}`
	for name, test := range map[string]struct {
		written, kept string
		waits         []string
	}{
		"nothing else": {written: stored},
		"a variable that both classes define alike, and a pool's size": {
			written: `variables: [{name: same, value: b}, {name: old, value: a}, {name: last, value: a}], workers: {machinePools: [{class: system, name: system, replicas: 3}]}`,
		},
		"a variable that only the new class has, and the removal of one that only the old has": {
			written: `variables: [{name: same, value: a}, {name: new, value: a}, {name: last, value: a}], workers: {machinePools: [{class: system, name: system}, {class: user, name: user}]}`,
			kept:    stored, waits: []string{"variable new", "variable old"},
		},
		"a default that only the new class gives": {
			written: `variables: [{name: same, value: a}, {name: old, value: a}, {name: last, value: a}, {name: defaulted, value: x}], workers: {machinePools: [{class: system, name: system}, {class: user, name: user}]}`,
			kept:    stored, waits: []string{"variable defaulted"},
		},
		"a pool of a new class, and the pool that it replaces": {
			written: `variables: [{name: same, value: a}, {name: old, value: a}, {name: last, value: a}], workers: {machinePools: [{class: system, name: system}, {class: gpu, name: gpu}]}`,
			kept:    stored, waits: []string{"pool gpu", "pool user"},
		},
		"an override of a new variable": {
			written: `variables: [{name: same, value: a}, {name: old, value: a}, {name: last, value: a}], controlPlane: {variables: {overrides: [{name: new, value: a}]}},
  workers: {machinePools: [{class: system, name: system}, {class: user, name: user, variables: {overrides: [{name: new, value: a}]}}]}`,
			kept: stored, waits: []string{"variable new", "pool user"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			shared := variable("same", "") + variable("last", "")
			from := classWith(g, "aks", "{class: system}, {class: user}", shared+variable("old", "")+variable("defaulted", ""))
			to := classWith(g, "aks-v2", "{class: system}, {class: user}, {class: gpu}", shared+variable("new", "")+variable("defaulted", "default: x"))
			clusterOf := func(class, topology string) *clusterv1.Cluster {
				return decodeYAML[clusterv1.Cluster](g, `{metadata: {namespace: default}, spec: {topology: {classRef: {name: `+class+`}, `+topology+`}}}`)
			}

			cluster := clusterOf("aks-v2", test.written)
			held := HoldBack(&clusterOf("aks", stored).Spec.Topology, &cluster.Spec.Topology, from, to)
			g.Expect(held.Names()).To(Equal(test.waits))
			g.Expect(jsonOf(cluster.Spec)).To(Equal(jsonOf(clusterOf("aks", cmp.Or(test.kept, test.written)).Spec)))

			ClassRequest{Class: fleet.Key{Namespace: "default", Name: "aks-v2"}, Edits: held}.Record(cluster)
			rebase(cluster, from, to)
			g.Expect(jsonOf(cluster)).To(Equal(jsonOf(clusterOf("aks-v2", test.written))), "at its turn, the cluster is as it was written")
		})
	}
}

func TestARebaseDropsOnlyTheOldDefaultsThatTheNewClassLacks(t *testing.T) {
	g := NewWithT(t)
	from := classWith(g, "aks-v2", "", variable("untouched", "default: a")+variable("chosen", "default: a")+variable("shared", "default: a"))
	to := classWith(g, "aks", "", variable("shared", "default: b"))
	to.Namespace = "classes"
	cluster := decodeYAML[clusterv1.Cluster](g, `{metadata: {namespace: default}, spec: {topology: {classRef: {name: aks-v2},
  variables: [{name: untouched, value: a}, {name: chosen, value: b}, {name: shared, value: a}]}}}`)
	rebase(cluster, from, to)
	g.Expect(cluster.GetClassKey()).To(Equal(fleet.Key{Namespace: "classes", Name: "aks"}))
	g.Expect(cluster.Spec.Topology.Variables).To(HaveExactElements(HaveField("Name", "chosen"), HaveField("Name", "shared")))
}

func TestWhatCAPZHasYetToHandOver(t *testing.T) {
	for name, test := range map[string]struct{ wanted, actual, owned, unapplied string }{
		"nothing":           {wanted: `{tags: {a: b}, price: -1}`, actual: `{tags: {a: b}, price: -1.0, azureName: defaulted}`, owned: `{"f:tags": {"f:a": {}}, "f:price": {}}`},
		"what ASO drops":    {wanted: `{tags: {}, zones: [], subnet: null}`, actual: `{}`, owned: `{"f:tags": {}, "f:zones": {}, "f:subnet": {}}`},
		"what CAPZ adds":    {wanted: `{}`, actual: `{count: 1, networkProfile: {podCidr: x}}`, owned: `{"f:count": {}, "f:networkProfile": {"f:podCidr": {}}}`},
		"a new field":       {wanted: `{sku: {tier: Standard}}`, actual: `{}`, owned: `{}`, unapplied: "spec.sku.tier"},
		"a changed field":   {wanted: `{enabled: false}`, actual: `{enabled: true}`, owned: `{"f:enabled": {}}`, unapplied: "spec.enabled"},
		"a shortened list":  {wanted: `{zones: ["1"]}`, actual: `{zones: ["1", "2"]}`, owned: `{"f:zones": {}}`, unapplied: "spec.zones"},
		"a removed field":   {wanted: `{}`, actual: `{sku: {tier: Standard}}`, owned: `{"f:sku": {".": {}, "f:tier": {}}}`, unapplied: "spec.sku.tier"},
		"a removed map key": {wanted: `{tags: {a: b}}`, actual: `{tags: {a: b, c: d}}`, owned: `{"f:tags": {"f:a": {}, "f:c": {}}}`, unapplied: "spec.tags.c"},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			wanted := decodeYAML[unstructured.Unstructured](g, `{kind: ManagedCluster, spec: `+test.wanted+`}`)
			actual := decodeYAML[unstructured.Unstructured](g, `{kind: ManagedCluster, spec: `+test.actual+`,
  metadata: {managedFields: [{manager: capz-manager, fieldsV1: {"f:spec": `+test.owned+`}}, {manager: other, fieldsV1: {"f:spec": {"f:theirs": {}}}}]}}`)
			g.Expect(firstUnapplied(wanted, actual)).To(Equal(test.unapplied))
		})
	}
}

func TestWhatCAPISaysOfAClass(t *testing.T) {
	for name, test := range map[string]struct {
		condition, unreconciled string
		isFailing               bool
	}{
		"it has applied it":  {condition: `status: "True", observedGeneration: 2`},
		"it has not seen it": {condition: `status: "True", observedGeneration: 1`, unreconciled: "Waiting for CAPI to apply class v2"},
		"a node is away": {
			condition:    `status: "False", observedGeneration: 2, message: "failed to get Node a"`,
			unreconciled: "Waiting for CAPI to apply class v2: failed to get Node a",
		},
		"a patch fails": {
			condition:    `status: "False", observedGeneration: 2, message: 'failed to apply patches: failed to render template: "a: {{ fail \"no\" }}": no'`,
			unreconciled: "CAPI cannot apply class v2: failed to apply patches: failed to render template: no", isFailing: true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			g, f := NewWithT(t), follower{RebaseProgress: &fleet.RebaseProgress{}}
			f.followTopology(decodeYAML[clusterv1.Cluster](g, `{metadata: {generation: 2}, spec: {topology: {classRef: {name: v2}}},
  status: {conditions: [{type: TopologyReconciled, lastTransitionTime: "2026-03-02T09:00:00Z", `+test.condition+`}]}}`))
			g.Expect(f.Unreconciled).To(Equal(test.unreconciled))
			g.Expect(f.FailingSince.IsZero()).To(Equal(!test.isFailing))
		})
	}
}
