package metrics

import (
	"strconv"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/api/meta"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// series is a gauge with its labels, of which none here has more than three.
type series struct {
	desc   *prometheus.Desc
	labels [3]string
	length int
}

type tally map[series]int64

func (t tally) add(desc *prometheus.Desc, labels ...string) {
	key := series{desc: desc}
	key.length = copy(key.labels[:], labels)
	t[key]++
}

func (s scrape) clusters(all []*fleet.Cluster, strategies []api.UpdateStrategy, objects []api.VersionCatalog) {
	for i := range objects {
		s.set(catalogReady, oneIf(meta.IsStatusConditionTrue(objects[i].Status.Conditions, api.ReadyCondition)), objects[i].Name)
	}
	placer, catalogs, counts := fleet.NewPlacer(strategies), version.NewCatalogs(objects), tally{}
	for _, cluster := range all {
		for _, strategy := range placer.Place(&cluster.Identity).Strategies {
			counts.addCluster(strategy, cluster, catalogs[cluster.Azure.Region])
		}
	}
	for key, count := range counts {
		s.set(key.desc, count, key.labels[:key.length]...)
	}
}

func (t tally) addCluster(strategy string, cluster *fleet.Cluster, catalog *version.Catalog) {
	running := oldestReported(cluster)
	minor, support := minorOf(running), fleet.SupportOf(running, cluster.Settings.LongTermSupport, catalog)
	t.add(clusters, strategy, minor, string(support.Status))
	for i := range cluster.Pools {
		t.add(nodePools, strategy, minorOf(cluster.Pools[i].Reported), string(cluster.Pools[i].Image))
	}
	if support.Status == fleet.SupportUnknown {
		return
	}
	t.add(clustersBehind, strategy, strconv.Itoa(support.MinorsBehind))
	if !support.PatchSupported {
		t.add(clustersOnOldPatch, strategy, minor)
	}
	if _, err := support.PathFrom(running, &cluster.Class, catalog); err != nil {
		t.add(clustersWithoutPath, strategy, minor)
	}
}

func minorOf(v version.Version) string {
	if v.IsZero() {
		return "unknown"
	}
	return v.Minor.String()
}

// oldestReported goes by Azure's word, since asking for a version does not bring a cluster back into support.
func oldestReported(cluster *fleet.Cluster) version.Version {
	oldest := cluster.ControlPlane.Reported
	for i := range cluster.Pools {
		if reported := cluster.Pools[i].Reported; !reported.IsZero() && reported.Less(oldest) {
			oldest = reported
		}
	}
	return oldest
}
