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
	"github.com/capz-sluice/sluice/internal/model/remedy"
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

// Check previews a migration that has not begun. It needs the observation that Decide requests for the same state.
func Check(state State, now time.Time) Preview {
	e := newEvaluation(state, now)
	wait, refusal := e.obstacle()
	preview := Preview{Wait: wait}
	if e.next.Work == nil || !e.observe(e.checkTask()).IsZero() {
		if !refusal.IsZero() {
			preview.Problems = []Problem{{Cause: refusal, Lasting: true}}
		}
		return preview
	}
	preview.Checked, preview.Problems = true, e.problems()
	if !e.Migration.IsManual() {
		preview.Addition = e.addition()
	}
	for _, node := range e.Observation.NodesOf(e.oldName()) {
		preview.Nodes++
		preview.Pods += len(e.podsToMove(node.Name))
	}
	return preview
}

// topologyProblem is a refusal that needs no observation of the cluster.
func (e *evaluation) topologyProblem() api.Cause {
	topology, from, to := e.Topology, e.spec.PoolName, e.spec.To.Name
	switch {
	case topology.Pool(from) == nil:
		return api.Causef(api.ReasonPoolNotFound, "The topology of Cluster %q has no pool %q. It has: %s", e.spec.ClusterName, from, fleet.Names(topology.Names()))
	case topology.Variables.With(topology.Pool(from).Overrides).Detaches():
		return api.Causef(api.ReasonInvalidPool, "Pool %q would stay in Azure, because its reconcilePolicy is detach-on-delete. Override that variable with manage on the pool", from)
	case e.Migration.IsManual():
	case topology.Pool(to) != nil:
		return api.Causef(api.ReasonInvalidPool, "The topology already has a pool %q. Take another name or, to move the pods to that pool, use topologyEdits: Manual", to)
	case topology.Owner != "":
		return api.Causef(api.ReasonTopologyOwned, "%s owns the Cluster's pools, and would undo Sluice's edits. Use topologyEdits: Manual, and edit them in Git", topology.Owner)
	case !topology.NamesPools || e.oldName() != from:
		return api.Causef(api.ReasonInvalidPool, "ClusterClass %q does not name pools in Azure by builtin.machinePool.topologyName, so a copy could take over the old pool. Change the class, or use topologyEdits: Manual",
			e.Cluster.Class.Name)
	case len(topology.Pools) >= maxPools:
		return api.Causef(api.ReasonInvalidPool, "The cluster has %d pools, which is all that AKS allows. Remove one", len(topology.Pools))
	}
	return api.Cause{}
}

func (e *evaluation) problems() []Problem {
	var problems []Problem
	for _, cause := range []api.Cause{e.nameProblem(), e.systemProblem(), e.classProblem(), e.sizeProblem()} {
		if !cause.IsZero() {
			problems = append(problems, Problem{Cause: cause, Lasting: true})
		}
	}
	return append(problems, e.podProblems()...)
}

func (e *evaluation) nameProblem() api.Cause {
	name := e.spec.To.Name
	inUse := e.inAzure(name) != nil || len(e.Observation.NodesOf(name)) > 0
	switch {
	case e.newPoolIsWindows() && len(name) > maxWindowsName:
		return api.Causef(api.ReasonInvalidPool, "AKS takes at most %d characters in the name of a Windows pool, and %q has %d", maxWindowsName, name, len(name))
	case e.Topology.Pool(name) == nil && inUse:
		return api.Causef(api.ReasonInvalidPool, "Azure already has a pool %q that is not in the topology. Take another name", name)
	}
	return api.Cause{}
}

func (e *evaluation) newPoolIsWindows() bool {
	return e.newShape().IsWindows() || e.predictedNode().Labels[corev1.LabelOSStable] == string(corev1.Windows)
}

// newPoolIsSpot also asks the nodes, since a class may make Spot pools without the variable.
func (e *evaluation) newPoolIsSpot() bool {
	return e.newShape().IsSpot() || hasTaint(e.predictedNode().Spec.Taints, spotTaint)
}

// systemProblem holds the copy of a System pool to AKS's rules. A pool that Git has already added is left for Azure to check.
func (e *evaluation) systemProblem() api.Cause {
	if !e.pool(e.spec.PoolName).System || !e.describesNewPool() {
		return api.Cause{}
	}
	shape := e.newShape()
	name, size := e.newSize()
	switch {
	case e.newPoolIsWindows():
		return api.Causef(api.ReasonInvalidPool, "A System pool must run Linux, not %s", shape.OSSKU)
	case shape.IsSpot():
		return api.Causef(api.ReasonInvalidPool, "A System pool cannot be a Spot pool")
	case shape.MaxSurge == "0" || upgradesInPlace(shape):
		return api.Causef(api.ReasonInvalidPool, "A System pool must surge, so it needs a maxSurge above 0 and no maxUnavailable")
	case burstableSize.MatchString(name):
		return api.Causef(api.ReasonInvalidPool, "A System pool cannot have a B-series size such as %s", name)
	case size.Cores > 0 && size.Cores < minSystemVCPUs, size.MemoryGB > 0 && size.MemoryGB < minSystemMemoryGB:
		return api.Causef(api.ReasonInvalidPool, "A System pool needs %d vCPUs and %d GB a node, and %s has %d and %g", minSystemVCPUs, minSystemMemoryGB, name, size.Cores, size.MemoryGB)
	case shape.MaxPods > 0 && shape.MaxPods < minSystemPods:
		return api.Causef(api.ReasonInvalidPool, "A System pool needs a maxPods of at least %d, not %d", minSystemPods, shape.MaxPods)
	case shape.Autoscaling != nil && shape.Autoscaling.MinCount < 1:
		return api.Causef(api.ReasonInvalidPool, "A System pool needs at least one node, so its minCount cannot be 0")
	}
	return api.Cause{}
}

// sizeProblem asks for room for the whole new pool. The old one is already counted as in use.
func (e *evaluation) sizeProblem() api.Cause {
	if e.Observation.Azure == nil || e.Observation.Azure.Quota == nil {
		return api.Cause{}
	}
	name, size := e.newSize()
	nodes, region := int(e.newCount()), e.Cluster.Azure.Region
	if size.Cores == 0 {
		return api.Causef(api.ReasonInvalidPool, "Azure has no VM size %q in %s", name, region).Advise("See", remedy.ShowVMSizes(region))
	}
	for _, quota := range e.quotasFor(size) {
		if needed, left := nodes*size.Cores, max(0, e.Observation.Azure.Quota.Left[strings.ToLower(quota)]); needed > left && !e.Cluster.Accepted.Has(fleet.InsufficientQuota) {
			return api.Causef(api.ReasonInsufficientQuota, "Both pools exist at once: the new one needs %d vCPUs for %d of %s, and quota %q in %s has %d left. Raise it",
				needed, nodes, name, quota, region, left)
		}
	}
	return api.Cause{}
}

// quotasFor names the quotas that the new nodes count against.
func (e *evaluation) quotasFor(size fleet.VMSize) []string {
	if !e.newPoolIsSpot() {
		return []string{size.Family, fleet.RegionalQuota}
	}
	if _, listed := e.Observation.Azure.Quota.Left[strings.ToLower(spotQuota)]; listed {
		return []string{spotQuota}
	}
	return nil
}

// newSize returns the new pool's VM size, and what Azure says of it. That is zero if Azure does not list it, or was not asked.
func (e *evaluation) newSize() (name string, size fleet.VMSize) {
	name = cmp.Or(e.newShape().VMSize, e.pool(e.spec.PoolName).VMSize)
	if azure := e.Observation.Azure; azure != nil && azure.Quota != nil {
		size = azure.Quota.Sizes[strings.ToLower(name)]
	}
	return name, size
}

// podProblems has one problem for each hazard, with all the pods that share it.
func (e *evaluation) podProblems() []Problem {
	atFault := map[hazard][]string{}
	for _, node := range e.Observation.NodesOf(e.oldName()) {
		for _, pod := range e.podsToMove(node.Name) {
			for _, h := range []*hazard{e.hazardOf(pod), e.budgetHazard(pod)} {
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
