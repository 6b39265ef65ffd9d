package step_test

import (
	"testing"

	. "github.com/onsi/gomega"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/step"
	"github.com/capz-sluice/sluice/internal/decide/step/steptest"
)

func TestAPermitDoesNotStartOnAParamThatHasBeenCorrected(t *testing.T) {
	g, w := NewWithT(t), steptest.NewWorld()
	w.Strategy.Spec.Checks = []api.ClusterCheck{{Name: "ticket", Check: api.Check{HTTP: &api.HTTPCheck{URL: "http://x/$(params.ticket)"}}}}
	w.Permit.Spec.Checks, w.Permit.Spec.Params = []api.CheckResult{{Name: "ticket"}}, api.Params{{Name: "ticket", Value: "CHG-1"}}
	w.Runs[0].Spec.Params = api.Params{{Name: "ticket", Value: "CHG-1"}, {Name: "other", Value: "x"}}
	g.Expect(step.NewProgress(w.Permit, w.Observed(), w.Now).HoldOnStart()).To(BeZero())
	w.Runs[0].Spec.Params[0].Value = "CHG-2"
	g.Expect(step.NewProgress(w.Permit, w.Observed(), w.Now).HoldOnStart().Reason).To(Equal(api.ReasonWaitingForCheck))
}
