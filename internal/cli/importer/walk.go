package importer

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// StackFolder is where Terragrunt generates the units of a stack. It is the one hidden folder that is searched.
const StackFolder = ".terragrunt-stack"

// Files lists the files below dir in order. It leaves out hidden files and folders, such as .terraform and
// .terragrunt-cache, and does not follow links to folders.
func Files(dir string) ([]string, error) {
	var files []string
	err := fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			return fmt.Errorf("%s: %w", filepath.Join(dir, path), pathErr.Err)
		} else if err != nil {
			return err
		}
		name := entry.Name()
		isHiddenOrVendored := strings.HasPrefix(name, ".") || name == "node_modules"
		ignored := path != "." && name != StackFolder && isHiddenOrVendored
		switch {
		case ignored && entry.IsDir():
			return fs.SkipDir
		case !ignored && !entry.IsDir():
			files = append(files, filepath.Join(dir, path))
		}
		return nil
	})
	return files, err
}

// IsFile reports whether path is a regular file, or a link to one.
func IsFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// IsDir reports whether path is a folder, or a link to one.
func IsDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
