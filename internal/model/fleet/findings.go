package fleet

import (
	"cmp"
	"fmt"
	"slices"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/remedy"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// Findings that block a permit, unless they are accepted.
const (
	BlockingDisruptionBudget     api.FindingName = "BlockingDisruptionBudget"
	OverlappingDisruptionBudgets api.FindingName = "OverlappingDisruptionBudgets"
	DeprecatedAPIUsage           api.FindingName = "DeprecatedAPIUsage"
	InsufficientQuota            api.FindingName = "InsufficientQuota"
	InsufficientAddresses        api.FindingName = "InsufficientAddresses"
	AutoUpgradeChannel           api.FindingName = "AutoUpgradeChannel"
	AutomaticCluster             api.FindingName = "AutomaticCluster"
	GitOpsOwnsVersion            api.FindingName = "GitOpsOwnsVersion"
	RebootInProgress             api.FindingName = "RebootInProgress"
	LongTermSupportNeeded        api.FindingName = "LongTermSupportNeeded"
	OSNotSupported               api.FindingName = "OSNotSupported"
	UnmanagedPool                api.FindingName = "UnmanagedPool"
	PoolTooFarBehind             api.FindingName = "PoolTooFarBehind"
	QuarantinedNodes             api.FindingName = "QuarantinedNodes"
	KubeletVersionSuffix         api.FindingName = "KubeletVersionSuffix"
)

// Findings that block because CAPI, CAPZ or ASO would leave a part of the cluster as it is. They are a Cluster's Holds.
const (
	BeforeUpgradeAnnotation api.FindingName = "BeforeUpgradeAnnotation"
	PoolUpgradeDeferred     api.FindingName = "PoolUpgradeDeferred"
	ObjectPaused            api.FindingName = "ObjectPaused"
	ReconcileSkipped        api.FindingName = "ReconcileSkipped"
	VersionPinned           api.FindingName = "VersionPinned"
	NodeImagePinned         api.FindingName = "NodeImagePinned"
	ResourceNotReady        api.FindingName = "ResourceNotReady"
	TopologyNotReconciled   api.FindingName = "TopologyNotReconciled"
)

// Findings that block a move to another ClusterClass.
const (
	GitOpsOwnsClass   api.FindingName = "GitOpsOwnsClass"
	ClassCopiesDiffer api.FindingName = "ClassCopiesDiffer"
)

// Findings that only warn.
const (
	VersionOutOfSupport   api.FindingName = "VersionOutOfSupport"
	VersionSupportEnding  api.FindingName = "VersionSupportEnding"
	NodeOSNotPatched      api.FindingName = "NodeOSNotPatched"
	UnmanagedWithoutKured api.FindingName = "UnmanagedWithoutKured"
	NodeOSChannelCompetes api.FindingName = "NodeOSChannelCompetes"
	StaleRebootLock       api.FindingName = "StaleRebootLock"
	RestrictedOutbound    api.FindingName = "RestrictedOutbound"
	OSChanges             api.FindingName = "OSChanges"
	CordonedNodes         api.FindingName = "CordonedNodes"
	ReducedSurge          api.FindingName = "ReducedSurge"
	UnknownFinding        api.FindingName = "UnknownFinding"
)

// BlockingFindingNames are the names that accepting has an effect on.
func BlockingFindingNames() []api.FindingName {
	return []api.FindingName{
		AutoUpgradeChannel, AutomaticCluster, BeforeUpgradeAnnotation, BlockingDisruptionBudget, ClassCopiesDiffer, DeprecatedAPIUsage, GitOpsOwnsClass, GitOpsOwnsVersion,
		InsufficientAddresses, InsufficientQuota, KubeletVersionSuffix, LongTermSupportNeeded, NodeImagePinned, OSNotSupported, ObjectPaused,
		OverlappingDisruptionBudgets, PoolTooFarBehind, PoolUpgradeDeferred, QuarantinedNodes, RebootInProgress, ReconcileSkipped, ResourceNotReady,
		TopologyNotReconciled, UnmanagedPool, VersionPinned,
	}
}

// FindingNames are all the names, those that block first.
func FindingNames() []api.FindingName {
	return append(BlockingFindingNames(),
		CordonedNodes, NodeOSChannelCompetes, NodeOSNotPatched, OSChanges, ReducedSurge, RestrictedOutbound, StaleRebootLock,
		UnknownFinding, UnmanagedWithoutKured, VersionOutOfSupport, VersionSupportEnding)
}

// Verdict is how a preflight check came out, where it did not pass.
type Verdict string

// The verdicts.
const (
	Refused       Verdict = "Refused"
	CouldNotCheck Verdict = "CouldNotCheck"
	Warning       Verdict = "Warning"
)

// Finding is something that would make an upgrade fail, or that a person should know of.
type Finding struct {
	Name    api.FindingName `json:"name"`
	Verdict Verdict         `json:"verdict"`
	// Ignored is true where the operator has chosen to go ahead regardless.
	Ignored bool `json:"ignored,omitempty"`
	// Object is what is at fault, such as "PodDisruptionBudget shop/cart".
	Object string `json:"object"`
	// Message and Cure are sentences without their full stop. The message names the object.
	Message string `json:"message"`
	Cure    string `json:"cure"`
	// Remedy is the command that the cure names, if it names one.
	Remedy api.Remedy `json:"-"`
}

// Blocks reports whether the cluster must wait.
func (f Finding) Blocks() bool { return f.Verdict != Warning && !f.Ignored }

// Cause says why a cluster waits for the finding.
func (f Finding) Cause() api.Cause {
	reason := api.ReasonBlockingFinding
	if f.Verdict == CouldNotCheck {
		reason = api.ReasonCouldNotCheck
	}
	cause := api.Causef(reason, "%s: %s. %s", f.Name, f.Message, f.Cure)
	if f.Remedy.Action == "" {
		return cause
	}
	return cause.WithRemedies(f.Remedy)
}

// rank puts what is known to block before what could not be checked, and both before the rest.
func (f Finding) rank() int {
	switch {
	case !f.Blocks():
		return 2
	case f.Verdict == CouldNotCheck:
		return 1
	}
	return 0
}

// FindingContext is the step that a member is assessed for, and what goes on around it.
type FindingContext struct {
	Strategy *api.UpdateStrategy
	// Target is zero for a step that changes no version. Type, which may be left out, tells a class from node images.
	Target version.Version
	Type   api.ChangeType
	// Catalog is that of the member's region, or nil.
	Catalog *version.Catalog
	// InFlight are the clusters with a step under way, in any subscription.
	InFlight            []*Cluster
	HasNodeImageProfile bool
}

// Findings assesses a member, and puts the findings that block first. Without observations it goes by the Cluster's own facts alone.
func Findings(member *Member, context FindingContext) []Finding {
	a := &assessment{Member: member, FindingContext: context, settings: member.Settings}
	if member.Preflight != nil && member.Preflight.Azure.Value != nil {
		a.settings = member.Preflight.Azure.Value.Settings
	}
	if context.Type == api.ChangeClusterClass {
		a.forClass()
	} else {
		a.forUpgrade()
	}
	slices.SortStableFunc(a.findings, func(x, y Finding) int { return cmp.Compare(x.rank(), y.rank()) })
	return a.findings
}

func (a *assessment) forUpgrade() {
	a.holds()
	a.upgradeChannel()
	a.versionOwner()
	a.supportPlan()
	if a.Health != nil {
		a.unmanagedPools()
		a.kubeletSuffix()
		a.cordonedNodes()
	}
	if a.Preflight != nil {
		a.budgets()
		a.deprecatedAPIs()
		a.reboots()
		a.quota()
		a.subnets()
		a.operatingSystems()
	}
	a.unknownNames(a.clusterObject(), a.Accepted)
	a.support()
	a.nodeOSChannel()
	a.outbound()
}

// forClass looks at what would stop nodes from being replaced, as some settings have them be. It leaves the cluster's settings alone: the new class may be their cure.
func (a *assessment) forClass() {
	if a.Preflight != nil {
		a.budgets()
		a.reboots()
		a.quota()
		a.subnets()
	}
	a.unknownNames(a.clusterObject(), a.Accepted)
}

// assessment collects the findings for one member and one step.
type assessment struct {
	*Member
	FindingContext
	// settings are Azure's fresh ones where they are known, and otherwise ASO's.
	settings Settings
	findings []Finding
}

func (a *assessment) add(finding Finding) {
	if finding.Verdict != Warning && a.Accepts(finding.Name, a.Strategy) {
		finding.Ignored = true
	}
	a.findings = append(a.findings, a.withUnbump(finding))
}

// withUnbump completes a cure that is an edit of the topology or its class. CAPI applies none while a bump is pending.
func (c *Cluster) withUnbump(finding Finding) Finding {
	curedByEdit := []api.FindingName{LongTermSupportNeeded, NodeImagePinned, OSNotSupported, UnmanagedPool, VersionPinned}
	if c.Bumped() && slices.Contains(curedByEdit, finding.Name) {
		finding.Remedy = remedy.Unbump(c.Key) // it comes before any other cure
		finding.Cure += ". CAPI applies no edit of the topology while the bump is held. For that, take the bump back until the edit has reached Azure: " + finding.Remedy.Command
	}
	return finding
}

// known reports whether a fact was read, and records that it was not.
func (a *assessment) known(name api.FindingName, what, problem string) bool {
	if problem != "" {
		a.add(Finding{
			Name: name, Verdict: CouldNotCheck, Object: a.clusterObject(),
			Message: fmt.Sprintf("%s could not be checked: %s", what, problem),
			Cure:    "Fix that or, to go without the check, " + HowToAccept("the Cluster", name) + ", or add that name to the strategy's ignoredFindings",
		})
	}
	return problem == ""
}

// unknownNames keeps a typing error in an annotation from going unnoticed.
func (a *assessment) unknownNames(object string, accepted Accepted) {
	for _, name := range accepted {
		if !slices.Contains(FindingNames(), name) {
			a.add(Finding{
				Name: UnknownFinding, Verdict: Warning, Object: object,
				Message: fmt.Sprintf("%s accepts %q, which is not the name of a finding", object, name),
				Cure:    "Correct its annotation " + api.AcceptFindingsAnnotation,
			})
		}
	}
}

// changesVersion is false for a step to node images or to a class.
func (a *assessment) changesVersion() bool { return !a.Target.IsZero() }

func (a *assessment) clusterObject() string { return "Cluster " + a.Key.String() }
