package capz

import (
	"encoding/json"
	"testing"

	. "github.com/onsi/gomega"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
	"github.com/capz-sluice/sluice/test/recordings"
)

// readAsStatus fills a status as ASO does: with a reply's properties, under the same names, beside its ID. It returns the provisioning state.
func readAsStatus(g *WithT, e recordings.Exchange, status any) fleet.ProvisioningState {
	var reply struct{ Properties json.RawMessage }
	var properties struct{ ProvisioningState fleet.ProvisioningState }
	g.Expect(json.Unmarshal([]byte(e.Response.Body), &reply)).To(Succeed())
	g.Expect(json.Unmarshal([]byte(e.Response.Body), status)).To(Succeed())
	g.Expect(json.Unmarshal(reply.Properties, status)).To(Succeed())
	g.Expect(json.Unmarshal(reply.Properties, &properties)).To(Succeed())
	return properties.ProvisioningState
}

func TestEveryReplyInASOsRecordingsIsReadFromItsStatus(t *testing.T) {
	g := NewWithT(t)
	all, err := recordings.Load(t.Context())
	g.Expect(err).NotTo(HaveOccurred())
	var clusters, pools int
	for _, recording := range all {
		facts := recording.Facts()
		for _, e := range recording.Replies(recordings.Cluster) {
			var managed ManagedCluster
			var cluster fleet.Cluster
			state := readAsStatus(g, e, &managed.Status)
			describeManagedCluster(&cluster, &managed)
			g.Expect(cluster).To(And(
				HaveField("ControlPlane.State", state), HaveField("ControlPlane.Reported", version.Of(facts.Version)),
				HaveField("Azure.Subscription", "00000000-0000-0000-0000-000000000000"),
				HaveField("Settings.NodeOSChannel", "NodeImage"), HaveField("Settings.OutboundType", "loadBalancer"), HaveField("Settings.LongTermSupport", false),
			), recording.Name)
			clusters++
		}
		for _, e := range recording.Replies(recordings.Pool) {
			objects := poolObjects{machinePool: &clusterv1.MachinePool{}, agentPool: &ManagedClustersAgentPool{}}
			state := readAsStatus(g, e, &objects.agentPool.Status)
			g.Expect(objects.describe()).To(And(
				HaveField("State", state), HaveField("Reported", version.Of(facts.Version)), HaveField("Image", version.Image(facts.Image)), HaveField("Count", 1),
			), recording.Name)
			pools++
		}
	}
	g.Expect([]int{clusters, pools}).To(HaveEach(BeNumerically(">", 30)))
}
