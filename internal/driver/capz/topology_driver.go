package capz

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capz-sluice/sluice/internal/driver"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// topologyDriver takes the clusters that have a ClusterClass.
// It writes only the Cluster's topology. CAPI hands the change down, and calls Sluice's hooks on the way.
type topologyDriver struct{ aksDriver }

// Recognize also takes a new Cluster whose control plane CAPI has not made yet, so that it is held from the start.
func (topologyDriver) Recognize(cluster *clusterv1.Cluster) (ok bool, whyNot string) {
	switch {
	case !cluster.Spec.Topology.IsDefined():
		return false, ""
	case cluster.Spec.ControlPlaneRef.IsDefined() && !isAKS(cluster):
		return false, notAKS(cluster)
	case version.Of(cluster.Spec.Topology.Version).IsZero():
		return false, fmt.Sprintf("The cluster's version %q is not one of AKS's", cluster.Spec.Topology.Version)
	}
	return true, ""
}

// Describe follows the references from the Cluster through CAPZ's objects to ASO's.
func (topologyDriver) Describe(ctx context.Context, from driver.Source, cluster *clusterv1.Cluster, namespace *corev1.Namespace, into *fleet.Cluster) error {
	g := gatherer{source: from, objects: objects{cluster: cluster, namespace: namespace}}
	if class := (&clusterv1.ClusterClass{}); g.require(ctx, cluster.GetClassKey(), clusterv1.ClusterClassKind, class) {
		g.class, into.Class = class, describeClass(class)
	}
	if err := g.gather(ctx); err != nil {
		return err
	}
	g.describe(into)
	into.Desired, into.DesiredOwner = version.Of(cluster.Spec.Topology.Version), clusterVersion.gitOpsOwner(cluster)
	into.ClassRef = describeClassRef(cluster)
	into.UpgradeOpen, into.SettingBack = upgradeOpen(cluster), cluster.Annotations[skipVersionCheck] == setBySluice
	return nil
}

func (topologyDriver) SetPoolVersion(context.Context, client.Client, *fleet.Cluster, string, version.Version) error {
	return errors.New("only CAPI hands a version to a pool in a topology")
}
