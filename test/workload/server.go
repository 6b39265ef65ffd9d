package workload

import (
	"context"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/capz-sluice/sluice/test/internal/loopback"
	"github.com/capz-sluice/sluice/test/internal/process"
)

// What an API server writes by itself, at times of its own choosing.
var ownResources = []string{"leases", "events", "componentstatuses", "apiservices", "flowschemas", "prioritylevelconfigurations", "ipaddresses", "servicecidrs"}

type server struct {
	name string
	port loopback.Port
	// process is nil for the management cluster's API server, which is not the Farm's to stop.
	process  *process.Process
	client   kubernetes.Interface
	metadata metadata.Interface
	// original is the inventory at the start.
	original []string
}

func (f *Farm) connect(name string, port loopback.Port) (*server, error) {
	kubeconfig, err := f.config.Kubeconfig("workload", port)
	if err != nil {
		return nil, err
	}
	config, err := clientcmd.RESTConfigFromKubeConfig(kubeconfig)
	if err != nil {
		return nil, err
	}
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	s := &server{name: name, port: port}
	if s.client, err = kubernetes.NewForConfig(config); err != nil {
		return nil, err
	}
	s.metadata, err = metadata.NewForConfig(config)
	return s, err
}

func (f *Farm) startServer(ctx context.Context, name string) (*server, error) {
	var port loopback.Port
	if err := loopback.Reserve(ctx, &port); err != nil {
		return nil, err
	}
	s, err := f.connect(name, port)
	if err != nil {
		return nil, err
	}
	var ownArgs []string
	if f.config.ServerArgs != nil {
		if ownArgs, err = f.config.ServerArgs(name); err != nil {
			return nil, err
		}
	}
	s.process = f.config.NewServer(name, port, append(ownArgs, serverArgs...)...)
	if err := s.process.Start(ctx); err != nil {
		return nil, err
	}
	// A server is ready a moment before it has made its namespaces.
	err = wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		const systemNamespaces = 4
		namespaces, err := s.client.CoreV1().Namespaces().List(ctx, metav1.ListOptions{})
		return err == nil && len(namespaces.Items) >= systemNamespaces, nil
	})
	if err == nil {
		s.original, err = s.inventory(ctx)
	}
	if err != nil {
		s.stop()
		return nil, fmt.Errorf("starting %s: %w", name, err)
	}
	return s, nil
}

func (s *server) stop() {
	if s.process != nil {
		s.process.Stop(true)
	}
}

// untouched reports whether the server holds just what it held at the start.
func (s *server) untouched(ctx context.Context) bool {
	if s.process == nil {
		return false
	}
	now, err := s.inventory(ctx)
	return err == nil && slices.Equal(now, s.original)
}

// inventory names every object with its resource version.
func (s *server) inventory(ctx context.Context) ([]string, error) {
	lists, err := s.client.Discovery().ServerPreferredResources()
	if err != nil {
		return nil, err
	}
	resources, err := discovery.GroupVersionResources(discovery.FilteredBy(discovery.SupportsAllVerbs{Verbs: []string{"list"}}, lists))
	if err != nil {
		return nil, err
	}
	var inventory []string
	for resource := range resources {
		if slices.Contains(ownResources, resource.Resource) || isDeprecated(resource) {
			continue
		}
		objects, err := s.metadata.Resource(resource).List(ctx, metav1.ListOptions{})
		if err != nil {
			return nil, err
		}
		for _, object := range objects.Items {
			inventory = append(inventory, fmt.Sprintf("%s %s/%s %s", resource.Resource, object.Namespace, object.Name, object.ResourceVersion))
		}
	}
	slices.Sort(inventory)
	return inventory, nil
}

// isDeprecated keeps the inventory from showing up in the server's metric of deprecated APIs.
func isDeprecated(resource schema.GroupVersionResource) bool {
	return resource.Resource == "endpoints" || resource.GroupVersion().String() == deprecatedAPI
}
