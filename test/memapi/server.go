package memapi

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
)

// GarbageCollector is the user that deletes objects whose owners are gone.
const GarbageCollector = "system:garbage-collector"

// Change is one stored write. Old is nil for a creation, and New for a deletion. Nobody may change either.
type Change struct {
	// User is empty for Put and Remove.
	User     string
	Old, New client.Object
	Warnings []string
}

// Object returns the object as it last was.
func (c Change) Object() client.Object {
	if c.New != nil {
		return c.New
	}
	return c.Old
}

// Server stores objects as the API server does: with resource versions, generations, a status subresource, finalizers and owners.
type Server struct {
	// Schemas default the objects of their kinds. With Strict they also validate them, which is many times slower.
	Schemas Schemas
	Strict  bool
	// Webhooks are called on the manager that is running, if there is one.
	Webhooks Webhooks
	// Validate stands for the admission of other controllers. It sees updates, and may be nil.
	Validate func(old, updated client.Object) error

	loop   *Loop
	scheme *runtime.Scheme
	uids   sync.Map
	kinds  sync.Map // by reflect.Type and by schema.GroupVersionKind

	mu       sync.Mutex
	stores   map[*kind]store
	revision int
	watchers []func(*kind, Change)
	manager  *Manager
}

// NewServer returns an empty server for the kinds of the scheme.
func NewServer(loop *Loop, scheme *runtime.Scheme) *Server {
	return &Server{loop: loop, scheme: scheme, stores: map[*kind]store{}}
}

// Watch tells the watcher of every later change, at once.
func (s *Server) Watch(watcher func(Change)) {
	s.watchers = append(s.watchers, func(_ *kind, change Change) { watcher(change) })
}

// kindOf takes an object or a list. A kind that the scheme lacks is a mistake in the test.
func (s *Server) kindOf(object runtime.Object) *kind {
	goType := reflect.TypeOf(object)
	if known, found := s.kinds.Load(goType); found {
		return known.(*kind)
	}
	gvk, err := apiutil.GVKForObject(object, s.scheme)
	if err != nil {
		panic(err)
	}
	gvk.Kind = strings.TrimSuffix(gvk.Kind, "List")
	stored, err := s.scheme.New(gvk)
	if err != nil {
		panic(err)
	}
	known, _ := s.kinds.LoadOrStore(gvk, newKind(gvk, reflect.TypeOf(stored).Elem()))
	switch object.(type) {
	case runtime.Unstructured, *metav1.PartialObjectMetadata, *metav1.PartialObjectMetadataList:
	default:
		s.kinds.Store(goType, known)
	}
	return known.(*kind)
}

func (s *Server) store(k *kind) store {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.stores[k]
}

// Find returns a stored object, or nil. Nobody may change it.
func Find[T client.Object](s *Server, key client.ObjectKey) (object T) {
	object, _ = s.store(kindFor[T](s)).get(key).(T)
	return object
}

// All returns the stored objects of a kind, sorted by key. Nobody may change them.
func All[T client.Object](s *Server) (objects []T) {
	for _, object := range s.store(kindFor[T](s)) {
		objects = append(objects, object.(T))
	}
	return objects
}

func kindFor[T client.Object](s *Server) *kind {
	if known, found := s.kinds.Load(reflect.TypeFor[T]()); found {
		return known.(*kind)
	}
	return s.kindOf(reflect.New(reflect.TypeFor[T]().Elem()).Interface().(T))
}

// Put stores an object as it is, status included, with no admission. The server keeps the object.
func (s *Server) Put(object client.Object) {
	k := s.kindOf(object)
	old := s.store(k).get(client.ObjectKeyFromObject(object))
	if old == nil {
		s.initialize(object)
	} else {
		inherit(old, object)
	}
	s.commit(k, Change{Old: old, New: object})
}

// Remove takes an object away, with no admission and whatever its finalizers.
func (s *Server) Remove(object client.Object) {
	k := s.kindOf(object)
	if old := s.store(k).get(client.ObjectKeyFromObject(object)); old != nil {
		s.commit(k, Change{Old: old})
	}
}

func (s *Server) initialize(object client.Object) {
	dice := s.loop.Dice.For("uid", object.GetNamespace(), object.GetName(), object.GetGenerateName()).Now()
	if object.GetName() == "" {
		object.SetName(fmt.Sprintf("%s%05x", object.GetGenerateName(), uint64(dice)>>44))
	}
	if object.GetUID() == "" {
		object.SetUID(s.newUID(dice.For(reflect.TypeOf(object).String())))
		object.SetCreationTimestamp(metav1.NewTime(time.Now().Truncate(time.Second)))
		object.SetGeneration(1)
	}
}

// newUID rolls again for an object that is deleted and made anew within one instant, since the dice go by its name and the time.
func (s *Server) newUID(dice Dice) types.UID {
	for {
		uid := types.UID(fmt.Sprintf("%016x", uint64(dice)))
		if _, taken := s.uids.LoadOrStore(uid, true); !taken {
			return uid
		}
		dice = dice.For("again")
	}
}

// inherit sets the metadata that only the server may change.
func inherit(old, updated client.Object) {
	updated.SetUID(old.GetUID())
	updated.SetCreationTimestamp(old.GetCreationTimestamp())
	updated.SetDeletionTimestamp(old.GetDeletionTimestamp())
	updated.SetResourceVersion(old.GetResourceVersion())
	updated.SetGeneration(old.GetGeneration())
	spec := part(old, "Spec")
	if isEdited := spec.IsValid() && !equality.Semantic.DeepEqual(spec.Interface(), part(updated, "Spec").Interface()); isEdited || restOf(old) != restOf(updated) {
		updated.SetGeneration(old.GetGeneration() + 1)
	}
}

// commit stores a change, unless it changes nothing.
func (s *Server) commit(k *kind, change Change) {
	if change.New != nil {
		change.New.GetObjectKind().SetGroupVersionKind(schema.GroupVersionKind{})
		if reflect.DeepEqual(change.Old, change.New) {
			return
		}
	}
	s.mu.Lock()
	s.revision++
	if change.New != nil {
		change.New.SetResourceVersion(strconv.Itoa(s.revision))
	}
	s.stores[k] = s.stores[k].with(client.ObjectKeyFromObject(change.Object()), change.New)
	manager := s.manager
	s.mu.Unlock()
	if manager != nil {
		manager.cache.send(k, change)
	}
	for _, watcher := range s.watchers {
		watcher(k, change)
	}
	if change.New == nil {
		s.collectGarbage(change.Old.GetUID())
	}
}

// collectGarbage deletes what an object owned, and tries again for as long as admission refuses.
func (s *Server) collectGarbage(owner types.UID) {
	var owned []client.Object
	s.mu.Lock()
	for _, objects := range s.stores {
		for _, object := range objects {
			if slices.ContainsFunc(object.GetOwnerReferences(), func(reference metav1.OwnerReference) bool { return reference.UID == owner }) {
				owned = append(owned, object)
			}
		}
	}
	s.mu.Unlock()
	for _, object := range owned {
		var collect func()
		collect = func() {
			err := s.Client(GarbageCollector).Delete(context.Background(), object, client.Preconditions{UID: new(object.GetUID())})
			if client.IgnoreNotFound(err) != nil && !apierrors.IsConflict(err) {
				s.loop.After(time.Minute, collect)
			}
		}
		s.loop.After(s.loop.Dice.For("collect", string(object.GetUID())).Between(time.Millisecond, time.Second), collect)
	}
}

// request is one write on its way to the store.
type request struct {
	Change
	kind      *kind
	user      authenticationv1.UserInfo
	operation admissionv1.Operation
	// status is true for a write to the status subresource, which no webhook sees.
	status, dryRun bool
	// fieldManager is passed on to admission. The server keeps no managed fields.
	fieldManager string
}

func (s *Server) create(ctx context.Context, r *request) error {
	r.operation = admissionv1.Create
	if r.New.GetResourceVersion() != "" {
		return apierrors.NewBadRequest("resourceVersion should not be set on objects to be created")
	}
	r.New.SetUID("")
	r.New.SetDeletionTimestamp(nil)
	if status := part(r.New, "Status"); status.IsValid() {
		status.SetZero()
	}
	if err := s.mutate(ctx, r); err != nil {
		return err
	}
	s.initialize(r.New)
	if err := s.validate(ctx, r); err != nil {
		return err
	}
	if s.store(r.kind).get(client.ObjectKeyFromObject(r.New)) != nil {
		return apierrors.NewAlreadyExists(r.kind.resource, r.New.GetName())
	}
	return s.finish(r)
}

func (s *Server) update(ctx context.Context, r *request) error {
	r.operation = admissionv1.Update
	if r.New.GetResourceVersion() != r.Old.GetResourceVersion() || r.New.GetUID() != r.Old.GetUID() {
		return conflict(r)
	}
	if r.status {
		status := part(r.New, "Status")
		normalize(status)
		r.New = r.kind.new()
		reflect.ValueOf(r.New).Elem().Set(reflect.ValueOf(r.Old).Elem())
		part(r.New, "Status").Set(status)
	} else {
		if err := s.mutate(ctx, r); err != nil {
			return err
		}
		if status := part(r.New, "Status"); status.IsValid() {
			status.Set(part(r.Old, "Status"))
		}
		inherit(r.Old, r.New)
	}
	if err := s.validate(ctx, r); err != nil {
		return err
	}
	if r.New.GetDeletionTimestamp() != nil && len(r.New.GetFinalizers()) == 0 {
		r.New = nil
	}
	return s.finish(r)
}

func (s *Server) delete(ctx context.Context, r *request, preconditions *metav1.Preconditions) error {
	r.operation = admissionv1.Delete
	if preconditions != nil {
		otherUID := preconditions.UID != nil && *preconditions.UID != r.Old.GetUID()
		otherVersion := preconditions.ResourceVersion != nil && *preconditions.ResourceVersion != r.Old.GetResourceVersion()
		if otherUID || otherVersion {
			return conflict(r)
		}
	}
	if err := s.callWebhooks(ctx, r, false); err != nil {
		return err
	}
	if len(r.Old.GetFinalizers()) > 0 {
		if r.Old.GetDeletionTimestamp() != nil {
			return nil
		}
		r.New = clone(r.Old)
		r.New.SetDeletionTimestamp(&metav1.Time{Time: time.Now().Truncate(time.Second)})
		r.New.SetGeneration(r.Old.GetGeneration() + 1)
	}
	return s.finish(r)
}

func (s *Server) mutate(ctx context.Context, r *request) error {
	if err := s.Schemas.setDefaults(r); err != nil {
		return err
	}
	if err := s.callWebhooks(ctx, r, true); err != nil {
		return err
	}
	normalize(reflect.ValueOf(r.New).Elem())
	return nil
}

func (s *Server) validate(ctx context.Context, r *request) error {
	if s.Strict {
		if err := s.Schemas.validate(ctx, r); err != nil {
			return err
		}
	}
	if r.status {
		return nil
	}
	if s.Validate != nil && r.Old != nil {
		if err := s.Validate(r.Old, r.New); err != nil {
			return err
		}
	}
	return s.callWebhooks(ctx, r, false)
}

func (s *Server) finish(r *request) error {
	// Admission can take time, in which another may have written.
	if r.Old != nil && s.store(r.kind).get(client.ObjectKeyFromObject(r.Old)) != r.Old {
		return conflict(r)
	}
	if !r.dryRun {
		r.User = r.user.Username
		s.commit(r.kind, r.Change)
	}
	return nil
}

func conflict(r *request) error {
	return apierrors.NewConflict(r.kind.resource, r.Old.GetName(), errors.New("the object has been modified"))
}

// normalize does to a value what storing it as JSON would: times lose their fractions, and empty lists and maps become nil.
func normalize(value reflect.Value) {
	switch value.Kind() {
	case reflect.Pointer:
		// A pointer to an empty list is there to keep it apart from none.
		if !value.IsNil() && value.Elem().Kind() == reflect.Struct {
			normalize(value.Elem())
		}
	case reflect.Struct:
		if value.Type() == reflect.TypeFor[metav1.Time]() {
			t := value.Addr().Interface().(*metav1.Time)
			if t.Time = t.Truncate(time.Second); !t.IsZero() {
				t.Time = t.Local()
			}
			return
		}
		for i := range value.NumField() {
			if field := value.Field(i); field.CanSet() {
				normalize(field)
			}
		}
	case reflect.Slice, reflect.Map:
		if value.Len() == 0 {
			value.SetZero()
		} else if value.Kind() == reflect.Slice && value.Type().Elem().Kind() == reflect.Struct {
			for i := range value.Len() {
				normalize(value.Index(i))
			}
		}
	}
}
