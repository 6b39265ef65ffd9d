package adopt

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/yaml"

	"github.com/capz-sluice/sluice/internal/cli/input"
	"github.com/capz-sluice/sluice/internal/driver/capz/realtypes"
)

const imported = `
apiVersion: containerservice.azure.com/v1api20250801
kind: ManagedCluster
metadata: {name: shop}
spec:
  azureName: Shop
  owner: {armId: /subscriptions/0/resourceGroups/rg}
  location: westeurope
  kubernetesVersion: 1.33.8
  enableRBAC: false
  tags: {note: "{{ .builtin }}: <a> #b", empty: "", cost: "1e3"}
---
apiVersion: containerservice.azure.com/v1api20240901
kind: ManagedClustersAgentPool
metadata: {name: no1}
spec:
  owner: {name: shop}
  mode: System
  count: 2
  vmSize: Standard_D4s_v5
  orchestratorVersion: 1.33.8
  spotMaxPrice: -1
  enableFIPS: false
  nodeTaints: []
  linuxOSConfig: {sysctls: {fsFileMax: 12000500}}
---
apiVersion: containerservice.azure.com/v1api20250801
kind: MaintenanceConfiguration
metadata: {name: default}
spec:
  owner: {name: shop}
  timeInWeek: [{day: Monday, hourSlots: [0]}]
`

const rendered = `
- apiVersion: resources.azure.com/v1api20200601
  kind: ResourceGroup
  metadata:
    name: shop
    annotations: {serviceoperator.azure.com/reconcile-policy: skip, serviceoperator.azure.com/credential-from: team}
  spec: {azureName: rg, location: westeurope}
- apiVersion: containerservice.azure.com/v1api20250801
  kind: ManagedCluster
  metadata:
    name: shop
    annotations: &detached {serviceoperator.azure.com/reconcile-policy: detach-on-delete, serviceoperator.azure.com/credential-from: team}
  spec:
    azureName: Shop
    owner: {armId: /subscriptions/0/resourceGroups/rg}
    location: westeurope
    enableRBAC: false
    tags: {note: "{{ .builtin }}: <a> #b", empty: "", cost: "1e3"}
- apiVersion: containerservice.azure.com/v1api20250801
  kind: MaintenanceConfiguration
  metadata: {name: shop-default, annotations: *detached}
  spec:
    azureName: default
    owner: {name: shop}
    timeInWeek: [{day: Monday, hourSlots: [0]}]
- apiVersion: containerservice.azure.com/v1api20240901
  kind: ManagedClustersAgentPool
  metadata: {name: shop-no1, annotations: *detached}
  spec:
    azureName: no1
    owner: {name: shop}
    mode: System
    vmSize: Standard_D4s_v5
    spotMaxPrice: -1
    enableFIPS: false
    nodeTaints: []
    linuxOSConfig: {sysctls: {fsFileMax: 12000500}}
`

// The values are those that a template is apt to lose: false, empty, large, or with YAML's own characters.
func TestTheClassGivesBackWhatWasImported(t *testing.T) {
	result, err := Adopt([]string{input.Stdin}, strings.NewReader(imported), Options{CredentialSecret: "team"})
	must(t, err)
	last := len(result.Manifests) - 1
	topology := result.Manifests[last].(*clusterv1.Cluster).Spec.Topology
	var class clusterv1.ClusterClass
	must(t, runtime.DefaultUnstructuredConverter.FromUnstructured(result.Manifests[last-1].(*unstructured.Unstructured).Object, &class))

	var got, want []map[string]any
	pool := topology.Workers.MachinePools[0]
	for _, patch := range class.Spec.Patches {
		values := map[string]any{"builtin": map[string]any{
			"cluster": map[string]any{"name": "shop"}, "machinePool": map[string]any{"topologyName": pool.Name, "class": pool.Class},
		}}
		for _, variable := range append(topology.Variables, pool.Variables.Overrides...) {
			var value any
			must(t, json.Unmarshal(variable.Value.Raw, &value))
			values[variable.Name] = value
		}
		// As CAPI renders an inline patch.
		parsed, err := template.New(patch.Name).Funcs(sprig.HermeticTxtFuncMap()).Parse(patch.Definitions[0].JSONPatches[0].ValueFrom.Template)
		must(t, err)
		var text bytes.Buffer
		must(t, parsed.Execute(&text, values))
		var resources []map[string]any
		must(t, yaml.Unmarshal(text.Bytes(), &resources))
		got = append(got, resources...)
	}
	must(t, yaml.Unmarshal([]byte(rendered), &want))
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}

	for _, manifest := range result.Manifests {
		must(t, realtypes.Check(manifest))
	}
	for _, resource := range got {
		// The pool is of an older version, to show that it is passed on. Its fields are the same in both.
		resource["apiVersion"] = strings.Replace(resource["apiVersion"].(string), "v1api20240901", "v1api20250801", 1)
		must(t, realtypes.Check(resource))
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
