// Package packaging_test checks the files that other tools read against those tools.
package packaging_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/capz-sluice/sluice/test/manifest"
	"github.com/capz-sluice/sluice/test/programs"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// atRoot moves to the repository's root.
func atRoot(t *testing.T) (*WithT, *programs.Cache) {
	cache := must(programs.Open(os.Stderr))
	t.Chdir(cache.Root)
	return NewWithT(t), cache
}

func installedCRDs() manifest.Objects {
	crds, _ := must(manifest.Kustomize("config/default")).Split(manifest.CRD)
	return crds
}

func kindOf(crd *unstructured.Unstructured) string {
	kind, _, _ := unstructured.NestedString(crd.Object, "spec", "names", "kind")
	return kind
}

func TestEveryKindIsInstalledAndOnlyTheRightOnesMove(t *testing.T) {
	g, _ := atRoot(t)
	crds := installedCRDs()
	g.Expect(crds).To(HaveLen(len(must(os.ReadDir("config/crd/bases")))))
	var moved []string
	for _, crd := range crds {
		g.Expect(crd.GetLabels()).To(HaveKey("clusterctl.cluster.x-k8s.io"))
		if _, moves := crd.GetLabels()["clusterctl.cluster.x-k8s.io/move"]; moves {
			moved = append(moved, kindOf(crd))
		}
	}
	g.Expect(moved).To(ConsistOf("UpdateStrategy", "UpdateRun", "VersionCatalog", "AutoUpgradeProfile"))
}

func TestArgoCDGetsTheScriptForEveryKindWithAStatus(t *testing.T) {
	g, _ := atRoot(t)
	dir := t.TempDir()
	g.Expect(os.CopyFS(filepath.Join(dir, "sluice"), os.DirFS("config/argocd"))).To(Succeed())
	g.Expect(os.WriteFile(filepath.Join(dir, "argocd.yaml"), []byte("{apiVersion: v1, kind: ConfigMap, metadata: {name: argocd-cm}}"), 0o600)).To(Succeed())
	g.Expect(os.WriteFile(filepath.Join(dir, "kustomization.yaml"), []byte("{resources: [argocd.yaml], components: [sluice]}"), 0o600)).To(Succeed())

	want := map[string]any{}
	for _, crd := range installedCRDs() {
		if kind := kindOf(crd); kind != "UpdateApproval" && kind != "UpdateMember" { // these have no conditions
			want["resource.customizations.health.sluice.dev_"+kind] = string(must(os.ReadFile("config/argocd/health.lua")))
		}
	}
	g.Expect(must(manifest.Kustomize(dir))).To(ConsistOf(And(HaveField("GetName()", "argocd-cm"), HaveField("Object", HaveKeyWithValue("data", want)))))
}

func TestMonitoringFollowsTheNamespaceOfAKustomization(t *testing.T) {
	g, _ := atRoot(t)
	dir := t.TempDir()
	g.Expect(os.CopyFS(filepath.Join(dir, "sluice"), os.DirFS("config/monitoring"))).To(Succeed())
	g.Expect(os.WriteFile(filepath.Join(dir, "kustomization.yaml"), []byte("{resources: [sluice], namespace: fleet-tools}"), 0o600)).To(Succeed())
	for path, namespace := range map[string]string{dir: "fleet-tools", "config/monitoring": "sluice-system"} {
		bindings, others := must(manifest.Kustomize(path)).Split("ClusterRoleBinding")
		g.Expect(others).To(HaveEach(HaveField("GetNamespace()", namespace)))
		g.Expect(bindings[0].Object["subjects"]).To(ConsistOf(HaveKeyWithValue("namespace", namespace)))
	}
}

func TestTiltProviderFitsClusterAPIsTiltfile(t *testing.T) {
	g, cache := atRoot(t)
	tiltfile := must(os.ReadFile(filepath.Join(must(cache.Source(t.Context(), programs.CAPI)), "Tiltfile")))
	var known []string
	for _, match := range regexp.MustCompile(`\bp\.get\("(\w+)"`).FindAllSubmatch(tiltfile, -1) {
		known = append(known, string(match[1]))
	}
	var provider struct {
		Name   string         `json:"name"`
		Config map[string]any `json:"config"`
	}
	g.Expect(yaml.UnmarshalStrict(must(os.ReadFile("tilt-provider.yaml")), &provider)).To(Succeed())
	for key := range provider.Config {
		g.Expect(key).To(BeElementOf(known))
	}
	g.Expect(string(must(os.ReadFile("config/manager/deployment.yaml")))).To(ContainSubstring("image: %s:", provider.Config["image"]))

	watched := []string{"go.mod", "go.sum", "controllers", "exp", "internal", "webhooks"}
	watched = append(watched, slices.DeleteFunc(must(fs.Glob(os.DirFS("."), "*.go")), regexp.MustCompile(`_test\.go$`).MatchString)...)
	g.Expect(provider.Config["live_reload_deps"]).To(ConsistOf(watched))
}

// Listing is enough to catch a module that only one system imports and go.sum lacks, and costs no compilation.
func TestThePluginHasItsPackagesOnEverySystem(t *testing.T) {
	g, _ := atRoot(t)
	for _, system := range []string{"darwin", "windows"} {
		cmd := exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", "", "./cmd/kubectl-sluice")
		cmd.Env = append(os.Environ(), "GOOS="+system, "GOARCH=amd64")
		out, err := cmd.CombinedOutput()
		g.Expect(err).NotTo(HaveOccurred(), "%s: %s", system, out)
	}
}

func TestWorkflowsAndScriptsPassTheirLinters(t *testing.T) {
	g, cache := atRoot(t)
	bin, err := cache.Conda(t.Context(), "actionlint=1.7.12", "shellcheck")
	programs.Need(t, err, "micromamba")
	for linter, args := range map[string][]string{
		"actionlint": append([]string{"-shellcheck", filepath.Join(bin, "shellcheck")}, must(filepath.Glob(".github/workflows/*.yaml"))...),
		"shellcheck": slices.Concat([]string{"--external-sources"}, must(filepath.Glob("test/kind/*.sh")), must(filepath.Glob("test/kind/offline/*.sh")), must(filepath.Glob("test/kind/offline/node/*.sh"))),
	} {
		out, err := exec.CommandContext(t.Context(), filepath.Join(bin, linter), args...).CombinedOutput()
		g.Expect(err).NotTo(HaveOccurred(), "%s", out)
	}
}

func TestKindFailsAtOnceWithoutAnEngine(t *testing.T) {
	g, _ := atRoot(t)
	// The target sees only these programs, so it can reach no real engine.
	bin := t.TempDir()
	g.Expect(os.Symlink(must(exec.LookPath("bash")), filepath.Join(bin, "bash"))).To(Succeed())
	refusal := func(variables ...string) string {
		cmd := exec.CommandContext(t.Context(), "make", "e2e-kind")
		cmd.Env = append([]string{"PATH=" + bin, "HOME=" + t.TempDir()}, variables...)
		out, err := cmd.CombinedOutput()
		g.Expect(err).To(HaveOccurred())
		return string(out)
	}
	g.Expect(os.WriteFile(filepath.Join(bin, "docker"), []byte("#!/bin/sh\nexit 1\n"), 0o700)).To(Succeed())
	g.Expect(refusal()).To(HavePrefix("make e2e-kind needs Docker or podman, and neither"))
	g.Expect(refusal("OFFLINE=1")).To(MatchRegexp("^make e2e-kind needs (root|podman) with OFFLINE=1"))
}
