package webhooks

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/gate"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/remedy"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// +kubebuilder:webhook:name=stamp.updateapproval.sluice.dev,path=/mutate-sluice-dev-v1alpha1-updateapproval,mutating=true,failurePolicy=fail,sideEffects=None,groups=sluice.dev,resources=updateapprovals,verbs=create,versions=v1alpha1,admissionReviewVersions=v1

type approvalStamper struct{ *Admission }

// Default records who decided, and refuses a decision that would count for nothing. It is only registered for creation.
func (s approvalStamper) Default(ctx context.Context, approval *api.UpdateApproval) error {
	user, spec, path := caller(ctx), &approval.Spec, field.NewPath("spec")
	refuse := func(child *field.Path, format string, args ...any) error {
		return invalid("UpdateApproval", approval.Name+approval.GenerateName, field.Forbidden(child, fmt.Sprintf(format, args...)))
	}
	if named := spec.Approver.Username; named != "" && named != user.Username {
		return refuse(path.Child("approver"), "you are %q, and nobody decides in the name of another. Leave it out", user.Username)
	}
	run := &api.UpdateRun{}
	if err := s.Live.Get(ctx, client.ObjectKey{Name: spec.RunRef.Name}, run); apierrors.IsNotFound(err) || spec.RunRef.Name == "" {
		return refuse(path.Child("runRef", "name"), "there is no run %q", spec.RunRef.Name)
	} else if err != nil {
		return err
	}
	strategy, err := s.strategyNamed(ctx, run.Spec.StrategyName)
	if err != nil {
		return err
	}
	found := gate.Find(run.Status.Plan, strategy, spec.GateName)
	switch {
	case run.UID != spec.RunRef.UID:
		return refuse(path.Child("runRef", "uid"), "run %q has the UID %s. A decision never carries over to another run of the same name", run.Name, run.UID)
	case run.Spec.Cancel != nil:
		return refuse(path.Child("runRef"), "run %q has been cancelled", run.Name)
	case run.Status.Phase == api.RunCompleted:
		return refuse(path.Child("runRef"), "run %q has completed", run.Name)
	case found == nil || found.Approval == nil:
		return refuse(path.Child("gateName"), "run %q has no approval gate %q. See: %s", run.Name, spec.GateName, remedy.ShowRun(run.Name).Command)
	}
	for i, wave := range spec.Waves {
		if len(run.Status.Plan) > 0 && !slices.Contains(run.Status.Waves, version.Of(wave).API()) {
			return refuse(path.Child("waves").Index(i), "%s is not among the waves of run %q: %v", wave, run.Name, run.Status.Waves)
		}
	}
	groups := slices.DeleteFunc(slices.Clone(found.Approval.UserGroups), func(group string) bool { return !slices.Contains(user.Groups, group) })
	if len(found.Approval.UserGroups) > 0 && len(groups) == 0 {
		return refuse(path.Child("gateName"), "gate %q is decided by members of %s, and %q is in none of them", found.Name, fleet.Names(found.Approval.UserGroups), user.Username)
	}

	spec.Approver, spec.Attempt = api.Approver{Username: user.Username, Groups: groups}, run.Spec.Attempt
	// It has no owner, because clusterctl would move it along with the run.
	metav1.SetMetaDataLabel(&approval.ObjectMeta, api.RunLabel, run.Name)
	return nil
}
