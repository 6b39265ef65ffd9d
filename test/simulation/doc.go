// Package simulation runs Sluice's real controllers, hooks and admission in modelled worlds, on an API server in memory
// and a virtual clock, and holds them to the promises. A story says all that happens in a world, so any failure replays.
// It has only tests; docs/development.md says how to use them.
package simulation
