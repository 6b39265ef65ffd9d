package simulation

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// These checks go by the world's own truth, and share no logic with Sluice.

func (w *world) breachf(format string, args ...any) {
	if w.breach == nil {
		w.breach = fmt.Errorf(format, args...)
		w.logf("BREACH: %v", w.breach)
	}
}

// checkStart judges the moment at which a cluster is let into a step.
func (w *world) checkStart(c *cluster, to version.Version) {
	w.checkOrder(c, to)
	w.checkSlots(c)
	w.checkHours(c)
	w.checkDetours(c)

	name := c.identity.Key.Name
	if len(c.permits) == 0 {
		w.breachf("fail closed: %s starts with no permit", name)
		return
	}
	permit := c.permits[len(c.permits)-1].live
	i := slices.IndexFunc(w.runs, func(run *stored[api.UpdateRun]) bool { return run.live != nil && permit.IssuedBy(run.live) })
	if i < 0 || w.runs[i].live.Spec.Suspend || w.runs[i].live.Status.Phase == api.RunHalted {
		w.breachf("limits: %s starts while its run is deleted, suspended or halted", name)
	}
	for _, gate := range w.strategy.live.Spec.Stages[c.stage].BeforeGates {
		if !slices.ContainsFunc(w.approvals, func(a *api.UpdateApproval) bool {
			return a.Spec.RunRef.UID == permit.Spec.RunRef.UID && a.Spec.GateName == gate.Name && version.Of(a.Spec.Waves[0]).AtLeast(to)
		}) {
			w.breachf("limits: %s starts %s behind the closed gate %s", name, to, gate.Name)
		}
	}
}

// since returns when the cluster first was at a version or later, or zero.
func (c *cluster) since(v version.Version) (first time.Time) {
	for at, when := range c.reached {
		if at.AtLeast(v) && (first.IsZero() || when.Before(first)) {
			first = when
		}
	}
	return first
}

func (w *world) checkOrder(c *cluster, to version.Version) {
	spec := &w.strategy.live.Spec
	isPatch := c.parts[0].actual.Minor == to.Minor
	for stage := range c.stage {
		soak := time.Duration(0)
		if gates := spec.Stages[stage].AfterGates; len(gates) > 0 {
			soak = gates[0].Soak.Or(0)
		}
		proven := false
		for _, earlier := range w.clusters {
			if earlier.stage != stage {
				continue
			}
			since := earlier.since(to)
			soaked := !since.IsZero() && w.now.Sub(since) >= soak
			proven = proven || soaked
			// A failure within the budget is excused, and a Patch run leaves older minors out.
			excused := earlier.everFailed && spec.MaxAllowedFailures != nil || w.hadPatchRun() && (isPatch || earlier.since(version.Version{Minor: to.Minor}).After(beginning) || earlier.parts[0].actual.Minor < to.Minor)
			if !soaked && !excused {
				w.breachf("order: %s starts %s before %s has had it for %s", c.identity.Key.Name, to, earlier.identity.Key.Name, soak)
			}
		}
		if !proven {
			w.breachf("order: %s starts %s, which no cluster of stage %d has proven", c.identity.Key.Name, to, stage)
		}
	}
}

func (w *world) hadPatchRun() bool {
	return slices.ContainsFunc(w.runs, func(run *stored[api.UpdateRun]) bool {
		return run.live == nil && !w.followsBumps() || run.live != nil && run.live.Spec.Upgrade.Type == api.UpgradePatch
	})
}

func (w *world) checkSlots(c *cluster) {
	spec := &w.strategy.live.Spec
	stage := &spec.Stages[c.stage]
	size, inStage, inGroup, inPair := 0, 1, 1, 1
	for _, other := range w.clusters {
		if other.stage == c.stage {
			size++
		}
		broken := slices.ContainsFunc(other.parts, func(p *part) bool { return p.failure != nil })
		inStep := other != c && (!other.passed.IsZero() || !other.isAt(other.parts[0].requested))
		if inStep && (broken || !other.failedInStep) && other.identity.Labels["pair"] == c.identity.Labels["pair"] {
			inPair++
		}
		if inStep && !other.failedInStep && other.stage == c.stage {
			inStage++
			if other.group == c.group {
				inGroup++
			}
		}
	}
	limit := func(set *intstr.IntOrString, fallback int) int {
		switch {
		case set == nil:
			return fallback
		case set.Type == intstr.String:
			return max(size/2, 1)
		}
		return set.IntValue()
	}
	if inStage > limit(stage.MaxConcurrency, 50) || len(spec.Spread) > 0 && inPair > 1 {
		w.breachf("limits: %s makes %d in its stage and %d in its pair", c.identity.Key.Name, inStage, inPair)
	}
	for _, group := range stage.Groups {
		if group.Name == c.group && inGroup > limit(group.MaxConcurrency, 1) {
			w.breachf("limits: %s makes %d in its group", c.identity.Key.Name, inGroup)
		}
	}
}

func (w *world) checkHours(c *cluster) {
	spec := &w.strategy.live.Spec
	for _, freeze := range spec.Freezes {
		if !w.now.Before(freeze.StartTime.Time) && w.now.Before(freeze.EndTime.Time) {
			w.breachf("limits: %s starts in a freeze", c.identity.Key.Name)
		}
	}
	if minute := w.now.Minute(); len(spec.Stages[c.stage].Windows) > 0 && (minute < 10 || minute >= 55) {
		w.breachf("limits: %s starts outside its window", c.identity.Key.Name)
	}
}

func (w *world) checkExplained(status *api.UpdateRunStatus) {
	if cause := api.Summary(status.Conditions); cause.Reason == "" || cause.Message == "" {
		w.breachf("explained: a run is %s and does not say why", status.Phase)
	}
}

func (w *world) noteRun(old, run *api.UpdateRun) {
	cause := api.Summary(run.Status.Conditions)
	if cause.Reason != api.Summary(old.Status.Conditions).Reason {
		w.logf("%s is %s: %s", run.Name, run.Status.Phase, cause.Message)
	}
	if w.ordinary && run.Status.Phase == api.RunHalted {
		w.breachf("progress: %s halts in an ordinary week", run.Name)
	}
	justCompleted := cause.Reason == api.ReasonCompleted && old.Status.Phase != api.RunCompleted && len(run.Status.Waves) > 0
	if justCompleted && !w.followsBumps() && run.Spec.Upgrade.Type == api.UpgradeFull {
		to := version.Of(run.Status.Waves[len(run.Status.Waves)-1])
		for _, c := range w.clusters {
			if c.since(to).IsZero() {
				w.breachf("truth: %s completed without exceptions while %s is not at %s", run.Name, c.identity.Key.Name, to)
			}
		}
	}
}
