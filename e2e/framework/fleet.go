package framework

import (
	"cmp"
	"fmt"
	"maps"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/rand"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	sluicev1 "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/test/aks"
	"github.com/capz-sluice/sluice/test/promises"
	"github.com/capz-sluice/sluice/test/sandbox"
)

// FleetLabel is on each of a Fleet's clusters, with the fleet's name.
const FleetLabel = "fleet"

// Fleet is one spec's share of the environment. Everything whose name begins with the fleet's is deleted when the spec ends.
//
// Its methods take, and its log gives, a cluster's short name: "dev" for the Cluster "fx7k2p-dev".
type Fleet struct {
	// Name is unique. It also names the fleet's strategy, and its own Azure region.
	Name string

	namespaces map[string]string
	faults     []aks.Fault
	crashes    int
}

// Cluster is a cluster for Fleet.Create. Its Name is the short one, and its Region the fleet's by default.
type Cluster = sandbox.ClusterSpec

// Member returns a cluster in the group that its name gives, less a number: "prod-2" is labelled sluice.dev/group=prod.
func Member(name, version string) Cluster {
	return Cluster{Name: name, Version: version, Labels: map[string]string{sluicev1.GroupLabel: strings.TrimRight(name, "-0123456789")}}
}

// NewFleet returns an empty fleet. Call it in an It, a BeforeEach or a BeforeAll.
func NewFleet() *Fleet {
	GinkgoHelper()
	f := FleetNamed("f" + rand.String(5))
	f.crashes = sluiceCrashes()
	DeferCleanup(f.tearDown)
	return f
}

// FleetNamed returns an empty fleet that the spec clears away itself.
func FleetNamed(name string) *Fleet { return &Fleet{Name: name, namespaces: map[string]string{}} }

// Named returns the full name of one of the fleet's objects.
func (f *Fleet) Named(short string) string { return f.Name + "-" + short }

// Key returns the namespace and full name of a cluster.
func (f *Fleet) Key(cluster string) client.ObjectKey {
	return client.ObjectKey{Namespace: cmp.Or(f.namespaces[cluster], sandbox.DefaultNamespace), Name: f.Named(cluster)}
}

// Selector selects the fleet's clusters.
func (f *Fleet) Selector() metav1.LabelSelector {
	return metav1.LabelSelector{MatchLabels: map[string]string{FleetLabel: f.Name}}
}

// Create makes clusters side by side, and returns when each can be upgraded.
func (f *Fleet) Create(clusters ...Cluster) {
	GinkgoHelper()
	specs := make([]sandbox.ClusterSpec, len(clusters))
	for i, spec := range clusters {
		f.namespaces[spec.Name] = spec.Namespace
		labels := f.Selector().MatchLabels
		maps.Copy(labels, spec.Labels)
		spec.Name, spec.Region, spec.Labels = f.Named(spec.Name), cmp.Or(spec.Region, f.Name), labels
		specs[i] = spec
	}
	Expect(Env.CreateClusters(ctx, specs...)).To(Succeed())
}

// Add tells the fleet where one of its clusters is that Create did not make.
func (f *Fleet) Add(cluster, namespace string) { f.namespaces[cluster] = namespace }

// Cluster reads a Cluster.
func (f *Fleet) Cluster(name string) *clusterv1.Cluster {
	GinkgoHelper()
	var cluster clusterv1.Cluster
	Expect(Client.Get(ctx, f.Key(name), &cluster)).To(Succeed())
	return &cluster
}

// TryEdit changes a Cluster by a merge patch, and returns the API server's answer.
func (f *Fleet) TryEdit(name string, edit func(*clusterv1.Cluster)) error {
	GinkgoHelper()
	cluster := f.Cluster(name)
	patch := client.MergeFrom(cluster.DeepCopy())
	edit(cluster)
	return Client.Patch(ctx, cluster, patch)
}

// TryBump sets a Cluster's spec.topology.version once, and returns the API server's answer.
func (f *Fleet) TryBump(name, version string) error {
	cluster := &clusterv1.Cluster{ObjectMeta: metav1.ObjectMeta{Namespace: f.Key(name).Namespace, Name: f.Named(name)}}
	return Client.Patch(ctx, cluster, client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"spec":{"topology":{"version":%q}}}`, version)))
}

// Bump sets the version of clusters, and retries while CAPI says that it cannot be changed yet.
func (f *Fleet) Bump(version string, clusters ...string) {
	GinkgoHelper()
	for _, name := range clusters {
		Eventually(func() error {
			err := f.TryBump(name, version)
			if err != nil && !strings.Contains(err.Error(), "version cannot be changed") {
				return StopTrying("the bump was refused").Wrap(err)
			}
			return err
		}).Should(Succeed())
	}
}

// AwaitVersion waits until the log shows clusters at a version, control plane and pools, and CAPI has caught up.
func (f *Fleet) AwaitVersion(version string, clusters ...string) {
	GinkgoHelper()
	Eventually(func() []error { return promises.Reached(version, clusters...)(f.Log()) }).Should(BeEmpty())
	f.AwaitRest(clusters...)
}

// AwaitRest waits until clusters are at their topology's version with nothing pending.
func (f *Fleet) AwaitRest(clusters ...string) {
	GinkgoHelper()
	for _, name := range clusters {
		Eventually(Env.CheckCluster).WithArguments(ctx, f.Key(name)).Should(Succeed())
	}
}

// Log returns the simulator's log for the fleet's clusters, under their short names.
func (f *Fleet) Log() aks.Log {
	GinkgoHelper()
	var own aks.Log
	for _, event := range must(Azure.Log(ctx)) {
		if short, ok := strings.CutPrefix(event.Cluster, f.Named("")); ok {
			event.Cluster = short
			own = append(own, event)
		}
	}
	return own
}

// Upgrades returns every event of a Kubernetes or node image upgrade in the log. It is empty if nothing has reached Azure.
func (f *Fleet) Upgrades() aks.Log {
	GinkgoHelper()
	return f.Log().Where(func(e aks.Event) bool { return e.Operation == aks.Upgrade || e.Operation == aks.NodeImage })
}

// ExpectPromises fails the spec if the log shows a skip, or a breach of the other promises.
func (f *Fleet) ExpectPromises(kept ...promises.Promise) {
	GinkgoHelper()
	Expect(promises.Check(f.Log(), kept...)).To(Succeed())
}

// InAzure returns the truth about a cluster, whatever Azure shows.
func (f *Fleet) InAzure(cluster string) aks.ClusterStatus {
	GinkgoHelper()
	return must(Azure.Cluster(ctx, f.Named(cluster)))
}

// Inject starts a fault on "CLUSTER" or "CLUSTER/POOL", or with "" on the fleet's whole region.
func (f *Fleet) Inject(target string, kind aks.FaultKind) {
	GinkgoHelper()
	fault := f.fault(target, kind)
	Expect(Azure.Inject(ctx, fault)).To(Succeed())
	f.faults = append(f.faults, fault)
}

// Cure ends a fault.
func (f *Fleet) Cure(target string, kind aks.FaultKind) {
	GinkgoHelper()
	Expect(Azure.Clear(ctx, f.fault(target, kind))).To(Succeed())
}

func (f *Fleet) fault(target string, kind aks.FaultKind) aks.Fault {
	GinkgoHelper()
	if target == "" {
		return aks.Fault{Kind: kind, Target: aks.Target{Region: f.Name}}
	}
	return aks.Fault{Kind: kind, Target: must(aks.ParseTarget(f.Named(target)))}
}
