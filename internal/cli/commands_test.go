package cli_test

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	clusterv1 "sigs.k8s.io/cluster-api/api/core/v1beta2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
)

const (
	run      = "shop-1-35"
	drainErr = "eviction of shop/cart-0 is blocked by its PodDisruptionBudget"
)

func forbidden(resource string) error {
	return apierrors.NewForbidden(schema.GroupResource{Resource: resource}, "", errors.New(`User "alice" may not`))
}

// atTheGate is a run whose first wave waits for approval before prod.
func atTheGate(t *testing.T) *world {
	w := newWorld(t, shopStrategy, shopClusters()...)
	w.do("run shop --to 1.35")
	w.after(31*time.Minute, "dev-1")
	w.after(6*time.Minute, "dev-2")
	w.after(2 * time.Hour)
	w.after(35*time.Minute, "staging-1")
	return w
}

// inProd is that run with prod under way, and one of its clusters unhealthy.
func inProd(t *testing.T) *world {
	w := atTheGate(t)
	w.sick["eu-3"] = true
	w.after(20 * time.Minute)
	w.do("approve shop-1-35 change-board --comment CHG-1042")
	w.user = "bob"
	w.do("approve shop-1-35 change-board")
	w.after(42*time.Minute, "eu-1")
	w.after(9 * time.Minute)
	return w
}

func TestGetFollowsARun(t *testing.T) {
	w := newWorld(t, shopStrategy, shopClusters()...)
	w.show("get")
	w.show("run shop --to 1.35 --suspend")
	w.show("get " + run)
	w.reconcile()
	w.show("get " + run)
	w.do("resume " + run)
	w.after(31*time.Minute, "dev-1")
	w.show("get " + run)
	w.after(6*time.Minute, "dev-2")
	w.after(45 * time.Minute)
	w.show("get " + run)
	w.do("approve shop-1-35 change-board")
	w.user = "bob"
	w.do("approve shop-1-35 change-board")
	w.finish(run)
	w.show("get " + run)
	w.show("get")
	w.golden()
}

func TestGetInProd(t *testing.T) {
	w := inProd(t)
	w.show("get " + run)
	w.fail("us-1", run, drainErr)
	w.show("get updaterun.sluice.dev/" + run + " --all")
	w.environ = []string{"COLUMNS=58"}
	w.show("get " + run)
	w.golden()
}

func TestGetAsData(t *testing.T) {
	w := newWorld(t, shopStrategy, aks{name: "dev-1", version: "v1.34.6"}, aks{name: "eu-1", version: "v1.34.6"})
	w.do("run shop --to v1.35.1")
	w.show("get shop-1-35-1 -o yaml")
	w.show("get -o json")
	w.show("why shop/eu-1 -o yaml")
	w.golden()
}

func TestNoLineIsWiderThanTheScreen(t *testing.T) {
	w := inProd(t)
	for _, width := range []int{40, 60, 80, 100, 200} {
		w.environ = []string{fmt.Sprint("COLUMNS=", width)}
		for _, line := range []string{"get " + run, "get", "versions --all", "plan shop --to 1.35"} {
			out, _ := w.try(line)
			for printed := range strings.Lines(out) {
				if ansi.StringWidth(printed) > width {
					t.Errorf("%s at %d columns prints %q", line, width, printed)
				}
			}
		}
	}
}

func TestWhy(t *testing.T) {
	w := newWorld(t, shopStrategy, shopClusters()...)
	w.show("why shop/dev-1")
	w.show("why lab -n shop")
	w.do("run shop --to 1.35")
	w.show("why shop/dev-1")
	w.show("why shop/eu-1")
	w.show("why shop/legacy")
	w.after(31*time.Minute, "dev-1", "dev-2")
	w.show("why shop/dev-1")
	w.show("why shop/eu-1")
	w.after(2 * time.Hour)
	w.after(9*time.Hour, "staging-1")
	w.show("why shop/eu-1")
	w.do("approve shop-1-35 change-board")
	w.user = "bob"
	w.do("approve shop-1-35 change-board")
	w.show("why shop/eu-1")
	w.sick["eu-3"] = true
	w.after(12 * time.Hour)
	w.show("why shop/eu-3")
	w.show("why shop/eu-5")
	w.fail("us-1", run, drainErr)
	w.show("why shop/us-1")
	w.show("why shop/eu-5")
	w.golden()
}

func TestMissingPermissions(t *testing.T) {
	w := inProd(t)
	w.deny("Secret", forbidden("secrets"))
	w.show("why shop/eu-5 --inspect")
	w.show("preflight shop --azure-access=false")
	w.deny("ClusterList", forbidden("clusters"))
	w.show("versions")
	w.deny("ManagedCluster", forbidden("managedclusters"))
	w.show("why shop/eu-2")
	w.deny("ClusterList", forbidden("clusters"))
	w.show("plan shop --to 1.35")
	w.deny("UpdateMemberList", forbidden("updatemembers"))
	w.show("get " + run)
	w.deny("UpdateApprovalList", forbidden("updateapprovals"))
	w.show("report " + run)
	w.golden()
}

func TestSteering(t *testing.T) {
	w := atTheGate(t)
	w.show("run shop --to v1.35")
	w.show("run shop --to 1.34.6 --type patch --priority 10 --dry-run -o yaml")
	w.show("suspend " + run)
	w.show("suspend " + run)
	w.show("suspend --strategy shop")
	w.show("resume " + run)
	w.show("resume --strategy shop")
	w.show("skip shop-1-35 --cluster us-2 -n shop --gate bake --reason", "being decommissioned")
	w.show("skip shop-1-35 --gate bake --undo")
	w.show("approve shop-1-35 change-board --wave 1.34 -o yaml")
	w.show("reject shop-1-35 change-board --comment", "not this week")
	w.reconcile()
	w.show("status " + run)
	w.show("retry " + run)
	w.show("retry " + run)
	w.show("break-glass shop/eu-1 --to 1.33 -o yaml --reason", "urgent security patch")
	w.golden()

	spec := w.run(run).Spec
	if spec.Suspend || spec.Attempt != 2 || len(spec.Skip) != 1 || spec.Skip[0].Subject() != "cluster shop/us-2" {
		t.Errorf("the run's spec is %+v", spec)
	}
	if runs := w.state().Runs.Items; len(runs) != 1 {
		t.Errorf("there are %d runs, and only one was asked for", len(runs))
	}
}

func TestSlipsAreRefused(t *testing.T) {
	w := atTheGate(t)
	before := w.state().Objects
	for _, line := range []string{
		"gett", "get shop-1-53", "get a b", "get -o xml", "why eu-1", "why shop/eu-11", "why shop/eu-1 -n other", "why a/b/c", "status shop-1-35 --timeout 5",
		"run shpo --to 1.35", "run shop", "run shop --to latest", "run shop --to 1.35 --type NodeImageOnly", "suspend", "approve shop-1-35",
		"approve shop-1-35 change-bord", "approve shop-1-35 bake", "approve shop-1-35 change-board --wave 1.33",
		"skip shop-1-35 --reason x", "skip shop-1-35 --stage dev", "skip shop-1-35 --stage prd --reason x", "skip shop-1-35 --gate change-board --reason x",
		"skip shop-1-35 --cluster shop/us-1,shop/nowhere --reason x", "skip shop-1-35 --group eu --undo",
		"break-glass shop/eu-1 --to 1.34", "break-glass shop/eu-1 --to 1.35 --reason x", "unbump shop/eu-1",
	} {
		w.show(line)
	}
	w.golden()
	if after := w.state().Objects; !reflect.DeepEqual(before, after) {
		t.Error("a command that was refused has changed something")
	}
}

func TestUnbump(t *testing.T) {
	bumps := strings.Replace(shopStrategy, "versionSource: UpdateRun", "versionSource: Cluster", 1)
	w := newWorld(t, bumps, aks{name: "eu-1", version: "v1.33.8", desired: "v1.34.6"})
	w.show("why shop/eu-1")
	w.show("doctor --uninstall")
	w.show("unbump shop/eu-1")
	w.show("doctor --uninstall")
	w.golden()

	cluster := &clusterv1.Cluster{}
	w.check(w.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: "eu-1"}, cluster))
	if cluster.Spec.Topology.Version != "v1.33.8" || len(cluster.Annotations) > 0 {
		t.Errorf("the Cluster is at %s, with the annotations %v", cluster.Spec.Topology.Version, cluster.Annotations)
	}
}

func TestRequestsFromGit(t *testing.T) {
	w := newWorld(t, strings.Replace(shopStrategy, "versionSource: UpdateRun", "versionSource: Git", 1),
		aks{name: "dev-1", version: "v1.33.8", request: "v1.34.6"}, aks{name: "eu-1", version: "v1.33.8", request: "v1.3.8"},
		aks{name: "ahead", version: "v1.33.8", request: "v1.34.6", ungoverned: true}, aks{name: "behind", version: "v1.34.6", request: "v1.33.8", ungoverned: true})
	w.reconcile()
	w.show("why shop/eu-1")
	w.show("why shop/ahead")
	w.show("why shop/behind")
	w.show("doctor --uninstall")
	w.show("unbump shop/dev-1")
	w.golden()
}

func TestABreakGlassSaysWhenItNeedsABump(t *testing.T) {
	bumps := strings.Replace(shopStrategy, "versionSource: UpdateRun", "versionSource: Cluster", 1)
	g, w := NewWithT(t), newWorld(t, bumps, aks{name: "eu-1", version: "v1.33.8"}, aks{name: "eu-2", version: "v1.33.8", desired: "v1.34.6"})
	g.Expect(w.do("break-glass shop/eu-1 --to v1.34.6 --reason urgent")).To(ContainSubstring("nothing happens until you set its spec.topology.version"))
	g.Expect(w.do("break-glass shop/eu-2 --to v1.34.6 --reason urgent")).To(ContainSubstring("may go to v1.34.6 now"))
}

func TestARunThatHasCompletedGivesUpItsName(t *testing.T) {
	w := newWorld(t, oneStage, aks{name: "dev-1", version: "v1.34.6"})
	w.do("run shop --to 1.35")
	w.finish(run)
	w.show("status " + run + " -o json")
	w.show("retry " + run)
	w.show("run shop --to 1.35")
	w.golden()
}

func TestVersions(t *testing.T) {
	w := inProd(t)
	w.show("versions")
	w.show("versions shop --all")
	w.show("versions -n elsewhere -o json")
	w.golden()
}

func TestReport(t *testing.T) {
	w := inProd(t)
	w.fail("us-1", run, "=HYPERLINK(\"x\") <b>a|b</b> \x1b[2J\nsecond line")
	w.after(10 * time.Minute)
	w.do("skip shop-1-35 --cluster shop/us-1 --reason", "@SUM(A1);+1, [link](x)")
	w.do("retry " + run)
	w.user = "carol"
	w.do("break-glass shop/eu-3 --to 1.34 --reason", "-CVE-2027-1")
	w.after(30*time.Minute, "eu-3")
	w.show("report " + run)
	w.show("report " + run + " -o csv")
	w.golden()
}

func TestPlan(t *testing.T) {
	w := newWorld(t, shopStrategy, append(shopClusters(), aks{name: "eu-6", version: "v1.34.5", paused: true}, aks{name: "us-3", version: "v1.33.8", stopped: true})...)
	before := w.state().Objects
	w.show("plan shop --to 1.35")
	w.show("plan shop --type NodeImageOnly --step-duration 15m")
	w.show("plan shop --to 1.37")
	w.golden()
	if !reflect.DeepEqual(before, w.state().Objects) {
		t.Error("plan has written something")
	}
}

func TestPlanOfARunUnderWay(t *testing.T) {
	w := inProd(t)
	w.fail("us-1", run, drainErr)
	w.show("plan shop --to 1.35")
	w.golden()
}

func TestPlanOfBumps(t *testing.T) {
	w := newWorld(t, strings.Replace(shopStrategy, "versionSource: UpdateRun", "versionSource: Cluster", 1),
		aks{name: "dev-1", version: "v1.34.6"}, aks{name: "staging-1", version: "v1.34.5"}, aks{name: "eu-1", version: "v1.34.6", desired: "v1.35.2"})
	w.show("plan shop --to 1.35")
	w.golden()
}

func TestCompletion(t *testing.T) {
	w := atTheGate(t)
	w.show("__complete get", "")
	w.show("__complete why shop/us")
	w.show("__complete approve shop-1-35", "")
	w.show("__complete skip shop-1-35 --gate", "")
	w.show("completion kubectl")
	w.golden()
}

func TestClustersThatTheRunDoesNotName(t *testing.T) {
	clusters := []aks{{name: "dev-1", version: "v1.35.2"}, {name: "dev-2", version: "v1.35.2"}}
	for i := range 12 {
		clusters = append(clusters, aks{name: fmt.Sprint("dev-", 10+i), version: "v1.34.6"})
	}
	w := newWorld(t, oneStage, clusters...)
	for _, cluster := range clusters[2:] {
		w.sick[cluster.name] = true
	}
	w.do("run shop --to 1.35")
	w.show("get " + run)
	w.show("why shop/dev-21")
	w.sick["dev-2"] = true
	w.reconcile()
	w.show("why shop/dev-1")
	w.golden()
}

func TestNodeImageRun(t *testing.T) {
	w := newWorld(t, shopStrategy, aks{name: "dev-1", version: "v1.34.6"}, aks{name: "eu-1", version: "v1.34.6"})
	w.do("run shop --type node-image-only")
	if got := w.run("shop-node-image").Spec.Upgrade; got != (api.Upgrade{Type: api.UpgradeNodeImageOnly, NodeImageSelection: api.NodeImageLatest}) {
		t.Errorf("the run's upgrade is %+v", got)
	}
	w.show("get shop-node-image")
	w.golden()
}
