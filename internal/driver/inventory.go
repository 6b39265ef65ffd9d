package driver

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	toolscache "k8s.io/client-go/tools/cache"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// Subscriber is told that a cluster changed. Old is nil for a new one, and current for a deleted one. It must not block.
type Subscriber func(key fleet.Key, old, current *fleet.Cluster)

// Inventory keeps a description of every cluster current, on every replica.
// It sees each watch event, so it catches Azure errors that are gone again before a reconcile would read them.
type Inventory struct {
	drivers Registry
	cache   cache.Cache
	synced  chan struct{}

	// updating serializes updates, so that subscribers see a cluster's changes in order.
	updating    sync.Mutex
	subscribers []Subscriber

	mu           sync.RWMutex
	clusters     map[fleet.Key]*fleet.Cluster
	missingKinds []string
}

// NewInventory returns an inventory to add to the manager.
func (r Registry) NewInventory(objects cache.Cache) *Inventory {
	return &Inventory{drivers: r, cache: objects, synced: make(chan struct{}), clusters: map[fleet.Key]*fleet.Cluster{}}
}

// Synced reports whether the inventory has every cluster.
func (i *Inventory) Synced() bool {
	select {
	case <-i.synced:
		return true
	default:
		return false
	}
}

// WaitForSync waits until the inventory has every cluster. It is false if the context ends first.
func (i *Inventory) WaitForSync(ctx context.Context) bool {
	select {
	case <-i.synced:
		return true
	case <-ctx.Done():
		return false
	}
}

// Get returns one cluster, or nil.
func (i *Inventory) Get(key fleet.Key) *fleet.Cluster {
	i.mu.RLock()
	defer i.mu.RUnlock()
	return i.clusters[key]
}

// All returns every cluster, in no order.
func (i *Inventory) All() []*fleet.Cluster {
	i.mu.RLock()
	defer i.mu.RUnlock()
	return slices.Collect(maps.Values(i.clusters))
}

// Subscribe tells the subscriber of every cluster there is, and from then on of every change.
func (i *Inventory) Subscribe(subscriber Subscriber) {
	i.updating.Lock()
	defer i.updating.Unlock()
	i.subscribers = append(i.subscribers, subscriber)
	for _, cluster := range i.All() {
		subscriber(cluster.Key, nil, cluster)
	}
}

func (i *Inventory) changed(ctx context.Context, event any) {
	if tombstone, ok := event.(toolscache.DeletedFinalStateUnknown); ok {
		event = tombstone.Obj
	}
	i.updating.Lock()
	defer i.updating.Unlock()
	object := event.(client.Object)
	for _, key := range i.affectedBy(ctx, object) {
		if err := i.update(ctx, key, object); err != nil && ctx.Err() == nil {
			log.FromContext(ctx).Error(err, "Could not describe a cluster")
		}
	}
}

// affectedBy returns the clusters to describe again after a change to an object.
func (i *Inventory) affectedBy(ctx context.Context, changed client.Object) (keys []fleet.Key) {
	switch object := changed.(type) {
	case *clusterv1.Cluster:
		return []fleet.Key{client.ObjectKeyFromObject(object)}
	case *clusterv1.MachinePool:
		return []fleet.Key{clusterOf(object)}
	case *corev1.Namespace:
		for cluster := range i.known {
			if cluster.Key.Namespace == object.Name {
				keys = append(keys, cluster.Key)
			}
		}
	default:
		for _, driver := range i.drivers {
			keys = append(keys, driver.Affected(ctx, i.source(), changed, i.known)...)
		}
	}
	slices.SortFunc(keys, fleet.CompareKeys)
	return slices.Compact(keys)
}

// known is All as a sequence, which costs nothing for the many events that do not need it.
func (i *Inventory) known(yield func(*fleet.Cluster) bool) { slices.Values(i.All())(yield) }

func (i *Inventory) source() Source { return readerSource{Reader: i.cache, cached: true} }

func (i *Inventory) update(ctx context.Context, key fleet.Key, event client.Object) error {
	current, driver, err := i.drivers.describe(ctx, i.source(), key)
	if err != nil {
		return err
	}
	old := i.Get(key)
	if driver != nil {
		driver.NoteError(event, current)
	}
	if old != nil && current != nil {
		keepLastingErrors(old, current)
		current.Changed, current.Relabelled = old.Changed, old.Relabelled
		if !maps.Equal(old.Labels, current.Labels) {
			current.Relabelled = time.Now()
		}
	}
	if reflect.DeepEqual(old, current) {
		return nil
	}
	i.mu.Lock()
	if current == nil {
		delete(i.clusters, key)
	} else {
		current.Changed = time.Now()
		i.clusters[key] = current
	}
	i.mu.Unlock()
	for _, subscriber := range i.subscribers {
		subscriber(key, old, current)
	}
	return nil
}
