package controllers_test

import (
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/test/memapi"
)

func (f *fixture) desired(cluster string) string {
	return memapi.Find[*clusterv1.Cluster](f.api, key(cluster)).Spec.Topology.Version
}

func (f *fixture) firstPermit() *api.ClusterUpdate { return memapi.All[*api.ClusterUpdate](f.api)[0] }

func TestAPermitWritesItsClustersVersionAsSoonAsCAPITakesIt(t *testing.T) {
	withFleet(t, func(f *fixture) {
		f.api.Validate = func(_, updated client.Object) error {
			if _, isCluster := updated.(*clusterv1.Cluster); isCluster {
				return apierrors.NewBadRequest("the workload cluster cannot be reached")
			}
			return nil
		}
		f.addRun(target)
		want(f, "the permit's reason", f.firstPermit().Cause().Reason, api.ReasonVersionWriteRefused)
		want(f, "the run's reason", f.run().Status.Cause().Reason, api.ReasonVersionWriteRefused)

		f.api.Validate = nil
		f.wait(3 * time.Second)
		want(f, "the versions", []string{f.desired("a"), f.desired("b")}, []string{target, current})
	})
}

func TestAPermitThatCAPIIgnoresExpiresAndTheNextClusterGoes(t *testing.T) {
	withFleet(t, func(f *fixture) {
		f.addRun(target)
		f.wait(api.StartWithin)
		want(f, "the phase and the reason", []any{f.firstPermit().Status.Phase, f.firstPermit().Cause().Reason}, []any{api.PermitExpired, api.ReasonHookNotCalled})
		want(f, "permits while it keeps its slot", f.permitted(), []string{"a"})
		f.wait(api.ExpiryGrace)
		want(f, "permits afterwards", f.permitted(), []string{"a", "b"})
	})
}

func TestAPendingPermitFollowsItsRunsSuspension(t *testing.T) {
	withFleet(t, func(f *fixture) {
		f.addRun(target)
		for _, step := range []struct {
			suspend bool
			reason  api.Reason
		}{{true, api.ReasonSuspended}, {false, api.ReasonWaitingForClusterAPI}} {
			edit(f, client.ObjectKey{Name: "up"}, func(run *api.UpdateRun) { run.Spec.Suspend = step.suspend })
			want(f, "the permit's reason", f.firstPermit().Cause().Reason, step.reason)
		}
	})
}
