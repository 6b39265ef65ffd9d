package doctor

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// members checks that the manager publishes every cluster that a strategy selects. get, why and the dashboard depend on that.
func (e *examination) members(ctx context.Context) Result {
	list := &metav1.PartialObjectMetadataList{}
	list.SetGroupVersionKind(api.GroupVersion.WithKind("UpdateMemberList"))
	switch err := e.live.List(ctx, list); {
	case meta.IsNoMatchError(err):
		return result(Problem, "The kind is not served, so get, why and the dashboard cannot say where a cluster stands. Apply the manifests of this plugin's release")
	case err != nil:
		return result(Unknown, "They could not be read: %v", err)
	case e.loadErr != nil:
		return result(Unknown, "The fleet could not be read: %v", e.loadErr)
	}
	published := map[fleet.Key]bool{}
	for i := range list.Items {
		published[client.ObjectKeyFromObject(&list.Items[i])] = true
	}
	var missing []string
	for _, member := range e.state.Members {
		if len(member.Placement.Strategies) > 0 && !member.Deleting && !published[member.Key] {
			missing = append(missing, member.Key.String())
		}
	}
	if len(missing) > 0 {
		return result(Warning, "There is none for %s. If that lasts, read the manager's log: a quota or a policy may refuse them", fleet.Names(missing))
	}
	return result(OK, "Every cluster that a strategy selects has one")
}
