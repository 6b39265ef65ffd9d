package azure_test

import (
	"encoding/json"
	"net/http"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
	"github.com/capz-sluice/sluice/test/recordings"
)

// recordedPool has what differs between the recorded pools.
type recordedPool struct{ Name, ProvisioningState, Mode string }

func matchPool(pool recordedPool, facts recordings.Facts) OmegaMatcher {
	return And(
		HaveField("Name", pool.Name), HaveField("State", fleet.ProvisioningState(pool.ProvisioningState)), HaveField("System", pool.Mode == "System"),
		HaveField("Version", version.Of(facts.Version)), HaveField("Image", version.Image(facts.Image)),
		HaveField("VMSize", facts.VMSize), HaveField("MaxSurge", facts.MaxSurge), HaveField("Count", 1), HaveField("Spot", false),
	)
}

func eachRecording(t *testing.T, test func(*WithT, *rig, recordings.Recording)) {
	all, err := recordings.Load(t.Context())
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	for _, recording := range all {
		t.Run(recording.Name, func(t *testing.T) {
			simulate(t, func(t *testing.T, r *rig) { test(NewWithT(t), r, recording) })
		})
	}
}

func (r *rig) stateFrom(reply string) *fleet.AzureState {
	r.answer("/checkout", http.StatusOK, reply)
	state, err := r.client().State(r.t.Context(), unknownCluster("westus3"))
	r.check(err)
	return state
}

func TestEveryClusterInASOsRecordingsIsRead(t *testing.T) {
	states := map[fleet.ProvisioningState]bool{}
	eachRecording(t, func(g *WithT, r *rig, recording recordings.Recording) {
		for _, e := range recording.Replies(recordings.Cluster) {
			var recorded struct {
				Properties struct {
					ProvisioningState string
					AgentPoolProfiles []recordedPool
				}
			}
			r.check(json.Unmarshal([]byte(e.Response.Body), &recorded))
			var pools []OmegaMatcher
			for _, pool := range recorded.Properties.AgentPoolProfiles {
				pools = append(pools, matchPool(pool, recording.Facts()))
			}
			state := r.stateFrom(e.Response.Body)
			g.Expect(state).To(And(
				HaveField("State", fleet.ProvisioningState(recorded.Properties.ProvisioningState)), HaveField("Version", version.Of(recording.Facts().Version)),
				HaveField("Settings.NodeOSChannel", "NodeImage"), HaveField("Settings.OutboundType", "loadBalancer"),
				HaveField("Settings.LongTermSupport", false), HaveField("Settings.Stopped", false), HaveField("Pools", ConsistOf(pools)),
			))
			states[state.State] = true
		}
	})
	NewWithT(t).Expect(states).To(Equal(map[fleet.ProvisioningState]bool{"Creating": true, "Updating": true, "Succeeded": true}))
}

// Sluice reads pools from their cluster's reply, which lists the same properties.
func TestEveryPoolInASOsRecordingsIsRead(t *testing.T) {
	read := 0
	eachRecording(t, func(g *WithT, r *rig, recording recordings.Recording) {
		for _, e := range recording.Replies(recordings.Pool) {
			var recorded struct {
				Name       string
				Properties map[string]any
			}
			r.check(json.Unmarshal([]byte(e.Response.Body), &recorded))
			recorded.Properties["name"] = recorded.Name
			profile, err := json.Marshal(recorded.Properties)
			r.check(err)
			var pool recordedPool
			r.check(json.Unmarshal(profile, &pool))
			g.Expect(r.stateFrom(`{"properties": {"agentPoolProfiles": [` + string(profile) + `]}}`).Pools).To(ConsistOf(matchPool(pool, recording.Facts())))
			read++
		}
	})
	NewWithT(t).Expect(read).To(BeNumerically(">", 30))
}

func TestEveryMaintenanceWindowInASOsRecordingsIsRead(t *testing.T) {
	read := 0
	eachRecording(t, func(g *WithT, r *rig, recording recordings.Recording) {
		for _, e := range recording.Replies(recordings.Maintenance) {
			r.answer("/maintenanceConfigurations", http.StatusOK, `{"value": [`+e.Response.Body+`]}`)
			g.Expect(r.client().Windows(r.t.Context(), unknownCluster("westus3"))).To(And(HaveField("Version", Not(BeZero())), HaveField("NodeOS", BeZero())))
			read++
		}
	})
	NewWithT(t).Expect(read).To(BeNumerically(">", 10))
}
