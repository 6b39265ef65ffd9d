package plan

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// monday is 09:00 UTC.
var monday = time.Date(2026, time.March, 2, 9, 0, 0, 0, time.UTC)

// scene is a snapshot that keeps what each plan writes, and answers each look.
type scene struct {
	*WithT
	Snapshot
	now    time.Time
	result Result
	series map[api.Name]fleet.Series
	// unready are the nodes that a cluster has beside its nine Ready ones, and azure changes what Azure says of it.
	unready map[string][]fleet.UnreadyNode
	azure   map[string]func(*fleet.AzureState)
	records map[string]fleet.HealthRecord
	// images has the newest node image of each region. Nodes run oldImage.
	images map[string]version.Image
}

func newScene(t *testing.T, spec string) *scene {
	s := &scene{WithT: NewWithT(t), now: monday, series: map[api.Name]fleet.Series{}, unready: map[string][]fleet.UnreadyNode{}, azure: map[string]func(*fleet.AzureState){}, records: map[string]fleet.HealthRecord{}}
	s.StrategyName, s.Strategy, s.Explain = "shop", &api.UpdateStrategy{ObjectMeta: metav1.ObjectMeta{Name: "shop"}}, true
	s.Strategy.Spec.VersionSource = api.VersionSourceUpdateRun
	s.Expect(yaml.UnmarshalStrict([]byte(spec), &s.Strategy.Spec)).To(Succeed())
	s.Catalogs = version.Catalogs{"west": catalog("v1.32.9", "v1.33.7", "v1.33.8", "v1.34.5", "v1.34.6", "v1.35.1", "v1.35.2")}
	return s
}

func catalog(versions ...api.Version) *version.Catalog {
	var listed []api.OfferedVersion
	for _, v := range versions {
		listed = append(listed, api.OfferedVersion{Version: v})
	}
	return version.NewCatalog("region", listed)
}

// add makes members, each in the group that its name gives before the dash.
func (s *scene) add(at string, names ...string) {
	for _, name := range names {
		group, _, _ := strings.Cut(name, "-")
		cluster := &fleet.Cluster{Azure: fleet.AzureCluster{Region: "west"}, Pools: []fleet.Pool{{Name: "system", Machines: fleet.Machines{Count: 1}}}}
		cluster.Key, cluster.UID, cluster.Labels = fleet.Key{Namespace: "ns", Name: name}, types.UID(name), map[string]string{api.GroupLabel: group}
		s.Members = append(s.Members, &fleet.Member{Cluster: cluster})
		s.moveTo(name, at)
	}
	slices.SortFunc(s.Members, func(a, b *fleet.Member) int { return fleet.CompareKeys(a.Key, b.Key) })
}

func (s *scene) addMany(at, group string, count int) (names []string) {
	for i := range count {
		names = append(names, fmt.Sprintf("%s-%02d", group, i))
	}
	s.add(at, names...)
	return names
}

func (s *scene) member(name string) *fleet.Member {
	return s.Members[slices.IndexFunc(s.Members, func(m *fleet.Member) bool { return m.Key.Name == name })]
}

func (s *scene) moveTo(name, at string) {
	cluster, v := s.member(name).Cluster, version.Of(at)
	part := fleet.Part{Requested: v, Reported: v, State: fleet.Succeeded, Synced: true}
	cluster.ControlPlane, cluster.Pools[0].Part = part, part
	if cluster.Desired.Less(v) {
		cluster.Desired = v
	}
}

func (s *scene) run(name, spec string) *api.UpdateRun {
	run := &api.UpdateRun{ObjectMeta: metav1.ObjectMeta{Name: name, UID: types.UID(name), Generation: 1, CreationTimestamp: metav1.NewTime(s.now)}}
	run.Spec = api.UpdateRunSpec{StrategyName: "shop", Attempt: 1, Upgrade: api.Upgrade{Type: api.UpgradeFull}}
	s.Expect(yaml.UnmarshalStrict([]byte(spec), &run.Spec)).To(Succeed())
	s.Runs = append(s.Runs, run)
	return run
}

func (s *scene) runTo(target string) *api.UpdateRun {
	return s.run("up", fmt.Sprintf(`upgrade: {kubernetesVersion: "%s"}`, target))
}

// plan plans and looks until nothing is left to look at, and returns the clusters that got a permit.
func (s *scene) plan() (permitted []string) {
	for range 10 {
		placer := fleet.NewPlacer([]api.UpdateStrategy{*s.Strategy})
		for _, member := range s.Members {
			member.Placement = placer.Place(&member.Identity)
		}
		s.Measurements = fleet.Measurements{}
		for _, request := range s.result.Requests.Checks {
			s.Measurements[request.ID] = s.series[request.ID.Name]
		}
		s.result = Plan(s.Snapshot, s.now)
		s.Strategy.Status, s.Strategy.Annotations = s.result.StrategyStatus, map[string]string{api.BumpRunsAnnotation: s.result.BumpRuns}
		for _, planned := range s.result.Runs {
			planned.Run.Status = planned.Status
			metav1.SetMetaDataAnnotation(&planned.Run.ObjectMeta, api.StateAnnotation, string(planned.State))
		}
		for _, run := range s.result.NewRuns {
			run.UID, run.Generation, run.CreationTimestamp = types.UID(run.Name), 1, metav1.NewTime(s.now.Add(-time.Minute))
			s.Runs = append(s.Runs, run)
		}
		for _, permit := range s.result.Permits {
			member := s.member(permit.Spec.ClusterName)
			permit.CreationTimestamp = *fleet.Stamp(s.now)
			member.Permits, permitted = append(member.Permits, permit), append(permitted, permit.Spec.ClusterName)
		}
		for _, request := range s.result.Requests.Observations {
			s.answer(s.member(request.Cluster.Key.Name), request.Kind)
		}
	}
	return permitted
}

func (s *scene) answer(member *fleet.Member, look fleet.ObservationKind) {
	switch {
	case !member.ObservedAt(look).Before(s.now):
	case look == fleet.ObservePreflight:
		member.Preflight = &fleet.Preflight{Time: s.now, NoAzure: true}
	case look == fleet.ObserveImages:
		member.Images = &fleet.Images{Time: s.now, Latest: map[string]version.Image{"system": s.images[member.Azure.Region]}}
	case look == fleet.ObserveHealth:
		s.answerHealth(member)
	}
}

func (s *scene) answerHealth(member *fleet.Member) {
	name, at := member.Key.Name, member.Version()
	if member.Health == nil {
		delete(s.records, name)
	}
	nodes := fleet.PoolNodes{Ready: 9, Unready: slices.Clone(s.unready[name]), Kubelets: []fleet.Kubelet{{Version: at}}, Images: []fleet.NodeImage{{Image: oldImage, Nodes: fleet.NodeNames{Count: 9}}}}
	member.Health = &fleet.Health{Time: s.now, Nodes: &fleet.NodeState{Pools: map[string]fleet.PoolNodes{"system": nodes}}}
	if change := s.azure[name]; change != nil || s.images != nil && !member.Settings.Stopped {
		pool := fleet.AzurePool{Name: "system", State: fleet.Succeeded, Version: at, Image: oldImage, Machines: fleet.Machines{Count: 9}}
		member.Health.Azure = &fleet.AzureState{State: fleet.Succeeded, Version: at, Pools: []fleet.AzurePool{pool}}
		if change != nil {
			change(member.Health.Azure)
		}
	}
	s.records[name] = s.records[name].Add(member.Health, member.Cluster, s.Strategy)
	member.HealthSeries = s.records[name].Series
}

// breakNodes has nodes of a cluster be not Ready from now on. With no names, all are Ready again.
func (s *scene) breakNodes(cluster string, names ...string) {
	s.unready[cluster] = nil
	for _, name := range names {
		s.unready[cluster] = append(s.unready[cluster], fleet.UnreadyNode{Name: name, Since: s.now})
	}
}

// after lets time pass, and plans.
func (s *scene) after(passed time.Duration) []string {
	s.now = s.now.Add(passed)
	return s.plan()
}

func (s *scene) end(phase api.PermitPhase, names ...string) {
	s.now = s.now.Add(time.Second)
	for _, name := range names {
		permit := s.member(name).Permits.Latest()
		permit.Status.Phase, permit.Status.CompletionTime = phase, fleet.Stamp(s.now)
		if phase == api.PermitSucceeded && !permit.IsNodeImageOnly() {
			s.moveTo(name, string(permit.Spec.Upgrade.KubernetesVersion))
		}
	}
}

// finish has steps succeed, and plans.
func (s *scene) finish(names ...string) []string {
	s.end(api.PermitSucceeded, names...)
	return s.plan()
}

func (s *scene) decide(run *api.UpdateRun, gate api.Name, decision api.Decision, person string, groups ...string) *api.UpdateApproval {
	approval := &api.UpdateApproval{ObjectMeta: metav1.ObjectMeta{CreationTimestamp: metav1.NewTime(s.now)}, Spec: api.UpdateApprovalSpec{
		RunRef: api.RunReference{Name: run.Name, UID: run.UID}, GateName: gate, Decision: decision, Attempt: run.Spec.Attempt,
		Approver: api.Approver{Username: person, Groups: groups},
	}}
	s.Approvals = append(s.Approvals, approval)
	return approval
}

func (s *scene) measure(check api.Name, outcome fleet.Outcome) {
	s.series[check] = s.series[check].Add(fleet.Measurement{Time: s.now, Outcome: outcome, Message: "it is " + string(outcome)})
}

func (s *scene) expectCause(run *api.UpdateRun, reason api.Reason, parts ...string) {
	cause := api.Summary(run.Status.Conditions)
	s.ExpectWithOffset(1, cause.Reason).To(Equal(reason), string(cause.Message))
	for _, part := range parts {
		s.ExpectWithOffset(1, cause.Message).To(ContainSubstring(part))
	}
}

// reasons returns why each member of the first run stands where it does.
func (s *scene) reasons() map[string]api.Reason {
	reasons := map[string]api.Reason{}
	for _, position := range s.result.Runs[0].Members {
		reasons[position.Member.Key.Name] = position.Cause.Reason
	}
	return reasons
}
