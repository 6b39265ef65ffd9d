package channel

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// followRuns brings the status's record of the profile's runs up to date, and returns the unfinished one.
func (d *decider) followRuns() (active *api.UpdateRun) {
	d.Status.ActiveRun = ""
	for i := range d.Runs {
		if run := &d.Runs[i]; d.owns(run) && !completed(run) && (active == nil || run.Name < active.Name) {
			active = run
		}
	}
	if active != nil {
		d.record(active)
	}
	// With a limit of zero a run may be pruned before its completion is seen. With any other, a person has deleted it.
	prunedAtOnce := d.Strategy != nil && ptr.Deref(d.Strategy.Spec.HistoryLimit, api.DefaultHistoryLimit) == 0
	for i := range d.Status.Runs {
		record := &d.Status.Runs[i]
		if record.CompletionTime != nil || record.Name == d.Status.ActiveRun {
			continue
		}
		record.CompletionTime = new(metav1.NewTime(d.now.Truncate(time.Second)))
		if run := d.run(record.Name); run != nil {
			record.Skip = run.Spec.Skip
		} else if !prunedAtOnce {
			record.Work = ""
		}
	}
	return active
}

// record notes an unfinished run, from what the run itself says: the status may have been lost.
func (d *decider) record(run *api.UpdateRun) {
	d.Status.ActiveRun = run.Name
	id, hash, found := strings.Cut(run.Annotations[api.AttemptAnnotation], "/")
	if !found {
		return
	}
	record := api.ProfileRun{Release: id, Name: run.Name, Work: hash, Skip: run.Spec.Skip}
	if last := d.lastRun(id); last != nil {
		*last = record
	} else {
		d.Status.Runs = append(d.Status.Runs, record)
	}
}

func (d *decider) owns(run *api.UpdateRun) bool {
	return run.Labels[api.ProfileLabel] == d.Profile.Name && run.Spec.StrategyName == d.spec.StrategyName
}

func (d *decider) run(name string) *api.UpdateRun {
	for i := range d.Runs {
		if d.Runs[i].Name == name {
			return &d.Runs[i]
		}
	}
	return nil
}

func (d *decider) lastRun(release string) *api.ProfileRun {
	for i := range d.Status.Runs {
		if d.Status.Runs[i].Release == release {
			return &d.Status.Runs[i]
		}
	}
	return nil
}

// runCovering returns an unfinished run, of anybody's, that does all that a run for the release would.
func (d *decider) runCovering(r *release) (first *api.UpdateRun) {
	for i := range d.Runs {
		run := &d.Runs[i]
		if run.Spec.StrategyName == d.spec.StrategyName && !completed(run) && covers(run, r) && (first == nil || run.Name < first.Name) {
			first = run
		}
	}
	return first
}

func covers(run *api.UpdateRun, r *release) bool {
	upgrade := run.Spec.Upgrade
	if upgrade.Type == api.UpgradeNodeImageOnly || r.upgrade == api.UpgradeNodeImageOnly {
		return upgrade.Type == r.upgrade
	}
	target, err := version.ParseTarget(string(upgrade.KubernetesVersion))
	if err != nil {
		return false
	}
	if target.Version.Minor == r.version.Minor {
		return (!target.Exact || target.Version.AtLeast(r.version)) && (upgrade.Type != api.UpgradePatch || r.upgrade == api.UpgradePatch)
	}
	return upgrade.Type != api.UpgradePatch && target.Version.Minor > r.version.Minor
}

func (d *decider) create(w *work) {
	d.NewRun = &api.UpdateRun{
		ObjectMeta: metav1.ObjectMeta{
			Name: d.freeName(w.release),
			Labels: map[string]string{
				api.AutomaticLabel: api.AutomaticProfile, api.StrategyLabel: d.spec.StrategyName, api.ProfileLabel: d.Profile.Name,
			},
			Annotations: map[string]string{api.AttemptAnnotation: w.id + "/" + w.hash},
		},
		Spec: api.UpdateRunSpec{
			StrategyName: d.spec.StrategyName, Priority: d.spec.Priority,
			Upgrade: api.Upgrade{Type: w.upgrade, KubernetesVersion: api.TargetVersion(w.version.API()), NodeImageSelection: d.spec.NodeImageSelection},
		},
	}
	if last := d.lastRun(w.id); last != nil {
		// A cluster that a person kept from this release stays so. To skip a stage or a gate takes a person each time.
		d.NewRun.Spec.Skip = slices.DeleteFunc(slices.Clone(last.Skip), func(skip api.Skip) bool { return skip.ClusterRef == nil })
	}
	d.Status.Next = nil
	d.record(d.NewRun)
}

func (d *decider) freeName(r *release) string {
	subject := strings.TrimPrefix(r.id, "v")
	if r.version.IsZero() {
		subject = d.now.UTC().Format("20060102")
	}
	name := fleet.ObjectName(d.Profile.Name, subject)
	for n := 2; d.run(name) != nil; n++ {
		name = fleet.ObjectName(d.Profile.Name, subject, "r"+strconv.Itoa(n))
	}
	return name
}

func activeRunSummary(run *api.UpdateRun) (string, api.Cause) {
	if run.State() == api.StateHalted || run.Status.Phase == api.RunHalted {
		return api.StalledCondition, api.Causef(api.ReasonRunHalted, "Run %q is halted, and no other follows until it has completed. See: kubectl sluice get %s", run.Name, run.Name)
	}
	return api.ReconcilingCondition, api.Causef(api.ReasonUpdating, "Run %q is unfinished, and no other follows until it has completed. See: kubectl sluice get %s", run.Name, run.Name)
}

func skipOf(member *fleet.Member, last *api.ProfileRun) *api.Skip {
	if last == nil {
		return nil
	}
	for i, skip := range last.Skip {
		if skip.ClusterRef != nil && *skip.ClusterRef == member.Reference() ||
			skip.StageName != "" && skip.StageName == member.Placement.Stage || skip.GroupName != "" && skip.GroupName == member.Placement.Group {
			return &last.Skip[i]
		}
	}
	return nil
}

func completed(run *api.UpdateRun) bool {
	return run.State() == api.StateCompleted || run.Status.Phase == api.RunCompleted
}

func healed(permit *api.ClusterUpdate) bool {
	return meta.IsStatusConditionTrue(permit.Status.Conditions, api.HealedCondition)
}
