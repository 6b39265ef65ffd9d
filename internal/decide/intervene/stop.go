package intervene

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/remedy"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// holdSettles is how long a request that ASO had begun before the hold may take to show in Azure.
const holdSettles = 3 * time.Second

// stop is what an abort and a rollback have in common. It reports whether the intervention keeps its finalizer.
func (a act) stop() (claimed bool) {
	member := &a.Member
	record, isHeld := a.record(), a.HeldObjects > 0
	isGoverned := member.Cluster != nil && member.Placement.Enforced
	isPaused := member.Cluster != nil && member.Paused
	switch {
	case a.isDeleted() && !isGoverned:
		if isHeld && !isPaused {
			a.LiftAll = true
		}
		return a.LiftAll
	case a.isDeleted():
		// The hold outlives it. While a cluster is being deleted, only the intervention says that there are holds to lift.
		return isHeld && member.Deleting
	case member.Cluster == nil || member.Deleting:
		a.end("The Cluster has been deleted")
	case record == nil && a.status.Phase != api.InterventionApplying && a.mayBegin():
		return a.begin()
	case record == nil:
		a.withoutRecord()
	case a.takenUpBy(record) != nil:
		a.giveWay(a.takenUpBy(record))
	case a.Spec.Abort != nil:
		a.abort(record)
		return true
	default:
		a.rollBack(record)
		return true
	}
	return isHeld
}

func (a act) end(format string, args ...any) {
	if a.status.Phase != api.InterventionEnded {
		a.report(api.InterventionEnded, api.Causef(api.ReasonReleased, format, args...))
	}
}

// giveWay ends the intervention once the permit has lifted every hold, which it does only when the pools have finished.
func (a act) giveWay(permit *api.ClusterUpdate) {
	if a.HeldObjects == 0 || a.status.Phase == api.InterventionEnded {
		a.end("ClusterUpdate %q has taken the step up again", permit.Name)
		return
	}
	a.report(api.InterventionInEffect, api.Causef(api.ReasonHeld,
		"ClusterUpdate %q has taken the step up again. Until the pools have finished it, the other parts stay held, and no change to them reaches Azure", permit.Name))
}

func (a act) record() *api.ClusterUpdate {
	for _, permit := range a.Member.Permits {
		if record := permit.Spec.Intervention; record != nil && record.Name == a.Name && permit.Spec.Sequence == a.Spec.Sequence {
			return permit
		}
	}
	return nil
}

// after returns the permits that came after a record and have not expired.
func (a act) after(record *api.ClusterUpdate) fleet.Permits {
	return slices.DeleteFunc(slices.Clone(a.Member.Permits), func(permit *api.ClusterUpdate) bool {
		return permit.Spec.Sequence <= record.Spec.Sequence || permit.Status.Phase == api.PermitExpired
	})
}

// takenUpBy returns the permit that a retry or a break-glass has made since, or nil.
func (a act) takenUpBy(record *api.ClusterUpdate) *api.ClusterUpdate {
	for _, permit := range a.after(record) {
		if permit.Spec.Intervention == nil {
			return permit
		}
	}
	return nil
}

// mayBegin is false for a copy, and for an intervention that has lost its status: the cluster may be in another step by now.
func (a act) mayBegin() bool {
	isNew := a.status.Phase == "" && a.agenda.Now.Before(a.CreationTimestamp.Add(api.StartWithin))
	awaitsStart := isNew || a.status.Phase == api.InterventionPending
	return awaitsStart && !a.IsCopy()
}

// withoutRecord is for an intervention whose record has been deleted, or has yet to be restored.
func (a act) withoutRecord() {
	if a.HeldObjects == 0 || a.status.Phase == api.InterventionEnded {
		a.end("Nothing of the cluster is held, and the intervention asks nothing of Azure")
		return
	}
	a.report(api.InterventionInEffect, cmp.Or(a.Member.HeldCause(), api.Causef(api.ReasonHeld, "Sluice still holds an ASO object of the cluster")))
}

// begin makes the record, or refuses.
func (a act) begin() (claimed bool) {
	var pool *api.PoolVersion
	refusal := Validate(a.Intervention, &a.Member, a.agenda.Now)
	switch {
	case !refusal.IsZero():
	case a.NoAzure != "":
		refusal = cannot("%s", a.NoAzure)
	case a.Member.Permits.NextSequence() > a.Spec.Sequence || a.Record != nil:
		refusal = cannot("Another step or intervention has come first").Advise("See where the cluster stands, and try again", remedy.ShowCluster(a.Member.Key))
	case a.Spec.Rollback != nil:
		pool, refusal = a.rollbackTarget()
	}
	isUnknown := refusal.Reason == api.ReasonCouldNotCheck
	switch {
	case !a.agenda.Now.Before(a.CreationTimestamp.Add(api.StartWithin)):
		a.report(api.InterventionRefused, refusal.Wrapf(api.ReasonCannotIntervene, "It has not begun within %s. Try again. ", api.DurationOf(api.StartWithin)))
	case isUnknown:
		a.report(api.InterventionPending, refusal)
	case !refusal.IsZero():
		a.report(api.InterventionRefused, refusal)
	default:
		a.Record = a.newRecord(pool)
		a.report(api.InterventionPending, api.Causef(a.reasonWhileApplying(), "Halting the cluster's run"))
		return true
	}
	return false
}

func (a act) reasonWhileApplying() api.Reason {
	if a.Spec.Abort != nil {
		return api.ReasonAborting
	}
	return api.ReasonRollingBack
}

// newRecord is about the step that is open or, with none, about the one that a rollback undoes. It belongs to that step's run, whose retry takes it up.
func (a act) newRecord(pool *api.PoolVersion) *api.ClusterUpdate {
	member := &a.Member
	open := member.Permits.Open()
	step, from := api.Step{Type: api.UpgradeNodeImageOnly}, member.ControlPlane.Requested.API()
	isAbort := pool == nil
	switch {
	case open != nil && isAbort, open != nil && open.ChangesVersion():
		step, from = open.Spec.Upgrade, open.Spec.FromVersion
	case version.Of(pool.Version).Less(member.ControlPlane.Requested):
		step, from = api.Step{Type: api.UpgradeFull, KubernetesVersion: from}, pool.Version
	}
	record := &api.ClusterUpdate{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: a.Namespace, Name: fleet.ObjectName(member.Key.Name, string(a.Action()), fleet.Hash(string(a.UID))[:6]),
			Labels: map[string]string{api.StrategyLabel: member.Placement.Strategies[0]},
		},
		Spec: api.ClusterUpdateSpec{
			ClusterName: member.Key.Name, Upgrade: step, FromVersion: from, Sequence: a.Spec.Sequence, Reason: a.Spec.Reason, RequestedBy: a.Spec.RequestedBy,
			Intervention: &api.InterventionRecord{Name: a.Name, Action: a.Action(), Pool: pool}, StageName: member.Placement.Stage, GroupName: member.Placement.Group,
		},
	}
	if run := a.runOf(step); run != nil {
		record.Labels[api.RunLabel] = run.Name
		record.Spec.RunRef, record.Spec.Attempt = &api.RunReference{Name: run.Name, UID: run.UID}, run.Spec.Attempt
		record.Spec.StartBefore = fleet.Stamp(a.agenda.Now)
	}
	return record
}

// runOf returns the run that last gave the cluster a permit for such a step, or nil.
func (a act) runOf(step api.Step) *api.UpdateRun {
	for _, permit := range slices.Backward(a.Member.Permits) {
		if permit.Spec.Upgrade.Subject() != step.Subject() {
			continue
		}
		if i := slices.IndexFunc(a.Runs, func(run api.UpdateRun) bool { return permit.IssuedBy(&run) }); i >= 0 {
			return &a.Runs[i]
		}
	}
	return nil
}

// isHeld asks for the parts' holds, and reports whether all have one that Azure has been read since.
func (a act) isHeld(unheld []string, hold fleet.ASOHold) bool {
	if len(unheld) > 0 {
		a.Holds = append(a.Holds, Hold{unheld, hold})
	}
	switch {
	case a.status.Phase == api.InterventionInEffect || a.status.Phase == api.InterventionFailed:
		return false // nothing more is asked of Azure
	case len(unheld) > 0 || a.status.StartTime == nil:
		a.status.StartTime = nil
		if len(unheld) == 0 {
			a.status.StartTime = fleet.Stamp(a.agenda.Now)
		}
		a.report(api.InterventionApplying, api.Causef(a.reasonWhileApplying(), "Keeping ASO from sending the upgrade to Azure again"))
		a.wakeIn(time.Second)
		return false
	}
	a.WantsHealth = true
	switch health := a.Member.Health; {
	case health == nil:
	case health.Azure == nil:
		a.report(api.InterventionApplying, api.Causef(api.ReasonCouldNotCheck, "Azure could not be read: %s", cmp.Or(health.AzureError, a.NoAzure)))
	default:
		return true
	}
	return false
}

// isSettled reports whether the observation would show a request that ASO made just before the hold.
func (a act) isSettled() bool {
	settled := a.status.StartTime.Add(holdSettles)
	a.agenda.Wake(settled)
	a.wakeIn(pollEvery)
	return !a.Member.Health.Time.Before(settled)
}

// call asks Azure, unless it has been asked for this decision. It returns Azure's answer, if there is one yet.
func (a act) call(call Call) *Answer {
	call.Intervention = a.Name
	if a.Answer != nil && a.Answer.Intervention == a.Name {
		return a.Answer
	}
	if a.Answer == nil && a.Call == nil {
		a.Call = &call
	}
	return nil
}

// takeEffect stores what the cluster has now, and how to go on.
func (a act) takeEffect(cause api.Cause) {
	const maxGroups = 400
	health := a.Member.Health
	a.status.ControlPlane = health.Azure.Version.API()
	if health.Azure.State.Broken() {
		// Azure shows the target of an operation that it has not finished.
		a.status.ControlPlane = ""
		cause.Message = api.Messagef("%s. The control plane is %s in Azure, so it may not have all of %s", cause.Message, health.Azure.State, health.Azure.Version)
	}
	if health.Nodes == nil {
		cause.Message = api.Messagef("%s. The nodes could not be read: %s", cause.Message, health.NodesError)
	} else {
		nodes := health.Nodes.NodeVersions()
		a.status.Nodes = nodes[:min(len(nodes), maxGroups)]
	}
	a.report(api.InterventionInEffect, cause.Advise("For the way on", remedy.ShowCluster(a.Member.Key)))
}
