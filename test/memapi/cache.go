package memapi

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// laggingCache is a manager's view of the server. Each kind has a watch of its own, so kinds lag independently.
type laggingCache struct {
	cache.Cache
	manager *Manager

	mu        sync.Mutex
	informers map[*kind]*informer
}

// informer has one kind's objects as its watch has delivered them.
type informer struct {
	cache.Informer
	owner *laggingCache

	objects  store
	indexes  map[string]client.IndexerFunc
	handlers []toolscache.ResourceEventHandler
	// lastDelivery keeps the watch's events in order.
	lastDelivery time.Time
}

// informerFor lists a kind the first time that it is asked for.
func (c *laggingCache) informerFor(k *kind) *informer {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.informers[k] == nil {
		i := &informer{owner: c, indexes: map[string]client.IndexerFunc{}}
		for _, object := range c.manager.server.store(k) {
			i.objects = append(i.objects, c.transformed(object))
		}
		c.informers[k] = i
	}
	return c.informers[k]
}

func (c *laggingCache) transformed(object client.Object) client.Object {
	if object == nil {
		return nil
	}
	// A copy of its own keeps a controller that changes a cached object from changing the server's.
	object = clone(object)
	if transform := c.manager.options.Transform; transform != nil {
		result, err := transform(object)
		if err != nil {
			panic(err)
		}
		return result.(client.Object)
	}
	return object
}

// send puts a change on its kind's watch.
func (c *laggingCache) send(k *kind, change Change) {
	c.mu.Lock()
	defer c.mu.Unlock()
	i := c.informers[k]
	if i == nil {
		return
	}
	loop := c.manager.server.loop
	lag := loop.Dice.For("watch", k.Kind).Now().Between(100*time.Microsecond, 4*time.Millisecond)
	if slow := c.manager.options.Lag; slow != nil {
		lag += slow(k.Kind)
	}
	lag = max(lag, time.Until(i.lastDelivery))
	i.lastDelivery = time.Now().Add(lag)
	loop.After(lag, func() {
		if c.manager.ctx.Err() == nil {
			i.deliver(client.ObjectKeyFromObject(change.Object()), c.transformed(change.New))
		}
	})
}

func (i *informer) deliver(key client.ObjectKey, object client.Object) {
	i.owner.mu.Lock()
	old, handlers := i.objects.get(key), i.handlers
	i.objects = i.objects.with(key, object)
	i.owner.mu.Unlock()
	for _, handler := range handlers {
		switch {
		case object == nil:
			handler.OnDelete(old)
		case old == nil:
			handler.OnAdd(object, false)
		default:
			handler.OnUpdate(old, object)
		}
	}
}

func (i *informer) store() store {
	i.owner.mu.Lock()
	defer i.owner.mu.Unlock()
	return i.objects
}

func (i *informer) AddEventHandler(handler toolscache.ResourceEventHandler) (toolscache.ResourceEventHandlerRegistration, error) {
	i.owner.mu.Lock()
	i.handlers = append(i.handlers, handler)
	i.owner.mu.Unlock()
	for _, object := range i.store() {
		handler.OnAdd(object, true)
	}
	return i, nil
}

func (i *informer) AddEventHandlerWithOptions(handler toolscache.ResourceEventHandler, _ toolscache.HandlerOptions) (toolscache.ResourceEventHandlerRegistration, error) {
	return i.AddEventHandler(handler)
}

func (*informer) HasSynced() bool { return true }

func (*laggingCache) WaitForCacheSync(context.Context) bool { return true }

func (c *laggingCache) GetInformer(_ context.Context, object client.Object, _ ...cache.InformerGetOption) (cache.Informer, error) {
	k := c.manager.server.kindOf(object)
	if err := c.checkInstalled(k); err != nil {
		return nil, err
	}
	return c.informerFor(k), nil
}

func (c *laggingCache) checkInstalled(k *kind) error {
	if isMissing := c.manager.options.IsMissing; isMissing != nil && isMissing(k.Kind) {
		return &meta.NoKindMatchError{GroupKind: k.GroupKind()}
	}
	return nil
}

func (c *laggingCache) IndexField(_ context.Context, object client.Object, field string, values client.IndexerFunc) error {
	i := c.informerFor(c.manager.server.kindOf(object))
	if i.indexes[field] != nil {
		return fmt.Errorf("%T already has an index %q", object, field)
	}
	i.indexes[field] = values
	return nil
}

func (c *laggingCache) Get(_ context.Context, key client.ObjectKey, into client.Object, options ...client.GetOption) error {
	k := c.manager.server.kindOf(into)
	if err := c.checkInstalled(k); err != nil {
		return err
	}
	return c.informerFor(k).store().read(k, key, into, sharesObjects((&client.GetOptions{}).ApplyOptions(options).UnsafeDisableDeepCopy))
}

func (c *laggingCache) List(_ context.Context, into client.ObjectList, options ...client.ListOption) error {
	k, chosen := c.manager.server.kindOf(into), (&client.ListOptions{}).ApplyOptions(options)
	i := c.informerFor(k)
	objects := i.store()
	// A real cache lists in no order.
	if len(objects) > 1 && c.manager.server.loop.Dice.Now().OneIn(2) {
		objects = slices.Clone(objects)
		slices.Reverse(objects)
	}
	return objects.list(k, into, chosen, func(object client.Object, field, value string) (bool, error) {
		if i.indexes[field] == nil {
			return false, fmt.Errorf("%s has no index %q", k.Kind, field)
		}
		return slices.Contains(i.indexes[field](object), value), nil
	}, sharesObjects(chosen.UnsafeDisableDeepCopy))
}

// cachedClient reads from the cache, and writes to the server.
type cachedClient struct {
	*Client
	cache *laggingCache
}

func (c cachedClient) Get(ctx context.Context, key client.ObjectKey, into client.Object, options ...client.GetOption) error {
	if _, unstructured := into.(runtime.Unstructured); unstructured {
		return c.Client.Get(ctx, key, into, options...) // as controller-runtime does
	}
	return c.cache.Get(ctx, key, into, options...)
}

func (c cachedClient) List(ctx context.Context, into client.ObjectList, options ...client.ListOption) error {
	return c.cache.List(ctx, into, options...)
}
