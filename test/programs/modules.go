package programs

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"k8s.io/apimachinery/pkg/util/sets"
)

const (
	upstreamModule = "hack/upstream"

	kubernetesModule = "k8s.io/kubernetes"
	capiModule       = "sigs.k8s.io/cluster-api"
	capzModule       = "sigs.k8s.io/cluster-api-provider-azure"
	asoModule        = "github.com/Azure/azure-service-operator/v2"
)

// Program is a Go program at the version that one of the repository's module files pins.
type Program struct {
	// Name is the name of the executable.
	Name string
	// PinnedIn is the directory of the module file, relative to the repository's root.
	PinnedIn string
	// Module holds the program.
	Module string
	// Dir is the program's directory in Module.
	Dir string
}

// The programs that the sandbox builds.
var (
	Etcd       = Program{Name: "etcd", PinnedIn: upstreamModule, Module: "go.etcd.io/etcd/server/v3"}
	CAPI       = Program{Name: "capi", PinnedIn: upstreamModule, Module: capiModule}
	Clusterctl = Program{Name: "clusterctl", PinnedIn: upstreamModule, Module: capiModule, Dir: "cmd/clusterctl"}
	CAPZ       = Program{Name: "capz", PinnedIn: upstreamModule, Module: capzModule}
	ASO        = Program{Name: "aso", PinnedIn: upstreamModule, Module: asoModule, Dir: "cmd/controller"}
)

// Build returns the path of a program, building it on first use.
func (c *Cache) Build(ctx context.Context, program Program) (string, error) {
	version, err := c.Version(program)
	if err != nil {
		return "", err
	}
	dir, err := c.entry(ctx, program.Name+"-"+version, func(dir string) error {
		return c.compile(ctx, program, version, dir)
	})
	return filepath.Join(dir, program.Name), err
}

func (c *Cache) compile(ctx context.Context, program Program, version, dir string) error {
	module, main := filepath.Join(c.Root, program.PinnedIn), path.Join(program.Module, program.Dir)
	flags, err := c.quickFlags(ctx, module, main)
	if err != nil {
		return err
	}
	_, err = run(ctx, module, "go", slices.Concat([]string{"build"}, flags, []string{"-ldflags=-s -w" + stamp(program, version), "-o", filepath.Join(dir, program.Name), main})...)
	return err
}

// quickFlags turn optimisation off, which halves the compile time, for the packages that only the program needs.
// Those that Sluice needs too keep their flags, so that one compilation serves both.
func (c *Cache) quickFlags(ctx context.Context, module, main string) (flags []string, err error) {
	ours, err := run(ctx, c.Root, "go", "list", "-deps", ".", "./cmd/...", "./test/cmd/...")
	if err != nil {
		return nil, err
	}
	theirs, err := run(ctx, module, "go", "list", "-deps", main)
	for _, name := range sets.List(sets.New(strings.Fields(theirs)...).Delete(strings.Fields(ours)...)) {
		flags = append(flags, "-gcflags="+name+"=-N -l -dwarf=false")
	}
	return flags, err
}

// stamp tells the programs of Cluster API and Kubernetes their own version, as their release builds do.
func stamp(program Program, version string) string {
	variables := map[string]string{capiModule: capiModule + "/version", kubernetesModule: "k8s.io/component-base/version"}[program.Module]
	parts := strings.Split(strings.TrimPrefix(version, "v"), ".")
	if variables == "" || len(parts) < 2 {
		return ""
	}
	return fmt.Sprintf(" -X %[1]s.gitVersion=%[2]s -X %[1]s.gitMajor=%[3]s -X %[1]s.gitMinor=%[4]s", variables, version, parts[0], parts[1])
}

// Version returns the version at which a program is pinned.
func (c *Cache) Version(program Program) (string, error) {
	goMod := filepath.Join(c.Root, program.PinnedIn, "go.mod")
	data, err := os.ReadFile(goMod)
	if err != nil {
		return "", err
	}
	file, err := modfile.ParseLax(goMod, data, nil)
	if err != nil {
		return "", err
	}
	for _, required := range file.Require {
		if required.Mod.Path == program.Module {
			return required.Mod.Version, nil
		}
	}
	return "", fmt.Errorf("%s does not pin %s", goMod, program.Module)
}

// Source returns the directory of a program's module, downloading it if need be.
func (c *Cache) Source(ctx context.Context, program Program) (string, error) {
	out, err := run(ctx, filepath.Join(c.Root, program.PinnedIn), "go", "mod", "download", "-json", program.Module)
	if err != nil {
		return "", err
	}
	var module struct{ Dir string }
	if err := json.Unmarshal([]byte(out), &module); err != nil {
		return "", fmt.Errorf("finding the source of %s: %w", program.Module, err)
	}
	return module.Dir, nil
}

// Select returns CAPI, CAPZ or ASO at the version in the environment variable NAME_VERSION, such as CAPI_VERSION,
// which hack/upstream/NAME-VERSION/go.mod must pin. By default each is at the version that CAPZ is built with.
func (c *Cache) Select(program Program) (Program, error) {
	variable := strings.ToUpper(program.Name) + "_VERSION"
	wanted := os.Getenv(variable)
	if pinned, err := c.Version(program); err != nil || wanted == "" || wanted == pinned {
		return program, err
	}
	if program == CAPI {
		program.Dir = "core" // from v1.14 the manager and its manifests are there
	}
	program.PinnedIn = filepath.Join(upstreamModule, program.Name+"-"+wanted)
	if !exists(filepath.Join(c.Root, program.PinnedIn, "go.mod")) {
		return Program{}, fmt.Errorf("%s=%s is not pinned: add %s/go.mod, or unset the variable", variable, wanted, program.PinnedIn)
	}
	return program, nil
}
