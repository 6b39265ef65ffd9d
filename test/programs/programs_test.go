package programs

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

const published = "#!/bin/sh\necho published\n"

// freshMachine has only Go on its PATH, and a clone that pins a Kubernetes of one line.
func freshMachine(t *testing.T, releases http.Handler) (*WithT, *Cache) {
	g, bin, root := NewWithT(t), t.TempDir(), t.TempDir()
	goCommand, err := exec.LookPath("go")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(os.Symlink(goCommand, filepath.Join(bin, "go"))).To(Succeed())
	t.Setenv("PATH", bin)
	t.Setenv("KUBEBUILDER_ASSETS", "")
	t.Setenv("GOPROXY", "off")
	for path, text := range map[string]string{
		"go.mod": "module sluice\n", "main.go": "package main\n", "cmd/main.go": "package main\n", "test/cmd/main.go": "package main\n",
		"hack/upstream/kubernetes/go.mod":                     "module pins\nrequire k8s.io/kubernetes v1.34.3\nreplace k8s.io/kubernetes => ./source\n",
		"hack/upstream/kubernetes/source/go.mod":              "module k8s.io/kubernetes\n",
		"hack/upstream/kubernetes/source/cmd/kubectl/main.go": "package main\nfunc main() { println(`built`) }\n",
	} {
		path = filepath.Join(root, path)
		g.Expect(errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600))).To(Succeed())
	}
	server := httptest.NewServer(releases)
	t.Cleanup(server.Close)
	return g, &Cache{Root: root, dir: t.TempDir(), progress: t.Output(), kubernetesReleases: server.URL}
}

func publishing(program Program, content func() string) http.Handler {
	mux, path := http.NewServeMux(), fmt.Sprintf("GET /v1.34.3/bin/%s/%s/%s", runtime.GOOS, runtime.GOARCH, program.Name)
	mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, content()) })
	mux.HandleFunc(path+".sha256", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, "%x", sha256.Sum256([]byte(published))) })
	return mux
}

func output(t *testing.T, cache *Cache, program Program) (string, error) {
	path, err := cache.Fetch(t.Context(), program)
	if err != nil {
		return "", err
	}
	printed, err := exec.CommandContext(t.Context(), path).CombinedOutput()
	return strings.TrimSpace(string(printed)), err
}

func TestWithoutMicromambaKubernetesIsDownloadedOnce(t *testing.T) {
	downloads := make(chan struct{}, 2)
	g, cache := freshMachine(t, publishing(APIServer, func() string { downloads <- struct{}{}; return published }))
	g.Expect(output(t, cache, APIServer)).To(Equal("published"))
	g.Expect(output(t, cache, APIServer)).To(Equal("published"))
	g.Expect(downloads).To(HaveLen(1))
}

func TestADamagedDownloadIsRefusedAndNotKept(t *testing.T) {
	contents := make(chan string, 2)
	contents <- published[:12]
	contents <- published
	g, cache := freshMachine(t, publishing(APIServer, func() string { return <-contents }))
	g.Expect(output(t, cache, APIServer)).Error().To(MatchError(ContainSubstring("not the published")))
	g.Expect(output(t, cache, APIServer)).To(Equal("published"))
}

func TestWhatIsNotPublishedIsBuilt(t *testing.T) {
	g, cache := freshMachine(t, http.NotFoundHandler())
	g.Expect(output(t, cache, Kubectl)).To(Equal("built"))
}

type endings []string

func (*endings) Helper() {}
func (e *endings) Skipf(format string, args ...any) {
	*e = append(*e, "skip: "+fmt.Sprintf(format, args...))
}

func (e *endings) Fatalf(format string, args ...any) {
	*e = append(*e, "fail: "+fmt.Sprintf(format, args...))
}

func TestAMissingProgramSkipsATestButFailsInCI(t *testing.T) {
	var ended endings
	for _, ci := range []string{"", "true"} {
		t.Setenv("CI", ci)
		Need(&ended, nil, "Go")
		Need(&ended, errors.New("not found"), "Chromium")
	}
	NewWithT(t).Expect(ended).To(Equal(endings{"skip: Install Chromium to run this test: not found", "fail: Install Chromium to run this test: not found"}))
}
