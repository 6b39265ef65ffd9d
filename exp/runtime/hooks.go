package runtime

import (
	"context"
	"time"

	runtimehooksv1 "sigs.k8s.io/cluster-api/api/runtime/hooks/v1alpha1"

	"github.com/capz-sluice/sluice/internal/decide/step"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// BeforeClusterUpgrade holds a bumped cluster until a permit covers its first step.
func (e *Extension) BeforeClusterUpgrade(ctx context.Context, request *runtimehooksv1.BeforeClusterUpgradeRequest, response *runtimehooksv1.BeforeClusterUpgradeResponse) {
	plan := planOf(request.FromKubernetesVersion, request.ControlPlaneUpgrades, request.WorkersUpgrades)
	e.answer(ctx, response, question{
		hook: "BeforeClusterUpgrade", cluster: &request.Cluster, version: plan.From, starts: true,
		decide: func(s *step.Situation, now time.Time) step.Verdict { return s.BeforeClusterUpgrade(plan, now) },
	})
}

// BeforeControlPlaneUpgrade holds every step until a permit covers it.
func (e *Extension) BeforeControlPlaneUpgrade(ctx context.Context, request *runtimehooksv1.BeforeControlPlaneUpgradeRequest, response *runtimehooksv1.BeforeControlPlaneUpgradeResponse) {
	// The step is what CAPI is about to write, whatever the rest of its plan says.
	next := []runtimehooksv1.UpgradeStepInfo{{Version: request.ToKubernetesVersion}}
	plan := planOf(request.FromKubernetesVersion, next, request.WorkersUpgrades)
	e.answer(ctx, response, question{
		hook: "BeforeControlPlaneUpgrade", cluster: &request.Cluster, version: plan.From, starts: true,
		decide: func(s *step.Situation, now time.Time) step.Verdict { return s.BeforeControlPlaneUpgrade(plan, now) },
	})
}

// AfterControlPlaneUpgrade holds the pools until Azure confirms the control plane and its checks pass.
func (e *Extension) AfterControlPlaneUpgrade(ctx context.Context, request *runtimehooksv1.AfterControlPlaneUpgradeRequest, response *runtimehooksv1.AfterControlPlaneUpgradeResponse) {
	at := version.Of(request.KubernetesVersion)
	e.answer(ctx, response, question{
		hook: "AfterControlPlaneUpgrade", cluster: &request.Cluster, version: at,
		decide: func(s *step.Situation, now time.Time) step.Verdict { return s.AfterControlPlaneUpgrade(at, now) },
	})
}

// BeforeWorkersUpgrade holds the pools of a step that has failed.
func (e *Extension) BeforeWorkersUpgrade(ctx context.Context, request *runtimehooksv1.BeforeWorkersUpgradeRequest, response *runtimehooksv1.BeforeWorkersUpgradeResponse) {
	from, to := version.Of(request.FromKubernetesVersion), version.Of(request.ToKubernetesVersion)
	e.answer(ctx, response, question{
		hook: "BeforeWorkersUpgrade", cluster: &request.Cluster, version: to,
		decide: func(s *step.Situation, now time.Time) step.Verdict { return s.BeforeWorkersUpgrade(from, to, now) },
	})
}

// AfterWorkersUpgrade holds the next step until Azure confirms every pool and the nodes are Ready.
func (e *Extension) AfterWorkersUpgrade(ctx context.Context, request *runtimehooksv1.AfterWorkersUpgradeRequest, response *runtimehooksv1.AfterWorkersUpgradeResponse) {
	at := version.Of(request.KubernetesVersion)
	e.answer(ctx, response, question{
		hook: "AfterWorkersUpgrade", cluster: &request.Cluster, version: at,
		decide: func(s *step.Situation, now time.Time) step.Verdict { return s.AfterWorkersUpgrade(at, now) },
	})
}

// AfterClusterUpgrade keeps the upgrade open until the last step's permit has succeeded.
func (e *Extension) AfterClusterUpgrade(ctx context.Context, request *runtimehooksv1.AfterClusterUpgradeRequest, response *runtimehooksv1.AfterClusterUpgradeResponse) {
	at := version.Of(request.KubernetesVersion)
	e.answer(ctx, response, question{
		hook: "AfterClusterUpgrade", cluster: &request.Cluster, version: at,
		decide: func(s *step.Situation, now time.Time) step.Verdict { return s.AfterClusterUpgrade(at, now) },
	})
}

func planOf(from string, controlPlane, workers []runtimehooksv1.UpgradeStepInfo) step.Plan {
	versions := func(steps []runtimehooksv1.UpgradeStepInfo) (all []version.Version) {
		for _, info := range steps {
			all = append(all, version.Of(info.Version))
		}
		return all
	}
	return step.Plan{From: version.Of(from), ControlPlane: versions(controlPlane), Workers: versions(workers)}
}
