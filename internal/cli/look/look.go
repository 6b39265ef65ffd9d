// Package look takes the manager's looks at clusters from the person's own machine, with the person's own permissions.
package look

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

// Flags say how clusters are looked at.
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

// At returns copies of the members with fresh observations. What could not be read is said in them.
func (f *Flags) At(ctx context.Context, env *command.Env, members ...*fleet.Member) ([]*fleet.Member, error) {
	live, err := env.Client()
	if err != nil {
		return nil, err
	}
	inspector := f.Inspector(ctx, env, live)
	seen := make([]*fleet.Member, len(members))
	var looks errgroup.Group
	looks.SetLimit(atOnce)
	for i, member := range members {
		looks.Go(func() error {
			m := *member
			var both sync.WaitGroup
			both.Go(func() { m.Health = inspector.Health(ctx, m.Cluster) })
			m.Preflight = inspector.Preflight(ctx, m.Cluster)
			both.Wait()
			seen[i] = &m
			return nil
		})
	}
	return seen, looks.Wait()
}

// azureOptions follows ASO to its cloud, unless the person has Azure settings of their own.
// So only credentials that the management cluster holds go to addresses that it names, and its CA may vouch for those.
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
