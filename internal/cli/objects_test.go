package cli_test

import (
	"cmp"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/driver/capz"
)

const namespace = "shop"

// aks is a cluster with one pool, as the objects of CAPI, CAPZ and ASO describe it.
type aks struct {
	name, group string
	// namespace is that of the ClusterClass, unless it is set.
	namespace string
	// version is that of the control plane. The pool and the topology follow it, unless they have their own.
	version, pool, desired string
	// request is what Git asks for.
	request string
	// class is aks, unless it is set. classRequest is the one that Git asks for.
	class, classRequest string
	// upgrading and azureError are about the pool.
	upgrading                   bool
	azureError                  string
	paused, stopped, ungoverned bool
}

func (a aks) key() client.ObjectKey {
	return client.ObjectKey{Namespace: cmp.Or(a.namespace, namespace), Name: a.name}
}

func (a aks) objects() []client.Object {
	named := func() metav1.ObjectMeta { return metav1.ObjectMeta{Namespace: a.key().Namespace, Name: a.name} }
	owns := func(kind string) capz.ResourcesStatus {
		return capz.ResourcesStatus{Resources: []capz.ResourceStatus{{Resource: capz.Resource{Kind: kind, Name: a.name}}}}
	}
	ready := func() capz.OperationStatus {
		return capz.OperationStatus{ProvisioningState: "Succeeded", Conditions: []capz.Condition{{Condition: metav1.Condition{Type: "Ready", Status: metav1.ConditionTrue}}}}
	}
	poolVersion := cmp.Or(a.pool, a.version)

	cluster := &clusterv1.Cluster{ObjectMeta: named()}
	cluster.UID, cluster.Labels = types.UID(a.name), map[string]string{"fleet": "shop", api.GroupLabel: cmp.Or(a.group, strings.TrimRight(a.name, "-0123456789"))}
	if a.ungoverned {
		cluster.Labels = nil
	}
	if a.request != "" {
		metav1.SetMetaDataAnnotation(&cluster.ObjectMeta, api.RequestedVersionAnnotation, a.request)
	}
	if a.classRequest != "" {
		metav1.SetMetaDataAnnotation(&cluster.ObjectMeta, api.RequestedClassAnnotation, a.classRequest)
	}
	cluster.Spec.Paused = &a.paused
	cluster.Spec.Topology = clusterv1.Topology{ClassRef: clusterv1.ClusterClassRef{Namespace: namespace, Name: cmp.Or(a.class, "aks")}, Version: cmp.Or(a.desired, a.version)}
	cluster.Spec.ControlPlaneRef = clusterv1.ContractVersionedObjectReference{Kind: "AzureASOManagedControlPlane", Name: a.name}

	managed := &capz.ManagedCluster{ObjectMeta: named(), Spec: capz.ManagedClusterSpec{KubernetesVersion: a.version, Location: "westeurope"}}
	managed.Status = capz.ManagedClusterStatus{OperationStatus: ready(), CurrentKubernetesVersion: a.version}
	managed.Status.AutoUpgradeProfile.NodeOSUpgradeChannel = "SecurityPatch"
	if a.stopped {
		managed.Status.PowerState.Code = "Stopped"
	}

	machinePool := &clusterv1.MachinePool{ObjectMeta: named(), Spec: clusterv1.MachinePoolSpec{ClusterName: a.name}}
	machinePool.Labels = map[string]string{clusterv1.ClusterNameLabel: a.name, clusterv1.ClusterTopologyMachinePoolNameLabel: "user"}
	machinePool.Spec.Template.Spec.Version, machinePool.Spec.Template.Spec.InfrastructureRef.Name = poolVersion, a.name

	pool := &capz.ManagedClustersAgentPool{ObjectMeta: named(), Spec: capz.AgentPoolSpec{AzureName: "user", OrchestratorVersion: poolVersion}}
	pool.Status = capz.AgentPoolStatus{OperationStatus: ready(), CurrentOrchestratorVersion: poolVersion, NodeImageVersion: "AKSUbuntu-2204gen2containerd-202601.07.0"}
	switch condition := &pool.Status.Conditions[0]; {
	case a.azureError != "":
		pool.Status.ProvisioningState = "Failed"
		condition.Status, condition.Severity, condition.Reason, condition.Message = metav1.ConditionFalse, "Warning", "UpgradeFailed", a.azureError
	case a.upgrading:
		condition.Status, condition.Severity, condition.Reason, condition.Message = metav1.ConditionFalse, "Info", "Reconciling", "The resource is being reconciled"
	}

	return []client.Object{
		cluster, managed, machinePool, pool,
		&capz.AzureASOManagedControlPlane{ObjectMeta: named(), Spec: capz.ControlPlaneSpec{Version: a.version}, Status: owns("ManagedCluster")},
		&capz.AzureASOManagedMachinePool{ObjectMeta: named(), Status: owns("ManagedClustersAgentPool")},
	}
}

func catalog() *api.VersionCatalog {
	c := &api.VersionCatalog{ObjectMeta: metav1.ObjectMeta{Name: "westeurope"}}
	for _, v := range []api.Version{"v1.33.6", "v1.33.7", "v1.33.8", "v1.34.5", "v1.34.6", "v1.35.1", "v1.35.2"} {
		c.Status.Versions = append(c.Status.Versions, api.OfferedVersion{Version: v})
	}
	api.Summarize(&c.Status.Conditions, api.ReadyCondition, api.Causef(api.ReasonReadFromAzure, "Read from Azure"), 1, monday)
	return c
}

const shopStrategy = `
metadata: {name: shop}
spec:
  versionSource: UpdateRun
  clusterSelector: {matchLabels: {fleet: shop}}
  stages:
  - name: dev
    afterGates: [{name: bake, soak: 2h}]
  - name: staging
  - name: prod
    beforeGates: [{name: change-board, appliesTo: [Minor], approval: {minApprovals: 2}}]
    windows: [{start: "08:00", duration: 12h}]
    groups:
    - {name: eu, maxConcurrency: 2}
    - {name: us}
`

func shopClusters() []aks {
	clusters := []aks{{name: "eu-1", version: "v1.33.6"}, {name: "legacy", group: "us", version: "v1.31.13"}, {name: "lab", version: "v1.35.2"}}
	for _, name := range []string{"dev-1", "dev-2", "staging-1", "eu-2", "eu-3", "eu-4", "eu-5", "us-1", "us-2"} {
		clusters = append(clusters, aks{name: name, version: "v1.33.8"})
	}
	return clusters
}
