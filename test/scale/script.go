package scale

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capz-sluice/sluice/internal/driver/capz"
)

// batch is clusters that are bumped together.
type batch struct {
	clusters []client.ObjectKey
	version  string
}

// runScript is the baseline: it bumps a batch, watches until ASO reports its pools at the version, and goes on. It checks nothing.
func runScript(ctx context.Context, c client.WithWatch, batches []batch) error {
	pools, err := watchFromNow(ctx, c, &capz.ManagedClustersAgentPoolList{})
	if err != nil {
		return err
	}
	defer pools.Stop()
	for _, b := range batches {
		awaited := map[client.ObjectKey]bool{}
		for _, cluster := range b.clusters {
			if err := bump(ctx, c, cluster, b.version); err != nil {
				return err
			}
			for _, pool := range poolNames {
				awaited[client.ObjectKey{Namespace: cluster.Namespace, Name: cluster.Name + "-" + pool}] = true
			}
		}
		for len(awaited) > 0 {
			pool, err := next[*capz.ManagedClustersAgentPool](ctx, pools)
			if err != nil {
				return err
			}
			if hasFinished(pool, b.version) {
				delete(awaited, client.ObjectKeyFromObject(pool))
			}
		}
	}
	return nil
}

// bump repeats its write, since CAPI refuses a version for as long as it cannot reach the cluster.
func bump(ctx context.Context, c client.Client, key client.ObjectKey, version string) error {
	cluster := &clusterv1.Cluster{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}}
	patch := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"spec":{"topology":{"version":%q}}}`, version))
	return eventually(ctx, func() error { return c.Patch(ctx, cluster, patch) })
}

func hasFinished(pool *capz.ManagedClustersAgentPool, version string) bool {
	status := &pool.Status
	return status.CurrentOrchestratorVersion == strings.TrimPrefix(version, "v") && status.ProvisioningState == succeeded &&
		slices.ContainsFunc(status.Conditions, func(c capz.Condition) bool { return c.Type == "Ready" && c.Status == metav1.ConditionTrue })
}

func watchFromNow(ctx context.Context, c client.WithWatch, list client.ObjectList) (watch.Interface, error) {
	if err := c.List(ctx, list, client.Limit(1)); err != nil {
		return nil, err
	}
	return c.Watch(ctx, list, &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: list.GetResourceVersion()}})
}

// next returns the object of a watch's next event.
func next[Object client.Object](ctx context.Context, events watch.Interface) (object Object, err error) {
	select {
	case <-ctx.Done():
		return object, context.Cause(ctx)
	case event := <-events.ResultChan():
		object, ok := event.Object.(Object)
		if !ok {
			return object, fmt.Errorf("the watch of %T has ended: %v", object, event.Object)
		}
		return object, nil
	}
}

// eventually repeats attempt until it succeeds, and otherwise says what it last complained of.
func eventually(ctx context.Context, attempt func() error) error {
	const interval, patience = 100 * time.Millisecond, 10 * time.Minute
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		err := attempt()
		if err == nil {
			return nil
		}
		if stopped := pause(ctx, interval); stopped != nil {
			return fmt.Errorf("gave up waiting (%w): %w", stopped, err)
		}
	}
}

func pause(ctx context.Context, length time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(length):
		return nil
	}
}
