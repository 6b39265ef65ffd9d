package simulation

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/test/memapi"
)

// This file has what people do to Sluice's own objects.

// isOrdinary reports whether an act is one of an ordinary week.
func isOrdinary(a act) bool {
	switch a.(type) {
	case nil, startRun, bump, approve, releaseImage, addProfile, expect:
		return true
	}
	return false
}

// edit changes a copy of a stored object, and writes it as a person.
func edit[T client.Object](w *world, stored T, change func(T)) error {
	object := stored.DeepCopyObject().(T)
	change(object)
	return w.person().Update(w.ctx, object)
}

// pick takes one by the dice.
func pick[T any](w *world, what string, all []T) (none T, _ error) {
	if len(all) == 0 {
		return none, errors.New("there is no " + what)
	}
	return all[uint64(w.dice("pick", what))%uint64(len(all))], nil
}

func (w *world) run(name string) (*api.UpdateRun, error) {
	if run := memapi.Find[*api.UpdateRun](w.api, client.ObjectKey{Name: cmp.Or(name, w.subject.run)}); run != nil {
		return run, nil
	}
	if name != "" {
		return nil, errors.New("there is no run " + name)
	}
	return pick(w, "run", memapi.All[*api.UpdateRun](w.api))
}

func (w *world) editRun(name string, change func(*api.UpdateRunSpec)) error {
	run, err := w.run(name)
	if err != nil {
		return err
	}
	return edit(w, run, func(run *api.UpdateRun) { change(&run.Spec) })
}

func (w *world) editStrategy(name string, change func(*api.UpdateStrategySpec)) error {
	strategy := memapi.Find[*api.UpdateStrategy](w.api, client.ObjectKey{Name: cmp.Or(name, w.fleet.strategyNames()[0])})
	if strategy == nil {
		return errors.New("there is no such strategy")
	}
	return edit(w, strategy, func(strategy *api.UpdateStrategy) { change(&strategy.Spec) })
}

// startRun makes a Full run, a Patch run, or with no version a NodeImageOnly run.
type startRun struct {
	name, to, strategy string
	patch, consistent  bool
	priority           int32
}

func (a startRun) on(w *world) error {
	upgrade := api.Upgrade{KubernetesVersion: api.TargetVersion(a.to)}
	switch {
	case a.to == "":
		upgrade.Type = api.UpgradeNodeImageOnly
	case a.patch:
		upgrade.Type = api.UpgradePatch
	}
	if a.consistent {
		upgrade.NodeImageSelection = api.NodeImageConsistent
	}
	return w.person().Create(w.ctx, &api.UpdateRun{
		ObjectMeta: metav1.ObjectMeta{Name: a.name},
		Spec:       api.UpdateRunSpec{StrategyName: cmp.Or(a.strategy, w.fleet.strategyNames()[0]), Upgrade: upgrade, Priority: a.priority},
	})
}

type suspend struct{ run string }

func (a suspend) on(w *world) error {
	return w.editRun(a.run, func(spec *api.UpdateRunSpec) { spec.Suspend = true })
}

type resume struct{ run string }

func (a resume) on(w *world) error {
	return w.editRun(a.run, func(spec *api.UpdateRunSpec) { spec.Suspend = false })
}

type retry struct{ run string }

func (a retry) on(w *world) error {
	return w.editRun(a.run, func(spec *api.UpdateRunSpec) { spec.Attempt++ })
}

// skip names a gate, a stage, a group or a cluster.
type skip struct {
	run, cluster       string
	gate, stage, group api.Name
}

func (a skip) on(w *world) error {
	entry := api.Skip{GateName: a.gate, StageName: a.stage, GroupName: a.group, Reason: "it cannot wait"}
	if cmp.Or(a.gate, a.stage, a.group) == "" {
		c, err := w.cluster(a.cluster)
		if err != nil {
			return err
		}
		entry.ClusterRef = &api.ClusterReference{Namespace: namespace, Name: c.name}
	}
	return w.editRun(a.run, func(spec *api.UpdateRunSpec) {
		if !slices.ContainsFunc(spec.Skip, func(other api.Skip) bool { return other.Subject() == entry.Subject() }) {
			spec.Skip = append(spec.Skip, entry)
		}
	})
}

// unskip undoes all of a run's skips.
type unskip struct{ run string }

func (a unskip) on(w *world) error {
	return w.editRun(a.run, func(spec *api.UpdateRunSpec) { spec.Skip = nil })
}

// approve has as many people approve as any gate needs. With no gate, it takes the one that the run waits at.
type approve struct {
	run  string
	gate api.Name
	// thisWave leaves the later waves out, and alone has only one person approve.
	thisWave, alone bool
}

func (a approve) on(w *world) error {
	err := w.decide("ada", a.run, a.gate, api.Approve, a.thisWave)
	if err == nil && !a.alone && w.fleet.needsTwo() {
		return w.decide("bo", a.run, a.gate, api.Approve, a.thisWave)
	}
	return err
}

func (s *scenario) needsTwo() bool {
	return slices.ContainsFunc(s.gates(), func(g gate) bool { return g.approvers > 1 })
}

func (s *scenario) gates() (all []gate) {
	for _, one := range s.stages {
		all = slices.Concat(all, one.before, one.after)
		for _, g := range one.groups {
			all = slices.Concat(all, g.before, g.after)
		}
	}
	return all
}

type reject struct {
	run  string
	gate api.Name
}

func (a reject) on(w *world) error { return w.decide("cy", a.run, a.gate, api.Reject, false) }

func (w *world) decide(person, name string, gate api.Name, decision api.Decision, thisWave bool) error {
	run, err := w.run(name)
	if err != nil {
		return err
	}
	for _, progress := range run.Status.Stages {
		for _, reached := range progress.Gates {
			if gate == "" && reached.Phase == api.GateWaiting && reached.Reason == api.ReasonWaitingForApproval {
				gate = reached.Name
			}
		}
	}
	if gate == "" {
		return errors.New("it waits at no approval")
	}
	spec := api.UpdateApprovalSpec{RunRef: api.RunReference{Name: run.Name, UID: run.UID}, GateName: gate, Decision: decision}
	if thisWave && run.Status.CurrentWave != "" {
		spec.Waves = []api.Version{run.Status.CurrentWave}
	}
	return w.api.Client(person).Create(w.ctx, &api.UpdateApproval{ObjectMeta: metav1.ObjectMeta{GenerateName: fmt.Sprintf("%s-%s-", person, gate)}, Spec: spec})
}

type suspendStrategy struct{ undo bool }

func (a suspendStrategy) on(w *world) error {
	return w.editStrategy("", func(spec *api.UpdateStrategySpec) { spec.Suspend = !a.undo })
}

type freeze struct{ in, lasting time.Duration }

func (a freeze) on(w *world) error {
	return w.editStrategy("", func(spec *api.UpdateStrategySpec) {
		start := time.Now().Add(a.in)
		spec.Freezes = append(spec.Freezes, api.Freeze{
			Name: api.Name(fmt.Sprint("freeze-", time.Now().UnixMilli())), StartTime: metav1.NewTime(start), EndTime: metav1.NewTime(start.Add(a.lasting)),
		})
	})
}

// reselect gives a stage a selector that it has never had, and that selects the same clusters.
type reselect struct{ stage api.Name }

func (a reselect) on(w *world) error {
	return w.editStrategy("", func(spec *api.UpdateStrategySpec) {
		for i := range spec.Stages {
			if changed := &spec.Stages[i]; changed.Name == a.stage {
				changed.ClusterSelector = &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{
					{Key: fmt.Sprint("retired-", time.Now().UnixMilli()), Operator: metav1.LabelSelectorOpDoesNotExist},
				}}
				if len(changed.Groups) == 0 {
					changed.ClusterSelector.MatchLabels = map[string]string{api.GroupLabel: string(a.stage)}
				}
			}
		}
	})
}

// breakGlass permits a step. Where people set the version, it also bumps the cluster.
type breakGlass struct{ cluster, to string }

func (a breakGlass) on(w *world) error {
	c, err := w.cluster(a.cluster)
	if err != nil {
		return err
	}
	to := cmp.Or(a.to, c.nextVersion().String())
	err = w.person().Create(w.ctx, &api.ClusterUpdate{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, GenerateName: c.name + "-glass-"},
		Spec:       api.ClusterUpdateSpec{ClusterName: c.name, Upgrade: api.Step{KubernetesVersion: api.Version(to)}, Reason: "it cannot wait"},
	})
	if err == nil && w.fleet.bumps && !w.fleet.git && c.desired() == c.controlPlane.asked {
		return bump{cluster: c.name, to: to}.on(w)
	}
	return err
}

type addProfile struct {
	channel  api.Channel
	priority int32
}

func (a addProfile) on(w *world) error {
	return w.person().Create(w.ctx, &api.AutoUpgradeProfile{
		ObjectMeta: metav1.ObjectMeta{GenerateName: "profile-"},
		Spec:       api.AutoUpgradeProfileSpec{StrategyName: w.fleet.strategyNames()[0], Channel: a.channel, Priority: a.priority},
	})
}

// migrate replaces a cluster's user pool.
type migrate struct{ cluster string }

func (a migrate) on(w *world) error {
	c, err := w.cluster(a.cluster)
	if err != nil {
		return err
	}
	old := c.pools[len(c.pools)-1].name
	return w.person().Create(w.ctx, &api.NodePoolMigration{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: c.name + "-" + old},
		Spec:       api.NodePoolMigrationSpec{ClusterName: c.name, PoolName: old, To: api.NewPool{Name: old + "m"}, Soak: "2m"},
	})
}

// followAdvice has the operator look once.
type followAdvice struct{}

func (followAdvice) on(w *world) error {
	w.followAdvice()
	return nil
}

// releaseImage is Azure's doing.
type releaseImage struct{}

func (releaseImage) on(w *world) error {
	w.newestImage++
	w.judge.Released(w.newestImage)
	return nil
}

// expect is a scripted story's own check.
type expect func(w *world) error

func (a expect) on(w *world) error { return a(w) }

// refused expects admission to refuse an act.
type refused struct{ act act }

func (a refused) on(w *world) error {
	var status interface{ Status() metav1.Status }
	if err := a.act.on(w); !errors.As(err, &status) {
		return cmp.Or(err, errors.New("it was admitted"))
	}
	return nil
}
