package workload

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/fake"

	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

var shutDown = corev1.NodeSpec{Taints: []corev1.Taint{{Key: shutdownTaint}}}

func nodeAt(name, kubelet string, ready corev1.ConditionStatus, spec corev1.NodeSpec, labels map[string]string) *corev1.Node {
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels}, Spec: spec}
	node.Status.NodeInfo.KubeletVersion, node.Status.Conditions = kubelet, []corev1.NodeCondition{{Type: corev1.NodeReady, Status: ready}}
	return node
}

func TestWhatANodeThatIsNotReadyCountsAs(t *testing.T) {
	now := time.Now()
	cordoned, scaledDown := corev1.NodeSpec{Unschedulable: true}, corev1.NodeSpec{Taints: []corev1.Taint{{Key: autoscalerTaint}}}
	for name, test := range map[string]struct {
		status corev1.ConditionStatus
		// age is the node's, and since that of its condition.
		age, since time.Duration
		spec       corev1.NodeSpec
		want       string
	}{
		"Ready":                        {corev1.ConditionTrue, time.Hour, time.Hour, corev1.NodeSpec{}, "ready"},
		"Ready, and about to go":       {corev1.ConditionTrue, time.Hour, time.Hour, scaledDown, "ready"},
		"started again, still tainted": {corev1.ConditionTrue, time.Hour, time.Second, shutDown, "ready"},
		"joining":                      {corev1.ConditionFalse, time.Minute, time.Minute, corev1.NodeSpec{}, "expected"},
		"joining, with no condition":   {"", time.Minute, 0, corev1.NodeSpec{}, "expected"},
		"never joined":                 {corev1.ConditionFalse, time.Hour, time.Hour, corev1.NodeSpec{}, "faulty"},
		"young, but it has been Ready": {corev1.ConditionFalse, 2 * time.Minute, time.Minute, corev1.NodeSpec{}, "faulty"},
		"silent":                       {corev1.ConditionUnknown, time.Hour, time.Minute, corev1.NodeSpec{}, "faulty"},
		"being reimaged":               {corev1.ConditionUnknown, time.Hour, time.Minute, cordoned, "expected"},
		"not back from a reimage":      {corev1.ConditionUnknown, 2 * time.Hour, time.Hour, cordoned, "faulty"},
		"removed by the autoscaler":    {corev1.ConditionUnknown, 2 * time.Hour, time.Hour, scaledDown, "nothing"},
		"deallocated":                  {corev1.ConditionUnknown, 2 * time.Hour, time.Hour, shutDown, "deallocated"},
	} {
		node := nodeAt("node", "v1.33.8", test.status, test.spec, nil)
		node.CreationTimestamp, node.Status.Conditions[0].LastTransitionTime = metav1.NewTime(now.Add(-test.age)), metav1.NewTime(now.Add(-test.since))
		if test.status == "" {
			node.Status.Conditions = nil
		}
		pool, got := withNode(fleet.PoolNodes{}, node, now), "nothing"
		switch {
		case pool.Ready > 0:
			got = "ready"
		case len(pool.Faulty()) > 0:
			got = "faulty"
		case len(pool.Unready) > 0:
			got = "expected"
		case len(pool.Deallocated) > 0:
			got = "deallocated"
		}
		if shouldRun := test.want != "nothing" && test.want != "deallocated"; got != test.want || shouldRun != (len(pool.Kubelets) > 0) {
			t.Errorf("%s: got %s, want %s: %+v", name, got, test.want, pool)
		}
	}
}

func TestEveryNodeIsCountedWhereItBelongs(t *testing.T) {
	g, plain, user := NewWithT(t), corev1.NodeSpec{}, map[string]string{PoolLabel: "user"}
	state, err := NewReader(fake.NewClientset(
		nodeAt("lts", "v1.33.8-akslts", corev1.ConditionTrue, plain, user),
		nodeAt("quarantined", "v1.32.9", corev1.ConditionTrue, corev1.NodeSpec{Unschedulable: true}, map[string]string{PoolLabel: "user", upgradeStatusLabel: "Quarantined"}),
		nodeAt("evicted", "v1.33.8", corev1.ConditionUnknown, plain, map[string]string{PoolLabel: "spot", priorityLabel: "spot"}),
		nodeAt("karpenter", "v1.32.9", corev1.ConditionTrue, plain, map[string]string{PoolLabel: "", karpenterLabel: "default"}),
		nodeAt("virtual", "v1.25.0-vk", corev1.ConditionTrue, plain, map[string]string{"type": "virtual-kubelet"}),
		nodeAt("stray", "v1.31.1", corev1.ConditionTrue, plain, nil),
	)).Nodes(t.Context())
	g.Expect(err).NotTo(HaveOccurred())
	only := func(name string) fleet.NodeNames { return fleet.NodeNames{First: []string{name}, Count: 1} }
	g.Expect(state.Pools).To(HaveLen(3))
	g.Expect(state.Pools["user"]).To(And(HaveField("Quarantined", only("quarantined")), HaveField("Cordoned", only("quarantined")), HaveField("Kubelets", []fleet.Kubelet{
		{Version: version.Of("1.32.9"), Nodes: only("quarantined")}, {Version: version.Of("1.33.8"), Suffix: "-akslts", Nodes: only("lts")},
	})))
	g.Expect(state.Pools["spot"].Unready).To(ConsistOf(HaveField("Expected", true)))
	g.Expect(state.AutoProvisioned.Kubelets).To(ConsistOf(HaveField("Nodes", only("karpenter"))))
	g.Expect(state.Pools[fleet.NoPool].Kubelets).To(ConsistOf(HaveField("Nodes", only("stray"))))
}
