// Package programs fetches and builds the upstream programs and manifests that tests run against,
// and keeps them in the user's cache directory, keyed by version.
package programs

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

const progressInterval = 30 * time.Second

// Cache hands out programs, making each on first use. Several processes may share it.
type Cache struct {
	// Root is the root of the Sluice repository.
	Root               string
	dir                string
	progress           io.Writer
	kubernetesReleases string
}

// Open returns the user's cache. It reports to progress whatever it has to make.
func Open(progress io.Writer) (*Cache, error) {
	root, err := Root()
	if err != nil {
		return nil, err
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return nil, fmt.Errorf("finding a place for the sandbox's programs: %w", err)
	}
	return &Cache{Root: root, dir: filepath.Join(dir, "sluice"), progress: progress, kubernetesReleases: kubernetesReleases}, nil
}

// Root finds the Sluice repository above the working directory, or else above the running program.
func Root() (string, error) {
	for _, start := range []func() (string, error){os.Getwd, os.Executable} {
		dir, err := start()
		for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if exists(filepath.Join(dir, upstreamModule, "go.mod")) {
				return dir, nil
			}
		}
	}
	return "", errors.New("the Sluice repository is not above the working directory: run this from a clone")
}

// entry returns the directory of a cache entry, calling fill if it is not complete yet.
// An entry is filled in place, since conda environments cannot be moved.
func (c *Cache) entry(ctx context.Context, key string, fill func(dir string) error) (string, error) {
	dir := filepath.Join(c.dir, key)
	complete := filepath.Join(dir, ".complete")
	if exists(complete) {
		return dir, nil
	}
	defer c.announce(key)()
	lock, err := lockFile(ctx, dir+".lock")
	if err != nil {
		return "", err
	}
	defer lock.Close()
	if exists(complete) {
		return dir, nil
	}
	if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(dir, 0o750)); err != nil {
		return "", err
	}
	if err := fill(dir); err != nil {
		return "", fmt.Errorf("preparing %s: %w", key, err)
	}
	return dir, os.WriteFile(complete, nil, 0o600)
}

// announce reports that key is being made until the returned function is called.
func (c *Cache) announce(key string) func() {
	fmt.Fprintf(c.progress, "Preparing %s (once; kept in %s)\n", key, c.dir)
	start, stop := time.Now(), make(chan struct{})
	go func() {
		for {
			select {
			case <-stop:
				return
			case <-time.After(progressInterval):
				fmt.Fprintf(c.progress, "  still preparing %s (%s)\n", key, time.Since(start).Round(time.Second))
			}
		}
	}()
	return func() { stop <- struct{}{} }
}

// lockFile waits for an exclusive lock, which ends when the file is closed or the process dies.
func lockFile(ctx context.Context, path string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil {
		return nil, err
	}
	for {
		err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil {
			return file, nil
		}
		if !errors.Is(err, syscall.EWOULDBLOCK) || ctx.Err() != nil {
			return nil, errors.Join(fmt.Errorf("locking %s: %w", path, err), ctx.Err(), file.Close())
		}
		time.Sleep(200 * time.Millisecond)
	}
}

// run returns a command's standard output, or an error that quotes its standard error.
func run(ctx context.Context, dir, program string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOWORK=off")
	stdout, err := cmd.Output()
	if err != nil {
		// A build has hundreds of flags, which would bury the cause.
		return "", fmt.Errorf("%.200s: %w\n%s%s", cmd, err, stdout, &stderr)
	}
	return strings.TrimSpace(string(stdout)), nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
