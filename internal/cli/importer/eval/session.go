// Package eval evaluates as much of HCL as can be known offline. What cannot be known becomes an unknown value that
// carries its reason, as a cty mark, to wherever it is used.
package eval

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/capz-sluice/sluice/internal/cli/importer"
	"github.com/capz-sluice/sluice/internal/cli/input"
)

// Limits that turn runaway input into an error.
const (
	maxChain     = 1000
	maxValueSize = 4 * input.MaxSize
	maxLoopSteps = 500_000
	maxBlocks    = 200_000
)

// Session is one import: the files it has read, and the first fault that ends it.
// A fault is kept here, not returned, because try() and can() would swallow it.
type Session struct {
	Notes importer.Notes

	workDir   string
	bodies    map[string]*Body
	err       error
	chain     []string
	loopSteps int
	blocks    int
}

// NewSession starts an import.
func NewSession() *Session {
	workDir, _ := os.Getwd() // without it, paths are shown in full
	return &Session{workDir: workDir, bodies: map[string]*Body{}}
}

// Err returns the fault that ended the session, or nil.
func (s *Session) Err() error { return s.err }

// Fail ends the session, unless it has ended already. From then on every value is unknown.
func (s *Session) Fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

// Spend counts blocks, which count, for_each and dynamic multiply. It reports whether the session goes on.
func (s *Session) Spend(blocks int, place Place) bool {
	if s.blocks += blocks; s.blocks > maxBlocks {
		s.Fail(fmt.Errorf("%s: the code expands to more than %d blocks. Import a part at a time", place, maxBlocks))
	}
	return s.err == nil
}

// Show returns a path as messages give it: from the working directory, if it is below that.
func (s *Session) Show(path string) string {
	if relative, err := filepath.Rel(s.workDir, path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return input.Name(path)
}

// Abs returns the clean, absolute form of a path that the command line gives.
func (s *Session) Abs(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(s.workDir, path)
}

// Resolve returns the clean form of a path that a file in dir gives, with either kind of slash.
func Resolve(dir, path string) string {
	path = filepath.FromSlash(strings.ReplaceAll(path, `\`, "/"))
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// read refuses pipes and devices, which could block for ever.
func (s *Session) read(path string) ([]byte, error) {
	if !importer.IsFile(path) {
		return nil, fmt.Errorf("there is no file %s", s.Show(path))
	}
	return input.Read(s.Show(path), nil)
}

// Enter notes that the work on name has begun, and returns the function that ends it.
// It ends the session, and returns nil, if that work is already under way.
func (s *Session) Enter(name, loop string) (leave func()) {
	if first := slices.Index(s.chain, name); first >= 0 {
		s.Fail(fmt.Errorf("%s: %s -> %s", loop, strings.Join(s.chain[first:], " -> "), name))
	}
	if len(s.chain) >= maxChain {
		s.Fail(fmt.Errorf("%s is nested more than %d references deep", name, maxChain))
	}
	if s.err != nil {
		return nil
	}
	s.chain = append(s.chain, name)
	return func() { s.chain = s.chain[:len(s.chain)-1] }
}

// Memo computes named values once, when they are first used, and finds those that depend on themselves.
type Memo struct {
	session *Session
	owner   string
	values  map[string]cty.Value
}

// NewMemo returns the memo of a module or a file. No two that are in use together may have the same owner.
func (s *Session) NewMemo(owner string) *Memo {
	return &Memo{session: s, owner: owner, values: map[string]cty.Value{}}
}

// Value returns the value of name, which is declared at place.
func (m *Memo) Value(name string, place Place, compute func() cty.Value) cty.Value {
	if value, ok := m.values[name]; ok {
		return value
	}
	leave := m.session.Enter(fmt.Sprintf("%s%s (%s)", m.owner, name, place), "dependency cycle")
	if leave == nil {
		return cty.DynamicVal
	}
	defer leave()
	value := compute()
	if budget := maxValueSize; !fits(value, 0, &budget) {
		m.session.Fail(fmt.Errorf("%s: %s is too large, or %w", place, name, importer.ErrTooDeep))
		return cty.DynamicVal
	}
	m.values[name] = value
	return value
}

// fits stops counting at the budget, since values that share their parts can be far larger than the memory they take.
func fits(value cty.Value, depth int, budget *int) bool {
	const perValue = 64
	value, _ = value.Unmark()
	*budget -= perValue
	switch {
	case !value.IsKnown() || value.IsNull():
	case value.Type() == cty.String:
		*budget -= len(value.AsString())
	case value.CanIterateElements():
		for _, element := range value.Elements() {
			if depth >= importer.MaxDepth || !fits(element, depth+1, budget) {
				return false
			}
		}
	}
	return *budget >= 0
}
