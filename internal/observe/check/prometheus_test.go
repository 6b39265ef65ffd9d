package check

import (
	"fmt"
	"math"
	"net/http"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/test/prometheus"
)

func TestAgainstPrometheus(t *testing.T) {
	server, err := prometheus.Start(t.Context(), t.TempDir(), t.Output())
	prometheus.Need(t, err)
	defer server.Close()
	for series, value := range map[string]float64{
		`errors{cluster="shop.eu"}`: 0.1, `errors{cluster="shop-eu"}`: 0.9, `errors{cluster="idle"}`: math.NaN(),
	} {
		if err := server.Set(t.Context(), series, value); err != nil {
			t.Fatal(err)
		}
	}

	t.Run("outcomes", func(t *testing.T) { testOutcomes(t, server.URL) })
	t.Run("values stay text", func(t *testing.T) { testValuesStayText(t, server.URL) })
	t.Run("the address", func(t *testing.T) {
		expect(t, measure(prometheusCheck(server.URL+"/", "1", "value == 1"), fleet.Subject{}), fleet.Passed, "")
		expect(t, measure(prometheusCheck(server.URL+"/graph", "1", "value == 1"), fleet.Subject{}), fleet.Errored, "must be its base URL")
	})
	t.Run("down", func(t *testing.T) {
		server.Stop()
		expect(t, measure(prometheusCheck(server.URL, "1", "value == 1"), fleet.Subject{}), fleet.Errored, "did not answer")
	})
}

func testOutcomes(t *testing.T, address string) {
	for _, test := range []struct {
		query, pass string
		outcome     fleet.Outcome
		message     string
	}{
		{`errors{cluster="$(cluster.name)"}`, "value < 0.5", fleet.Passed, ""},
		{`errors{cluster=~"$(cluster.name)"}`, "value < 0.5", fleet.Passed, ""},
		{`count(errors{cluster!~'$(cluster.name)'})`, "value == 2", fleet.Passed, ""},
		{`scalar(errors{cluster="shop.eu"})`, "value * 100 == 10", fleet.Passed, ""},
		{`sum(errors{cluster="shop-eu"})`, "value < 0.5", fleet.Bad, "`value < 0.5` is not met by 0.9"},
		{`errors{cluster=~"shop.eu"}`, "value < 0.5", fleet.Bad, `not met by 1 of 2 series, such as 0.9 for errors{cluster="shop-eu"`},
		{`errors`, "value < 0.5", fleet.Bad, "not met by 1 of 3 series"},
		{`errors`, "value < 1", fleet.Errored, `gave NaN for errors{cluster="idle"`},
		{`errors{cluster="idle"}`, "!(value > 1)", fleet.Errored, "gave NaN"},
		{`errors{cluster="gone"}`, "true", fleet.Errored, "no data"},
		{`errors{cluster="gone"} or vector(0)`, "value < 0.5", fleet.Passed, ""},
		{`scalar(errors{cluster="gone"})`, "value != 1", fleet.Errored, "gave NaN"},
		{`1 / 0`, "value > 0.99", fleet.Errored, "gave +Inf"},
		{`1 / 0`, "value < 0.5", fleet.Bad, "not met by +Inf"},
		{`0`, "1 / int(value) == 1", fleet.Errored, "cannot be applied to 0: division by zero"},
		{`errors[1m]`, "true", fleet.Errored, `of type "matrix"`},
		{`"text"`, "true", fleet.Errored, `of type "string"`},
		{`rate(errors)`, "true", fleet.Errored, "expected type range vector"},
	} {
		t.Run(test.query+" "+test.pass, func(t *testing.T) {
			expect(t, measure(prometheusCheck(address, test.query, test.pass), subjectWith(nil)), test.outcome, test.message)
		})
	}
}

// Prometheus itself says what it read: absent() gives back an equality matcher's value as a label, which the message shows.
func testValuesStayText(t *testing.T, address string) {
	awkward := rapid.StringOfN(rapid.RuneFrom([]rune(`a1é"'\.*|(){}[]^$#,=~`)), 1, 8, -1)
	rapid.Check(t, func(t *rapid.T) {
		value, quote := awkward.Draw(t, "value"), rapid.SampledFrom([]string{`"`, `'`, "`"}).Draw(t, "quote")
		subject := subjectWith(map[string]string{"v": value})
		for query, want := range map[string]string{
			`absent(none{a=V})`:                                         fmt.Sprintf("1 for {a=%q}", value),
			`label_replace(vector(1), "b", V, "a", "")`:                 fmt.Sprintf("1 for {b=%q}", value),
			`label_replace(absent(none{a=V}), "a", "same", "a", V)`:     `1 for {a="same"}`,
			`label_replace(absent(none{a="zz"}), "a", "other", "a", V)`: `1 for {a="zz"}`,
		} {
			query = strings.ReplaceAll(query, "V", quote+"$(cluster.labels.v)"+quote)
			if got := measure(prometheusCheck(address, query, "false"), subject); !strings.HasSuffix(got.Message, want) {
				t.Fatalf("%s gave %q, want %s", query, got.Message, want)
			}
		}
	})
}

// These replies come from gateways, Thanos and later releases.
func TestOtherReplies(t *testing.T) {
	const one = `"status": "success", "data": {"resultType": "vector", "result": [{"metric": {}, "value": [1, "0"]}]}`
	for _, test := range []struct {
		status  int
		body    string
		outcome fleet.Outcome
		message string
	}{
		{200, `{` + one + `, "warnings": ["PromQL info: metric might not be a counter"]}`, fleet.Passed, ""},
		{200, `{` + one + `, "warnings": ["store eu-1 is unreachable"]}`, fleet.Errored, "may have left out data: store eu-1"},
		{206, `{` + one + `}`, fleet.Errored, "status 206"},
		{200, `{` + one, fleet.Errored, "did not answer as Prometheus does"},
		{200, `{"status": "success", "data": {"resultType": "vector", "result": [{"histogram": [1, {}]}]}}`, fleet.Errored, "gave no number"},
		{200, `{"status": "success", "data": {"resultType": "vector", "result": [{"value": [1, null]}]}}`, fleet.Errored, "gave no number"},
		{200, `{"status": "success", "data": {"resultType": "vector"}}`, fleet.Errored, "cannot be read"},
		{403, `{"error": {"code": "Forbidden"}}`, fleet.Errored, "refused access (status 403)"},
		{502, `<html>`, fleet.Errored, "cannot answer now (status 502)"},
	} {
		address := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.String() != "/tenants/prod/api/v1/query?dedup=true&query=up" {
				t.Errorf("asked for %s", r.URL)
			}
			answer(test.status, test.body)(w, r)
		})
		expect(t, measure(prometheusCheck(address+"/tenants/$(stage)?dedup=true", "up", "value == 0"), subjectWith(nil)), test.outcome, test.message)
	}
}
