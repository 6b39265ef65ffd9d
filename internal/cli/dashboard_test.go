package cli_test

import (
	"context"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/test/programs"
)

var screenshot = flag.String("screenshot", "", "write a screenshot of the dashboard to this absolute path")

const markup = `<img src=x onerror="document.title='ran'"></script>" onmouseover="x`

func (w *world) dashboard(g *WithT, flags ...string) *url.URL {
	out, address := w.start("dashboard "+strings.Join(flags, " ")).out, regexp.MustCompile(`http://127\.0\.0\.1:\d+/\n`)
	g.Eventually(out.Contents, patience).Should(MatchRegexp(address.String()))
	return must(url.Parse(strings.TrimSpace(string(address.Find(out.Contents())))))
}

func fetch(method string, address *url.URL, host string) (*http.Response, string) {
	request := must(http.NewRequest(method, address.String(), nil))
	request.Host = host
	response := must(http.DefaultClient.Do(request))
	defer response.Body.Close()
	return response, string(must(io.ReadAll(response.Body)))
}

func TestDashboardOnlyReadsAndOnlyUnderItsOwnName(t *testing.T) {
	g, w := oneCluster(t)
	address := w.dashboard(g)
	for _, test := range []struct {
		method, host string
		status       int
	}{
		{"GET", address.Host, 200}, {"GET", "localhost:8080", 200}, {"GET", "[::1]:8080", 200},
		{"GET", "example.com", 403}, {"GET", "localhost.example.com:" + address.Port(), 403},
		{"POST", address.Host, 405}, {"DELETE", address.Host, 405},
	} {
		response, body := fetch(test.method, address, test.host) //nolint:bodyclose // fetch closes it
		g.Expect(response.StatusCode).To(Equal(test.status), "%+v", test)
		g.Expect(strings.Contains(body, run)).To(Equal(test.status == 200), "%+v", test)
		if test.status == 200 {
			g.Expect(response.Header.Get("Content-Security-Policy")).To(HavePrefix("default-src 'none'"))
			g.Expect(body).NotTo(MatchRegexp(`(src|href)="(https?:)?//`))
		}
	}
}

// chromium loads a page, lets ten seconds of its own time pass, and returns the document.
func chromium(t *testing.T, address string, flags ...string) string {
	program, err := exec.LookPath("chromium")
	programs.Need(t, err, "Chromium, with chromium on PATH,")
	flags = append(flags,
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--user-data-dir="+t.TempDir(), "--virtual-time-budget=10000", "--dump-dom",
	)
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox") // it does not start as root otherwise
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*patience)
	defer cancel()
	document, err := exec.CommandContext(ctx, program, append(flags, address)...).Output()
	if exit, ok := err.(*exec.ExitError); ok { //nolint:errorlint // Output does not wrap it
		t.Fatalf("chromium: %v\n%s", err, exit.Stderr)
	}
	return string(must(document, err))
}

// afterFirstLoad serves the dashboard, and has something happen once the browser has its first copy of the page.
func afterFirstLoad(t *testing.T, address *url.URL, happen func(*http.Response)) string {
	var first sync.Once
	proxy := httputil.NewSingleHostReverseProxy(address)
	proxy.ModifyResponse = func(response *http.Response) error {
		later := response.Request.URL.Path == "/"
		first.Do(func() { later = false })
		if later {
			happen(response)
		}
		return nil
	}
	server := httptest.NewServer(proxy)
	t.Cleanup(server.Close)
	return server.URL
}

func TestDashboardUpdatesLiveAndKeepsTextAsText(t *testing.T) {
	g, w := oneCluster(t)
	address := w.dashboard(g)
	fail := sync.OnceFunc(func() {
		w.fail("dev-1", run, markup)
		g.Eventually(func() string { _, body := fetch("GET", address, address.Host); return body }).Should(ContainSubstring("Halted")) //nolint:bodyclose // fetch closes it
	})

	document := chromium(t, afterFirstLoad(t, address, func(*http.Response) { fail() })+"/?cluster=shop/dev-1")

	g.Expect(document).To(ContainSubstring("Halted"))
	g.Expect(document).To(ContainSubstring("<pre>kubectl sluice retry shop-1-35</pre>"))
	g.Expect(document).To(ContainSubstring(`&lt;img src=x onerror="document.title='ran'"&gt;&lt;/script&gt;`))
	g.Expect(document).To(ContainSubstring("<title>shop · Sluice</title>"))
	g.Expect(document).NotTo(MatchRegexp(`<img src="x"|<a [^>]* onmouseover="`))
	g.Expect(document).To(ContainSubstring("Live, read-only"))
}

func TestDashboardSaysWhenItIsOutOfDate(t *testing.T) {
	g, w := oneCluster(t)
	document := chromium(t, afterFirstLoad(t, w.dashboard(g), func(response *http.Response) { response.StatusCode = http.StatusServiceUnavailable }))
	g.Expect(document).To(And(ContainSubstring(`<body class="stale">`), ContainSubstring("Out of date")))
}

func TestDashboardPlacesClustersByStageAndVersion(t *testing.T) {
	clusters := []aks{{name: "dev-1", version: "v1.33.8"}, {name: "dev-2", version: "v1.33.8"}, {name: "dev-3", version: "v1.33.7"}}
	for group, count := range map[string]int{"staging": 4, "eu": 26, "us": 14} {
		for i := range count {
			clusters = append(clusters, aks{name: fmt.Sprintf("%s-%02d", group, i+1), version: "v1.33.8"})
		}
	}
	strategy := strings.NewReplacer("{name: eu, maxConcurrency: 2}", "{name: eu, maxConcurrency: 6}", "{name: us}", "{name: us, maxConcurrency: 3, maxAllowedFailures: 1}", "12h", "23h").Replace(shopStrategy)
	g, w := NewWithT(t), newWorld(t, strategy, clusters...)
	w.do("run shop --to 1.35")
	for w.run(run).Status.CurrentWave != "v1.35.2" || w.run(run).Status.Stages[2].Done < 9 {
		if w.stepsTake(50 * time.Minute); api.Summary(w.run(run).Status.Conditions).Reason == api.ReasonWaitingForApproval {
			w.clock.Step(70 * time.Minute)
			for _, w.user = range []string{"alice", "bob"} {
				w.do("approve shop-1-35 change-board --wave " + string(w.run(run).Status.CurrentWave))
			}
			w.sick["eu-09"] = w.run(run).Status.CurrentWave == "v1.35.2"
		}
	}
	w.after(25 * time.Minute)
	w.fail("us-04", run, "eviction of shop/cart-0 is blocked by its PodDisruptionBudget")
	w.after(15 * time.Minute)
	address := w.dashboard(g)

	_, page := fetch("GET", address, address.Host) //nolint:bodyclose // fetch closes it
	var grid [][]int
	for _, row := range regexp.MustCompile(`(?s)<th scope="row">v[\d.]+<small.*?</tr>`).FindAllString(page, -1) {
		var counts []int
		for _, cell := range strings.Split(row, "<td>")[1:] {
			counts = append(counts, strings.Count(cell, "<a "))
		}
		grid = append(grid, counts)
	}
	g.Expect(grid).To(Equal([][]int{{3, 4, 9}, {0, 0, 31}}))
	g.Expect(page).To(And(ContainSubstring("has nodes that are not Ready"), ContainSubstring("blocked by its PodDisruptionBudget")))
	if *screenshot != "" {
		chromium(t, address.String(), "--screenshot="+*screenshot, "--window-size=1280,1040", "--hide-scrollbars", "--force-device-scale-factor=1.5")
	}
}
