package cli_test

import (
	"context"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/cli/fleetstate"
	"github.com/capz-sluice/sluice/internal/cli/show"
	"github.com/capz-sluice/sluice/internal/cli/text"
	"github.com/capz-sluice/sluice/internal/cli/view"
)

// lists answers lists from memory, since the fake client is slow with thousands of objects.
type lists struct {
	client.Reader
	byType map[string][]runtime.Object
}

func (l lists) add(objects ...client.Object) {
	for _, object := range objects {
		name := reflect.TypeOf(object).String() + "List"
		l.byType[name] = append(l.byType[name], object)
	}
}

func (l lists) List(_ context.Context, list client.ObjectList, _ ...client.ListOption) error {
	return meta.SetList(list, l.byType[reflect.TypeOf(list).String()])
}

// largeFleet has a tenth of its clusters in dev and the rest in prod's groups, all two minors behind.
// Each has taken one step before, of a length of its own.
func largeFleet(size, groups int, groupLimit string) lists {
	strategy := `
metadata: {name: shop}
spec:
  versionSource: UpdateRun
  stages:
  - {name: dev, optional: true, afterGates: [{name: bake, soak: 2h}]}
  - name: prod
    maxConcurrency: 100%
    windows: [{start: "08:00", duration: 12h}]
    groups:
`
	for i := range groups {
		strategy += fmt.Sprintf("    - {name: g%d, maxConcurrency: %s}\n", i, groupLimit)
	}
	l := lists{byType: map[string][]runtime.Object{}}
	l.add(baseObjects(strategy)...)
	for i := range size {
		cluster := aks{name: fmt.Sprintf("cluster-%04d", i), group: fmt.Sprint("g", i%groups), version: "v1.33.8"}
		if i < size/10 {
			cluster.group = "dev"
		}
		began := monday.AddDate(0, -1, 0)
		l.add(append(cluster.objects(), &api.ClusterUpdate{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: cluster.name, CreationTimestamp: metav1.NewTime(began)},
			Spec:       api.ClusterUpdateSpec{ClusterName: cluster.name, Upgrade: api.Step{KubernetesVersion: "v1.33.8"}},
			Status:     api.ClusterUpdateStatus{Phase: api.PermitSucceeded, CompletionTime: new(metav1.NewTime(began.Add(20*time.Minute + time.Duration(i*37%2400)*time.Second)))},
		})...)
	}
	return l
}

// startInProd adds a run that skips dev, as it stands after its first plan.
func (l lists) startInProd(tb testing.TB) *api.UpdateRun {
	r := &api.UpdateRun{
		ObjectMeta: metav1.ObjectMeta{Name: run, UID: run},
		Spec: api.UpdateRunSpec{
			StrategyName: "shop", Attempt: 1, Upgrade: api.Upgrade{Type: api.UpgradeFull, KubernetesVersion: "1.35"},
			Skip: []api.Skip{{StageName: "dev", Reason: "rehearsed elsewhere"}},
		},
	}
	l.add(r)
	result, members := planObserved(must(fleetstate.Load(tb.Context(), l)), nil, monday)
	for _, member := range members {
		l.add(member)
	}
	r.Status = result.Runs[0].Status
	for _, permit := range result.Permits {
		permit.CreationTimestamp = metav1.NewTime(monday)
		l.add(permit)
	}
	return r
}

func (l lists) get(tb testing.TB, r *api.UpdateRun, screen text.Screen) string {
	return show.DrawRun(screen, must(view.Source{Reader: l}.ForRun(tb.Context(), r.Name)).Run(r), monday, false)
}

func TestAThousandClustersFitAScreen(t *testing.T) {
	w := &world{t: t}
	for _, groups := range []int{2, 10, 500} {
		fleet := largeFleet(1000, groups, "25%")
		r := fleet.startInProd(t)
		for _, screen := range []text.Screen{{Width: 80, Height: 24}, {Width: 132, Height: 40}} {
			drawn := fleet.get(t, r, screen)
			if lines := strings.Count(drawn, "\n"); lines >= screen.Height {
				t.Errorf("%d groups take %d lines of %d", groups, lines, screen.Height)
			}
			fmt.Fprintf(&w.transcript, "# %d groups on %d by %d\n%s\n", groups, screen.Width, screen.Height, drawn)
		}
	}
	w.golden()
}
