package workload

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
)

// maxLogBytes bounds a log's last lines, which may be long.
const maxLogBytes = 1 << 20

// Jobs returns those of a namespace that have the labels.
func (r Reader) Jobs(ctx context.Context, namespace string, with labels.Set) ([]batchv1.Job, error) {
	list, err := r.clientset.BatchV1().Jobs(namespace).List(ctx, metav1.ListOptions{LabelSelector: with.String(), Limit: pageSize})
	if err != nil {
		return nil, fmt.Errorf("listing the Jobs in namespace %s: %w", namespace, err)
	}
	return list.Items, nil
}

// LastPodOf returns the pod that a Job made last, or nil.
func (r Reader) LastPodOf(ctx context.Context, job *batchv1.Job) (last *corev1.Pod, _ error) {
	selector := labels.Set{batchv1.ControllerUidLabel: string(job.UID)}
	list, err := r.clientset.CoreV1().Pods(job.Namespace).List(ctx, metav1.ListOptions{LabelSelector: selector.String(), Limit: pageSize})
	if err != nil {
		return nil, fmt.Errorf("listing the pods of Job %s/%s: %w", job.Namespace, job.Name, err)
	}
	for i := range list.Items {
		pod := &list.Items[i]
		if isLater := last == nil || last.CreationTimestamp.Before(&pod.CreationTimestamp); isLater && metav1.IsControlledBy(pod, job) {
			last = pod
		}
	}
	return last, nil
}

// refusedPod is how the Job controller's events begin. The pod's name is new each time, and would keep a status from staying still.
var refusedPod = regexp.MustCompile(`^.*?Error creating: (pods "[^"]*" is forbidden: )?`)

// LastWarning returns the message of the latest warning about a Job or a pod, or "" if there has been none.
func (r Reader) LastWarning(ctx context.Context, about metav1.Object) (string, error) {
	selector := fields.SelectorFromSet(fields.Set{"involvedObject.uid": string(about.GetUID()), "type": corev1.EventTypeWarning})
	events, err := listItems(ctx, "events", r.clientset.CoreV1().Events(about.GetNamespace()).List, selector, func(*corev1.Event) bool { return true })
	if len(events) == 0 {
		return "", err
	}
	last := slices.MaxFunc(events, func(a, b corev1.Event) int { return a.LastTimestamp.Compare(b.LastTimestamp.Time) })
	return strings.TrimSpace(refusedPod.ReplaceAllString(last.Message, "")), nil
}

// LogTail returns the last lines of a container's log.
func (r Reader) LogTail(ctx context.Context, pod *corev1.Pod, container string, lines int64) (string, error) {
	options := &corev1.PodLogOptions{Container: container, TailLines: &lines, LimitBytes: new(int64(maxLogBytes))}
	reply, err := r.clientset.CoreV1().Pods(pod.Namespace).GetLogs(pod.Name, options).Stream(ctx)
	if err != nil {
		return "", err
	}
	defer reply.Close()
	log, err := io.ReadAll(io.LimitReader(reply, maxLogBytes))
	return string(log), err
}
