package doctor

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilversion "k8s.io/apimachinery/pkg/util/version"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/driver/capz"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

const (
	extensionName   = "sluice"
	servicePatience = 10 * time.Second
	// Before oldestCAPI, AfterControlPlaneUpgrade can be called for the old version.
	oldestCAPI = "v1.13.6"
	oldestCAPZ = "v1.26.0"
)

func isUnreachable(err error) bool {
	return errors.As(err, new(net.Error)) || apierrors.IsUnauthorized(err)
}

func (e *examination) apis(context.Context) Result {
	switch err := e.loadErr; {
	case err == nil:
		return result(OK, "The kinds of Sluice, CAPI, CAPZ and ASO are served")
	case isUnreachable(err):
		return result(Problem, "The API server cannot be used: %v. Check the kubeconfig and its context", err)
	case meta.IsNoMatchError(err):
		return result(Problem, "%v. Is this the management cluster? It needs Sluice, CAPI %s or later, and CAPZ %s or later", err, oldestCAPI, oldestCAPZ)
	case e.state != nil || apierrors.IsForbidden(err):
		return result(Unknown, "%v", err)
	default:
		return result(Problem, "%v", err)
	}
}

func (e *examination) capi(ctx context.Context) Result {
	return e.provider(ctx, capz.CoreProvider, oldestCAPI)
}

func (e *examination) capz(ctx context.Context) Result {
	return e.provider(ctx, capz.AzureProvider, oldestCAPZ)
}

func (e *examination) sluice(ctx context.Context) Result {
	return e.provider(ctx, capz.SluiceProvider, "")
}

// provider checks a manager by its Deployment: the tag of its image, and its replicas.
func (e *examination) provider(ctx context.Context, provider capz.Provider, oldest string) Result {
	deployment, err := capz.Manager(ctx, e.live, provider)
	switch {
	case err != nil:
		return result(Unknown, "Its Deployment could not be read: %v", err)
	case deployment == nil:
		return result(Unknown, "No Deployment is labelled as provider %s, so its version is not known", provider)
	}
	tag, status := imageTag(deployment), &deployment.Status
	running, err := utilversion.ParseSemantic(tag)
	wanted := ptr.Deref(deployment.Spec.Replicas, 1)
	replicas := fmt.Sprintf("%d of %d replicas available in %s", status.AvailableReplicas, wanted, client.ObjectKeyFromObject(deployment))
	switch {
	case status.ObservedGeneration == 0:
		return result(Unknown, "Deployment %s has no status, so what runs is not known", client.ObjectKeyFromObject(deployment))
	case status.AvailableReplicas == 0:
		return result(Problem, "%s, %s. See: kubectl -n %s describe deployment %s", tag, replicas, deployment.Namespace, deployment.Name)
	case oldest != "" && err != nil:
		return result(Unknown, "The image's tag %q is not a version. Sluice needs %s or later", tag, oldest)
	case oldest != "" && running.LessThan(utilversion.MustParseSemantic(oldest)):
		return result(Problem, "%s is older than %s, which Sluice needs. Upgrade it with clusterctl", tag, oldest)
	case status.AvailableReplicas < wanted:
		return result(Warning, "%s, %s", tag, replicas)
	default:
		return result(OK, "%s, %s", tag, replicas)
	}
}

func imageTag(deployment *appsv1.Deployment) string {
	for _, container := range deployment.Spec.Template.Spec.Containers {
		if container.Name == "manager" {
			image, _, _ := strings.Cut(container.Image, "@")
			_, tag, _ := strings.Cut(image[strings.LastIndex(image, "/")+1:], ":")
			return tag
		}
	}
	return ""
}

func (e *examination) topologyGate(ctx context.Context) Result {
	switch on, known, err := capz.CheckTopologyGate(ctx, e.live); {
	case err != nil:
		return result(Unknown, "CAPI could not be asked: %v", err)
	case !known:
		return result(Warning, "There is no ClusterClass, and Sluice governs only clusters that have one")
	case !on:
		return result(Problem, "CAPI's ClusterTopology feature gate is off, so it upgrades no cluster. Set CLUSTER_TOPOLOGY=true for CAPI")
	default:
		return result(OK, "The feature gate is on")
	}
}

func (e *examination) extension(ctx context.Context) Result {
	extension := capz.CheckExtension(ctx, e.live, extensionName)
	switch {
	case strings.Contains(extension.Problem, "is forbidden: User"):
		return result(Unknown, "%s. The strategies' status has what Sluice itself found", extension.Problem)
	case extension.Problem != "":
		return result(Problem, "%s", extension.Problem)
	}
	if e.state != nil {
		for _, member := range e.state.Members {
			if problem := extension.ProblemIn(member.Key.Namespace, member.NamespaceLabels); problem != "" && member.Placement.Enforced {
				return result(Problem, "%s", problem)
			}
		}
	}
	return result(OK, "The feature gate is on, and CAPI has discovered every hook of ExtensionConfig %q", extensionName)
}

// admission sends a dry run that the CRD accepts and only Sluice's webhook refuses.
func (e *examination) admission(ctx context.Context) Result {
	const zone = "Sluice/Doctor"
	strategy := &api.UpdateStrategy{
		ObjectMeta: metav1.ObjectMeta{GenerateName: "doctor-"},
		Spec: api.UpdateStrategySpec{
			VersionSource: api.VersionSourceUpdateRun, Enforcement: api.Observe,
			Stages: []api.Stage{{Name: "doctor", Windows: []api.Window{{Schedule: api.Schedule{Start: "00:00", TimeZone: zone}, Duration: "1h"}}}},
		},
	}
	isUnanswered := func(err error) bool { return err != nil && strings.Contains(err.Error(), "failed calling webhook") }
	err := e.live.Create(ctx, strategy, client.DryRunAll)
	// clusterctl returns when the Pods are ready, a moment before their Service reaches them.
	for giveUp := e.clock.Now().Add(servicePatience); isUnanswered(err) && e.clock.Now().Before(giveUp); {
		e.clock.Sleep(time.Second)
		err = e.live.Create(ctx, strategy, client.DryRunAll)
	}
	switch {
	case err == nil:
		return result(Problem, "The API server does not call Sluice's webhooks, so nothing guards versions or records who acts. Apply Sluice's manifests again")
	case strings.Contains(err.Error(), zone):
		return result(OK, "The webhooks answer")
	case isUnanswered(err):
		return result(Problem, "The webhooks do not answer, so runs, approvals and version changes are refused: %v", err)
	default:
		return result(Unknown, "The webhooks could not be tried: %v", err)
	}
}

func (e *examination) strategies() Result {
	var unseen, leftOut []string
	governed := 0
	for i := range e.state.Strategies.Items {
		strategy := &e.state.Strategies.Items[i]
		if stalled := meta.FindStatusCondition(strategy.Status.Conditions, api.StalledCondition); stalled != nil {
			return result(Problem, "Strategy %q: %s", strategy.Name, stalled.Message)
		}
		if strategy.Status.ObservedGeneration < strategy.Generation {
			unseen = append(unseen, strategy.Name)
		}
	}
	for _, member := range e.state.Members {
		if problem := member.Placement.Problem; !problem.IsZero() {
			leftOut = append(leftOut, fmt.Sprintf("%s (%s)", member.Key, problem.Reason))
		} else if member.Placement.Enforced {
			governed++
		}
	}
	switch {
	case len(unseen) > 0:
		return result(Warning, "Sluice has not taken up the latest change to %s. If that lasts, read the manager's log", fleet.Names(unseen))
	case len(leftOut) > 0:
		return result(Warning, "No run can upgrade %s. See: kubectl sluice why CLUSTER", fleet.Names(leftOut))
	case len(e.state.Strategies.Items) == 0:
		return result(OK, "There is none yet, so no cluster is governed")
	default:
		return result(OK, "Clusters governed: %d of %d", governed, len(e.state.Members))
	}
}

// azure reads the catalogs' status. They show whether Sluice can reach Azure, which a call from this machine would not.
func (e *examination) azure() Result {
	var read, listed []string
	for i := range e.state.Catalogs.Items {
		switch catalog, cause := &e.state.Catalogs.Items[i], api.Summary(e.state.Catalogs.Items[i].Status.Conditions); cause.Reason {
		case api.ReasonReadFromAzure:
			read = append(read, catalog.Name)
		case api.ReasonListedInSpec:
			listed = append(listed, catalog.Name)
		case api.ReasonNoClusters, "":
		default:
			return result(Problem, "VersionCatalog %q: %s", catalog.Name, cause.Message)
		}
	}
	switch {
	case len(read) > 0:
		return result(OK, "Sluice reads the versions of %s from Azure", fleet.Names(read))
	case len(listed) > 0:
		return result(Unknown, "The versions of %s are listed by hand, so they do not show whether Sluice reaches Azure", fleet.Names(listed))
	default:
		return result(Unknown, "Sluice has read no region yet. It does once a strategy selects a cluster")
	}
}
