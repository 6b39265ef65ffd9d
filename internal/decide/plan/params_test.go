package plan

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/api/meta"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
)

const ticketed = `stages: [{name: dev}, {name: prod, beforeGates: [{name: ticket, appliesTo: [Minor], check: {http: {url: "http://x/$(params.ticket)", pass: "true"}}}]}]`

func TestARunSaysFromItsStartWhichParamItWillLack(t *testing.T) {
	s := newScene(t, ticketed)
	s.add("v1.34.6", "dev", "prod")
	run := s.runTo("1.35")
	s.Expect(s.plan()).To(ConsistOf("dev"))
	s.expectCause(run, api.ReasonUpdating, `Gate "ticket" needs the param ticket`, "kubectl sluice param up ticket=...")
	s.Expect(meta.IsStatusConditionTrue(run.Status.Conditions, api.ParamsMissingCondition)).To(BeTrue())

	run.Spec.Params = api.Params{{Name: "ticket", Value: "CHG-1"}}
	s.plan()
	s.Expect(run.Status.Conditions).NotTo(ContainElement(HaveField("Message", ContainSubstring("param"))))
}

func TestAGateThatDoesNotApplyNeedsNoParam(t *testing.T) {
	s := newScene(t, ticketed)
	s.add("v1.35.1", "dev", "prod")
	run := s.runTo("v1.35.2")
	s.Expect(s.plan()).To(ConsistOf("dev"))
	s.Expect(run.Status.Conditions).NotTo(ContainElement(HaveField("Message", ContainSubstring("param"))))
}
