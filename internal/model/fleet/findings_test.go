package fleet_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// preflightCase is a cluster at v1.34.5 with nothing wrong, about to go to v1.35.2. Its surge takes 8 of the 10 vCPUs left in its family.
type preflightCase struct {
	*fleet.Member
	fleet.FindingContext
	azure *fleet.AzureState
	quota *fleet.Quota
}

func newPreflightCase() *preflightCase {
	at := version.Of("v1.34.5")
	c := &preflightCase{
		azure: &fleet.AzureState{
			Settings: fleet.Settings{UpgradeChannel: "none", NodeOSChannel: "NodeImage", OutboundType: "loadBalancer"},
			Pools: []fleet.AzurePool{
				{Name: "system", State: fleet.Succeeded, Version: at, Machines: fleet.Machines{Count: 3, VMSize: "Standard_D2s_v5"}},
				{Name: "user", State: fleet.Succeeded, Version: at, Machines: fleet.Machines{Count: 11, VMSize: "Standard_D4s_v5"}},
			},
		},
		quota: &fleet.Quota{
			Left:  map[string]int{"cores": 100, "standarddsv5family": 10},
			Sizes: map[string]fleet.VMSize{"standard_d2s_v5": {Family: "standardDSv5Family", Cores: 2}, "standard_d4s_v5": {Family: "standardDSv5Family", Cores: 4}},
		},
		Member: &fleet.Member{Cluster: surgingCluster("checkout", "sub-a", "westeurope")},
		FindingContext: fleet.FindingContext{
			Strategy: &api.UpdateStrategy{Spec: api.UpdateStrategySpec{VersionSource: api.VersionSourceUpdateRun}},
			Target:   version.Of("v1.35.2"), Catalog: supportCatalog(),
		},
	}
	c.ControlPlane = fleet.Part{Requested: at, Reported: at}
	c.Pools = append(c.Pools, fleet.Pool{Name: "system"})
	c.Pools[0].Requested, c.Pools[1].Requested = at, at
	c.Preflight = &fleet.Preflight{}
	c.Preflight.Azure.Value, c.Preflight.Quota.Value = c.azure, c.quota
	return c
}

// surgingCluster needs 4 vCPUs.
func surgingCluster(name, subscription, region string) *fleet.Cluster {
	return &fleet.Cluster{
		Identity: fleet.Identity{Key: fleet.Key{Namespace: "shop", Name: name}},
		Azure:    fleet.AzureCluster{Subscription: subscription, Region: region},
		Pools:    []fleet.Pool{{Name: "user", Machines: fleet.Machines{VMSize: "Standard_D4s_v5", Count: 1}}},
	}
}

func TestFindings(t *testing.T) {
	cronJobs := func(removedIn version.Minor) []fleet.DeprecatedAPI {
		return []fleet.DeprecatedAPI{{Name: "batch/v1beta1 cronjobs", RemovedIn: removedIn}}
	}
	expectFindings(t, map[string]findingsTest{
		"nothing wrong": {change: func(*preflightCase) {}},
		"budgets": {
			func(c *preflightCase) {
				c.Preflight.Budgets.Value = []fleet.BlockingBudget{{Name: "shop/cart"}, {Name: "shop/pay"}}
			},
			[]string{"BlockingDisruptionBudget Refused blocks", "BlockingDisruptionBudget Refused blocks"}, "PodDisruptionBudget shop/cart allows no eviction",
		},
		"budgets that cannot be read are no pass": {
			func(c *preflightCase) { c.Preflight.Budgets.Error = `cannot list resource "poddisruptionbudgets"` },
			[]string{"BlockingDisruptionBudget CouldNotCheck blocks"}, `cannot list resource "poddisruptionbudgets"`,
		},
		"an API that the target removes": {
			func(c *preflightCase) { c.Preflight.DeprecatedAPIs.Value = cronJobs(35) },
			[]string{"DeprecatedAPIUsage Refused blocks"}, "batch/v1beta1 cronjobs, which v1.35 removes",
		},
		"an API that a later minor removes": {change: func(c *preflightCase) { c.Preflight.DeprecatedAPIs.Value = cronJobs(36) }},
		"a patch loses no API, read or not": {change: func(c *preflightCase) {
			c.Target, c.Preflight.DeprecatedAPIs = version.Of("v1.34.6"), fleet.Reading[[]fleet.DeprecatedAPI]{Value: cronJobs(34), Error: "forbidden"}
		}},
		"an ignored finding is still shown": {
			func(c *preflightCase) {
				c.Preflight.DeprecatedAPIs.Value, c.Strategy.Spec.IgnoredFindings = cronJobs(35), []api.FindingName{fleet.DeprecatedAPIUsage}
			},
			[]string{"DeprecatedAPIUsage Refused"}, "",
		},
		"what blocks comes first, and refusals before doubts": {
			func(c *preflightCase) {
				c.Preflight.Budgets.Error, c.Preflight.Kured.Value = "timeout", []fleet.Kured{{Rebooting: []string{"a"}, Gone: []string{"b"}}}
				c.quota.Left["cores"] = 0
			},
			[]string{"RebootInProgress Refused blocks", "InsufficientQuota Refused blocks", "BlockingDisruptionBudget CouldNotCheck blocks", "StaleRebootLock Warning"}, "",
		},
		"quota that just fits": {change: func(c *preflightCase) { c.quota.Left["standarddsv5family"] = 8 }},
		"family quota, with the default surge rounded up": {
			func(c *preflightCase) { c.Target, c.quota.Left["standarddsv5family"] = patch, 7 },
			[]string{"InsufficientQuota Refused blocks"}, `need 8 vCPUs, and quota "standardDSv5Family" in westeurope has 7 left`,
		},
		"a surge as a count is at most the pool": {
			func(c *preflightCase) { c.Target, c.azure.Pools[1].MaxSurge = patch, "50" }, []string{"InsufficientQuota Refused blocks"}, "need 44 vCPUs",
		},
		"no surge, Spot and finished pools take nothing": {change: func(c *preflightCase) {
			c.quota.Left = map[string]int{}
			c.azure.Pools[0].MaxSurge, c.azure.Pools[1].Spot = "0", true
			c.azure.Pools = append(c.azure.Pools, fleet.AzurePool{Name: "user", State: fleet.Succeeded, Version: c.Target, Machines: fleet.Machines{Count: 5, VMSize: "Standard_D4s_v5"}})
		}},
		"another cluster in flight": {
			func(c *preflightCase) {
				c.Target, c.InFlight = patch, []*fleet.Cluster{surgingCluster("other", "sub-a", "westeurope")}
			},
			[]string{"InsufficientQuota Refused blocks"}, "has 10 left, of which other clusters' steps may take 4",
		},
		"itself, other subscriptions and other regions take nothing": {change: func(c *preflightCase) {
			c.Target = patch
			c.InFlight = []*fleet.Cluster{c.Cluster, surgingCluster("b", "sub-b", "westeurope"), surgingCluster("c", "sub-a", "eastus")}
		}},
		"a size that the region does not list": {
			func(c *preflightCase) { c.azure.Pools[1].VMSize = "Standard_X" }, []string{"InsufficientQuota CouldNotCheck blocks"}, `"Standard_X" of pool "user"`,
		},
		"a family with no quota listed": {
			func(c *preflightCase) { delete(c.quota.Left, "standarddsv5family") }, []string{"InsufficientQuota CouldNotCheck blocks"}, "standardDSv5Family",
		},
		"Azure cannot be read": {
			func(c *preflightCase) { c.Preflight.Azure = fleet.Reading[*fleet.AzureState]{Error: "throttled"} },
			[]string{"AutoUpgradeChannel CouldNotCheck blocks", "InsufficientQuota CouldNotCheck blocks"}, "throttled",
		},
		"without Azure access the quota is said to be unchecked": {
			func(c *preflightCase) { c.Preflight = &fleet.Preflight{NoAzure: true} }, []string{"InsufficientQuota CouldNotCheck"}, "no access to Azure",
		},
		"a channel that ASO has not seen yet": {
			func(c *preflightCase) { c.azure.Settings.UpgradeChannel = "node-image" }, []string{"AutoUpgradeChannel Refused blocks"}, `"node-image"`,
		},
		"a channel that only ASO still shows": {change: func(c *preflightCase) { c.Settings.UpgradeChannel = "stable" }},
		"without an observation, the Cluster's own facts": {
			func(c *preflightCase) {
				c.Preflight, c.Settings = nil, fleet.Settings{UpgradeChannel: "stable", NodeOSChannel: "Unmanaged"}
			},
			[]string{"AutoUpgradeChannel Refused blocks"}, `"stable"`,
		},
		"GitOps owns the version": {
			func(c *preflightCase) { c.DesiredOwner = "kustomize-controller" }, []string{"GitOpsOwnsVersion Refused blocks"}, "kustomize-controller owns",
		},
		"GitOps is the version source": {change: func(c *preflightCase) {
			c.DesiredOwner, c.Strategy.Spec.VersionSource = "kustomize-controller", api.VersionSourceCluster
		}},
		"GitOps does not mind node images": {change: func(c *preflightCase) { c.DesiredOwner, c.Target = "argocd-controller", version.Version{} }},
		"the oldest supported minor": {
			func(c *preflightCase) { c.Pools[0].Requested = version.Of("v1.33.8") }, []string{"VersionSupportEnding Warning"}, "Upgrade to v1.34 or later",
		},
		"a step to an LTS-only minor": {
			func(c *preflightCase) {
				c.ControlPlane.Requested, c.Target = version.Of("v1.31.3"), version.Of("v1.32.7")
			},
			[]string{"LongTermSupportNeeded Refused blocks", "VersionOutOfSupport Warning"}, "AKSLongTermSupport",
		},
		"out of support":  {func(c *preflightCase) { c.Pools[0].Requested = version.Of("v1.29.1") }, []string{"VersionOutOfSupport Warning"}, "v1.29"},
		"OS channel None": {func(c *preflightCase) { c.azure.Settings.NodeOSChannel = "None" }, []string{"NodeOSNotPatched Warning"}, ""},
		"Unmanaged":       {func(c *preflightCase) { c.azure.Settings.NodeOSChannel = "Unmanaged" }, []string{"UnmanagedWithoutKured Warning"}, ""},
		"Unmanaged with kured and a profile": {change: func(c *preflightCase) {
			c.azure.Settings.NodeOSChannel, c.Preflight.Kured.Value, c.HasNodeImageProfile = "Unmanaged", []fleet.Kured{{DaemonSet: "kube-system/kured"}}, true
		}},
		"two sources of images": {func(c *preflightCase) { c.HasNodeImageProfile = true }, []string{"NodeOSChannelCompetes Warning"}, ""},
		"user-defined routing":  {func(c *preflightCase) { c.azure.Settings.OutboundType = "userDefinedRouting" }, []string{"RestrictedOutbound Warning"}, ""},
	})
}

// patch is a target from which AKS does not fall back to a smaller surge.
var patch = version.Of("v1.34.6")

type findingsTest struct {
	change func(*preflightCase)
	want   []string
	says   string
}

func expectFindings(t *testing.T, tests map[string]findingsTest) {
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			c := newPreflightCase()
			test.change(c)
			findings := fleet.Findings(c.Member, c.FindingContext)
			var got []string
			for _, finding := range findings {
				got = append(got, summarizeFinding(t, finding))
			}
			if !slices.Equal(got, test.want) {
				t.Fatalf("got %q, want %q", got, test.want)
			}
			if test.says != "" && !strings.Contains(string(findings[0].Cause().Message), test.says) {
				t.Errorf("%q does not say %q", findings[0].Cause().Message, test.says)
			}
		})
	}
}

// summarizeFinding also checks what must hold for every finding.
func summarizeFinding(t *testing.T, finding fleet.Finding) string {
	t.Helper()
	if finding.Object == "" || finding.Message == "" || finding.Cure == "" || !slices.Contains(fleet.FindingNames(), finding.Name) {
		t.Errorf("%+v lacks an object, a message, a cure or a listed name", finding)
	}
	namesCommand := strings.Contains(finding.Cure, "kubectl ") || strings.Contains(finding.Cure, "az ")
	if remedies := finding.Cause().Remedies(); namesCommand != (len(remedies) == 1) || !strings.Contains(finding.Cure, finding.Remedy.Command) {
		t.Errorf("the cure %q has the remedies %v", finding.Cure, remedies)
	}
	if slices.Contains(fleet.BlockingFindingNames(), finding.Name) == (finding.Verdict == fleet.Warning) {
		t.Errorf("%s has the verdict %s", finding.Name, finding.Verdict)
	}
	if reason := finding.Cause().Reason; (reason == api.ReasonCouldNotCheck) != (finding.Verdict == fleet.CouldNotCheck) {
		t.Errorf("the verdict %s has the reason %s", finding.Verdict, reason)
	}
	summary := fmt.Sprint(finding.Name, " ", finding.Verdict)
	if finding.Blocks() {
		summary += " blocks"
	}
	return summary
}

func supportCatalog() *version.Catalog {
	return version.NewCatalog("westeurope", []api.OfferedVersion{
		{Version: "1.30.9", LongTermSupport: true, LongTermSupportOnly: true},
		{Version: "1.32.7", LongTermSupport: true, LongTermSupportOnly: true},
		{Version: "1.33.8", LongTermSupport: true},
		{Version: "1.34.4"}, {Version: "1.34.5"}, {Version: "1.34.6"},
		{Version: "1.35.2"},
		{Version: "1.36.0", Preview: true},
	})
}

func TestSupportOf(t *testing.T) {
	for _, test := range []struct {
		version         string
		longTermPlan    bool
		status          fleet.SupportStatus
		patchSupported  bool
		minors, patches int
	}{
		{"1.37.0", false, fleet.SupportUnknown, false, 0, 0},
		{"1.36.0", false, fleet.InPreview, false, 0, 0},
		{"1.35.2", true, fleet.Supported, true, 0, 0},
		{"1.35.1", false, fleet.Supported, false, 0, 1},
		{"1.34.5", false, fleet.Supported, true, 1, 1},
		{"1.34.4", false, fleet.Supported, false, 1, 2},
		{"1.33.8", false, fleet.SupportEnding, true, 2, 0},
		{"1.33.8", true, fleet.LongTermSupport, true, 2, 0},
		{"1.32.7", false, fleet.PlatformSupportOnly, false, 3, 0},
		{"1.32.7", true, fleet.LongTermSupport, true, 3, 0},
		{"1.31.3", true, fleet.OutOfSupport, false, 4, 0},
		{"1.30.9", false, fleet.OutOfSupport, false, 5, 0},
		{"1.30.9", true, fleet.LongTermSupport, true, 5, 0},
	} {
		want := fleet.Support{Status: test.status, PatchSupported: test.patchSupported, Newest: version.Of("1.35.2"), MinorsBehind: test.minors, PatchesBehind: test.patches}
		if got := fleet.SupportOf(version.Of(test.version), test.longTermPlan, supportCatalog()); got != want {
			t.Errorf("%s, LTS plan %t: got %+v, want %+v", test.version, test.longTermPlan, got, want)
		}
	}
	if got := fleet.SupportOf(version.Of("1.35.2"), false, nil); got.Status != fleet.SupportUnknown {
		t.Errorf("with no catalog: got %+v", got)
	}
}
