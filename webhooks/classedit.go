package webhooks

import (
	"context"
	"encoding/json"
	"fmt"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/capz-sluice/sluice/internal/decide/classedit"
	"github.com/capz-sluice/sluice/internal/driver/capz"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

const (
	classEditPath = "/validate-class-edit"
	// maxClusterReads bounds what one edit costs the API server. The cache does not keep a Cluster's worker classes.
	maxClusterReads = 100
)

// A matchCondition sends here only a change of the spec, and the deletion of a template. CAPI itself keeps a class that is in use.
// It cannot tell which classes Sluice is concerned with, so these fail open: otherwise none could be edited while Sluice is down.
// A rule for a kind that is not served matches nothing. A creation is not checked, since a restore or a move looks the same.
// +kubebuilder:webhook:name=class.sluice.dev,path=/validate-class-edit,mutating=false,failurePolicy=ignore,timeoutSeconds=7,sideEffects=None,groups=cluster.x-k8s.io,resources=clusterclasses,verbs=update,versions=v1beta2,admissionReviewVersions=v1
// +kubebuilder:webhook:name=template.class.sluice.dev,path=/validate-class-edit,mutating=false,failurePolicy=ignore,timeoutSeconds=7,sideEffects=None,groups=infrastructure.cluster.x-k8s.io;bootstrap.cluster.x-k8s.io,resources=azureasomanagedclustertemplates;azureasomanagedcontrolplanetemplates;azureasomanagedmachinepooltemplates;azuremanagedclustertemplates;azuremanagedcontrolplanetemplates;azuremanagedmachinepooltemplates;azuremachinetemplates;kubeadmconfigtemplates,verbs=update;delete,versions=*,admissionReviewVersions=v1

// classEditValidator warns of an edit in place that would reach several stages at once, or refuses it.
type classEditValidator struct {
	*Admission
	// cached has the Clusters, which are too many to list live.
	cached client.Reader
}

func (v classEditValidator) Handle(ctx context.Context, request admission.Request) admission.Response {
	ctx, cancel := context.WithTimeout(ctx, slowReadTimeout)
	defer cancel()
	verdict, err := v.judge(ctx, request)
	if err != nil {
		log.FromContext(ctx).Error(err, "Could not tell which stages an edit of a class reaches")
		return admission.Allowed("").WithWarnings(fmt.Sprintf("Sluice could not check whether this reaches several stages at once: %.180s", err))
	}
	if refusal := verdict.Refusal(); refusal != nil {
		return admission.Denied(refusal.Error()) // a 403: with force, Flux answers a 422 by deleting the object
	}
	return admission.Allowed("").WithWarnings(verdict.Warnings()...)
}

func (v classEditValidator) judge(ctx context.Context, request admission.Request) (passes classedit.Verdict, _ error) {
	strategies, err := v.Live.Strategies(ctx)
	if err != nil || len(strategies) == 0 {
		return passes, err
	}
	edit, err := v.describe(ctx, request)
	if err != nil || len(edit.Reach) == 0 {
		return passes, err
	}
	clusters, err := v.clustersOf(ctx, edit)
	if err != nil {
		return passes, err
	}
	verdict := classedit.Judge(edit, strategies, clusters)
	if doubted := verdict.InDoubt(); len(doubted) > 0 && len(doubted) <= maxClusterReads {
		v.readWorkers(ctx, doubted)
		verdict = classedit.Judge(edit, strategies, clusters)
	}
	return verdict, nil
}

func (v classEditValidator) describe(ctx context.Context, request admission.Request) (*classedit.Edit, error) {
	if request.Kind.Kind != clusterv1.ClusterClassKind {
		return v.describeTemplateEdit(ctx, request)
	}
	old, updated := &clusterv1.ClusterClass{}, &clusterv1.ClusterClass{}
	if err := decodeUpdate(request, old, updated); err != nil {
		return nil, err
	}
	edit := &classedit.Edit{Kind: clusterv1.ClusterClassKind, Name: old.Name}
	if reach := reachOfClassEdit(&old.Spec, &updated.Spec); !reach.IsZero() {
		edit.Reach = map[fleet.Key]classedit.Reach{client.ObjectKeyFromObject(old): reach}
	}
	return edit, nil
}

func (v classEditValidator) describeTemplateEdit(ctx context.Context, request admission.Request) (*classedit.Edit, error) {
	template := &unstructured.Unstructured{}
	if err := json.Unmarshal(request.OldObject.Raw, template); err != nil {
		return nil, err
	}
	edit := &classedit.Edit{Kind: template.GetKind(), Name: template.GetName(), Deletes: request.Operation == admissionv1.Delete, Reach: map[fleet.Key]classedit.Reach{}}
	if edit.Deletes {
		if cleared, err := v.isClearedAway(ctx, template); err != nil || cleared {
			return edit, err
		}
	}
	// A template is in the namespace of its classes, wherever their clusters are.
	classes := &clusterv1.ClusterClassList{}
	if err := v.Live.List(ctx, classes, client.InNamespace(template.GetNamespace())); err != nil {
		return nil, fmt.Errorf("listing the classes: %w", err)
	}
	for i := range classes.Items {
		class := &classes.Items[i]
		if reach := reachOfTemplate(&class.Spec, template.GroupVersionKind().GroupKind(), template.GetName()); !reach.IsZero() {
			edit.Reach[client.ObjectKeyFromObject(class)] = reach
		}
	}
	return edit, nil
}

// isClearedAway reports whether a template is deleted by a move, or with its namespace. Nothing takes its place then.
func (v classEditValidator) isClearedAway(ctx context.Context, template client.Object) (bool, error) {
	if capz.DeletedForMove(template) {
		return true, nil
	}
	namespace := &corev1.Namespace{}
	err := v.Live.Get(ctx, client.ObjectKey{Name: template.GetNamespace()}, namespace)
	return !namespace.DeletionTimestamp.IsZero(), err
}

// clustersOf returns the clusters of the classes that the edit changes.
func (v classEditValidator) clustersOf(ctx context.Context, edit *classedit.Edit) ([]*classedit.Cluster, error) {
	all := &clusterv1.ClusterList{}
	if err := v.cached.List(ctx, all, client.UnsafeDisableDeepCopy); err != nil {
		return nil, fmt.Errorf("listing the clusters: %w", err)
	}
	var clusters []*classedit.Cluster
	for i := range all.Items {
		cluster := &all.Items[i]
		if edit.Reach[cluster.GetClassKey()].IsZero() || v.ignores(cluster) {
			continue
		}
		identity, err := capz.Identify(ctx, v.cached, cluster)
		if err != nil {
			return nil, err
		}
		clusters = append(clusters, &classedit.Cluster{Identity: identity, Class: cluster.GetClassKey()})
	}
	return clusters, nil
}

// readWorkers fills in the clusters' worker classes. One that cannot be read goes on counting as a user of them all.
func (v classEditValidator) readWorkers(ctx context.Context, clusters []*classedit.Cluster) {
	for _, cluster := range clusters {
		stored := &clusterv1.Cluster{}
		err := v.Live.Get(ctx, cluster.Key, stored)
		cluster.Workers, cluster.WorkersKnown = workerClassesOf(stored), client.IgnoreNotFound(err) == nil
	}
}
