package controllers_test

import (
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/test/memapi"
)

func TestTwoProfilesMakeOneRunForAReleaseDespiteASlowCache(t *testing.T) {
	withFleet(t, func(f *fixture) {
		f.lag["UpdateRun"] = 30 * time.Second
		for _, name := range []string{"one", "two"} {
			f.must(f.person.Create(f.Context(), &api.AutoUpgradeProfile{
				ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: api.AutoUpgradeProfileSpec{StrategyName: "fleet", Channel: "Patch"},
			}))
		}
		f.wait(time.Minute)
		want(f, "runs before the release", len(memapi.All[*api.UpdateRun](f.api)), 0)

		f.azure.offers = append(f.azure.offers, "v1.34.7")
		f.wait(catalogInterval)
		var targets []api.TargetVersion
		for _, run := range memapi.All[*api.UpdateRun](f.api) {
			targets = append(targets, run.Spec.Upgrade.KubernetesVersion)
		}
		want(f, "the runs' targets", targets, []api.TargetVersion{"v1.34.7"})
	})
}
