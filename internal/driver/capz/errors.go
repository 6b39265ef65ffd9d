package capz

import (
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// lastingCodes are the refusals that ASO retries although waiting does not cure them.
// OperationNotAllowed is not among them, since it also means that another operation is running.
var lastingCodes = []string{
	"AgentPoolK8sVersionNotSupported", "AgentPoolUpgradeVersionNotAllowed", "ErrCode_InsufficientVCPUQuota",
	"InsufficientSubnetSize", "K8sVersionNotSupported", "NodePoolMcVersionIncompatible", "PropertyChangeNotAllowed",
	"QuotaExceeded", "SubnetIsFull", "UnsatisfiablePDB", "UpgradeFailed", "ValidationError",
}

// passingCodes say nothing about the upgrade itself, even while the last one stands as failed.
var passingCodes = []string{
	"ReconciliationBlocked", "WaitingForOwner", "OperationNotAllowed", "Conflict", "EtagMismatch",
	"TooManyRequests", "Throttled", "InternalServerError", "ServiceUnavailable", "GatewayTimeout", "UnknownError", "Failed",
}

// inProgress tells a collision from the other meanings of OperationNotAllowed. Azure spells it both ways.
var inProgress = regexp.MustCompile(`in[ -]progress`)

// azureError returns the error in a Ready condition that is not true, or nil while ASO is merely at work.
func azureError(ready *Condition, state fleet.ProvisioningState) *fleet.AzureError {
	if ready.Severity != "Warning" && ready.Severity != "Error" {
		return nil
	}
	return &fleet.AzureError{
		Code:    ready.Reason,
		Message: oneLine(ready.Message),
		Time:    ready.LastTransitionTime.Time,
		Queued:  ready.Reason == "ReconciliationBlocked" || ready.Reason == "OperationNotAllowed" && inProgress.MatchString(ready.Message),
		Lasting: ready.Severity == "Error" || slices.Contains(lastingCodes, ready.Reason) ||
			state.Broken() && !slices.Contains(passingCodes, ready.Reason),
	}
}

// oneLine drops the dump of the HTTP exchange that ASO puts after Azure's message.
func oneLine(message string) string {
	message, _, _ = strings.Cut(message, "\n")
	for _, method := range []string{"PUT", "GET", "POST"} {
		message, _, _ = strings.Cut(message, ": "+method+" http")
	}
	return strings.TrimRight(message, ". ")
}

// rememberErrors carries a lasting error over until its part is in sync again.
// ASO retries a failed upgrade at once, so its condition shows the error for a second only.
func rememberErrors(old, current *fleet.Cluster) {
	if old == nil || old.UID != current.UID {
		return
	}
	rememberError(&old.ControlPlane, &current.ControlPlane)
	for i := range current.Pools {
		if j := slices.IndexFunc(old.Pools, func(p fleet.Pool) bool { return p.Name == current.Pools[i].Name }); j >= 0 {
			rememberError(&old.Pools[j].Part, &current.Pools[i].Part)
		}
	}
}

func rememberError(old, current *fleet.Part) {
	stillStands := old.Error != nil && old.Error.Lasting && !current.Synced && old.Requested == current.Requested
	if stillStands && (current.Error == nil || !current.Error.Lasting) {
		current.Error = old.Error
	}
}

// noteError takes the error from a watch event, since the cache may already hold the object's next state.
func noteError(c *fleet.Cluster, event client.Object) {
	switch object := event.(type) {
	case *ManagedCluster:
		seen := describePart(c.ControlPlane.Requested, object.Generation, object.Spec.KubernetesVersion, "", &object.Status.OperationStatus)
		rememberError(&seen, &c.ControlPlane)
	case *ManagedClustersAgentPool:
		for i := range c.Pools {
			if pool := &c.Pools[i]; pool.Name == object.azureName() {
				seen := describePart(pool.Requested, object.Generation, object.Spec.OrchestratorVersion, "", &object.Status.OperationStatus)
				rememberError(&seen, &pool.Part)
			}
		}
	}
}
