// Package workload reaches the clusters that Sluice upgrades, through the kubeconfig Secrets that Cluster API keeps.
// Observers get a Reader, which cannot write. Only package actuate makes a Writer.
package workload

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/transport"
	"k8s.io/client-go/util/flowcontrol"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capz-sluice/sluice/internal/client/memo"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

const (
	// clientLifetime is how late a renewed kubeconfig may be noticed, and how long an unused client is kept.
	clientLifetime = 2 * time.Minute
	idleTimeout    = time.Minute
	dialTimeout    = 10 * time.Second
	requestTimeout = 30 * time.Second
	pageSize       = 500
)

// connection is what is worth keeping of a client. The clientset around it has some fifty REST clients, and is cheap to make again.
type connection struct {
	config    *rest.Config
	transport http.RoundTripper
}

// Connector makes clients for workload clusters, and keeps each connection only while it is in use.
type Connector struct {
	secrets client.Reader
	entra   Entra
	// clients go by the kubeconfig Secrets, and signedIn by a token of Sluice's own.
	clients, signedIn *memo.Cache[fleet.Key, *connection]
}

// NewConnector returns a Connector that reads kubeconfigs through an uncached reader. Entra is nil where Sluice has no access to Azure.
func NewConnector(secrets client.Reader, entra Entra) *Connector {
	return &Connector{
		secrets: secrets, entra: entra,
		clients: memo.New[fleet.Key, *connection](clientLifetime), signedIn: memo.New[fleet.Key, *connection](clientLifetime),
	}
}

// connect returns a connection to the cluster. It is cheap to call for every use.
func (c *Connector) connect(ctx context.Context, cluster *fleet.Cluster) (*connection, error) {
	return c.clients.Get(ctx, cluster.Key, func() (*connection, error) {
		name := fleet.Key{Namespace: cluster.Key.Namespace, Name: cluster.Key.Name + "-kubeconfig"}
		secret := &corev1.Secret{}
		if err := c.secrets.Get(ctx, name, secret); err != nil {
			return nil, fmt.Errorf("reading the kubeconfig in Secret %s: %w", name, err)
		}
		connected, err := newConnection(secret.Data["value"])
		if err != nil {
			return nil, fmt.Errorf("Secret %s has no kubeconfig that Sluice can use: %w", name, err)
		}
		return connected, nil
	})
}

// use runs requests against a cluster, and may run them again if a token has expired. After an error the kubeconfig is read again, in case it was renewed.
func use[Result any](ctx context.Context, c *Connector, cluster *fleet.Cluster, wrap transport.WrapperFunc, do func(kubernetes.Interface) (Result, error)) (Result, error) {
	attempt := func(connect func(context.Context, *fleet.Cluster) (*connection, error), kept *memo.Cache[fleet.Key, *connection]) (Result, error) {
		var none Result
		connected, err := connect(ctx, cluster)
		if err != nil {
			return none, err
		}
		clientset, err := kubernetes.NewForConfigAndClient(connected.config, &http.Client{Transport: wrap(connected.transport), Timeout: requestTimeout})
		if err != nil {
			return none, err
		}
		result, err := do(clientset)
		if err != nil {
			kept.Forget(cluster.Key)
			return none, explain(err, &cluster.Settings)
		}
		return result, nil
	}
	result, err := attempt(c.connect, c.clients)
	if apierrors.IsUnauthorized(err) && cluster.Settings.EntraOnly {
		return attempt(c.signIn, c.signedIn)
	}
	return result, err
}

// explain drops the ports and page tokens from a network error, so that a status that quotes it stays still.
func explain(err error, settings *fleet.Settings) error {
	failure, ok := errors.AsType[*url.Error](err)
	requestTimedOut := ok && failure.Timeout()
	switch {
	case errors.Is(err, errReadOnly):
		return errReadOnly
	case requestTimedOut || errors.Is(err, context.DeadlineExceeded):
		return errors.New("the cluster's API server did not answer in time" + whyUnreachable(settings))
	case !ok:
		return err
	}
	cause := failure.Err
	if network, ok := errors.AsType[*net.OpError](err); ok {
		cause = network.Err
	}
	return fmt.Errorf("the cluster's API server could not be reached: %w%s", cause, whyUnreachable(settings))
}

func whyUnreachable(settings *fleet.Settings) string {
	switch {
	case settings.Private:
		return ". It is a private cluster, so it can be reached only from a network that is peered with its own and linked to its private DNS zone"
	case settings.AuthorizedRanges:
		return ". It answers only its authorized IP ranges, which must include the address that this request came from"
	}
	return ""
}

func newConnection(kubeconfig []byte) (*connection, error) {
	config, err := restConfig(kubeconfig)
	if err != nil {
		return nil, err
	}
	tlsConfig, err := rest.TLSConfigFor(config)
	if err != nil {
		return nil, err
	}
	// client-go would keep its own transport, and so every cluster's key, for the life of the process.
	roundTripper, err := rest.HTTPWrappersForConfig(config, utilnet.SetTransportDefaults(&http.Transport{
		TLSClientConfig: tlsConfig, Proxy: config.Proxy, IdleConnTimeout: idleTimeout,
		TLSHandshakeTimeout: dialTimeout, DialContext: (&net.Dialer{Timeout: dialTimeout}).DialContext,
	}))
	if err != nil {
		return nil, err
	}
	return &connection{config, roundTripper}, nil
}

func restConfig(kubeconfig []byte) (*rest.Config, error) {
	loaded, err := clientcmd.Load(kubeconfig)
	if err != nil || loaded.Contexts[loaded.CurrentContext] == nil {
		// The parser's own error may quote the Secret.
		return nil, errors.New(`key "value" is not a kubeconfig with a current context`)
	}
	if err := selfContained(loaded); err != nil {
		return nil, err
	}
	config, err := clientcmd.NewNonInteractiveClientConfig(*loaded, loaded.CurrentContext, &clientcmd.ConfigOverrides{}, nil).ClientConfig()
	if err != nil {
		// This error quotes a proxy's URL, with its password.
		return nil, errors.New("the kubeconfig is not valid: check its server, proxy-url and credentials")
	}
	config.UserAgent, config.RateLimiter = "sluice", flowcontrol.NewTokenBucketRateLimiter(20, 40)
	config.ContentType, config.AcceptContentTypes = runtime.ContentTypeProtobuf, runtime.ContentTypeProtobuf+","+runtime.ContentTypeJSON
	config.WarningHandlerWithContext = rest.NoWarnings{}
	return config, nil
}

// selfContained refuses a kubeconfig that would have Sluice run a program or read one of its own files: whoever owns the namespace can write it.
func selfContained(config *clientcmdapi.Config) error {
	const cure = "put the token or the certificates in the kubeconfig itself"
	for _, user := range config.AuthInfos {
		if user.Exec != nil || user.AuthProvider != nil {
			return errors.New("it uses an exec or auth-provider plugin; " + cure)
		}
		if user.TokenFile != "" || user.ClientCertificate != "" || user.ClientKey != "" {
			return errors.New("it refers to a file; " + cure)
		}
	}
	for _, cluster := range config.Clusters {
		if cluster.CertificateAuthority != "" {
			return errors.New("it refers to a file; " + cure)
		}
	}
	return nil
}
