package programs

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
)

// Conda installs conda-forge packages, such as "prometheus=3.5.0", and returns the directory of their programs.
func (c *Cache) Conda(ctx context.Context, packages ...string) (string, error) {
	key := "conda-" + strings.ReplaceAll(strings.Join(packages, "+"), "=", "-")
	dir, err := c.entry(ctx, key, func(dir string) error {
		if !haveMicromamba() {
			return fmt.Errorf("micromamba is not on PATH: install it to get %s from conda-forge", strings.Join(packages, " and "))
		}
		args := []string{"create", "--yes", "--quiet", "--prefix", filepath.Join(dir, "env"), "--override-channels", "--channel", "conda-forge"}
		_, err := run(ctx, dir, "micromamba", append(args, packages...)...)
		return err
	})
	return filepath.Join(dir, "env", "bin"), err
}

func haveMicromamba() bool {
	_, err := exec.LookPath("micromamba")
	return err == nil
}
