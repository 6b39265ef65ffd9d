package migrate

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/capz-sluice/sluice/internal/model/nodepool"
)

// Each case checks the copy of a User pool that runs one pod, in a cluster of the shipped class.
func TestVariablesOfTheShippedClass(t *testing.T) {
	system := func(w *world) { w.Cluster.Pools[0].System = true }
	otherClass := func(w *world) { w.Topology.Types = nil }
	withWindowsAdmin := func(w *world) { w.Topology.Variables["windowsAdmin"] = []byte(`{}`) }
	flat := func(w *world) { w.Topology.Variables["networkMode"] = []byte(`"Flat"`) }
	noPods := func(w *world) { w.pods = nil }
	toleratesSpot := func(w *world) {
		w.pods[0].Spec.Tolerations = []corev1.Toleration{{Key: spotTaint.Key, Value: "spot", Effect: corev1.TaintEffectNoSchedule}}
	}
	selects := func(key, value string) func(*world) {
		return func(w *world) { w.pods[0].Spec.NodeSelector = map[string]string{key: value} }
	}
	spotNodes := func(w *world) {
		for i := range w.nodes {
			w.nodes[i].Labels[spotTaint.Key], w.nodes[i].Spec.Taints = "spot", []corev1.Taint{spotTaint}
		}
	}
	spotPool := func(w *world) {
		w.Topology.Pools[0].Overrides["priority"] = []byte(`"Spot"`)
		spotNodes(w)
	}
	quota := func(name string, left int) func(*world) { return func(w *world) { w.azure.Quota.Left[name] = left } }
	type given = []func(*world)

	for name, test := range map[string]struct {
		given
		set string
		// problem is a part of the only problem, or empty if there is none.
		problem string
	}{
		"System on Spot":            {given{system, toleratesSpot}, `{"priority": "Spot"}`, "cannot be a Spot pool"},
		"System without surge":      {given{system, otherClass}, `{"maxSurge": "0"}`, "must surge"},
		"System in place":           {given{system}, `{"maxUnavailable": "1"}`, "must surge"},
		"System, none unavailable":  {given{system}, `{"maxUnavailable": "0"}`, ""},
		"no surge":                  {nil, `{"maxSurge": "0"}`, "could never upgrade"},
		"no surge, in place":        {nil, `{"maxSurge": "0", "maxUnavailable": "1"}`, ""},
		"no surge, in other class":  {given{otherClass}, `{"maxSurge": "0"}`, ""},
		"no surge, on Spot":         {given{toleratesSpot}, `{"maxSurge": "0", "priority": "Spot"}`, ""},
		"pod subnet in an overlay":  {nil, `{"subnetID": "a", "podSubnetID": "b"}`, "Flat"},
		"pod subnet alone":          {given{flat}, `{"podSubnetID": "b"}`, "needs a subnetID"},
		"pod subnet":                {given{flat}, `{"subnetID": "a", "podSubnetID": "b"}`, ""},
		"keeping an ephemeral disk": {nil, `{"scaleDownMode": "Deallocate", "osDiskType": "Ephemeral"}`, "Managed"},

		"Windows without an administrator": {given{noPods}, `{"osSKU": "Windows2022"}`, "windowsAdmin"},
		"Windows":                          {given{noPods, withWindowsAdmin}, `{"osSKU": "Windows2022"}`, ""},
		"Windows, in other class":          {given{noPods, otherClass}, `{"osSKU": "Windows2022"}`, ""},
		"Windows for a Linux pod":          {given{withWindowsAdmin}, `{"osSKU": "Windows2022"}`, "does not run linux"},
		"versioned OS":                     {given{selects(osSKULabel, "AzureLinux")}, `{"osSKU": "AzureLinux3"}`, ""},
		"versioned OS, selected exactly":   {given{selects(effectiveOSSKULabel, "AzureLinux3")}, `{"osSKU": "AzureLinux3"}`, ""},
		"other OS than is selected":        {given{selects(osSKULabel, "Ubuntu")}, `{"osSKU": "AzureLinux3"}`, "selector"},

		"to Spot, not tolerated":      {nil, `{"priority": "Spot"}`, "taint"},
		"to Spot, selected":           {given{toleratesSpot, selects(priorityLabel, "spot")}, `{"priority": "Spot"}`, ""},
		"a copy stays Spot":           {given{spotPool}, `{"vmSize": "Standard_D8s_v5"}`, "taint"},
		"from Spot":                   {given{spotPool}, `{"priority": "Regular"}`, ""},
		"from Spot, which is needed":  {given{spotPool, selects(spotTaint.Key, "spot")}, `{"priority": "Regular"}`, "selector"},
		"Spot needs no regular quota": {given{toleratesSpot, quota("cores", 0)}, `{"priority": "Spot"}`, ""},
		"Spot needs its own quota":    {given{toleratesSpot, quota("lowprioritycores", 5)}, `{"priority": "Spot"}`, "lowPriorityCores"},
		"Spot without the variable":   {given{otherClass, spotNodes, toleratesSpot, quota("lowprioritycores", 5)}, `{}`, "lowPriorityCores"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.Cluster.Pools[0].System = false
			w.Topology.Types = map[string]nodepool.VariableType{"maxUnavailable": {}, "windowsAdmin": {}, "networkMode": {}}
			w.addPod("api", "old-0")
			for _, arrange := range test.given {
				arrange(w)
			}
			for name, value := range variables(test.set) {
				w.set(name, string(value))
			}
			w.perform(Decide(w.State, w.now).Work)

			preview := Check(w.State, w.now)
			switch {
			case !preview.Checked:
				t.Errorf("not checked: %+v", preview)
			case test.problem == "":
				if len(preview.Problems) > 0 {
					t.Errorf("got %+v, want no problem", preview.Problems)
				}
			case len(preview.Problems) != 1 || !preview.Refused() || !strings.Contains(string(preview.Problems[0].Message), test.problem):
				t.Errorf("got %+v, want one refusal with %q", preview.Problems, test.problem)
			}
		})
	}
}
