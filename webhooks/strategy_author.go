package webhooks

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

const strategyAuthorPath = "/mutate-strategy-author"

// +kubebuilder:webhook:name=author.updatestrategy.sluice.dev,path=/mutate-strategy-author,mutating=true,failurePolicy=fail,sideEffects=None,groups=sluice.dev,resources=updatestrategies,verbs=create;update,versions=v1alpha1,admissionReviewVersions=v1
// +kubebuilder:rbac:groups=authorization.k8s.io,resources=subjectaccessreviews,verbs=create

// Rights asks the API server what a person may do to a strategy.
type Rights interface {
	May(ctx context.Context, user authenticationv1.UserInfo, verb, strategy string) (bool, error)
}

// AccessReviewer is the Rights of a real API server.
type AccessReviewer struct{ client.Writer }

// May makes a SubjectAccessReview.
func (r AccessReviewer) May(ctx context.Context, user authenticationv1.UserInfo, verb, strategy string) (bool, error) {
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: user.Username, UID: user.UID, Groups: user.Groups, Extra: map[string]authorizationv1.ExtraValue{},
		ResourceAttributes: &authorizationv1.ResourceAttributes{Group: api.GroupVersion.Group, Resource: "updatestrategies", Verb: verb, Name: strategy},
	}}
	for key, values := range user.Extra {
		review.Spec.Extra[key] = authorizationv1.ExtraValue(values)
	}
	if err := r.Create(ctx, review); err != nil {
		return false, fmt.Errorf("asking whether %q may %s the strategy: %w", user.Username, verb, err)
	}
	return review.Status.Allowed, nil
}

// strategyAuthor records who last changed a strategy's spec, and keeps those who may only suspend it to that.
// It reads the object as plain JSON, so that the schema is left to refuse a value of the wrong type.
type strategyAuthor struct{ *Admission }

func (a strategyAuthor) Handle(ctx context.Context, request admission.Request) admission.Response {
	old, updated := &unstructured.Unstructured{}, &unstructured.Unstructured{}
	if err := json.Unmarshal(request.Object.Raw, updated); err != nil {
		return admission.Errored(http.StatusBadRequest, err)
	}
	if len(request.OldObject.Raw) > 0 {
		if err := json.Unmarshal(request.OldObject.Raw, old); err != nil {
			return admission.Errored(http.StatusBadRequest, err)
		}
		if err := a.refuseEdit(ctx, request.UserInfo, old, updated); err != nil {
			return admission.Denied(err.Error())
		}
	}
	author := old.GetAnnotations()[api.AuthorAnnotation]
	if !equality.Semantic.DeepEqual(old.Object["spec"], updated.Object["spec"]) {
		author = api.Author{User: request.UserInfo.Username, Time: *fleet.Stamp(time.Now())}.String()
	}
	return admission.Patched("", annotate(updated.GetAnnotations(), map[string]string{api.AuthorAnnotation: author})...)
}

// refuseEdit is for those who have the verb suspend, and not update. RBAC cannot grant one field, so they have patch as well.
func (a strategyAuthor) refuseEdit(ctx context.Context, user authenticationv1.UserInfo, old, updated *unstructured.Unstructured) error {
	if user.Username == a.Self || equality.Semantic.DeepEqual(apartFromSuspend(old), apartFromSuspend(updated)) {
		return nil
	}
	if mayEdit, err := a.Rights.May(ctx, user, "update", old.GetName()); err != nil || mayEdit {
		return err
	}
	if isLimited, err := a.Rights.May(ctx, user, "suspend", old.GetName()); err != nil || !isLimited {
		return err
	}
	return fmt.Errorf("%q may suspend and resume the strategy, and change nothing else in it. That needs the verb update", user.Username)
}

func apartFromSuspend(strategy *unstructured.Unstructured) *unstructured.Unstructured {
	rest := strategy.DeepCopy()
	unstructured.RemoveNestedField(rest.Object, "spec", "suspend")
	rest.SetManagedFields(nil)
	return rest
}
