// Package kind_test follows the manual on a kind cluster, from install to uninstall. make e2e-kind runs it.
package kind_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/capz-sluice/sluice/e2e/framework"
	"github.com/capz-sluice/sluice/test/aks"
)

func TestKind(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Sluice on kind")
}

// The manual installs the first, and upgrades to the second. test/kind/run.sh has built them.
const lastRelease, thisRelease = "v0.1.0", "v0.2.0"

// user is a person at a shell, with a home of their own, in the folder of a release.
type user struct{ home, release string }

func (u *user) read(path string) string {
	GinkgoHelper()
	text, err := os.ReadFile(filepath.Join(u.home, path))
	Expect(err).NotTo(HaveOccurred())
	return string(text)
}

func (u *user) write(path, text string) {
	GinkgoHelper()
	path = filepath.Join(u.home, path)
	Expect(os.MkdirAll(filepath.Dir(path), 0o700)).To(Succeed())
	Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())
}

// run returns what the commands print. They find the release's plugin on their PATH.
func (u *user) run(commands string) string {
	GinkgoHelper()
	GinkgoWriter.Printf("$ %s\n", strings.TrimSpace(commands))
	result := framework.Admin.Shell(filepath.Join(u.home, "releases", u.release), `PATH="$PATH:$HOME/bin"`+"\n"+commands)
	GinkgoWriter.Print(result.Stdout, result.Stderr)
	return result.Stdout
}

// configure writes clusterctl's file: the cloud, the upstream providers, and Sluice as the manual lists it.
func (u *user) configure() {
	GinkgoHelper()
	azure := u.read("azure-url")
	_, sluice, _ := strings.Cut(framework.Manual("install.md", "Install").Fenced("yaml")[0], "providers:\n")
	u.write(".config/cluster-api/clusterctl.yaml", fmt.Sprintf(`CLUSTERCTL_DISABLE_VERSIONCHECK: "true"
AZURE_AUTHORITY_HOST: %s/
AZURE_RESOURCE_MANAGER_ENDPOINT: %[1]s
AZURE_RESOURCE_MANAGER_AUDIENCE: %[1]s
%s%s`, azure, u.read("providers.yaml"), strings.NewReplacer("/home/you", u.home, thisRelease, u.release).Replace(sluice)))

	credential := fmt.Sprintf("AZURE_SUBSCRIPTION_ID=%s\nAZURE_TENANT_ID=%s\nAZURE_CLIENT_ID=%s\nAZURE_CLIENT_SECRET=%s\n", aks.SubscriptionID, aks.TenantID, aks.ClientID, aks.ClientSecret)
	for _, release := range []string{lastRelease, thisRelease} {
		u.write(filepath.Join("releases", release, "azure.env"), credential)
	}
}

// follow runs all the commands of a section of the manual, for the user's release.
func (u *user) follow(page, heading string) {
	GinkgoHelper()
	for _, block := range commands(page, heading) {
		u.run(strings.ReplaceAll(block, thisRelease, u.release))
	}
}

// commands returns the blocks of a section of the manual.
func commands(page, heading string) []string {
	GinkgoHelper()
	blocks := framework.Manual(page, heading).Fenced("sh")
	Expect(blocks).NotTo(BeEmpty())
	return blocks
}
