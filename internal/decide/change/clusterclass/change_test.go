package clusterclass_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/change"
	"github.com/capz-sluice/sluice/internal/decide/change/clusterclass"
	"github.com/capz-sluice/sluice/internal/decide/plantest"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

var aks, v2, other = fleet.Key{Namespace: "ns", Name: "aks"}, fleet.Key{Namespace: "ns", Name: "v2"}, fleet.Key{Namespace: "ns", Name: "other"}

const pinned, edited api.Revision = "pinned", "edited"

// moving is a run from aks to v2 that has pinned its class, and two members that have just passed their dry runs.
type moving struct {
	*plantest.Fleet
	dev, prod *fleet.Member
}

func newMoving() moving {
	f := plantest.NewFleet("stages: [{name: dev}, {name: prod}]")
	f.Run.ResourceVersion, f.Run.Spec.Upgrade = "1", api.Upgrade{Type: api.UpgradeClusterClass, ClusterClass: api.ClassChange{Name: "v2", From: "aks"}}
	f.Run.Status.ClusterClass.Revisions = []api.Revision{pinned}
	m := moving{f, f.Add("dev-1", plantest.Old), f.Add("prod-1", plantest.Old)}
	for _, member := range f.Members {
		member.ClassRef.Current, member.Trials = aks, []fleet.RebaseTrial{{Time: plantest.Now, Class: v2, Revision: pinned}}
	}
	return m
}

// stepped gives a member a permit of the run for v2, and that class.
func stepped(member *fleet.Member, phase api.PermitPhase, revision api.Revision) *api.ClusterUpdate {
	permit := plantest.Permit(member, "up", "", phase)
	permit.Spec.Upgrade = api.Step{Type: api.UpgradeClusterClass, ClusterClass: api.ClassStep{Name: "v2", Namespace: "ns", From: "aks", Revision: revision}}
	permit.Spec.RunRef.Name, member.ClassRef.Current = "up", v2
	return permit
}

// byGit has the given members ask for v2.
func (m moving) byGit(asking ...*fleet.Member) {
	m.Strategy.Spec.VersionSource, m.Run.Spec.Upgrade.ClusterClass.From = api.VersionSourceGit, ""
	for _, member := range m.Members {
		member.Placement.TakesRequests = true
	}
	for _, member := range asking {
		member.ClassRef.Request = v2
	}
}

func TestAssess(t *testing.T) {
	done := func(m moving) { stepped(m.dev, api.PermitSucceeded, pinned) }
	for name, test := range map[string]struct {
		arrange func(moving)
		need    change.Need
		reason  api.Reason
	}{
		"it has the old class":              {func(moving) {}, change.NeedsStep, ""},
		"it has a third":                    {func(m moving) { m.dev.ClassRef.Current = other }, change.NotConcerned, ""},
		"a run with no from takes any":      {func(m moving) { m.dev.ClassRef.Current, m.Run.Spec.Upgrade.ClusterClass.From = other, "" }, change.NeedsStep, ""},
		"it is on CAPZ's older API":         {func(m moving) { m.dev.Needs.AzureManagedControlPlane = true }, change.Unreachable, api.ReasonUnsupported},
		"its step has succeeded":            {done, change.HasChange, ""},
		"nothing is pinned yet":             {func(m moving) { done(m); m.Run.Status.ClusterClass.Revisions = nil }, change.Undetermined, api.ReasonInspecting},
		"its step was to another revision":  {func(m moving) { stepped(m.dev, api.PermitSucceeded, edited) }, change.NeedsStep, ""},
		"its step has failed":               {func(m moving) { stepped(m.dev, api.PermitFailed, pinned) }, change.NeedsStep, ""},
		"an edit since has been undone":     {func(m moving) { done(m); m.Run.Status.ClusterClass.EditTime = plantest.Ago(time.Minute) }, change.NeedsStep, ""},
		"the edit came before its step":     {func(m moving) { done(m); m.Run.Status.ClusterClass.EditTime = plantest.Ago(40 * time.Minute) }, change.HasChange, ""},
		"it came by hand, and prod waits":   {func(m moving) { m.dev.ClassRef.Current = v2 }, change.NeedsStep, ""},
		"and so it does for a new revision": {func(m moving) { m.dev.ClassRef.Current = v2; stepped(m.prod, api.PermitSucceeded, edited) }, change.NeedsStep, ""},
		"all came by hand":                  {func(m moving) { m.dev.ClassRef.Current, m.prod.ClassRef.Current = v2, v2 }, change.HasChange, ""},
		"a person has moved it back":        {func(m moving) { done(m); m.dev.ClassRef.Current = aks }, change.Undetermined, api.ReasonClassChanged},
		"and the run has been retried since": {func(m moving) {
			done(m)
			m.dev.ClassRef.Current, m.Run.Status.ObservedAttempt, m.Run.Status.RetryTime = aks, 2, plantest.Ago(time.Minute)
		}, change.NeedsStep, ""},
		"it has left a failed step for a third": {func(m moving) { stepped(m.dev, api.PermitFailed, pinned); m.dev.ClassRef.Current = other }, change.Unreachable, api.ReasonClassChanged},
		"Git asks for it":                       {func(m moving) { m.byGit(m.dev) }, change.NeedsStep, ""},
		"Git asks only in prod":                 {func(m moving) { m.byGit(m.prod) }, change.NotRequested, api.ReasonWaitingForBump},
		"Git asks for another of its stage": {func(m moving) {
			second := m.Add("dev-2", plantest.Old)
			second.ClassRef.Current = aks
			m.byGit(m.prod, second)
		}, change.NotConcerned, api.ReasonWaitingForBump},
		"Git asks for it again after a run back": {func(m moving) { done(m); m.dev.ClassRef.Current = aks; m.byGit(m.dev) }, change.NeedsStep, ""},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMoving()
			test.arrange(m)
			if got := m.Change().Assess(m.dev, change.Evidence{}); got.Need != test.need || got.Cause.Reason != test.reason {
				t.Errorf("got %+v, want need %d and reason %q", got, test.need, test.reason)
			}
		})
	}
}

func TestPrepareTriesEveryMemberBeforeItPins(t *testing.T) {
	inOtherNamespace := func(m moving) {
		m.prod.ClassRef.Current.Namespace, m.prod.Trials[0].Class.Namespace, m.prod.Trials[0].Revision = "prod", "prod", edited
	}
	for name, test := range map[string]struct {
		arrange func(moving)
		reason  api.Reason
		says    string
		pins    []api.Revision
	}{
		"all have passed":         {func(moving) {}, "", "", []api.Revision{pinned}},
		"one has not been tried":  {func(m moving) { m.prod.Trials = nil }, api.ReasonPlanning, "dry run", nil},
		"one was, before the run": {func(m moving) { m.prod.Trials[0].Time = plantest.Ago(2 * time.Hour).Time }, api.ReasonPlanning, "dry run", nil},
		"one was, before an edit": {func(m moving) {
			m.prod.Trials[0].Time, m.prod.Trials[0].Revision = plantest.Ago(time.Minute).Time, edited
		}, api.ReasonPlanning, "dry run", nil},
		"one is refused":             {func(m moving) { m.prod.Trials[0].Refusal = "tier is not defined" }, api.ReasonRebaseRefused, "ns/prod-1", nil},
		"both are":                   {func(m moving) { m.dev.Trials[0].Refusal, m.prod.Trials[0].Refusal = "no", "no" }, api.ReasonRebaseRefused, "2 clusters", nil},
		"one is not the run's":       {func(m moving) { m.prod.ClassRef.Current, m.prod.Trials = other, nil }, "", "", []api.Revision{pinned}},
		"the class is missing":       {func(m moving) { m.dev.Trials[0].Revision, m.dev.Trials[0].NotReady = "", "There is no class" }, api.ReasonClassNotReady, "There is no class", nil},
		"the API server has failed":  {func(m moving) { m.dev.Trials[0].Error = "timeout" }, api.ReasonCouldNotCheck, "timeout", nil},
		"Flux would undo the rebase": {func(m moving) { m.prod.Trials[0].GitOpsOwner = "kustomize-controller" }, api.ReasonBlockingFinding, "kustomize-controller", nil},
		"but not where Git asks":     {func(m moving) { m.prod.Trials[0].GitOpsOwner = "kustomize-controller"; m.byGit(m.dev, m.prod) }, "", "", []api.Revision{pinned}},
		"two copies differ":          {inOtherNamespace, api.ReasonBlockingFinding, "prod/v2", nil},
		"and are meant to": {func(m moving) {
			inOtherNamespace(m)
			m.Strategy.Spec.IgnoredFindings = []api.FindingName{fleet.ClassCopiesDiffer}
		}, "", "", []api.Revision{edited, pinned}},
	} {
		t.Run(name, func(t *testing.T) {
			g, m := NewWithT(t), newMoving()
			m.Run.Status.ClusterClass.Revisions = nil
			test.arrange(m)
			agenda := &fleet.Agenda{Now: plantest.Now}
			cause := m.Change().Prepare(agenda)
			g.Expect(cause.Reason).To(Equal(test.reason), string(cause.Message))
			g.Expect(string(cause.Message)).To(ContainSubstring(test.says))
			g.Expect(m.Run.Status.ClusterClass.Revisions).To(Equal(test.pins))
			if test.reason != "" {
				g.Expect(agenda.Observations).NotTo(BeEmpty(), "only a new trial can end the wait")
			}
		})
	}
}

func TestAnEditHasTheRunBeginAgain(t *testing.T) {
	g, m, agenda := NewWithT(t), newMoving(), &fleet.Agenda{Now: plantest.Now.Add(time.Minute)}
	status := &m.Run.Status
	stepped(m.dev, api.PermitSucceeded, pinned)
	status.Stages = []api.StageProgress{{Name: "dev", Phase: api.StageCompleted}, {Name: "prod"}}
	proof := m.Change().ProofName()
	g.Expect(m.Change().Prepare(agenda).IsZero()).To(BeTrue())
	g.Expect(agenda.Observations).To(ConsistOf(HaveField("Cluster", m.dev.Cluster)), "the member that has the class keeps reading it")

	m.dev.Trials[0] = fleet.RebaseTrial{Time: plantest.Now.Add(time.Second), Class: v2, Revision: edited}
	g.Expect(m.Change().Prepare(agenda).Reason).To(Equal(api.ReasonPlanning))
	g.Expect(status.Stages).To(BeEmpty())
	g.Expect(m.Change().EditTime()).To(Equal(agenda.Now))

	m.dev.Trials[0].Time = agenda.Now
	m.prod.Trials = m.dev.Trials
	g.Expect(m.Change().Prepare(agenda).IsZero()).To(BeTrue())
	g.Expect(status.ClusterClass.Revisions).To(ConsistOf(edited))
	g.Expect(m.Change().ProvenBy(proof)).To(BeFalse())
}

func TestARunThatHasLostItsStatusAssumesAnEdit(t *testing.T) {
	for name, test := range map[string]struct {
		arrange func(moving)
		assumes bool
	}{
		"a new run":                   {func(m moving) { m.Run.Annotations = nil }, false},
		"one with a permit":           {func(m moving) { stepped(m.dev, api.PermitSucceeded, pinned) }, true},
		"one whose permits have gone": {func(moving) {}, true},
		"a restored copy":             {func(m moving) { stepped(m.dev, api.PermitSucceeded, pinned); m.Run.UID = "copy" }, false},
	} {
		m := newMoving()
		m.Run.Annotations = map[string]string{api.StateAnnotation: string(api.StateStarted)}
		test.arrange(m)
		clusterclass.Kind{}.Pin(change.Rollout{Run: m.Run, Status: &m.Run.Status, Strategy: m.Strategy, Members: m.Members})
		if edited := m.Change().EditTime(); edited.IsZero() == test.assumes {
			t.Errorf("%s has the edit time %s", name, edited)
		}
	}
}

func TestBlocker(t *testing.T) {
	refusedByAzure := func(member *fleet.Member) {
		member.Pools[0].Synced, member.Pools[0].Error = false, &fleet.AzureError{Code: "PropertyChangeNotAllowed", Lasting: true}
	}
	for name, test := range map[string]struct {
		arrange func(*fleet.Member)
		resumes bool
		reason  api.Reason
	}{
		"nothing":                     {func(*fleet.Member) {}, false, ""},
		"a bump is held":              {func(m *fleet.Member) { m.Desired = version.Of(plantest.New) }, true, api.ReasonBumpPending},
		"an upgrade is under way":     {func(m *fleet.Member) { m.UpgradeOpen = true }, true, api.ReasonBusy},
		"an object is paused":         {func(m *fleet.Member) { m.Holds = []fleet.Finding{{Name: fleet.ObjectPaused}} }, true, api.ReasonBlockingFinding},
		"a pool's upgrade is put off": {func(m *fleet.Member) { m.Holds = []fleet.Finding{{Name: fleet.PoolUpgradeDeferred}} }, false, ""},
		"a pool is failing":           {refusedByAzure, false, api.ReasonUnhealthy},
		"and this step is its cure":   {refusedByAzure, true, ""},
		"it has not been tried":       {func(m *fleet.Member) { m.Trials = nil }, false, api.ReasonInspecting},
		"its trial is old":            {func(m *fleet.Member) { m.Trials[0].Time = plantest.Ago(3 * time.Minute).Time }, false, api.ReasonInspecting},
		"its trial has found an edit": {func(m *fleet.Member) { m.Trials[0].Revision = edited }, false, api.ReasonInspecting},
		"its trial is refused":        {func(m *fleet.Member) { m.Trials[0].Refusal = "no" }, false, api.ReasonRebaseRefused},
		"a step has ended since": {func(m *fleet.Member) {
			plantest.Permit(m, "other", plantest.Old, api.PermitSucceeded).Status.CompletionTime = plantest.Ago(time.Second)
			m.Trials[0].Time = plantest.Ago(time.Minute).Time
		}, false, api.ReasonInspecting},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMoving()
			test.arrange(m.dev)
			if got := m.Change().Blocker(m.dev, version.Version{}, test.resumes, &fleet.Agenda{Now: plantest.Now}); got.Reason != test.reason {
				t.Errorf("got %+v, want %q", got, test.reason)
			}
		})
	}
}

func TestPinRefusesAFromThatNoMemberHasHad(t *testing.T) {
	for name, test := range map[string]struct {
		arrange func(moving)
		reason  api.Reason
	}{
		"members have it": {func(moving) {}, ""},
		"all have been moved from it": {func(m moving) {
			stepped(m.dev, api.PermitSucceeded, pinned)
			stepped(m.prod, api.PermitSucceeded, pinned)
		}, ""},
		"it is misspelt":                 {func(m moving) { m.Run.Spec.Upgrade.ClusterClass.From = "ask" }, api.ReasonNoClusters},
		"although one has the new class": {func(m moving) { m.Run.Spec.Upgrade.ClusterClass.From, m.dev.ClassRef.Current = "ask", v2 }, api.ReasonNoClusters},
	} {
		m := newMoving()
		m.Run.Annotations = nil
		test.arrange(m)
		if got := (clusterclass.Kind{}).Pin(change.Rollout{Run: m.Run, Status: &m.Run.Status, Strategy: m.Strategy, Members: m.Members}); got.Reason != test.reason {
			t.Errorf("%s: %v", name, got)
		}
	}
}
