package cli_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"math/big"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	runtimev1 "sigs.k8s.io/cluster-api/api/runtime/v1beta2"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
)

const day = 24 * time.Hour

func selfSigned(lasts time.Duration) []byte {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	template := &x509.Certificate{SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: rand.Text()}, NotBefore: monday.Add(-day), NotAfter: monday.Add(lasts)}
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: must(x509.CreateCertificate(rand.Reader, template, template, must(public, err), private))})
}

func (w *world) deploy(namespace, provider, tag string, available int32) *appsv1.Deployment {
	deployment := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "manager", Labels: map[string]string{clusterv1.ProviderNameLabel: provider}}}
	deployment.Spec.Replicas = new(int32(2))
	deployment.Spec.Template.Spec.Containers = []corev1.Container{{Name: "manager", Image: "registry.example.com:5000/manager:" + tag + "@sha256:0"}}
	w.check(w.Create(w.t.Context(), deployment))
	deployment.Status = appsv1.DeploymentStatus{ObservedGeneration: 1, AvailableReplicas: available}
	w.check(w.Status().Update(w.t.Context(), deployment))
	return deployment
}

func TestDoctor(t *testing.T) {
	w, ctx := newWorld(t, oneStage, aks{name: "dev-1", version: "v1.34.6"}), t.Context()
	w.show("doctor")

	certificate := selfSigned(90 * day)
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "sluice-system", Name: "cert"}, Data: map[string][]byte{corev1.TLSCertKey: certificate}}
	extension := &runtimev1.ExtensionConfig{ObjectMeta: metav1.ObjectMeta{Name: "sluice", Annotations: map[string]string{runtimev1.InjectCAFromSecretAnnotation: "sluice-system/cert"}}}
	extension.Spec.ClientConfig.CABundle = certificate
	extension.Status.Conditions = []metav1.Condition{{Type: runtimev1.ExtensionConfigDiscoveredCondition, Status: metav1.ConditionTrue}}
	for _, hook := range []string{
		"GenerateUpgradePlan", "BeforeClusterUpgrade", "BeforeControlPlaneUpgrade", "AfterControlPlaneUpgrade", "BeforeWorkersUpgrade", "AfterWorkersUpgrade", "AfterClusterUpgrade",
	} {
		extension.Status.Handlers = append(extension.Status.Handlers, runtimev1.ExtensionHandler{RequestHook: runtimev1.GroupVersionHook{Hook: hook}})
	}
	w.check(errors.Join(w.Create(ctx, secret), w.Create(ctx, extension)))
	capi, sluice := w.deploy("capi-system", "cluster-api", "v1.14.2", 2), w.deploy("sluice-system", "runtime-extension-sluice", "v0.1.0", 2)
	w.deploy("capz-system", "infrastructure-azure", "v1.26.0", 2)
	w.deny("UpdateStrategy", errors.New(`admission webhook denied the request: unknown time zone "Sluice/Doctor"`))
	w.show("doctor")

	w.deny("", nil)
	w.do("run shop --to 1.35")
	w.check(errors.Join(w.Delete(ctx, capi), w.Delete(ctx, sluice)))
	w.deploy("capi-system", "cluster-api", "v1.13.5", 2)
	w.deploy("sluice-system", "runtime-extension-sluice", "v0.1.0", 0)
	w.deny("UpdateStrategy", errors.New(`failed calling webhook "updatestrategy.sluice.dev": connection refused`))
	extension.Spec.NamespaceSelector = &metav1.LabelSelector{MatchLabels: map[string]string{"team": "other"}}
	secret.Data[corev1.TLSCertKey] = selfSigned(90 * day)
	region := &w.state().Catalogs.Items[0]
	api.Summarize(&region.Status.Conditions, api.ReconcilingCondition, api.Causef(api.ReasonCouldNotCheck, "Azure's list could not be read: AuthorizationFailed"), 1, monday)
	w.check(errors.Join(w.Update(ctx, secret), w.Update(ctx, extension), w.Update(ctx, region)))
	w.show("doctor")
	w.show("doctor --uninstall -o yaml")

	w.clock.Step(88 * day)
	w.deny("DeploymentList", forbidden("deployments"))
	w.show("doctor")
	w.golden()
}

func TestDoctorBeforeAMove(t *testing.T) {
	w, ctx := newWorld(t, oneStage, aks{name: "dev-1", version: "v1.34.6"}), t.Context()
	credential := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "aso-credential"}}
	w.check(w.Create(ctx, credential))
	w.show("doctor --move")

	credential.Labels = map[string]string{"clusterctl.cluster.x-k8s.io/move": ""}
	w.check(w.Update(ctx, credential))
	w.do("suspend --strategy shop")
	w.show("doctor --move")

	w.deny("PartialObjectMetadata", forbidden("secrets"))
	w.show("doctor --move")
	w.golden()
}
