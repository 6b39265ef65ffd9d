package programs

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// kubernetesReleases is where Kubernetes publishes its programs. It has the servers for Linux only.
const kubernetesReleases = "https://dl.k8s.io/release"

// The programs of Kubernetes that a sandbox runs.
var (
	APIServer         = kubernetesProgram("kube-apiserver")
	ControllerManager = kubernetesProgram("kube-controller-manager")
	Kubectl           = kubernetesProgram("kubectl")
)

func kubernetesProgram(name string) Program {
	return Program{Name: name, PinnedIn: filepath.Join(upstreamModule, "kubernetes"), Module: kubernetesModule, Dir: "cmd/" + name}
}

var errNotDownloadable = errors.New("it cannot be downloaded")

// Fetch returns the path of one of Kubernetes' programs, from the quickest source that this machine has.
func (c *Cache) Fetch(ctx context.Context, program Program) (string, error) {
	if dir := os.Getenv("KUBEBUILDER_ASSETS"); dir != "" && exists(filepath.Join(dir, program.Name)) {
		return filepath.Abs(filepath.Join(dir, program.Name))
	}
	version, err := c.Version(program)
	if err != nil {
		return "", err
	}
	if haveMicromamba() {
		pin := "=" + strings.TrimPrefix(version, "v")
		dir, err := c.Conda(ctx, "kubernetes-server"+pin, "kubernetes-client"+pin)
		return filepath.Join(dir, program.Name), err
	}
	dir, err := c.entry(ctx, program.Name+"-"+version, func(dir string) error {
		url := strings.Join([]string{c.kubernetesReleases, version, "bin", runtime.GOOS, runtime.GOARCH, program.Name}, "/")
		err := download(ctx, url, filepath.Join(dir, program.Name))
		if !errors.Is(err, errNotDownloadable) {
			return err
		}
		fmt.Fprintf(c.progress, "Building %s, since %v\n", program.Name, err)
		return c.compile(ctx, program, version, dir)
	})
	return filepath.Join(dir, program.Name), err
}

// download saves a program, if it has the checksum that is published beside it.
func download(ctx context.Context, url, path string) error {
	published, err := get(ctx, url+".sha256")
	if err != nil {
		return err
	}
	program, err := get(ctx, url)
	if err != nil {
		return err
	}
	if sum, want := fmt.Sprintf("%x", sha256.Sum256(program)), strings.TrimSpace(string(published)); sum != want {
		return fmt.Errorf("%s has the SHA-256 %s, not the published %.64q", url, sum, want)
	}
	return os.WriteFile(path, program, 0o700) //nolint:gosec // it is a program
}

func get(ctx context.Context, url string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errNotDownloadable, err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%w: %s answers %s", errNotDownloadable, url, response.Status)
	}
	return io.ReadAll(response.Body)
}
