package audit_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/audit"
)

var now = time.Date(2027, time.March, 1, 9, 0, 0, 0, time.UTC)

func recordsAfter(t *testing.T, in *audit.Input) []api.AuditRecord {
	t.Helper()
	if next := audit.Next(in); next != "" {
		metav1.SetMetaDataAnnotation(&in.Run.ObjectMeta, api.AuditAnnotation, next)
	}
	if again := audit.Next(in); again != "" {
		t.Errorf("a second plan adds to the record: %s", again)
	}
	records, err := in.Run.Audit()
	if err != nil {
		t.Fatal(err)
	}
	return records
}

func input() *audit.Input {
	strategy := &api.UpdateStrategy{Spec: api.UpdateStrategySpec{
		Stages: []api.Stage{{Name: "prod", Windows: []api.Window{{Schedule: api.Schedule{Start: "22:00"}, Duration: "4h"}}}},
		Checks: []api.ClusterCheck{{Name: "up", Check: api.Check{HTTP: &api.HTTPCheck{URL: "https://me:hunter2@shop.example/up?token=hunter2",
			Headers: &api.HTTPHeaders{{Name: "X-Key", Value: `"hunter2`}}, Body: `{"key": "hunter2"}`}}}},
	}}
	return &audit.Input{Run: &api.UpdateRun{}, Plan: []api.PlannedStage{{Name: "prod"}}, Strategy: strategy, Now: now}
}

func TestARuleThatIsRemovedIsRecordedWithWhoDidIt(t *testing.T) {
	in := input()
	before := recordsAfter(t, in)
	if !slices.ContainsFunc(before, func(r api.AuditRecord) bool { return r.Action == api.AuditRule && strings.Contains(r.Comment, "22:00") }) {
		t.Errorf("the window is not among %v", before)
	}
	in.Strategy.Spec.Stages[0].Windows = nil
	in.Strategy.Annotations = map[string]string{api.AuthorAnnotation: api.Author{User: "ann"}.String()}
	added := recordsAfter(t, in)[len(before):]
	if len(added) != 1 || added[0].Action != api.AuditChangeRule || added[0].User != "ann" || added[0].Subject != "windows of stage prod" || added[0].Comment != "none" {
		t.Errorf("got %v", added)
	}
}

func TestNoCredentialInAnAddressIsRecorded(t *testing.T) {
	if text := audit.Next(input()); strings.Contains(text, "hunter2") || !strings.Contains(text, "shop.example/up") {
		t.Errorf("got %s", text)
	}
}

func TestAFullRecordDropsItsOldestActsAndKeepsItsRules(t *testing.T) {
	in := input()
	rules := len(recordsAfter(t, in))
	for i := range 400 {
		in.Approvals = append(in.Approvals, &api.UpdateApproval{
			ObjectMeta: metav1.ObjectMeta{UID: types.UID(strconv.Itoa(i)), CreationTimestamp: metav1.NewTime(now.Add(time.Duration(i) * time.Second))},
			Spec:       api.UpdateApprovalSpec{Decision: api.Approve, Comment: strings.Repeat("x", 1000)},
		})
	}
	records := recordsAfter(t, in)
	last := records[len(records)-1]
	if size := len(in.Run.Annotations[api.AuditAnnotation]); size > 180<<10 || last.Key != "decision/399" || int(last.Sequence) != rules+400 || records[rules-1].Action != api.AuditRule {
		t.Errorf("%d records in %d bytes end with %s as number %d", len(records), size, last.Key, last.Sequence)
	}
}
