package migrate

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/capz-sluice/sluice/internal/model/nodepool"
)

const (
	osSKULabel          = "kubernetes.azure.com/os-sku"
	requestedOSSKULabel = "kubernetes.azure.com/os-sku-requested"
	effectiveOSSKULabel = "kubernetes.azure.com/os-sku-effective"
	priorityLabel       = "kubernetes.azure.com/priority"
	diskZoneLabel       = "topology.disk.csi.azure.com/zone"
)

// spotTaint is on every Spot node, and so is a label of the same key and value.
var spotTaint = corev1.Taint{Key: "kubernetes.azure.com/scalesetpriority", Value: "spot", Effect: corev1.TaintEffectNoSchedule}

func (e *evaluation) oldShape() nodepool.Shape {
	return e.Topology.Variables.With(e.Topology.Pool(e.spec.PoolName).Overrides).Shape()
}

// newShape is that of the new pool in the topology or, until it is there, of the copy that the migration asks for.
func (e *evaluation) newShape() nodepool.Shape {
	if entry := e.Topology.Pool(e.spec.To.Name); entry != nil {
		return e.Topology.Variables.With(entry.Overrides).Shape()
	}
	return e.Topology.Variables.With(e.Topology.Pool(e.spec.PoolName).Overrides).With(nodepool.VariablesOf(e.spec.To)).Shape()
}

func (e *evaluation) newPoolAutoscales() bool {
	if e.newShape().Autoscaling != nil {
		return true
	}
	if entry := e.Topology.Pool(e.spec.To.Name); entry != nil {
		return entry.Autoscaled
	}
	return e.Topology.Pool(e.spec.PoolName).Autoscaled
}

// newCount is how many nodes the new pool has once it holds the old pool's pods.
func (e *evaluation) newCount() int32 {
	if entry := e.Topology.Pool(e.spec.To.Name); entry != nil && !e.newPoolAutoscales() {
		return entry.Count
	}
	old := e.Topology.Pool(e.spec.PoolName)
	count := old.Count
	if old.Autoscaled {
		count = int32(len(e.Observation.NodesOf(e.oldName())))
	}
	if bounds := e.newShape().Autoscaling; bounds != nil {
		return max(bounds.MinCount, min(count, bounds.MaxCount))
	}
	return count
}

// newNodes returns the new pool's nodes, and one for each zone of those that it may yet get.
func (e *evaluation) newNodes() []*corev1.Node {
	if e.candidates != nil {
		return e.candidates
	}
	e.candidates = e.Observation.NodesOf(e.newName())
	switch pool := e.pool(e.spec.To.Name); {
	case len(e.candidates) == 0 || pool == nil || !pool.Synced:
		e.candidates = append(e.candidates, e.inEachZone(e.predictedNode())...)
	case e.newPoolAutoscales():
		e.candidates = append(e.candidates, e.inEachZone(e.candidates[0])...)
	}
	return e.candidates
}

// predictedNode has what all old nodes share, with the changes that the variables ask for.
func (e *evaluation) predictedNode() *corev1.Node {
	node := commonNode(e.Observation.NodesOf(e.oldName()))
	old, shape := e.oldShape(), e.newShape()
	node.Name = "aks-" + e.newName()
	for key := range old.Labels {
		delete(node.Labels, key)
	}
	maps.Copy(node.Labels, shape.Labels)
	for key, value := range map[string]string{
		nodepool.Label: e.newName(), "agentpool": e.newName(), corev1.LabelHostname: node.Name,
		corev1.LabelInstanceTypeStable: shape.VMSize, corev1.LabelInstanceType: shape.VMSize,
	} {
		if value != "" {
			node.Labels[key] = value
		}
	}
	if !slices.Equal(old.Taints, shape.Taints) {
		dropped := parseTaints(old.Taints)
		node.Spec.Taints = slices.DeleteFunc(node.Spec.Taints, func(taint corev1.Taint) bool { return hasTaint(dropped, taint) })
		node.Spec.Taints = append(node.Spec.Taints, parseTaints(shape.Taints)...)
	}
	if shape.OSSKU != old.OSSKU && shape.OSSKU != "" {
		setOS(node, shape)
	}
	if shape.IsSpot() || old.IsSpot() {
		setPriority(node, shape)
	}
	return node
}

func setOS(node *corev1.Node, shape nodepool.Shape) {
	distribution := strings.TrimRight(shape.OSSKU, "0123456789")
	node.Labels[corev1.LabelOSStable], node.Labels[osSKULabel] = string(corev1.Linux), distribution
	if shape.IsWindows() {
		node.Labels[corev1.LabelOSStable], node.Labels[osSKULabel] = string(corev1.Windows), shape.OSSKU
	}
	node.Labels[requestedOSSKULabel], node.Labels[effectiveOSSKULabel] = shape.OSSKU, shape.OSSKU
	if distribution == shape.OSSKU {
		// AKS chooses the version.
		delete(node.Labels, effectiveOSSKULabel)
	}
}

func setPriority(node *corev1.Node, shape nodepool.Shape) {
	node.Spec.Taints = slices.DeleteFunc(node.Spec.Taints, func(taint corev1.Taint) bool { return taint.MatchTaint(&spotTaint) })
	delete(node.Labels, spotTaint.Key)
	node.Labels[priorityLabel] = "regular"
	if shape.IsSpot() {
		node.Spec.Taints = append(node.Spec.Taints, spotTaint)
		node.Labels[spotTaint.Key], node.Labels[priorityLabel] = spotTaint.Value, spotTaint.Value
	}
}

func commonNode(nodes []*corev1.Node) *corev1.Node {
	common := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{}}}
	if len(nodes) > 0 {
		maps.Copy(common.Labels, nodes[0].Labels)
		common.Spec.Taints = lastingTaints(nodes[0])
	}
	for _, node := range nodes {
		maps.DeleteFunc(common.Labels, func(key, value string) bool {
			other, found := node.Labels[key]
			return !found || other != value
		})
		common.Spec.Taints = slices.DeleteFunc(common.Spec.Taints, func(taint corev1.Taint) bool { return !hasTaint(node.Spec.Taints, taint) })
	}
	return common
}

func hasTaint(taints []corev1.Taint, taint corev1.Taint) bool {
	return slices.ContainsFunc(taints, func(other corev1.Taint) bool { return other.MatchTaint(&taint) })
}

func parseTaints(texts []string) []corev1.Taint {
	var taints []corev1.Taint
	for _, text := range texts {
		pair, effect, _ := strings.Cut(text, ":")
		key, value, _ := strings.Cut(pair, "=")
		taints = append(taints, corev1.Taint{Key: key, Value: value, Effect: corev1.TaintEffect(effect)})
	}
	return taints
}

func (e *evaluation) inEachZone(model *corev1.Node) []*corev1.Node {
	var nodes []*corev1.Node
	for _, zone := range e.newZones() {
		node := model.DeepCopy()
		for _, label := range []string{corev1.LabelTopologyZone, corev1.LabelFailureDomainBetaZone, diskZoneLabel} {
			node.Labels[label] = zone
		}
		nodes = append(nodes, node)
	}
	return nodes
}

// newZones returns the new pool's zones as its nodes will name them. A pool without zones has the empty one.
func (e *evaluation) newZones() []string {
	var zones []string
	numbers := e.newShape().Zones
	for _, number := range numbers {
		zones = append(zones, e.Cluster.Azure.Region+"-"+number)
	}
	if len(numbers) == 0 && len(e.oldShape().Zones) == 0 {
		// The class may set zones without the variable.
		for _, node := range e.Observation.NodesOf(e.oldName()) {
			if zone := node.Labels[corev1.LabelTopologyZone]; strings.Contains(zone, "-") && !slices.Contains(zones, zone) {
				zones = append(zones, zone)
			}
		}
	}
	if len(zones) == 0 {
		return []string{""}
	}
	return zones
}
