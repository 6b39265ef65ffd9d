package check

import (
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/client/azure"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/test/aks"
)

type keys = map[string]string

// oneSecret serves sluice-system/login, while it has keys.
type oneSecret struct {
	client.Reader
	keys  keys
	reads int
}

func (s *oneSecret) Get(_ context.Context, key client.ObjectKey, object client.Object, _ ...client.GetOption) error {
	s.reads++
	if s.keys == nil || key.String() != "sluice-system/login" {
		return apierrors.NewNotFound(corev1.Resource("secrets"), key.Name)
	}
	secret := object.(*corev1.Secret)
	secret.Data = map[string][]byte{}
	for name, value := range s.keys {
		secret.Data[name] = []byte(value)
	}
	return nil
}

// entraClient hands out tokens that say whom they are for.
type entraClient string

func (c entraClient) GetToken(_ context.Context, options policy.TokenRequestOptions) (azcore.AccessToken, error) {
	if c == "unknown" {
		return azcore.AccessToken{}, errors.New("AADSTS700016")
	}
	return azcore.AccessToken{Token: string(c) + "@" + options.Scopes[0]}, nil
}

func buildEntra(data map[string][]byte) (azcore.TokenCredential, error) {
	return entraClient(data[clientIDKey]), nil
}

// echoAuthorization answers as Prometheus does to a bad query, with the header that it was sent as the error.
func echoAuthorization(w http.ResponseWriter, r *http.Request) {
	fmt.Fprintf(w, `{"status": "error", "error": %q}`, r.Header.Get("Authorization"))
}

func serveTLS(t *testing.T) (url, ca string) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(echoAuthorization))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	return server.URL, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
}

func sends(url, authorization string) *api.Check {
	check := httpCheck(url, fmt.Sprintf("body.error == %q", authorization))
	check.HTTP.SecretRef = &api.SecretReference{Name: "login"}
	return check
}

func TestLogins(t *testing.T) {
	url, ca := serveTLS(t)
	for want, secret := range map[string]keys{
		"":                       {caKey: ca},
		"Bearer t0k3n":           {caKey: ca, tokenKey: "t0k3n\n"},
		"Basic YW5uOnA0NTUgdzA=": {caKey: ca, usernameKey: "ann", passwordKey: "p455 w0"},
		"Bearer app@https://prometheus.monitor.azure.com/.default": {caKey: ca, clientIDKey: "app"},
		"Bearer app@api://smoke/.default":                          {caKey: ca, clientIDKey: "app", scopeKey: "api://smoke/.default"},
	} {
		runner := NewRunner(&oneSecret{keys: secret}, "sluice-system", buildEntra)
		expect(t, runner.Measure(t.Context(), sends(url, want), fleet.Subject{}), fleet.Passed, "")

		if scheme, _, hasCredential := strings.Cut(want, " "); hasCredential {
			quoted := prometheusCheck(url, "up", "true")
			quoted.Prometheus.SecretRef = &api.SecretReference{Name: "login"}
			expect(t, runner.Measure(t.Context(), quoted, fleet.Subject{}), fleet.Errored, "could not run the query: "+scheme+" [hidden]")
		}
	}
}

func TestSigningInToEntra(t *testing.T) {
	url, ca := serveTLS(t)
	simulator := aks.NewServer(aks.Options{})
	defer simulator.Close()
	signIn := func(clientSecret string) fleet.Measurement {
		secret := &oneSecret{keys: keys{caKey: ca, "AZURE_TENANT_ID": aks.TenantID, clientIDKey: "app", "AZURE_CLIENT_SECRET": clientSecret}}
		return NewRunner(secret, "sluice-system", func(data map[string][]byte) (azcore.TokenCredential, error) {
			return azure.NewCredential(data, azure.Options{Environment: azure.Settings{"AZURE_AUTHORITY_HOST": simulator.URL}, Transport: simulator.Client()})
		}).Measure(t.Context(), sends(url, "Bearer simulated-token"), fleet.Subject{})
	}
	expect(t, signIn(aks.ClientSecret), fleet.Passed, "")
	expect(t, signIn("wrong"), fleet.Errored, "Entra gave no token: signing in failed: AADSTS7000215: The client secret is not valid")
}

func TestLoginsThatCannotWork(t *testing.T) {
	url, ca := serveTLS(t)
	for want, secret := range map[string]keys{
		`Secret sluice-system/login could not be read: secrets "login" not found`: nil,
		"signed by unknown authority":          {tokenKey: "s3cr3t"},
		"ca.crt holds no PEM certificate":      {caKey: "s3cr3t"},
		"it has none of the keys":              {"bearerToken": "s3cr3t"},
		"it must have both username and":       {caKey: ca, passwordKey: "s3cr3t"},
		"it must have only one of":             {tokenKey: "s3cr3t", usernameKey: "ann", passwordKey: "s3cr3t"},
		"Entra gave no token: AADSTS700016":    {caKey: ca, clientIDKey: "unknown"},
		`invalid header field value for "Auth`: {caKey: ca, tokenKey: "s3cr3t\nX-Other: s3cr3t"},
	} {
		got := NewRunner(&oneSecret{keys: secret}, "sluice-system", buildEntra).Measure(t.Context(), sends(url, ""), fleet.Subject{})
		if expect(t, got, fleet.Errored, want); strings.Contains(got.Message, "s3cr3t") {
			t.Errorf("%q holds the secret", got.Message)
		}
	}
	entra := &oneSecret{keys: keys{clientIDKey: "app"}}
	expect(t, NewRunner(entra, "sluice-system", nil).Measure(t.Context(), sends(url, ""), fleet.Subject{}), fleet.Errored, "without access to Azure")
	plain := sends(serve(t, echoAuthorization), "")
	expect(t, NewRunner(entra, "sluice-system", buildEntra).Measure(t.Context(), plain, fleet.Subject{}), fleet.Errored, "over https only")
}

func TestASecretIsKeptBrieflyAndItsCredentialWhileItStaysTheSame(t *testing.T) {
	url, ca := serveTLS(t)
	secret, built := &oneSecret{keys: keys{caKey: ca, clientIDKey: "old", scopeKey: "s"}}, 0
	runner := NewRunner(secret, "sluice-system", func(data map[string][]byte) (azcore.TokenCredential, error) {
		built++
		return buildEntra(data)
	})
	clock := clocktesting.NewFakeClock(time.Now())
	runner.logins.clock = clock
	after := func(wait time.Duration, token string, wantReads, wantBuilt int) {
		t.Helper()
		clock.Step(wait)
		expect(t, runner.Measure(t.Context(), sends(url, "Bearer "+token), fleet.Subject{}), fleet.Passed, "")
		if secret.reads != wantReads || built != wantBuilt {
			t.Errorf("read %d times and built %d, want %d and %d", secret.reads, built, wantReads, wantBuilt)
		}
	}
	after(0, "old@s", 1, 1)
	after(secretLifetime, "old@s", 2, 1)
	secret.keys[clientIDKey] = "new"
	after(secretLifetime-time.Second, "old@s", 2, 1)
	after(time.Second, "new@s", 3, 2)

	secret.keys = nil
	clock.Step(secretLifetime)
	expect(t, runner.Measure(t.Context(), sends(url, "Bearer new@s"), fleet.Subject{}), fleet.Errored, "not found")
}
