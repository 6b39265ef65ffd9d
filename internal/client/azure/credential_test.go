package azure_test

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"maps"
	"math/big"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/capz-sluice/sluice/internal/client/azure"
	"github.com/capz-sluice/sluice/test/aks"
)

func certificatePEM(t *testing.T) string {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		t.Fatal(err)
	}
	template := &x509.Certificate{SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	if err != nil {
		t.Fatal(err)
	}
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})) +
		string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)}))
}

// recordSignIns notes each token request as "host client method".
func (r *rig) recordSignIns() *[]string {
	var signIns []string
	r.intercept = func(_ http.ResponseWriter, request *http.Request) bool {
		if strings.HasSuffix(request.URL.Path, "/token") {
			method := "secret"
			if assertion := request.PostFormValue("client_assertion"); assertion == "projected" {
				method = "workload-identity"
			} else if assertion != "" {
				method = "certificate"
			}
			signIns = append(signIns, request.Host+" "+request.PostFormValue("client_id")+" "+method)
		}
		return false
	}
	return &signIns
}

func TestCredentialsAreFoundWhereASOFindsThem(t *testing.T) {
	tokenFile := filepath.Join(t.TempDir(), "token")
	if err := os.WriteFile(tokenFile, []byte("projected"), 0o600); err != nil {
		t.Fatal(err)
	}
	type byName = map[string]azure.Settings
	secret, certificate := azure.Settings{"AZURE_CLIENT_SECRET": aks.ClientSecret}, azure.Settings{"AZURE_CLIENT_CERTIFICATE": certificatePEM(t)}
	namespaced := func(more ...azure.Settings) byName { return byName{"aso-credential": credential("namespace", more...)} }
	global, otherCloud := credential("global", secret), simulatedCloud("https://other.invalid")
	for name, test := range map[string]struct {
		from        string
		secrets     byName
		environment azure.Settings
		signIn      string
		refusal     string
	}{
		"the annotation first": {
			from: "own", secrets: byName{"own": credential("own", secret), "aso-credential": credential("namespace", secret)}, environment: global,
			signIn: "azure.invalid own secret",
		},
		"then the namespace":   {secrets: namespaced(secret, certificate), environment: global, signIn: "azure.invalid namespace secret"},
		"then the environment": {environment: global, signIn: "azure.invalid global secret"},
		"a certificate":        {secrets: namespaced(certificate), signIn: "azure.invalid namespace certificate"},
		"workload identity":    {secrets: namespaced(), environment: global, signIn: "azure.invalid namespace workload-identity"},
		"a global certificate": {environment: credential("global", secret, certificate), signIn: "azure.invalid global certificate"},
		"global workload identity": {
			environment: credential("global", secret, azure.Settings{"USE_WORKLOAD_IDENTITY_AUTH": "true"}), signIn: "azure.invalid global workload-identity",
		},
		"another cloud, where allowed": {
			secrets: namespaced(secret, otherCloud), environment: azure.Settings{"ALLOW_MULTI_ENV_MANAGEMENT": "true"}, signIn: "other.invalid namespace secret",
		},

		"another cloud, where not allowed":    {secrets: namespaced(otherCloud), refusal: "needs ALLOW_MULTI_ENV_MANAGEMENT=true"},
		"half a cloud":                        {secrets: namespaced(azure.Settings{"AZURE_AUTHORITY_HOST": "https://other.invalid"}), refusal: "lacks AZURE_RESOURCE_MANAGER_ENDPOINT"},
		"a named Secret that does not exist":  {from: "own", secrets: namespaced(secret), environment: global, refusal: "Secret shop/own"},
		"a Secret without its tenant":         {secrets: namespaced(secret, azure.Settings{"AZURE_TENANT_ID": ""}), environment: global, refusal: "lacks AZURE_TENANT_ID"},
		"a managed identity":                  {secrets: namespaced(azure.Settings{"AUTH_MODE": "podidentity"}), refusal: "managed identity"},
		"no fallback to the machine's":        {environment: credential("global"), refusal: "lacks AZURE_CLIENT_SECRET"},
		"nothing at all":                      {refusal: "create Secret shop/aso-credential"},
		"a certificate that is none":          {secrets: namespaced(azure.Settings{"AZURE_CLIENT_CERTIFICATE": "hunter2"}), refusal: "AZURE_CLIENT_CERTIFICATE is not a certificate"},
		"workload identity without its token": {secrets: namespaced(), environment: azure.Settings{"AZURE_FEDERATED_TOKEN_FILE": tokenFile + "-gone"}, refusal: "token for workload identity is missing"},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(t *testing.T, r *rig) {
				r.secrets, r.environment["AZURE_FEDERATED_TOKEN_FILE"] = test.secrets, tokenFile
				maps.Copy(r.environment, test.environment)
				signIns, cluster := r.recordSignIns(), unknownCluster("westeurope")
				cluster.Azure.CredentialFrom = test.from
				_, err := r.client().Versions(t.Context(), cluster)
				if test.refusal == "" {
					r.check(err)
				} else if expectError(t, err, test.refusal); strings.Contains(err.Error(), "hunter2") {
					t.Errorf("%q quotes the Secret", err)
				}
				if got := strings.Join(*signIns, "; "); got != test.signIn {
					t.Errorf("signed in as %q, want %q", got, test.signIn)
				}
			})
		})
	}
}

func TestARotatedSecretIsNoticed(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig) {
		signIns, client := r.recordSignIns(), r.client()
		read := func() error {
			_, err := client.Versions(t.Context(), unknownCluster("westeurope"))
			return err
		}
		r.secrets["aso-credential"] = credential("first", azure.Settings{"AZURE_CLIENT_SECRET": "hunter2"})
		if err := read(); err == nil || err.Error() != "signing in failed: AADSTS7000215: The client secret is not valid" {
			t.Fatalf("got %v", err)
		}

		// One that is refused is read again at once, and one that works within a minute. An unchanged one keeps its token.
		r.secrets["aso-credential"]["AZURE_CLIENT_SECRET"] = aks.ClientSecret
		r.check(read())
		time.Sleep(2 * time.Minute)
		r.check(read())
		r.secrets["aso-credential"]["AZURE_CLIENT_ID"] = "second"
		time.Sleep(61 * time.Second)
		r.check(read())
		if got, want := strings.Join(*signIns, "; "), "azure.invalid first secret; azure.invalid first secret; azure.invalid second secret"; got != want {
			t.Errorf("signed in as %q, want %q", got, want)
		}
	})
}
