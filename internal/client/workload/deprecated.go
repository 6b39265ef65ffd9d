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

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

const (
	deprecatedAPIMetric = "apiserver_requested_deprecated_apis"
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
	samples, err := samplesOf(metrics, deprecatedAPIMetric)
	if err != nil {
		return nil, err
	}
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(samples)
	if err != nil {
		return nil, err
	}
	var apis []fleet.DeprecatedAPI
	for _, sample := range families[deprecatedAPIMetric].GetMetric() {
		labels := map[string]string{}
		for _, label := range sample.GetLabel() {
			labels[label.GetName()] = label.GetValue()
		}
		if removed, err := version.ParseTarget(labels["removed_release"]); err == nil && sample.GetUntyped().GetValue() > 0 {
			name := path.Join(labels["group"], labels["version"]) + " " + labels["resource"]
			apis = withDistinct(apis, fleet.DeprecatedAPI{Name: name, RemovedIn: removed.Version.Minor})
		}
	}
	slices.SortFunc(apis, func(a, b fleet.DeprecatedAPI) int { return strings.Compare(a.Name, b.Name) })
	return apis, nil
}

// samplesOf keeps one metric's lines out of the megabytes that an API server sends.
func samplesOf(metrics io.Reader, name string) (io.Reader, error) {
	var kept bytes.Buffer
	fromAPIServer := false
	lines := bufio.NewScanner(metrics)
	lines.Buffer(nil, maxMetricLineSize)
	for prefix := []byte(name + "{"); lines.Scan(); {
		fromAPIServer = fromAPIServer || bytes.HasPrefix(lines.Bytes(), []byte("apiserver_"))
		if bytes.HasPrefix(lines.Bytes(), prefix) {
			kept.Write(lines.Bytes())
			kept.WriteByte('\n')
		}
	}
	if lines.Err() == nil && !fromAPIServer {
		return nil, errors.New("the reply has none of an API server's metrics")
	}
	return &kept, lines.Err()
}
