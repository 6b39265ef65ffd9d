package framework

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/capz-sluice/sluice/test/sandbox"
)

// ReleaseVersion is the version of what MakeRelease makes.
const ReleaseVersion = "v0.1.0-e2e"

// Release is the output of make release, laid out as a local clusterctl repository.
type Release struct {
	// Dir holds the files.
	Dir    string
	config string
}

// MakeRelease runs make release for this machine's platform, with the build flags that the rest of the suite has used.
func MakeRelease() Release {
	GinkgoHelper()
	if runtime.GOOS != "linux" {
		Skip("the manager in the image runs only on Linux")
	}
	repository, platform := GinkgoT().TempDir(), runtime.GOOS+"/"+runtime.GOARCH
	r := Release{Dir: filepath.Join(repository, "runtime-extension-sluice", ReleaseVersion), config: filepath.Join(repository, "clusterctl.yaml")}
	Run(Root, "make", "release", "VERSION="+ReleaseVersion, "RELEASE_DIR="+r.Dir, "PLUGIN_PLATFORMS="+platform, "IMAGE_PLATFORMS="+platform, "RELEASE_BUILD_FLAGS=")

	// clusterctl looks for templates only in infrastructure providers, so the same files are listed as one too.
	Expect(os.Symlink("runtime-extension-sluice", filepath.Join(repository, "infrastructure-sluice"))).To(Succeed())
	Expect(os.WriteFile(r.config, fmt.Appendf(nil, `providers:
- {name: sluice, type: RuntimeExtensionProvider, url: "%[1]s/runtime-extension-sluice/%[2]s/runtime-extension-components.yaml"}
- {name: sluice, type: InfrastructureProvider, url: "%[1]s/infrastructure-sluice/%[2]s/runtime-extension-components.yaml"}
`, repository, ReleaseVersion), 0o600)).To(Succeed())
	return r
}

// Clusterctl runs clusterctl on a sandbox with the release as its repository, and returns what it prints.
func (r Release) Clusterctl(on *sandbox.Sandbox, variables []string, args ...string) []byte {
	GinkgoHelper()
	return must(on.Clusterctl(ctx, variables, append(slices.Clone(args), "--config", r.config)...))
}

// Plugin unpacks the plugin, and returns its path.
func (r Release) Plugin() string {
	GinkgoHelper()
	dir := GinkgoT().TempDir()
	Run(dir, "tar", "-xzf", filepath.Join(r.Dir, fmt.Sprintf("kubectl-sluice_%s_%s_%s.tar.gz", ReleaseVersion, runtime.GOOS, runtime.GOARCH)))
	return filepath.Join(dir, "kubectl-sluice")
}

// Manager unpacks the image, and returns the path of its entry point.
func (r Release) Manager() string {
	GinkgoHelper()
	dir := GinkgoT().TempDir()
	Run(dir, "tar", "-xf", filepath.Join(r.Dir, "sluice_"+ReleaseVersion+".oci.tar"))
	// The image has one layer, beside a few small files of JSON.
	layer := slices.MaxFunc(must(filepath.Glob(filepath.Join(dir, "blobs", "sha256", "*"))), func(a, b string) int {
		return int(must(os.Stat(a)).Size() - must(os.Stat(b)).Size())
	})
	Run(dir, "tar", "-xzf", layer)
	return filepath.Join(dir, "manager")
}

// Run runs a program in a directory, expects it to succeed, and returns what it printed.
func Run(dir, program string, args ...string) string {
	GinkgoHelper()
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	Expect(err).NotTo(HaveOccurred(), "%s:\n%s", cmd, output)
	return string(output)
}

// StartSecondSandbox starts another management cluster on the same Azure, until the spec or the ordered container ends.
func StartSecondSandbox(options sandbox.Options) *sandbox.Sandbox {
	GinkgoHelper()
	options.Dir, options.AzureOf, options.Progress = filepath.Join(Root, ".sandbox", "e2e-second"), Sandbox(), GinkgoWriter
	second := must(sandbox.Start(ctx, options))
	DeferCleanup(second.Stop)
	return second.Sandbox
}

// SwitchTo makes this process's helpers use a sandbox, until the next switch or the end of the spec.
func SwitchTo(s *sandbox.Sandbox) {
	DeferCleanup(Use, Env, Azure, kubectlPath)
	Use(s, s.Azure, s.Programs.Kubectl)
}
