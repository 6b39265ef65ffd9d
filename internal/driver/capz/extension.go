package capz

import (
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	runtimev1 "sigs.k8s.io/cluster-api/api/runtime/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// +kubebuilder:rbac:groups=runtime.cluster.x-k8s.io,resources=extensionconfigs,resourceNames=sluice,verbs=get;patch

var upgradeHooks = []string{
	"GenerateUpgradePlan", "BeforeClusterUpgrade", "BeforeControlPlaneUpgrade", "AfterControlPlaneUpgrade",
	"BeforeWorkersUpgrade", "AfterWorkersUpgrade", "AfterClusterUpgrade",
}

// Extension says whether CAPI calls Sluice's hooks. With no handler registered, CAPI lets every upgrade through.
type Extension struct {
	// Problem says why it calls none, and is empty if it does.
	Problem    string
	name       string
	namespaces labels.Selector
}

// ProblemIn says why CAPI would not call the hooks for the Clusters of a namespace, or "" if it would.
func (e Extension) ProblemIn(namespace string, namespaceLabels map[string]string) string {
	switch {
	case e.Problem != "":
		return e.Problem
	case e.namespaces == nil:
		return "Sluice has not checked its ExtensionConfig yet"
	case !e.namespaces.Matches(labels.Set(namespaceLabels)):
		return fmt.Sprintf("ExtensionConfig %q does not select namespace %q, so CAPI calls no hook there. Widen its namespaceSelector", e.name, namespace)
	}
	return ""
}

// CheckExtension reads Sluice's ExtensionConfig with a live client, and asks CAPI whether RuntimeSDK is on.
func CheckExtension(ctx context.Context, live client.Client, name string) Extension {
	problem := func(format string, args ...any) Extension { return Extension{Problem: fmt.Sprintf(format, args...)} }
	config := &runtimev1.ExtensionConfig{}
	if err := live.Get(ctx, client.ObjectKey{Name: name}, config); apierrors.IsNotFound(err) {
		return problem("ExtensionConfig %q does not exist, so CAPI calls no hook. Apply Sluice's manifests again", name)
	} else if err != nil {
		return problem("ExtensionConfig %q could not be read: %v", name, err)
	}
	// A status outlives the feature gate, but CAPI's webhook refuses even an empty dry run once the gate is off.
	if err := live.Patch(ctx, config.DeepCopy(), client.RawPatch(types.MergePatchType, []byte("{}")), client.DryRunAll); err != nil {
		if strings.Contains(err.Error(), "RuntimeSDK") {
			return problem("CAPI's RuntimeSDK feature gate is off, so it calls no hook. Set EXP_RUNTIME_SDK=true for CAPI")
		}
		return problem("CAPI could not be asked whether its RuntimeSDK feature gate is on: %v", err)
	}
	if discovered := meta.FindStatusCondition(config.Status.Conditions, runtimev1.ExtensionConfigDiscoveredCondition); discovered == nil {
		return problem("CAPI has not discovered ExtensionConfig %q yet", name)
	} else if discovered.Status != metav1.ConditionTrue {
		return problem("CAPI could not discover ExtensionConfig %q: %s", name, discovered.Message)
	}
	for _, hook := range upgradeHooks {
		if !slices.ContainsFunc(config.Status.Handlers, func(h runtimev1.ExtensionHandler) bool { return h.RequestHook.Hook == hook }) {
			return problem("ExtensionConfig %q has no handler for %s. Point it at Sluice's Service", name, hook)
		}
	}
	selector := config.Spec.NamespaceSelector
	if selector == nil {
		selector = &metav1.LabelSelector{}
	}
	namespaces, err := metav1.LabelSelectorAsSelector(selector)
	if err != nil {
		return problem("ExtensionConfig %q has a namespaceSelector that is not valid: %v", name, err)
	}
	return Extension{name: name, namespaces: namespaces}
}
