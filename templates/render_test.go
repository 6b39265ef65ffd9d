package templates_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"testing"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/cluster-api/webhooks"
	"sigs.k8s.io/yaml"

	"github.com/capz-sluice/sluice/internal/driver/capz/realtypes"
	"github.com/capz-sluice/sluice/test/manifest"
)

const (
	shippedClass  = "clusterclass-aks.yaml"
	releasedClass = "testdata/released/clusterclass-aks.yaml"
)

type fields = map[string]any

// read returns the objects of one kind in a manifest.
func read[T any](t *testing.T, path, kind string) []*T {
	t.Helper()
	g := NewWithT(t)
	objects, err := manifest.Read(path)
	g.Expect(err).NotTo(HaveOccurred())
	objects, _ = objects.Split(kind)
	g.Expect(objects).NotTo(BeEmpty())
	typed := make([]*T, len(objects))
	for i, object := range objects {
		typed[i] = new(T)
		g.Expect(runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(object.Object, typed[i], true)).To(Succeed())
	}
	return typed
}

// readClass also copies the variables to the status, where CAPI's controller would put them for its webhook.
func readClass(t *testing.T, path string) *clusterv1.ClusterClass {
	t.Helper()
	class := read[clusterv1.ClusterClass](t, path, clusterv1.ClusterClassKind)[0]
	for _, variable := range class.Spec.Variables {
		class.Status.Variables = append(class.Status.Variables, clusterv1.ClusterClassStatusVariable{
			Name:        variable.Name,
			Definitions: []clusterv1.ClusterClassStatusVariableDefinition{{From: clusterv1.VariableDefinitionFromInline, Required: variable.Required, Schema: variable.Schema}},
		})
	}
	return class
}

// admit defaults and validates a Cluster's variables with CAPI's own code. For a new Cluster, old is nil.
func admit(t *testing.T, class *clusterv1.ClusterClass, cluster, old *clusterv1.Cluster) error {
	return new(webhooks.Cluster).DefaultAndValidateVariables(t.Context(), cluster, old, class).ToAggregate()
}

// render returns the ASO resources of an admitted Cluster: the "group", the "cluster", and those of each pool under its name.
// CAPI's patch engine is internal, so this follows it for what the class uses: templates that each replace the whole list.
func render(class *clusterv1.ClusterClass, cluster *clusterv1.Cluster) (map[string][]fields, error) {
	rendered := map[string][]fields{}
	for _, patch := range class.Spec.Patches {
		for _, definition := range patch.Definitions {
			for target, values := range targets(cluster, definition.Selector.MatchResources) {
				for _, change := range definition.JSONPatches {
					resources, err := execute(change.ValueFrom.Template, values)
					if err != nil {
						return nil, err
					}
					rendered[target] = resources
				}
			}
		}
	}
	return rendered, nil
}

// targets returns the variables for each part of the cluster that a patch selects.
func targets(cluster *clusterv1.Cluster, match clusterv1.PatchSelectorMatch) map[string]fields {
	values := func(pool clusterv1.MachinePoolTopology) fields {
		all := fields{"builtin": fields{"cluster": fields{"name": cluster.Name}, "machinePool": fields{"topologyName": pool.Name, "class": pool.Class}}}
		for _, variable := range slices.Concat(cluster.Spec.Topology.Variables, pool.Variables.Overrides) {
			all[variable.Name] = variable.Value
		}
		return all
	}
	switch {
	case match.InfrastructureCluster != nil:
		return map[string]fields{"group": values(clusterv1.MachinePoolTopology{})}
	case match.ControlPlane != nil:
		return map[string]fields{"cluster": values(clusterv1.MachinePoolTopology{})}
	}
	pools := map[string]fields{}
	for _, pool := range cluster.Spec.Topology.Workers.MachinePools {
		if slices.Contains(match.MachinePoolClass.Names, pool.Class) {
			pools[pool.Name] = values(pool)
		}
	}
	return pools
}

// execute renders a patch, and fails unless ASO's own types take every field of the result.
func execute(text string, values fields) (resources []fields, err error) {
	parsed, err := template.New("patch").Funcs(sprig.HermeticTxtFuncMap()).Parse(text)
	if err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(values)
	if err != nil {
		return nil, err
	}
	var data fields
	if err := json.Unmarshal(encoded, &data); err != nil {
		return nil, err
	}
	var out bytes.Buffer
	if err := parsed.Execute(&out, data); err != nil {
		return nil, err
	}
	if err := yaml.UnmarshalStrict(out.Bytes(), &resources); err != nil {
		return nil, err
	}
	for _, resource := range resources {
		if err := realtypes.Check(resource); err != nil {
			return nil, err
		}
	}
	return resources, nil
}

// example is a Cluster with the pool "system" and one user pool. Its variables are YAML maps, without the braces.
type example struct {
	name, poolName        string
	cluster, system, pool string
}

func (e example) build(t *testing.T) *clusterv1.Cluster {
	t.Helper()
	cluster := &clusterv1.Cluster{}
	cluster.Name = cmp.Or(e.name, "shop")
	cluster.Spec.Topology.Variables = variables(t, "location: westeurope, "+e.cluster)
	cluster.Spec.Topology.Workers.MachinePools = []clusterv1.MachinePoolTopology{
		{Class: "system", Name: "system", Variables: clusterv1.MachinePoolVariables{Overrides: variables(t, e.system)}},
		{Class: "user", Name: cmp.Or(e.poolName, "user"), Variables: clusterv1.MachinePoolVariables{Overrides: variables(t, e.pool)}},
	}
	return cluster
}

// render admits and renders the example with the shipped class.
func (e example) render(t *testing.T) (map[string][]fields, error) {
	t.Helper()
	class, cluster := readClass(t, shippedClass), e.build(t)
	NewWithT(t).Expect(admit(t, class, cluster, nil)).To(Succeed())
	return render(class, cluster)
}

// spec returns the spec of the example's ManagedCluster, or of a pool.
func (e example) spec(t *testing.T, target string) fields {
	t.Helper()
	rendered, err := e.render(t)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return rendered[target][0]["spec"].(fields)
}

func variables(t *testing.T, text string) (list []clusterv1.ClusterVariable) {
	t.Helper()
	values := parse[json.RawMessage](t, text)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		variable := clusterv1.ClusterVariable{Name: name}
		variable.Value.Raw = values[name]
		list = append(list, variable)
	}
	return list
}

func parse[T any](t *testing.T, text string) (values map[string]T) {
	t.Helper()
	NewWithT(t).Expect(yaml.Unmarshal([]byte("{"+text+"}"), &values)).To(Succeed())
	return values
}
