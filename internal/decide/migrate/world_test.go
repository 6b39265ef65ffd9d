package migrate

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/nodepool"
	"github.com/capz-sluice/sluice/internal/model/version"
)

const tick = 5 * time.Second

var current = version.Of("v1.34.6")

// world is a cluster in miniature, with the System pool "old" on three nodes. It does what decisions say.
type world struct {
	State
	t   *testing.T
	now time.Time

	nodes   []corev1.Node
	pods    []corev1.Pod
	budgets []policyv1.PodDisruptionBudget
	volumes []corev1.PersistentVolume
	azure   nodepool.Azure
	// unreachable is the error of every observation, and held makes Azure and the scheduler stand still.
	unreachable string
	held        bool
	rebooting   []string

	last    Decision
	serial  int
	evicted []string
}

func newWorld(t *testing.T) *world {
	key := fleet.Key{Namespace: "shop", Name: "checkout"}
	w := &world{t: t, now: time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)}
	w.Migration = &api.NodePoolMigration{
		ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: "bigger", UID: "m", Generation: 1},
		Spec:       api.NodePoolMigrationSpec{ClusterName: key.Name, PoolName: "old", To: api.NewPool{Name: "new"}, Attempt: 1, Soak: "1m", Drain: api.MigrationDrain{Timeout: "2m"}},
	}
	w.Cluster = &fleet.Cluster{Identity: fleet.Identity{Key: key, UID: "c"}, Desired: current, ControlPlane: confirmed(), Azure: fleet.AzureCluster{Region: "westeurope"}}
	w.Topology = &nodepool.Topology{Cluster: key, UID: "c", Version: current, NamesPools: true, Variables: variables(`{"vmSize": "Standard_D2s_v5"}`)}
	w.azure = nodepool.Azure{AzureState: &fleet.AzureState{State: fleet.Succeeded}, Quota: &fleet.Quota{
		Left: map[string]int{"cores": 100, "dsv5": 100},
		Sizes: map[string]fleet.VMSize{
			"standard_d2s_v5": {Family: "DSv5", Cores: 2, MemoryGB: 8}, "standard_d8s_v5": {Family: "DSv5", Cores: 8, MemoryGB: 32},
			"standard_tiny": {Family: "DSv5", Cores: 2, MemoryGB: 2}, "standard_b2s": {Family: "DSv5", Cores: 2, MemoryGB: 4},
		},
	}}
	w.Topology.Pools = []nodepool.Entry{{Name: "old", Count: 3, Overrides: variables(`{"zones": ["1", "2", "3"]}`)}}
	w.provision(&w.Topology.Pools[0])
	return w
}

func confirmed() fleet.Part {
	return fleet.Part{Requested: current, Reported: current, State: fleet.Succeeded, Synced: true}
}

func variables(object string) (decoded nodepool.Variables) {
	if err := json.Unmarshal([]byte(object), &decoded); err != nil {
		panic(err)
	}
	return decoded
}

func (w *world) set(name, value string) {
	variable := api.PoolVariable{Name: name}
	variable.Value.Raw = []byte(value)
	w.Migration.Spec.To.Variables = append(w.Migration.Spec.To.Variables, variable)
}

func (w *world) provision(entry *nodepool.Entry) {
	w.Cluster.Pools = append(w.Cluster.Pools, fleet.Pool{Name: entry.Name, TopologyName: entry.Name, Part: confirmed(), System: true, Machines: fleet.Machines{VMSize: "Standard_D2s_v5", Count: int(entry.Count)}})
	w.azure.Pools = append(w.azure.Pools, fleet.AzurePool{Name: entry.Name, State: fleet.Succeeded, Machines: fleet.Machines{Count: int(entry.Count)}})
	for range entry.Count {
		w.addNode(entry.Name)
	}
}

func (w *world) addNode(pool string) *corev1.Node {
	shape, i := w.Topology.Pool(pool).Overrides.Shape(), len(w.survey().NodesOf(pool))
	node := corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprintf("%s-%d", pool, i), Labels: map[string]string{nodepool.Label: pool, "agentpool": pool, corev1.LabelOSStable: "linux"}},
		Status:     corev1.NodeStatus{Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}}},
	}
	node.Labels[corev1.LabelHostname] = node.Name
	maps.Copy(node.Labels, shape.Labels)
	if len(shape.Zones) > 0 {
		node.Labels[diskZoneLabel] = "westeurope-" + shape.Zones[i%len(shape.Zones)]
	}
	w.nodes = append(w.nodes, node)
	return &w.nodes[len(w.nodes)-1]
}

func (w *world) survey() *nodepool.Survey { return &nodepool.Survey{Nodes: w.nodes} }

func (w *world) node(name string) *corev1.Node {
	return &w.nodes[slices.IndexFunc(w.nodes, func(node corev1.Node) bool { return node.Name == name })]
}

// addPod adds a ready pod of a ReplicaSet. The pointer holds until the next change to the pods.
func (w *world) addPod(app, node string) *corev1.Pod {
	w.serial++
	name := fmt.Sprintf("%s-%d", app, w.serial)
	w.pods = append(w.pods, corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: "web", Name: name, UID: types.UID(name), Labels: map[string]string{"app": app}, CreationTimestamp: metav1.NewTime(w.now),
			OwnerReferences: []metav1.OwnerReference{{Kind: "ReplicaSet", Name: app, Controller: new(true)}},
		},
		Spec:   corev1.PodSpec{NodeName: node},
		Status: corev1.PodStatus{Phase: corev1.PodRunning, Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}},
	})
	return &w.pods[len(w.pods)-1]
}

func (w *world) addBudget(name, app string, needed int32) *policyv1.PodDisruptionBudget {
	w.budgets = append(w.budgets, policyv1.PodDisruptionBudget{
		ObjectMeta: metav1.ObjectMeta{Namespace: "web", Name: name},
		Spec:       policyv1.PodDisruptionBudgetSpec{Selector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": app}}},
		Status:     policyv1.PodDisruptionBudgetStatus{DesiredHealthy: needed},
	})
	return &w.budgets[len(w.budgets)-1]
}

// addService adds three replicas, two of them on one node, and a budget of two.
func (w *world) addService() {
	for _, node := range []string{"old-0", "old-0", "old-2"} {
		w.addPod("cart", node)
	}
	w.addBudget("cart", "cart", 2)
}

func (w *world) countBudgets() {
	for i := range w.budgets {
		status := &w.budgets[i].Status
		status.ExpectedPods, status.CurrentHealthy = 0, 0
		for _, pod := range w.pods {
			if pod.Labels["app"] == w.budgets[i].Spec.Selector.MatchLabels["app"] && pod.DeletionTimestamp == nil {
				status.ExpectedPods++
				if pod.Spec.NodeName != "" && nodepool.IsReady(&pod) {
					status.CurrentHealthy++
				}
			}
		}
		status.DisruptionsAllowed = max(0, status.CurrentHealthy-status.DesiredHealthy)
	}
}

// write makes the first few of a decision's four writes: a manager can die between any two.
func (w *world) write(decision Decision, writes int) {
	for _, write := range []func(){
		func() { w.Migration.Status = decision.Status },
		func() { decision.Mark(w.Migration) },
		func() { w.editTopology(decision) },
		func() { w.perform(decision.Work) },
	}[:writes] {
		write()
	}
}

func (w *world) editTopology(decision Decision) {
	if add := decision.Add; add != nil {
		if w.Topology.Pool(add.To.Name) != nil || !w.Migration.Unfinished() {
			w.t.Fatal("the pool was added twice, or without a claim")
		}
		entry := nodepool.Entry{Name: add.To.Name, Count: 1, Overrides: w.Topology.Pool(add.From).Overrides.With(nodepool.VariablesOf(add.To))}
		if add.Replicas != nil {
			entry.Count = *add.Replicas
		}
		w.Topology.Pools = append(w.Topology.Pools, entry)
	}
	if decision.Remove {
		w.removeOldPool()
	}
}

func (w *world) removeOldPool() {
	w.Topology.Pools = slices.DeleteFunc(w.Topology.Pools, func(e nodepool.Entry) bool { return e.Name == "old" })
	w.Topology.Leaving = []string{"old"}
}

func (w *world) perform(work *nodepool.Work) {
	if work == nil {
		w.Observation = nil
		return
	}
	seen := &nodepool.Observation{Time: w.now, Work: *work, Error: w.unreachable}
	w.Observation = seen
	if work.Depth >= nodepool.DepthAzure {
		azure, state := w.azure, *w.azure.AzureState
		state.Pools = slices.Clone(state.Pools)
		azure.AzureState, seen.Azure = &state, &azure
		if !work.Quota {
			azure.Quota = nil
		}
	}
	if seen.Error != "" {
		return
	}
	for _, node := range w.survey().NodesOf(work.Pool) {
		if work.Cordoning != nodepool.LeaveNodes {
			node.Spec.Unschedulable = work.Cordoning == nodepool.Cordon
		}
	}
	seen.Drain.Rebooting = w.rebooting
	for _, pod := range work.Evict {
		if len(w.rebooting) == 0 {
			w.evict(pod, seen)
		}
	}
	w.countBudgets()
	seen.Nodes, seen.Budgets, seen.Volumes = slices.Clone(w.nodes), slices.Clone(w.budgets), w.volumes
	for _, pod := range w.pods {
		if work.Node != "" && pod.Spec.NodeName == work.Node || work.Depth == nodepool.DepthAll {
			seen.Pods = append(seen.Pods, pod)
		}
	}
}

func (w *world) evict(name nodepool.Pod, seen *nodepool.Observation) {
	i := slices.IndexFunc(w.pods, func(pod corev1.Pod) bool { return pod.UID == name.UID && pod.DeletionTimestamp == nil })
	if i < 0 {
		return
	}
	app := w.pods[i].Labels["app"]
	w.countBudgets()
	if slices.ContainsFunc(w.budgets, func(b policyv1.PodDisruptionBudget) bool { return b.Name == app && b.Status.DisruptionsAllowed == 0 }) {
		if seen.Drain.Refused == nil {
			seen.Drain.Refused = map[nodepool.Pod]string{}
		}
		seen.Drain.Refused[name] = "Cannot evict pod as it would violate the pod's disruption budget."
		return
	}
	seen.Drain.Evicted++
	w.evicted = append(w.evicted, w.pods[i].Spec.NodeName+"/"+app)
	w.pods[i].DeletionTimestamp = &metav1.Time{Time: w.now}
	w.addPod(app, "")
}

// pass lets time go by, in which everything that is not Sluice takes one step.
func (w *world) pass(length time.Duration) {
	w.now = w.now.Add(length)
	w.pods = slices.DeleteFunc(w.pods, func(pod corev1.Pod) bool { return pod.DeletionTimestamp != nil && len(pod.Finalizers) == 0 })
	if w.held {
		return
	}
	if entry := w.Topology.Pool("new"); entry != nil && !slices.ContainsFunc(w.Cluster.Pools, func(p fleet.Pool) bool { return p.Name == "new" }) {
		w.provision(entry)
	}
	if slices.Contains(w.Topology.Leaving, "old") {
		w.Topology.Leaving, w.Cluster.Pools, w.azure.Pools = nil, w.Cluster.Pools[1:], w.azure.Pools[1:]
		w.nodes = slices.DeleteFunc(w.nodes, func(node corev1.Node) bool { return node.Labels[nodepool.Label] == "old" })
	}
	for i := range w.pods {
		if free := slices.IndexFunc(w.nodes, func(node corev1.Node) bool { return !node.Spec.Unschedulable }); w.pods[i].Spec.NodeName == "" && free >= 0 {
			w.pods[i].Spec.NodeName = w.nodes[free].Name
		}
	}
}

func (w *world) step() {
	w.last = Decide(w.State, w.now)
	w.write(w.last, 4)
	w.pass(tick)
}

func (w *world) cause() api.Cause { return api.Summary(w.Migration.Status.Conditions) }

func (w *world) until(reason api.Reason) {
	w.t.Helper()
	for range 200 {
		if w.step(); w.cause().Reason == reason {
			return
		}
	}
	w.t.Fatalf("it never got to %s, and stands at %s: %+v", reason, w.Migration.Status.Phase, w.cause())
}

// stays checks that the migration comes to a phase and reason, and is there for an hour.
func (w *world) stays(phase api.MigrationPhase, reason api.Reason, words ...string) {
	w.t.Helper()
	w.until(reason)
	for range time.Hour / tick {
		w.step()
	}
	if got := w.Migration.Status.Phase; got != phase || w.cause().Reason != reason {
		w.t.Fatalf("got %s %+v, want %s %s", got, w.cause(), phase, reason)
	}
	for _, word := range words {
		if !strings.Contains(string(w.cause().Message), word) {
			w.t.Errorf("the message lacks %q: %s", word, w.cause().Message)
		}
	}
}

func (w *world) cordoned() (names []string) {
	for _, node := range w.nodes {
		if node.Spec.Unschedulable {
			names = append(names, node.Name)
		}
	}
	return names
}

func (w *world) wantUntouched() {
	w.t.Helper()
	if w.Migration.Unfinished() || w.Migration.State() != "" || w.Topology.Pool("old") == nil || len(w.cordoned())+len(w.evicted) > 0 {
		w.t.Errorf("it holds or has changed the cluster: finalizers %v, cordoned %v, evicted %v", w.Migration.Finalizers, w.cordoned(), w.evicted)
	}
}

func (w *world) wantPools(names ...string) {
	w.t.Helper()
	if got := w.Topology.Names(); !slices.Equal(got, names) {
		w.t.Errorf("got pools %v, want %v", got, names)
	}
}

func (w *world) retry() {
	w.Migration.Spec.Attempt++
	w.Migration.Generation++
}

func (w *world) delete() {
	w.Migration.DeletionTimestamp = &metav1.Time{Time: w.now}
	w.Migration.Generation++
}
