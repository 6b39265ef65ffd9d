package steer

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/plan"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// tryOut asks the planner what it would make of a run that the API server would take. An error means that the run could start nothing.
func (w writer) tryOut(ctx context.Context, run *api.UpdateRun) (string, error) {
	state, err := w.LoadAll(ctx)
	if err != nil {
		return fmt.Sprintf("The API server would take run %s. Whether it has work to do is not known: %v.", run.Name, err), nil
	}
	snapshot, trial := state.Snapshot(run.Spec.StrategyName), run.DeepCopy()
	trial.Spec.Attempt, trial.CreationTimestamp, snapshot.Runs = 1, *fleet.Stamp(w.Clock.Now()), []*api.UpdateRun{trial}
	status := plan.Plan(snapshot, w.Clock.Now()).Runs[0].Status
	if meta.IsStatusConditionTrue(status.Conditions, api.StalledCondition) && len(status.Plan) == 0 {
		return "", fmt.Errorf("run %s would start nothing. %s", run.Name, status.Cause().Message)
	}
	if run.Spec.Upgrade.Type == api.UpgradeClusterClass {
		return classVerdict(run, snapshot.Members), nil
	}
	if len(status.Waves) > 0 {
		target := version.Of(status.Waves[len(status.Waves)-1])
		if !slices.ContainsFunc(snapshot.Members, func(member *fleet.Member) bool { return member.Version().Less(target) }) {
			return fmt.Sprintf("Run %s would have nothing to do: no cluster is below %s.", run.Name, target), nil
		}
	}
	return fmt.Sprintf("Run %s would be accepted.", run.Name), nil
}
