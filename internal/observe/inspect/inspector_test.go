package inspect_test

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/client/azure"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
	"github.com/capz-sluice/sluice/internal/observe/inspect"
	"github.com/capz-sluice/sluice/test/aks"
)

// forbidden is a management cluster that lets nothing be read.
type forbidden struct{ client.Reader }

func (forbidden) Get(context.Context, client.ObjectKey, client.Object, ...client.GetOption) error {
	return errors.New(`cannot get resource "secrets"`)
}

func blindInspector(t *testing.T, noAzure bool) (*inspect.Inspector, *fleet.Member) {
	nowhere := aks.Memory{Handler: http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) { t.Errorf("%s was called", request.URL) })}
	return inspect.New(forbidden{}, inspect.Options{NoAzure: noAzure, Azure: azure.Options{Transport: nowhere.HTTP()}}), &fleet.Member{Cluster: &fleet.Cluster{
		Identity: fleet.Identity{Key: fleet.Key{Namespace: "shop", Name: "checkout"}},
		Azure:    fleet.AzureCluster{ResourceID: "/subscriptions/s/resourceGroups/shop/providers/Microsoft.ContainerService/managedClusters/checkout"},
	}}
}

func TestWhatCannotBeReadNeverPasses(t *testing.T) {
	inspector, member := blindInspector(t, false)
	if cause := inspector.Health(t.Context(), member.Cluster).Trouble(member.Cluster, nil, version.Version{}); cause.Reason != api.ReasonCouldNotCheck {
		t.Errorf("health: got %v", cause)
	}
	if images := inspector.Images(t.Context(), member.Cluster); images.Latest != nil || !strings.Contains(images.Error, "shop/aso-credential") {
		t.Errorf("images: got %+v", images)
	}
	member.Preflight = inspector.Preflight(t.Context(), member.Cluster)
	unchecked := map[api.FindingName]bool{}
	for _, finding := range fleet.Findings(member, fleet.FindingContext{Target: version.Of("1.35.2")}) {
		unchecked[finding.Name] = finding.Blocks() && finding.Verdict == fleet.CouldNotCheck && strings.Contains(finding.Message, `cannot get resource "secrets"`)
	}
	for _, name := range []api.FindingName{fleet.AutoUpgradeChannel, fleet.BlockingDisruptionBudget, fleet.DeprecatedAPIUsage, fleet.InsufficientQuota, fleet.RebootInProgress} {
		if !unchecked[name] {
			t.Errorf("%s does not block and name the missing permission", name)
		}
	}
	if member.Preflight.WindowsError == "" {
		t.Error("the windows count as open")
	}
}

func TestWithoutAzureAccessOnlyImagesAreAnError(t *testing.T) {
	inspector, member := blindInspector(t, true)
	if health := inspector.Health(t.Context(), member.Cluster); health.Azure != nil || health.AzureError != "" || !strings.Contains(health.NodesError, "shop/checkout-kubeconfig") {
		t.Errorf("health: got %+v", health)
	}
	if p := inspector.Preflight(t.Context(), member.Cluster); !p.NoAzure || p.WindowsError+p.Azure.Error+p.Quota.Error != "" {
		t.Errorf("preflight: got %+v", p)
	}
	if images := inspector.Images(t.Context(), member.Cluster); !strings.Contains(images.Error, "--azure-access=false") {
		t.Errorf("images: got %+v", images)
	}
}
