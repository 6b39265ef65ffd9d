package capz

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/Azure/azure-service-operator/v2/pkg/common/annotations"
	"github.com/Azure/azure-service-operator/v2/pkg/genruntime/conditions"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	"github.com/capz-sluice/sluice/internal/driver"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
	"github.com/capz-sluice/sluice/internal/model/window"
)

// objects are those of one cluster. All but the first two are nil where they do not exist.
type objects struct {
	cluster        *clusterv1.Cluster
	namespace      *corev1.Namespace
	class          *clusterv1.ClusterClass
	controlPlane   controlPlaneObject
	managedCluster *ManagedCluster
	maintenance    []*MaintenanceConfiguration
	pools          []poolObjects
	// missing is the first object that should exist and does not.
	missing string
}

type poolObjects struct {
	machinePool *clusterv1.MachinePool
	infra       capzObject
	agentPool   *ManagedClustersAgentPool
}

// describe adds what is true with a topology and without one.
func (o *objects) describe(c *fleet.Cluster) {
	c.Holds = o.holds()
	if o.missing != "" {
		c.Incomplete = driver.Missing(o.missing)
	}
	if o.controlPlane != nil {
		c.ControlPlane.Requested = version.Of(o.controlPlane.version())
	}
	if o.managedCluster != nil {
		describeManagedCluster(c, o.managedCluster)
		c.Detached = reconcilePolicy(o.managedCluster) == annotations.ReconcilePolicyDetachOnDelete
	}
	for _, pool := range o.pools {
		c.Pools = append(c.Pools, pool.describe())
		if pool.agentPool != nil && reconcilePolicy(pool.agentPool) == annotations.ReconcilePolicyDetachOnDelete {
			c.Detached = true
		}
	}
	slices.SortFunc(c.Pools, func(a, b fleet.Pool) int { return cmp.Compare(a.Name, b.Name) })
	if driver.Paused(o.cluster) {
		// CAPZ takes the versions out of a paused Cluster's ASO objects, which would read as not handed over yet.
		for _, part := range c.Parts() {
			if !part.Synced {
				part.Condition = "the Cluster is paused, so ASO does not follow it in Azure"
			}
		}
	}
	for _, configuration := range o.maintenance {
		if err := describeWindow(&c.Windows, configuration); err != nil {
			c.Incomplete = fmt.Sprintf("%s %q cannot be read: %v", maintenanceKind, configuration.Name, err)
		}
	}
}

func describeManagedCluster(c *fleet.Cluster, managed *ManagedCluster) {
	status := &managed.Status
	c.ControlPlane = describePart(c.ControlPlane.Requested, managed.Generation, managed.Spec.KubernetesVersion, status.CurrentKubernetesVersion, &status.OperationStatus)
	describeHold(&c.ControlPlane, managed)
	if c.Override = describeOverride(managed); c.Override.IsOwn && c.Override.Confirmed && !c.Override.Until.IsZero() {
		c.Accepted = append(c.Accepted, setAsideByForce...)
	}
	c.Azure = fleet.AzureCluster{
		ResourceID:     status.ID,
		Region:         strings.ToLower(strings.ReplaceAll(managed.Spec.Location, " ", "")),
		CredentialFrom: strings.TrimSuffix(managed.Annotations[annotations.PerResourceSecret], wakeSuffix),
	}
	if rest, ok := strings.CutPrefix(strings.ToLower(status.ID), "/subscriptions/"); ok {
		subscription, _, _ := strings.Cut(rest, "/")
		c.Azure.Subscription = strings.Clone(subscription)
	}
	c.Settings = fleet.Settings{
		UpgradeChannel:   status.AutoUpgradeProfile.UpgradeChannel,
		NodeOSChannel:    status.AutoUpgradeProfile.NodeOSUpgradeChannel,
		OutboundType:     status.NetworkProfile.OutboundType,
		LongTermSupport:  status.SupportPlan == supportPlanLongTerm,
		Stopped:          status.PowerState.Code == powerStateStopped,
		Automatic:        status.SKU.Name == skuAutomatic,
		EntraOnly:        status.AADProfile.Managed && status.DisableLocalAccounts,
		Private:          status.APIServerAccessProfile.EnablePrivateCluster,
		AuthorizedRanges: len(status.APIServerAccessProfile.AuthorizedIPRanges) > 0,
		PodsInNodeSubnet: status.NetworkProfile.NetworkPlugin == networkPluginAzure && status.NetworkProfile.NetworkPluginMode == "",
	}
}

func (o poolObjects) describe() fleet.Pool {
	topologyName := PoolNameOf(o.machinePool)
	requested := version.Of(o.machinePool.Spec.Template.Spec.Version)
	if o.agentPool == nil {
		return fleet.Pool{Name: topologyName, TopologyName: topologyName, Part: fleet.Part{Requested: requested, Condition: "CAPZ has not created its " + agentPoolKind + " yet"}}
	}
	spec, status := &o.agentPool.Spec, &o.agentPool.Status
	pool := fleet.Pool{
		Name:         o.agentPool.azureName(),
		TopologyName: topologyName,
		Request:      driver.Request(o.machinePool),
		Part:         describePart(requested, o.agentPool.Generation, spec.OrchestratorVersion, status.CurrentOrchestratorVersion, &status.OperationStatus),
		System:       spec.Mode == poolModeSystem,
		Machines:     o.agentPool.machines(),
		Image:        version.Image(status.NodeImageVersion),
	}
	if hold := describeHold(&pool.Part, o.agentPool); hold.Version != "" {
		pool.Reported, pool.Image = version.Of(hold.Version), version.Image(hold.Image)
	}
	return pool
}

func (p *ManagedClustersAgentPool) machines() fleet.Machines {
	status := &p.Status
	machines := fleet.Machines{
		Spot: status.ScaleSetPriority == prioritySpot, MaxSurge: p.Spec.UpgradeSettings.MaxSurge, MaxPods: status.MaxPods,
		Subnet: status.VnetSubnetID, PodSubnet: status.PodSubnetID,
	}
	if len(status.VirtualMachineNodesStatus) == 0 {
		machines.AddSize(p.Spec.VMSize, status.Count)
	}
	for _, nodes := range status.VirtualMachineNodesStatus {
		machines.AddSize(nodes.Size, nodes.Count)
	}
	return machines
}

// describePart compares the version that is requested with the one that CAPZ has applied to an ASO object, and the one that Azure reports.
func describePart(requested version.Version, generation int64, applied, reported string, status *OperationStatus) fleet.Part {
	part := fleet.Part{Requested: requested, Reported: version.Of(reported), State: fleet.ProvisioningState(status.ProvisioningState)}
	if requested.IsZero() {
		// With no topology, the version may be left out or be only a minor. Azure then keeps the one that it has.
		part.Requested = part.Reported
	}
	switch ready := status.readyAt(generation); {
	case !requested.IsZero() && version.Of(applied) != requested:
		part.Condition = fmt.Sprintf("CAPZ has not handed %s to ASO yet", requested)
	case ready == nil:
		part.Condition = "ASO has not looked at the latest change yet"
	case ready.Status == metav1.ConditionTrue:
		part.Synced = true
	default:
		part.Condition = fmt.Sprintf("ASO reports %s: %s", ready.Reason, oneLine(ready.Message))
		part.Error = azureError(ready, part.State)
	}
	return part
}

// readyAt returns ASO's Ready condition, or nil while that is still about an older generation, as it is for a moment after a change.
func (s *OperationStatus) readyAt(generation int64) *Condition {
	i := slices.IndexFunc(s.Conditions, func(c Condition) bool { return c.Type == conditions.ConditionTypeReady })
	if i < 0 || s.Conditions[i].ObservedGeneration != generation {
		return nil
	}
	return &s.Conditions[i]
}

func describeWindow(windows *fleet.MaintenanceWindows, configuration *MaintenanceConfiguration) error {
	var target *window.Schedule
	switch strings.ToLower(cmp.Or(configuration.Spec.AzureName, configuration.Name)) {
	case "aksmanagedautoupgradeschedule":
		target = &windows.Version
	case "aksmanagednodeosupgradeschedule":
		target = &windows.NodeOS
	default:
		return nil // "default" only governs AKS's own releases
	}
	var spec window.MaintenanceSpec
	err := json.Unmarshal(configuration.Spec.MaintenanceWindow.Raw, &spec)
	if err == nil {
		spec.StartDate = cmp.Or(spec.StartDate, configuration.Status.MaintenanceWindow.StartDate, configuration.CreationTimestamp.UTC().Format(time.DateOnly))
		*target, err = window.Maintenance(spec)
	}
	return err
}

func (p *ManagedClustersAgentPool) azureName() string { return cmp.Or(p.Spec.AzureName, p.Name) }
