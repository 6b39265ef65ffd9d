package capz

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// +kubebuilder:rbac:groups=infrastructure.cluster.x-k8s.io,resources=azureasomanagedclustertemplates;azureasomanagedcontrolplanetemplates;azureasomanagedmachinepooltemplates,verbs=get

// class is a ClusterClass as a rebase needs it. One that does not exist is empty.
type class struct {
	*clusterv1.ClusterClass
	revision api.Revision
	// notReady says why no cluster can be given the class yet.
	notReady string
}

// readClass hashes what a class and its templates make of a cluster.
func readClass(ctx context.Context, live client.Reader, key fleet.Key) (class, error) {
	read := class{ClusterClass: &clusterv1.ClusterClass{}}
	if err := live.Get(ctx, key, read.ClusterClass); apierrors.IsNotFound(err) {
		read.notReady = fmt.Sprintf("There is no ClusterClass %q in namespace %q", key.Name, key.Namespace)
		return read, nil
	} else if err != nil {
		return read, err
	}
	if kind := read.Spec.ControlPlane.TemplateRef.Kind; kind != controlPlaneKind+"Template" {
		read.notReady = fmt.Sprintf("ClusterClass %s has a %s, and CAPI cannot change the kind of a control plane", key, kind)
		return read, nil
	}
	spec := read.Spec
	spec.Upgrade, spec.KubernetesVersions = clusterv1.ClusterClassUpgrade{}, nil // these change no cluster, and are edited in place
	contents := []string{jsonOf(spec)}
	for _, reference := range azureTemplatesOf(read.ClusterClass) {
		template := &unstructured.Unstructured{}
		template.SetGroupVersionKind(reference.GroupVersionKind())
		err := live.Get(ctx, client.ObjectKey{Namespace: key.Namespace, Name: reference.Name}, template)
		if apierrors.IsNotFound(err) || meta.IsNoMatchError(err) {
			read.notReady = fmt.Sprintf("ClusterClass %s names the %s %q, which does not exist", key, reference.Kind, reference.Name)
			return read, nil
		} else if err != nil {
			return read, err
		}
		contents = append(contents, jsonOf(template.Object["spec"]))
	}
	read.revision, read.notReady = api.Revision(fleet.Hash(contents...)), unreconciled(read.ClusterClass)
	return read, nil
}

// azureTemplatesOf leaves out the bootstrap templates, which AKS does not use.
func azureTemplatesOf(class *clusterv1.ClusterClass) []clusterv1.ClusterClassTemplateReference {
	references := []clusterv1.ClusterClassTemplateReference{class.Spec.Infrastructure.TemplateRef, class.Spec.ControlPlane.TemplateRef}
	for _, pool := range class.Spec.Workers.MachinePools {
		if !slices.Contains(references, pool.Infrastructure.TemplateRef) {
			references = append(references, pool.Infrastructure.TemplateRef)
		}
	}
	return references
}

// unreconciled is empty once CAPI has read the class. Until then its admission lets any variables through, and a dry run would show nothing.
func unreconciled(class *clusterv1.ClusterClass) string {
	ready := meta.FindStatusCondition(class.Status.Conditions, clusterv1.ClusterClassVariablesReadyCondition)
	switch {
	case ready == nil || class.Status.ObservedGeneration != class.Generation:
		return fmt.Sprintf("CAPI has not reconciled ClusterClass %s yet. If this lasts, see its conditions, and that all its templates exist", client.ObjectKeyFromObject(class))
	case !meta.IsStatusConditionTrue(class.Status.Conditions, ready.Type):
		return fmt.Sprintf("CAPI cannot use the variables of ClusterClass %s: %s", client.ObjectKeyFromObject(class), oneLine(ready.Message))
	}
	return ""
}

// definitionsOf goes by the status, which also has the variables of external patches. It is nil for a variable that the class lacks.
func definitionsOf(class *clusterv1.ClusterClass, variable string) []clusterv1.ClusterClassStatusVariableDefinition {
	for i := range class.Status.Variables {
		if class.Status.Variables[i].Name == variable {
			return class.Status.Variables[i].Definitions
		}
	}
	return nil
}

// isDefault reports whether a variable has the value that the class gives it.
func isDefault(class *clusterv1.ClusterClass, variable clusterv1.ClusterVariable) bool {
	definitions := definitionsOf(class, variable.Name)
	if len(definitions) == 0 || definitions[0].Schema.OpenAPIV3Schema.Default == nil {
		return false
	}
	var value, byDefault any
	isJSON := json.Unmarshal(variable.Value.Raw, &value) == nil && json.Unmarshal(definitions[0].Schema.OpenAPIV3Schema.Default.Raw, &byDefault) == nil
	return isJSON && reflect.DeepEqual(value, byDefault)
}

func jsonOf[T any](value T) string {
	text, _ := json.Marshal(value) // it has been read from JSON
	return string(text)
}
