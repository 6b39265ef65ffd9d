package workload

import (
	"context"
	"errors"
	"sync"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
)

const (
	// podStartTime is long enough that a drain which ignored budgets would take several replicas down at once.
	podStartTime = 2 * time.Second
	retryPeriod  = 500 * time.Millisecond
)

// runPods stands in for the Deployment, disruption and pod garbage controllers, the scheduler and the kubelets.
// A cluster asks for that by having a Deployment or a Job. Until then it costs two idle watches, and its pods and budgets are left alone.
// With its first Job it gets the real controllers for those.
func runPods(client kubernetes.Interface, startJobControllers func(context.Context) (stop func(), _ error)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	changed := make(chan struct{}, 1)
	wake := func(any) {
		select {
		case changed <- struct{}{}:
		default:
		}
	}
	factory := informers.NewSharedInformerFactory(client, 0)
	watch := func(watched ...cache.SharedIndexInformer) {
		for _, informer := range watched {
			// It fails only for an informer that has stopped.
			_, _ = informer.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: wake, DeleteFunc: wake, UpdateFunc: func(_, now any) { wake(now) }})
		}
		factory.Start(ctx.Done())
	}
	watchTheRest := sync.OnceFunc(func() {
		watch(factory.Core().V1().Pods().Informer(), factory.Core().V1().Nodes().Informer(), factory.Policy().V1().PodDisruptionBudgets().Informer())
	})
	jobs := factory.Batch().V1().Jobs().Informer()
	watch(factory.Apps().V1().Deployments().Informer(), jobs)

	var running sync.WaitGroup
	var stopJobControllers func()
	running.Go(func() {
		var again <-chan time.Time
		for {
			select {
			case <-ctx.Done():
				return
			case <-changed:
			case <-again:
			}
			watchTheRest()
			again = nil
			var noControllers error
			if stopJobControllers == nil && len(jobs.GetStore().ListKeys()) > 0 {
				stopJobControllers, noControllers = startJobControllers(ctx)
			}
			if starting, err := settle(ctx, client); starting || err != nil || noControllers != nil {
				again = time.After(retryPeriod)
			}
		}
	})
	return func() {
		cancel()
		if running.Wait(); stopJobControllers != nil {
			stopJobControllers()
		}
		factory.Shutdown()
	}
}

// pass is one round of all the stand-ins, over objects that were read live.
type pass struct {
	client      kubernetes.Interface
	budgets     []policyv1.PodDisruptionBudget
	deployments []appsv1.Deployment
	nodes       []corev1.Node
	pods        []corev1.Pod
	// starting is true if a pod will be ready or will end soon, which no event announces.
	starting bool
}

func settle(ctx context.Context, client kubernetes.Interface) (starting bool, err error) {
	// Budgets are read first: an eviction after that makes their update conflict, so none is counted on old pods.
	budgets, err := client.PolicyV1().PodDisruptionBudgets("").List(ctx, metav1.ListOptions{})
	if err != nil {
		return false, err
	}
	deployments, err := client.AppsV1().Deployments("").List(ctx, metav1.ListOptions{})
	if err != nil {
		return false, err
	}
	pods, err := client.CoreV1().Pods("").List(ctx, metav1.ListOptions{})
	if err != nil {
		return false, err
	}
	nodes, err := client.CoreV1().Nodes().List(ctx, metav1.ListOptions{})
	if err != nil {
		return false, err
	}
	p := &pass{client: client, budgets: budgets.Items, deployments: deployments.Items, nodes: nodes.Items, pods: pods.Items}
	err = errors.Join(each(ctx, p.budgets, p.countBudget), each(ctx, p.deployments, p.scale), each(ctx, p.pods, p.runPod))
	return p.starting, err
}

func each[Object any](ctx context.Context, objects []Object, do func(context.Context, *Object) error) (err error) {
	for i := range objects {
		err = errors.Join(err, do(ctx, &objects[i]))
	}
	return err
}
