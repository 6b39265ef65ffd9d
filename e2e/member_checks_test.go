package e2e_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/capz-sluice/sluice/e2e/framework"
	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
)

const ticketedStrategy = `
	apiVersion: sluice.dev/v1alpha1
	kind: UpdateStrategy
	metadata: {name: $FLEET}
	spec:
	  versionSource: UpdateRun
	  clusterSelector: {matchLabels: {fleet: $FLEET}}
	  checks:
	  - name: smoke
	    at: [AfterCluster]
	    interval: 1s
	    job:
	      namespace: platform-tests
	      template:
	        metadata: {annotations: {sandbox.sluice.dev/exit-code: "%d"}}
	        spec:
	          containers: [{name: smoke, image: registry.example.com/smoke:3, args: [--version, "$(version)", "$(params.ticket)"]}]
	  - name: ingress-is-new-enough
	    at: [BeforeCluster]
	    interval: 1s
	    resource:
	      apiVersion: v1
	      kind: ConfigMap
	      namespace: default
	      name: ingress
	      pass: target.minor < 33 || !semver(object.data.version).isLessThan(semver("1.14.0"))
	  stages:
	  - name: prod
	    beforeGates:
	    - name: ticket
	      check:
	        interval: 1s
	        errorLimit: 0
	        http: {url: "%s/$(params.ticket)", pending: body.state == "pending", pass: body.state == "approved"}`

var _ = Describe("A run with a ticket, a resource check and a Job", Ordered, Label("checks"), func() {
	var (
		fleet    *framework.Fleet
		member   framework.User
		tickets  *httptest.Server
		run      func() *api.UpdateRun
		asked    atomic.Int32
		approved atomic.Bool
	)

	BeforeAll(func() {
		tickets = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if asked.Add(1); approved.Load() && r.URL.Path == "/CHG-1042" {
				fmt.Fprint(w, `{"state": "approved"}`)
			} else {
				fmt.Fprint(w, `{"state": "pending"}`)
			}
		}))
		DeferCleanup(tickets.Close)
		fleet = framework.NewFleet()
		fleet.Create(framework.Member("prod", "v1.33.7"))
		member = fleet.Workload("prod")
		member.Kubectl("create", "configmap", "ingress", "--from-literal=version=1.13.7")
		fleet.Apply(fmt.Sprintf(ticketedStrategy, 3, tickets.URL))
	})

	It("says at once which param it lacks, and waits while the ticket is pending", func() {
		started := framework.Admin.TrySluice("run", fleet.Name, "--to", "v1.33.8", "--name", fleet.Named("patch"), "--param", "tikcet=CHG-1042")
		Expect(started.Stderr).To(And(ContainSubstring("needs the param ticket"), ContainSubstring("uses the param tikcet")))
		run = func() *api.UpdateRun { return &fleet.Runs()[0] }
		Eventually(run).Should(framework.HaveReason(api.ReasonMissingParam, "kubectl sluice param "+fleet.Named("patch")+" ticket=..."))
		Expect(asked.Load()).To(BeZero())

		framework.Admin.Sluice("param", run().Name, "ticket=CHG-1042", "--unset", "tikcet")
		Eventually(asked.Load).Should(BeNumerically(">=", 3))
		Expect(run()).To(And(framework.HavePhase(api.RunRunning), framework.HaveReason(api.ReasonWaitingForCheck, "is pending")))
		approved.Store(true)
	})

	It("starts no step until the cluster's owner has allowed Jobs, and its ingress is new enough", func() {
		Eventually(run).Should(framework.HaveReason(api.ReasonWaitingForCheck, "no namespace platform-tests"))
		_, advice, _ := strings.Cut(string(run().Status.Cause().Message), "in that cluster: ")
		for command := range strings.SplitSeq(advice, " && ") {
			member.Kubectl(strings.Fields(command)[1:]...)
		}
		Eventually(run).Should(framework.HaveReason(api.ReasonWaitingForCheck, "is not met by ConfigMap default/ingress"))
		Expect(fleet.Upgrades()).To(BeEmpty())
		member.Kubectl("patch", "configmap", "ingress", "--patch", `{"data": {"version": "1.14.1"}}`)
	})

	It("fails the step with the Job's log, passes on a retry, and leaves nothing behind", func() {
		Eventually(run).Should(And(framework.HavePhase(api.RunHalted), framework.HaveReason(api.ReasonClusterFailed, "exited with code 3", "Its log ends: --version v1.33.8 CHG-1042")))
		fleet.Apply(fmt.Sprintf(ticketedStrategy, 0, tickets.URL))
		framework.Admin.Sluice("retry", run().Name)
		Eventually(run).Should(framework.HavePhase(api.RunCompleted))

		Eventually(member.Kubectl).WithArguments("get", "jobs,pods", "-n", "platform-tests", "-o", "name").Should(BeEmpty())
		created := member.Kubectl("get", "events", "-n", "platform-tests", "--field-selector", "reason=SuccessfulCreate", "-o", "name")
		Expect(strings.Fields(created)).To(HaveLen(2), "one pod for each attempt")
		Expect(framework.Admin.Sluice("report", run().Name)).To(MatchRegexp(`SetParam \| param ticket \| CHG-1042`))
	})
})
