package webhooks

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/util/validation/field"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/step"
	"github.com/capz-sluice/sluice/internal/driver/capz"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// The matchConditions in config/webhook keep this away from all writes but a version change, or a relabel or rebase in mid-upgrade.
// +kubebuilder:webhook:name=cluster.sluice.dev,path=/validate-cluster-x-k8s-io-v1beta2-cluster,mutating=false,failurePolicy=fail,sideEffects=None,groups=cluster.x-k8s.io,resources=clusters,verbs=update,versions=v1beta2,admissionReviewVersions=v1

type clusterValidator struct {
	*Admission
	allowAll[*clusterv1.Cluster]
}

// ValidateUpdate judges a new version, and whatever would release the cluster while it is held.
func (v clusterValidator) ValidateUpdate(ctx context.Context, old, updated *clusterv1.Cluster) (admission.Warnings, error) {
	if !old.Spec.Topology.IsDefined() || !old.DeletionTimestamp.IsZero() || v.Namespace != "" && old.Namespace != v.Namespace {
		return nil, nil
	}
	identity, err := capz.Identify(ctx, v.Live, old)
	if err != nil {
		return nil, err
	}
	member, strategy, err := v.Live.Member(ctx, &fleet.Cluster{Identity: identity})
	if err != nil {
		return nil, err
	}
	to := version.Of(updated.Spec.Topology.Version)
	bumps := old.Spec.Topology.Version != updated.Spec.Topology.Version
	rebases := old.GetClassKey() != updated.GetClassKey()
	switch {
	case bumps && member.Migration != "":
		return nil, forbidVersion("NodePoolMigration %q is not finished, and never runs together with an upgrade. Wait for it, or delete it", member.Migration)
	case bumps && caller(ctx).Username == v.Self && step.Permits(member.Permits, to):
		return nil, nil
	}

	placer, err := v.Live.Placer(ctx)
	if err != nil {
		return nil, err
	}
	identity.Labels = updated.Labels
	before, after := member.Placement, placer.Place(&identity)
	if !before.Enforced && !after.Enforced {
		return nil, nil
	}
	if member.Cluster, err = capz.Read(ctx, v.Live, client.ObjectKeyFromObject(old)); err != nil || member.Cluster == nil {
		return nil, err
	}
	switch {
	case member.MidUpgrade() && releases(before, after):
		return nil, field.Forbidden(field.NewPath("metadata", "labels"), fmt.Sprintf("these labels would take the cluster out of strategy %q in the middle of an upgrade. %s", strategy.Name, howToRelease))
	case after.Enforced && rebases && (bumps || member.MidUpgrade()):
		return nil, field.Forbidden(field.NewPath("spec", "topology", "classRef"), "a rebase calls no hook, so it is refused together with or in the middle of an upgrade. Do one after the other")
	case !bumps:
		return nil, nil
	case !after.Enforced:
		return admission.Warnings{fmt.Sprintf("The cluster leaves strategy %q, so this upgrade is not held.", strategy.Name)}, nil
	}
	member.Placement = after
	return v.validateVersion(ctx, &member, placer.Strategy(after.Strategies[0]), to)
}

func (v clusterValidator) validateVersion(ctx context.Context, member *fleet.Member, strategy *api.UpdateStrategy, to version.Version) (admission.Warnings, error) {
	catalogs, err := v.Live.Catalogs(ctx)
	if err != nil {
		return nil, err
	}
	situation := step.Situation{Member: *member, Strategy: strategy}
	warnings, err := situation.JudgeBump(to, catalogs, time.Now())
	if err != nil {
		return nil, forbidVersion("%v", err)
	}
	return warnings, nil
}

func forbidVersion(format string, args ...any) error {
	return field.Forbidden(field.NewPath("spec", "topology", "version"), fmt.Sprintf(format, args...))
}
