// Package check takes one measurement of a check, and says at admission whether a check can work. Of a Job, it writes the manifest and reads the result.
// Counting measurements is fleet.Series's job, and repeating them the background pool's.
package check

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/client/workload"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

// maxMessageLength leaves room in an api.Message for the check's name and the way out.
const maxMessageLength = 800

// Runner measures checks. It is safe for concurrent use.
type Runner struct {
	// Workloads reaches the member clusters, for resource checks and Jobs.
	Workloads *workload.Connector
	logins    *logins
}

// NewRunner returns a runner that reads Secrets from the namespace when it needs them. Without entra, it gets no Entra tokens.
func NewRunner(secrets client.Reader, namespace string, entra CredentialBuilder) *Runner {
	return &Runner{logins: newLogins(secrets, namespace, entra)}
}

// badResult is an answer that fails the pass expression. Every other error means that there is no answer.
type badResult struct{ error }

func badResultf(format string, args ...any) error { return badResult{fmt.Errorf(format, args...)} }

// pendingResult is an answer that meets the pending expression.
type pendingResult struct{ error }

// Measure runs a check other than a Job once, within its time-out.
func (r *Runner) Measure(ctx context.Context, check *api.Check, subject fleet.Subject) fleet.Measurement {
	measurement := fleet.Measurement{Time: time.Now(), Outcome: fleet.Passed}
	timeout := check.Timeout.Or(api.DefaultCheckTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("the check's timeout of %s ran out", api.DurationOf(timeout)))
	defer cancel()

	exchange := &exchange{logins: r.logins, dryRun: subject.DryRun}
	err := errors.New("the check has none of prometheus, http and resource")
	switch {
	case check.Prometheus != nil:
		err = measurePrometheus(ctx, exchange, check.Prometheus, subject)
	case check.HTTP != nil:
		err = measureHTTP(ctx, exchange, check.HTTP, subject)
	case check.Resource != nil:
		err = r.measureResource(ctx, exchange, check.Resource, subject)
	case check.Job != nil && subject.Cluster == nil:
		err = errNoMember
	}
	if err == nil || errors.Is(err, errDryRun) {
		measurement.Value = exchange.value
		return measurement
	}
	measurement.Outcome, measurement.Message = fleet.Errored, OneLine(exchange.redact(err.Error()))
	if errors.As(err, new(badResult)) {
		measurement.Outcome = fleet.Bad
	} else if errors.As(err, new(pendingResult)) {
		measurement.Outcome = fleet.Pending
	}
	return measurement
}

// OneLine keeps a server's words from flooding a status, or from steering a terminal that prints it.
func OneLine(text string) string {
	if text = printable(text); len(text) > maxMessageLength {
		text = strings.ToValidUTF8(text[:maxMessageLength], "") + "…"
	}
	return text
}

func printable(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) || r == ' ' }), " ")
}
