package nodepool

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// Label is the label in which AKS gives a node's pool.
const Label = "kubernetes.azure.com/agentpool"

// Depth is how much a survey reads.
type Depth int

// Each depth reads what those before it do.
const (
	// DepthNodes reads the nodes, and the pods of Task.Node.
	DepthNodes Depth = iota
	// DepthAzure also reads the cluster's state in Azure.
	DepthAzure
	// DepthAll also reads the pool's pods with their budgets and volumes, and the maintenance windows.
	DepthAll
)

// Cordoning is what a task does to the old nodes.
type Cordoning int

// The kinds of cordoning.
const (
	LeaveNodes Cordoning = iota
	// Cordon marks and cordons the pool's nodes that nobody has cordoned.
	Cordon
	// Uncordon undoes that for every node that has the migration's mark.
	Uncordon
)

// Task is what a migration wants done in its cluster, and then read. Doing it twice does no harm.
type Task struct {
	// Migration is the name that marks the nodes.
	Migration string
	// UID and Generation keep an observation from being taken for one of a later migration, or a later attempt.
	UID        types.UID
	Generation int64

	// Pool is the old pool's name in Azure. NewPool is set once pods may be moving there.
	Pool, NewPool string
	Cordoning     Cordoning
	// Node is the one being drained.
	Node string
	// DespiteReboots drains it even while a node holds kured's lock.
	DespiteReboots bool
	Depth          Depth
	// Quota also reads the region's VM sizes, and the room for more.
	Quota bool
}

// Work is a task, and the pods to evict in the course of it.
type Work struct {
	Task
	Evict []Pod
}

// Equal reports whether both ask for the same.
func (w Work) Equal(other Work) bool {
	return w.Task == other.Task && slices.Equal(w.Evict, other.Evict)
}

// Pod names one pod. The UID keeps it apart from a StatefulSet's next pod of that name.
type Pod struct {
	types.NamespacedName
	UID types.UID
}

// PodOf names a pod.
func PodOf(pod *corev1.Pod) Pod {
	return Pod{NamespacedName: types.NamespacedName{Namespace: pod.Namespace, Name: pod.Name}, UID: pod.UID}
}

// Observation is a cluster as it was just after a round of work.
type Observation struct {
	// Time is when the round began.
	Time time.Time
	// Work is what was done before the cluster was read, and Drain what came of it.
	Work  Work
	Drain DrainResult
	Survey
	// Error says why the work or the survey is incomplete. Only Drain.Evicted can be trusted while it is set.
	Error string

	// Azure is nil if it was not asked for, or Sluice runs without access to Azure. AzureError says why it is not known otherwise.
	Azure      *Azure
	AzureError string
}

// Azure is what Azure said.
type Azure struct {
	*fleet.AzureState
	// Windows are those that Azure has, wherever they were set. They are read less often than the rest, last at WindowsTime.
	Windows     fleet.MaintenanceWindows
	WindowsTime time.Time
	// Quota is nil unless the task asks for it.
	Quota *fleet.Quota
}

// Survey is what a workload cluster's API server said.
type Survey struct {
	// Nodes are sorted by name.
	Nodes []corev1.Node
	// Pods are those on the old pool, or on Task.Node alone, those on no node yet, and those on the new pool that are not Ready.
	// Pods that have ended are left out.
	Pods    []corev1.Pod
	Budgets []policyv1.PodDisruptionBudget
	Volumes []corev1.PersistentVolume
}

// DrainResult is what came of one round of a migration's writes.
type DrainResult struct {
	// Rebooting are the nodes that hold kured's lock. No pod is evicted while there is one.
	Rebooting []string
	Evictions
}

// Evictions are the API server's answers to a round of evictions.
type Evictions struct {
	// Evicted counts the evictions that were granted.
	Evicted int
	// Refused has the answer to each of the others.
	Refused map[Pod]string
}

// NodesOf returns the nodes of a pool.
func (s *Survey) NodesOf(pool string) []*corev1.Node {
	var nodes []*corev1.Node
	for i := range s.Nodes {
		if s.Nodes[i].Labels[Label] == pool {
			nodes = append(nodes, &s.Nodes[i])
		}
	}
	return nodes
}

// IsReady reports whether a pod has the condition Ready.
func IsReady(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

// StaysWithNode reports whether a pod belongs to its node, as DaemonSet and mirror pods do. No drain evicts it.
func StaysWithNode(pod *corev1.Pod) bool {
	owner := metav1.GetControllerOf(pod)
	ofDaemonSet := owner != nil && owner.Kind == "DaemonSet"
	return ofDaemonSet || metav1.HasAnnotation(pod.ObjectMeta, corev1.MirrorPodAnnotationKey)
}
