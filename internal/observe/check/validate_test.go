package check

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/validation/field"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
)

const someAddress = "https://prometheus.example.com"

func withQuery(query string) *api.Check { return prometheusCheck(someAddress, query, "value < 1") }
func withPass(pass string) *api.Check   { return prometheusCheck(someAddress, "up", pass) }
func withURL(url string) *api.Check     { return httpCheck(url, "status == 200") }

func TestValidateAccepts(t *testing.T) {
	for _, check := range []*api.Check{
		withQuery(`sum(rate(http_errors_total{cluster="$(cluster.name)", team=~'$(cluster.labels.example.com/team)-.*'}[5m]))`),
		withQuery("up{job=~`a\\d$$(b|c)`} # isn't (code) $(run)"),
		withPass("value == 1"), withPass("value * 100 < 5"), withPass("value in [0, 1]"), withPass("int(value) == 1"), withPass("value >= 0.99"),
		withURL("http://ci.example.com:8080/smoke/$(version)?run=$(run)"), withURL("https://ci.example.com?stage=$(stage)"),
		httpCheck(someAddress, `body.suites.all(s, s.tests.all(t, t.state == "passed"))`),
		httpCheck(someAddress, `body.name.matches("^(a|b)$")`),
	} {
		if problems := Validate(check, true, field.NewPath("check")); len(problems) > 0 {
			t.Errorf("refused: %v", problems)
		}
	}
}

func TestValidateRefuses(t *testing.T) {
	edited := func(edit func(*api.Check)) *api.Check {
		check := withPass("true")
		edit(check)
		return check
	}
	for _, test := range []struct {
		check       *api.Check
		field, want string
	}{
		{withQuery(`up{c="$(cluster)"}`), "prometheus.query", "$(cluster) is not a placeholder. There are class, cluster.name, cluster.namespace,"},
		{withQuery(`up{c="$(cluster.labels.)"}`), "prometheus.query", `"" is not a label's key`},
		{withQuery(`up{c="$(cluster.name)"}`), "prometheus.query", "has no value in a gate"},
		{withQuery(`up{c="$(cluster.labels.team)"}`), "prometheus.query", "has no value in a gate"},
		{withQuery(`up{c="$(run"}`), "prometheus.query", "never closed"},
		{withQuery(`up{c=$(run)}`), "prometheus.query", "$(run) stands outside quotes"},
		{withQuery(`up{a="\"", c="x"} > $(run)`), "prometheus.query", "$(run) stands outside quotes"},
		{withQuery("up # \"\n > $(run)"), "prometheus.query", "$(run) stands outside quotes"},
		{withQuery(`up{c="\$(run)"}`), "prometheus.query", "follows a backslash"},
		{withQuery(`up{c="a}`), "prometheus.query", `starts with " is never closed`},
		{withQuery(`sum(rate(up[5m])`), "prometheus.query", "brackets do not pair up"},
		{withQuery(`sum(rate(up[5m)])`), "prometheus.query", "brackets do not pair up"},
		{withQuery(`up)`), "prometheus.query", "brackets do not pair up"},
		{withPass("valeu < 1"), "prometheus.pass", "at column 1: undeclared reference to 'valeu'"},
		{withPass("value <"), "prometheus.pass", "Syntax error"},
		{withPass("value"), "prometheus.pass", "it gives a double, not true or false"},
		{withPass(`value != "NaN"`), "prometheus.pass", "no matching overload"},
		{withPass("status == 200"), "prometheus.pass", "undeclared reference to 'status'"},
		{httpCheck(someAddress, "body.all(a, body.all(b, body.all(c, a == c)))"), "http.pass", "estimated cost is above the limit"},
		{httpCheck(someAddress, `body.matches("(")`), "http.pass", "invalid matches argument"},
		{httpCheck(someAddress, `body.version != "$(version)"`), "http.pass", "$(version) is not replaced in pass"},
		{withURL("https://$(stage).example.com/?key=s3cr3t"), "http.url", "$(stage) stands in the host"},
		{withURL("https://example.com$(stage)/"), "http.url", "$(stage) stands in the host"},
		{withURL("https://example.com:$(stage)/"), "http.url", "$(stage) stands in the host"},
		{withURL("https://ann:s3cr3t@example.com/"), "http.url", "Put it and the password in a Secret"},
		{withURL("https:///s3cr3t"), "http.url", "not a URL"},
		{withURL("https://example.com/?key=s3cr3t &b"), "http.url", "holds a space"},
		{prometheusCheck("ftp://example.com", "up", "true"), "prometheus.address", "not a URL"},
		{edited(func(c *api.Check) { c.Timeout = "61s" }), "timeout", "61s is not between 1s and 1m"},
		{edited(func(c *api.Check) { c.Interval = "0s" }), "interval", "0s is not between 1s and 1d"},
		{edited(func(c *api.Check) { c.Prometheus.SecretRef = &api.SecretReference{Name: "other/login"} }), "prometheus.secretRef.name", "Sluice's own namespace"},
	} {
		problems := Validate(test.check, false, field.NewPath("check"))
		if len(problems) != 1 || problems[0].Field != "check."+test.field || !strings.Contains(problems[0].Detail, test.want) {
			t.Errorf("got %v, want one problem at %s with %q", problems, test.field, test.want)
		} else if strings.Contains(problems[0].Error(), "s3cr3t") {
			t.Errorf("%q holds the secret", problems[0])
		}
	}
}
