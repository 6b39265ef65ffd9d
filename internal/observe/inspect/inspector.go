// Package inspect observes clusters, from Azure and from the inside, for the manager and the plugin alike. Its clients cannot write.
package inspect

import (
	"context"
	"fmt"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capz-sluice/sluice/internal/client/azure"
	"github.com/capz-sluice/sluice/internal/client/memo"
	"github.com/capz-sluice/sluice/internal/client/workload"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

const (
	healthTimeout = 30 * time.Second
	// deepTimeout leaves time to queue for the subscription's request limit.
	deepTimeout  = 90 * time.Second
	selfLifetime = time.Hour
)

// NoAzureAccess says why something is not known where Azure is not read.
const NoAzureAccess = "Sluice runs with --azure-access=false"

// Options configure an Inspector.
type Options struct {
	// NoAzure leaves Azure alone: only ASO's status and the nodes are then read.
	NoAzure bool
	Azure   azure.Options
}

// Inspector observes clusters. Its observations end in bounded time, and report what they could not read instead of failing.
type Inspector struct {
	// Azure is nil where Sluice has no access to it.
	Azure     *azure.Client
	Workloads *workload.Connector

	management client.Reader
	// systemUIDs are those of kube-system, which tells one cluster from another. The zero key is the management cluster.
	systemUIDs *memo.Cache[clusterID, types.UID]
}

type clusterID struct {
	key fleet.Key
	uid types.UID
}

// New returns an Inspector that gets Secrets and the kube-system namespace through an uncached reader.
func New(management client.Reader, options Options) *Inspector {
	i := &Inspector{management: management, systemUIDs: memo.New[clusterID, types.UID](selfLifetime)}
	var entra workload.Entra
	if !options.NoAzure {
		i.Azure = azure.NewClient(management, options.Azure)
		entra = i.Azure
	}
	i.Workloads = workload.NewConnector(management, entra)
	return i
}

// Health reads the cluster's state in Azure, and then its nodes: one request each.
func (i *Inspector) Health(ctx context.Context, cluster *fleet.Cluster) *fleet.Health {
	health := &fleet.Health{Time: time.Now()}
	// Azure is read first, so that the nodes are never from before an operation that Azure calls finished.
	if i.Azure != nil {
		ctx, cancel := context.WithTimeout(ctx, healthTimeout)
		defer cancel()
		health.Azure, health.AzureError = described(i.Azure.State(ctx, cluster))
	}
	if health.Stopped() {
		health.NodesError = "the cluster is stopped"
		return health
	}
	ctx, cancel := context.WithTimeout(ctx, healthTimeout)
	defer cancel()
	health.Nodes, health.NodesError = described(workload.Read(ctx, i.Workloads, cluster, func(inside workload.Reader, ctx context.Context) (*fleet.NodeState, error) {
		self, err := i.isSelf(ctx, cluster, inside)
		if err != nil {
			return nil, err
		}
		nodes, err := inside.Nodes(ctx)
		nodes.Self = self
		return nodes, err
	}))
	return health
}

func (i *Inspector) isSelf(ctx context.Context, cluster *fleet.Cluster, inside workload.Reader) (bool, error) {
	own, err := i.systemUIDs.Get(ctx, clusterID{}, func() (types.UID, error) {
		namespace := &corev1.Namespace{}
		err := i.management.Get(ctx, client.ObjectKey{Name: metav1.NamespaceSystem}, namespace)
		return namespace.UID, err
	})
	if err != nil {
		return false, fmt.Errorf("reading the management cluster's namespace kube-system: %w", err)
	}
	theirs, err := i.systemUIDs.Get(ctx, clusterID{cluster.Key, cluster.UID}, func() (types.UID, error) { return inside.SystemUID(ctx) })
	return own == theirs, err
}

// Preflight gathers the facts that fleet.Findings assesses, and the cluster's maintenance windows.
func (i *Inspector) Preflight(ctx context.Context, cluster *fleet.Cluster) *fleet.Preflight {
	p := &fleet.Preflight{Time: time.Now(), NoAzure: i.Azure == nil}
	ctx, cancel := context.WithTimeout(ctx, deepTimeout)
	defer cancel()
	var reads sync.WaitGroup
	reads.Go(func() {
		p.Budgets = reading(workload.Read(ctx, i.Workloads, cluster, workload.Reader.BlockingBudgets))
		p.Kured = reading(workload.Read(ctx, i.Workloads, cluster, workload.Reader.Kureds))
		p.DeprecatedAPIs = reading(workload.Read(ctx, i.Workloads, cluster, workload.Reader.DeprecatedAPIs))
	})
	if i.Azure != nil {
		// The call that may have to queue goes first, so that the others are fresh.
		p.Windows, p.WindowsError = described(i.Azure.Windows(ctx, cluster))
		p.Azure = reading(i.Azure.State(ctx, cluster))
		p.Quota = reading(i.Azure.Quota(ctx, cluster))
		if state := p.Azure.Value; state != nil {
			p.FreeAddresses = reading(i.Azure.FreeAddresses(ctx, cluster, state))
		}
	}
	reads.Wait()
	return p
}

// Images reads the image that each pool has, and the newest that it can go to.
func (i *Inspector) Images(ctx context.Context, cluster *fleet.Cluster) *fleet.Images {
	images := &fleet.Images{Time: time.Now()}
	if i.Azure == nil {
		images.Error = NoAzureAccess + ", and only Azure knows the newest node images"
		return images
	}
	ctx, cancel := context.WithTimeout(ctx, deepTimeout)
	defer cancel()
	state, err := i.Azure.State(ctx, cluster)
	if err == nil {
		images.Latest, err = i.Azure.LatestImages(ctx, cluster, state)
	}
	if err != nil {
		images.Error = err.Error()
		return images
	}
	images.Current = make(map[string]version.Image, len(state.Pools))
	for _, pool := range state.Pools {
		images.Current[pool.Name] = pool.Image
	}
	return images
}

func described[Value any](value Value, err error) (Value, string) {
	if err != nil {
		return value, err.Error()
	}
	return value, ""
}

func reading[Value any](value Value, err error) fleet.Reading[Value] {
	var r fleet.Reading[Value]
	r.Value, r.Error = described(value, err)
	return r
}
