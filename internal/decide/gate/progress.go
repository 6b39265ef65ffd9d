package gate

import (
	"slices"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
)

// ProgressOf returns the record of a gate that the wave has reached, or nil.
func ProgressOf(stage *api.StageProgress, name api.Name) *api.GateProgress {
	for i := range stage.Gates {
		if stage.Gates[i].Name == name {
			return &stage.Gates[i]
		}
	}
	return nil
}

// IsPassed reports whether a gate has opened or been skipped. The progress may be nil.
func IsPassed(progress *api.GateProgress) bool {
	if progress == nil {
		return false
	}
	return progress.Phase == api.GateOpen || progress.Phase == api.GateSkipped
}

// Reached reports whether the wave has come to any of the gates.
func Reached(stage *api.StageProgress, gates []api.Gate) bool {
	return slices.ContainsFunc(gates, func(gate api.Gate) bool { return ProgressOf(stage, gate.Name) != nil })
}

// Reset has the gates begin again when the wave next comes to them.
func Reset(stage *api.StageProgress, gates []api.Gate) {
	for _, gate := range gates {
		stage.Gates = slices.DeleteFunc(stage.Gates, func(progress api.GateProgress) bool { return progress.Name == gate.Name })
	}
}

// Find looks for a gate in a run's pinned plan, and then in the strategy, which may be nil.
func Find(pinned []api.PlannedStage, strategy *api.UpdateStrategy, name api.Name) *api.Gate {
	var places []api.Gates
	for _, stage := range pinned {
		places = append(places, stage.Gates)
		for _, group := range stage.Groups {
			places = append(places, group.Gates)
		}
	}
	if strategy != nil {
		for _, stage := range strategy.Spec.Stages {
			places = append(places, stage.Gates)
			for _, group := range stage.Groups {
				places = append(places, group.Gates)
			}
		}
	}
	for _, place := range places {
		for _, gate := range slices.Concat(place.BeforeGates, place.AfterGates) {
			if gate.Name == name {
				return &gate
			}
		}
	}
	return nil
}
