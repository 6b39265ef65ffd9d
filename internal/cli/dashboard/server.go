package dashboard

import (
	"bytes"
	"embed"
	"html/template"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"k8s.io/utils/clock"

	"github.com/capz-sluice/sluice/internal/cli/text"
	"github.com/capz-sluice/sluice/internal/cli/view"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

var (
	//go:embed assets
	assets embed.FS
	//go:embed page.html
	pageSource string
)

const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

type server struct {
	clock    clock.PassiveClock
	template *template.Template
	// source reads the one cluster that a person has selected.
	source view.Source

	mu    sync.Mutex
	state func() (*view.State, error)
}

func newHandler(state func() (*view.State, error), source view.Source, clock clock.PassiveClock) http.Handler {
	s := &server{state: state, source: source, clock: clock}
	s.template = template.Must(template.New("page").Funcs(template.FuncMap{"moment": text.Moment}).Parse(pageSource))
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", s.page)
	mux.Handle("GET /assets/{file}", http.FileServerFS(assets))
	return guard(mux)
}

// guard refuses other host names: a site elsewhere can point its own name at 127.0.0.1, and would then be allowed to read the page.
func guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if host := strings.ToLower((&url.URL{Host: r.Host}).Hostname()); !slices.Contains([]string{"127.0.0.1", "localhost", "::1"}, host) {
			http.Error(w, "The dashboard answers only as 127.0.0.1 or localhost.", http.StatusForbidden)
			return
		}
		w.Header().Set("Content-Security-Policy", contentPolicy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}

func (s *server) page(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	state, err := s.state()
	s.mu.Unlock()
	if err != nil {
		http.Error(w, "The management cluster could not be read: "+err.Error(), http.StatusServiceUnavailable)
		return
	}
	query := r.URL.Query()
	page := newPage(state, query.Get("strategy"), s.clock.Now())
	namespace, name, _ := strings.Cut(query.Get("cluster"), "/")
	key := fleet.Key{Namespace: namespace, Name: name}
	if member := state.Member(key); member != nil {
		// The cluster's own objects only add detail, so the page does without them if they cannot be read.
		cluster, _ := s.source.Cluster(r.Context(), key)
		page.Why = state.Why(member, cluster)
	}
	var body bytes.Buffer
	if err := s.template.Execute(&body, page); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = body.WriteTo(w) // a browser that has gone needs no answer
}
