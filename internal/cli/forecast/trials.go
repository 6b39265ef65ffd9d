package forecast

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/cli/command"
	"github.com/capz-sluice/sluice/internal/cli/fleetstate"
	"github.com/capz-sluice/sluice/internal/driver/capz"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

const (
	trialsAtOnce = 8
	// manyTrials take long enough for a person to wonder why.
	manyTrials = 200
)

// tryRebases makes the dry runs that a run to a class would begin with. It returns none for any other question.
func tryRebases(ctx context.Context, env *command.Env, state *fleetstate.State, question Question) (map[fleet.Key]fleet.RebaseTrial, error) {
	live, err := env.Client()
	if err != nil || question.Upgrade.Type != api.UpgradeClusterClass {
		return nil, err
	}
	class := question.Upgrade.ClusterClass
	members := slices.DeleteFunc(state.Snapshot(question.Strategy.Name).Members, func(member *fleet.Member) bool { return !isBound(member, class) })
	if len(members) > manyTrials {
		fmt.Fprintf(env.ErrOut, "Trying the move of %s in a dry run.\n", fleet.Clusters(len(members)))
	}
	reader, made := capz.NewRebaseReader(ownRights{live}), make([]fleet.RebaseTrial, len(members))
	var all errgroup.Group
	all.SetLimit(trialsAtOnce)
	for i, member := range members {
		all.Go(func() error {
			made[i] = reader.Try(ctx, member.Cluster, member.ClassNamed(class.Name))
			return ctx.Err()
		})
	}
	if err := all.Wait(); err != nil {
		return nil, err
	}
	trials := make(map[fleet.Key]fleet.RebaseTrial, len(members))
	for i, member := range members {
		trials[member.Key] = made[i]
	}
	return trials, nil
}

// ownRights keeps a person's lack of rights from reading as a refusal of the rebase. RBAC and admission both answer with a 403.
type ownRights struct{ client.Client }

func (c ownRights) Patch(ctx context.Context, cluster client.Object, patch client.Patch, options ...client.PatchOption) error {
	refusal := c.Client.Patch(ctx, cluster, patch, options...)
	if !apierrors.IsForbidden(refusal) {
		return refusal
	}
	review := &authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &authorizationv1.ResourceAttributes{
		Verb: "patch", Group: clusterv1.GroupVersion.Group, Resource: "clusters", Namespace: cluster.GetNamespace(), Name: cluster.GetName(),
	}}}
	switch err := c.Create(ctx, review); {
	case err != nil:
		return errors.New(refusal.Error()) // without its status, since it may be either
	case !review.Status.Allowed:
		return errors.New("you may not patch the Cluster, which even a dry run needs")
	}
	return refusal
}
