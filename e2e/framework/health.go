package framework

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/go-logr/logr"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/cache"

	sluicev1 "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/test/gitops"
)

var resourcesWithStatus = []string{"updatestrategies", "updateruns", "clusterupdates", "versioncatalogs", "autoupgradeprofiles", "nodepoolmigrations", "interventions", "scheduleoverrides"}

// HealthWatch reads every status that Sluice writes as Flux and Argo CD would, so that all specs together cover every phase.
type HealthWatch struct {
	stop     context.CancelFunc
	watching sync.WaitGroup

	mu sync.Mutex
	// misread has, for each kind and phase that was seen, the first misreading or nil.
	misread map[string]error
}

// WatchHealth starts a HealthWatch on the environment.
func WatchHealth() *HealthWatch {
	// The informers would complain of each restart of the API server.
	watched, stop := context.WithCancel(logr.NewContext(ctx, logr.Discard()))
	w := &HealthWatch{stop: stop, misread: map[string]error{}}
	server := must(dynamic.NewForConfig(Admin.Config))
	for _, resource := range resourcesWithStatus {
		objects := server.Resource(sluicev1.GroupVersion.WithResource(resource))
		_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
			ObjectType: &unstructured.Unstructured{},
			ListerWatcher: &cache.ListWatch{
				ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
					return objects.List(ctx, options)
				},
				WatchFuncWithContext: objects.Watch,
			},
			Handler: cache.ResourceEventHandlerFuncs{AddFunc: w.read, UpdateFunc: func(_, current any) { w.read(current) }},
		})
		w.watching.Go(func() { informer.RunWithContext(watched) })
	}
	return w
}

func (w *HealthWatch) read(event any) {
	object := event.(*unstructured.Unstructured)
	w.mu.Lock()
	defer w.mu.Unlock()
	if key := strings.TrimSuffix(object.GetKind()+"/"+gitops.Phase(object), "/"); w.misread[key] == nil {
		w.misread[key] = gitops.Check(object)
	}
}

// Finish stops the watch, reports what it saw, and fails if a status would have misled.
func (w *HealthWatch) Finish() {
	w.stop()
	w.watching.Wait()
	AddReportEntry("Read with kstatus and the Argo CD script", strings.Join(slices.Sorted(maps.Keys(w.misread)), " "))
	Expect(w.misread).NotTo(ContainElement(HaveOccurred()))
}
