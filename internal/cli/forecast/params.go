package forecast

import (
	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// modelParams gives the run the params that its gates would wait for.
func (s *simulation) modelParams() {
	var checks []*api.Check
	for _, gate := range fleet.GatesOf(s.run, s.snapshot.Strategy) {
		if gate.Check != nil {
			checks = append(checks, gate.Check)
		}
	}
	missing := fleet.ParamsUsedBy(checks...).Missing(s.run.Spec.Params)
	for _, name := range missing {
		s.run.Spec.Params = append(s.run.Spec.Params, api.Param{Name: name, Value: "any"})
	}
	if len(missing) > 0 {
		s.assume("The run is given these params before a gate needs them: %s", fleet.Names(missing))
	}
}
