package step

import (
	"fmt"

	"github.com/capz-sluice/sluice/internal/model/version"
)

// WorkerSteps returns the pools' plan: every step of the control plane, after catching up with it.
// CAPI hands each step to all pools and would take a newer pool down, so pools that are two minors behind have no safe plan.
func WorkerSteps(oldestPool, controlPlane version.Version, controlPlaneSteps []version.Version) ([]version.Version, error) {
	switch {
	case oldestPool.IsZero():
		return nil, nil
	case oldestPool.AtLeast(controlPlane):
		for len(controlPlaneSteps) > 0 && oldestPool.AtLeast(controlPlaneSteps[0]) {
			controlPlaneSteps = controlPlaneSteps[1:]
		}
		return controlPlaneSteps, nil
	}
	if !oldestPool.IsStepTo(controlPlane) {
		return nil, fmt.Errorf("a pool is at %s and its control plane at %s, so catching up would skip a minor", oldestPool, controlPlane)
	}
	return append([]version.Version{controlPlane}, controlPlaneSteps...), nil
}
