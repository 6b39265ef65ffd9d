package webhooks

import (
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capz-sluice/sluice/test/manifest"
)

type classSpec = clusterv1.ClusterClassSpec

func readClass(t *testing.T, path string) *classSpec {
	t.Helper()
	g, class := NewWithT(t), &clusterv1.ClusterClass{}
	objects, err := manifest.Read(path)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(runtime.DefaultUnstructuredConverter.FromUnstructured(objects[0].Object, class)).To(Succeed())
	return &class.Spec
}

func variable(class *classSpec, name string) *clusterv1.ClusterClassVariable {
	return &class.Variables[slices.IndexFunc(class.Variables, func(v clusterv1.ClusterClassVariable) bool { return v.Name == name })]
}

func schemaOf(class *classSpec, name string) *clusterv1.JSONSchemaProps {
	return &variable(class, name).Schema.OpenAPIV3Schema
}

func addVariable(required bool, fallback *apiextensionsv1.JSON) func(*classSpec) {
	return func(class *classSpec) {
		schema := clusterv1.VariableSchema{OpenAPIV3Schema: clusterv1.JSONSchemaProps{Type: "string", Default: fallback}}
		class.Variables = append(class.Variables, clusterv1.ClusterClassVariable{Name: "more", Required: &required, Schema: schema})
	}
}

func text(value string) *apiextensionsv1.JSON {
	return &apiextensionsv1.JSON{Raw: []byte(`"` + value + `"`)}
}

// poolPatch is the shipped class's last patch.
func poolPatch(class *classSpec) *clusterv1.ClusterClassPatch {
	return &class.Patches[len(class.Patches)-1]
}

func patchPools(names ...string) func(*classSpec) {
	return func(class *classSpec) {
		patch := poolPatch(class).DeepCopy()
		patch.Name, patch.Definitions = "more", patch.Definitions[:1]
		patch.Definitions[0].Selector.MatchResources.MachinePoolClass.Names = names
		class.Patches = append(class.Patches, *patch)
	}
}

func addGPUClass(class *classSpec) {
	gpu := class.Workers.MachinePools[1]
	gpu.Class = "gpu"
	class.Workers.MachinePools = append(class.Workers.MachinePools, gpu)
	selected := poolPatch(class).Definitions[0].Selector.MatchResources.MachinePoolClass
	selected.Names = append(selected.Names, "gpu")
	patchPools("gpu")(class)
}

// serveInfrastructureAs changes the version of the references to CAPZ's templates, and perhaps that of the patches' selectors.
func serveInfrastructureAs(apiVersion string, selectorsToo bool) func(*classSpec) {
	return func(class *classSpec) {
		class.Infrastructure.TemplateRef.APIVersion, class.ControlPlane.TemplateRef.APIVersion = apiVersion, apiVersion
		for i := range class.Workers.MachinePools {
			class.Workers.MachinePools[i].Infrastructure.TemplateRef.APIVersion = apiVersion
		}
		for _, patch := range class.Patches {
			for i := range patch.Definitions {
				if selectorsToo {
					patch.Definitions[i].Selector.APIVersion = apiVersion
				}
			}
		}
	}
}

func TestWhichEditsOfTheShippedClassReachClusters(t *testing.T) {
	shipped, all := readClass(t, "../templates/clusterclass-aks.yaml"), []string{"all"}
	for name, test := range map[string]struct {
		edit func(*classSpec)
		// reaches is all, or the pool classes.
		reaches []string
	}{
		"nothing":          {edit: func(*classSpec) {}},
		"a listed version": {edit: func(c *classSpec) { c.KubernetesVersions = []string{"v1.35.2"} }},
		"the plan handler": {edit: func(c *classSpec) { c.Upgrade.External.GenerateUpgradePlanExtension = "" }},
		"the names of new objects": {edit: func(c *classSpec) {
			c.ControlPlane.Naming.Template, c.Workers.MachinePools[0].Naming.Template = "a", "b"
		}},
		"a patch's name and words":  {edit: func(c *classSpec) { c.Patches[0].Name, c.Patches[0].Description = "a", "b" }},
		"the order of the lists":    {edit: func(c *classSpec) { slices.Reverse(c.Variables); slices.Reverse(c.Workers.MachinePools) }},
		"a pool class with patches": {edit: addGPUClass},
		"a pool class less":         {edit: func(c *classSpec) { c.Workers.MachinePools = c.Workers.MachinePools[:1] }},
		"a reference's version": {edit: func(c *classSpec) {
			c.Workers.MachinePools[0].Bootstrap.TemplateRef.APIVersion = "bootstrap.cluster.x-k8s.io/v1"
		}},
		"versions and selectors":     {edit: serveInfrastructureAs("infrastructure.cluster.x-k8s.io/v1", true)},
		"versions that lose patches": {edit: serveInfrastructureAs("infrastructure.cluster.x-k8s.io/v1", false), reaches: all},
		"another control plane":      {edit: func(c *classSpec) { c.ControlPlane.TemplateRef.Name = "other" }, reaches: all},
		"another infrastructure":     {edit: func(c *classSpec) { c.Infrastructure.TemplateRef.Name = "other" }, reaches: all},
		"the control plane's labels": {edit: func(c *classSpec) { c.ControlPlane.Metadata.Labels = map[string]string{"a": "b"} }, reaches: all},
		"a patch's condition":        {edit: func(c *classSpec) { c.Patches[1].EnabledIf = "false" }, reaches: all},
		"the order of the patches":   {edit: func(c *classSpec) { slices.Reverse(c.Patches) }, reaches: all},
		"an external patch": {edit: func(c *classSpec) {
			c.Patches = append(c.Patches, clusterv1.ClusterClassPatch{External: &clusterv1.ExternalPatchDefinition{}})
		}, reaches: all},
		"a pool's bootstrap template": {edit: func(c *classSpec) { c.Workers.MachinePools[1].Bootstrap.TemplateRef.Name = "other" }, reaches: []string{"user"}},
		"a pool's zones":              {edit: func(c *classSpec) { c.Workers.MachinePools[0].FailureDomains = []string{"1"} }, reaches: []string{"system"}},
		"a patch for one pool class":  {edit: patchPools("user"), reaches: []string{"user"}},
		"a patch by a prefix":         {edit: patchPools("sys*"), reaches: []string{"system"}},
		"a patch by a suffix":         {edit: patchPools("*er"), reaches: []string{"user"}},
		"a patch for every pool":      {edit: patchPools("*"), reaches: []string{"system", "user"}},

		"a description":        {edit: func(c *classSpec) { schemaOf(c, "location").Description = "Where" }},
		"an item's example":    {edit: func(c *classSpec) { schemaOf(c, "zones").Items.Example = text("1") }},
		"a rule's message":     {edit: func(c *classSpec) { schemaOf(c, "location").XValidations[0].Message = "no" }},
		"an optional variable": {edit: addVariable(false, nil)},
		"an optional field": {edit: func(c *classSpec) {
			schemaOf(c, "pricing").Properties["more"] = clusterv1.JSONSchemaProps{Type: "string"}
		}},
		"a choice more": {edit: func(c *classSpec) { schemaOf(c, "osSKU").Enum = append(schemaOf(c, "osSKU").Enum, *text("Other")) }},
		"a requirement less": {edit: func(c *classSpec) {
			variable(c, "location").Required, schemaOf(c, "pricing").Required = new(false), nil
		}},
		"a choice less":   {edit: func(c *classSpec) { schemaOf(c, "osSKU").Enum = schemaOf(c, "osSKU").Enum[1:] }, reaches: all},
		"a first choice":  {edit: func(c *classSpec) { schemaOf(c, "location").Enum = []apiextensionsv1.JSON{*text("a")} }, reaches: all},
		"a new default":   {edit: addVariable(false, text("a")), reaches: all},
		"another default": {edit: func(c *classSpec) { schemaOf(c, "maxSurge").Default = text("50%") }, reaches: all},
		"a field with a default": {edit: func(c *classSpec) {
			schemaOf(c, "pricing").Properties["more"] = clusterv1.JSONSchemaProps{Default: text("a")}
		}, reaches: all},
		"a required variable":     {edit: addVariable(true, nil), reaches: all},
		"a variable now required": {edit: func(c *classSpec) { variable(c, "pricing").Required = new(true) }, reaches: all},
		"a field now required":    {edit: func(c *classSpec) { schemaOf(c, "pricing").Required = []string{"tier", "supportPlan"} }, reaches: all},
		"another rule":            {edit: func(c *classSpec) { schemaOf(c, "location").XValidations[0].Rule = "false" }, reaches: all},
		"a rule for items":        {edit: func(c *classSpec) { schemaOf(c, "zones").Items.Pattern = "1" }, reaches: all},
		"a field less":            {edit: func(c *classSpec) { delete(schemaOf(c, "pricing").Properties, "supportPlan") }, reaches: all},
		"a variable less":         {edit: func(c *classSpec) { c.Variables = c.Variables[1:] }, reaches: all},
	} {
		t.Run(name, func(t *testing.T) {
			edited := shipped.DeepCopy()
			test.edit(edited)
			reach := reachOfClassEdit(shipped, edited)
			var reaches []string
			if reach.All {
				reaches = all
			}
			for _, workers := range reach.Workers {
				reaches = append(reaches, workers.Name)
			}
			NewWithT(t).Expect(reaches).To(ConsistOf(test.reaches))
		})
	}
}

// Sluice renders no patch, so it cannot see that the new ones give the clusters that exist what the old ones did.
func TestUpdatingTheShippedClassCountsAsAnEdit(t *testing.T) {
	released, shipped := readClass(t, "../templates/testdata/released/clusterclass-aks.yaml"), readClass(t, "../templates/clusterclass-aks.yaml")
	NewWithT(t).Expect(reachOfClassEdit(released, shipped).All).To(BeTrue())
}

func TestAMachineDeploymentClassIsAWorkerClassToo(t *testing.T) {
	g, old, cluster := NewWithT(t), readClass(t, "../templates/clusterclass-aks.yaml"), &clusterv1.Cluster{}
	machines := templateRef{APIVersion: "infrastructure.cluster.x-k8s.io/v1beta1", Kind: "AzureMachineTemplate", Name: "own"}
	old.Workers.MachineDeployments = []clusterv1.MachineDeploymentClass{{Class: "user", Infrastructure: clusterv1.MachineDeploymentClassInfrastructureTemplate{TemplateRef: machines}}}
	cluster.Spec.Topology.Workers.MachineDeployments = []clusterv1.MachineDeploymentTopology{{Class: "user"}}
	edited := old.DeepCopy()
	patchPools()(edited)
	poolPatch(edited).Definitions[0].Selector = clusterv1.PatchSelector{APIVersion: machines.APIVersion, Kind: machines.Kind, MatchResources: clusterv1.PatchSelectorMatch{
		MachineDeploymentClass: &clusterv1.PatchSelectorMatchMachineDeploymentClass{Names: []string{"user"}},
	}}
	itsOwn := And(HaveLen(1), Equal(workerClassesOf(cluster)))
	g.Expect(reachOfClassEdit(old, edited).Workers).To(itsOwn)
	g.Expect(reachOfTemplate(old, machines.GroupVersionKind().GroupKind(), "own").Workers).To(itsOwn)
}
