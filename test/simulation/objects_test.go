package simulation

import (
	"cmp"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimev1 "sigs.k8s.io/cluster-api/api/runtime/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/driver/capz"
	"github.com/capz-sluice/sluice/test/memapi"
)

// This file has the objects that CAPI, CAPZ and ASO keep.

const (
	extensionName = "sluice"
	className     = "aks"
	region        = "westeurope"
	vmSize        = "Standard_D4s_v5"
)

func (w *world) installCAPI() {
	class := &clusterv1.ClusterClass{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: className}}
	class.Spec.Patches = []clusterv1.ClusterClassPatch{{Definitions: []clusterv1.PatchDefinition{{
		JSONPatches: []clusterv1.JSONPatch{{ValueFrom: &clusterv1.JSONPatchValue{Variable: "builtin.machinePool.topologyName"}}},
	}}}}
	if w.fleet.listed {
		for _, v := range offered {
			class.Spec.KubernetesVersions = append(class.Spec.KubernetesVersions, v.String())
		}
	} else {
		class.Spec.Upgrade.External.GenerateUpgradePlanExtension = capz.PlanHandler + "." + extensionName
	}
	config := &runtimev1.ExtensionConfig{ObjectMeta: metav1.ObjectMeta{Name: extensionName}}
	config.Status.Conditions = []metav1.Condition{{Type: runtimev1.ExtensionConfigDiscoveredCondition, Status: metav1.ConditionTrue}}
	for _, hook := range []string{generatePlan, beforeCluster, beforeControlPlane, afterControlPlane, beforeWorkers, afterWorkers, afterCluster} {
		config.Status.Handlers = append(config.Status.Handlers, runtimev1.ExtensionHandler{RequestHook: runtimev1.GroupVersionHook{Hook: hook}})
	}
	for _, object := range []client.Object{&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}}, class, config} {
		w.api.Put(object)
	}
}

// object returns the stored Cluster, which must not be changed.
func (c *cluster) object() *clusterv1.Cluster {
	return memapi.Find[*clusterv1.Cluster](c.w.api, c.key())
}

func (c *cluster) acceptsStrayPool() bool {
	return strings.Contains(c.object().Annotations[api.AcceptFindingsAnnotation], "UnmanagedPool")
}

func (c *cluster) keyOf(p *part) client.ObjectKey {
	return client.ObjectKey{Namespace: namespace, Name: c.name + "-" + cmp.Or(p.name, "cp")}
}

// metaOf is for all the objects of a part. Those of ASO name their owner.
func (c *cluster) metaOf(p *part, ownerKind string) metav1.ObjectMeta {
	meta := metav1.ObjectMeta{Namespace: namespace, Name: c.keyOf(p).Name, Labels: map[string]string{clusterv1.ClusterNameLabel: c.name}}
	if ownerKind != "" {
		meta.OwnerReferences = []metav1.OwnerReference{{Kind: ownerKind, Name: meta.Name, Controller: new(true)}}
		meta.Name = c.asoKeyOf(p).Name
	}
	return meta
}

func embedded(kind, name string) capz.ResourcesStatus {
	return capz.ResourcesStatus{Resources: []capz.ResourceStatus{{Resource: capz.Resource{Kind: kind, Name: name}, Ready: true}}}
}

func (c *cluster) createObjects(m member) {
	const kind = "AzureASOManagedControlPlane"
	p := c.controlPlane
	object := &clusterv1.Cluster{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: c.name, Labels: map[string]string{
		fleetLabel: cmp.Or(m.fleet, c.w.fleet.strategyNames()[0]), api.GroupLabel: string(m.group), zoneLabel: cmp.Or(m.zone, c.name),
	}}}
	object.Spec.ControlPlaneRef = clusterv1.ContractVersionedObjectReference{Kind: kind, Name: c.keyOf(p).Name}
	object.Spec.Topology = clusterv1.Topology{ClassRef: clusterv1.ClusterClassRef{Name: className}, Version: p.asked.String()}
	for _, name := range []string{"system", "user"} {
		object.Spec.Topology.Workers.MachinePools = append(object.Spec.Topology.Workers.MachinePools, clusterv1.MachinePoolTopology{Class: name, Name: name, Replicas: new(int32(nodesInPool))})
	}
	if m.classless {
		object.Spec.Topology = clusterv1.Topology{}
	}
	object.Status.Initialization.ControlPlaneInitialized = new(true)
	if m.uid != "" {
		object.UID, object.Generation = m.uid, 1
	}
	c.w.api.Put(object)
	c.w.api.Put(&capz.AzureASOManagedControlPlane{
		ObjectMeta: c.metaOf(p, ""), Spec: capz.ControlPlaneSpec{Version: p.asked.String()}, Status: embedded("ManagedCluster", c.keyOf(p).Name),
	})
	c.w.api.Put(&capz.ManagedCluster{ObjectMeta: c.metaOf(p, kind), Spec: capz.ManagedClusterSpec{KubernetesVersion: p.asked.String()[1:], Location: region}})
	c.publishStatus(p, ready)
}

func (c *cluster) machinePool(p *part) *clusterv1.MachinePool {
	pool := &clusterv1.MachinePool{ObjectMeta: c.metaOf(p, ""), Spec: clusterv1.MachinePoolSpec{ClusterName: c.name, Replicas: new(p.count)}}
	if !c.classless {
		pool.Labels[clusterv1.ClusterTopologyMachinePoolNameLabel] = p.name
	}
	pool.Spec.Template.Spec = clusterv1.MachineSpec{Version: p.asked.String(), InfrastructureRef: clusterv1.ContractVersionedObjectReference{Kind: "AzureASOManagedMachinePool", Name: pool.Name}}
	return pool
}

func (c *cluster) createPoolObjects(p *part) {
	pool, mode := c.machinePool(p), "User"
	if p.name == "system" {
		mode = "System"
	}
	c.w.api.Put(pool)
	c.w.api.Put(&capz.AzureASOManagedMachinePool{ObjectMeta: c.metaOf(p, ""), Status: embedded("ManagedClustersAgentPool", c.asoKeyOf(p).Name)})
	c.w.api.Put(&capz.ManagedClustersAgentPool{
		ObjectMeta: c.metaOf(p, "AzureASOManagedMachinePool"),
		Spec:       capz.AgentPoolSpec{AzureName: p.name, OrchestratorVersion: p.asked.String()[1:], Mode: mode, VMSize: vmSize},
	})
	c.publishStatus(p, reconciling)
}

func (c *cluster) removePoolObjects(p *part) {
	meta := c.metaOf(p, "")
	c.w.api.Remove(c.asoObject(p))
	c.w.api.Remove(&capz.AzureASOManagedMachinePool{ObjectMeta: meta})
	c.w.api.Remove(&clusterv1.MachinePool{ObjectMeta: meta})
}

func (c *cluster) removeObjects() {
	c.w.api.Remove(c.object())
	for _, p := range c.pools {
		c.removePoolObjects(p)
	}
	c.w.api.Remove(&capz.ManagedCluster{ObjectMeta: c.metaOf(c.controlPlane, "")})
	c.w.api.Remove(&capz.AzureASOManagedControlPlane{ObjectMeta: c.metaOf(c.controlPlane, "")})
}

// put changes an object as its own controller would, with no admission.
func put[T client.Object](w *world, key client.ObjectKey, change func(T)) {
	object := memapi.Find[T](w.api, key).DeepCopyObject().(T)
	change(object)
	w.api.Put(object)
}

// publishSpec leaves ASO's Ready condition as it is, about the generation before.
func (c *cluster) publishSpec(p *part) {
	text := p.asked.String()
	if p == c.controlPlane {
		put(c.w, c.keyOf(p), func(o *capz.AzureASOManagedControlPlane) { o.Spec.Version = text })
		put(c.w, c.keyOf(p), func(o *capz.ManagedCluster) { o.Spec.KubernetesVersion = text[1:] })
		return
	}
	put(c.w, c.keyOf(p), func(o *clusterv1.MachinePool) { o.Spec.Template.Spec.Version = text })
	put(c.w, c.asoKeyOf(p), func(o *capz.ManagedClustersAgentPool) { o.Spec.OrchestratorVersion = text[1:] })
}

// ASO's Ready conditions.
var (
	ready           = capz.Condition{Condition: metav1.Condition{Status: metav1.ConditionTrue, Reason: "Succeeded"}}
	reconciling     = capz.Condition{Condition: metav1.Condition{Status: metav1.ConditionFalse, Reason: "Reconciling"}, Severity: "Info"}
	upgradeRefused  = capz.Condition{Condition: metav1.Condition{Status: metav1.ConditionFalse, Reason: "UnsatisfiablePDB", Message: "a budget allows no eviction"}, Severity: "Error"}
	upgradeCanceled = capz.Condition{Condition: metav1.Condition{Status: metav1.ConditionFalse, Reason: "Canceled", Message: "the operation was canceled"}, Severity: "Warning"}
	queued          = capz.Condition{Condition: metav1.Condition{Status: metav1.ConditionFalse, Reason: "OperationNotAllowed", Message: "another operation is in progress"}, Severity: "Warning"}
	upgradeFailed   = capz.Condition{Condition: metav1.Condition{Status: metav1.ConditionFalse, Reason: "UpgradeFailed", Message: "a drain timed out"}, Severity: "Warning"}
)

func (c *cluster) publishStatus(p *part, condition capz.Condition) {
	if c.isClaimed(p) {
		return
	}
	if condition.Status == metav1.ConditionTrue && p.settings.isUnsent() {
		condition = reconciling // what has ended was about an earlier generation
		c.later(p, 0, time.Second, func() { c.wakeASO(p) })
	}
	operation := func(generation int64) capz.OperationStatus {
		condition.Type, condition.ObservedGeneration, condition.LastTransitionTime = "Ready", generation, metav1.NewTime(time.Now().Truncate(time.Second))
		return capz.OperationStatus{ProvisioningState: p.state, Conditions: []capz.Condition{condition}}
	}
	if p == c.controlPlane {
		put(c.w, c.keyOf(p), func(o *capz.ManagedCluster) {
			o.Status.OperationStatus, o.Status.CurrentKubernetesVersion = operation(o.Generation), p.shown.String()[1:]
			if !c.forcedUntil.IsZero() {
				o.Status.UpgradeSettings.OverrideSettings = &capz.OverrideSettings{ForceUpgrade: true, Until: c.forcedUntil.Format(time.RFC3339)}
			} else {
				o.Status.UpgradeSettings.OverrideSettings = nil
			}
			o.Status.ID = "/subscriptions/s/resourceGroups/g/providers/Microsoft.ContainerService/managedClusters/" + c.name
		})
		return
	}
	put(c.w, c.asoKeyOf(p), func(o *capz.ManagedClustersAgentPool) {
		o.Status.OperationStatus, o.Status.CurrentOrchestratorVersion = operation(o.Generation), p.shown.String()[1:]
		o.Status.Count, o.Status.NodeImageVersion = nodesInPool, string(imageName(p.image))
	})
}
