package forecast

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

var oneAtATime = api.Limits{MaxConcurrency: new(intstr.FromInt32(1))}

func devAndProd(source api.VersionSource) *builder {
	return newBuilder(api.UpdateStrategySpec{VersionSource: source, Stages: []api.Stage{{Name: "dev", Limits: oneAtATime}, {Name: "prod", Limits: oneAtATime}}})
}

func toClass(name api.ClassName) api.Step {
	return api.Step{Type: api.UpgradeClusterClass, ClusterClass: api.ClassStep{Namespace: "shop", Name: name, Revision: "1"}}
}

func TestEachKindOfStepHasItsOwnLength(t *testing.T) {
	b := devAndProd(api.VersionSourceUpdateRun)
	b.add("dev", "v1.34.6", time.Hour, 5*time.Hour, 10*time.Minute)
	b.Permits.Items[1].Spec.Upgrade, b.Permits.Items[2].Spec.Upgrade = api.Step{Type: api.UpgradeNodeImageOnly}, toClass("aks")
	for upgrade, want := range map[api.UpgradeType]time.Duration{api.UpgradeFull: time.Hour, api.UpgradeNodeImageOnly: 5 * time.Hour, api.UpgradeClusterClass: 10 * time.Minute} {
		if step := Of(b.ask(upgrade)).Clusters[0].Steps[0]; step.End.Sub(step.Start) != want {
			t.Errorf("a step of the type %s takes %s, not %s", upgrade, step.End.Sub(step.Start), want)
		}
	}
}

func TestAVersionWaitsForAClassStepThatIsUnderWay(t *testing.T) {
	b := devAndProd(api.VersionSourceUpdateRun)
	cluster := b.add("dev", "v1.34.6", time.Hour, 10*time.Minute)
	b.Permits.Items[1].Spec.Upgrade = toClass("aks")
	b.Permits.Items = append(b.Permits.Items, api.ClusterUpdate{
		ObjectMeta: metav1.ObjectMeta{Namespace: "shop", CreationTimestamp: metav1.NewTime(monday)},
		Spec:       api.ClusterUpdateSpec{ClusterName: cluster.Key.Name, Upgrade: toClass("aks-v2"), Sequence: 1},
		Status:     api.ClusterUpdateStatus{Phase: api.PermitUpdating},
	})
	moved := monday.Add(10 * time.Minute)
	NewWithT(t).Expect(Of(b.ask(api.UpgradeFull)).Clusters[0].Steps).To(Equal([]Step{
		{Class: "aks-v2", Start: monday, End: moved}, {To: "v1.35.2", Start: moved, End: moved.Add(time.Hour)},
	}))
}

func TestWhatDryRunsFind(t *testing.T) {
	for name, test := range map[string]struct {
		source api.VersionSource
		prod   fleet.RebaseTrial
		ignore []api.FindingName
		stuck  string
	}{
		"nothing":                         {prod: fleet.RebaseTrial{Revision: "1"}},
		"a refusal":                       {prod: fleet.RebaseTrial{Revision: "1", Refusal: "no such variable"}, stuck: "no such variable"},
		"no class":                        {prod: fleet.RebaseTrial{NotReady: "There is no ClusterClass"}, stuck: "There is no ClusterClass"},
		"a class that may not be read":    {prod: fleet.RebaseTrial{NotReady: "There is no ClusterClass", Error: "forbidden"}},
		"a copy that differs":             {prod: fleet.RebaseTrial{Revision: "2"}, stuck: string(fleet.ClassCopiesDiffer)},
		"a copy that is meant to differ":  {prod: fleet.RebaseTrial{Revision: "2"}, ignore: []api.FindingName{fleet.ClassCopiesDiffer}},
		"Flux, which would undo it":       {prod: fleet.RebaseTrial{Revision: "1", GitOpsOwner: "kustomize-controller"}, stuck: "kustomize-controller owns"},
		"Flux, which is to ask for it":    {prod: fleet.RebaseTrial{Revision: "1", GitOpsOwner: "kustomize-controller"}, source: api.VersionSourceGit},
		"a refusal of what Git would ask": {prod: fleet.RebaseTrial{Revision: "1", Refusal: "no such variable"}, source: api.VersionSourceGit, stuck: "no such variable"},
	} {
		t.Run(name, func(t *testing.T) {
			g, b := NewWithT(t), devAndProd(test.source)
			b.Strategies.Items[0].Spec.IgnoredFindings = test.ignore
			trials := map[fleet.Key]fleet.RebaseTrial{b.add("dev", "v1.34.6").Key: {Revision: "1"}}
			for range 3 {
				prod := b.add("prod", "v1.34.6")
				prod.ClassRef.Current.Namespace, trials[prod.Key] = "prod", test.prod
			}
			state, question := b.ask(api.UpgradeClusterClass)
			question.Trials = trials

			f := Of(state, question)

			g.Expect(string(f.Stuck.Message)).To(ContainSubstring(test.stuck))
			g.Expect(f.Finish.IsZero()).To(Equal(test.stuck != ""), string(f.Stuck.Message))
			g.Expect(f.Clusters[3].Unchecked.IsZero()).To(Equal(test.prod.Error == ""))
			g.Expect(f.Clusters[3].Steps[0].End.Sub(f.Clusters[0].Steps[0].Start)).To(Equal(4 * GuessedStep))
		})
	}
}

func TestWhichClassesAreRehearsed(t *testing.T) {
	for name, test := range map[string]struct {
		dev string
		// cameFrom is the class that dev has left in an earlier run.
		cameFrom api.ClassName
		want     []Move
	}{
		"the same class": {dev: "aks", want: []Move{{"dev", "aks", 1, false}, {"prod", "aks", 1, false}}},
		"another class":  {dev: "aks-small", want: []Move{{"dev", "aks-small", 1, false}, {"prod", "aks", 1, true}}},
		"born with it":   {dev: "aks-v2", want: []Move{{"dev", "aks-v2", 1, false}, {"prod", "aks", 1, true}}},
		"moved earlier":  {dev: "aks-v2", cameFrom: "aks", want: []Move{{"prod", "aks", 1, false}}},
	} {
		t.Run(name, func(t *testing.T) {
			b := devAndProd(api.VersionSourceUpdateRun)
			b.add("dev", "v1.34.6", time.Hour).ClassRef.Current.Name = test.dev
			b.add("prod", "v1.34.6")
			if step := &b.Permits.Items[0].Spec.Upgrade; test.cameFrom != "" {
				*step = toClass("aks-v2")
				step.ClusterClass.From = test.cameFrom
			}
			NewWithT(t).Expect(Of(b.ask(api.UpgradeClusterClass)).Moves).To(Equal(test.want))
		})
	}
}

func TestClustersThatCannotMoveYet(t *testing.T) {
	g, b := NewWithT(t), devAndProd(api.VersionSourceCluster)
	b.Strategies.Items[0].Spec.Include.AzureManagedControlPlane = true
	b.add("dev", "v1.34.6").Desired = version.Of("v1.35.2")
	b.add("prod", "v1.34.6")
	b.add("prod", "v1.34.6").Needs.AzureManagedControlPlane = true

	f := Of(b.ask(api.UpgradeClusterClass))

	g.Expect(f.Finish).To(Equal(monday.Add(2*GuessedStep)), string(f.Stuck.Message))
	g.Expect(f.Clusters[0].Obstacle.Reason).To(Equal(api.ReasonBumpPending))
	g.Expect(string(f.Clusters[2].Excused.Message)).To(ContainSubstring("older API does not show"))
}
