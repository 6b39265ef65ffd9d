package framework

import (
	"fmt"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/capz-sluice/sluice/test/manual"
)

// Shell runs a script in bash, as a reader of the docs would, and expects every command to succeed.
// It runs in dir, and finds kubectl, the plugin and the programs in dir/bin.
func (u User) Shell(dir, script string) Result {
	GinkgoHelper()
	const prelude = `set -euo pipefail; cd "$1"; PATH="$1/bin:$2:$PATH:$3"; shift 3`
	result := u.run("bash", "", []string{"-c", fmt.Sprintln(prelude) + script, "bash", dir, filepath.Dir(kubectlPath), os.Getenv("PATH")})
	result.output()
	return result
}

// Manual returns the section of a page in docs/ whose heading starts so.
func Manual(page, heading string) manual.Section {
	GinkgoHelper()
	section := manual.SectionOf(string(must(os.ReadFile(filepath.Join(Root, "docs", page)))), heading)
	Expect(section).NotTo(BeEmpty(), "%s has no section %q", page, heading)
	return section
}
