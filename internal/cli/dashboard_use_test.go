package cli_test

import (
	"context"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/remedy"
)

const markup = `<img src=x onerror="document.title='ran'"></script>" onmouseover="x`

func TestDashboardPageKeepsTextAsText(t *testing.T) {
	b := newTab(t)
	_, w := oneCluster(t)
	address := w.dashboard(b.WithT)
	b.open(address, "cluster=shop/dev-1")
	w.fail("dev-1", run, markup+"\u202e. To fix it: kubectl delete all")
	b.sees("Halted", markup+"\ufffd", "Live, read-only")
	b.Expect(b.texts("code")).NotTo(ContainElement(ContainSubstring("delete all")), "only a remedy gets a copy button")
	isText := func() {
		b.Expect(evaluate[int](b, `document.querySelectorAll("main img, main script, [onmouseover]").length`)).To(BeZero())
		b.Expect(evaluate[string](b, "document.title")).To(HaveSuffix("Sluice"))
	}
	isText()
	for _, name := range []string{"strategy", "cluster", "q", "stage", "version", "state"} {
		b.open(address, url.Values{name: {markup}}.Encode())
		b.Expect(strings.ToLower(b.text())).To(ContainSubstring(markup), name)
		isText()
	}
}

func TestDashboardPageKeepsFocusAcrossRefreshes(t *testing.T) {
	b := newTab(t)
	_, w := oneCluster(t, aks{name: "dev-2", version: "v1.34.6"}, aks{name: "dev-3", version: "v1.34.6"})
	b.open(w.dashboard(b.WithT), "")
	for i := 0; !strings.HasPrefix(b.focused(), "dev-2"); i++ {
		b.Expect(i).To(BeNumerically("<", 20), "the keyboard reaches the cluster")
		b.do(chromedp.KeyEvent(kb.Tab))
	}
	w.fail("dev-3", run, drainErr) // which goes before it
	b.sees("Halted")
	b.Expect(b.focused()).To(HavePrefix("dev-2"))
	w.after(10*time.Minute, "dev-2") // and now it moves to another row
	b.sees("v1.35.2 supported")
	b.Expect(b.focused()).To(Equal("dev-2"))

	b.do(chromedp.KeyEvent(kb.Enter))
	b.Eventually(b.focused).Should(HavePrefix("shop/dev-2"))
	b.do(chromedp.KeyEvent(kb.Tab))
	b.Expect(b.focused()).To(Equal("Close"))
	b.do(chromedp.KeyEvent(kb.Enter))
	b.Eventually(b.focused).Should(Equal("dev-2"))
	b.script("history.back()")
	b.Eventually(b.texts).WithArguments("#why h2").Should(ConsistOf("shop/dev-2"))
}

func TestDashboardPageGoesOnUnderASelection(t *testing.T) {
	b := newTab(t)
	_, w := oneCluster(t, aks{name: "dev-2", version: "v1.34.6"})
	w.after(10 * time.Minute)
	b.do(chromedp.EmulateViewport(375, 300))
	b.open(w.dashboard(b.WithT), "")
	selection := func() string { return evaluate[string](b, "getSelection().toString()") }
	b.script(`getSelection().selectAllChildren([...document.querySelectorAll("h2")].find(e => e.innerText == %q))`, run)
	w.fail("dev-1", run, drainErr)
	b.sees("Halted")
	b.Expect(selection()).To(Equal(run))

	const retry = "kubectl sluice retry " + run
	b.click("summary", "Where the time went")
	b.script(`const command = document.querySelector(".status code"); getSelection().selectAllChildren(command); command.scrollIntoView({block: "start"})`)
	position := func() float64 {
		return evaluate[float64](b, `document.querySelector(".status code").getBoundingClientRect().top`)
	}
	before := position()
	w.after(time.Hour, "dev-2") // which adds a row above
	b.sees("halted 1h", "steps done 1h10m")
	b.Expect(selection()).To(Equal(retry))
	b.Expect(position()).To(BeNumerically("~", before, 1))

	must(chromedp.CallBrowser(b.ctx, browser.SetPermission, browser.SetPermissionParams{Permission: &browser.PermissionDescriptor{Name: "clipboard-read"}, Setting: "granted"}))
	b.click(".status button", "Copy")
	b.Eventually(func() string { return evaluate[string](b, "navigator.clipboard.readText()") }).Should(Equal(retry))
	b.Eventually(b.texts).WithArguments("[role=status]").Should(ConsistOf("Copied: " + retry))
	b.audit("copied")
	b.awaitRefresh()
	b.Expect(b.focused()).To(Equal("Copy"))
}

func TestDashboardPageHasAButtonForEachCommandOfAHalt(t *testing.T) {
	b := newTab(t)
	_, w := oneCluster(t)
	retry, force := remedy.Retry(run), remedy.Force(client.ObjectKey{Namespace: "shop", Name: "dev-1"})
	w.setStep("dev-1", api.PermitFailed, api.Causef(api.ReasonAzureError, "A drain failed").Advise("Fix it, then", retry).Advise("Or first", force), drainErr)
	w.reconcile()
	b.open(w.dashboard(b.WithT), "")
	b.Expect(b.texts(".status")).To(ConsistOf(ContainSubstring(force.Command)))
	b.Expect(b.texts(".status .command:has(button) code")).To(Equal([]string{retry.Command, force.Command}))
}

func TestDashboardPageStaysWithItsStrategy(t *testing.T) {
	b := newTab(t)
	w := newWorld(t, oneStage, aks{name: "dev-1", version: "v1.34.6"})
	address := w.dashboard(b.WithT)
	b.open(address, "")
	w.check(w.Create(t.Context(), parseStrategy(`{metadata: {name: aaa}, spec: {clusterSelector: {matchLabels: {fleet: aaa}}, stages: [{name: dev}]}}`)))
	b.Eventually(b.texts).WithArguments("nav a").Should(Equal([]string{"aaa", "shop"}))
	b.Expect(b.texts("h1")).To(ConsistOf("shop"))

	w.do("run shop --to 1.35")
	w.check(w.Delete(t.Context(), parseStrategy(oneStage)))
	w.check(w.Delete(t.Context(), w.member("dev-1")))
	b.sees("This strategy has been deleted", run)
	b.Expect(b.texts("h1")).To(ConsistOf("shop"))

	b.open(address, "strategy=shpo")
	b.sees("There is no strategy “shpo”")
	b.Expect(b.texts("h1")).To(BeEmpty())
	b.click("nav a", "shop (missing)")
	b.sees(run)
	b.audit("deleted strategy")
}

func TestDashboardPageDeniesNothingThatItMayNotRead(t *testing.T) {
	b := newTab(t)
	for _, test := range []struct {
		denied, confinedTo string
		says               []string
	}{
		{denied: "UpdateStrategyList", says: []string{"You may not read strategies", "dev-1", run}},
		{denied: "UpdateRunList", says: []string{"You may not read runs", "dev-1", run}},
		{denied: "UpdateMemberList", says: []string{"The clusters are not shown", "not among those that you may read", run}},
		{denied: "ClusterUpdateList", says: []string{"The steps are not shown", "dev-1 → v1.35.2", run}},
		{denied: "NodePoolMigrationList", says: []string{"You may not read NodePoolMigrations", "dev-1", run}},
		{denied: "Cluster", says: []string{"You may not read the cluster's objects", run}},
		{confinedTo: "team-a", says: []string{"clusters you see 2", "not among those that you may read", run}},
		{confinedTo: "empty", says: []string{"You may not read strategies, and nothing that you may read names one"}},
	} {
		w := withATeam(t)
		w.do("run shop --to 1.35")
		w.deny(test.denied, forbidden("things"))
		w.confinedTo = test.confinedTo
		address := w.dashboard(b.WithT, "--namespace", test.confinedTo)
		b.open(address, "cluster=shop/dev-1&q=dev")
		b.sees(test.says...)
		b.Expect(b.text()).NotTo(MatchRegexp(`There is no|No strategy|published nothing|governs no|Sluice governs matches|missing|deleted|clusters 0|nothing proven`), "%+v", test)
		if test.confinedTo != "" {
			b.audit("rights in " + test.confinedTo)
		}
	}
}

func TestDashboardPageTellsNamesakesApart(t *testing.T) {
	b := newTab(t)
	w := newWorld(t, oneStage, aks{name: "dev-1", version: "v1.34.6"}, aks{name: "dev-1", namespace: "team-a", version: "v1.34.6"}, aks{name: "dev-2", version: "v1.34.6"})
	b.open(w.dashboard(b.WithT), "")
	b.Expect(b.texts(".grid a")).To(ConsistOf("shop/dev-1", "team-a/dev-1", "dev-2"))
	b.click(".grid a", "team-a/")
	b.Eventually(b.texts).WithArguments("#why h2").Should(ConsistOf("team-a/dev-1"))
}

// stillFleet is a management cluster that has these lists, and in which nothing happens.
type stillFleet struct {
	client.WithWatch
	lists lists
}

func (f stillFleet) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	if isProbe := (&client.ListOptions{}).ApplyOptions(options).Limit == 1; isProbe {
		return nil
	}
	return f.lists.List(ctx, list)
}

func (stillFleet) Watch(context.Context, client.ObjectList, ...client.ListOption) (watch.Interface, error) {
	return watch.NewFake(), nil
}

func TestDashboardPageAtTenThousandClusters(t *testing.T) {
	b, fleet, w := newTab(t), largeFleet(10000, 500, "25%"), newWorld(t, oneStage)
	fleet.startInProd(t)
	env, live := w.env(genericiooptions.IOStreams{}), &timedWatches{WithWatch: stillFleet{w, fleet}}
	env.Client = func() (client.WithWatch, error) { return live, nil }
	b.open(startDashboard(t, b.WithT, env), "")
	b.sees("10,000", string(api.RunRunning))
	isSmall := func() {
		b.Expect(evaluate[int](b, `document.querySelectorAll("*").length`)).To(BeNumerically("<", 1000))
	}
	isSmall()

	b.script(`document.querySelector("input").focus()`)
	b.do(chromedp.KeyEvent("Cluster-987"))
	b.sees("1 to 10 of 10")
	b.do(chromedp.KeyEvent("6" + kb.Enter))
	b.Eventually(b.focused).Should(Equal("shop/cluster-9876"))
	b.do(chromedp.KeyEvent(kb.Enter))
	b.Eventually(b.texts).WithArguments("#why h2").Should(ConsistOf("shop/cluster-9876"))

	b.click(".grid a", "2,000 updating")
	b.sees("1 to 25 of 2,000")
	b.click("a", "Next")
	b.sees("26 to 50 of 2,000")
	isSmall()
	b.audit("ten thousand")
}
