package memapi

import (
	"context"
	"net/http"
	"reflect"
	"testing/synctest"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/meta/testrestmapper"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/events"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
)

// ManagerOptions configure a Manager. Only Client is required.
type ManagerOptions struct {
	Client    *Client
	Transform toolscache.TransformFunc
	// Lag is how much later than usual the watch of a kind delivers a change that is made now.
	Lag func(kind string) time.Duration
	// IsMissing, if it is set, says whether the CRD of a kind is not installed.
	IsMissing func(kind string) bool
	Logger    logr.Logger
	Recorder  events.EventRecorder
}

// Manager is one process with controllers and webhooks. It starts with a fresh cache. The methods that it does not define panic.
type Manager struct {
	manager.Manager
	options ManagerOptions
	server  *Server
	cache   *laggingCache

	ctx       context.Context
	stop      context.CancelFunc
	runnables []manager.Runnable
	webhooks  webhookServer
}

// NewManager returns a manager to set controllers and webhooks up with. It takes the place of the server's last one.
func NewManager(ctx context.Context, options ManagerOptions) *Manager {
	m := &Manager{options: options, server: options.Client.server, webhooks: webhookServer{handlers: map[string]admission.Handler{}}}
	m.cache = &laggingCache{manager: m, informers: map[*kind]*informer{}}
	m.ctx, m.stop = context.WithCancel(ctx)
	m.server.mu.Lock()
	defer m.server.mu.Unlock()
	m.server.manager = m
	return m
}

// Run starts what was added, one after another, and returns. Only the loop's goroutine may call it.
func (m *Manager) Run() {
	for _, runnable := range m.runnables {
		go func() {
			if err := runnable.Start(m.ctx); err != nil && m.ctx.Err() == nil {
				panic(err)
			}
		}()
		synctest.Wait()
	}
}

// Stop ends the process. No request that it makes from then on reaches the server.
func (m *Manager) Stop() { m.stop() }

// Context ends when the process does.
func (m *Manager) Context() context.Context { return m.ctx }

// Add gives a controller a queue that the loop runs.
func (m *Manager) Add(runnable manager.Runnable) error {
	// controller-runtime's controller is an internal type, whose fields are exported.
	if value := reflect.Indirect(reflect.ValueOf(runnable)); value.Kind() == reflect.Struct {
		if field := value.FieldByName("NewQueue"); field.CanSet() {
			field.Set(reflect.ValueOf(func(name string, limiter workqueue.TypedRateLimiter[reconcile.Request]) workqueue.TypedRateLimitingInterface[reconcile.Request] {
				return newQueue(m.server.loop, name, limiter)
			}))
		}
	}
	m.runnables = append(m.runnables, runnable)
	return nil
}

// GetClient reads from the cache.
func (m *Manager) GetClient() client.Client { return cachedClient{m.options.Client, m.cache} }

// GetAPIReader reads from the server.
func (m *Manager) GetAPIReader() client.Reader { return m.options.Client }

// GetCache returns the cache.
func (m *Manager) GetCache() cache.Cache { return m.cache }

// GetFieldIndexer returns the cache.
func (m *Manager) GetFieldIndexer() client.FieldIndexer { return m.cache }

// GetScheme returns the server's.
func (m *Manager) GetScheme() *runtime.Scheme { return m.server.scheme }

// GetRESTMapper knows the kinds of the scheme.
func (m *Manager) GetRESTMapper() meta.RESTMapper {
	return testrestmapper.TestOnlyStaticRESTMapper(m.server.scheme)
}

// GetConfig names no server.
func (m *Manager) GetConfig() *rest.Config { return &rest.Config{} }

// GetLogger returns that of the options.
func (m *Manager) GetLogger() logr.Logger { return m.options.Logger }

// GetControllerOptions lets a panic end the test, and lets a later manager use the same names.
func (m *Manager) GetControllerOptions() config.Controller {
	return config.Controller{SkipNameValidation: new(true), RecoverPanic: new(false), Logger: m.options.Logger}
}

// GetEventRecorder returns that of the options, or one that keeps nothing.
func (m *Manager) GetEventRecorder(string) events.EventRecorder {
	if m.options.Recorder == nil {
		return &events.FakeRecorder{}
	}
	return m.options.Recorder
}

// GetWebhookServer takes admission webhooks, which the server then calls directly.
func (m *Manager) GetWebhookServer() webhook.Server { return m.webhooks }

type webhookServer struct {
	webhook.Server
	handlers map[string]admission.Handler
}

func (webhookServer) WebhookMux() *http.ServeMux { return nil }

func (s webhookServer) Register(path string, handler http.Handler) {
	hook := handler.(*admission.Webhook)
	hook.RecoverPanic = new(false)
	s.handlers[path] = hook
}
