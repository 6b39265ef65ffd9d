package workload_test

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
	"github.com/capz-sluice/sluice/internal/model/nodepool"
)

func nodeInPool(name, pool string) *corev1.Node {
	return &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, ResourceVersion: "1", Labels: map[string]string{workload.PoolLabel: pool}}}
}

func TestCarryUncordonsOnlyWhatItCordoned(t *testing.T) {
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
	cordonedAfter := func(cordoning nodepool.Cordoning) (names []string) {
		var survey nodepool.Survey
		g.Expect(workload.Carry(t.Context(), cluster, nodepool.Orders{Task: nodepool.Task{Migration: "mine", Pool: "old", Cordoning: cordoning}}, &survey)).To(Succeed())
		for _, node := range survey.Nodes {
			if node.Spec.Unschedulable {
				names = append(names, node.Name)
			}
		}
		return names
	}

	g.Expect(cordonedAfter(nodepool.LeaveNodes)).To(ConsistOf("by-hand", "by-another"))
	g.Expect(cordonedAfter(nodepool.Cordon)).To(ConsistOf("by-hand", "by-another", "raced", "plain"))
	g.Expect(cordonedAfter(nodepool.Uncordon)).To(ConsistOf("by-hand", "by-another", "raced"))
}

func TestCarryKeepsOnlyWhatBearsOnThePool(t *testing.T) {
	g := NewWithT(t)
	pod := func(name, node string) *corev1.Pod {
		claim := corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: name}}
		return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "web", Name: name}, Spec: corev1.PodSpec{NodeName: node, Volumes: []corev1.Volume{{VolumeSource: claim}}}}
	}
	volume := func(claim string) *corev1.PersistentVolume {
		return &corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: claim}, Spec: corev1.PersistentVolumeSpec{ClaimRef: &corev1.ObjectReference{Namespace: "web", Name: claim}}}
	}
	ready := pod("stays", "b")
	ready.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
	cluster := fake.NewClientset(nodeInPool("a", "old"), nodeInPool("b", "new"), pod("moves", "a"), ready, pod("starts", "b"), pod("waits", ""), volume("moves"), volume("stays"))

	var survey nodepool.Survey
	g.Expect(workload.Carry(t.Context(), cluster, nodepool.Orders{Task: nodepool.Task{Pool: "old", NewPool: "new", Depth: nodepool.DepthAll}}, &survey)).To(Succeed())
	g.Expect(survey.Pods).To(ConsistOf(HaveField("Name", "moves"), HaveField("Name", "starts"), HaveField("Name", "waits")))
	g.Expect(survey.Volumes).To(ConsistOf(HaveField("Name", "moves")))
}
