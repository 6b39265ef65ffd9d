package workload

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"

	"github.com/capz-sluice/sluice/test/internal/loopback"
)

// A simulated node runs no container. These annotations of a Job's pod say what its containers would have done.
const (
	// ExitCodeAnnotation is 0 if it is left out.
	ExitCodeAnnotation = "sandbox.sluice.dev/exit-code"
	// RunForAnnotation is a duration such as 30s. Left out, the pod ends as soon as it has started.
	RunForAnnotation = "sandbox.sluice.dev/run-for"
	// LogAnnotation is the log. Left out, that is the container's command and args.
	LogAnnotation = "sandbox.sluice.dev/log"
)

// jobControllers are the real ones that a Job needs, from its first pod until it is cleared away.
const jobControllers = "job,ttl-after-finished,garbagecollector"

func isOfJob(pod *corev1.Pod) bool {
	owner := metav1.GetControllerOf(pod)
	return owner != nil && owner.Kind == "Job"
}

func hasEnded(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

// killJobPod ends a pod, which the Job controller waits for before it lets the pod go.
func (p *pass) killJobPod(ctx context.Context, pod *corev1.Pod, hasLostNode bool) error {
	if pod.Status.Phase = corev1.PodFailed; hasLostNode {
		pod.Status.Conditions = append(pod.Status.Conditions, corev1.PodCondition{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue, Reason: "DeletionByPodGC"})
	}
	_, err := p.client.CoreV1().Pods(pod.Namespace).UpdateStatus(ctx, pod, metav1.UpdateOptions{})
	return err
}

// runJobPod is the kubelet of a Job's pod. An image whose registry ends in .invalid cannot be pulled.
func (p *pass) runJobPod(ctx context.Context, pod *corev1.Pod) error {
	if hasEnded(pod) {
		return nil
	}
	exitCode, _ := strconv.ParseInt(pod.Annotations[ExitCodeAnnotation], 10, 32)
	runFor, _ := time.ParseDuration(pod.Annotations[RunForAnnotation])
	phase, state := corev1.PodRunning, corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}
	switch image := pod.Spec.Containers[0].Image; {
	case strings.Contains(image, ".invalid/"):
		phase, state = corev1.PodPending, corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "ImagePullBackOff", Message: fmt.Sprintf("Back-off pulling image %q", image)}}
	case time.Since(pod.CreationTimestamp.Time) < podStartTime+runFor:
		p.starting = true
	case exitCode == 0:
		phase, state = corev1.PodSucceeded, corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Reason: "Completed"}}
	default:
		phase, state = corev1.PodFailed, corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Reason: "Error", ExitCode: int32(exitCode)}}
	}
	if phase == pod.Status.Phase && len(pod.Status.ContainerStatuses) > 0 {
		return nil
	}
	pod.Status.Phase, pod.Status.ContainerStatuses = phase, nil
	for _, container := range pod.Spec.Containers {
		pod.Status.ContainerStatuses = append(pod.Status.ContainerStatuses, corev1.ContainerStatus{Name: container.Name, Image: container.Image, State: state})
	}
	_, err := p.client.CoreV1().Pods(pod.Namespace).UpdateStatus(ctx, pod, metav1.UpdateOptions{})
	return err
}

// serveLogs is the endpoint of all of a cluster's kubelets, from which its API server gets logs.
func serveLogs(ctx context.Context, client kubernetes.Interface) (*httptest.Server, loopback.Port, error) {
	listener, port, err := loopback.Listen(ctx)
	if err != nil {
		return nil, 0, err
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /containerLogs/{namespace}/{pod}/{container}", func(w http.ResponseWriter, r *http.Request) {
		pod, err := client.CoreV1().Pods(r.PathValue("namespace")).Get(r.Context(), r.PathValue("pod"), metav1.GetOptions{})
		if err != nil {
			http.Error(w, err.Error(), http.StatusNotFound)
			return
		}
		log, isGiven := pod.Annotations[LogAnnotation]
		if !isGiven {
			log = strings.Join(append(pod.Spec.Containers[0].Command, pod.Spec.Containers[0].Args...), " ")
		}
		lines := strings.Split(strings.TrimSuffix(log, "\n"), "\n")
		if tail, err := strconv.Atoi(r.FormValue("tailLines")); err == nil {
			lines = lines[max(0, len(lines)-tail):]
		}
		_, _ = io.WriteString(w, strings.Join(lines, "\n")+"\n") // the API server sees a reply that is cut short
	})
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}}
	server.StartTLS()
	return server, port, nil
}

// startJobControllers runs kube-controller-manager for a cluster. That costs too much for the many that never have a Job.
func (f *Farm) startJobControllers(ctx context.Context, s *server) (stop func(), _ error) {
	var port loopback.Port
	kubeconfig, err := f.config.Kubeconfig(s.name, s.port)
	if err = errors.Join(err, loopback.Reserve(ctx, &port)); err != nil {
		return nil, err
	}
	manager, err := f.config.NewControllerManager(s.name, kubeconfig, port, jobControllers)
	if err != nil {
		return nil, err
	}
	stop = func() { manager.Stop(true) }
	if err := manager.Start(ctx); err != nil {
		stop()
		return nil, err
	}
	return stop, nil
}
