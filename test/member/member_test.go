// Package member_test runs the checks that look into a member cluster against a real API server, with RBAC and all its admission.
package member_test

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/yaml"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/actuate"
	"github.com/capz-sluice/sluice/internal/client/workload"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/observe/check"
	"github.com/capz-sluice/sluice/test/manifest"
	"github.com/capz-sluice/sluice/test/manual"
	"github.com/capz-sluice/sluice/test/programs"
)

// rig is a member cluster, its owner, and Sluice with the administrator's kubeconfig.
type rig struct {
	*WithT
	ctx     context.Context
	owner   client.Client
	subject fleet.Subject
	runner  *check.Runner
	writer  *actuate.Workloads
}

func TestChecksInAMemberCluster(t *testing.T) {
	g := NewWithT(t)
	cache, err := programs.Open(os.Stderr)
	g.Expect(err).NotTo(HaveOccurred())
	env := &envtest.Environment{ControlPlaneStartTimeout: 3 * time.Minute}
	env.BinaryAssetsDirectory, err = cache.EnvtestDir(t.Context())
	g.Expect(err).NotTo(HaveOccurred())
	env.ControlPlane.GetAPIServer().Configure().Disable("disable-admission-plugins")
	config, err := env.Start()
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { g.Expect(env.Stop()).To(Succeed()) })

	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "shop-kubeconfig"}, Data: map[string][]byte{"value": env.KubeConfig}}
	connector := workload.NewConnector(fake.NewFakeClient(secret), nil)
	shared := rig{runner: check.NewRunner(nil, "", nil), writer: actuate.NewWorkloads(connector), subject: fleet.Subject{
		Cluster: &fleet.Cluster{Identity: fleet.Identity{Key: fleet.Key{Namespace: "team", Name: "shop"}}}, Version: "v1.35.2", Run: "up",
	}}
	shared.runner.Workloads = connector
	shared.owner, err = client.New(config, client.Options{})
	g.Expect(err).NotTo(HaveOccurred())
	for name, test := range map[string]func(rig){"Jobs need the owner's leave": testLimits, "a Job says why it waits": testWaits, "resources": testResources} {
		t.Run(name, func(t *testing.T) {
			r := shared
			r.WithT, r.ctx = NewWithT(t), t.Context()
			test(r)
		})
	}
}

func (r rig) apply(text string) {
	objects, err := manifest.Parse([]byte(strings.ReplaceAll(text, "\t", "")))
	r.Expect(err).NotTo(HaveOccurred())
	for _, object := range objects {
		// A new kind is served a moment after its CRD is stored.
		r.Eventually(func() error {
			return r.owner.Apply(r.ctx, client.ApplyConfigurationFromUnstructured(object.DeepCopy()), client.FieldOwner("owner"), client.ForceOwnership)
		}, time.Minute).Should(Succeed())
	}
}

// allowJobs applies the manual's manifest, and waits until RBAC goes by it.
func (r rig) allowJobs(namespace string) {
	page, err := os.ReadFile("../../docs/checks.md")
	r.Expect(err).NotTo(HaveOccurred())
	r.apply(strings.ReplaceAll(manual.SectionOf(string(page), "Allowing Jobs").Fenced("yaml")[0], "platform-tests", namespace))
	r.Eventually(r.try, time.Minute).WithArguments(namespace, "", "").Should(Succeed())
}

func (r rig) parse(text string) *api.Check {
	parsed := &api.Check{}
	r.Expect(yaml.UnmarshalStrict([]byte(text), parsed)).To(Succeed())
	return parsed
}

func (r rig) job(namespace, inPod, inContainer string) (*fleet.CheckRequest, *batchv1.Job) {
	request := &fleet.CheckRequest{ID: fleet.CheckID{Name: "smoke"}, Subject: r.subject, Check: r.parse(fmt.Sprintf(
		`job: {namespace: %s, template: {spec: {containers: [{name: c, image: i, %s}], %s}}}`, namespace, inContainer, cmp.Or(inPod, "serviceAccountName: smoke"),
	))}
	job, err := check.NewJob(request, fleet.JobTry{Number: 1})
	r.Expect(err).NotTo(HaveOccurred())
	return request, job
}

func (r rig) try(namespace, inPod, inContainer string) error {
	_, job := r.job(namespace, inPod, inContainer)
	return r.writer.TryJob(r.ctx, r.subject.Cluster, job)
}

func testLimits(r rig) {
	start := func(namespace string) error {
		_, job := r.job(namespace, "", "")
		return r.writer.StartJob(r.ctx, r.subject.Cluster, job)
	}
	r.Expect(start("tests")).To(MatchError(ContainSubstring("kubectl create namespace tests && ")))
	r.allowJobs("tests")
	r.Expect(start("kube-system")).To(MatchError(ContainSubstring("has not allowed Jobs in namespace kube-system")))
	r.Expect(r.try("tests", "", "securityContext: {privileged: true}")).To(MatchError(ContainSubstring("violates PodSecurity")))
	r.Expect(r.try("tests", "serviceAccountName: smoke, volumes: [{name: v, hostPath: {path: /tmp}}]", "")).To(MatchError(ContainSubstring("violates PodSecurity")))
	r.Expect(r.try("tests", "serviceAccountName: deployer", "")).To(MatchError(ContainSubstring(`serviceaccount "deployer" not found`)))

	// The binding is there, but it is RBAC that decides.
	r.apply(`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: sluice-checks, namespace: tests}, rules: []}`)
	r.Eventually(r.try, time.Minute).WithArguments("tests", "", "").Should(MatchError(ContainSubstring(`User "sluice:checks" cannot create resource "jobs"`)))
	r.Expect(start("tests")).To(MatchError(ContainSubstring("cannot create")))
	r.apply(`{apiVersion: v1, kind: Namespace, metadata: {name: tests}}`)
	r.Expect(start("tests")).To(MatchError(ContainSubstring("has no Pod Security level. To allow")))

	jobs := &batchv1.JobList{}
	r.Expect(r.owner.List(r.ctx, jobs)).To(Succeed())
	r.Expect(jobs.Items).NotTo(ContainElement(HaveField("Namespace", BeElementOf("tests", "kube-system"))))
}

// testWaits writes what the Job controller and a kubelet would.
func testWaits(r rig) {
	r.allowJobs("waits")
	request, job := r.job("waits", "", "")
	r.Expect(r.writer.StartJob(r.ctx, r.subject.Cluster, job)).To(Succeed())
	r.Expect(r.writer.StartJob(r.ctx, r.subject.Cluster, job)).To(MatchError(ContainSubstring("already exists")))
	r.Expect(r.owner.Get(r.ctx, client.ObjectKeyFromObject(job), job)).To(Succeed())
	state := func() ([]fleet.CheckJob, error) { return r.runner.Jobs(r.ctx, request) }
	is := func(outcome fleet.Outcome, end string) OmegaMatcher {
		return ConsistOf(And(HaveField("Outcome", outcome), HaveField("Message", HaveSuffix(end))))
	}
	r.Expect(state()).To(is(fleet.Running, job.Name+" is running"))

	r.Expect(r.owner.Create(r.ctx, &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{Namespace: "waits", Name: "refused"}, InvolvedObject: corev1.ObjectReference{Namespace: "waits", UID: job.UID},
		Type: corev1.EventTypeWarning, Reason: "FailedCreate", Message: `Error creating: pods "smoke-x7k2p" is forbidden: exceeded quota: tests`,
	})).To(Succeed())
	r.Expect(state()).To(is(fleet.Pending, "cannot start: exceeded quota: tests"))

	pod := &corev1.Pod{ObjectMeta: job.Spec.Template.ObjectMeta, Spec: job.Spec.Template.Spec}
	pod.Namespace, pod.Name, pod.OwnerReferences = "waits", "smoke", []metav1.OwnerReference{*metav1.NewControllerRef(job, batchv1.SchemeGroupVersion.WithKind("Job"))}
	r.Expect(r.owner.Create(r.ctx, pod)).To(Succeed())
	pod.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: "c", State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "ErrImagePull", Message: "not found"}}}}
	r.Expect(r.owner.Status().Update(r.ctx, pod)).To(Succeed())
	r.Expect(state()).To(is(fleet.Pending, "cannot start: container c: ErrImagePull: not found"))

	request.Check.Timeout = "1s"
	r.Eventually(state, time.Minute).Should(is(fleet.Bad, "timeout of 1s. Its pod could not start: container c: ErrImagePull: not found"))
	r.Expect(r.writer.DeleteJobs(r.ctx, r.subject.Cluster, "waits", []string{job.Name, "gone"})).To(Succeed())
	r.Expect(state()).To(BeEmpty())
}

const helmReleases = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: helmreleases.helm.toolkit.fluxcd.io}, spec: {
	group: helm.toolkit.fluxcd.io, scope: Namespaced, names: {kind: HelmRelease, plural: helmreleases},
	versions: [{name: v2, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`

func testResources(r rig) {
	r.apply(helmReleases)
	r.apply(`{apiVersion: v1, kind: Secret, metadata: {name: login, namespace: default}, stringData: {key: s3cr3t}}`)
	r.apply(`{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: default}, data: {key: s3cr3t}}`)
	const releases = 101 // more than a page
	for i := range releases {
		release := &unstructured.Unstructured{}
		r.Expect(yaml.Unmarshal(fmt.Appendf(nil, `{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: app-%03d, namespace: default, labels: {last: "%t"}},
  spec: {replicas: 2}, status: {conditions: [{type: Ready, status: "%t"}]}}`, i, i == releases-1, i < releases-1), release)).To(Succeed())
		r.Eventually(r.owner.Create, time.Minute).WithArguments(r.ctx, release).Should(Succeed())
	}
	const ready = `apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, pass: 'object.spec.replicas == 2 && object.status.conditions.exists(c, c.type == "Ready" && c.status == "true")', `
	for _, test := range []struct {
		check          string
		outcome, asDry fleet.Outcome
		says           string
	}{
		{ready + `namespace: default, name: app-000`, fleet.Passed, fleet.Passed, "1 object"},
		{ready + `selector: {matchLabels: {last: "false"}}`, fleet.Passed, fleet.Passed, "100 objects"},
		{ready + `selector: {}`, fleet.Bad, fleet.Passed, "1 of 101 objects, such as HelmRelease default/app-100"},
		{ready + `namespace: default, name: other`, fleet.Errored, fleet.Errored, "the cluster has no HelmRelease default/other"},
		{ready + `selector: {matchLabels: {for: "$(version)"}}`, fleet.Errored, fleet.Passed, "no HelmRelease with the labels for=v1.35.2"},
		{ready + `name: app-000`, fleet.Errored, fleet.Errored, "must name one"},
		{`apiVersion: v1, kind: Namespace, name: default, pass: 'object.status.phase == "Active"'`, fleet.Passed, fleet.Passed, "1 object"},
		{`apiVersion: example.com/v1, kind: Widget, selector: {}, pass: "true"`, fleet.Errored, fleet.Errored, "no kind Widget in example.com/v1"},
		{`apiVersion: v1, kind: PodProxyOptions, namespace: default, name: a, pass: "true"`, fleet.Errored, fleet.Errored, "no kind"},
		{`apiVersion: v1, kind: Secret, namespace: default, name: login, pass: "true"`, fleet.Errored, fleet.Errored, "never reads Secrets"},
		{`apiVersion: v1, kind: ConfigMap, namespace: default, name: ../secrets/login, pass: "true"`, fleet.Errored, fleet.Errored, "not the name"},
		{`apiVersion: v1, kind: ConfigMap, namespace: default, name: settings, pass: "object.data[object.data.key]"`, fleet.Errored, fleet.Passed, "ConfigMap default/settings: no such key"},
	} {
		parsed, dry := r.parse(`{timeout: 1m, resource: {`+test.check+`}}`), r.subject
		dry.DryRun = true
		got := r.runner.Measure(r.ctx, parsed, r.subject)
		r.Expect(got.Message + got.Value).To(And(ContainSubstring(test.says), Not(ContainSubstring("s3cr3t"))))
		r.Expect([]fleet.Outcome{got.Outcome, r.runner.Measure(r.ctx, parsed, dry).Outcome}).To(Equal([]fleet.Outcome{test.outcome, test.asDry}), test.check)
	}
}
