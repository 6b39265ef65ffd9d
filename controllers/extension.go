package controllers

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capz-sluice/sluice/internal/driver/capz"
)

// ExtensionRepairer keeps the ExtensionConfig pointing at the namespace that clusterctl installed Sluice in.
// It polls, since Sluice may read that one ExtensionConfig, not watch them all.
type ExtensionRepairer struct {
	Live client.Client
	// Name is the ExtensionConfig's, and Namespace is Sluice's own.
	Name, Namespace string
	Interval        time.Duration
}

// Start returns when ctx ends.
func (r *ExtensionRepairer) Start(ctx context.Context) error {
	log := ctrl.Log.WithValues("ExtensionConfig", r.Name, "namespace", r.Namespace)
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		if repaired, err := capz.RepairExtension(ctx, r.Live, r.Name, r.Namespace); err != nil && ctx.Err() == nil {
			log.Error(err, "Could not check that the ExtensionConfig names Sluice's namespace")
		} else if repaired {
			log.Info("Pointed the ExtensionConfig at Sluice's namespace. Set SLUICE_NAMESPACE for clusterctl to have it right from the start")
		}
	}, r.Interval)
	return nil
}
