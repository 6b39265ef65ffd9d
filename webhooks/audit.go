package webhooks

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/audit"
)

// +kubebuilder:webhook:name=audit.updaterun.sluice.dev,path=/mutate-sluice-dev-v1alpha1-updaterun,mutating=true,failurePolicy=fail,sideEffects=None,groups=sluice.dev,resources=updateruns,verbs=create;update,versions=v1alpha1,admissionReviewVersions=v1

type runAuditor struct{ *Admission }

// Default records who steered a run. The record is in an annotation, so that it outlives the status and GitOps tools leave it alone.
func (a runAuditor) Default(ctx context.Context, run *api.UpdateRun) error {
	request, err := admission.RequestFromContext(ctx)
	if err != nil {
		return err
	}
	user := request.UserInfo.Username
	var records []api.AuditRecord
	add := func(action api.AuditAction, subject, comment string) {
		records = audit.Append(records, api.AuditRecord{Time: metav1.NewTime(time.Now()), User: user, Action: action, Subject: subject, Comment: comment})
	}

	old := &api.UpdateRun{Spec: api.UpdateRunSpec{Attempt: run.Spec.Attempt}}
	switch {
	case len(request.OldObject.Raw) > 0:
		old = &api.UpdateRun{}
		if err := json.Unmarshal(request.OldObject.Raw, old); err != nil {
			return err
		}
		if user != a.Self {
			keepAnnotations(old, run, api.StateAnnotation, api.AuditAnnotation)
		}
		records, _ = run.Audit() // only Sluice writes it
	case run.State() != "":
		// A moved or restored run keeps its record, and the Create that follows says who vouches for it.
		old = run.DeepCopy()
		records, _ = old.Audit() // one that cannot be read is dropped
		add(api.AuditCreate, "restored", "")
	default:
		add(api.AuditCreate, "", "")
	}
	recordChanges(&old.Spec, &run.Spec, add)
	metav1.SetMetaDataAnnotation(&run.ObjectMeta, api.AuditAnnotation, audit.Encode(records))
	return nil
}

func recordChanges(old, spec *api.UpdateRunSpec, add func(action api.AuditAction, subject, comment string)) {
	if spec.Suspend && !old.Suspend {
		add(api.AuditSuspend, "", "")
	} else if old.Suspend && !spec.Suspend {
		add(api.AuditResume, "", "")
	}
	before, after := reasons(old.Skip), reasons(spec.Skip)
	for _, subject := range slices.Sorted(maps.Keys(after)) {
		if reason, had := before[subject]; !had || reason != after[subject] {
			add(api.AuditSkip, subject, after[subject])
		}
	}
	for _, subject := range sets.List(sets.KeySet(before).Difference(sets.KeySet(after))) {
		add(api.AuditUnskip, subject, "")
	}
	for _, param := range spec.Params {
		if old.Params.Get(param.Name) != param.Value {
			add(api.AuditSetParam, "param "+param.Name, param.Value)
		}
	}
	for _, param := range old.Params {
		if spec.Params.Get(param.Name) == "" {
			add(api.AuditUnsetParam, "param "+param.Name, "")
		}
	}
	if spec.Attempt > old.Attempt {
		add(api.AuditRetry, "attempt "+strconv.Itoa(int(spec.Attempt)), "")
	}
	if spec.Cancel != nil && old.Cancel == nil {
		add(api.AuditCancel, "", spec.Cancel.Reason)
	}
}

// reasons has each skip's reason, by its subject.
func reasons(skips []api.Skip) map[string]string {
	all := make(map[string]string, len(skips))
	for _, skip := range skips {
		all[skip.Subject()] = skip.Reason
	}
	return all
}
