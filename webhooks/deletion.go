package webhooks

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/audit"
	"github.com/capz-sluice/sluice/internal/driver/capz"
)

const deletionPath = "/record-deletion"

// It refuses nothing. While Sluice is down the deletion goes through, and the planner records it later, without a name.
// +kubebuilder:webhook:name=deletion.sluice.dev,path=/record-deletion,mutating=false,failurePolicy=ignore,sideEffects=NoneOnDryRun,groups=sluice.dev,resources=updateapprovals;scheduleoverrides;interventions;clusterupdates,verbs=delete,versions=v1alpha1,admissionReviewVersions=v1

// deletionRecorder tells the runs that an object bears on who is deleting it. Only admission ever learns that.
type deletionRecorder struct {
	*Admission
	writer client.Writer
}

func (d deletionRecorder) Handle(ctx context.Context, request admission.Request) admission.Response {
	if ptr.Deref(request.DryRun, false) || request.UserInfo.Username == d.Self {
		return admission.Allowed("")
	}
	ctx, cancel := context.WithTimeout(ctx, slowReadTimeout)
	defer cancel()
	backoff := retry.DefaultRetry
	backoff.Steps, backoff.Jitter = 30, 5 // the garbage collector deletes many permits of one run at once
	if err := retry.RetryOnConflict(backoff, func() error { return d.record(ctx, request) }); err != nil {
		return admission.Allowed("").WithWarnings("The run's report will not say who deleted this: " + err.Error())
	}
	return admission.Allowed("")
}

// record reads the object, and does not take it from the request, so that no caller can make one up.
func (d deletionRecorder) record(ctx context.Context, request admission.Request) error {
	var named metav1.PartialObjectMetadata
	if err := json.Unmarshal(request.OldObject.Raw, &named); err != nil {
		return err
	}
	deleted := map[string]client.Object{
		"UpdateApproval": &api.UpdateApproval{}, "ScheduleOverride": &api.ScheduleOverride{}, "Intervention": &api.Intervention{}, "ClusterUpdate": &api.ClusterUpdate{},
	}[request.Kind.Kind]
	if deleted == nil {
		return nil
	}
	if err := d.Live.Get(ctx, client.ObjectKeyFromObject(&named), deleted); err != nil || capz.DeletedForMove(deleted) {
		return client.IgnoreNotFound(err)
	}
	user, now := request.UserInfo.Username, time.Now()
	switch object := deleted.(type) {
	case *api.UpdateApproval:
		made := audit.OfDecision(object)
		return d.tellRun(ctx, object.Spec.RunRef, made, audit.OfDeletion(made, user, now))
	case *api.ScheduleOverride:
		return d.tellThoseThatKnow(ctx, audit.OfOverride(object), user)
	case *api.Intervention:
		if force := object.Spec.Force; force != nil && force.Until.After(now) {
			return d.tellThoseThatKnow(ctx, audit.OfForce(object), user)
		}
	case *api.ClusterUpdate:
		return d.recordStep(ctx, object, user)
	}
	return nil
}

// recordStep is for a step that has ended. Its deletion may yet be refused, by a webhook that is called at the same time.
func (d deletionRecorder) recordStep(ctx context.Context, permit *api.ClusterUpdate, user string) error {
	hasEnded := permit.Status.Phase == api.PermitSucceeded || permit.Status.Phase == api.PermitFailed
	if !hasEnded || permit.IsBreakGlass() || permit.Spec.Intervention != nil {
		return nil // the record has people's own permits already
	}
	if _, refusal := (permitValidator{Admission: d.Admission}).ValidateDelete(ctx, permit); refusal != nil {
		return nil //nolint:nilerr // it stays, so there is nothing to record
	}
	return d.tellRun(ctx, *permit.Spec.RunRef, audit.OfDeletedStep(permit, user, time.Now()))
}

func (d deletionRecorder) tellRun(ctx context.Context, ref api.RunReference, records ...api.AuditRecord) error {
	run := &api.UpdateRun{}
	if err := d.Live.Get(ctx, client.ObjectKey{Name: ref.Name}, run); err != nil || run.UID != ref.UID {
		return client.IgnoreNotFound(err)
	}
	if records[0].Action == api.AuditDeleteStep && !audit.HasRoomForSteps(run) {
		return nil
	}
	return d.add(ctx, run, records...)
}

// tellThoseThatKnow records a deletion in each unfinished run that has the record of the act.
func (d deletionRecorder) tellThoseThatKnow(ctx context.Context, made api.AuditRecord, user string) error {
	runs := &api.UpdateRunList{}
	if err := d.Live.List(ctx, runs); err != nil {
		return err
	}
	for i := range runs.Items {
		run := &runs.Items[i]
		records, _ := run.Audit() // one that cannot be read has none
		if run.Ended() || !slices.ContainsFunc(records, func(record api.AuditRecord) bool { return record.Key == made.Key }) {
			continue
		}
		if err := d.add(ctx, run, audit.OfDeletion(made, user, time.Now())); err != nil {
			return err
		}
	}
	return nil
}

func (d deletionRecorder) add(ctx context.Context, run *api.UpdateRun, added ...api.AuditRecord) error {
	records, _ := run.Audit() // one that cannot be read begins again
	patch := client.MergeFromWithOptions(run.DeepCopy(), client.MergeFromWithOptimisticLock{})
	metav1.SetMetaDataAnnotation(&run.ObjectMeta, api.AuditAnnotation, audit.Encode(audit.Append(records, added...)))
	return d.writer.Patch(ctx, run, patch)
}
