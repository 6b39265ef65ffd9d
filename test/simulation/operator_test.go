package simulation

import (
	"cmp"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/test/memapi"
	"github.com/capz-sluice/sluice/test/simulation/internal/judge"
)

// operator is a person who does only what Sluice advises, by a cause's remedies and its reason. They never read a message.
type operator struct {
	// tried is when each command was given.
	tried map[string][]time.Time
}

const (
	// tries is how often the operator gives one command once the faults have ended, and tryAgainAfter how soon.
	tries, tryAgainAfter = 8, 3 * time.Minute
)

func (w *world) followAdvice() {
	if w.sluice == nil {
		return
	}
	w.tendClasses()
	for _, run := range memapi.All[*api.UpdateRun](w.api) {
		if !run.Status.Phase.Ended() && run.Status.ObservedGeneration == run.Generation && !w.tendClassRun(run) {
			w.tendRun(run)
		}
	}
	for _, c := range w.allClusters() {
		w.tendCluster(c)
	}
	for _, migration := range memapi.All[*api.NodePoolMigration](w.api) {
		reason := api.Summary(migration.Status.Conditions).Reason
		waitsInVain := reason == api.ReasonBumpPending && w.unfinishedRun() == nil
		if migration.Status.Phase == api.MigrationFailed || reason == api.ReasonClusterNotFound || waitsInVain {
			w.advised("delete migration "+migration.Name, expect(func(w *world) error { return w.person().Delete(w.ctx, migration) }))
		} else if c := w.clusters[migration.Spec.ClusterName]; c != nil {
			w.cure(c, reason)
		}
	}
}

func (w *world) tendRun(run *api.UpdateRun) {
	cause := run.Status.Cause()
	switch cause.Reason {
	case api.ReasonDowngrade, api.ReasonNoClusters, api.ReasonWrongVersionSource, api.ReasonUnknownVersion:
		w.advised("cancel "+run.Name, cancel{run.Name})
	case api.ReasonStrategyNotFound:
		w.createStrategy(run.Spec.StrategyName)
	case api.ReasonWaitingForBump:
		w.bumpStage(run)
	case api.ReasonWaitingForCheck:
		// Other checks are measured again by themselves, but a Job that has failed is not.
		if slices.ContainsFunc(cause.Remedies(), func(remedy api.Remedy) bool { return remedy.Action == api.RemedyRetry }) {
			w.applyRemedies(cause)
		}
	case api.ReasonSoaking, api.ReasonSoakPaused, api.ReasonWaitingForSchedule, api.ReasonDeferred:
		// Waiting is enough, although the wait could be set aside.
	default:
		w.applyRemedies(cause)
	}
	for _, waiting := range run.Status.Waiting {
		for _, note := range waiting.Clusters {
			if c := w.clusters[note.Name]; c != nil {
				w.cure(c, waiting.Reason)
			}
		}
	}
}

func (w *world) createStrategy(name string) {
	w.advised("create strategy", expect(func(w *world) error { return w.person().Create(w.ctx, w.fleet.strategy(name)) }))
}

// bumpStage bumps the clusters that a run waits for. A bump that is in the way, and that no run works on, is taken back first.
func (w *world) bumpStage(run *api.UpdateRun) {
	wave := judge.VersionOf(run.Status.CurrentWave)
	for _, c := range w.allClusters() {
		switch {
		case c.classless && w.isInStageOf(run, c) && c.oldestAsked() < wave && c.controlPlane.asked >= wave && c.goal() == c.controlPlane.asked:
			c.barePools = false
			w.advised("bump the pools of "+c.name, bump{cluster: c.name, to: c.goal().String()})
		case !w.isInStageOf(run, c) || c.controlPlane.asked >= wave:
		case c.isHeld() && !w.hasRunTo(c.goal(), run):
			w.clearBump(c)
		case c.goal() == c.controlPlane.asked && len(c.topology.pending) == 0:
			to := wave
			if w.fleet.listed && !w.fleet.git {
				to = min(to, c.nextVersion())
			}
			w.advised("bump "+c.name+" "+to.String(), bump{cluster: c.name, to: to.String()})
		}
	}
}

// clearBump does what the UpdateMember of a bump with no run advises: it undoes the skip that holds it, or takes it back.
func (w *world) clearBump(c *cluster) {
	if m := memapi.Find[*api.UpdateMember](w.api, c.key()); m == nil || cmp.Or(m.Status.Versions.Requested, m.Status.Versions.Desired) != api.Version(c.goal().String()) {
		return // Sluice has yet to see the bump
	}
	for _, run := range memapi.All[*api.UpdateRun](w.api) {
		if len(run.Spec.Skip) > 0 && judge.VersionOf(run.Spec.Upgrade.KubernetesVersion) == c.goal() && w.advised("unskip "+run.Name, unskip{run.Name}) {
			return
		}
	}
	w.advised("unbump "+c.name, unbump{c.name})
}

func (w *world) hasRunTo(v judge.Version, beside *api.UpdateRun) bool {
	return slices.ContainsFunc(memapi.All[*api.UpdateRun](w.api), func(run *api.UpdateRun) bool {
		return !run.Status.Phase.Ended() && run.Spec.StrategyName == beside.Spec.StrategyName && judge.VersionOf(run.Spec.Upgrade.KubernetesVersion) == v
	})
}

func (s *scenario) stageOf(label api.Name) api.Name {
	for _, one := range s.stages {
		isItsOwnGroup := one.name == label && len(one.groups) == 0
		if isItsOwnGroup || slices.ContainsFunc(one.groups, func(g group) bool { return g.name == label }) {
			return one.name
		}
	}
	return ""
}

func (w *world) tendCluster(c *cluster) {
	if m := memapi.Find[*api.UpdateMember](w.api, c.key()); m != nil {
		cause := m.Status.Cause.Cause()
		w.cure(c, cause.Reason)
		if hasNoStage := w.fleet.stageOf(api.Name(c.object().Labels[api.GroupLabel])) == ""; m.Status.State == api.MemberFailed && hasNoStage {
			w.advised("label "+c.name, relabel{cluster: c.name, group: w.fleet.clusters[0].group})
		}
		isForgottenBump := cause.Reason == api.ReasonBumpPending && !w.isAwaited(c)
		if m.Status.State == api.MemberFailed || cause.Reason == api.ReasonHeld || cause.Reason == api.ReasonVersionBlocked || isForgottenBump {
			w.applyRemedies(cause)
		}
	}
	if permit := w.latestPermit(c); permit != nil {
		if w.cure(c, permit.Cause().Reason); permit.Status.Phase == api.PermitFailed {
			w.applyRemedies(permit.Cause())
		} else if permit.Cause().Reason == api.ReasonStrategyNotFound {
			w.createStrategy(permit.Labels[api.StrategyLabel])
		}
	}
}

// isAwaited reports whether a run waits for the cluster's stage to be bumped. bumpStage then looks after its bump.
func (w *world) isAwaited(c *cluster) bool {
	return slices.ContainsFunc(memapi.All[*api.UpdateRun](w.api), func(run *api.UpdateRun) bool {
		return run.Status.Cause().Reason == api.ReasonWaitingForBump && w.isInStageOf(run, c) && c.controlPlane.asked < judge.VersionOf(run.Status.CurrentWave)
	})
}

func (w *world) isInStageOf(run *api.UpdateRun, c *cluster) bool {
	labels := c.object().Labels
	return labels[fleetLabel] == run.Spec.StrategyName && w.fleet.stageOf(api.Name(labels[api.GroupLabel])) == run.Status.CurrentStage
}

func (w *world) latestPermit(c *cluster) (latest *api.ClusterUpdate) {
	for _, permit := range memapi.All[*api.ClusterUpdate](w.api) {
		counts := permit.Spec.ClusterName == c.name && permit.Status.Phase != api.PermitExpired
		isLater := latest == nil || permit.Spec.Sequence > latest.Spec.Sequence
		if counts && isLater {
			latest = permit
		}
	}
	return latest
}

// cure does what the troubleshooting page says for a reason that has no command.
func (w *world) cure(c *cluster, reason api.Reason) {
	switch reason {
	case api.ReasonPaused:
		if c.isPaused() && !w.moving {
			w.advised("unpause "+c.name, pause{cluster: c.name, undo: true})
		}
	case api.ReasonBlockingFinding, api.ReasonPoolBehind:
		if c.strayPool != 0 && !c.acceptsStrayPool() {
			w.logf("OPERATOR deletes the stray pool of %s", c.name)
			c.strayPool = 0
			c.report()
		}
		w.advised("undefer "+c.name, deferPool{cluster: c.name, undo: true})
	}
}

// applyRemedies gives the first command that works, and that has not been given too often.
func (w *world) applyRemedies(cause api.Cause) {
	for _, remedy := range cause.Remedies() {
		stopsWork := remedy.Action == api.RemedyAbort || remedy.Action == api.RemedyRollback
		if a := w.actOf(remedy); a != nil && !stopsWork && w.advised(remedy.Command, a) {
			return
		}
	}
}

// advised reports whether the advice has been followed, now or a moment ago.
func (w *world) advised(command string, a act) bool {
	if w.operator.tried == nil {
		w.operator.tried = map[string][]time.Time{}
	}
	tried := w.operator.tried[command]
	switch {
	case len(tried) > 0 && time.Since(tried[len(tried)-1]) < tryAgainAfter:
		return true
	case len(tried) >= tries:
		return false
	}
	err := a.on(w)
	w.logf("OPERATOR %s (error: %v)", command, err)
	if err == nil && w.faults.over {
		w.operator.tried[command] = append(tried, time.Now())
	}
	return err == nil
}

// actOf does what the plugin would with a command. It returns nil for one that changes nothing.
func (w *world) actOf(remedy api.Remedy) act {
	words := strings.Fields(strings.TrimPrefix(remedy.Command, "kubectl sluice "))[1:]
	flag := func(name string) string {
		if i := slices.Index(words, "--"+name); i >= 0 {
			return strings.TrimPrefix(words[i+1], namespace+"/")
		}
		return ""
	}
	switch remedy.Action {
	case api.RemedyApprove:
		return approve{run: words[0], gate: api.Name(words[1]), thisWave: w.fleet.attentive}
	case api.RemedyParam:
		return setTicket{words[0], "CHG-9"}
	case api.RemedyRetry:
		return retry{words[0]}
	case api.RemedyResume:
		if name := flag("strategy"); name != "" {
			return expect(func(w *world) error {
				return w.editStrategy(name, func(spec *api.UpdateStrategySpec) { spec.Suspend = false })
			})
		}
		return resume{words[0]}
	case api.RemedySkip:
		return skip{run: words[0], cluster: flag("cluster"), stage: api.Name(flag("stage")), gate: api.Name(flag("gate"))}
	case api.RemedyBreakGlass:
		return insist{cluster: strings.TrimPrefix(words[0], namespace+"/"), to: flag("to")}
	case api.RemedyUnbump:
		return unbump{strings.TrimPrefix(words[0], namespace+"/")}
	case api.RemedyCancel:
		return cancel{words[0]}
	case api.RemedyBlock:
		return block{what: words[0], strategy: flag("strategy"), undo: true}
	case api.RemedyDefer:
		return undefer{strings.TrimPrefix(words[0], namespace+"/")}
	case api.RemedyAbort:
		return abort{strings.TrimPrefix(words[0], namespace+"/")}
	case api.RemedyRollback:
		return rollBack{cluster: strings.TrimPrefix(words[0], namespace+"/"), pool: flag("pool")}
	case api.RemedyForce:
		return force{cluster: strings.TrimPrefix(words[0], namespace+"/"), lasting: time.Hour}
	case api.RemedyRun:
		if class := flag("class"); class != "" {
			return w.advisedClassRun(startClassRun{strategy: words[0], to: class, from: flag("from-class")})
		}
		return startRun{name: w.unendedName("advised-" + strings.ReplaceAll(flag("to"), ".", "-") + "0"), strategy: words[0], to: flag("to")}
	}
	return nil
}

// unendedName passes over the names of runs that have ended. One that is still going keeps its name, so that it is not made twice.
func (w *world) unendedName(name string) string {
	if run, err := w.run(name); err == nil && run.Ended() {
		return w.unendedName(name + "0")
	}
	return name
}

// insist breaks the glass. Admission refuses that for a finding that would stop the step, and says how to cure it.
type insist breakGlass

func (a insist) on(w *world) error {
	err := breakGlass(a).on(w)
	if c := w.clusters[a.cluster]; apierrors.IsInvalid(err) && c != nil {
		w.cure(c, api.ReasonBlockingFinding)
	}
	return err
}

func (w *world) unfinishedRun() *api.UpdateRun {
	for _, run := range memapi.All[*api.UpdateRun](w.api) {
		if !run.Status.Phase.Ended() {
			return run
		}
	}
	return nil
}

// unfinished names a kind of work that is left, and is empty if there is none.
func (w *world) unfinished() string {
	if run := w.unfinishedRun(); run != nil {
		return "a run is " + string(run.Status.Cause().Reason)
	}
	for _, migration := range memapi.All[*api.NodePoolMigration](w.api) {
		if migration.Status.Phase != api.MigrationCompleted {
			return "a migration is " + string(api.Summary(migration.Status.Conditions).Reason)
		}
	}
	for _, permit := range memapi.All[*api.ClusterUpdate](w.api) {
		if permit.Unfinished() {
			return "a permit is " + string(permit.Cause().Reason)
		}
	}
	for _, intervention := range memapi.All[*api.Intervention](w.api) {
		c := w.clusters[intervention.Spec.ClusterName]
		isExcused := c != nil && c.isLeftAlone()
		if !intervention.Status.Phase.Finished() && !isExcused {
			return "an intervention is " + string(intervention.Cause().Reason)
		}
	}
	for _, c := range w.allClusters() {
		if left := w.unfinishedOn(c); left != "" {
			return left
		}
	}
	return ""
}

func (w *world) unfinishedOn(c *cluster) string {
	labels := c.object().Labels
	governed := c.isGoverned()
	switch {
	case c.isBusy():
		return "Azure is at work"
	case c.isLeftAlone():
		return ""
	case c.unfinishedClass() != "":
		return c.unfinishedClass()
	case c.level().Version != c.controlPlane.asked && !c.trailsKnowingly(), len(c.topology.pending) > 0 && !c.isHeld():
		return "a cluster is in the middle of a step"
	case !c.isHeld():
		return ""
	case !governed && c.desired() == c.controlPlane.asked:
		return "" // its request holds it, since it once had a strategy
	case !governed:
		return "a cluster that no strategy selects is not upgraded"
	}
	skipped := slices.ContainsFunc(memapi.All[*api.UpdateRun](w.api), func(run *api.UpdateRun) bool { return len(run.Spec.Skip) > 0 })
	if w.fleet.bumps && !skipped && w.fleet.stageOf(api.Name(labels[api.GroupLabel])) != "" {
		return "a bump has no run"
	}
	return ""
}

func (c *cluster) isGoverned() bool {
	return memapi.Find[*api.UpdateStrategy](c.w.api, client.ObjectKey{Name: c.object().Labels[fleetLabel]}) != nil
}

// isLeftAlone reports whether a person has stopped the cluster in a way that is not Sluice's to end.
func (c *cluster) isLeftAlone() bool {
	switch {
	case c.isPaused():
		return true
	case c.isGoverned():
		return false
	}
	restsHalfway := c.level().Version != c.controlPlane.asked && !c.isBusy()
	return c.hasDeferredPool() || restsHalfway
}

func (c *cluster) hasDeferredPool() bool {
	for _, pool := range c.object().Spec.Topology.Workers.MachinePools {
		if len(pool.Metadata.Annotations) > 0 {
			return true
		}
	}
	return false
}
