package view

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// Mirror keeps a State current by watching, so that following a large fleet does not list it again and again.
// Unlike an informer it retries nothing in the background: a lost connection is an error, not stale data.
type Mirror struct {
	reader  *watchingReader
	state   *State
	current int64
}

// NewMirror returns a Mirror. It is for one goroutine.
func NewMirror(live client.WithWatch) *Mirror {
	return &Mirror{reader: &watchingReader{WithWatch: live, kinds: map[reflect.Type]watchedKind{}}}
}

// State returns the latest State. The watches that it starts end with the context.
func (m *Mirror) State(ctx context.Context) (*State, error) {
	if changes := m.reader.changes.Load(); m.state == nil || changes != m.current {
		var err error
		m.current = changes
		if m.state, err = Load(ctx, m.reader); err != nil {
			return nil, err
		}
	}
	return m.state, nil
}

// watchingReader lists a kind once, and answers later lists from a watch for as long as that lasts.
type watchingReader struct {
	client.WithWatch
	changes atomic.Int64

	mu    sync.Mutex
	kinds map[reflect.Type]watchedKind
}

type watchedKind map[client.ObjectKey]runtime.Object

func (k watchedKind) put(item runtime.Object) error {
	object := item.(client.Object)
	k[client.ObjectKeyFromObject(object)] = object
	return nil
}

// List ignores options: Load gives none.
func (r *watchingReader) List(ctx context.Context, list client.ObjectList, _ ...client.ListOption) error {
	kind := reflect.TypeOf(list)
	if items, watched := r.items(kind); watched {
		return meta.SetList(list, items)
	}
	if err := r.WithWatch.List(ctx, list); err != nil {
		return err
	}
	objects := watchedKind{}
	if err := meta.EachListItem(list, objects.put); err != nil {
		return err
	}
	events, err := r.Watch(ctx, list, &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: list.GetResourceVersion()}})
	if err != nil {
		r.changes.Add(1) // without a watch, every State is listed anew
		return nil       //nolint:nilerr // the list itself succeeded
	}
	r.mu.Lock()
	r.kinds[kind] = objects
	r.mu.Unlock()
	go r.follow(ctx, kind, objects, events)
	return nil
}

func (r *watchingReader) items(kind reflect.Type) (items []runtime.Object, watched bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	objects := r.kinds[kind]
	if objects == nil {
		return nil, false
	}
	for _, key := range slices.SortedFunc(maps.Keys(objects), fleet.CompareKeys) {
		items = append(items, objects[key])
	}
	return items, true
}

func (r *watchingReader) follow(ctx context.Context, kind reflect.Type, objects watchedKind, events watch.Interface) {
	defer events.Stop()
	defer context.AfterFunc(ctx, events.Stop)()
	for event := range events.ResultChan() {
		object, ok := event.Object.(client.Object)
		if !ok {
			break // an error, such as a resource version that is too old
		}
		r.change(func() {
			if key := client.ObjectKeyFromObject(object); event.Type == watch.Deleted {
				delete(objects, key)
			} else {
				objects[key] = object
			}
		})
	}
	r.change(func() { delete(r.kinds, kind) })
}

func (r *watchingReader) change(apply func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	apply()
	r.changes.Add(1)
}
