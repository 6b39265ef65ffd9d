package membership_test

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/membership"
	"github.com/capz-sluice/sluice/internal/decide/plantest"
)

func TestMembersAreSortedIntoStagesAndGroups(t *testing.T) {
	g := NewWithT(t)
	f := plantest.NewFleet(`stages: [{name: dev}, {name: prod, groups: [{name: us}, {name: eu}]}]`)
	eu, us, dev, stray := f.Add("eu-1", plantest.Old), f.Add("us-1", plantest.Old), f.Add("dev-1", plantest.Old), f.Add("stray", plantest.Old)
	f.Add("dev-2", plantest.Old).Deleting = true

	m := membership.Of(f.Strategy, f.Members)
	g.Expect(m.Placed).To(HaveExactElements(dev, us, eu))
	g.Expect(m.Unplaced).To(HaveExactElements(stray))
	g.Expect(m.Group("dev", "").Members).To(HaveExactElements(dev))
	g.Expect(m.Stage("prod").Size).To(Equal(2))
	g.Expect(m.Group("prod", "asia")).To(BeNil())
}

// The first case is the worked example of Azure's Fleet Manager.
func TestConcurrency(t *testing.T) {
	for spec, want := range map[string][]int{
		`{name: prod, maxConcurrency: 25%, groups: [{name: eu, maxConcurrency: 50%}, {name: us, maxConcurrency: 25%}]}`: {5, 4, 3},
		`{name: prod, maxConcurrency: 1%, groups: [{name: eu, maxConcurrency: 2}, {name: us, maxConcurrency: 1%}]}`:     {1, 2, 1},
		`{name: prod, groups: [{name: eu}, {name: us}]}`:                                                                {50, 1, 1},
	} {
		f := plantest.NewFleet("stages: [" + spec + "]")
		for group, size := range map[string]int{"eu": 8, "us": 12} {
			for i := range size {
				f.Add(fmt.Sprint(group, "-", i), plantest.Old)
			}
		}
		stage := membership.Of(f.Strategy, f.Members).Stage("prod")
		NewWithT(t).Expect([]int{stage.Concurrency(), stage.Groups[0].Concurrency(), stage.Groups[1].Concurrency()}).To(Equal(want), spec)
	}
}

func TestSkips(t *testing.T) {
	for name, test := range map[string]struct {
		skip api.Skip
		want bool
	}{
		"the cluster":                {api.Skip{ClusterRef: &api.ClusterReference{Namespace: "ns", Name: "eu-1"}}, true},
		"its group":                  {api.Skip{GroupName: "eu"}, true},
		"its stage":                  {api.Skip{StageName: "prod"}, true},
		"its namesake elsewhere":     {api.Skip{ClusterRef: &api.ClusterReference{Namespace: "other", Name: "eu-1"}}, false},
		"a gate of its stage's name": {api.Skip{GateName: "prod"}, false},
	} {
		f := plantest.NewFleet(`stages: [{name: prod, groups: [{name: eu}]}]`)
		f.Run.Spec.Skip = []api.Skip{test.skip}
		_, skipped := membership.SkipsOf(f.Run).Member(f.Add("eu-1", plantest.Old))
		NewWithT(t).Expect(skipped).To(Equal(test.want), name)
	}
}

func TestTheLargestSetFitsAStatus(t *testing.T) {
	g := NewWithT(t)
	f := plantest.NewFleet(`stages: [{name: dev}]`)
	for i := range api.MaxClusters {
		f.Add(fmt.Sprint("dev-", i), plantest.Old)
	}
	stored := membership.SetOf(f.Members).Encode()
	g.Expect(len(stored)).To(BeNumerically("<=", 53336), "the bound of api.MemberSet")
	g.Expect(membership.Decode(stored).HasAll(f.Members)).To(BeTrue())
	g.Expect(membership.Decode(stored).Has(f.Add("dev-late", plantest.Old))).To(BeFalse())
	g.Expect(membership.Decode("not base64")).To(BeEmpty())
}
