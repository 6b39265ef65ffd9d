package capz

import (
	"bytes"
	"os"
	goruntime "runtime"
	"testing"
	"time"

	aks "github.com/Azure/azure-service-operator/v2/api/containerservice/v1api20250801"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/util/json"
	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/capz-sluice/sluice/internal/driver/capz/realtypes"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// specimen returns the JSON of one cluster's CAPI, CAPZ and ASO objects, as the scale rig has them.
func specimen(g Gomega) (objects [][]byte) {
	text, err := os.ReadFile("../../../test/scale/testdata/specimen.jsonl")
	g.Expect(err).NotTo(HaveOccurred())
	for line := range bytes.Lines(text) {
		var header metav1.TypeMeta
		g.Expect(json.Unmarshal(line, &header)).To(Succeed())
		if realtypes.Scheme.Recognizes(header.GroupVersionKind()) {
			objects = append(objects, line)
		}
	}
	g.Expect(objects).To(HaveLen(9), "a Cluster, two objects for its control plane, and three for each of two pools")
	return objects
}

// caching is one way from the API server's JSON into the cache.
type caching struct {
	scheme    *runtime.Scheme
	transform func(any) (any, error)
}

func slimScheme(g Gomega) *runtime.Scheme {
	scheme := runtime.NewScheme()
	g.Expect(AddToScheme(scheme)).To(Succeed())
	return scheme
}

func keepWhole(object any) (any, error) { return object, nil }

// load decodes the objects, as many times as there are clusters.
func (c caching) load(g Gomega, objects [][]byte, clusters int) (cached []client.Object) {
	decoder := serializer.NewCodecFactory(c.scheme).UniversalDeserializer()
	for range clusters {
		for _, text := range objects {
			object, _, err := decoder.Decode(text, nil, nil)
			if err == nil {
				_, err = c.transform(object)
			}
			if err != nil {
				g.Expect(err).NotTo(HaveOccurred())
			}
			cached = append(cached, object.(client.Object))
		}
	}
	return cached
}

func TestTheSpecimenIsValidInTheRealTypes(t *testing.T) {
	g := NewWithT(t)
	for _, text := range specimen(g) {
		g.Expect(realtypes.Check(runtime.RawExtension{Raw: text})).To(Succeed())
	}
}

// This also keeps the benchmark fair: the real types' transform drops nothing that Sluice reads.
func TestATransformKeepsWhatDescribesACluster(t *testing.T) {
	g := NewWithT(t)
	describe := func(way caching) *fleet.Cluster {
		var texts [][]byte
		for _, object := range way.load(g, specimen(g), 1) {
			text, err := json.Marshal(object)
			g.Expect(err).NotTo(HaveOccurred())
			texts = append(texts, text)
		}
		objects := caching{slimScheme(g), keepWhole}.load(g, texts, 1)
		cluster := objects[0].(*clusterv1.Cluster)
		class := &clusterv1.ClusterClass{ObjectMeta: metav1.ObjectMeta{Namespace: cluster.Namespace, Name: cluster.GetClassKey().Name}}
		namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: cluster.Namespace}}
		all, err := ReadAll(t.Context(), fake.NewClientBuilder().WithScheme(slimScheme(g)).WithObjects(append(objects, class, namespace)...).Build())
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(all).To(HaveLen(1))
		return all[0]
	}
	whole := describe(caching{slimScheme(g), keepWhole})
	g.Expect(whole.Confirms(version.Of("v1.33.8"))).To(BeTrue())
	g.Expect(whole.Pools).To(HaveLen(2))
	g.Expect(describe(caching{slimScheme(g), trim})).To(Equal(whole))
	g.Expect(describe(caching{realtypes.Scheme, trimReal})).To(Equal(whole))
}

// BenchmarkCache measures one cluster's objects in the slim types, and gives the real types as multiples of that.
func BenchmarkCache(b *testing.B) {
	g := NewWithT(b)
	objects := specimen(g)
	var slim, trimmed, whole cacheCost
	for b.Loop() {
		slim.add(g, caching{slimScheme(g), trim}, objects)
		trimmed.add(g, caching{realtypes.Scheme, trimReal}, objects)
		whole.add(g, caching{realtypes.Scheme, keepWhole}, objects)
	}
	b.ReportMetric(0, "ns/op")
	for name, cost := range map[string]cacheCost{"slim": slim, "real": trimmed, "untrimmed": whole} {
		b.ReportMetric(cost.retained/cost.clusters/1024, name+"-KiB-kept")
	}
	b.ReportMetric(trimmed.retained/slim.retained, "real/slim-kept")
	b.ReportMetric(trimmed.allocated/slim.allocated, "real/slim-allocated")
	b.ReportMetric(trimmed.seconds/slim.seconds, "real/slim-time")
}

// cacheCost has the totals of several loads.
type cacheCost struct{ clusters, retained, allocated, seconds float64 }

func (c *cacheCost) add(g Gomega, way caching, objects [][]byte) {
	const clusters = 200
	before, start := heapAfterGC(), time.Now()
	cached := way.load(g, objects, clusters)
	c.seconds += time.Since(start).Seconds()
	after := heapAfterGC()
	goruntime.KeepAlive(cached)
	goruntime.KeepAlive(way)
	c.clusters += clusters
	c.retained += float64(after.HeapAlloc) - float64(before.HeapAlloc)
	c.allocated += float64(after.TotalAlloc - before.TotalAlloc)
}

func heapAfterGC() (stats goruntime.MemStats) {
	goruntime.GC()
	goruntime.GC() // the second empties the sync.Pools
	goruntime.ReadMemStats(&stats)
	return stats
}

// trimReal is what trim would be if the cache held the real types.
func trimReal(cached any) (_ any, err error) {
	switch object := cached.(type) {
	case *infrav1.AzureASOManagedControlPlane:
		trimCAPZMeta(&object.ObjectMeta)
		object.Spec.Resources, err = pinningResources(object.Spec.Resources)
		object.Status = infrav1.AzureASOManagedControlPlaneStatus{Resources: trimResourceStatuses(object.Status.Resources)}
	case *infrav1.AzureASOManagedMachinePool:
		trimCAPZMeta(&object.ObjectMeta)
		object.Spec.ProviderIDList = nil
		object.Spec.Resources, err = pinningResources(object.Spec.Resources)
		object.Status = infrav1.AzureASOManagedMachinePoolStatus{Resources: trimResourceStatuses(object.Status.Resources)}
	case *aks.ManagedCluster:
		trimRealCluster(object)
	case *aks.ManagedClustersAgentPool:
		trimRealPool(object)
	default:
		return trim(cached)
	}
	return cached, err
}

// pinningResources keeps only the embedded objects that pin a version or an image, which most clusters have none of.
func pinningResources(resources []runtime.RawExtension) (pinning []runtime.RawExtension, _ error) {
	for _, resource := range resources {
		var embedded EmbeddedResource
		if err := json.Unmarshal(resource.Raw, &embedded); err != nil {
			return nil, err
		}
		if embedded.Spec != (EmbeddedSpec{}) {
			pinning = append(pinning, resource)
		}
	}
	return pinning, nil
}

func trimResourceStatuses(statuses []infrav1.ResourceStatus) []infrav1.ResourceStatus {
	for i := range statuses {
		statuses[i].Resource.Group, statuses[i].Resource.Version = "", ""
	}
	return statuses
}

func trimRealCluster(cluster *aks.ManagedCluster) {
	trimASOMeta(&cluster.ObjectMeta)
	cluster.Spec = aks.ManagedCluster_Spec{KubernetesVersion: cluster.Spec.KubernetesVersion, Location: cluster.Spec.Location}
	old := cluster.Status
	cluster.Status = aks.ManagedCluster_STATUS{
		Conditions: old.Conditions, ProvisioningState: old.ProvisioningState, Id: old.Id, CurrentKubernetesVersion: old.CurrentKubernetesVersion,
		SupportPlan: old.SupportPlan, PowerState: old.PowerState, AutoUpgradeProfile: old.AutoUpgradeProfile, DisableLocalAccounts: old.DisableLocalAccounts,
	}
	if network := old.NetworkProfile; network != nil {
		cluster.Status.NetworkProfile = &aks.ContainerServiceNetworkProfile_STATUS{
			OutboundType: network.OutboundType, NetworkPlugin: network.NetworkPlugin, NetworkPluginMode: network.NetworkPluginMode,
		}
	}
	if old.Sku != nil {
		cluster.Status.Sku = &aks.ManagedClusterSKU_STATUS{Name: old.Sku.Name}
	}
	if old.AadProfile != nil {
		cluster.Status.AadProfile = &aks.ManagedClusterAADProfile_STATUS{Managed: old.AadProfile.Managed}
	}
	if access := old.ApiServerAccessProfile; access != nil {
		cluster.Status.ApiServerAccessProfile = &aks.ManagedClusterAPIServerAccessProfile_STATUS{
			EnablePrivateCluster: access.EnablePrivateCluster, AuthorizedIPRanges: access.AuthorizedIPRanges,
		}
	}
}

func trimRealPool(pool *aks.ManagedClustersAgentPool) {
	trimASOMeta(&pool.ObjectMeta)
	spec, status := pool.Spec, pool.Status
	pool.Spec = aks.ManagedClustersAgentPool_Spec{AzureName: spec.AzureName, OrchestratorVersion: spec.OrchestratorVersion, Mode: spec.Mode, VmSize: spec.VmSize}
	if spec.UpgradeSettings != nil {
		pool.Spec.UpgradeSettings = &aks.AgentPoolUpgradeSettings{MaxSurge: spec.UpgradeSettings.MaxSurge}
	}
	pool.Status = aks.ManagedClustersAgentPool_STATUS{
		Conditions: status.Conditions, ProvisioningState: status.ProvisioningState, CurrentOrchestratorVersion: status.CurrentOrchestratorVersion,
		NodeImageVersion: status.NodeImageVersion, Count: status.Count, ScaleSetPriority: status.ScaleSetPriority, MaxPods: status.MaxPods,
		VnetSubnetID: status.VnetSubnetID, PodSubnetID: status.PodSubnetID, VirtualMachineNodesStatus: status.VirtualMachineNodesStatus,
	}
}
