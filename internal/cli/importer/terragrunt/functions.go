package terragrunt

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/capz-sluice/sluice/internal/cli/importer"
	"github.com/capz-sluice/sluice/internal/cli/importer/eval"
)

// function returns those of Terragrunt's functions that need nothing but files.
func (c *config) function(name string, place eval.Place) (function.Function, bool) {
	if find := c.pathFunction(name); find != nil {
		return eval.TextFunc(0, func(args []string) (cty.Value, error) {
			path, err := find(args)
			if errors.Is(err, errNoRepository) {
				return eval.Unknown(place, "%s(): %v", name, err), nil
			}
			return cty.StringVal(filepath.ToSlash(path)), err
		}), true
	}
	switch name {
	case "read_terragrunt_config":
		return eval.Func(1, c.readConfig), true
	case "read_tfvars_file":
		return eval.TextFunc(1, c.readVarFile), true
	case "get_env":
		// The environment of a real run is not this one, and may hold secrets.
		return eval.TextFunc(1, func(args []string) (cty.Value, error) {
			if len(args) == 1 {
				return eval.Unknown(place, "get_env(%q) is not known", args[0]), nil
			}
			return eval.Assume(cty.StringVal(args[1]), place, "get_env(%q) is taken to give its default", args[0]), nil
		}), true
	}
	return function.Function{}, false
}

func (c *config) pathFunction(name string) func(args []string) (string, error) {
	dir := c.head().dir()
	fromRepository := func(path func(root string) (string, error)) func([]string) (string, error) {
		return func([]string) (string, error) {
			root, err := repositoryRoot(dir)
			if err != nil {
				return "", err
			}
			return path(root)
		}
	}
	return map[string]func([]string) (string, error){
		"find_in_parent_folders":      func(args []string) (string, error) { return findInParents(dir, args) },
		"get_terragrunt_dir":          func([]string) (string, error) { return dir, nil },
		"get_original_terragrunt_dir": func([]string) (string, error) { return c.unit.dir, nil },
		"get_parent_terragrunt_dir":   func(args []string) (string, error) { return c.parentDir(args), nil },
		"path_relative_to_include":    func(args []string) (string, error) { return filepath.Rel(c.parentDir(args), dir) },
		"path_relative_from_include":  func(args []string) (string, error) { return filepath.Rel(dir, c.parentDir(args)) },
		"get_repo_root":               fromRepository(func(root string) (string, error) { return root, nil }),
		"get_path_from_repo_root":     fromRepository(func(root string) (string, error) { return filepath.Rel(root, dir) }),
		"get_path_to_repo_root":       fromRepository(func(root string) (string, error) { return filepath.Rel(dir, root) }),
	}[name]
}

// parentDir returns the folder of the included file: this one, or the one that it includes under the name in args.
func (c *config) parentDir(args []string) string {
	if c.child != nil {
		return c.dir()
	}
	for _, i := range c.includes {
		isAskedFor := len(args) == 0 || args[0] == i.Label()
		if i.parent != nil && isAskedFor {
			return i.parent.dir()
		}
	}
	return c.dir()
}

// findInParents takes a name and a fallback. Like Terragrunt, it starts above dir.
func findInParents(dir string, args []string) (string, error) {
	name := unitFile
	if len(args) > 0 {
		name = cmp.Or(args[0], unitFile)
	}
	for dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
		if path := filepath.Join(dir, name); exists(path) {
			return path, nil
		}
	}
	if len(args) > 1 {
		return args[1], nil
	}
	return "", fmt.Errorf("no parent folder has %s", name)
}

var errNoRepository = errors.New("the folder is not in a Git repository")

func repositoryRoot(dir string) (string, error) {
	for ; !exists(filepath.Join(dir, ".git")); dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			return "", errNoRepository
		}
	}
	return dir, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// readConfig takes a path, and a value to use if there is no such file.
func (c *config) readConfig(args []cty.Value) (cty.Value, error) {
	session := c.unit.repo.session
	name, known := eval.Text(args[0])
	if !known {
		return cty.DynamicVal.WithSameMarks(args[0]), nil
	}
	path := eval.Resolve(c.head().dir(), name)
	if importer.IsDir(path) {
		path = filepath.Join(path, unitFile)
	}
	if !importer.IsFile(path) {
		if len(args) > 1 {
			return args[1].WithSameMarks(args[0]), nil
		}
		return cty.NilVal, fmt.Errorf("there is no file %s", session.Show(path))
	}
	leave := session.Enter(session.Show(path)+" for "+c.unit.name, "read_terragrunt_config loop")
	if leave == nil {
		return cty.DynamicVal, nil
	}
	defer leave()
	if c.unit.reads[path] == nil {
		c.unit.reads[path] = c.unit.load(path, nil)
	}
	return c.unit.reads[path].exposed(eval.Whole(eval.Place(session.Show(path)))).WithSameMarks(args[0]), nil
}

func (c *config) readVarFile(args []string) (cty.Value, error) {
	path := eval.Resolve(c.head().dir(), args[0])
	if !importer.IsFile(path) {
		return cty.NilVal, fmt.Errorf("there is no file %s", c.unit.repo.session.Show(path))
	}
	return stdlib.JSONEncode(c.unit.repo.loader.ReadVarFile(path))
}
