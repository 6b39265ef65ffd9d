package capz_test

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	runtimev1 "sigs.k8s.io/cluster-api/api/runtime/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/capz-sluice/sluice/internal/driver/capz"
)

func TestRepairExtension(t *testing.T) {
	for name, tt := range map[string]struct {
		certificatesIn []string
		want           string
	}{
		"installed in another namespace": {certificatesIn: []string{"fleet"}, want: "fleet"},
		"another installation has it":    {certificatesIn: []string{"fleet", "sluice-system"}, want: "sluice-system"},
		"no certificate anywhere":        {want: "sluice-system"},
	} {
		t.Run(name, func(t *testing.T) {
			g, scheme := NewWithT(t), runtime.NewScheme()
			g.Expect(corev1.AddToScheme(scheme)).To(Succeed())
			g.Expect(runtimev1.AddToScheme(scheme)).To(Succeed())
			config := &runtimev1.ExtensionConfig{ObjectMeta: metav1.ObjectMeta{
				Name: "sluice", Annotations: map[string]string{runtimev1.InjectCAFromSecretAnnotation: "sluice-system/cert"},
			}}
			config.Spec.ClientConfig.Service = runtimev1.ServiceReference{Namespace: "sluice-system", Name: "hooks"}
			builder := fake.NewClientBuilder().WithScheme(scheme).WithObjects(config)
			for _, namespace := range tt.certificatesIn {
				builder.WithObjects(&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "cert"}})
			}
			live := builder.Build()

			g.Expect(capz.RepairExtension(t.Context(), live, "sluice", "fleet")).To(Equal(tt.want == "fleet"))
			g.Expect(live.Get(t.Context(), client.ObjectKeyFromObject(config), config)).To(Succeed())
			g.Expect(config.Spec.ClientConfig.Service.Namespace).To(Equal(tt.want))
			g.Expect(config.Annotations).To(HaveKeyWithValue(runtimev1.InjectCAFromSecretAnnotation, tt.want+"/cert"))
			g.Expect(capz.RepairExtension(t.Context(), live, "sluice", "fleet")).To(BeFalse(), "the second time")
		})
	}
}
