package simulation

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/version"
)

func TestARunThatAReleaseStoredFinishes(t *testing.T) {
	files, _ := filepath.Glob("../stored/testdata/*.yaml")
	if len(files) == 0 {
		t.Fatal("there are no stored objects")
	}
	for _, file := range files {
		w := storedWorld(t, file)
		run := w.runs[0]
		if run.live.Status.Phase != api.RunRunning || w.finished() {
			t.Fatalf("%s has no run in mid-flight", file)
		}
		w.runToEnd()
		if reason := api.Summary(run.live.Status.Conditions).Reason; w.breach != nil || reason != api.ReasonCompleted || run.live.Spec.Attempt != 1 || len(w.runs) != 1 {
			t.Errorf("%s: the run ended %s in attempt %d: %v\n%s", file, reason, run.live.Spec.Attempt, w.breach, strings.Join(w.trace, "\n"))
		}
	}
}

func storedOfKind[T any](t *testing.T, file, kind string) (all []*T) {
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	for document := range strings.SplitSeq(string(data), "\n---\n") {
		var typeMeta metav1.TypeMeta
		if err := yaml.Unmarshal([]byte(document), &typeMeta); err != nil || typeMeta.Kind != kind {
			continue
		}
		all = append(all, new(T))
		if err := yaml.UnmarshalStrict([]byte(document), all[len(all)-1]); err != nil {
			t.Fatal(err)
		}
	}
	return all
}

// storedWorld has the strategy named fleet with its run, and a cluster where each stored permit says that it stands.
func storedWorld(t *testing.T, file string) *world {
	w := newWorld(0)
	w.clusters, w.trace = nil, nil
	for _, strategy := range storedOfKind[api.UpdateStrategy](t, file, "UpdateStrategy") {
		if strategy.Name == "fleet" {
			w.strategy = stored[api.UpdateStrategy]{live: strategy, cached: strategy}
		}
	}
	for _, run := range storedOfKind[api.UpdateRun](t, file, "UpdateRun") {
		w.runs, w.now = append(w.runs, &stored[api.UpdateRun]{live: run, cached: run}), run.CreationTimestamp.Add(time.Hour)
	}
	w.approvals = storedOfKind[api.UpdateApproval](t, file, "UpdateApproval")
	for _, permit := range storedOfKind[api.ClusterUpdate](t, file, "ClusterUpdate") {
		stage := slices.IndexFunc(w.strategy.live.Spec.Stages, func(s api.Stage) bool { return s.Name == permit.Spec.StageName })
		at, to := version.Of(permit.Spec.FromVersion), version.Of(permit.Spec.Upgrade.KubernetesVersion)
		if !permit.Unfinished() {
			at = to
		}
		c := w.addCluster(permit.Spec.ClusterName, stage, permit.Spec.StageName, at)
		c.permits = []*stored[api.ClusterUpdate]{{live: permit, cached: permit}}
		if permit.Unfinished() {
			c.desired, c.parts[0].requested, c.parts[0].actual = to, to, to
			c.upgradeOpen, c.pending = true, []string{"AfterWorkers"}
			c.publish(w.now)
			c.view.cached = c.view.live
		}
	}
	w.manager.restart(w)
	return w
}
