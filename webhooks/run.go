package webhooks

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/client/records"
	"github.com/capz-sluice/sluice/internal/decide/change/kinds"
	"github.com/capz-sluice/sluice/internal/decide/change/kubernetes"
	"github.com/capz-sluice/sluice/internal/decide/gate"
	"github.com/capz-sluice/sluice/internal/decide/step"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/remedy"
	"github.com/capz-sluice/sluice/internal/validate"
)

// +kubebuilder:webhook:name=updaterun.sluice.dev,path=/validate-sluice-dev-v1alpha1-updaterun,mutating=false,failurePolicy=fail,sideEffects=None,groups=sluice.dev,resources=updateruns,verbs=create;update,versions=v1alpha1,admissionReviewVersions=v1

type runValidator struct {
	*Admission
	allowAll[*api.UpdateRun]
}

// ValidateCreate only warns of a strategy that is missing, since GitOps tools and clusterctl create in any order.
func (v runValidator) ValidateCreate(ctx context.Context, run *api.UpdateRun) (admission.Warnings, error) {
	strategy, err := v.strategyNamed(ctx, run.Spec.StrategyName)
	switch {
	case err != nil:
		return nil, err
	case strategy == nil:
		return admission.Warnings{fmt.Sprintf("spec.strategyName: there is no UpdateStrategy %q. The run waits until there is.", run.Spec.StrategyName)}, nil
	case run.State() != "":
		return nil, nil // moved or restored: it is history, or it halts
	case strategy.Spec.VersionSource.FollowsBumps() && run.Spec.Upgrade.KubernetesVersion != "" && kubernetes.BumpTarget(run).IsZero():
		return nil, invalid("UpdateRun", run.Name, field.Forbidden(field.NewPath("spec", "upgrade", "type"),
			fmt.Sprintf("strategy %q has versionSource %s, so no run to a version can be created. Bump the Clusters' spec.topology.version instead", strategy.Name, strategy.Spec.VersionSource)))
	case run.Spec.Upgrade.Type == api.UpgradeClusterClass && strategy.Spec.VersionSource == api.VersionSourceGit && run.Labels[api.AutomaticLabel] != api.AutomaticBump:
		return nil, invalid("UpdateRun", run.Name, field.Forbidden(field.NewPath("spec", "upgrade", "type"),
			fmt.Sprintf("strategy %q has versionSource Git, so Git says which class each cluster has. Commit the Clusters' spec.topology.classRef instead", strategy.Name)))
	}
	warnings, err := v.validateSkips(run, strategy, nil)
	return append(warnings, validate.Params(run, strategy)...), err
}

func (v runValidator) ValidateUpdate(ctx context.Context, old, run *api.UpdateRun) (admission.Warnings, error) {
	if err := v.validateRetry(ctx, old, run); err != nil {
		return nil, err
	}
	known := subjects(old.Spec.Skip)
	hasNewParams := !slices.Equal(old.Spec.Params, run.Spec.Params)
	if known.IsSuperset(subjects(run.Spec.Skip)) && !hasNewParams {
		return nil, nil
	}
	strategy, err := v.strategyNamed(ctx, run.Spec.StrategyName)
	if err != nil {
		return nil, err
	}
	warnings, err := v.validateSkips(run, strategy, known)
	if err != nil {
		return nil, err
	}
	if hasNewParams && strategy != nil {
		warnings = append(warnings, validate.Params(run, strategy)...)
	}
	return append(warnings, v.warnOfBegunSteps(ctx, run, known)...), nil
}

// validateRetry keeps a completed run from being opened again where it could only stall.
func (v runValidator) validateRetry(ctx context.Context, old, run *api.UpdateRun) error {
	if run.Spec.Attempt <= old.Spec.Attempt || !old.Ended() {
		return nil
	}
	strategy, err := v.strategyNamed(ctx, run.Spec.StrategyName)
	if err != nil || strategy == nil || kinds.Of(run.Spec.Upgrade.Type).Unsuited(run, strategy).IsZero() {
		return err
	}
	return forbid(field.NewPath("spec", "attempt"), "the run has ended, and strategy %q now has versionSource %s, so a retry could take nothing up", strategy.Name, strategy.Spec.VersionSource)
}

// warnOfBegunSteps names the clusters for which a new skip comes too late. If it cannot tell, the skip still goes through.
func (v runValidator) warnOfBegunSteps(ctx context.Context, run *api.UpdateRun, known sets.Set[string]) admission.Warnings {
	added := slices.DeleteFunc(slices.Clone(run.Spec.Skip), func(skip api.Skip) bool { return known.Has(skip.Subject()) || skip.GateName != "" })
	if len(added) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, slowReadTimeout)
	defer cancel()
	// The step of a cluster that is skipped alone may be a break-glass, or another run's. In a whole fleet, only this run's permits are few enough to list.
	selection := []client.ListOption{client.MatchingLabels{api.RunLabel: run.Name}}
	if cluster := added[0].ClusterRef; len(added) == 1 && cluster != nil {
		selection = []client.ListOption{client.InNamespace(cluster.Namespace), client.MatchingFields{records.ClusterNameField: cluster.Name}}
	}
	permits := &api.ClusterUpdateList{}
	if err := v.Live.List(ctx, permits, selection...); err != nil {
		return admission.Warnings{"Sluice could not check whether a skipped cluster's step has begun: " + err.Error()}
	}
	var begun []string
	for i := range permits.Items {
		permit := &permits.Items[i]
		cluster := api.ClusterReference{Namespace: permit.Namespace, Name: permit.Spec.ClusterName}
		covers := func(skip api.Skip) bool {
			return step.SkipCovers(skip, cluster, permit.Spec.StageName, permit.Spec.GroupName)
		}
		if permit.Status.Phase == api.PermitUpdating && slices.ContainsFunc(added, covers) {
			begun = append(begun, cluster.String())
		}
	}
	if len(begun) == 0 {
		return nil
	}
	return admission.Warnings{"A skip does not stop a step that has begun, so these clusters finish theirs: " + fleet.Names(begun)}
}

func subjects(skips []api.Skip) sets.Set[string] {
	all := sets.New[string]()
	for _, skip := range skips {
		all.Insert(skip.Subject())
	}
	return all
}

// validateSkips catches a misspelt name, which would otherwise skip nothing and say nothing.
func (v runValidator) validateSkips(run *api.UpdateRun, strategy *api.UpdateStrategy, known sets.Set[string]) (warnings admission.Warnings, _ error) {
	stages, groups := stageAndGroupNames(run, strategy)
	clusters := sets.New[api.ClusterReference]()
	if slices.ContainsFunc(run.Spec.Skip, func(skip api.Skip) bool { return skip.ClusterRef != nil }) {
		for _, cluster := range v.Clusters.All() {
			clusters.Insert(cluster.Reference())
		}
	}
	var errs field.ErrorList
	var absent []string
	for i, skip := range run.Spec.Skip {
		path := field.NewPath("spec", "skip").Index(i)
		switch {
		case known.Has(skip.Subject()):
		case skip.ClusterRef != nil && !clusters.Has(*skip.ClusterRef):
			absent = append(absent, skip.ClusterRef.String())
		case skip.StageName != "" && !stages.Has(skip.StageName):
			errs = append(errs, field.NotSupported(path.Child("stageName"), skip.StageName, sets.List(stages)))
		case skip.GroupName != "" && !groups.Has(skip.GroupName):
			errs = append(errs, field.NotFound(path.Child("groupName"), skip.GroupName))
		case skip.GateName != "":
			if found := gate.Find(run.Status.Plan, strategy, skip.GateName); found == nil {
				errs = append(errs, field.NotFound(path.Child("gateName"), skip.GateName))
			} else if found.Approval != nil {
				errs = append(errs, field.Forbidden(path.Child("gateName"), fmt.Sprintf("an approval cannot be skipped. Use: %s", remedy.Approve(run.Name, found.Name).Command)))
			}
		}
	}
	if len(absent) > 0 {
		warnings = append(warnings, "spec.skip names Clusters that do not exist: "+fleet.Names(absent))
	}
	return warnings, invalid("UpdateRun", run.Name, errs...)
}

func stageAndGroupNames(run *api.UpdateRun, strategy *api.UpdateStrategy) (stages, groups sets.Set[api.Name]) {
	stages, groups = sets.New[api.Name](), sets.New[api.Name]()
	for _, stage := range run.Status.Plan {
		stages.Insert(stage.Name)
	}
	if strategy != nil {
		for _, stage := range strategy.Spec.Stages {
			stages.Insert(stage.Name)
			for _, group := range stage.Groups {
				groups.Insert(group.Name)
			}
		}
	}
	return stages, groups
}
