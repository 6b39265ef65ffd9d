package fleet_test

import (
	"testing"

	. "github.com/onsi/gomega"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

func TestWhichParamsACheckNeeds(t *testing.T) {
	for _, test := range []struct {
		url, pass string
		needs     []string
		usesA     bool
	}{
		{url: "/$(params.a)/$$(params.b)/$(params.c-d)", needs: []string{"a", "c-d"}, usesA: true},
		{pass: `body.id == params.a && params["b-c"] != params.d`, needs: []string{"a", "b-c", "d"}, usesA: true},
		{pass: `params.a.startsWith("x")`, needs: []string{"a"}, usesA: true},
		{pass: `!has(params.a) || params.a == "x"`, usesA: true},
		{pass: `"a" in params && params["a"] == "x"`, usesA: true},
		{pass: `params.?a.orValue("") == params[?"b"].orValue("")`, usesA: true},
		{pass: `params.all(name, name in body)`, usesA: true},
		{pass: `body.params.a == "params.a" && body.myparams.a`},
	} {
		g, use := NewWithT(t), fleet.ParamsUsedBy(&api.Check{HTTP: &api.HTTPCheck{URL: test.url, Pass: test.pass}})
		g.Expect(use.Missing(nil)).To(ConsistOf(test.needs), "%+v", test)
		g.Expect(use.Has("a")).To(Equal(test.usesA), "%+v", test)
	}
}

func TestOnlyAParamThatIsUsedVoidsMeasurements(t *testing.T) {
	g, check := NewWithT(t), &api.Check{HTTP: &api.HTTPCheck{URL: "/$(params.a)"}}
	first := fleet.VariantOf(check, api.Params{{Name: "a", Value: "1"}})
	g.Expect(fleet.VariantOf(check, api.Params{{Name: "b", Value: "2"}, {Name: "a", Value: "1"}})).To(Equal(first))
	g.Expect(fleet.VariantOf(check, api.Params{{Name: "a", Value: "2"}})).NotTo(Equal(first))
}
