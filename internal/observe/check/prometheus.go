package check

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"

	"github.com/prometheus/common/model"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

func measurePrometheus(ctx context.Context, exchange *exchange, check *api.PrometheusCheck, subject fleet.Subject) error {
	pass, err := prometheusPass.compile(check.Pass)
	if err != nil {
		return fmt.Errorf("pass: %w", err)
	}
	address, err := expandURL(check.Address, valuesOf(subject))
	if err != nil {
		return fmt.Errorf("address: %w", err)
	}
	query, err := expandPromQL(check.Query, valuesOf(subject))
	if err != nil {
		return fmt.Errorf("query: %w", err)
	}
	exchange.keepQuery(address)
	parameters := address.Query()
	parameters.Set("query", query)
	address = address.JoinPath("api/v1/query")
	address.RawQuery = parameters.Encode()

	reply, err := exchange.send(ctx, request{address: address}, check.SecretRef)
	if err != nil {
		return err
	}
	samples, err := decodeSamples(reply)
	if err != nil {
		return fmt.Errorf("%s %w", address.Host, err)
	}
	exchange.value = rangeOf(samples)
	return evaluate(ctx, samples, pass, variablesOf(subject))
}

type queryReply struct {
	Status   string   `json:"status"`
	Error    string   `json:"error"`
	Warnings []string `json:"warnings"`
	Data     struct {
		ResultType string          `json:"resultType"`
		Result     json.RawMessage `json:"result"`
	} `json:"data"`
}

// decodeSamples returns errors that follow the server's name.
func decodeSamples(reply reply) (model.Vector, error) {
	var decoded queryReply
	err := json.Unmarshal(reply.body, &decoded)
	switch {
	case reply.status == http.StatusUnauthorized, reply.status == http.StatusForbidden:
		return nil, fmt.Errorf("refused access (status %d). Check the credentials that secretRef names", reply.status)
	case err == nil && decoded.Error != "":
		return nil, fmt.Errorf("could not run the query: %s", decoded.Error)
	case reply.status >= http.StatusInternalServerError, reply.status == http.StatusTooManyRequests:
		return nil, fmt.Errorf("cannot answer now (status %d)", reply.status)
	case err != nil, reply.status != http.StatusOK, decoded.Status != "success":
		return nil, fmt.Errorf("did not answer as Prometheus does (status %d). The address must be its base URL, with no redirect", reply.status)
	}
	// A warning is how Thanos and remote read say that a store is missing. Some releases put mere hints there too.
	if i := slices.IndexFunc(decoded.Warnings, func(w string) bool { return !strings.HasPrefix(w, "PromQL info") }); i >= 0 {
		return nil, fmt.Errorf("may have left out data: %s", decoded.Warnings[i])
	}
	return decoded.samples()
}

func (q *queryReply) samples() (model.Vector, error) {
	var series []struct {
		Metric model.Metric `json:"metric"`
		// Value is a time and a number. A native histogram has none, which must not be read as 0.
		Value []json.RawMessage `json:"value"`
	}
	result := q.Data.Result
	switch q.Data.ResultType {
	case "vector":
	case "scalar":
		result = slices.Concat([]byte(`[{"value":`), result, []byte(`}]`))
	default:
		return nil, fmt.Errorf("gave a result of type %q. The query must give an instant vector or a scalar", q.Data.ResultType)
	}
	if err := json.Unmarshal(result, &series); err != nil {
		return nil, fmt.Errorf("gave a result that cannot be read: %w", err)
	}
	samples := make(model.Vector, len(series))
	for i, one := range series {
		samples[i] = &model.Sample{Metric: one.Metric}
		if len(one.Value) != 2 || samples[i].Value.UnmarshalJSON(one.Value[1]) != nil {
			return nil, fmt.Errorf("gave no number for %s. A histogram needs a function such as histogram_quantile", one.Metric)
		}
	}
	return samples, nil
}

// evaluate passes only if there are samples and each of them does. One that is bad outweighs one that gives no result.
func evaluate(ctx context.Context, samples model.Vector, pass expression, values variables) error {
	if len(samples) == 0 {
		return errors.New("the query gave no data. If none means that all is well, end it with: or vector(0)")
	}
	slices.SortFunc(samples, func(a, b *model.Sample) int { return cmp.Compare(a.Metric.Fingerprint(), b.Metric.Fingerprint()) })
	var bad model.Vector
	var noResult error
	for _, sample := range samples {
		value := float64(sample.Value)
		if math.IsNaN(value) {
			noResult = cmp.Or(noResult, fmt.Errorf("the query gave %s, which is no result. Dividing 0 by 0 does that", describe(sample)))
			continue
		}
		values["value"] = value
		switch holds, err := pass.holds(ctx, values); {
		case err != nil:
			noResult = cmp.Or(noResult, fmt.Errorf("`%s` cannot be applied to %s: %w", pass.source, describe(sample), err))
		case !holds:
			bad = append(bad, sample)
		case math.IsInf(value, 0):
			noResult = cmp.Or(noResult, fmt.Errorf("the query gave %s, which is no result. Dividing by 0 does that", describe(sample)))
		}
	}
	switch {
	case len(bad) == 0:
		return noResult
	case len(samples) == 1:
		return badResultf("`%s` is not met by %s", pass.source, describe(bad[0]))
	}
	return badResultf("`%s` is not met by %d of %d series, such as %s", pass.source, len(bad), len(samples), describe(bad[0]))
}

func describe(sample *model.Sample) string {
	value := fmt.Sprintf("%.6g", float64(sample.Value))
	if len(sample.Metric) == 0 {
		return value
	}
	return value + " for " + sample.Metric.String()
}

// rangeOf sums up the values of a result.
func rangeOf(samples model.Vector) string {
	if len(samples) == 0 {
		return ""
	}
	byValue := func(a, b *model.Sample) int { return cmp.Compare(a.Value, b.Value) }
	least, most := float64(slices.MinFunc(samples, byValue).Value), float64(slices.MaxFunc(samples, byValue).Value)
	if len(samples) == 1 {
		return fmt.Sprintf("value %.6g", least)
	}
	return fmt.Sprintf("%d values from %.6g to %.6g", len(samples), least, most)
}
