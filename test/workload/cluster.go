package workload

import (
	"context"
	"fmt"
	"time"

	storagev1beta1 "k8s.io/api/storage/v1beta1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/capz-sluice/sluice/test/aks"
	"github.com/capz-sluice/sluice/test/internal/loopback"
)

// The fault aks.DeprecatedAPI writes a VolumeAttributesClass through this API.
// The API server's metric then says that Kubernetes 1.37 removes it.
const deprecatedAPI = "storage.k8s.io/v1beta1"

// cluster is the aks.Workload of one cluster. Whatever else stands in for a part of Kubernetes
// belongs here beside kubelets: started by Farm.Start, told of the nodes by Sync, and stopped by Release.
type cluster struct {
	farm       *Farm
	server     *server
	front      *loopback.Forwarder
	kubeconfig []byte
	kubelets   *kubelets
	// stopPods ends the stand-ins that run pods, and waits for them.
	stopPods func()

	// stopDeprecatedAPI is set while a client keeps using that API.
	stopDeprecatedAPI func()
}

func (c *cluster) Kubeconfig() []byte { return c.kubeconfig }

// runPods starts what a cluster needs to have pods.
func (c *cluster) runPods(ctx context.Context) error {
	logs, port, err := serveLogs(ctx, c.server.client)
	if err != nil {
		return err
	}
	stop := runPods(c.server.client, func(ctx context.Context) (func(), error) { return c.farm.startJobControllers(ctx, c.server) })
	c.kubelets.port, c.stopPods = port, func() {
		stop()
		logs.Close()
	}
	return nil
}

func (c *cluster) Sync(ctx context.Context, state aks.WorkloadState) error {
	c.front.SetReachable(state.Reachable)
	if err := c.syncDeprecatedAPIUse(ctx, state.UsesDeprecatedAPI); err != nil {
		return err
	}
	return c.kubelets.sync(ctx, state.Nodes)
}

func (c *cluster) syncDeprecatedAPIUse(ctx context.Context, used bool) error {
	if inUse := c.stopDeprecatedAPI != nil; used == inUse || c.server.process == nil {
		return nil
	}
	if !used {
		c.stopDeprecatedAPI() // the metric stays until the server restarts, as on AKS
		c.stopDeprecatedAPI = nil
		return nil
	}
	classes := c.server.client.StorageV1beta1().VolumeAttributesClasses()
	class := &storagev1beta1.VolumeAttributesClass{
		ObjectMeta: metav1.ObjectMeta{GenerateName: "legacy-"}, DriverName: "disk.csi.azure.com", Parameters: map[string]string{"skuName": "PremiumV2_LRS"},
	}
	if _, err := classes.Create(ctx, class, metav1.CreateOptions{}); err != nil {
		return fmt.Errorf("using %s: %w", deprecatedAPI, err)
	}
	ctx, c.stopDeprecatedAPI = context.WithCancel(context.WithoutCancel(ctx))
	go wait.UntilWithContext(ctx, func(ctx context.Context) { _, _ = classes.List(ctx, metav1.ListOptions{}) }, time.Second)
	return nil
}

func (c *cluster) Release() {
	c.front.Close()
	c.stopPods()
	if c.stopDeprecatedAPI != nil {
		c.stopDeprecatedAPI()
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	if c.kubelets.sync(ctx, nil) != nil {
		c.server.stop()
		return
	}
	c.farm.giveBack(ctx, c.server)
}
