package fleet_test

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

func atMinute(minute int) *metav1.Time {
	return &metav1.Time{Time: time.Date(2026, time.March, 2, 9, minute, 0, 0, time.UTC)}
}

// classRun is a run to a version if it has no class.
func classRun(name string, from, to api.ClassName, made int) *api.UpdateRun {
	return &api.UpdateRun{
		ObjectMeta: metav1.ObjectMeta{Name: name, CreationTimestamp: *atMinute(made)},
		Spec:       api.UpdateRunSpec{Upgrade: api.Upgrade{ClusterClass: api.ClassChange{Name: to, From: from}}},
	}
}

func TestTheLaterOfTwoClassRunsOverrulesTheOther(t *testing.T) {
	retried := classRun("a", "aks", "v2", 1)
	retried.Status.RetryTime = atMinute(3)
	for name, test := range map[string]struct {
		earlier, later *api.UpdateRun
		overrules      bool
	}{
		"a run back":                          {classRun("a", "aks", "v2", 1), classRun("b", "v2", "aks", 2), true},
		"the same clusters, to another class": {classRun("a", "aks", "v2", 1), classRun("b", "aks", "v3", 2), true},
		"on from the earlier run's class":     {classRun("a", "aks", "v2", 1), classRun("b", "v2", "v3", 2), true},
		"the later run moves every member":    {classRun("a", "aks", "v2", 1), classRun("b", "", "v3", 2), true},
		"the earlier run moves every member":  {classRun("a", "", "v2", 1), classRun("b", "gpu", "gpu-v2", 2), true},
		"a retry makes a run the later one":   {classRun("b", "v2", "aks", 2), retried, true},
		"within one second, names decide":     {classRun("a", "aks", "v2", 1), classRun("b", "v2", "aks", 1), true},
		"other clusters":                      {classRun("a", "aks", "v2", 1), classRun("b", "gpu", "gpu-v2", 2), false},
		"it only brings the other more":       {classRun("a", "aks", "v2", 1), classRun("b", "legacy", "aks", 2), false},
		"the same class":                      {classRun("a", "aks", "v2", 1), classRun("b", "", "v2", 2), false},
		"a later run to a version":            {classRun("a", "", "v2", 1), classRun("b", "", "", 2), false},
		"an earlier run to a version":         {classRun("a", "", "", 1), classRun("b", "", "v2", 2), false},
	} {
		t.Run(name, func(t *testing.T) {
			earlier, later := test.earlier, test.later
			if got := fleet.Overrules(later, &later.Status, earlier, &earlier.Status); got != test.overrules {
				t.Errorf("the later run overrules: %t", got)
			}
			if fleet.Overrules(earlier, &earlier.Status, later, &later.Status) {
				t.Error("the earlier run overrules the later")
			}
		})
	}
}

func TestARunToAnotherClassTakesOverAFailedStep(t *testing.T) {
	failure := &api.ClusterUpdate{
		Spec:   api.ClusterUpdateSpec{Upgrade: api.Step{Type: api.UpgradeClusterClass, ClusterClass: api.ClassStep{Name: "v2"}}},
		Status: api.ClusterUpdateStatus{Phase: api.PermitFailed, CompletionTime: atMinute(5)},
	}
	for name, test := range map[string]struct {
		run       *api.UpdateRun
		takesOver bool
	}{
		"one that was made since":  {classRun("a", "v2", "aks", 6), true},
		"one that was made before": {classRun("a", "v2", "aks", 4), false},
		"one to the same class":    {classRun("a", "aks", "v2", 6), false},
		"one to a version":         {classRun("a", "", "", 6), false},
	} {
		if got := fleet.IsRetried(failure, test.run, &test.run.Status); got != test.takesOver {
			t.Errorf("%s takes it over: %t", name, got)
		}
	}
}
