package command

import (
	"context"

	"github.com/capz-sluice/sluice/internal/cli/fleetstate"
	"github.com/capz-sluice/sluice/internal/cli/view"
)

// Load reads the management cluster once.
func (e *Env) Load(ctx context.Context) (*view.State, error) {
	live, err := e.Client()
	if err != nil {
		return nil, err
	}
	return view.Load(ctx, live)
}

// LoadAll is Load for commands that would mislead if something could not be read.
func (e *Env) LoadAll(ctx context.Context) (*fleetstate.State, error) {
	state, err := e.Load(ctx)
	if err != nil {
		return nil, err
	}
	return state.State, state.Complete()
}
