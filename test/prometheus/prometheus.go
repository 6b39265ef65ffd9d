// Package prometheus runs a real Prometheus on loopback, which scrapes values that a test sets.
package prometheus

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	promapi "github.com/prometheus/client_golang/api"
	promv1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/capz-sluice/sluice/test/internal/loopback"
	"github.com/capz-sluice/sluice/test/internal/process"
	"github.com/capz-sluice/sluice/test/programs"
)

const (
	condaPackage = "prometheus=2.34.0"
	pollInterval = 100 * time.Millisecond
	patience     = 2 * time.Minute

	configuration = `global: {scrape_interval: 500ms, scrape_timeout: 500ms}
scrape_configs:
- job_name: test
  honor_timestamps: true
  static_configs: [{targets: [%q]}]
`
)

var errMissing = errors.New("is not on PATH, and could not be fetched")

// Need ends a test on an error of Start or Promtool. Where there is no Prometheus to be had, it does so as programs.Need does.
func Need(t programs.Test, err error) {
	t.Helper()
	if errors.Is(err, errMissing) {
		programs.Need(t, err, "Prometheus")
	} else if err != nil {
		t.Fatalf("%v", err)
	}
}

// Promtool returns the promtool on PATH, or else Debian's. conda-forge's package lacks it.
func Promtool(ctx context.Context, progress io.Writer) (string, error) {
	return find("promtool", progress, func(cache *programs.Cache) (string, error) { return cache.Debian(ctx, "prometheus") })
}

func find(name string, progress io.Writer, fetch func(*programs.Cache) (dir string, err error)) (string, error) {
	if path, err := exec.LookPath(name); err == nil {
		return path, nil
	}
	cache, err := programs.Open(progress)
	if err != nil {
		return "", err
	}
	dir, err := fetch(cache)
	if err != nil {
		return "", fmt.Errorf("%s %w: %w", name, errMissing, err)
	}
	return filepath.Join(dir, name), nil
}

// Server is a Prometheus and the one target that it scrapes.
type Server struct {
	// URL stays the same across Stop and Resume.
	URL string

	group   *process.Group
	process *process.Process
	target  *httptest.Server
	// values are by series.
	values sync.Map
}

// Start runs the prometheus on PATH, or else conda-forge's, with its files in dir. The caller closes it.
func Start(ctx context.Context, dir string, progress io.Writer) (*Server, error) {
	program, err := find("prometheus", progress, func(cache *programs.Cache) (string, error) { return cache.Conda(ctx, condaPackage) })
	if err != nil {
		return nil, err
	}
	var port loopback.Port
	if err := loopback.Reserve(ctx, &port); err != nil {
		return nil, err
	}
	s := &Server{URL: port.HTTP()}
	if s.group, err = process.NewGroup(dir); err != nil {
		return nil, err
	}
	s.target = httptest.NewServer(http.HandlerFunc(s.expose))
	configFile := filepath.Join(dir, "prometheus.yaml")
	s.process = s.group.New(process.Spec{
		Name: "prometheus", Path: program, ReadyURL: s.URL + "/-/ready", Client: http.DefaultClient,
		Args: []string{"--config.file=" + configFile, "--storage.tsdb.path=" + filepath.Join(dir, "data"), "--web.listen-address=" + port.Address()},
	})
	if err = os.WriteFile(configFile, fmt.Appendf(nil, configuration, s.target.Listener.Addr()), 0o600); err == nil {
		err = s.Resume(ctx)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// expose gives each sample a time. Prometheus then keeps it through a scrape that fails, as one may on a busy machine.
func (s *Server) expose(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/plain; version=0.0.4")
	for series, value := range s.values.Range {
		fmt.Fprintf(w, "%s %g %d\n", series, value, time.Now().UnixMilli())
	}
}

// Set gives a series such as errors{cluster="a"} a value, and returns once a query for it gives that value.
func (s *Server) Set(ctx context.Context, series string, value float64) error {
	s.values.Store(series, value)
	var last model.Vector
	var lastErr error
	err := wait.PollUntilContextTimeout(ctx, pollInterval, patience, true, func(ctx context.Context) (bool, error) {
		last, lastErr = s.Query(ctx, series)
		return len(last) == 1 && last[0].Value.Equal(model.SampleValue(value)), nil
	})
	if err != nil {
		return fmt.Errorf("%s is %v, not %g: %w", series, last, value, errors.Join(err, lastErr))
	}
	return nil
}

// Query runs a query that gives an instant vector.
func (s *Server) Query(ctx context.Context, query string) (model.Vector, error) {
	client, err := promapi.NewClient(promapi.Config{Address: s.URL})
	if err != nil {
		return nil, err
	}
	result, _, err := promv1.NewAPI(client).Query(ctx, query, time.Time{})
	vector, _ := result.(model.Vector)
	return vector, err
}

// Stop ends Prometheus, and keeps its data.
func (s *Server) Stop() { s.process.Stop(false) }

// Resume starts Prometheus again, and returns when it is ready.
func (s *Server) Resume(ctx context.Context) error { return s.process.Start(ctx) }

// Close ends Prometheus and its target.
func (s *Server) Close() {
	s.process.Stop(true)
	s.group.Close()
	s.target.Close()
}
