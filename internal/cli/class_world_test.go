package cli_test

import (
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/cli/fleetstate"
	"github.com/capz-sluice/sluice/internal/driver/capz"
)

const classRun = "shop-aks-v2"

var classStrategy = strings.Replace(shopStrategy, "[Minor]", "[Minor, ClusterClass]", 1)

// withClasses is a world that has the classes aks, aks-small and aks-v2, whole and reconciled.
func withClasses(t *testing.T, source api.VersionSource, clusters ...aks) *world {
	w := newWorld(t, strings.Replace(classStrategy, "UpdateRun", string(source), 1), clusters...)
	w.check(w.Delete(t.Context(), &clusterv1.ClusterClass{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "aks"}}))
	for _, name := range []string{"aks", "aks-small", "aks-v2"} {
		class := &clusterv1.ClusterClass{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
		class.Spec.Infrastructure.TemplateRef = w.addTemplate("AzureASOManagedClusterTemplate", name)
		class.Spec.ControlPlane.TemplateRef = w.addTemplate("AzureASOManagedControlPlaneTemplate", name)
		class.Status.Conditions = []metav1.Condition{{Type: clusterv1.ClusterClassVariablesReadyCondition, Status: metav1.ConditionTrue}}
		w.check(w.Create(t.Context(), class))
	}
	return w
}

func (w *world) addTemplate(kind, name string) clusterv1.ClusterClassTemplateReference {
	reference, template := clusterv1.ClusterClassTemplateReference{APIVersion: "infrastructure.cluster.x-k8s.io/v1beta1", Kind: kind, Name: name}, &unstructured.Unstructured{}
	template.SetGroupVersionKind(reference.GroupVersionKind())
	template.SetNamespace(namespace)
	template.SetName(name)
	w.check(w.Create(w.t.Context(), template))
	return reference
}

func classClusters() []aks {
	return []aks{
		{name: "dev-1", version: "v1.34.6"}, {name: "dev-2", version: "v1.34.6"}, {name: "staging-1", version: "v1.34.6"},
		{name: "eu-1", version: "v1.34.6"}, {name: "us-1", version: "v1.34.6", class: "aks-small"},
	}
}

func lacksVariable(cluster string) error {
	return apierrors.NewInvalid(clusterv1.GroupVersion.WithKind("Cluster").GroupKind(), cluster, field.ErrorList{
		field.Required(field.NewPath("spec", "topology", "variables"), `required variable "subnet" must be set`),
	})
}

// admitCluster answers a person's patch as RBAC, CAPI and Sluice's admission would.
func (w *world) admitCluster(cluster *clusterv1.Cluster) error {
	if w.mayNotPatchClusters {
		return forbidden("clusters")
	}
	if capz.ClassRequestOf(cluster).Class == cluster.GetClassKey() {
		capz.ClassRequest{}.Record(cluster)
	}
	return w.capiRefuses[cluster.Name]
}

// tryRebases makes the manager's dry runs, for every run to a class.
func (w *world) tryRebases(state *fleetstate.State) {
	reader := capz.NewRebaseReader(w)
	for i := range state.Runs.Items {
		for _, member := range state.Members {
			if class := state.Runs.Items[i].Spec.Upgrade.ClusterClass.Name; class != "" {
				trial := reader.Try(w.t.Context(), member.Cluster, member.ClassNamed(class))
				trial.Time = w.clock.Now()
				member.Trials = append(member.Trials, trial)
			}
		}
	}
}

// reach has a cluster's class step meet a condition, and wait for what comes next.
func (w *world) reach(name, condition, confirmed string, next api.Cause) {
	permit := w.state().Member(w.clusters[name].key()).Permits.Latest()
	meta.SetStatusCondition(&permit.Status.Conditions, metav1.Condition{Type: condition, Status: metav1.ConditionTrue, Reason: string(api.ReasonConfirmed), Message: confirmed})
	w.check(w.Update(w.t.Context(), permit))
	w.setStep(name, api.PermitUpdating, next, "")
	w.reconcile()
}

// makeAutomaticRuns creates the runs that the manager makes for requests.
func (w *world) makeAutomaticRuns() {
	result, _ := planObserved(w.state(), w.sick, w.clock.Now())
	for _, run := range result.NewRuns {
		w.admit(run)
		w.check(w.Create(w.t.Context(), run))
	}
}
