package check

import (
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

func subjectWith(labels map[string]string) fleet.Subject {
	cluster := &fleet.Cluster{
		Identity: fleet.Identity{Key: fleet.Key{Namespace: "team-a", Name: "shop.eu"}, Labels: labels},
		Azure:    fleet.AzureCluster{Region: "westeurope"},
	}
	return fleet.Subject{Cluster: cluster, Version: "v1.35.2", Run: "spring", Stage: "prod", Group: "europe"}
}

// The time-out is the longest, since tests share the machine.
func httpCheck(url, pass string) *api.Check {
	return &api.Check{Timeout: "1m", HTTP: &api.HTTPCheck{URL: url, Pass: pass}}
}

func prometheusCheck(address, query, pass string) *api.Check {
	return &api.Check{Timeout: "1m", Prometheus: &api.PrometheusCheck{Address: address, Query: query, Pass: pass}}
}

func measure(check *api.Check, subject fleet.Subject) fleet.Measurement {
	return NewRunner(nil, "", nil).Measure(context.Background(), check, subject)
}

func expect(t *testing.T, got fleet.Measurement, outcome fleet.Outcome, message string) {
	t.Helper()
	if got.Outcome != outcome || !strings.Contains(got.Message, message) || (got.Message == "") != (outcome == fleet.Passed) {
		t.Errorf("got %s %q, want %s with %q", got.Outcome, got.Message, outcome, message)
	}
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func answer(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func TestHTTP(t *testing.T) {
	const green = `status == 200 && body.result == "green"`
	for name, test := range map[string]struct {
		status     int
		body, pass string
		outcome    fleet.Outcome
		message    string
	}{
		"green":               {200, `{"result": "green"}`, green, fleet.Passed, ""},
		"a byte order mark":   {200, "\uFEFF" + `{"result": "green"}`, green, fleet.Passed, ""},
		"red":                 {200, `{"result": "red"}`, green, fleet.Bad, "(status 200) does not meet `" + green},
		"a bad status":        {503, "<html>", green, fleet.Bad, "(status 503)"},
		"a missing field":     {200, `{}`, green, fleet.Errored, "no such key: result"},
		"not JSON":            {200, "<html>", green, fleet.Errored, "cannot be applied"},
		"an empty body":       {200, "", green, fleet.Errored, "cannot be applied"},
		"text":                {200, "ok\n", `body == "ok"`, fleet.Passed, ""},
		"whole numbers":       {200, `{"failed": 0, "ran": 12}`, `body.failed == 0 && body.ran > 10`, fleet.Passed, ""},
		"a list":              {200, `[{"ok": true}, {"ok": false}]`, `body.all(t, t.ok)`, fleet.Bad, "does not meet"},
		"a field that is yes": {200, `{"ok": true}`, `body.ok`, fleet.Passed, ""},
		"a field that is not": {200, `{"ok": "true"}`, `body.ok`, fleet.Errored, "it gives a string, not true or false"},
		"a reply at the cap":  {200, strings.Repeat("x", maxReplyBytes), `status == 200`, fleet.Passed, ""},
		"a reply past it":     {200, strings.Repeat("x", maxReplyBytes+1), `status == 200`, fleet.Errored, "larger than 1 MiB"},
		"a costly reply": {
			200, `{"a": "` + strings.Repeat("x", 20_000) + `"}`, `body.a.contains(body.a)`, fleet.Errored, "cost limit exceeded",
		},
	} {
		t.Run(name, func(t *testing.T) {
			expect(t, measure(httpCheck(serve(t, answer(test.status, test.body)), test.pass), fleet.Subject{}), test.outcome, test.message)
		})
	}
}

func TestTheCapHoldsForACompressedReply(t *testing.T) {
	url := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		zipped := gzip.NewWriter(w)
		defer zipped.Close()
		_, _ = zipped.Write(make([]byte, 2*maxReplyBytes))
	})
	expect(t, measure(httpCheck(url, "status == 200"), fleet.Subject{}), fleet.Errored, "larger than 1 MiB")
}

func TestAReplyThatNeverEndsTimesOut(t *testing.T) {
	check := httpCheck(serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	}), "status == 200")
	check.Timeout = "1s"
	before := time.Now()
	got := measure(check, fleet.Subject{})
	expect(t, got, fleet.Errored, "the check's timeout of 1s ran out")
	if got.Time.Before(before) || time.Since(got.Time) < time.Second {
		t.Errorf("the measurement's time is %s, which is not when it began", got.Time)
	}
}

func TestABrokenConnectionReadsTheSameEachTime(t *testing.T) {
	check := httpCheck(serve(t, func(w http.ResponseWriter, _ *http.Request) {
		if connection, _, err := http.NewResponseController(w).Hijack(); err == nil {
			_ = connection.(*net.TCPConn).SetLinger(0) // so that closing resets it
			_ = connection.Close()
		}
	}), "true")
	expect(t, measure(check, fleet.Subject{}), fleet.Errored, "did not answer: read: connection reset by peer")
}

func TestRedirectsAreNotFollowed(t *testing.T) {
	var followed atomic.Bool
	loginPage := serve(t, func(http.ResponseWriter, *http.Request) { followed.Store(true) })
	url := serve(t, http.RedirectHandler(loginPage, http.StatusFound).ServeHTTP)
	expect(t, measure(httpCheck(url, "status == 200"), fleet.Subject{}), fleet.Bad, "status 302")
	expect(t, measure(prometheusCheck(url, "up", "value == 1"), fleet.Subject{}), fleet.Errored, "with no redirect")
	if followed.Load() {
		t.Error("the redirect was followed")
	}
}

func TestMessagesHoldNoPathOrQuery(t *testing.T) {
	const secret = "/hooks/s3cr3t-path?key=s3cr3t-in-the-query"
	dropping := serve(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	quoting := serve(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"status": "error", "error": "\u001b[2Jno such key:\n%s%s"}`, r.FormValue("key"), strings.Repeat(" é", 2000))
	})
	for want, check := range map[string]*api.Check{
		"did not answer":          httpCheck(dropping+secret, "true"),
		"does not meet":           httpCheck(quoting+secret, "false"),
		"it is not a URL":         httpCheck(quoting+"/%zz"+secret, "true"),
		"no such key: [hidden] é": prometheusCheck(quoting+secret, "up", "true"),
	} {
		got := measure(check, fleet.Subject{}).Message
		if !strings.Contains(got, want) || strings.Contains(got, "s3cr3t") || strings.ContainsAny(got, "\x1b\n") || len(got) > 2*maxMessageLength {
			t.Errorf("got %q, want one short line with %q and no secret", got, want)
		}
	}
}

func TestValuesStayTextInAURL(t *testing.T) {
	const value = "a/../b?c=d&e#f %2F$(run)"
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		const wantPath = "/spring/prod/europe/v1.35.2/team-a/shop.eu/westeurope/a%2F..%2Fb%3Fc=d&e%23f%20%252F$%28run%29"
		if query := r.URL.Query(); r.URL.EscapedPath() != wantPath || len(query) != 2 || query.Get("owner") != value || query.Get("plain") != "$(run)" {
			t.Errorf("asked for %s", r.URL)
		}
	})
	url += "/$(run)/$(stage)/$(group)/$(version)/$(cluster.namespace)/$(cluster.name)/$(cluster.region)/$(cluster.labels.example.com/owner)"
	check := httpCheck(url+"?owner=$(cluster.labels.example.com/owner)&plain=$$(run)", "status == 200")
	expect(t, measure(check, subjectWith(map[string]string{"example.com/owner": value})), fleet.Passed, "")
	expect(t, measure(check, subjectWith(map[string]string{"example.com/owner": ".."})), fleet.Errored, "would change the path")
}

func TestAPlaceholderWithoutAValueIsAnError(t *testing.T) {
	url := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/dev" {
			t.Errorf("asked for %s", r.URL)
		}
	})
	gate := fleet.Subject{Stage: "dev"}
	expect(t, measure(httpCheck(url+"/$(group)", "true"), gate), fleet.Passed, "")
	expect(t, measure(httpCheck(url+"/$(version)", "true"), gate), fleet.Errored, "$(version) has no value here")
	expect(t, measure(httpCheck(url+"/$(cluster.name)", "true"), gate), fleet.Errored, "has no value in a gate")
	for _, labels := range []map[string]string{nil, {"team": ""}} {
		check := prometheusCheck(url, `up{team="$(cluster.labels.team)"}`, "true")
		expect(t, measure(check, subjectWith(labels)), fleet.Errored, "Give Cluster team-a/shop.eu the label team")
	}
}

func TestADryRunFindsWhatWouldStopACheckAndSendsNothing(t *testing.T) {
	address := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a dry run reached the server") })
	subject := subjectWith(map[string]string{"team": "a"})
	subject.DryRun = true
	expect(t, measure(httpCheck(address+"/$(cluster.labels.team)", "false"), subject), fleet.Passed, "")
	expect(t, measure(prometheusCheck(address, "up", "false"), subject), fleet.Passed, "")
	expect(t, measure(httpCheck(address+"/$(cluster.labels.tier)", "true"), subject), fleet.Errored, "tier")

	withSecret := httpCheck(address, "true")
	withSecret.HTTP.SecretRef = &api.SecretReference{Name: "missing"}
	expect(t, NewRunner(fake.NewFakeClient(), "sluice", nil).Measure(t.Context(), withSecret, subject), fleet.Errored, "missing")
}
