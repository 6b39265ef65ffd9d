package workload

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/capz-sluice/sluice/test/aks"
)

func TestReadinessKeepsItsTransitionTimeUntilItChanges(t *testing.T) {
	g, longAgo := NewWithT(t), metav1.NewTime(time.Unix(1, 0))
	earlier := []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionFalse, LastTransitionTime: longAgo}}
	g.Expect(nodeStatus(aks.Node{KubeletVersion: "v1.34.6"}, earlier).Conditions).To(ConsistOf(HaveField("LastTransitionTime", longAgo)))
	g.Expect(nodeStatus(aks.Node{Ready: true}, earlier).Conditions).To(ConsistOf(HaveField("LastTransitionTime", Not(Equal(longAgo)))))
}

func TestAzureLiftsOnlyItsOwnCordon(t *testing.T) {
	g, node := NewWithT(t), &corev1.Node{Spec: corev1.NodeSpec{Unschedulable: true}}
	configure(node, aks.Node{}, aks.Node{Ready: true})
	g.Expect(node.Spec.Unschedulable).To(BeTrue())
	configure(node, aks.Node{Cordoned: true}, aks.Node{})
	g.Expect(node.Spec.Unschedulable).To(BeFalse())
}

func TestWhichPodsBlockADrain(t *testing.T) {
	budget := func(label string, allowed int32) policyv1.PodDisruptionBudget {
		return policyv1.PodDisruptionBudget{
			ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: label}, Status: policyv1.PodDisruptionBudgetStatus{DisruptionsAllowed: allowed},
			Spec: policyv1.PodDisruptionBudgetSpec{Selector: &metav1.LabelSelector{MatchLabels: map[string]string{label: "yes"}}},
		}
	}
	pod := func(name string, phase corev1.PodPhase, labels ...string) corev1.Pod {
		p := corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: name}, Spec: corev1.PodSpec{NodeName: name + "-node"}, Status: corev1.PodStatus{Phase: phase}}
		for _, label := range labels {
			metav1.SetMetaDataLabel(&p.ObjectMeta, label, "yes")
		}
		return p
	}
	never := budget("never", 0)
	never.Spec.MaxUnavailable = new(intstr.FromInt32(0))

	g, budgets := NewWithT(t), []policyv1.PodDisruptionBudget{budget("web", 1), budget("team", 1), budget("primary", 0), never}
	budgets[2].Status.ExpectedPods = 1
	g.Expect(describeBudgets(budgets)).To(Equal([]aks.Budget{
		{Name: "shop/web"}, {Name: "shop/team"}, {Name: "shop/primary", Exhausted: true}, {Name: "shop/never", Unsatisfiable: true},
	}))
	g.Expect(obstacles(budgets, []corev1.Pod{
		pod("free", corev1.PodRunning, "web"), pod("twice", corev1.PodRunning, "web", "team"),
		pod("db", corev1.PodRunning, "primary"), pod("pending", corev1.PodPending, "primary"),
	})).To(Equal(map[string]aks.Obstacle{
		"twice-node": {Pod: "shop/twice", Budgets: []string{"shop/web", "shop/team"}}, "db-node": {Pod: "shop/db", Budgets: []string{"shop/primary"}},
	}))
}
