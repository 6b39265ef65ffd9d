package capz

import (
	"context"
	"fmt"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/types"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimev1 "sigs.k8s.io/cluster-api/api/runtime/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Provider is the value of the label that clusterctl's providers carry.
type Provider string

// The providers that an installation of Sluice consists of.
const (
	CoreProvider   Provider = "cluster-api"
	AzureProvider  Provider = "infrastructure-azure"
	SluiceProvider Provider = "runtime-extension-sluice"
)

// Manager returns the Deployment of a provider's manager, or nil if it has none in this cluster.
func Manager(ctx context.Context, reader client.Reader, provider Provider) (*appsv1.Deployment, error) {
	var deployments appsv1.DeploymentList
	if err := reader.List(ctx, &deployments, client.MatchingLabels{clusterv1.ProviderNameLabel: string(provider)}); err != nil {
		return nil, err
	}
	for i := range deployments.Items {
		// CAPZ brings ASO along under its own label.
		if !strings.HasPrefix(deployments.Items[i].Name, "azureserviceoperator") {
			return &deployments.Items[i], nil
		}
	}
	return nil, nil
}

// CheckTopologyGate asks CAPI, by an empty dry run on a ClusterClass, whether ClusterTopology is on.
// It is not known where there is no class to ask with.
func CheckTopologyGate(ctx context.Context, live client.Client) (on, known bool, err error) {
	var classes clusterv1.ClusterClassList
	if err := live.List(ctx, &classes, client.Limit(1)); err != nil || len(classes.Items) == 0 {
		return false, false, err
	}
	err = live.Patch(ctx, &classes.Items[0], client.RawPatch(types.MergePatchType, []byte("{}")), client.DryRunAll)
	if err != nil && strings.Contains(err.Error(), "ClusterTopology feature") {
		return false, true, nil
	}
	return err == nil, err == nil, err
}

// ExtensionTrust returns the CA by which CAPI trusts an extension, and the Secret that it is injected from, if one is named.
func ExtensionTrust(ctx context.Context, reader client.Reader, name string) (caBundle []byte, secret client.ObjectKey, err error) {
	config := &runtimev1.ExtensionConfig{}
	if err := reader.Get(ctx, client.ObjectKey{Name: name}, config); err != nil {
		return nil, secret, fmt.Errorf("reading ExtensionConfig %q: %w", name, err)
	}
	secret.Namespace, secret.Name, _ = strings.Cut(config.Annotations[runtimev1.InjectCAFromSecretAnnotation], "/")
	return config.Spec.ClientConfig.CABundle, secret, nil
}
