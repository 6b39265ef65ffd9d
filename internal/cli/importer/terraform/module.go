package terraform

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/capz-sluice/sluice/internal/cli/importer/eval"
	"github.com/capz-sluice/sluice/internal/cli/importer/stages"
)

// Loader reads modules, each once.
type Loader struct {
	session *eval.Session
	configs map[string]*config
}

// NewLoader returns a Loader that reports to the session.
func NewLoader(session *eval.Session) *Loader {
	return &Loader{session: session, configs: map[string]*config{}}
}

// Root says how a root module is applied.
type Root struct {
	// Name tells it from other root modules in messages.
	Name string
	// Dirs hold its files. Terragrunt copies a unit's folder over its module.
	Dirs []string
	// Inputs are overridden by terraform.tfvars and *.auto.tfvars, and those by Arguments: -var and -var-file.
	Inputs, Arguments eval.Layers
	// Workspace is "" if it is not known.
	Workspace string
	// Hints may name the environment of its clusters.
	Hints []string
	// Node is what everything in it comes after. It may be nil.
	Node *stages.Node
}

// Module is one instance of a module, whose values are computed when they are first used.
type Module struct {
	loader *Loader
	config *config
	root   *Root
	dir    string
	// prefix starts the addresses in it, such as module.aks["dev"]. with the dot.
	prefix string
	hints  []string
	// caller and call are the module and the block that it is an instance of. A root module has neither.
	caller *Module
	call   *eval.Block
	// given returns what is passed for a variable.
	given func(name string) (cty.Value, bool)

	memo       *eval.Memo
	expansions map[string]*expansion
	nodes      map[string]*stages.Node
}

// Open returns a root module.
func (l *Loader) Open(root Root) *Module { return l.open(root, l.load(root.Dirs...)) }

func (l *Loader) open(root Root, code *config) *Module {
	m := &Module{loader: l, config: code, root: &root, dir: root.Dirs[0], hints: root.Hints, given: l.variables(root).Get}
	return m.prepare()
}

func (l *Loader) variables(root Root) eval.Layers {
	values := append(eval.Layers{}, root.Inputs...)
	for _, file := range append(filesIn(root.Dirs, isDefaultVarFile), filesIn(root.Dirs, isAutoVarFile)...) {
		values = append(values, l.ReadVarFile(file))
	}
	return append(values, root.Arguments...)
}

func (m *Module) prepare() *Module {
	m.memo = m.loader.session.NewMemo(m.root.Name + ": " + m.prefix)
	m.expansions, m.nodes = map[string]*expansion{}, map[string]*stages.Node{}
	return m
}

func isVarFile(path string) bool {
	return strings.HasSuffix(strings.TrimSuffix(path, ".json"), ".tfvars")
}

func isDefaultVarFile(name string) bool {
	return strings.TrimSuffix(name, ".json") == "terraform.tfvars"
}

func isAutoVarFile(name string) bool {
	return strings.HasSuffix(strings.TrimSuffix(name, ".json"), ".auto.tfvars")
}

// ReadVarFile returns the values in a .tfvars file.
func (l *Loader) ReadVarFile(path string) cty.Value {
	constants := eval.Scope{Session: l.session, Dir: filepath.Dir(path), Resolve: func(root string, refs eval.Refs) cty.Value {
		return eval.Unknown(refs.Place, "a variables file cannot refer to %s", root)
	}}
	values := map[string]cty.Value{}
	for name, attribute := range l.session.Parse(path, nil).Attributes {
		values[name] = constants.Value(attribute.Expr)
	}
	return cty.ObjectVal(values)
}

// scope looks for files from the root module's folder, as Terraform does.
func (m *Module) scope() eval.Scope {
	return eval.Scope{Session: m.loader.session, Dir: m.root.Dirs[len(m.root.Dirs)-1], Resolve: m.resolve}
}

func (m *Module) resolve(root string, refs eval.Refs) cty.Value {
	switch root {
	case "path":
		dir := func(path string) cty.Value { return cty.StringVal(filepath.ToSlash(path)) }
		return cty.ObjectVal(map[string]cty.Value{"module": dir(m.dir), "root": dir(m.root.Dirs[0]), "cwd": dir(m.scope().Dir)})
	case "terraform":
		workspace := cty.StringVal(m.root.Workspace)
		if m.root.Workspace == "" {
			workspace = eval.Unknown(refs.Place, "terraform.workspace is not known (import terraform takes --workspace)")
		}
		return cty.ObjectVal(map[string]cty.Value{"workspace": workspace})
	case "data":
		return refs.Object(refs.Named(), func(dataType string, refs eval.Refs) cty.Value { return m.declared("data."+dataType, refs) })
	}
	return m.declared(root, refs)
}

// declared returns the things under one prefix that an expression uses.
func (m *Module) declared(prefix string, refs eval.Refs) cty.Value {
	if refs.IsWhole() {
		return eval.Unknown(refs.Place, "%s has no value of its own", prefix)
	}
	return refs.Object(refs.Named(), func(name string, refs eval.Refs) cty.Value {
		address := prefix + "." + name
		block, ok := m.config.blocks[address]
		switch {
		case !ok:
			return eval.Unknown(refs.Place, "%s is not declared", address)
		case block.Type == "variable":
			return m.memo.Value(address, block.Place, func() cty.Value { return m.variable(block) })
		case block.Type == "local" || block.Type == "output":
			return m.valueOf(block)
		}
		return m.expand(block).value(refs)
	})
}

func (m *Module) valueOf(block *eval.Block) cty.Value {
	return m.memo.Value(addressOf(block), block.Place, func() cty.Value { return m.scope().Attribute(&block.Body, "value") })
}

// Outputs returns the outputs that an expression uses.
func (m *Module) Outputs(refs eval.Refs) cty.Value {
	return refs.Object(m.config.names["output"], func(name string, _ eval.Refs) cty.Value {
		return m.valueOf(m.config.blocks["output."+name])
	})
}

func (m *Module) variable(block *eval.Block) cty.Value {
	value, given := m.given(block.Label())
	isForbiddenNull := given && value.IsNull() && eval.Is(m.scope().Attribute(&block.Body, "nullable"), false)
	if !given || isForbiddenNull {
		if _, ok := block.Attributes["default"]; !ok {
			return eval.Unknown(block.Place, "variable %q is given no value", block.Label())
		}
		value = m.scope().Attribute(&block.Body, "default")
	}
	declared, ok := block.Attributes["type"]
	if !ok {
		return value
	}
	constraint, defaults, diagnostics := typeexpr.TypeConstraintWithDefaults(declared.Expr)
	if diagnostics.HasErrors() {
		return value // the bare list and map of old Terraform, for one
	}
	if defaults != nil && !value.IsNull() {
		value = defaults.Apply(value)
	}
	converted, err := convert.Convert(value, constraint)
	if err != nil {
		return eval.Unknown(block.Place, "the value of variable %q does not fit its type: %v", block.Label(), err)
	}
	return converted
}

// child returns the instance of a local module that a call makes. Its arguments are evaluated in scope.
func (m *Module) child(call *eval.Block, dir, address, key string, scope eval.Scope) *Module {
	for ancestor := m; ancestor != nil; ancestor = ancestor.caller {
		if ancestor.dir == dir {
			m.loader.session.Fail(fmt.Errorf("%s: module loop: %s calls itself", call.Place, m.loader.session.Show(dir)))
		}
	}
	child := &Module{
		loader: m.loader, config: m.loader.load(dir), root: m.root, dir: dir, prefix: address + ".",
		hints: m.hintsWith(call.Label(), key), caller: m, call: call,
		given: func(name string) (cty.Value, bool) {
			_, ok := call.Attributes[name]
			return scope.Attribute(&call.Body, name), ok
		},
	}
	return child.prepare()
}

func (m *Module) hintsWith(more ...string) []string {
	return append(append([]string{}, m.hints...), more...)
}
