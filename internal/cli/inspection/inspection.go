// Package inspection observes clusters as the manager does, but from the person's own machine and with their permissions.
package inspection

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capz-sluice/sluice/internal/cli/command"
	"github.com/capz-sluice/sluice/internal/client/azure"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/observe/inspect"
)

const (
	atOnce         = 8
	requestTimeout = 30 * time.Second
	asoNamespace   = "capz-system"
	asoSettings    = "aso-controller-settings"
)

// Flags say how clusters are observed.
type Flags struct {
	azureAccess bool
}

// AddFlags gives the command --azure-access.
func AddFlags(cmd *cobra.Command) *Flags {
	f := &Flags{}
	cmd.Flags().BoolVar(&f.azureAccess, "azure-access", true, "Also ask Azure, with the credentials that ASO uses or those in AZURE_* variables")
	return f
}

// AsksAzure reports whether Azure is read too.
func (f *Flags) AsksAzure() bool { return f.azureAccess }

// Inspector returns one that has the person's own access.
func (f *Flags) Inspector(ctx context.Context, env *command.Env, live client.Reader) *inspect.Inspector {
	options := inspect.Options{NoAzure: !f.azureAccess}
	if f.azureAccess {
		options.Azure = azureOptions(ctx, env, live)
	}
	return inspect.New(live, options)
}

// Observe returns copies of the members with fresh observations. What could not be read is said in them.
func (f *Flags) Observe(ctx context.Context, env *command.Env, members ...*fleet.Member) ([]*fleet.Member, error) {
	live, err := env.Client()
	if err != nil {
		return nil, err
	}
	inspector := f.Inspector(ctx, env, live)
	seen := make([]*fleet.Member, len(members))
	var reads errgroup.Group
	reads.SetLimit(atOnce)
	for i, member := range members {
		reads.Go(func() error {
			m := *member
			var both sync.WaitGroup
			both.Go(func() { m.Health = inspector.Health(ctx, m.Cluster) })
			m.Preflight = inspector.Preflight(ctx, m.Cluster)
			both.Wait()
			seen[i] = &m
			return nil
		})
	}
	return seen, reads.Wait()
}

// azureOptions uses the person's own Azure settings if they have any, and otherwise the addresses that ASO uses.
// The two are never mixed, so a person's credentials never go to an address that the management cluster names.
// That is also why it is safe to trust the management cluster's CA for those addresses.
func azureOptions(ctx context.Context, env *command.Env, live client.Reader) azure.Options {
	settings, secret := azure.Environment(), &corev1.Secret{}
	own := slices.ContainsFunc(slices.Collect(maps.Values(settings)), func(value string) bool { return value != "" })
	if own || live.Get(ctx, client.ObjectKey{Namespace: asoNamespace, Name: asoSettings}, secret) != nil {
		return azure.Options{Environment: settings}
	}
	for _, name := range []string{"AZURE_RESOURCE_MANAGER_ENDPOINT", "AZURE_RESOURCE_MANAGER_AUDIENCE", "AZURE_AUTHORITY_HOST"} {
		settings[name] = string(secret.Data[name])
	}
	options := azure.Options{Environment: settings}
	if settings["AZURE_RESOURCE_MANAGER_ENDPOINT"] != "" {
		options.Transport = alsoTrustingTheCluster(env)
	}
	return options
}

func alsoTrustingTheCluster(env *command.Env) *http.Client {
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	if config, err := env.Kubeconfig.ToRESTConfig(); err == nil && rest.LoadTLSFiles(config) == nil {
		roots.AppendCertsFromPEM(config.CAData)
	}
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: true}
	return &http.Client{Transport: transport, Timeout: requestTimeout}
}
