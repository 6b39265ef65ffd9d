package capz

import (
	"regexp"
	"slices"
	"strings"

	"github.com/Azure/azure-service-operator/v2/pkg/genruntime/conditions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capz-sluice/sluice/internal/driver"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// lastingCodes are the refusals that ASO retries although waiting does not cure them.
// OperationNotAllowed is not among them, since it also means that another operation is running.
var lastingCodes = []string{
	"AgentPoolK8sVersionNotSupported", "AgentPoolUpgradeVersionNotAllowed", "ErrCode_InsufficientVCPUQuota",
	"InsufficientSubnetSize", "K8sVersionNotSupported", "NodePoolMcVersionIncompatible", "PropertyChangeNotAllowed",
	"QuotaExceeded", "SubnetIsFull", "UnsatisfiablePDB", "UpgradeFailed", "ValidationError",
}

// operationNotAllowed is Azure's code for several things, one of them that another operation is running.
const operationNotAllowed = "OperationNotAllowed"

// transientCodes say nothing about the upgrade itself, even while Azure still shows the last operation as failed.
var transientCodes = []string{
	conditions.ReasonReconcileBlocked.Name, conditions.ReasonWaitingForOwner.Name, conditions.ReasonFailed.Name,
	operationNotAllowed, "Conflict", "EtagMismatch",
	"TooManyRequests", "Throttled", "InternalServerError", "ServiceUnavailable", "GatewayTimeout", "UnknownError",
}

// inProgress tells a running operation from the other meanings of OperationNotAllowed. Azure spells it both ways.
var inProgress = regexp.MustCompile(`in[ -]progress`)

// azureError returns the error in a Ready condition that is not true, or nil while ASO is merely at work.
func azureError(ready *Condition, state fleet.ProvisioningState) *fleet.AzureError {
	severity := conditions.ConditionSeverity(ready.Severity)
	if severity != conditions.ConditionSeverityWarning && severity != conditions.ConditionSeverityError {
		return nil
	}
	metAnotherOperation := ready.Reason == operationNotAllowed && inProgress.MatchString(ready.Message)
	neverRetried := severity == conditions.ConditionSeverityError
	failedTheOperation := state.Broken() && !slices.Contains(transientCodes, ready.Reason)
	return &fleet.AzureError{
		Code:    ready.Reason,
		Message: oneLine(ready.Message),
		Time:    ready.LastTransitionTime.Time,
		Queued:  ready.Reason == conditions.ReasonReconcileBlocked.Name || metAnotherOperation,
		Lasting: neverRetried || failedTheOperation || slices.Contains(lastingCodes, ready.Reason),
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

// flatten puts a message of several lines on one.
func flatten(message string) string {
	return strings.TrimRight(strings.Join(strings.Fields(message), " "), ".")
}

// NoteError takes the error from the event of an ASO object.
func (aksDriver) NoteError(event client.Object, c *fleet.Cluster) {
	switch object := event.(type) {
	case *ManagedCluster:
		seen := describePart(c.ControlPlane.Requested, object.Generation, object.Spec.KubernetesVersion, "", &object.Status.OperationStatus)
		driver.KeepLastingError(&seen, &c.ControlPlane)
	case *ManagedClustersAgentPool:
		for i := range c.Pools {
			if pool := &c.Pools[i]; pool.Name == object.azureName() {
				seen := describePart(pool.Requested, object.Generation, object.Spec.OrchestratorVersion, "", &object.Status.OperationStatus)
				driver.KeepLastingError(&seen, &pool.Part)
			}
		}
	}
}
