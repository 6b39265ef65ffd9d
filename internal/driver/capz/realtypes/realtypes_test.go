package realtypes_test

import (
	"encoding/json"
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-sluice/sluice/internal/driver/capz/realtypes"
)

func TestCheckSeesIntoEmbeddedObjects(t *testing.T) {
	g := NewWithT(t)
	check := func(kind, spec string) error {
		return realtypes.Check(json.RawMessage(fmt.Sprintf(`{"apiVersion": "infrastructure.cluster.x-k8s.io/v1beta1", "kind": "AzureASOManagedMachinePool",
			"spec": {"resources": [{"apiVersion": "containerservice.azure.com/v1api20250801", "kind": %q, "spec": {%s}}]}}`, kind, spec)))
	}
	g.Expect(check("ManagedClustersAgentPool", `"vmSize": "a"`)).To(Succeed())
	g.Expect(check("ManagedClustersAgentPool", `"VMSize": "a"`)).To(MatchError(ContainSubstring(`unknown field "spec.VMSize"`)))
	g.Expect(check("ManagedClustersAgentPool", `"count": "1"`)).To(MatchError(ContainSubstring("cannot unmarshal string")))
	g.Expect(check("AgentPool", "")).To(MatchError(ContainSubstring(`no kind "AgentPool"`)))
}
