package adopt

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/cli/importer"
	"github.com/capz-sluice/sluice/internal/model/version"
	"github.com/capz-sluice/sluice/internal/model/window"
)

const (
	className            = "aks-adopted"
	credentialAnnotation = "serviceoperator.azure.com/credential-from"
)

// adoption describes one cluster.
type adoption struct {
	source
	options Options
	notes   *importer.Notes
}

// embedded is the value of a variable that holds an ASO object.
type embedded struct {
	APIVersion string         `json:"apiVersion"`
	Spec       map[string]any `json:"spec"`
}

// embed copies an object's spec, without the fields that the class or CAPZ fills in.
func embed(o object, without ...string) embedded {
	spec, _ := o.DeepCopy().Object["spec"].(map[string]any)
	if spec == nil {
		spec = map[string]any{}
	}
	spec["azureName"] = o.azureName()
	for _, field := range without {
		delete(spec, field)
	}
	return embedded{APIVersion: o.GetAPIVersion(), Spec: spec}
}

func variable[Value string | embedded | []embedded](name string, value Value) clusterv1.ClusterVariable {
	raw, _ := json.Marshal(value) // it was read from JSON
	return clusterv1.ClusterVariable{Name: name, Value: apiextensionsv1.JSON{Raw: raw}}
}

func (a *adoption) describe() (*clusterv1.Cluster, importer.Cluster, error) {
	location := a.cluster.text("spec", "location")
	if location == "" {
		return nil, importer.Cluster{}, errors.New("its manifest has no spec.location")
	}
	group, err := a.resourceGroup()
	if err != nil {
		return nil, importer.Cluster{}, err
	}
	running, err := a.version()
	if err != nil {
		return nil, importer.Cluster{}, err
	}
	pools, err := a.topologyPools(running)
	if err != nil {
		return nil, importer.Cluster{}, err
	}
	for _, o := range a.maintenance {
		if err := checkWindow(o); err != nil {
			return nil, importer.Cluster{}, fmt.Errorf("the window of %s cannot be read: %w", o.azureName(), err)
		}
	}
	name := cmp.Or(a.options.Name, importer.Name(a.cluster.azureName(), "adopted"))
	cluster := &clusterv1.Cluster{
		TypeMeta:   metav1.TypeMeta{APIVersion: clusterv1.GroupVersion.String(), Kind: clusterv1.ClusterKind},
		ObjectMeta: metav1.ObjectMeta{Name: name, Namespace: cmp.Or(a.options.Namespace, a.cluster.GetNamespace()), Labels: a.labels()},
		Spec: clusterv1.ClusterSpec{Topology: clusterv1.Topology{
			ClassRef:  clusterv1.ClusterClassRef{Name: className},
			Version:   running.String(),
			Variables: a.variables(name, group),
			Workers:   clusterv1.WorkersTopology{MachinePools: pools},
		}},
	}
	a.warn()
	return cluster, importer.Cluster{
		Name: importer.Fact(a.cluster.azureName()), ResourceGroup: importer.Fact(group), Location: importer.Region(location),
		Version: importer.Fact(strings.TrimPrefix(running.String(), "v")), Group: importer.Fact(cluster.Labels[api.GroupLabel]),
	}, nil
}

// checkWindow refuses a maintenance window that would keep Sluice from ever upgrading the cluster.
func checkWindow(configuration object) error {
	fields := configuration.field("spec", "maintenanceWindow")
	if fields == nil {
		return nil // the configuration "default" may have times of the week instead
	}
	spec := window.MaintenanceSpec{StartDate: "2000-01-01"} // Azure fills in a date that is left out
	text, _ := json.Marshal(fields)                         // it was read from JSON
	if err := json.Unmarshal(text, &spec); err != nil {
		return err
	}
	_, err := window.Maintenance(spec)
	return err
}

// labels keeps those of asoctl's --label, and drops those that ASO and CAPI put on a live object.
func (a *adoption) labels() map[string]string {
	labels := map[string]string{}
	for key, value := range a.cluster.GetLabels() {
		if !strings.Contains(key, "serviceoperator.azure.com/") && !strings.Contains(key, "cluster.x-k8s.io/") {
			labels[key] = value
		}
	}
	maps.Copy(labels, a.options.Labels)
	return labels
}

func (a *adoption) variables(name, group string) []clusterv1.ClusterVariable {
	cluster := embed(a.cluster, "kubernetesVersion", "agentPoolProfiles", "owner")
	if id := a.cluster.text("spec", "owner", "armId"); id != "" {
		cluster.Spec["owner"] = map[string]any{"armId": id}
	}
	if a.cluster.field("spec", "disableLocalAccounts") == true && a.cluster.field("spec", "operatorSpec", "secrets", "userCredentials") == nil {
		// CAPZ would ask for the admin credential, which such a cluster does not have. It adds a token to this one.
		destination := map[string]any{"name": name + "-user-kubeconfig", "key": "value"}
		_ = unstructured.SetNestedMap(cluster.Spec, destination, "operatorSpec", "secrets", "userCredentials") // ASO refuses an operatorSpec that is no object
		a.notes.Addf("%s has its local accounts disabled, so ASO's identity needs a role in the cluster, such as Azure Kubernetes Service RBAC Cluster Admin.", a.cluster.azureName())
	}
	policy := "detach-on-delete"
	if a.options.DeleteWithCluster {
		policy = "manage"
	}
	variables := []clusterv1.ClusterVariable{variable("resourceGroup", group), variable("reconcilePolicy", policy)}
	if secret := cmp.Or(a.options.CredentialSecret, a.cluster.GetAnnotations()[credentialAnnotation]); secret != "" {
		variables = append(variables, variable("credentialSecretName", secret))
	}
	variables = append(variables, variable("managedCluster", cluster))
	var windows []embedded
	for _, o := range a.maintenance {
		windows = append(windows, embed(o, "owner"))
	}
	if len(windows) > 0 {
		variables = append(variables, variable("maintenanceConfigurations", windows))
	}
	return variables
}

// version returns the exact version that the cluster runs. A Cluster at any other would upgrade it.
func (a *adoption) version() (version.Version, error) {
	target, err := versionOf(a.cluster, "kubernetesVersion", "currentKubernetesVersion")
	switch given := a.options.Version; {
	case err != nil:
		return given, err
	case given.IsZero() && target.Exact:
		return target.Version, nil
	case given.IsZero():
		return given, fmt.Errorf("its manifest does not give the patch that it runs. Give --kubernetes-version what this prints: az aks show --name %s --resource-group GROUP --query currentKubernetesVersion", a.cluster.azureName())
	case !allows(target, given):
		return given, fmt.Errorf("its manifest gives the version %s, and --kubernetes-version %s. Adopt it at the version that it runs", target, given)
	}
	return a.options.Version, nil
}

// versionOf prefers the status, which a live object has. It returns the zero Target if neither field is set.
func versionOf(o object, requested, current string) (version.Target, error) {
	value := o.field("status", current)
	if value == nil {
		value = o.field("spec", requested)
	}
	text, isText := value.(string)
	if value == nil {
		return version.Target{}, nil
	} else if !isText {
		return version.Target{}, fmt.Errorf("%s of %s is not text: without quotes, 1.30 is the number 1.3", requested, o.GetName())
	}
	return version.ParseTarget(strings.TrimSpace(text))
}

// allows reports whether the running version fits the target, which may be unset or only a minor.
func allows(target version.Target, running version.Version) bool {
	namesItsMinor := !target.Exact && target.Version.Minor == running.Minor
	return target.Version.IsZero() || target.Version == running || namesItsMinor
}

// warn names the settings that adoption keeps, and that need a person's attention.
func (a *adoption) warn() {
	name := a.cluster.azureName()
	if channel := a.cluster.text("spec", "autoUpgradeProfile", "upgradeChannel"); channel != "" && !strings.EqualFold(channel, "none") {
		a.notes.Addf("%s follows AKS's own upgrade channel %q, which moves it out of order. Set autoUpgradeProfile.upgradeChannel to none in the variable managedCluster.", name, channel)
	}
	if client := a.cluster.text("spec", "servicePrincipalProfile", "clientId"); client != "" && client != "msi" && a.cluster.field("spec", "servicePrincipalProfile", "secret") == nil {
		a.notes.Addf("%s uses a service principal, whose secret is not in the file. If Azure asks for it, add servicePrincipalProfile.secret to the variable managedCluster.", name)
	}
	if a.cluster.GetUID() != "" {
		a.notes.Addf("ASO already manages %s, and deleting its objects deletes it in Azure. Annotate them, the pools too, with serviceoperator.azure.com/reconcile-policy=detach-on-delete and delete them before you apply this.", name)
	}
}
