package migratepool

import (
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/cli/command"
	"github.com/capz-sluice/sluice/internal/cli/text"
	"github.com/capz-sluice/sluice/internal/client/records"
	"github.com/capz-sluice/sluice/internal/decide/migrate"
	"github.com/capz-sluice/sluice/internal/driver/capz"
	"github.com/capz-sluice/sluice/internal/model/nodepool"
)

// verdict is what a dry run comes to.
type verdict string

const (
	wouldStart    verdict = "WouldStart"
	wouldWait     verdict = "WouldWait"
	refused       verdict = "Refused"
	couldNotCheck verdict = "CouldNotCheck"
)

type report struct {
	Verdict verdict                   `json:"verdict"`
	Spec    api.NodePoolMigrationSpec `json:"spec"`
	migrate.Preview
	// Unchecked names what was left out, and why.
	Unchecked []string `json:"unchecked,omitempty"`
}

// preview runs the manager's own checks, and has the API server check both writes without storing either.
func (o *options) preview(ctx context.Context, wanted *api.NodePoolMigration, topology *nodepool.Topology, existing []api.NodePoolMigration) error {
	if topology.Pool(o.pool) == nil {
		return command.NotFound("pool", o.pool, topology.Names())
	}
	r := report{Spec: wanted.Spec}
	if err := o.client.Create(ctx, wanted.DeepCopy(), client.DryRunAll); apierrors.IsForbidden(err) {
		r.Unchecked = append(r.Unchecked, "the NodePoolMigration itself, since you may not create one")
	} else if err != nil {
		return err
	}
	state, err := o.readState(ctx, wanted, topology, existing)
	if err != nil {
		return err
	}
	r.Preview = migrate.Check(state, o.env.Clock.Now())
	if !o.access.AsksAzure() {
		r.Unchecked = append(r.Unchecked, "quota, and the windows that only Azure has, because of --azure-access=false")
	}
	if r.Addition != nil {
		r.noteEdit(capz.AddPool(ctx, o.client, topology, r.Addition, client.DryRunAll))
	}
	r.conclude()
	if err := o.output.Print(o.env.Out, r, r.text); err != nil {
		return err
	}
	if r.Verdict == refused || r.Verdict == couldNotCheck {
		return command.Exit(command.ExitFailed)
	}
	return nil
}

func (o *options) readState(ctx context.Context, wanted *api.NodePoolMigration, topology *nodepool.Topology, existing []api.NodePoolMigration) (migrate.State, error) {
	state := migrate.State{Migration: wanted, Cluster: o.described, Topology: topology, Migrations: existing}
	permits, strategies := &api.ClusterUpdateList{}, &api.UpdateStrategyList{}
	if err := o.client.List(ctx, permits, client.InNamespace(o.cluster.Namespace), client.MatchingFields{records.ClusterNameField: o.cluster.Name}); err != nil {
		return state, err
	}
	if err := o.client.List(ctx, strategies); err != nil {
		return state, err
	}
	state.Permits, state.Strategies = permits.Items, strategies.Items
	if work := migrate.Decide(state, o.env.Clock.Now()).Work; work != nil {
		state.Observation = o.access.Inspector(ctx, o.env, o.client).Survey(ctx, state.Cluster, work.Task, nil)
	}
	return state, nil
}

// noteEdit records how the dry run of the topology's edit ended. A lack of rights is no problem, since Sluice makes the edit with its own.
func (r *report) noteEdit(err error) {
	switch {
	case apierrors.IsInvalid(err):
		r.Problems = append(r.Problems, migrate.Problem{Cause: api.Causef(api.ReasonTopologyRefused, "Cluster API would refuse the new pool: %v", err), Lasting: true})
	case err != nil:
		r.Unchecked = append(r.Unchecked, fmt.Sprintf("whether Cluster API takes the new pool: %v", err))
	}
}

func (r *report) conclude() {
	switch {
	case r.Refused():
		r.Verdict = refused
	case !r.Checked || r.Wait.Reason == api.ReasonCouldNotCheck:
		r.Verdict = couldNotCheck
	case !r.Wait.IsZero():
		r.Verdict = wouldWait
	default:
		r.Verdict = wouldStart
	}
}

func (r *report) text() string {
	var out strings.Builder
	if r.Checked {
		out.WriteString(r.steps() + "\n")
	}
	for _, problem := range r.Problems {
		fmt.Fprintf(&out, "%s: %s\n", problem.Reason, text.Clean(problem.Message))
		if slices.ContainsFunc(problem.Pods, func(pod string) bool { return !strings.Contains(string(problem.Message), pod) }) {
			fmt.Fprintf(&out, "  %s\n", strings.Join(problem.Pods, "\n  "))
		}
	}
	for _, unchecked := range r.Unchecked {
		fmt.Fprintf(&out, "Not checked: %s\n", text.Clean(unchecked))
	}
	switch r.Verdict {
	case refused:
		out.WriteString("The migration would be refused.\n")
	case couldNotCheck:
		fmt.Fprintf(&out, "The checks could not all be run. %s\n", text.Clean(r.Wait.Message))
	case wouldWait:
		fmt.Fprintf(&out, "The migration would wait. %s\n", text.Clean(r.Wait.Message))
	case wouldStart:
		out.WriteString("The checks pass, and the migration would start now.\n")
	}
	return out.String()
}

func (r *report) steps() string {
	spec := &r.Spec
	first, last := fmt.Sprintf("Wait for you to add pool %q", spec.To.Name), "wait for you to remove it"
	if r.Addition != nil {
		changes := []string{"autoscaled"}
		if r.Addition.Replicas != nil {
			changes[0] = fmt.Sprintf("replicas=%d", *r.Addition.Replicas)
		}
		for _, variable := range spec.To.Variables {
			changes = append(changes, fmt.Sprintf("%s=%s", variable.Name, variable.Value.Raw))
		}
		first, last = fmt.Sprintf("Add pool %q as a copy of %q: %s", spec.To.Name, spec.PoolName, strings.Join(changes, ", ")), "remove it"
	}
	return fmt.Sprintf("1. %s\n2. Cordon pool %q, and drain one node at a time (nodes: %d, pods to move: %d)\n3. Keep the empty pool for %s, then %s\n",
		first, spec.PoolName, r.Nodes, r.Pods, spec.Soak, last)
}
