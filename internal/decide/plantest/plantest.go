// Package plantest builds the inputs of the planner's steps, for their table tests.
package plantest

import (
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/decide/change"
	"github.com/capz-sluice/sluice/internal/decide/change/kinds"
	"github.com/capz-sluice/sluice/internal/decide/membership"
	"github.com/capz-sluice/sluice/internal/decide/wave"
	"github.com/capz-sluice/sluice/internal/model/fleet"
	"github.com/capz-sluice/sluice/internal/model/version"
)

// The versions that the region offers. The run goes to New.
const (
	Old   = "v1.34.6"
	New   = "v1.35.2"
	Newer = "v1.36.1"
)

// Now is the time of every test. The run was made an hour before.
var Now = time.Date(2026, time.March, 2, 9, 0, 0, 0, time.UTC)

// Ago returns a time before Now.
func Ago(length time.Duration) *metav1.Time { return &metav1.Time{Time: Now.Add(-length)} }

// Fleet is a strategy, its members and one started run to New.
type Fleet struct {
	Strategy *api.UpdateStrategy
	Members  []*fleet.Member
	Run      *api.UpdateRun
	Catalogs version.Catalogs
}

// NewFleet takes the strategy's spec in YAML.
func NewFleet(spec string) *Fleet {
	strategy := &api.UpdateStrategy{ObjectMeta: metav1.ObjectMeta{Name: "shop", UID: "shop"}, Spec: api.UpdateStrategySpec{VersionSource: api.VersionSourceUpdateRun}}
	utilruntime.Must(yaml.UnmarshalStrict([]byte(spec), &strategy.Spec))
	run := &api.UpdateRun{
		ObjectMeta: metav1.ObjectMeta{Name: "up", UID: "up", CreationTimestamp: *Ago(time.Hour)},
		Spec:       api.UpdateRunSpec{StrategyName: "shop", Attempt: 1, Upgrade: api.Upgrade{Type: api.UpgradeFull, KubernetesVersion: New}},
		Status:     api.UpdateRunStatus{Phase: api.RunRunning, ObservedAttempt: 1, StartTime: Ago(time.Hour), Waves: []api.Version{New}, CurrentWave: New},
	}
	for _, stage := range strategy.Spec.Stages {
		run.Status.Plan = append(run.Status.Plan, api.PlannedStage{Name: stage.Name, Optional: stage.Optional, Gates: stage.Gates})
	}
	catalog := version.NewCatalog("west", []api.OfferedVersion{{Version: Old}, {Version: New}, {Version: Newer}})
	return &Fleet{Strategy: strategy, Run: run, Catalogs: version.Catalogs{"west": catalog}}
}

// Add makes a member that has just been seen healthy. It is in the group that its name gives before the dash.
func (f *Fleet) Add(name, at string) *fleet.Member {
	group, _, _ := strings.Cut(name, "-")
	v := version.Of(at)
	part := fleet.Part{Requested: v, Reported: v, State: fleet.Succeeded, Synced: true}
	member := &fleet.Member{Cluster: &fleet.Cluster{
		Identity: fleet.Identity{Key: fleet.Key{Namespace: "ns", Name: name}, UID: types.UID(name), Labels: map[string]string{api.GroupLabel: group}},
		Desired:  v, ControlPlane: part, Pools: []fleet.Pool{{Name: "system", Part: part}}, Azure: fleet.AzureCluster{Region: "west"},
	}}
	member.Placement = fleet.NewPlacer([]api.UpdateStrategy{*f.Strategy}).Place(&member.Identity)
	member.Health = &fleet.Health{Time: Now, Nodes: &fleet.NodeState{Pools: map[string]fleet.PoolNodes{"system": {Ready: 3, Kubelets: []fleet.Kubelet{{Version: v}}}}}}
	member.Preflight = &fleet.Preflight{Time: Now, NoAzure: true}
	f.Members = append(f.Members, member)
	return member
}

// BreakNodes leaves none of a member's nodes Ready.
func BreakNodes(member *fleet.Member) {
	member.Health.Nodes.Pools["system"] = fleet.PoolNodes{Unready: []fleet.UnreadyNode{{Name: "node-0", Since: Now}}}
}

// Permit gives a member a permit of a run, made half an hour ago. One that has ended did so ten minutes ago.
func Permit(member *fleet.Member, run types.UID, to api.Version, phase api.PermitPhase) *api.ClusterUpdate {
	permit := &api.ClusterUpdate{
		ObjectMeta: metav1.ObjectMeta{Name: member.Key.Name + "-step", CreationTimestamp: *Ago(30 * time.Minute)},
		Spec: api.ClusterUpdateSpec{
			ClusterName: member.Key.Name, Upgrade: api.Step{KubernetesVersion: to}, FromVersion: Old, Attempt: 1,
			RunRef: &api.RunReference{Name: string(run), UID: run}, Sequence: member.Permits.NextSequence(),
		},
		Status: api.ClusterUpdateStatus{Phase: phase},
	}
	if !permit.Unfinished() {
		permit.Status.CompletionTime = Ago(10 * time.Minute)
	}
	member.Permits = append(member.Permits, permit)
	return permit
}

// Decision returns a person's decision on a gate of the run.
func (f *Fleet) Decision(person string, decision api.Decision, gate api.Name, ago time.Duration) *api.UpdateApproval {
	return &api.UpdateApproval{ObjectMeta: metav1.ObjectMeta{CreationTimestamp: *Ago(ago)}, Spec: api.UpdateApprovalSpec{
		RunRef: api.RunReference{Name: f.Run.Name, UID: f.Run.UID}, GateName: gate, Decision: decision, Attempt: f.Run.Spec.Attempt, Approver: api.Approver{Username: person},
	}}
}

// Skip has the run skip a cluster.
func (f *Fleet) Skip(member *fleet.Member) {
	f.Run.Spec.Skip = append(f.Run.Spec.Skip, api.Skip{ClusterRef: new(member.Reference()), Reason: "not today"})
}

// Change returns the run's first wave.
func (f *Fleet) Change() change.Change {
	rollout := change.Rollout{Run: f.Run, Status: &f.Run.Status, Strategy: f.Strategy, Members: f.Members, Catalogs: f.Catalogs}
	return kinds.Of(f.Run.Spec.Upgrade.Type).Waves(rollout)[0]
}

// WaveInput returns the input of wave.Assess.
func (f *Fleet) WaveInput() *wave.Input {
	return &wave.Input{
		Change: f.Change(), Target: version.Of(New), Run: f.Run, Status: &f.Run.Status, Strategy: f.Strategy,
		Membership: membership.Of(f.Strategy, f.Members), Skips: membership.SkipsOf(f.Run), Now: Now,
	}
}
