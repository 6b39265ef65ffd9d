package check

import (
	"encoding/json"
	"encoding/xml"
	"io"
	"net/http"
	"net/url"
	"testing"

	. "github.com/onsi/gomega"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// awkward would end a string, an element, a field or a path in each syntax.
const awkward = `a"b\ '</id>&x=1/../?#$(run)$$ é`

func withTicket(value string) fleet.Subject {
	subject := subjectWith(map[string]string{"team": "a"})
	subject.Params = api.Params{{Name: "ticket", Value: value}}
	return subject
}

func TestAParamStaysTextInARequest(t *testing.T) {
	for name, test := range map[string]struct {
		given, sent, body string
		decode            func(body []byte) string
	}{
		"JSON": {"", "application/json", `{"say": "\"", "id": "$(params.ticket)"}`, func(body []byte) string {
			var decoded map[string]string
			_ = json.Unmarshal(body, &decoded)
			return decoded["id"]
		}},
		"a form": {"application/x-www-form-urlencoded", "application/x-www-form-urlencoded", `id=$(params.ticket)`, func(body []byte) string {
			decoded, _ := url.ParseQuery(string(body))
			return decoded.Get("id")
		}},
		"XML": {"text/xml", "text/xml", `<id>$(params.ticket)</id>`, func(body []byte) (id string) {
			_ = xml.Unmarshal(body, &id)
			return id
		}},
		"text": {"", "text/plain; charset=utf-8", `$(params.ticket)`, func(body []byte) string { return string(body) }},
	} {
		t.Run(name, func(t *testing.T) {
			received := make(chan []string, 1)
			check := httpCheck(serve(t, func(_ http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body)
				received <- []string{r.Method, r.Header.Get("Content-Type"), r.Header.Get("Accept"), r.URL.Path, r.URL.Query().Get("id"), r.Header.Get("X-Ticket"), test.decode(body)}
			})+"/$(params.ticket)?id=$(params.ticket)", "status == 200")
			check.HTTP.Method, check.HTTP.Body = api.MethodPost, test.body
			check.HTTP.Headers = &api.HTTPHeaders{{Name: "x-ticket", Value: "$(params.ticket)"}, {Name: "accept", Value: "text/csv"}}
			if test.given != "" {
				*check.HTTP.Headers = append(*check.HTTP.Headers, api.HTTPHeader{Name: "content-type", Value: test.given})
			}
			expect(t, measure(check, withTicket(awkward)), fleet.Passed, "")
			NewWithT(t).Expect(received).To(Receive(Equal([]string{"POST", test.sent, "text/csv", "/" + awkward, awkward, awkward, awkward})))
		})
	}
}

func TestAHeaderThatAdmissionWouldRefuseIsNotSent(t *testing.T) {
	check := httpCheck(serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the request was sent") }), "true")
	check.HTTP.Headers = &api.HTTPHeaders{{Name: "X-Ticket", Value: "$(params.ticket)"}}
	expect(t, measure(check, withTicket("1\r\nX-Role: admin")), fleet.Errored, "header X-Ticket: its value holds a line break")
	check.HTTP.Headers = &api.HTTPHeaders{{Name: "authorization", Value: "Bearer x"}}
	expect(t, measure(check, withTicket("1")), fleet.Errored, "secretRef")
}

func TestPending(t *testing.T) {
	for body, want := range map[string]struct {
		outcome fleet.Outcome
		message string
	}{
		`{"state": "pending", "ok": true}`:  {fleet.Pending, "is pending"},
		`{"state": "approved", "ok": true}`: {fleet.Passed, ""},
		`{"state": "refused", "ok": false}`: {fleet.Bad, "does not meet `body.ok`"},
		`{"ok": true}`:                      {fleet.Errored, "no such key: state"},
	} {
		check := httpCheck(serve(t, answer(200, body)), "body.ok")
		check.HTTP.Pending = `body.state == "pending"`
		expect(t, measure(check, fleet.Subject{}), want.outcome, want.message)
	}
}

func TestEveryExpressionSeesItsSubject(t *testing.T) {
	subject := withTicket("CHG-1")
	subject.Type, subject.Cluster.Class.Name, subject.Cluster.ControlPlane.Requested = api.UpgradeFull, "aks", version.Of("v1.34.6")
	subject = subject.On(subject.Cluster)
	address := serve(t, answer(200, `{"status": "success", "data": {"resultType": "scalar", "result": [0, "1"]}}`))
	for _, pass := range []string{
		`[target.major, target.minor, target.patch] == [1, 35, 2] && target.version == "v1.35.2" && target.type == "Full" && target.class == "aks"`,
		`[cluster.name, cluster.namespace, cluster.region, cluster.labels.team, cluster.version, cluster.class] == ["shop.eu", "team-a", "westeurope", "a", "v1.34.6", "aks"]`,
		`params.ticket == "CHG-1" && !has(params.other) && semver(cluster.version, true).isLessThan(semver(target.version, true))`,
		`quantity("1Gi").isGreaterThan(quantity("1G")) && cluster.labels[?"tier"].orValue("none") == "none" && "A".lowerAscii() == "a"`,
	} {
		expect(t, measure(httpCheck(address, pass), subject), fleet.Passed, "")
		expect(t, measure(prometheusCheck(address, "up", pass), subject), fleet.Passed, "")
	}
	expect(t, measure(prometheusCheck(address, "up", `value == 1 && target.minor - 1 == 34 && target.minor in [35]`), subject), fleet.Passed, "")
	expect(t, measure(httpCheck(address, `target.minor < 35`), fleet.Subject{}), fleet.Errored, "no such key: minor")
}

func TestAnErrorQuotesNothingThatAnExpressionHasRead(t *testing.T) {
	address := serve(t, answer(200, `{"key": "s3cr3t"}`))
	for _, pass := range []string{
		`{"a": true}[body.key]`, `semver(body.key).major() == 1`, `int(body.key) == 1`, `timestamp(body.key) > timestamp(0)`, `url(body.key).getHost() == ""`,
		`"".matches("(" + body.key)`, `ip(body.key).family() == 4`, `duration(body.key) > duration("1s")`, `body.key.field`, `body[body.key]`,
	} {
		got := measure(httpCheck(address, pass), fleet.Subject{})
		expect(t, got, fleet.Errored, "cannot be applied")
		NewWithT(t).Expect(got.Message).NotTo(ContainSubstring("s3cr3t"))
	}
}
