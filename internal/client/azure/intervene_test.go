package azure_test

import (
	"net/http"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/client/azure"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/test/aks"
)

func (r *rig) pool(name string) aks.PoolStatus {
	status, err := r.control.Cluster(r.t.Context(), "checkout")
	r.check(err)
	return status.Pools[name]
}

func TestAbortStopsOnePartAndMayBeRepeated(t *testing.T) {
	for part, pool := range map[string]string{fleet.ControlPlaneID: "", "user": "user"} {
		simulate(t, func(t *testing.T, r *rig) {
			g, cluster, writer := NewWithT(t), r.create("checkout", "westeurope"), azure.NewWriter(r.client())
			if pool != "" {
				r.check(r.control.UpgradeByHand(t.Context(), "checkout", "", "1.34.6"))
			}
			upgraded := make(chan error)
			go func() { upgraded <- r.control.UpgradeByHand(t.Context(), "checkout", pool, "1.34.6") }()
			time.Sleep(time.Minute)

			g.Expect(writer.Abort(t.Context(), cluster, "system")).To(Succeed(), "it has nothing to abort")
			g.Expect(writer.Abort(t.Context(), cluster, part)).To(Succeed())
			g.Expect(<-upgraded).To(HaveOccurred())
			g.Expect(writer.Abort(t.Context(), cluster, part)).To(Succeed())
			log, err := r.control.Log(t.Context())
			g.Expect(log.Only(aks.Abort, aks.Started), err).To(ConsistOf(HaveField("Pool", pool)))
			g.Expect(r.pool("user").Nodes).To(HaveEach(HaveField("KubeletVersion", "v1.33.8")))
		})
	}
}

func TestAPoolGoesBackOnceAndKeepsItsSettings(t *testing.T) {
	simulate(t, func(t *testing.T, r *rig) {
		g, reader := NewWithT(t), r.client()
		cluster := r.create("checkout", "westeurope", aks.ExistingPool{Name: "system", Mode: "System", Count: 2, Properties: &map[string]any{"nodeLabels": map[string]any{"team": "a"}}})
		g.Expect(reader.PoolHistory(t.Context(), cluster, "system")).To(BeZero())
		before := api.PoolVersion{Name: "system", Version: "v1.33.8", Image: api.NodeImage(r.pool("system").Image)}
		r.check(r.control.UpgradeByHand(t.Context(), "checkout", "", "1.34.6"))
		r.check(r.control.UpgradeByHand(t.Context(), "checkout", "system", "1.34.6"))
		g.Expect(reader.PoolHistory(t.Context(), cluster, "system")).To(HaveField("Previous", before))

		g.Expect(azure.NewWriter(reader).RollBack(t.Context(), cluster, before)).To(Succeed())
		time.Sleep(2 * operationTime)
		g.Expect(r.pool("system").Nodes).To(And(HaveLen(2), HaveEach(HaveField("KubeletVersion", "v1.33.8"))))
		var shown struct{ Properties map[string]any }
		r.check(r.control.Do(t.Context(), http.MethodGet, cluster.Azure.ResourceID+"/agentPools/system", nil, &shown))
		g.Expect(shown.Properties).To(HaveKeyWithValue("nodeLabels", HaveKeyWithValue("team", "a")))
		g.Expect(reader.PoolHistory(t.Context(), cluster, "system")).To(BeZero())
	})
}

func TestARefusedRollbackHasAzuresWords(t *testing.T) {
	for words, spoil := range map[string]func(*rig){
		"seven days":           func(*rig) { time.Sleep(8 * 24 * time.Hour) },
		"auto-upgrade channel": func(r *rig) { r.check(r.control.SetUpgradeChannel(r.t.Context(), "checkout", "patch")) },
	} {
		simulate(t, func(t *testing.T, r *rig) {
			cluster, reader := r.create("checkout", "westeurope"), r.client()
			r.check(r.control.UpgradeByHand(t.Context(), "checkout", "", "1.34.6"))
			r.check(r.control.UpgradeByHand(t.Context(), "checkout", "user", "1.34.6"))
			history, err := reader.PoolHistory(t.Context(), cluster, "user")
			r.check(err)
			spoil(r)
			expectError(t, azure.NewWriter(reader).RollBack(t.Context(), cluster, history.Previous), words)
		})
	}
}
