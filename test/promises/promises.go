// Package promises judges Sluice from outside: by the operations that reached the simulated Azure.
//
// What was done by hand is never a breach. A request that Azure refused is one, if carrying it out would have been.
package promises

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/capz-sluice/sluice/test/aks"
)

// A Promise returns its breaches in a log.
type Promise func(aks.Log) []error

// Check returns every breach of the promises. No skip is always among them: nobody may set it aside.
func Check(log aks.Log, promises ...Promise) error {
	breaches := noSkip(log)
	for _, promise := range promises {
		breaches = append(breaches, promise(log)...)
	}
	return errors.Join(breaches...)
}

// noSkip: no control plane and no pool moves more than one minor in a step, or down. A rollback is no step, and is logged apart.
func noSkip(log aks.Log) []error {
	var breaches []error
	movedByHand := map[string]bool{}
	for _, e := range log.Only(aks.Upgrade, aks.Started, aks.Refused) {
		from, to := parse(e.From), parse(e.To)
		switch {
		case e.Manual:
			movedByHand[subject(e)] = true
		case to.LT(from) && e.Outcome == aks.Refused && movedByHand[subject(e)]:
			// ASO repeats its spec, which a person has overtaken.
		case to.LT(from):
			breaches = append(breaches, fmt.Errorf("no skip: %s went down from %s to %s", subject(e), e.From, e.To))
		case to.Major != from.Major || to.Minor > from.Minor+1:
			breaches = append(breaches, fmt.Errorf("no skip: %s skipped from %s to %s", subject(e), e.From, e.To))
		}
	}
	return breaches
}

// Order promises that a cluster starts a step to a version only when every cluster of the earlier stages
// has finished that version or a later one, control plane and pools. Each stage is a list of clusters.
func Order(stages ...[]string) Promise {
	return func(log aks.Log) []error {
		breaches := unknown(log, slices.Concat(stages...))
		for i, stage := range stages {
			for _, at := range stepStarts(log, stage) {
				for _, lagging := range replay(log[:at]).behind(log[at].To, slices.Concat(stages[:i]...)) {
					breaches = append(breaches, fmt.Errorf("order: %s started %s while %s", subject(log[at]), log[at].To, lagging))
				}
			}
		}
		return breaches
	}
}

// Soak promises that the later clusters start a step only when the earlier ones finished its version at least that long before.
func Soak(duration time.Duration, earlier, later []string) Promise {
	return func(log aks.Log) []error {
		breaches := unknown(log, slices.Concat(earlier, later))
		for _, at := range stepStarts(log, later) {
			start := log[at]
			then := log.Where(func(e aks.Event) bool {
				if e.Operation == aks.Upgrade {
					return !e.Time.After(start.Time.Add(-duration))
				}
				return e.Time.Before(start.Time) || !e.Time.After(start.Time.Add(-duration))
			})
			for _, lagging := range replay(then).behind(start.To, earlier) {
				breaches = append(breaches, fmt.Errorf("soak: %s started %s, and %s before that %s", subject(start), start.To, duration, lagging))
			}
		}
		return breaches
	}
}

// NotBefore promises that the clusters start no step to a version, or a later one, before a time.
// With the version "", it covers every step and every node image.
func NotBefore(opening time.Time, version string, clusters ...string) Promise {
	return func(log aks.Log) []error {
		breaches := unknown(log, clusters)
		for _, e := range log.Of(clusters...) {
			covered := e.Operation == aks.Upgrade || e.Operation == aks.NodeImage
			if version != "" {
				covered = e.Operation == aks.Upgrade && parse(e.To).GE(parse(version))
			}
			if covered && requested(e) && e.Time.Before(opening) {
				breaches = append(breaches, fmt.Errorf("not before: %s started %s %s too early", subject(e), e.To, opening.Sub(e.Time)))
			}
		}
		return breaches
	}
}

// AtMost promises that no more than limit of the clusters are in a step at once.
// A step lasts from its first operation until the control plane and all pools have the version, or it fails.
func AtMost(limit int, clusters ...string) Promise {
	return func(log aks.Log) []error {
		breaches := unknown(log, clusters)
		state, before := newFleet(), 0
		for _, e := range log.Of(clusters...) {
			state.apply(e)
			busy := state.inFlight()
			if len(busy) > limit && len(busy) > before {
				breaches = append(breaches, fmt.Errorf("limit: %v were in flight at once, above the limit of %d", busy, limit))
			}
			before = len(busy)
		}
		return breaches
	}
}

// ImageOrder promises, of a log with one rollout of node images, that no stage starts before the earlier ones have finished.
func ImageOrder(stages ...[]string) Promise {
	return func(log aks.Log) []error {
		breaches := unknown(log, slices.Concat(stages...))
		for i, stage := range stages {
			at := slices.IndexFunc(log, func(e aks.Event) bool {
				return e.Operation == aks.NodeImage && requested(e) && slices.Contains(stage, e.Cluster)
			})
			if at < 0 {
				continue
			}
			for _, pool := range replay(log[:at]).withoutNewImage(slices.Concat(stages[:i]...)) {
				breaches = append(breaches, fmt.Errorf("order: %s started its node image before %s had finished", subject(log[at]), pool))
			}
		}
		return breaches
	}
}

// Reached promises that the log ends with the clusters at exactly a version, control plane and pools.
func Reached(version string, clusters ...string) Promise {
	return func(log aks.Log) []error {
		breaches := unknown(log, clusters)
		for _, part := range replay(log).partsOf(clusters) {
			if !part.version.EQ(parse(version)) {
				breaches = append(breaches, fmt.Errorf("reached: %s is at %s, not %s", part.name, part.version, version))
			}
		}
		return breaches
	}
}

// unknown keeps a mistyped name, or a log that was cut too short, from passing.
func unknown(log aks.Log, clusters []string) []error {
	var breaches []error
	for _, cluster := range clusters {
		if len(log.Of(cluster).Only(aks.Create, aks.Succeeded)) == 0 {
			breaches = append(breaches, fmt.Errorf("the log does not show the creation of cluster %q", cluster))
		}
	}
	return breaches
}

// stepStarts returns the index of the first request of each step of the clusters.
func stepStarts(log aks.Log, clusters []string) []int {
	var starts []int
	seen := map[step]bool{}
	for i, e := range log {
		if e.Operation == aks.Upgrade && requested(e) && slices.Contains(clusters, e.Cluster) && !seen[step{e.Cluster, e.To}] {
			seen[step{e.Cluster, e.To}] = true
			starts = append(starts, i)
		}
	}
	return starts
}

func requested(e aks.Event) bool {
	isRequest := e.Outcome == aks.Started || e.Outcome == aks.Refused
	return isRequest && !e.Manual
}
