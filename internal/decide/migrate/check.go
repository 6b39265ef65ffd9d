package migrate

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/nodepool"
)

// AKS's limits on pools.
const (
	maxPools          = 100
	maxWindowsName    = 6
	minSystemPods     = 30
	minSystemVCPUs    = 2
	minSystemMemoryGB = 4
)

// spotQuota counts a region's Spot vCPUs, which no other quota does.
const spotQuota = "lowPriorityCores"

var burstableSize = regexp.MustCompile(`(?i)^Standard_B\d`)

// Problem is something that keeps a migration from starting.
type Problem struct {
	api.Cause `json:",inline"`
	// Pods are all those at fault. The message names only the first few.
	Pods []string `json:"pods,omitempty"`
	// Lasting is true if the migration is refused for it, and false if it waits.
	Lasting bool `json:"lasting"`
}

// Preview is what a migration would do if it were created now.
type Preview struct {
	Problems []Problem `json:"problems,omitempty"`
	// Wait is what it would wait for first.
	Wait api.Cause `json:"wait,omitzero"`
	// Checked is false if that wait keeps the checks from running.
	Checked bool `json:"checked"`
	// Nodes and Pods count what it would drain and move.
	Nodes int `json:"nodes"`
	Pods  int `json:"pods"`
	// Addition is the pool that it would add. It is nil if it would add none.
	Addition *nodepool.Addition `json:"-"`
}

// Refused reports whether the migration would fail its checks.
func (p *Preview) Refused() bool {
	return slices.ContainsFunc(p.Problems, func(problem Problem) bool { return problem.Lasting })
}

// Check previews a migration that has not begun. It needs the look that Decide orders for the same state.
func Check(state State, now time.Time) Preview {
	d := newDecider(state, now)
	wait, refusal := d.obstacle()
	preview := Preview{Wait: wait}
	if d.next.Work == nil || !d.see(d.checkTask()).IsZero() {
		if !refusal.IsZero() {
			preview.Problems = []Problem{{Cause: refusal, Lasting: true}}
		}
		return preview
	}
	preview.Checked, preview.Problems = true, d.problems()
	if !d.Migration.IsManual() {
		preview.Addition = d.addition()
	}
	for _, node := range d.Observation.NodesOf(d.oldName()) {
		preview.Nodes++
		preview.Pods += len(d.podsToMove(node.Name))
	}
	return preview
}

// topologyProblem is a refusal that needs no look at the cluster.
func (d *decider) topologyProblem() api.Cause {
	topology, from, to := d.Topology, d.spec.PoolName, d.spec.To.Name
	switch {
	case topology.Pool(from) == nil:
		return api.Causef(api.ReasonPoolNotFound, "The topology of Cluster %q has no pool %q. It has: %s", d.spec.ClusterName, from, fleet.Names(topology.Names()))
	case topology.Variables.With(topology.Pool(from).Overrides).Detaches():
		return api.Causef(api.ReasonInvalidPool, "Pool %q would stay in Azure, because its reconcilePolicy is detach-on-delete. Override that variable with manage on the pool", from)
	case d.Migration.IsManual():
	case topology.Pool(to) != nil:
		return api.Causef(api.ReasonInvalidPool, "The topology already has a pool %q. Take another name or, to move the pods to that pool, use topologyEdits: Manual", to)
	case topology.Owner != "":
		return api.Causef(api.ReasonTopologyOwned, "%s owns the Cluster's pools, and would undo Sluice's edits. Use topologyEdits: Manual, and edit them in Git", topology.Owner)
	case !topology.NamesPools || d.oldName() != from:
		return api.Causef(api.ReasonInvalidPool, "ClusterClass %q does not name pools in Azure by builtin.machinePool.topologyName, so a copy could take over the old pool. Change the class, or use topologyEdits: Manual",
			d.Cluster.Class.Name)
	case len(topology.Pools) >= maxPools:
		return api.Causef(api.ReasonInvalidPool, "The cluster has %d pools, which is all that AKS allows. Remove one", len(topology.Pools))
	}
	return api.Cause{}
}

func (d *decider) problems() []Problem {
	var problems []Problem
	for _, cause := range []api.Cause{d.nameProblem(), d.systemProblem(), d.classProblem(), d.sizeProblem()} {
		if !cause.IsZero() {
			problems = append(problems, Problem{Cause: cause, Lasting: true})
		}
	}
	return append(problems, d.podProblems()...)
}

func (d *decider) nameProblem() api.Cause {
	switch name := d.spec.To.Name; {
	case d.newPoolIsWindows() && len(name) > maxWindowsName:
		return api.Causef(api.ReasonInvalidPool, "AKS takes at most %d characters in the name of a Windows pool, and %q has %d", maxWindowsName, name, len(name))
	case d.Topology.Pool(name) == nil && (d.inAzure(name) != nil || len(d.Observation.NodesOf(name)) > 0):
		return api.Causef(api.ReasonInvalidPool, "Azure already has a pool %q that is not in the topology. Take another name", name)
	}
	return api.Cause{}
}

func (d *decider) newPoolIsWindows() bool {
	return d.newShape().IsWindows() || d.predictedNode().Labels[corev1.LabelOSStable] == string(corev1.Windows)
}

// newPoolIsSpot also asks the nodes, since a class may make Spot pools without the variable.
func (d *decider) newPoolIsSpot() bool {
	return d.newShape().IsSpot() || hasTaint(d.predictedNode().Spec.Taints, spotTaint)
}

// systemProblem holds the copy of a System pool to AKS's rules. For a pool that Git has added, Azure has the say.
func (d *decider) systemProblem() api.Cause {
	if !d.pool(d.spec.PoolName).System || !d.describesNewPool() {
		return api.Cause{}
	}
	shape := d.newShape()
	name, size := d.newSize()
	switch {
	case d.newPoolIsWindows():
		return api.Causef(api.ReasonInvalidPool, "A System pool must run Linux, not %s", shape.OSSKU)
	case shape.IsSpot():
		return api.Causef(api.ReasonInvalidPool, "A System pool cannot be a Spot pool")
	case shape.MaxSurge == "0" || upgradesInPlace(shape):
		return api.Causef(api.ReasonInvalidPool, "A System pool must surge, so it needs a maxSurge above 0 and no maxUnavailable")
	case burstableSize.MatchString(name):
		return api.Causef(api.ReasonInvalidPool, "A System pool cannot have a B-series size such as %s", name)
	case size.Cores > 0 && size.Cores < minSystemVCPUs || size.MemoryGB > 0 && size.MemoryGB < minSystemMemoryGB:
		return api.Causef(api.ReasonInvalidPool, "A System pool needs %d vCPUs and %d GB a node, and %s has %d and %g", minSystemVCPUs, minSystemMemoryGB, name, size.Cores, size.MemoryGB)
	case shape.MaxPods > 0 && shape.MaxPods < minSystemPods:
		return api.Causef(api.ReasonInvalidPool, "A System pool needs a maxPods of at least %d, not %d", minSystemPods, shape.MaxPods)
	case shape.Autoscaling != nil && shape.Autoscaling.MinCount < 1:
		return api.Causef(api.ReasonInvalidPool, "A System pool needs at least one node, so its minCount cannot be 0")
	}
	return api.Cause{}
}

// sizeProblem asks for room for the whole new pool. The old one is already counted as in use.
func (d *decider) sizeProblem() api.Cause {
	if d.Observation.Azure == nil || d.Observation.Azure.Quota == nil {
		return api.Cause{}
	}
	name, size := d.newSize()
	nodes, region := int(d.newCount()), d.Cluster.Azure.Region
	if size.Cores == 0 {
		return api.Causef(api.ReasonInvalidPool, "Azure has no VM size %q in %s. See: az vm list-skus --location %s", name, region, region)
	}
	for _, quota := range d.quotasFor(size) {
		if needed, left := nodes*size.Cores, max(0, d.Observation.Azure.Quota.Left[strings.ToLower(quota)]); needed > left && !d.Cluster.Accepted.Has(fleet.InsufficientQuota) {
			return api.Causef(api.ReasonInsufficientQuota, "Both pools exist at once: the new one needs %d vCPUs for %d of %s, and quota %q in %s has %d left. Raise it",
				needed, nodes, name, quota, region, left)
		}
	}
	return api.Cause{}
}

// quotasFor names the quotas that the new nodes count against.
func (d *decider) quotasFor(size fleet.VMSize) []string {
	if !d.newPoolIsSpot() {
		return []string{size.Family, fleet.RegionalQuota}
	}
	if _, listed := d.Observation.Azure.Quota.Left[strings.ToLower(spotQuota)]; listed {
		return []string{spotQuota}
	}
	return nil
}

// newSize returns the new pool's VM size, and what Azure says of it. That is zero if Azure does not list it, or was not asked.
func (d *decider) newSize() (name string, size fleet.VMSize) {
	name = cmp.Or(d.newShape().VMSize, d.pool(d.spec.PoolName).VMSize)
	if azure := d.Observation.Azure; azure != nil && azure.Quota != nil {
		size = azure.Quota.Sizes[strings.ToLower(name)]
	}
	return name, size
}

// podProblems has one problem for each hazard, with all the pods that share it.
func (d *decider) podProblems() []Problem {
	atFault := map[hazard][]string{}
	for _, node := range d.Observation.NodesOf(d.oldName()) {
		for _, pod := range d.podsToMove(node.Name) {
			for _, h := range []*hazard{d.hazardOf(pod), d.budgetHazard(pod)} {
				if h != nil && pod.DeletionTimestamp == nil {
					atFault[*h] = append(atFault[*h], podName(pod))
				}
			}
		}
	}
	var problems []Problem
	for _, h := range slices.SortedFunc(maps.Keys(atFault), func(a, b hazard) int { return cmp.Or(cmp.Compare(a.reason, b.reason), cmp.Compare(a.what, b.what)) }) {
		pods := slices.Sorted(slices.Values(atFault[h]))
		problems = append(problems, Problem{Cause: api.Causef(h.reason, "%s %s (%s)", fleet.Names(pods), h.what, h.cure), Pods: pods, Lasting: !h.passing})
	}
	return problems
}
