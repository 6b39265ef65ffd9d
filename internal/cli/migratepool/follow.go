package migratepool

import (
	"context"
	"fmt"
	"io"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/cli/command"
	"github.com/capz-sluice/sluice/internal/cli/text"
)

const pollInterval = time.Second

// follow says what became of the migration, and shows its progress. With -o, only the object goes to standard output.
func (o *options) follow(ctx context.Context, migration *api.NodePoolMigration, outcome string) error {
	progress := o.env.Out
	if o.output.IsData() {
		progress = o.env.ErrOut
	}
	fmt.Fprintf(progress, "NodePoolMigration %s %s\n", client.ObjectKeyFromObject(migration), outcome)
	var ending error
	if o.wait {
		ending = o.watch(ctx, migration, progress)
	}
	migration.SetGroupVersionKind(api.GroupVersion.WithKind("NodePoolMigration"))
	migration.ManagedFields = nil
	if err := o.output.Print(o.env.Out, migration, func() string { return "" }); err != nil {
		return err
	}
	return ending
}

// watch prints a line whenever the migration has something new to say, until it ends.
func (o *options) watch(ctx context.Context, migration *api.NodePoolMigration, progress io.Writer) error {
	began, last := o.env.Clock.Now(), ""
	for {
		current := &api.NodePoolMigration{}
		err := o.client.Get(ctx, client.ObjectKeyFromObject(migration), current)
		line, ended := "", false
		replaced := err == nil && current.UID != migration.UID
		switch {
		case apierrors.IsNotFound(err) || replaced:
			return fmt.Errorf("migration %q was deleted", migration.Name)
		case apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err):
			return fmt.Errorf("the migration goes on, but cannot be watched: %w", err)
		case err != nil && ctx.Err() == nil:
			line = fmt.Sprintf("%-12s  The management cluster does not answer: %v", "Unknown", err)
		case err == nil:
			*migration = *current
			line, ended = describe(migration)
		}
		if line != "" && line != last {
			fmt.Fprintf(progress, "%s  %s\n", o.env.Clock.Now().Format(time.TimeOnly), text.Clean(line))
			last = line
		}
		switch {
		case ended && migration.Status.Phase == api.MigrationFailed:
			return command.Exit(command.ExitHalted)
		case ended:
			return nil
		case o.timeout > 0 && o.env.Clock.Since(began) >= time.Duration(o.timeout):
			return &command.ExitError{Code: command.ExitTimedOut, Err: fmt.Errorf("stopped watching after %s; the migration goes on", &o.timeout)}
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("stopped watching; the migration goes on. To call it off: kubectl delete nodepoolmigration -n %s %s", migration.Namespace, migration.Name)
		case <-o.env.Clock.After(pollInterval):
		}
	}
}

// describe has no line for a status that is about an earlier attempt, nor for the brief Inspecting between two steps.
func describe(migration *api.NodePoolMigration) (line string, ended bool) {
	phase, cause := migration.Status.Phase, api.Summary(migration.Status.Conditions)
	betweenSteps := cause.Reason == api.ReasonInspecting && phase != api.MigrationPending
	if migration.Status.ObservedGeneration < migration.Generation || betweenSteps {
		return "", false
	}
	ended = phase == api.MigrationCompleted || phase == api.MigrationFailed || cause.Reason == api.ReasonWaitingForRemoval
	return fmt.Sprintf("%-12s  %s", phase, cause.Message), ended
}
