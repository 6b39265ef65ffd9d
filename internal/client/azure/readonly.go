package azure

import (
	"net/http"
	"path"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
)

// readOnly is a pipeline policy that refuses every request that could change something. Tokens come through the credential's own pipeline.
type readOnly struct{}

func (readOnly) Do(request *policy.Request) (*http.Response, error) {
	raw := request.Raw()
	// Azure serves a cluster's kubeconfig, which is needed to sign in to it, only to a POST.
	readsKubeconfig := raw.Method == http.MethodPost && path.Base(raw.URL.Path) == "listClusterUserCredential"
	if raw.Method != http.MethodGet && !readsKubeconfig {
		return nil, &Error{Status: http.StatusMethodNotAllowed, Message: "this client may only read Azure"}
	}
	return request.Next()
}
