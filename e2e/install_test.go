package e2e_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/capz-sluice/sluice/e2e/framework"
	"github.com/capz-sluice/sluice/test/sandbox"
)

var _ = Describe("The installed manifests", Label("install"), func() {
	manager := client.ObjectKey{Namespace: sandbox.SluiceNamespace, Name: "sluice-manager"}

	It("make Pods that the API server admits at the restricted level, two of them, under a budget", func(ctx context.Context) {
		var deployment appsv1.Deployment
		Expect(framework.Client.Get(ctx, manager, &deployment)).To(Succeed())
		Expect(deployment.Spec.Replicas).To(HaveValue(BeEquivalentTo(2)))
		template := deployment.Spec.Template
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: manager.Namespace, Name: "probe", Labels: template.Labels}, Spec: template.Spec}
		Expect(framework.Client.Create(ctx, pod.DeepCopy(), client.DryRunAll)).To(Succeed())

		pod.Spec.Containers[0].SecurityContext.Capabilities = nil
		Expect(framework.Client.Create(ctx, pod, client.DryRunAll)).To(MatchError(ContainSubstring(`violates PodSecurity "restricted`)))

		var budget policyv1.PodDisruptionBudget
		Expect(framework.Client.Get(ctx, manager, &budget)).To(Succeed())
		Expect(budget.Spec.Selector).To(Equal(deployment.Spec.Selector))
		for _, name := range []string{"sluice-webhook-service", "sluice-metrics-service"} {
			var service corev1.Service
			Expect(framework.Client.Get(ctx, client.ObjectKey{Namespace: manager.Namespace, Name: name}, &service)).To(Succeed())
			Expect(service.Spec.Selector).To(Equal(deployment.Spec.Selector.MatchLabels))
			Expect(pod.Spec.Containers[0].Ports).To(ContainElement(HaveField("Name", service.Spec.Ports[0].TargetPort.StrVal)))
		}
	})

	It("give the manager single Secrets, and no way to approve or to delete a cluster", func() {
		as := fmt.Sprintf("--as=system:serviceaccount:%s:%s", manager.Namespace, manager.Name)
		for request, allowed := range map[string]bool{
			"get secrets": true, "list secrets": false, "watch secrets": false, "update secrets": false,
			"patch clusters": true, "delete clusters": false, "create updateapprovals": false,
			"update updatestrategies": false, "create interventions": false, "create scheduleoverrides": false, "create pods": false,
			"patch managedclusters": true, "create managedclusters": false, "delete managedclusters": false, "delete managedclustersagentpools": false,
		} {
			for _, scope := range []string{"--all-namespaces", "--namespace=" + manager.Namespace} {
				Expect(canI(framework.Admin, request, as, scope)).To(Equal(allowed), "%s %s", request, scope)
			}
		}
	})

	It("keep steering, approving, breaking glass, intervening and deferring apart", func() {
		fleet := framework.NewFleet()
		powers := map[string]string{
			"operator": "create updateruns", "approver": "create updateapprovals", "break-glass": "create clusterupdates",
			"on-call": "create interventions", "team": "create scheduleoverrides",
		}
		fleet.Apply(`{apiVersion: sluice.dev/v1alpha1, kind: UpdateStrategy, metadata: {name: $FLEET}, spec: {versionSource: UpdateRun, clusterSelector: {matchLabels: {fleet: $FLEET}}, stages: [{name: all}]}}`)
		for _, role := range []string{"viewer", "operator", "approver", "break-glass", "on-call", "team"} {
			user := fleet.User(role, nil, "sluice-"+role)
			for holder, request := range powers {
				Expect(canI(user, request)).To(Equal(role == holder), "%s: %s", role, request)
			}
			Expect(canI(user, "list updateruns")).To(BeTrue())
			for _, request := range []string{"update updatestrategies", "patch clusters", "get secrets"} {
				Expect(canI(user, request)).To(BeFalse(), "%s: %s", role, request)
			}
			mayPatch := func(spec string) bool {
				return user.TryKubectl("", "patch", "updatestrategy", fleet.Name, "--dry-run=server", "--type=merge", "--patch", `{"spec": `+spec+`}`).ExitCode == 0
			}
			Expect(mayPatch(`{"suspend": true}`)).To(Equal(role == "operator"), role)
			Expect(mayPatch(`{"suspend": true, "enforcement": "Observe"}`)).To(BeFalse(), role)
		}
	})

	It("serve a renewed certificate without a restart", func(ctx context.Context) {
		s := framework.Sandbox()
		roots := x509.NewCertPool()
		Expect(roots.AppendCertsFromPEM(s.CA())).To(BeTrue())
		served := func() (string, error) {
			dialer := tls.Dialer{Config: &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}}
			connection, err := dialer.DialContext(ctx, "tcp", strings.TrimPrefix(s.SluiceURL, "https://"))
			if err != nil {
				return "", err
			}
			defer connection.Close()
			return connection.(*tls.Conn).ConnectionState().PeerCertificates[0].SerialNumber.String(), nil
		}
		processes, err := s.Status(ctx)
		Expect(err).NotTo(HaveOccurred())
		old, err := served()
		Expect(err).NotTo(HaveOccurred())

		Expect(s.RotateCertificate(ctx)).To(Succeed())
		Eventually(served).ShouldNot(Equal(old))
		Expect(s.Status(ctx)).To(HaveKeyWithValue(sandbox.Sluice, processes[sandbox.Sluice]))
	})
})

// canI asks the API server whether a user may make a request such as "list secrets".
func canI(user framework.User, request string, flags ...string) bool {
	GinkgoHelper()
	result := user.TryKubectl("", append(strings.Fields("auth can-i "+request), flags...)...)
	Expect(result.Stdout).To(MatchRegexp("^(yes|no)"), result.Stderr)
	Expect(result.Stderr).NotTo(ContainSubstring("doesn't have a resource type"))
	return result.ExitCode == 0
}
