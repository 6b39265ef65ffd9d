package actuate

import (
	"errors"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/fake"
	clienttesting "k8s.io/client-go/testing"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/client/workload"
	"github.com/capz-sluice/sluice/internal/model/version"
)

func nodeInPool(name, pool string) *corev1.Node {
	return &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, ResourceVersion: "1", Labels: map[string]string{workload.PoolLabel: pool}}}
}

func TestAMigrationUncordonsOnlyWhatItCordoned(t *testing.T) {
	g := NewWithT(t)
	byHand, byAnother := nodeInPool("by-hand", "old"), nodeInPool("by-another", "old")
	byHand.Spec.Unschedulable, byAnother.Spec.Unschedulable, byAnother.Annotations = true, true, map[string]string{api.CordonedByAnnotation: "another"}
	cluster := fake.NewClientset(nodeInPool("plain", "old"), nodeInPool("raced", "old"), nodeInPool("new", "new"), byHand, byAnother)
	// Somebody cordons this node between the list and the patch.
	cluster.PrependReactor("patch", "nodes", func(action clienttesting.Action) (bool, runtime.Object, error) {
		patch := action.(clienttesting.PatchAction)
		g.Expect(string(patch.GetPatch())).To(ContainSubstring("resourceVersion"))
		if patch.GetName() != "raced" {
			return false, nil, nil
		}
		raced := nodeInPool("raced", "old")
		raced.Spec.Unschedulable = true
		g.Expect(cluster.Tracker().Update(action.GetResource(), raced, "")).To(Succeed())
		return true, nil, apierrors.NewConflict(action.GetResource().GroupResource(), "raced", errors.New("it has changed"))
	})
	cordonedAfter := func(edit nodeEdit) (names []string) {
		g.Expect(editNodes(t.Context(), cluster, edit)).To(Succeed())
		nodes, err := workload.NewReader(cluster).PoolNodes(t.Context())
		g.Expect(err).NotTo(HaveOccurred())
		for _, node := range nodes {
			if node.Spec.Unschedulable {
				names = append(names, node.Name)
			}
		}
		return names
	}

	g.Expect(cordonedAfter(uncordon("mine"))).To(ConsistOf("by-hand", "by-another"))
	g.Expect(cordonedAfter(cordon("old", "mine"))).To(ConsistOf("by-hand", "by-another", "raced", "plain"))
	g.Expect(cordonedAfter(uncordon("mine"))).To(ConsistOf("by-hand", "by-another", "raced"))
}

func TestOnlyDeallocatedNodesThatAreBehindAreUnregistered(t *testing.T) {
	g := NewWithT(t)
	shutDown := corev1.NodeSpec{Taints: []corev1.Taint{{Key: "node.cloudprovider.kubernetes.io/shutdown"}}}
	nodeAt := func(name, kubelet string, ready corev1.ConditionStatus, spec corev1.NodeSpec, pool string) *corev1.Node {
		node := nodeInPool(name, pool)
		node.Spec, node.Status.NodeInfo.KubeletVersion = spec, kubelet
		node.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: ready}}
		return node
	}
	cluster := fake.NewClientset(
		nodeAt("stale", "v1.33.8", corev1.ConditionUnknown, shutDown, "user"),
		nodeAt("current", "v1.34.6", corev1.ConditionUnknown, shutDown, "user"),
		nodeAt("started", "v1.33.8", corev1.ConditionTrue, shutDown, "user"),
		nodeAt("broken", "v1.33.8", corev1.ConditionUnknown, corev1.NodeSpec{}, "user"),
		nodeAt("elsewhere", "v1.33.8", corev1.ConditionUnknown, shutDown, "batch"),
	)
	g.Expect(unregisterDeallocated(t.Context(), cluster, "user", version.Of("1.34.6"))).To(Succeed())
	g.Expect(cluster.CoreV1().Nodes().List(t.Context(), metav1.ListOptions{})).To(HaveField("Items", And(HaveLen(4), Not(ContainElement(HaveField("Name", "stale"))))))
}
