package fleet

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/capz-sluice/sluice/internal/model/remedy"
	"github.com/capz-sluice/sluice/internal/model/version"
)

const (
	// defaultMaxSurge is AKS's.
	defaultMaxSurge = "10%"
	// surgeFallsBackFrom is the minor from which a pool that lacks quota tries one surge node, and then its maxUnavailable.
	surgeFallsBackFrom version.Minor = 35
)

// demand is what a cluster's surge nodes take: vCPUs by quota name, or addresses by subnet.
type demand map[string]int

// need goes by the largest surge, since pools go one at a time.
func (d demand) need(name string, amount int) {
	if amount > 0 {
		d[name] = max(d[name], amount)
	}
}

// addCores adds the vCPUs of the pool's surge nodes. If the region does not list one of the pool's sizes, it returns that size.
func (d demand) addCores(quota *Quota, pool *Machines, nodes int) (unknown string, known bool) {
	if nodes == 0 {
		return "", true
	}
	for _, name := range append([]string{pool.VMSize}, pool.OtherSizes...) {
		size, listed := quota.Sizes[strings.ToLower(name)]
		if !listed {
			return name, false
		}
		d.need(RegionalQuota, nodes*size.Cores)
		d.need(size.Family, nodes*size.Cores)
	}
	return "", true
}

// surge is how many nodes AKS adds to upgrade the pool. A Spot pool gets none.
func (m *Machines) surge() int {
	if m.Spot {
		return 0
	}
	return m.share(cmp.Or(m.MaxSurge, defaultMaxSurge))
}

// leastSurge is the surge that AKS falls back to for want of quota.
func (m *Machines) leastSurge(at version.Minor) int {
	switch {
	case at < surgeFallsBackFrom:
		return m.surge()
	case m.MaxUnavailable != "" && m.share(m.MaxUnavailable) > 0:
		return 0
	}
	return min(m.surge(), 1)
}

// share turns a count or a percentage into nodes.
func (m *Machines) share(text string) int {
	value := intstr.Parse(text)
	nodes, err := intstr.GetScaledValueFromIntOrPercent(&value, m.Count, true)
	if err != nil {
		return m.Count
	}
	return min(nodes, m.Count)
}

// poolsToUpgrade are those of Azure's pools that the step replaces the nodes of.
func (a *assessment) poolsToUpgrade() []AzurePool {
	return slices.DeleteFunc(slices.Clone(a.Preflight.Azure.Value.Pools), func(pool AzurePool) bool {
		finished := pool.State == Succeeded && pool.Version.AtLeast(a.Target)
		untouched := finished || !a.HasPool(pool.Name)
		return a.changesVersion() && untouched
	})
}

// othersDemand adds up the other steps in flight. It may count a surge node that the usage already shows: that costs a wait, and never a failure.
func (a *assessment) othersDemand(add func(one demand, other *Cluster, pool *Machines)) demand {
	total, one := demand{}, demand{}
	for _, other := range a.InFlight {
		if other.Key == a.Key || other.Azure.Subscription != a.Azure.Subscription || other.Azure.Region != a.Azure.Region {
			continue
		}
		clear(one)
		for i := range other.Pools {
			add(one, other, &other.Pools[i].Machines)
		}
		for name, amount := range one {
			total[name] += amount
		}
	}
	return total
}

const quotaSubject = "The vCPU quota"

func (a *assessment) quota() {
	p := a.Preflight
	if p.NoAzure {
		a.add(Finding{
			Name: InsufficientQuota, Verdict: CouldNotCheck, Ignored: true, Object: a.clusterObject(),
			Message: quotaSubject + " is not checked, since Sluice has no access to Azure",
			Cure:    "Check it yourself: " + remedy.ShowQuota(a.Azure.Region).Command, Remedy: remedy.ShowQuota(a.Azure.Region),
		})
		return
	}
	if !a.known(InsufficientQuota, quotaSubject, cmp.Or(p.Quota.Error, p.Azure.Error)) || p.Quota.Value == nil || p.Azure.Value == nil {
		return
	}
	quota := p.Quota.Value
	wanted, least := a.coresNeeded(quota)
	others := a.othersDemand(func(one demand, _ *Cluster, pool *Machines) { one.addCores(quota, pool, pool.surge()) })
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		switch left, listed := quota.Left[strings.ToLower(name)]; {
		case !listed:
			a.known(InsufficientQuota, quotaSubject, fmt.Sprintf("%s lists no quota %q", a.Azure.Region, name))
		case least[name] > 0 && least[name]+others[name] > left:
			a.add(a.quotaFinding(name, least[name], others[name], max(left, 0)))
		case wanted[name] > left:
			a.add(Finding{
				Name: ReducedSurge, Verdict: Warning, Object: a.quotaObject(name),
				Message: fmt.Sprintf("The full surge needs %d vCPUs, and quota %q in %s has %d left, so AKS will upgrade with fewer extra nodes or none", wanted[name], name, a.Azure.Region, max(left, 0)),
				Cure:    "Raise the quota, or leave the step more time in clusterTimeout",
			})
		}
	}
}

func (a *assessment) coresNeeded(quota *Quota) (wanted, least demand) {
	wanted, least = demand{}, demand{}
	for _, pool := range a.poolsToUpgrade() {
		if size, known := wanted.addCores(quota, &pool.Machines, pool.surge()); !known {
			a.known(InsufficientQuota, quotaSubject, fmt.Sprintf("%s does not list the size %q of pool %q", a.Azure.Region, size, pool.Name))
		}
		// The target may be several steps away, and the first of them is the least likely to fall back.
		next := max(pool.Version.Minor, min(pool.Version.Minor+1, a.Target.Minor))
		least.addCores(quota, &pool.Machines, pool.leastSurge(next))
	}
	return wanted, least
}

func (a *assessment) quotaObject(name string) string {
	return fmt.Sprintf("Quota %s/%s", a.Azure.Region, name)
}

func (a *assessment) quotaFinding(name string, needed, promised, left int) Finding {
	finding := Finding{
		Name: InsufficientQuota, Verdict: Refused, Object: a.quotaObject(name),
		Message: fmt.Sprintf("The surge nodes need %d vCPUs, and quota %q in %s has %d left", needed, name, a.Azure.Region, left),
		Cure:    "Raise the quota, or lower the pools' maxSurge",
	}
	if needed <= left {
		finding.Message += fmt.Sprintf(", of which other clusters' steps may take %d", promised)
		finding.Cure = "Sluice waits for those steps to end. Raise the quota to let more run at once"
	}
	return finding
}
