package actuate

import (
	"context"
	"time"

	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/nodepool"
)

const (
	drainTimeout = 90 * time.Second
	// drainLock is how long kured's lock outlasts the last round of a node's drain.
	// The lock is never released: it covers the gap between two nodes, and then expires.
	drainLock = 10 * time.Minute
)

// Drain does one round of a migration's work: it cordons or uncordons, keeps kured from rebooting, and then evicts.
// The result so far is returned with an error too.
func Drain(ctx context.Context, writer WorkloadWriter, cluster *fleet.Cluster, work nodepool.Work) (result nodepool.DrainResult, err error) {
	ctx, cancel := context.WithTimeout(ctx, drainTimeout)
	defer cancel()
	switch work.Cordoning {
	case nodepool.Cordon:
		err = writer.Cordon(ctx, cluster, work.Pool, work.Migration)
	case nodepool.Uncordon:
		err = writer.Uncordon(ctx, cluster, work.Migration)
	}
	if err != nil {
		return result, err
	}
	if work.Node != "" {
		_, rebooting, err := writer.HoldReboots(ctx, cluster, work.Migration, time.Now().Add(drainLock))
		mustWait := err != nil || len(rebooting) > 0
		if mustWait && !work.DespiteReboots {
			return nodepool.DrainResult{Rebooting: rebooting}, err
		}
	}
	if len(work.Evict) > 0 {
		result.Evictions, err = writer.Evict(ctx, cluster, work.Evict)
	}
	return result, err
}
