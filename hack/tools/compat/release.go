package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// surface is one kind of thing that a release makes public.
type surface struct {
	// file holds the surface in a release's record.
	file string
	// capture reads the surface from a source tree.
	capture func(root string) ([]byte, error)
	// compare returns what current breaks of released.
	compare func(released, current []byte) ([]finding, error)
}

var surfaces = []surface{
	{"goapi.gz", captureGoAPI, compareGoAPI},
	{"crds.jsonl", captureCRDs, compareCRDs},
	{"commands.txt", captureCommands, compareCommands},
}

// finding is one change that may break a user.
type finding struct {
	text string
	// needsReview is true where no program can tell whether the change is stricter, as for a pattern or a CEL rule.
	needsReview bool
}

// snapshot has each surface of one source tree, by its file's name.
type snapshot map[string][]byte

func capture(root string) (snapshot, error) {
	captured := snapshot{}
	for _, s := range surfaces {
		var err error
		if captured[s.file], err = s.capture(root); err != nil {
			return nil, err
		}
	}
	return captured, nil
}

type release struct {
	name, commit string
	// dir has the release's record.
	dir string
}

func listReleases(dir string) ([]release, error) {
	text, err := os.ReadFile(filepath.Join(dir, "list"))
	if err != nil {
		return nil, err
	}
	var releases []release
	for _, line := range entries(text) {
		fields := strings.Fields(line)
		if len(fields) != 2 {
			return nil, fmt.Errorf("%s/list: %q is not a name and a commit", dir, line)
		}
		releases = append(releases, release{name: fields[0], commit: fields[1], dir: filepath.Join(dir, fields[0])})
	}
	if len(releases) == 0 {
		return nil, fmt.Errorf("%s/list names no release", dir)
	}
	return releases, nil
}

// record captures the release's commit, which the repository at root must have.
func (r release) record(root string) error {
	tree, err := os.MkdirTemp("", "sluice-release-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(tree)
	archive := filepath.Join(tree, "release.tar")
	if _, err := run(root, "git", "archive", "--output", archive, r.commit); err != nil {
		return err
	}
	if _, err := run(tree, "tar", "-xf", archive); err != nil {
		return err
	}
	captured, err := capture(tree)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(r.dir, 0o755); err != nil {
		return err
	}
	for file, data := range captured {
		if err := os.WriteFile(filepath.Join(r.dir, file), data, 0o644); err != nil {
			return err
		}
	}
	return nil
}

// breaksIn returns what a source tree breaks of the release, but for the findings that its file "reviewed" accepts.
func (r release) breaksIn(current snapshot) ([]string, error) {
	var findings []finding
	for _, s := range surfaces {
		released, err := os.ReadFile(filepath.Join(r.dir, s.file))
		if err != nil {
			return nil, fmt.Errorf("%w. Run: make record-releases", err)
		}
		found, err := s.compare(released, current[s.file])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", s.file, err)
		}
		findings = append(findings, found...)
	}
	reviewed, err := os.ReadFile(filepath.Join(r.dir, "reviewed"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return withoutReviewed(findings, entries(reviewed)), nil
}

// withoutReviewed also reports each reviewed line that accepts nothing, so that none is left behind.
func withoutReviewed(findings []finding, reviewed []string) (breaks []string) {
	used := map[string]bool{}
	for _, line := range reviewed {
		used[line] = false
	}
	for _, f := range findings {
		if _, listed := used[f.text]; listed && f.needsReview {
			used[f.text] = true
		} else {
			breaks = append(breaks, f.text)
		}
	}
	for _, line := range reviewed {
		if !used[line] {
			breaks = append(breaks, "this reviewed line matches no changed pattern or rule: "+line)
		}
	}
	return breaks
}

// entries returns the lines that are neither empty nor comments.
func entries(text []byte) (lines []string) {
	for line := range strings.Lines(string(text)) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "#") {
			lines = append(lines, line)
		}
	}
	return lines
}

// output is what a program printed.
type output struct{ stdout, stderr bytes.Buffer }

func run(dir, program string, args ...string) (*output, error) {
	cmd, out := exec.Command(program, args...), &output{}
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &out.stdout, &out.stderr
	if err := cmd.Run(); err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", cmd, err, &out.stderr)
	}
	return out, nil
}
