package fleet

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// podAddressBatch is how many addresses a new node takes from a pod subnet at once.
const podAddressBatch = 16

func (d demand) addAddresses(settings *Settings, pool *Machines) {
	perNode := 1
	switch {
	case pool.PodSubnet != "":
		d.need(strings.ToLower(pool.PodSubnet), pool.surge()*podAddressBatch)
	case settings.PodsInNodeSubnet:
		perNode += pool.MaxPods
	}
	if pool.Subnet != "" {
		d.need(strings.ToLower(pool.Subnet), pool.surge()*perNode)
	}
}

func (a *assessment) subnets() {
	const subject = "The free addresses in the subnets"
	if a.Preflight.Azure.Value == nil {
		return
	}
	own := demand{}
	for _, pool := range a.poolsToUpgrade() {
		own.addAddresses(&a.settings, &pool.Machines)
	}
	if len(own) == 0 || !a.known(InsufficientAddresses, subject, a.Preflight.FreeAddresses.Error) {
		return
	}
	others := a.othersDemand(func(one demand, other *Cluster, pool *Machines) { one.addAddresses(&other.Settings, pool) })
	for _, subnet := range slices.Sorted(maps.Keys(own)) {
		free, listed := a.Preflight.FreeAddresses.Value[subnet]
		if !listed {
			a.known(InsufficientAddresses, subject, "Azure lists no usage for subnet "+subnetName(subnet))
		} else if own[subnet]+others[subnet] > free {
			a.add(subnetFinding(subnetName(subnet), own[subnet], others[subnet], max(free, 0)))
		}
	}
}

// subnetName shortens a resource ID in lower case to network/subnet.
func subnetName(id string) string {
	if _, names, found := strings.Cut(id, "/virtualnetworks/"); found {
		return strings.Replace(names, "/subnets/", "/", 1)
	}
	return id
}

func subnetFinding(name string, needed, promised, free int) Finding {
	finding := Finding{
		Name: InsufficientAddresses, Verdict: Refused, Object: "Subnet " + name,
		Message: fmt.Sprintf("The surge nodes need %d addresses, and subnet %s has %d free", needed, name, free),
		Cure:    "Free some addresses, or lower the pools' maxSurge where it is more than one node",
	}
	if needed <= free {
		finding.Message += fmt.Sprintf(", of which other clusters' steps may take %d", promised)
		finding.Cure = "Sluice waits for those steps to end"
	}
	return finding
}
