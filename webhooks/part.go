package webhooks

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	jsonpatch "gomodules.xyz/jsonpatch/v2"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/step"
	"github.com/capz-sluice/sluice/internal/driver/capz"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// A cluster's parts are its control plane and its MachinePools. CAPI calls no hook for an edit of one, so the gate is here.

const partPath, newPoolPath = "/validate-part-version", "/mutate-new-pool"

// A matchCondition sends here only a change of the version, on an object of AKS's, by any writer but CAPI's topology controller.
// +kubebuilder:webhook:name=part.sluice.dev,path=/validate-part-version,mutating=false,failurePolicy=fail,sideEffects=None,groups=cluster.x-k8s.io;infrastructure.cluster.x-k8s.io,resources=machinepools;azureasomanagedcontrolplanes;azuremanagedcontrolplanes,verbs=update,versions=v1beta2;v1beta1,admissionReviewVersions=v1

// partValidator lets a part's version change only under a permit.
type partValidator struct{ *Admission }

func (v partValidator) Handle(ctx context.Context, request admission.Request) admission.Response {
	write, err := newVersionWrite(request)
	if err != nil {
		return admission.Errored(http.StatusBadRequest, err)
	}
	situation, err := v.situationOfPart(ctx, write.old)
	if err == nil && situation != nil {
		err = v.validate(ctx, situation, write)
	}
	if err != nil {
		return admission.Denied(err.Error())
	}
	return admission.Allowed("")
}

func (v partValidator) validate(ctx context.Context, situation *step.Situation, write versionWrite) (err error) {
	member, to := &situation.Member, version.Of(write.written())
	isPool := capz.IsMachinePool(write.old)
	pool := slices.IndexFunc(member.Pools, func(pool fleet.Pool) bool { return pool.TopologyName == capz.PoolNameOf(write.old) })
	switch {
	case !member.Direct && !isPool:
		err = situation.ValidateHandedVersion(&member.ControlPlane, to)
	case !member.Direct && pool >= 0:
		err = situation.ValidateHandedVersion(&member.Pools[pool].Part, to)
	case !member.Direct: // a MachinePool beside the topology is its owner's to upgrade
	case !isPool:
		if situation.Strategy != nil {
			if situation.Runs, err = v.Live.Runs(ctx, situation.Strategy.Name); err != nil {
				return err
			}
		}
		err = situation.ValidateControlPlaneVersion(to, time.Now())
	case pool >= 0:
		err = situation.ValidatePoolVersion(&member.Pools[pool], to)
	case member.Placement.Enforced:
		err = errors.New("Sluice does not find this pool among its cluster's yet. Try again")
	}
	if err != nil {
		return write.forbid("%v", err)
	}
	return nil
}

// clusterOfPart returns nil unless the object is part of a Cluster that Sluice may govern.
func (a *Admission) clusterOfPart(ctx context.Context, part *unstructured.Unstructured) (*clusterv1.Cluster, error) {
	if a.ignores(part) {
		return nil, nil
	}
	cluster, err := capz.ClusterOf(ctx, a.Live, part)
	if err != nil || cluster == nil || a.ignores(cluster) {
		return nil, err
	}
	return cluster, nil
}

// situationOfPart returns nil where clusterOfPart does.
func (a *Admission) situationOfPart(ctx context.Context, part *unstructured.Unstructured) (*step.Situation, error) {
	object, err := a.clusterOfPart(ctx, part)
	if err != nil || object == nil {
		return nil, err
	}
	cluster, err := capz.Read(ctx, a.Live, client.ObjectKeyFromObject(object))
	if err != nil || cluster == nil {
		return nil, err
	}
	return a.situation(ctx, cluster)
}

// It cannot tell which clusters Sluice is concerned with, so it fails open: otherwise no such cluster could be made while Sluice is down.
// +kubebuilder:webhook:name=new.pool.sluice.dev,path=/mutate-new-pool,mutating=true,failurePolicy=ignore,sideEffects=None,groups=cluster.x-k8s.io,resources=machinepools,verbs=create,versions=v1beta2,admissionReviewVersions=v1

// newPoolAdmitter keeps a new MachinePool from being a way around the gate.
type newPoolAdmitter struct{ *Admission }

func (n newPoolAdmitter) Handle(ctx context.Context, request admission.Request) admission.Response {
	pool := &unstructured.Unstructured{}
	if err := pool.UnmarshalJSON(request.Object.Raw); err != nil {
		return admission.Errored(http.StatusBadRequest, err)
	}
	pool.SetNamespace(request.Namespace)
	response, err := n.respond(ctx, versionWrite{fieldWrite: fieldWrite{old: pool, updated: pool, field: capz.VersionFieldOf(pool.GetKind())}})
	if err != nil {
		return admission.Denied(err.Error())
	}
	return response
}

func (n newPoolAdmitter) respond(ctx context.Context, write versionWrite) (admission.Response, error) {
	situation, err := n.situationOfPart(ctx, write.updated)
	if err != nil || situation == nil {
		return admission.Allowed(""), err
	}
	member, asked := &situation.Member, version.Of(write.written())
	// A cluster that is being made, moved or restored gets its pools as they are.
	if !member.Direct || !member.Placement.Enforced || member.Paused || member.ControlPlane.Reported.IsZero() {
		return admission.Allowed(""), nil
	}
	name, err := capz.AzureNameOf(ctx, n.Live, write.updated)
	if err != nil {
		return admission.Response{}, err
	}
	member.Health = n.observeHealth(ctx, member.Cluster)
	var warnings []string
	if member.Health == nil || member.Health.Azure == nil {
		warnings = append(warnings, fmt.Sprintf("The cluster's pools could not be read from Azure. If it already has this one, that goes straight to %s, even if that skips a minor.", asked))
	}
	stored, err := situation.VersionOfNewPool(step.NewPool{Name: name, Version: asked})
	switch {
	case err != nil:
		return admission.Response{}, write.forbid("%v", err)
	case stored == asked:
		return admission.Allowed("").WithWarnings(warnings...), nil
	}
	patches := append(annotate(write.updated.GetAnnotations(), map[string]string{api.RequestedVersionAnnotation: asked.String()}),
		jsonpatch.NewOperation("replace", write.field.Pointer(), stored.String()))
	return admission.Patched("", patches...).WithWarnings(append(warnings, fmt.Sprintf("The pool starts at %s, and goes to %s at its cluster's turn.", stored, asked))...), nil
}
