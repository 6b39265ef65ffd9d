package migrate

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/nodepool"
)

func TestMigration(t *testing.T) {
	w := newWorld(t)
	w.addService()
	w.addPod("agent", "old-1").OwnerReferences[0].Kind = "DaemonSet"
	mirror := w.addPod("proxy", "old-1")
	mirror.OwnerReferences, mirror.Annotations = nil, map[string]string{corev1.MirrorPodAnnotationKey: "x"}
	var phases []api.MigrationPhase
	for range 100 {
		w.step()
		phases = append(phases, w.Migration.Status.Phase)
	}
	want := []api.MigrationPhase{api.MigrationPending, api.MigrationProvisioning, api.MigrationDraining, api.MigrationDrained, api.MigrationCompleted}
	if got := slices.Compact(phases); !slices.Equal(got, want) {
		t.Errorf("got phases %v", got)
	}
	if want := []string{"old-0/cart", "old-0/cart", "old-2/cart"}; !slices.Equal(w.evicted, want) {
		t.Errorf("got evictions %v, want %v", w.evicted, want)
	}
	if w.wantPools("new"); w.Migration.Unfinished() || w.last.Work != nil {
		t.Error("it has completed, and still holds the cluster or observes it")
	}
}

// Whatever is lost on the way, the old pool goes only when it has been empty for the whole soak.
func TestCrashesAndLostStatus(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		w := newWorld(t)
		w.addService()
		var occupied time.Time
		for steps := 0; w.Migration.State() != api.StateCompleted; steps++ {
			if steps > 5000 || w.Migration.Status.Phase == api.MigrationFailed {
				t.Fatalf("seed %d: it ends at %+v", seed, w.cause())
			}
			if slices.ContainsFunc(w.pods, func(pod corev1.Pod) bool { return strings.HasPrefix(pod.Spec.NodeName, "old") }) {
				occupied = w.now
			}
			decision := Decide(w.State, w.now)
			if decision.Remove && (w.now.Sub(occupied) < time.Minute || len(w.survey().NodesOf("new")) < 3) {
				t.Fatalf("seed %d: the old pool goes %s after its last pod", seed, w.now.Sub(occupied))
			}
			if len(w.cordoned()) > 0 && !w.Migration.Unfinished() {
				t.Fatalf("seed %d: nodes are cordoned without a claim", seed)
			}
			switch dice := random.IntN(100); {
			case dice < 10:
				w.write(decision, random.IntN(4))
				w.Observation = nil
				w.pass(time.Duration(random.IntN(2)) * 10 * time.Minute)
			case dice < 12:
				w.Migration.Status, w.Observation = api.NodePoolMigrationStatus{}, nil
			case dice < 30:
				w.write(decision, 3) // the observation is late
				w.pass(tick)
			default:
				w.write(decision, 4)
				w.pass(tick)
			}
		}
		w.wantPools("new")
	}
}

func TestCompletedMigrationNeverRunsAgain(t *testing.T) {
	w := newWorld(t)
	w.until(api.ReasonCompleted)
	// A second migration has given the name back, and a move has dropped the status.
	w.Topology.Pools[0].Name, w.Migration.Status = "old", api.NodePoolMigrationStatus{}
	w.stays(api.MigrationCompleted, api.ReasonCompleted)
	w.wantPools("old")
}

// blockDrain lets the checks pass, and then tightens the budget.
func (w *world) blockDrain() {
	w.addService()
	w.until(api.ReasonProvisioning)
	w.budgets[0].Status.DesiredHealthy = 3
}

func TestBlockedDrainIsCuredAndResumed(t *testing.T) {
	w := newWorld(t)
	w.blockDrain()
	w.until(api.ReasonDraining)
	began := w.now
	w.until(api.ReasonDrainTimedOut)
	if took := w.now.Sub(began); took < 2*time.Minute || took > 3*time.Minute {
		t.Errorf("it failed after %s, with a timeout of 2m", took)
	}
	w.addNode("old")
	w.budgets[0].Status.DesiredHealthy = 2
	w.stays(api.MigrationFailed, api.ReasonDrainTimedOut, "old-0", "web/cart-1", "PodDisruptionBudget web/cart", "shop/checkout old --retry")
	if w.wantPools("old", "new"); !w.Migration.Unfinished() || len(w.cordoned()) != 4 || len(w.evicted) > 0 {
		t.Errorf("claimed %t, cordoned %v, evicted %v", w.Migration.Unfinished(), w.cordoned(), w.evicted)
	}
	w.retry()
	w.until(api.ReasonCompleted)
}

func TestPodsThatComeAfterTheChecks(t *testing.T) {
	for name, test := range map[string]struct {
		change func(*corev1.Pod)
		word   string
	}{
		"bare":        {func(pod *corev1.Pod) { pod.OwnerReferences = nil }, "would not be recreated"},
		"emptyDir":    {func(pod *corev1.Pod) { withEmptyDir(pod) }, "emptyDir"},
		"old pool":    {func(pod *corev1.Pod) { pod.Spec.NodeSelector = map[string]string{"agentpool": "old"} }, "could not be scheduled"},
		"terminating": {func(pod *corev1.Pod) { pod.DeletionTimestamp, pod.Finalizers = &metav1.Time{}, []string{"stuck"} }, "terminating"},
		"budget and toleration": {func(pod *corev1.Pod) {
			pod.Labels["app"], pod.Spec.Tolerations = "guarded", []corev1.Toleration{{Operator: corev1.TolerationOpExists}}
		}, "tolerates the cordon"},
		"nodeName": {func(pod *corev1.Pod) {
			pod.ManagedFields = []metav1.ManagedFieldsEntry{{FieldsV1: &metav1.FieldsV1{Raw: []byte(`{"f:spec":{"f:nodeName":{}}}`)}}}
		}, "same node"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.until(api.ReasonSoaking)
			w.addBudget("guarded", "guarded", 0)
			test.change(w.addPod("late", "old-1"))
			w.stays(api.MigrationFailed, api.ReasonDrainTimedOut, "web/late-1", test.word)
			if w.wantPools("old", "new"); len(w.evicted) > 0 {
				t.Errorf("it evicted %v", w.evicted)
			}
		})
	}
}

func TestLateNodeIsDrainedAndSoakedToo(t *testing.T) {
	w := newWorld(t)
	w.until(api.ReasonSoaking)
	w.pass(40 * time.Second)
	w.addPod("late", w.addNode("old").Name)
	added := w.now
	w.until(api.ReasonRemovingPool)
	if !slices.Equal(w.evicted, []string{"old-3/late"}) || w.now.Sub(added) < time.Minute {
		t.Errorf("evicted %v, and removed the pool after %s", w.evicted, w.now.Sub(added))
	}
}

func TestPodThatIgnoresTheCordonIsEvictedOnce(t *testing.T) {
	w := newWorld(t)
	everything := []corev1.Toleration{{Operator: corev1.TolerationOpExists}}
	w.addPod("operator", "old-0").Spec.Tolerations = everything
	w.until(api.ReasonSoaking)
	w.addPod("operator", "old-1").Spec.Tolerations = everything
	if w.until(api.ReasonCompleted); !slices.Equal(w.evicted, []string{"old-0/operator"}) {
		t.Errorf("it evicted %v", w.evicted)
	}
}

func TestDrainHolds(t *testing.T) {
	for name, test := range map[string]struct {
		arrange func(*world)
		reason  api.Reason
	}{
		"an evicted pod has no node": {func(w *world) { w.held, w.pods[len(w.pods)-1].Spec.NodeName = true, "" }, api.ReasonWaitingForPods},
		"a moved pod does not run":   {func(w *world) { w.pods[len(w.pods)-1].Status.Conditions = nil }, api.ReasonWaitingForPods},
		"kured reboots a node":       {func(w *world) { w.rebooting = []string{"new-0"} }, api.ReasonBusy},
		"a new node is not Ready":    {func(w *world) { w.node("new-2").Status.Conditions = nil }, api.ReasonWaitingForNodes},
		"no System pool would stay":  {func(w *world) { w.Cluster.Pools[1].System = false }, api.ReasonInvalidPool},
		"a freeze has begun":         {func(w *world) { w.freeze() }, api.ReasonFrozen},
		"the Cluster is paused":      {func(w *world) { w.Topology.Paused = true }, api.ReasonPaused},
		"an upgrade got in":          {func(w *world) { w.permit(api.PermitUpdating) }, api.ReasonBusy},
		"the cluster is unreachable": {func(w *world) { w.unreachable = "no route" }, api.ReasonCouldNotCheck},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.addPod("first", "old-0")
			w.addPod("second", "old-1")
			for len(w.evicted) == 0 {
				w.step()
			}
			test.arrange(w)
			w.stays(api.MigrationDraining, test.reason)
			if w.wantPools("old", "new"); len(w.evicted) != 1 || !w.Migration.Unfinished() {
				t.Errorf("evicted %v, claimed %t", w.evicted, w.Migration.Unfinished())
			}
		})
	}
}

func TestLostStatusForgetsNoStrandedPod(t *testing.T) {
	w := newWorld(t)
	w.addPod("first", "old-0")
	w.until(api.ReasonDraining)
	w.held = true
	w.until(api.ReasonWaitingForPods)
	w.Migration.Status = api.NodePoolMigrationStatus{}
	w.stays(api.MigrationDraining, api.ReasonWaitingForPods, "web/first-2")
}

func TestNothingIsCordonedUntilTheNewPoolCanTakeThePods(t *testing.T) {
	for name, test := range map[string]struct {
		arrange func(*world)
		phase   api.MigrationPhase
		reason  api.Reason
	}{
		"ASO is at work":    {func(w *world) { w.Cluster.Pools[1].Synced = false }, api.MigrationProvisioning, api.ReasonProvisioning},
		"Azure is at work":  {func(w *world) { w.azure.Pools[1].State = "Creating" }, api.MigrationProvisioning, api.ReasonProvisioning},
		"a node is missing": {func(w *world) { w.nodes = w.nodes[:5] }, api.MigrationProvisioning, api.ReasonWaitingForNodes},
		"it has no nodes":   {func(w *world) { w.nodes, w.azure.Pools[1].Count = w.nodes[:3], 0 }, api.MigrationProvisioning, api.ReasonWaitingForNodes},
		"the nodes are too small": {func(w *world) {
			w.addPod("big", "old-0").Spec.Containers = []corev1.Container{{Resources: corev1.ResourceRequirements{Requests: corev1.ResourceList{"cpu": resource.MustParse("3")}}}}
			for _, node := range w.survey().NodesOf("new") {
				node.Status.Allocatable = corev1.ResourceList{"cpu": resource.MustParse("1900m")}
			}
		}, api.MigrationProvisioning, api.ReasonUnschedulablePods},
		"one name in Azure": {func(w *world) { w.Cluster.Pools[1].Name = "old" }, api.MigrationFailed, api.ReasonInvalidPool},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.until(api.ReasonProvisioning)
			test.arrange(w)
			if w.stays(test.phase, test.reason); len(w.cordoned()) > 0 {
				t.Errorf("it cordoned %v", w.cordoned())
			}
		})
	}
}

func TestAzureFailureIsRetried(t *testing.T) {
	w := newWorld(t)
	w.until(api.ReasonProvisioning)
	w.Cluster.Pools[1].Part = fleet.Part{Requested: current, Error: &fleet.AzureError{Code: "SubnetIsFull", Message: "No address is left", Lasting: true, Time: w.now}}
	w.stays(api.MigrationFailed, api.ReasonAzureError, "SubnetIsFull", "No address is left")
	w.retry()
	w.stays(api.MigrationProvisioning, api.ReasonProvisioning)
	w.Cluster.Pools[1].Part = confirmed()
	w.until(api.ReasonCompleted)
}

func TestRemovalWaitsForTheWindowAndForAzure(t *testing.T) {
	w := newWorld(t)
	w.until(api.ReasonSoaking)
	w.freeze()
	w.stays(api.MigrationDrained, api.ReasonFrozen)
	w.wantPools("old", "new")

	w.Strategies[0].Spec.Freezes = nil
	w.until(api.ReasonRemovingPool)
	w.azure.Pools = append(w.azure.Pools, fleet.AzurePool{Name: "old", State: "Deleting"})
	w.stays(api.MigrationDrained, api.ReasonRemovingPool, "Azure still has it")
	w.azure.Pools = w.azure.Pools[:1]
	w.until(api.ReasonCompleted)
}

func TestAnEditThatDoesNotGetThroughIsExplained(t *testing.T) {
	w := newWorld(t)
	w.EditError = "the webhook is down"
	w.until(api.ReasonCouldNotCheck)
	if w.last.Add == nil || !strings.Contains(string(w.cause().Message), w.EditError) {
		t.Errorf("got %+v", w.last)
	}
}

func TestManual(t *testing.T) {
	w := newWorld(t)
	w.addService()
	w.Migration.Spec.TopologyEdits, w.Topology.Owner = api.EditsManual, "kustomize-controller"
	w.stays(api.MigrationPending, api.ReasonWaitingForNewPool)
	w.wantUntouched()
	w.wantPools("old")

	w.Topology.Pools = append(w.Topology.Pools, nodepool.Entry{Name: "new", Count: 2})
	w.stays(api.MigrationDrained, api.ReasonWaitingForRemoval)
	if w.wantPools("old", "new"); len(w.evicted) != 3 || !w.Migration.Unfinished() {
		t.Errorf("evicted %v, claimed %t", w.evicted, w.Migration.Unfinished())
	}
	w.removeOldPool()
	w.until(api.ReasonCompleted)
}

func TestDeletionUncordonsBeforeItLetsGo(t *testing.T) {
	for _, reason := range []api.Reason{api.ReasonProvisioning, api.ReasonDraining, api.ReasonSoaking} {
		t.Run(string(reason), func(t *testing.T) {
			w := newWorld(t)
			w.addService()
			w.until(reason)
			w.delete()
			w.unreachable = "no route"
			w.until(api.ReasonUncordoning)
			if w.stays(w.Migration.Status.Phase, api.ReasonUncordoning, "no route"); !w.Migration.Unfinished() {
				t.Fatal("it let go without reaching the cluster")
			}
			w.unreachable = ""
			for range 3 {
				w.step()
			}
			if w.wantPools("old", "new"); w.Migration.Unfinished() || len(w.cordoned()) > 0 {
				t.Errorf("claimed %t, cordoned %v", w.Migration.Unfinished(), w.cordoned())
			}
		})
	}
}

func TestDeletionLetsGoAtOnceWhereNoNodeIsLeftToUse(t *testing.T) {
	for name, arrange := range map[string]func(*world){
		"the Cluster is gone":   func(w *world) { w.Cluster = nil },
		"the Cluster is going":  func(w *world) { w.Cluster.Deleting = true },
		"the old pool is going": (*world).removeOldPool,
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.until(api.ReasonSoaking)
			arrange(w)
			w.delete()
			if decision := Decide(w.State, w.now); decision.Claimed || decision.Work != nil {
				t.Errorf("got %+v", decision)
			}
		})
	}
}
