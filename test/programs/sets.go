package programs

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/capz-sluice/sluice/test/manifest"
)

// Paths says where the programs of a sandbox are.
type Paths struct {
	Etcd, APIServer, ControllerManager, Kubectl, CAPI, Clusterctl, CAPZ, ASO string
}

// ControlPlane returns etcd, kube-apiserver and kubectl.
func (c *Cache) ControlPlane(ctx context.Context) (paths Paths, err error) {
	if paths.APIServer, err = c.Fetch(ctx, APIServer); err != nil {
		return Paths{}, err
	}
	if paths.Kubectl, err = c.Fetch(ctx, Kubectl); err != nil {
		return Paths{}, err
	}
	paths.Etcd, err = c.Build(ctx, Etcd)
	return paths, err
}

// All returns every upstream program that a sandbox runs.
func (c *Cache) All(ctx context.Context) (Paths, error) {
	paths, err := c.ControlPlane(ctx)
	if err != nil {
		return Paths{}, err
	}
	if paths.ControllerManager, err = c.Fetch(ctx, ControllerManager); err != nil {
		return Paths{}, err
	}
	for _, wanted := range []struct {
		program Program
		path    *string
	}{{CAPI, &paths.CAPI}, {Clusterctl, &paths.Clusterctl}, {CAPZ, &paths.CAPZ}, {ASO, &paths.ASO}} {
		program, err := c.Select(wanted.program)
		if err != nil {
			return Paths{}, err
		}
		if *wanted.path, err = c.Build(ctx, program); err != nil {
			return Paths{}, err
		}
	}
	return paths, nil
}

// EnvtestDir returns a directory with etcd, kube-apiserver and kubectl, for envtest's BinaryAssetsDirectory.
func (c *Cache) EnvtestDir(ctx context.Context) (string, error) {
	paths, err := c.ControlPlane(ctx)
	if err != nil {
		return "", err
	}
	key := fmt.Sprintf("envtest-%.6x", sha256.Sum256([]byte(paths.APIServer+paths.Etcd)))
	return c.entry(ctx, key, func(dir string) error {
		return errors.Join(
			os.Symlink(paths.Etcd, filepath.Join(dir, "etcd")),
			os.Symlink(paths.APIServer, filepath.Join(dir, "kube-apiserver")),
			os.Symlink(paths.Kubectl, filepath.Join(dir, "kubectl")),
		)
	})
}

// EnvtestCRDs returns CAPI's, CAPZ's and ASO's CRDs for use without their controllers, for envtest's CRDs.
// Given kinds, it returns only those, which starts faster.
func (c *Cache) EnvtestCRDs(ctx context.Context, kinds ...string) ([]*apiextensionsv1.CustomResourceDefinition, error) {
	m, err := c.Manifests(ctx, false)
	if err != nil {
		return nil, err
	}
	objects, _ := slices.Concat(m.CAPI, m.CAPZ, m.ASO).Split(manifest.CRD)
	objects.DropConversion()
	var crds []*apiextensionsv1.CustomResourceDefinition
	for _, object := range objects {
		crd := &apiextensionsv1.CustomResourceDefinition{}
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, crd); err != nil {
			return nil, fmt.Errorf("reading CRD %s: %w", object.GetName(), err)
		}
		if len(kinds) == 0 || slices.Contains(kinds, crd.Spec.Names.Kind) {
			crds = append(crds, crd)
		}
	}
	return crds, nil
}
