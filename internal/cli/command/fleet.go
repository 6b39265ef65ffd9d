package command

import (
	"context"

	"github.com/capz-sluice/sluice/internal/cli/fleetstate"
)

// LoadAll reads the whole fleet, for commands that would mislead if something could not be read.
func (e *Env) LoadAll(ctx context.Context) (*fleetstate.State, error) {
	live, err := e.Client()
	if err != nil {
		return nil, err
	}
	state, err := fleetstate.Load(ctx, live)
	if err != nil {
		return nil, err
	}
	return state, state.Complete()
}
