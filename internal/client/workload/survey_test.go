package workload_test

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes/fake"

	"github.com/capz-sluice/sluice/internal/client/workload"
	"github.com/capz-sluice/sluice/internal/model/nodepool"
)

func nodeInPool(name, pool string) *corev1.Node {
	return &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{workload.PoolLabel: pool}}}
}

func TestASurveyKeepsOnlyWhatBearsOnThePool(t *testing.T) {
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

	survey, err := workload.NewReader(cluster).Survey(t.Context(), nodepool.Task{Pool: "old", NewPool: "new", Depth: nodepool.DepthAll})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(survey.Pods).To(ConsistOf(HaveField("Name", "moves"), HaveField("Name", "starts"), HaveField("Name", "waits")))
	g.Expect(survey.Volumes).To(ConsistOf(HaveField("Name", "moves")))
}
