package webhooks

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
)

var _ = Describe("What passes for a copy", func() {
	var g governed
	BeforeEach(func(ctx SpecContext) {
		g = newGoverned(ctx, "UpdateRun", current)
		Expect(ann.Patch(ctx, g.strategy, merge(`{"spec": {"maxDeferral": "1w"}}`))).To(Succeed())
	})

	It("gives an override its maker's name, and no later date than the strategy allows", func(ctx SpecContext) {
		made := object("ScheduleOverride", g.name, `{clusterName: `+g.name+`, notBefore: "2199-01-02T00:00:00Z", since: "2199-01-01T00:00:00Z", requestedBy: bo, reason: r}`)
		Expect(ann.Create(ctx, made)).To(Succeed())
		stored := &api.ScheduleOverride{}
		Expect(ann.Get(ctx, client.ObjectKeyFromObject(made), stored)).To(Succeed())
		Expect(stored.Spec.RequestedBy).To(Equal("ann"))
		Expect(stored.Spec.NotBefore.Time).To(BeTemporally("~", stored.CreationTimestamp.Add(7*24*time.Hour), time.Minute))
	})

	It("gives an intervention its maker's name", func(ctx SpecContext) {
		made := object("Intervention", g.name, `{clusterName: `+g.name+`, force: {until: "2199-01-01T00:00:00Z"}, sequence: 1, requestedBy: bo, reason: r}`)
		Expect(ann.Create(ctx, made)).To(Succeed())
		Expect(made.Object["spec"]).To(HaveKeyWithValue("requestedBy", "ann"))
	})
})
