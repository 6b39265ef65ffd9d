// Package realtypes decodes objects into CAPZ's and ASO's own types, so that tests can check what Sluice reads and writes against them.
// Only tests import it: it adds megabytes to a program.
package realtypes

import (
	"encoding/json"
	"fmt"

	aks "github.com/Azure/azure-service-operator/v2/api/containerservice/v1api20250801"
	resources "github.com/Azure/azure-service-operator/v2/api/resources/v1api20200601"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	infrav1 "sigs.k8s.io/cluster-api-provider-azure/api/v1beta1"
	bootstrapv1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
)

// Scheme has the kinds of CAPI, CAPZ and ASO that an AKS cluster consists of.
var Scheme = runtime.NewScheme()

func init() {
	builder := runtime.NewSchemeBuilder(clusterv1.AddToScheme, bootstrapv1.AddToScheme, infrav1.AddToScheme, aks.AddToScheme, resources.AddToScheme)
	utilruntime.Must(builder.AddToScheme(Scheme))
}

// Check fails if an object has a field that its real type lacks, or has with another type.
// It checks the ASO objects inside a CAPZ object too.
func Check(object any) error {
	text, err := json.Marshal(object)
	if err != nil {
		return err
	}
	decoded, kind, err := serializer.NewCodecFactory(Scheme, serializer.EnableStrict).UniversalDeserializer().Decode(text, nil, nil)
	if err != nil {
		return fmt.Errorf("%v: %w", kind, err)
	}
	for _, resource := range embedded(decoded) {
		if err := Check(resource); err != nil {
			return fmt.Errorf("%s: %w", kind.Kind, err)
		}
	}
	return nil
}

func embedded(decoded runtime.Object) []runtime.RawExtension {
	switch object := decoded.(type) {
	case *infrav1.AzureASOManagedControlPlane:
		return object.Spec.Resources
	case *infrav1.AzureASOManagedMachinePool:
		return object.Spec.Resources
	case *infrav1.AzureASOManagedClusterTemplate:
		return object.Spec.Template.Spec.Resources
	case *infrav1.AzureASOManagedControlPlaneTemplate:
		return object.Spec.Template.Spec.Resources
	case *infrav1.AzureASOManagedMachinePoolTemplate:
		return object.Spec.Template.Spec.Resources
	}
	return nil
}
