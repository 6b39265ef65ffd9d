// Package runtime is Sluice's Cluster API runtime extension: the hooks that plan and hold upgrades.
// It stores nothing, and never calls Azure or a workload cluster.
package runtime

import (
	"fmt"
	"net/http"

	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"
	runtimecatalog "sigs.k8s.io/cluster-api/exp/runtime/catalog"
	"sigs.k8s.io/cluster-api/exp/runtime/server"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/capz-sluice/sluice/internal/driver/capz"
)

// maxRequestBytes is above what the API server stores for an object, twice over for admission's old and new.
const maxRequestBytes = 7 << 20

// NewServer returns the one TLS server for hooks and admission.
func NewServer(options server.Options) (*server.Server, error) {
	options.Catalog = runtimecatalog.New()
	if err := runtimehooksv1.AddToCatalog(options.Catalog); err != nil {
		return nil, err
	}
	s, err := server.New(options)
	if err != nil {
		return nil, err
	}
	s.Server = boundedServer{s.Server}
	return s, nil
}

// boundedServer limits each request's size, which CAPI's server does not.
type boundedServer struct{ webhook.Server }

func (s boundedServer) Register(path string, handler http.Handler) {
	s.Server.Register(path, http.MaxBytesHandler(handler, maxRequestBytes))
}

// AddTo registers the handlers. Their failure policy is always Fail: with Ignore, an outage would release every cluster.
func (e *Extension) AddTo(s *server.Server) error {
	for _, handler := range []server.ExtensionHandler{
		{Hook: runtimehooksv1.GenerateUpgradePlan, Name: capz.PlanHandler, HandlerFunc: e.GenerateUpgradePlan},
		{Hook: runtimehooksv1.BeforeClusterUpgrade, Name: "before-cluster-upgrade", HandlerFunc: e.BeforeClusterUpgrade},
		{Hook: runtimehooksv1.BeforeControlPlaneUpgrade, Name: "before-control-plane-upgrade", HandlerFunc: e.BeforeControlPlaneUpgrade},
		{Hook: runtimehooksv1.AfterControlPlaneUpgrade, Name: "after-control-plane-upgrade", HandlerFunc: e.AfterControlPlaneUpgrade},
		{Hook: runtimehooksv1.BeforeWorkersUpgrade, Name: "before-workers-upgrade", HandlerFunc: e.BeforeWorkersUpgrade},
		{Hook: runtimehooksv1.AfterWorkersUpgrade, Name: "after-workers-upgrade", HandlerFunc: e.AfterWorkersUpgrade},
		{Hook: runtimehooksv1.AfterClusterUpgrade, Name: "after-cluster-upgrade", HandlerFunc: e.AfterClusterUpgrade},
	} {
		handler.FailurePolicy = new(runtimehooksv1.FailurePolicyFail)
		if err := s.AddExtensionHandler(handler); err != nil {
			return fmt.Errorf("adding handler %s: %w", handler.Name, err)
		}
	}
	return nil
}
