package runtime

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"
	"sigs.k8s.io/cluster-api/exp/runtime/server"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/client/records"
	"github.com/capz-sluice/sluice/internal/driver/capz"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// inventory knows no cluster, and can be told to be unsynced or to panic.
type inventory struct{ unsynced, panics atomic.Bool }

func (i *inventory) Synced() bool                     { return !i.unsynced.Load() }
func (i *inventory) WaitForSync(context.Context) bool { return i.Synced() }
func (i *inventory) All() []*fleet.Cluster            { return nil }
func (i *inventory) Get(fleet.Key) *fleet.Cluster {
	if i.panics.Load() {
		panic("a bug")
	}
	return nil
}

// frozen is a view of the API server that stays as it is: a cache that lags, or the truth beside it.
func frozen(g *WithT, objects ...client.Object) *records.Reader {
	scheme := runtime.NewScheme()
	g.Expect(errors.Join(api.AddToScheme(scheme), capz.AddToScheme(scheme))).To(Succeed())
	none := func(client.Object) []string { return nil }
	clusterOf := func(permit client.Object) []string { return []string{permit.(*api.ClusterUpdate).Spec.ClusterName} }
	return records.NewReader(fake.NewClientBuilder().WithScheme(scheme).
		WithObjects(append(objects, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "ns"}})...).
		WithIndex(&api.ClusterUpdate{}, records.ClusterNameField, clusterOf).WithIndex(&api.NodePoolMigration{}, records.ClusterNameField, none).
		WithIndex(&api.UpdateRun{}, records.StrategyNameField, none).Build())
}

// serve starts the real server, and returns a function that posts to a handler.
func serve(t *testing.T, extension *Extension) func(hook, handler string, body []byte) *runtimehooksv1.BeforeClusterUpgradeResponse {
	g := NewWithT(t)
	serving := envtest.WebhookInstallOptions{LocalServingHost: "127.0.0.1"}
	g.Expect(serving.PrepWithoutInstalling()).To(Succeed())
	s, err := NewServer(server.Options{Host: serving.LocalServingHost, Port: serving.LocalServingPort, CertDir: serving.LocalServingCertDir})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(extension.AddTo(s)).To(Succeed())
	stopped := make(chan error)
	go func() { stopped <- s.Start(t.Context()) }()
	t.Cleanup(func() { g.Expect(errors.Join(<-stopped, serving.Cleanup())).To(Succeed()) })
	g.Eventually(func() error { return s.StartedChecker()(nil) }, time.Minute).Should(Succeed())

	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(serving.LocalServingCAData)
	caller := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, DisableKeepAlives: true}}
	return func(hook, handler string, body []byte) *runtimehooksv1.BeforeClusterUpgradeResponse {
		url := fmt.Sprintf("https://127.0.0.1:%d/hooks.runtime.cluster.x-k8s.io/v1alpha1/%s/%s", serving.LocalServingPort, hook, handler)
		response := &runtimehooksv1.BeforeClusterUpgradeResponse{}
		reply, err := caller.Post(url, "application/json", bytes.NewReader(body))
		if err != nil {
			return response // the server may hang up on a request that is too large
		}
		defer reply.Body.Close()
		g.Expect(json.NewDecoder(reply.Body).Decode(response)).To(Succeed())
		return response
	}
}

func passes(response *runtimehooksv1.BeforeClusterUpgradeResponse) bool {
	return response.Status == runtimehooksv1.ResponseStatusSuccess && response.RetryAfterSeconds == 0
}

func request(g *WithT) []byte {
	cluster := clusterv1.Cluster{ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: "prod"}}
	cluster.Spec.Topology = clusterv1.Topology{ClassRef: clusterv1.ClusterClassRef{Name: "aks"}, Version: "v1.34.6"}
	body, err := json.Marshal(map[string]any{
		"cluster": cluster, "fromKubernetesVersion": "v1.33.8", "toKubernetesVersion": "v1.34.6", "kubernetesVersion": "v1.34.6",
		"fromControlPlaneKubernetesVersion": "v1.33.8", "controlPlaneUpgrades": []map[string]string{{"version": "v1.34.6"}},
	})
	g.Expect(err).NotTo(HaveOccurred())
	return body
}

func TestNothingThatGoesWrongPassesAClusterOrStopsTheServer(t *testing.T) {
	g := NewWithT(t)
	clusters := &inventory{}
	post := serve(t, &Extension{Clusters: clusters, Cached: frozen(g), Live: frozen(g)})
	good := request(g)
	oversized := append(bytes.Repeat([]byte(" "), maxRequestBytes), good...)
	for _, handler := range []string{
		capz.PlanHandler, "before-cluster-upgrade", "before-control-plane-upgrade", "after-control-plane-upgrade",
		"before-workers-upgrade", "after-workers-upgrade", "after-cluster-upgrade",
	} {
		hook := strings.ReplaceAll(handler, "-", "")
		for _, body := range [][]byte{nil, []byte("{}"), []byte("null"), []byte(`{"cluster": 7}`), good[:len(good)/2], oversized} {
			g.Expect(passes(post(hook, handler, body))).To(BeFalse(), "%s passed %.40q", handler, body)
		}
		for _, fault := range []*atomic.Bool{&clusters.panics, &clusters.unsynced} {
			fault.Store(true)
			response := post(hook, handler, good)
			fault.Store(false)
			g.Expect(passes(response)).To(BeFalse(), handler)
			if handler != capz.PlanHandler {
				g.Expect(response.Status).To(Equal(runtimehooksv1.ResponseStatusSuccess), "a hold must not make the Cluster unavailable")
			}
		}
		g.Expect(passes(post(hook, handler, good))).To(BeTrue(), "%s holds a cluster that no strategy selects", handler)
	}
}

func TestAStaleCacheDoesNotPassACluster(t *testing.T) {
	g := NewWithT(t)
	strategy := &api.UpdateStrategy{ObjectMeta: metav1.ObjectMeta{Name: "new"}, Spec: api.UpdateStrategySpec{Stages: []api.Stage{{Name: "all", ClusterSelector: &metav1.LabelSelector{}}}}}
	post := serve(t, &Extension{Clusters: &inventory{}, Cached: frozen(g), Live: frozen(g, strategy)})
	response := post("beforecontrolplaneupgrade", "before-control-plane-upgrade", request(g))
	g.Expect(passes(response)).To(BeFalse())
	g.Expect(response.Message).To(ContainSubstring(`strategy "new"`))
}

func TestWithinAStepTheLivePermitDecides(t *testing.T) {
	g := NewWithT(t)
	strategy := &api.UpdateStrategy{ObjectMeta: metav1.ObjectMeta{Name: "shop"}, Spec: api.UpdateStrategySpec{Stages: []api.Stage{{Name: "all", ClusterSelector: &metav1.LabelSelector{}}}}}
	permit := func(sequence int32, phase api.PermitPhase, upgraded metav1.ConditionStatus) *api.ClusterUpdate {
		return &api.ClusterUpdate{
			ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: fmt.Sprint("prod-", sequence)},
			Spec:       api.ClusterUpdateSpec{ClusterName: "prod", Sequence: sequence, Upgrade: api.Step{KubernetesVersion: "v1.34.6"}},
			Status: api.ClusterUpdateStatus{
				Phase: phase, CompletionTime: new(metav1.Now()), Conditions: []metav1.Condition{{Type: api.ControlPlaneUpgradedCondition, Status: upgraded}},
			},
		}
	}
	for name, c := range map[string]struct {
		live   []client.Object
		passes bool
	}{
		"as cached":              {[]client.Object{permit(1, api.PermitUpdating, "True")}, true},
		"failed since":           {[]client.Object{permit(1, api.PermitFailed, "True")}, false},
		"wiped and begun again":  {[]client.Object{permit(1, api.PermitUpdating, "False")}, false},
		"failed, and taken over": {[]client.Object{permit(1, api.PermitFailed, "True"), permit(2, api.PermitUpdating, "False")}, false},
		"gone, and taken over":   {[]client.Object{permit(2, api.PermitUpdating, "False")}, false},
	} {
		cached := frozen(g, strategy.DeepCopy(), permit(1, api.PermitUpdating, "True"))
		post := serve(t, &Extension{Clusters: &inventory{}, Cached: cached, Live: frozen(g, append(c.live, strategy.DeepCopy())...)})
		g.Expect(passes(post("beforeworkersupgrade", "before-workers-upgrade", request(g)))).To(Equal(c.passes), name)
	}
}

func TestAClusterWhoseStepHasLostItsStrategyIsHeld(t *testing.T) {
	g := NewWithT(t)
	permit := &api.ClusterUpdate{
		ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: "prod-1", Labels: map[string]string{api.StrategyLabel: "shop"}},
		Spec:       api.ClusterUpdateSpec{ClusterName: "prod", Sequence: 1, Upgrade: api.Step{KubernetesVersion: "v1.34.6"}},
	}
	elsewhere := &api.UpdateStrategy{ObjectMeta: metav1.ObjectMeta{Name: "shop"}}
	elsewhere.Spec.ClusterSelector.MatchLabels = map[string]string{"fleet": "other"}
	missing := serve(t, &Extension{Clusters: &inventory{}, Cached: frozen(g), Live: frozen(g, permit.DeepCopy())})
	left := serve(t, &Extension{Clusters: &inventory{}, Cached: frozen(g), Live: frozen(g, permit.DeepCopy(), elsewhere)})
	for _, handler := range []string{
		"before-cluster-upgrade", "before-control-plane-upgrade", "after-control-plane-upgrade", "before-workers-upgrade", "after-workers-upgrade", "after-cluster-upgrade",
	} {
		hook := strings.ReplaceAll(handler, "-", "")
		g.Expect(missing(hook, handler, request(g)).Message).To(ContainSubstring("kubectl delete clusterupdate -n ns prod-1"), handler)
		g.Expect(passes(left(hook, handler, request(g)))).To(BeTrue(), "%s holds a cluster that has left its strategy", handler)
	}
}
