package step_test

import (
	"strings"
	"testing"

	"github.com/capz-sluice/sluice/internal/decide/step"
	"github.com/capz-sluice/sluice/internal/decide/step/steptest"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

func TestUnbumpIsAdvisedOnlyWhereItWouldFreeTheCluster(t *testing.T) {
	for name, c := range map[string]struct {
		edit    func(*fleet.Cluster)
		advised bool
	}{
		"a held bump":                   {func(c *fleet.Cluster) { c.Desired = v34 }, true},
		"a request that waits":          {func(c *fleet.Cluster) { c.Request = v34 }, true},
		"a step that has begun":         {func(c *fleet.Cluster) { c.Desired, c.ControlPlane.Requested = v34, v34 }, false},
		"a request beyond an open step": {func(c *fleet.Cluster) { c.Desired, c.ControlPlane.Requested, c.Request = v34, v34, steptest.V35 }, false},
	} {
		cluster := steptest.NewWorld().Member.Cluster
		c.edit(cluster)
		if advice := step.HowToEdit(cluster); strings.Contains(advice, "unbump") != c.advised {
			t.Errorf("%s: %s", name, advice)
		}
	}
}
