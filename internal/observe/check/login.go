package check

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/clock"
	"k8s.io/utils/lru"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/client/azure"
)

// The keys of a check's Secret. Those of an Entra identity are ASO's.
const (
	tokenKey    = "token"
	usernameKey = "username"
	passwordKey = "password"
	caKey       = "ca.crt"
	clientIDKey = "AZURE_CLIENT_ID"
	scopeKey    = "scope"
)

const (
	managedPrometheusScope = "https://prometheus.monitor.azure.com/.default"
	secretLifetime         = 30 * time.Second
	maxLogins              = 1024
)

// CredentialBuilder makes an Entra credential from the data of a Secret that has ASO's keys.
type CredentialBuilder func(keys map[string][]byte) (azcore.TokenCredential, error)

// login is what a Secret says about reaching a server. It is never changed once built.
type login struct {
	transport          *http.Transport
	scheme, credential string
	entra              azcore.TokenCredential
	scope              string
	confidential       []string
}

func (l *login) authorization(ctx context.Context, address *url.URL) (scheme, credential string, err error) {
	if l.entra == nil {
		return l.scheme, l.credential, nil
	}
	if address.Scheme != "https" {
		return "", "", errors.New("Entra tokens are sent over https only. Change the address")
	}
	token, err := l.entra.GetToken(ctx, policy.TokenRequestOptions{Scopes: []string{l.scope}})
	if err != nil {
		return "", "", fmt.Errorf("Entra gave no token: %w", azure.ExplainSignIn(err))
	}
	return "Bearer", token.Token, nil
}

// logins reads Secrets on demand. While one stays the same, its connections and its Entra token are kept.
type logins struct {
	secrets   client.Reader
	namespace string
	entra     CredentialBuilder
	clock     clock.PassiveClock
	anonymous *login
	cache     *lru.Cache
}

type cachedLogin struct {
	*login
	keys map[string][]byte
	read time.Time
}

func newLogins(secrets client.Reader, namespace string, entra CredentialBuilder) *logins {
	return &logins{
		secrets: secrets, namespace: namespace, entra: entra, clock: clock.RealClock{},
		anonymous: &login{transport: newTransport(nil)}, cache: lru.New(maxLogins),
	}
}

func (l *logins) get(ctx context.Context, ref *api.SecretReference) (*login, error) {
	if ref == nil {
		return l.anonymous, nil
	}
	found, known := l.cache.Get(ref.Name)
	cached, _ := found.(cachedLogin)
	if known && l.clock.Since(cached.read) < secretLifetime {
		return cached.login, nil
	}
	key, secret := client.ObjectKey{Namespace: l.namespace, Name: ref.Name}, &corev1.Secret{}
	err := l.secrets.Get(ctx, key, secret)
	if err != nil {
		return nil, fmt.Errorf("Secret %s could not be read: %w", key, err)
	}
	if !known || !maps.EqualFunc(cached.keys, secret.Data, bytes.Equal) {
		if cached.login, err = l.parse(secret.Data); err != nil {
			return nil, fmt.Errorf("Secret %s: %w", key, err)
		}
	}
	l.cache.Add(ref.Name, cachedLogin{login: cached.login, keys: secret.Data, read: l.clock.Now()})
	return cached.login, nil
}

func (l *logins) parse(keys map[string][]byte) (*login, error) {
	parsed := &login{transport: l.anonymous.transport}
	ca, hasCA := keys[caKey]
	if hasCA {
		roots := x509.NewCertPool()
		if !roots.AppendCertsFromPEM(ca) {
			return nil, fmt.Errorf("%s holds no PEM certificate", caKey)
		}
		parsed.transport = newTransport(roots)
	}
	// Files and echo leave a line break at the end of a value.
	value := func(key string) string { return strings.TrimRight(string(keys[key]), "\r\n") }
	token, username, password, clientID := value(tokenKey), value(usernameKey), value(passwordKey), value(clientIDKey)
	parsed.confidential = []string{token, password, value("AZURE_CLIENT_SECRET")}
	var err error
	switch basic := username + password; {
	case token != "" && basic+clientID != "", basic != "" && clientID != "":
		err = fmt.Errorf("it must have only one of %s, %s with %s, and %s", tokenKey, usernameKey, passwordKey, clientIDKey)
	case token != "":
		parsed.scheme, parsed.credential = "Bearer", token
	case username != "" && password != "":
		parsed.scheme, parsed.credential = "Basic", base64.StdEncoding.EncodeToString([]byte(username+":"+password))
	case basic != "":
		err = fmt.Errorf("it must have both %s and %s", usernameKey, passwordKey)
	case clientID != "" && l.entra == nil:
		err = errors.New("it has an Entra identity, and Sluice runs without access to Azure")
	case clientID != "":
		parsed.scope = cmp.Or(value(scopeKey), managedPrometheusScope)
		parsed.entra, err = l.entra(keys)
	case !hasCA:
		err = fmt.Errorf("it has none of the keys %s, %s, %s and %s", tokenKey, usernameKey, clientIDKey, caKey)
	}
	return parsed, err
}

// newTransport trusts the given roots, or the system's if they are nil.
func newTransport(roots *x509.CertPool) *http.Transport {
	return &http.Transport{
		Proxy:                  http.ProxyFromEnvironment,
		TLSClientConfig:        &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12},
		TLSHandshakeTimeout:    maxTimeout,
		MaxResponseHeaderBytes: 64 << 10,
		MaxIdleConnsPerHost:    16,
		IdleConnTimeout:        90 * time.Second,
	}
}
