package controllers

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// cachePatience is how long the cache may lag a write before the API server is asked whether the object still exists.
const cachePatience = 2 * time.Second

// write is an object as a plan left it. A write that ended in an error may have happened all the same.
type write struct {
	object    client.Object
	time      time.Time
	uncertain bool
}

// seen reports whether the cache shows the write, or there is nothing to show.
func (w write) seen(ctx context.Context, cached, live client.Reader) (bool, error) {
	key, wanted := client.ObjectKeyFromObject(w.object), w.object.GetResourceVersion()
	scratch := func() client.Object { return w.object.DeepCopyObject().(client.Object) }
	if w.uncertain || time.Since(w.time) > cachePatience {
		stored := scratch()
		if err := live.Get(ctx, key, stored); err != nil {
			return apierrors.IsNotFound(err), client.IgnoreNotFound(err)
		}
		wanted = stored.GetResourceVersion()
	}
	inCache := scratch()
	if err := cached.Get(ctx, key, inCache, client.UnsafeDisableDeepCopy); err != nil {
		return false, client.IgnoreNotFound(err)
	}
	order, err := resourceversion.CompareResourceVersion(inCache.GetResourceVersion(), wanted)
	return order >= 0, err
}
