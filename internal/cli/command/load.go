package command

import (
	"github.com/capz-sluice/sluice/internal/cli/view"
)

// Source returns the way to what the manager has published.
func (e *Env) Source() (view.Source, error) {
	live, err := e.Client()
	return view.Source{Reader: live, Namespace: e.Namespace()}, err
}

// Mirror returns a Mirror of what read returns.
func (e *Env) Mirror(read view.Read) (*view.Mirror, error) {
	live, err := e.Client()
	return view.NewMirror(live, e.Namespace(), read), err
}
