package webhooks

import (
	"context"
	"errors"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/step"
	"github.com/capz-sluice/sluice/internal/driver/capz"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// +kubebuilder:webhook:name=stamp.clusterupdate.sluice.dev,path=/mutate-sluice-dev-v1alpha1-clusterupdate,mutating=true,failurePolicy=fail,sideEffects=None,groups=sluice.dev,resources=clusterupdates,verbs=create,versions=v1alpha1,admissionReviewVersions=v1
// +kubebuilder:webhook:name=clusterupdate.sluice.dev,path=/validate-sluice-dev-v1alpha1-clusterupdate,mutating=false,failurePolicy=fail,sideEffects=None,groups=sluice.dev,resources=clusterupdates,verbs=update;delete,versions=v1alpha1,admissionReviewVersions=v1

type permitStamper struct{ *Admission }

// Default judges a break-glass and records who made it. It is only registered for creation.
func (s permitStamper) Default(ctx context.Context, permit *api.ClusterUpdate) error {
	user, spec, path := caller(ctx).Username, &permit.Spec, field.NewPath("spec")
	refuse := func(child *field.Path, why string) error {
		return invalid("ClusterUpdate", permit.Name+permit.GenerateName, field.Forbidden(child, why))
	}
	switch {
	case user == s.Self:
		return nil
	case spec.Sequence > 0:
		// Only a copy has one already. It is kept as a record, and so that a started step can finish.
		metav1.SetMetaDataAnnotation(&permit.ObjectMeta, api.RestoredByAnnotation, user)
		return nil
	case spec.RunRef != nil:
		return refuse(path.Child("runRef"), "only Sluice makes a run's permits. Leave it out, and give a reason, to break the glass")
	case spec.RequestedBy != "" && spec.RequestedBy != user:
		return refuse(path.Child("requestedBy"), fmt.Sprintf("you are %q. Leave it out", user))
	case permit.IsNodeImageOnly():
		return refuse(path.Child("upgrade", "type"), "a break-glass is for a Kubernetes version. For node images, create a NodeImageOnly run")
	}

	cluster, err := capz.Read(ctx, s.Live, fleet.Key{Namespace: permit.Namespace, Name: spec.ClusterName})
	if err != nil {
		return err
	}
	if cluster == nil {
		return refuse(path.Child("clusterName"), fmt.Sprintf("there is no Cluster %q in namespace %q", spec.ClusterName, permit.Namespace))
	}
	situation := &step.Situation{}
	situation.Member, situation.Strategy, err = s.Live.Member(ctx, cluster)
	catalogs, catalogErr := s.Live.Catalogs(ctx)
	if err := errors.Join(err, catalogErr); err != nil {
		return err
	}
	to := version.Of(spec.Upgrade.KubernetesVersion)
	if to.IsZero() {
		return refuse(path.Child("upgrade", "kubernetesVersion"), "it must be an exact version such as v1.35.2")
	}
	resumes, err := situation.JudgeBreakGlass(to, catalogs[cluster.Azure.Region])
	if err != nil {
		return refuse(path.Child("upgrade", "kubernetesVersion"), err.Error())
	}

	member := &situation.Member
	*spec = api.ClusterUpdateSpec{
		ClusterName: spec.ClusterName, Upgrade: api.Step{Type: api.UpgradeFull, KubernetesVersion: to.API()}, Reason: spec.Reason,
		RequestedBy: user, Sequence: member.Permits.NextSequence(), FromVersion: cluster.Version().API(),
		// What was wrong with the cluster beforehand is not this step's failure.
		Resumes: resumes || !cluster.Confirms(cluster.Version()),
		Alone:   member.IsManagementCluster(), StageName: member.Placement.Stage, GroupName: member.Placement.Group,
	}
	permit.OwnerReferences = []metav1.OwnerReference{capz.OwnerReference(&cluster.Identity)}
	metav1.SetMetaDataLabel(&permit.ObjectMeta, api.StrategyLabel, situation.Strategy.Name)
	return nil
}

type permitValidator struct {
	*Admission
	allowAll[*api.ClusterUpdate]
}

// ValidateUpdate keeps a copy marked as one.
func (permitValidator) ValidateUpdate(_ context.Context, old, permit *api.ClusterUpdate) (admission.Warnings, error) {
	if old.Annotations[api.RestoredByAnnotation] != permit.Annotations[api.RestoredByAnnotation] && old.Annotations[api.RestoredByAnnotation] != "" {
		return nil, invalid("ClusterUpdate", permit.Name, field.Forbidden(field.NewPath("metadata", "annotations").Key(api.RestoredByAnnotation), "it cannot change"))
	}
	return nil, nil
}

// ValidateDelete keeps the permits that hold a slot or a failed step: without one, the hooks would let its step go unchecked.
func (v permitValidator) ValidateDelete(ctx context.Context, permit *api.ClusterUpdate) (admission.Warnings, error) {
	if permit.Status.Phase == api.PermitSucceeded || capz.DeletedForMove(permit) {
		return nil, nil
	}
	cluster, err := capz.Read(ctx, v.Live, fleet.Key{Namespace: permit.Namespace, Name: permit.Spec.ClusterName})
	if err != nil || cluster == nil || cluster.Deleting || !fleet.BelongsTo(permit, &cluster.Identity) {
		return nil, err
	}
	member, _, err := v.Live.Member(ctx, cluster)
	if err != nil || !member.Placement.Enforced {
		return nil, err
	}
	if permit.HoldsSlot(time.Now()) {
		return nil, errors.New("a permit cannot be revoked. To keep its step from starting, suspend its run or strategy")
	}
	if failure := member.Permits.Failure(); failure != nil && failure.UID == permit.UID && cluster.MidUpgrade() {
		return nil, fmt.Errorf("the failed permit is what holds the rest of its step. Retry its run, or break the glass. See: kubectl sluice why %s", cluster.Key)
	}
	return nil, nil
}
