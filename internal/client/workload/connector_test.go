package workload

import (
	"fmt"
	"strings"
	"testing"
)

func TestOnlyASelfContainedKubeconfigIsUsed(t *testing.T) {
	const kubeconfig = `{apiVersion: v1, kind: Config, current-context: c, contexts: [{name: c, context: {cluster: c, user: u}}],
clusters: [{name: c, cluster: {server: "https://127.0.0.1:1", %s}}], users: [{name: u, user: {%s}}]}`
	for name, test := range map[string]struct{ text, refusal string }{
		"a token":              {fmt.Sprintf(kubeconfig, "", "token: hunter2"), ""},
		"a program":            {fmt.Sprintf(kubeconfig, "", "exec: {apiVersion: client.authentication.k8s.io/v1beta1, command: kubelogin}"), "exec or auth-provider"},
		"an auth provider":     {fmt.Sprintf(kubeconfig, "", "auth-provider: {name: oidc}"), "exec or auth-provider"},
		"a token file":         {fmt.Sprintf(kubeconfig, "", "tokenFile: token"), "refers to a file"},
		"a key file":           {fmt.Sprintf(kubeconfig, "", "client-key: key"), "refers to a file"},
		"a certificate file":   {fmt.Sprintf(kubeconfig, "", "client-certificate: crt"), "refers to a file"},
		"an authority's file":  {fmt.Sprintf(kubeconfig, "certificate-authority: ca", "token: hunter2"), "refers to a file"},
		"a bad proxy":          {fmt.Sprintf(kubeconfig, `proxy-url: "ftp://me:hunter2@proxy"`, "token: x"), "proxy-url"},
		"nothing":              {"", "not a kubeconfig"},
		"something of no kind": {"users: hunter2", "not a kubeconfig"},
	} {
		_, err := newConnection([]byte(test.text))
		if got := fmt.Sprint(err); (err == nil) != (test.refusal == "") || !strings.Contains(got, test.refusal) || strings.Contains(got, "hunter2") {
			t.Errorf("%s: got %v, want %q", name, err, test.refusal)
		}
	}
}
