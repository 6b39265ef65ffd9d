package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"
	"sigs.k8s.io/kustomize/api/filters/imagetag"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/yaml"
)

const (
	componentsFile         = "runtime-extension-components.yaml"
	monitoringFile         = "monitoring.yaml"
	monitoringTemplateFile = "monitoring-template.yaml"
	metadataFile           = "metadata.yaml"
	// sourceImage is the image that config/manager names.
	sourceImage = "ghcr.io/capz-sluice/sluice"
)

// manifests returns what clusterctl reads, and the optional monitoring.
func (r release) manifests() (files, error) {
	templates, err := filepath.Glob("templates/*.yaml")
	if err != nil {
		return nil, err
	}
	all := files{}
	for _, path := range append(templates, metadataFile) {
		if all[filepath.Base(path)], err = os.ReadFile(path); err != nil {
			return nil, err
		}
	}
	if err := checkSeries(all[metadataFile], version.MustParseSemantic(r.version)); err != nil {
		return nil, err
	}
	for name, dir := range map[string]string{componentsFile: "config/release", monitoringFile: "config/monitoring"} {
		if all[name], err = r.kustomize(dir); err != nil {
			return nil, err
		}
	}
	all[monitoringTemplateFile] = []byte(asTemplate.Replace(string(all[monitoringFile])))
	return all, nil
}

// asTemplate lets clusterctl choose the namespace, and keeps it from Prometheus's and Grafana's own variables.
var asTemplate = strings.NewReplacer("$", "$$", "namespace: sluice-system", "namespace: ${SLUICE_NAMESPACE:=sluice-system}")

func (r release) kustomize(dir string) ([]byte, error) {
	options := krusty.MakeDefaultOptions()
	// clusterctl creates objects in order, and the ExtensionConfig must follow the Deployment that answers it.
	options.Reorder = krusty.ReorderOptionLegacy
	objects, err := krusty.MakeKustomizer(options).Run(filesys.MakeFsOnDisk(), dir)
	if err != nil {
		return nil, fmt.Errorf("building %s: %w", dir, err)
	}
	if err := objects.ApplyFilter(imagetag.LegacyFilter{ImageTag: types.Image{Name: sourceImage, NewName: r.repository, NewTag: r.version}}); err != nil {
		return nil, fmt.Errorf("setting the image: %w", err)
	}
	return objects.AsYaml()
}

// checkSeries refuses a version that clusterctl would refuse to install.
func checkSeries(content []byte, v *version.Version) error {
	type series struct {
		Major uint `json:"major"`
		Minor uint `json:"minor"`
	}
	var metadata struct {
		ReleaseSeries []series `json:"releaseSeries"`
	}
	if err := yaml.Unmarshal(content, &metadata); err != nil {
		return fmt.Errorf("reading %s: %w", metadataFile, err)
	}
	if !slices.Contains(metadata.ReleaseSeries, series{Major: v.Major(), Minor: v.Minor()}) {
		return fmt.Errorf("%s has no release series %d.%d, so clusterctl could not install v%s: add it", metadataFile, v.Major(), v.Minor(), v)
	}
	return nil
}
