package azure_test

import (
	"context"
	"maps"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capz-sluice/sluice/internal/client/azure"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/test/aks"
)

const operationTime = 5 * time.Minute

// secrets are those of namespace "shop", by name.
type secrets struct {
	client.Reader
	data map[string]azure.Settings
}

func (s secrets) Get(_ context.Context, key client.ObjectKey, object client.Object, _ ...client.GetOption) error {
	settings, found := s.data[key.Name]
	if !found || key.Namespace != "shop" {
		return apierrors.NewNotFound(corev1.Resource("secrets"), key.Name)
	}
	secret := object.(*corev1.Secret)
	secret.Data = map[string][]byte{}
	for name, value := range settings {
		secret.Data[name] = []byte(value)
	}
	return nil
}

// rig is a simulator in simulated time, and what a Client for it is made of.
type rig struct {
	t           *testing.T
	control     *aks.Client
	secrets     map[string]azure.Settings
	environment azure.Settings
	perSecond   float64
	// intercept sees each of the Client's requests first, and reports whether it has answered.
	intercept func(http.ResponseWriter, *http.Request) bool

	simulator *aks.Simulator
}

func simulate(t *testing.T, test func(*testing.T, *rig)) {
	synctest.Test(t, func(t *testing.T) {
		r := &rig{
			t: t, simulator: aks.New(aks.Options{OperationTime: operationTime}),
			secrets:     map[string]azure.Settings{"aso-credential": credential(aks.ClientID, azure.Settings{"AZURE_CLIENT_SECRET": aks.ClientSecret})},
			environment: simulatedCloud(aks.MemoryURL),
		}
		defer r.simulator.Close()
		r.control = aks.Memory{Handler: r.simulator}.Control()
		test(t, r)
	})
}

func simulatedCloud(address string) azure.Settings {
	return azure.Settings{"AZURE_RESOURCE_MANAGER_ENDPOINT": address, "AZURE_RESOURCE_MANAGER_AUDIENCE": address, "AZURE_AUTHORITY_HOST": address}
}

func credential(clientID string, more ...azure.Settings) azure.Settings {
	settings := azure.Settings{"AZURE_SUBSCRIPTION_ID": aks.SubscriptionID, "AZURE_TENANT_ID": aks.TenantID, "AZURE_CLIENT_ID": clientID}
	for _, extra := range more {
		maps.Copy(settings, extra)
	}
	return settings
}

func (r *rig) client() *azure.Client {
	handler := http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if r.intercept == nil || !r.intercept(w, request) {
			r.simulator.ServeHTTP(w, request)
		}
	})
	return azure.NewClient(secrets{data: r.secrets}, azure.Options{Environment: r.environment, PerSecond: r.perSecond, Transport: aks.Memory{Handler: handler}.HTTP()})
}

// answer makes every request whose path ends with the suffix get this reply.
func (r *rig) answer(suffix string, status int, body string) {
	r.intercept = func(w http.ResponseWriter, request *http.Request) bool {
		if !strings.HasSuffix(request.URL.Path, suffix) {
			return false
		}
		w.WriteHeader(status)
		_, _ = w.Write([]byte(body))
		return true
	}
}

func (r *rig) create(name, region string, pools ...aks.ExistingPool) *fleet.Cluster {
	id, err := r.control.CreateCluster(r.t.Context(), aks.ExistingCluster{Name: name, Region: region, Version: "1.33.8", Pools: pools})
	if err != nil {
		r.t.Error(err)
	}
	return clusterAt(name, region, id)
}

func clusterAt(name, region, id string) *fleet.Cluster {
	return &fleet.Cluster{
		Identity: fleet.Identity{Key: fleet.Key{Namespace: "shop", Name: name}},
		Azure:    fleet.AzureCluster{ResourceID: id, Subscription: aks.SubscriptionID, Region: region},
	}
}

// unknownCluster is for calls that need only a region, or whose reply is made up.
func unknownCluster(region string) *fleet.Cluster {
	return clusterAt("checkout", region, "/subscriptions/"+aks.SubscriptionID+"/resourceGroups/shop/providers/Microsoft.ContainerService/managedClusters/checkout")
}

func (r *rig) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) traffic() aks.Traffic {
	traffic, err := r.control.Traffic(r.t.Context())
	r.check(err)
	return traffic
}

func expectError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Fatalf("got %v, want an error with %q", err, part)
	}
}
