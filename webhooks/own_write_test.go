package webhooks

import (
	"context"
	"errors"
	"testing"

	. "github.com/onsi/gomega"
	admissionv1 "k8s.io/api/admission/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/client/records"
)

var errReadLive = errors.New("the API server was asked")

// noAnswers is an API server whose every reply shows that it was asked.
type noAnswers struct{}

func (noAnswers) Get(context.Context, client.ObjectKey, client.Object, ...client.GetOption) error {
	return errReadLive
}

func (noAnswers) List(context.Context, client.ObjectList, ...client.ListOption) error {
	return errReadLive
}

// onePermit is a cache with one cluster's records.
type onePermit struct {
	client.Reader
	heldCluster
	permit     api.ClusterUpdate
	migrations []api.NodePoolMigration
	isSynced   bool
}

func (c *onePermit) WaitForSync(context.Context) bool { return c.isSynced }

func (c *onePermit) List(_ context.Context, list client.ObjectList, _ ...client.ListOption) error {
	switch list := list.(type) {
	case *api.ClusterUpdateList:
		list.Items = []api.ClusterUpdate{c.permit}
	case *api.NodePoolMigrationList:
		list.Items = c.migrations
	}
	return nil
}

func TestTheCacheAdmitsOnlySluicesOwnWriteOfAPermittedVersion(t *testing.T) {
	old := &clusterv1.Cluster{
		ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "shop", UID: "shop"},
		Spec:       clusterv1.ClusterSpec{Topology: clusterv1.Topology{ClassRef: clusterv1.ClusterClassRef{Name: "aks"}, Version: current}},
	}
	for name, test := range map[string]struct {
		user, writes string
		cached       func(*onePermit)
		want         error
	}{
		"the permit's version":    {"sluice", next, func(*onePermit) {}, nil},
		"a person's write":        {"ann", next, func(*onePermit) {}, errReadLive},
		"another version":         {"sluice", "v1.35.2", func(*onePermit) {}, errReadLive},
		"a cache that is filling": {"sluice", next, func(c *onePermit) { c.isSynced = false }, errReadLive},
		"a permit that has ended": {"sluice", next, func(c *onePermit) { c.permit.Status.Phase = api.PermitExpired }, errReadLive},
		"an earlier cluster's permit": {
			"sluice", next, func(c *onePermit) { c.permit.OwnerReferences[0].UID = "earlier" }, errReadLive,
		},
		"beside a migration": {
			"sluice", next, func(c *onePermit) {
				c.migrations = []api.NodePoolMigration{{ObjectMeta: metav1.ObjectMeta{Name: "move", Finalizers: []string{api.MigrationFinalizer}}}}
			}, errReadLive,
		},
	} {
		t.Run(name, func(t *testing.T) {
			cache := &onePermit{isSynced: true, permit: api.ClusterUpdate{
				ObjectMeta: metav1.ObjectMeta{Name: "step", OwnerReferences: []metav1.OwnerReference{{Kind: clusterv1.ClusterKind, Name: old.Name, UID: old.UID}}},
				Spec:       api.ClusterUpdateSpec{ClusterName: old.Name, Upgrade: api.Step{KubernetesVersion: next}},
			}}
			test.cached(cache)
			validator := clusterValidator{Admission: &Admission{Live: records.NewReader(noAnswers{}), Cached: records.NewReader(cache), Clusters: cache, Self: "sluice"}}
			request := admission.Request{AdmissionRequest: admissionv1.AdmissionRequest{UserInfo: authenticationv1.UserInfo{Username: test.user}}}
			updated := old.DeepCopy()
			updated.Spec.Topology.Version = test.writes

			_, err := validator.ValidateUpdate(admission.NewContextWithRequest(t.Context(), request), old, updated)
			NewWithT(t).Expect(errors.Is(err, test.want)).To(BeTrue(), "got %v", err)
		})
	}
}
