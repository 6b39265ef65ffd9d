package azure

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/fake"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	. "github.com/onsi/gomega"
)

// methodLog is a transport that answers every request itself.
type methodLog []string

func (l *methodLog) Do(request *http.Request) (*http.Response, error) {
	*l = append(*l, request.Method)
	reply := httptest.NewRecorder().Result()
	reply.Request = request
	return reply, nil
}

func TestAClientSendsNothingButReads(t *testing.T) {
	g, sent := NewWithT(t), &methodLog{}
	s, err := NewClient(nil, Options{Transport: sent}).sessionWith(login{subscription: "s"}, &fake.TokenCredential{})
	g.Expect(err).NotTo(HaveOccurred())
	refused := MatchError(ContainSubstring("may only read"))

	g.Expect(s.aks.NewAgentPoolsClient().BeginUpgradeNodeImageVersion(t.Context(), "shop", "checkout", "user", nil)).Error().To(refused)
	g.Expect(s.aks.NewManagedClustersClient().BeginDelete(t.Context(), "shop", "checkout", nil)).Error().To(refused)
	for _, method := range []string{http.MethodPut, http.MethodPatch, http.MethodPost, http.MethodDelete} {
		request, err := runtime.NewRequest(t.Context(), method, "https://127.0.0.1/subscriptions/s")
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(s.arm.Pipeline().Do(request)).Error().To(refused) //nolint:bodyclose // a refusal has no response
	}
	g.Expect(*sent).To(BeEmpty())

	g.Expect(s.aks.NewManagedClustersClient().Get(t.Context(), "shop", "checkout", nil)).Error().NotTo(HaveOccurred())
	g.Expect(s.aks.NewManagedClustersClient().ListClusterUserCredentials(t.Context(), "shop", "checkout", nil)).Error().NotTo(HaveOccurred())
	g.Expect(*sent).To(HaveExactElements(http.MethodGet, http.MethodPost))
}
