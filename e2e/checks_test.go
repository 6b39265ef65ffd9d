package e2e_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/capz-sluice/sluice/e2e/framework"
	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/test/aks"
	"github.com/capz-sluice/sluice/test/prometheus"
	"github.com/capz-sluice/sluice/test/promises"
	"github.com/capz-sluice/sluice/test/sandbox"
)

const watchedStrategy = `
	apiVersion: sluice.dev/v1alpha1
	kind: UpdateStrategy
	metadata: {name: $FLEET}
	spec:
	  versionSource: UpdateRun
	  clusterSelector: {matchLabels: {fleet: $FLEET}}
	  checks:
	  - name: error-rate
	    at: [AfterControlPlane, DuringSoak]
	    interval: 1s
	    errorLimit: 10000
	    prometheus: {address: "%s", query: 'error_rate{cluster="$(cluster.name)"}', pass: value < 0.5}
	  notifications:
	  - {name: pager, events: [Started, Halted], format: CloudEvents, secretRef: {name: $FLEET-pager}}
	  stages:
	  - {name: dev, afterGates: [{name: bake, soak: %s}]}
	  - {name: prod, afterGates: [{name: watch, soak: 1h}]}`

// One run goes through all of these, since clusters are dear.
var _ = Describe("A run that is watched", Ordered, Label("checks"), func() {
	const soak, outage = 30 * time.Second, 15 * time.Second
	var (
		fleet   *framework.Fleet
		monitor *prometheus.Server
		pager   *eventSink
		run     func() *api.UpdateRun
	)
	setErrorRate := func(ctx context.Context, cluster string, rate float64) {
		GinkgoHelper()
		Expect(monitor.Set(ctx, fmt.Sprintf("error_rate{cluster=%q}", fleet.Named(cluster)), rate)).To(Succeed())
	}
	poolUpgrades := func() aks.Log { return fleet.Upgrades().Where(func(e aks.Event) bool { return e.Pool != "" }) }
	soakingSince := func(stage int) func() *metav1.Time {
		return func() *metav1.Time {
			if stages := run().Status.Stages; len(stages) > stage && len(stages[stage].Gates) > 0 {
				return stages[stage].Gates[0].SoakingSince
			}
			return nil
		}
	}

	BeforeAll(func(ctx SpecContext) {
		var err error
		monitor, err = prometheus.Start(ctx, GinkgoT().TempDir(), GinkgoWriter)
		prometheus.Need(GinkgoT(), err)
		DeferCleanup(monitor.Close)

		fleet = framework.NewFleet()
		pager = newEventSink(fleet, "pager")
		fleet.Create(framework.Member("dev", "v1.33.7"), framework.Member("prod", "v1.33.7"))
		fleet.Apply(fmt.Sprintf(watchedStrategy, monitor.URL, soak))
		run = fleet.StartRun("patch", framework.To("v1.33.8"))
	})

	It("holds the pools back while an AfterControlPlane check has no data", func() {
		Eventually(fleet.Permits).WithArguments("dev").Should(ContainElement(framework.HaveReason(api.ReasonWaitingForCheck, "no data")))
		Expect(fleet.Upgrades()).NotTo(BeEmpty())
		Consistently(poolUpgrades).Should(BeEmpty())
	})

	It("has gone on while its notification fails, and says so without the URL", func() {
		Eventually(notificationFailures).WithArguments(run()).Should(And(ContainSubstring("503"), Not(ContainSubstring(sinkPath))))
		Expect(framework.Env.LogTail(sandbox.Sluice, 100_000)).To(And(ContainSubstring("could not deliver Started"), Not(ContainSubstring(sinkPath))))
		pager.up.Store(true)
	})

	It("halts on a bad result, with the pools untouched, and tells of it", func(ctx SpecContext) {
		setErrorRate(ctx, "dev", 0.9)
		Eventually(run).Should(And(framework.HavePhase(api.RunHalted), framework.HaveReason(api.ReasonClusterFailed, "`value < 0.5` is not met by 0.9")))
		Consistently(poolUpgrades).Should(BeEmpty())

		Eventually(pager.received).Should(Equal([]string{"dev.sluice.run.Started", "dev.sluice.run.Halted"}))
		Eventually(scrapeSluice).Should(ContainElements(
			fmt.Sprintf(`sluice_runs{phase="Halted",strategy=%q} 1`, fleet.Name),
			fmt.Sprintf(`sluice_clusters{minor="v1.33",strategy=%q,support="SupportEnding"} 2`, fleet.Name),
			HavePrefix(`sluice_hook_calls_total{hook="AfterControlPlaneUpgrade",verdict="hold"}`),
		))
	})

	It("does not count the part of a soak in which Prometheus is down", func(ctx SpecContext) {
		setErrorRate(ctx, "dev", 0.1)
		setErrorRate(ctx, "prod", 0.1)
		framework.Admin.Sluice("retry", run().Name)
		Eventually(soakingSince(0)).ShouldNot(BeNil())

		monitor.Stop()
		Eventually(run).Should(framework.HaveReason(api.ReasonSoakPaused, "did not answer"))
		Consistently(run, outage).Should(framework.HaveReason(api.ReasonSoakPaused))
		Expect(monitor.Resume(ctx)).To(Succeed())

		fleet.AwaitVersion("v1.33.8", "dev", "prod")
		fleet.ExpectPromises(promises.Soak(soak+outage, []string{"dev"}, []string{"prod"}))
	})

	It("soaks on, with no checks, while an autoscaler adds and removes nodes", func(ctx SpecContext) {
		framework.Edit(fleet.Strategy(), func(s *api.UpdateStrategy) { s.Spec.Checks = nil })
		Eventually(soakingSince(1)).ShouldNot(BeNil())
		since, workload := soakingSince(1)(), fleet.Workload("prod")

		Expect(framework.Azure.Autoscale(ctx, fleet.Named("prod"), "user", 2)).To(Succeed())
		joining, leaving := unreadyNode("joining", time.Now()), unreadyNode("leaving", time.Now().Add(-time.Hour))
		leaving.Spec.Taints = []corev1.Taint{{Key: "ToBeDeletedByClusterAutoscaler", Effect: corev1.TaintEffectNoSchedule}}
		Expect(workload.Client.Create(ctx, joining)).To(Succeed())
		Expect(workload.Client.Create(ctx, leaving)).To(Succeed())
		Consistently(soakingSince(1)).Should(Equal(since))

		Expect(framework.Azure.Autoscale(ctx, fleet.Named("prod"), "user", -2)).To(Succeed())
		Expect(workload.Client.Delete(ctx, joining)).To(Succeed())
		Expect(workload.Client.Delete(ctx, leaving)).To(Succeed())
		Consistently(soakingSince(1)).Should(Equal(since))
	})

	It("fails the soak when a node stays not Ready", func() {
		fleet.Inject("prod/user", aks.NotReady)
		Eventually(run).Should(And(framework.HavePhase(api.RunHalted), framework.HaveReason(api.ReasonGateFailed, "not Ready")))
		Eventually(pager.received).Should(Equal([]string{"dev.sluice.run.Started", "dev.sluice.run.Halted", "dev.sluice.run.Halted"}))
	})

	It("has the check in its report, with what it measured and who removed it", func() {
		Expect(framework.Admin.Sluice("report", run().Name)).To(And(
			MatchRegexp(`(?s)Rules in force.*error-rate.*Checks passed.*error-rate \| AfterControlPlane \| value 0\.1`),
			MatchRegexp(`\w \| %s \|.*error-rate`, api.AuditChangeRule),
		))
	})
})

func scrapeSluice() ([]string, error) {
	response, err := http.Get(framework.Sandbox().SluiceMetricsURL)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return slices.DeleteFunc(strings.Split(string(text), "\n"), func(line string) bool { return !strings.HasPrefix(line, "sluice_") }), err
}

func unreadyNode(name string, since time.Time) *corev1.Node {
	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{aks.PoolLabel: "user"}},
		Status: corev1.NodeStatus{
			Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionFalse, LastTransitionTime: metav1.NewTime(since)}},
			NodeInfo:   corev1.NodeSystemInfo{KubeletVersion: "v1.33.8"},
		},
	}
}
