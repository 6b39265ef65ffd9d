// Package view is the one model behind the tree, why, the report and the dashboard.
package view

import (
	"context"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/cli/fleetstate"
	"github.com/capz-sluice/sluice/internal/decide/plan"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// State is read once. Everything else is a pure function of it and a time.
type State struct{ *fleetstate.State }

// Load reads everything.
func Load(ctx context.Context, reader client.Reader) (*State, error) {
	state, err := fleetstate.Load(ctx, reader)
	return &State{state}, err
}

func clusterOf(permit *api.ClusterUpdate) fleet.Key {
	return fleet.Key{Namespace: permit.Namespace, Name: permit.Spec.ClusterName}
}

// standings asks the planner where the members stand in the wave that the run's status is about.
// There are none for a run that has completed, or where the planner cannot see all that the manager does.
func (s *State) standings(run *api.UpdateRun, now time.Time) []plan.Position {
	if run.Status.Phase == api.RunCompleted || len(run.Status.Plan) == 0 || len(s.Unread) > 0 {
		return nil
	}
	for _, result := range plan.Plan(s.Snapshot(run.Spec.StrategyName), now).Runs {
		if result.Run.UID == run.UID && result.Status.CurrentWave == run.Status.CurrentWave {
			return result.Members
		}
	}
	return nil
}
