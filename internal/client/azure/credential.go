package azure

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
)

// The names of ASO's settings, as keys of a Secret and as environment variables.
const (
	subscriptionID      = "AZURE_SUBSCRIPTION_ID"
	tenantID            = "AZURE_TENANT_ID"
	clientID            = "AZURE_CLIENT_ID"
	clientSecret        = "AZURE_CLIENT_SECRET"
	certificate         = "AZURE_CLIENT_CERTIFICATE"
	certificatePassword = "AZURE_CLIENT_CERTIFICATE_PASSWORD"
	identityFile        = "AZURE_USER_ASSIGNED_IDENTITY_CREDENTIALS"
	authMode            = "AUTH_MODE"
	managerEndpoint     = "AZURE_RESOURCE_MANAGER_ENDPOINT"
	managerAudience     = "AZURE_RESOURCE_MANAGER_AUDIENCE"
	authorityHost       = "AZURE_AUTHORITY_HOST"

	// These are read from the environment only.
	useWorkloadIdentity = "USE_WORKLOAD_IDENTITY_AUTH"
	allowOtherClouds    = "ALLOW_MULTI_ENV_MANAGEMENT"
	tokenFile           = "AZURE_FEDERATED_TOKEN_FILE"
)

// defaultTokenFile is where ASO's own Deployment mounts its token.
const defaultTokenFile = "/var/run/secrets/tokens/azure-identity"

// Settings are ASO's settings by name, such as AZURE_TENANT_ID. An empty value counts as absent.
type Settings map[string]string

// Environment returns the process-wide settings.
func Environment() Settings {
	settings := Settings{}
	for _, name := range []string{
		subscriptionID, tenantID, clientID, clientSecret, certificate, certificatePassword,
		managerEndpoint, managerAudience, authorityHost, useWorkloadIdentity, allowOtherClouds, tokenFile,
	} {
		settings[name] = os.Getenv(name)
	}
	return settings
}

func (s Settings) enabled(name string) bool {
	on, _ := strconv.ParseBool(s[name])
	return on
}

func (s Settings) cloud() cloud.Configuration {
	return cloud.Configuration{
		ActiveDirectoryAuthorityHost: cmp.Or(s[authorityHost], "https://login.microsoftonline.com/"),
		Services: map[cloud.ServiceName]cloud.ServiceConfiguration{cloud.ResourceManager: {
			Endpoint: cmp.Or(s[managerEndpoint], "https://management.azure.com"),
			Audience: cmp.Or(s[managerAudience], "https://management.core.windows.net/"),
		}},
	}
}

// identity is all that signing in takes. Clusters with equal identities share a token.
type identity struct {
	tenant, client        string
	secret                string
	certificate, password string
	// tokenFile is set for workload identity.
	tokenFile                     string
	endpoint, audience, authority string
}

// NewCredential signs in with a Secret in ASO's format: by client secret, by certificate, or else by workload identity.
// It never falls back to a managed identity or to any other credential of the machine.
func NewCredential(secretData map[string][]byte, options Options) (azcore.TokenCredential, error) {
	id, err := secretIdentity(secretData, options.Environment)
	if err != nil {
		return nil, err
	}
	return id.credential(options)
}

func secretIdentity(data map[string][]byte, environment Settings) (identity, error) {
	settings := make(Settings, len(data))
	for key, value := range data {
		settings[key] = string(value)
	}
	place, err := cloudSource(settings, environment)
	if err != nil {
		return identity{}, err
	}
	id, err := newIdentity(settings, place)
	if err != nil || id.secret != "" || id.certificate != "" {
		return id, err
	}
	otherMode := settings[authMode] != "" && settings[authMode] != "workloadidentity"
	if settings[identityFile] != "" || otherMode {
		return identity{}, errors.New("it asks for a managed identity, which Sluice does not use: give it a client secret, a certificate or workload identity")
	}
	id.tokenFile = cmp.Or(environment[tokenFile], defaultTokenFile)
	return id, nil
}

// cloudSource returns the settings that name the cloud. A Secret may do so only if the operator allows it, since Sluice's token goes there.
func cloudSource(secret, environment Settings) (Settings, error) {
	switch named := missing(secret, managerEndpoint, managerAudience, authorityHost); {
	case len(named) == 3:
		return environment, nil
	case len(named) > 0:
		return nil, fmt.Errorf("it names a cloud but lacks %s", strings.Join(named, " and "))
	case !environment.enabled(allowOtherClouds):
		return nil, fmt.Errorf("it names a cloud of its own, which needs %s=true in Sluice's environment", allowOtherClouds)
	}
	return secret, nil
}

func environmentIdentity(environment Settings) (identity, error) {
	id, err := newIdentity(environment, environment)
	switch {
	case err != nil:
		return identity{}, err
	case environment.enabled(useWorkloadIdentity):
		id.secret, id.certificate, id.tokenFile = "", "", cmp.Or(environment[tokenFile], defaultTokenFile)
	case id.certificate != "":
		id.secret = "" // ASO prefers the certificate here, and the secret in a Secret
	case id.secret == "":
		return identity{}, fmt.Errorf("it lacks %s, %s or %s=true", clientSecret, certificate, useWorkloadIdentity)
	}
	return id, nil
}

func newIdentity(settings, place Settings) (identity, error) {
	if lacking := missing(settings, tenantID, clientID); len(lacking) > 0 {
		return identity{}, fmt.Errorf("it lacks %s", strings.Join(lacking, " and "))
	}
	return identity{
		tenant: settings[tenantID], client: settings[clientID], secret: settings[clientSecret],
		certificate: settings[certificate], password: settings[certificatePassword],
		endpoint: place[managerEndpoint], audience: place[managerAudience], authority: place[authorityHost],
	}, nil
}

func missing(settings Settings, names ...string) []string {
	var absent []string
	for _, name := range names {
		if settings[name] == "" {
			absent = append(absent, name)
		}
	}
	return absent
}

func (id identity) clientOptions(options Options) azcore.ClientOptions {
	place := Settings{managerEndpoint: id.endpoint, managerAudience: id.audience, authorityHost: id.authority}
	return azcore.ClientOptions{Cloud: place.cloud(), Transport: options.transport(), Retry: retries}
}

func (id identity) credential(options Options) (azcore.TokenCredential, error) {
	shared := id.clientOptions(options)
	switch {
	case id.secret != "":
		return azidentity.NewClientSecretCredential(id.tenant, id.client, id.secret, &azidentity.ClientSecretCredentialOptions{ClientOptions: shared})
	case id.certificate != "":
		chain, key, err := azidentity.ParseCertificates([]byte(id.certificate), []byte(id.password))
		if err != nil {
			return nil, fmt.Errorf("%s is not a certificate with its key, in PEM or PKCS #12: %w", certificate, err)
		}
		return azidentity.NewClientCertificateCredential(id.tenant, id.client, chain, key, &azidentity.ClientCertificateCredentialOptions{ClientOptions: shared})
	}
	if _, err := os.Stat(id.tokenFile); err != nil {
		return nil, fmt.Errorf("it has no client secret or certificate, and the token for workload identity is missing: %w", err)
	}
	return azidentity.NewWorkloadIdentityCredential(&azidentity.WorkloadIdentityCredentialOptions{
		ClientOptions: shared, TenantID: id.tenant, ClientID: id.client, TokenFilePath: id.tokenFile,
	})
}
