package cli_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"k8s.io/apimachinery/pkg/api/meta"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/cli/command"
	"github.com/capz-sluice/sluice/internal/cli/view"
)

func (w *world) member(name string) *api.UpdateMember {
	member := &api.UpdateMember{}
	w.check(w.Get(w.t.Context(), w.clusters[name].key(), member))
	return member
}

// withATeam has two clusters in the namespace team-a that the strategy selects, and one that it does not.
func withATeam(t *testing.T) *world {
	return newWorld(t, shopStrategy,
		aks{name: "dev-1", version: "v1.34.6"}, aks{name: "staging-1", namespace: "team-a", version: "v1.34.6"},
		aks{name: "eu-1", namespace: "team-a", version: "v1.34.5"}, aks{name: "toy", namespace: "team-a", version: "v1.33.8", ungoverned: true},
	)
}

func TestRightsInOneNamespace(t *testing.T) {
	w := withATeam(t)
	w.confinedTo = "team-a"
	w.show("get -n team-a")
	w.show("why eu-1 -n team-a")
	w.confinedTo = ""
	w.do("run shop --to 1.35")
	w.after(30*time.Minute, "dev-1")
	w.after(2 * time.Hour)
	w.after(5 * time.Minute)

	w.confinedTo = "team-a"
	for _, line := range []string{
		"get -n team-a", "get shop-1-35 -n team-a", "get shop-1-53 -n team-a", "why team-a/staging-1", "why team-a/toy", "why team-a/eu-11",
		"why team-a/eu-1 --inspect --azure-access=false", "versions -n team-a --all", "versions shop -n team-a", "__complete why -n team-a t",
		"get", "why shop/dev-1", "versions", "report shop-1-35 -n team-a",
	} {
		w.show(line)
	}
	w.fail("staging-1", run, drainErr)
	w.show("get shop-1-35 -n team-a")
	w.show("why team-a/eu-1")
	w.golden()
}

func TestWatchAndDashboardInOneNamespace(t *testing.T) {
	g, w := NewWithT(t), withATeam(t)
	g.SetDefaultEventuallyTimeout(patience)
	w.do("run shop --to 1.35")
	for _, w.user = range []string{"alice", "bob"} {
		w.do("approve shop-1-35 change-board")
	}
	w.confinedTo = "team-a"

	address := w.dashboard(g, "-n", "team-a")
	address.RawQuery = "cluster=team-a/eu-1"
	_, page := fetch("GET", address, address.Host) //nolint:bodyclose // fetch closes it
	g.Expect(page).To(And(
		ContainSubstring("You may not read runs, strategies or clusters outside namespace"), ContainSubstring("<h2>team-a/eu-1</h2>"),
		ContainSubstring("<h2>shop-1-35</h2>"), ContainSubstring("cluster=team-a/staging-1"),
	))
	g.Expect(page).NotTo(MatchRegexp(`dev-1|There is no|nothing proven`))

	watch := w.start("get shop-1-35 --watch --all -n team-a")
	g.Eventually(watch.out).Should(gbytes.Say("○ team-a/staging-1"))
	w.finish(run)
	g.Eventually(ticking(w, watch.code)).Should(Receive(Equal(command.ExitOK)))
	g.Expect(watch.out).To(gbytes.Say("The run has ended"))
}

func TestClustersWithoutAnUpdateMember(t *testing.T) {
	w := withATeam(t)
	w.do("run shop --to 1.35")
	w.check(w.Delete(t.Context(), w.member("eu-1")))
	for _, line := range []string{"why team-a/toy", "why team-a/eu-1", "versions --all", "get " + run, "doctor"} {
		w.show(line)
	}
	deleting := &clusterv1.Cluster{}
	w.check(w.Get(t.Context(), w.clusters["eu-1"].key(), deleting))
	deleting.Finalizers = []string{clusterv1.ClusterFinalizer}
	w.check(errors.Join(w.Update(t.Context(), deleting), w.Delete(t.Context(), deleting)))
	w.show("why team-a/eu-1")
	w.show("versions")
	w.deny("UpdateMemberList", &meta.NoKindMatchError{GroupKind: api.GroupVersion.WithKind("UpdateMember").GroupKind()})
	w.show("get " + run)
	w.golden()
}

func TestManyClustersWithoutAnUpdateMember(t *testing.T) {
	clusters := []aks{{name: "dev-1", version: "v1.34.6"}}
	for i := range 12 {
		clusters = append(clusters, aks{name: fmt.Sprint("toy-", i), namespace: "team-a", version: "v1.33.8", ungoverned: true})
	}
	g, w := NewWithT(t), newWorld(t, shopStrategy, clusters...)
	g.Expect(w.do("versions")).To(And(MatchRegexp(`v1.33.8 +SupportEnding .* 12 `), MatchRegexp(`v1.34.6 .* 1 +shop/dev-1`)))
	w.confinedTo = "team-a"
	g.Expect(w.do("versions -n team-a")).To(And(MatchRegexp(`v1.33.8 +Unknown .* 12 `), Not(ContainSubstring("dev-1"))))
}

func TestAMemberThatIsBehindItsRunIsNotBelieved(t *testing.T) {
	for name, age := range map[string]func(*api.MemberRun){
		"an earlier wave":            func(entry *api.MemberRun) { entry.Wave = "v1.34.6" },
		"an earlier run of its name": func(entry *api.MemberRun) { entry.UID = "another" },
	} {
		t.Run(name, func(t *testing.T) {
			g, w := NewWithT(t), withATeam(t)
			w.do("run shop --to 1.35")
			member := w.member("eu-1")
			member.Status.Runs[0].State, member.Status.Runs[0].Cause = api.MemberDone, api.Explanation{}
			age(&member.Status.Runs[0])
			w.check(w.Update(t.Context(), member))

			why, _ := w.try("why team-a/eu-1")
			g.Expect(why).To(MatchRegexp(`● run shop-1-35 +Stage "dev" is taking`))
			g.Expect(outcomes(asData[view.Run](w, "get "+run))).To(Equal([][]string{{"dev-1 Updating", "staging-1 Pending", "eu-1 Pending"}}))
		})
	}
}

func TestWhyNamesAllThatBlocks(t *testing.T) {
	clusters := []aks{{name: "dev-1", version: "v1.34.6"}, {name: "dev-2", version: "v1.34.6", paused: true}, {name: "eu-1", version: "v1.34.6", paused: true}}
	for i := range 5 {
		clusters = append(clusters, aks{name: fmt.Sprint("dev-", 10+i), version: "v1.34.6"})
	}
	w := newWorld(t, shopStrategy, clusters...)
	for _, cluster := range clusters[3:] {
		w.sick[cluster.name] = true
	}
	w.do("run shop --to 1.35")
	w.show("why shop/eu-1")
	w.fail("dev-1", run, drainErr)
	w.do("suspend " + run)
	w.do("suspend --strategy shop")
	w.show("why shop/dev-2")
	w.golden()
}

func TestWhyReadsNoMoreOfALargerFleet(t *testing.T) {
	objectsRead := func(size int) int64 {
		clusters := []aks{{name: "dev-1", version: "v1.34.6"}}
		for i := range size {
			clusters = append(clusters, aks{name: fmt.Sprint("eu-", i), version: "v1.34.6"})
		}
		w := newWorld(t, shopStrategy, clusters...)
		w.do("run shop --to 1.35")
		w.objectsRead.Store(0)
		if out := w.do("why shop/eu-1"); !strings.Contains(out, "cluster shop/dev-1") {
			t.Errorf("why does not name the cluster that goes first:\n%s", out)
		}
		return w.objectsRead.Load()
	}
	if small, large := objectsRead(2), objectsRead(30); small == 0 || small != large {
		t.Errorf("why reads %d objects of a small fleet, and %d of a large one", small, large)
	}
}

func TestNoGateWaitsInAStageThatIsBackAtWork(t *testing.T) {
	g, w := NewWithT(t), newWorld(t, shopStrategy, aks{name: "dev-1", version: "v1.34.6"}, aks{name: "eu-1", version: "v1.34.6"})
	w.do("run shop --to 1.35")
	w.after(30*time.Minute, "dev-1")
	g.Expect(w.do("get " + run)).To(ContainSubstring("◐ gate bake"))

	w.add(aks{name: "dev-2", version: "v1.34.6"})
	g.Expect(w.do("get " + run)).To(And(ContainSubstring("● shop/dev-2"), MatchRegexp(`○ gate bake +soak 2h\n`)))
	g.Expect(w.do("why shop/eu-1")).NotTo(ContainSubstring("bake"))
}
