package scale

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/driver/capz"
	"github.com/capz-sluice/sluice/test/sandbox"
)

// takeOver stops the manager, lets Azure finish the step in flight, and times a new one from its start to the next version write.
// That is the slowest way to a new leader: a replica that stands by has its caches already.
func (s *session) takeOver(ctx context.Context) error {
	inFlight := s.waiting
	if err := inOrder(
		func() error { return inFlight.begin(ctx) },
		func() error { return s.Stop(ctx, sandbox.Sluice) },
		func() error { return inFlight.upgradePools(ctx) },
		func() (err error) { s.takeover.baseline, err = s.timeBareSync(ctx); return err },
	); err != nil {
		return err
	}
	var profiling sync.WaitGroup
	defer profiling.Wait()
	profiling.Go(func() {
		s.profile(ctx, "takeover-cpu", fmt.Sprint("profile?seconds=", int(2*s.takeover.baseline.Seconds())+1))
	})
	began := time.Now()
	steps, err := s.drive(ctx, 0, func(context.Context) error { return s.Start(ctx, sandbox.Sluice) }, ignoreBump)
	if err != nil {
		return err
	}
	s.waiting, s.takeover.sluice = steps[0], steps[0].written.Sub(began)
	s.profile(ctx, "takeover-heap", "heap?gc=1")
	return inFlight.end(ctx)
}

// timeBareSync fills informers, all at once, with the objects of the fleet that the manager watches. It does nothing with them.
func (r *rig) timeBareSync(ctx context.Context) (time.Duration, error) {
	began := time.Now()
	informers, err := cache.New(r.Config, cache.Options{Scheme: r.Client.Scheme()})
	if err != nil {
		return 0, err
	}
	for _, kind := range []client.Object{
		&corev1.Namespace{}, &clusterv1.Cluster{}, &clusterv1.MachinePool{}, &capz.AzureASOManagedControlPlane{}, &capz.AzureASOManagedMachinePool{},
		&capz.ManagedCluster{}, &capz.ManagedClustersAgentPool{}, &api.ClusterUpdate{}, &api.UpdateMember{},
	} {
		if _, err := informers.GetInformer(ctx, kind); err != nil {
			return 0, err
		}
	}
	watching, stop := context.WithCancel(ctx)
	var running errgroup.Group
	running.Go(func() error { return informers.Start(watching) })
	informers.WaitForCacheSync(watching)
	took := time.Since(began)
	stop()
	return took, errors.Join(running.Wait(), ctx.Err())
}
