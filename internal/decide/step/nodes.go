package step

import (
	"cmp"

	"k8s.io/apimachinery/pkg/api/meta"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// NodesPending says why the latest observation does not end a step whose operations Azure has finished.
func (p *Progress) NodesPending(v version.Version) api.Cause {
	health := p.Member.Health
	trouble := health.Trouble(p.Member.Cluster, p.Strategy, v)
	if trouble.IsZero() {
		trouble = cmp.Or(p.awaitRepairs(), health.Busy())
	}
	return WaitingForNodes(trouble)
}

// WaitingForNodes gives trouble with nodes the reason that it has within a step. No trouble stays none.
func WaitingForNodes(trouble api.Cause) api.Cause {
	if !trouble.IsZero() {
		trouble.Reason = api.ReasonWaitingForNodes
	}
	return trouble
}

// awaitRepairs waits for the nodes that the step has left not Ready, however few: the step may have broken them.
// It does not wait for those that go down later, or a large cluster would never finish. The condition's time tells the two apart.
func (p *Progress) awaitRepairs() api.Cause {
	ended := p.Member.Health.Time
	if waiting := meta.FindStatusCondition(p.Status.Conditions, api.WorkersUpgradedCondition); waiting != nil {
		ended = waiting.LastTransitionTime.Time
	}
	awaited := p.Member.Health.AwaitedRepair(p.Member.Cluster, p.Strategy, ended)
	if !awaited.IsZero() {
		p.unset(api.WorkersUpgradedCondition, api.Causef(api.ReasonWaitingForNodes, "Azure has finished, and some nodes are not Ready yet"))
	}
	return awaited
}
