package webhooks

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/step"
	"github.com/capz-sluice/sluice/internal/driver"
	"github.com/capz-sluice/sluice/internal/driver/capz"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

const requestPath = "/mutate-cluster-version"

// A matchCondition sends here only a change of the version or of the request, a write that may take a request back, and one that would forge the author.
// +kubebuilder:webhook:name=request.cluster.sluice.dev,path=/mutate-cluster-version,mutating=true,failurePolicy=fail,sideEffects=None,groups=cluster.x-k8s.io,resources=clusters,verbs=update,versions=v1beta2,admissionReviewVersions=v1

// requestRecorder notes who writes a Cluster's version, and turns the write into a request where the strategy has versionSource Git.
// The same write gives the same object each time, so a tool that applies it again sees no drift, and the API server stores nothing.
type requestRecorder struct{ *Admission }

func (r requestRecorder) Handle(ctx context.Context, request admission.Request) admission.Response {
	write := clusterWrite{old: &clusterv1.Cluster{}, updated: &clusterv1.Cluster{}, manager: fieldManager(request)}
	if err := decodeUpdate(request, write.old, write.updated); err != nil {
		return admission.Errored(http.StatusBadRequest, err)
	}
	write.author = write.old.Annotations[api.AuthorAnnotation]
	switch edited := write.editedRequest(); {
	case r.ignores(write.old):
		return admission.Allowed("")
	case write.statesVersion():
	case edited != "":
		write.updated.Spec.Topology.Version = edited // it is one more way to ask, and gets the same checks
	default:
		return admission.Patched("", annotate(write.updated.Annotations, map[string]string{api.AuthorAnnotation: write.author})...)
	}
	response, err := r.respond(ctx, write, request.UserInfo.Username)
	if err != nil {
		return admission.Denied(err.Error())
	}
	return response
}

func (r requestRecorder) respond(ctx context.Context, write clusterWrite, user string) (admission.Response, error) {
	identity, err := capz.Identify(ctx, r.Live, write.old)
	if err != nil {
		return admission.Response{}, err
	}
	identity.Labels = write.updated.Labels
	placer, err := r.Live.Placer(ctx)
	if err != nil {
		return admission.Response{}, err
	}
	placement, request := placer.Place(&identity), driver.Request(write.old)
	hasLostItsStrategy, written := len(placement.Strategies) == 0 && !request.IsZero(), write.updated.Spec.Topology.Version
	isSluice, isSelected := user == r.Self, len(placement.Strategies) > 0
	switch {
	case !isSelected && !hasLostItsStrategy:
		write.author = ""
	case !isSluice && version.Of(written) != version.Of(write.asked()):
		write.author = api.Author{User: user, Time: *fleet.Stamp(time.Now())}.String()
	}
	switch {
	case !placement.TakesRequests && !hasLostItsStrategy:
		return admission.Patched("", write.record(written, written)...), nil
	case isSluice:
		return write.keepRequest(), nil
	case version.Of(written).IsZero():
		return admission.Response{}, forbidVersion("AKS needs an exact version such as v1.35.2")
	case hasLostItsStrategy:
		// The strategy may be on its way back from a backup, and taking it away must start no upgrade.
		return write.keepVersion().WithWarnings(write.strandedWarnings()...), nil
	}
	warnings, err := r.validateRequest(ctx, write, placement, placer.Strategy(placement.Strategies[0]))
	return write.keepVersion().WithWarnings(warnings...), err
}

// validateRequest reads nothing for a request that is recorded already, since a tool repeats that every minute.
func (r requestRecorder) validateRequest(ctx context.Context, write clusterWrite, placement fleet.Placement, strategy *api.UpdateStrategy) ([]string, error) {
	to := version.Of(write.updated.Spec.Topology.Version)
	if to == version.Of(write.asked()) {
		return nil, nil
	}
	cluster, err := capz.Read(ctx, r.Live, fleet.Key{Namespace: write.old.Namespace, Name: write.old.Name})
	if err != nil || cluster == nil {
		return nil, err
	}
	catalogs, err := r.Live.Catalogs(ctx)
	if err != nil {
		return nil, err
	}
	situation := step.Situation{Member: fleet.Member{Cluster: cluster, Placement: placement}, Strategy: strategy}
	warnings, err := situation.ValidateRequest(to, catalogs)
	if err != nil {
		return nil, forbidVersion("%v", err)
	}
	return warnings, nil
}

func fieldManager(request admission.Request) string {
	var options metav1.UpdateOptions
	_ = json.Unmarshal(request.Options.Raw, &options) // with no options, there is no manager
	return options.FieldManager
}

func decodeUpdate[T any](request admission.Request, old, updated T) error {
	return errors.Join(json.Unmarshal(request.OldObject.Raw, old), json.Unmarshal(request.Object.Raw, updated))
}
