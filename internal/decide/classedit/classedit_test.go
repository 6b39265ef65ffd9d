package classedit

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

var (
	aks, aksV2 = fleet.Key{Namespace: "classes", Name: "aks"}, fleet.Key{Namespace: "classes", Name: "aks-v2"}
	gpu, user  = WorkerClass{Kind: "MachinePool", Name: "gpu"}, WorkerClass{Kind: "MachinePool", Name: "user"}
)

// strategy selects the clusters of the fleet that has its name.
func strategy(name string, edits ...func(*api.UpdateStrategySpec)) api.UpdateStrategy {
	made := api.UpdateStrategy{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: api.UpdateStrategySpec{
		VersionSource:   api.VersionSourceUpdateRun,
		ClusterSelector: metav1.LabelSelector{MatchLabels: map[string]string{"fleet": name}},
		Stages:          []api.Stage{{Name: "test"}, {Name: "prod", Groups: []api.Group{{Name: "eu"}, {Name: "us"}}}},
	}}
	for _, edit := range edits {
		edit(&made.Spec)
	}
	return made
}

func refuse(spec *api.UpdateStrategySpec)    { spec.ClassEdits = api.ClassEditsRefuse }
func observe(spec *api.UpdateStrategySpec)   { spec.Enforcement = api.Observe }
func suspend(spec *api.UpdateStrategySpec)   { spec.Suspend = true }
func fromGit(spec *api.UpdateStrategySpec)   { spec.VersionSource = api.VersionSourceGit }
func selectAll(spec *api.UpdateStrategySpec) { spec.ClusterSelector = metav1.LabelSelector{} }

func cluster(fleetName, group string, class fleet.Key, workers ...WorkerClass) *Cluster {
	return &Cluster{
		Identity: fleet.Identity{Key: fleet.Key{Namespace: fleetName, Name: group}, Labels: map[string]string{"fleet": fleetName, api.GroupLabel: group}},
		Class:    class, Workers: workers, WorkersKnown: workers != nil,
	}
}

func twoStages(fleetName string) []*Cluster {
	return []*Cluster{cluster(fleetName, "eu", aks), cluster(fleetName, "test", aks)}
}

func editOf(reach Reach, classes ...fleet.Key) *Edit {
	edit := &Edit{Kind: "ClusterClass", Name: classes[0].Name, Reach: map[fleet.Key]Reach{}}
	for _, class := range classes {
		edit.Reach[class] = reach
	}
	return edit
}

func TestJudge(t *testing.T) {
	type strategies = []api.UpdateStrategy
	whole, ofGPUs := editOf(Reach{All: true}, aks), editOf(Reach{Workers: []WorkerClass{gpu}}, aks)
	refusing, olderAPI := strategies{strategy("shop", refuse)}, cluster("shop", "eu", aks)
	olderAPI.Needs.AzureManagedControlPlane = true
	for name, test := range map[string]struct {
		edit       *Edit
		strategies strategies
		clusters   []*Cluster
		// With neither, the edit passes in silence.
		warning, refusal string
	}{
		"two stages, by default":      {edit: whole, strategies: strategies{strategy("shop")}, clusters: twoStages("shop"), warning: `This edit of ClusterClass "aks" reaches 2 clusters of strategy "shop" at once, in the stages test, prod.`},
		"the way by a run":            {edit: whole, strategies: strategies{strategy("shop")}, clusters: twoStages("shop"), warning: "edit the copy, then run: kubectl sluice run shop --class NEW --from-class aks"},
		"the way by Git":              {edit: whole, strategies: strategies{strategy("shop", fromGit)}, clusters: twoStages("shop"), warning: "edit the copy, then commit the new classRef"},
		"two stages, with Refuse":     {edit: whole, strategies: refusing, clusters: twoStages("shop"), refusal: "--from-class aks. In an emergency, set classEdits to Warn first: kubectl patch updatestrategy shop --type"},
		"a suspended strategy":        {edit: whole, strategies: strategies{strategy("shop", refuse, suspend)}, clusters: twoStages("shop"), refusal: "classEdits is Refuse"},
		"a strategy that observes":    {edit: whole, strategies: strategies{strategy("shop", refuse, observe)}, clusters: twoStages("shop"), warning: "set enforcement to Enforce"},
		"two groups of one stage":     {edit: whole, strategies: refusing, clusters: []*Cluster{cluster("shop", "eu", aks), cluster("shop", "us", aks)}},
		"a cluster in no stage":       {edit: whole, strategies: refusing, clusters: []*Cluster{cluster("shop", "test", aks), cluster("shop", "lost", aks)}},
		"a cluster that is left out":  {edit: whole, strategies: refusing, clusters: []*Cluster{cluster("shop", "test", aks), olderAPI}},
		"clusters of no strategy":     {edit: whole, strategies: refusing, clusters: twoStages("free")},
		"the same name elsewhere":     {edit: editOf(Reach{All: true}, fleet.Key{Namespace: "shop", Name: "aks"}), strategies: refusing, clusters: twoStages("shop")},
		"an edit that reaches none":   {edit: editOf(Reach{}, aks), strategies: refusing, clusters: twoStages("shop")},
		"a target in the first stage": {edit: editOf(Reach{All: true}, aksV2), strategies: refusing, clusters: []*Cluster{cluster("shop", "test", aksV2), cluster("shop", "eu", aks)}},
		"a target in the second too": {
			edit: editOf(Reach{All: true}, aksV2), strategies: refusing, refusal: "--from-class aks-v2",
			clusters: []*Cluster{cluster("shop", "test", aksV2), cluster("shop", "eu", aksV2), cluster("shop", "us", aks)},
		},
		"a template of two classes, each in one stage": {
			edit: editOf(Reach{All: true}, aks, aksV2), strategies: refusing, refusal: "--from-class OLD",
			clusters: []*Cluster{cluster("shop", "test", aksV2), cluster("shop", "eu", aks)},
		},
		"a deletion": {
			edit: &Edit{Kind: "KubeadmConfigTemplate", Name: "aks", Deletes: true, Reach: whole.Reach}, strategies: refusing, clusters: twoStages("shop"),
			refusal: `Deleting KubeadmConfigTemplate "aks", or replacing it, reaches 2 clusters`,
		},
		"one stage of each of two strategies": {
			edit: whole, strategies: strategies{strategy("shop", refuse), strategy("bank", refuse)}, clusters: []*Cluster{cluster("shop", "test", aks), cluster("bank", "eu", aks)},
		},
		"one strategy warns and one refuses": {
			edit: whole, strategies: strategies{strategy("shop", refuse), strategy("bank")}, clusters: append(twoStages("shop"), twoStages("bank")...), refusal: "updatestrategy shop --type",
		},
		"two refuse": {
			edit: whole, strategies: strategies{strategy("shop", refuse), strategy("bank", refuse)}, clusters: append(twoStages("shop"), twoStages("bank")...), refusal: "updatestrategy bank shop --type",
		},
		"the one that refuses has one stage": {
			edit: whole, strategies: strategies{strategy("shop", refuse), strategy("bank")}, clusters: append(twoStages("bank"), cluster("shop", "eu", aks)), warning: `strategy "bank"`,
		},
		"a second strategy for the same clusters": {
			edit: whole, strategies: strategies{strategy("shop", refuse), strategy("all", selectAll, observe)}, clusters: twoStages("shop"), refusal: "updatestrategy shop --type",
		},
		"a pool class in one stage":  {edit: ofGPUs, strategies: refusing, clusters: []*Cluster{cluster("shop", "test", aks, user, gpu), cluster("shop", "eu", aks, user)}},
		"a pool class in two stages": {edit: ofGPUs, strategies: refusing, clusters: []*Cluster{cluster("shop", "test", aks, gpu), cluster("shop", "eu", aks, user, gpu)}, refusal: "2 clusters"},
		"pools that are not known":   {edit: ofGPUs, strategies: refusing, clusters: twoStages("shop"), refusal: "2 clusters"},
	} {
		t.Run(name, func(t *testing.T) {
			g, verdict := NewWithT(t), Judge(test.edit, test.strategies, test.clusters)
			if test.refusal != "" {
				g.Expect(verdict.Refusal()).To(MatchError(ContainSubstring(test.refusal)))
				return
			}
			g.Expect(verdict.Refusal()).To(Succeed())
			if test.warning == "" {
				g.Expect(verdict.Warnings()).To(BeEmpty())
				return
			}
			g.Expect(verdict.Warnings()).To(And(HaveLen(2), ContainElement(ContainSubstring(test.warning))))
		})
	}
}

func TestOnlyPoolsThatMatterAreInDoubt(t *testing.T) {
	g, ofGPUs := NewWithT(t), editOf(Reach{Workers: []WorkerClass{gpu}}, aks)
	strategies := []api.UpdateStrategy{strategy("shop"), strategy("twin", func(spec *api.UpdateStrategySpec) { *spec = strategy("shop").Spec }), strategy("bank")}
	clusters := append(twoStages("shop"), cluster("shop", "us", aks, gpu), cluster("bank", "eu", aks), cluster("free", "eu", aks))
	g.Expect(Judge(ofGPUs, strategies, clusters).InDoubt()).To(Equal(clusters[:2]))
	g.Expect(Judge(editOf(Reach{All: true}, aks), strategies, clusters).InDoubt()).To(BeEmpty())
}

func TestWarningsFitWhateverTheNames(t *testing.T) {
	for _, length := range []int{1, 40, 63, 250} {
		g, class := NewWithT(t), fleet.Key{Name: strings.Repeat("c", length)}
		var strategies []api.UpdateStrategy
		for i := range 30 {
			strategies = append(strategies, strategy(fmt.Sprint(strings.Repeat("s", length), i), selectAll, observe))
		}
		warnings := Judge(editOf(Reach{All: true}, class), strategies, []*Cluster{cluster("shop", "test", class), cluster("shop", "eu", class)}).Warnings()
		g.Expect(warnings).To(And(HaveLen(7), ContainElement(ContainSubstring("--class NEW --from-class")), ContainElement(ContainSubstring("27 more"))))
		for _, warning := range warnings {
			g.Expect(len(warning)).To(BeNumerically("<=", 256), warning)
		}
	}
}
