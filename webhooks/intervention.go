package webhooks

import (
	"context"
	"fmt"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/intervene"
	"github.com/capz-sluice/sluice/internal/driver/capz"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/remedy"
)

// +kubebuilder:webhook:name=stamp.intervention.sluice.dev,path=/mutate-sluice-dev-v1alpha1-intervention,mutating=true,failurePolicy=fail,sideEffects=None,groups=sluice.dev,resources=interventions,verbs=create,versions=v1alpha1,admissionReviewVersions=v1
// +kubebuilder:webhook:name=intervention.sluice.dev,path=/validate-sluice-dev-v1alpha1-intervention,mutating=false,failurePolicy=fail,sideEffects=None,groups=sluice.dev,resources=interventions,verbs=update;delete,versions=v1alpha1,admissionReviewVersions=v1

type interventionStamper struct{ *Admission }

// Default refuses an intervention that cannot work, and records who made it. It is only registered for creation.
func (s interventionStamper) Default(ctx context.Context, intervention *api.Intervention) error {
	user, spec, path := caller(ctx).Username, &intervention.Spec, field.NewPath("spec")
	refuse := func(child *field.Path, why string) error {
		return invalid("Intervention", intervention.Name+intervention.GenerateName, field.Forbidden(child, why))
	}
	hasNoAction := spec.Abort == nil && spec.Rollback == nil && spec.Force == nil
	switch {
	case spec.Sequence > 0:
		// Only a moved or restored copy comes with a sequence. Its maker could have written any name into it.
		spec.RequestedBy = user
		metav1.SetMetaDataAnnotation(&intervention.ObjectMeta, api.RestoredByAnnotation, user)
		return s.reattach(ctx, intervention, spec.ClusterName)
	case spec.RequestedBy != "" && spec.RequestedBy != user:
		return refuse(path.Child("requestedBy"), fmt.Sprintf("you are %q. Leave it out", user))
	case spec.ClusterName == "" || hasNoAction:
		return nil // the schema says what is missing
	}
	member, _, err := s.member(ctx, fleet.Key{Namespace: intervention.Namespace, Name: spec.ClusterName})
	if err != nil {
		return err
	}
	if refusal := intervene.Validate(intervention, &member, time.Now()); !refusal.IsZero() {
		return refuse(path.Child(strings.ToLower(string(intervention.Action()))), string(refusal.Message))
	}
	spec.RequestedBy, spec.Sequence = user, intervene.NextSequence(&member)
	intervention.OwnerReferences = []metav1.OwnerReference{capz.OwnerReference(&member.Identity)}
	delete(intervention.Annotations, api.RestoredByAnnotation)
	return nil
}

type interventionValidator struct {
	*Admission
	allowAll[*api.Intervention]
}

// ValidateUpdate keeps a copy from passing for an original, which would ask Azure again.
func (interventionValidator) ValidateUpdate(_ context.Context, old, intervention *api.Intervention) (admission.Warnings, error) {
	if old.Annotations[api.RestoredByAnnotation] != intervention.Annotations[api.RestoredByAnnotation] {
		return nil, forbid(field.NewPath("metadata", "annotations").Key(api.RestoredByAnnotation), "only Sluice sets it, and it cannot be changed or removed")
	}
	return nil, nil
}

// ValidateDelete keeps an abort or a rollback for as long as it holds ASO. Deleting it would look like undoing it.
func (v interventionValidator) ValidateDelete(ctx context.Context, intervention *api.Intervention) (admission.Warnings, error) {
	phase := intervention.Status.Phase
	if intervention.Spec.Force != nil || phase == "" || phase.Finished() || capz.DeletedForMove(intervention) {
		return nil, nil
	}
	member, _, err := v.member(ctx, fleet.Key{Namespace: intervention.Namespace, Name: intervention.Spec.ClusterName})
	if err != nil || member.Cluster == nil || member.Deleting || !member.Placement.Enforced || !fleet.BelongsTo(intervention, &member.Identity) {
		return nil, err
	}
	return nil, fmt.Errorf("the intervention keeps ASO from upgrading the cluster again, and ends when the step has been taken up again and its pools have finished. For the way on: %s", remedy.ShowCluster(member.Key).Command)
}
