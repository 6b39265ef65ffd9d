package scale

import (
	"context"
	"crypto/tls"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// profile stores one of the manager's profiles, such as "heap", if profiles were asked for. A failure spoils no figure, so it is only reported.
func (r *rig) profile(ctx context.Context, file, profile string) {
	if !r.options.Profile {
		return
	}
	// A manager that has just been started does not listen yet.
	var data []byte
	err := retry.OnError(wait.Backoff{Duration: 100 * time.Millisecond, Steps: 50}, utilnet.IsConnectionRefused, func() (err error) {
		data, err = r.fetchProfile(ctx, profile)
		return err
	})
	if err == nil {
		err = os.WriteFile(filepath.Join(r.dir, file+".prof"), data, 0o600)
	}
	if err != nil {
		r.options.say("Could not store profile %s: %v", file, err)
	}
}

func (r *rig) fetchProfile(ctx context.Context, profile string) ([]byte, error) {
	token, err := r.profilerToken(ctx)
	if err != nil {
		return nil, err
	}
	url := strings.NewReplacer("http:", "https:", "/metrics", "/debug/pprof/"+profile).Replace(r.SluiceMetricsURL)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, http.NoBody)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	// The diagnostics server makes its own certificate, which nothing can vouch for. It is on loopback.
	return exchange(&http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}, DisableKeepAlives: true}}, request)
}

// profilerToken is that of a ServiceAccount which may read the manager's diagnostics.
func (r *rig) profilerToken(ctx context.Context) (string, error) {
	const name = "profiler"
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: name}}
	role := &rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: name}, Rules: []rbacv1.PolicyRule{{NonResourceURLs: []string{"/debug/pprof/*"}, Verbs: []string{"get"}}}}
	binding := &rbacv1.ClusterRoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: name}, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: name},
		Subjects: []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: account.Namespace, Name: name}},
	}
	for _, object := range []client.Object{account, role, binding} {
		if err := r.Client.Create(ctx, object); client.IgnoreAlreadyExists(err) != nil {
			return "", fmt.Errorf("creating %T: %w", object, err)
		}
	}
	token := &authenticationv1.TokenRequest{}
	err := r.Client.SubResource("token").Create(ctx, account, token)
	return token.Status.Token, err
}
