package fleet

import (
	"fmt"
	"slices"
)

func (j *judge) budgets() {
	if !j.known(BlockingDisruptionBudget, "PodDisruptionBudgets", j.Preflight.Budgets.Error) {
		return
	}
	for _, budget := range j.Preflight.Budgets.Value {
		object := "PodDisruptionBudget " + budget.Name
		finding := Finding{
			Name: budget.Finding(), Verdict: Refused, Object: object, Ignored: budget.Accepted.Has(budget.Finding()),
			Message: object + " allows no eviction, so a node's drain would fail",
			Cure:    "Add replicas, repair its pods or loosen the budget. If an operator moves its pod off a cordoned node, " + HowToAccept("the budget", BlockingDisruptionBudget),
		}
		if budget.Overlap.Pod != "" {
			finding.Cure = "Delete one of them, or narrow its selector"
			finding.Message = fmt.Sprintf("Pod %s is under the PodDisruptionBudgets %s and %s. Kubernetes evicts no pod that has two, so a node's drain would fail", budget.Overlap.Pod, budget.Name, budget.Overlap.Budget)
		}
		j.add(finding)
		j.unknownNames(object, budget.Accepted)
	}
}

func (j *judge) deprecatedAPIs() {
	// Only a control plane that changes its minor loses APIs.
	if j.Target.Minor <= j.ControlPlane.Reported.Minor || !j.known(DeprecatedAPIUsage, "The use of deprecated APIs", j.Preflight.DeprecatedAPIs.Error) {
		return
	}
	for _, used := range j.Preflight.DeprecatedAPIs.Value {
		if used.RemovedIn <= j.Target.Minor {
			j.add(Finding{
				Name: DeprecatedAPIUsage, Verdict: Refused, Object: "API " + used.Name,
				Message: fmt.Sprintf("A client has used %s, which %s removes", used.Name, used.RemovedIn),
				Cure:    "Move the client to a newer API. The API server remembers the use until it restarts: once it has stopped, " + HowToAccept("the Cluster", DeprecatedAPIUsage),
			})
		}
	}
}

func (j *judge) reboots() {
	if !j.known(RebootInProgress, "Reboots under kured", j.Preflight.Kured.Error) {
		return
	}
	for _, kured := range j.Preflight.Kured.Value {
		for _, node := range slices.Concat(kured.Rebooting, kured.Accepted) {
			j.add(Finding{
				Name: RebootInProgress, Verdict: Refused, Object: "Node " + node, Ignored: slices.Contains(kured.Accepted, node),
				Message: fmt.Sprintf("kured is rebooting node %s", node),
				Cure:    fmt.Sprintf("Sluice waits for that to end. If it does not, see the logs of DaemonSet %s", kured.DaemonSet),
			})
		}
		if len(kured.Gone) > 0 {
			j.add(Finding{
				Name: StaleRebootLock, Verdict: Warning, Object: "DaemonSet " + kured.DaemonSet,
				Message: fmt.Sprintf("kured's lock is held by %s, which no longer exists, so other nodes cannot reboot", Names(kured.Gone)),
				Cure:    fmt.Sprintf("Remove the annotation %s from DaemonSet %s, and give kured a --lock-ttl", kured.Annotation, kured.DaemonSet),
			})
		}
	}
}
