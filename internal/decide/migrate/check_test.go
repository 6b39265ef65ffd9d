package migrate

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/nodepool"
)

func withEmptyDir(pod *corev1.Pod) *corev1.Pod {
	pod.Spec.Volumes = []corev1.Volume{{VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}}}
	return pod
}

func (w *world) addDatabase(zone string) *corev1.PersistentVolume {
	w.addPod("db", "old-2").Spec.Volumes = []corev1.Volume{{VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: "data"}}}}
	inZone := corev1.NodeSelectorRequirement{Key: diskZoneLabel, Operator: corev1.NodeSelectorOpIn, Values: []string{zone}}
	w.volumes = []corev1.PersistentVolume{{Spec: corev1.PersistentVolumeSpec{
		ClaimRef:     &corev1.ObjectReference{Namespace: "web", Name: "data"},
		NodeAffinity: &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{inZone}}}}},
	}}}
	return &w.volumes[0]
}

func (w *world) labelOldPool() {
	w.Topology.Pools[0].Overrides["nodeLabels"] = []byte(`{"team": "web"}`)
	for i := range w.nodes {
		w.nodes[i].Labels["team"] = "web"
	}
}

func TestRefusals(t *testing.T) {
	for name, test := range map[string]struct {
		arrange func(*world)
		reason  api.Reason
		words   []string
	}{
		"no such pool":          {func(w *world) { w.Migration.Spec.PoolName = "odd" }, api.ReasonPoolNotFound, []string{`"odd"`, "It has: old"}},
		"no ClusterClass":       {func(w *world) { w.Cluster.Unsupported = "The cluster has no ClusterClass" }, api.ReasonUnsupported, []string{"no ClusterClass"}},
		"pools owned by Flux":   {func(w *world) { w.Topology.Owner = "kustomize-controller" }, api.ReasonTopologyOwned, []string{"kustomize-controller", "Manual"}},
		"fixed pool names":      {func(w *world) { w.Topology.NamesPools = false }, api.ReasonInvalidPool, []string{"topologyName"}},
		"another name in Azure": {func(w *world) { w.Cluster.Pools[0].Name = "pool0" }, api.ReasonInvalidPool, []string{"topologyName"}},
		"name in the topology":  {func(w *world) { w.Topology.Pools = append(w.Topology.Pools, nodepool.Entry{Name: "new"}) }, api.ReasonInvalidPool, []string{"already has"}},
		"name in Azure":         {func(w *world) { w.azure.Pools = append(w.azure.Pools, fleet.AzurePool{Name: "new"}) }, api.ReasonInvalidPool, []string{"Azure already has"}},
		"adopted pool": {func(w *world) {
			w.Topology.Variables = variables(`{"reconcilePolicy": "detach-on-delete"}`)
		}, api.ReasonInvalidPool, []string{"would stay in Azure", "manage"}},
		"long Windows name": {func(w *world) {
			w.Cluster.Pools[0].System, w.Migration.Spec.To.Name = false, "windows"
			for i := range w.nodes {
				w.nodes[i].Labels[corev1.LabelOSStable] = "windows"
			}
		}, api.ReasonInvalidPool, []string{"at most 6"}},
		"System on Windows":       {func(w *world) { w.set("osSKU", `"Windows2022"`) }, api.ReasonInvalidPool, []string{"Linux"}},
		"System on B-series":      {func(w *world) { w.set("vmSize", `"Standard_B2s"`) }, api.ReasonInvalidPool, []string{"B-series"}},
		"System on little memory": {func(w *world) { w.set("vmSize", `"Standard_Tiny"`) }, api.ReasonInvalidPool, []string{"4 GB"}},
		"System with few pods":    {func(w *world) { w.set("maxPods", "29") }, api.ReasonInvalidPool, []string{"30"}},
		"System scaling to zero":  {func(w *world) { w.set("autoscaling", `{"minCount": 0, "maxCount": 3}`) }, api.ReasonInvalidPool, []string{"minCount"}},
		"unknown size":            {func(w *world) { w.set("vmSize", `"Standard_X"`) }, api.ReasonInvalidPool, []string{"Standard_X", "westeurope"}},
		"family quota": {func(w *world) {
			w.set("vmSize", `"Standard_D8s_v5"`)
			w.azure.Quota.Left["dsv5"] = 23
		}, api.ReasonInsufficientQuota, []string{"24 vCPUs", `"DSv5"`, "23 left"}},
		"regional quota": {func(w *world) { w.azure.Quota.Left["cores"] = 5 }, api.ReasonInsufficientQuota, []string{"6 vCPUs", `"cores"`}},
		"budget that needs all": {func(w *world) {
			w.addPod("cart", "old-1")
			w.addBudget("cart", "cart", 1)
		}, api.ReasonBudgetBlocks, []string{"web/cart-1", "PodDisruptionBudget web/cart"}},
		"a budget on which another finding is accepted": {func(w *world) {
			w.addPod("cart", "old-1")
			w.addBudget("cart", "cart", 1).Annotations = map[string]string{api.AcceptFindingsAnnotation: "InsufficientQuota"}
		}, api.ReasonBudgetBlocks, []string{"sluice.dev/accept-findings=BlockingDisruptionBudget"}},
		"two budgets": {func(w *world) {
			w.addService()
			w.addBudget("more", "cart", 1)
		}, api.ReasonBudgetBlocks, []string{"web/cart, web/more"}},
		"bare pod":             {func(w *world) { w.addPod("debug", "old-1").OwnerReferences = nil }, api.ReasonUnmanagedPods, []string{"web/debug-1"}},
		"emptyDir":             {func(w *world) { withEmptyDir(w.addPod("cache", "old-1")) }, api.ReasonLocalData, []string{"web/cache-1", "deleteEmptyDirData"}},
		"local volume":         {func(w *world) { w.addDatabase("westeurope-3").Spec.Local = &corev1.LocalVolumeSource{} }, api.ReasonLocalData, []string{"web/db-1"}},
		"selects the old pool": {func(w *world) { w.addPod("api", "old-0").Spec.NodeSelector = map[string]string{"agentpool": "old"} }, api.ReasonUnschedulablePods, []string{"web/api-1", "selector"}},
		"selects a dropped label": {func(w *world) {
			w.labelOldPool()
			w.addPod("api", "old-0").Spec.NodeSelector = map[string]string{"team": "web"}
			w.set("nodeLabels", `{"tier": "gold"}`)
		}, api.ReasonUnschedulablePods, []string{"web/api-1"}},
		"new taint": {func(w *world) {
			w.addPod("api", "old-0")
			w.set("nodeTaints", `["gpu=true:NoSchedule"]`)
		}, api.ReasonUnschedulablePods, []string{"web/api-1", "taint"}},
		"volume in a dropped zone": {func(w *world) {
			w.addDatabase("westeurope-3")
			w.set("zones", `["1", "2"]`)
		}, api.ReasonUnschedulablePods, []string{"web/db-1", "zone"}},
		"several at once": {func(w *world) {
			w.addPod("debug", "old-1").OwnerReferences = nil
			withEmptyDir(w.addPod("cache", "old-1"))
		}, api.ReasonLocalData, []string{"web/debug-1", "web/cache-2"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			test.arrange(w)
			pools := w.Topology.Names()
			w.stays(api.MigrationFailed, test.reason, append(test.words, "Nothing was changed", "--retry")...)
			w.wantUntouched()
			w.wantPools(pools...)
		})
	}
}

func TestWhatIsNotRefused(t *testing.T) {
	for name, arrange := range map[string]func(*world){
		"quota that just fits": func(w *world) { w.azure.Quota.Left["cores"] = 6 },
		"B-series for a User pool": func(w *world) {
			w.Cluster.Pools[0].System = false
			w.set("vmSize", `"Standard_B2s"`)
		},
		"emptyDir, accepted": func(w *world) {
			withEmptyDir(w.addPod("cache", "old-1"))
			w.Migration.Spec.Drain.DeleteEmptyDirData = true
		},
		"emptyDir, safe to evict": func(w *world) {
			withEmptyDir(w.addPod("cache", "old-1")).Annotations = map[string]string{safeToEvictAnnotation: "true"}
		},
		"emptyDir of AKS's own": func(w *world) {
			pod := withEmptyDir(w.addPod("coredns", "old-1"))
			pod.Namespace, pod.Labels[managedByLabel] = metav1.NamespaceSystem, "aks"
		},
		"volume in a zone that stays": func(w *world) { w.addDatabase("westeurope-3") },
		"selects a copied label": func(w *world) {
			w.labelOldPool()
			w.addPod("api", "old-0").Spec.NodeSelector = map[string]string{"team": "web", corev1.LabelOSStable: "linux"}
		},
		"tolerates the new taint": func(w *world) {
			w.addPod("api", "old-0").Spec.Tolerations = []corev1.Toleration{{Key: "gpu", Operator: corev1.TolerationOpExists}}
			w.set("nodeTaints", `["gpu=true:NoSchedule"]`)
		},
		"a broken old pool": func(w *world) {
			w.azure.Pools[0].State, w.Cluster.Pools[0].Synced = fleet.Failed, false
			w.node("old-1").Status.Conditions = nil
		},
		"a budget elsewhere": func(w *world) {
			w.addPod("cart", "old-1")
			w.addBudget("other", "cart", 1).Namespace = "other"
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			arrange(w)
			w.until(api.ReasonCompleted)
		})
	}
}

func TestRefusedMigrationIsCheckedAgainOnRetry(t *testing.T) {
	w := newWorld(t)
	w.addPod("debug", "old-1").OwnerReferences = nil
	w.until(api.ReasonUnmanagedPods)
	w.pods = nil
	w.stays(api.MigrationFailed, api.ReasonUnmanagedPods)
	w.retry()
	w.until(api.ReasonCompleted)
}

func TestCheckNamesEveryPod(t *testing.T) {
	w := newWorld(t)
	for range 5 {
		w.addPod("debug", "old-1").OwnerReferences = nil
	}
	if preview := Check(w.State, w.now); preview.Checked || preview.Refused() {
		t.Errorf("without an observation: %+v", preview)
	}
	w.perform(Decide(w.State, w.now).Work)
	preview := Check(w.State, w.now)
	want := []string{"web/debug-1", "web/debug-2", "web/debug-3", "web/debug-4", "web/debug-5"}
	if !preview.Refused() || preview.Nodes != 3 || preview.Pods != 5 || !slices.Equal(preview.Problems[0].Pods, want) {
		t.Errorf("got %+v", preview)
	}
	w.wantUntouched()
}

func TestCountOfTheCopy(t *testing.T) {
	for name, test := range map[string]struct {
		arrange func(*world)
		want    *int32
	}{
		"fixed":                  {func(*world) {}, new(int32(3))},
		"autoscaled":             {func(w *world) { w.Topology.Pools[0].Autoscaled = true }, nil},
		"autoscaled from now on": {func(w *world) { w.set("autoscaling", `{"minCount": 1, "maxCount": 5}`) }, nil},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			test.arrange(w)
			w.until(api.ReasonProvisioning)
			if got := w.last.Add.Replicas; (got == nil) != (test.want == nil) || got != nil && *got != *test.want {
				t.Errorf("got replicas %v, want %v", got, test.want)
			}
		})
	}
}

func TestAnAcceptedFindingDoesNotRefuseAMigration(t *testing.T) {
	guard := func(w *world) *policyv1.PodDisruptionBudget {
		w.addPod("db", "old-1")
		return w.addBudget("primary", "db", 1)
	}
	for name, arrange := range map[string]func(*world){
		"on the budget": func(w *world) {
			guard(w).Annotations = map[string]string{api.AcceptFindingsAnnotation: "BlockingDisruptionBudget"}
		},
		"on the Cluster": func(w *world) { guard(w); w.Cluster.Accepted = fleet.Accepted{fleet.BlockingDisruptionBudget} },
		"quota": func(w *world) {
			w.azure.Quota.Left["cores"], w.Cluster.Accepted = 5, fleet.Accepted{fleet.InsufficientQuota}
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			arrange(w)
			w.until(api.ReasonDraining)
		})
	}
}
