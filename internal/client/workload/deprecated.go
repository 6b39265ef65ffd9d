package workload

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

const (
	deprecatedAPIMetric = "apiserver_requested_deprecated_apis"
	requestsMetric      = "apiserver_request_total"
	startMetric         = "process_start_time_seconds"
	maxMetricsSize      = 256 << 20
	maxMetricLineSize   = 1 << 20
)

// DeprecatedAPIs returns the APIs with a date of removal that the API server has been asked for since it started.
func (r Reader) DeprecatedAPIs(ctx context.Context) ([]fleet.DeprecatedAPI, error) {
	metrics, err := r.clientset.Discovery().RESTClient().Get().AbsPath("/metrics").SetHeader("Accept", "text/plain").Stream(ctx)
	if err != nil {
		return nil, fmt.Errorf("reading /metrics: %w", err)
	}
	defer metrics.Close()
	apis, err := parseDeprecatedAPIs(io.LimitReader(metrics, maxMetricsSize))
	if err != nil {
		return nil, fmt.Errorf("reading /metrics: %w", err)
	}
	return apis, nil
}

func parseDeprecatedAPIs(metrics io.Reader) ([]fleet.DeprecatedAPI, error) {
	samples, err := samplesOf(metrics, deprecatedAPIMetric+"{", requestsMetric+"{", startMetric+" ")
	if err != nil {
		return nil, err
	}
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(samples)
	if err != nil {
		return nil, err
	}
	var started int64
	for _, sample := range families[startMetric].GetMetric() {
		started = int64(sample.GetUntyped().GetValue())
	}
	requests := map[string]float64{}
	for _, sample := range families[requestsMetric].GetMetric() {
		name, _ := apiOf(sample)
		requests[name] += sample.GetUntyped().GetValue()
	}
	var apis []fleet.DeprecatedAPI
	for _, sample := range families[deprecatedAPIMetric].GetMetric() {
		name, removedIn := apiOf(sample)
		isListed := slices.ContainsFunc(apis, func(other fleet.DeprecatedAPI) bool { return other.Name == name })
		if removed, err := version.ParseTarget(removedIn); err == nil && sample.GetUntyped().GetValue() > 0 && !isListed {
			apis = append(apis, fleet.DeprecatedAPI{Name: name, RemovedIn: removed.Version.Minor, Requests: map[int64]float64{started: requests[name]}})
		}
	}
	slices.SortFunc(apis, func(a, b fleet.DeprecatedAPI) int { return strings.Compare(a.Name, b.Name) })
	return apis, nil
}

func apiOf(sample *dto.Metric) (name, removedIn string) {
	labels := map[string]string{}
	for _, label := range sample.GetLabel() {
		labels[label.GetName()] = label.GetValue()
	}
	return path.Join(labels["group"], labels["version"]) + " " + labels["resource"], labels["removed_release"]
}

// samplesOf keeps a few metrics' lines out of the megabytes that an API server sends.
func samplesOf(metrics io.Reader, prefixes ...string) (io.Reader, error) {
	var kept bytes.Buffer
	fromAPIServer := false
	lines := bufio.NewScanner(metrics)
	lines.Buffer(nil, maxMetricLineSize)
	for lines.Scan() {
		fromAPIServer = fromAPIServer || bytes.HasPrefix(lines.Bytes(), []byte("apiserver_"))
		if slices.ContainsFunc(prefixes, func(prefix string) bool { return bytes.HasPrefix(lines.Bytes(), []byte(prefix)) }) {
			kept.Write(lines.Bytes())
			kept.WriteByte('\n')
		}
	}
	if lines.Err() == nil && !fromAPIServer {
		return nil, errors.New("the reply has none of an API server's metrics")
	}
	return &kept, lines.Err()
}
