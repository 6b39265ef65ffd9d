package workload

import (
	"context"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// apiServer accepts one token, and notes those that it is shown.
type apiServer struct {
	*httptest.Server
	shown []string
}

func newAPIServer(t *testing.T) *apiServer {
	s := &apiServer{}
	s.Server = httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.shown = append(s.shown, r.Header.Get("Authorization")); r.Header.Get("Authorization") != "Bearer fresh" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"kind": "NodeList", "apiVersion": "v1"}`)
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *apiServer) kubeconfig(user string) []byte {
	ca := base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.Certificate().Raw}))
	return fmt.Appendf(nil, `{apiVersion: v1, kind: Config, current-context: c, contexts: [{name: c, context: {cluster: c, user: u}}],
clusters: [{name: c, cluster: {server: %q, certificate-authority-data: %s}}], users: [{name: u, user: {%s}}]}`, s.URL, ca, user)
}

func (s *apiServer) UserKubeconfig(context.Context, *fleet.Cluster) ([]byte, error) {
	return s.kubeconfig("exec: {apiVersion: client.authentication.k8s.io/v1beta1, command: kubelogin}"), nil
}

func (*apiServer) ClusterToken(context.Context, *fleet.Cluster) (string, error) { return "fresh", nil }

type kubeconfigSecret struct {
	client.Reader
	value []byte
}

func (s kubeconfigSecret) Get(_ context.Context, _ client.ObjectKey, object client.Object, _ ...client.GetOption) error {
	object.(*corev1.Secret).Data = map[string][]byte{"value": s.value}
	return nil
}

func TestAnExpiredTokenIsReplacedAndSentOnlyWhereAzureSays(t *testing.T) {
	g, inSecret, inAzure := NewWithT(t), newAPIServer(t), newAPIServer(t)
	secret := kubeconfigSecret{value: inSecret.kubeconfig("token: expired")}
	entraOnly := &fleet.Cluster{Settings: fleet.Settings{EntraOnly: true}}

	g.Expect(Read(t.Context(), NewConnector(secret, inAzure), &fleet.Cluster{}, Reader.Nodes)).Error().To(HaveOccurred())
	g.Expect(inAzure.shown).To(BeEmpty(), "a cluster with local accounts has no use for a token")
	g.Expect(Read(t.Context(), NewConnector(secret, nil), entraOnly, Reader.Nodes)).Error().To(MatchError(ContainSubstring("has expired")))
	g.Expect(Read(t.Context(), NewConnector(secret, inAzure), entraOnly, Reader.Nodes)).NotTo(BeNil())
	g.Expect(inSecret.shown).To(HaveEach("Bearer expired"))
}

func TestAClusterThatIsNotReachedSaysWhatShutsItOff(t *testing.T) {
	server := newAPIServer(t)
	server.Close()
	for want, settings := range map[string]fleet.Settings{`connection refused$`: {}, "private DNS zone$": {Private: true}, "authorized IP ranges": {AuthorizedRanges: true}} {
		connector := NewConnector(kubeconfigSecret{value: server.kubeconfig("token: fresh")}, nil)
		NewWithT(t).Expect(Read(t.Context(), connector, &fleet.Cluster{Settings: settings}, Reader.Nodes)).Error().To(MatchError(MatchRegexp(want)))
	}
}

func TestOnlyAWritersRequestsCanChangeACluster(t *testing.T) {
	g, server := NewWithT(t), newAPIServer(t)
	deleteNode := func(clientset kubernetes.Interface) error {
		return clientset.CoreV1().Nodes().Delete(t.Context(), "node-a", metav1.DeleteOptions{})
	}
	connector := NewConnector(kubeconfigSecret{value: server.kubeconfig("token: fresh")}, nil)

	_, err := Read(t.Context(), connector, &fleet.Cluster{}, func(r Reader, _ context.Context) (bool, error) { return true, deleteNode(r.clientset) })
	g.Expect(err).To(MatchError(errReadOnly))
	g.Expect(server.shown).To(BeEmpty())

	g.Expect(NewWriter(connector).Write(t.Context(), &fleet.Cluster{}, deleteNode)).To(Succeed())
	g.Expect(server.shown).To(HaveLen(1))
}
