package simulation

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/test/memapi"
)

// story is a fleet, and what people and faults do to it. When it has been told, the faults end and an operator follows Sluice's advice.
type story struct {
	// seed decides the rest: how long each thing takes, and what comes first.
	seed  uint64
	fleet scenario
	steps []step
}

// step waits for a moment, if it names one, then for a time, and then acts.
type step struct {
	when  moment
	after time.Duration
	do    act
}

// act is something that a person does, or a fault. One that the API refuses changes nothing.
// An act that leaves its cluster or its run empty takes the one that the last moment was about.
type act interface{ on(w *world) error }

type scenario struct {
	// bumps is versionSource Cluster, or Git if git is set too.
	bumps, git bool
	// strategies all have the same spec. Left out, there is one named fleet.
	strategies []string
	stages     []stage
	clusters   []member
	checks     []api.CheckPoint
	// jobs makes those checks Jobs, and tickets has them and the gates' use the param ticket.
	jobs, tickets bool
	// budget is maxAllowedFailures, and spread allows one step in each zone.
	budget int32
	spread bool
	// prune keeps no completed automatic run.
	prune bool
	// listed has a ClusterClass that lists its versions, and does not name Sluice's plan handler.
	listed bool
	// classes has the ClusterClasses of classCatalog, and follows their settings to Azure. With goesBack, the operator leaves a bad one and does not mend it.
	classes, goesBack bool
	// weather has ASO's hourly resyncs, and single nodes that AKS repairs.
	weather bool
	// attentive has the operator follow advice during the story too.
	attentive bool
}

type stage struct {
	name          api.Name
	before, after []gate
	concurrency   string
	optional      bool
	// windows are open from five past each hour to a quarter to.
	windows bool
	groups  []group
}

type group struct {
	name          api.Name
	concurrency   string
	before, after []gate
}

// gate is a soak if it has one, an approval if it has approvers, a schedule if it has a time of day, and otherwise a check.
type gate struct {
	name      api.Name
	soak      time.Duration
	approvers int32
	at        string
	only      api.ChangeType
}

type member struct {
	name  string
	group api.Name
	at    string
	// fleet names its strategy. Left out, the first.
	fleet string
	zone  string
	// classless has no topology. Its user pool may then trail, at userPoolAt, and with barePools Git has no versions for its pools.
	classless, barePools bool
	userPoolAt           string
	// uid is set where stored objects name the Cluster.
	uid types.UID
}

const (
	namespace      = "default"
	fleetLabel     = "fleet"
	zoneLabel      = "zone"
	clusterTimeout = 20 * time.Minute
	maxDeferral    = time.Hour
	checkAddress   = "https://checks.invalid/"
)

func (s *scenario) strategyNames() []string {
	if len(s.strategies) == 0 {
		return []string{"fleet"}
	}
	return s.strategies
}

func (s *scenario) strategy(name string) *api.UpdateStrategy {
	spec := api.UpdateStrategySpec{
		VersionSource: api.VersionSourceUpdateRun, ClusterTimeout: api.DurationOf(clusterTimeout), MaxDeferral: api.DurationOf(maxDeferral),
		ClusterSelector: metav1.LabelSelector{MatchLabels: map[string]string{fleetLabel: name}},
	}
	if s.git {
		spec.VersionSource = api.VersionSourceGit
	} else if s.bumps {
		spec.VersionSource = api.VersionSourceCluster
	}
	spec.Include.WithoutClusterClass = slices.ContainsFunc(s.clusters, func(m member) bool { return m.classless })
	if s.budget > 0 {
		spec.MaxAllowedFailures = new(intstr.FromInt32(s.budget))
	}
	if s.spread {
		spec.Spread = []api.Spread{{Label: zoneLabel, MaxConcurrency: 1}}
	}
	if s.prune {
		spec.HistoryLimit = new(int32(0))
	}
	for _, point := range s.checks {
		spec.Checks = append(spec.Checks, api.ClusterCheck{Name: checkNames[point], At: []api.CheckPoint{point}, Check: *checkOf(checkNames[point])})
	}
	for _, one := range s.stages {
		spec.Stages = append(spec.Stages, one.spec())
	}
	s.adapt(&spec)
	return &api.UpdateStrategy{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: spec}
}

var checkNames = map[api.CheckPoint]api.Name{
	api.BeforeCluster: "before-cluster", api.AfterControlPlane: "after-control-plane", api.AfterCluster: "after-cluster", api.DuringSoak: "during-soak",
}

// checkOf puts the check's name in its URL, by which the world knows it.
func checkOf(name api.Name) *api.Check {
	return &api.Check{HTTP: &api.HTTPCheck{URL: checkAddress + string(name), Pass: "status == 200"}}
}

func (s stage) spec() api.Stage {
	spec := api.Stage{Name: s.name, Optional: s.optional, Limits: limitsOf(s.concurrency), Gates: gatesOf(s.before, s.after)}
	for _, one := range s.groups {
		spec.Groups = append(spec.Groups, api.Group{Name: one.name, Limits: limitsOf(one.concurrency), Gates: gatesOf(one.before, one.after)})
	}
	if s.windows {
		const maxWindows = 20
		for hour := range maxWindows {
			spec.Windows = append(spec.Windows, api.Window{Schedule: api.Schedule{Start: fmt.Sprintf("%02d:05", hour)}, Duration: "40m"})
		}
	}
	return spec
}

func limitsOf(concurrency string) api.Limits {
	if concurrency == "" {
		return api.Limits{}
	}
	return api.Limits{MaxConcurrency: new(intstr.Parse(concurrency))}
}

func gatesOf(before, after []gate) api.Gates {
	specs := func(gates []gate) (all []api.Gate) {
		for _, g := range gates {
			spec := api.Gate{Name: g.name}
			switch {
			case g.soak > 0:
				spec.Soak = api.DurationOf(g.soak)
			case g.approvers > 0:
				spec.Approval = &api.ApprovalGate{MinApprovals: g.approvers}
			case g.at != "":
				spec.Schedule = &api.Schedule{Start: g.at}
			default:
				spec.Check = checkOf(g.name)
			}
			if g.only != "" {
				spec.AppliesTo = []api.ChangeType{g.only}
			}
			all = append(all, spec)
		}
		return all
	}
	return api.Gates{BeforeGates: specs(before), AfterGates: specs(after)}
}

// moment is a state of the world that a step can wait for.
type moment string

const (
	permitPending     moment = "permitPending"
	stepUnderWay      moment = "stepUnderWay"
	poolsUpgrading    moment = "poolsUpgrading"
	lastPoolUpgrading moment = "lastPoolUpgrading"
	stepFailed        moment = "stepFailed"
	bumpHeld          moment = "bumpHeld"
	soaking           moment = "soaking"
	awaitingApproval  moment = "awaitingApproval"
	stageProven       moment = "stageProven"
	halted            moment = "halted"
	completed         moment = "completed"
)

// subject is what a moment is about.
type subject struct{ cluster, run string }

// find reports whether the moment has come.
func (w *world) find(m moment) (subject, bool) {
	for _, permit := range memapi.All[*api.ClusterUpdate](w.api) {
		if c := w.clusters[permit.Spec.ClusterName]; c != nil && permitIs(cmp.Or(permit.Status.Phase, api.PermitPending), c, m) {
			return subject{c.name, permit.Labels[api.RunLabel]}, true
		}
	}
	for _, run := range memapi.All[*api.UpdateRun](w.api) {
		if runIs(&run.Status, m) {
			return subject{run: run.Name}, true
		}
	}
	for _, c := range w.allClusters() {
		if m == bumpHeld && c.isHeld() {
			return subject{cluster: c.name}, true
		}
	}
	return subject{}, false
}

func permitIs(phase api.PermitPhase, c *cluster, m moment) bool {
	switch m {
	case permitPending:
		return phase == api.PermitPending
	case stepUnderWay:
		return phase == api.PermitUpdating
	case poolsUpgrading:
		return phase == api.PermitUpdating && c.poolIsBusy()
	case lastPoolUpgrading:
		return phase == api.PermitUpdating && c.pools[len(c.pools)-1].busy
	case stepFailed:
		return phase == api.PermitFailed
	}
	return false
}

func runIs(status *api.UpdateRunStatus, m moment) bool {
	switch m {
	case soaking:
		return status.Cause().Reason == api.ReasonSoaking
	case awaitingApproval:
		return status.Cause().Reason == api.ReasonWaitingForApproval
	case stageProven:
		return !status.Phase.Ended() && len(status.Stages) > 0 && status.Stages[0].Phase == api.StageCompleted
	case halted:
		return status.Phase == api.RunHalted
	case completed:
		return status.Phase == api.RunCompleted
	}
	return false
}
