package webhooks

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capz-sluice/sluice/internal/decide/classedit"
)

const (
	machinePoolKind       = "MachinePool"
	machineDeploymentKind = "MachineDeployment"
)

type templateRef = clusterv1.ClusterClassTemplateReference

// recipe is all that a class puts into one part of a cluster that exists. Its fields are exported so that they can be compared.
type recipe struct {
	// Settings is a class that has only this part, without its templates.
	Settings  clusterv1.ClusterClassSpec
	Templates []patchedTemplate
}

// patchedTemplate leaves out the reference's version: any version gives the same template, as long as the same patches select it.
type patchedTemplate struct {
	Kind    schema.GroupKind
	Name    string
	Patches []appliedPatch
}

type appliedPatch struct {
	EnabledIf string
	Inline    clusterv1.JSONPatch
	External  *clusterv1.ExternalPatchDefinition
}

// reachOfClassEdit compares what a class makes of its clusters before and after an edit.
// A new worker class has no user yet, and CAPI refuses to remove one that has.
func reachOfClassEdit(old, updated *clusterv1.ClusterClassSpec) classedit.Reach {
	same := equality.Semantic.DeepEqual
	if !same(commonRecipe(old), commonRecipe(updated)) || variablesReachClusters(old.Variables, updated.Variables) {
		return classedit.Reach{All: true}
	}
	var reach classedit.Reach
	after := workerRecipes(updated)
	for class, was := range workerRecipes(old) {
		if is, kept := after[class]; kept && !same(was, is) {
			reach.Workers = append(reach.Workers, class)
		}
	}
	return reach
}

// reachOfTemplate finds the parts of a class that are made from a template.
func reachOfTemplate(class *clusterv1.ClusterClassSpec, kind schema.GroupKind, name string) classedit.Reach {
	isIt := func(template patchedTemplate) bool { return template.Kind == kind && template.Name == name }
	reach := classedit.Reach{All: slices.ContainsFunc(commonRecipe(class).Templates, isIt)}
	for workers, recipe := range workerRecipes(class) {
		if slices.ContainsFunc(recipe.Templates, isIt) {
			reach.Workers = append(reach.Workers, workers)
		}
	}
	return reach
}

// commonRecipe is that of the parts that every cluster has. It drops what is known not to change them, so that any other field counts.
func commonRecipe(class *clusterv1.ClusterClassSpec) recipe {
	ofInfrastructure := func(match clusterv1.PatchSelectorMatch) bool { return ptr.Deref(match.InfrastructureCluster, false) }
	ofControlPlane := func(match clusterv1.PatchSelectorMatch) bool { return ptr.Deref(match.ControlPlane, false) }
	rest := *class
	templates := slices.Concat(
		takeTemplates(class, ofInfrastructure, &rest.Infrastructure.TemplateRef),
		takeTemplates(class, ofControlPlane, &rest.ControlPlane.TemplateRef, &rest.ControlPlane.MachineInfrastructure.TemplateRef),
	)
	rest.Workers, rest.Variables, rest.Patches = clusterv1.WorkersClass{}, nil, nil
	// These bear only on later upgrades, which the hooks gate, and on the names of new objects.
	rest.KubernetesVersions, rest.Upgrade = nil, clusterv1.ClusterClassUpgrade{}
	rest.Infrastructure.Naming.Template, rest.ControlPlane.Naming.Template = "", ""
	return recipe{Settings: rest, Templates: templates}
}

func workerRecipes(class *clusterv1.ClusterClassSpec) map[classedit.WorkerClass]recipe {
	recipes := map[classedit.WorkerClass]recipe{}
	for _, pool := range class.Workers.MachinePools {
		selects := func(match clusterv1.PatchSelectorMatch) bool {
			return match.MachinePoolClass != nil && namesClass(match.MachinePoolClass.Names, pool.Class)
		}
		made := recipe{Templates: takeTemplates(class, selects, &pool.Bootstrap.TemplateRef, &pool.Infrastructure.TemplateRef)}
		pool.Naming.Template = ""
		made.Settings.Workers.MachinePools = []clusterv1.MachinePoolClass{pool}
		recipes[classedit.WorkerClass{Kind: machinePoolKind, Name: pool.Class}] = made
	}
	for _, deployment := range class.Workers.MachineDeployments {
		selects := func(match clusterv1.PatchSelectorMatch) bool {
			return match.MachineDeploymentClass != nil && namesClass(match.MachineDeploymentClass.Names, deployment.Class)
		}
		made := recipe{Templates: takeTemplates(class, selects, &deployment.Bootstrap.TemplateRef, &deployment.Infrastructure.TemplateRef)}
		deployment.Naming.Template = ""
		made.Settings.Workers.MachineDeployments = []clusterv1.MachineDeploymentClass{deployment}
		recipes[classedit.WorkerClass{Kind: machineDeploymentKind, Name: deployment.Class}] = made
	}
	return recipes
}

// takeTemplates clears the references, and returns their templates with the patches that CAPI applies to each, in order.
func takeTemplates(class *clusterv1.ClusterClassSpec, selects func(clusterv1.PatchSelectorMatch) bool, refs ...*templateRef) []patchedTemplate {
	var templates []patchedTemplate
	for _, ref := range refs {
		template := patchedTemplate{Kind: ref.GroupVersionKind().GroupKind(), Name: ref.Name}
		for _, patch := range class.Patches {
			if patch.External != nil {
				template.Patches = append(template.Patches, appliedPatch{EnabledIf: patch.EnabledIf, External: patch.External})
			}
			for _, definition := range patch.Definitions {
				if selector := definition.Selector; selector.APIVersion != ref.APIVersion || selector.Kind != ref.Kind || !selects(selector.MatchResources) {
					continue
				}
				for _, inline := range definition.JSONPatches {
					template.Patches = append(template.Patches, appliedPatch{EnabledIf: patch.EnabledIf, Inline: inline})
				}
			}
		}
		templates, *ref = append(templates, template), templateRef{}
	}
	return templates
}

// namesClass matches as CAPI does: a name may begin or end with a *.
func namesClass(names []string, class string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		if suffix, ok := strings.CutPrefix(name, "*"); ok {
			return strings.HasSuffix(class, suffix)
		}
		if prefix, ok := strings.CutSuffix(name, "*"); ok {
			return strings.HasPrefix(class, prefix)
		}
		return name == class
	})
}

func workerClassesOf(cluster *clusterv1.Cluster) []classedit.WorkerClass {
	var classes []classedit.WorkerClass
	for _, pool := range cluster.Spec.Topology.Workers.MachinePools {
		classes = append(classes, classedit.WorkerClass{Kind: machinePoolKind, Name: pool.Class})
	}
	for _, deployment := range cluster.Spec.Topology.Workers.MachineDeployments {
		classes = append(classes, classedit.WorkerClass{Kind: machineDeploymentKind, Name: deployment.Class})
	}
	return classes
}
