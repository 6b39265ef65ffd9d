package capz

import (
	"os"
	"testing"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/yaml"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/nodepool"
)

const clusterWithPools = `
metadata: {namespace: shop, name: checkout, uid: u, generation: 4}
spec:
  topology:
    classRef: {name: aks}
    version: v1.34.6
    workers:
      machinePools:
      - {class: system, name: system, replicas: 3}
      - class: user
        name: user
        metadata: {labels: {team: web}}
        variables:
          overrides:
          - {name: vmSize, value: Standard_D2s_v5}
          - {name: zones, value: ["1", "2"]}
`

func decodeYAML[T any](g Gomega, text string) *T {
	decoded := new(T)
	g.Expect(yaml.Unmarshal([]byte(text), decoded)).To(Succeed())
	return decoded
}

func TestDescribeTopology(t *testing.T) {
	g := NewWithT(t)
	shipped, err := os.ReadFile("../../../templates/clusterclass-aks.yaml")
	g.Expect(err).NotTo(HaveOccurred())
	cluster, class := decodeYAML[clusterv1.Cluster](g, clusterWithPools), decodeYAML[clusterv1.ClusterClass](g, string(shipped))
	machinePools := *decodeYAML[[]clusterv1.MachinePool](g, `
- metadata:
    labels: {topology.cluster.x-k8s.io/pool-name: user}
    annotations: {cluster.x-k8s.io/replicas-managed-by: aks}
  spec: {replicas: 7}
- metadata:
    labels: {topology.cluster.x-k8s.io/pool-name: earlier}`)

	topology := describeTopology(cluster, class, machinePools)
	g.Expect(topology.Pool("system")).To(And(HaveField("Count", int32(3)), HaveField("Autoscaled", false)))
	g.Expect(topology.Pool("user")).To(And(HaveField("Count", int32(7)), HaveField("Autoscaled", true)))
	g.Expect(topology.Pool("user").Overrides.Shape()).To(Equal(nodepool.Shape{VMSize: "Standard_D2s_v5", Zones: []string{"1", "2"}}))
	g.Expect(topology.Types).To(HaveKeyWithValue("zones", nodepool.VariableType{Type: "array", Element: "string"}))
	g.Expect(topology).To(And(HaveField("Leaving", ConsistOf("earlier")), HaveField("NamesPools", true), HaveField("Owner", "")))

	fields := &metav1.FieldsV1{Raw: []byte(`{"f:spec":{"f:topology":{"f:workers":{"f:machinePools":{}}}}}`)}
	cluster.ManagedFields = []metav1.ManagedFieldsEntry{{Manager: "kubectl", FieldsV1: fields}, {Manager: "kustomize-controller", FieldsV1: fields}}
	g.Expect(describeTopology(cluster, &clusterv1.ClusterClass{}, nil)).To(And(HaveField("NamesPools", false), HaveField("Owner", "kustomize-controller")))
}

func TestEditPools(t *testing.T) {
	g, ctx := NewWithT(t), t.Context()
	scheme, cluster := runtime.NewScheme(), decodeYAML[clusterv1.Cluster](g, clusterWithPools)
	g.Expect(AddToScheme(scheme)).To(Succeed())
	c := fake.NewClientBuilder().WithScheme(scheme).WithObjects(cluster.DeepCopy()).Build()
	topology, err := ReadTopology(ctx, c, client.ObjectKeyFromObject(cluster))
	g.Expect(err).NotTo(HaveOccurred())
	addition := &nodepool.Addition{From: "user", Replicas: new(int32(7)), To: *decodeYAML[api.NewPool](g, `{name: blue, variables: [{name: vmSize, value: Standard_D8s_v5}]}`)}

	stale := *topology
	stale.Generation--
	g.Expect(AddPool(ctx, c, &stale, addition)).To(MatchError(apierrors.IsConflict, "a conflict"))
	g.Expect(RemovePool(ctx, c, &stale, "system")).To(MatchError(apierrors.IsConflict, "a conflict"))

	g.Expect(AddPool(ctx, c, topology, addition)).To(Succeed())
	g.Expect(AddPool(ctx, c, topology, &nodepool.Addition{From: "system", To: api.NewPool{Name: "scaled"}})).To(Succeed())
	g.Expect(RemovePool(ctx, c, topology, "system")).To(Succeed())
	edited := &clusterv1.Cluster{}
	g.Expect(c.Get(ctx, topology.Cluster, edited)).To(Succeed())
	g.Expect(edited.Spec.Topology.Workers.MachinePools).To(HaveExactElements(
		cluster.Spec.Topology.Workers.MachinePools[1],
		*decodeYAML[clusterv1.MachinePoolTopology](g, `{class: user, name: blue, replicas: 7, metadata: {labels: {team: web}},
			variables: {overrides: [{name: zones, value: ["1", "2"]}, {name: vmSize, value: Standard_D8s_v5}]}}`),
		clusterv1.MachinePoolTopology{Class: "system", Name: "scaled"},
	))
}
