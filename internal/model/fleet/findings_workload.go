package fleet

import (
	"fmt"
	"slices"

	"github.com/capz-sluice/sluice/internal/model/remedy"
)

func (a *assessment) budgets() {
	if !a.known(BlockingDisruptionBudget, "PodDisruptionBudgets", a.Preflight.Budgets.Error) {
		return
	}
	for _, budget := range a.Preflight.Budgets.Value {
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
		a.add(finding)
		a.unknownNames(object, budget.Accepted)
	}
}

func (a *assessment) deprecatedAPIs() {
	// Only a control plane that changes its minor loses APIs.
	if a.Target.Minor <= a.ControlPlane.Reported.Minor || !a.known(DeprecatedAPIUsage, "The use of deprecated APIs", a.Preflight.DeprecatedAPIs.Error) {
		return
	}
	for _, used := range a.Preflight.DeprecatedAPIs.Value {
		if used.RemovedIn <= a.Target.Minor && !used.Disused {
			a.add(Finding{
				Name: DeprecatedAPIUsage, Verdict: Refused, Object: "API " + used.Name,
				Message: fmt.Sprintf("A client has used %s, which %s removes", used.Name, used.RemovedIn),
				Cure:    "Move the client to a newer API. AKS refuses the upgrade for 12 hours after the last use, and the finding then ends by itself. To go sooner: " + remedy.Force(a.Key).Command,
				Remedy:  remedy.Force(a.Key),
			})
		}
	}
}

func (a *assessment) reboots() {
	if !a.known(RebootInProgress, "Reboots under kured", a.Preflight.Kured.Error) {
		return
	}
	for _, kured := range a.Preflight.Kured.Value {
		for _, node := range slices.Concat(kured.Rebooting, kured.Accepted) {
			a.add(Finding{
				Name: RebootInProgress, Verdict: Refused, Object: "Node " + node, Ignored: slices.Contains(kured.Accepted, node),
				Message: fmt.Sprintf("kured is rebooting node %s", node),
				Cure:    fmt.Sprintf("Sluice waits for that to end. If it does not, see the logs of DaemonSet %s", kured.DaemonSet),
			})
		}
		if len(kured.Gone) > 0 {
			a.add(Finding{
				Name: StaleRebootLock, Verdict: Warning, Object: "DaemonSet " + kured.DaemonSet,
				Message: fmt.Sprintf("kured's lock is held by %s, which no longer exists, so other nodes cannot reboot", Names(kured.Gone)),
				Cure:    fmt.Sprintf("Remove the annotation %s from DaemonSet %s, and give kured a --lock-ttl", kured.Annotation, kured.DaemonSet),
			})
		}
	}
}
