package workload

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/fake"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

func TestWhichBudgetsStopADrain(t *testing.T) {
	for name, test := range map[string]struct {
		expected, healthy, allowed int32
		policy                     policyv1.UnhealthyPodEvictionPolicyType
		want                       bool
	}{
		"room for one":                         {3, 3, 1, policyv1.IfHealthyBudget, false},
		"no room":                              {3, 3, 0, policyv1.AlwaysAllow, true},
		"no pods":                              {0, 0, 0, policyv1.IfHealthyBudget, false},
		"pods with no controller":              {0, 1, 0, policyv1.IfHealthyBudget, true},
		"only broken pods":                     {3, 0, 0, policyv1.IfHealthyBudget, true},
		"only broken pods, which may still go": {3, 0, 0, policyv1.AlwaysAllow, false},
	} {
		if got := exhausted(&policyv1.PodDisruptionBudget{
			Spec:   policyv1.PodDisruptionBudgetSpec{UnhealthyPodEvictionPolicy: &test.policy},
			Status: policyv1.PodDisruptionBudgetStatus{ExpectedPods: test.expected, CurrentHealthy: test.healthy, DisruptionsAllowed: test.allowed},
		}); got != test.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestDeprecatedAPIsAreReadFromTheMetric(t *testing.T) {
	got, err := parseDeprecatedAPIs(strings.NewReader(`# TYPE apiserver_requested_deprecated_apis gauge
apiserver_requested_deprecated_apis{group="policy",removed_release="1.25",resource="poddisruptionbudgets",subresource="",version="v1beta1"} 1
apiserver_requested_deprecated_apis{group="policy",removed_release="1.25",resource="poddisruptionbudgets",subresource="status",version="v1beta1"} 1
apiserver_requested_deprecated_apis{group="",removed_release="",resource="endpoints",subresource="",version="v1"} 1
apiserver_requested_deprecated_apis{group="batch",removed_release="1.30",resource="cronjobs",subresource="",version="v1beta1"} 1
apiserver_request_total{group="apps",removed_release="1.25"} 7
apiserver_request_total{group="batch",resource="cronjobs",verb="GET",version="v1beta1"} 3
apiserver_request_total{group="batch",resource="cronjobs",verb="PUT",version="v1beta1"} 2
apiserver_request_total{group="batch",resource="cronjobs",verb="PUT",version="v1"} 40
process_start_time_seconds 1.8e+09
`))
	want := []fleet.DeprecatedAPI{
		{Name: "batch/v1beta1 cronjobs", RemovedIn: 30, Requests: map[int64]float64{1_800_000_000: 5}},
		{Name: "policy/v1beta1 poddisruptionbudgets", RemovedIn: 25, Requests: map[int64]float64{1_800_000_000: 0}},
	}
	if !reflect.DeepEqual(got, want) || err != nil {
		t.Errorf("got %v and %v, want %v", got, err, want)
	}
	if got, err := parseDeprecatedAPIs(strings.NewReader("apiserver_request_total 7\n")); got != nil || err != nil {
		t.Errorf("with no use: got %v and %v", got, err)
	}
	if _, err := parseDeprecatedAPIs(strings.NewReader("<html>Sign in</html>")); err == nil {
		t.Error("a page that has no metrics passed")
	}
}

func budgetFor(name string, labels map[string]string, allowed int32) *policyv1.PodDisruptionBudget {
	return &policyv1.PodDisruptionBudget{
		ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: name},
		Spec:       policyv1.PodDisruptionBudgetSpec{Selector: &metav1.LabelSelector{MatchLabels: labels}},
		Status:     policyv1.PodDisruptionBudgetStatus{ExpectedPods: 3, CurrentHealthy: 3, DisruptionsAllowed: allowed},
	}
}

func TestAPodUnderTwoBudgetsStopsADrain(t *testing.T) {
	g, both := NewWithT(t), map[string]string{"app": "web", "team": "blue"}
	pod := func(name string, labels map[string]string, owner string) *corev1.Pod {
		return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: name, Labels: labels, OwnerReferences: []metav1.OwnerReference{{Kind: owner, Controller: new(true)}}}}
	}
	apart := []runtime.Object{
		budgetFor("a", map[string]string{"app": "web"}, 1), budgetFor("b", map[string]string{"team": "blue"}, 1),
		pod("only-web", map[string]string{"app": "web"}, "ReplicaSet"), pod("agent", both, "DaemonSet"),
	}
	g.Expect(NewReader(fake.NewClientset(apart...)).BlockingBudgets(t.Context())).To(BeEmpty())
	g.Expect(NewReader(fake.NewClientset(append(apart, pod("web-0", both, "ReplicaSet"), pod("web-1", both, "ReplicaSet"))...)).BlockingBudgets(t.Context())).To(
		ConsistOf(fleet.BlockingBudget{Name: "shop/a", Overlap: fleet.Overlap{Pod: "shop/web-0", Budget: "shop/b"}}))
}

func TestAcceptedBudgetsDoNotHideAnother(t *testing.T) {
	objects := []runtime.Object{budgetFor("z", nil, 0)}
	for i := range 2 * maxBudgets {
		accepted := budgetFor(fmt.Sprint("primary-", i), nil, 0)
		accepted.Annotations = map[string]string{api.AcceptFindingsAnnotation: "BlockingDisruptionBudget"}
		objects = append(objects, accepted)
	}
	NewWithT(t).Expect(NewReader(fake.NewClientset(objects...)).BlockingBudgets(t.Context())).To(And(HaveLen(maxBudgets+1), ContainElement(fleet.BlockingBudget{Name: "shop/z"})))
}
