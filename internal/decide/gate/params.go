package gate

import (
	"fmt"
	"slices"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// checksOf returns what a gate measures: its own check or, for a soak, those of the strategy that run during one.
func (k *Keeper) checksOf(gate *api.Gate) (checks []*api.Check) {
	if gate.Check != nil {
		return []*api.Check{gate.Check}
	}
	for i := range k.Checks {
		if gate.Soak != "" && slices.Contains(k.Checks[i].At, api.DuringSoak) {
			checks = append(checks, &k.Checks[i].Check)
		}
	}
	return checks
}

// MissingParams says which params the run lacks for a gate, and is zero if it lacks none.
func (k *Keeper) MissingParams(gate *api.Gate) api.Cause {
	checks := k.checksOf(gate)
	if len(checks) == 0 {
		return api.Cause{}
	}
	return fleet.MissingParams(fmt.Sprintf("Gate %q", gate.Name), k.Run.Name, k.Run.Spec.Params, checks...)
}

// noteParams stores which values the gate is measured with. If one has changed, the gate begins again, and a soak loses the time that it had counted.
func (v visit) noteParams() {
	params := v.Run.Spec.Params
	if fleet.HaveChanged(v.progress.ParamHashes, params) {
		*v.progress = api.GateProgress{Name: v.gate.Name, Phase: api.GateWaiting, StartTime: *fleet.Stamp(v.agenda.Now)}
	}
	if len(params) > 0 {
		v.progress.ParamHashes = fleet.ParamsUsedBy(v.checksOf(v.gate)...).Hashes(params)
	}
}
